//! Seeded generation. Any change to the order of random draws changes teachers' cases; a golden test checks it.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use chacha20::ChaCha8Rng;
use chacha20::rand_core::{Rng, SeedableRng};
use num_bigint::BigInt;
use num_integer::Integer;

use super::constraints::{CollectionConstraints, Constraints, join_characters};
use super::order::{compare_values, format_hash_key};
use super::tree::list_inorder_indices;
use crate::model::{Container, Fraction, Type, Value};

/// The number of leading calls that combine boundary values.
const MAX_BOUNDARY_CALLS: usize = 24;
const MAX_DENOMINATOR: u64 = 12;

/// The calls with these `indices`. Each depends only on `parameters`, `seed` and its index.
pub fn generate_arguments(
    parameters: &[(Type, Constraints)],
    seed: i64,
    indices: Range<usize>,
) -> impl Iterator<Item = Vec<Value>> {
    let boundary_calls = combine_boundaries(parameters.iter().map(|(_, constraints)| constraints), MAX_BOUNDARY_CALLS);
    indices.map(move |index| {
        boundary_calls.get(index).cloned().unwrap_or_else(|| {
            let mut sampler = Sampler::new(seed, index);
            parameters.iter().map(|(_, constraints)| sampler.sample_value(constraints)).collect()
        })
    })
}

/// Up to `value_count` distinct values. Integers and `one_of` are enumerated; other types are sampled.
pub fn list_distinct_values(constraints: &Constraints, value_count: usize) -> Vec<Value> {
    let (mut sampler, mut hash_keys) = (Sampler::new(0, 0), HashSet::new());
    let attempt_count = (32 * value_count + 1000).min(4_000_000 / constraints.count_max_values());
    let values: Box<dyn Iterator<Item = Value>> = match constraints {
        Constraints::Int(range) => Box::new(range.clone().map(Value::Int)),
        Constraints::OneOf(options) => Box::new(options.iter().cloned()),
        _ => Box::new((0..attempt_count).map(|_| sampler.sample_value(constraints))),
    };
    values.filter(|value| hash_keys.insert(format_hash_key(value))).take(value_count).collect()
}

/// Rows in which every field's boundary values occur, followed by their other combinations.
fn combine_boundaries<'c>(fields: impl Iterator<Item = &'c Constraints>, max_rows: usize) -> Vec<Vec<Value>> {
    let columns: Vec<_> = fields.map(list_boundaries).collect();
    let diagonal = (0..columns.iter().map(Vec::len).max().unwrap_or(0))
        .map(|index| columns.iter().map(|column| column[index % column.len()].clone()).collect::<Vec<_>>());
    let product = (0..max_rows).map(|mut index| {
        let take_value = |column: &Vec<Value>| {
            let value = column[index % column.len()].clone();
            index /= column.len();
            value
        };
        columns.iter().map(take_value).collect()
    });
    let mut rows = Vec::new();
    for row in diagonal.chain(product) {
        if rows.len() < max_rows && !rows.contains(&row) {
            rows.push(row);
        }
    }
    rows
}

/// Never empty.
fn list_boundaries(constraints: &Constraints) -> Vec<Value> {
    let candidates: Vec<_> = match constraints {
        Constraints::OneOf(options) => options.iter().take(4).chain(options.last()).cloned().collect(),
        Constraints::Int(range) => [0, *range.start(), *range.end(), 1, -1].map(Value::Int).into(),
        Constraints::Float(range) => [0.0, *range.start(), *range.end(), 1.0, -1.0].map(Value::Float).into(),
        Constraints::Fraction { min, max } => {
            Fraction::new(0.into(), 1.into()).into_iter().chain([min.clone(), max.clone()]).map(Value::from).collect()
        }
        Constraints::Optional(inner_constraints) => {
            [Value::Null].into_iter().chain(list_boundaries(inner_constraints)).collect()
        }
        Constraints::Tuple(fields) => {
            combine_boundaries(fields.iter(), 6).into_iter().map(|row| Value::Seq(Container::Tuple, row)).collect()
        }
        Constraints::Str(collection) | Constraints::Sequence(_, collection) | Constraints::Dict(collection, _) => {
            let (min, max) = (*collection.length_range.start(), *collection.length_range.end());
            let (mut sampler, items) = (Sampler::new(0, 0), list_boundaries(&collection.item_constraints));
            let mut item_lists = vec![sampler.sample_items(collection, min)];
            if collection.length_range.contains(&min.max(1)) {
                item_lists.extend(items.iter().take(3).map(|item| vec![item.clone(); min.max(1)]));
            }
            item_lists.push(vec![items[0].clone(); min.max(2).min(max)]);
            item_lists.push(sampler.sample_items(collection, max));
            item_lists.into_iter().map(|items| sampler.build_collection(constraints, items)).collect()
        }
    };
    let mut hash_keys = HashSet::new();
    candidates
        .into_iter()
        .filter(|value| constraints.admits_value(value) && hash_keys.insert(format_hash_key(value)))
        .collect()
}

