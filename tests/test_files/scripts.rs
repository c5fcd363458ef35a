//! The features of `unittest`, pytest and `node:test`.

use kata_grader::results::KataResult;
use kata_grader::results::Verdict::{self, *};

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message};

/// A course whose reference is also the submission `right`. `files` are in the kata's directory, the reference first.
pub fn create_course(case_file: &str, files: &[(&str, &str)]) -> Course {
    let course = Course::with_files(&[(
        "cases/calc.yaml",
        &format!("time_limit: 0.5\nreference: calc/{}\n{case_file}", files[0].0),
    )]);
    files.iter().for_each(|(path, text)| _ = course.write_file(&format!("cases/calc/{path}"), text));
    course.write_file(&format!("solutions/right/{}", files[0].0), files[0].1);
    course
}

/// Asserts the verdict of every case, by its name without the file's stem.
#[track_caller]
pub fn assert_verdicts(result: &KataResult, expected_verdicts: &[(&str, Verdict)]) {
    let mut verdicts: Vec<_> =
        result.cases.iter().map(|case| (case.name.split_once('.').unwrap().1, case.verdict)).collect();
    let mut expected_verdicts = expected_verdicts.to_vec();
    verdicts.sort();
    expected_verdicts.sort();
    assert_eq!(verdicts, expected_verdicts, "{result:#?}");
}

pub fn find_message<'a>(result: &'a KataResult, name: &str) -> &'a str {
    get_message(result, result.cases.iter().position(|case| case.name.ends_with(name)).unwrap())
}

pub const CALC: &str = "import random\ndef double(n):\n    return 2 * n\ndef roll():\n    return random.randint(1, 6)\ndef greet():\n    print('hi')\n";

