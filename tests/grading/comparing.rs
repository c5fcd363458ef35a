//! Verdicts on results, and the messages that explain them.

use kata_grader::results::Verdict::{self, *};

use crate::common::{Course, assert_contains, get_kata_result, get_message, get_verdicts};

/// Grades a function that evaluates its argument: each row is an expression, the rest of its case, the verdict that is
/// expected, and a substring of the message.
fn assert_expression_verdicts(file: &str, source: &str, settings: &str, rows: &[(&str, &str, Verdict, &str)]) {
    let cases: String = rows.iter().map(|(code, case, ..)| format!("  - {{args: [{code:?}], {case}}}\n")).collect();
    let results =
        Course::with_files(&[("cases/k.yaml", &format!("function: f\n{settings}\ncases:\n{cases}")), (file, source)])
            .run_grade(&[]);
    let result = get_kata_result(&results, "s");
    for (index, (code, _, verdict, substring)) in rows.iter().enumerate() {
        assert_eq!(result.cases[index].verdict, *verdict, "{code}: {}", get_message(result, index));
        assert_contains(get_message(result, index), substring);
        assert!(get_message(result, index).len() < 2000);
    }
}

const PYTHON_EVAL_SOLUTION: &str = "
import collections, fractions, itertools, math
class AlwaysEqual:
    def __eq__(self, other): return True
class SpoofedString(str):
    def __eq__(self, other): return True
    def __str__(self): return 'right'
    def __repr__(self): return 'right'
def build_cycle():
    items = []
    items.append(items)
    return items
def build_nested():
    items = []
    for _ in range(100000): items = [items]
    return items
def throw(error): raise error
def f(code): return eval(code)
";

#[test]
fn python_results_are_compared_by_value() {
    assert_expression_verdicts(
        "solutions/s.py",
        PYTHON_EVAL_SOLUTION,
        "",
        &[
            ("AlwaysEqual()", "expected: 1", WrongAnswer, "+ returned <s.AlwaysEqual object>"),
            ("SpoofedString('wrong')", "expected: right", WrongAnswer, "+ returned 'wrong'"),
            ("math.factorial(35)", "expected: 10333147966386144929666651337523200000000", Pass, ""),
            ("math.factorial(35) + 1", "expected: 10333147966386144929666651337523200000000", WrongAnswer, "200000001"),
            ("math.nan", "expected: 2.5, tolerance: 1", WrongAnswer, "returned nan"),
            ("2.52", "expected: 2.5, tolerance: {relative: 0.01}", Pass, ""),
            ("None", "expected: false", WrongAnswer, "expected a boolean, not None"),
            ("0", "expected: false", WrongAnswer, "expected a boolean, not a number"),
            ("True", "expected: 1", WrongAnswer, "expected a number, not a boolean"),
            ("list('aab')", "expected: [a, b], unordered: true", WrongAnswer, "extra: 'a'"),
            ("set('ab')", "expected: [b, a], unordered: true", Pass, ""),
            ("{1, 2}", "expected: [1, 2]", WrongAnswer, "expected a list, not a set"),
            ("'a b '", "expected: a b", WrongAnswer, "- expected 'a b'\n  + returned 'a b '"),
            ("'a b' + chr(10)", "expected: a b", WrongAnswer, r"+ returned 'a b\n'"),
            ("'a' * 900 + 'b' + 'a' * 99", &format!("expected: {}", "a".repeat(1000)), WrongAnswer, "at [900]"),
            ("chr(0xd800) + chr(27) + '[2J'", "expected: x", WrongAnswer, r"\ud800\u{1b}[2J"),
            ("(1, [2])", "expected: [1, [2]]", Pass, ""),
            ("collections.Counter([1, 1])", "expected: {'1': 2}", Pass, ""),
            ("collections.namedtuple('P', 'x y')(1, 2)", "expected: [1, 2]", Pass, ""),
            ("(n for n in range(2))", "expected: [0, 1]", Pass, ""),
            ("fractions.Fraction(1, 2)", "expected: 0.5", Pass, ""),
            ("build_cycle()", "expected: []", OutputLimit, "is cyclic"),
            ("build_nested()", "expected: []", OutputLimit, "too deeply nested"),
            ("itertools.count()", "expected: []", OutputLimit, "unbounded"),
            ("print([1, 2])", "expected: [1, 2]", WrongAnswer, "was printed, but the function must `return` it"),
        ],
    );
}

#[test]
fn python_results_must_have_the_declared_container_type() {
    assert_expression_verdicts(
        "solutions/s.py",
        PYTHON_EVAL_SOLUTION,
        "returns: tuple[int, list[int]]",
        &[
            ("(1, [2])", "expected: [1, [2]]", Pass, ""),
            (
                "[1, [2]]",
                "expected: [1, [2]]",
                WrongAnswer,
                "only the container type is wrong: expected a tuple, not a list",
            ),
            (
                "(1, (2,))",
                "expected: [1, [2]]",
                WrongAnswer,
                "only the container type is wrong: expected a list, not a tuple",
            ),
        ],
    );
}

