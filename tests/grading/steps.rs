//! Steps and rules, combined with references, generators and hints. The conformance suite covers each language.

use kata_grader::results::Verdict::*;

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};

const COUNTER_SOURCE: &str =
    "class Counter:\n    def __init__(self): self.total = 0\n    def add(self, n): self.total += n\n";

#[test]
fn steps_have_references_generators_mistakes_and_hidden_cases() {
    let kata = "class: Counter\nreference: k/reference.py\nmistakes: [{solution: k/mistake.py, hint: Keep the total.}]\nsetup: [c = Counter()]\ncases:
  - steps: [c.add(2), c.add(3), {run: c.total}]\n  - {generate: k/generate.py, count: 5}\n  - {steps: [c.add(4242), c.add(1), {run: c.total}], hidden: true}\n";
    let mistake_source = COUNTER_SOURCE.replace("+=", "=");
    let course = Course::with_files(&[
        ("cases/k.yaml", kata),
        ("cases/k/reference.py", COUNTER_SOURCE),
        ("cases/k/mistake.py", &mistake_source),
        ("cases/k/generate.py", "def generate(seed): return {'steps': [f'c.add({seed + 1})', 'c.add(1)', 'c.total']}"),
        ("solutions/chained.py", &COUNTER_SOURCE.replace("+= n", "+= n; return self")),
        ("solutions/mistaken.py", &mistake_source),
    ]);
    let results = course.run_grade(&["--out", "report"]);
    assert_passes(get_kata_result(&results, "chained"));
    let mistake_result = get_kata_result(&results, "mistaken");
    assert_eq!(
        (get_verdicts(mistake_result), &mistake_result.hints[..]),
        (vec![WrongAnswer; 3], &["Keep the total.".to_owned()][..])
    );
    assert_eq!(
        get_message(mistake_result, 0),
        "c = Counter()\nc.add(2)\nc.add(3)\nc.total\n  - expected 5\n  + returned 3"
    );
    assert!(!course.read_file("report/feedback/mistaken.html").contains("4242"));
    assert_eq!(course.run_kata(&["check"]).status, 0);
    assert_contains(&course.run_kata(&["test"]).stdout, "3 passed; 3 failed");
}

#[test]
fn a_crash_or_timeout_does_not_affect_the_next_scenario() {
    let kata = "class: C\ntime_limit: 0.2\nsetup: [c = C()]\ncases: [{steps: [c.busy_loop()]}, {run: c.one(), expected: 1}, {steps: [c.exit_process()]}, {run: c.one(), expected: 1}]";
    let source = "import os\nclass C:\n    def one(self): return 1\n    def exit_process(self): os._exit(3)\n    def busy_loop(self):\n        while True: pass";
    let results = Course::with_files(&[("cases/k.yaml", kata), ("solutions/s.py", source)]).run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), [TimeLimit, Pass, Crash, Pass]);
}

#[test_with::executable(node)]
#[test]
fn native_steps_accept_arbitrary_code_of_the_kata_language() {
    let python_kata = "defines: [squares, compose]\nlanguages: python\nsetup: [from itertools import islice]\ncases:
  - run: list(islice(squares(), 3))\n    expected: [0, 1, 4]
  - steps:\n      - 'f = compose(lambda x: x + 1, abs)'\n      - {run: f(-3), expected: 4}\n";
    let javascript_kata = "defines: [squares, compose]\nlanguages: javascript\ncases:
  - steps:\n      - const [a, b] = squares()\n      - run: ({a, b})\n        expected: {a: 0, b: 1}
  - steps:\n      - function inc(x) { return x + 1 }\n      - const f = compose(inc, x => Math.abs(x))\n      - {run: f(-3), expected: 4}
      - run: await Promise.resolve(f(1))\n        expected: 2\n";
    let course = Course::with_files(&[
        ("cases/a.yaml", python_kata),
        ("cases/b.yaml", javascript_kata),
        (
            "solutions/s/a.py",
            "import itertools\ndef squares(): return (n * n for n in itertools.count())\ndef compose(f, g): return lambda x: f(g(x))",
        ),
        (
            "solutions/s/b.js",
            "function* squares() { for (let n = 0; ; n++) yield n * n }\nconst compose = (f, g) => x => f(g(x));",
        ),
    ]);
    course.run_grade(&[]).students[0].katas.iter().for_each(assert_passes);
}

