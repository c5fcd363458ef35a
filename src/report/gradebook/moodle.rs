//! Moodle's grading worksheet, in any interface language.

use super::layout::{Layout, choose_column, parse_max_grade, parse_participant_id};
use crate::course::{Row, parse_number};
use crate::error::SheetError;
use crate::results::Platform;

/// Whether `rows` has a worksheet's shape: below the header, each row starts with a word and a number.
pub fn has_worksheet_shape(rows: &[Row]) -> bool {
    let is_participant = |row: &Row| parse_participant_id(row.get_text(0)).is_some_and(|id| id != row.get_text(0));
    rows.len() > 1 && !is_participant(&rows[0]) && rows[1..].iter().all(is_participant)
}

/// `rows` starts with the header.
pub fn read_layout(rows: &[Row], requested_column: Option<&str>) -> Result<Layout, SheetError> {
    let header = &rows[0];
    let english_id_column = header.find_column("Identifier");
    let id_column = english_id_column.unwrap_or(0);
    let student_rows: Vec<_> =
        rows[1..].iter().filter(|row| parse_participant_id(row.get_text(id_column)).is_some()).collect();
    let first_row = *student_rows.first().ok_or(SheetError::NoParticipants)?;
    // In any language, the grade precedes the one number that every row has, and no number follows that.
    let is_maximum_column = |column: usize| {
        let maximum = parse_number(first_row.get_text(column));
        maximum.is_some() && student_rows.iter().all(|row| parse_number(row.get_text(column)) == maximum)
    };
    let is_grade_column = |column: &usize| {
        student_rows.iter().map(|row| row.get_text(*column)).all(|cell| cell.is_empty() || parse_number(cell).is_some())
            && is_maximum_column(column + 1)
            && !is_maximum_column(column + 2)
    };
    let columns = (0..header.cells.len()).filter(|column| *column != id_column);
    let candidate_columns: Vec<_> = header
        .find_column("Grade")
        .map_or_else(|| columns.clone().filter(is_grade_column).collect(), |column| vec![column]);
    let other_columns = columns.filter(|column| !candidate_columns.contains(column));
    let grade_column = choose_column(header, &candidate_columns, other_columns, requested_column, |_| None)?;

    let maximum_column =
        header.find_column("Maximum Grade").or(Some(grade_column + 1).filter(|column| is_maximum_column(*column)));
    let maximum_column = maximum_column.ok_or(SheetError::NoMaximum)?;
    let get_maximum = |row: &Row| parse_number(row.get_text(maximum_column));
    if let Some(row) = student_rows.iter().find(|row| get_maximum(row) != get_maximum(first_row)) {
        return Err(SheetError::InconsistentMaximum {
            line: row.line,
            text: row.get_text(maximum_column).to_owned(),
            first_line: first_row.line,
            first_text: first_row.get_text(maximum_column).to_owned(),
        });
    }
    let name_column = header.find_column("Full name").or(english_id_column.is_none().then_some(1));
    Ok(Layout {
        max_grade: Some(parse_max_grade(first_row.get_text(maximum_column), first_row.line)?),
        comment_column: header.find_column("Feedback comments"),
        ..Layout::new(Platform::Moodle, vec![id_column], name_column.into_iter().collect(), grade_column)
    })
}