#[test]
fn an_unintended_exception_does_not_satisfy_raises() {
    assert_expression_verdicts(
        "solutions/s.py",
        PYTHON_EVAL_SOLUTION,
        "",
        &[
            ("{}[1]", "raises: LookupError", Pass, ""),
            ("{}[1]", "raises: {javascript: RangeError}", Pass, ""),
            (
                "{}[1]",
                "raises: ValueError",
                Exception,
                "- expected an error of the class ValueError\n  + raised KeyError: 1",
            ),
            ("int('x')", "raises: true, error_message: literal", Pass, ""),
            ("int('x')", "error_message: other", Exception, "whose message contains 'other'"),
            ("1", "raises: true", WrongAnswer, "- expected an error\n  + returned 1"),
            ("undefined_name", "raises: true", Exception, "NameError"),
            ("undefined_name", "raises: Exception", Exception, "NameError"),
            ("throw(NotImplementedError)", "raises: true", Exception, "at s.py, line 17"),
            ("throw(ValueError('todo list is empty'))", "raises: ValueError", Pass, ""),
            ("throw(ValueError('File too large'))", "raises: true", Pass, ""),
            ("throw(OSError('No space left on device, out of memory'))", "raises: true", Pass, ""),
            ("[].sum()", "raises: true", Exception, "AttributeError"),
            ("throw(AttributeError('read-only'))", "raises: true", Pass, ""),
            ("breakpoint() or __import__('pdb').set_trace() or 1", "expected: 1", Pass, ""),
            ("'a b '", "expected: a b", WrongAnswer, "^"),
            ("chr(0xd800)", "expected: a", WrongAnswer, r"\ud800"),
            ("throw(ValueError('% is not implemented here'))", "raises: ValueError", Pass, ""),
            ("__import__('math').avrage()", "raises: true", Exception, "avrage"),
            ("throw(NotImplementedError)", "raises: NotImplementedError", Pass, ""),
            ("len(1)", "raises: TypeError", Pass, ""),
        ],
    );
    assert_expression_verdicts(
        "solutions/s.py",
        "def f(): pass",
        "",
        &[("", "raises: true", Exception, "positional"), ("", "raises: TypeError", Exception, "")],
    );
}

#[test_with::executable(node)]
#[test]
fn javascript_results_are_compared_by_value() {
    assert_expression_verdicts(
        "solutions/s.js",
        "function f(code) { return eval(code); }",
        "",
        &[
            ("9007199254740992", "expected: 9007199254740993", WrongAnswer, "- expected 9007199254740993n"),
            ("9007199254740993n", "expected: 9007199254740993", Pass, ""),
            ("undefined", "expected: null", Pass, ""),
            ("undefined", "expected: 1", WrongAnswer, "not undefined\n  is a `return` missing?"),
            ("console.log('a')", "expected: a", WrongAnswer, "was printed"),
            ("new Map([[1, 'a']])", "expected: {1: a}", Pass, ""),
            ("new Uint8Array([1])", "expected: [1]", Pass, ""),
            ("String.fromCharCode(0xd800)", "expected: \"\\ufffd\"", WrongAnswer, r"\ud800"),
            ("let a = []; a.push(a); a", "expected: []", OutputLimit, ""),
            ("(function* () { for (;;) yield 1 })()", "expected: []", OutputLimit, ""),
            ("Promise.reject(new RangeError('no'))", "raises: Error", Pass, ""),
            ("throw 'text'", "error_message: text", Pass, ""),
            ("throw null", "expected: 1", Exception, "null"),
            ("undefinedName", "raises: true", Exception, "at s.js, line 1"),
        ],
    );
}

#[test]
fn a_failure_shows_unmutated_arguments_and_reports_shared_state() {
    let kata = "function: f\ncases:\n  - &case {args: [[1, 2]], expected: [2]}\n  - *case\n  - *case\n";
    let source = "def f(items, seen=[]):\n    seen.append(items.pop())\n    return seen\n";
    let results = Course::with_files(&[("cases/k.yaml", kata), ("solutions/s.py", source)]).run_grade(&[]);
    let result = get_kata_result(&results, "s");
    assert_eq!(get_verdicts(result), [Pass, WrongAnswer, WrongAnswer]);
    assert_contains(
        get_message(result, 1),
        "f([1, 2])\n  - expected [2]\n  + returned [2, 2]\n  this case passes when run alone",
    );
}

#[test]
fn points_sum_without_rounding_error() {
    let cases = "cases: [{args: [1], expected: 1}, {args: [2], expected: 2}, {args: [3], expected: 3}]";
    let course = Course::with_files(&[
        ("cases/a.yaml", &format!("function: f\npoints: 2\n{cases}")),
        ("cases/b.yaml", &format!("function: f\npoints: 0\n{cases}")),
        ("cases/c.yaml", "function: f\ncases: [{args: [1], expected: 1, points: 0}]"),
        ("solutions/s.py", "def f(n): return n"),
    ]);
    assert_eq!(course.run_grade(&["--out", "report"]).students[0].score.unwrap().0, 2.0);
    assert_contains(&course.read_file("report/grades.csv"), "s,2,0,0,2,2");
    assert_contains(&course.run_kata(&["grade"]).stdout, "2/2");
}
