//! `due`, `days_late` and a late penalty by the day.

use crate::common::Course;
use crate::{CORRECT_SOLUTION, assert_contains, create_course};

const POLICY: &str = "due: 2026-03-02 14:05\nlate_penalty: {per_day: 10%}\n";

fn list_totals(course: &Course, policy: &str, arguments: &[&str]) -> Vec<Option<f64>> {
    let results = course.write_file("course.yaml", policy).run_grade(arguments);
    results.students.iter().map(|student| student.score.map(|score| score.0)).collect()
}

#[test]
fn each_day_begun_after_the_due_time_counts() {
    let course = create_course();
    for (login, time) in
        [("a", "02-14-05-00"), ("b", "02-14-05-01"), ("c", "03-14-05-00"), ("d", "03-14-05-01"), ("e", "30-00-00-00")]
    {
        course.write_file(&format!("solutions/Lab_{login}_attempt_2026-03-{time}_lab.py"), CORRECT_SOLUTION);
    }
    assert_eq!(list_totals(&course, POLICY, &[]), [3.0, 2.7, 2.7, 2.4, 0.0].map(Some));
    let run = course.write_file("course.yaml", "late_penalty: 20%").run_kata(&["grade"]);
    assert_contains(&run.stdout, "has `late_penalty` but no `due`, and the download flags no late work");
    let students = "students:\n  a: {days_late: 3}\n  b: {late: false}\n  c: {late_penalty: {per_day: 50%}}\n  \
                    d: {due: '2026-03-03T14:05'}\n  e: {days_late: 0}";
    assert_eq!(list_totals(&course, &format!("{POLICY}{students}"), &[]), [2.1, 3.0, 1.5, 2.7, 3.0].map(Some));
    assert_eq!(
        list_totals(&course, "due: 2026-03-03 2:05 PM\nlate_penalty: 20%", &[]),
        [3.0, 3.0, 3.0, 2.4, 2.4].map(Some)
    );
}

#[test]
fn every_platform_with_times_gives_the_days_late() {
    let metadata = "submission_1:\n  :submitters: [{':sid': a}]\n  :created_at: 2026-03-03 14:06:00.123 -08:00\n";
    let worksheet = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n\
                     Participant 1,One,Submitted for grading,,3,\"Tuesday, 3 March 2026, 2:06 PM\"\n";
    for (path, other_file, arguments) in [
        ("1-2 - One - Mar 3, 2026 206 PM/lab.py", ("unused", ""), &[][..]),
        ("submission_1/lab.py", ("solutions/submission_metadata.yml", metadata), &[]),
        ("One_1_assignsubmission_file/lab.py", ("worksheet.csv", worksheet), &["--gradebook", "worksheet.csv"]),
    ] {
        let course = create_course();
        course.write_file(&format!("solutions/{path}"), CORRECT_SOLUTION).write_file(other_file.0, other_file.1);
        assert_eq!(list_totals(&course, POLICY, &[&["--out", "report"], arguments].concat()), [Some(2.4)], "{path}");
        assert_eq!(list_totals(&course, POLICY, &["--out", "report", "--update"]), [Some(2.4)], "{path}");
    }
}

#[test]
fn late_work_without_a_time_is_ungraded_until_the_teacher_gives_the_days() {
    let course = create_course();
    course.write_file("solutions/one_4101_880101_lab.py", CORRECT_SOLUTION);
    course.write_file("solutions/two_LATE_4102_880102_lab.py", CORRECT_SOLUTION);
    course.write_file("roster.csv", "id,name,group\n4101,One,A\n4102,Two,B\n4103,Three,B\n");
    let policy = format!("{POLICY}roster: roster.csv\n");
    assert_eq!(list_totals(&course, &policy, &[]), [Some(3.0), None, None]);
    let table = course.run_kata(&["grade"]).stdout;
    assert_contains(&table, "4102, 4103: the work is late by an unknown number of days");
    assert_contains(&table, "days_late: DAYS");
    assert_eq!(
        list_totals(&course, &format!("{policy}students: {{4102: {{days_late: 2}}}}"), &[]),
        [3.0, 2.4, 2.4].map(Some)
    );
    // Nothing shows whether the extension covers the work.
    assert_eq!(
        list_totals(&course, "late_penalty: 0.5\nstudents: {4102: {due: 2026-03-09 12:00}}", &[]),
        [Some(3.0), None]
    );
}

#[test]
fn a_policy_that_cannot_apply_is_an_error_or_is_listed() {
    let course = create_course();
    course.write_file("solutions/a.py", CORRECT_SOLUTION);
    for (policy, status, message) in [
        (POLICY, 0, "no time of submission is known, so this work counts as on time: a"),
        ("late_penalty: {per_day: 0.1}", 0, "has `per_day` but no `due`"),
        ("due: 2026-03-02", 2, "a date and a time without a zone"),
        ("due: 2026-03-02T23:59:00Z", 2, "course.yaml:1:6"),
        ("due: 02-03-26 23:59", 2, "such as 2026-03-02 23:59"),
        ("late_penalty: {max: 50%}", 2, "has no `per_day`"),
        ("late_penalty: {per_day: 10}", 2, "a fraction from 0 to 1"),
        ("students: {a: {days_late: 1.5}}", 2, "a whole number of days"),
        ("students: {a: {days_late: 1, late: false}}", 2, "`late` contradicts `days_late`"),
    ] {
        let run = course.write_file("course.yaml", policy).run_kata(&["grade"]);
        assert_eq!(run.status, status, "{policy}: {run:#?}");
        assert_contains(&(run.stdout + &run.stderr), message);
    }
}
