//! `generate` as a mapping from parameter names to constraints.

use super::settings::{read_boolean, read_integer};
use crate::generate::{CollectionConstraints, Constraints, compare_values, list_distinct_values};
use crate::model::{Container, Fraction, Type, Value};
use crate::suite::keys::{Fields, KeySpec, Shape};
use crate::suite::node::{Node, NodeKind};
use crate::suite::problem::Problem;
use crate::suite::values::{read_items, read_value};
use crate::text::suggest_name;

const CONSTRAINT_KEYS: &[KeySpec] = &[
    ("min", Shape::Any, "The minimum value. Default -100."),
    ("max", Shape::Any, "The maximum value. Default 100."),
    ("min_length", Shape::Integer, "The minimum length. Default 0."),
    ("max_length", Shape::Integer, "The maximum length. Default `min_length` + 8."),
    ("items", Shape::Any, "Constraints on each item; a list for a tuple, or for a dict's keys and values."),
    ("one_of", Shape::Any, "The permitted values."),
    ("alphabet", Shape::Text, "The permitted characters. Default a to z."),
    ("sorted", Shape::Boolean, "If true, the items are in ascending order."),
    ("unique", Shape::Boolean, "If true, the items are distinct."),
];
const DEFAULT_MAGNITUDE: i64 = 100;
const DEFAULT_EXTRA_LENGTH: usize = 8;
const DEFAULT_ALPHABET: &str = "abcdefghijklmnopqrstuvwxyz";
const MAX_VALUES_PER_ARGUMENT: usize = 100_000;

pub fn read_parameter_constraints(node: &Node, params: &[(String, Type)]) -> Result<Vec<(Type, Constraints)>, Problem> {
    let empty_node = Node { offset: node.offset, kind: NodeKind::Map(Vec::new()) };
    let mut nodes = vec![&empty_node; params.len()];
    for (key, value) in node.list_entries()? {
        let (name, names) = (key.get_text()?, params.iter().map(|(name, _)| name.as_str()));
        let index = names.clone().position(|parameter_name| parameter_name == name);
        nodes[index.ok_or_else(|| {
            key.create_problem(format!("`{name}` is not in `params`{}", suggest_name(name, names)))
        })?] = value;
    }
    let read_parameter = |((name, ty), node): (&(String, Type), &Node)| {
        let constraints = read_constraints(node, ty, false)
            .map_err(|problem| Problem::new(problem.offset, format!("parameter `{name}`: {}", problem.message)))?;
        Ok((ty.clone(), constraints))
    };
    params.iter().zip(nodes).map(read_parameter).collect()
}

