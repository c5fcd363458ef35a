//! The scoring policy from `course.yaml`, with its student ids resolved against the class.

use std::collections::BTreeMap;

use jiff::civil::DateTime;

use super::manual::ManualScores;
use super::roster::Roster;
use crate::results::Points;

/// The default changes no score.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub best_kata_count: Option<usize>,
    pub late_penalty: LatePenalty,
    /// In the time zone of the download's times.
    pub due: Option<DateTime>,
    pub manual_scores: ManualScores,
    pub roster: Option<Roster>,
    /// By student id.
    pub students: BTreeMap<String, StudentPolicy>,
}

/// The fraction of the total that late work loses.
#[derive(Debug, Clone, Copy, Default)]
pub enum LatePenalty {
    #[default]
    None,
    Fixed(f64),
    /// `fraction` for each day begun after the due date.
    PerDay {
        fraction: f64,
        max_fraction: f64,
    },
}

impl Policy {
    /// The file that the teacher chose for this student and kata.
    pub fn get_file_choice(&self, id: &str, kata: &str) -> Option<&str> {
        self.students.get(id)?.katas.get(kata)?.file.as_deref()
    }
}

#[derive(Debug, Clone, Default)]
pub struct StudentPolicy {
    /// Overrides the platform's late status.
    pub is_late: Option<bool>,
    pub late_penalty: Option<LatePenalty>,
    /// An extension.
    pub due: Option<DateTime>,
    /// Overrides the download's time.
    pub days_late: Option<u32>,
    /// Replaces the total.
    pub score: Option<Points>,
    pub comment: Option<String>,
    /// By kata name.
    pub katas: BTreeMap<String, KataPolicy>,
}

#[derive(Debug, Clone, Default)]
pub struct KataPolicy {
    /// The file to grade, relative to the submission.
    pub file: Option<String>,
    pub score: Option<Points>,
    pub comment: Option<String>,
}
