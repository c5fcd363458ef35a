//! A CSV file with the byte range of each cell, so that one cell can change while every other byte stays.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use csv_core::ReadFieldResult;
use encoding_rs::{Encoding, UTF_8};

use crate::error::{Error, Result, SheetError, WithPath};
use crate::text::{is_digits, normalize_name};

pub const SEPARATORS: [u8; 4] = *b",;\t|";
const MAX_FILE_MIB: u64 = 64;
/// How many rows, such as a title, may precede the header.
pub const MAX_PREAMBLE_ROWS: usize = 20;

pub struct Sheet {
    /// As saved, unless that was UTF-16: then transcoded to UTF-8.
    pub bytes: Vec<u8>,
    /// The byte order, if the file is UTF-16.
    pub utf16_encoding: Option<&'static Encoding>,
}

pub fn read_sheet(path: &Path) -> Result<Sheet> {
    let to_error_result = |source| Err(Error::Sheet { path: path.to_owned(), source });
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes)).with_path(path)?;
    if bytes.len() as u64 > MAX_FILE_MIB << 20 {
        return to_error_result(SheetError::TooLarge { limit_mib: MAX_FILE_MIB });
    }
    let utf16_encoding = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding).filter(|encoding| *encoding != UTF_8);
    if let Some(encoding) = utf16_encoding {
        bytes = encoding.decode_without_bom_handling(&bytes).0.into_owned().into_bytes();
    }
    if bytes.contains(&0) { to_error_result(SheetError::Binary) } else { Ok(Sheet { bytes, utf16_encoding }) }
}

pub struct Row {
    /// From 1.
    pub line: usize,
    pub cells: Vec<Cell>,
}

pub struct Cell {
    /// Without quotes or surrounding space.
    pub text: String,
    /// With its quotes, without the separator.
    pub span: Range<usize>,
}

impl Row {
    /// Empty past the end of the row.
    pub fn get_text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &cell.text)
    }

    /// The first column that holds `name`, in any letter case or spacing.
    pub fn find_column(&self, name: &str) -> Option<usize> {
        let name = normalize_name(name);
        self.cells.iter().position(|cell| normalize_name(&cell.text) == name)
    }
}

/// The rows that are not blank.
pub fn parse_rows(bytes: &[u8], separator: u8) -> Vec<Row> {
    let mut reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
    let mut unquoted_bytes = vec![0; bytes.len() + 1];
    let (mut rows, mut cells) = (Vec::new(), Vec::<Cell>::new());
    let (mut cell_start, mut offset, mut unquoted_length) = (0, 0, 0);
    let (mut line, mut counted_offset) = (1, 0);
    loop {
        let (result, read_count, written_count) =
            reader.read_field(&bytes[offset..], &mut unquoted_bytes[unquoted_length..]);
        (offset, unquoted_length) = (offset + read_count, unquoted_length + written_count);
        let is_record_end = match result {
            ReadFieldResult::Field { record_end: is_record_end } => is_record_end,
            ReadFieldResult::InputEmpty => continue,
            ReadFieldResult::OutputFull | ReadFieldResult::End => return rows,
        };
        // The reader takes the line ends before a cell and the separator after it, unless the file ends there.
        let cell_end = offset - usize::from(read_count > 0);
        cell_start += bytes[cell_start..cell_end].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        cells.push(Cell {
            text: String::from_utf8_lossy(&unquoted_bytes[..unquoted_length]).trim().to_owned(),
            span: cell_start..cell_end,
        });
        (cell_start, unquoted_length) = (offset, 0);
        if is_record_end {
            let cells = std::mem::take(&mut cells);
            line += memchr::memchr_iter(b'\n', &bytes[counted_offset..cells[0].span.start]).count();
            counted_offset = cells[0].span.start;
            if cells.iter().any(|cell| !cell.text.is_empty()) {
                rows.push(Row { line, cells });
            }
        }
    }
}

