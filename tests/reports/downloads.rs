//! Each platform's submission archive, and the expected rows of `grades.csv`.

use crate::{CORRECT_SOLUTION, INCORRECT_SOLUTION, assert_contains, build_zip, create_course};

const IMPORTING_SOLUTION: &[u8] = b"from helper import twice\ndef double(n):\n    return twice(n)\n";
const HELPER_MODULE: &[u8] = b"def twice(n):\n    return 2 * n\n";

/// Grades the entries as a zip and as its unpacked directory, checks the rows, and returns the attention list.
#[track_caller]
fn grade_download(entries: &[(&str, &[u8])], expected_rows: &str) -> String {
    let course = create_course();
    course.write_file("submissions.zip", build_zip(entries));
    for (name, bytes) in entries {
        course.write_file(&format!("unpacked/{name}"), bytes);
    }
    let [zip_run, directory_run] =
        ["submissions.zip", "unpacked"].map(|path| course.run_kata(&["grade", "--solutions", path, "--format", "csv"]));
    assert_eq!(
        (zip_run.status, zip_run.stdout.as_str()),
        (if expected_rows.contains(",,,3") { 3 } else { 0 }, expected_rows),
        "{}",
        zip_run.stderr
    );
    assert_eq!((&directory_run.stdout, &directory_run.stderr), (&zip_run.stdout, &zip_run.stderr));
    zip_run.stderr
}

#[test]
fn a_canvas_download_gives_the_expected_rows() {
    let attention_text = grade_download(
        &[
            ("onestudent_4101_880123_kata.py", IMPORTING_SOLUTION),
            ("onestudent_4101_880124_helper-1.py", HELPER_MODULE),
            ("onestudent_LATE_4102_880177_kata-1.py", INCORRECT_SOLUTION.as_bytes()),
            ("threestudent_4103_text.html", b"<p>n * 2</p>"),
            (
                "fóur_student_4104_880180_work.zip",
                &build_zip(&[("work/kata.py", IMPORTING_SOLUTION), ("work/helper.py", HELPER_MODULE)]),
            ),
            ("fivestudent_4105_880181_kata.pdf", b"%PDF"),
            ("team_1_4106_880182_kata.py", CORRECT_SOLUTION.as_bytes()),
            ("by-mail.py", CORRECT_SOLUTION.as_bytes()),
        ],
        "student,double,total,max,name,late\n\
         4101,3,3,3,onestudent,false\n\
         4102,1,1,3,onestudent,true\n\
         4103,,,3,threestudent,false\n\
         4104,3,3,3,fóur_student,false\n\
         4105,,,3,fivestudent,false\n\
         4106,3,3,3,team_1,false\n\
         by-mail,3,3,3,,\n",
    );
    assert_contains(&attention_text, "4103 (double): submitted inline text");
    assert_contains(
        &attention_text,
        "4105 (double): submitted no source code that kata can run, only a PDF (`kata.pdf`)",
    );
    assert_contains(&attention_text, "`by-mail` does not match Canvas's file name format");
}

#[test]
fn the_file_setting_matches_with_or_without_a_canvas_suffix() {
    let course = create_course();
    course.write_file("cases/double.yaml", format!("file: lab-1.py{}", crate::DOUBLE_KATA));
    course.write_file("solutions/one_1_10_lab-1.py", CORRECT_SOLUTION);
    course.write_file("solutions/two_2_11_lab-1-1.py", CORRECT_SOLUTION);
    let expected_rows = "student,double,total,max,name,late\n1,3,3,3,one,false\n2,3,3,3,two,false\n";
    assert_eq!(course.run_kata(&["grade", "--format", "csv"]).stdout, expected_rows);
}

#[test]
fn a_moodle_download_gives_the_expected_rows() {
    let attention_text = grade_download(
        &[
            ("Student One_5501_assignsubmission_file/kata.py", CORRECT_SOLUTION.as_bytes()),
            ("Student One_5502_assignsubmission_file_/kata.py", INCORRECT_SOLUTION.as_bytes()),
            ("Student Three_5503_assignsubmission_file_kata.py", IMPORTING_SOLUTION),
            ("Student Three_5503_assignsubmission_file_helper.py", HELPER_MODULE),
            ("Participant_5504_assignsubmission_onlinetext/onlinetext.html", b"<p>n * 2</p>"),
        ],
        "student,double,total,max,name\n\
         5501,3,3,3,Student One\n\
         5502,1,1,3,Student One\n\
         5503,3,3,3,Student Three\n\
         5504,,,3,Participant\n",
    );
    assert_contains(&attention_text, "5504 (double): submitted inline text");
}

