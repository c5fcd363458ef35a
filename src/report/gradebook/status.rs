//! Drafts and late work, which a Moodle download does not mark and its worksheet does.

use super::document::Gradebook;
use crate::course::{MatchResult, Roster};
use crate::report::attention::describe_status;
use crate::results::{Platform, Results};

impl Gradebook {
    /// Only an English worksheet has a `Status` whose words are known.
    pub(super) fn find_status_column(&self) -> Option<usize> {
        let is_english = self.layout.platform == Platform::Moodle && self.header.find_column("Identifier").is_some();
        self.header.find_column("Status").filter(|_| is_english)
    }

    /// Flags late work, and lists it and drafts for the teacher.
    pub fn apply_statuses(&self, results: &mut Results, roster: Option<&Roster>) {
        let Some(column) = self.find_status_column() else { return };
        let has_word =
            |status: &str, word: &str| status.split([' ', '-']).any(|token| token.eq_ignore_ascii_case(word));
        let mut statuses = vec![Vec::new(); results.students.len()];
        for (row, row_match) in self.rows.iter().zip(self.match_rows(results, roster).matches) {
            if let MatchResult::Unique(index) = row_match {
                statuses[index].push(row.get_text(column));
            }
        }
        for (student, statuses) in
            results.students.iter_mut().zip(statuses).filter(|(_, statuses)| !statuses.is_empty())
        {
            // A team is late only if no member had an extension that covers it.
            let is_late = statuses.iter().all(|status| has_word(status, "late"));
            let status = statuses.into_iter().find(|status| has_word(status, "late") || has_word(status, "draft"));
            let download = student.get_or_create_download();
            let previous_status = std::mem::replace(&mut download.status, status.map(str::to_owned));
            if is_late || previous_status.is_some() {
                download.late = is_late.then_some(true);
                student.late = is_late.then_some(true);
            }
            let previous_line = previous_status.as_deref().map(describe_status);
            student.attention.retain(|line| Some(line) != previous_line.as_ref());
            student.attention.extend(status.map(describe_status));
        }
    }
}
