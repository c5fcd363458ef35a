//! One case file, from its bytes to a suite.

mod arguments;
mod build_settings;
mod case;
mod case_files;
mod constraints;
mod expectations;
mod file;
mod header;
mod inference;
mod rule;
mod scenario;
mod scoring;
mod settings;
mod teacher_files;
mod test_file;
#[cfg(test)]
mod tests;

pub use file::{MAX_FILE_MIB, parse_suite, read_suite};
pub use settings::read_boolean;
