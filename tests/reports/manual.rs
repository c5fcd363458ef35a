//! Manual cases, `manual_scores` and `manual.csv`.

use serde_json::json;

use crate::browser::{ROW_IDS_SCRIPT, run_browser_steps};
use crate::common::Course;
use crate::{CORRECT_SOLUTION, DOUBLE_KATA, INCORRECT_SOLUTION, assert_contains};

const HEADER: &str = "student,kata,case,score,comment\n";

/// Automatic cases give `a` 3 and `b` 1. The case `code style` adds up to 2.
fn create_manual_course() -> Course {
    let cases = DOUBLE_KATA.replace("cases:", "cases:\n  - {name: code style, manual: true, points: 2}");
    Course::with_files(&[
        ("cases/double.yaml", &cases),
        ("solutions/a.py", CORRECT_SOLUTION),
        ("solutions/b.py", INCORRECT_SOLUTION),
    ])
}

fn list_totals(course: &Course) -> Vec<Option<f64>> {
    course
        .run_grade(&["--out", "report", "--update"])
        .students
        .iter()
        .map(|student| student.score.map(|score| score.0))
        .collect()
}

#[test]
fn a_manual_case_is_ungraded_until_it_is_scored_and_is_ignored_as_a_test() {
    let course = create_manual_course();
    course.write_file("solutions/c.py", "").write_file("solutions/d.py", "def double(:");
    assert_eq!(list_totals(&course), [None; 4]);
    let rows = ["a", "b", "c", "d"].map(|id| format!("{id},double,code style,,\n")).concat();
    assert_eq!(course.read_file("report/manual.csv"), format!("{HEADER}{rows}"));
    assert_contains(&course.run_kata(&["grade"]).stdout, "a, b, c, d (double): manual cases are still to be marked");
    assert_contains(
        &course.read_file("report/feedback/b.txt"),
        "not marked yet, out of 2\n\nFix first:\n  1. double (2 points)",
    );
    assert_contains(&course.read_file("report/feedback/d.txt"), "SyntaxError");
    assert_contains(&course.run_kata(&["check"]).stdout, "double: 4 cases, worth 5");

    let run = course.run_kata(&["test", "a::"]);
    assert_eq!(run.status, 0, "{run:#?}");
    assert_contains(&run.stdout, "3 passed; 0 failed; 1 ignored");
    assert_eq!(course.run_kata(&["test", "a::double::code_style", "--exact", "--include-ignored"]).status, 0);

    course.write_file("course.yaml", "manual_scores: marks.csv");
    course.write_file("marks.csv", format!("{HEADER}a,double,code style,2,\nb,double,code style,,Later.\nc,double,code style,0,\nd,double,code style,1.5,\n"));
    assert_eq!(list_totals(&course), [Some(5.0), None, Some(0.0), Some(1.5)]);
    assert_eq!(course.read_file("report/manual.csv"), course.read_file("marks.csv"));
    course.write_file("marks.csv", HEADER);
    assert_eq!(list_totals(&course), [None; 4]);
}

#[test]
fn a_kata_may_have_only_manual_cases() {
    let course = create_manual_course();
    course.write_file("cases/double.yaml", DOUBLE_KATA).write_file("solutions/c/essay.pdf", "%PDF");
    course.write_file("cases/essay.yaml", "points: 1\ncases: [{name: x, manual: true, points: 2}, {name: y, manual: true}, {name: z, manual: true, bonus: true, points: 3}]");
    let rows =
        ["a", "b", "c"].map(|id| format!("{id},essay,x,0.67,\n{id},essay,y,0.33,\n{id},essay,z,0.5,\n")).concat();
    course.write_file("marks.csv", format!("{HEADER}{rows}")).write_file("course.yaml", "manual_scores: marks.csv");
    assert_eq!(list_totals(&course), [Some(4.5), Some(2.5), None]);
    assert_eq!(course.run_kata(&["grade", "--kata", "essay"]).status, 0);
    assert!(!course.read_file("report/feedback/a.txt").contains("=="));
    assert_eq!(course.run_kata(&["check"]).status, 0);
    assert_eq!(course.run_kata(&["export", "kit", "kit", "--language", "python"]).status, 0);
}

#[test]
fn manual_scores_are_read_as_spreadsheets_save_them() {
    let course = create_manual_course();
    course.write_file("course.yaml", "manual_scores: marks.csv\nroster: roster.csv");
    course.write_file("roster.csv", "id,name,group\na,One,X\nb,Two,Y\nc,Three,Y\nd,Four,Y\n");
    for sheet in [
        "\u{feff}Lab 1 marks\r\n\r\nScore;Student;Kata;Case;Comment\r\n2,00;A;Double;Code  Style;\r\n;;;;\r\n,5;b;double;code_style;\"'=1\r\né\"\r\n1;d;double;code style;\r\n",
        "student\tkata\tcase\tscore\tcomment\na\tdouble\tcode style\t2\nb\tdouble\tcode style\t0.5\t\"=1\né\"\nd\tdouble\tcode style\t1\nd\tdouble\tcode style\t1.0",
    ] {
        course.write_file("marks.csv", sheet);
        assert_eq!(list_totals(&course), [5.0, 1.5, 1.5, 2.0].map(Some), "{sheet}");
        let rows = "a,double,code style,2,\nb,double,code style,0.5,\"'=1\né\"\nd,double,code style,1,\"'=1\né\"\n";
        assert_eq!(course.read_file("report/manual.csv"), format!("{HEADER}{rows}"));
    }
}

