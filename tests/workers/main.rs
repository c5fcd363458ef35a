//! The workers and their runtimes, through the real binary and real toolchains.

mod binding;
mod c_signatures;
#[path = "../common/mod.rs"]
mod common;
mod csharp;
mod go;
mod runtimes;
