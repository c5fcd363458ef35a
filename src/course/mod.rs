//! `course.yaml` and the roster: the teacher's policy, and who is in the class.

mod custom_languages;
mod file;
mod keys;
mod layout;
mod manual;
mod matching;
mod names;
mod policy;
mod read;
mod roster;
mod sheet;

pub use keys::build_schema;
pub use layout::Course;
pub use manual::{MANUAL_COLUMN_NAMES, ManualRow, ManualScores, read_manual_rows};
pub use matching::{MatchResult, are_names_compatible, match_ids, match_names};
pub use names::KnownNames;
pub use policy::{KataPolicy, LatePenalty, Policy, StudentPolicy};
pub use roster::{Roster, RosterEntry, collapse_whitespace};
pub use sheet::{MAX_PREAMBLE_ROWS, Row, SEPARATORS, Sheet, parse_number, parse_rows, read_sheet, validate_row_shapes};
