//! Cases that have no written result, and cases that a solution could pass without doing anything.

use kata_grader::results::Verdict::{self, Pass, Ungraded, WrongAnswer};

use crate::common::{Course, assert_contains, get_kata_result, get_message, get_verdicts};

/// The reference must pass every case, and each of `wrong_solutions` must fail every case.
#[track_caller]
fn assert_judged(kata: &str, reference: &str, wrong_solutions: &[&str]) {
    let kata = format!("reference: k/k.py\n{kata}");
    let course = Course::with_files(&[
        ("cases/k.yaml", &kata),
        ("cases/k/k.py", reference),
        ("solutions/right/k.py", reference),
    ]);
    for (index, solution) in wrong_solutions.iter().enumerate() {
        course.write_file(&format!("solutions/wrong-{index}/k.py"), solution);
    }
    for student in course.run_grade(&[]).students {
        let (result, expected) = (&student.katas[0], if student.id == "right" { Pass } else { WrongAnswer });
        assert_eq!(get_verdicts(result), vec![expected; result.cases.len()], "{}: {result:#?}", student.id);
    }
    assert_eq!(course.run_kata(&["export", "kit", "kit", "--language", "python"]).status, 0);
    for student in course.run_grade(&["--cases", "kit/cases"]).students {
        assert_eq!(student.score == Some(student.max_score), student.id == "right", "{student:#?}");
    }
}

#[test]
fn a_step_is_judged_on_what_the_reference_prints() {
    let write_class = |body: &str| format!("class A:\n    def show(self):\n        {body}\n");
    assert_judged(
        "class: A\ncases: [{steps: [a = A(), {run: a.show()}]}]",
        &write_class("print('a')"),
        &[&write_class("pass"), &write_class("print('b')")],
    );
}

#[test]
fn a_step_is_judged_on_the_variable_that_the_reference_changes() {
    assert_judged(
        "defines: [order]\ncases: [{steps: ['items = [2, 1]', {run: order(items)}]}]",
        "def order(items):\n    items.sort()\n",
        &["def order(items):\n    sorted(items)\n"],
    );
}

#[test]
fn a_function_or_program_is_judged_on_the_files_that_the_reference_writes() {
    let write_function = |text: &str| format!("def save(name):\n    open(name, 'w').write({text})\n    return True\n");
    assert_judged(
        "function: save\ncases: [{args: [a.txt]}, {args: [b.txt]}]",
        &write_function("name"),
        &["def save(name):\n    return True\n", &write_function("'x'")],
    );
    assert_judged(
        "function: save\ncases: [{args: [a.txt], output_files: {a.txt: a.txt}}, {args: [b.txt]}]",
        &write_function("name"),
        &[&write_function("'x'")],
    );
    assert_judged("program: true\ncases: [{stdin: a}]", "open('out.txt', 'w').write(input())", &["input()"]);
}

#[test]
fn every_effect_is_judged_beside_the_result() {
    let write_function = |body: &str| format!("def take(items):\n    {body}\n");
    assert_judged(
        "function: take\nparams: {items: 'list[int]'}\ncases: [{args: [[1, 2]]}, {generate: {items: {min_length: 1}}, count: 5}]",
        &write_function("print('took'); return items.pop()"),
        &[
            &write_function("return items.pop()"),
            &write_function("print('took'); return items[-1]"),
            &write_function("print('took'); items.pop()"),
        ],
    );
}

#[test]
fn a_written_result_leaves_the_references_other_effects_unjudged() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "function: low\nreference: k/k.py\ncases: [{args: [[2, 1]], expected: 1}, {args: [[4, 3]]}]"),
        ("cases/k/k.py", "def low(items):\n    items.sort()\n    print(items)\n    return items[0]\n"),
        ("solutions/s.py", "def low(items):\n    return min(items)\n"),
    ]);
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "s")), [Pass; 2]);
}

fn assert_comparisons_must_be_true(language: &str, steps: &[&str], solutions: [(&str, &str); 2]) {
    let cases = steps.iter().map(|step| format!("  - run: {step:?}\n  - steps: [{step:?}]\n")).collect::<String>();
    let course =
        Course::with_files(&[("cases/k.yaml", &format!("defines: [inc]\nlanguages: {language}\ncases:\n{cases}"))]);
    solutions.iter().for_each(|(path, text)| _ = course.write_file(path, text));
    let results = course.run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "right")), vec![Pass; 2 * steps.len()]);
    assert_eq!(get_verdicts(get_kata_result(&results, "wrong")), vec![WrongAnswer; 2 * steps.len()]);
}

#[test]
fn a_python_comparison_must_be_true() {
    let steps = [
        "inc(1) == 2",
        "inc(n=1) == 2",
        "inc(1) != None",
        "inc(1) == 1 + 1",
        "len([inc(1)] * bool(inc(1))) > 0",
        "inc(1) is not None and inc(2) in [3]",
        "not inc(1) is None",
        "isinstance(inc(1), int)",
        "result = inc(n=1)\nresult == 2\nprint(result)",
    ];
    let solutions =
        [("solutions/right.py", "def inc(n):\n    return n + 1\n"), ("solutions/wrong.py", "def inc(n):\n    n + 1\n")];
    assert_comparisons_must_be_true("python", &steps, solutions);
}

