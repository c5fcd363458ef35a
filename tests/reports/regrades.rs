//! A second download, and what goes back to the platform after it.

use crate::common::{CommandOutput, Course};
use crate::{CORRECT_SOLUTION, INCORRECT_SOLUTION, assert_contains, build_zip, create_course, read_zip};

const WORKSHEET_HEADER: &str = "Identifier,Full name,Group,Grade,Maximum Grade,Feedback comments\n";

/// Grades a zip of `files` into `report`.
fn grade_download(course: &Course, files: &[(&str, &str)], arguments: &[&str]) -> CommandOutput {
    let entries: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    course.write_file("download.zip", build_zip(&entries));
    course.run_kata(&[&["grade", "--solutions", "download.zip", "--out", "report"], arguments].concat())
}

fn list_archive_names(course: &Course) -> Vec<String> {
    read_zip(&std::fs::read(course.get_path("report/feedback.zip")).unwrap()).into_keys().collect()
}

#[test]
fn a_teammates_later_submission_replaces_the_earlier_one() {
    let course = create_course();
    course.write_file("course.yaml", "roster: roster.csv");
    course.write_file("roster.csv", "id,name,group\n4101,One,A\n4102,Two,A\n4103,Three,A\n4104,Four,B\n");
    let list_totals = || -> Vec<String> {
        let grades = course.read_file("report/grades.csv");
        grades.lines().skip(1).map(|line| line.split(',').take(2).collect::<Vec<_>>().join(" ")).collect()
    };
    let other_team = ("four_4104_880100_double.py", INCORRECT_SOLUTION);
    grade_download(&course, &[("one_4101_880101_double.py", INCORRECT_SOLUTION), other_team], &[]);
    assert_eq!(list_totals(), ["4101 1", "4102 1", "4103 1", "4104 1"]);

    let second_download = [("two_4102_880102_double.py", CORRECT_SOLUTION), other_team];
    grade_download(&course, &second_download, &["--update"]);
    assert_eq!(list_totals(), ["4101 3", "4102 3", "4103 3", "4104 1"]);
    let fresh_run = course.run_kata(&["grade", "--solutions", "download.zip", "--format", "json"]);
    assert_eq!(course.read_file("report/results.json"), fresh_run.stdout);

    // A team that is absent from the download keeps its grade.
    grade_download(&course, &[("four_4104_880103_double.py", CORRECT_SOLUTION)], &["--update"]);
    assert_eq!(list_totals(), ["4101 3", "4102 3", "4103 3", "4104 3"]);
}

#[test]
fn an_override_below_what_a_resubmission_earns_is_listed() {
    let course = create_course();
    course.write_file("course.yaml", "students: {a: {katas: {double: {score: 2}}}, b: {score: 2}}");
    let run = grade_download(&course, &[("a.py", INCORRECT_SOLUTION), ("b.py", INCORRECT_SOLUTION)], &[]);
    assert!(!run.stdout.contains("Needs your attention"), "{}", run.stdout);
    let run = grade_download(&course, &[("a.py", CORRECT_SOLUTION), ("b.py", CORRECT_SOLUTION)], &["--update"]);
    assert_contains(&run.stdout, "gives `a` 2 for `double`, but the current submission earns 3");
    assert_contains(&run.stdout, "gives `b` a total of 2, but the current submission earns 3");
}

#[test]
fn an_update_recognises_a_known_student_at_any_depth() {
    let course = create_course();
    for resubmission in [
        &[("a/dbl.py", CORRECT_SOLUTION), ("a/util.py", "")][..],
        &[("a/src/dbl.py", CORRECT_SOLUTION)],
        &[("a/lab_1_2_dbl.py", CORRECT_SOLUTION)],
        &[("week/late/a.py", CORRECT_SOLUTION)],
    ] {
        grade_download(&course, &[("a/dbl.py", INCORRECT_SOLUTION), ("b/dbl.py", INCORRECT_SOLUTION)], &[]);
        grade_download(&course, resubmission, &["--update"]);
        let expected = "student,double,total,max\na,3,3,3\nb,1,1,3\n";
        assert_eq!(course.read_file("report/grades.csv"), expected, "{resubmission:?}");
    }
}

