//! Selecting the file of a submission that implements a kata.

mod candidate;
mod choice;
mod driver;
mod layout;
mod missing_symbol;
mod program_search;
mod ranking;
mod request;
mod search;
mod solution;
mod submission;
mod supplied;
mod symbol_search;
mod teacher;
#[cfg(test)]
mod tests;

pub use choice::{SearchOutcome, SourceChoice, UndecidedReason};
pub use layout::{Layout, PlacedSolution, PlacementError};
pub use missing_symbol::MissingSymbol;
pub use request::{Request, SymbolKind};
pub use solution::find_solution;
pub use submission::Submission;
pub use supplied::SuppliedFiles;
pub use teacher::{TeacherFileError, list_directory_files, read_file, read_helper_directory, read_teacher_file};
