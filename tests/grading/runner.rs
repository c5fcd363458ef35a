//! `kata test`, which is also what `cargo test` runs.

use std::process::Stdio;

use crate::common::{CommandOutput, Course, assert_contains};
use crate::{CORRECT_SOLUTION, DOUBLE_KATA};

fn create_course() -> Course {
    let kata = format!("{DOUBLE_KATA}  - {{name: Two!, args: [3], expected: 6, hint: Multiply.}}\n");
    Course::with_files(&[
        ("cases/double.yaml", &kata),
        ("solutions/right.py", CORRECT_SOLUTION),
        ("solutions/wrong.py", "def double_it(n): return n + 2"),
    ])
}

fn list_tests_with_suffix(run: &CommandOutput, suffix: &str) -> Vec<String> {
    run.stdout
        .lines()
        .filter_map(|line| {
            Some(line.strip_suffix(suffix)?.trim_start_matches("test ").trim_end_matches([' ', '.']).to_owned())
        })
        .collect()
}

#[test]
fn only_cases_with_incorrect_results_fail_with_a_diff() {
    let run = create_course().run_kata(&["test"]);
    assert_eq!(
        (run.status, list_tests_with_suffix(&run, "FAILED")),
        (101, vec!["wrong::double::one".to_owned(), "wrong::double::two_2".to_owned()])
    );
    assert_contains(
        &run.stdout,
        "---- wrong::double::two_2 ----\ndouble_it(3)\n  - expected 6\n  + returned 5\nhint: Multiply.\n",
    );
}

#[test]
fn a_new_case_is_a_new_test_for_each_student() {
    let course = create_course();
    let count_tests = || list_tests_with_suffix(&course.run_kata(&["test", "--list"]), ": test").len();
    assert_eq!(count_tests(), 6);
    course.write_file("cases/double.yaml", course.read_file("cases/double.yaml") + "  - {args: [0], expected: 0}\n");
    assert_eq!(count_tests(), 8);
}

#[test]
fn only_the_selected_tests_run() {
    let course = create_course();
    // Each call after the first returns an incorrect value, so a pass shows that no other case ran before it.
    course.write_file(
        "solutions/once.py",
        "calls = []\ndef double_it(n):\n    calls.append(n)\n    return 2 * n * len(calls)",
    );
    assert_eq!(
        list_tests_with_suffix(&course.run_kata(&["test", "--exact", "once::double::two"]), " ok"),
        ["once::double::two"]
    );
    assert_eq!(
        list_tests_with_suffix(&course.run_kata(&["test", "once", "--skip", "one", "--skip", "_2"]), " ok"),
        ["once::double::two"]
    );
    assert_contains(
        &course.run_kata(&["test", "-q", "right", "--test-threads", "0"]).stdout,
        "...\ntest result: ok. 3 passed",
    );
    course.write_file("cases/broken.yaml", "function: [");
    assert_eq!(course.run_kata(&["test", "--exact", "right::double::one"]).status, 0);
    assert_eq!(course.run_kata(&["test", "right"]).status, 2);
}

#[test]
fn an_empty_selection_is_an_error() {
    let course = create_course();
    std::fs::create_dir(course.get_path("none")).unwrap();
    for arguments in [
        &["test", "nobody"][..],
        &["test", "--solutions", "none"],
        &["grade", "--cases", "none"],
        &["grade", "--student", "rihgt"],
    ] {
        assert_eq!(course.run_kata(arguments).status, 2, "{arguments:?}");
    }
}

#[test]
fn special_characters_in_student_ids_give_valid_test_names() {
    let course = Course::with_files(&[
        ("cases/k.yaml", DOUBLE_KATA),
        ("solutions/-x.py", CORRECT_SOLUTION),
        ("solutions/_-x.py", CORRECT_SOLUTION),
        ("solutions/a\nb c.py", CORRECT_SOLUTION),
    ]);
    let names = list_tests_with_suffix(&course.run_kata(&["test", "--list", "one"]), ": test");
    assert_eq!(names, ["_-x::k::one", "_-x_2::k::one", "a\\nb c::k::one"]);
    names.iter().for_each(|name| assert_contains(&course.run_kata(&["test", "--exact", name]).stdout, "ok. 1 passed"));
}

#[test]
fn a_closed_stdout_pipe_causes_no_panic() {
    let course = create_course();
    let mut child = course.build_command(&["test"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap(), "");
}

#[test]
fn test_and_grade_outcomes_match_on_the_sample_class() {
    let course = Course::new();
    course.copy_fixture("cases", "cases").copy_fixture("examples/class", "solutions");
    let results = course.run_grade(&[]);
    let cases = results.students.iter().flat_map(|student| &student.katas).flat_map(|kata| &kata.cases);
    let grade_outcomes: Vec<_> = cases.map(|case| case.score.is_none_or(|score| score == case.max_score)).collect();
    let run = course.run_kata(&["test"]);
    let test_outcomes: Vec<_> = run
        .stdout
        .lines()
        .filter(|line| line.starts_with("test student"))
        .map(|line| !line.ends_with("FAILED"))
        .collect();
    assert_eq!(test_outcomes, grade_outcomes);
    assert!(grade_outcomes.contains(&true) && grade_outcomes.contains(&false));
}
