//! Canvas's gradebook export.

use super::layout::{Layout, choose_column, find_columns, parse_max_grade};
use crate::course::{Row, parse_number};
use crate::error::SheetError;
use crate::results::Platform;
use crate::text::{is_digits, normalize_name};

/// `rows` starts with the header.
pub fn read_layout(rows: &[Row], requested_column: Option<&str>) -> Result<Layout, SheetError> {
    let (header, body) = (&rows[0], &rows[1..]);
    let id_columns = find_columns(header, &["ID", "SIS User ID", "SIS Login ID"]);
    // `Manual Posting` and `Points Possible` may be translated, but they are the rows without an id.
    let is_metadata_row = |row: &&Row| row.get_text(id_columns[0]).is_empty();
    let is_writable = |column: &usize| {
        !body.iter().filter(is_metadata_row).any(|row| normalize_name(row.get_text(*column)) == "(readonly)")
    };
    let writable_columns = (0..header.cells.len()).filter(is_writable);
    let (assignment_columns, other_columns): (Vec<_>, Vec<_>) =
        writable_columns.partition(|&column| split_heading(header.get_text(column)).is_some());
    // A column that the teacher added for a new assignment has no id yet, and follows those about the student.
    let last_student_column = id_columns.iter().copied().chain(header.find_column("Section")).max();
    let added_columns = other_columns.into_iter().filter(|column| Some(*column) > last_student_column);
    let grade_column = choose_column(header, &assignment_columns, added_columns, requested_column, split_heading)?;

    let labelled_row = body.iter().filter(is_metadata_row).find(|row| row.find_column("Points Possible").is_some());
    let translated_row =
        body.iter().take_while(is_metadata_row).find(|row| parse_number(row.get_text(grade_column)).is_some());
    let maximum_row = labelled_row.or(translated_row).filter(|row| !row.get_text(grade_column).is_empty());
    let maximum = maximum_row.map(|row| parse_max_grade(row.get_text(grade_column), row.line)).transpose()?;
    Ok(Layout {
        max_grade: maximum,
        ..Layout::new(Platform::Canvas, id_columns, find_columns(header, &["Student"]), grade_column)
    })
}

/// The title and id in `Kata 1 (7315)`.
fn split_heading(heading: &str) -> Option<(&str, &str)> {
    heading.strip_suffix(')')?.rsplit_once('(').filter(|(_, id)| is_digits(id))
}
