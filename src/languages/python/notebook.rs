//! The code cells of a Jupyter notebook, as one Python file. Stored outputs are ignored.

use serde::Deserialize;

use crate::model::File;
use crate::source::{ExtractionError, LineMap, OriginalLine, PlainSource};
use crate::text::decode_text;

/// Starts each cell, so that the worker can skip one that does not parse.
pub const CELL_MARKER: &str = "# %% kata cell";
/// Cell magics that run their body in the notebook's own namespace.
const WRAPPING_MAGICS: [&str; 3] = ["time", "capture", "prun"];
/// Cell magics that the worker runs. Any other does nothing.
const WRITING_MAGICS: [&str; 2] = ["writefile", "file"];

#[derive(Debug, Deserialize)]
struct Notebook {
    cells: Option<Vec<Cell>>,
    /// Where version 3 of the format has its cells.
    #[serde(default)]
    worksheets: Vec<Notebook>,
    #[serde(default)]
    metadata: serde_json::Value,
}

#[derive(Debug, Deserialize)]
struct Cell {
    cell_type: String,
    #[serde(default, alias = "input")]
    source: serde_json::Value,
    /// Only in version 3.
    #[serde(default)]
    language: serde_json::Value,
}

pub fn extract_code(file: &File) -> PlainSource {
    let (json, path) = (decode_text(&file.bytes), file.path.clone());
    let cells = match read_cells(&json) {
        Ok(cells) => cells,
        Err(error) => {
            return PlainSource {
                path,
                text: json.into_owned(),
                line_map: LineMap::default(),
                original_text: None,
                error: Some(error),
            };
        }
    };
    let (mut text, mut original_lines) = (String::new(), Vec::new());
    for (index, cell) in cells.iter().enumerate().filter(|(_, cell)| cell.cell_type == "code") {
        let source_fragments = cell.source.as_array().map_or(std::slice::from_ref(&cell.source), Vec::as_slice);
        let source = source_fragments
            .iter()
            .filter_map(serde_json::Value::as_str)
            .collect::<String>()
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        for (line_number, line) in [CELL_MARKER].into_iter().chain(list_code_lines(&source)).enumerate() {
            text.extend([line, "\n"]);
            original_lines.push(OriginalLine { cell: Some(index + 1), line: line_number.max(1) });
        }
    }
    PlainSource { path, text, line_map: LineMap(original_lines), original_text: None, error: None }
}

fn read_cells(json: &str) -> Result<Vec<Cell>, ExtractionError> {
    let describe_error = |cause: &str| ExtractionError::Unreadable(format!("invalid notebook: {cause}"));
    let notebook: Notebook = serde_json::from_str(json).map_err(|error| match json.trim_start() {
        _ if json.contains("\n<<<<<<< ") => describe_error("the file has unresolved merge conflict markers"),
        text if text.starts_with('<') => describe_error("the file is HTML, not notebook JSON"),
        "" => describe_error("the file is empty"),
        _ if error.is_eof() => describe_error(&format!("the JSON is truncated at line {}", error.line())),
        _ => describe_error(&format!("the file is not notebook JSON ({error})")),
    })?;
    let metadata = &notebook.metadata;
    let cell_languages = notebook.worksheets.iter().flat_map(|worksheet| worksheet.cells.iter().flatten());
    let language = [&metadata["kernelspec"]["language"], &metadata["language_info"]["name"], &metadata["language"]]
        .into_iter()
        .chain(cell_languages.map(|cell| &cell.language))
        .find_map(|name| name.as_str().filter(|name| !name.is_empty()));
    if let Some(language) = language.filter(|name| !name.to_lowercase().contains("python")) {
        return Err(ExtractionError::Unreadable(format!("the notebook's language is {language}, and not Python")));
    }
    let worksheets = notebook.worksheets.into_iter().filter_map(|worksheet| worksheet.cells);
    let cells = notebook.cells.or_else(|| worksheets.reduce(|cells, more| cells.into_iter().chain(more).collect()));
    cells.ok_or_else(|| describe_error("the key `cells` is missing"))
}

/// A cell's lines without their common indentation, and with any cell magic resolved that needs no worker.
fn list_code_lines(source: &str) -> Vec<&str> {
    let Some(first_index) = source.lines().position(|line| !line.trim().is_empty()) else { return Vec::new() };
    let mut lines: Vec<_> = source.lines().collect();
    let (indentation, first_line) =
        lines[first_index].split_at(lines[first_index].len() - lines[first_index].trim_start().len());
    lines.iter_mut().for_each(|line| *line = line.strip_prefix(indentation).unwrap_or(line));
    match first_line.strip_prefix("%%").map(|magic| magic.split_whitespace().next().unwrap_or_default()) {
        Some(magic) if WRAPPING_MAGICS.contains(&magic) => lines[first_index] = "",
        Some(magic) if !WRITING_MAGICS.contains(&magic) => lines.clear(),
        _ => {}
    }
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::arbitrary;

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn every_line_has_an_origin(sources in prop::collection::vec("(x|%%|%time |bash|é| |\n|\r){0,12}", 0..4), length in 0..300usize) {
            let cells: Vec<_> = sources.iter().map(|source| serde_json::json!({"cell_type": "code", "source": source})).collect();
            let json = serde_json::json!({"cells": cells}).to_string().into_bytes();
            let code = extract_code(&File { path: "a.ipynb".to_owned(), bytes: json[..length.min(json.len())].into() });
            prop_assert_eq!(code.error.is_some(), length < json.len());
            prop_assert!(code.error.is_some() || code.text.matches('\n').count() == code.line_map.0.len());
        }
    }
}
