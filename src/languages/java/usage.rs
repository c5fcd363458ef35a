//! The references, bindings and constructs in a Java syntax tree.

use super::outline::{get_type_name, has_modifier};
use crate::model::Construct;
use crate::source::{Access, Field, Linkage, MemberSyntax, Node, Receiver, Semantics, Usage, split_qualified_name};

pub static SEMANTICS: Semantics = Semantics {
    collect_usage,
    linkage: Linkage::Classes,
    has_implicit_this: true,
    has_function_values: false,
    constructor_names: "",
    builtin_types: "String StringBuilder StringBuffer List ArrayList LinkedList Map HashMap TreeMap LinkedHashMap Set \
                    HashSet TreeSet LinkedHashSet Deque ArrayDeque Queue PriorityQueue Stack Vector Collection Stream \
                    IntStream BigInteger BigDecimal Scanner Random",
    builtin_names: "Boolean Byte CharSequence Character Comparable Double Enum Error Exception Float IO Integer Iterable \
                    Long Math Number Object Runnable Short String StringBuffer StringBuilder System Thread Throwable \
                    ArithmeticException IllegalArgumentException IllegalStateException IndexOutOfBoundsException \
                    NullPointerException NumberFormatException RuntimeException UnsupportedOperationException java var",
    prelude: &["java", "lang"],
    library_roots: "java javax",
    module_exports: &[
        (
            "java.util",
            "ArrayDeque ArrayList Arrays BitSet Calendar Collection Collections Comparator Date Deque EmptyStackException \
             EnumMap EnumSet HashMap HashSet Hashtable InputMismatchException Iterator LinkedHashMap LinkedHashSet \
             LinkedList List ListIterator Locale Map NavigableMap NavigableSet NoSuchElementException Objects Optional \
             OptionalDouble OptionalInt PriorityQueue Queue Random Scanner Set SortedMap SortedSet Stack StringJoiner \
             StringTokenizer TreeMap TreeSet UUID Vector",
        ),
        ("java.util.stream", "FileCollector Collectors DoubleStream IntStream LongStream Stream StreamSupport"),
        ("java.util.regex", "MatchResult Matcher Pattern PatternSyntaxException"),
        ("java.math", "BigDecimal BigInteger MathContext RoundingMode"),
    ],
    split_module_name: split_qualified_name,
};

const FIELD_SYNTAX: MemberSyntax = MemberSyntax { kind: "field_access", object_field: "object", member_field: "field" };

fn collect_usage(root: Node<'_>) -> Usage<'_> {
    let mut usage = Usage::default();
    let is_skipped = |node: Node| {
        matches!(node.kind(), "import_declaration" | "package_declaration" | "annotation" | "marker_annotation")
    };
    for node in root.descendants_except(is_skipped) {
        match node.kind() {
            "for_statement" | "enhanced_for_statement" | "while_statement" | "do_statement" => {
                usage.constructs.push((node, Construct::Loop));
            }
            "method_invocation" => {
                let (receiver, mut path) = node.get_field("object").map_or((Receiver::None, Vec::new()), split_object);
                path.extend(node.get_field_text("name"));
                usage.add_reference(node.get_field("name").unwrap_or(node), receiver, path, get_call_access(node));
            }
            "method_reference" => {
                let (Some(object), Some(name)) = (node.children().next(), node.children().last()) else { continue };
                let (receiver, mut path) = split_object(object);
                path.extend(Some(name.text()).filter(|name| *name != "new"));
                usage.add_reference(node, receiver, path, Access::Call(None));
            }
            "object_creation_expression" => {
                let path = node.get_field("type").map(split_type).unwrap_or_default();
                usage.add_reference(node, Receiver::None, path, get_call_access(node));
            }
            "type_identifier" if node.parent_kind() == "type_parameter" => usage.add_binding(node, None, None),
            "type_identifier" | "scoped_type_identifier" if node.parent_kind() != "scoped_type_identifier" => {
                usage.add_reference(node, Receiver::None, split_type(node), Access::NonCallUse);
            }
            "identifier" if is_variable_name(node) => add_variable(node, &mut usage),
            "identifier" | "field_access" => {
                let is_name_component = FIELD_SYNTAX.is_inside_chain(node)
                    || matches!(node.parent_kind(), "method_invocation" | "method_reference");
                if !is_name_component && node.field_name() != "name" {
                    let (receiver, path) = split_object(node);
                    usage.add_reference(node, receiver, path, Access::NonCallUse);
                }
            }
            _ => {}
        }
    }
    usage
}

fn get_call_access(call: Node) -> Access {
    Access::Call(call.get_field("arguments").map(|arguments| arguments.named_children().count()))
}

fn split_type(ty: Node<'_>) -> Vec<&str> {
    let nodes = ty.descendants_except(|node| node.kind() == "type_arguments");
    nodes.filter(|node| node.kind() == "type_identifier").map(Node::text).collect()
}

fn split_object(object: Node<'_>) -> (Receiver<'_>, Vec<&str>) {
    let (base, mut path) = FIELD_SYNTAX.split_chain(object);
    let receiver = match base.kind() {
        "this" => Receiver::This,
        "super" => Receiver::Super,
        "identifier" => {
            path.insert(0, base.text());
            Receiver::None
        }
        _ => Receiver::Expression(infer_type(base)),
    };
    (receiver, path)
}

fn infer_type(value: Node<'_>) -> Option<&str> {
    match value.kind() {
        "string_literal" => Some("String"),
        "object_creation_expression" => value.get_field("type").map(get_type_name),
        _ => None,
    }
}

fn is_variable_name(name: Node) -> bool {
    match name.parent_kind() {
        "inferred_parameters" | "type_pattern" | "record_pattern_component" => true,
        "lambda_expression" => name.field_name() == "parameters",
        "variable_declarator"
        | "formal_parameter"
        | "catch_formal_parameter"
        | "enhanced_for_statement"
        | "resource"
        | "instanceof_expression"
        | "enum_constant" => name.field_name() == "name",
        _ => false,
    }
}

fn add_variable<'a>(name: Node<'a>, usage: &mut Usage<'a>) {
    let Some(declarator) = name.parent() else { return };
    let declaration = declarator.parent().filter(|_| declarator.kind() == "variable_declarator").unwrap_or(declarator);
    let declared_type = declaration.get_field("type").map(get_type_name).filter(|name| *name != "var");
    let type_name = declared_type.or_else(|| infer_type(declarator.get_field("value")?));
    if matches!(declaration.kind(), "field_declaration" | "constant_declaration") {
        let is_constant = has_modifier(declaration, "static") && has_modifier(declaration, "final");
        let is_public =
            declaration.kind() == "field_declaration" && has_modifier(declaration, "public") && !is_constant;
        let owner = name.scope().and_then(|class| class.get_field_text("name")).unwrap_or_default();
        usage.fields.push(Field { name, owner, is_public, type_name });
    } else {
        usage.add_binding(name, None, type_name);
    }
}
