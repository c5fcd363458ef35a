//! Filling in each platform's gradebook.

use crate::common::Course;
use crate::{CORRECT_SOLUTION, INCORRECT_SOLUTION, assert_contains, build_zip, create_course};

const CANVAS_GRADEBOOK: &str = include_str!("fixtures/canvas.csv");
const MOODLE_WORKSHEET: &str = include_str!("fixtures/moodle.csv");

/// 4101 and 4103 have 3 of 3, 4102 and 4199 have 1, and 4104 is ungraded.
fn create_graded_course() -> Course {
    let course = create_course();
    let (correct_source, incorrect_source) = (CORRECT_SOLUTION.as_bytes(), INCORRECT_SOLUTION.as_bytes());
    let entries = [
        ("one_4101_1_kata.py", correct_source),
        ("two_4102_2_kata.py", incorrect_source),
        ("three_4103_3_kata.py", correct_source),
        ("four_4104_4_kata.zip", b"damaged"),
        ("guest_4199_5_kata.py", incorrect_source),
    ];
    course.write_file("submissions.zip", build_zip(&entries));
    course.write_file(
        "all.json",
        course.run_kata(&["grade", "--solutions", "submissions.zip", "--format", "json"]).stdout,
    );
    course
}

/// The filled gradebook and the notes about it, or the error.
fn fill_gradebook(course: &Course, gradebook: impl AsRef<[u8]>, options: &[&str]) -> Result<(Vec<u8>, String), String> {
    course.write_file("export.csv", gradebook);
    let run =
        course.run_kata(&[&["merge", "all.json", "--gradebook", "export.csv", "--out", "report"], options].concat());
    if run.status == 2 {
        Err(run.stderr)
    } else {
        Ok((std::fs::read(course.get_path("report/gradebook.csv")).unwrap(), run.stderr))
    }
}

fn fill_to_string(course: &Course, gradebook: &str, options: &[&str]) -> String {
    String::from_utf8(fill_gradebook(course, gradebook, options).unwrap().0).unwrap()
}

fn build_expected_canvas_gradebook() -> String {
    CANVAS_GRADEBOOK.replace("A,8.50,", "A,10.00,").replace("login2,A,,", "login2,A,3.33,")
}

#[test]
fn grade_fills_a_canvas_gradebook_and_reports_skipped_rows() {
    let course = create_graded_course();
    course.write_file("export.csv", CANVAS_GRADEBOOK);
    let run =
        course.run_kata(&["grade", "--solutions", "submissions.zip", "--gradebook", "export.csv", "--out", "report"]);
    assert_eq!(run.status, 3);
    assert_eq!(course.read_file("report/gradebook.csv"), build_expected_canvas_gradebook());
    assert_eq!(course.read_file("export.csv"), CANVAS_GRADEBOOK);
    let notes: Vec<_> = run.stderr.lines().filter_map(|line| line.strip_prefix("gradebook: ")).collect();
    let expected = [
        "2 grades in `Kata 1 (7315)`, matched on `ID`, out of 10",
        "4101 (One, Student) changed from 8.50 to 10.00",
        "4103 (Three, Student) is excused; the row is unchanged",
        "4104 (Four, Student) is ungraded; the row is unchanged",
        "4105 (Five, Student) is in the gradebook but has no submission in the download; the row is unchanged",
        "4199 (guest) submitted work but matches no row of the gradebook",
        "a Canvas download names only one member of a group; a roster with a `group` column assigns the grade to the other members",
    ];
    assert_eq!(notes, expected);
    assert_contains(&course.read_file("report/index.html"), expected[1]);
}

#[test]
fn a_gradebook_preserves_its_encoding_and_csv_dialect() {
    let course = create_graded_course();
    let encoders: [fn(&str) -> Vec<u8>; 8] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace(',', ";").replace('.', ",").into(),
        |text| text.replace(',', "\t").trim_end_matches('\n').into(),
        |text| format!("Grades of week 1\n\n{}", text.replace('\n', "\n,,,,,,\n")).into(),
        |text| text.replace("Student,ID", "STUDENT, id ").replace("Points Possible", "Mögliche Punkte").into(),
        |text| text.replace("4101", "4101.0").into(),
        |text| format!("\u{feff}{}", text.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|c| u8::try_from(c).expect("Latin-1")).collect(),
    ];
    for (index, encoder) in encoders.iter().enumerate() {
        assert_eq!(
            fill_gradebook(&course, encoder(CANVAS_GRADEBOOK), &[]).unwrap().0,
            encoder(&build_expected_canvas_gradebook()),
            "encoder {index}"
        );
    }
    let quoted_gradebook = "Student,ID,Kata (1)\nPoints Possible,,\"1.200,00\"\nTwo,4102\n";
    assert_eq!(fill_to_string(&course, quoted_gradebook, &[]), quoted_gradebook.replace("4102", "4102,\"400,00\""));
}

