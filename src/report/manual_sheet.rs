//! `manual.csv`: a row for each manual case of each submission, for the teacher to copy and fill in.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use super::csv::{escape_cell, escape_formula};
use super::sink::Sink;
use crate::course::{MANUAL_COLUMN_NAMES, ManualRow, read_manual_rows};
use crate::results::{CaseResult, Results, StudentResult};
use crate::text::{escape_control_chars, format_count};

pub struct ManualSheet {
    rows: Vec<[String; MANUAL_COLUMN_NAMES.len()]>,
    /// How many rows hold what was typed into the previous `manual.csv` and is not in `manual_scores`.
    uncounted_row_count: usize,
}

impl ManualSheet {
    /// `None` if no case is manual. An unscored case keeps what was typed for it into the file `previous_path`.
    pub fn new(results: &Results, previous_path: Option<&Path>) -> Option<Self> {
        // An edited file is backed up whole when it is replaced, so one that cannot be read is not lost either.
        let typed_rows = previous_path.and_then(|path| read_manual_rows(path).ok()).unwrap_or_default();
        let typed_rows: HashMap<_, _> =
            typed_rows.iter().map(|row| ([&*row.student, &row.kata, &row.case], row)).collect();
        let students: HashMap<_, _> = results.students.iter().map(|student| (&student.id, student)).collect();
        let mut sheet = Self { rows: Vec::new(), uncounted_row_count: 0 };
        for student in &results.students {
            let submitter = student.submitted_by.as_ref().and_then(|id| students.get(id));
            let mut team_cases = submitter.into_iter().flat_map(|submitter| list_manual_cases(submitter));
            for (kata, case) in list_manual_cases(student) {
                let names = [&*student.id, kata, &case.name];
                let typed_row = typed_rows.get(&names).copied().filter(|_| case.score.is_none());
                // A team has the row of the member who submitted, unless another member's differs.
                if team_cases.next().is_none_or(|(_, team_case)| team_case != case) || typed_row.is_some() {
                    sheet.add_row(names, case, typed_row);
                }
            }
        }
        // The class page leads through the work kata by kata too.
        sheet.rows.sort_by(|a, b| a[1].cmp(&b[1]));
        (!sheet.rows.is_empty()).then_some(sheet)
    }

    fn add_row(&mut self, names: [&str; 3], case: &CaseResult, typed_row: Option<&ManualRow>) {
        let comment = case.comment.as_deref().unwrap_or_default();
        let typed_row = typed_row.filter(|row| !row.score.is_empty() || row.comment != comment);
        self.uncounted_row_count += usize::from(typed_row.is_some());
        let (score, comment) = match typed_row {
            Some(row) => (escape_cell(&row.score), &row.comment[..]),
            None => (case.score.map(|score| score.to_string()).unwrap_or_default(), comment),
        };
        let [student, kata, case] = names.map(escape_cell);
        self.rows.push([student, kata, case, score, escape_formula(&escape_control_chars(comment))]);
    }

    pub fn describe_uncounted_rows(&self) -> Option<String> {
        (self.uncounted_row_count > 0).then(|| {
            let row_count = format_count(self.uncounted_row_count, "row");
            format!("what was typed into {row_count} is kept, but counts only once it is in the file that `manual_scores` names")
        })
    }

    pub fn write_csv(&self, out: &mut Sink) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(MANUAL_COLUMN_NAMES)?;
        self.rows.iter().try_for_each(|row| writer.write_record(row))?;
        writer.flush()
    }
}

/// Each with its kata's name.
fn list_manual_cases(student: &StudentResult) -> impl Iterator<Item = (&str, &CaseResult)> {
    let cases = student.katas.iter().flat_map(|kata| kata.cases.iter().map(|case| (kata.kata.as_str(), case)));
    cases.filter(|(_, case)| case.manual)
}
