//! The content of student feedback, and the data that it must exclude.

use crate::common::Course;
use crate::generated::{HIDDEN_HINT, create_large_report};
use crate::{DOUBLE_KATA, assert_contains, create_course_with_mixed_verdicts};

#[test]
fn feedback_shows_a_visible_failure_and_only_the_verdict_of_a_hidden_one() {
    let course = create_course_with_mixed_verdicts();
    course.run_kata(&["grade", "--out", "report"]);
    let expected = "\
Feedback for student-02
Score: 1/3

Fix first:
  1. double (2 points): Start with the case \"three\" (wrong answer).

== double: 1/3 ==
File: student-02.py
1 of 3 cases passed.

[wrong answer] three
    double(3)
      - expected 6
      + returned 9
    Hint: Add it to itself.

[wrong answer] large (hidden)

A hidden case is a test whose input and expected result are not shown";
    let text = course.read_file("report/feedback/student-02.txt");
    assert!(text.starts_with(expected), "{text}");
}

#[test]
fn feedback_orders_fixes_by_points_and_deduplicates_causes() {
    let course = create_large_report(3);
    let [text, html] = ["txt", "html"].map(|extension| course.read_file(&format!("report/feedback/s001.{extension}")));
    let section_headings: Vec<_> = text.lines().filter(|line| line.starts_with("==")).take(3).collect();
    assert_eq!(section_headings, ["== 3 katas: 0/30 ==", "== caesar_cipher: 0/10 ==", "== is_prime: 0/10 =="]);
    assert_contains(&text, "1. 3 katas (30 points): labs.py does not load, so no case could run.");
    assert_contains(&text, "the case \"case 1\" is required and did not pass");
    assert_contains(&text, "11 more cases fail in the same way");
    assert_contains(&text, "Not attempted: ");
    for cause in ["SyntaxError", "NameError", "line 1 was skipped", "A hidden case is"] {
        assert_eq!(text.matches(cause).count(), 1, "{cause} in:\n{text}");
    }
    assert!(text.lines().count() < 150, "{text}");
    assert_contains(&text, "8.67/10");
    for output in [&text, &html] {
        assert!(!output.contains('`') && !output.contains("8.666") && !output.contains(HIDDEN_HINT), "{output}");
    }
    assert_contains(&html, "<code>total</code>");
    assert_contains(&html, "<span class=\"actual\">  + returned");
    assert_contains(&course.read_file("report/index.html"), HIDDEN_HINT);
}

#[test]
fn feedback_omits_hidden_values_other_students_and_teacher_paths() {
    let course = create_course_with_mixed_verdicts();
    let checker_case = "  - {name: checked, args: [1], checker: teacher/check.py}\nreference: teacher/reference.py\n";
    course.write_file("cases/double.yaml", format!("{DOUBLE_KATA}{checker_case}"));
    course.write_file("cases/teacher/reference.py", crate::CORRECT_SOLUTION);
    course.write_file("cases/teacher/check.py", "def check(args, result):\n    raise ValueError('teacher/ only')\n");
    course.write_file("solutions/student-02.py", "def double(n):\n    print(n)\n    raise ValueError(n)\n");
    course.run_kata(&["grade", "--out", "report"]);
    assert_contains(&course.read_file("report/index.html"), "70707");

    let root = course.get_path("").display().to_string();
    for id in ["student-02", "student-03"] {
        let gradescope_output = course.run_kata(&["grade", "--student", id, "--format", "gradescope"]).stdout;
        let [html, text] =
            ["html", "txt"].map(|extension| course.read_file(&format!("report/feedback/{id}.{extension}")));
        for output in [gradescope_output, html, text] {
            assert_contains(&output, "It is not a zero");
            for secret in ["70707", "141414", "student-01", "teacher/", &root] {
                assert!(!output.contains(secret), "{secret} is in:\n{output}");
            }
        }
    }
}

#[test]
fn diagnostics_are_deduplicated_and_record_the_source_line() {
    let course = Course::new();
    let cases: String = (0..30).map(|number| format!("  - {{args: [{number}], expected: [{number}, 0]}}\n")).collect();
    course.write_file("cases/pair.yaml", format!("function: pair\nreturns: tuple[int, int]\ncases:\n{cases}"));
    let padding = "# padding\n".repeat(100);
    course.write_file("solutions/container.py", format!("{padding}def pair(n):\n    return [n, 0]\n"));
    course.write_file("solutions/debugging.py", "def pair(n):\n    print('here')\n    return (n, 1)\n");
    course.write_file("solutions/syntax.py", format!("{padding}def pair(n):\n    n = 1\n    return n $ 1\n"));
    let results = course.run_grade(&["--out", "report"]);
    assert_eq!(
        results.students.iter().map(|student| student.katas[0].line).collect::<Vec<_>>(),
        [Some(101), None, Some(103)]
    );

    let text = course.read_file("report/feedback/container.txt");
    assert_contains(&text, "1. pair (30 points): only the container type is wrong");
    assert_contains(&text, "29 more cases fail in the same way");
    let text = course.read_file("report/feedback/debugging.txt");
    assert!(!text.contains("in the same way"), "{text}");
    assert_contains(&text, "Also failed: case_11");
}
