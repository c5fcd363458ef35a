//! Test files with the other keys and commands.

use kata_grader::results::Verdict::*;

use crate::common::{CommandOutput, Course, assert_contains, assert_passes, get_kata_result, get_verdicts};
use crate::scripts::{CALC, create_course};

const HEADER: &str = "import unittest\nfrom calc import *\nclass T(unittest.TestCase):\n";
const WRONG_CALC: &str = "import glob\ndef double(n):\n    print(*[open(path).read() for path in glob.glob('**/*', recursive=True) if '.' in path])\n    return n + 1\n";

fn build_test_file(assertions: &[(&str, &str)]) -> String {
    assertions.iter().fold(HEADER.to_owned(), |text, (name, operands)| {
        text + &format!("    def test_{name}(self): self.assertEqual({operands})\n")
    })
}

fn create_calc_course(case_file: &str) -> Course {
    let visible_tests = build_test_file(&[("one", "double(1), 2"), ("two", "double(2), 4")]);
    let hidden_tests = build_test_file(&[("large", "double(987654), 1975308"), ("zero", "double(0), 0")]);
    let files = [
        ("calc.py", CALC),
        ("tests/test_calc.py", &visible_tests),
        ("tests/test_edges.py", &hidden_tests),
        ("plus_one.py", WRONG_CALC),
    ];
    let course = create_course(case_file, &files);
    course.write_file("solutions/wrong/calc.py", WRONG_CALC);
    course
}

const CASE_FILE: &str = "support: calc/tests
mistakes: [{solution: calc/plus_one.py, hint: Multiply.}]
cases:
  - tests: calc/tests/test_calc.py
  - {tests: calc/tests/test_edges.py, hidden: true, points: 6, weights: {test_large: 2}}
";

#[test]
fn each_test_is_a_case_in_every_command() {
    let course = create_calc_course(CASE_FILE);
    assert_contains(&course.run_kata(&["test", "--list"]).stdout, "wrong::calc::test_edges_test_zero: test");
    assert_contains(
        &course.run_kata(&["test", "--exact", "wrong::calc::test_calc_test_one"]).stdout,
        "1 passed; 0 failed",
    );
    let report = course.run_kata(&["check"]);
    assert_contains(&report.stdout, "4 cases, worth 8");
    assert_contains(&report.stdout, "caught by 3 cases: test_calc.test_two;");
    assert_eq!(report.status, 0);
    let results = course.run_grade(&[]);
    let result = get_kata_result(&results, "wrong");
    assert_eq!(result.cases.iter().map(|case| case.max_score.0).collect::<Vec<_>>(), [1.0, 1.0, 4.0, 2.0]);
    assert_eq!(result.hints, ["Multiply."]);
    for index in 1..=2 {
        course.write_file(
            &format!("{index}.json"),
            course.run_kata(&["grade", "--format", "json", "--shard", &format!("{index}/2")]).stdout,
        );
    }
    assert_eq!(
        course.run_kata(&["merge", "1.json", "2.json", "--format", "json"]).parse_results().students,
        results.students
    );
}

#[test]
fn an_update_regrades_after_a_test_file_changes() {
    let course = create_calc_course(CASE_FILE);
    assert_eq!(course.run_kata(&["grade", "--out", "out"]).status, 0);
    course.write_file(
        "cases/calc/tests/test_calc.py",
        build_test_file(&[("one", "double(1), 2"), ("two", "double(1), 2")]),
    );
    assert_eq!(
        get_verdicts(get_kata_result(&course.run_grade(&["--out", "out", "--update"]), "wrong"))[..2],
        [Pass, Pass]
    );
}

#[test]
fn nothing_hidden_reaches_feedback_or_the_kit() {
    let course = create_calc_course(CASE_FILE);
    assert_eq!(course.run_kata(&["grade", "--out", "out"]).status, 0);
    assert_eq!(course.run_kata(&["export", "kit", "kit", "--language", "python"]).status, 0);
    let entries = ["out/feedback", "kit"]
        .into_iter()
        .flat_map(|path| walkdir::WalkDir::new(course.get_path(path)))
        .map(Result::unwrap);
    let texts: Vec<_> = entries
        .filter(|entry| !entry.path().to_string_lossy().contains("right"))
        .flat_map(|entry| std::fs::read_to_string(entry.path()))
        .collect();
    assert!(texts.iter().any(|text| text.contains("double(2), 4")));
    assert!(!texts.iter().any(|text| text.contains("987654") || text.contains("2 * n")));
    let test_kit =
        || CommandOutput::from_command(course.build_command(&["test"]).current_dir(course.get_path("kit"))).stdout;
    assert_contains(&test_kit(), "0 passed; 2 failed");
    course.write_file("kit/solutions/me/calc.py", CALC);
    assert_contains(&test_kit(), "2 passed; 0 failed");
}

