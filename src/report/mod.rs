//! The views of a run's results: terminal, JSON, CSV, JUnit, autograders' formats, HTML and gradebooks.

mod attention;
mod class_page;
mod consensus;
mod csv;
mod directory;
mod feedback;
mod format;
mod github;
mod gradebook;
mod gradescope;
mod json;
mod junit;
mod manual_sheet;
mod markup;
mod merge;
mod outcome;
mod outputs;
mod prairielearn;
mod sink;
mod table;

pub use merge::merge_reports;
pub use outputs::{Outputs, PreparedOutputs};
