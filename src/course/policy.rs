//! The scoring policy from `course.yaml`, with its student ids resolved against the class.

use std::collections::BTreeMap;

use super::roster::Roster;
use crate::results::Points;

/// The default changes no score.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub best_kata_count: Option<usize>,
    /// The fraction of the total that late work loses.
    pub late_penalty: f64,
    pub roster: Option<Roster>,
    /// By student id.
    pub students: BTreeMap<String, StudentPolicy>,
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
    pub late_penalty: Option<f64>,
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
