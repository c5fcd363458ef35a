//! The line at which the class page opens a failing solution's source.

use crate::discovery::SourceChoice;
use crate::source::find_syntax_error;

/// A file this short is visible whole, so it is not parsed just for a line number.
const MAX_UNSCROLLED_LINES: usize = 40;

/// The line of the target's last definition in the graded file.
pub fn find_definition_line(choice: &SourceChoice) -> Option<usize> {
    let name = choice.spellings.iter().flatten().next()?;
    choice.main.text().lines().nth(MAX_UNSCROLLED_LINES)?;
    let definitions = choice.main.get_outline().definitions.iter().filter(|definition| definition.name == *name);
    definitions.max_by_key(|definition| definition.rank).map(|definition| definition.line)
}

/// The line of the first syntax error, or else of the definition.
pub fn find_load_error_line(choice: &SourceChoice) -> Option<usize> {
    let main = &choice.main;
    let position = main.has_parse_error().then(|| find_syntax_error(main.grammar, main.text())).flatten();
    position.map(|position| position.line).or_else(|| find_definition_line(choice))
}
