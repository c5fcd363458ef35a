//! `kata audit`, and cases generated from constraints.

use std::collections::BTreeMap;

use kata_grader::results::Verdict::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::common::{
    CommandOutput, Course, assert_contains, assert_passes, build_python_command, get_kata_result, get_message,
    get_verdicts,
};

#[derive(Deserialize)]
struct AuditFixture {
    params: String,
    calls: Value,
    precondition: String,
    correct_bodies: Vec<String>,
    incorrect_bodies: Vec<String>,
}

fn run_audit(course: &Course, arguments: &[&str]) -> Value {
    let run = course.run_kata(&[&["audit", "--format", "json"], arguments].concat());
    assert_eq!(run.status, 0, "{run:?}");
    serde_json::from_str::<Value>(&run.stdout).unwrap()["katas"][0].take()
}

/// `winning_card` with only the three examples of its description, and its known mistakes as the submissions.
fn create_card_course() -> Course {
    let course = Course::new();
    course.copy_fixture("cases/winning_card", "cases/winning_card").copy_fixture("cases/winning_card.yaml", "all.yaml");
    let text = course.read_file("all.yaml");
    course.write_file("cases/winning_card.yaml", &text[..text.find("  # The rest are added here").unwrap()]);
    for name in text.lines().filter_map(|line| line.trim().strip_prefix("- solution: winning_card/")) {
        course.write_file(&format!("solutions/{name}"), course.read_file(&format!("cases/winning_card/{name}")));
    }
    course
}

/// Appends the audit's output to the case file, and returns the number of students below `max_score`.
fn count_failures_with_proposals(course: &Course, arguments: &[&str]) -> usize {
    let proposals = course.run_kata(&[&["audit"], arguments].concat()).stdout;
    course.write_file("cases/winning_card.yaml", course.read_file("cases/winning_card.yaml") + &proposals);
    assert_contains(&course.run_kata(&["check"]).stdout, "reference.py: passes every case");
    course.run_grade(&[]).students.iter().filter(|student| student.score != Some(student.max_score)).count()
}

#[test]
fn proposed_inputs_are_valid_and_detect_every_known_mistake() {
    let course = create_card_course();
    let audit = run_audit(&course, &[]);
    assert_eq!(audit, run_audit(&course, &["--jobs", "1"]));
    let cases = audit["cases"].as_array().unwrap();
    assert!((1..=4).contains(&cases.len()), "{audit}");
    for case in cases {
        let cards: Vec<[String; 2]> = serde_json::from_value(case["args"][0].clone()).unwrap();
        assert!(cards.len() == 4 && (1..4).all(|index| !cards[..index].contains(&cards[index])), "{case}");
        for [rank, suit] in cards {
            assert_contains(" two three four five six seven eight nine ten jack queen king ace ", &format!(" {rank} "));
            assert_contains(" clubs diamonds hearts spades ", &format!(" {suit} "));
        }
    }
    assert_eq!(count_failures_with_proposals(&course, &[]), 6);
}

#[test]
fn mutants_substitute_for_submissions() {
    let course = create_card_course();
    assert_contains(&course.run_kata(&["audit", "--mutants", "--solutions", "absent"]).stdout, "the cases catch ");
    assert!(count_failures_with_proposals(&course, &["--mutants"]) >= 5);
}

