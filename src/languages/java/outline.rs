//! The definitions and imports in a Java syntax tree.

use crate::source::{Definition, DefinitionKind, Import, ImportBinding, Node, Outline, Rank};

pub fn build_outline(root: Node) -> Outline {
    let package = root.find_child("package_declaration").map(split_name).unwrap_or_default().join(".");
    let mut outline = Outline { package: Some(package), ..Outline::default() };
    for node in root.descendants() {
        match node.kind() {
            "package_declaration" => outline.namespaces.extend(split_name(node).into_iter().map(str::to_owned)),
            "import_declaration" => {
                let path = split_name(node);
                let binding = match path.last() {
                    Some(name) if node.find_child("asterisk").is_none() => ImportBinding::Name((*name).to_owned()),
                    _ => ImportBinding::Wildcard,
                };
                outline.imports.push(Import::new(node, &path, binding));
            }
            "method_declaration" | "constructor_declaration" | "compact_constructor_declaration" => {
                outline.definitions.extend(read_method(node));
            }
            "field_declaration" | "constant_declaration" => outline.definitions.extend(read_fields(node)),
            "local_variable_declaration" if node.parent_kind() == "program" => {
                outline.definitions.extend(read_fields(node));
            }
            _ if is_class(node) => outline.definitions.extend(read_class(node)),
            _ => {}
        }
    }
    outline.is_entry_point = root
        .tokens()
        .zip(root.tokens().skip(1))
        .any(|(token, next_token)| token.text() == "void" && next_token.text() == "main");
    outline
}

/// The components of the name in a package or import declaration.
pub fn split_name(declaration: Node<'_>) -> Vec<&str> {
    let nodes = declaration.descendants_except(|node| node.kind().ends_with("annotation"));
    nodes.filter(|node| node.kind() == "identifier").map(Node::text).collect()
}

pub fn is_class(node: Node) -> bool {
    let prefix = node.kind().strip_suffix("_declaration");
    matches!(prefix, Some("class" | "interface" | "enum" | "record" | "annotation_type"))
}

pub fn has_modifier(declaration: Node, modifier: &str) -> bool {
    declaration.find_child("modifiers").is_some_and(|modifiers| modifiers.has_token(modifier))
}

/// The name of a type, without a package or arguments.
pub fn get_type_name(ty: Node<'_>) -> &str {
    let names = ty.descendants_except(|node| node.kind() == "type_arguments");
    names.filter(|node| node.kind() == "type_identifier").last().map_or("", Node::text)
}

/// `None` for a member of an anonymous class, and at the top level.
fn get_owner_name(member: Node<'_>) -> Option<&str> {
    let is_anonymous = member.parent()?.parent_kind() == "object_creation_expression";
    member.scope().filter(|scope| is_class(*scope) && !is_anonymous)?.get_field_text("name")
}

fn read_class(node: Node) -> Option<Definition> {
    let rank = match node.scope() {
        None => Rank::Direct,
        Some(_) if node.scopes().all(is_class) => Rank::Indirect,
        Some(_) => Rank::Local,
    };
    let clauses = ["superclass", "super_interfaces", "extends_interfaces"].map(|kind| node.find_child(kind));
    let base_types = clauses
        .into_iter()
        .flatten()
        .flat_map(|clause| clause.find_child("type_list").unwrap_or(clause).named_children());
    let definition = Definition {
        bases: base_types.map(|ty| get_type_name(ty).to_owned()).collect(),
        ..Definition::new(node.get_field("name")?, node, DefinitionKind::Class, rank)
    };
    Some(definition.with_owner(get_owner_name(node)))
}

fn read_method(node: Node) -> Option<Definition> {
    let mut annotations = node.find_child("modifiers").into_iter().flat_map(Node::named_children);
    if annotations.any(|annotation| annotation.get_field_text("name").is_some_and(|name| name.ends_with("Test"))) {
        return None;
    }
    let (body, owner) = (node.get_field("body"), get_owner_name(node));
    let is_callable = node.kind() == "method_declaration" && body.is_some();
    let is_member = node.scopes().all(is_class) && (owner.is_some() || node.scope().is_none());
    let arity = node.get_field("parameters").map(|parameters| {
        let parameter_count = parameters.children().filter(|parameter| parameter.kind() == "formal_parameter").count();
        parameter_count..=if parameters.find_child("spread_parameter").is_some() { usize::MAX } else { parameter_count }
    });
    let rank = if is_callable && is_member { Rank::Direct } else { Rank::Local };
    let definition = Definition {
        arity,
        is_declaration: body.is_none(),
        is_throwing_stub: body.is_some_and(is_throw_only),
        ..Definition::new(node.get_field("name")?, node, DefinitionKind::Function, rank)
    };
    // A constructor of `Solution` must not rank as its methods do.
    Some(Definition { rank, ..definition.with_owner(owner) })
}

fn read_fields(node: Node<'_>) -> impl Iterator<Item = Definition> {
    let is_static = has_modifier(node, "static") || node.parent_kind() == "program";
    let is_mutable_global = is_static && !has_modifier(node, "final") && node.kind() != "constant_declaration";
    let rank = if is_static { Rank::Indirect } else { Rank::Local };
    node.list_fields("declarator").filter_map(move |declarator| {
        let definition = Definition::new(declarator.get_field("name")?, node, DefinitionKind::Variable, rank);
        Some(Definition { is_mutable_global, ..definition }.with_owner(get_owner_name(node)))
    })
}

fn is_throw_only(body: Node) -> bool {
    let mut statements = body.named_children();
    let (Some(statement), None) = (statements.next(), statements.next()) else { return false };
    statement.kind() == "throw_statement" || (statement.kind() == "assert_statement" && statement.has_token("false"))
}