#[test_with::executable(node)]
#[test]
fn a_javascript_comparison_must_be_true() {
    let solutions =
        [("solutions/right.js", "const inc = (n) => n + 1;"), ("solutions/wrong.js", "function inc(n) { n + 1; }")];
    assert_comparisons_must_be_true("javascript", &["inc(1) === 2", "inc(1) > 0 && inc(2) !== undefined;"], solutions);
}

#[test]
fn a_case_that_judges_nothing_is_an_error() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "class: A\ncases: [{name: smoke, steps: [a = A()]}, {run: A().size, expected: 1}]"),
        ("solutions/s.py", "class A:\n    size = 1\n"),
    ]);
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "s")), [Pass; 2]);
    course.write_file("solutions/s.py", "class A:\n    size = 2\n");
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "s")), [WrongAnswer; 2]);
    let output = course.run_kata(&["check"]);
    assert_eq!(output.status, 1);
    assert_contains(&output.stdout, "case `smoke`: the case judges nothing");
    course.write_file("cases/k.yaml", "class: A\ncases: [{steps: [a = A()]}]");
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "s")), [Ungraded]);
}

#[test]
fn check_names_the_cases_that_the_starter_passes() {
    let case = "{name: unfinished, args: [], raises: NotImplementedError}";
    let course = Course::with_files(&[("cases/k.yaml", &format!("function: f\nlanguages: python\ncases: [{case}]"))]);
    let output = course.run_kata(&["check"]);
    assert_eq!(output.status, 1);
    assert_contains(&output.stdout, "FAILED the untouched python starter: earns every point: unfinished");
    course.write_file(
        "cases/k.yaml",
        format!("function: f\nlanguages: python\ncases: [{case}, {{require: {{calls: [max]}}}}]"),
    );
    let output = course.run_kata(&["check"]);
    assert_eq!(output.status, 0);
    assert_contains(&output.stdout, "the untouched python starter: passes 1 case: unfinished");
}

#[test]
fn check_fails_if_the_reference_does_nothing_that_is_judged() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "function: f\nreference: k/k.py\ncases: [{args: [1]}]"),
        ("cases/k/k.py", "def f(n):\n    n + 1\n"),
    ]);
    let output = course.run_kata(&["check"]);
    assert_eq!(output.status, 1);
    assert_contains(&output.stdout, "a solution that does nothing: earns every point");
}

#[test]
fn a_prohibition_has_one_verdict_alone_and_in_a_full_run() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "function: f\ncases: [{name: rule, forbid: {calls: [max]}}, {args: [1], expected: 2}]"),
        ("solutions/right.py", "def f(n):\n    return n + 1\n"),
        ("solutions/wrong.py", "def f(n):\n    return n\n"),
    ]);
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "wrong")), [Verdict::RuleViolation, WrongAnswer]);
    assert_eq!(
        ["right::k::rule", "wrong::k::rule"].map(|name| course.run_kata(&["test", "--exact", name]).status),
        [0, 101]
    );
}

#[test]
fn a_declared_integer_is_not_a_float() {
    let kata = "function: f\ncases: [{args: [], expected: [4, 4]}]";
    let course = Course::with_files(&[("cases/k.yaml", kata), ("solutions/s.py", "def f():\n    return [4.0, 4.0]\n")]);
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "s")), [Pass]);
    course.write_file("cases/k.yaml", format!("returns: list[int]\n{kata}"));
    assert_contains(get_message(get_kata_result(&course.run_grade(&[]), "s"), 0), "expected int, not float");
}

#[test]
fn deep_unordered_ignores_order_at_every_level() {
    let course = Course::with_files(&[
        (
            "cases/k.yaml",
            "function: f\ncases:\n  - {args: [], expected: [[1, 4], [2, 3]], unordered: deep}\n  - {args: [], expected: [[1, 4], [2, 3]], unordered: true}\n  - {args: [], expected: [[1, 3], [2, 4]], unordered: deep}",
        ),
        ("solutions/s.py", "def f():\n    return [[2, 3], [4, 1]]\n"),
    ]);
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "s")), [Pass, WrongAnswer, WrongAnswer]);
}

#[test_with::executable(node)]
#[test]
fn a_javascript_references_integer_may_be_a_float() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "function: f\nreference: k/k.js\ncases: [{args: [2]}, {args: [10000000000]}]"),
        ("cases/k/k.js", "const f = (n) => n / 1.0;"),
        ("solutions/s.py", "def f(n):\n    return (n ** 0.5) ** 2 if n == 2 else n + 1\n"),
    ]);
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "s")), [Pass, WrongAnswer]);
}

#[test]
fn check_says_that_an_effect_beside_the_result_is_judged() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "function: low\nreference: k/k.py\ncases: [{args: [[2, 1]]}]"),
        ("cases/k/k.py", "def low(items):\n    items.sort()\n    return items[0]\n"),
    ]);
    assert_contains(&course.run_kata(&["check"]).stdout, "so solutions must do the same");
}
