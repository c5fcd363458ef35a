//! Blackboard's Grade Center export.

use super::layout::{Layout, choose_column, find_columns, parse_max_grade};
use crate::course::Row;
use crate::error::SheetError;
use crate::results::Platform;
use crate::text::{is_digits, normalize_name};

pub fn is_header(row: &Row) -> bool {
    row.find_column("Username").is_some() && row.cells.iter().any(|cell| parse_heading(&cell.text).is_some())
}

/// `rows` starts with the header.
pub fn read_layout(rows: &[Row], requested_column: Option<&str>) -> Result<Layout, SheetError> {
    let header = &rows[0];
    let get_heading = |column: usize| parse_heading(header.get_text(column));
    // A computed column reads `up to 20 Score`, and others hold letters or percentages.
    let get_max_points =
        |column: usize| get_heading(column)?.scale.strip_suffix(" Score").filter(|points| !points.starts_with("up to"));
    let assignment_columns: Vec<_> =
        (0..header.cells.len()).filter(|column| get_max_points(*column).is_some()).collect();
    let grade_column = choose_column(header, &assignment_columns, std::iter::empty(), requested_column, |text| {
        parse_heading(text).map(|heading| (heading.title, heading.id))
    })?;
    // An assignment's comment columns follow it, before the next assignment.
    let find_following_column = |name: &str| {
        let mut following_columns =
            (grade_column + 1..header.cells.len()).take_while(|column| get_heading(*column).is_none());
        following_columns.find(|column| normalize_name(header.get_text(*column)) == normalize_name(name))
    };
    let (id_columns, name_columns) =
        (find_columns(header, &["Username", "Student ID"]), find_columns(header, &["First Name", "Last Name"]));
    Ok(Layout {
        max_grade: get_max_points(grade_column).map(|points| parse_max_grade(points, header.line)).transpose()?,
        comment_column: find_following_column("Feedback to Learner")
            .or_else(|| find_following_column("Feedback to User")),
        comment_format_column: find_following_column("Feedback Format"),
        ..Layout::new(Platform::Blackboard, id_columns, name_columns, grade_column)
    })
}

/// The parts of `Kata 1 [Total Pts: 10 Score] |409586`.
struct Heading<'a> {
    title: &'a str,
    scale: &'a str,
    id: &'a str,
}

fn parse_heading(text: &str) -> Option<Heading<'_>> {
    let (rest, id) = text.rsplit_once('|').filter(|(_, id)| is_digits(id))?;
    let (title, heading_attributes) = rest.trim_end().strip_suffix(']')?.rsplit_once('[')?;
    Some(Heading { title, scale: heading_attributes.split_once(':')?.1.trim(), id })
}
