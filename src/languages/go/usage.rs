//! The references, bindings and constructs in a Go syntax tree.

use crate::model::Construct;
use crate::source::{Access, Field, Linkage, MemberSyntax, Node, Receiver, Semantics, Usage, split_qualified_name};

/// The first components of the standard library's import paths.
pub const LIBRARY_ROOTS: &str = "archive bufio bytes cmp compress container context crypto database debug embed encoding \
                                 errors expvar flag fmt go hash html image index io iter log maps math mime net os path \
                                 plugin reflect regexp runtime slices sort strconv strings structs sync syscall testing \
                                 text time unicode unique unsafe weak";

pub static SEMANTICS: Semantics = Semantics {
    collect_usage,
    linkage: Linkage::Package,
    has_implicit_this: false,
    has_function_values: true,
    constructor_names: "",
    builtin_types: "Builder Buffer Reader Writer Scanner Mutex WaitGroup Regexp",
    builtin_names: "any append bool byte cap clear close comparable copy delete error float32 float64 int int8 int16 int32 \
                    int64 len make max min new panic print println recover rune string uint uint8 uint16 uint32 uint64",
    prelude: &[],
    library_roots: LIBRARY_ROOTS,
    module_exports: &[],
    split_module_name: split_qualified_name,
};

const FIELD_SYNTAX: MemberSyntax =
    MemberSyntax { kind: "selector_expression", object_field: "operand", member_field: "field" };

fn collect_usage(root: Node<'_>) -> Usage<'_> {
    let mut usage = Usage::default();
    for node in root.descendants_except(|node| matches!(node.kind(), "import_declaration" | "package_clause")) {
        match node.kind() {
            "for_statement" => usage.constructs.push((node, Construct::Loop)),
            "goto_statement" => usage.constructs.push((node, Construct::Goto)),
            "call_expression" if is_closure_recursion(node) => usage.constructs.push((node, Construct::Recursion)),
            "field_declaration" => {
                let owner = node.scope().and_then(|scope| scope.get_field_text("name")).unwrap_or_default();
                let type_name = node.get_field("type").and_then(get_type_name);
                usage.fields.extend(node.list_fields("name").map(|name| Field {
                    name,
                    owner,
                    is_public: name.text().starts_with(char::is_uppercase),
                    type_name,
                }));
            }
            "qualified_type" => {
                let path = node.named_children().map(Node::text).collect();
                usage.add_reference(node, Receiver::None, path, Access::NonCallUse);
            }
            "type_identifier" if node.field_name() != "name" => {
                usage.add_reference(node, Receiver::None, vec![node.text()], Access::NonCallUse);
            }
            "identifier" if node.field_name() == "name" => {
                let declaration = node.parent().filter(|parent| parent.kind() != "function_declaration");
                if let Some(declaration) = declaration.filter(|_| node.scope().is_some()) {
                    let assignment = Some(declaration).filter(|declaration| declaration.kind().ends_with("_spec"));
                    usage.add_binding(node, assignment, declaration.get_field("type").and_then(get_type_name));
                }
            }
            "identifier" if let Some(declaration) = find_short_declaration(node) => {
                let value = declaration.get_field("right").and_then(|values| values.named_children().next());
                let literal = value.map(|value| value.get_field("operand").unwrap_or(value));
                let literal = literal.filter(|literal| literal.kind() == "composite_literal");
                let type_name = literal.and_then(|literal| get_type_name(literal.get_field("type")?));
                let assignment = declaration.get_field("right").or(declaration.get_field("value"));
                usage.add_binding(node, assignment, type_name);
            }
            "identifier" | "selector_expression" if !FIELD_SYNTAX.is_inside_chain(node) => {
                let (base, mut path) = FIELD_SYNTAX.split_chain(node);
                let receiver = if base.kind() == "identifier" { Receiver::None } else { Receiver::Expression(None) };
                path.splice(..0, (receiver == Receiver::None).then(|| base.text()));
                usage.add_reference(node, receiver, path, get_access(node));
            }
            _ => {}
        }
    }
    usage
}

/// The statement or clause that declares `name` with `:=`.
fn find_short_declaration(name: Node<'_>) -> Option<Node<'_>> {
    let names = name.parent().filter(|names| matches!(names.field_name(), "left" | "alias"))?;
    names.parent().filter(|declaration| names.kind() == "expression_list" && declaration.has_token(":="))
}

fn get_access(node: Node) -> Access {
    match (node.field_name(), node.parent_kind()) {
        ("function", _) => Access::Call(None),
        (_, "argument_list") => Access::Argument,
        _ => Access::Value,
    }
}

/// Whether `call` is inside a function literal that is assigned to its callee, as in `visit = func() { visit() }`.
fn is_closure_recursion(call: Node) -> bool {
    let literals = call.scopes().filter(|scope| scope.kind() == "func_literal");
    let mut assignments = literals.filter_map(|literal| literal.parent()?.parent());
    assignments.any(|assignment| {
        assignment.kind() == "assignment_statement"
            && assignment.get_field_text("left") == call.get_field_text("function")
    })
}

/// The name of a named type, or of the one that it points to, without a package or arguments.
pub fn get_type_name(ty: Node<'_>) -> Option<&str> {
    match ty.kind() {
        "type_identifier" => Some(ty.text()),
        "qualified_type" => ty.get_field_text("name"),
        "pointer_type" | "generic_type" | "parenthesized_type" => get_type_name(ty.named_children().next()?),
        _ => None,
    }
}
