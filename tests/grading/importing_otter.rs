//! `kata import otter`.

use serde_json::{Value, json};

use crate::common::{Course, assert_contains};

const TEST_FILES: [(&str, &str); 3] = [
    (
        "tests/q1.py",
        r#"OK_FORMAT = True

test = {   'name': 'q1',
    'points': 4,
    'suites': [   {   'cases': [   {'code': '>>> type(total) == int\nTrue', 'hidden': False, 'locked': False, 'points': 1},
                                   {   'code': '>>> math.isclose(total, 6)\n'
                                               'True',
                                       'failure_message': 'Add all three.', 'hidden': False},
                                   {'code': r"""
                                    >>> [total * k for k in (1, 2)]
                                    [6, 12]
                                    """}],
                      'scored': True, 'setup': '', 'teardown': '', 'type': 'doctest'}]}
"#,
    ),
    (
        "tests/q2.py",
        r#"test = {'name': 'q2', 'points': None, 'all_or_nothing': True, 'suites': [{'cases': [
    {'code': '>>> def check(function):\n...     result = function(0)\n...     assert result == 0\n>>> check(square)\n', 'hidden': False},
    {'code': '>>> assert all(square(n) == n * n for n in range(5))\n', 'hidden': True}]}]}
"#,
    ),
    ("tests/q3.py", "OK_FORMAT = False\nname = 'q3'\n\ndef test_one(env):\n    pass\n"),
];

fn build_notebook(code: &str, tests: Value) -> String {
    let sources = [
        "import otter\ngrader = otter.Notebook('lab.ipynb')",
        "import math",
        code,
        "grader.check('q1')\ngrader.export(pdf=False)",
    ];
    let cells = sources.map(|source| json!({"cell_type": "code", "source": source}));
    json!({"cells": cells, "metadata": {"otter": {"tests": tests}}, "nbformat": 4}).to_string()
}

/// The scores of a right, a wrong, an untouched and a crashing notebook, by kata.
fn grade_notebooks(course: &Course) -> Vec<Vec<f64>> {
    for (id, code) in [
        ("a", "total = 1 + 2 + 3\ndef square(n):\n    return n * n"),
        ("b", "total = 5\ndef square(n):\n    return n + n"),
        ("c", "total = ...\ndef square(n):\n    ..."),
        ("d", "total = 1 / 0\ndef square(n):\n    return 1 / 0"),
    ] {
        course.write_file(&format!("solutions/{id}/lab.ipynb"), build_notebook(code, Value::Null));
    }
    let results = course.run_grade(&[]);
    assert!(results.students[0].katas.iter().all(|kata| kata.notes.is_empty()), "{:#?}", results.students[0]);
    results.students.iter().map(|student| student.katas.iter().map(|kata| kata.score.unwrap().0).collect()).collect()
}

#[test]
fn test_files_are_imported_with_their_points_and_visibility() {
    for path in ["lab.ipynb", "tests"] {
        let course = Course::with_files(&TEST_FILES);
        course.write_file("lab.ipynb", build_notebook("total = ...\ndef square(n):\n    ...", Value::Null));
        let run = course.run_kata(&["import", "otter", path]);
        assert!(run.stdout.starts_with("cases/q1.yaml: 3 cases\ncases/q2.yaml: 2 cases\n"), "{run:#?}");
        assert_contains(&run.stderr, "skipped `q3`: the test is not in the OK format");
        assert_eq!(grade_notebooks(&course), [[4.0, 1.0], [1.0, 0.0], [0.0, 0.0], [0.0, 0.0]], "{path}");
        let text = course.read_file("cases/q1.yaml");
        assert_contains(&text, "points: 1.5\n    hint: Add all three.");
        assert_contains(&text, "name: q1 - 3\n    points: 1.5\n    hidden: true");
    }
}

#[test]
fn tests_are_imported_from_a_notebooks_metadata() {
    let cases = json!([{"code": ">>> total\n6", "hidden": false}, {"code": ">>> square(2)\n4", "hidden": false}]);
    let tests = json!({"q1": {"points": [1, 2], "suites": [{"cases": cases}]}, "../q2": {}, "q3": {"suites": 1}});
    let course = Course::with_files(&[("lab.ipynb", &build_notebook("", tests))]);
    let run = course.run_kata(&["import", "otter", "lab.ipynb"]);
    assert_eq!(run.stderr.lines().filter_map(|line| line.split('`').nth(1)).collect::<Vec<_>>(), ["../q2", "q3"]);
    assert_eq!(grade_notebooks(&course), [[3.0], [2.0], [0.0], [0.0]]);
    let run = course.write_file("lab.ipynb", "{\n").run_kata(&["import", "otter", "lab.ipynb"]);
    assert_contains(&run.stderr, "lab.ipynb: invalid notebook");
}