#[test]
fn tests_mix_with_calls_rules_and_manual_cases() {
    let cases = "cases:\n  - {tests: calc/tests/test_calc.py}\n  - {name: style, manual: true}\n  - {forbid: {imports: [glob]}}\n";
    let course = create_calc_course(&format!("function: greet\npoints: 10\n{cases}  - {{args: [], stdout: hi}}"));
    let results = course.run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "right")), [Pass, Pass, Ungraded, Pass, Pass]);
    assert_eq!(get_verdicts(get_kata_result(&results, "wrong")), [Pass, WrongAnswer, Ungraded, Missing, Missing]);
    assert_eq!(get_kata_result(&results, "wrong").cases[0].max_score.0, 2.0);
    let course = create_calc_course(cases);
    course.write_file("solutions/empty/calc.py", "double = None");
    let results = course.run_grade(&[]);
    assert_eq!(
        ["right", "wrong", "empty"].map(|id| get_kata_result(&results, id).cases[3].verdict),
        [Pass, RuleViolation, RuleViolation]
    );
}

#[test]
fn a_test_that_the_reference_fails_is_ungraded() {
    let course = create_calc_course("cases: [{tests: calc/tests/test_calc.py}]");
    course.write_file(
        "cases/calc/tests/test_calc.py",
        build_test_file(&[("one", "double(1), 2"), ("two", "double(2), 3")]),
    );
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "wrong")), [Pass, Ungraded]);
    assert_contains(&course.run_kata(&["check"]).stdout, "the reference fails `test_calc.test_two`");
}

#[test]
fn an_invalid_test_file_is_an_error_with_its_line() {
    for (keys, test_file, messages) in [
        ("weights: {test_tow: 2}", None, ["calc.yaml:5:", "did you mean `test_two`?"]),
        ("args: []", None, ["calc.yaml:5:", "cannot be combined with `tests`"]),
        ("", Some("import unittest\n"), ["calc.yaml:4:", "has no tests"]),
        ("", Some("import calc\nimport helpers\n"), ["calc.yaml:4:", "test_calc.py, line 2"]),
        ("", Some("import calc\nclass T(:\n"), ["does not load with the reference", "test_calc.py, line 2"]),
    ] {
        let course = create_calc_course(&format!("cases:\n  - tests: calc/tests/test_calc.py\n    {keys}"));
        test_file.into_iter().for_each(|text| _ = course.write_file("cases/calc/tests/test_calc.py", text));
        let output = course.run_kata(&["grade"]);
        assert_eq!(output.status, 2, "{output:?}");
        messages.into_iter().for_each(|message| assert_contains(&output.stderr, message));
    }
}

#[test]
fn a_missing_framework_leaves_work_ungraded() {
    let course = crate::examples::copy_example("pytest");
    let mut command = crate::common::build_python_command();
    assert!(command.args(["-m", "venv", "--without-pip"]).arg(course.get_path("empty")).status().unwrap().success());
    let run_kata = |arguments| {
        CommandOutput::from_command(
            course.build_command(arguments).env("KATA_PYTHON", course.get_path("empty/bin/python")),
        )
    };
    let results = run_kata(&["grade", "--format", "json"]).parse_results();
    assert_eq!(get_verdicts(get_kata_result(&results, "sample-right")), [Ungraded]);
    assert_contains(&get_kata_result(&results, "sample-right").attention.concat(), "pip install pytest");
    assert_contains(&run_kata(&["doctor"]).stdout, "pytest is not installed");
}

#[test]
fn a_package_is_found_at_any_depth() {
    let course = Course::with_files(&[
        ("cases/calc.yaml", "reference: calc/reference\ndata: calc/n.txt\ncases: [{tests: calc/test_calc.py}]"),
        ("cases/calc/n.txt", "4"),
        ("cases/calc/reference/calc/__init__.py", "from .core import double"),
        ("cases/calc/reference/calc/core.py", CALC),
        ("cases/calc/test_calc.py", &build_test_file(&[("data", "double(2), int(open('n.txt').read())")])),
        ("solutions/deep/hw/v2/calc/__init__.py", "from .core import double"),
        ("solutions/deep/hw/v2/calc/core.py", "from .more import double"),
        ("solutions/deep/hw/v2/calc/more.py", CALC),
        ("solutions/twice/a/core.py", CALC),
        ("solutions/twice/b/core.py", WRONG_CALC),
        ("solutions/none/notes.txt", ""),
    ]);
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "deep"));
    assert_eq!(get_verdicts(get_kata_result(&results, "none")), [Missing]);
    assert_ne!(get_verdicts(get_kata_result(&results, "twice")), [Pass]);
}