#[test]
fn a_bad_row_or_case_is_an_error_with_its_line() {
    let course = create_manual_course();
    course.run_kata(&["grade", "--out", "report"]);
    course.write_file("course.yaml", "manual_scores: marks.csv");
    for (row, message) in [
        ("b,double,code style,2.5,", "the score 2.5 is above the maximum of 2"),
        ("e,double,code style,1,", "unknown student `e`"),
        ("b,triple,code style,1,", "unknown kata `triple`"),
        ("b,double,code styl,1,", "`double` has no manual case `code styl`; did you mean `code style`?"),
        ("b,double,three,1,", "`double` has no manual case `three`"),
        ("b,double,code style,-1,", "the score `-1` is not a number"),
        ("b,double,code style,1/2,", "the score `1/2` is not a number"),
        ("b,double,code style,1,5", "the score 1 has the comment `5`"),
        ("a,double,code style,2,", "this student and case are also on line 2"),
    ] {
        course.write_file("marks.csv", format!("{HEADER}a,double,code style,1,\n{row}\n"));
        for arguments in [&["grade"][..], &["merge", "report/results.json"]] {
            let run = course.run_kata(arguments);
            assert_eq!(run.status, 2, "{row}");
            assert_contains(&run.stderr, &format!("marks.csv: line 3: {message}"));
        }
    }
    course.write_file("course.yaml", "");
    for (case, message) in [
        ("{manual: true, args: [1]}", "`args` cannot be combined with `manual: true`"),
        ("{name: a b, manual: true}, {name: A_B, manual: true}", "another manual case has the name `a b`"),
    ] {
        course.write_file("cases/double.yaml", format!("function: double\ncases: [{case}]"));
        assert_contains(&course.run_kata(&["grade"]).stderr, message);
    }
}

#[test]
fn scores_that_are_typed_into_the_report_are_never_lost() {
    let course = create_manual_course();
    course.run_kata(&["grade", "--out", "report"]);
    let typed_sheet = format!("{HEADER}a,double,code style,2,Neat.\nb,double,code style,,\n");
    course.write_file("report/manual.csv", &typed_sheet).write_file("solutions/c.py", CORRECT_SOLUTION);
    for _ in 0..2 {
        assert_contains(&course.run_kata(&["grade", "--out", "report"]).stderr, "what was typed into 1 row is kept");
        assert_eq!(course.read_file("report/manual.csv"), format!("{typed_sheet}c,double,code style,,\n"));
    }
    assert_eq!(course.read_file("report/edited/manual.csv"), typed_sheet);

    course.write_file("course.yaml", "manual_scores: report/manual.csv");
    for _ in 0..2 {
        assert_eq!(list_totals(&course), [Some(5.0), None, None]);
    }
    // The row of a student who has left the report survives in the backup.
    course.write_file("course.yaml", "");
    course.write_file(
        "report/manual.csv",
        course.read_file("report/manual.csv").replace("b,double,code style,,", "b,double,code style,1,"),
    );
    std::fs::remove_file(course.get_path("solutions/b.py")).unwrap();
    course.run_kata(&["grade", "--out", "report"]);
    assert_contains(&course.read_file("report/edited/manual.2.csv"), "b,double,code style,1,");
}

#[test]
#[ignore = "needs Chromium and Node"]
fn chromium_shows_each_unmarked_case_beside_its_source() {
    let course = create_manual_course();
    course.write_file("solutions/c.py", CORRECT_SOLUTION).write_file("course.yaml", "manual_scores: marks.csv");
    course.write_file("marks.csv", format!("{HEADER}c,double,code style,1,\n")).run_kata(&["grade", "--out", "report"]);
    let observations = run_browser_steps(
        &course,
        json!([
            ["openPage", "index.html"],
            ["selectOption", "#filter", "unmarked"],
            ["evaluate", "ids", ROW_IDS_SCRIPT],
            ["click", "#attention button"],
            ["readText", "first", "dialog[open] :is(li, .source)"],
            ["pressKeys", "Enter"],
            ["readText", "second", "dialog[open] :is(.next-unmarked, .source)"],
        ]),
    );
    assert_eq!(observations["ids"], json!(["a", "b"]));
    assert_eq!(
        observations["first"],
        json!(["? ungraded code style (manual) not marked yet, out of 2", CORRECT_SOLUTION.trim()])
    );
    assert_eq!(observations["second"], json!(["Next to mark (this is 2 of 2)", INCORRECT_SOLUTION.trim()]));
}
