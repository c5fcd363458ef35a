//! `kata import`: each importer's cases pass a correct solution and fail a stub.

use kata_grader::results::Verdict;

use crate::common::{Course, assert_contains, assert_passes};

/// The student `right` passes every case, and the student `stub` none.
#[track_caller]
fn assert_only_correct_solution_passes(course: &Course) {
    let results = course.run_grade(&[]);
    assert_eq!(results.students.iter().map(|student| &student.id[..]).collect::<Vec<_>>(), ["right", "stub"]);
    results.students[0].katas.iter().for_each(assert_passes);
    for case in results.students[1].katas.iter().flat_map(|kata| &kata.cases) {
        assert!(!matches!(case.verdict, Verdict::Pass | Verdict::Ungraded), "{case:#?}");
    }
}

#[test]
fn canonical_data_is_imported_by_property() {
    let canonical_data = r#"{"exercise": "echo-lot", "cases": [
        {"description": "group", "cases": [
            {"uuid": "1", "description": "old", "property": "same", "input": {"value": 1}, "expected": 2},
            {"uuid": "2", "reimplements": "1", "description": "same name", "property": "same", "input": {"value": "None"}, "expected": "None"},
            {"description": "same name", "property": "same", "input": {"value": ["no", "1E5", "(1", "2)", "\ud83c\udca1\u2028\u007f", 1e21, {"<<": 1}]},
             "expected": ["no", "1E5", "(1", "2)", "\ud83c\udca1\u2028\u007f", 1e21, {"<<": 1}]}]},
        {"description": "big", "property": "same", "input": {"value": 10333147966386144929666651337523200000001}, "expected": 10333147966386144929666651337523200000001},
        {"description": "null", "property": "same", "input": {}, "expected": null},
        {"description": "order", "property": "divideUp", "input": {"z": 6, "a": 3}, "expected": 2},
        {"description": "error", "property": "divideUp", "input": {"a": 0, "z": 6}, "expected": {"error": "worded otherwise"}}]}"#;
    let course = Course::with_files(&[
        ("data.json", canonical_data),
        ("solutions/s.py", "def same(value=None): return value\ndef divide_up(z, a): return z / a"),
    ]);
    let run_import =
        |flags: &[&str]| course.run_kata(&[&["import", "exercism", "data.json", "--out", "cases"], flags].concat());
    assert_eq!(run_import(&[]).stdout, "cases/echo-lot-same.yaml: 4 cases\ncases/echo-lot-divideUp.yaml: 2 cases\n");
    course.run_grade(&[]).students[0].katas.iter().for_each(assert_passes);
    assert_eq!((run_import(&[]).status, run_import(&["--force"]).status), (2, 0));
    course.write_file("data.json", canonical_data.replace("echo-lot", "../escape"));
    assert_eq!(run_import(&[]).status, 2);
}

#[test]
fn unambiguous_operations_are_imported_as_steps() {
    let canonical_data = r#"{"exercise": "ring-buffer", "cases": [
        {"description": "inline", "property": "run", "expected": {}, "input": {"capacity": 1, "operations": [
            {"operation": "write", "item": "it's: 1", "should_succeed": true},
            {"operation": "write", "item": 2, "should_succeed": false},
            {"operation": "read", "should_succeed": true, "expected": "it's: 1"}]}},
        {"description": "last", "property": "run", "expected": 1, "input": {"capacity": 2, "operations": [
            {"operation": "write", "item": 5}, {"operation": "itemCount"}]}},
        {"description": "error", "property": "run", "expected": {"error": "empty"}, "input": {"capacity": 2, "operations": [{"operation": "read"}]}},
        {"description": "unchecked", "property": "run", "expected": {}, "input": {"capacity": 2, "operations": [{"operation": "write", "item": 5}]}},
        {"description": "nested", "property": "run", "expected": 0, "input": {"capacity": 2, "operations": [
            {"operation": "concurrent", "operations": [{"operation": "read"}]}]}},
        {"description": "wrapped", "property": "run", "expected": {"type": "int", "value": 1}, "input": {"capacity": 2, "operations": [{"operation": "read"}]}},
        {"description": "placeholder", "property": "react", "input": {"cells": [1]}, "expected": {}},
        {"description": "prose", "property": "ability", "input": {}, "expected": "score >= 3 && score <= 18"},
        {"description": "all", "property": "add", "input": {"a": 1, "b": 2, "c": 3}, "expected": 6},
        {"description": "shifted", "property": "add", "input": {"a": 1, "c": 3}, "expected": 4}]}"#;
    let correct_source = "class RingBuffer:
    def __init__(self, capacity): self.items, self.capacity = [], capacity
    def write(self, item):
        if len(self.items) == self.capacity: raise BufferError('full')
        self.items.append(item)
    def read(self): return self.items.pop(0)
    def item_count(self): return len(self.items)
