//! The class page and the feedback agree with the results and with each other.

use serde_json::json;

use crate::browser::{
    DIALOG_CLOSED_SCRIPT, NO_OVERFLOW_SCRIPT, ROW_IDS_SCRIPT, build_visibility_check, get_first_text, run_browser_steps,
};
use crate::common::Course;
use crate::generated::create_large_report;
use crate::{CORRECT_SOLUTION, DOUBLE_KATA, INCORRECT_SOLUTION, assert_contains, create_course};

const MARKED_LINE_SCRIPT: &str = "document.querySelector('.source .current').textContent.trim()";
const VISIBLE_GROUPS_SCRIPT: &str = "[...document.querySelectorAll('#groups h3')].filter((title) => title.offsetParent).map((title) => title.textContent)";
/// The grammar recovers from the error on line 5 by giving up on the function that starts on line 1.
const SYNTAX_ERROR_SOLUTION: &str = "def double(n):\n    total = 0\n    for k in range(2):\n        total += n\n    if total > 1000000000000 and n > 1000000000000 or n < -1000000000000\n        return 0\n    return total\n";

#[test_with::executable(gcc)]
#[test]
fn a_load_error_records_the_line_that_its_message_gives() {
    let course = create_course();
    course.write_file("cases/double.yaml", DOUBLE_KATA.replace("function: double", "function: twice"));
    course.write_file("solutions/a/main.c", "int twice(int n) {\n  int sum = n + n;\n  return summ;\n}\n");
    course.write_file("solutions/b/my work/main.py", SYNTAX_ERROR_SOLUTION.replace("double", "twice"));
    course.write_file("solutions/c.py", "def twice(n):\n    total = n\n      total += n\n    return total\n");
    let lines: Vec<_> = course.run_grade(&[]).students.iter().map(|student| student.katas[0].line).collect();
    assert_eq!(lines, [Some(3), Some(5), Some(3)]);
}

#[test]
fn feedback_suggests_only_fixes_that_can_raise_the_total() {
    let course = create_course();
    course.write_file("cases/half.yaml", "function: half\npoints: 3\ncases: [{args: [2], expected: 1}]");
    course.write_file("solutions/a.py", format!("{INCORRECT_SOLUTION}def half(n):\n    return 1\n"));
    let render_feedback = |policy: &str| {
        course.write_file("course.yaml", policy).run_kata(&["grade", "--out", "report"]);
        course.read_file("report/feedback/a.txt")
    };
    assert_contains(&render_feedback(""), "1. double (2 points)");
    for policy in ["count_best: 1", "students: {a: {score: 5}}", "students: {a: {late: true, late_penalty: 1}}"] {
        let text = render_feedback(policy);
        assert!(!text.contains("Fix first") && text.contains("+ returned 9"), "{policy}:\n{text}");
    }
    let text = render_feedback("students: {a: {katas: {double: {score: 1, comment: The appeal is refused.}}}}");
    let expected =
        "Score: 4/6\nAdjusted: the teacher set the score of double to 1\nComment on double: The appeal is refused.\n";
    assert_contains(&text, expected);
    assert!(!text.contains('→'), "{text}");
}

#[test]
#[ignore = "needs Chromium and Node"]
fn chromium_leads_from_the_zeros_to_review_to_their_lines() {
    let course = create_course();
    course.write_file("solutions/b.py", SYNTAX_ERROR_SOLUTION).write_file("solutions/d.py", SYNTAX_ERROR_SOLUTION);
    course.write_file("solutions/c.py", format!("{}def doubel(n):\n    return 2 * n\n", "# padding\n".repeat(100)));
    course.write_file("course.yaml", "students: {d: {score: 2}}").run_kata(&["grade", "--out", "report"]);
    let observations = run_browser_steps(
        &course,
        json!([
            ["openPage", "index.html"],
            ["readText", "attention", "#attention"],
            ["click", "#review-link"],
            ["evaluate", "ids", ROW_IDS_SCRIPT],
            ["pressKeys", "ArrowDown", "Enter"],
            ["evaluate", "errorLine", MARKED_LINE_SCRIPT],
            ["click", "#dialog-close", 2],
            ["waitUntil", DIALOG_CLOSED_SCRIPT],
            ["click", "#grid tbody tr:nth-child(2) .square", 2],
            ["evaluate", "definitionLine", MARKED_LINE_SCRIPT],
            ["evaluate", "isLineVisible", build_visibility_check(".source .current")],
            ["evaluate", "fragment", "location.hash"],
        ]),
    );
    assert_eq!(observations["attention"], json!(["Needs your attention2 zeros to review"]));
    assert_eq!(observations["ids"], json!(["b", "c"]));
    assert_contains(observations["errorLine"].as_str().unwrap(), "if total >");
    assert_eq!(
        [&observations["definitionLine"], &observations["isLineVisible"]],
        [&json!("def doubel(n):"), &json!(true)]
    );

    // A regrade adds a student, a kata and a case that each sort first.
    course.write_file("solutions/a.py", CORRECT_SOLUTION);
    course.write_file("cases/add.yaml", "function: add\ncases: [{args: [1], expected: 1}]");
    course.write_file("cases/double.yaml", DOUBLE_KATA.replace("cases:", "cases:\n  - {args: [1], expected: 2}"));
    course.run_kata(&["grade", "--out", "report", "--update"]);
    let observations = run_browser_steps(
        &course,
        json!([
            ["openPage", format!("index.html{}", observations["fragment"].as_str().unwrap())],
            ["readText", "titles", "dialog[open] :is(h2, li:focus)"],
        ]),
    );
    assert_eq!(observations["titles"], json!(["c 0/5", "– missing zero"]));
}

