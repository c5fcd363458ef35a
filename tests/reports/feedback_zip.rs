//! `feedback.zip`, in each platform's layout for upload.

use std::collections::BTreeMap;

use crate::common::Course;
use crate::{CORRECT_SOLUTION, INCORRECT_SOLUTION, assert_contains, build_zip, create_course, read_zip};

/// The archive's entries, and standard error.
fn grade_download(course: &Course, entries: &[(&str, &[u8])]) -> (BTreeMap<String, Vec<u8>>, String) {
    let run = course.write_file("download.zip", build_zip(entries)).run_kata(&[
        "grade",
        "--solutions",
        "download.zip",
        "--out",
        "report",
    ]);
    (read_zip(&std::fs::read(course.get_path("report/feedback.zip")).unwrap()), run.stderr)
}

#[test]
fn canvas_entries_keep_the_submitted_name_and_file_type() {
    let course = create_course();
    course.write_file(
        "course.yaml",
        r#"students: {4101: {comment: "coding: x\nraise SystemExit\rraise SystemExit \\"}}"#,
    );
    let (files, stderr) = grade_download(
        &course,
        &[
            ("one_4101_880120_a.txt", b"notes"),
            ("one_4101_880123_kata-1.py", INCORRECT_SOLUTION.as_bytes()),
            ("two_LATE_4102_880124_work.zip", &build_zip(&[("kata.py", CORRECT_SOLUTION.as_bytes())])),
            ("three_4103_text.html", b"typed"),
            ("four_4104_880125_work.pdf", b"%PDF"),
        ],
    );
    assert_eq!(files.keys().collect::<Vec<_>>(), ["one_4101_880123_kata-1.py", "two_LATE_4102_880124_work.zip"]);
    let annotated_source = String::from_utf8_lossy(&files["one_4101_880123_kata-1.py"]);
    let comments = annotated_source.strip_suffix(&format!("\n{INCORRECT_SOLUTION}")).unwrap();
    assert!(comments.split(['\n', '\r']).all(|line| line.is_empty() || line.starts_with('#')), "{comments}");
    assert_contains(comments, "# Score: 1/3");
    assert_eq!(
        read_zip(&files["two_LATE_4102_880124_work.zip"])["feedback.html"],
        course.read_file("report/feedback/4102.html").as_bytes()
    );
    for id in ["4103", "4104"] {
        assert_contains(&stderr, &format!("feedback.zip: {id} has no upload"));
    }
}

#[test]
fn moodle_and_brightspace_get_a_page_in_each_students_directory() {
    for (entry, id, directory) in [
        ("Student One_5501_assignsubmission_file/kata.py", "5501", "Student One_5501_assignsubmission_file"),
        ("Student One_5501_assignsubmission_file_/kata.py", "5501", "Student One_5501_assignsubmission_file_"),
        ("Student One_5501_assignsubmission_file_kata.py", "5501", "Student One_5501_assignsubmission_file_"),
        ("31007-88214 - Student One - Mar 2, 2026 205 PM/kata.py", "31007-88214", "31007-88214 - Student One"),
    ] {
        let course = create_course();
        let (files, _) = grade_download(&course, &[(entry, INCORRECT_SOLUTION.as_bytes())]);
        let page = course.read_file(&format!("report/feedback/{id}.html"));
        assert_eq!(files, BTreeMap::from([(format!("{directory}/feedback.html"), page.into_bytes())]));

        let original_archive = std::fs::read(course.get_path("report/feedback.zip")).unwrap();
        course.run_kata(&["merge", "report/results.json", "--out", "merged"]);
        assert_eq!(std::fs::read(course.get_path("merged/feedback.zip")).unwrap(), original_archive);
    }
}
