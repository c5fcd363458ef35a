//! The teacher's formats, validated with independent parsers.

use kata_grader::results::Results;
use serde_json::{Value, json};

use crate::common::{Course, build_python_command};
use crate::{CORRECT_SOLUTION, assert_contains, create_course, create_course_with_mixed_verdicts, list_file_names};

const VERSION_1_RESULTS: &str = include_str!("fixtures/results-v1.json");
pub const INJECTION_PAYLOADS: [&str; 5] =
    ["../x", "</script><script>alert(1)</script>", "=1+1", "a\"b,\u{1b}[2J\n", "é\u{ffff}&amp;"];

/// A report in which each injection payload is a student's id and name, and all of them are returned and printed.
pub fn create_injection_report() -> Course {
    let course = create_course();
    let text = json!(INJECTION_PAYLOADS.concat());
    course.write_file(
        "cases/double.yaml",
        "function: double\ncases:\n  - {name: '<b>=1+1]]>', args: [1], expected: 2}\n",
    );
    let mut metadata = String::new();
    for (index, id) in INJECTION_PAYLOADS.iter().enumerate() {
        let id = json!(format!("{id}.")).to_string().replace('\u{ffff}', "\\uffff");
        metadata += &format!("s{index}:\n  :submitters:\n  - :sid: {id}\n    :name: {id}\n");
        course.write_file(
            &format!("solutions/s{index}/<i>.py"),
            format!("def double(n):\n    print({text})\n    return {text}\n"),
        );
    }
    course.write_file("solutions/submission_metadata.yml", metadata);
    let run = course.run_kata(&["grade", "--out", "report"]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert!(!run.stdout.contains(['\u{1b}', '\u{ffff}']), "{}", run.stdout);
    course
}

/// Evaluates the Python `expression` with the variable `path` set to `file`.
fn evaluate_python(course: &Course, file: &str, expression: &str) -> Value {
    let script = format!(
        "import csv, json, sys, xml.etree.ElementTree as xml; path = sys.argv[1]; print(json.dumps({expression}))"
    );
    let output = build_python_command().args(["-Xutf8", "-c", &script]).arg(course.get_path(file)).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn injection_payloads_are_escaped_in_every_format() {
    let course = create_injection_report();
    let ids = evaluate_python(&course, "report/results.json", "[s['id'] for s in json.load(open(path))['students']]");
    assert_eq!(ids, json!(INJECTION_PAYLOADS.map(|id| format!("{id}."))));

    let mut escaped_ids =
        ["../x.", "</script><script>alert(1)</script>.", "=1+1.", "a\"b,\\u{1b}[2J\\n.", "é\\u{ffff}&amp;."];
    assert_eq!(
        evaluate_python(&course, "report/junit.xml", "[s.get('name') for s in xml.parse(path).getroot()]"),
        json!(escaped_ids)
    );
    let failure = evaluate_python(
        &course,
        "report/junit.xml",
        "xml.parse(path).find('.//testcase[@name=\"<b>=1+1]]>\"]/failure').text",
    );
    assert_contains(failure.as_str().unwrap(), INJECTION_PAYLOADS[1]);

    escaped_ids[2] = "'=1+1.";
    let rows = evaluate_python(
        &course,
        "report/grades.csv",
        "[[r['student'], r['name']] for r in csv.DictReader(open(path))]",
    );
    assert_eq!(rows, json!(escaped_ids.map(|text| [text, text])));

    let files = list_file_names(&course, "report/feedback");
    assert_eq!(files.len(), 2 * INJECTION_PAYLOADS.len());
    assert!(files.contains(&"%2E.%2Fx..txt".to_owned()), "{files:?}");
    for page in files.iter().map(|name| format!("report/feedback/{name}")).chain(["report/index.html".to_owned()]) {
        let text = course.read_file(&page);
        assert!(!text.contains(['\u{1b}', '\u{ffff}']), "{page}");
        assert!(page.ends_with(".txt") || !text.contains("<script>alert") && !text.contains("<b>=1"), "{page}");
    }
}

#[test]
fn maximum_length_ids_get_distinct_feedback_files() {
    let course = create_course();
    for suffix in ["a", "b"] {
        course.write_file(&format!("solutions/{}{suffix}/kata.py", "é".repeat(127)), CORRECT_SOLUTION);
    }
    assert_eq!(course.run_kata(&["grade", "--out", "report"]).status, 0);
    assert_eq!(list_file_names(&course, "report/feedback").len(), 4);
}

#[test]
fn junit_counts_ungraded_cases_as_errors() {
    let course = create_course_with_mixed_verdicts();
    course.write_file("junit.xml", course.run_kata(&["grade", "--format", "junit"]).stdout);
    let count_expression = "[[e.get('tests'), e.get('failures'), e.get('errors'), len(e.findall('.//failure')), len(e.findall('.//error'))] \
                  for e in xml.parse(path).iter() if e.tag.startswith('testsuite')]";
    let expected = json!([["9", "2", "3", 2, 3], ["3", "0", "0", 0, 0], ["3", "2", "0", 2, 0], ["3", "0", "3", 0, 3]]);
    assert_eq!(evaluate_python(&course, "junit.xml", count_expression), expected);
}

#[test]
fn a_version_1_report_migrates_losslessly() {
    let course = Course::new();
    course.write_file("old.json", VERSION_1_RESULTS);
    let run = course.run_kata(&["merge", "old.json", "--format", "json", "--out", "report"]);
    let mut expected: Value = serde_json::from_str(VERSION_1_RESULTS).unwrap();
    let source = expected["students"][0]["katas"][0].as_object_mut().unwrap().remove("source").unwrap();
    expected["students"][0]["sources"] = json!({"kata.py": source});
    expected["version"] = json!(2);
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap(), expected);
    let [migrated_results, original_results] =
        [&run.stdout, VERSION_1_RESULTS].map(|text| serde_json::from_str::<Results>(text).unwrap());
    assert_eq!(migrated_results, original_results);
    assert_eq!(migrated_results.students[0].katas[0].source.as_deref(), source.as_str());
    let expected_grades = "student,double,total,max,name,late\n4101,0.6667,0.6667,2,Student One,true\n4102,,,2,,\n";
    assert_eq!(course.read_file("report/grades.csv"), expected_grades);

    course.write_file("new.json", VERSION_1_RESULTS.replace("\"version\": 1", "\"version\": 3"));
    assert_contains(&course.run_kata(&["merge", "new.json"]).stderr, "new.json: the report has format version 3");
}

#[test]
fn a_version_2_report_round_trips() {
    let text = include_str!("fixtures/results-v2.json");
    let run = Course::with_files(&[("stored.json", text)]).run_kata(&["merge", "stored.json", "--format", "json"]);
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap(), serde_json::from_str::<Value>(text).unwrap());
}
