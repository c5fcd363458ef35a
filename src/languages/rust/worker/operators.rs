//! Operations on values that are not instances of a solution's types.

use std::cmp::Ordering;
use std::rc::Rc;

use crate::event::raise_signature_mismatch;
use crate::object::resolve_object;
use crate::to_value::ToValue;
use crate::value::{is_same_name, Value, MAPPING, SET, TUPLE};

pub fn are_equal(left: &Value, right: &Value) -> bool {
    match (&resolve_object(left), &resolve_object(right)) {
        (Value::Null | Value::Void, Value::Null | Value::Void) => true,
        (Value::Seq(SET | MAPPING, left), Value::Seq(_, right)) | (Value::Seq(_, right), Value::Seq(SET, left)) => {
            left.len() == right.len()
                && left.iter().all(|item| right.iter().any(|right_item| are_equal(item, right_item)))
        }
        (Value::Seq(_, left), Value::Seq(_, right)) => are_items_equal(left, right),
        (Value::Record(left), Value::Record(right)) => {
            left.class == right.class && left.variant == right.variant && are_items_equal(&left.fields, &right.fields)
        }
        (Value::Record(record), Value::Str(name)) | (Value::Str(name), Value::Record(record)) => {
            !record.variant.is_empty() && record.fields.is_empty() && is_same_name(record.variant, name)
        }
        (left, right) => compare_scalars(left, right) == Some(Ordering::Equal),
    }
}

fn are_items_equal(left: &[Value], right: &[Value]) -> bool {
    left.len() == right.len() && (0..left.len()).all(|index| are_equal(&left[index], &right[index]))
}

pub fn compare_scalars(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Bool(left), Value::Bool(right)) => left.partial_cmp(right),
        (Value::Int(left), Value::Int(right)) => left.partial_cmp(right),
        (Value::Int(left), Value::Float(right)) => (*left as f64).partial_cmp(right),
        (Value::Float(left), Value::Int(right)) => left.partial_cmp(&(*right as f64)),
        (Value::Float(left), Value::Float(right)) => left.partial_cmp(right),
        (Value::Str(left), Value::Str(right)) => Some(str::cmp(left, right)),
        (Value::BigInt(left), Value::BigInt(right)) if left == right => Some(Ordering::Equal),
        _ => None,
    }
}

pub fn get_length(receiver: &Value) -> Option<Value> {
    match receiver {
        Value::Seq(_, items) => Some(items.len().to_value()),
        Value::Str(text) => Some(text.chars().count().to_value()),
        _ => None,
    }
}

/// A negative `index` counts from the end.
fn resolve_index(index: &Value, length: usize) -> usize {
    match *index {
        Value::Int(index) if -(length as i64) <= index && index < length as i64 => {
            index.rem_euclid(length as i64) as usize
        }
        _ => raise_signature_mismatch(&format!(
            "the index {} is out of range for the length {length}",
            index.format_text(true)
        )),
    }
}

fn find_entry_index(entries: &[Value], key: &Value) -> Option<usize> {
    entries.iter().position(|entry| are_equal(&entry.items()[0], key))
}

pub fn get_item(receiver: &Value, key: &Value) -> Option<Value> {
    Some(match receiver {
        Value::Seq(MAPPING, entries) => match find_entry_index(entries, key) {
            Some(item_index) => entries[item_index].items()[1].clone(),
            None => raise_signature_mismatch(&format!("the mapping has no key {}", key.format_text(true))),
        },
        Value::Seq(_, items) => items[resolve_index(key, items.len())].clone(),
        Value::Str(text) => text.chars().nth(resolve_index(key, text.chars().count()))?.to_value(),
        _ => return None,
    })
}

/// `values` are the receiver, the index and the item.
pub fn set_item(values: &mut [Value]) -> Option<Value> {
    let [Value::Seq(tag, items), key, item] = values else { return None };
    let items = Rc::make_mut(items);
    if *tag == MAPPING {
        let entry = Value::from_items(TUPLE, vec![key.clone(), item.clone()]);
        match find_entry_index(items, key) {
            Some(item_index) => items[item_index] = entry,
            None => items.push(entry),
        }
    } else {
        let item_index = resolve_index(key, items.len());
        items[item_index] = item.clone();
    }
    Some(Value::Void)
}
