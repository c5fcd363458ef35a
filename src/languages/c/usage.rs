//! The references, bindings and constructs in a C or C++ syntax tree.

use std::collections::HashSet;

use super::headers::{HEADER_EXPORTS, normalize_header_name};
use super::outline::{find_class_name, find_declared_name, is_class, is_macro_block, split_name};
use crate::languages::pattern::Pattern;
use crate::model::Construct;
use crate::source::{Access, Field, Linkage, MemberSyntax, Node, Receiver, Semantics, Usage};

pub static SEMANTICS: Semantics = Semantics {
    collect_usage,
    linkage: Linkage::Declarations,
    has_implicit_this: true,
    has_function_values: true,
    constructor_names: "",
    builtin_types: "array deque forward_list list map multimap multiset optional priority_queue queue set stack string \
                    string_view unordered_map unordered_set vector",
    builtin_names: "",
    prelude: &["std"],
    library_roots: "",
    module_exports: HEADER_EXPORTS,
    split_module_name: normalize_header_name,
};

const FIELD_SYNTAX: MemberSyntax =
    MemberSyntax { kind: "field_expression", object_field: "argument", member_field: "field" };

fn collect_usage(root: Node<'_>) -> Usage<'_> {
    let (mut usage, mut declared_indices) = (Usage::default(), HashSet::new());
    let is_skipped =
        |node: Node| matches!(node.kind(), "using_declaration" | "namespace_alias_definition" | "preproc_params");
    for node in root.descendants_except(is_skipped) {
        for declarator in node.list_fields("declarator").filter(|_| !node.kind().ends_with("_declarator")) {
            let Some(name) = find_declared_name(declarator) else { continue };
            if is_macro_block(node) {
                usage.add_reference(name, Receiver::None, vec![name.text()], Access::Call(None));
            }
            declared_indices.extend(name.index_range());
            add_variable(node, name, &mut usage);
        }
        match node.kind() {
            "do_statement" if matches!(node.get_field_text("condition"), Some("(0)" | "(false)")) => {}
            "for_statement" | "for_range_loop" | "while_statement" | "do_statement" => {
                usage.constructs.push((node, Construct::Loop));
            }
            "call_expression" => usage.add_self_application(node),
            "goto_statement" => usage.constructs.push((node, Construct::Goto)),
            "lambda_capture_initializer" => {
                node.get_field("left").into_iter().for_each(|name| usage.add_binding(name, None, None))
            }
            "preproc_def" | "preproc_function_def" => read_macro(node, &mut usage),
            "field_declaration_list" => read_fields(node, &mut usage),
            "identifier" | "type_identifier" | "qualified_identifier" | "template_function" | "field_expression" => {
                let is_name_component = FIELD_SYNTAX.is_inside_chain(node)
                    || matches!(node.parent_kind(), "qualified_identifier" | "template_function");
                let is_template = node.parent().is_some_and(|parent| {
                    parent.kind() == "template_type" && parent.parent_kind() != "qualified_identifier"
                });
                if !is_name_component
                    && (node.field_name() != "name" || is_template)
                    && !declared_indices.contains(&node.index())
                {
                    add_reference(node, &mut usage);
                }
            }
            _ => {}
        }
    }
    usage
}

fn get_type_name(declaration: Node<'_>) -> Option<&str> {
    let ty = declaration.get_field("type")?;
    split_name(if is_class(ty) { ty.get_field("name")? } else { ty }).pop()
}

fn add_variable<'a>(declaration: Node<'a>, name: Node<'a>, usage: &mut Usage<'a>) {
    let is_local = declaration.scope().is_some_and(|scope| !is_class(scope));
    // Inside a function, `vector<int> xs(n);` parses as a prototype.
    let is_prototype = name.parent_kind() == "function_declarator"
        && (!is_local || declaration.get_field("type").is_none_or(|ty| ty.kind() == "primitive_type"));
    let is_unscoped_parameter = declaration.kind().ends_with("parameter_declaration") && !is_local;
    let is_member = !is_local && declaration.scope().is_some();
    if !is_prototype && !is_unscoped_parameter && !is_member && declaration.kind() != "type_definition" {
        for name in name.descendants().filter(|name| name.kind() == "identifier") {
            usage.add_binding(name, None, get_type_name(declaration));
        }
    }
}

