//! Drafts and late work, which a Moodle download does not mark and its worksheet does.

use jiff::civil::DateTime;

use super::document::Gradebook;
use crate::course::{MatchResult, Roster, collapse_whitespace};
use crate::report::attention::describe_status;
use crate::results::{Platform, Results};

/// How Moodle's English language packs write a time, after the weekday.
const TIME_FORMATS: [&str; 3] = ["%d %B %Y, %I:%M %p", "%B %d, %Y, %I:%M %p", "%d %B %Y, %H:%M"];

impl Gradebook {
    /// Only an English worksheet has a `Status` whose words are known.
    pub(super) fn find_status_column(&self) -> Option<usize> {
        let is_english = self.layout.platform == Platform::Moodle && self.header.find_column("Identifier").is_some();
        self.header.find_column("Status").filter(|_| is_english)
    }

    /// Records the time of submission, flags late work, and lists it and drafts for the teacher.
    pub fn apply_statuses(&self, results: &mut Results, roster: Option<&Roster>) {
        let Some(column) = self.find_status_column() else { return };
        let has_word =
            |status: &str, word: &str| status.split([' ', '-']).any(|token| token.eq_ignore_ascii_case(word));
        let time_column = self.header.find_column("Last modified (submission)");
        let mut statuses = vec![Vec::new(); results.students.len()];
        for (row, row_match) in self.rows.iter().zip(self.match_rows(results, roster).matches) {
            if let MatchResult::Unique(index) = row_match {
                let status = row.get_text(column);
                statuses[index].push(status);
                // Only Moodle knows the date of its own extension, so work within one is not compared with `due`.
                let is_excused = has_word(status, "extension") && !has_word(status, "late");
                let time = time_column.and_then(|column| parse_time(row.get_text(column))).filter(|_| !is_excused);
                let download = results.students[index].get_or_create_download();
                download.submitted_at = time.filter(|_| statuses[index].len() == 1 || download.submitted_at.is_some());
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

fn parse_time(text: &str) -> Option<DateTime> {
    let text = collapse_whitespace(text.split_once(", ")?.1);
    TIME_FORMATS.iter().find_map(|format| DateTime::strptime(format, &text).ok())
}
