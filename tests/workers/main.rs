//! The workers and their runtimes, through the real binary and real toolchains.

#[path = "../common/mod.rs"]
mod common;
mod runtimes;