#[test]
fn a_blackboard_download_gives_the_expected_rows() {
    let attention_text = grade_download(
        &[
            ("Kata_1_s_one_attempt_2026-03-01-09-00-00.txt", b"Name: Student One (s_one)\r\n"),
            ("Kata_1_s_one_attempt_2026-03-01-09-00-00_old.py", INCORRECT_SOLUTION.as_bytes()),
            ("Kata_1_s_one_attempt_2026-03-02-14-05-09.txt", b"Name: Student One (s_one)\r\n"),
            ("Kata_1_s_one_attempt_2026-03-02-14-05-09_kata.py", IMPORTING_SOLUTION),
            ("Kata_1_s_one_attempt_2026-03-02-14-05-09_helper.py", HELPER_MODULE),
            ("Kata_1_s_two_attempt_2026-03-02-14-06-00_kata.py", INCORRECT_SOLUTION.as_bytes()),
            ("Kata_1_s_typed_attempt_2026-03-02-14-07-00.txt", b"Name: Student (Tee) Three (s_typed)\n"),
        ],
        "student,double,total,max,name\ns_one,3,3,3,Student One\ns_two,1,1,3,\ns_typed,,,3,Student (Tee) Three\n",
    );
    assert_contains(&attention_text, "s_one: submitted 2 attempts; only the newest (2026-03-02 14:05:09) was graded");
    assert_contains(&attention_text, "s_typed (double): the attempt has only a receipt");
}

#[test]
fn a_brightspace_download_gives_the_expected_rows() {
    grade_download(
        &[
            ("index.html", b"<html>"),
            ("31007-88214 - Student One-Two - Mar 2, 2026 1205 PM/kata.py", INCORRECT_SOLUTION.as_bytes()),
            ("31007-88214 - Student One-Two - Mar 2, 2026 205 PM/kata.py", CORRECT_SOLUTION.as_bytes()),
            ("31008-88214 - Student Three - Mar 31, 2026 11_59 PM/kata.py", CORRECT_SOLUTION.as_bytes()),
            ("31008-88214 - Student Three - Apr 1, 2026 12:01 AM/kata.py", INCORRECT_SOLUTION.as_bytes()),
        ],
        "student,double,total,max,name\n31007-88214,3,3,3,Student One-Two\n31008-88214,1,1,3,Student Three\n",
    );
}

#[test]
fn a_gradescope_download_gives_the_expected_rows() {
    let metadata = "---
submission_9001:
  :submitters:
  - {':name': Student One, ':sid': 7001, ':email': one@example.edu}
  - :name: Student Two
    :sid: '007'
    :email: two@example.edu
  :created_at: 2026-03-02 14:05:09.000000000 Z
  :results: {output: !binary 'AAAA'}
submission_9002:
  :submitters:
  - :name: Student Three
    :sid:
    :email: three@example.edu
";
    grade_download(
        &[
            ("assignment_123_export/submission_metadata.yml", metadata.as_bytes()),
            ("assignment_123_export/submission_9001/kata.py", CORRECT_SOLUTION.as_bytes()),
            ("assignment_123_export/submission_9002/kata.py", INCORRECT_SOLUTION.as_bytes()),
        ],
        "student,double,total,max,name\n\
         007,3,3,3,Student Two\n\
         7001,3,3,3,Student One\n\
         three@example.edu,1,1,3,Student Three\n",
    );
}

#[test]
fn a_rejected_submission_is_ungraded_and_others_are_graded() {
    let course = create_course();
    course.write_file(
        "class.zip",
        build_zip(&[("week/a/kata.py", CORRECT_SOLUTION.as_bytes()), ("week/b/../../../x.py", b"")]),
    );
    let run = course.run_kata(&["grade", "--solutions", "class.zip", "--format", "csv"]);
    assert_eq!((run.status, run.stdout.as_str()), (3, "student,double,total,max\na,3,3,3\nb,,,3\n"));
    assert_contains(&run.stderr, "has a path outside the submission");
}

#[test]
fn an_invalid_archive_error_includes_its_path() {
    let course = create_course();
    course.write_file("class.zip", "<html>Please log in</html>");
    let run = course.run_kata(&["grade", "--solutions", "class.zip"]);
    assert_eq!(run.status, 2);
    assert_contains(&run.stderr, "class.zip: the solutions must be a directory, a zip or a tar archive");
}
