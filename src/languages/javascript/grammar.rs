//! JavaScript's syntax.

use super::outline::build_outline;
use super::usage::SEMANTICS;
use crate::source::{DefinitionKind, Grammar, ParserSpec};

pub static GRAMMAR: Grammar = Grammar {
    family: "javascript",
    parser: ParserSpec::new(
        || tree_sitter_javascript::LANGUAGE.into(),
        &[
            "function_declaration",
            "generator_function_declaration",
            "function_expression",
            "generator_function",
            "arrow_function",
            "method_definition",
            "class_declaration",
            "class",
        ],
    ),
    build_outline,
    semantics: &SEMANTICS,
    definition_keywords: &[
        ("function", DefinitionKind::Function),
        ("class", DefinitionKind::Class),
        ("const", DefinitionKind::Variable),
        ("let", DefinitionKind::Variable),
        ("var", DefinitionKind::Variable),
    ],
    entry_point_identifiers: &["stdin", "argv", "main", "readFileSync"],
    is_documentation: |_| false,
    is_dynamic: true,
};
