//! The references, bindings and constructs in a Python syntax tree.

use std::collections::HashSet;

use super::outline::{get_imported_module, is_docstring, list_bound_names};
use crate::model::Construct;
use crate::source::{
    Access, Binding, Field, Linkage, MemberSyntax, Node, Receiver, Semantics, Usage, split_qualified_name,
};

pub static SEMANTICS: Semantics = Semantics {
    collect_usage,
    linkage: Linkage::Modules,
    has_implicit_this: false,
    has_function_values: true,
    constructor_names: "__init__ __new__ __post_init__ __call__",
    builtin_types: "list str dict set frozenset tuple bytes bytearray int float deque defaultdict Counter OrderedDict",
    builtin_names: "abs all any ascii bin bool bytearray bytes callable chr classmethod complex dict divmod enumerate \
                    eval exec exit filter float format frozenset getattr globals hasattr hash hex id input int \
                    isinstance issubclass iter len list locals map max min next object oct open ord pow print property \
                    quit range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars \
                    zip __name__ NotImplemented ArithmeticError AssertionError AttributeError EOFError Exception \
                    FileNotFoundError IndexError KeyError NotImplementedError OSError OverflowError RuntimeError \
                    StopIteration TypeError ValueError ZeroDivisionError",
    prelude: &["builtins"],
    library_roots: "",
    module_exports: &[
        ("bisect", "bisect bisect_left bisect_right insort insort_left insort_right"),
        ("collections", "ChainMap Counter OrderedDict UserDict UserList UserString defaultdict deque namedtuple"),
        ("functools", "cache cached_property cmp_to_key lru_cache partial reduce singledispatch total_ordering wraps"),
        ("heapq", "heapify heappop heappush heappushpop heapreplace merge nlargest nsmallest"),
        (
            "itertools",
            "accumulate batched chain combinations combinations_with_replacement compress count cycle dropwhile \
             filterfalse groupby islice pairwise permutations product repeat starmap takewhile tee zip_longest",
        ),
        (
            "math",
            "acos asin atan atan2 cbrt ceil comb copysign cos cosh degrees dist e exp fabs factorial floor fmod fsum gcd \
             hypot inf isclose isfinite isinf isnan isqrt lcm log log10 log2 modf nan perm pi prod radians sin sinh sqrt \
             tan tanh tau trunc",
        ),
        ("random", "Random choice choices gauss getrandbits randint random randrange sample seed shuffle uniform"),
        ("typing", "Any Callable Dict Generic Iterable Iterator List Optional Sequence Set Tuple TypeVar Union"),
    ],
    split_module_name: split_qualified_name,
};

const ATTRIBUTE_SYNTAX: MemberSyntax =
    MemberSyntax { kind: "attribute", object_field: "object", member_field: "attribute" };
/// Objects whose `min` and `max` are constants.
const MIN_MAX_OWNERS: [&str; 5] = ["float_info", "datetime", "date", "time", "timedelta"];

