//! Candidates for shrinking a failing call.

use std::collections::HashSet;
use std::iter::successors;

use super::constraints::{CollectionConstraints, Constraints, join_characters, split_characters};
use super::order::{compare_values, format_hash_key, measure_complexity, sum_complexity};
use super::tree::{list_children, replace_subtree};
use crate::model::{Container, Fraction, Type, Value};

pub const MAX_CANDIDATES: usize = 200;
/// Bounds the values copied for the candidates of one collection, so that a long one has fewer.
const MAX_COPIED_VALUES: usize = 200_000;

/// Calls within the constraints that are strictly less complex than `arguments`, simplest first.
pub fn list_simpler_arguments(parameters: &[(Type, Constraints)], arguments: &[Value]) -> Vec<Vec<Value>> {
    let fields = Constraints::Tuple(parameters.iter().map(|(_, constraints)| constraints.clone()).collect());
    let candidates = list_simpler_values(&fields, &Value::Seq(Container::Tuple, arguments.to_vec()));
    candidates.iter().filter_map(Value::as_items).map(<[Value]>::to_vec).collect()
}

fn list_simpler_values(constraints: &Constraints, value: &Value) -> Vec<Value> {
    let (complexity, mut hash_keys) = (measure_complexity(value), HashSet::new());
    let mut candidates = propose_values(constraints, value);
    candidates.retain(|candidate| {
        measure_complexity(candidate) < complexity
            && constraints.admits_value(candidate)
            && hash_keys.insert(format_hash_key(candidate))
    });
    candidates.sort_by_cached_key(measure_complexity);
    candidates.truncate(MAX_CANDIDATES);
    candidates
}

/// Proposals may violate `constraints`; the caller filters them.
fn propose_values(constraints: &Constraints, value: &Value) -> Vec<Value> {
    match (constraints, value) {
        (Constraints::OneOf(options), _) => options.clone(),
        (Constraints::Optional(inner_constraints), _) => {
            [Value::Null].into_iter().chain(propose_values(inner_constraints, value)).collect()
        }
        (Constraints::Int(range), Value::Int(number)) => {
            let target = 0.clamp(*range.start(), *range.end());
            let steps =
                successors(number.checked_sub(target), |step| Some(step / 2).filter(|halved_step| *halved_step != 0));
            steps.map(|step| number - step).chain([1, -1, number.saturating_abs()]).map(Value::Int).collect()
        }
        (Constraints::Float(range), Value::Float(number)) => {
            let target = 0f64.clamp(*range.start(), *range.end());
            let midpoint = target.midpoint(*number).trunc();
            let candidate_numbers =
                [target, 1.0, 0.5, midpoint, number.trunc(), number.trunc() - number.signum(), number.abs()];
            candidate_numbers.map(|number| Value::Float(number + 0.0)).into()
        }
        (Constraints::Fraction { min, max }, Value::Fraction(number)) => {
            let (numerator, denominator) = (number.numerator(), number.denominator());
            let terms = [
                (0.into(), 1.into()),
                (numerator / denominator, 1.into()),
                (1.into(), 2.into()),
                (1.into(), denominator.clone()),
                (-numerator, denominator.clone()),
                (numerator / 2, denominator.clone()),
            ];
            let fractions =
                terms.into_iter().filter_map(|(numerator, denominator)| Fraction::new(numerator, denominator));
            fractions.chain([min.clone(), max.clone()]).map(Value::from).collect()
        }
        (Constraints::Str(characters), Value::Str(text)) => {
            propose_items(characters, &split_characters(text)).iter().map(|items| join_characters(items)).collect()
        }
        (Constraints::Sequence(Container::Tree, nodes), Value::Seq(_, slots)) => {
            let limit = get_proposal_limit(slots);
            let pruned_trees = list_children(slots)
                .into_iter()
                .enumerate()
                .flat_map(|(index, [left, right])| [None, left, right].map(|replacement| (index, replacement)));
            let pruned_trees =
                pruned_trees.take(limit).map(|(index, replacement)| replace_subtree(slots, index, replacement));
            let substitutions = replace_each_item(slots, |_| &nodes.item_constraints);
            pruned_trees.chain(substitutions.into_iter().map(|slots| Value::Seq(Container::Tree, slots))).collect()
        }
        (Constraints::Sequence(container, collection), Value::Seq(_, items)) => {
            propose_items(collection, items).into_iter().map(|items| Value::Seq(*container, items)).collect()
        }
        (Constraints::Tuple(fields), Value::Seq(_, items)) if fields.len() == items.len() => {
            let mut proposals = replace_each_item(items, |index| &fields[index]);
            proposals.extend(replace_equal_items(items, |index| &fields[index]));
            proposals.into_iter().map(|items| Value::Seq(Container::Tuple, items)).collect()
        }
        (Constraints::Dict(keys, values), Value::Map(entries)) => {
            let flat_entries: Vec<_> = entries.iter().flat_map(|(key, item)| [key.clone(), item.clone()]).collect();
            let substitutions =
                replace_each_item(&flat_entries, |index| if index % 2 == 0 { &keys.item_constraints } else { values });
            let substitutions = substitutions
                .iter()
                .map(|items| items.as_chunks().0.iter().map(|[key, item]| (key.clone(), item.clone())).collect());
            let shortened_maps =
                list_chunk_removals(entries, *keys.length_range.start(), get_proposal_limit(&flat_entries));
            shortened_maps.into_iter().chain(substitutions).map(Value::Map).collect()
        }
        _ => Vec::new(),
    }
}

