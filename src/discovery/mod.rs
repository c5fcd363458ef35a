//! Selecting the file of a submission that implements a kata.

mod candidate;
mod choice;
mod missing_symbol;
mod program_search;
mod ranking;
mod request;
mod search;
mod solution;
mod submission;
mod symbol_search;
mod teacher;
#[cfg(test)]
mod tests;

pub use choice::{SearchOutcome, SourceChoice, UndecidedReason};
pub use missing_symbol::MissingSymbol;
pub use request::{Request, SymbolKind};
pub use solution::find_solution;
pub use submission::Submission;
pub use teacher::{TeacherFileError, read_file, read_helper_directory, read_teacher_file};