fn collect_usage(root: Node<'_>) -> Usage<'_> {
    let mut usage = Usage::default();
    let (mut bound_indices, mut annotation_end_index) = (HashSet::new(), 0);
    for node in root.descendants_except(|node| node.kind().contains("import")).filter(|node| node.is_named()) {
        let (names, assignment, type_name) = read_bindings(node);
        for name in names {
            bound_indices.insert(name.index());
            usage.add_binding(name, assignment, type_name);
        }
        match node.kind() {
            "for_statement" | "while_statement" => usage.constructs.push((node, Construct::Loop)),
            "for_in_clause" => usage.constructs.push((node, Construct::Comprehension)),
            "global_statement" => {
                usage.constructs.push((node, Construct::Global));
                let names = node.named_children().map(Node::text);
                usage.bindings.extend(names.map(|name| Binding {
                    name,
                    scope: None,
                    assignment_range: 0..0,
                    type_name: None,
                }));
            }
            "call" => {
                usage.add_self_application(node);
                add_getattr_reference(node, &mut usage);
            }
            "assignment" => read_fields(node, &mut usage),
            "type" => annotation_end_index = annotation_end_index.max(node.index_range().end),
            "identifier" | "attribute" => {
                let is_name_field_or_chain_part = node.field_name() == "name" || ATTRIBUTE_SYNTAX.is_inside_chain(node);
                if !is_name_field_or_chain_part && !bound_indices.contains(&node.index()) {
                    add_reference(node, node.index() < annotation_end_index, &mut usage);
                }
            }
            _ => {}
        }
    }
    let statements = root.named_children().filter(|statement| !is_declaration(*statement, 0));
    usage.constructs.extend(statements.map(|statement| (statement, Construct::TopLevelCode)));
    usage
}

/// Whether a top-level statement is the main guard, or only defines, imports or sets constants.
fn is_declaration(statement: Node, depth: usize) -> bool {
    const MAX_DEPTH: usize = 8;
    match statement.kind() {
        "if_statement" if statement.get_field("condition").is_some_and(|condition| condition.has_token("__name__")) => {
            true
        }
        "if_statement" | "try_statement" if depth < MAX_DEPTH => {
            let parts = statement.children().flat_map(|child| child.find_child("block").or(Some(child)));
            let mut statements = parts.filter(|part| part.kind() == "block").flat_map(Node::named_children);
            !statement
                .get_field("condition")
                .is_some_and(|condition| list_callees(condition).any(|name| name == "input"))
                && statements.all(|statement| is_declaration(statement, depth + 1))
        }
        "expression_statement" => {
            is_docstring(statement) || statement.find_child("assignment").is_some_and(is_constant)
        }
        kind => {
            kind.ends_with("_definition")
                || kind.contains("import")
                || matches!(kind, "pass_statement" | "type_alias_statement")
        }
    }
}

/// A computed value is a constant only under a capitalised name, and never if it is read from the user.
fn is_constant(assignment: Node) -> bool {
    let is_capitalised = |name: Node| name.text().trim_start_matches('_').starts_with(char::is_uppercase);
    assignment.get_field("left").is_some_and(|target| {
        let mut names = list_bound_names(target).peekable();
        let (has_names, is_constant_name) = (names.peek().is_some(), names.all(is_capitalised));
        has_names && list_callees(assignment).all(|callee| is_constant_name && callee != "input")
    })
}

/// The functions that evaluating `node` calls.
fn list_callees(node: Node<'_>) -> impl Iterator<Item = &str> {
    node.descendants_except(|node| node.kind() == "lambda").filter_map(|call| call.get_field_text("function"))
}

/// The names that `node` binds, the assignment that they follow, and their type.
fn read_bindings(node: Node<'_>) -> (Vec<Node<'_>>, Option<Node<'_>>, Option<&str>) {
    let (target, assignment) = match node.kind() {
        "assignment" => (node.get_field("left"), Some(node)),
        "named_expression" => (node.get_field("name"), Some(node)),
        "for_statement" | "for_in_clause" => (node.get_field("left"), None),
        "as_pattern_target" | "splat_pattern" => (Some(node), None),
        "dotted_name" | "as_pattern" if matches!(node.parent_kind(), "case_pattern" | "keyword_pattern") => {
            (node.children().last(), None)
        }
        _ if matches!(node.parent_kind(), "parameters" | "lambda_parameters") => {
            (if node.kind().ends_with("_parameter") { node.children().next() } else { Some(node) }, None)
        }
        _ => (None, None),
    };
    let is_identifier_target =
        target.is_some_and(|target| target.kind() == "identifier") && !node.kind().starts_with("for_");
    let type_name = if is_identifier_target { get_assigned_type(node) } else { None };
    (target.into_iter().flat_map(list_bound_names).collect(), assignment, type_name)
}

fn get_assigned_type(assignment: Node<'_>) -> Option<&str> {
    let annotated_type = assignment.get_field("type").and_then(|ty| ty.tokens().next()).map(|name| match name.text() {
        "List" => "list",
        name => name,
    });
    annotated_type.or_else(|| infer_type(assignment.get_field("right")?))
}

fn infer_type(value: Node<'_>) -> Option<&str> {
    match value.kind() {
        "list" | "list_comprehension" => Some("list"),
        "dictionary" | "dictionary_comprehension" => Some("dict"),
        "set" | "set_comprehension" => Some("set"),
        "string" => Some("str"),
        "binary_operator" => value.get_field("left").filter(|left| left.kind() == "list").map(|_| "list"),
        "call" => {
            value.get_field("function").map(|function| function.get_field("attribute").unwrap_or(function).text())
        }
        _ => None,
    }
}

fn read_fields<'a>(assignment: Node<'a>, usage: &mut Usage<'a>) {
    let Some(class) = assignment.scopes().find(|scope| scope.kind() == "class_definition") else { return };
    let (Some(owner), Some(target)) = (class.get_field_text("name"), assignment.get_field("left")) else { return };
    let is_in_class_body = assignment.scope().is_some_and(|scope| scope.index() == class.index());
    for item in [target].into_iter().chain(target.children().filter(|_| target.kind().contains("pattern"))) {
        let name = match item.kind() {
            "identifier" if is_in_class_body => Some(item),
            "attribute" if item.get_field_text("object") == Some("self") => item.get_field("attribute"),
            _ => None,
        };
        usage.fields.extend(name.map(|name| Field {
            name,
            owner,
            // A name in capitals is a constant.
            is_public: !name.text().starts_with('_') && name.text().chars().any(char::is_lowercase),
            type_name: get_assigned_type(assignment).filter(|_| item.index() == target.index()),
        }));
    }
}