/// Uses only the raw ChaCha stream, which is stable across releases of the crate.
struct Sampler(ChaCha8Rng);

impl Sampler {
    fn new(seed: i64, index: usize) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&(index as u64).to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// An integer from 0 to `max` inclusive.
    fn sample_offset(&mut self, max: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * (u128::from(max) + 1)) >> 64) as u64
    }

    fn sample_index(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.sample_offset((range.end() - range.start()) as u64) as usize
    }

    fn sample_value(&mut self, constraints: &Constraints) -> Value {
        match constraints {
            Constraints::OneOf(options) => options[self.sample_index(0..=options.len() - 1)].clone(),
            Constraints::Int(range) => {
                let (mut min, mut max) = (*range.start(), *range.end());
                // Uniform draws from a wide range would almost never be small or equal.
                if self.sample_offset(3) == 0 {
                    let center = 0.clamp(min, max);
                    (min, max) = (min.max(center.saturating_sub(4)), max.min(center.saturating_add(4)));
                }
                Value::Int(min.wrapping_add_unsigned(self.sample_offset(max.abs_diff(min))))
            }
            Constraints::Float(range) => {
                let (min, max) = (*range.start(), *range.end());
                let ratio = (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
                let number = min * (1.0 - ratio) + max * ratio;
                // Two decimals keep failure messages readable, where the range has enough such values.
                let is_rounded = (100.0..1e12).contains(&(max - min));
                let number = if is_rounded { (number * 100.0).round() / 100.0 } else { number };
                Value::Float(number.clamp(min, max) + 0.0)
            }
            Constraints::Fraction { min, max } => {
                let denominator = BigInt::from(1 + self.sample_offset(MAX_DENOMINATOR - 1));
                let get_numerator_bounds = |denominator: &BigInt| {
                    let min_numerator = (min.numerator() * denominator).div_ceil(min.denominator());
                    (min_numerator, (max.numerator() * denominator).div_floor(max.denominator()))
                };
                let (min_numerator, max_numerator) = get_numerator_bounds(&denominator);
                let scale =
                    if min_numerator < max_numerator { 1.into() } else { min.denominator() * max.denominator() };
                let denominator = denominator * scale;
                let (min_numerator, max_numerator) = get_numerator_bounds(&denominator);
                let offset = ((max_numerator - &min_numerator + 1u8) * self.0.next_u64()) >> 64u32;
                Fraction::new(min_numerator + offset, denominator).unwrap_or_else(|| min.clone()).into()
            }
            Constraints::Optional(_) if self.sample_offset(5) == 0 => Value::Null,
            Constraints::Optional(inner_constraints) => self.sample_value(inner_constraints),
            Constraints::Tuple(fields) => {
                Value::Seq(Container::Tuple, fields.iter().map(|field| self.sample_value(field)).collect())
            }
            Constraints::Str(collection) | Constraints::Sequence(_, collection) | Constraints::Dict(collection, _) => {
                let length = self.sample_index(collection.length_range.clone());
                let items = self.sample_items(collection, length);
                self.build_collection(constraints, items)
            }
        }
    }

    /// `length` items, or as few as the minimum length if distinct items run out.
    fn sample_items(&mut self, collection: &CollectionConstraints, length: usize) -> Vec<Value> {
        let mut items: Vec<_> = if collection.is_unique {
            let mut hash_keys = HashSet::new();
            let sampled_items = (0..8 * length).map(|_| self.sample_value(&collection.item_constraints));
            let candidates = sampled_items.chain(collection.distinct_items.iter().cloned());
            candidates.filter(|item| hash_keys.insert(format_hash_key(item))).take(length).collect()
        } else {
            (0..length).map(|_| self.sample_value(&collection.item_constraints)).collect()
        };
        if collection.is_sorted {
            items.sort_by(compare_values);
        }
        items
    }

    fn build_collection(&mut self, constraints: &Constraints, items: Vec<Value>) -> Value {
        match constraints {
            Constraints::Dict(_, values) => {
                Value::Map(items.into_iter().map(|key| (key, self.sample_value(values))).collect())
            }
            Constraints::Sequence(Container::Tree, _) => self.build_tree(items),
            Constraints::Sequence(container, _) => Value::Seq(*container, items),
            _ => join_characters(&items),
        }
    }

    /// A tree of random shape whose in-order traversal is `items`.
    fn build_tree(&mut self, items: Vec<Value>) -> Value {
        let (mut slots, mut open_slot_count, mut node_count) = (Vec::new(), 1, 0);
        while node_count < items.len() {
            if open_slot_count > 1 && self.sample_offset(2) == 0 {
                slots.push(Value::Null);
                open_slot_count -= 1;
            } else {
                slots.push(Value::Bool(true));
                (open_slot_count, node_count) = (open_slot_count + 1, node_count + 1);
            }
        }
        for (index, item) in list_inorder_indices(&slots).into_iter().zip(items) {
            slots[index] = item;
        }
        Value::Seq(Container::Tree, slots)
    }
}
