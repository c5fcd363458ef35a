//! The columns of a gradebook that hold student ids, names and grades, and its maximum grade.

use crate::course::{Row, parse_number};
use crate::error::SheetError;
use crate::results::Platform;
use crate::text::{is_digits, normalize_name, suggest_name};

pub struct Layout {
    pub platform: Platform,
    /// The columns that may identify students, the platform's own first.
    pub id_columns: Vec<usize>,
    /// The columns that together give a student's name.
    pub name_columns: Vec<usize>,
    pub grade_column: usize,
    pub max_grade: Option<MaxGrade>,
    pub comment_column: Option<usize>,
    /// Blackboard's `Feedback Format`.
    pub comment_format_column: Option<usize>,
}

pub struct MaxGrade {
    pub value: f64,
    /// As written, which shows the file's decimal mark.
    pub text: String,
}

impl Layout {
    pub fn new(platform: Platform, id_columns: Vec<usize>, name_columns: Vec<usize>, grade_column: usize) -> Self {
        Self {
            platform,
            id_columns,
            name_columns,
            grade_column,
            max_grade: None,
            comment_column: None,
            comment_format_column: None,
        }
    }

    /// The id in one of `id_columns`; empty if there is none.
    pub fn get_id<'a>(&self, row: &'a Row, column: usize) -> &'a str {
        let cell = row.get_text(column);
        match self.platform {
            Platform::Moodle => parse_participant_id(cell).unwrap_or_default(),
            Platform::Brightspace => cell.trim_start_matches('#'),
            _ => cell,
        }
    }

    pub fn get_name(&self, row: &Row) -> String {
        self.name_columns.iter().map(|column| row.get_text(*column)).collect::<Vec<_>>().join(" ").trim().to_owned()
    }
}

/// The number in Moodle's `Participant 5501`, whatever the language of the word.
pub fn parse_participant_id(cell: &str) -> Option<&str> {
    let id = cell.trim_start_matches(|c: char| !c.is_ascii_digit());
    is_digits(id).then_some(id)
}

pub fn find_columns(header: &Row, headings: &[&str]) -> Vec<usize> {
    headings.iter().filter_map(|heading| header.find_column(heading)).collect()
}

pub fn parse_max_grade(text: &str, line: usize) -> Result<MaxGrade, SheetError> {
    let (decimal_separators, text) = (text.match_indices(['.', ',']).collect::<Vec<_>>(), text.to_owned());
    match parse_number(&text) {
        None => Err(SheetError::InvalidMaximum { line, text }),
        Some(0.0) => Err(SheetError::ZeroMaximum { line, text }),
        Some(_) if matches!(decimal_separators[..], [(offset, _)] if offset <= 3 && text.len() - offset == 4) => {
            Err(SheetError::AmbiguousMaximum { line, text })
        }
        Some(value) => Ok(MaxGrade { value, text }),
    }
}

/// The only column among `candidate_columns`, or the one that `requested_name` names, which may also be among `other_columns`.
/// `split_heading` gives an assignment's title and id, either of which names its column too.
pub fn choose_column(
    header: &Row,
    candidate_columns: &[usize],
    other_columns: impl Iterator<Item = usize>,
    requested_name: Option<&str>,
    split_heading: impl Fn(&str) -> Option<(&str, &str)>,
) -> Result<usize, SheetError> {
    let columns: Vec<_> = candidate_columns
        .iter()
        .copied()
        .chain(other_columns)
        .filter(|&column| !header.get_text(column).is_empty())
        .collect();
    let list_headings = |columns: &[usize]| columns.iter().map(|&column| header.get_text(column).to_owned()).collect();
    let choices = list_headings(if candidate_columns.is_empty() { &columns } else { candidate_columns });
    let Some(requested_name) = requested_name.map(str::trim) else {
        return match candidate_columns {
            [column] => Ok(*column),
            [] if columns.is_empty() => Err(SheetError::NoGradeColumn),
            _ => Err(SheetError::AmbiguousColumn { choices }),
        };
    };
    let matches_normalized_name = |heading: &str| {
        let (title, id) = split_heading(heading).unwrap_or((heading, heading));
        [heading, title, id].map(normalize_name).contains(&normalize_name(requested_name))
    };
    let filter_columns = |predicate: &dyn Fn(&str) -> bool| -> Vec<_> {
        columns.iter().copied().filter(|&column| predicate(header.get_text(column))).collect()
    };
    let exact_matches = filter_columns(&|heading| heading == requested_name);
    match if exact_matches.is_empty() { filter_columns(&matches_normalized_name) } else { exact_matches }[..] {
        [column] => Ok(column),
        [] => {
            let suggestion = suggest_name(requested_name, columns.iter().map(|&column| header.get_text(column)));
            Err(SheetError::UnknownColumn { name: requested_name.to_owned(), suggestion, choices })
        }
        ref matching_columns => Err(SheetError::AmbiguousColumn { choices: list_headings(matching_columns) }),
    }
}
