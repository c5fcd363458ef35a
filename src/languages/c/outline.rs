//! The definitions and includes in a C or C++ syntax tree.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use crate::source::{Definition, DefinitionKind, Import, ImportBinding, Node, Outline, Rank};

pub fn build_outline(root: Node) -> Outline {
    let mut outline = Outline::default();
    for node in root.descendants() {
        match node.kind() {
            "namespace_definition" => {
                let names = node.get_field("name").map(split_name).unwrap_or_default();
                outline.namespaces.extend(names.into_iter().map(str::to_owned));
            }
            "preproc_include" | "using_declaration" | "namespace_alias_definition" => {
                outline.imports.extend(read_import(node));
            }
            "function_declarator" => outline.definitions.extend(read_function(node, &outline.namespaces)),
            "declaration" | "field_declaration" => outline.definitions.extend(read_variables(node)),
            "preproc_def" | "preproc_function_def" | "enumerator" => {
                let kind = if node.kind() == "preproc_function_def" {
                    DefinitionKind::Function
                } else {
                    DefinitionKind::Variable
                };
                outline
                    .definitions
                    .extend(node.get_field("name").map(|name| Definition::new(name, node, kind, Rank::Local)));
            }
            _ if is_class(node) || node.kind() == "enum_specifier" => outline.definitions.extend(read_class(node)),
            _ => {}
        }
    }
    // By tokens, because the grammar rejects `main() {}`, which has no return type.
    outline.is_entry_point = root
        .tokens()
        .zip(root.tokens().skip(1))
        .any(|(name, next)| name.text() == "main" && next.text() == "(" && name.kind() != "field_identifier");
    outline
}

pub fn is_class(node: Node) -> bool {
    matches!(node.kind(), "class_specifier" | "struct_specifier" | "union_specifier")
}

/// The components of a possibly qualified name, without template arguments.
pub fn split_name(name: Node<'_>) -> Vec<&str> {
    list_name_components(name).map(Node::text).collect()
}

fn list_name_components(name: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_special_name = |kind| matches!(kind, "destructor_name" | "operator_name");
    let nodes = name
        .descendants_except(move |node| node.kind() == "template_argument_list" || is_special_name(node.parent_kind()));
    nodes.filter(move |node| {
        is_special_name(node.kind()) || (node.kind().ends_with("identifier") && node.children().next().is_none())
    })
}

