//! Examples as Python steps that are judged as `doctest` judges them: on the text that the interpreter displays.

use std::collections::BTreeSet;

use super::examples::Example;
use super::module::{Module, parse_python};
use crate::authoring::yaml_writer::{Mapping, Yaml};
use crate::model::Value;
use crate::source::{ImportBinding, Node};

/// Prints a value as the interactive interpreter does, and binds `_` to it.
const DISPLAY_FUNCTION: &str = "displayhook";

/// The keys of the step for `example`.
pub fn build_step(example: &Example) -> Mapping {
    match read_exception(example) {
        Some(exception) => Mapping::default().with_text("run", &example.code).with_entries(exception),
        None => (Mapping::default().with_text("run", display_expressions(&example.code)))
            .with_entry("stdout", build_output_matcher(example)),
    }
}

/// `raises` and `error_message`, if `example` expects a traceback.
pub fn read_exception(example: &Example) -> Option<Mapping> {
    let mut lines = example.output.strip_prefix("Traceback (")?.lines().skip(1);
    let line = lines.find(|line| line.starts_with(|c: char| c.is_alphabetic() || c == '_'))?;
    let (qualified_name, mut message) = line.split_once(':').unwrap_or((line, ""));
    if example.options.has_ellipsis {
        message = message.split("...").max_by_key(|fragment| fragment.len())?;
    }
    let message = Some(message.trim()).filter(|text| !text.is_empty() && !example.options.ignores_exception_detail);
    let class = qualified_name.trim().rsplit('.').next()?;
    let exception = Mapping::default().with_value("raises", Value::Map(vec![("python".into(), class.into())]));
    Some(exception.with_optional_text("error_message", message))
}

/// Whether the output is a pattern and not a text.
pub fn has_output_pattern(example: &Example) -> bool {
    // No output equals an expanded tab, so it stands for any white space.
    (example.options.has_ellipsis && example.output.contains("..."))
        || (example.options.normalizes_whitespace && !example.output.is_empty())
        || example.has_expanded_tab
}

/// The value of `stdout`.
pub fn build_output_matcher(example: &Example) -> Yaml {
    if !has_output_pattern(example) {
        return Yaml::Text(example.output.clone());
    }
    let (mut pattern, mut prefix) = (regex::escape(example.output.trim_end()), "");
    if example.options.normalizes_whitespace || example.has_expanded_tab {
        (pattern, prefix) = (pattern.split_whitespace().collect::<Vec<_>>().join(r"\s+"), r"\s*");
    }
    if example.options.has_ellipsis {
        pattern = pattern.replace(r"\.\.\.", "(?s:.*)");
    }
    Mapping::default().with_text("matches", format!(r"\A{prefix}{}\s*\z", pattern.replace('\n', r"\n"))).into()
}

/// `code`, with a display of each expression statement outside a definition.
fn display_expressions(code: &str) -> String {
    let source = parse_python(code);
    let is_expression = |node: &Node| {
        node.kind() == "expression_statement"
            && node.scope().is_none()
            && !node.children().any(|child| child.kind().ends_with("assignment"))
    };
    let statements = source.parse().into_iter().flat_map(|tree| tree.root().descendants()).filter(is_expression);
    let (mut text, mut copied_offset) = (String::new(), 0);
    for statement in statements.filter(|statement| !is_print_call(*statement)) {
        let (opening, closing) = if statement.children().count() > 1 { ("((", "))") } else { ("(", ")") };
        let range = statement.byte_range();
        text.extend([&code[copied_offset..range.start], DISPLAY_FUNCTION, opening, statement.text(), closing]);
        copied_offset = range.end;
    }
    text + &code[copied_offset..]
}

fn is_print_call(statement: Node) -> bool {
    statement.children().all(|child| child.get_field_text("function") == Some("print"))
}

