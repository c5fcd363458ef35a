//! `kata check`, `init` and `schema`.

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_repository_path};

#[test]
fn the_bundled_katas_pass_check() {
    let run = Course::new().copy_fixture("cases", "cases").run_kata(&["check"]);
    assert_eq!(run.status, 0, "{run:#?}");
    assert!(run.stdout.matches("caught by").count() >= 8 && !run.stdout.contains("both hints"), "{}", run.stdout);
}

#[test]
fn check_fails_when_no_case_detects_a_mistake() {
    let course = Course::new();
    let kata = course.copy_fixture("cases", "cases").read_file("cases/winning_card.yaml");
    let run = course.write_file("cases/winning_card.yaml", &kata[..kata.find("  # The rest").unwrap()]).run_kata(&[
        "check",
        "--kata",
        "winning_card",
    ]);
    assert_eq!(run.status, 1);
    for mistake in ["unplayed_trump_takes_highest", "unplayed_trump_takes_first", "ace_low"] {
        assert_contains(
            &run.stdout,
            &format!("FAILED mistake winning_card/{mistake}.py: no case catches this mistake"),
        );
    }
}

#[test]
fn check_reports_errors_of_all_files_in_one_run() {
    let course = Course::with_files(&[
        ("cases/a.yaml", "function: f\ncases:\n  - args: [1]\n    expcted: 1\n"),
        (
            "cases/b.yaml",
            "function: f\ncases:\n  - args: [(1, 2)]\n    expected: 1\n  - {args: [1], expected: 1, points: many}\n",
        ),
        ("cases/c.yaml", "function: f\nreference: f.py\ncases: [{name: typo, args: [1], expected: 3}]\n"),
        ("cases/d.yaml", "function: f\ncases:\n  - args: [1]\n    expected: 1\n    hint: `f` is wrong\n"),
        ("cases/e.yaml", "title:\u{a0}x\nfunction: f\n"),
        ("cases/f.py", "def f(n): return 2 * n"),
    ]);
    let run = course.run_kata(&["check"]);
    assert_eq!(run.status, 2);
    [
        "a.yaml:4:5",
        "did you mean `expected`",
        "expcted: 1",
        "b.yaml:3",
        "b.yaml:5",
        "d.yaml:5",
        "in quotes",
        "no-break space",
    ]
    .iter()
    .for_each(|substring| assert_contains(&run.stderr, substring));
    assert_contains(&run.stdout, "FAILED reference f.py: fails 1 case");
}

#[test]
fn init_writes_a_gradable_course_and_overwrites_nothing() {
    let course = Course::new();
    assert_eq!(course.run_kata(&["init"]).status, 0);
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "sample-right"));
    assert_eq!(get_kata_result(&results, "sample-wrong").hints.len(), 1);
    assert_eq!(course.run_kata(&["check"]).status, 0);
    course.write_file("cases/median.yaml", "mine");
    assert_eq!((course.run_kata(&["init"]).status, course.read_file("cases/median.yaml")), (2, "mine".to_owned()));
}

#[test]
fn the_committed_schema_is_up_to_date() {
    let committed_schema = std::fs::read_to_string(get_repository_path("cases/kata.schema.json")).unwrap();
    assert!(
        Course::new().run_kata(&["schema"]).stdout == committed_schema,
        "run `cargo run -- schema > cases/kata.schema.json`"
    );
}