fn read_fields<'a>(body: Node<'a>, usage: &mut Usage<'a>) {
    let Some(class) = body.parent() else { return };
    let owner = find_class_name(class).map_or("", Node::text);
    let mut is_public = class.kind() != "class_specifier";
    for member in body.children() {
        if member.kind() == "access_specifier" {
            is_public = member.text() == "public";
        }
        let is_constant = member.has_token("static") && (member.has_token("const") || member.has_token("constexpr"));
        let declarators = member.list_fields("declarator").filter(|_| member.kind() == "field_declaration");
        let names =
            declarators.filter_map(find_declared_name).filter(|name| name.parent_kind() != "function_declarator");
        let (is_public, type_name) = (is_public && !is_constant, get_type_name(member));
        usage.fields.extend(names.map(|name| Field { name, owner, is_public, type_name }));
    }
}

fn add_reference<'a>(node: Node<'a>, usage: &mut Usage<'a>) {
    let (base, mut members) = FIELD_SYNTAX.split_chain(node);
    members.iter_mut().for_each(|member| *member = member.split('<').next().unwrap_or_default());
    let (receiver, path) = match base.kind() {
        "this" => (Receiver::This, members),
        kind if kind.ends_with("identifier") || kind == "template_function" => {
            (Receiver::None, [split_name(base), members].concat())
        }
        _ => (Receiver::Expression(None), members),
    };
    let get_arguments = || node.parent()?.get_field("arguments");
    let access = match (node.parent_kind(), node.field_name()) {
        // `numeric_limits<int>::max()` is a constant.
        _ if path.contains(&"numeric_limits") => Access::NonCallUse,
        ("call_expression" | "new_expression", "function" | "type") => {
            Access::Call(get_arguments().map(|get_arguments| get_arguments.named_children().count()))
        }
        _ if matches!(node.kind(), "field_expression" | "type_identifier") => Access::NonCallUse,
        ("argument_list", _) => Access::Argument,
        ("init_declarator", "value") | ("assignment_expression", "right") | ("pointer_expression", _) => Access::Value,
        _ => Access::NonCallUse,
    };
    usage.add_reference(node, receiver, path, access);
}

/// The body of a macro is only text, in which calls and loops are recognized by adjacent tokens.
fn read_macro<'a>(definition: Node<'a>, usage: &mut Usage<'a>) {
    static TOKEN_PATTERN: Pattern =
        Pattern::new(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*|(\.|->)?\s*\b([A-Za-z_]\w*)\s*(\()?"#);
    let Some(body) = definition.get_field("value") else { return };
    let parameters = definition.get_field("parameters").into_iter().flat_map(Node::named_children);
    let parameters: HashSet<_> = parameters.map(Node::text).collect();
    for captures in TOKEN_PATTERN.get_regex().captures_iter(body.text().as_bytes()) {
        let Some(name) = captures.get(2).and_then(|name| body.text().get(name.range())) else { continue };
        let rest = body.text()[captures.get_match().end()..].trim_start();
        let receiver = if captures.get(1).is_some() { Receiver::Expression(None) } else { Receiver::None };
        match name {
            "while" if rest.starts_with("0)") || rest.starts_with("false)") => {}
            "for" | "while" => usage.constructs.push((body, Construct::Loop)),
            "goto" => usage.constructs.push((body, Construct::Goto)),
            _ if parameters.contains(name) => {}
            _ => {
                // An object-like macro may be another name for a function.
                let is_call = captures.get(3).is_some() || body.text().trim() == name;
                usage.add_reference(
                    body,
                    receiver,
                    vec![name],
                    if is_call { Access::Call(None) } else { Access::NonCallUse },
                );
            }
        }
    }
}
