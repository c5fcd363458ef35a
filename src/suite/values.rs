//! Reading a YAML node as a value of a given type.

use std::collections::HashSet;

use num_bigint::BigInt;

use super::node::{Node, NodeKind};
use super::problem::Problem;
use crate::model::{Container, Fraction, Type, Value};
use crate::protocol;

/// From here up, the parser silently turns an integer into a float.
const MIN_ROUNDED_INTEGER: f64 = i128::MAX as f64;
/// Past this many digits, it turns an integer into a string.
const MAX_FLOAT_DIGITS: usize = 308;
/// Decimal conversion is quadratic.
const MAX_INTEGER_DIGITS: usize = 100_000;

pub fn read_value(node: &Node, ty: &Type) -> Result<Value, Problem> {
    let create_type_problem = |actual: &str| {
        let suggestion =
            if *ty.strip_optional() == Type::Str { "; if the value is a string, put it in quotes" } else { "" };
        node.create_problem(format!("expected {ty}, but found {actual}{suggestion}"))
    };
    let is_nullable = matches!(ty, Type::Any | Type::Optional(_));
    match (&node.kind, ty.strip_optional()) {
        (NodeKind::Literal(Value::Null, _), Type::Sequence(container, _)) if container.is_linked() => {
            Ok(Value::Seq(*container, Vec::new()))
        }
        (NodeKind::Literal(Value::Null, _), _) if is_nullable => Ok(Value::Null),
        (NodeKind::Text { text, is_plain: true }, _) if is_nullable && text == "None" => Ok(Value::Null),
        (NodeKind::Literal(Value::Null, _), Type::Str) if node.get_text()?.is_empty() => {
            Err(create_type_problem("no value"))
        }
        (NodeKind::Text { .. } | NodeKind::Literal(..), Type::Fraction) => {
            let text = node.get_text()?;
            Fraction::parse(text)
                .map(Value::from)
                .ok_or_else(|| create_type_problem(&format!("`{text}`; write it as 1/3 or 2")))
        }
        (NodeKind::List(nodes), Type::Sequence(Container::Tree, item)) => {
            let item = Type::Optional(Box::new(item.strip_optional().clone()));
            read_tree(node, read_items(nodes, |_| &item)?)
        }
        (NodeKind::Text { .. } | NodeKind::Literal(..), Type::Str) => node.get_text().map(Value::from),
        (NodeKind::Text { text, is_plain: true }, _) if is_python_tuple(text) => Err(create_tuple_problem(node)),
        (NodeKind::Text { text, is_plain: true }, required_type) => {
            read_plain_text(node, text, required_type)?.ok_or_else(|| create_type_problem(&format!("`{text}`")))
        }
        (NodeKind::Text { text, .. }, Type::Any) => Ok(Value::from(&**text)),
        (NodeKind::Text { .. }, _) => Err(create_type_problem("a quoted string")),
        (NodeKind::Literal(Value::Float(number), _), Type::Any | Type::Int) if number.abs() >= MIN_ROUNDED_INTEGER => {
            let parsed_number = read_integer(node, node.get_text()?)?.unwrap_or(Value::Float(*number));
            if *ty.strip_optional() == Type::Int && matches!(parsed_number, Value::Float(_)) {
                Err(create_type_problem("a float"))
            } else {
                Ok(parsed_number)
            }
        }
        (NodeKind::Literal(Value::Float(number), _), Type::Int) if number.abs() > 2f64.powi(53) => {
            Err(create_type_problem("a float"))
        }
        (NodeKind::Literal(literal, _), _) => ty
            .coerce_value(literal.clone())
            .map_err(|_| create_type_problem(&format!("`{}`", node.get_text().unwrap_or_default()))),
        (NodeKind::List(nodes), Type::Any | Type::Sequence(..) | Type::Tuple(_)) => {
            let items = read_items(nodes, |index| ty.get_item_type(index))?;
            match ty.strip_optional() {
                Type::Tuple(types) if types.len() != items.len() => {
                    Err(create_type_problem(&crate::text::format_count(items.len(), "item")))
                }
                Type::Sequence(Container::Set, _) => {
                    Ok(Value::Seq(Container::Set, collect_distinct_values(nodes.iter().zip(items))?))
                }
                _ => Ok(Value::Seq(ty.get_container().unwrap_or(Container::List), items)),
            }
        }
        (NodeKind::List(_), _) => Err(create_type_problem("a list")),
        (NodeKind::Map(raw_entries), Type::Sequence(Container::Set, item))
            if raw_entries.iter().all(|(_, value)| value.is_null()) =>
        {
            let items = raw_entries.iter().map(|(key, _)| Ok((key, read_value(key, item)?)));
            Ok(Value::Seq(Container::Set, collect_distinct_values(items.collect::<Result<Vec<_>, Problem>>()?)?))
        }
        (NodeKind::Map(_), Type::Any | Type::Dict(..)) => read_mapping(node, ty),
        (NodeKind::Map(_), _) => Err(create_type_problem("a mapping")),
    }
}

