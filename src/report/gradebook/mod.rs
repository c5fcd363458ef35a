//! Fills in the teacher's own gradebook, changing nothing but grades and kata's own comments.

mod blackboard;
mod brightspace;
mod canvas;
mod comment;
mod document;
mod fill;
mod layout;
mod matching;
mod moodle;
mod status;

pub use document::Gradebook;
pub use matching::{Participant, normalize_group_name};
