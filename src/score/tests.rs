use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::{apply_policy, verify_results};
use crate::course::{KataPolicy, LatePenalty, Policy, StudentPolicy};
use crate::results::{Points, Results};

/// One late student. Each word is a kata, and each letter a case worth a point: `p`ass, `w`rong, `u`ngraded or a
/// passed `b`onus, in upper case if it is required.
fn build_results(katas: &str) -> Results {
    let build_case = |verdict_code: char| {
        let (verdict, score) = match verdict_code.to_ascii_lowercase() {
            'p' | 'b' => ("pass", Some(1)),
            'w' => ("wrong_answer", Some(0)),
            _ => ("ungraded", None),
        };
        json!({"name": "c", "verdict": verdict, "score": score, "max_score": 1, "hidden": false, "bonus": verdict_code == 'b', "required": verdict_code.is_uppercase()})
    };
    let build_kata = |(index, cases): (usize, &str)| json!({"kata": format!("k{index}"), "max_score": 0, "cases": cases.chars().map(build_case).collect::<Vec<_>>()});
    let katas: Vec<_> = katas.split(' ').enumerate().map(build_kata).collect();
    let results = json!({"version": 2, "students": [{"id": "s", "late": true, "max_score": 0, "katas": katas}]});
    serde_json::from_str(&results.to_string()).unwrap()
}

fn build_policy(best_kata_count: Option<usize>, late_penalty: f64, first_kata_score: Option<f64>) -> Policy {
    let kata = KataPolicy { score: first_kata_score.map(Points), ..KataPolicy::default() };
    let student = StudentPolicy { katas: [("k0".to_owned(), kata)].into(), ..StudentPolicy::default() };
    let late_penalty = if late_penalty > 0.0 { LatePenalty::Fixed(late_penalty) } else { LatePenalty::None };
    Policy { best_kata_count, late_penalty, students: [("s".to_owned(), student)].into(), ..Policy::default() }
}

#[test]
fn rules_apply_in_order() {
    for (katas, policy, expected) in [
        ("ppw pw", Policy::default(), (Some(3.0), None, 5.0)),
        ("pwb bb", Policy::default(), (Some(4.0), None, 2.0)),
        ("Wb p", Policy::default(), (Some(1.0), None, 2.0)),
        ("pw pp bbb", build_policy(Some(1), 0.5, None), (Some(2.5), Some(6.0), 2.0)),
        ("ppW pP", Policy::default(), (Some(2.0), None, 5.0)),
        ("uW p", Policy::default(), (Some(1.0), None, 3.0)),
        ("pU p", Policy::default(), (None, None, 3.0)),
        ("pww pp p", build_policy(Some(2), 0.0, None), (Some(3.0), Some(4.0), 5.0)),
        ("u pp", build_policy(Some(1), 0.0, None), (Some(2.0), None, 2.0)),
        ("uuu pp", build_policy(Some(1), 0.0, None), (None, None, 3.0)),
        ("p p", build_policy(Some(5), 0.0, None), (Some(2.0), None, 2.0)),
        ("uuu p", build_policy(None, 0.0, Some(2.5)), (Some(3.5), None, 4.0)),
        ("ppW pp p", build_policy(Some(2), 0.2, Some(3.0)), (Some(4.0), Some(3.0), 5.0)),
    ] {
        let mut results = build_results(katas);
        apply_policy(&mut results, &policy);
        let student = &results.students[0];
        let actual = (student.score.map(|score| score.0), student.raw_score.map(|score| score.0), student.max_score.0);
        assert_eq!(actual, expected, "{katas}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn scores_are_consistent_and_depend_only_on_the_last_policy(
        katas in "[pppwubPWU]{1,4}( [pppwubPWU]{1,4}){0,4}",
        best_kata_count in proptest::option::of(1..4_usize),
        late_penalty in 0.0..1.0,
        score in proptest::option::of(0.0..5.0),
    ) {
        let (mut adjusted_results, mut baseline_results) = (build_results(&katas), build_results(&katas));
        apply_policy(&mut adjusted_results, &build_policy(best_kata_count, late_penalty, score));
        prop_assert!(verify_results(&adjusted_results).is_ok(), "{:?}", verify_results(&adjusted_results));
        apply_policy(&mut adjusted_results, &Policy::default());
        apply_policy(&mut baseline_results, &Policy::default());
        prop_assert_eq!(adjusted_results, baseline_results);
    }
}