#[test]
fn a_moodle_worksheet_is_filled_in_any_locale() {
    let course = create_graded_course();
    let worksheet = MOODLE_WORKSHEET.replace("Feedback comments", "Other");
    let expected = worksheet.replace("grading\",,", "grading\",30.00,").replace("4.50", "10.00");
    assert_eq!(fill_to_string(&course, &worksheet, &[]), expected);

    let german_worksheet = "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Änderbar;Zuletzt geändert (Bewertung)\n\
                  Teilnehmer/in4101;Eins;Abgegeben;6,00;6,00;Ja;-\n\
                  Teilnehmer/in4102;Zwei;Abgegeben;6,00;6,00;Ja;-\n";
    assert_eq!(
        fill_to_string(&course, german_worksheet, &[]),
        german_worksheet.replace("Zwei;Abgegeben;6,00", "Zwei;Abgegeben;2,00")
    );
}

#[test]
fn multiple_assignments_require_the_column_flag() {
    let course = create_graded_course();
    let gradebook = "Student,ID,Kata 1 (7315),Kata 2 (7316),Total\nPoints Possible,,10,6,(read only)\nTwo,4102,9,,9\n";
    assert_contains(
        &fill_gradebook(&course, gradebook, &[]).unwrap_err(),
        "--column \"Kata 1 (7315)\"\n  --column \"Kata 2 (7316)\"\n",
    );
    assert_contains(
        &fill_gradebook(&course, gradebook, &["--column", "Total"]).unwrap_err(),
        "no grade column is named `Total`",
    );
    for column in ["Kata 2 (7316)", "kata 2", "7316"] {
        assert_eq!(fill_to_string(&course, gradebook, &["--column", column]), gradebook.replace("9,,9", "9,2.00,9"));
    }
}

#[test]
fn scores_are_unscaled_without_a_maximum_and_match_on_sis_id() {
    let (bytes, notes) =
        fill_gradebook(&create_graded_course(), "Student,ID,SIS User ID,Kata (1)\nOne,9,4101,\n", &[]).unwrap();
    assert_eq!(bytes, b"Student,ID,SIS User ID,Kata (1)\nOne,9,4101,3.00\n");
    assert_contains(&notes, "matched on `SIS User ID`, not scaled");
}

#[test]
fn an_ambiguous_gradebook_is_rejected_with_the_cause() {
    let course = create_graded_course();
    for (gradebook, cause) in [
        (CANVAS_GRADEBOOK.replace("10.00", "0.00"), "line 3: the maximum grade `0.00` would make every grade 0"),
        (CANVAS_GRADEBOOK.replace("10.00", "1.000"), "line 3: the maximum grade `1.000` is ambiguous"),
        (CANVAS_GRADEBOOK.replace("\"Twó, Student\"", "Twó, Student"), "line 5: 8 cells, but the header has 7"),
        (CANVAS_GRADEBOOK.replace("Five, Student\"", "Five, Student"), "line 8: a quoted cell is not closed"),
        (MOODLE_WORKSHEET.replace("Maximum Grade", "Scale").replace("30.00", "Good"), "graded in points"),
        ("name,grade\none,1\n".to_owned(), "not a known gradebook"),
        ("PK\u{3}\u{4}\0".to_owned(), "a workbook"),
    ] {
        assert_contains(&fill_gradebook(&course, gradebook, &[]).unwrap_err(), cause);
    }
    assert!(!course.get_path("report").exists());
}

/// Grades `entries` as a download, and writes the results in `all.json`.
fn grade_download(entries: &[(&str, &str)]) -> Course {
    let course = create_course();
    entries.iter().for_each(|(path, source)| _ = course.write_file(&format!("solutions/{path}"), source));
    course.write_file("all.json", course.run_kata(&["grade", "--format", "json"]).stdout);
    course
}

fn list_column_cells(bytes: &[u8], column: usize) -> Vec<String> {
    csv::Reader::from_reader(bytes).records().map(|record| record.unwrap()[column].to_owned()).collect()
}