def add(a, b, c): return a + b + c
";
    let stub_source = "class RingBuffer:
    def __init__(self, capacity): pass
    def write(self, item): pass
    def read(self): pass
    def item_count(self): pass
def add(a, b, c): return {}
";
    let course = Course::with_files(&[
        ("data.json", canonical_data),
        ("solutions/right.py", correct_source),
        ("solutions/stub.py", stub_source),
    ]);
    let run = course.run_kata(&["import", "exercism", "data.json"]);
    assert_eq!(run.stdout, "cases/ring-buffer-run.yaml: 3 cases\ncases/ring-buffer-add.yaml: 1 case\n", "{run:#?}");
    let skipped_names: Vec<_> = run.stderr.lines().filter_map(|line| line.split('`').nth(1)).collect();
    assert_eq!(skipped_names, ["unchecked", "nested", "wrapped", "placeholder", "prose", "shifted"]);
    assert_only_correct_solution_passes(&course);
}

#[test]
fn conditions_and_code_in_canonical_data_are_skipped() {
    let canonical_data = r#"{"exercise": "dice", "cases": [
        {"description": "range", "property": "roll", "input": {"sides": 6}, "expected": {"n": "n >= 1 && n <= 6"}},
        {"description": "pattern", "property": "name", "input": {}, "expected": {"match": "^[a-z]+$"}},
        {"description": "member", "property": "echo", "input": {"text": "a"}, "expected": "dice.name.substring(0, 1)"},
        {"description": "call", "property": "echo", "input": {"text": ["1 + roll(sides)"]}, "expected": "a"},
        {"description": "lambda", "property": "echo", "input": {"text": "(x) -> x + 1"}, "expected": "a"},
        {"description": "error", "property": "echo", "input": {"text": ""}, "expected": {"error": "length must be >= 1"}},
        {"description": "data", "property": "echo", "input": {"text": "a == b (name)"}, "expected": "a == b (name)"}]}"#;
    let run = Course::with_files(&[("data.json", canonical_data)]).run_kata(&["import", "exercism", "data.json"]);
    assert_eq!(run.stdout, "cases/dice-echo.yaml: 2 cases\n", "{run:#?}");
    let skipped_names: Vec<_> = run.stderr.lines().filter_map(|line| line.split('`').nth(1)).collect();
    assert_eq!(skipped_names, ["range", "pattern", "member", "call", "lambda"]);
    assert_contains(&run.stderr, r#"describes a condition, "n >= 1 && n <= 6""#);
}

#[test]
fn input_and_output_files_are_imported_as_a_program_kata() {
    let course = Course::with_files(&[
        ("echo/10.in", "  indented\n\n# not a comment\n"),
        ("echo/10.ans", "  INDENTED\n\n# NOT A COMMENT\n\n"),
        ("echo/2.IN", "\u{feff}a: b\r\nnull\r\n"),
        ("echo/2.OUT", "A: B\r\nNULL\r\n"),
        ("echo/secret/1.in", "007"),
        ("echo/secret/1.out", "007"),
        ("echo/._2.in", "metadata"),
        ("echo/lone.in", "x"),
        ("echo/conflict.in", "x"),
        ("echo/conflict.out", "X"),
        ("echo/conflict.ans", "Y"),
        ("echo/latin.out", "X"),
        ("solutions/right/echo.py", "import sys\nprint(sys.stdin.read().upper())"),
        ("solutions/stub/echo.py", "print()"),
    ]);
    let run = course.write_file("echo/latin.in", b"\xe9").run_kata(&["import", "io", "echo/", "--out", "cases"]);
    assert_eq!(run.stdout, "cases/echo.yaml: 3 cases\n", "{run:#?}");
    assert_eq!(run.stderr.lines().count(), 3, "{}", run.stderr);
    for substring in ["`lone`: the pair has no .out or .ans file", "echo/conflict.out differ", "latin.in is not UTF-8"]
    {
        assert_contains(&run.stderr, substring);
    }
    let text = course.read_file("cases/echo.yaml");
    assert!(text.find("name: '2'").unwrap() < text.find("name: '10'").unwrap(), "{text}");
    assert_contains(&text, "name: secret/1\n    hidden: true");
    assert_only_correct_solution_passes(&course);
    let run = course.run_kata(&["import", "io", "solutions"]);
    assert_eq!(run.status, 2);
    assert_contains(&run.stderr, "1.in and 1.out");
}

