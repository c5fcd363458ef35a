//! The type argument of a generic definition to which the cases pass values of several types.

use std::cmp::Ordering;
use std::fmt::{self, Debug, Display, Formatter};
use std::hash::{Hash, Hasher};

use crate::from_value::FromValue;
use crate::operators::are_equal;
use crate::to_value::ToValue;
use crate::value::Value;

#[derive(Clone)]
pub struct Dynamic(Value);

impl FromValue for Dynamic {
    fn from_value(value: &Value) -> Option<Self> {
        Some(Self(value.clone()))
    }
}

impl ToValue for Dynamic {
    fn to_value(&self) -> Value {
        self.0.clone()
    }
}

impl Default for Dynamic {
    fn default() -> Self {
        Self(Value::Null)
    }
}

impl PartialEq for Dynamic {
    fn eq(&self, other: &Self) -> bool {
        match self.0 {
            Value::Object(_) | Value::Record(_) => are_equal(&self.0, &other.0),
            _ => self.cmp(other) == Ordering::Equal,
        }
    }
}

impl Eq for Dynamic {}

impl PartialOrd for Dynamic {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Dynamic {
    fn cmp(&self, other: &Self) -> Ordering {
        compare_values(&self.0, &other.0)
    }
}

fn compare_scalars(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Bool(left), Value::Bool(right)) => left.partial_cmp(right),
        (Value::Int(left), Value::Int(right)) => left.partial_cmp(right),
        (Value::Int(left), Value::Float(right)) => (*left as f64).partial_cmp(right),
        (Value::Float(left), Value::Int(right)) => left.partial_cmp(&(*right as f64)),
        (Value::Float(left), Value::Float(right)) => left.partial_cmp(right),
        (Value::Str(left), Value::Str(right)) => Some(str::cmp(left, right)),
        (Value::BigInt(left), Value::BigInt(right)) => left.partial_cmp(right),
        _ => None,
    }
}

/// Sequences are in lexicographic order, and values of different kinds in the order of the kinds' names.
fn compare_values(left: &Value, right: &Value) -> Ordering {
    if let Some(order) = compare_scalars(left, right) {
        return order;
    }
    let (left_items, right_items) = (left.items(), right.items());
    for index in 0..left_items.len().min(right_items.len()) {
        match compare_values(&left_items[index], &right_items[index]) {
            Ordering::Equal => {}
            order => return order,
        }
    }
    left_items.len().cmp(&right_items.len()).then(left.get_class().cmp(right.get_class()))
}

impl Hash for Dynamic {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self.0 {
            Value::Int(number) => number.hash(hasher),
            Value::Float(number) => (number as i64).hash(hasher),
            _ => self.0.text().hash(hasher),
        }
    }
}

impl Display for Dynamic {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.pad(&self.0.format_text(false))
    }
}

impl Debug for Dynamic {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.pad(&self.0.format_text(true))
    }
}
