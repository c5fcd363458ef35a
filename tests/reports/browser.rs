//! The pages in headless Chromium.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Course, get_repository_path};
use crate::formats::{INJECTION_PAYLOADS, create_injection_report};
use crate::generated::{ERROR_LINE, create_large_report};
use crate::{DOUBLE_KATA, INCORRECT_SOLUTION, assert_contains, create_course_with_mixed_verdicts};

pub const ROW_IDS_SCRIPT: &str = "[...document.querySelectorAll('#grid tbody th')].map((cell) => cell.firstChild.data)";
pub const DIALOG_CLOSED_SCRIPT: &str = "!document.querySelector('dialog').open && !location.hash.includes('open')";
pub const NO_OVERFLOW_SCRIPT: &str = "document.documentElement.scrollWidth <= innerWidth";

/// Runs the steps of `browser.mjs`. No page may log an error, open an alert or fetch anything.
pub fn run_browser_steps(course: &Course, steps: Value) -> Value {
    let driver = get_repository_path("tests/reports/browser.mjs");
    let directories = ["report", "profile"].map(|directory| course.get_path(directory));
    let output = Command::new("node").arg(driver).args(directories).arg(steps.to_string()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let observations: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(observations["problems"], json!([]));
    observations
}

/// An expression for whether nothing covers or clips the centre of the element.
pub fn build_visibility_check(selector: &str) -> String {
    format!(
        "{{ const element = document.querySelector('{selector}'), box = element.getBoundingClientRect();
            element.contains(document.elementFromPoint(box.x + Math.min(box.width, 200) / 2, box.y + box.height / 2)) }}"
    )
}

pub fn get_first_text(observations: &Value) -> &str {
    observations[0].as_str().unwrap()
}

