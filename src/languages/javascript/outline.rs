//! The definitions and imports in a JavaScript syntax tree.

use crate::source::{Definition, DefinitionKind, Import, ImportBinding, Node, Outline, Rank};

/// Starts a string in a file transformed from TypeScript, which lists each `class:interface` that was erased.
pub const INTERFACES_PREFIX: &str = "kata interfaces: ";

pub fn build_outline(root: Node) -> Outline {
    let mut outline = Outline::default();
    for node in root.descendants().filter(|node| node.is_named()) {
        let definitions = &mut outline.definitions;
        match node.kind() {
            "function_declaration" | "generator_function_declaration" | "class_declaration" => {
                definitions.extend(node.get_field("name").map(|name| build_definition(name, node, node, Rank::Direct)));
            }
            "function_expression" | "generator_function" => {
                definitions.extend(node.get_field("name").map(|name| build_definition(name, node, node, Rank::Local)));
            }
            "variable_declarator" => _ = read_variable(node, &mut outline),
            "assignment_expression" => {
                definitions.extend(read_assignment(node));
                outline.extra_bases.extend(read_prototype_link(node.get_field("left"), node.get_field("right")));
            }
            "arguments"
                if node.parent().and_then(|call| call.get_field_text("function")) == Some("Object.setPrototypeOf") =>
            {
                outline
                    .extra_bases
                    .extend(read_prototype_link(node.named_children().next(), node.named_children().nth(1)));
            }
            "string" if let Some(pairs) = get_string_content(node).strip_prefix(INTERFACES_PREFIX) => {
                let pairs = pairs.split(' ').filter_map(|pair| pair.split_once(':'));
                outline.extra_bases.extend(pairs.map(|(class, base)| (class.to_owned(), base.to_owned())));
            }
            "method_definition" | "field_definition" | "pair" => definitions.extend(read_member(node)),
            "export_specifier" => definitions.extend(
                node.get_field("alias").map(|alias| into_export(build_definition(alias, node, node, Rank::Indirect))),
            ),
            "export_statement" | "import_statement" => read_module_statement(node, &mut outline),
            "call_expression" => {
                let import =
                    get_required_module(node).map(|module| build_import(node, module, &[], ImportBinding::None));
                outline.imports.extend(import);
            }
            "member_expression" => {
                outline.is_entry_point |= matches!(node.text(), "process.stdin" | "process.argv" | "require.main");
            }
            "identifier" | "property_identifier" => outline.is_entry_point |= node.text() == "readFileSync",
            _ => {}
        }
    }
    outline
}

/// The class and its base in `A.prototype = Object.create(B.prototype)` or `A.prototype = new B()`.
fn read_prototype_link(target: Option<Node>, value: Option<Node>) -> Option<(String, String)> {
    let class = target?.text().strip_suffix(".prototype")?;
    let value = value.filter(|value| value.kind() != "object")?;
    let base = value
        .get_field_text("constructor")
        .or_else(|| value.descendants().find_map(|node| node.text().strip_suffix(".prototype")))?;
    Some((class.to_owned(), base.to_owned()))
}

fn get_definition_kind(value: Node) -> DefinitionKind {
    match value.kind() {
        "class" | "class_declaration" => DefinitionKind::Class,
        kind if kind.contains("function") || kind == "method_definition" => DefinitionKind::Function,
        _ => DefinitionKind::Variable,
    }
}

/// The definition that `statement` makes by binding `name` to `value`. `rank` is its rank if it is at the top level.
fn build_definition(name: Node, statement: Node, value: Node, rank: Rank) -> Definition {
    let kind = get_definition_kind(value);
    let (node, rank) =
        if kind == DefinitionKind::Variable { (statement, rank.min(Rank::Indirect)) } else { (value, rank) };
    let bases = value.find_child("class_heritage").into_iter().flat_map(Node::named_children);
    Definition {
        is_throwing_stub: kind == DefinitionKind::Function && value.get_field("body").is_some_and(is_throw_only),
        bases: bases.map(|base| base.get_field("property").unwrap_or(base).text().to_owned()).collect(),
        ..Definition::new(name, node, kind, if node.scope().is_some() { Rank::Local } else { rank })
    }
}

