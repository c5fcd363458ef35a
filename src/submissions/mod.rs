//! Reads students and their files from a directory or an archive.

mod archive;
mod class;
mod collector;
mod excluded_paths;
mod files;
mod ignore;
mod item;
mod own_reports;
mod platforms;
mod read_error;
mod student;
#[cfg(test)]
mod tests;

pub use class::Class;
pub use excluded_paths::ExcludedPaths;
pub use files::Files;
pub use own_reports::report_files;
#[cfg(feature = "fuzzing")]
pub use platforms::parse_with_every_platform;
pub use student::Student;