/// `must_be_hashable` holds inside a set's member or a dict's key, where a list is passed as a tuple.
fn read_constraints(node: &Node, ty: &Type, must_be_hashable: bool) -> Result<Constraints, Problem> {
    let empty_node = Node { offset: node.offset, kind: NodeKind::Map(Vec::new()) };
    let fields = Fields::from_node(if node.is_null() { &empty_node } else { node }, CONSTRAINT_KEYS)?;
    let restrict_keys = |allowed_keys: &[&str], reason: &str| {
        let forbidden_keys: Vec<_> =
            CONSTRAINT_KEYS.iter().map(|(name, ..)| *name).filter(|name| !allowed_keys.contains(name)).collect();
        fields.forbid_keys(&forbidden_keys, reason)
    };
    if let Some(options) = fields.get_node("one_of") {
        restrict_keys(&["one_of"], "cannot be combined with `one_of`")?;
        return match &options.kind {
            NodeKind::List(nodes) if !nodes.is_empty() => {
                let options = read_items(nodes, |_| ty)?;
                if options.iter().any(|option| {
                    option.contains_matching(&|nested_value| nested_value.as_float().is_some_and(f64::is_nan))
                }) {
                    return Err(node.create_problem("`one_of` cannot contain NaN; write that case with `args`"));
                }
                Ok(Constraints::OneOf(if must_be_hashable { convert_lists_to_tuples(options) } else { options }))
            }
            _ => Err(options.create_problem("`one_of` must be a list of at least one value")),
        };
    }
    let allowed_keys: &[&str] = match ty.strip_optional() {
        Type::Int | Type::Float | Type::Fraction => &["min", "max"],
        Type::Str => &["min_length", "max_length", "alphabet", "sorted", "unique"],
        Type::Sequence(..) | Type::Dict(..) => &["min_length", "max_length", "items", "sorted", "unique"],
        Type::Tuple(_) => &["items"],
        Type::Any => {
            return Err(node.create_problem("cannot generate the type `any`; give a type in `params`, or `one_of`"));
        }
        Type::Bool | Type::Optional(_) => &[],
    };
    restrict_keys(allowed_keys, &format!("does not apply to the type {ty}"))?;
    let items_node = fields.get_node("items").unwrap_or(&empty_node);
    let constraints = match ty {
        Type::Optional(inner_type) => {
            Constraints::Optional(Box::new(read_constraints(node, inner_type, must_be_hashable)?))
        }
        Type::Any | Type::Bool => Constraints::OneOf(vec![Value::Bool(false), Value::Bool(true)]),
        Type::Int | Type::Float | Type::Fraction => read_range(&fields, ty)?,
        Type::Str => {
            let alphabet = fields.read_optional("alphabet", |node| node.get_text())?.unwrap_or(DEFAULT_ALPHABET);
            if alphabet.is_empty() {
                return Err(node.create_problem("`alphabet` must have at least one character"));
            }
            let characters =
                Constraints::OneOf(alphabet.chars().map(|character| Value::Str(character.into())).collect());
            Constraints::Str(read_collection(&fields, characters, ty, false)?)
        }
        Type::Dict(..) | Type::Sequence(Container::LinkedList | Container::Tree, _) if must_be_hashable => {
            return Err(node.create_problem(format!("a key or a set's member cannot have the type {ty}")));
        }
        Type::Sequence(container, item) => {
            let is_set = *container == Container::Set;
            let item = if *container == Container::Tree { item.strip_optional() } else { item };
            let items = read_constraints(items_node, item, must_be_hashable || is_set)?;
            if *container == Container::Tree && items.admits_value(&Value::Null) {
                return Err(items_node.create_problem("a tree's node value cannot be null"));
            }
            let container = if must_be_hashable && !is_set { Container::Tuple } else { *container };
            Constraints::Sequence(container, read_collection(&fields, items, item, is_set)?)
        }
        Type::Tuple(types) => {
            let nodes = list_item_nodes(items_node, types.len())?;
            let items = nodes.into_iter().zip(types).map(|(node, ty)| read_constraints(node, ty, must_be_hashable));
            Constraints::Tuple(items.collect::<Result<_, _>>()?)
        }
        Type::Dict(key, value) => {
            let nodes = if let NodeKind::List(_) = items_node.kind {
                list_item_nodes(items_node, 2)?
            } else {
                vec![&empty_node, items_node]
            };
            let keys = read_collection(&fields, read_constraints(nodes[0], key, true)?, key, true)?;
            Constraints::Dict(keys, Box::new(read_constraints(nodes[1], value, false)?))
        }
    };
    check_value_count(node, constraints.count_max_values())?;
    Ok(constraints)
}

fn check_value_count(node: &Node, value_count: usize) -> Result<(), Problem> {
    if value_count <= MAX_VALUES_PER_ARGUMENT {
        return Ok(());
    }
    Err(node.create_problem(format!(
        "the constraints allow {value_count} values in one argument, and the limit is {MAX_VALUES_PER_ARGUMENT}; lower `max_length`"
    )))
}

fn convert_lists_to_tuples(values: Vec<Value>) -> Vec<Value> {
    let convert_value = |value| match value {
        Value::Seq(Container::List | Container::Tuple, items) => {
            Value::Seq(Container::Tuple, convert_lists_to_tuples(items))
        }
        other_value => other_value,
    };
    values.into_iter().map(convert_value).collect()
}

