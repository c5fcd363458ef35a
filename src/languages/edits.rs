//! Changes to a compiled solution's source, where its runtime has no hook. None adds a line.

use std::ops::Range;

use crate::binding::is_console_command;
use crate::source::{Node, SourceFile};

/// A byte offset, and the text to insert there.
pub type Insertion = (usize, &'static str);

pub fn apply_insertions(text: &str, mut insertions: Vec<Insertion>) -> String {
    insertions.sort_by_key(|(offset, _)| *offset);
    let (mut edited_text, mut start) = (String::new(), 0);
    for (offset, inserted_text) in insertions {
        edited_text.extend([&text[start..offset], inserted_text]);
        start = offset;
    }
    edited_text + &text[start..]
}

/// Replaces each of `ranges` with spaces, except for its line breaks.
pub fn mask_ranges(text: &str, ranges: Vec<Range<usize>>) -> String {
    let mut text = text.to_owned();
    for range in ranges {
        let spaces: String = text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        text.replace_range(range, &spaces);
    }
    text
}

/// Puts `wrapper` around each statement that starts a console command through one of `launcher_names` and discards
/// the result.
pub fn wrap_console_statements(
    source: &SourceFile,
    launcher_names: &[&str],
    wrapper: (&'static str, &'static str),
) -> Vec<Insertion> {
    let tree = launcher_names.iter().any(|name| source.contains_identifier(name)).then(|| source.parse().ok());
    let launchers = tree.flatten().into_iter().flat_map(|tree| tree.root().tokens());
    let statements = launchers.filter(|token| launcher_names.contains(&token.text())).filter_map(|launcher| {
        launcher.ancestors().find(|node| matches!(node.kind(), "expression_statement" | "let_declaration"))
    });
    let mut ranges: Vec<_> = statements.filter(|node| is_console_statement(*node)).map(Node::byte_range).collect();
    ranges.dedup();
    ranges.into_iter().flat_map(|range| [(range.start, wrapper.0), (range.end, wrapper.1)]).collect()
}

fn is_console_statement(statement: Node) -> bool {
    let is_result_used = |node: Node| {
        matches!(node.kind(), "block" | "assignment_expression" | "return_expression")
            || node.get_field_text("pattern").is_some_and(|pattern| pattern != "_")
    };
    let is_panic_message =
        |list: &Node| list.previous_sibling().is_some_and(|callee| callee.text().ends_with("expect"));
    let argument_lists = statement.descendants().filter(|node| matches!(node.kind(), "arguments" | "argument_list"));
    let arguments: Vec<_> = argument_lists.filter(|list| !is_panic_message(list)).flat_map(Node::descendants).collect();
    let mut literals = arguments.iter().filter(|node| node.kind() == "string_literal").peekable();
    !statement.descendants().any(is_result_used)
        && arguments.iter().all(|node| node.kind() != "identifier")
        && literals.peek().is_some()
        && literals.all(|literal| is_console_command(literal.text()))
}
