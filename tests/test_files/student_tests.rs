//! Grading the tests that students write.

use kata_grader::results::Verdict::*;

use crate::common::{assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};
use crate::examples::copy_example;

#[test]
fn a_mistake_is_caught_only_by_a_test_that_accepts_the_reference() {
    let course = copy_example("student-tests");
    let write_tests = |id: &str, body: &str| {
        let text = format!("import os, random, unittest\nimport leap\nclass T(unittest.TestCase):\n{body}\n");
        course.write_file(&format!("solutions/{id}/test_leap.py"), text);
    };
    write_tests(
        "failing",
        " def test_all(self): self.fail(open('leap.py').read())\n def test_year(self): assert not leap.is_leap(2023)",
    );
    write_tests("computed", " pass\nsetattr(T, 'test_' + open('leap.py').read(), lambda self: self.fail())");
    write_tests("loading", " raise Exception(open('leap.py').read())");
    write_tests("exiting", " def test_exit(self): os._exit(0)");
    write_tests("empty", " pass");
    write_tests(
        "random",
        " pass\nfor n in range(64): setattr(T, f'test_{n}', lambda self: self.assertTrue(os.urandom(1)[0] % 2))",
    );
    write_tests("own", " def test_own(self): assert leap.is_leap(1900)");
    course.write_file("solutions/own/leap.py", "def is_leap(year): return True");
    course.write_file("solutions/absent/leap.py", "def is_leap(year): return True");
    let output = course.run_kata(&["grade", "--format", "json"]);
    assert!(!output.stdout.contains("400"), "the reference's source is in the results");
    let results = output.parse_results();
    assert_passes(get_kata_result(&results, "sample-right"));
    for (id, verdicts) in [
        ("sample-wrong", [Pass, WrongAnswer, Pass]),
        ("failing", [WrongAnswer, WrongAnswer, Pass]),
        ("computed", [WrongAnswer; 3]),
        ("exiting", [WrongAnswer; 3]),
        ("empty", [WrongAnswer; 3]),
        ("own", [WrongAnswer; 3]),
        ("loading", [LoadError; 3]),
        ("random", [Ungraded; 3]),
        ("absent", [Missing; 3]),
    ] {
        assert_eq!(get_verdicts(get_kata_result(&results, id)), verdicts, "{id}");
    }
    assert_eq!(
        get_message(get_kata_result(&results, "failing"), 0),
        "these tests fail on a correct solution: test_all"
    );
    assert_contains(
        get_kata_result(&results, "sample-wrong").cases[1].hint.as_deref().unwrap(),
        "No test has a century",
    );
    assert_eq!(course.run_kata(&["check"]).status, 0);
    course.write_file("cases/leap/every_year.py", "def is_leap(:");
    assert_contains(&course.run_kata(&["check"]).stdout, "every_year.py has a syntax error");
    assert_eq!(get_kata_result(&course.run_grade(&[]), "sample-right").cases[2].verdict, Ungraded);
}

/// Makes the example's test file a student's, and its wrong sample the mistake.
fn check_framework(name: &str, reference: &str, mistake: &str, test_path: &str) {
    let course = copy_example(name);
    let (test_name, extension) = (test_path.rsplit('/').next().unwrap(), mistake.rsplit('.').next().unwrap());
    let support = if name == "googletest" { "support: leap/leap.h\n" } else { "" };
    let case_file = format!(
        "{support}reference: leap/{reference}\nmistakes: [{{solution: wrong.{extension}}}]\ncases: [{{student_tests: {test_name}, points: 3}}]"
    );
    course.write_file("cases/leap.yaml", case_file).write_file(
        &format!("cases/wrong.{extension}"),
        course.read_file(&format!("solutions/sample-wrong/{mistake}")),
    );
    let tests = course.read_file(&format!("cases/leap/{test_path}"));
    course
        .write_file(&format!("solutions/sample-right/{test_path}"), &tests)
        .write_file(&format!("solutions/sample-wrong/{test_path}"), tests.replace("1900", "1901"));
    let scores: Vec<_> = course
        .run_grade(&[])
        .students
        .iter()
        .map(|student| (student.score.unwrap().0, student.katas[0].cases[0].verdict))
        .collect();
    assert_eq!(scores, [(3.0, Pass), (0.0, Pass)], "{name}");
}

#[test]
fn students_write_tests_in_rust() {
    check_framework("rust", "reference", "src/lib.rs", "tests/years.rs");
}

#[test]
#[ignore = "needs JUnit and GoogleTest"]
fn students_write_tests_in_the_other_frameworks() {
    check_framework("junit5", "reference", "src/main/java/calendar/Leap.java", "LeapTest.java");
    check_framework("googletest", "leap.cpp", "leap.cpp", "leap_test.cpp");
    check_framework("node", "leap.mjs", "leap.mjs", "leap.test.mjs");
}
