//! The syntax of C and C++. Their grammars name the nodes that they share alike.

use super::conditionals::mask_inactive_branches;
use super::outline::build_outline;
use super::usage::SEMANTICS;
use crate::source::{DefinitionKind, Grammar, ParserSpec};

const SCOPE_KINDS: &[&str] =
    &["function_definition", "lambda_expression", "class_specifier", "struct_specifier", "union_specifier"];

pub static C_GRAMMAR: Grammar = build_grammar::<false>(|| tree_sitter_c::LANGUAGE.into());
pub static CPP_GRAMMAR: Grammar = build_grammar::<true>(|| tree_sitter_cpp::LANGUAGE.into());

const fn build_grammar<const IS_CPP: bool>(load_language: fn() -> tree_sitter::Language) -> Grammar {
    Grammar {
        family: "c",
        parser: ParserSpec::with_mask(load_language, SCOPE_KINDS, mask_inactive_branches::<IS_CPP>),
        build_outline,
        semantics: &SEMANTICS,
        definition_keywords: &[("class", DefinitionKind::Class)],
        entry_point_identifiers: &["main"],
        is_documentation: |_| false,
        is_dynamic: false,
    }
}