/// One node for each of `field_count` fields. A mapping applies to all of them.
fn list_item_nodes<'n>(node: &'n Node<'n>, field_count: usize) -> Result<Vec<&'n Node<'n>>, Problem> {
    match &node.kind {
        NodeKind::List(nodes) if nodes.len() == field_count => Ok(nodes.iter().collect()),
        NodeKind::List(nodes) => {
            Err(node.create_problem(format!("`items` must list {field_count} constraints, not {}", nodes.len())))
        }
        _ => Ok(vec![node; field_count]),
    }
}

fn read_range(fields: &Fields, ty: &Type) -> Result<Constraints, Problem> {
    let read_bound = |node: &Node| match read_value(node, ty)? {
        bound if !matches!(bound, Value::BigInt(_)) && bound.as_float().is_some_and(f64::is_finite) => Ok(bound),
        _ => Err(node.create_mismatch_problem("a finite `min` or `max` (within 64 bits for `int`)")),
    };
    let (min, max) = (fields.read_optional("min", read_bound)?, fields.read_optional("max", read_bound)?);
    // The default bound is `DEFAULT_MAGNITUDE` past zero or past the opposite bound, whichever is further.
    let get_default_bound = |opposite_bound: &Option<Value>, sign: i64| {
        let start =
            opposite_bound.as_ref().filter(|bound| bound.as_float().is_some_and(|number| number * sign as f64 > 0.0));
        let offset = sign * DEFAULT_MAGNITUDE;
        match (start, ty) {
            (Some(Value::Int(number)), _) => Value::Int(number.saturating_add(offset)),
            (Some(Value::Float(number)), _) => Value::Float(number + offset as f64),
            (Some(Value::Fraction(number)), _) => {
                let sum =
                    Fraction::new(number.numerator() + number.denominator() * offset, number.denominator().clone());
                sum.unwrap_or_else(|| (**number).clone()).into()
            }
            _ => ty.coerce_value(Value::Int(offset)).unwrap_or(Value::Null),
        }
    };
    let bounds =
        (min.clone().unwrap_or_else(|| get_default_bound(&max, -1)), max.unwrap_or_else(|| get_default_bound(&min, 1)));
    let is_ordered = compare_values(&bounds.0, &bounds.1).is_le();
    match bounds {
        (Value::Int(min), Value::Int(max)) if is_ordered => Ok(Constraints::Int(min..=max)),
        (Value::Float(min), Value::Float(max)) if is_ordered => Ok(Constraints::Float(min..=max)),
        (Value::Fraction(min), Value::Fraction(max)) if is_ordered => {
            Ok(Constraints::Fraction { min: *min, max: *max })
        }
        _ => {
            let get_text = |name| fields.read_optional(name, |node| node.get_text()).map(Option::unwrap_or_default);
            Err(fields.node.create_problem(format!(
                "`min` ({}) exceeds `max` ({})",
                get_text("min")?,
                get_text("max")?
            )))
        }
    }
}

fn read_collection(
    fields: &Fields,
    items: Constraints,
    item_type: &Type,
    is_always_unique: bool,
) -> Result<Box<CollectionConstraints>, Problem> {
    let read_length = |node: &Node| read_integer(node, 0, MAX_VALUES_PER_ARGUMENT as i64).map(|length| length as usize);
    let min_length = fields.read_optional("min_length", read_length)?.unwrap_or(0);
    let max_length = fields.read_optional("max_length", read_length)?.unwrap_or(min_length + DEFAULT_EXTRA_LENGTH);
    if min_length > max_length {
        return Err(fields
            .node
            .create_problem(format!("`min_length` ({min_length}) exceeds `max_length` ({max_length})")));
    }
    let is_sorted = fields.read_optional("sorted", read_boolean)?.unwrap_or(false);
    if is_sorted && !is_orderable(item_type) {
        fields.forbid_keys(&["sorted"], &format!("requires an ordered item type, and {item_type} is unordered"))?;
    }
    let is_unique = fields.read_optional("unique", read_boolean)?.unwrap_or(false) || is_always_unique;
    let distinct_items = if is_unique { list_distinct_values(&items, min_length) } else { Vec::new() };
    if is_unique && distinct_items.len() < min_length {
        return Err(fields.node.create_problem(format!(
            "`min_length` is {min_length}, but the constraints yield only {} distinct items",
            distinct_items.len()
        )));
    }
    Ok(Box::new(CollectionConstraints {
        length_range: min_length..=max_length,
        item_constraints: items,
        is_sorted,
        is_unique,
        distinct_items,
    }))
}

