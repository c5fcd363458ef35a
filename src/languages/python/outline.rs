//! The definitions and imports in a Python syntax tree.

use crate::source::{Definition, DefinitionKind, Import, ImportBinding, Node, Outline, Rank};

pub fn build_outline(root: Node) -> Outline {
    let (mut outline, mut aliases) = (Outline::default(), Vec::new());
    for node in root.descendants() {
        match node.kind() {
            "function_definition" | "class_definition" => outline.definitions.extend(read_definition(node)),
            "assignment" if let Some(import) = read_assigned_import(node, &aliases) => outline.imports.push(import),
            "assignment" => outline.definitions.extend(read_assignment(node)),
            "call" if let Some(path) = get_imported_module(node, &aliases) => {
                let is_assigned = node.parent().and_then(|parent| read_assigned_import(parent, &aliases)).is_some();
                outline.imports.extend((!is_assigned).then(|| Import::new(node, &path, ImportBinding::None)));
            }
            "import_statement" | "import_from_statement" => read_imports(node, &mut outline.imports),
            "aliased_import" if node.get_field_text("name") == Some("import_module") => {
                aliases.extend(node.get_field_text("alias"))
            }
            "comparison_operator" if node.scope().is_none() => {
                outline.is_entry_point |= node.has_token("__name__") && node.has_token("==");
            }
            _ => {}
        }
    }
    outline
}

fn get_owner_name(node: Node<'_>) -> Option<&str> {
    node.scope().filter(|scope| scope.kind() == "class_definition")?.get_field_text("name")
}

fn get_rank(statement: Node) -> Rank {
    match statement.parent_kind() {
        _ if statement.scope().is_some() => Rank::Local,
        "module" | "ERROR" => Rank::Direct,
        _ => Rank::Indirect,
    }
}

fn read_definition(node: Node) -> Option<Definition> {
    let statement = node.parent().filter(|parent| parent.kind() == "decorated_definition").unwrap_or(node);
    let is_class = node.kind() == "class_definition";
    let kind = if is_class { DefinitionKind::Class } else { DefinitionKind::Function };
    let bases = node.get_field("superclasses").into_iter().flat_map(Node::named_children);
    let definition = Definition {
        is_throwing_stub: !is_class && node.get_field("body").is_some_and(is_throw_only),
        bases: bases.filter(|base| base.kind() != "keyword_argument").map(get_base_name).collect(),
        ..Definition::new(node.get_field("name")?, statement, kind, get_rank(statement))
    };
    Some(definition.with_owner(get_owner_name(node)))
}

/// `Shape` in `shapes.Shape[T]`.
fn get_base_name(base: Node) -> String {
    let class = base.get_field("value").unwrap_or(base);
    class.get_field("attribute").unwrap_or(class).text().to_owned()
}

fn read_assignment(node: Node) -> Vec<Definition> {
    let Some(target) = node.get_field("left") else { return Vec::new() };
    let owner = get_owner_name(node);
    if target.kind() == "identifier" && node.get_field("right").is_some_and(|value| value.kind() == "lambda") {
        let rank = get_rank(node.parent().unwrap_or(node));
        return vec![Definition::new(target, node, DefinitionKind::Function, rank).with_owner(owner)];
    }
    if node.scope().is_some() && owner.is_none() {
        return Vec::new();
    }
    let rank = if owner.is_some() { Rank::Local } else { Rank::Indirect };
    let build_definition = |name| Definition::new(name, node, DefinitionKind::Variable, rank).with_owner(owner);
    list_bound_names(target).map(build_definition).collect()
}

/// The identifiers that an assignment to `target` binds.
pub fn list_bound_names(target: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let nodes = target.descendants_except(|node| matches!(node.kind(), "attribute" | "subscript"));
    nodes.filter(|node| node.kind() == "identifier")
}

fn read_imports(statement: Node, imports: &mut Vec<Import>) {
    fn split_name(name: Node<'_>) -> Vec<&str> {
        name.tokens().filter(|token| token.kind() == "identifier").map(Node::text).collect()
    }
    let module = statement.get_field("module_name");
    let prefix = module.map(split_name).unwrap_or_default();
    let is_relative = module.is_some_and(|module| module.kind() == "relative_import");
    let mut add_import =
        |path: &[&str], binding| imports.push(Import { is_relative, ..Import::new(statement, path, binding) });
    if statement.find_child("wildcard_import").is_some() {
        add_import(&prefix, ImportBinding::Wildcard);
    }
    for item in statement.list_fields("name") {
        let path = [&prefix[..], &split_name(item.get_field("name").unwrap_or(item))].concat();
        match (item.get_field_text("alias"), &path[..]) {
            (Some(alias), _) => add_import(&path, ImportBinding::Name(alias.to_owned())),
            // `import os.path` binds `os`.
            (None, [first_name, _, ..]) if module.is_none() => {
                add_import(&path, ImportBinding::None);
                add_import(&path[..1], ImportBinding::Name((*first_name).to_owned()));
            }
            (None, [.., last_name]) => add_import(&path, ImportBinding::Name((*last_name).to_owned())),
            (None, []) => {}
        }
    }
}

/// The components of the module that a call of `import_module` or `__import__` names by a literal.
/// `aliases` are the file's other names for `import_module`.
pub fn get_imported_module<'a>(call: Node<'a>, aliases: &[&str]) -> Option<Vec<&'a str>> {
    let function = call.get_field("function")?;
    let name = function.get_field("attribute").unwrap_or(function).text();
    let is_importer = matches!(name, "import_module" | "__import__") || aliases.contains(&name);
    let argument = call.get_field("arguments")?.named_children().next()?;
    let string = argument.get_field("value").filter(|_| argument.kind() == "keyword_argument").unwrap_or(argument);
    let module = string.find_child("string_content").filter(|_| string.find_child("interpolation").is_none())?;
    is_importer.then(|| module.text().split('.').collect())
}

/// `m = import_module("x")`, which binds as `import x as m` does.
fn read_assigned_import(assignment: Node, aliases: &[&str]) -> Option<Import> {
    let name = assignment.get_field("left").filter(|name| name.kind() == "identifier")?;
    let path =
        get_imported_module(assignment.get_field("right").filter(|_| assignment.kind() == "assignment")?, aliases)?;
    Some(Import::new(assignment, &path, ImportBinding::Name(name.text().to_owned())))
}

pub fn is_docstring(node: Node) -> bool {
    node.kind() == "expression_statement" && node.children().all(|child| child.kind() == "string")
}

fn is_throw_only(body: Node) -> bool {
    let mut statements = body.named_children().filter(|statement| !is_docstring(*statement));
    let (Some(statement), None) = (statements.next(), statements.next()) else { return false };
    let is_false = |condition: Node| matches!(condition.text(), "False" | "0" | "(False)");
    statement.kind() == "raise_statement"
        || (statement.kind() == "assert_statement" && statement.named_children().next().is_some_and(is_false))
}