#[test]
#[ignore = "needs Chromium and Node"]
fn chromium_counts_every_student_and_filters_the_groups() {
    let course = create_large_report(300);
    let sum_counts_script = "[...new Set([...document.querySelectorAll('#katas tbody tr')].map((row) =>
        [...row.cells].slice(3).filter((cell) => cell.offsetParent).reduce((sum, cell) => sum + Number(cell.textContent), 0)))]";
    let count_height_script = "Math.max(...[...document.querySelectorAll('.histogram b')].map((count) =>
        (count.textContent = '888', count.offsetHeight)))";
    let observations = run_browser_steps(
        &course,
        json!([
            ["openPage", "index.html", 360, 800],
            ["evaluate", "sums", sum_counts_script],
            ["readText", "legend", "#katas .legend .tag"],
            ["evaluate", "countHeight", count_height_script],
            ["evaluate", "fitsWidth", NO_OVERFLOW_SCRIPT],
            ["evaluate", "firstGroups", VISIBLE_GROUPS_SCRIPT],
            ["readText", "hints", "#groups article:first-of-type .remark"],
            ["click", "#groupPage button:last-child"],
            ["evaluate", "nextGroups", VISIBLE_GROUPS_SCRIPT],
            ["evaluate", "kata", "document.querySelector('#katas button').focus(), document.activeElement.textContent"],
            ["pressKeys", "Enter"],
            ["readText", "focus", "#grid :focus"],
            ["evaluate", "kataGroups", VISIBLE_GROUPS_SCRIPT],
            ["click", "#all-katas"],
            ["click", "#search"],
            ["typeText", "Sample, Oystein"],
            ["evaluate", "found", ROW_IDS_SCRIPT],
            [
                "evaluate",
                "isInEveryGroup",
                "[...document.querySelectorAll('#groups article:not([hidden])')].every((group) => group.textContent.includes('s287'))"
            ],
            ["openPage", "feedback/s002.html", 360, 800],
            ["readText", "remarks", "header .remark"],
            ["openPage", "index.html#openStudent=s001&openKata=factorial"],
            ["click", ".group-link"],
            ["readText", "linkedGroup", "#groups article:focus"],
            ["evaluate", "isGroupVisible", build_visibility_check("#groups article:focus h3")],
        ]),
    );
    assert_eq!(observations["sums"], json!([300]));
    assert_eq!(observations["legend"].as_array().unwrap().len(), 6);
    assert!(observations["countHeight"].as_u64().unwrap() < 25, "{observations}");
    assert_eq!(observations["firstGroups"].as_array().unwrap().len(), 5);
    assert_ne!(observations["firstGroups"], observations["nextGroups"]);
    assert_contains(&observations["hints"].to_string(), "Include the last item");
    assert_eq!(observations["focus"], json!(["Student"]));
    assert_eq!(observations["kataGroups"].as_array().unwrap().len(), 1);
    assert_contains(get_first_text(&observations["kataGroups"]), observations["kata"].as_str().unwrap());
    assert_eq!(observations["found"], json!(["s287"]));
    assert_eq!(observations["remarks"][1], "Comment on gcd: Regraded on appeal.");
    assert_contains(get_first_text(&observations["linkedGroup"]), "of factorial alike");
    for name in ["fitsWidth", "isInEveryGroup", "isGroupVisible"] {
        assert_eq!(observations[name], true, "{name}");
    }
}

#[test]
#[ignore = "needs Chromium, Node and GCC"]
fn chromium_keeps_a_caret_under_its_text_and_a_near_miss_below_the_maximum() {
    let course = Course::new();
    let cases = "cases: [{args: [0], expected: 0, points: 5.96}, {args: [3], expected: 6, points: 0.04}]";
    (0..7)
        .for_each(|index| _ = course.write_file(&format!("cases/k{index}.yaml"), format!("function: twice\n{cases}")));
    course.write_file("solutions/a.py", INCORRECT_SOLUTION.replace("double", "twice"));
    course.write_file(
        "solutions/b.c",
        "int twice(int n) {\n  return n + n + n + n + n + n + n + n + n + n + n + n + n + n + undeclared;\n}\n",
    );
    course.run_kata(&["grade", "--out", "report"]);
    let line_gap_script = "{ const caret = document.querySelector('.caret'); [caret, caret.previousSibling].map((line) => line.offsetHeight < 25) }";
    let observations = run_browser_steps(
        &course,
        json!([
            ["openPage", "index.html"],
            ["readText", "scores", "#grid td.partial"],
            ["openPage", "feedback/b.html", 360, 800],
            ["evaluate", "areSingleLines", line_gap_script],
            ["evaluate", "fitsWidth", NO_OVERFLOW_SCRIPT],
        ]),
    );
    assert_eq!(get_first_text(&observations["scores"]), "5.9");
    assert_eq!([&observations["areSingleLines"], &observations["fitsWidth"]], [&json!([true, true]), &json!(true)]);
}