fn is_orderable(ty: &Type) -> bool {
    match ty {
        Type::Bool | Type::Int | Type::Float | Type::Fraction | Type::Str => true,
        Type::Sequence(Container::List | Container::Tuple, item) => is_orderable(item),
        Type::Tuple(types) => types.iter().all(is_orderable),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{generate_arguments, list_simpler_arguments};

    fn read_yaml_constraints(ty: &str, yaml: &str) -> Result<Vec<(Type, Constraints)>, Problem> {
        let source = format!("x: {yaml}");
        let node = Node::parse(&source)?;
        read_parameter_constraints(&node, &[("x".to_owned(), ty.parse().unwrap())])
    }

    #[test]
    fn generated_and_shrunk_values_have_the_type_and_meet_the_constraints() {
        for (ty, yaml) in [
            ("bool", "{}"),
            ("int", "{min: -9223372036854775808, max: 9223372036854775807}"),
            ("int | None", "{min: 500}"),
            ("float", "{min: -1e308, max: 1e308}"),
            ("fraction", "{min: 1/1000, max: 1/999}"),
            ("fraction", "{max: -500}"),
            ("str", "{alphabet: abé, min_length: 3, unique: true}"),
            ("list[tuple[int, str]]", "{sorted: true, items: {items: [{min: 0, max: 1}, {max_length: 1}]}}"),
            ("set[set[bool]]", "{min_length: 4}"),
            ("dict[str, list[float]]", "{max_length: 2, items: {max_length: 2}}"),
            ("linked_list[int]", "{min_length: 1}"),
            ("tree[int]", "{sorted: true, unique: true, min_length: 2}"),
            ("any", "{one_of: [1, a, [2]]}"),
        ] {
            let parameters = read_yaml_constraints(ty, yaml).unwrap();
            for call in generate_arguments(&parameters, 1, 0..30) {
                for arguments in list_simpler_arguments(&parameters, &call).iter().chain([&call]) {
                    assert!(parameters[0].1.admits_value(&arguments[0]), "{ty} {arguments:?}");
                    assert_eq!(parameters[0].0.coerce_value(arguments[0].clone()).as_ref(), Ok(&arguments[0]));
                }
            }
        }
    }

    #[test]
    fn unsatisfiable_constraints_are_rejected() {
        for (ty, yaml, message) in [
            ("int", "{min: 3, max: 2}", "`min` (3) exceeds `max` (2)"),
            ("int", "{alphabet: a}", "does not apply to the type int"),
            ("int", "{one_of: []}", "at least one value"),
            ("float", "{max: .inf}", "finite"),
            ("any", "{}", "give a type"),
            ("str", "{min_length: 3, max_length: 2}", "exceeds `max_length`"),
            ("set[bool]", "{min_length: 3}", "only 2 distinct"),
            ("list[int | None]", "{sorted: true}", "is unordered"),
            ("list[str]", "{max_length: 100000}", "the limit is 100000"),
            ("tuple[int, int]", "{items: [{}]}", "must list 2"),
        ] {
            let problem = read_yaml_constraints(ty, yaml).unwrap_err();
            assert!(problem.message.contains(message), "{problem:?}");
        }
    }
}
