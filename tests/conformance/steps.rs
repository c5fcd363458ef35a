//! Classes, effects and linked structures.

use kata_grader::results::Verdict::*;

use crate::Language;
use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};

pub fn steps_map_to_language_conventions(language: &Language) {
    let results = language.create_course("stack").copy_fixture("tests/conformance/class_cases", "cases").run_grade(&[]);
    assert_eq!(get_kata_result(&results, "s").cases.len(), 7);
    assert_passes(get_kata_result(&results, "s"));
}

pub fn a_faulty_member_fails_only_the_cases_that_use_it(language: &Language) {
    let kata = "class: Stack\nsetup: [s = Stack(2), s.push(7)]\ncases:
  - {run: s.peek(), expected: 7}
  - {run: s.pop(), expected: 7}
  - {run: 's.pop(1, 2, 3).size', expected: 7}
  - {run: s.pop(), expected: 8}
  - {steps: [s.pop(), s.pop(), {run: len(s), expected: 0}]}
  - {run: len(s), expected: 1}\n";
    let results = language.create_course("stack").write_file("cases/stack.yaml", kata).run_grade(&[]);
    let result = get_kata_result(&results, "s");
    let verdicts = get_verdicts(result);
    assert_eq!([&verdicts[..2], &verdicts[3..]].concat(), [Missing, Pass, WrongAnswer, Exception, Pass], "{result:#?}");
    assert!(matches!(verdicts[2], Missing | Exception), "{}", get_message(result, 2));
    assert_contains(get_message(result, 0), "`peek`");
    assert_contains(&get_message(result, 3).to_lowercase(), "s.push(7)\ns.pop()\n  - expected 8\n  + returned 7");
}

pub fn effects_and_linked_structures_are_observed(language: &Language) {
    let results =
        language.create_course("effects").copy_fixture("tests/conformance/effect_cases", "cases").run_grade(&[]);
    assert_eq!(results.students[0].katas.len(), 9);
    results.students[0].katas.iter().for_each(assert_passes);
}

pub fn incorrect_side_effects_fail(language: &Language) {
    let course = language.create_course("effects");
    course.write_file(
        "cases/a.yaml",
        "function: reverse_in_place\ncases: [{args: [[1, 2]], args_unchanged: true, stdout: ''}]",
    );
    course.write_file(
        "cases/b.yaml",
        "function: print_greeting\ncases: [{args: [1], stdin: Ada, stdout: 'Hello, Grace'}]",
    );
    course.write_file(
        "cases/c.yaml",
        "function: copy_upper\ncases: [{args: [a, b], files: {a: x}, output_files: {c: X}}]",
    );
    let results = course.run_grade(&[]);
    for (result, expected_substring) in
        results.students[0].katas.iter().zip(["must not change", "Hello, Ada", "does not exist"])
    {
        assert_eq!(get_verdicts(result), [WrongAnswer], "{result:#?}");
        assert_contains(get_message(result, 0), expected_substring);
    }
}

pub fn a_class_starter_loads_and_scores_zero(language: &Language) {
    let course = Course::new();
    course
        .copy_fixture("tests/conformance/class_cases", "cases")
        .copy_fixture("tests/conformance/effect_cases", "cases");
    let katas = ["stack", "helpers", "reverse_list", "mirror_tree", "reverse_in_place"];
    language.assert_starters_score_zero(&course, &katas);
}
