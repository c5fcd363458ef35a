//! The syntax of C and C++. Their grammars name the nodes that they share alike.

use std::collections::HashSet;

use super::conditionals::mask_inactive_branches;
use super::outline::build_outline;
use super::usage::SEMANTICS;
use crate::languages::pattern::Pattern;
use crate::source::{DefinitionKind, Grammar, ParserSpec};

const SCOPE_KINDS: &[&str] =
    &["function_definition", "lambda_expression", "class_specifier", "struct_specifier", "union_specifier"];

pub static C_GRAMMAR: Grammar = build_grammar::<false>(|| tree_sitter_c::LANGUAGE.into());
pub static CPP_GRAMMAR: Grammar = build_grammar::<true>(|| tree_sitter_cpp::LANGUAGE.into());

/// Ends a call with `;` where a statement follows it, as in `FOR(i, n) {` and in `main() {` without a return type.
fn terminate_macro_calls(text: &str) -> String {
    static MACRO_PATTERN: Pattern = Pattern::new(r"^[ \t]*#[ \t]*define[ \t]+(\w+)\([^)]*\)[ \t]*(?:for|while|if)\b");
    static CALL_PATTERN: Pattern =
        Pattern::new(r"(#[ \t]*define[ \t]+)?\b(\w+)[ \t]*\((?:[^()]|\([^()]*\))*\)[ \t\r\n]");
    let mut bytes = text.as_bytes().to_vec();
    let definitions = MACRO_PATTERN.get_regex().captures_iter(text.as_bytes());
    let macro_names: HashSet<_> = definitions.filter_map(|definition| Some(definition.get(1)?.as_bytes())).collect();
    for call in CALL_PATTERN.get_regex().captures_iter(text.as_bytes()).filter(|call| call.get(1).is_none()) {
        let range = call.get_match().range();
        let is_untyped_main = &call[2] == b"main" && !text[..range.start].trim_end().ends_with(char::is_alphanumeric);
        if is_untyped_main || macro_names.contains(&call[2]) {
            bytes[range.end - 1] = b';';
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}

const fn build_grammar<const IS_CPP: bool>(load_language: fn() -> tree_sitter::Language) -> Grammar {
    Grammar {
        family: "c",
        parser: ParserSpec::with_mask(load_language, SCOPE_KINDS, mask_inactive_branches::<IS_CPP>)
            .with_repair(terminate_macro_calls),
        build_outline,
        semantics: &SEMANTICS,
        definition_keywords: &[("class", DefinitionKind::Class)],
        entry_point_identifiers: &["main"],
        is_documentation: |_| false,
        is_dynamic: false,
    }
}