#[test]
fn an_invalid_step_reports_its_line_and_a_suggestion() {
    for (step, expected) in [
        ("s = Stack(", "k.yaml:4"),
        ("stak.push(1)", "stak"),
        ("{run: Stack(1, 2), expected: 3}", "comma"),
        ("'Stack(lambda: 1)'", "languages"),
    ] {
        let course =
            Course::with_files(&[("cases/k.yaml", &format!("class: Stack\ncases:\n  - steps:\n      - {step}\n"))]);
        let run = course.run_kata(&["check"]);
        assert_eq!(run.status, 2, "{step}");
        [expected, "k.yaml:4"].iter().for_each(|text| assert_contains(&run.stderr, text));
    }
}

#[test]
fn fractions_tuples_and_sets_of_sets_keep_their_type() {
    let course = Course::with_files(&[
        (
            "cases/half.yaml",
            "function: half\nparams: {x: fraction}\nreturns: fraction\ncases: [{args: [1/3], expected: 1/6}]",
        ),
        (
            "cases/kind.yaml",
            "defines: [kind]\ncases: [{run: 'kind((1, 2))', expected: tuple}, {run: 'kind([1, 2])', expected: list}]",
        ),
        (
            "cases/same.yaml",
            "function: same\nparams: {x: 'set[set[int]]'}\nreturns: set[set[int]]\ncases: [{args: [[[1, 2], []]], expected: [[], [2, 1]]}]",
        ),
        (
            "solutions/right.py",
            "def half(x): return x / 2\ndef kind(x): return type(x).__name__\ndef same(x): return x",
        ),
        ("solutions/inexact.py", "def half(x): return float(x) / 2"),
    ]);
    let results = course.run_grade(&[]);
    results.students[1].katas.iter().for_each(assert_passes);
    assert_contains(get_message(get_kata_result(&results, "inexact"), 0), "not a float");
}

#[test_with::executable(node, javac, rustc, gcc)]
#[test]
fn a_required_rule_violation_scores_zero_in_every_language() {
    let kata = "function: total\ncases:\n  - {args: [3], expected: 6}\n  - {name: recursive, require: {constructs: [recursion]}, forbid: {constructs: [loop]}, required: true}\n";
    let course = Course::with_files(&[("cases/total.yaml", kata)]);
    let (recursive_body, iterative_body) =
        ("/* for */ return n ? n + total(n - 1) : 0;", "int t = 0;\nwhile (n > 0) t += n--; return t;");
    for (extension, template, bodies) in [
        (
            "py",
            "def total(n):\n    BODY\nfor _ in []: pass",
            ["return n and n + total(n - 1)  # while", "while n: return 6"],
        ),
        ("js", "function total(n) { BODY }", [recursive_body, &iterative_body.replace("int", "let")]),
        ("ts", "function total(n: number): number { BODY }", [recursive_body, &iterative_body.replace("int", "let")]),
        (
            "java",
            "class A { static int total(int n) { BODY } }",
            [&recursive_body.replace("n ?", "n > 0 ?"), iterative_body],
        ),
        (
            "rs",
            "fn total(n: i32) -> i32 { BODY }",
            ["if n > 0 { n + total(n - 1) } else { 0 }", "\nloop { return 2 * n }"],
        ),
        ("cpp", "int total(int n) { BODY }", [recursive_body, iterative_body]),
        ("c", "int total(int n) { BODY }", [recursive_body, iterative_body]),
    ] {
        for (name, body) in ["recursive", "iterative"].into_iter().zip(bodies) {
            course
                .write_file(&format!("solutions/{name}_{extension}/total.{extension}"), template.replace("BODY", body));
        }
    }
    for student in course.run_grade(&[]).students {
        let (result, is_recursive) = (&student.katas[0], student.id.starts_with("recursive"));
        assert_eq!(get_verdicts(result), [Pass, if is_recursive { Pass } else { RuleViolation }], "{result:#?}");
        assert_eq!(result.score.unwrap().0, if is_recursive { 2.0 } else { 0.0 });
        assert!(is_recursive || get_message(result, 1).contains(", line 2"), "{}", get_message(result, 1));
    }
}

