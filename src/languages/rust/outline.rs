//! The definitions and imports in a Rust syntax tree.

use std::collections::HashMap;

use crate::source::{Definition, DefinitionKind, Import, ImportBinding, Node, Outline, Rank};

/// Bounds the nesting of `use` lists, and the length of their paths.
const MAX_PATH_LENGTH: usize = 32;

pub fn build_outline(root: Node) -> Outline {
    let mut outline = Outline::default();
    let mut traits_by_type: HashMap<_, Vec<_>> = HashMap::new();
    for node in root.descendants_except(is_test_item) {
        match node.kind() {
            "mod_item" => match (node.get_field_text("name"), node.get_field("body")) {
                (Some(name), Some(_)) => _ = outline.namespaces.insert(name.to_owned()),
                (Some(name), None) => {
                    outline
                        .imports
                        .push(Import { is_relative: true, ..Import::new(node, &[name], ImportBinding::None) });
                }
                _ => {}
            },
            "use_declaration" => read_use_declaration(node, &mut outline.imports),
            "extern_crate_declaration" => {
                let name = node.get_field_text("name").unwrap_or_default();
                let binding = ImportBinding::Name(node.get_field_text("alias").unwrap_or(name).to_owned());
                outline.imports.push(Import::new(node, &[name], binding));
            }
            "impl_item" => {
                if let (Some(name), Some(ty)) = (node.get_field("trait"), node.get_field("type")) {
                    traits_by_type.entry(get_type_name(ty)).or_default().push(get_type_name(name).to_owned());
                }
            }
            "attribute_item" => outline.extra_bases.extend(read_derives(node).into_iter().flatten()),
            _ => outline.definitions.extend(read_definition(node)),
        }
    }
    for class in outline.definitions.iter_mut().filter(|definition| definition.kind == DefinitionKind::Class) {
        class.bases = traits_by_type.remove(class.name.as_str()).unwrap_or_default();
    }
    // These types are defined in another file.
    for (name, traits) in traits_by_type {
        outline.extra_bases.extend(traits.into_iter().map(|base| (name.to_owned(), base)));
    }
    outline.is_entry_point = root
        .tokens()
        .zip(root.tokens().skip(1))
        .any(|(token, next_token)| token.text() == "fn" && next_token.text() == "main");
    outline
}

/// The type that a `derive` attribute precedes, with each of its traits.
fn read_derives(attribute: Node<'_>) -> Option<impl Iterator<Item = (String, String)>> {
    let mut names = attribute.tokens().filter(|token| token.kind() == "identifier").map(Node::text);
    names.next().filter(|name| *name == "derive")?;
    let mut siblings = std::iter::successors(Some(attribute), |node| node.next_sibling());
    let type_name = siblings.find(|node| node.kind() != "attribute_item")?.get_field_text("name")?;
    Some(names.map(move |name| (type_name.to_owned(), name.to_owned())))
}

/// Whether `node` is compiled only for tests.
pub fn is_test_item(node: Node) -> bool {
    let previous_siblings = std::iter::successors(node.previous_sibling(), |node| node.previous_sibling());
    let mut attributes = previous_siblings.take_while(|node| node.kind() == "attribute_item");
    matches!(node.kind(), "mod_item" | "function_item" | "impl_item" | "use_declaration")
        && attributes.any(|attribute| matches!(attribute.text(), "#[cfg(test)]" | "#[test]"))
}

/// The name of a type, without references, a path or arguments.
pub fn get_type_name(ty: Node<'_>) -> &str {
    let inner_type = std::iter::successors(Some(ty), |ty| ty.get_field("type").or_else(|| ty.get_field("name"))).last();
    inner_type.filter(|inner_type| inner_type.kind() != "array_type").map_or("slice", Node::text)
}

/// The type or trait whose `impl` or body is `scope`.
pub fn get_owner_name(scope: Node<'_>) -> Option<&str> {
    match scope.kind() {
        "impl_item" => scope.get_field("type").map(get_type_name),
        "trait_item" => scope.get_field_text("name"),
        _ => None,
    }
}

fn read_definition(node: Node) -> Option<Definition> {
    let kind = match node.kind() {
        "function_item" | "function_signature_item" | "macro_definition" => DefinitionKind::Function,
        "struct_item" | "enum_item" | "union_item" | "trait_item" | "type_item" => DefinitionKind::Class,
        "const_item" | "static_item" => DefinitionKind::Variable,
        _ => return None,
    };
    let is_declaration = node.kind() == "function_signature_item";
    let is_local = node.scopes().any(|scope| scope.kind() != "impl_item");
    let rank = match node.parent_kind() {
        _ if is_local || is_declaration || node.kind() == "macro_definition" => Rank::Local,
        "source_file" | "ERROR" if node.kind() != "type_item" => Rank::Direct,
        _ => Rank::Indirect,
    };
    let has_interior_mutability = || {
        let ty = node.get_field_text("type").unwrap_or_default();
        ["Mutex", "RwLock", "Atomic"].iter().any(|name| ty.contains(name))
    };
    let definition = Definition {
        is_declaration,
        is_throwing_stub: node.kind() == "function_item" && node.get_field("body").is_some_and(is_throw_only),
        is_mutable_global: node.kind() == "static_item" && (node.has_token("mut") || has_interior_mutability()),
        ..Definition::new(node.get_field("name")?, node, kind, rank)
    };
    Some(definition.with_owner(node.scope().and_then(get_owner_name)))
}

/// The components of a path, without type arguments.
pub fn split_path(path: Node<'_>) -> Vec<&str> {
    let nodes = path.descendants_except(|node| node.kind() == "type_arguments");
    let is_component = |node: &Node| {
        matches!(node.kind(), "identifier" | "type_identifier" | "primitive_type" | "crate" | "self" | "super")
    };
    nodes.filter(is_component).map(|node| node.text().trim_start_matches("r#")).collect()
}

fn read_use_declaration(declaration: Node, imports: &mut Vec<Import>) {
    let mut pending_nodes: Vec<_> =
        declaration.get_field("argument").map(|node| (Vec::new(), node)).into_iter().collect();
    while let Some((mut path, node)) = pending_nodes.pop() {
        let path_node = match node.kind() {
            "use_list" => None,
            "scoped_use_list" | "use_as_clause" => node.get_field("path"),
            _ => Some(node),
        };
        path.extend(path_node.map(split_path).unwrap_or_default());
        if path.len() > MAX_PATH_LENGTH {
            continue;
        }
        if let Some(list) = node.get_field("list").or((node.kind() == "use_list").then_some(node)) {
            pending_nodes.extend(list.named_children().map(|item| (path.clone(), item)));
            continue;
        }
        if path.len() > 1 && path.last() == Some(&"self") {
            path.pop();
        }
        let binding = match node.get_field_text("alias").or(path.last().copied()) {
            Some(name) if node.kind() != "use_wildcard" => ImportBinding::Name(name.to_owned()),
            _ => ImportBinding::Wildcard,
        };
        imports.push(Import::new(declaration, &path, binding));
    }
}

fn is_throw_only(body: Node) -> bool {
    let mut statements = body.named_children().filter(|statement| statement.kind() != "empty_statement");
    let (Some(statement), None) = (statements.next(), statements.next()) else { return false };
    let tokens: Vec<_> = statement.tokens().take(5).map(Node::text).collect();
    matches!(
        tokens[..],
        ["todo" | "unimplemented" | "panic" | "unreachable", "!", ..] | ["assert", "!", "(", "false", ")" | ","]
    )
}
