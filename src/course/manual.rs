//! The scores that the teacher gives to manual cases, in a CSV file.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use super::roster::collapse_whitespace;
use super::sheet::{Row, parse_number, parse_table, read_sheet, validate_unique_columns};
use crate::error::{Error, Result, SheetError};
use crate::results::Points;
use crate::text::{is_digits, normalize_name, suggest_name};

/// All but the last are required.
pub const MANUAL_COLUMN_NAMES: [&str; 5] = ["student", "kata", "case", "score", "comment"];

/// A row as it was typed.
#[derive(Debug, Clone)]
pub struct ManualRow {
    pub line: usize,
    pub student: String,
    pub kata: String,
    pub case: String,
    pub score: String,
    pub comment: String,
}

#[derive(Debug, Clone)]
pub struct ManualScore {
    line: usize,
    case: String,
    /// `None` if the row has only a comment.
    pub score: Option<Points>,
    pub comment: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct ManualScores {
    path: PathBuf,
    /// By student id, kata name, and normalized case name.
    scores: BTreeMap<[String; 3], ManualScore>,
}

/// The rows of `path` that have a score or a comment.
pub fn read_manual_rows(path: &Path) -> Result<Vec<ManualRow>> {
    parse_manual_rows(&read_sheet(path)?.bytes).map_err(|source| Error::Sheet { path: path.to_owned(), source })
}

fn parse_manual_rows(bytes: &[u8]) -> Result<Vec<ManualRow>, SheetError> {
    let is_header = |row: &Row| MANUAL_COLUMN_NAMES[..4].iter().all(|name| row.find_column(name).is_some());
    let rows = parse_table(bytes, is_header)?.ok_or(SheetError::NoManualHeader)?;
    let columns = MANUAL_COLUMN_NAMES.map(|name| rows[0].find_column(name));
    validate_unique_columns(&rows[0], &columns)?;
    let read_row = |row: &Row| {
        let [student, kata, case, score, comment] = columns.map(|column| {
            let text = column.map_or("", |column| row.get_text(column));
            // `manual.csv` has this prefix on a cell that a spreadsheet would evaluate.
            text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text)
        });
        let [student, kata, case] = [student, kata, case].map(collapse_whitespace);
        let comment = comment.replace("\r\n", "\n").replace('\r', "\n");
        ManualRow { line: row.line, student, kata, case, score: score.to_owned(), comment }
    };
    let rows = rows.iter().filter(|row| !is_header(row)).map(read_row);
    Ok(rows.filter(|row| !row.score.is_empty() || !row.comment.is_empty()).collect())
}

impl ManualRow {
    fn parse_score(&self) -> Result<Option<Points>, SheetError> {
        let Self { line, score, comment, .. } = self;
        if score.is_empty() {
            return Ok(None);
        }
        // In a comma-separated file, an unquoted `1,5` is two cells.
        if is_digits(score) && is_digits(comment) {
            return Err(SheetError::SplitScore { line: *line, score: score.clone(), comment: comment.clone() });
        }
        let is_plain_number =
            score.matches(|c: char| !c.is_ascii_digit()).count() <= 1 && !score.contains(char::is_whitespace);
        let points = parse_number(&format!("0{score}")).filter(|_| is_plain_number);
        points
            .map(|points| Some(Points(points)))
            .ok_or_else(|| SheetError::InvalidScore { line: *line, text: score.clone() })
    }
}

impl ManualScores {
    /// `resolve_names` gives the student's id and the kata's name for a row of `path`, or says which is unknown.
    pub fn from_rows(
        path: &Path,
        rows: &[ManualRow],
        resolve_names: impl Fn(&ManualRow) -> Result<(String, String), String>,
    ) -> Result<Self> {
        let mut scores = BTreeMap::new();
        let mut add_row = |row: &ManualRow| {
            let line = row.line;
            let (id, kata) = resolve_names(row).map_err(|message| SheetError::UnknownName { line, message })?;
            let comment = Some(row.comment.clone()).filter(|comment| !comment.is_empty());
            let score = ManualScore { line, case: row.case.clone(), score: row.parse_score()?, comment };
            match scores.entry([id, kata, normalize_case_name(&row.case)]) {
                Entry::Vacant(entry) => _ = entry.insert(score),
                Entry::Occupied(entry)
                    if (entry.get().score, &entry.get().comment) == (score.score, &score.comment) => {}
                Entry::Occupied(entry) => {
                    return Err(SheetError::DuplicateScore { line, first_line: entry.get().line });
                }
            }
            Ok(())
        };
        rows.iter().try_for_each(&mut add_row).map_err(|source| Error::Sheet { path: path.to_owned(), source })?;
        Ok(Self { path: path.to_owned(), scores })
    }

    pub fn find_score(&self, student_id: &str, kata: &str, case: &str) -> Option<&ManualScore> {
        self.scores.get(&[student_id.to_owned(), kata.to_owned(), normalize_case_name(case)])
    }

    /// Checks the rows of `kata` against its manual `cases`, each a name and a maximum score.
    pub fn validate_cases<'a>(&self, kata: &str, cases: impl Iterator<Item = (&'a str, Points)> + Clone) -> Result<()> {
        let find_error = |([_, _, case_key], manual_score): (&[String; 3], &ManualScore)| {
            let ManualScore { line, case, score, .. } = manual_score.clone();
            let Some((_, max_score)) = cases.clone().find(|(name, _)| normalize_case_name(name) == *case_key) else {
                let suggestion = suggest_name(&case, cases.clone().map(|(name, _)| name));
                let message = format!("`{kata}` has no manual case `{case}`{suggestion}");
                return Some((line, SheetError::UnknownName { line, message }));
            };
            // Reports show a maximum of two thirds as 0.67.
            let score = score.filter(|score| score.round_for_display() > max_score.round_for_display())?.to_string();
            Some((line, SheetError::ScoreAboveMaximum { line, score, max_score: max_score.to_string(), case }))
        };
        let errors = self.scores.iter().filter(|([_, name, _], _)| name == kata).filter_map(find_error);
        errors
            .min_by_key(|(line, _)| *line)
            .map_or(Ok(()), |(_, source)| Err(Error::Sheet { path: self.path.clone(), source }))
    }
}

fn normalize_case_name(name: &str) -> String {
    normalize_name(&collapse_whitespace(name))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::arbitrary;

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn a_score_is_read_with_any_separator_and_decimal_mark(
            hundredths in 0..100_000_u32,
            (separator, decimal_mark) in prop::sample::select(vec![(",", "."), (";", ","), ("\t", ","), (";", ".")]),
            comment in "[a-zé ,;]{0,8}",
        ) {
            let score = format!("{}{decimal_mark}{:02}", hundredths / 100, hundredths % 100);
            let row = ["a", "k", "c", &score, &format!("\"{comment}\"")].join(separator);
            let rows = parse_manual_rows(format!("{}\r\n{row}", MANUAL_COLUMN_NAMES.join(separator)).as_bytes()).unwrap();
            prop_assert_eq!(rows[0].parse_score().unwrap(), Some(Points(f64::from(hundredths) / 100.0)));
            prop_assert_eq!(&rows[0].comment, comment.trim());
        }
    }
}