#[test]
#[ignore = "needs Chromium and Node"]
fn chromium_sorts_searches_and_opens_a_diff_by_keyboard() {
    let course = create_course_with_mixed_verdicts();
    course.write_file("cases/double.yaml", format!("{DOUBLE_KATA}  - {{name: mistyped, args: [1], expected: 3}}\n"));
    course.write_file("solutions/student-04.py", INCORRECT_SOLUTION);
    course.run_kata(&["grade", "--out", "report"]);
    let observations = run_browser_steps(
        &course,
        json!([
            ["openPage", "index.html"],
            ["readText", "attention", "#attention button"],
            ["readText", "histogram", ".histogram b"],
            ["readText", "flagged", "#rates th:has(.tag)"],
            ["readText", "group", "#groups button"],
            ["readText", "symbols", "#grid tbody td"],
            ["pressKeys", "Tab", "Enter", "Tab", "ArrowRight", "Enter"],
            ["readText", "ascending", "#grid tbody th"],
            ["pressKeys", "Enter"],
            ["readText", "descending", "#grid tbody th"],
            ["pressKeys", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"],
            ["readText", "diff", "dialog[open] :focus pre > span"],
            ["readText", "source", "dialog[open] .source"],
            ["pressKeys", "Escape"],
            ["waitUntil", DIALOG_CLOSED_SCRIPT],
            ["readText", "refocused", "#grid :focus"],
            ["click", "#search"],
            ["typeText", "T-04"],
            ["readText", "found", "#grid tbody th"],
            ["click", "#attention button"],
            ["readText", "cause", "dialog[open]"],
        ]),
    );
    assert_eq!(observations["attention"], json!(["student-03"]));
    assert_eq!(observations["histogram"], json!(["", "", "2", "", "", "", "", "1", "", ""]));
    assert_eq!(observations["flagged"], json!(["mistyped nearly all fail: check this case"]));
    assert_eq!(observations["group"], json!(["student-02", "student-04"]));
    let symbols: Vec<_> =
        observations["symbols"].as_array().unwrap().iter().map(|cell| cell.as_str().unwrap()).collect();
    assert_eq!(symbols.join(" "), "3/4 ✓ ✓ ✓ ✗ 1/4 ✓ ✗ ✗ ✗ ungraded ? ? ? ? 1/4 ✓ ✗ ✗ ✗");
    assert_eq!(observations["ascending"], json!(["student-02", "student-04", "student-01", "student-03"]));
    assert_eq!(observations["descending"], json!(["student-01", "student-02", "student-04", "student-03"]));
    assert_eq!(observations["diff"], json!(["double(3)", "- expected 6", "+ returned 9"]));
    assert_eq!(observations["source"], json!([INCORRECT_SOLUTION.trim()]));
    assert_eq!(observations["refocused"], json!(["✗"]));
    assert_eq!(observations["found"], json!(["student-04"]));
    assert_contains(get_first_text(&observations["cause"]), "second.py");
}

#[test]
#[ignore = "needs Chromium and Node"]
fn chromium_shows_markup_as_text() {
    let observations = run_browser_steps(
        &create_injection_report(),
        json!([
            ["openPage", "index.html"],
            ["click", "#grid tbody tr:nth-child(2) .square"],
            ["readText", "dialog", "dialog[open]"],
            ["readText", "scripts", "script"],
            ["openPage", "feedback/%2E.%2Fx..html"],
            ["readText", "feedback", "main"],
        ]),
    );
    assert_eq!(observations["scripts"].as_array().unwrap().len(), 2);
    for page in ["dialog", "feedback"] {
        assert_contains(get_first_text(&observations[page]), INJECTION_PAYLOADS[1]);
        assert_contains(get_first_text(&observations[page]), "<b>=1+1]]>");
    }
}

/// The checks share one report, since generating it dominates the run time.
#[test]
#[ignore = "needs Chromium and Node"]
fn chromium_renders_300_students_and_40_katas() {
    let course = create_large_report(300);
    check_overview(&course);
    check_history(&course);
    check_scrolling(&course, 1280);
    check_scrolling(&course, 390);
    check_printing(&course);
    check_mobile_feedback(&course);
}

fn check_overview(course: &Course) {
    let observations = run_browser_steps(
        course,
        json!([
            ["openPage", "index.html"],
            ["readText", "headings", "#grid thead th"],
            ["readText", "means", "#katas tbody b"],
            ["readText", "note", "#rates .heading"],
            [
                "evaluate",
                "colours",
                "new Set([...document.querySelectorAll('#grid tbody tr:first-child .square')].map((cell) => getComputedStyle(cell).backgroundColor)).size"
            ],
            ["selectOption", "#filter", "review"],
            ["evaluate", "toReview", ROW_IDS_SCRIPT],
            ["click", "#grid tbody th"],
            ["readText", "summary", "#dialog-body > :is(.remark, .summary)"],
            ["clickAt", 3, 3],
            ["waitUntil", DIALOG_CLOSED_SCRIPT],
            ["click", "#attention button"],
            ["readText", "attentionKata", "dialog[open] h3"],
            ["goBack"],
            ["waitUntil", DIALOG_CLOSED_SCRIPT],
            ["readText", "groupTitle", "#groups h3"],
            ["click", "#groups button"],
            ["readText", "groupKata", "dialog[open] h3"],
            ["click", "#dialog-close"],
            ["waitUntil", DIALOG_CLOSED_SCRIPT],
            ["click", "#grid thead th:nth-child(22)"],
            ["selectOption", "#filter", "all"],
            ["readText", "caseHeadings", "#grid thead th"],
            ["click", "#grid tbody td:nth-child(5)"],
            ["readText", "failure", "dialog[open] li:focus"],
            [
                "evaluate",
                "line",
                "[...document.querySelector('.source').children].findIndex((line) => line.matches('.current')) + 1"
            ],
            ["evaluate", "isLineVisible", build_visibility_check(".source .current")],
            ["openPage", "index.html"],
            ["click", "#search"],
            ["typeText", "oystein"],
            ["evaluate", "found", ROW_IDS_SCRIPT],
        ]),
    );
    assert_eq!(observations["headings"].as_array().unwrap().len(), 42);
    let means =
        observations["means"].as_array().unwrap().iter().map(|mean| mean.as_str().unwrap().trim_end_matches('%'));
    assert!(means.clone().count() == 40 && means.map(|mean| mean.parse::<u8>().unwrap()).is_sorted());
    assert_contains(get_first_text(&observations["note"]), "only the 500 hardest of 600 cases");
    assert_eq!(observations["colours"], 5);
    assert_eq!(observations["toReview"], json!(["s001", "s007", "s009", "s200"]));
    assert_contains(get_first_text(&observations["summary"]), "late penalty of 10% of the total");
    assert_eq!(observations["summary"][1], "✓ 23 solved◐ 2 partly solved✗ 2 wrongL 3 not loading– 10 not attempted");
    assert_contains(get_first_text(&observations["attentionKata"]), "collatz_length ungraded");
    let group_kata = get_first_text(&observations["groupKata"]).split(' ').next().unwrap();
    assert_contains(get_first_text(&observations["groupTitle"]), &format!("of {group_kata} alike"));
    assert_eq!([&observations["caseHeadings"][2], &observations["caseHeadings"][17]], ["is_prime", "case 15 (hidden)"]);
    assert_contains(get_first_text(&observations["failure"]), "Hint: Include the last item");
    assert_eq!([&observations["line"], &observations["isLineVisible"]], [&json!(ERROR_LINE), &json!(true)]);
    assert_eq!(observations["found"], json!(["s287"]));
}

fn check_history(course: &Course) {
    let view_state_expression =
        format!("[{ROW_IDS_SCRIPT}, ...['search', 'filter'].map((id) => document.getElementById(id).value)]");
    let observations = run_browser_steps(
        course,
        json!([
            ["openPage", "index.html"],
            ["selectOption", "#filter", "failing"],
            ["click", "#search"],
            ["typeText", "s1"],
            ["click", "#grid thead th:nth-child(2)"],
            ["click", "#studentPage button:last-child"],
            ["evaluate", "before", view_state_expression],
            ["click", "#grid tbody th"],
            ["click", "#dialog-links a"],
            ["waitUntil", "document.querySelector('.score')"],
            ["goBack"],
            ["waitUntil", "document.querySelector('dialog[open]')"],
            ["evaluate", "after", view_state_expression],
            ["goBack"],
            ["waitUntil", DIALOG_CLOSED_SCRIPT],
            ["evaluate", "afterClosing", view_state_expression],
        ]),
    );
    assert!((1..=50).contains(&observations["before"][0].as_array().unwrap().len()));
    assert_eq!([&observations["after"], &observations["afterClosing"]], [&observations["before"]; 2]);
}

fn check_scrolling(course: &Course, width: usize) {
    let [heading_check, focus_check, first_row_check] =
        ["#grid thead th", "#grid :focus", "#grid tbody th"].map(build_visibility_check);
    let observations = run_browser_steps(
        course,
        json!([
            ["openPage", "index.html", width, 800],
            ["evaluate", "fitsWidth", NO_OVERFLOW_SCRIPT],
            [
                "evaluate",
                "hasScrolledDown",
                "document.getElementById('grid-frame').scrollBy(0, 9999), document.getElementById('grid-frame').scrollTop > 0"
            ],
            ["click", "#studentPage button:last-child"],
            ["evaluate", "isFirstRowVisible", first_row_check],
            ["readText", "rows", "#grid tbody th"],
            ["evaluate", "hasFocus", "document.querySelector('#grid [tabindex]').focus(), true"],
            ["pressKeys", "ArrowDown", "End"],
            ["evaluate", "hasScrolledRight", "document.getElementById('grid-frame').scrollLeft > 0"],
            ["evaluate", "isHeadingVisible", heading_check],
            ["evaluate", "isLastCellVisible", focus_check],
            ["pressKeys", "Home", "ArrowRight", "ArrowRight"],
            ["evaluate", "isFirstCellVisible", focus_check],
            ["pressKeys", "Enter"],
            [
                "evaluate",
                "dialogFitsWidth",
                "document.querySelector('dialog[open]').scrollWidth <= document.querySelector('dialog').clientWidth"
            ],
        ]),
    );
    assert_contains(get_first_text(&observations["rows"]), "s051");
    for (name, value) in observations.as_object().unwrap() {
        assert_ne!(value, false, "{name} at {width} px");
    }
}

fn check_printing(course: &Course) {
    let observations = run_browser_steps(
        course,
        json!([
            ["openPage", "index.html", 720, 1000],
            ["printToPdf", course.get_path("class.pdf")],
            ["emulateMedia", "print"],
            [
                "evaluate",
                "cellCount",
                "[...document.querySelectorAll('td.square')].filter((cell) => cell.offsetParent).length"
            ],
            ["evaluate", "fitsWidth", NO_OVERFLOW_SCRIPT],
        ]),
    );
    assert_eq!([&observations["cellCount"], &observations["fitsWidth"]], [&json!(300 * 40), &json!(true)]);
}

fn check_mobile_feedback(course: &Course) {
    let observations = run_browser_steps(
        course,
        json!([
            ["openPage", "feedback/s001.html", 390, 844],
            ["evaluate", "isFirstFixVisible", build_visibility_check("#priorities li")],
            ["evaluate", "screenCount", "Math.ceil(document.documentElement.scrollHeight / innerHeight)"],
            [
                "evaluate",
                "fitsWidth",
                format!(
                    "document.querySelectorAll('details').forEach((details) => details.open = true), {NO_OVERFLOW_SCRIPT}"
                )
            ],
        ]),
    );
    assert_eq!([&observations["isFirstFixVisible"], &observations["fitsWidth"]], [true, true]);
    assert!(observations["screenCount"].as_u64().unwrap() <= 4, "{observations}");
}
