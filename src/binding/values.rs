//! The operations of steps on values that have no member for them.

use crate::compare::Comparator;
use crate::model::{Comparison, Notation, Tolerance, Value};
use crate::text::truncate_chars;

/// Whether two values have the same contents, with no tolerance between numbers.
pub fn are_contents_equal(left: &Value, right: &Value) -> bool {
    let tolerance = Some(Tolerance { absolute: 0.0, relative: 0.0 });
    let comparator =
        Comparator { comparison: Comparison { tolerance, ..Comparison::default() }, ..Comparator::default() };
    comparator.matches(left, right) || comparator.matches(right, left)
}

/// `left == right`, where `left` has no equality of its own. An object then equals only itself.
pub fn are_equal(left: &Value, right: &Value, is_same_object: bool) -> bool {
    let is_object = |value: &Value| matches!(value, Value::Record(record) if !record.class.is_empty());
    is_same_object || (!(is_object(left) && is_object(right)) && are_contents_equal(left, right))
}

/// The index of `key` in a mapping with the keys `domain`, or in a sequence of that length. The error is a message.
pub fn find_index(domain: &Value, key: &Value) -> Result<usize, String> {
    let index = match (domain, key) {
        (Value::Int(length), Value::Int(index)) => {
            (length.saturating_neg()..*length).contains(index).then(|| index.rem_euclid(*length) as usize)
        }
        _ => domain.as_items().and_then(|keys| keys.iter().position(|other_key| are_contents_equal(key, other_key))),
    };
    index.ok_or_else(|| {
        let key_text = Notation::JSON.format_value(key);
        match (domain, truncate_chars(&key_text, 100)) {
            (Value::Int(length), key_text) => format!("the index {key_text} is out of range for the length {length}"),
            (_, key_text) => format!("the mapping has no key {key_text}"),
        }
    })
}
