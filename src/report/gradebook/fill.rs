//! Writes grades and comments to their cells, and reports each skipped cell with the reason.

use std::collections::HashSet;

use super::comment::{merge_comment, summarize_feedback};
use super::document::Gradebook;
use crate::course::{MatchResult, Roster, Row, parse_number};
use crate::report::feedback::Feedback;
use crate::report::format::format_score;
use crate::results::{Platform, Points, Results, StudentResult};
use crate::text::format_count;

pub struct FilledGradebook {
    pub bytes: Vec<u8>,
    pub summary: String,
    /// Who was not filled in and why, and each previous grade that changed.
    pub notes: Vec<String>,
}

/// Why a grade cell keeps its value.
#[derive(Debug, thiserror::Error)]
enum SkipReason {
    #[error("is excused")]
    Excused,
    #[error(
        "has `N/A`: the assignment is not assigned to the student, or is anonymous and not posted, so Canvas would ignore a grade"
    )]
    NotApplicable,
    #[error("has a locked grade")]
    Locked,
    #[error("is ungraded")]
    Ungraded,
    #[error("has a maximum score of 0, which cannot be scaled")]
    ZeroMaxScore,
}

impl Gradebook {
    pub fn fill_grades(&self, results: &Results, roster: Option<&Roster>) -> FilledGradebook {
        let row_matches = self.match_rows(results, roster);
        let (mut edits, mut notes, mut filled_count) = (Vec::new(), Vec::new(), 0);
        let (mut matched_ids, mut seen_rows, mut has_missing_submissions) = (HashSet::new(), HashSet::new(), false);
        let is_anonymous = |student: &StudentResult| {
            results.platform == Some(Platform::Canvas)
                && student.download.as_ref().is_some_and(|download| download.name.is_none() && download.late.is_some())
        };
        let has_anonymous_students = results.students.iter().any(is_anonymous);
        for (row, row_match) in self.rows.iter().zip(&row_matches.matches) {
            let student_label = self.describe_row(row);
            let student = match *row_match {
                MatchResult::Unique(index) => &results.students[index],
                MatchResult::Ambiguous => {
                    notes.push(format!(
                        "{student_label} has no unique match among the submissions; the row is unchanged"
                    ));
                    continue;
                }
                MatchResult::None => {
                    if results.has_every_student() && !has_anonymous_students {
                        notes.push(format!(
                            "{student_label} is in the gradebook but has no submission in the download; the row is unchanged"
                        ));
                        has_missing_submissions = true;
                    }
                    continue;
                }
            };
            matched_ids.insert(&student.id);
            if !seen_rows.insert((&student.id, student_label.clone())) {
                notes.push(format!("{student_label} is listed again on line {}", row.line));
            }
            let grade = match self.format_grade(student, row) {
                Ok(grade) => grade,
                Err(reason) => {
                    notes.push(format!("{student_label} {reason}; the row is unchanged"));
                    continue;
                }
            };
            filled_count += 1;
            if student.score > Some(student.max_score)
                && self.layout.max_grade.is_some()
                && !self.accepts_extra_credit()
            {
                let (score, platform) = (format_score(student.score, student.max_score), self.layout.platform);
                notes.push(format!("{student_label} scores {score}, and is capped at {grade}: {platform} refuses a grade above the maximum"));
            }
            let mut cell_edits = self.list_comment_edits(&Feedback::new(results, student), row);
            let previous_grade = row.get_text(self.layout.grade_column);
            if parse_number(previous_grade) != parse_number(&grade) {
                let had_grade = !previous_grade.is_empty() && !previous_grade.starts_with("Needs Grading");
                notes.extend(had_grade.then(|| format!("{student_label} changed from {previous_grade} to {grade}")));
                cell_edits.push((self.layout.grade_column, grade));
            }
            edits.push((row, cell_edits));
        }

        for (index, student) in results
            .students
            .iter()
            .enumerate()
            .filter(|(_, student)| !matched_ids.contains(&student.id) && !is_anonymous(student))
        {
            let student_label =
                student.name.as_ref().map_or(student.id.clone(), |name| format!("{} ({name})", student.id));
            notes.push(match row_matches.name_conflicts.iter().find(|(_, student_index)| *student_index == index) {
                Some((row, _)) => format!(
                    "{student_label} matches the id of {} but not the name, so no grade was filled in; \
                     a team download needs a worksheet with its `Group` column",
                    self.describe_row(&self.rows[*row])
                ),
                None => format!("{student_label} submitted work but matches no row of the gradebook"),
            });
        }
        let has_unmatched_students = matched_ids.len() < results.students.len();
        let suggestion = match self.layout.platform {
            _ if has_anonymous_students => Some(
                "the download is anonymous, and its ids appear in no export; post the grades in Canvas, then download the submissions again",
            ),
            Platform::Canvas
                if has_missing_submissions && roster.is_none() && results.platform == Some(Platform::Canvas) =>
            {
                Some(
                    "a Canvas download names only one member of a group; a roster with a `group` column assigns the grade to the other members",
                )
            }
            Platform::Brightspace if has_unmatched_students => Some(
                "Brightspace rows match through a roster, or by a name that is unique in both the gradebook and the download",
            ),
            Platform::Moodle if self.find_status_column().is_none() => {
                Some("the worksheet has no `Status` column in English, so drafts and late work were not detected")
            }
            _ => None,
        };
        notes.extend(suggestion.map(str::to_owned));

        let scale_description = match &self.layout.max_grade {
            Some(maximum) => format!("out of {}", maximum.value),
            None => "not scaled, as the column has no maximum grade".to_owned(),
        };
        let column_heading = self.header.get_text(self.layout.grade_column);
        let summary = format!(
            "{} in `{column_heading}`, matched on {}, {scale_description}",
            format_count(filled_count, "grade"),
            row_matches.key_description
        );
        FilledGradebook { bytes: self.apply_edits(edits), summary, notes }
    }

