//! Suggestions, hints and groups of mistakes that must not mislead.

use std::collections::HashSet;

use kata_grader::results::NearMiss;

use crate::common::{Course, assert_contains, get_kata_result, get_message};

fn write_kata(course: &Course, name: &str) {
    course.write_file(&format!("cases/{name}.yaml"), format!("function: {name}\ncases: [{{args: [], expected: 1}}]"));
}

#[test]
fn only_a_typing_error_gets_a_rename_suggestion() {
    let rows = [
        ("min_gap", "max_gap", false),
        ("bank_fee", "park_fee", false),
        ("prime", "isPrime", false),
        ("part_2", "part_1", false),
        ("get_items", "get_item", false),
        ("winning_card", "winingCard", true),
    ];
    let course = Course::new();
    write_kata(&course, "get_item");
    for (kata, name, is_misspelling) in rows {
        write_kata(&course, kata);
        course.write_file("solutions/s/lab.py", format!("\ndef {name}():\n    return 1\n"));
        let results = course.run_grade(&["--kata", kata]);
        let result = get_kata_result(&results, "s");
        assert_eq!(get_message(result, 0).contains("rename"), is_misspelling, "{result:#?}");
        assert_eq!(result.near_miss.zip(result.line), is_misspelling.then_some((NearMiss::MisspelledName, 2)));
    }
}

#[test]
fn a_method_or_variable_with_the_functions_name_is_described() {
    let course = Course::with_files(&[
        ("solutions/method.py", "class Shop:\n    def fee(self):\n        return 1\n"),
        ("solutions/variable.py", "FEE = 1\n"),
    ]);
    write_kata(&course, "fee");
    let results = course.run_grade(&[]);
    assert_contains(
        get_message(get_kata_result(&results, "method"), 0),
        "`fee` on line 2 of method.py is a method of `Shop`",
    );
    assert_contains(
        get_message(get_kata_result(&results, "variable"), 0),
        "`FEE` on line 1 of variable.py is a variable",
    );
}

#[test]
fn the_causes_of_a_missing_result_are_told_apart() {
    let rows = [
        ("print(max(items))", "the expected value was printed"),
        ("max(items)", "is a `return` missing?"),
        ("return items.sort()", "the call changed its argument"),
        ("pass", "the body is empty"),
    ];
    let kata = "function: top\nmistakes: [{solution: k/no_return.py, hint: Return it.}]\ncases: [{args: [[2, 1]], expected: 2}]";
    let course = Course::with_files(&[
        ("cases/k.yaml", kata),
        ("cases/k/no_return.py", "def top(items):\n    best = max(items)\n"),
    ]);
    for (index, (body, _)) in rows.iter().enumerate() {
        course.write_file(&format!("solutions/{index}.py"), format!("def top(items):\n    {body}\n"));
    }
    let results: Vec<_> =
        course.run_grade(&[]).students.into_iter().map(|mut student| student.katas.remove(0)).collect();
    for (result, (body, explanation)) in results.iter().zip(rows) {
        assert_contains(get_message(result, 0), explanation);
        assert_eq!(get_message(result, 0).contains("missing?"), body == "max(items)");
        assert_eq!(!result.hints.is_empty(), body == "max(items)");
    }
    assert_eq!(results.iter().map(|result| &result.wrong_answers).collect::<HashSet<_>>().len(), rows.len());
}

#[test]
fn timeouts_form_no_group() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "function: f\ntime_limit: 0.05\ncases: [{args: [], expected: 1}]"),
        ("solutions/s.py", "def f():\n    while True:\n        pass\n"),
    ]);
    assert_eq!(get_kata_result(&course.run_grade(&[]), "s").wrong_answers, None);
}

