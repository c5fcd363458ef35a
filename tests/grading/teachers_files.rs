//! References, generators, checkers and known mistakes.

use kata_grader::results::Verdict::*;

use crate::CORRECT_SOLUTION;
use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};

const GENERATED_KATA: &str = "function: double_it\nreference: k/reference.py\nmistakes: [{solution: k/capped.py, hint: There is no cap.}]\ncases:\n  \
                         - {name: written, args: [1]}\n  - {name: generated, generate: k/generate.py, count: 600, seed: 10}\n";

fn create_course() -> Course {
    Course::with_files(&[
        ("cases/k.yaml", GENERATED_KATA),
        ("cases/k/reference.py", CORRECT_SOLUTION),
        ("cases/k/generate.py", "def generate(seed): return [1000 - seed]"),
        ("cases/k/capped.py", "def double_it(n): return min(2 * n, 1022)"),
        ("solutions/right.py", CORRECT_SOLUTION),
    ])
}

#[test]
fn a_generated_case_counts_the_failures_and_stops_at_a_limit() {
    let course = create_course();
    course.write_file("solutions/some.py", "def double_it(n): return 0 if n in (900, 400, 800) else 2 * n");
    course.write_file(
        "solutions/exits.py",
        "import os\ndef double_it(n): return os._exit(0) if n < 700 and n > 1 else 2 * n",
    );
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    assert_contains(
        get_message(get_kata_result(&results, "some"), 1),
        "3 of 600 calls failed; the smallest is:\ndouble_it(400)\n  - expected 800",
    );
    assert_eq!(get_verdicts(get_kata_result(&results, "exits")), [Pass, Crash]);
    assert_contains(get_message(get_kata_result(&results, "exits"), 1), "stopped at call 292 of 600:\ndouble_it(699)");
}

#[test]
fn a_hint_requires_matching_results_on_every_case() {
    let course = create_course();
    course.write_file("solutions/same.rs", "fn double_it(n: f64) -> f64 { (2.0 * n).min(1022.0) }");
    course.write_file("solutions/near.py", "def double_it(n): return 0 if n == 990 else min(2 * n, 1022)");
    let results = course.run_grade(&[]);
    let get_hints = |id| get_kata_result(&results, id).hints.join("");
    assert_eq!([get_hints("same"), get_hints("near"), get_hints("right")], ["There is no cap.", "", ""]);
    assert_contains(&course.run_kata(&["test", "same"]).stdout, "hint: There is no cap.");
    assert!(!course.run_kata(&["test", "same::k::generated"]).stdout.contains("hint"));
}

#[test]
fn a_faulty_generator_or_reference_yields_ungraded() {
    let faults = [
        (
            "cases/k/generate.py",
            "def generate(seed): return [1 / (seed - 20)]",
            "for seed 20, k/generate.py raised ZeroDivisionError",
        ),
        ("cases/k/generate.py", "def generate(seed): return seed", "expected a list of arguments"),
        ("cases/k/generate.py", "def generate(seed) return", "does not load"),
        (
            "cases/k/reference.py",
            "def double_it(n): return 2 * n if n != 500 else [][0]",
            "returns no result for double_it(500)",
        ),
    ];
    for (path, text, substring) in faults {
        let course = create_course();
        let results = course.write_file(path, text).run_grade(&[]);
        assert_eq!(
            (get_verdicts(get_kata_result(&results, "right")), results.students[0].score),
            (vec![Pass, Ungraded], None)
        );
        assert_contains(&get_kata_result(&results, "right").attention[0], substring);
        assert_eq!(course.run_kata(&["test", "written"]).status, 0);
        assert_eq!(course.run_kata(&["check"]).status, 1);
    }
}

#[test]
fn a_partially_loaded_reference_yields_ungraded() {
    let course = create_course();
    let results = course
        .write_file(
            "cases/k/reference.py",
            "FACTOR = 1\nFACTOR = int(open('absent').read())\ndef double_it(n): return FACTOR * n",
        )
        .run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "right")), [Ungraded; 2]);
}

#[test]
fn a_failure_shared_with_the_reference_yields_ungraded() {
    let correct_source = "def f(n): return 2 * int(n)";
    let cases = "[{args: [2], expected: 5}, {args: [x], raises: ValueErorr}, {args: [1], expected: 2}]";
    let course = Course::with_files(&[
        ("cases/k.yaml", &format!("function: f\nreference: k/reference.py\ncases: {cases}")),
        ("cases/k/reference.py", correct_source),
        ("solutions/right.py", correct_source),
        ("solutions/wrong.py", "def f(n): return 0"),
    ]);
    let results = course.run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "right")), [Ungraded, Ungraded, Pass]);
    assert_contains(&get_kata_result(&results, "right").attention[0], "the reference fails `case_1` in the same way");
    assert_eq!(get_verdicts(get_kata_result(&results, "wrong")), [WrongAnswer; 3]);
}

