//! The syntax description that each language provides to the source stage.

use super::outline::{DefinitionKind, Outline};
use super::tree::{Node, ParserSpec, Position, SyntaxTree};
use super::usage::Semantics;

#[derive(Debug)]
pub struct Grammar {
    /// Files of one family can use each other, as C and C++ do.
    pub family: &'static str,
    pub parser: ParserSpec,
    pub build_outline: fn(Node) -> Outline,
    pub semantics: &'static Semantics,
    /// Keywords that precede the name of a definition. They are the fallback when parsing is too slow, or fails.
    pub definition_keywords: &'static [(&'static str, DefinitionKind)],
    /// If there are any, a file that has none of these identifiers is not an entry point.
    pub entry_point_identifiers: &'static [&'static str],
    /// Whether a node is text that only documents, as a docstring does.
    pub is_documentation: fn(Node) -> bool,
    /// Whether names are bound at run time, so that a later definition replaces an earlier one.
    pub is_dynamic: bool,
}

/// The position of the first syntax error in `text`. A text that exceeds the parser's limits has one at its start.
pub fn find_syntax_error(grammar: &'static Grammar, text: &str) -> Option<Position> {
    let tree = SyntaxTree::parse(&grammar.parser, &format!("{text}\n").into());
    tree.map_or(Some(Position { line: 1, column: 1 }), |tree| tree.find_first_error())
}
