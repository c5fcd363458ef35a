//! Java's syntax.

use super::outline::build_outline;
use super::usage::SEMANTICS;
use crate::source::{DefinitionKind, Grammar, ParserSpec};

pub static GRAMMAR: Grammar = Grammar {
    family: "java",
    parser: ParserSpec::new(
        || tree_sitter_java::LANGUAGE.into(),
        &[
            "class_declaration",
            "interface_declaration",
            "enum_declaration",
            "record_declaration",
            "annotation_type_declaration",
            "method_declaration",
            "constructor_declaration",
            "compact_constructor_declaration",
            "lambda_expression",
        ],
    ),
    build_outline,
    semantics: &SEMANTICS,
    definition_keywords: &[
        ("class", DefinitionKind::Class),
        ("interface", DefinitionKind::Class),
        ("enum", DefinitionKind::Class),
        ("record", DefinitionKind::Class),
    ],
    entry_point_identifiers: &["main"],
    is_documentation: |_| false,
    is_dynamic: false,
};
