//! The references, bindings and constructs in a Rust syntax tree.

use std::collections::HashSet;

use super::outline::{get_type_name, is_test_item, split_path};
use crate::model::Construct;
use crate::source::{Access, Field, Linkage, MemberSyntax, Node, Receiver, Semantics, Usage, split_qualified_name};

pub static SEMANTICS: Semantics = Semantics {
    collect_usage,
    linkage: Linkage::Modules,
    has_implicit_this: false,
    has_function_values: true,
    constructor_names: "",
    builtin_types: "Vec VecDeque String str slice HashMap HashSet BTreeMap BTreeSet BinaryHeap LinkedList Option Result \
                    Iterator char i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64",
    builtin_names: "Box Clone Copy Default Eq Err Fn FnMut From Into IntoIterator Iterator None Ok Option Ord PartialEq \
                    PartialOrd Result Some String Vec assert assert_eq core drop format matches panic print println std \
                    todo unreachable vec write writeln",
    prelude: &["std"],
    library_roots: "std core alloc",
    module_exports: &[
        ("std.cmp", "Ordering Reverse max max_by max_by_key min min_by min_by_key"),
        ("std.collections", "BTreeMap BTreeSet BinaryHeap HashMap HashSet LinkedList VecDeque btree_map hash_map"),
    ],
    split_module_name: split_qualified_name,
};

const FIELD_SYNTAX: MemberSyntax =
    MemberSyntax { kind: "field_expression", object_field: "value", member_field: "field" };
/// Bounds the length of a path in a macro's arguments.
const MAX_PATH_TOKENS: usize = 32;

