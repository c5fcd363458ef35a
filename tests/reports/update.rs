//! `kata grade --update`.

use crate::common::Course;
use crate::{CORRECT_SOLUTION, DOUBLE_KATA, INCORRECT_SOLUTION, assert_contains, create_course};

const HALF_KATA: &str = "function: half\ncases: [{args: [2], expected: 1}]";

/// Three students on two katas, graded into `report`.
fn create_graded_course() -> Course {
    let course = create_course();
    course.write_file("cases/half.yaml", HALF_KATA);
    course
        .write_file("solutions/a.py", CORRECT_SOLUTION)
        .write_file("solutions/b.py", INCORRECT_SOLUTION)
        .write_file("solutions/c.py", CORRECT_SOLUTION);
    course.run_kata(&["grade", "--out", "report"]);
    course
}

/// Runs `grade --update`, and returns its stdout after "Regraded ".
fn run_update(course: &Course, arguments: &[&str]) -> String {
    let run = course.run_kata(&[&["grade", "--out", "report", "--update"], arguments].concat());
    run.stdout.split_once("\nRegraded ").unwrap_or_else(|| panic!("{run:#?}")).1.to_owned()
}

#[track_caller]
fn assert_update(course: &Course, arguments: &[&str], expected: &str) {
    assert_eq!(run_update(course, arguments), expected);
    assert_eq!(course.read_file("report/results.json"), course.run_kata(&["grade", "--format", "json"]).stdout);
}

#[test]
fn only_changed_or_selected_solutions_are_regraded() {
    let course = create_graded_course();
    assert_update(&course, &[], "0 of 6 solutions; 0 scores changed.\n");
    assert_update(&course, &["--student", "a"], "2 of 6 solutions; 0 scores changed.\n");
    assert_update(&course, &["--student", "a", "--kata", "half"], "1 of 6 solutions; 0 scores changed.\n");
    assert_update(&course, &["--cases", "cases/half.yaml"], "3 of 6 solutions; 0 scores changed.\n");

    course.write_file("solutions/b.py", CORRECT_SOLUTION);
    assert_update(&course, &[], "2 of 6 solutions; 2 scores changed.\n  b double: 1/3 -> 3/3\n  b total: 1/4 -> 3/4\n");
    course.write_file("cases/double.yaml", DOUBLE_KATA.replace("Try", "Test"));
    assert_update(&course, &[], "3 of 6 solutions; 0 scores changed.\n");
    course.write_file("course.yaml", "defaults: {time_limit: 3}");
    assert_update(&course, &[], "6 of 6 solutions; 0 scores changed.\n");
    course.write_file("course.yaml", "students: {c: {score: 4}}\ndefaults:\n  time_limit: 3 # seconds");
    assert_update(&course, &[], "0 of 6 solutions; 1 score changed.\n  c total: 3/4 -> 4/4\n");

    course.write_file("solutions/d.pdf", "%PDF");
    assert_update(&course, &[], "2 of 8 solutions; 1 score changed.\n  d total: absent -> ungraded\n");
    assert_update(&course, &[], "2 of 8 solutions; 0 scores changed.\n");
    course.write_file(
        "report/results.json",
        course.read_file("report/results.json").replace("\"python\": \"", "\"python\": \"old "),
    );
    assert_update(&course, &[], "8 of 8 solutions; 0 scores changed.\n");
    assert_eq!(run_update(&course, &["--no-sandbox"]), "8 of 8 solutions; 0 scores changed.\n");
}

