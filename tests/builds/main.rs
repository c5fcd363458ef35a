//! Build settings and memory checks, through the real binary and real compilers.

#[path = "../common/mod.rs"]
mod common;
mod memory;
mod settings;
