//! Writing, replacing and locking the `--out` directory.

use crate::{INCORRECT_SOLUTION, assert_contains, create_course_with_mixed_verdicts, list_file_names};

const GRADE_ARGUMENTS: [&str; 3] = ["grade", "--out", "report"];

#[test]
fn a_rerun_removes_stale_feedback_and_preserves_user_files() {
    let course = create_course_with_mixed_verdicts();
    course.write_file("export.csv", "Student,ID,Kata (1)\nOne,student-01,\n");
    course.run_kata(&["grade", "--out", "report", "--gradebook", "export.csv"]);
    course.write_file("report/notes.txt", "mine");
    course.write_file("report/feedback/letter.txt", "mine");
    std::fs::remove_dir_all(course.get_path("solutions/student-03")).unwrap();

    assert_eq!(course.run_kata(&GRADE_ARGUMENTS).status, 0);
    let expected_top_level_names =
        [".kata-report", "feedback", "grades.csv", "index.html", "junit.xml", "notes.txt", "results.json"];
    assert_eq!(list_file_names(&course, "report"), expected_top_level_names);
    let expected_feedback_names =
        ["letter.txt", "student-01.html", "student-01.txt", "student-02.html", "student-02.txt"];
    assert_eq!(list_file_names(&course, "report/feedback"), expected_feedback_names);
}

#[test]
fn a_write_failure_preserves_the_previous_report_and_prints_results() {
    let course = create_course_with_mixed_verdicts();
    course.run_kata(&GRADE_ARGUMENTS);
    let read_report = || {
        ["results.json", "grades.csv", "feedback/student-01.txt"]
            .map(|name| course.read_file(&format!("report/{name}")))
    };
    let original_report = read_report();
    course.write_file("solutions/student-01.py", INCORRECT_SOLUTION);
    course.write_file("solutions/student-04.py", INCORRECT_SOLUTION);
    course.write_file("report/feedback/student-04.txt", "written by the teacher");

    let run = course.run_kata(&GRADE_ARGUMENTS);
    assert_eq!(run.status, 2);
    assert_contains(&run.stderr, "student-04.txt: the path is not in the report's manifest");
    assert_contains(&run.stdout, "student-04");
    assert_eq!(read_report(), original_report);
    assert_eq!(course.read_file("report/feedback/student-04.txt"), "written by the teacher");
    assert!(!course.get_path("report/.kata-draft").exists());
}

#[test]
fn the_draft_directory_of_a_killed_run_is_removed() {
    let course = create_course_with_mixed_verdicts();
    course.write_file("report/.kata-draft/results.json", "{\"half");
    course.run_kata(&GRADE_ARGUMENTS);
    assert_eq!(course.read_file("report/results.json"), course.run_kata(&["grade", "--format", "json"]).stdout);
    assert!(!course.get_path("report/.kata-draft").exists());
}

#[test]
fn a_file_name_conflict_aborts_before_grading() {
    let course = create_course_with_mixed_verdicts();
    course.write_file("report/grades.csv", "last term");
    let run = course.run_kata(&GRADE_ARGUMENTS);
    assert_eq!((run.status, run.stdout.as_str()), (2, ""));
    assert_eq!(course.read_file("report/grades.csv"), "last term");
}

#[test]
fn a_partial_run_does_not_overwrite_a_full_report() {
    let course = create_course_with_mixed_verdicts();
    assert_eq!(course.run_kata(&["grade", "--out", "report", "--student", "student-01"]).status, 0);
    assert_eq!(course.run_kata(&GRADE_ARGUMENTS).status, 3);
    let original_results = course.read_file("report/results.json");
    course.write_file("one.json", course.run_kata(&["grade", "--student", "student-01", "--format", "json"]).stdout);
    for partial_arguments in [
        &["grade", "--student", "student-01"][..],
        &["grade", "--shard", "1/2"],
        &["grade", "--submission", "solutions/student-03"],
        &["merge", "one.json"],
    ] {
        let run = course.run_kata(&[partial_arguments, &["--out", "report"]].concat());
        assert_eq!(run.status, 2, "{partial_arguments:?}");
        assert_contains(&run.stderr, "contains a full report");
    }
    assert_eq!(course.read_file("report/results.json"), original_results);
}

#[test]
fn a_locked_output_directory_is_rejected() {
    let course = create_course_with_mixed_verdicts();
    course.write_file("report/notes.txt", "");
    let directory_lock = std::fs::File::open(course.get_path("report")).unwrap();
    directory_lock.lock().unwrap();
    assert_contains(&course.run_kata(&GRADE_ARGUMENTS).stderr, "locked by another kata process");
}

#[test]
fn an_edited_file_is_backed_up_with_a_warning() {
    let course = create_course_with_mixed_verdicts();
    course.write_file("export.csv", "Student,ID,Kata (1)\nOne,student-01,\n");
    let gradebook_arguments = [&GRADE_ARGUMENTS[..], &["--gradebook", "export.csv"]].concat();
    course.run_kata(&gradebook_arguments);
    let feedback = course.read_file("report/feedback/student-01.txt");
    course.write_file("report/gradebook.csv", "first edit").write_file("report/feedback/student-01.txt", "Well done.");

    let run = course.run_kata(&gradebook_arguments);
    assert_contains(
        &run.stderr,
        "report/gradebook.csv had been edited; the edited version was saved as report/edited/gradebook.csv",
    );
    assert_eq!(course.read_file("report/edited/feedback/student-01.txt"), "Well done.");
    assert_eq!(course.read_file("report/feedback/student-01.txt"), feedback);

    // A run without --gradebook removes the stale file, but keeps a backup of the edited version.
    course.write_file("report/gradebook.csv", "second edit").run_kata(&GRADE_ARGUMENTS);
    assert!(!course.run_kata(&GRADE_ARGUMENTS).stderr.contains("edited"));
    assert_eq!(list_file_names(&course, "report/edited"), ["feedback", "gradebook.2.csv", "gradebook.csv"]);
    assert_eq!(
        ["csv", "2.csv"].map(|suffix| course.read_file(&format!("report/edited/gradebook.{suffix}"))),
        ["first edit", "second edit"]
    );
}

#[test]
fn a_differing_file_without_a_recorded_hash_is_backed_up() {
    let course = create_course_with_mixed_verdicts();
    course
        .write_file("report/.kata-report", r#"{"whole_class": true, "files": ["grades.csv"]}"#)
        .write_file("report/grades.csv", "old");
    assert_contains(&course.run_kata(&GRADE_ARGUMENTS).stderr, "has no checksums to detect edits");
    assert_eq!(course.read_file("report/edited/grades.csv"), "old");
}
