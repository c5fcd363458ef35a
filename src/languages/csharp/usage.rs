//! The references, bindings and constructs in a C# syntax tree.

use crate::model::Construct;
use crate::source::{Access, Field, Linkage, Node, Receiver, Semantics, Usage, split_qualified_name};

pub static SEMANTICS: Semantics = Semantics {
    collect_usage,
    linkage: Linkage::Classes,
    has_implicit_this: true,
    has_function_values: true,
    constructor_names: "",
    builtin_types: "string String StringBuilder Array List IList LinkedList Dictionary IDictionary SortedDictionary \
                    HashSet SortedSet Queue PriorityQueue Stack IEnumerable BigInteger Random Regex",
    builtin_names: "Action ArgumentException ArgumentNullException ArgumentOutOfRangeException Array Char Console Convert \
                    DateTime Double Enum Environment Exception Func IComparable IEquatable Int32 Int64 \
                    InvalidOperationException Math NotImplementedException Object Random String System Tuple args bool \
                    char decimal double float int long nameof object string value var",
    prelude: &["System"],
    library_roots: "System",
    module_exports: &[
        (
            "System.Collections.Generic",
            "Comparer Dictionary HashSet ICollection IComparer IDictionary IEnumerable IEnumerator IList IReadOnlyList \
             ISet KeyValuePair LinkedList List PriorityQueue Queue SortedDictionary SortedList SortedSet Stack",
        ),
        ("System.IO", "Directory File FileStream Path StreamReader StreamWriter"),
        (
            "System.Linq",
            "Enumerable .Aggregate .All .Any .Average .Concat .Distinct .ElementAt .Except .First .FirstOrDefault .GroupBy \
             .Intersect .Last .LastOrDefault .Max .MaxBy .Min .MinBy .Order .OrderBy .OrderByDescending .OrderDescending \
             .Select .SelectMany .SequenceEqual .Skip .SkipWhile .Sum .Take .TakeWhile .ToDictionary .ToHashSet .ToList \
             .Union .Where .Zip",
        ),
        ("System.Numerics", "BigInteger Complex"),
        ("System.Text", "Encoding StringBuilder"),
        ("System.Text.RegularExpressions", "Match MatchCollection Regex RegexOptions"),
    ],
    split_module_name: split_qualified_name,
};

fn collect_usage(root: Node<'_>) -> Usage<'_> {
    let mut usage = Usage::default();
    for node in root.descendants_except(|node| matches!(node.kind(), "using_directive" | "attribute_list")) {
        match node.kind() {
            "for_statement" | "foreach_statement" | "while_statement" | "do_statement" => {
                usage.constructs.push((node, Construct::Loop));
            }
            "goto_statement" => usage.constructs.push((node, Construct::Goto)),
            "identifier" if is_variable_name(node) => add_variable(node, &mut usage),
            // An outer name stands for its components, and a declaration's name is no use.
            "identifier" | "generic_name" | "qualified_name" | "member_access_expression"
                if node.field_name() == "name"
                    || matches!(node.parent_kind(), "generic_name" | "qualified_name" | "member_access_expression") => {
            }
            "query_expression" => {
                usage.add_reference(node, Receiver::Expression(None), vec!["Select"], Access::Call(None))
            }
            "member_binding_expression" => {
                usage.add_reference(node, Receiver::Expression(None), split_name(node), get_access(node));
            }
            "identifier" | "generic_name" | "qualified_name" | "member_access_expression" => {
                let (receiver, path) = split_access(node);
                usage.add_reference(node, receiver, path, get_access(node));
            }
            _ => {}
        }
    }
    usage
}

fn get_access(node: Node) -> Access {
    let arguments = node.parent().and_then(|call| call.get_field("arguments"));
    let argument_count = arguments.map(|arguments| arguments.named_children().count());
    match (node.field_name(), node.parent_kind()) {
        ("function", _) | ("type", "object_creation_expression") => Access::Call(argument_count),
        ("type" | "returns", _) | (_, "type_argument_list" | "base_list") => Access::NonCallUse,
        (_, "argument") => Access::Argument,
        _ => Access::Value,
    }
}

fn split_access(mut node: Node<'_>) -> (Receiver<'_>, Vec<&str>) {
    let mut path = Vec::new();
    while let Some(object) = node.get_field("expression").filter(|_| node.kind() == "member_access_expression") {
        path.extend(node.get_field("name").into_iter().flat_map(split_name));
        node = object;
    }
    let receiver = match node.kind() {
        "this" => Receiver::This,
        "base" => Receiver::Super,
        "identifier" | "generic_name" | "qualified_name" | "predefined_type" => {
            path.extend(split_name(node).into_iter().rev());
            Receiver::None
        }
        _ => Receiver::Expression(infer_type(node)),
    };
    path.reverse();
    (receiver, path)
}

fn get_type_name(ty: Node<'_>) -> Option<&str> {
    if ty.kind() == "array_type" { Some("Array") } else { split_name(ty).pop() }
}

fn infer_type(value: Node<'_>) -> Option<&str> {
    match value.kind() {
        "string_literal" => Some("string"),
        "object_creation_expression" | "array_creation_expression" => get_type_name(value.get_field("type")?),
        _ => None,
    }
}

fn is_variable_name(name: Node) -> bool {
    match name.parent_kind() {
        "foreach_statement" => name.field_name() == "left",
        "variable_declarator"
        | "parameter"
        | "parameter_list"
        | "catch_declaration"
        | "declaration_expression"
        | "declaration_pattern"
        | "tuple_pattern"
        | "from_clause"
        | "type_parameter"
        | "property_declaration" => name.field_name() == "name",
        _ => false,
    }
}

fn add_variable<'a>(name: Node<'a>, usage: &mut Usage<'a>) {
    let Some(declarator) = name.parent() else { return };
    let declaration = declarator.parent().filter(|_| declarator.kind() == "variable_declarator").unwrap_or(declarator);
    let declared_type = declaration.get_field("type").and_then(get_type_name);
    let type_name = declared_type.or_else(|| infer_type(declarator.named_children().last()?));
    if let Some(field) = declaration.parent().filter(|parent| parent.kind() == "field_declaration") {
        let is_constant =
            has_modifier(field, "const") || ["static", "readonly"].iter().all(|word| has_modifier(field, word));
        let (owner, is_public) =
            (get_owner_name(field).unwrap_or_default(), has_modifier(field, "public") && !is_constant);
        usage.fields.push(Field { name, owner, is_public, type_name });
    } else if declarator.kind() == "property_declaration" {
        let owner = get_owner_name(declarator).unwrap_or_default();
        usage.fields.push(Field { name, owner, is_public: false, type_name });
    } else {
        usage.add_binding(name, None, type_name);
    }
}

/// The components of a name or of a named type, without type arguments.
pub fn split_name(name: Node<'_>) -> Vec<&str> {
    let nodes = name.descendants_except(|node| matches!(node.kind(), "type_argument_list" | "argument_list"));
    nodes.filter(|node| matches!(node.kind(), "identifier" | "predefined_type")).map(Node::text).collect()
}

pub fn is_type(node: Node) -> bool {
    let prefix = node.kind().strip_suffix("_declaration");
    matches!(prefix, Some("class" | "struct" | "interface" | "enum" | "record" | "delegate"))
}

pub fn has_modifier(declaration: Node, modifier: &str) -> bool {
    declaration.children().any(|child| child.kind() == "modifier" && child.text() == modifier)
}

pub fn get_owner_name(member: Node<'_>) -> Option<&str> {
    member.scope().filter(|scope| is_type(*scope))?.get_field_text("name")
}
