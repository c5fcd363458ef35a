//! Choosing type arguments from the kata's types. The compiler infers every other conversion from a parameter's type.

use std::collections::HashMap;

use super::outline::get_type_name;
use super::types::{format_owned_type, format_symbol_type};
use crate::languages::pattern::Pattern;
use crate::model::{Symbol, SymbolKind, SymbolType, Type};
use crate::source::Node;
use crate::text::normalize_name;

const DYNAMIC_TYPE: &str = "::kata_worker::Dynamic";
/// The traits that [`DYNAMIC_TYPE`] implements.
const DYNAMIC_TRAITS: &str = "Clone Debug Default Display Eq Hash Ord PartialEq PartialOrd Sized ToString";

/// Replacements for generic parameters, by name.
pub type Substitution<'a> = HashMap<&'a str, String>;

/// The type, constant and lifetime parameters of `item`, each with its name.
pub fn list_generics(item: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    let parameters = item.get_field("type_parameters").into_iter().flat_map(Node::named_children);
    parameters.filter_map(|parameter| Some((parameter.get_field_text("name")?, parameter)))
}

/// Without a receiver.
pub fn list_parameter_types(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let parameters = function.get_field("parameters").into_iter().flat_map(Node::named_children);
    parameters
        .filter(|parameter| parameter.get_field_text("pattern") != Some("self"))
        .filter_map(|parameter| parameter.get_field("type"))
}

/// `nodes` on one line. Every lifetime of `substitution` is `'static`.
pub fn substitute_generics<'a>(nodes: impl IntoIterator<Item = Node<'a>>, substitution: &Substitution) -> String {
    let is_token =
        |node: &Node| node.kind() == "lifetime" || node.index_range().len() == 1 && node.parent_kind() != "lifetime";
    let tokens = nodes.into_iter().flat_map(Node::descendants).filter(is_token);
    let replace_token = |token: Node<'a>| match token.text() {
        "'_" => "'static",
        text => substitution.get(text).map_or(text, String::as_str),
    };
    tokens.map(replace_token).collect::<Vec<_>>().join(" ")
}

/// Replaces only the lifetimes of `item`.
pub fn bind_lifetimes(item: Node<'_>) -> Substitution<'_> {
    list_generics(item)
        .filter(|(name, _)| name.starts_with('\''))
        .map(|(name, _)| (name, "'static".to_owned()))
        .collect()
}

fn list_type_arguments(ty: Node<'_>) -> Vec<Node<'_>> {
    let arguments = ty.get_field("type_arguments").into_iter().flat_map(Node::named_children);
    arguments.filter(|argument| argument.kind() != "lifetime").collect()
}

/// Binds the generics of the `impl` block, given its type's arguments without lifetimes.
pub fn bind_impl<'a>(block: Node<'a>, class_arguments: &[String]) -> Substitution<'a> {
    let declared_type = block.get_field("type").map(list_type_arguments).unwrap_or_default();
    let bind_parameter = |(name, _): (&'a str, Node)| {
        let matching_pair =
            declared_type.iter().zip(class_arguments).find(|(declared_type, _)| declared_type.text() == name);
        (name, matching_pair.map_or("_", |(_, matching_pair)| matching_pair).to_owned())
    };
    list_generics(block).map(bind_parameter).chain(bind_lifetimes(block)).collect()
}

/// The symbols that a step uses to reach the member `name` of `owner`, which is empty for a free function.
pub fn list_member_uses<'a>(symbols: &'a [Symbol], owner: &str, name: &str) -> Vec<&'a Symbol> {
    let (owner, name) = (normalize_name(owner), normalize_name(name));
    let is_use = |symbol: &&Symbol| {
        let used_name =
            if symbol.kind == SymbolKind::Constructor { "new".to_owned() } else { normalize_name(&symbol.name) };
        used_name == name && symbol.owner.as_ref().is_none_or(|used_owner| normalize_name(used_owner) == owner)
    };
    symbols.iter().filter(is_use).collect()
}

