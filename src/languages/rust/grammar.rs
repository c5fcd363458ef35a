//! Rust's syntax.

use super::outline::build_outline;
use super::usage::SEMANTICS;
use crate::source::{DefinitionKind, Grammar, ParserSpec};

pub static GRAMMAR: Grammar = Grammar {
    family: "rust",
    parser: ParserSpec::new(
        || tree_sitter_rust::LANGUAGE.into(),
        &["function_item", "closure_expression", "impl_item", "trait_item", "macro_definition"],
    ),
    build_outline,
    semantics: &SEMANTICS,
    definition_keywords: &[
        ("fn", DefinitionKind::Function),
        ("struct", DefinitionKind::Class),
        ("enum", DefinitionKind::Class),
    ],
    entry_point_identifiers: &["main"],
    is_documentation: |_| false,
    is_dynamic: false,
};