fn add_reference<'a>(node: Node<'a>, is_annotation: bool, usage: &mut Usage<'a>) {
    let (base, mut path) = ATTRIBUTE_SYNTAX.split_chain(node);
    let receiver = match base.text() {
        "self" | "cls" => Receiver::This,
        _ if base.kind() == "identifier" => {
            path.insert(0, base.text());
            Receiver::None
        }
        _ if let Some(module) = get_imported_module(base, &[]) => {
            path.splice(..0, module);
            Receiver::None
        }
        _ if infer_type(base) == Some("super") => Receiver::Super,
        _ => Receiver::Expression(infer_type(base)),
    };
    let is_min_max_constant = matches!(path[..], [.., owner, "min" | "max"] if MIN_MAX_OWNERS.contains(&owner));
    let access = match get_access(node) {
        Access::Argument | Access::Value if is_annotation || is_min_max_constant => Access::NonCallUse,
        access => access,
    };
    usage.add_reference(node, receiver, path, access);
}

/// `getattr(xs, "sort")` reads `xs.sort`.
fn add_getattr_reference<'a>(call: Node<'a>, usage: &mut Usage<'a>) -> Option<()> {
    call.get_field_text("function").filter(|name| *name == "getattr")?;
    let mut arguments = call.get_field("arguments")?.named_children();
    let (object, name) = (arguments.next()?, arguments.next()?.find_child("string_content")?.text());
    let (receiver, path) = match object.kind() {
        "identifier" => (Receiver::None, vec![object.text(), name]),
        _ => (Receiver::Expression(infer_type(object)), vec![name]),
    };
    usage.add_reference(call, receiver, path, get_access(call));
    Some(())
}

fn get_access(node: Node) -> Access {
    let outer_node =
        node.parent().filter(|parent| matches!(parent.kind(), "tuple" | "keyword_argument")).unwrap_or(node);
    let get_callee = || outer_node.parent()?.parent()?.get_field_text("function");
    match outer_node.parent_kind() {
        "call" | "decorator" => Access::Call(None),
        "argument_list" if matches!(get_callee(), None | Some("isinstance" | "issubclass")) => Access::NonCallUse,
        "argument_list" => Access::Argument,
        // A type is compared or subscripted, as in `type(x) == list` and `list[int]`.
        "comparison_operator" | "subscript" | "dotted_name" | "keyword_pattern" => Access::NonCallUse,
        _ => Access::Value,
    }
}
