//! The teacher's list of students: their names, logins and groups.

use std::collections::HashMap;
use std::path::Path;

use super::matching::{MatchResult, are_names_compatible, match_ids, match_names};
use super::sheet::{Row, parse_table, read_sheet, validate_unique_columns};
use crate::error::{Error, Result, SheetError};
use crate::results::{Platform, Results, StudentResult};
use crate::text::is_digits;

const ID_COLUMN_NAMES: &[&str] = &["id", "student id"];
const NAME_COLUMN_NAMES: &[&str] = &["name", "full name", "student name", "student"];
const LOGIN_COLUMN_NAMES: &[&str] = &["login", "username"];

#[derive(Debug, Clone, Default)]
pub struct Roster {
    pub entries: Vec<RosterEntry>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RosterEntry {
    pub id: String,
    pub name: Option<String>,
    pub login: Option<String>,
    pub group: Option<String>,
}

impl RosterEntry {
    /// Whether `student` would match this entry if there were no other students and entries.
    pub fn could_match(&self, student: &StudentResult) -> bool {
        let roster = Roster { entries: vec![self.clone()] };
        roster.match_students(&[(&student.id, student.get_download_name())]) != [MatchResult::None]
    }
}

impl Roster {
    pub fn from_path(path: &Path) -> Result<Self> {
        Self::from_bytes(&read_sheet(path)?.bytes).map_err(|source| Error::Sheet { path: path.to_owned(), source })
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, SheetError> {
        let find_column =
            |row: &Row, column_names: &[&str]| column_names.iter().find_map(|column_name| row.find_column(column_name));
        let is_header =
            |row: &Row| find_column(row, ID_COLUMN_NAMES).and(find_column(row, NAME_COLUMN_NAMES)).is_some();
        let rows = parse_table(bytes, is_header)?.ok_or(SheetError::NoRosterHeader)?;
        let header = &rows[0];
        let columns = [ID_COLUMN_NAMES, NAME_COLUMN_NAMES, LOGIN_COLUMN_NAMES, &["group"]]
            .map(|names| find_column(header, names));
        validate_unique_columns(header, &columns)?;

        let (mut entries, mut seen_ids) = (Vec::<RosterEntry>::new(), HashMap::new());
        for row in rows[1..].iter().filter(|row| !is_header(row)) {
            let [id, name, login, group] =
                columns.map(|column| Some(collapse_whitespace(row.get_text(column?))).filter(|text| !text.is_empty()));
            let entry = RosterEntry { id: sanitize_id(id.unwrap_or_default(), row.line)?, name, login, group };
            let (index, first_line) = *seen_ids.entry(entry.id.clone()).or_insert((entries.len(), row.line));
            if index == entries.len() {
                entries.push(entry);
            } else if entries[index] != entry {
                return Err(SheetError::DuplicateId { line: row.line, first_line, id: entry.id });
            }
        }
        Ok(Self { entries })
    }

    /// The entry of each of `students`, given as an id and the name in the download. It matches on `id`, then on
    /// `login`, and then, for an id such as Brightspace's that no export has, on the name.
    pub fn match_students(&self, students: &[(&str, Option<&str>)]) -> Vec<MatchResult> {
        let list_column = |get_field: fn(&RosterEntry) -> Option<&str>| -> Vec<_> {
            self.entries.iter().map(|entry| get_field(entry).unwrap_or_default()).collect()
        };
        let (ids, names): (Vec<_>, Vec<_>) = students.iter().map(|(id, name)| (*id, name.unwrap_or_default())).unzip();
        let mut matches = match_ids(&ids, &list_column(|entry| Some(&entry.id)));
        let login_matches = match_ids(&ids, &list_column(|entry| entry.login.as_deref()));
        let name_matches = match_names(&names, &list_column(|entry| entry.name.as_deref()));
        for fallback_matches in [login_matches, name_matches] {
            for (index, candidate_match) in fallback_matches.into_iter().enumerate() {
                if matches[index] == MatchResult::None {
                    let is_already_matched =
                        matches!(candidate_match, MatchResult::Unique(_)) && matches.contains(&candidate_match);
                    matches[index] = if is_already_matched { MatchResult::Ambiguous } else { candidate_match };
                }
            }
        }
        matches
    }

    /// The entry of each student of `results`.
    pub fn match_results(&self, results: &Results) -> Vec<MatchResult> {
        let students: Vec<_> =
            results.students.iter().map(|student| (&*student.id, student.get_download_name())).collect();
        let mut matches = self.match_students(&students);
        if results.platform == Some(Platform::Moodle) {
            // The number may be a group's id, which is unrelated to any person's.
            for (candidate_match, (_, name)) in matches.iter_mut().zip(students) {
                if let MatchResult::Unique(index) = *candidate_match
                    && let (Some(name), Some(full_name)) = (name, &self.entries[index].name)
                    && name != "Participant"
                    && !are_names_compatible(name, full_name)
                {
                    *candidate_match = MatchResult::None;
                }
            }
        }
        matches
    }
}

/// Strips the `.0` of `4101.0`, and rejects a spreadsheet's `4.1E+11`, whose digits are lost.
fn sanitize_id(id: String, line: usize) -> Result<String, SheetError> {
    if id.is_empty() {
        Err(SheetError::EmptyId { line })
    } else if id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok() {
        Err(SheetError::RoundedId { line, id })
    } else {
        Ok(id.strip_suffix(".0").filter(|digits| is_digits(digits)).unwrap_or(&id).to_owned())
    }
}

/// Pasted text often has no-break spaces, and a cell may have line breaks.
pub fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
