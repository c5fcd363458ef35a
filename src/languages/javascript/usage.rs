//! The references, bindings and constructs in a JavaScript syntax tree.

use std::collections::HashSet;

use super::outline::{find_this_owner, list_bound_names, parse_require_expression};
use crate::model::Construct;
use crate::source::{
    Access, Binding, Field, Linkage, MemberSyntax, Node, Receiver, Semantics, Usage, split_qualified_name,
};

pub static SEMANTICS: Semantics = Semantics {
    collect_usage,
    linkage: Linkage::RelativeModules,
    has_implicit_this: false,
    has_function_values: true,
    constructor_names: "constructor",
    builtin_types: "Array String Map Set WeakMap WeakSet RegExp Number",
    builtin_names: "",
    prelude: &["globalThis"],
    library_roots: "",
    module_exports: &[],
    split_module_name: |name| split_qualified_name(name.trim().trim_start_matches("node:").trim_end_matches(".js")),
};

const MEMBER_SYNTAX: MemberSyntax =
    MemberSyntax { kind: "member_expression", object_field: "object", member_field: "property" };

fn collect_usage(root: Node<'_>) -> Usage<'_> {
    let (mut usage, mut bound_indices) = (Usage::default(), HashSet::new());
    for node in root.descendants_except(|node| node.kind() == "import_statement").filter(|node| node.is_named()) {
        let pattern = match node.kind() {
            "variable_declarator" => node.get_field("name"),
            "for_in_statement" => node.get_field("kind").and_then(|_| node.get_field("left")),
            "formal_parameters" => Some(node),
            "arrow_function" | "catch_clause" => node.get_field("parameter"),
            _ => None,
        };
        let value = node.get_field("value").filter(|_| node.kind() == "variable_declarator");
        for name in pattern.into_iter().flat_map(list_bound_names) {
            bound_indices.insert(name.index());
            let is_identifier_pattern = name.parent_kind() == "variable_declarator";
            usage.add_binding(name, None, value.filter(|_| is_identifier_pattern).and_then(infer_type));
            // `const { max } = Math` reads `Math.max`.
            if let Some(object) = value.filter(|value| value.kind() == "identifier" && !is_identifier_pattern) {
                let key = name.parent().and_then(|pair| pair.get_field("key")).unwrap_or(name);
                usage.add_reference(name, Receiver::None, vec![object.text(), key.text()], Access::Value);
            }
        }
        // Assigning to an undeclared name makes it a global variable.
        let is_assignment = matches!(node.kind(), "assignment_expression" | "for_in_statement") && pattern.is_none();
        let assigned_names = node.get_field("left").filter(|_| is_assignment).into_iter().flat_map(list_bound_names);
        usage.bindings.extend(assigned_names.map(|name| Binding {
            name: name.text(),
            scope: None,
            assignment_range: 0..0,
            type_name: None,
        }));
        match node.kind() {
            "call_expression" => usage.add_self_application(node),
            "for_statement" | "for_in_statement" | "while_statement" | "do_statement" => {
                usage.constructs.push((node, Construct::Loop));
            }
            // `xs["sort"]()` calls `xs.sort`.
            "subscript_expression" if node.field_name() == "function" => {
                let name = node.get_field("index").and_then(|index| index.find_child("string_fragment"));
                usage.add_reference(
                    node,
                    Receiver::Expression(None),
                    Vec::from_iter(name.map(Node::text)),
                    Access::Call(None),
                );
            }
            "assignment_expression" | "field_definition" => usage.fields.extend(read_field(node)),
            "identifier" | "shorthand_property_identifier" | "member_expression" => {
                let is_declared_name_or_alias = node.field_name() == "alias"
                    || (node.field_name() == "name" && node.parent_kind() != "export_specifier");
                if !is_declared_name_or_alias
                    && !MEMBER_SYNTAX.is_inside_chain(node)
                    && !bound_indices.contains(&node.index())
                {
                    add_reference(node, &mut usage);
                }
            }
            _ => {}
        }
    }
    let statements = root.named_children().filter(|statement| !is_declaration(*statement));
    usage.constructs.extend(statements.map(|statement| (statement, Construct::TopLevelCode)));
    usage
}

/// Whether a top-level statement is the main guard, or only defines, imports, exports or sets constants.
fn is_declaration(statement: Node) -> bool {
    let is_constant = |name: Option<&str>, value: Node| {
        let mut nodes = value.descendants_except(|node| {
            node.kind().contains("function") || matches!(node.kind(), "class" | "method_definition")
        });
        name.is_some_and(|name| name.starts_with(char::is_uppercase))
            || !nodes.any(|node| node.kind() == "call_expression" && parse_require_expression(node).is_none())
    };
    let statement = statement.get_field("declaration").unwrap_or(statement);
    match (statement.kind(), statement.named_children().next()) {
        ("if_statement", Some(condition)) => {
            condition.descendants().any(|node| matches!(node.text(), "require.main" | "import.meta" | "typeof module"))
        }
        ("lexical_declaration" | "variable_declaration", _) => statement.named_children().all(|variable| {
            variable.get_field("value").is_none_or(|value| is_constant(variable.get_field_text("name"), value))
        }),
        ("expression_statement", Some(expression)) => match expression.get_field("right") {
            Some(value) if expression.kind() == "assignment_expression" => {
                is_constant(expression.get_field_text("left"), value)
            }
            _ => {
                expression.kind() == "string"
                    || is_namespace_call(expression)
                    || parse_require_expression(expression).is_some()
            }
        },
        (kind, _) => {
            kind.ends_with("_declaration")
                || matches!(kind, "import_statement" | "export_statement" | "empty_statement" | "hash_bang_line")
        }
    }
}

/// `(function (N) { … })(N || (N = {}))`, as a TypeScript enum or namespace becomes.
fn is_namespace_call(expression: Node) -> bool {
    expression.get_field_text("arguments").is_some_and(|arguments| arguments.ends_with("= {}))"))
}

fn infer_type(value: Node<'_>) -> Option<&str> {
    match value.kind() {
        "array" => Some("Array"),
        "string" | "template_string" => Some("String"),
        "regex" => Some("RegExp"),
        "new_expression" => value.get_field_text("constructor"),
        _ => None,
    }
}

/// Starts the string that ends a file transformed from TypeScript, and lists the fields that were declared private.
pub const PRIVATE_NAMES_PREFIX: &str = "kata private fields:";

fn is_declared_private(name: Node) -> bool {
    let last_line = name.ancestors().last().and_then(|root| root.text().trim_end().rsplit('\n').next());
    let names = last_line.and_then(|line| line.split_once(PRIVATE_NAMES_PREFIX));
    names.is_some_and(|(_, names)| names.split(' ').any(|private_name| private_name == name.text()))
}

fn read_field(node: Node<'_>) -> Option<Field<'_>> {
    let (name, owner, value) = match node.get_field("left") {
        Some(target) => {
            target.get_field("object").filter(|object| object.kind() == "this")?;
            (target.get_field("property")?, find_this_owner(node)?, node.get_field("right"))
        }
        None => (node.get_field("property")?, node.scope()?.get_field_text("name")?, node.get_field("value")),
    };
    // A name in capitals is a constant.
    let is_public = !name.text().starts_with(['_', '#'])
        && name.text().chars().any(char::is_lowercase)
        && !is_declared_private(name);
    Some(Field { name, owner, is_public, type_name: value.and_then(infer_type) })
}

fn add_reference<'a>(node: Node<'a>, usage: &mut Usage<'a>) {
    let (base, mut path) = MEMBER_SYNTAX.split_chain(node);
    let receiver = match base.kind() {
        "this" => Receiver::This,
        "super" => Receiver::Super,
        "identifier" | "shorthand_property_identifier" => {
            path.splice(..0, Some(base.text()).filter(|name| *name != "module"));
            Receiver::None
        }
        _ => Receiver::Expression(infer_type(base)),
    };
    let access = match (node.parent_kind(), node.field_name()) {
        ("call_expression", "function") | ("new_expression", "constructor") => Access::Call(None),
        ("arguments", _) => Access::Argument,
        ("assignment_expression" | "augmented_assignment_expression" | "for_in_statement", "left")
        | ("update_expression", _) => {
            if node.kind() == "identifier" {
                Access::Write
            } else {
                Access::NonCallUse
            }
        }
        ("binary_expression", _)
            if node.parent().is_some_and(|parent| parent.has_token("||") || parent.has_token("??")) =>
        {
            Access::Value
        }
        ("binary_expression" | "unary_expression" | "class_heritage", _) => Access::NonCallUse,
        _ => Access::Value,
    };
    if let [.., _, "call" | "apply" | "bind"] = path[..] {
        usage.add_reference(node, receiver, path[..path.len() - 1].to_vec(), access);
    }
    usage.add_reference(node, receiver, path, access);
}