#[test_with::executable(javac)]
#[test]
fn the_example_course_gets_the_expected_verdicts() {
    let results = Course::new().copy_fixture("examples/course", "").run_grade(&[]);
    results.students[..2].iter().flat_map(|student| &student.katas).for_each(assert_passes);
    let verdicts: Vec<_> = results.students[2].katas.iter().map(get_verdicts).collect();
    let expected: [&[_]; 5] = [
        &[Pass, WrongAnswer, Pass],
        &[Pass, Pass, RuleViolation],
        &[WrongAnswer],
        &[Pass, WrongAnswer, Pass],
        &[WrongAnswer, Pass],
    ];
    assert_eq!(verdicts, expected);
}

#[test_with::executable(node, javac)]
#[test]
fn a_katas_symbols_may_be_defined_in_several_files() {
    let course = Course::with_files(&[
        (
            "cases/k.yaml",
            "defines: [Cat, Dog]\ncases: [{run: Cat().legs(), expected: 4}, {run: Dog().ears(), expected: 2}]",
        ),
        ("solutions/py/cat.py", "class Cat:\n    def legs(self): return 4"),
        ("solutions/py/dog.py", "print(1 / 0)\nclass Dog:\n    def ears(self): return 2"),
        ("solutions/imports/cat.py", "class Cat:\n    def legs(self): return 4"),
        ("solutions/imports/dog.py", "import cat\nclass Dog(cat.Cat):\n    def ears(self): return 2"),
        ("solutions/js/cat.js", "class Cat { legs() { return 4; } }"),
        ("solutions/js/dog.js", "export class Dog { ears() { return 2; } }"),
        ("solutions/java/Cat.java", "public class Cat { int legs() { return 4; } }"),
        ("solutions/java/Dog.java", "public class Dog { int ears() { return 2; } }"),
        ("solutions/two_dogs/cat.py", "class Cat:\n    def legs(self): return 4"),
        ("solutions/two_dogs/a.py", "class Dog:\n    def ears(self): return 2"),
        ("solutions/two_dogs/b.py", "class Dog:\n    def ears(self): return 3"),
    ]);
    let results = course.run_grade(&[]);
    ["py", "imports", "js", "java"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
    assert_eq!(get_verdicts(get_kata_result(&results, "two_dogs")), [Ungraded; 2]);
}

#[test_with::executable(node)]
#[test]
fn a_solution_may_define_its_own_node_class() {
    let results = Course::with_files(&[
        ("cases/k.yaml", "function: prepend_second\nparams: {head: 'linked_list[int]'}\nreturns: linked_list[int]\ncases: [{args: [[1, 2]], expected: [2, 1, 2]}]"),
        ("solutions/py.py", "class Node:\n    def __init__(self, data, next=None): self.data, self.next = data, next\ndef prepend_second(head): return Node(head.next.data, head)"),
        ("solutions/js.js", "class Node { constructor(value, next) { this.value = value; this.next = next; } }\nfunction prependSecond(head) { return new Node(head.next.value, head); }"),
    ])
    .run_grade(&[]);
    ["py", "js"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
}

#[test_with::executable(node)]
#[test]
fn a_write_that_is_not_awaited_completes_before_the_file_is_read() {
    let results = Course::with_files(&[
        ("cases/k.yaml", "function: save\ncases: [{args: [a], output_files: {out.txt: a}}]"),
        ("solutions/callback.js", "function save(text) { require('fs').writeFile('out.txt', text, () => {}); }"),
        ("solutions/promise.js", "function save(text) { require('fs/promises').writeFile('out.txt', text); }"),
        ("solutions/stream.js", "function save(text) { require('fs').createWriteStream('out.txt').end(text); }"),
    ])
    .run_grade(&[]);
    ["callback", "promise", "stream"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
}

#[test]
fn classes_for_other_katas_are_not_a_program() {
    let results = Course::with_files(&[
        ("cases/k.yaml", "program: true\ncases: [{stdout: a}]"),
        ("solutions/s/Cat.java", "class Cat {}"),
        ("solutions/s/Dog.java", "class Dog {}"),
    ])
    .run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), [Missing]);
}

#[test]
fn a_python_array_equals_its_items() {
    let results = Course::with_files(&[
        ("cases/k.yaml", "function: f\ncases: [{args: [0], expected: [1, 2]}, {args: [1], expected: [[1, 2]]}]"),
        (
            "solutions/s.py",
            "from array import array\ndef f(n): return [array('i', [1, 2])] if n else array('i', [1, 2])",
        ),
    ])
    .run_grade(&[]);
    assert_passes(get_kata_result(&results, "s"));
}

#[test]
fn a_null_result_is_checked_in_a_final_chunk_that_has_no_other_result() {
    let render_class =
        |fallback: &str| format!("class Table:\n    def find(self, n):\n        return n if n >= 0 else {fallback}\n");
    let generator_source = "count = 0\ndef generate(seed):\n    global count\n    count += 1\n    \
                     return {'steps': ['t = Table()', f't.find({1 if count <= 256 else -1})']}\n";
    let course = Course::with_files(&[
        ("cases/k.yaml", "class: Table\nreference: k/reference.py\ncases: [{generate: k/generate.py, count: 257}]"),
        ("cases/k/reference.py", &render_class("None")),
        ("cases/k/generate.py", generator_source),
        ("solutions/right.py", &render_class("None")),
        ("solutions/wrong.py", &render_class("0")),
    ]);
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    assert_eq!(get_verdicts(get_kata_result(&results, "wrong")), [WrongAnswer]);
}

#[test]
fn a_small_change_to_a_float_argument_is_detected() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "function: f\ncases: [{args: [[20000000.0]], args_unchanged: true}]"),
        ("solutions/right.py", "def f(xs): sum(xs)"),
        ("solutions/wrong.py", "def f(xs): xs[0] += 0.5"),
    ]);
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    assert_eq!(get_verdicts(get_kata_result(&results, "wrong")), [WrongAnswer]);
}