#[test]
fn unassignable_canvas_cells_are_skipped_with_the_cause() {
    let gradebook = "Student,ID,Kata (1)\nOne,4101,N/A\n";
    let (bytes, notes) = fill_gradebook(&create_graded_course(), gradebook, &[]).unwrap();
    assert_eq!(bytes, gradebook.as_bytes());
    assert_contains(&notes, "4101 (One) has `N/A`");

    let (bytes, notes) =
        fill_gradebook(&grade_download(&[("anon_aB3xZ_880190_kata.py", CORRECT_SOLUTION)]), gradebook, &[]).unwrap();
    assert_eq!(bytes, gradebook.as_bytes());
    assert_contains(&notes, "the download is anonymous");
    assert!(!notes.contains("no submission"), "{notes}");
}

#[test]
fn a_moodle_team_grade_matches_by_group_not_participant_id() {
    let course = grade_download(&[
        ("Team A 1_5503_assignsubmission_file/kata.py", CORRECT_SOLUTION),
        ("Team B_7_assignsubmission_file/kata.py", INCORRECT_SOLUTION),
        ("Default group_assignsubmission_file/kata.py", "pass"),
    ]);
    let worksheet = "Identifier,Full name,Status,Group,Grade,Maximum Grade\n\
                     Participant 5501,Student One,Submitted,Team A_1,,3.00\n\
                     Participant 5502,Student Two,Submitted,Team A_1,,3.00\n\
                     Participant 5503,Student Three,Submitted,Team B,,3.00\n\
                     Participant 5504,Student Four,Submitted,Default group,,3.00\n\
                     Participant 7,Student Five,No submission,Team C,,3.00\n";
    let translated_worksheet = worksheet
        .replace("Identifier,Full name,Status,Group,Grade,Maximum Grade", "ID,Name,Status,Gruppe,Note,Bestnote");
    for worksheet in [worksheet, &translated_worksheet] {
        assert_eq!(
            list_column_cells(&fill_gradebook(&course, worksheet, &[]).unwrap().0, 4),
            ["3.00", "3.00", "1.00", "0.00", ""]
        );
    }
    let ungrouped_worksheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 5503,Student Three,,3.00\n";
    let (bytes, notes) = fill_gradebook(&course, ungrouped_worksheet, &[]).unwrap();
    assert_eq!(bytes, ungrouped_worksheet.as_bytes());
    assert_contains(&notes, "5503 (Team A 1) matches the id of 5503 (Student Three) but not the name");
}

#[test]
fn moodle_statuses_are_reported_and_the_late_penalty_applies() {
    let course = grade_download(&[
        ("Student One_1_assignsubmission_file/kata.py", CORRECT_SOLUTION),
        ("Student Two_2_assignsubmission_file/kata.py", CORRECT_SOLUTION),
        ("Participant_3_assignsubmission_file/kata.py", CORRECT_SOLUTION),
    ]);
    course.write_file("course.yaml", "late_penalty: 50%");
    let worksheet = "Identifier,Full name,Status,Grade,Maximum Grade\n\
                     Participant 1,Student One,Submitted for grading - 2 hours late,,3.00\n\
                     Participant 2,Student Two,Draft (not submitted),,3.00\n\
                     Participant 3,Student Three,Submitted for grading,,3.00\n";
    assert_eq!(list_column_cells(&fill_gradebook(&course, worksheet, &[]).unwrap().0, 3), ["1.50", "3.00", "3.00"]);
    // The statuses are stored with the results.
    let table = course.run_kata(&["merge", "report/results.json"]).stdout;
    for substring in [
        "1.5/3  late",
        "1: Moodle's worksheet gives the status \"Submitted for grading - 2 hours late\"",
        "2: Moodle's worksheet gives the status \"Draft",
    ] {
        assert_contains(&table, substring);
    }
}

