//! The line at which the class page opens a failing solution's source.

use regex::Regex;

use crate::discovery::SourceChoice;
use crate::source::OriginalLine;

/// A file this short is visible whole, so it is not parsed just for a line number.
const MAX_UNSCROLLED_LINES: usize = 40;

/// The line of the target's last definition in the graded file.
pub fn find_definition_line(choice: &SourceChoice) -> Option<usize> {
    let name = choice.spellings.iter().flatten().next()?;
    choice.main.text().lines().nth(MAX_UNSCROLLED_LINES)?;
    let definitions = choice.main.get_outline().definitions.iter().filter(|definition| definition.name == *name);
    definitions.max_by_key(|definition| definition.rank).map(|definition| definition.line)
}

/// The first line of the graded file that `message` cites, or else that of the definition.
pub fn find_load_error_line(choice: &SourceChoice, message: &str) -> Option<usize> {
    find_cited_line(choice, message).or_else(|| find_definition_line(choice))
}

/// A compiler writes `main.c:7`, and a worker's error is rendered as `main.py, line 7` or `main.py, cell 2, line 7`.
fn find_cited_line(choice: &SourceChoice, message: &str) -> Option<usize> {
    let main = &choice.main;
    let file_names =
        [&main.path, &main.submitted_path].map(|path| regex::escape(path.rsplit('/').next().unwrap_or(path)));
    let pattern = format!(r"(?:^|[\s/])(?:{})(?::|, (?:cell ([0-9]+), )?line )([0-9]+)", file_names.join("|"));
    let captures = Regex::new(&pattern).ok()?.captures(message)?;
    let parse_group = |index| captures.get(index)?.as_str().parse().ok();
    let cited_line = OriginalLine { cell: parse_group(1), line: parse_group(2)? };
    match cited_line.cell {
        None => Some(cited_line.line),
        Some(_) => main.line_map.0.iter().rposition(|line| *line == cited_line).map(|index| index + 1),
    }
}
