//! Ordering, identity and complexity of generated values.

use std::cmp::Ordering;

use num_traits::{Signed, ToPrimitive};

use crate::model::{Container, Fraction, Value};

pub fn compare_fractions(left: &Fraction, right: &Fraction) -> Ordering {
    (left.numerator() * right.denominator()).cmp(&(right.numerator() * left.denominator()))
}

/// Ascending order for two values of one orderable type; sequences compare lexicographically.
pub fn compare_values(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Bool(left), Value::Bool(right)) => left.cmp(right),
        (Value::Int(left), Value::Int(right)) => left.cmp(right),
        (Value::Float(left), Value::Float(right)) => left.total_cmp(right),
        (Value::Str(left), Value::Str(right)) => left.cmp(right),
        (Value::Fraction(left), Value::Fraction(right)) => compare_fractions(left, right),
        (Value::Seq(_, left), Value::Seq(_, right)) => {
            let mut orderings = left.iter().zip(right).map(|(left, right)| compare_values(left, right));
            orderings.find(|ordering| ordering.is_ne()).unwrap_or(left.len().cmp(&right.len()))
        }
        _ => left.as_integer().cmp(&right.as_integer()),
    }
}

/// A hash key that ignores the order of sets and mappings.
pub fn format_hash_key(value: &Value) -> String {
    let (mut parts, is_unordered): (Vec<_>, _) = match value {
        Value::Seq(container, items) => (items.iter().map(format_hash_key).collect(), *container == Container::Set),
        Value::Map(entries) => {
            (entries.iter().map(|(key, item)| format_hash_key(key) + &format_hash_key(item)).collect(), true)
        }
        Value::Float(number) => return format!("Float({:?})", number + 0.0),
        scalar => return format!("{scalar:?}"),
    };
    if is_unordered {
        parts.sort();
    }
    format!("[{}]", parts.join(","))
}

/// The measure that shrinking decreases: the count of values and characters, then the sum of their magnitudes.
pub fn measure_complexity(value: &Value) -> (usize, u128) {
    let encode_signed_magnitude =
        |magnitude: u64, is_negative: bool| 2 * u128::from(magnitude) + u128::from(is_negative);
    match value {
        Value::Null => (0, 0),
        Value::Bool(is_true) => (1, u128::from(*is_true)),
        Value::Int(number) => (1, encode_signed_magnitude(number.unsigned_abs(), *number < 0)),
        Value::Float(number) => (
            1,
            encode_signed_magnitude(number.abs().to_bits(), *number < 0.0) + (u128::from(number.fract() != 0.0) << 64),
        ),
        Value::Fraction(number) => {
            let magnitude = (number.numerator().abs() + number.denominator()).to_u64().unwrap_or(u64::MAX);
            (1, encode_signed_magnitude(magnitude, number.numerator().is_negative()))
        }
        Value::Str(text) => (1 + text.chars().count(), text.chars().map(u128::from).sum()),
        Value::Seq(_, items) => sum_complexity(items),
        Value::Map(entries) => sum_complexity(entries.iter().flat_map(|(key, item)| [key, item])),
        _ => (1, u64::MAX.into()),
    }
}

pub fn sum_complexity<'v>(values: impl IntoIterator<Item = &'v Value>) -> (usize, u128) {
    values.into_iter().map(measure_complexity).fold((1, 0), |total, item| (total.0 + item.0, total.1 + item.1))
}
