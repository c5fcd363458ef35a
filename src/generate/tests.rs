use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::order::sum_complexity;
use super::shrink::MAX_CANDIDATES;
use super::{CollectionConstraints, Constraints, generate_arguments, list_simpler_arguments};
use crate::model::{Container, Notation, Type, Value};

fn build_parameters(container: Container, is_sorted: bool, is_unique: bool) -> Vec<(Type, Constraints)> {
    let items = Constraints::Int(-50..=50);
    let collection = CollectionConstraints {
        length_range: 0..=6,
        item_constraints: items,
        is_sorted,
        is_unique,
        distinct_items: Vec::new(),
    };
    vec![
        (Type::Int, Constraints::Int(-6..=6)),
        (Type::Sequence(container, Box::new(Type::Int)), Constraints::Sequence(container, Box::new(collection))),
    ]
}

#[test]
fn a_seed_gives_the_same_calls_in_every_release() {
    let parameters = build_parameters(Container::List, true, false);
    let calls = generate_arguments(&parameters, 7, 0..3).chain(generate_arguments(&parameters, 7, 30..33));
    assert_eq!(
        Notation::JSON.format_value(&Value::list(calls.map(Value::list))),
        "[[0, []], [-6, [0]], [6, [-50]], [0, [-2, 1, 7, 18, 22]], [-1, [-10, 1]], [1, [-43, -31, 2, 4, 18, 18]]]"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn shrinking_stays_within_constraints_and_reaches_the_minimum(
        seed: i64, is_tree: bool, is_sorted: bool, is_unique: bool,
    ) {
        let container = if is_tree { Container::Tree } else { Container::List };
        let parameters = build_parameters(container, is_sorted, is_unique);
        let mut call = generate_arguments(&parameters, seed, 40..41).next().unwrap();
        prop_assert_eq!(generate_arguments(&parameters, seed, 0..41).last(), Some(call.clone()));
        loop {
            let items: Vec<_> = call[1].as_items().unwrap().iter().filter_map(Value::as_float).collect();
            prop_assert!(items.len() <= 6 && items.iter().all(|item| item.abs() <= 50.0));
            prop_assert!(is_tree || !is_sorted || items.is_sorted());
            prop_assert!(!is_unique || (0..items.len()).all(|index| !items[..index].contains(&items[index])));
            let candidates = list_simpler_arguments(&parameters, &call);
            prop_assert!(candidates.len() <= MAX_CANDIDATES && candidates.is_sorted_by_key(sum_complexity));
            prop_assert!(candidates.iter().all(|candidate| sum_complexity(candidate) < sum_complexity(&call)));
            let Some(next_call) = candidates.get(candidates.len() / 2) else { break };
            call.clone_from(next_call);
        }
        prop_assert_eq!(call, vec![Value::Int(0), Value::Seq(container, Vec::new())]);
    }
}
