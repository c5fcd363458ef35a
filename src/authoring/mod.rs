//! Authoring commands: creating a course, importing and validating cases, and exporting starter files.

mod case_writer;
mod check;
mod doctest;
mod exercism;
mod import;
mod init;
mod io_pairs;
mod kit;
mod kit_starters;
mod kit_tests;
mod operations;
mod starter;
mod yaml_writer;

pub use check::check_course;
pub use doctest::{import_doctest, import_otter};
pub use exercism::import_exercism;
pub use init::init_course;
pub use io_pairs::{Reference, import_io_pairs};
pub use kit::export_kit;
pub use starter::render_starter_file;