fn into_export(definition: Definition) -> Definition {
    Definition { is_export: true, rank: definition.rank.max(Rank::Indirect), ..definition }
}

fn into_default_export(definition: Definition) -> Definition {
    Definition { name: "default".to_owned(), ..into_export(definition) }
}

fn read_variable(node: Node, outline: &mut Outline) -> Option<()> {
    let (pattern, value) = (node.get_field("name")?, node.get_field("value"));
    if let Some((module, members)) = value.and_then(parse_require_expression) {
        for name in list_bound_names(pattern) {
            let key = name.parent().and_then(|pair| pair.get_field("key")).unwrap_or(name);
            let members =
                [&members[..], Some(key.text()).filter(|_| pattern.kind() != "identifier").as_slice()].concat();
            outline.imports.push(build_import(node, module, &members, ImportBinding::Name(name.text().to_owned())));
        }
        return None;
    }
    let value = value.filter(|_| pattern.kind() == "identifier").unwrap_or(pattern);
    if node.scope().is_none() || get_definition_kind(value) != DefinitionKind::Variable {
        outline
            .definitions
            .extend(list_bound_names(pattern).map(|name| build_definition(name, node, value, Rank::Direct)));
    }
    Some(())
}

/// The identifiers that a parameter list or a destructuring pattern binds.
pub fn list_bound_names(pattern: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_expression = |node: Node| {
        matches!(node.field_name(), "right" | "key")
            || matches!(node.kind(), "member_expression" | "subscript_expression")
    };
    let nodes = pattern.descendants_except(is_expression);
    nodes.filter(|node| matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern"))
}

fn read_assignment(node: Node) -> Option<Definition> {
    let (target, value) = (node.get_field("left")?, node.get_field("right")?);
    let is_variable = get_definition_kind(value) == DefinitionKind::Variable;
    if target.kind() == "identifier" {
        return (!is_variable).then(|| build_definition(target, node, value, Rank::Indirect));
    }
    let (object, name) = (target.get_field("object")?, target.get_field("property")?);
    let definition = build_definition(name, node, value, Rank::Direct);
    match object.text() {
        "module" if name.text() == "exports" => (value.kind() != "object").then(|| into_default_export(definition)),
        "exports" | "module.exports" => Some(into_export(definition)),
        "globalThis" | "global" | "window" => Some(Definition { rank: Rank::Indirect, ..definition }),
        "this" if node.scope().is_none() => Some(into_export(definition)),
        _ if is_variable => None,
        text => {
            let owner = if text == "this" { find_this_owner(node)? } else { text.trim_end_matches(".prototype") };
            Some(Definition { rank: Rank::Local, ..definition }.with_owner(Some(owner)))
        }
    }
}

/// The class, object or constructor function that `this` refers to at `node`.
pub fn find_this_owner(node: Node<'_>) -> Option<&str> {
    let scope = node.scopes().find(|scope| scope.kind() != "arrow_function")?;
    let parent = scope.parent()?;
    match (scope.kind(), parent.kind()) {
        ("method_definition", _) => get_container_name(parent),
        (_, "pair") => get_container_name(parent.parent()?),
        (_, "assignment_expression") => {
            Some(parent.get_field("left")?.get_field_text("object")?.trim_end_matches(".prototype"))
        }
        _ => scope.get_field_text("name").or_else(|| parent.get_field_text("name")),
    }
}

/// The name of the class or variable that holds `container`, a class body or an object literal.
fn get_container_name(container: Node<'_>) -> Option<&str> {
    let value = if container.kind() == "class_body" { container.parent()? } else { container };
    let parent_node = value.parent()?;
    let name = match parent_node.kind() {
        "variable_declarator" => parent_node.get_field("name"),
        "assignment_expression" => parent_node.get_field("left").map(|left| left.get_field("property").unwrap_or(left)),
        _ => None,
    };
    name.filter(|name| name.text() != "exports").or_else(|| value.get_field("name")).map(Node::text)
}

fn read_member(node: Node) -> Option<Definition> {
    let name = ["name", "property", "key"].into_iter().find_map(|field| node.get_field(field))?;
    let (container, value) = (node.parent()?, node.get_field("value").unwrap_or(node));
    let definition = build_definition(name, node, value, Rank::Local);
    let is_export_target = |parent_node: Node| {
        parent_node.kind() == "export_statement" || parent_node.get_field_text("left") == Some("module.exports")
    };
    if matches!(container.parent_kind(), "export_statement" | "assignment_expression")
        && container.parent().is_some_and(is_export_target)
    {
        return Some(into_export(definition));
    }
    let is_definition = definition.is_callable() || node.kind() == "field_definition";
    is_definition.then(|| definition.with_owner(Some(get_container_name(container).unwrap_or_default())))
}

fn read_module_statement(node: Node, outline: &mut Outline) {
    if let Some(keyword) = node.find_child("default")
        && let Some(value) = node.get_field("value").or_else(|| node.get_field("declaration"))
    {
        outline.definitions.push(into_default_export(build_definition(keyword, node, value, Rank::Indirect)));
    }
    let Some(module) = node.get_field("source").map(get_string_content) else { return };
    let is_reexport = node.kind() == "export_statement" && node.has_token("*");
    let binding = if is_reexport { ImportBinding::Wildcard } else { ImportBinding::None };
    outline.imports.push(build_import(node, module, &[], binding));
    for item in node.descendants() {
        let (member, name) = match (item.kind(), item.parent_kind()) {
            ("import_specifier", _) => {
                (item.get_field_text("name"), item.get_field("alias").or(item.get_field("name")))
            }
            ("export_specifier", _) => (item.get_field_text("name"), item.get_field("name")),
            ("identifier", "import_clause" | "namespace_import") => (None, Some(item)),
            _ => continue,
        };
        let binding = name.map_or(ImportBinding::None, |name| ImportBinding::Name(name.text().to_owned()));
        outline.imports.push(build_import(node, module, member.as_slice(), binding));
    }
}

fn get_string_content(string: Node<'_>) -> &str {
    string.text().trim_matches(['"', '\'', '`'])
}

/// The module that a call of `require` or `import` names.
fn get_required_module(call: Node<'_>) -> Option<&str> {
    call.get_field_text("function").filter(|name| matches!(*name, "require" | "import"))?;
    let argument = call.get_field("arguments")?.named_children().next()?;
    argument.kind().ends_with("string").then(|| get_string_content(argument))
}

/// The module and the members in a value such as `require("fs").promises`.
pub fn parse_require_expression(mut value: Node<'_>) -> Option<(&str, Vec<&str>)> {
    let mut members = Vec::new();
    loop {
        value = match value.kind() {
            "await_expression" | "parenthesized_expression" => value.named_children().next()?,
            "member_expression" => {
                members.push(value.get_field_text("property")?);
                value.get_field("object")?
            }
            _ => {
                members.reverse();
                return Some((get_required_module(value)?, members));
            }
        };
    }
}

fn build_import(node: Node, module: &str, members: &[&str], binding: ImportBinding) -> Import {
    let name = [".js", ".mjs", ".cjs"].iter().find_map(|extension| module.strip_suffix(extension)).unwrap_or(module);
    let components = name.trim_start_matches("node:").split('/').filter(|component| !matches!(*component, "." | ".."));
    let path: Vec<_> = components.chain(members.iter().copied()).collect();
    Import { is_relative: module.starts_with('.'), ..Import::new(node, &path, binding) }
}

fn is_throw_only(body: Node) -> bool {
    let is_directive = |statement: &Node| statement.named_children().all(|child| child.kind() == "string");
    let mut statements = body
        .named_children()
        .filter(|statement| statement.kind() != "expression_statement" || !is_directive(statement));
    let (Some(statement), None) = (statements.next(), statements.next()) else { return false };
    statement.kind() == "throw_statement"
        || ["assert(false", "assert.fail("].iter().any(|prefix| statement.text().starts_with(prefix))
}