fn get_proposal_limit(items: &[Value]) -> usize {
    (MAX_COPIED_VALUES / sum_complexity(items).0).clamp(8, MAX_CANDIDATES)
}

fn propose_items(collection: &CollectionConstraints, items: &[Value]) -> Vec<Vec<Value>> {
    let mut proposals = list_chunk_removals(items, *collection.length_range.start(), get_proposal_limit(items));
    proposals.extend(replace_each_item(items, |_| &collection.item_constraints));
    proposals.extend(replace_equal_items(items, |_| &collection.item_constraints));
    if collection.is_sorted {
        proposals.iter_mut().for_each(|items| items.sort_by(compare_values));
    }
    proposals
}

/// Copies of `items` without one contiguous chunk, largest chunks first.
fn list_chunk_removals<T: Clone>(items: &[T], min_length: usize, max_proposals: usize) -> Vec<Vec<T>> {
    let chunk_sizes = successors(Some(items.len().saturating_sub(min_length)), |size| Some(size / 2));
    let chunks = chunk_sizes
        .take_while(|size| *size > 0)
        .flat_map(|size| (0..items.len()).step_by(size).map(move |start| (start, (start + size).min(items.len()))));
    chunks.take(max_proposals).map(|(start, end)| [&items[..start], &items[end..]].concat()).collect()
}

fn replace_each_item<'c>(items: &[Value], get_constraints: impl Fn(usize) -> &'c Constraints) -> Vec<Vec<Value>> {
    let replacements = items.iter().enumerate().flat_map(|(index, item)| {
        list_simpler_values(get_constraints(index), item).into_iter().map(move |simpler_value| (index, simpler_value))
    });
    let replace_item = |(index, simpler_value)| [&items[..index], &[simpler_value], &items[index + 1..]].concat();
    replacements.take(get_proposal_limit(items)).map(replace_item).collect()
}

/// Replaces equal items together, since a failure often depends on their equality.
fn replace_equal_items<'c>(items: &[Value], get_constraints: impl Fn(usize) -> &'c Constraints) -> Vec<Vec<Value>> {
    let limit = get_proposal_limit(items);
    let repeated_items = items.iter().enumerate().take(limit).filter(|(index, item)| items[index + 1..].contains(item));
    let proposals = repeated_items.flat_map(|(index, target)| {
        list_simpler_values(get_constraints(index), target).into_iter().map(move |simpler_value| {
            items.iter().map(|item| if item == target { &simpler_value } else { item }.clone()).collect()
        })
    });
    proposals.take(limit).collect()
}