/// The names that `examples` read and do not define.
pub fn list_free_names<'a>(examples: impl IntoIterator<Item = &'a Example>) -> BTreeSet<String> {
    let (mut free_names, mut bound_names) = (BTreeSet::new(), BTreeSet::new());
    for example in examples {
        let source = parse_python(&example.code);
        let outline = source.get_outline();
        let globals = outline.definitions.iter().map(|definition| (definition, source.get_node(definition)));
        let (bound_indices, mut defined_names): (Vec<_>, Vec<_>) = (globals.filter(|(_, node)| node.scope().is_none()))
            .map(|(definition, _)| (definition.name_node_index, definition.name.clone()))
            .unzip();
        let nodes = || source.parse().into_iter().flat_map(|tree| tree.root().descendants());
        let local_names: BTreeSet<_> = nodes().filter(|node| is_local_binding(*node)).map(Node::text).collect();
        let is_read = |token: &Node| {
            token.kind() == "identifier"
                && !matches!(token.field_name(), "attribute" | "name" | "alias")
                && token.parent_kind() != "dotted_name"
                && !bound_indices.contains(&token.index())
                && !local_names.contains(token.text())
                && !bound_names.contains(token.text())
        };
        free_names.extend(nodes().filter(is_read).map(|token| token.text().to_owned()));
        for import in &outline.imports {
            if let ImportBinding::Name(name) = &import.binding {
                defined_names.push(name.clone());
            }
        }
        // A loop's variable outlives its example.
        let loop_names = nodes().filter(|node| node.scope().is_none() && is_local_binding(*node));
        bound_names.extend(defined_names.into_iter().chain(loop_names.map(|node| node.text().to_owned())));
    }
    free_names
}

/// Whether `node` is a parameter, a variable of a loop or a `with`, or a variable that a function assigns.
fn is_local_binding(node: Node) -> bool {
    let is_pattern = |node: &Node| {
        matches!(node.kind(), "pattern_list" | "tuple_pattern" | "list_splat_pattern" | "dictionary_splat_pattern")
    };
    let target = node.ancestors().take_while(is_pattern).last().unwrap_or(node);
    node.kind() == "identifier"
        && match target.parent_kind() {
            "parameters" | "lambda_parameters" | "typed_parameter" | "as_pattern_target" => true,
            "default_parameter" | "typed_default_parameter" | "named_expression" => target.field_name() == "name",
            "for_statement" | "for_in_clause" => target.field_name() == "left",
            "assignment" => target.field_name() == "left" && target.scope().is_some(),
            _ => false,
        }
}

/// The kata's `setup`. The examples see the imports of `module`, which a student's file need not have.
pub fn build_setup(module: &Module, free_names: &BTreeSet<String>) -> Vec<Yaml> {
    let mut setup = vec![format!("from sys import {DISPLAY_FUNCTION}")];
    let external_names: Vec<_> = free_names.iter().filter(|name| module.find_global(name).is_none()).collect();
    for import in module.outline.imports.iter().filter(|import| !import.is_relative) {
        let statement = module.root.get_node(import.node_index);
        let code = match &import.binding {
            _ if statement.scope().is_some() => continue,
            ImportBinding::Name(name) if external_names.contains(&name) => match &import.path[..] {
                // The statement's other names could hide those of the solution.
                [package @ .., member] if statement.kind() == "import_from_statement" => {
                    let alias = if member == name { String::new() } else { format!(" as {name}") };
                    format!("from {} import {member}{alias}", package.join("."))
                }
                _ => statement.text().to_owned(),
            },
            // A plain wildcard import would hide the solution's own `gcd` behind that of `math`.
            ImportBinding::Wildcard if !external_names.is_empty() => format!(
                "imported = {{}}; exec({:?}, imported)\n\
                 globals().update({{name: imported[name] for name in {external_names:?} if name in imported}})",
                format!("from {} import *", import.path.join("."))
            ),
            _ => continue,
        };
        setup.extend((!setup.contains(&code)).then_some(code));
    }
    setup.into_iter().map(Yaml::Text).collect()
}