const DOCTESTS: &str = r#""""
>>> 1 + 1
2
"""
import math

def split(text, limit=None):
    """
    >>> split('a\\nb')
    ['a', 'b']
    >>> split('')
    Traceback (most recent call last):
      ...
    ValueError: empty
    >>> split('x')  # doctest: +SKIP
    'wrong'
    """
    if not text:
        raise ValueError("empty")
    return text.split("\n")

def kinds(items):
    """
    >>> kinds((1, 2))
    {'tuple', 'int'}
    """
    return {type(items).__name__, type(items[0]).__name__}

def countdown(n):
    """
    >>> countdown(1)
    1
    >>> countdown(2)
    2
    1
    """
    for k in range(n, 0, -1):
        print(k)

def trace(n):
    """
    >>> trace(3)
    got 3
    <BLANKLINE>
    6
    """
    print(f"got {n}\n")
    return 2 * n

def area(r):
    """
    >>> round(area(2) / math.pi)
    4
    >>> for r in [0]:
    ...     print(area(r))
    0.0
    """
    return math.pi * r * r

def unchecked():
    """
    >>> unchecked()
    """

class Stack:
    """
    >>> s = Stack()
    >>> s.push(7)
    >>> len(s)
    1
    """
    def __init__(self): self.items = []
    def __len__(self): return len(self.items)
    def push(self, item):
        """
        >>> s = Stack()
        >>> s.push(split('a'))
        >>> s.items
        [['a']]
        """
        self.items.append(item)

class Point:
    """
    >>> Point(1)
    Point(x=1)
    """
    def __init__(self, x): self.x = x
    def __repr__(self): return f"Point(x={self.x})"
"#;

#[test]
fn doctests_are_imported_as_one_kata_per_definition() {
    let functions = ["split", "kinds", "countdown", "trace", "area"].map(|name| format!("def {name}(x): pass\n"));
    let classes = "class Stack:\n  def push(self, x): pass\nclass Point:\n  def __init__(self, x): pass\n";
    let course = Course::with_files(&[
        ("lab.py", &format!("\u{feff}{}", DOCTESTS.replace('\n', "\r\n"))),
        ("solutions/right.py", &DOCTESTS.replace("import math", "from math import pi").replace("math.pi *", "pi *")),
        ("solutions/stub.py", &(functions.concat() + classes)),
    ]);
    let run = course.run_kata(&["import", "doctest", "lab.py", "--out", "cases"]);
    let expected = [
        ("split", "2 cases"),
        ("kinds", "1 case"),
        ("countdown", "2 cases"),
        ("trace", "1 case"),
        ("area", "1 case"),
        ("Stack", "2 cases"),
        ("Point", "1 case"),
    ];
    assert_eq!(run.stdout, expected.map(|(name, count)| format!("cases/{name}.yaml: {count}\n")).concat(), "{run:#?}");
    let skipped_names: Vec<_> = run.stderr.lines().filter_map(|line| line.split('`').nth(1)).collect();
    assert_eq!(skipped_names, ["lab.py:15", "unchecked", "lab.py:2"]);
    let is_native = |(name, _)| course.read_file(&format!("cases/{name}.yaml")).contains("languages: python");
    assert_eq!(expected.map(is_native), [false, true, false, true, true, true, true]);
    assert_only_correct_solution_passes(&course);
    let run = course.write_file("lab.py", "x = 1\ndef f(:\n").run_kata(&["import", "doctest", "lab.py"]);
    assert_contains(&run.stderr, "lab.py: line 2 is not valid Python");
}