#[test]
fn only_a_result_identical_to_the_references_skips_the_checker() {
    let course = Course::with_files(&[
        (
            "cases/k.yaml",
            "function: f\nreference: k/reference.py\nchecker: k/check.py\ncases: [{args: [1]}, {args: [2]}]",
        ),
        ("cases/k/reference.py", "def f(n): return n"),
        ("cases/k/check.py", "def check(args, result): return result == args[0] and type(result) is int"),
        ("solutions/identical.py", "def f(n): return n"),
        ("solutions/float.py", "def f(n): return float(n)"),
        ("solutions/swapped.py", "def f(n): return 3 - n"),
    ]);
    let results = course.run_grade(&[]);
    let verdicts = ["identical", "float", "swapped"].map(|id| get_verdicts(get_kata_result(&results, id)));
    assert_eq!(verdicts, [[Pass; 2], [WrongAnswer; 2], [WrongAnswer; 2]]);
}

#[test]
fn checker_results_and_errors_map_to_verdicts() {
    let checker_source = "def check(args, result):\n    if result == 7: return 'seven is unlucky'\n    if result == 9: exit()\n    if result == 11: return misspelt\n    return 1 < result < args[0] and args[0] % result == 0\n";
    let course = Course::with_files(&[
        (
            "cases/k.yaml",
            "function: factor\nreference: k/reference.py\nchecker: k/check.py\ncases: [{args: [30]}, {args: [4], expected: 2}, {args: [13]}]",
        ),
        ("cases/k/reference.py", "def factor(n): return 2"),
        ("cases/k/check.py", checker_source),
    ]);
    for return_expression in ["5", "4", "7", "9", "11", "None", "object()"] {
        course.write_file(
            &format!("solutions/{return_expression}.py"),
            format!("def factor(n): return 2 if n == 4 else {return_expression}"),
        );
    }
    let results = course.run_grade(&[]);
    for (id, verdict) in [
        ("5", Pass),
        ("4", WrongAnswer),
        ("7", WrongAnswer),
        ("9", Ungraded),
        ("11", Ungraded),
        ("None", WrongAnswer),
        ("object()", WrongAnswer),
    ] {
        assert_eq!(get_verdicts(get_kata_result(&results, id)), [verdict, Pass, Ungraded], "{id}");
    }
    assert_contains(get_message(get_kata_result(&results, "None"), 0), "is a `return` missing?");
    assert_contains(get_message(get_kata_result(&results, "7"), 0), "seven is unlucky");
    assert_contains(get_message(get_kata_result(&results, "5"), 2), "rejects the reference's result");
}

#[test_with::executable(node)]
#[test]
fn teachers_files_may_be_in_any_language() {
    let kata = "function: pair\nparams: {n: int, s: str}\nreturns: tuple[int, float]\nreference: k/reference.js\ncases:\n  \
                - {generate: k/generate.rs}\n  - {generate: k/generate.js, checker: k/check.rs}\n";
    let course = Course::with_files(&[
        ("cases/k.yaml", kata),
        ("cases/k/reference.js", "const pair = (n, s) => [n, s.length];"),
        ("cases/k/generate.rs", "fn generate(seed: u64) -> (u64, String) { (seed, seed.to_string()) }"),
        ("cases/k/generate.js", "const generate = (seed) => ({ s: 'ab', n: seed });"),
        ("cases/k/check.rs", "fn check(args: (i64, &str), result: (i64, f64)) -> bool { args.0 == result.0 }"),
        ("solutions/s.py", "def pair(n, s): return n, len(s) + 1e-13"),
    ]);
    assert_passes(get_kata_result(&course.run_grade(&[]), "s"));
}

#[test]
fn programs_have_references_generators_and_mistakes() {
    let kata = "program: true\nreference: sum/reference.py\nmistakes: [{solution: sum/joined.py, hint: Convert the text.}]\ncases:\n  \
                - {stdin: 1 2}\n  - {generate: sum/generate.py, count: 5, hidden: true}\n";
    let course = Course::with_files(&[
        ("cases/sum.yaml", kata),
        ("cases/other.yaml", "program: true\ncases: [{stdout: hello}]"),
        ("cases/sum/reference.py", "print(sum(map(int, input().split())))"),
        ("cases/sum/joined.py", "print(''.join(input().split()))"),
        ("cases/sum/generate.py", "def generate(seed): return f'{seed} 7'"),
        ("solutions/a/sum.py", "a, b = open(0).read().split()\nprint(a + b, end=' \\n\\n')"),
        ("solutions/b/helper.py", "def add(a, b): return int(a) + int(b)"),
        (
            "solutions/b/run.py",
            "from helper import add\nif __name__ == '__main__':\n    print(add(*open('/dev/stdin').read().split()))",
        ),
    ]);
    let results = course.run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "a")), [Missing]);
    assert_eq!(results.students[0].katas[1].hints, ["Convert the text."]);
    assert_passes(&results.students[1].katas[1]);
}

#[test]
fn an_update_detects_changes_to_reference_dependencies() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "function: f\nreference: k/reference.py\ncases: [{args: []}]"),
        ("cases/k/reference.py", "from first import f"),
        ("cases/k/first.py", "def f(): return int(open('answer.txt').read())"),
        ("cases/k/answer.txt", "1"),
        ("solutions/s.py", "def f(): return 2"),
    ]);
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&["--out", "report"]), "s")), [WrongAnswer]);
    assert_passes(get_kata_result(
        &course.write_file("cases/k/answer.txt", "2").run_grade(&["--out", "report", "--update"]),
        "s",
    ));
}
