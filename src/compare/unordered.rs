//! Bipartite matching of the items of two unordered lists.

use std::collections::{HashMap, VecDeque};

use super::canonical::sort_items;
use crate::model::{Comparison, Container, Value};

/// Whether each expected item matches a distinct actual item. The lists have equal length.
pub fn has_perfect_matching(
    expected: &[Value],
    actual: &[Value],
    comparison: Comparison,
    is_match: &dyn Fn(&Value, &Value) -> bool,
) -> bool {
    let (expected, actual) = (sort_items(expected, comparison.order), sort_items(actual, comparison.order));
    let is_match_at =
        |expected_index: usize, actual_index: usize| is_match(expected[expected_index], actual[actual_index]);
    let mut matched_indices: Vec<_> =
        (0..actual.len()).map(|index| is_match_at(index, index).then_some(index)).collect();
    let unmatched_indices: Vec<_> =
        (0..matched_indices.len()).filter(|index| matched_indices[*index].is_none()).collect();
    // Sorting pairs equal items. Nearly equal ones can sort differently, and one item can match several.
    let is_inexact = || {
        let has_multiple_encodings =
            |value: &Value| matches!(value, Value::Enum(_) | Value::Record(_) | Value::Fraction(_));
        let is_approximate = |value: &Value| matches!(value, Value::Float(_) | Value::Seq(Container::Set, _));
        comparison.tolerance.is_some()
            || expected.iter().any(|item| item.contains_matching(&is_approximate))
            || expected.iter().chain(&actual).any(|item| item.contains_matching(&has_multiple_encodings))
    };
    unmatched_indices.is_empty()
        || (is_inexact()
            && unmatched_indices
                .into_iter()
                .all(|start| augment_matching(start, &mut matched_indices, &expected, is_match_at)))
}

/// Finds an augmenting path from the expected item `start_index`: one step of bipartite matching. `matched_indices` holds the
/// expected index for each actual index.
fn augment_matching(
    start_index: usize,
    matched_indices: &mut [Option<usize>],
    expected: &[&Value],
    is_match_at: impl Fn(usize, usize) -> bool,
) -> bool {
    // For each actual index that is reached: the expected index that reached it, and that one's current partner.
    let mut predecessors = HashMap::<usize, (usize, Option<usize>)>::new();
    let (mut queue, mut previous_item) = (VecDeque::from([(start_index, None)]), None);
    while let Some((expected_index, current_match)) = queue.pop_front() {
        if previous_item.replace(expected[expected_index]) == Some(expected[expected_index]) {
            continue;
        }
        let indices_by_distance = (0..matched_indices.len())
            .flat_map(|distance| [expected_index.checked_add(distance), expected_index.checked_sub(distance + 1)]);
        for actual_index in indices_by_distance.flatten().filter(|index| *index < expected.len()) {
            if !is_match_at(expected_index, actual_index) || predecessors.contains_key(&actual_index) {
                continue;
            }
            predecessors.insert(actual_index, (expected_index, current_match));
            if let Some(matched_index) = matched_indices[actual_index] {
                queue.push_back((matched_index, Some(actual_index)));
                continue;
            }
            let mut free_index = Some(actual_index);
            while let Some(index) = free_index {
                (matched_indices[index], free_index) = (Some(predecessors[&index].0), predecessors[&index].1);
            }
            return true;
        }
    }
    false
}
