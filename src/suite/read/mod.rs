//! One case file, from its bytes to a suite.

mod arguments;
mod case;
mod constraints;
mod expectations;
mod file;
mod header;
mod inference;
mod rule;
mod scenario;
mod settings;
#[cfg(test)]
mod tests;

pub use file::{MAX_FILE_MIB, parse_suite, read_suite};