/// The arguments, without lifetimes, for the generic type `class`, whose `impl` blocks are `blocks`.
pub fn infer_class_arguments(class: Node, blocks: &[Node], symbols: &[Symbol]) -> Vec<String> {
    let class_name = class.get_field_text("name").unwrap_or_default();
    let bounds =
        blocks.iter().chain([&class]).flat_map(|item| item.descendants()).filter(|node| node.kind() == "trait_bounds");
    let can_use_dynamic = bounds
        .flat_map(Node::descendants)
        .all(|node| node.kind() != "type_identifier" || DYNAMIC_TRAITS.split(' ').any(|name| name == node.text()));
    let infer_argument = |(index, (_, generic)): (usize, (&str, Node))| {
        let mut candidates = Vec::new();
        for block in blocks {
            let Some(declared_type) =
                block.get_field("type").and_then(|ty| list_type_arguments(ty).get(index).copied())
            else {
                continue;
            };
            if list_generics(*block).all(|(name, _)| name != declared_type.text()) {
                return substitute_generics([declared_type], &bind_lifetimes(*block));
            }
            for function in block.get_field("body").into_iter().flat_map(Node::named_children) {
                for symbol in list_member_uses(symbols, class_name, function.get_field_text("name").unwrap_or_default())
                {
                    let return_type_pair = function.get_field("return_type").map(|ty| (ty, &symbol.return_type));
                    let return_type_pair =
                        return_type_pair.filter(|(_, used_type)| **used_type != SymbolType::Value(Type::Any));
                    for (ty, used_type) in
                        list_parameter_types(function).zip(&symbol.parameters).chain(return_type_pair)
                    {
                        match used_type {
                            SymbolType::Value(used_type) => {
                                collect_type_candidates(ty, used_type, declared_type.text(), &mut candidates)
                            }
                            SymbolType::Object(name) if get_type_name(ty) == declared_type.text() => {
                                candidates.push(name.clone())
                            }
                            _ => {}
                        }
                    }
                }
            }
        }
        candidates.dedup();
        match (generic.get_field("value").or(generic.get_field("default_type")), &candidates[..]) {
            (Some(default_value), []) => Node::join_tokens([default_value]),
            _ if generic.kind() == "const_parameter" => "_".to_owned(),
            (_, [candidate]) if candidate != DYNAMIC_TYPE => candidate.clone(),
            _ if can_use_dynamic => DYNAMIC_TYPE.to_owned(),
            _ => ["f64", "String"]
                .into_iter()
                .find(|ty| candidates.iter().any(|other| other == ty))
                .unwrap_or("i64")
                .to_owned(),
        }
    };
    list_generics(class).filter(|(name, _)| !name.starts_with('\'')).enumerate().map(infer_argument).collect()
}

/// Adds to `candidates` each type for `generic` with which the declared type accepts the type that the cases use.
fn collect_type_candidates(declared_type: Node, used_type: &Type, generic: &str, candidates: &mut Vec<String>) {
    let type_pairs: Vec<_> = match declared_type.kind() {
        _ if declared_type.text() == generic => {
            return candidates.push(if *used_type == Type::Any {
                DYNAMIC_TYPE.to_owned()
            } else {
                format_owned_type(used_type)
            });
        }
        "reference_type" => {
            declared_type.get_field("type").map(|inner_type| (inner_type, used_type)).into_iter().collect()
        }
        "array_type" => declared_type
            .get_field("element")
            .map(|inner_type| (inner_type, used_type.get_item_type(0)))
            .into_iter()
            .collect(),
        "generic_type" => {
            let used_arguments = match (get_type_name(declared_type), used_type.strip_optional()) {
                ("Option", inner_type) => vec![inner_type],
                ("Result" | "Box" | "Rc", _) => vec![used_type],
                (_, Type::Dict(key, value)) => vec![&**key, &**value],
                (_, Type::Sequence(_, item)) => vec![&**item],
                _ => Vec::new(),
            };
            list_type_arguments(declared_type).into_iter().zip(used_arguments).collect()
        }
        _ => Vec::new(),
    };
    type_pairs
        .into_iter()
        .for_each(|(declared_type, used_type)| collect_type_candidates(declared_type, used_type, generic, candidates));
}

/// The type to pass for `parameter`, if that depends on the generics of `function`. `used_type` is the type in the cases.
pub fn choose_argument_type(function: Node, parameter: Node, used_type: &SymbolType) -> Option<String> {
    static ITEM_BOUND_PATTERN: Pattern =
        Pattern::new(r"\b(\w*Iterator)\s*<\s*Item\s*=([^>]*)|\b(AsRef)\s*<\s*\[([^\]]*)");
    static STRING_BOUND_PATTERN: Pattern = Pattern::new(r"\b(Into\s*<\s*String|AsRef\s*<\s*str)\b");
    let is_generic = |word: &str| list_generics(function).any(|(name, _)| name == word);
    if !parameter.tokens().any(|token| token.text() == "impl" || is_generic(token.text())) {
        return None;
    }
    let reference_prefix = match parameter.kind() {
        "reference_type" if parameter.find_child("mutable_specifier").is_some() => "&mut ",
        "reference_type" => "&",
        _ => "",
    };
    let clauses = function.find_child("where_clause").into_iter().flat_map(Node::named_children);
    let bounds = list_generics(function).map(|(_, generic)| generic).chain(clauses);
    let bounds = bounds.filter(|bound| bound.tokens().next().is_some_and(|name| name.text() == parameter.text()));
    let bounds = Node::join_tokens([parameter].into_iter().chain(bounds));
    let value_type = if let SymbolType::Value(ty) = used_type { ty } else { &Type::Any };
    let owned_type = match ITEM_BOUND_PATTERN.get_regex().captures(bounds.as_bytes()) {
        Some(bound) => {
            let [trait_name, item_type] = bound.extract().1.map(String::from_utf8_lossy);
            let is_item_generic = item_type.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_generic);
            let item_type =
                if is_item_generic { format_owned_type(value_type.get_item_type(0)) } else { "_".to_owned() };
            let is_iterator = trait_name.ends_with("Iterator") && trait_name != "IntoIterator";
            if is_iterator { format!("std::vec::IntoIter<{item_type}>") } else { format!("Vec<{item_type}>") }
        }
        None if *value_type == Type::Any && STRING_BOUND_PATTERN.get_regex().is_match(bounds.as_bytes()) => {
            "String".to_owned()
        }
        None => format_symbol_type(used_type),
    };
    Some(format!("{reference_prefix}{owned_type}"))
}