    /// Moodle skips a grade above the maximum. Brightspace refuses it unless a setting, which no export shows, allows it.
    fn accepts_extra_credit(&self) -> bool {
        !matches!(self.layout.platform, Platform::Moodle | Platform::Brightspace)
    }

    fn describe_row(&self, row: &Row) -> String {
        let mut ids = self.layout.id_columns.iter().map(|column| self.layout.get_id(row, *column));
        let (id, name) = (ids.find(|id| !id.is_empty()).unwrap_or_default(), self.layout.get_name(row));
        if name.is_empty() { id.to_owned() } else { format!("{id} ({name})") }
    }

    fn format_grade(&self, student: &StudentResult, row: &Row) -> Result<String, SkipReason> {
        match row.get_text(self.layout.grade_column).to_lowercase().as_str() {
            "ex" | "exempt" => return Err(SkipReason::Excused),
            "n/a" if self.layout.platform == Platform::Canvas => return Err(SkipReason::NotApplicable),
            _ => {}
        }
        let lock_column = self.header.find_column("Grade can be changed");
        if lock_column.is_some_and(|column| row.get_text(column).eq_ignore_ascii_case("no")) {
            return Err(SkipReason::Locked);
        }
        let score = student.score.ok_or(SkipReason::Ungraded)?;
        let round_grade = |grade: f64| Points(grade).round_for_display().0;
        let grade = match &self.layout.max_grade {
            Some(_) if student.max_score.0 == 0.0 => return Err(SkipReason::ZeroMaxScore),
            Some(maximum) => {
                let grade = round_grade(score.0 / student.max_score.0 * maximum.value);
                let can_exceed_maximum = self.accepts_extra_credit() && score > student.max_score;
                if can_exceed_maximum { grade } else { grade.min(maximum.value) }
            }
            None => round_grade(score.0),
        };
        let text = if round_grade(grade) == grade { format!("{grade:.2}") } else { grade.to_string() };
        Ok(if self.has_decimal_comma { text.replace('.', ",") } else { text })
    }

    fn list_comment_edits(&self, feedback: &Feedback, row: &Row) -> Vec<(usize, String)> {
        let Some(column) = self.layout.comment_column else { return Vec::new() };
        let previous_comment = row.get_text(column);
        let format = self.layout.comment_format_column.map(|column| (column, row.get_text(column)));
        let is_unformatted = format.is_some_and(|(_, format)| format.is_empty());
        let is_plain_text = format.is_some_and(|(_, format)| format.eq_ignore_ascii_case("PLAIN_TEXT"));
        let comment = merge_comment(previous_comment, &summarize_feedback(feedback), !is_plain_text);
        // In a legacy encoding, rewriting the cell would corrupt the teacher's non-ASCII characters.
        if comment == previous_comment || !comment.is_ascii() && !self.is_unicode {
            return Vec::new();
        }
        let format_edit = format.filter(|_| is_unformatted).map(|(column, _)| (column, "HTML".to_owned()));
        [(column, comment)].into_iter().chain(format_edit).collect()
    }
}
