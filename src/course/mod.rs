//! `course.yaml` and the roster: the teacher's policy, and who is in the class.

mod file;
mod keys;
mod layout;
mod matching;
mod policy;
mod read;
mod roster;
mod sheet;

pub use file::KnownNames;
pub use keys::build_schema;
pub use layout::Course;
pub use matching::{MatchResult, are_names_compatible, match_ids, match_names};
pub use policy::{KataPolicy, Policy, StudentPolicy};
pub use roster::{Roster, RosterEntry, collapse_whitespace};
pub use sheet::{Row, SEPARATORS, Sheet, parse_number, parse_rows, read_sheet, validate_row_shapes};
