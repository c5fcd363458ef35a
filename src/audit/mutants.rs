//! Mutants: small edits of the reference, used in place of students' solutions.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::literals::get_string_content;
use crate::execute::Source;
use crate::model::{File, Notation};
use crate::source::Node;
use crate::text::{escape_line, truncate_chars};

const MAX_MUTANTS: usize = 200;
/// Each token, and the tokens that a mutant may replace it with.
const REPLACEMENTS: &[(&str, &[&str])] = &[
    ("<", &["<=", ">"]),
    ("<=", &["<", "=="]),
    (">", &[">=", "<"]),
    (">=", &[">", "=="]),
    ("==", &["!=", ">=", "<="]),
    ("!=", &["==", "<", ">"]),
    ("===", &["!==", ">=", "<="]),
    ("!==", &["===", "<", ">"]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("*", &["+"]),
    ("/", &["//", "*"]),
    ("//", &["/"]),
    ("%", &["*"]),
    ("+=", &["=", "-="]),
    ("-=", &["+="]),
    ("and", &["or"]),
    ("or", &["and"]),
    ("&&", &["||"]),
    ("||", &["&&"]),
    ("not", &[""]),
    ("!", &[""]),
    ("..", &["..="]),
    ("..=", &[".."]),
    ("True", &["False"]),
    ("False", &["True"]),
    ("true", &["false"]),
    ("false", &["true"]),
    ("break", &["continue"]),
    ("continue", &["break"]),
    ("min", &["max"]),
    ("max", &["min"]),
    ("any", &["all"]),
    ("all", &["any"]),
    ("some", &["every"]),
    ("every", &["some"]),
];

/// Each mutant's description, and its source.
pub fn create_mutants(reference: &Source) -> Vec<(String, Source)> {
    let (main_file, notation) = (&reference.main, &reference.language.get_spec().notation);
    let is_type_or_import = |node: Node| {
        node.kind().starts_with("type") || node.kind().contains("import") || node.kind().starts_with("template_")
    };
    let nodes = main_file.parse().into_iter().flat_map(|tree| tree.root().descendants_except(is_type_or_import));
    let edits: Vec<_> = nodes
        .flat_map(|node| list_edits(node, notation).into_iter().map(move |(range, text)| (node.line(), range, text)))
        .collect();
    let create_mutant = |(line, range, replacement): &(usize, Range<usize>, String)| {
        let truncate_label = |text: &str| escape_line(&truncate_chars(text, 40)).into_owned();
        let description = format!(
            "{}: `{}` to `{}`",
            main_file.line_map.get_original_line(*line),
            truncate_label(&main_file.text()[range.clone()]),
            truncate_label(replacement)
        );
        let text = [&main_file.text()[..range.start], replacement, &main_file.text()[range.end..]].concat();
        let mutated_file = Arc::new(crate::source::SourceFile::new(
            &File { path: main_file.path.clone(), bytes: text.into_bytes().into() },
            main_file.grammar,
            false,
        ));
        let files = reference
            .files
            .iter()
            .map(|file| if file.path == main_file.path { mutated_file.to_file() } else { file.clone() })
            .collect();
        let sources = reference
            .sources
            .iter()
            .map(|source| Arc::clone(if source.path == main_file.path { &mutated_file } else { source }))
            .collect();
        (description, Source { files, sources, main: mutated_file, ..reference.clone() })
    };
    edits.iter().step_by(edits.len().div_ceil(MAX_MUTANTS).max(1)).map(create_mutant).collect()
}

fn list_edits(node: Node, notation: &Notation) -> Vec<(Range<usize>, String)> {
    let (text, mut replacements) = (node.text(), Vec::new());
    if node.children().next().is_none() && !node.parent_kind().contains("string") {
        let alternatives =
            REPLACEMENTS.iter().filter(|(token, _)| *token == text).flat_map(|(_, substitutes)| *substitutes);
        replacements.extend(alternatives.map(|substitute| (*substitute).to_owned()));
        replacements.extend(
            text.parse::<i32>()
                .into_iter()
                .flat_map(|number| [-1, 1].map(|offset| format!("({})", i64::from(number) + offset))),
        );
    }
    if node.is_named() && node.previous_sibling().is_some_and(|keyword| keyword.text() == "if") {
        replacements.extend([notation.true_literal, notation.false_literal].map(|literal| format!("({literal})")));
        // Replaces a condition with the truth value of one of its variables.
        let is_operand =
            |descendant: &Node| descendant.kind() == "identifier" && !descendant.parent_kind().contains("call");
        let variables: BTreeSet<_> =
            node.descendants().filter(is_operand).map(|descendant| descendant.text()).collect();
        replacements.extend(variables.into_iter().map(|variable| format!("({variable})")));
    }
    // Rotates a space-separated word list, such as an order of ranks, by one word in each direction.
    if let Some(words) = get_string_content(node)
        .map(|content| content.split(' ').collect::<Vec<_>>())
        .filter(|words| words.len() > 2 && !text.contains('\n'))
    {
        replacements.extend(
            [1, words.len() - 1]
                .map(|index| format!("{0}{1}{0}", &text[..1], [&words[index..], &words[..index]].concat().join(" "))),
        );
    }
    // A call such as `abs(x)` or `x.lower()` is left out.
    if let Some((function, arguments)) = node.get_field("function").zip(node.get_field("arguments")) {
        match (function.get_field("object"), &arguments.named_children().collect::<Vec<_>>()[..]) {
            (Some(object), []) => replacements.push(object.text().to_owned()),
            (_, [argument]) if arguments.kind() != "generator_expression" => {
                replacements.push(format!("({})", argument.text()))
            }
            _ => {}
        }
    }
    let mut edits: Vec<_> = replacements.into_iter().map(|replacement| (node.byte_range(), replacement)).collect();
    let comma = node.previous_sibling().filter(|comma| node.kind() == "keyword_argument" && comma.text() == ",");
    edits.extend(comma.map(|comma| (comma.byte_range().start..node.byte_range().end, String::new())));
    edits
}
