use proptest::prelude::*;

use super::prompts::find_output_mismatch;
use super::text::find_text_mismatch;
use super::{Comparator, canonicalize_value};
use crate::model::{
    Comparison, Container, EnumConstant, Fraction, InputRead, ItemOrder, PromptPolicy, Record, TextMatcher, Tolerance,
    Transcript, Value, arbitrary,
};

const EXACT_COMPARISON: Comparison = Comparison {
    tolerance: None,
    order: ItemOrder::Fixed,
    ignores_whitespace: false,
    ignores_case: false,
    has_ambiguous_integers: false,
};
const EXACT_COMPARATOR: Comparator = Comparator { comparison: EXACT_COMPARISON, has_strict_containers: true };
const UNORDERED_COMPARATOR: Comparator =
    Comparator { comparison: Comparison { order: ItemOrder::Any, ..EXACT_COMPARISON }, ..EXACT_COMPARATOR };

fn build_tolerant_comparator(absolute_tolerance: f64) -> Comparator {
    Comparator {
        comparison: Comparison {
            tolerance: Some(Tolerance { absolute: absolute_tolerance, relative: 0.0 }),
            ..EXACT_COMPARISON
        },
        ..EXACT_COMPARATOR
    }
}

fn build_float_list(numbers: &[f64]) -> Value {
    Value::list(numbers.iter().copied().map(Value::Float))
}

#[test]
fn values_compare_by_the_documented_rules() {
    use Value::{Bool, Float, Int, Null};
    let one_half = Value::from(Fraction::parse("2/4").unwrap());
    let pair = Value::list([Int(1), Int(2)]);
    let constant = Value::Enum(Box::new(EnumConstant { name: "DARK_RED".to_owned(), value: None }));
    let fields = vec![("xPos".to_owned(), Int(1)), ("_y".to_owned(), Int(2))];
    let record = Value::Record(Box::new(Record { class: "Point".to_owned(), fields, is_positional: false }));
    let table = [
        (Int(2), Float(2.0), EXACT_COMPARATOR, true),
        (Float(0.0), Float(-0.0), EXACT_COMPARATOR, true),
        (Int(0), Float(-0.0), EXACT_COMPARATOR, true),
        (Float(0.3), Float(0.1 + 0.2), EXACT_COMPARATOR, true),
        (Int(3), Float(3.0000000000000004), EXACT_COMPARATOR, false),
        (Int(9007199254740993), Float(9007199254740992.0), EXACT_COMPARATOR, false),
        (Int(9007199254740993), Int(9007199254740992), build_tolerant_comparator(0.5), false),
        (Float(0.3), Float(0.31), build_tolerant_comparator(0.01), true),
        (Float(0.3), Float(0.3101), build_tolerant_comparator(0.01), false),
        (Float(2.5), Float(f64::NAN), build_tolerant_comparator(1e300), false),
        (Float(f64::NAN), Float(f64::NAN), EXACT_COMPARATOR, true),
        (Float(f64::INFINITY), Float(f64::MAX), build_tolerant_comparator(1e300), false),
        (Float(f64::INFINITY), num_bigint::BigInt::from(10).pow(400).into(), EXACT_COMPARATOR, false),
        (Int(1), Bool(true), build_tolerant_comparator(1.0), false),
        (Bool(true), Int(1), EXACT_COMPARATOR, false),
        (Bool(false), Null, EXACT_COMPARATOR, false),
        (Null, Int(0), EXACT_COMPARATOR, false),
        (one_half.clone(), Float(0.5), EXACT_COMPARATOR, false),
        (one_half.clone(), Float(0.5), build_tolerant_comparator(0.0), true),
        (Float(0.5), one_half.clone(), EXACT_COMPARATOR, true),
        (Int(0), one_half.clone(), EXACT_COMPARATOR, false),
        (one_half.clone(), pair.clone(), EXACT_COMPARATOR, false),
        (one_half, pair.clone(), Comparator::default(), true),
        ("darkRed".into(), constant.clone(), EXACT_COMPARATOR, true),
        ("red".into(), constant.clone(), EXACT_COMPARATOR, false),
        (Value::Map(vec![("Dark Red".into(), Null)]), Value::Map(vec![(constant, Null)]), EXACT_COMPARATOR, true),
        (pair.clone(), record.clone(), EXACT_COMPARATOR, true),
        (Value::Map(vec![("y".into(), Int(2)), ("x_pos".into(), Int(1))]), record.clone(), EXACT_COMPARATOR, true),
        (Value::Map(vec![("y".into(), Int(1)), ("x_pos".into(), Int(2))]), record, EXACT_COMPARATOR, false),
        (Value::Seq(Container::LinkedList, Vec::new()), Null, EXACT_COMPARATOR, true),
        (Value::list([]), Null, EXACT_COMPARATOR, false),
        (Value::Seq(Container::LinkedList, vec![Int(1), Int(2)]), pair, EXACT_COMPARATOR, false),
    ];
    for (expected, actual, comparator, is_match) in table {
        assert_eq!(comparator.matches(&expected, &actual), is_match, "{expected:?} against {actual:?}");
    }
}