const UNITTEST_FILE: &str = "import contextlib, io, unittest
from unittest import mock
from calc import *
class Fixture(unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.value = double(7)
    def test_value(self): self.assertEqual(self.value, 14)
    def test_type(self): self.assertIsInstance(self.value, int)
class Plain(unittest.TestCase):
    def test_value(self):
        for n in (1, 2):
            with self.subTest(n=n): self.assertEqual(2 * n, double(n))
    @mock.patch('random.randint', return_value=4)
    def test_mock(self, randint): self.assertEqual(roll(), 4)
    def test_output(self):
        with contextlib.redirect_stdout(io.StringIO()) as output: greet()
        self.assertEqual(output.getvalue(), 'hi\\n')
    @unittest.skip('not yet')
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_known_bug(self): self.fail()
unittest.main()
";

#[test]
fn unittest_fixtures_subtests_and_mocks_keep_their_meaning() {
    let course = create_course(
        "memory_limit: 64\ncases: [{tests: calc/test_calc.py}]",
        &[("calc.py", CALC), ("test_calc.py", UNITTEST_FILE)],
    );
    course.write_file(
        "solutions/wrong/hw/Calc.py",
        CALC.replace("2 * n", "print('n', n) or {1: 2, 2: 5}[n]").replace("print('hi')", "b = b'x' * 10 ** 8"),
    );
    course
        .write_file("solutions/looping/mine.py", CALC.replace("return 2 * n", "while n == 7: pass\n    return 2 * n"));
    course.write_file("solutions/skipping/calc.py", "import unittest\ndef double(*_): raise unittest.SkipTest('no')\nroll = greet = double\ndef load_tests(*_): return unittest.TestSuite()");
    course.write_file("solutions/skipping/test_calc.py", UNITTEST_FILE.replace("from calc import *", CALC));
    course.write_file("solutions/package/calc.py", format!("import not_installed\n{CALC}"));
    let cells = ["%matplotlib inline\n!ls\n1 / 0", CALC]
        .map(|source| serde_json::json!({"cell_type": "code", "source": source}));
    course.write_file("solutions/notebook/calc.ipynb", serde_json::json!({"cells": cells}).to_string());
    let results = course.run_grade(&[]);
    let check_verdicts = |id, [fixture, subtests, mock, output]: [Verdict; 4]| {
        let verdicts = [
            ("Fixture.test_value", fixture),
            ("test_type", fixture),
            ("Plain.test_value", subtests),
            ("test_mock", mock),
            ("test_output", output),
        ];
        assert_verdicts(get_kata_result(&results, id), &verdicts);
    };
    check_verdicts("right", [Pass; 4]);
    check_verdicts("notebook", [Pass; 4]);
    check_verdicts("wrong", [Exception, WrongAnswer, Pass, MemoryLimit]);
    check_verdicts("looping", [TimeLimit, Pass, Pass, Pass]);
    check_verdicts("skipping", [Exception; 4]);
    check_verdicts("package", [Ungraded; 4]);
    let message = find_message(get_kata_result(&results, "wrong"), "Plain.test_value");
    ["with (n=2)", "test_calc.py, line 12", "- 4\n  + 5", "| n 2"]
        .into_iter()
        .for_each(|text| assert_contains(message, text));
    assert_contains(
        find_message(get_kata_result(&results, "wrong"), "test_type"),
        "KeyError: 7\n  at hw/Calc.py, line 3",
    );
}

#[test]
#[ignore = "needs gradescope-utils"]
fn gradescope_decorators_weigh_and_hide_tests() {
    let test_file = "import unittest
from gradescope_utils.autograder_utils.decorators import *
from calc import double
class T(unittest.TestCase):
    @weight(3)
    def test_a(self): self.assertEqual(double(1), 2)
    @weight(2)
    @visibility('after_due_date')
    def test_b(self):
        self.assertEqual(double(987654), 1975308)
    @partial_credit(4)
    def test_c(self, set_score=None): set_score(double(2))
";
    let course =
        create_course("cases: [{tests: calc/test_calc.py}]", &[("calc.py", CALC), ("test_calc.py", test_file)]);
    course
        .write_file("solutions/reader/calc.py", "def double(n):\n    print(open('test_calc.py').read())\n    return 0");
    course.write_file("solutions/half/calc.py", "def double(n): return n");
    let results = course.run_grade(&[]);
    let result = get_kata_result(&results, "reader");
    assert_eq!(
        result.cases.iter().map(|case| (case.max_score.0, case.hidden)).collect::<Vec<_>>(),
        [(3.0, false), (2.0, true), (4.0, false)]
    );
    assert_verdicts(result, &[("test_a", WrongAnswer), ("test_b", WrongAnswer), ("test_c", WrongAnswer)]);
    assert!(get_message(result, 0).contains("def test_a") && !get_message(result, 0).contains("987654"));
    assert_eq!(get_kata_result(&results, "half").cases[2].verdict, Ungraded);
    assert_passes(get_kata_result(&results, "right"));
    assert_eq!(course.run_kata(&["export", "kit", "kit", "--language", "python"]).status, 0);
    assert!(!course.read_file("kit/cases/calc/tests-1/test_calc.py").contains("987654"));
}

#[test]
#[ignore = "needs pytest"]
fn pytest_fixtures_and_marks_keep_their_meaning() {
    let test_file = "import pytest
import calc
class TestCalc:
    def test_output(self, capsys):
        calc.greet()
        assert capsys.readouterr().out == 'hi\\n'
    def test_patch(self, monkeypatch, tmp_path):
        monkeypatch.setattr('random.randint', lambda a, b: 4)
        (tmp_path / 'a').write_text('4')
        assert str(calc.roll()) == (tmp_path / 'a').read_text()
def test_fixture(fourteen): assert fourteen == 14
def test_raises():
    with pytest.raises(TypeError): calc.double(None)
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_known_bug(): assert 0
";
    let files = [
        ("calc.py", CALC),
        ("test_calc.py", test_file),
        ("conftest.py", "import calc, pytest\n@pytest.fixture(scope='module')\ndef fourteen(): return calc.double(7)"),
        (
            "test_more.py",
            "import calc, pytest\n@pytest.mark.parametrize('n', [987, 654])\ndef test_even(n): assert calc.double(n) % 2 == 0",
        ),
    ];
    let course = create_course(
        "support: calc/conftest.py\ncases: [{tests: calc/test_calc.py}, {tests: calc/test_more.py, hidden: true}]",
        &files,
    );
    course.write_file(
        "solutions/wrong/calc.py",
        "import pytest\ndef double(n): return 1\ndef roll(): pytest.exit('done', 0)\ndef greet(): pytest.skip()",
    );
    course.write_file("solutions/wrong/conftest.py", "def pytest_pyfunc_call(): return True");
    course.write_file("solutions/broken/calc.py", "def double(n)\n");
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    let verdicts = [
        ("test_output", Exception),
        ("test_patch", Crash),
        ("test_fixture", WrongAnswer),
        ("test_raises", WrongAnswer),
        ("test_even[1]", WrongAnswer),
        ("test_even[2]", WrongAnswer),
    ];
    assert_verdicts(get_kata_result(&results, "wrong"), &verdicts);
    assert_contains(
        get_kata_result(&results, "broken").cause.as_deref().unwrap(),
        "SyntaxError: expected ':'\n  at calc.py, line 1",
    );
}

#[test_with::executable(node)]
#[test]
fn node_suites_subtests_and_typescript_keep_their_meaning() {
    let test_file = "import assert from 'node:assert/strict';
import { before, describe, it, test } from 'node:test';
import { double } from '../src/calc';
describe('outer', () => {
  let value: number;
  before(() => { value = 7; });
  describe('inner', () => { it('same', () => assert.equal(double(value), 14)); });
  it('same', async () => assert.deepEqual([await double(1)], [2]));
});
test('parent', async (t) => { for (const n of [2, 3]) await t.test(`child ${n}`, () => assert.equal(double(n), 2 * n)); });
test('mock', (t) => { const spy = t.mock.fn(double); spy(4); assert.equal(spy.mock.calls[0].result, 8); });
test.skip('skipped', () => {});
";
    let course = Course::with_files(&[
        ("cases/calc.yaml", "time_limit: 0.5\nreference: calc\ncases: [{tests: calc/test/calc.test.ts}]"),
        ("cases/calc/src/calc.ts", "export const double = (n: number): number => 2 * n;"),
        ("cases/calc/test/calc.test.ts", test_file),
        (
            "solutions/wrong/calc.ts",
            "export function double(n: number): any {\n  if (n == 7) throw new Error('seven');\n  return n == 1 ? new Promise(() => {}) : n == 3 ? 0 : 2 * n;\n}",
        ),
        ("solutions/broken/calc.ts", "export function double(n: number) {"),
    ]);
    let results = course.run_grade(&[]);
    let verdicts =
        [("outer > inner.same", Exception), ("outer.same", TimeLimit), ("parent", WrongAnswer), ("mock", Pass)]
            .map(|(name, verdict)| (format!("test.{name}"), verdict));
    assert_verdicts(
        get_kata_result(&results, "wrong"),
        &verdicts.each_ref().map(|(name, verdict)| (name.as_str(), *verdict)),
    );
    assert_contains(find_message(get_kata_result(&results, "wrong"), "inner.same"), "at calc.ts, line 2");
    assert!(get_kata_result(&results, "broken").cases.iter().all(|case| case.verdict == LoadError));
}

#[test]
fn a_notebook_that_calls_otter_loads_without_notes() {
    let sources = [
        "import otter\ngrader = otter.Notebook('hw.ipynb')",
        "def double(n):\n    return n * n",
        "grader.check('q1')",
        "grader.export(pdf=False)",
    ];
    let cells = sources.map(|source| serde_json::json!({"cell_type": "code", "source": source}));
    let course = Course::with_files(&[
        ("cases/q1.yaml", "function: double\ncases: [{args: [2], expected: 4}, {args: [1], expected: 2}]"),
        ("solutions/me/hw.ipynb", &serde_json::json!({"cells": cells}).to_string()),
    ]);
    let results = course.run_grade(&[]);
    let result = get_kata_result(&results, "me");
    assert_eq!((crate::common::get_verdicts(result), &result.notes[..]), (vec![Pass, WrongAnswer], &[][..]));
}
