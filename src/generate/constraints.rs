//! The set of values that one parameter may take.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::order::{compare_fractions, compare_values, format_hash_key};
use super::tree::list_inorder_indices;
use crate::model::{Container, Fraction, Value};

/// Constraints resolved against a type, with defaults filled in. Each admits at least one value.
#[derive(Debug, Clone)]
pub enum Constraints {
    OneOf(Vec<Value>),
    Int(RangeInclusive<i64>),
    Float(RangeInclusive<f64>),
    Fraction {
        min: Fraction,
        max: Fraction,
    },
    /// The items are one-character strings.
    Str(Box<CollectionConstraints>),
    Sequence(Container, Box<CollectionConstraints>),
    Tuple(Vec<Constraints>),
    /// The keys, and the constraints on each value.
    Dict(Box<CollectionConstraints>, Box<Constraints>),
    Optional(Box<Constraints>),
}

#[derive(Debug, Clone)]
pub struct CollectionConstraints {
    /// For a tree, the node count.
    pub length_range: RangeInclusive<usize>,
    pub item_constraints: Constraints,
    /// For a tree, by in-order traversal.
    pub is_sorted: bool,
    pub is_unique: bool,
    /// If `is_unique`, at least `length.start()` distinct items, for when sampling finds too few.
    pub distinct_items: Vec<Value>,
}

impl Constraints {
    pub fn admits_value(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::OneOf(options), _) => options.contains(value),
            (Self::Optional(inner_constraints), _) => *value == Value::Null || inner_constraints.admits_value(value),
            (Self::Int(range), Value::Int(number)) => range.contains(number),
            (Self::Float(range), Value::Float(number)) => range.contains(number),
            (Self::Fraction { min, max }, Value::Fraction(number)) => {
                compare_fractions(min, number).is_le() && compare_fractions(number, max).is_le()
            }
            (Self::Str(characters), Value::Str(text)) => characters.admits_items(split_characters(text).iter()),
            (Self::Sequence(Container::Tree, nodes), Value::Seq(Container::Tree, slots)) => {
                nodes.admits_items(list_inorder_indices(slots).into_iter().map(|index| &slots[index]))
            }
            (Self::Sequence(container, collection), Value::Seq(actual, items)) => {
                container == actual && collection.admits_items(items.iter())
            }
            (Self::Tuple(fields), Value::Seq(Container::Tuple, items)) => {
                fields.len() == items.len() && fields.iter().zip(items).all(|(field, item)| field.admits_value(item))
            }
            (Self::Dict(keys, values), Value::Map(entries)) => {
                keys.admits_items(entries.iter().map(|(key, _)| key))
                    && entries.iter().all(|(_, item)| values.admits_value(item))
            }
            _ => false,
        }
    }

    /// An upper bound on the number of values and characters in one admitted value.
    pub fn count_max_values(&self) -> usize {
        let count_items = |collection: &CollectionConstraints, extra_count: usize| {
            collection
                .item_constraints
                .count_max_values()
                .saturating_add(extra_count)
                .saturating_mul(*collection.length_range.end())
        };
        match self {
            Self::OneOf(options) => {
                options.iter().map(|option| super::order::measure_complexity(option).0).max().unwrap_or(1)
            }
            Self::Int(_) | Self::Float(_) | Self::Fraction { .. } => 1,
            Self::Str(collection) | Self::Sequence(_, collection) => count_items(collection, 0),
            Self::Tuple(fields) => fields.iter().map(Self::count_max_values).fold(0, usize::saturating_add),
            Self::Dict(keys, values) => count_items(keys, values.count_max_values()),
            Self::Optional(inner_constraints) => inner_constraints.count_max_values(),
        }
        .max(1)
    }
}

impl CollectionConstraints {
    fn admits_items<'v>(&self, items: impl ExactSizeIterator<Item = &'v Value> + Clone) -> bool {
        let mut hash_keys = HashSet::new();
        self.length_range.contains(&items.len())
            && items.clone().all(|item| self.item_constraints.admits_value(item))
            && (!self.is_sorted || items.clone().is_sorted_by(|left, right| compare_values(left, right).is_le()))
            && (!self.is_unique || items.clone().all(|item| hash_keys.insert(format_hash_key(item))))
    }
}

pub fn split_characters(text: &str) -> Vec<Value> {
    text.chars().map(|character| Value::Str(character.into())).collect()
}

pub fn join_characters(characters: &[Value]) -> Value {
    Value::Str(characters.iter().filter_map(Value::as_str).collect())
}