#[test]
fn one_class_of_error_is_one_mistake_under_any_variable_name() {
    let write_solution = |name: &str| format!("def f(n):\n    if n:\n        {name} = n\n    return {name}\n");
    let kata = "function: f\nmistakes: [{solution: k/m.py, hint: Set it first.}]\ncases: [{args: [1], expected: 1}, {args: [0], expected: 0}]";
    let course = Course::with_files(&[("cases/k.yaml", kata), ("cases/k/m.py", &write_solution("result"))]);
    ["a", "b"].iter().for_each(|name| _ = course.write_file(&format!("solutions/{name}.py"), write_solution(name)));
    let results = course.run_grade(&[]);
    let [first_result, second_result] = ["a", "b"].map(|id| get_kata_result(&results, id));
    assert!(first_result.wrong_answers.is_some() && first_result.wrong_answers == second_result.wrong_answers);
    assert_eq!([&first_result.hints, &second_result.hints], [&["Set it first."]; 2]);
}

#[test]
fn a_cases_hint_is_withheld_where_its_cause_fails_other_cases_too() {
    let course = Course::new();
    course.copy_fixture("cases", "cases").copy_fixture("examples/class/student-05", "solutions/05");
    course.copy_fixture("examples/class/student-07", "solutions/07");
    let solution = course.read_file("solutions/07/16.py").replace("\"10\"", "\"ten\"").replace("trump=None", "trump");
    course.write_file("solutions/no-default.py", solution);
    for student in course.run_grade(&["--kata", "winning_card"]).students {
        let case = student.katas[0].cases.iter().find(|case| &*case.name == "trump is left out").unwrap();
        assert_eq!((case.message.is_some(), case.hint.is_some()), (true, student.id == "no-default"), "{}", student.id);
    }
}

#[test]
fn a_failure_that_passes_on_a_rerun_is_listed() {
    // One in four of these solutions fails and then passes.
    let solution = "import os\ndef f(n):\n    return os.urandom(1)[0] % 2\n";
    let course = Course::with_files(&[("cases/k.yaml", "function: f\ncases: [{args: [1], expected: 1}]")]);
    (0..60).for_each(|index| _ = course.write_file(&format!("solutions/{index}.py"), solution));
    let results = course.run_grade(&[]);
    let attention: Vec<_> = results.students.iter().flat_map(|student| &student.katas[0].attention).collect();
    assert!(attention.iter().any(|line| line.contains("passed when run again")), "{attention:?}");
}

#[test]
fn audit_marks_a_tie_in_a_field_that_is_always_distinct() {
    let write_solution = |body: &str| format!("def best(pairs):\n    return {body}[0]\n");
    let cases =
        "  - args: [[[a, 1], [b, 2]]]\n  - args: [[[c, 5], [a, 3], [b, 4]]]\n  - args: [[[b, 2], [c, 6], [a, 1]]]\n";
    let course = Course::with_files(&[
        ("cases/best.yaml", &format!("function: best\nreference: best/best.py\ncases:\n{cases}")),
        ("cases/best/best.py", &write_solution("max(pairs, key=lambda pair: pair[1])")),
        ("solutions/last_of_equals.py", &write_solution("sorted(pairs, key=lambda pair: pair[1])[-1]")),
    ]);
    assert_contains(&course.run_kata(&["audit"]).stdout, "extrapolated");
}

#[test]
fn an_error_on_every_case_gets_the_hint_of_a_mistake_with_the_same_wording() {
    let kata = "function: f\nmistakes: [{solution: k/m.py, hint: Start at 0.}]\ncases: [{args: [1], expected: 1}]";
    let course = Course::with_files(&[
        ("cases/k.yaml", kata),
        ("cases/k/m.py", "def f(n):\n    total += n\n    return total\n"),
        ("solutions/same.py", "def f(n):\n    result += n\n    return result\n"),
        ("solutions/other.py", "def f(n):\n    return totl\n"),
    ]);
    let results = course.run_grade(&[]);
    assert_eq!(["same", "other"].map(|id| get_kata_result(&results, id).hints.len()), [1, 0]);
}
