//! One form for values that are equal in any language, and an order on that form.

use std::cmp::Ordering;

use crate::model::{Container, ItemOrder, Notation, Value};

/// Sequences become lists, unordered collections are sorted, and floats are rounded to ten digits.
pub fn canonicalize_value(value: &Value, order: ItemOrder) -> Value {
    match value {
        Value::Seq(container, items) => {
            let mut items: Vec<_> = items.iter().map(|item| canonicalize_value(item, order.for_items())).collect();
            if order != ItemOrder::Fixed || *container == Container::Set {
                items.sort_by(compare_canonical_values);
            }
            Value::list(items)
        }
        Value::Map(entries) => Value::Map(
            sort_entries(entries)
                .into_iter()
                .map(|(key, item)| (key, canonicalize_value(item, order.for_items())))
                .collect(),
        ),
        Value::Record(record) => canonicalize_value(&record.to_tuple_or_map(), order.for_items()),
        Value::Enum(constant) => constant.value.clone().unwrap_or_else(|| Value::Str(constant.name.to_lowercase())),
        Value::Fraction(fraction) => canonicalize_value(&Value::Float(fraction.to_float()), ItemOrder::Fixed),
        Value::Float(number) if number.is_nan() => Value::Float(f64::NAN),
        Value::Float(number) => value.as_integer().map(Value::from).unwrap_or_else(|| {
            let rounded_value = Value::Float(format!("{number:.9e}").parse().unwrap_or(*number));
            rounded_value.as_integer().map_or(rounded_value, Value::from)
        }),
        // An object's address differs from run to run.
        Value::Other(text) => Value::Other(text.split(" at 0x").next().unwrap_or_default().to_owned()),
        _ => value.clone(),
    }
}

/// Sorted by canonical key. A number and its text are the same key, as some languages' keys are all strings.
pub fn sort_entries(entries: &[(Value, Value)]) -> Vec<(Value, &Value)> {
    let canonicalize_key = |key: &Value| match canonicalize_value(key, ItemOrder::Fixed) {
        key @ (Value::Str(_) | Value::Seq(..) | Value::Map(_) | Value::Other(_) | Value::InvalidStr(_)) => key,
        key => Value::Str(Notation::JSON.format_value(&key)),
    };
    let mut entries: Vec<_> = entries.iter().map(|(key, item)| (canonicalize_key(key), item)).collect();
    entries.sort_by(|a, b| compare_canonical_values(&a.0, &b.0));
    entries
}

/// `order` is that of the lists among `items`.
pub fn sort_items(items: &[Value], order: ItemOrder) -> Vec<&Value> {
    let mut keyed_items: Vec<_> = items.iter().map(|item| (canonicalize_value(item, order), item)).collect();
    keyed_items.sort_by(|a, b| compare_canonical_values(&a.0, &b.0));
    keyed_items.into_iter().map(|(_, item)| item).collect()
}

/// A total order on canonical values, in which close numbers are adjacent.
pub fn compare_canonical_values(a: &Value, b: &Value) -> Ordering {
    fn find_first_difference(mut orderings: impl Iterator<Item = Ordering>) -> Ordering {
        orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
    }
    match (a, b) {
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Int(a), Value::Int(b)) => a.cmp(b),
        (Value::Str(a), Value::Str(b)) | (Value::Other(a), Value::Other(b)) => a.cmp(b),
        (Value::Seq(_, a), Value::Seq(_, b)) => a
            .len()
            .cmp(&b.len())
            .then_with(|| find_first_difference(a.iter().zip(b).map(|(a, b)| compare_canonical_values(a, b)))),
        (Value::Map(a), Value::Map(b)) => {
            a.len().cmp(&b.len()).then_with(|| {
                find_first_difference(a.iter().zip(b).map(|(a, b)| {
                    compare_canonical_values(&a.0, &b.0).then_with(|| compare_canonical_values(&a.1, &b.1))
                }))
            })
        }
        _ => match a.as_float().zip(b.as_float()) {
            Some((x, y)) => x.total_cmp(&y).then_with(|| a.as_integer().cmp(&b.as_integer())),
            None => a.describe_kind().cmp(b.describe_kind()),
        },
    }
}