/// Reads the items of a list, rejecting a tuple or a number that YAML has split at a comma.
pub fn read_items<'t>(nodes: &[Node], get_type: impl Fn(usize) -> &'t Type) -> Result<Vec<Value>, Problem> {
    let mut opening_node = None;
    for (index, node) in nodes.iter().enumerate() {
        let NodeKind::Text { text, is_plain: true } = &node.kind else { continue };
        let (open_count, close_count) = (text.matches('(').count(), text.matches(')').count());
        if text.len() > 1 && text.starts_with('(') && open_count > close_count {
            opening_node = opening_node.or(Some(node));
        } else if let Some(first_node) = opening_node.filter(|_| text.ends_with(')') && close_count > open_count) {
            return Err(create_tuple_problem(first_node));
        }
        let is_digit_group = text.len() == 3 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit());
        if is_digit_group && index > 0 && *get_type(index) != Type::Str {
            let previous_node = &nodes[index - 1];
            if matches!(previous_node.kind, NodeKind::Literal(Value::Int(_), _))
                && previous_node.get_text()?.len() + 1 + previous_node.offset == node.offset
            {
                return Err(previous_node.create_problem("YAML splits this number at its comma; write it without one"));
            }
        }
    }
    nodes.iter().enumerate().map(|(index, node)| read_value(node, get_type(index))).collect()
}

fn read_tree(node: &Node, items: Vec<Value>) -> Result<Value, Problem> {
    let mut open_slot_count = 1usize;
    for (index, item) in items.iter().enumerate() {
        if open_slot_count == 0 && *item != Value::Null {
            return Err(node.create_problem(format!(
                "item {} of this tree has no parent; a null has no children in level order",
                index + 1
            )));
        }
        open_slot_count = open_slot_count.saturating_sub(1) + if *item == Value::Null { 0 } else { 2 };
    }
    Ok(Value::sequence(Container::Tree, items))
}

fn read_mapping(node: &Node, ty: &Type) -> Result<Value, Problem> {
    let (key_type, value_type) = ty.get_entry_types();
    let (mut keys, mut values) = (Vec::new(), Vec::new());
    for (key, item) in node.list_entries()? {
        if item.is_null() && item.get_text()?.is_empty() {
            let suggestion =
                "write `key: value` with a space after the colon, `null` for no value, or a list for a set";
            return Err(key.create_problem(format!("the key {} has no value; {suggestion}", key.describe_value())));
        }
        keys.push((key, read_value(key, key_type)?));
        values.push(read_value(item, value_type)?);
    }
    Ok(Value::Map(collect_distinct_values(keys)?.into_iter().zip(values).collect()))
}

/// The members of a set or the keys of a mapping, in a form that every language can hash.
fn collect_distinct_values<'n>(
    members: impl IntoIterator<Item = (&'n Node<'n>, Value)>,
) -> Result<Vec<Value>, Problem> {
    fn make_hashable(member: Value) -> Option<Value> {
        match member {
            Value::Map(_) | Value::Seq(Container::LinkedList | Container::Tree, _) => None,
            Value::Seq(Container::Set, mut items) => {
                items.sort_by_cached_key(protocol::encode);
                Some(Value::Seq(Container::Set, items))
            }
            Value::Seq(_, items) => {
                Some(Value::Seq(Container::Tuple, items.into_iter().map(make_hashable).collect::<Option<_>>()?))
            }
            scalar => Some(scalar),
        }
    }
    let mut seen_encodings = HashSet::new();
    let distinct_members = members.into_iter().map(|(node, member)| {
        let member = make_hashable(member).ok_or_else(|| {
            node.create_problem("a key or a set's member cannot contain a mapping, a linked list or a tree")
        })?;
        if seen_encodings.insert(protocol::encode(&member)) {
            Ok(member)
        } else {
            Err(node.create_problem(format!("duplicate key or set member: {}", node.describe_value())))
        }
    });
    distinct_members.collect()
}

/// Parses as `ty` an unquoted scalar that YAML resolves to a string.
fn read_plain_text(node: &Node, text: &str, ty: &Type) -> Result<Option<Value>, Problem> {
    let is_number = || text.starts_with(|c: char| c.is_ascii_digit() || c == '-') && !text.ends_with('_');
    Ok(match ty {
        Type::Int => read_integer(node, &text.replace('_', ""))?,
        Type::Float => text.replace('_', "").parse().ok().map(Value::Float),
        Type::Bool => parse_boolean(text).map(Value::Bool),
        Type::Any if text.len() > MAX_FLOAT_DIGITS && !text.starts_with('0') => {
            read_integer(node, text)?.or(Some(text.into()))
        }
        Type::Any if text.contains('_') && is_number() && text.replace('_', "").parse::<f64>().is_ok() => {
            return Err(node.create_problem(format!(
                "YAML reads `{text}` as a string; remove the `_` for a number, or quote it for a string"
            )));
        }
        Type::Any => Some(text.into()),
        _ => None,
    })
}

fn parse_boolean(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "y" => Some(true),
        "false" | "no" | "off" | "n" => Some(false),
        _ => None,
    }
}

fn read_integer(node: &Node, text: &str) -> Result<Option<Value>, Problem> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(None);
    }
    if digits.len() > MAX_INTEGER_DIGITS {
        return Err(node.create_problem(format!(
            "the integer has {} digits, and the limit is {MAX_INTEGER_DIGITS}; quote it if it is a string",
            digits.len()
        )));
    }
    Ok(text.parse::<BigInt>().ok().map(Value::from))
}

fn is_python_tuple(text: &str) -> bool {
    text.starts_with('(') && text.ends_with(')') && text.contains(',')
}

fn create_tuple_problem(node: &Node) -> Problem {
    node.create_problem("possible Python tuple; write (1, 2) as the YAML list [1, 2], or quote it if it is a string")
}