#[test]
fn a_comparison_statement_must_be_true() {
    let render_stack = |pop_index: i32| {
        format!(
            "class Stack(list):\n    def push(self, item): self.append(item)\n    def take(self): return self.pop({pop_index})\n"
        )
    };
    let kata = "class: Stack\nsetup: [s = Stack(), s.push(1), s.push(2)]\ncases:\n  - steps: [s.take() == 2]\n  \
                - steps: [\"s.push(3)\\ns.take() == 3\"]\n  - steps: [is_five = s.take() == 5, {run: is_five, expected: false}]\n";
    let course = Course::with_files(&[
        ("cases/stack.yaml", kata),
        ("solutions/lifo.py", &render_stack(-1)),
        ("solutions/fifo.py", &render_stack(0)),
    ]);
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "lifo"));
    assert_eq!(get_verdicts(get_kata_result(&results, "fifo")), [WrongAnswer, WrongAnswer, Pass]);
}

#[test]
fn a_python_starter_accepts_a_plain_attribute() {
    let kata = "class: Account\ncases:\n  - steps: [a = Account(5), {run: a.balance, expected: 5}]\n";
    let course = Course::with_files(&[("cases/account.yaml", kata)]);
    let starter = course.run_kata(&["starter", "account", "--language", "python"]).stdout;
    course.write_file("solutions/s.py", starter.replacen("raise NotImplementedError", "self.balance = arg1", 1));
    assert_passes(get_kata_result(&course.run_grade(&[]), "s"));
}