/// The rows of a UTF-8 table with any usual separator, from its header on. `None` if no early row `is_header`.
pub fn parse_table(bytes: &[u8], is_header: impl Fn(&Row) -> bool) -> Result<Option<Vec<Row>>, SheetError> {
    if let Err(error) = std::str::from_utf8(bytes) {
        let line = memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count() + 1;
        return Err(SheetError::InvalidEncoding { line });
    }
    let rows = SEPARATORS.into_iter().find_map(|separator| {
        let mut rows = parse_rows(bytes, separator);
        let header_index = rows.iter().take(MAX_PREAMBLE_ROWS).position(&is_header)?;
        Some(rows.split_off(header_index))
    });
    rows.map(|rows| validate_row_shapes(bytes, &rows).map(|()| rows)).transpose()
}

/// Rejects a `header` in which the name of one of `columns` occurs twice.
pub fn validate_unique_columns(header: &Row, columns: &[Option<usize>]) -> Result<(), SheetError> {
    for name in columns.iter().flatten().map(|column| header.get_text(*column)) {
        if header.cells.iter().filter(|cell| normalize_name(&cell.text) == normalize_name(name)).count() > 1 {
            return Err(SheetError::DuplicateColumn { line: header.line, name: name.to_owned() });
        }
    }
    Ok(())
}

/// Rejects rows whose cells have shifted, since a value would be in another column or another student's row.
/// `rows` starts with the header.
pub fn validate_row_shapes(bytes: &[u8], rows: &[Row]) -> Result<(), SheetError> {
    let header_count = rows[0].cells.len();
    for Row { line, cells } in rows {
        let has_unclosed_quote = |raw_cell: &[u8]| {
            raw_cell.starts_with(b"\"") && !(raw_cell.len() > 1 && raw_cell.trim_ascii_end().ends_with(b"\""))
        };
        if cells.iter().any(|cell| has_unclosed_quote(&bytes[cell.span.clone()])) {
            return Err(SheetError::UnclosedQuote { line: *line });
        }
        let is_padding = cells.iter().skip(header_count).all(|cell| cell.text.is_empty());
        let are_all_padded = [rows.get(1), rows.last()].iter().flatten().all(|row| row.cells.len() == cells.len());
        if cells.len() > header_count && !(is_padding && are_all_padded) {
            return Err(SheetError::TooManyCells { line: *line, cell_count: cells.len(), header_count });
        }
    }
    Ok(())
}

/// A number with a decimal point or comma, and perhaps the other one between its thousands.
pub fn parse_number(text: &str) -> Option<f64> {
    let (integer, fraction) = text.rsplit_once(['.', ',']).unwrap_or((text, "0"));
    let integer = integer.replace(['.', ',', ' ', '\u{a0}', '\u{202f}'], "");
    (is_digits(&integer) && is_digits(fraction)).then(|| format!("{integer}.{fraction}").parse().ok())?
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

        #[test]
        fn each_span_covers_its_raw_cell(
            table in prop::collection::vec(prop::collection::vec("[a-cé,;\"\r\n]{0,4}", 1..5), 1..5),
            line_end in "\n|\r\n|\r|\n\n",
            has_final_line_end: bool,
        ) {
            let quote_cell = |cell: &String| match cell.contains([',', '"', '\r', '\n']) {
                true => format!("\"{}\"", cell.replace('"', "\"\"")),
                false => cell.clone(),
            };
            let raw_cells: Vec<Vec<_>> = table.iter().map(|row| ["id".to_owned()].iter().chain(row).map(quote_cell).collect()).collect();
            let mut text = raw_cells.iter().map(|row| row.join(",")).collect::<Vec<_>>().join(&line_end);
            text.extend(has_final_line_end.then_some(line_end));
            let list_span_texts = |row: &Row| row.cells.iter().map(|cell| text[cell.span.clone()].to_owned()).collect();
            prop_assert_eq!(parse_rows(text.as_bytes(), b',').iter().map(list_span_texts).collect::<Vec<Vec<_>>>(), raw_cells);
        }
    }
}
