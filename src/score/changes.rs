//! The scores that differ between two runs.

use std::collections::BTreeMap;

use crate::results::{Points, Results};

type ScoreAndMaximum = (Option<Points>, Points);

/// Each student's scores and maximums: by kata, and under `None` the total.
#[derive(Debug, Default)]
pub struct ScoreSnapshot(BTreeMap<String, BTreeMap<Option<String>, ScoreAndMaximum>>);

impl ScoreSnapshot {
    pub fn new(results: &Results) -> Self {
        let students = results.students.iter().map(|student| {
            let katas = student.katas.iter().map(|kata| (Some(kata.kata.clone()), (kata.score, kata.max_score)));
            (student.id.clone(), katas.chain([(None, (student.score, student.max_score))]).collect())
        });
        Self(students.collect())
    }

    /// One line for each score that differs in `current_snapshot`.
    pub fn list_changes(&self, current_snapshot: &Self) -> Vec<String> {
        let format_score = |entry: Option<&ScoreAndMaximum>| match entry {
            Some((Some(score), max_score)) => format!("{score}/{max_score}"),
            Some((None, _)) => "ungraded".to_owned(),
            None => "absent".to_owned(),
        };
        let mut lines = Vec::new();
        for (id, scores) in &current_snapshot.0 {
            let previous_scores = self.0.get(id);
            // A new student gets one line, for the total.
            let katas = scores.keys().filter(|kata| kata.is_some() && previous_scores.is_some());
            for kata in katas.chain([&None]) {
                let old_score = format_score(previous_scores.and_then(|scores| scores.get(kata)));
                let new_score = format_score(scores.get(kata));
                if old_score != new_score {
                    lines.push(format!("{id} {}: {old_score} -> {new_score}", kata.as_deref().unwrap_or("total")));
                }
            }
        }
        let removed_students = self.0.iter().filter(|(id, _)| !current_snapshot.0.contains_key(*id));
        lines.extend(
            removed_students.map(|(id, scores)| format!("{id} total: {} -> absent", format_score(scores.get(&None)))),
        );
        lines
    }
}