#[test]
fn a_summary_is_replaced_after_moodle_exports_it_as_plain_text() {
    let course = create_course();
    course.write_file("course.yaml", "students: {5501: {comment: 'Très  bien & <b> l''été &amp;'}}");
    let grade_with_worksheet = |worksheet: &str, solution| {
        course.write_file("worksheet.csv", worksheet);
        let files = [("One_5501_assignsubmission_file/double.py", solution)];
        grade_download(&course, &files, &["--gradebook", "worksheet.csv"]);
        course.read_file("report/gradebook.csv")
    };
    let uploaded_worksheet =
        grade_with_worksheet(&format!("{WORKSHEET_HEADER}Participant 5501,One,,,3,Seen.\n"), INCORRECT_SOLUTION);
    let accents = [("<p>", ""), ("</p>", ""), ("&#232;", "è"), ("&#233;", "é"), ("&#39;", "'")];
    for markup in [["<", ">", "&"], ["&lt;", "&gt;", "&amp;"]] {
        let replacements = accents.into_iter().chain(["&#60;", "&#62;", "&#38;"].into_iter().zip(markup));
        let exported_worksheet =
            replacements.fold(uploaded_worksheet.clone(), |text, (old, new)| text.replace(old, new));
        let worksheet = grade_with_worksheet(&exported_worksheet, CORRECT_SOLUTION);
        assert_eq!(worksheet.matches("Autograder:").count(), 1, "{worksheet}");
        assert_contains(&worksheet, "Seen.Autograder: 3/3.");
        let worksheet = grade_with_worksheet(&exported_worksheet.replace("bien", "mal"), CORRECT_SOLUTION);
        assert_contains(&worksheet, "Très mal");
    }
}

#[test]
fn no_canvas_entry_looks_like_a_linked_answer() {
    let course = create_course();
    let names = ["one_4101_880101_linkedlist.py", "two_4102_880102_my_links.py", "three_4103_880103_linked_list.py"];
    grade_download(&course, &names.map(|name| (name, CORRECT_SOLUTION)), &[]);
    let expected = ["one_4101_880101_feedback-linkedlist.py", names[2], "two_4102_880102_my_feedback-links.py"];
    assert_eq!(list_archive_names(&course), expected);
}

#[test]
fn moodle_team_feedback_is_addressed_to_participants_or_left_out() {
    let course = create_course();
    let files = [
        ("Team A_17_assignsubmission_file/double.py", CORRECT_SOLUTION),
        ("Team B_18_assignsubmission_file/double.py", CORRECT_SOLUTION),
        ("Default group_assignsubmission_file/double.py", INCORRECT_SOLUTION),
    ];
    let rows = "Participant 1,One_A,Team A,,3,\nParticipant 2,Two,Team A,,3,\nParticipant 18,Three,Default group,,3,\n";
    course.write_file("worksheet.csv", format!("{WORKSHEET_HEADER}{rows}"));
    let run = grade_download(&course, &files, &["--gradebook", "worksheet.csv"]);
    let archive = read_zip(&std::fs::read(course.get_path("report/feedback.zip")).unwrap());
    assert_eq!(archive.len(), 3);
    for (owner, recipient) in [("One A_1", "Team A"), ("Two_2", "Team A"), ("Three_18", "Default group")] {
        let page = &archive[&format!("{owner}_assignsubmission_file/feedback.html")];
        assert_contains(&String::from_utf8_lossy(page), &format!("Feedback for {recipient}"));
    }
    for text in [run.stderr, course.read_file("report/index.html")] {
        assert_contains(&text, "18 matches no row of the worksheet");
    }

    // Without a worksheet, the default group or the roster shows that the numbers are those of teams.
    let run = grade_download(&course, &files, &[]);
    assert_eq!(list_archive_names(&course), [""; 0]);
    assert_contains(&run.stderr, "feedback.zip: 17 is a team");
    let run = grade_download(&course, &[("Default group_12_assignsubmission_file/double.py", CORRECT_SOLUTION)], &[]);
    assert_eq!(list_archive_names(&course), [""; 0]);
    assert_contains(&run.stderr, "feedback.zip: 12 is a team");
    course.write_file("course.yaml", "roster: roster.csv").write_file("roster.csv", "id,name,group\n1,One,Team A\n");
    grade_download(&course, &files[..2], &[]);
    assert_eq!(list_archive_names(&course), [""; 0]);
}