#[test]
fn a_removed_student_keeps_results_of_unchanged_katas() {
    let course = create_graded_course();
    course.write_file("resubmitted/b.py", CORRECT_SOLUTION);
    run_update(&course, &["--solutions", "resubmitted"]);
    assert_eq!(
        course.read_file("report/grades.csv"),
        "student,double,half,total,max\na,3,0,3,4\nb,3,0,3,4\nc,3,0,3,4\n"
    );
    assert_contains(&course.read_file("report/index.html"), "is no longer among the submissions");

    course.write_file("cases/half.yaml", HALF_KATA.replace("[2]", "[2.0]"));
    run_update(&course, &["--solutions", "resubmitted"]);
    assert_eq!(course.read_file("report/grades.csv"), "student,double,half,total,max\na,3,,,4\nb,3,0,3,4\nc,3,,,4\n");
    course.write_file("solutions/b.py", CORRECT_SOLUTION);
    run_update(&course, &[]);
    assert_eq!(course.read_file("report/results.json"), course.run_kata(&["grade", "--format", "json"]).stdout);
}

#[test]
fn an_update_preserves_the_kata_selection() {
    let course = create_graded_course();
    std::fs::remove_dir_all(course.get_path("report")).unwrap();
    assert_eq!(course.run_kata(&["grade", "--out", "report", "--kata", "double", "--update"]).status, 0);
    assert_eq!(run_update(&course, &[]), "0 of 3 solutions; 0 scores changed.\n");
    assert!(course.read_file("report/grades.csv").starts_with("student,double,total,max\n"));
}

#[test]
fn a_failed_or_killed_update_preserves_the_previous_report() {
    let course = create_graded_course();
    let read_report =
        || ["results.json", "grades.csv", "feedback/b.txt"].map(|name| course.read_file(&format!("report/{name}")));
    let original_report = read_report();
    course.write_file("cases/half.yaml", "function: [");
    assert_eq!(course.run_kata(&["grade", "--out", "report", "--update"]).status, 2);
    assert_eq!(read_report(), original_report);

    course
        .write_file("cases/half.yaml", HALF_KATA)
        .write_file("solutions/b.py", "import time\ndef double(n):\n    time.sleep(60)\n");
    let mut process = course.build_command(&["grade", "--out", "report", "--update"]).spawn().unwrap();
    let manifest_path = course.get_path("report/.kata-report");
    let get_modified_time = || manifest_path.metadata().unwrap().modified().unwrap();
    // The run rewrites the manifest once it holds the directory's lock.
    let initial_modified_time = get_modified_time();
    for _ in (0..200).take_while(|_| get_modified_time() == initial_modified_time) {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    process.kill().unwrap();
    process.wait().unwrap();
    assert_eq!(read_report(), original_report);
    course.write_file("solutions/b.py", INCORRECT_SOLUTION);
    assert_update(&course, &[], "0 of 6 solutions; 0 scores changed.\n");
}

#[test]
fn a_change_to_any_file_that_a_reference_can_read_regrades_its_kata() {
    let reference_source =
        "from factors import NAME\ndef double(n):\n    return n * int(open(NAME + str(1) + '.txt').read())\n";
    let course = Course::with_files(&[
        ("cases/double.yaml", "function: double\nreference: ../reference.py\ncases:\n  - args: [3]\n"),
        ("reference.py", reference_source),
        ("factors.py", "NAME = 'x'"),
        ("x1.txt", "3"),
        ("y1.txt", "4"),
        ("solutions/a.py", CORRECT_SOLUTION),
    ]);
    course.run_kata(&["grade", "--out", "report"]);
    course.write_file("x1.txt", "2");
    assert_update(&course, &[], "1 of 1 solution; 2 scores changed.\n  a double: 0/1 -> 1/1\n  a total: 0/1 -> 1/1\n");
    assert_update(&course, &[], "0 of 1 solution; 0 scores changed.\n");
    course.write_file("factors.py", "NAME = 'y'");
    assert_update(&course, &[], "1 of 1 solution; 2 scores changed.\n  a double: 1/1 -> 0/1\n  a total: 1/1 -> 0/1\n");

    course.write_file("solutions/b.py", CORRECT_SOLUTION).write_file("unrelated.txt", "");
    std::fs::remove_file(course.get_path("solutions/a.py")).unwrap();
    run_update(&course, &[]);
    assert_eq!(course.read_file("report/grades.csv"), "student,double,total,max\na,0,0,1\nb,0,0,1\n");
}