fn collect_usage(root: Node<'_>) -> Usage<'_> {
    let (mut usage, mut bound_indices) = (Usage::default(), HashSet::new());
    let is_skipped = |node: Node| {
        matches!(node.kind(), "use_declaration" | "attribute_item" | "inner_attribute_item" | "lifetime" | "label")
            || node.kind() == "token_tree_pattern"
            || is_test_item(node)
    };
    for node in root.descendants_except(is_skipped) {
        if node.field_name() == "pattern" || node.kind() == "closure_parameters" {
            let declaration = node.parent().filter(|parent| matches!(parent.kind(), "let_declaration" | "parameter"));
            let type_name = declaration.filter(|_| node.kind() == "identifier").and_then(get_declared_type);
            let assignment = declaration.filter(|parent| parent.kind() == "let_declaration");
            for name in list_bound_names(node).filter(|name| bound_indices.insert(name.index())) {
                usage.add_binding(name, assignment, type_name);
            }
        }
        match node.kind() {
            _ if node.parent_kind().starts_with("token_") => read_macro_token(node, &mut usage),
            "for_expression" | "while_expression" | "loop_expression" => usage.constructs.push((node, Construct::Loop)),
            "field_declaration" | "ordered_field_declaration_list" => usage.fields.extend(read_field(node)),
            "identifier" | "type_identifier" | "scoped_identifier" | "scoped_type_identifier" | "field_expression" => {
                let is_name_component = FIELD_SYNTAX.is_inside_chain(node) || node.parent_kind().starts_with("scoped_");
                let is_declared_name = node.field_name() == "name" && node.parent_kind() != "struct_expression";
                if !is_name_component && !is_declared_name && !bound_indices.contains(&node.index()) {
                    add_reference(node, &mut usage);
                }
            }
            _ => {}
        }
    }
    usage
}

/// Nested `pattern` fields are left to their own visits, which keeps the work linear.
fn list_bound_names(pattern: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let nodes = pattern.descendants_except(move |node| {
        let is_nested = node.field_name() == "pattern" && node.index() != pattern.index();
        is_nested || matches!(node.field_name(), "type" | "condition") || node.kind() == "scoped_identifier"
    });
    let names = nodes.filter(|node| matches!(node.kind(), "identifier" | "shorthand_field_identifier"));
    names.filter(|name| !name.text().starts_with(char::is_uppercase))
}

fn get_declared_type(declaration: Node<'_>) -> Option<&str> {
    declaration.get_field("type").map(get_type_name).or_else(|| {
        let value = declaration.get_field("value")?;
        match value.kind() {
            "macro_invocation" => (value.get_field_text("macro")? == "vec").then_some("Vec"),
            "struct_expression" => value.get_field("name").map(get_type_name),
            "call_expression" => {
                let function = value.get_field("function").filter(|function| function.kind() == "scoped_identifier")?;
                if let [.., ty, "new" | "from" | "default" | "with_capacity"] = split_path(function)[..] {
                    Some(ty)
                } else {
                    None
                }
            }
            _ => None,
        }
    })
}

fn read_field(node: Node<'_>) -> Option<Field<'_>> {
    let item = node.ancestors().take(2).find(|item| item.kind() == "struct_item")?;
    let visibility = node.find_child("visibility_modifier");
    Some(Field {
        name: node.get_field("name").or(visibility)?,
        owner: item.get_field_text("name")?,
        is_public: visibility.is_some(),
        type_name: node.get_field("type").map(get_type_name),
    })
}

fn add_reference<'a>(node: Node<'a>, usage: &mut Usage<'a>) {
    let (base, members) = FIELD_SYNTAX.split_chain(node);
    let (receiver, path) = match base.kind() {
        "self" => (Receiver::This, members),
        kind if kind.ends_with("identifier") => split_receiver([split_path(base), members].concat()),
        _ => (Receiver::Expression(None), members),
    };
    let outer_node = node.parent().filter(|parent| parent.kind() == "generic_function").unwrap_or(node);
    let access = match outer_node.parent_kind() {
        "call_expression" | "macro_invocation" => Access::Call(None),
        _ if node.kind() == "field_expression" || node.kind().ends_with("type_identifier") => Access::NonCallUse,
        "arguments" => Access::Argument,
        _ => Access::Value,
    };
    // A chain of method calls spans lines, and the violation is on that of the method's name.
    usage.add_reference(node.get_field("field").unwrap_or(node), receiver, path, access);
}

fn split_receiver(path: Vec<&str>) -> (Receiver<'_>, Vec<&str>) {
    if path.first() == Some(&"Self") { (Receiver::This, path[1..].to_vec()) } else { (Receiver::None, path) }
}

/// A macro's arguments are only tokens, in which calls and loops are recognized by adjacent tokens.
fn read_macro_token<'a>(token: Node<'a>, usage: &mut Usage<'a>) {
    let get_text = |node: Option<Node<'a>>| node.map_or("", Node::text);
    let is_name = |node: Node| matches!(node.kind(), "identifier" | "primitive_type" | "self" | "crate" | "super");
    let (previous_token, next_token) = (token.previous_sibling(), token.next_sibling());
    let is_impl_for =
        previous_token.is_some_and(|previous_token| is_name(previous_token) || previous_token.text() == ">");
    if matches!(token.text(), "while" | "loop") || (token.text() == "for" && !is_impl_for) {
        usage.constructs.push((token, Construct::Loop));
    }
    let following_texts: Vec<_> =
        std::iter::successors(next_token, |node| node.next_sibling()).take(2).map(Node::text).collect();
    let has_turbofish = matches!(following_texts[..], ["::", "<", ..] | ["::<", ..]);
    if token.kind() != "identifier" || (matches!(get_text(next_token), "::" | ".") && !has_turbofish) {
        return;
    }
    let is_call = has_turbofish
        || get_text(next_token).starts_with('(')
        || (get_text(next_token) == "!" && following_texts.len() > 1);
    let (mut path, mut first_token, mut receiver) = (vec![token.text()], token, Receiver::None);
    while let Some(separator) = first_token.previous_sibling().filter(|node| matches!(node.text(), "::" | ".")) {
        match separator.previous_sibling().filter(|name| is_name(*name) && path.len() < MAX_PATH_TOKENS) {
            Some(name) if name.text() == "Self" || (name.text(), separator.text()) == ("self", ".") => {
                receiver = Receiver::This
            }
            Some(name) => {
                path.insert(0, name.text());
                first_token = name;
                continue;
            }
            None => receiver = Receiver::Expression(None),
        }
        break;
    }
    // A bare name may be a closure's parameter, which is not recognized here.
    let is_qualified = get_text(previous_token) == "::";
    let access = if is_call {
        Access::Call(None)
    } else if is_qualified {
        Access::Argument
    } else {
        Access::NonCallUse
    };
    usage.add_reference(token, receiver, path, access);
}