#[test]
fn at_most_ten_proposed_cases_detect_most_incorrect_solutions() {
    let fixtures: BTreeMap<String, AuditFixture> = serde_yaml::from_str(include_str!("fixtures/audit.yaml")).unwrap();
    let [mut incorrect_count, mut detected_count, mut case_count, mut valid_count] = [0; 4];
    for (name, AuditFixture { params, calls, precondition, correct_bodies, incorrect_bodies }) in fixtures {
        let render_source = |body: &str| format!("def f({params}):\n    {}\n", body.replace('\n', "\n    "));
        let cases: Vec<_> = calls.as_array().unwrap().iter().map(|call| json!({"args": call})).collect();
        let course = Course::new();
        course.write_file(
            "cases/k.yaml",
            json!({"function": "f", "reference": "k/reference.py", "time_limit": 0.3, "cases": cases}).to_string(),
        );
        course.write_file("cases/k/reference.py", render_source(&correct_bodies[0]));
        for (kind, bodies) in [("right", &correct_bodies), ("wrong", &incorrect_bodies)] {
            bodies.iter().enumerate().for_each(|(index, body)| {
                _ = course.write_file(&format!("solutions/{kind}{index}.py"), render_source(body))
            });
        }
        let audit = run_audit(&course, &[]);
        assert_eq!(
            audit["passing"],
            correct_bodies.len() + incorrect_bodies.len(),
            "{name}: every solution must pass the written calls"
        );
        let cases = audit["cases"].as_array().unwrap();
        let is_valid = |case: &&Value| {
            let script =
                format!("import json, sys\n{params}, = json.loads(sys.argv[1])\nsys.exit(not ({precondition}))");
            CommandOutput::from_command(build_python_command().args(["-c", &script, &case["args"].to_string()])).status
                == 0
        };
        let valid_cases: Vec<_> = cases.iter().filter(is_valid).collect();
        let is_detected = |index: &usize| {
            valid_cases
                .iter()
                .any(|case| case["students"].as_array().unwrap().contains(&json!(format!("wrong{index}"))))
        };
        let detected_indices: Vec<_> = (0..incorrect_bodies.len()).filter(is_detected).collect();
        println!(
            "{name}: exposed {detected_indices:?} of {}; {} of {} valid: {}",
            incorrect_bodies.len(),
            valid_cases.len(),
            cases.len(),
            audit["cases"]
        );
        assert!(cases.len() <= 10);
        (incorrect_count, detected_count) =
            (incorrect_count + incorrect_bodies.len(), detected_count + detected_indices.len());
        (case_count, valid_count) = (case_count + cases.len(), valid_count + valid_cases.len());
    }
    println!("exposed {detected_count} of {incorrect_count}; {valid_count} of {case_count} cases are valid");
    assert!(10 * detected_count >= 9 * incorrect_count && 10 * valid_count >= 8 * case_count);
}

#[test]
fn an_audit_reports_reference_mismatches_timeouts_and_skipped_katas() {
    let course = Course::with_files(&[
        ("cases/a.yaml", "function: f\ntime_limit: 0.2\nreference: a/reference.py\ncases: [{args: [1]}, {args: [9]}]"),
        ("cases/a/reference.py", "def f(n): return 0 if n == 5 else n"),
        ("cases/b.yaml", "function: g\ncases: [{args: [1], expected: 1}]"),
        ("solutions/loops.py", "def f(n):\n    while n == 2: pass\n    return n"),
    ]);
    (0..4).for_each(|index| _ = course.write_file(&format!("solutions/s{index}.py"), "def f(n): return n"));
    let output = course.run_kata(&["audit"]).stdout;
    for text in [
        "# exposes 1: loops\n  - args: [2]",
        "the reference may be wrong\n  - args: [5]",
        "# b: not audited: the kata has no `reference`",
    ] {
        assert_contains(&output, text);
    }
    assert_eq!(run_audit(&course, &["--budget", "0"])["complete"], false);
}

#[test]
fn a_failing_generated_input_is_shrunk_within_its_constraints() {
    let kata = "function: total\nparams: {items: 'list[int]'}\nreference: k/reference.py\ncases:\n  - generate: {items: {min_length: 1, sorted: true, items: {min: 2, max: 90}}}";
    let course = Course::with_files(&[
        ("cases/k.yaml", kata),
        ("cases/k/reference.py", "def total(items): return sum(items)"),
        (
            "solutions/right.py",
            "def total(items):\n    assert items == sorted(items) and items[0] >= 2\n    return sum(items)",
        ),
        ("solutions/wrong.py", "def total(items): return sum(items[:2])"),
    ]);
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    assert_eq!(get_verdicts(get_kata_result(&results, "wrong")), [WrongAnswer]);
    assert_contains(get_message(get_kata_result(&results, "wrong"), 0), "total([2, 2, 2])");
    assert_contains(
        &course.write_file("cases/k.yaml", kata.replace("90", "1")).run_kata(&["check"]).stderr,
        "`min` (2) exceeds `max` (1)",
    );
}

#[test]
fn mutants_are_evaluated_with_the_data_of_hidden_cases() {
    let kata = "function: count\nreference: count/reference.py\ndata: [secret.txt]\nparams: {path: str, start: int}\n\
                 cases:\n  - {args: [secret.txt, 3], expected: 8, hidden: true}\n";
    let course = Course::with_files(&[
        ("cases/count.yaml", kata),
        ("cases/secret.txt", "12345"),
        (
            "cases/count/reference.py",
            "def count(path, start):\n    return len(open(path).read()) + (start if start < 5 else 0)\n",
        ),
    ]);
    let audit = run_audit(&course, &["--mutants"]);
    // Without the file, every mutant would raise, and so count as caught.
    assert!(audit["differing"].as_u64() > Some(0), "{audit}");
}
