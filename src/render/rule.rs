//! The message for a source rule violation.

use super::message::{Message, Style};
use crate::execute::Source;
use crate::source::Violation;
use crate::text::escape_line;

/// `None` if there are no `violations`.
pub fn render_violations(violations: &[Violation], source: &Source) -> Option<Message> {
    let mut message = Message::default();
    violations.iter().for_each(|violation| message.push_unindented(Style::Prose, &escape_line(&violation.to_string())));
    let main_file_violation = violations
        .iter()
        .find(|violation| violation.path == source.main.submitted_path && violation.line.cell.is_none());
    message.line = main_file_violation.map(|violation| violation.line.line);
    (!violations.is_empty()).then_some(message)
}
