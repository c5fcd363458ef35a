//! Brightspace's grades export.

use super::layout::{Layout, choose_column, find_columns, parse_max_grade};
use crate::course::Row;
use crate::error::SheetError;
use crate::results::Platform;

const ID_HEADINGS: [&str; 2] = ["OrgDefinedId", "Username"];

pub fn is_header(row: &Row) -> bool {
    row.find_column("End-of-Line Indicator").is_some() && !find_columns(row, &ID_HEADINGS).is_empty()
}

/// `rows` starts with the header.
pub fn read_layout(rows: &[Row], requested_column: Option<&str>) -> Result<Layout, SheetError> {
    let header = &rows[0];
    let assignment_columns: Vec<_> =
        (0..header.cells.len()).filter(|column| split_heading(header.get_text(*column)).is_some()).collect();
    let grade_column = choose_column(header, &assignment_columns, std::iter::empty(), requested_column, |heading| {
        split_heading(heading).map(|(title, _)| (title, title))
    })?;
    let heading_attributes =
        split_heading(header.get_text(grade_column)).map_or("", |(_, heading_attributes)| heading_attributes);
    let max_points = heading_attributes.split([' ', '>']).find_map(|word| word.strip_prefix("MaxPoints:"));
    let name_columns = find_columns(header, &["First Name", "Last Name"]);
    Ok(Layout {
        max_grade: max_points.map(|max_points| parse_max_grade(max_points, header.line)).transpose()?,
        ..Layout::new(Platform::Brightspace, find_columns(header, &ID_HEADINGS), name_columns, grade_column)
    })
}

/// The title and the rest of `Kata 1 Points Grade <Numeric MaxPoints:10>`.
fn split_heading(heading: &str) -> Option<(&str, &str)> {
    heading.rsplit_once(" Points Grade")
}
