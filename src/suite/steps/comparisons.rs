//! Finding the statements of native code that are only a comparison.

use crate::languages::Language;
use crate::source::{Node, SyntaxTree};

const COMPARISON_OPERATORS: [&str; 16] =
    ["==", "!=", "===", "!==", "<", "<=", ">", ">=", "is", "is not", "in", "not in", "instanceof", "not", "!", "<>"];
/// The built-in functions and methods that only answer a question.
const PREDICATES: [&str; 10] =
    ["all", "any", "isinstance", "issubclass", "callable", "hasattr", "every", "some", "includes", "isArray"];
const LOGICAL_OPERATORS: [&str; 4] = ["and", "or", "&&", "||"];

pub fn is_native_comparison(code: &str, language: &dyn Language) -> bool {
    matches!(list_statements(code, language)[..], [(_, true)])
}

pub fn split_native_code(code: &str, language: &dyn Language) -> impl Iterator<Item = String> {
    let statements = list_statements(code, language);
    let next_starts = statements.windows(2).filter(|pair| pair[0].1 || pair[1].1).map(|pair| pair[1].0);
    let offsets: Vec<_> = [0].into_iter().chain(next_starts).chain([code.len()]).collect();
    (1..offsets.len()).map(move |index| code[offsets[index - 1]..offsets[index]].trim().to_owned())
}

/// For each top-level statement: its offset, and whether it is a comparison.
fn list_statements(code: &str, language: &dyn Language) -> Vec<(usize, bool)> {
    let Ok(tree) = SyntaxTree::parse(&language.get_spec().grammar.parser, &format!("{code}\n").into()) else {
        return Vec::new();
    };
    tree.root().named_children().map(|statement| (statement.byte_range().start, is_comparison(statement))).collect()
}

fn is_comparison(node: Node) -> bool {
    let has_operator =
        |operators: &[&str]| node.children().any(|child| !child.is_named() && operators.contains(&child.kind()));
    match node.kind() {
        "expression_statement" | "parenthesized_expression" => node.named_children().all(is_comparison),
        "comparison_operator" | "not_operator" | "boolean_operator" | "binary_expression" | "unary_expression" => {
            has_operator(&COMPARISON_OPERATORS)
                || (has_operator(&LOGICAL_OPERATORS) && node.named_children().all(is_comparison))
        }
        "call" | "call_expression" => node.get_field("function").is_some_and(|callee| {
            // In Python, a method of such a name is the student's own.
            PREDICATES.contains(&callee.get_field("property").unwrap_or(callee).text())
        }),
        _ => false,
    }
}
