//! Python's syntax.

use super::outline::{build_outline, is_docstring};
use super::repair::repair_text;
use super::usage::SEMANTICS;
use crate::source::{DefinitionKind, Grammar, ParserSpec};

pub static GRAMMAR: Grammar = Grammar {
    family: "python",
    parser: ParserSpec::new(
        || tree_sitter_python::LANGUAGE.into(),
        &[
            "function_definition",
            "class_definition",
            "lambda",
            "list_comprehension",
            "set_comprehension",
            "dictionary_comprehension",
            "generator_expression",
        ],
    )
    .with_repair(repair_text),
    build_outline,
    semantics: &SEMANTICS,
    definition_keywords: &[("def", DefinitionKind::Function), ("class", DefinitionKind::Class)],
    entry_point_identifiers: &["__name__"],
    is_documentation: is_docstring,
    is_dynamic: true,
};
