//! Go's syntax, and the definitions and imports in its syntax tree.

use super::usage::{LIBRARY_ROOTS, SEMANTICS, get_type_name};
use crate::source::{Definition, DefinitionKind, Grammar, Import, ImportBinding, Node, Outline, ParserSpec, Rank};

pub static GRAMMAR: Grammar = Grammar {
    family: "go",
    parser: ParserSpec::with_mask(
        || tree_sitter_go::LANGUAGE.into(),
        &["function_declaration", "method_declaration", "func_literal", "type_spec"],
        // The grammar rejects a last declaration, other than a function, that no line break follows.
        |text| format!("{text}\n").into(),
    ),
    build_outline,
    semantics: &SEMANTICS,
    definition_keywords: &[("func", DefinitionKind::Function), ("type", DefinitionKind::Class)],
    entry_point_identifiers: &["main"],
    is_documentation: |_| false,
    is_dynamic: false,
};

fn build_outline(root: Node) -> Outline {
    let mut outline = Outline::default();
    for node in root.descendants() {
        let rank = if node.scope().is_none() { Rank::Direct } else { Rank::Local };
        match node.kind() {
            "import_spec" => outline.imports.extend(read_import(node)),
            "function_declaration" | "method_declaration" | "method_elem" => {
                outline.definitions.extend(read_function(node));
            }
            "type_spec" | "type_alias" => outline.definitions.extend(node.get_field("name").map(|name| Definition {
                bases: list_embedded_types(node),
                ..Definition::new(name, node, DefinitionKind::Class, rank)
            })),
            "var_spec" | "const_spec" if rank == Rank::Direct => {
                outline.definitions.extend(node.list_fields("name").filter(|name| name.is_named()).map(|name| {
                    let definition = Definition::new(name, node, DefinitionKind::Variable, Rank::Indirect);
                    Definition { is_mutable_global: node.kind() == "var_spec" && name.text() != "_", ..definition }
                }));
            }
            "field_declaration" => outline.definitions.extend(node.list_fields("name").map(|name| {
                let owner = node.scope().and_then(|scope| scope.get_field_text("name"));
                Definition::new(name, node, DefinitionKind::Variable, Rank::Local).with_owner(owner)
            })),
            _ => {}
        }
    }
    let is_main = |definition: &Definition| definition.name == "main" && definition.kind == DefinitionKind::Function;
    outline.is_entry_point = outline.definitions.iter().any(is_main);
    outline
}

fn list_embedded_types(type_spec: Node) -> Vec<String> {
    let fields = type_spec.get_field("type").and_then(|ty| ty.find_child("field_declaration_list"));
    let fields = fields.into_iter().flat_map(Node::named_children).filter(|field| field.get_field("name").is_none());
    fields.filter_map(|field| get_type_name(field.get_field("type")?)).map(str::to_owned).collect()
}

fn read_import(node: Node) -> Option<Import> {
    let path: Vec<_> = node.get_field_text("path")?.trim_matches(['"', '`']).split('/').collect();
    let is_version = |name: &&&str| name.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let binding = match node.get_field_text("name").or(path.iter().rfind(|name| !is_version(name)).copied())? {
        "_" => ImportBinding::None,
        "." => ImportBinding::Wildcard,
        name => ImportBinding::Name(name.to_owned()),
    };
    Some(Import {
        is_relative: LIBRARY_ROOTS.split(' ').all(|root| root != path[0]),
        ..Import::new(node, &path, binding)
    })
}

fn read_function(node: Node) -> Option<Definition> {
    let owner = match node.kind() {
        "method_elem" => Some(node.scope().and_then(|scope| scope.get_field_text("name"))?),
        "method_declaration" => {
            get_type_name(node.get_field("receiver")?.find_child("parameter_declaration")?.get_field("type")?)
        }
        _ => None,
    };
    let (body, rank) = (node.get_field("body"), if owner.is_some() { Rank::Local } else { Rank::Direct });
    let definition = Definition {
        is_declaration: body.is_none(),
        is_detached_method: node.kind() == "method_declaration",
        is_throwing_stub: body.is_some_and(is_failure_only),
        ..Definition::new(node.get_field("name")?, node, DefinitionKind::Function, rank)
    };
    Some(Definition { rank, ..definition.with_owner(owner) })
}

/// Whether `body` only panics, or only returns a new error.
fn is_failure_only(body: Node) -> bool {
    let mut statements = body.find_child("statement_list").into_iter().flat_map(Node::named_children);
    let (Some(statement), None) = (statements.next(), statements.next()) else { return false };
    let expression = statement.find_child("expression_list").unwrap_or(statement).named_children().last();
    let callee = expression.and_then(|expression| expression.get_field_text("function"));
    matches!(
        (statement.kind(), callee),
        ("expression_statement", Some("panic")) | ("return_statement", Some("errors.New" | "fmt.Errorf"))
    )
}
