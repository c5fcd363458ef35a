//! A gradebook as it was saved, and edits to single cells of it.

use std::path::Path;

use encoding_rs::UTF_16BE;

use super::layout::Layout;
use super::{blackboard, brightspace, canvas, moodle};
use crate::course::{
    MAX_PREAMBLE_ROWS, Row, SEPARATORS, Sheet, parse_number, parse_rows, read_sheet, validate_row_shapes,
};
use crate::error::{Error, Result, SheetError};

const MIN_WORKSHEET_COLUMNS: usize = 6;

type LayoutReader = fn(&[Row], Option<&str>) -> Result<Layout, SheetError>;

pub struct Gradebook {
    sheet: Sheet,
    separator: u8,
    pub(super) header: Row,
    /// The rows that have an id.
    pub(super) rows: Vec<Row>,
    pub(super) layout: Layout,
    pub(super) has_decimal_comma: bool,
    /// False for a legacy encoding, to which only ASCII can be added.
    pub(super) is_unicode: bool,
}

/// The new texts of some cells of one row, by column.
pub type RowEdit<'a> = (&'a Row, Vec<(usize, String)>);

impl Gradebook {
    pub fn from_path(path: &Path, requested_column: Option<&str>) -> Result<Self> {
        Self::from_sheet(read_sheet(path)?, requested_column)
            .map_err(|source| Error::Sheet { path: path.to_owned(), source })
    }

    fn from_sheet(sheet: Sheet, requested_column: Option<&str>) -> Result<Self, SheetError> {
        let detected_format = SEPARATORS.into_iter().find_map(|separator| {
            let mut rows = parse_rows(&sheet.bytes, separator);
            let (header_index, read_layout) = detect_platform(&rows)?;
            Some((separator, rows.split_off(header_index), read_layout))
        });
        let (separator, mut rows, read_layout) = detected_format.ok_or(SheetError::UnknownGradebook)?;
        validate_row_shapes(&sheet.bytes, &rows)?;
        let layout = read_layout(&rows, requested_column)?;
        let header = rows.remove(0);

        let grades = rows.iter().map(|row| row.get_text(layout.grade_column));
        let cell_texts = rows.iter().flat_map(|row| &row.cells).map(|cell| cell.text.as_str());
        let texts = layout.max_grade.iter().map(|maximum| maximum.text.as_str()).chain(grades).chain(cell_texts);
        let decimal_separator = texts
            .filter(|text| parse_number(text).is_some())
            .find_map(|text| text.chars().rfind(|c| matches!(c, '.' | ',')));
        let has_decimal_comma = decimal_separator.map_or(separator == b';', |found_separator| found_separator == ',');
        rows.retain(|row| {
            layout.id_columns.iter().any(|requested_column| !layout.get_id(row, *requested_column).is_empty())
        });
        let is_unicode = std::str::from_utf8(&sheet.bytes).is_ok();
        Ok(Self { is_unicode, sheet, separator, header, rows, layout, has_decimal_comma })
    }

    /// The file with `edits`, which are in file order, and every other byte as it was.
    pub(super) fn apply_edits(&self, edits: Vec<RowEdit>) -> Vec<u8> {
        let source = &self.sheet.bytes;
        let (mut bytes, mut copied_offset) = (Vec::with_capacity(source.len()), 0);
        for (row, mut cell_edits) in edits {
            cell_edits.sort();
            let (mut column_count, row_end) = (row.cells.len(), row.cells.last().map_or(0, |cell| cell.span.end));
            for (column, text) in cell_edits {
                let span = row.cells.get(column).map_or(row_end..row_end, |cell| cell.span.clone());
                bytes.extend_from_slice(&source[copied_offset..span.start]);
                // Some spreadsheets omit a row's last cells when they are empty.
                bytes.extend(std::iter::repeat_n(self.separator, (column + 1).saturating_sub(column_count)));
                column_count = column_count.max(column + 1);
                let needs_quotes = text.contains([char::from(self.separator), '"', '\n', '\r'])
                    || source[span.clone()].starts_with(b"\"");
                bytes.extend(if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }.bytes());
                copied_offset = span.end;
            }
        }
        bytes.extend_from_slice(&source[copied_offset..]);
        let Some(encoding) = self.sheet.utf16_encoding else { return bytes };
        let encode_unit = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        String::from_utf8_lossy(&bytes).encode_utf16().flat_map(encode_unit).collect()
    }
}

/// The header's index among `rows`, and the reader for its platform.
fn detect_platform(rows: &[Row]) -> Option<(usize, LayoutReader)> {
    let mut candidate_indices = (0..rows.len().min(MAX_PREAMBLE_ROWS)).filter(|index| rows[*index].cells.len() > 1);
    let heading_match = candidate_indices.clone().find_map(|index| {
        let row = &rows[index];
        let reader: LayoutReader = match row.find_column("ID") {
            _ if brightspace::is_header(row) => brightspace::read_layout,
            _ if blackboard::is_header(row) => blackboard::read_layout,
            _ if row.find_column("Identifier").is_some() => moodle::read_layout,
            // Some translations of Moodle head the identifier `ID` too.
            Some(column) if column > 0 || !moodle::has_worksheet_shape(&rows[index..]) => canvas::read_layout,
            _ => return None,
        };
        Some((index, reader))
    });
    let is_worksheet = |index: &usize| {
        rows[*index].cells.len() >= MIN_WORKSHEET_COLUMNS && moodle::has_worksheet_shape(&rows[*index..])
    };
    heading_match.or_else(|| Some((candidate_indices.find(is_worksheet)?, moodle::read_layout as LayoutReader)))
}