#[test]
fn unordered_lists_compare_as_multisets() {
    assert!(!UNORDERED_COMPARATOR.matches(&build_float_list(&[1.0, 2.0, 2.0]), &build_float_list(&[1.0, 1.0, 2.0])));
    assert!(
        !UNORDERED_COMPARATOR
            .matches(&Value::list([build_float_list(&[1.0, 2.0])]), &Value::list([build_float_list(&[2.0, 1.0])]))
    );
}

#[test]
fn a_number_does_not_occur_inside_a_longer_one() {
    let matcher = TextMatcher { contains: vec!["5".to_owned()], ..TextMatcher::default() };
    let contains_number = |text| find_text_mismatch(&matcher, text, EXACT_COMPARATOR).is_none();
    assert_eq!(["15", "5.5", "0.5", "51", "is -5", ".5"].map(contains_number), [false; 6]);
    assert_eq!(["5", "is 5.", "15 or 5", "1-5", "$5", "wait...5", "é5é"].map(contains_number), [true; 7]);
}

#[test]
fn echoed_input_alone_never_satisfies_a_pattern() {
    let transcript =
        Transcript { output: "n: 4".to_owned(), reads: vec![InputRead { offset: 3, input_text: "5\n".to_owned() }] };
    let is_match =
        |matcher| find_output_mismatch(&matcher, &transcript, PromptPolicy::Ignore, EXACT_COMPARATOR).is_none();
    assert!(!is_match(TextMatcher { contains: vec!["5".to_owned()], ..TextMatcher::default() }));
    assert!(!is_match(TextMatcher { contains: vec!["n: 5".to_owned(), "4".to_owned()], ..TextMatcher::default() }));
    assert_eq!(
        ["4", "n: 4", "n: 5\n4", "5\n4"].map(|text| is_match(TextMatcher::from_exact_text(text.to_owned()))),
        [true, true, true, false]
    );
}

/// Tries every pairing.
fn can_pair_exhaustively(expected: &[Value], actual: &[Value], comparator: Comparator) -> bool {
    let Some((first_item, rest)) = expected.split_first() else { return true };
    (0..actual.len()).any(|index| {
        comparator.matches(first_item, &actual[index])
            && can_pair_exhaustively(rest, &[&actual[..index], &actual[index + 1..]].concat(), comparator)
    })
}

proptest! {
    #![proptest_config(arbitrary::create_seeded_config())]

    #[test]
    fn a_value_matches_itself_in_any_order(items in prop::collection::vec(arbitrary::create_value_strategy(), 0..6).prop_shuffle()) {
        let (original_list, reversed_list) = (Value::list(items.clone()), Value::list(items.into_iter().rev()));
        prop_assert!(EXACT_COMPARATOR.matches(&original_list, &original_list));
        prop_assert!(UNORDERED_COMPARATOR.matches(&original_list, &reversed_list));
        prop_assert_eq!(canonicalize_value(&original_list, ItemOrder::Any), canonicalize_value(&reversed_list, ItemOrder::Any));
    }

    #[test]
    fn unordered_matching_finds_any_pairing(points in prop::collection::vec([[0..4u8, 0..4u8], [0..4u8, 0..4u8]], 0..6)) {
        let [expected, actual] = [0, 1].map(|side| points.iter().map(|pair| build_float_list(&pair[side].map(f64::from))).collect::<Vec<_>>());
        let mut comparator = build_tolerant_comparator(1.0);
        let is_pairable = can_pair_exhaustively(&expected, &actual, comparator);
        comparator.comparison.order = ItemOrder::Any;
        prop_assert_eq!(comparator.matches(&Value::list(expected), &Value::list(actual)), is_pairable);
    }

    #[test]
    fn a_text_contains_each_of_its_words_in_order(words in prop::collection::vec("[aé]{1,3}|[1-9]{1,3}", 1..6)) {
        let matcher = TextMatcher { contains: words.clone(), ..TextMatcher::default() };
        prop_assert_eq!(find_text_mismatch(&matcher, &words.join(" "), EXACT_COMPARATOR), None);
        prop_assert!(find_text_mismatch(&matcher, &words[1..].join(" "), EXACT_COMPARATOR).is_some());
    }
}