/// The name that `declarator` declares, inside any pointers, arrays, parentheses and initializers.
pub fn find_declared_name(declarator: Node<'_>) -> Option<Node<'_>> {
    let is_declarator =
        |node: &Node<'_>| node.kind().ends_with("_declarator") && node.kind() != "structured_binding_declarator";
    let mut node = declarator;
    while is_declarator(&node) {
        let is_wrapper = matches!(
            node.kind(),
            "reference_declarator" | "parenthesized_declarator" | "variadic_declarator" | "attributed_declarator"
        );
        node = if is_wrapper { node.named_children().next() } else { node.get_field("declarator") }?;
    }
    Some(node)
}

/// The name of a class, which for an anonymous struct comes from its `typedef`.
pub fn find_class_name(class: Node<'_>) -> Option<Node<'_>> {
    let typedef = class.parent().filter(|parent| parent.kind() == "type_definition");
    let name = class.get_field("name").or_else(|| typedef?.get_field("declarator"))?;
    list_name_components(name).last()
}

/// The class whose body directly holds `member`.
pub fn get_owner_name(member: Node<'_>) -> Option<&str> {
    find_class_name(member.scope().filter(|scope| is_class(*scope))?).map(Node::text)
}

fn read_import(node: Node) -> Option<Import> {
    if let Some(path) = node.get_field("path") {
        let import = Import::new(node, &[path.text().trim_matches(['"', '<', '>'])], ImportBinding::Wildcard);
        return Some(Import { is_relative: path.kind() == "string_literal", ..import });
    }
    let path = split_name(node.named_children().last()?);
    let binding = match node.get_field_text("name") {
        Some(alias) => ImportBinding::Name(alias.to_owned()),
        None if node.has_token("namespace") => ImportBinding::Wildcard,
        None => ImportBinding::Name((*path.last()?).to_owned()),
    };
    Some(Import::new(node, &path, binding))
}

fn read_class(node: Node) -> Option<Definition> {
    node.get_field("body")?;
    let rank = if node.scope().is_some() { Rank::Local } else { Rank::Direct };
    let bases = node.find_child("base_class_clause").into_iter().flat_map(Node::named_children);
    let definition = Definition {
        bases: bases.filter_map(|base| split_name(base).pop()).map(str::to_owned).collect(),
        ..Definition::new(find_class_name(node)?, node, DefinitionKind::Class, rank)
    };
    Some(definition.with_owner(get_owner_name(node)))
}

/// Whether `definition` is a macro call followed by a block, such as `FOR(i, n) { }`, which parses as a function.
pub fn is_macro_block(definition: Node) -> bool {
    definition.kind() == "function_definition"
        && definition.get_field("type").is_none()
        && definition.scope().is_some_and(|scope| !is_class(scope))
}

fn read_function(declarator: Node, namespaces: &HashSet<String>) -> Option<Definition> {
    let full_name = declarator.get_field("declarator").filter(|name| !name.kind().ends_with("_declarator"))?;
    let mut components: Vec<_> = list_name_components(full_name).collect();
    let name = components.pop()?;
    let is_declarator = |node: &Node| node.parent_kind().ends_with("_declarator");
    let outer_declarator =
        std::iter::successors(Some(declarator), |node| node.parent()).find(|node| !is_declarator(node))?;
    let parent_node = outer_declarator.parent()?;
    let is_local = parent_node.scopes().any(|scope| !is_class(scope));
    let node = match parent_node.kind() {
        "function_definition" if !is_macro_block(parent_node) => parent_node,
        "declaration" | "field_declaration" if !is_local => parent_node,
        // The body did not parse.
        "ERROR" if outer_declarator.next_sibling().is_some_and(|next| next.text().starts_with('{')) => outer_declarator,
        _ => return None,
    };
    let is_declaration = node.kind().ends_with("declaration");
    let qualifier = components.pop().map(Node::text).filter(|qualifier| !namespaces.contains(*qualifier));
    let owner =
        qualifier.or_else(|| get_owner_name(node).filter(|_| parent_node.parent_kind() != "friend_declaration"));
    let is_constructor = parent_node.kind() == "function_definition" && parent_node.get_field("type").is_none();
    let rank = match owner {
        _ if is_declaration || is_constructor => Rank::Local,
        None if !is_local => Rank::Direct,
        _ => Rank::Indirect,
    };
    let definition = Definition {
        is_declaration,
        is_throwing_stub: node.get_field("body").is_some_and(is_throw_only),
        arity: declarator.get_field("parameters").map(get_arity),
        ..Definition::new(name, node, DefinitionKind::Function, rank)
    }
    .with_owner(owner);
    Some(if is_constructor { Definition { rank, ..definition } } else { definition })
}

fn get_arity(parameters: Node) -> RangeInclusive<usize> {
    let count_children_of_kind =
        |kind| parameters.children().filter(|child| child.kind() == kind && child.text() != "void").count();
    let required_count = count_children_of_kind("parameter_declaration") + count_children_of_kind("identifier");
    let is_variadic = parameters.children().any(|child| child.kind().starts_with("variadic") || child.kind() == "...");
    required_count..=if is_variadic {
        usize::MAX
    } else {
        required_count + count_children_of_kind("optional_parameter_declaration")
    }
}

fn read_variables(node: Node<'_>) -> impl Iterator<Item = Definition> {
    let owner = get_owner_name(node);
    let is_local = node.scope().is_some() && owner.is_none();
    let is_constant = node.has_token("const") || node.has_token("constexpr");
    let is_mutable_global = !is_constant && (owner.is_none() || node.has_token("static"));
    let is_declaration = node.has_token("extern");
    node.list_fields("declarator").filter_map(move |declarator| {
        let full_name = find_declared_name(declarator).filter(|name| name.parent_kind() != "function_declarator")?;
        let mut components: Vec<_> = list_name_components(full_name).collect();
        let name = components.pop()?;
        if let Some(lambda) = declarator.get_field("value").filter(|value| value.kind() == "lambda_expression") {
            let rank = if is_local { Rank::Local } else { Rank::Indirect };
            return Some(Definition::new(name, lambda, DefinitionKind::Function, rank));
        }
        let owner = owner.or(components.pop().map(Node::text));
        let rank = if owner.is_some() || is_declaration { Rank::Local } else { Rank::Indirect };
        let definition = Definition::new(name, node, DefinitionKind::Variable, rank).with_owner(owner);
        (!is_local).then_some(Definition { is_mutable_global, is_declaration, ..definition })
    })
}

fn is_throw_only(body: Node) -> bool {
    let mut statements = body.named_children();
    let (Some(statement), None) = (statements.next(), statements.next()) else { return false };
    let tokens: Vec<_> = statement.tokens().take(4).map(Node::text).collect();
    matches!(tokens[..], ["throw", ..] | ["assert", "(", "false" | "0", ")" | "&&"] | ["assert", "(", "!", "\""])
}
