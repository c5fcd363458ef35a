//! C#'s syntax, and the definitions and imports in its syntax tree.

use super::usage::{SEMANTICS, get_owner_name, has_modifier, is_type, split_name};
use crate::source::{Definition, DefinitionKind, Grammar, Import, ImportBinding, Node, Outline, ParserSpec, Rank};

pub static GRAMMAR: Grammar = Grammar {
    family: "csharp",
    parser: ParserSpec::new(
        || tree_sitter_c_sharp::LANGUAGE.into(),
        &[
            "class_declaration",
            "struct_declaration",
            "interface_declaration",
            "enum_declaration",
            "record_declaration",
            "method_declaration",
            "constructor_declaration",
            "property_declaration",
            "indexer_declaration",
            "operator_declaration",
            "local_function_statement",
            "lambda_expression",
            "anonymous_method_expression",
        ],
    ),
    build_outline,
    semantics: &SEMANTICS,
    definition_keywords: &[
        ("class", DefinitionKind::Class),
        ("struct", DefinitionKind::Class),
        ("interface", DefinitionKind::Class),
        ("enum", DefinitionKind::Class),
        ("record", DefinitionKind::Class),
    ],
    // Top-level statements have no name of their own.
    entry_point_identifiers: &[],
    is_documentation: |_| false,
    is_dynamic: false,
};

fn build_outline(root: Node) -> Outline {
    let mut outline = Outline::default();
    for node in root.descendants() {
        match node.kind() {
            "namespace_declaration" | "file_scoped_namespace_declaration" => {
                outline.namespaces.extend(node.get_field("name").into_iter().flat_map(split_name).map(str::to_owned));
            }
            "using_directive" => outline.imports.extend(node.named_children().last().map(|name| {
                let alias = node.get_field_text("name").map(|alias| ImportBinding::Name(alias.to_owned()));
                Import::new(node, &split_name(name), alias.unwrap_or(ImportBinding::Wildcard))
            })),
            "method_declaration" | "constructor_declaration" | "local_function_statement" | "property_declaration" => {
                outline.definitions.extend(read_function(node));
            }
            "field_declaration" => outline.definitions.extend(read_fields(node)),
            _ if is_type(node) => outline.definitions.extend(read_type(node)),
            _ => {}
        }
    }
    let is_main = |definition: &Definition| definition.name == "Main" && definition.is_callable();
    let is_statement =
        |node: Node| node.kind() == "global_statement" && node.find_child("local_function_statement").is_none();
    outline.is_entry_point = root.children().any(is_statement) || outline.definitions.iter().any(is_main);
    outline
}

fn read_type(node: Node) -> Option<Definition> {
    let base_types = node.find_child("base_list").into_iter().flat_map(Node::named_children);
    let rank = if node.scope().is_none() { Rank::Direct } else { Rank::Indirect };
    let definition = Definition {
        bases: base_types.filter_map(|ty| split_name(ty).pop()).map(str::to_owned).collect(),
        ..Definition::new(node.get_field("name")?, node, DefinitionKind::Class, rank)
    };
    Some(definition.with_owner(get_owner_name(node)))
}

/// A property counts as a function, so that rules follow the calls in its accessors.
fn read_function(node: Node) -> Option<Definition> {
    let mut attributes = node.children().filter(|child| child.kind() == "attribute_list").flat_map(Node::tokens);
    if attributes.any(|token| matches!(token.text(), "Fact" | "Theory" | "Test" | "TestCase" | "TestMethod")) {
        return None;
    }
    let body = ["body", "value", "accessors"].into_iter().find_map(|field| node.get_field(field));
    let rank = match node.kind() {
        "method_declaration" if body.is_some() => Rank::Direct,
        "local_function_statement" if node.parent_kind() == "global_statement" => Rank::Direct,
        "property_declaration" if has_modifier(node, "static") => Rank::Indirect,
        _ => Rank::Local,
    };
    let parameter_list = node.get_field("parameters");
    let is_extension = parameter_list.is_some_and(|list| list.tokens().take(2).any(|token| token.text() == "this"));
    let arity = parameter_list.map(|list| {
        let parameters = list.children().filter(|parameter| parameter.kind() == "parameter").collect::<Vec<_>>();
        let required_count = parameters.iter().filter(|parameter| !parameter.has_token("=")).count();
        let max_count = if list.has_token("params") { usize::MAX } else { parameters.len() };
        required_count.saturating_sub(usize::from(is_extension))..=max_count
    });
    let definition = Definition {
        arity,
        is_detached_method: is_extension,
        is_declaration: body.is_none(),
        is_throwing_stub: body.is_some_and(is_throw_only),
        ..Definition::new(node.get_field("name")?, node, DefinitionKind::Function, rank)
    };
    Some(Definition { rank, ..definition.with_owner(get_owner_name(node)) })
}

fn read_fields(node: Node<'_>) -> impl Iterator<Item = Definition> {
    let is_mutable_global = has_modifier(node, "static") && !has_modifier(node, "readonly");
    let rank = if has_modifier(node, "static") || has_modifier(node, "const") { Rank::Indirect } else { Rank::Local };
    let children = node.find_child("variable_declaration").into_iter().flat_map(Node::children);
    children.filter(|child| child.kind() == "variable_declarator").filter_map(move |declarator| {
        let definition = Definition::new(declarator.get_field("name")?, node, DefinitionKind::Variable, rank);
        Some(Definition { is_mutable_global, ..definition }.with_owner(get_owner_name(node)))
    })
}

fn is_throw_only(body: Node) -> bool {
    let mut statements = body.named_children();
    let (Some(statement), None) = (statements.next(), statements.next()) else { return false };
    matches!(statement.kind(), "throw_statement" | "throw_expression")
}