#[test]
fn a_comment_is_appended_and_replaces_only_unedited_generated_text() {
    let course = create_graded_course();
    course.write_file("course.yaml", "students: {4102: {comment: '=1+1, <b>\"é\"</b>'}}");
    let filled_gradebook = fill_gradebook(&course, MOODLE_WORKSHEET, &[]).unwrap().0;
    let comments = list_column_cells(&filled_gradebook, 9);
    assert!(comments[0].starts_with("<p>Autograder: 3/3. [kata "), "{comments:?}");
    let expected = "See \"line 2\",\nthen line 3<p>Autograder: 1/3. =1+1, &#60;b&#62;&#34;&#233;&#34;&#60;/b&#62;. Not fully solved: double 1/3.";
    assert!(comments[1].starts_with(expected), "{comments:?}");
    assert_eq!(comments[2], "");
    assert_eq!(fill_gradebook(&course, &filled_gradebook, &[]).unwrap().0, filled_gradebook);

    course.write_file("course.yaml", "students: {4101: {score: 2}, 4102: {score: 2}}");
    let edited_gradebook = String::from_utf8(filled_gradebook).unwrap().replace("3/3.", "3/3. Well done!");
    let comments = list_column_cells(&fill_gradebook(&course, edited_gradebook, &[]).unwrap().0, 9);
    assert_contains(&comments[0], "Well done!");
    assert_contains(&comments[0], "<p>Autograder: 2/3. 3 to 2: the teacher set this total.");
    assert!(comments[1].starts_with("See \"line 2\",\nthen line 3<p>Autograder: 2/3."), "{comments:?}");
    assert_eq!(comments[1].matches("Autograder").count(), 1);
}

#[test]
fn blackboard_matches_on_the_username_and_gets_a_comment() {
    let course = grade_download(&[
        ("Kata 1_login1_attempt_2026-03-02-14-05-09_kata.py", CORRECT_SOLUTION),
        ("Kata 1_login2_attempt_2026-03-02-14-05-09_kata.py", INCORRECT_SOLUTION),
    ]);
    let gradebook = r#""Last Name","First Name","Username","Total [Total Pts: up to 9 Score] |1","Kata 1 [Total Pts: 9 Score] |409586","Feedback to Learner","Feedback Format"
"One","Student","Login1","","Needs Grading","",""
"Two","Student","login2","","","Mine.","PLAIN_TEXT"
"Three","Student","login3","","7.00","Mine too.","SMART_TEXT"
"#;
    let (bytes, notes) = fill_gradebook(&course, gradebook, &[]).unwrap();
    assert_eq!(list_column_cells(&bytes, 4), ["9.00", "3.00", "7.00"]);
    assert_eq!(list_column_cells(&bytes, 6), ["HTML", "PLAIN_TEXT", "SMART_TEXT"]);
    let comments = list_column_cells(&bytes, 5);
    assert!(comments[1].starts_with("Mine.\n\nAutograder: 1/3.") && comments[2] == "Mine too.", "{comments:?}");
    assert!(!notes.contains("changed from"), "{notes}");
}

#[test]
fn brightspace_matches_by_a_unique_name_or_through_the_roster() {
    let course = grade_download(&[
        ("31007-88214 - Student One - Mar 2, 2026 205 PM/kata.py", CORRECT_SOLUTION),
        ("31008-88214 - Student Twin - Mar 2, 2026 205 PM/kata.py", INCORRECT_SOLUTION),
    ]);
    let gradebook = "OrgDefinedId,Username,Last Name,First Name,Kata 1 Points Grade <Numeric MaxPoints:6 Weight:5>,End-of-Line Indicator\n\
                     #0401,#login1,One,Student,,#\n#0402,#login2,Twin,Student,,#\n#0403,#login3,Twin,Student,,#\n";
    let (bytes, notes) = fill_gradebook(&course, gradebook, &[]).unwrap();
    assert_eq!(list_column_cells(&bytes, 4), ["6.00", "", ""]);
    assert_contains(&notes, "0402 (Student Twin) has no unique match");

    course.write_file("course.yaml", "roster: roster.csv");
    course.write_file("roster.csv", "id,name,login\n0401,Student One,login1\n31008-88214,Student Twin,login3\n");
    assert_eq!(list_column_cells(&fill_gradebook(&course, gradebook, &[]).unwrap().0, 4), ["6.00", "", "2.00"]);
}

#[test]
fn a_status_applies_to_a_student_who_is_matched_through_the_roster() {
    let course = grade_download(&[("sone.py", CORRECT_SOLUTION)]);
    course.write_file("roster.csv", "id,name,login\n7,Student One,sone");
    course.write_file("course.yaml", "late_penalty: 50%\nroster: roster.csv");
    let worksheet = "Identifier,Full name,Status,Grade,Maximum Grade\n\
                     Participant 7,Student One,Submitted for grading - 2 hours late,,3.00\n";
    assert_eq!(list_column_cells(&fill_gradebook(&course, worksheet, &[]).unwrap().0, 3), ["1.50"]);
}
