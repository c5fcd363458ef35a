//! Strategies for property tests.

use num_bigint::BigInt;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::value::{Container, Value};

/// The settings of every property test: seeded, and without regression files.
pub fn create_seeded_config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn create_value_strategy() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        (-3..3i64).prop_map(Value::Int),
        (any::<i128>(), 1..4u32).prop_map(|(base, power)| BigInt::from(base).pow(power).into()),
        any::<f64>().prop_map(Value::Float),
        "[ab]{0,2}|.{0,8}".prop_map(Value::Str),
    ];
    leaf.prop_recursive(4, 40, 5, |item_strategy| {
        let container = prop_oneof![Just(Container::List), Just(Container::Tuple)];
        prop_oneof![
            (container, prop::collection::vec(item_strategy.clone(), 0..5))
                .prop_map(|(kind, items)| Value::Seq(kind, items)),
            prop::collection::btree_map("[a-d]", item_strategy, 0..4)
                .prop_map(|map| Value::Map(map.into_iter().map(|(key, item)| (Value::Str(key), item)).collect())),
        ]
    })
}
