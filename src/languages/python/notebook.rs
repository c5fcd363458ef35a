//! The code cells of a Jupyter notebook, as one Python file. Stored outputs are ignored.

use serde::Deserialize;

use crate::model::File;
use crate::source::{ExtractionError, LineMap, OriginalLine, PlainSource};
use crate::text::decode_text;

/// Starts each cell, so that the worker can skip one that does not parse.
const CELL_MARKER: &str = "# %% kata cell";
/// Magics whose body, or the rest of whose line, is Python.
const WRAPPING_MAGICS: [&str; 4] = ["time", "timeit", "capture", "prun"];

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
    let language =
        notebook.metadata["kernelspec"]["language"].as_str().filter(|name| !name.to_lowercase().starts_with("python"));
    if let Some(language) = language.filter(|name| !name.is_empty()) {
        return Err(ExtractionError::Unreadable(format!("the notebook's language is {language}, and not Python")));
    }
    let cells = notebook.cells.or_else(|| notebook.worksheets.into_iter().next()?.cells);
    cells.ok_or_else(|| describe_error("the key `cells` is missing"))
}

/// A cell's lines as IPython reads them. The worker skips the remaining magics and shell lines, which do not parse.
fn list_code_lines(source: &str) -> Vec<&str> {
    let first_line = source.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let indent = &first_line[..first_line.len() - first_line.trim_start().len()];
    if let Some(magic) = first_line.trim_start().strip_prefix("%%")
        && !WRAPPING_MAGICS.contains(&magic.split_whitespace().next().unwrap_or_default())
    {
        return Vec::new();
    }
    let lines = source.lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
    lines.map(|line| line.strip_prefix("%time ").map_or(line, str::trim_start)).collect()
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
