//! `course.yaml` and the roster.

use crate::common::Course;
use crate::{CORRECT_SOLUTION, DOUBLE_KATA, INCORRECT_SOLUTION, assert_contains, create_course};

const POLICY: &str = r#"
count_best: 1
late_penalty: 0.2
roster: roster.csv
students:
  "4102":
    late_penalty: 0
    comment: Extension granted.
  "4103":
    katas:
      double: {score: 2.5, comment: Regraded on appeal.}
"#;
const ROSTER: &str = "id,name,login,group\n4101,Student Øne,one,A\n4102,Student Two,two,\n4103,\"Three, Student\",three,\n0042,Student Four,four,A\n";
const EXPECTED_GRADES: &str = "student,double,half,total,max,name,late\n\
                      0042,3,0,2.4,3,Student Four,true\n\
                      4101,3,0,2.4,3,Student Øne,true\n\
                      4102,1,0,1,3,Student Two,true\n\
                      4103,2.5,0,2.5,3,\"Three, Student\",false\n";

/// A Canvas download, graded without any policy into `plain.json`.
fn create_graded_course() -> Course {
    let course = create_course();
    course.write_file("cases/half.yaml", "function: half\ncases: [{args: [2], expected: 1}]");
    course
        .write_file("solutions/teama_LATE_4101_880101_kata.py", CORRECT_SOLUTION)
        .write_file("solutions/two_LATE_4102_880102_kata.py", INCORRECT_SOLUTION);
    course
        .write_file("solutions/three_4103_880103_a.py", CORRECT_SOLUTION)
        .write_file("solutions/three_4103_880104_b.py", INCORRECT_SOLUTION);
    course.write_file("plain.json", course.run_kata(&["grade", "--format", "json"]).stdout);
    course.write_file("course.yaml", POLICY).write_file("roster.csv", ROSTER);
    course
}

#[test]
fn merge_applies_a_policy_as_grading_does_and_shows_every_adjustment() {
    let course = create_graded_course();
    assert_eq!(course.run_kata(&["merge", "plain.json", "--out", "report"]).status, 0);
    assert_eq!(course.read_file("report/grades.csv"), EXPECTED_GRADES);
    assert_eq!(course.run_kata(&["grade", "--format", "json"]).stdout, course.read_file("report/results.json"));

    let results = course.run_kata(&["merge", "report/results.json", "--format", "json"]).parse_results();
    let reasons: Vec<_> = results.students[1].adjustments.iter().map(|adjustment| &adjustment.reason).collect();
    assert_eq!(reasons, ["only the best 1 of 2 katas count", "late penalty of 20% of the total"]);
    assert_eq!(results.students[1].raw_score.unwrap().0, 3.0);
    for (id, text) in [
        ("4101", "3 → 2.4: late penalty of 20% of the total"),
        ("4102", "Extension granted."),
        ("4103", "ungraded → 2.5: the teacher set this score: Regraded on appeal."),
    ] {
        for path in [format!("feedback/{id}.txt"), format!("feedback/{id}.html"), "index.html".to_owned()] {
            assert_contains(&course.read_file(&format!("report/{path}")), text);
        }
    }
    assert!(!course.read_file("report/feedback/4103.txt").contains("could not be graded"));

    // Without a course file the stored scores are kept; an empty course file resets the policy.
    std::fs::remove_file(course.get_path("course.yaml")).unwrap();
    assert_eq!(course.run_kata(&["merge", "report/results.json", "--format", "csv"]).stdout, EXPECTED_GRADES);
    course.write_file("empty.yaml", "# nothing\n");
    let reset_run = course.run_kata(&["merge", "report/results.json", "--course", "empty.yaml", "--format", "json"]);
    assert_eq!((reset_run.status, reset_run.stdout), (3, course.read_file("plain.json")));
}

#[test]
fn shards_and_partial_runs_accept_the_other_students_and_katas() {
    let course = create_graded_course();
    for index in 1..=2 {
        course.write_file(
            &format!("{index}.json"),
            course.run_kata(&["grade", "--shard", &format!("{index}/2"), "--format", "json"]).stdout,
        );
    }
    assert_eq!(course.run_kata(&["merge", "1.json", "2.json", "--format", "csv"]).stdout, EXPECTED_GRADES);
    let run = course.run_kata(&["grade", "--student", "4102", "--kata", "half", "--format", "csv"]);
    assert_eq!(run.stdout, "student,half,total,max,name,late\n4102,0,0,1,Student Two,true\n", "{}", run.stderr);
}

#[test]
fn an_overridden_total_does_not_apply_to_a_run_of_one_kata() {
    let course = create_graded_course();
    course.write_file("course.yaml", "students: {4101: {score: 4}}");
    for (arguments, expected_total) in
        [(&[][..], 4.0), (&["--kata", "double"], 3.0), (&["--cases", "cases/double.yaml"], 3.0)]
    {
        assert_eq!(course.run_grade(arguments).students[0].score.unwrap().0, expected_total, "{arguments:?}");
    }
}

#[test]
fn roster_and_policy_format_variants_give_the_same_grades() {
    let course = create_graded_course();
    let rosters = [
        format!("\u{feff}{}", ROSTER.replace('\n', "\r\n")),
        format!("sep=;\n{}", ROSTER.replace(',', ";").replace("; ", ", ")),
        format!("Class list\n\n{}", ROSTER.replace("id,name", " ID , Name").replace('\n', "\n,,,\n")),
        ROSTER
            .replace("4101", "04101")
            .replace("4102", "4102.0")
            .replace("four,A", "four,a")
            .replace("t Two", "t\u{a0}Two"),
    ];
    let policies = [
        format!("\u{feff}{}", POLICY.replace('\n', "\r\n")),
        POLICY.replace('"', "").replace("0.2", "20%"),
        POLICY.replace("count_best", "Count-Best").replace("double", "Double"),
        POLICY.replace("\"4102\"", "TWO").replace("\"4103\"", "04103"),
    ];
    for (roster, policy) in rosters.iter().zip(&policies) {
        let run = course.write_file("roster.csv", roster).write_file("course.yaml", policy).run_kata(&[
            "merge",
            "plain.json",
            "--format",
            "csv",
        ]);
        assert_eq!(run.stdout, EXPECTED_GRADES, "{roster}\n{policy}\n{}", run.stderr);
    }
}

#[test]
fn course_file_and_roster_errors_report_the_line() {
    let course = create_graded_course();
    for (pattern, replacement, cause, line) in [
        ("count_best", "count_bets", "unknown key `count_bets`; did you mean `count_best`?", 2),
        ("best: 1", "best: 0", "of at least 1", 2),
        ("0.2", "20", "a fraction from 0 to 1", 3),
        ("roster.csv", "absent.csv", "file not found: absent.csv", 4),
        ("\"4102\"", "\"4199\"", "unknown student `4199`", 6),
        ("\"4103\"", "two", "student `4102` already has an entry", 9),
        ("double", "doubel", "unknown kata `doubel`; did you mean `double`?", 11),
        ("2.5", "POINTS", "expected a number of points", 11),
        ("count_best: 1", "defaults: {timelimt: 1}", "did you mean `time_limit`?", 2),
    ] {
        let run =
            course.write_file("course.yaml", POLICY.replace(pattern, replacement)).run_kata(&["merge", "plain.json"]);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{replacement}");
        assert_contains(&run.stderr, cause);
        assert_contains(&run.stderr, &format!("course.yaml:{line}:"));
    }
    course.write_file("course.yaml", POLICY);
    for (roster, cause) in [
        (ROSTER.replace("id,", "number,").into_bytes(), "a roster needs a header row"),
        (ROSTER.replace("4102", "4101").into_bytes(), "line 3: the id `4101` is also on line 2"),
        (ROSTER.replace("4102", "").into_bytes(), "line 3: the `id` cell is empty"),
        (ROSTER.replace("4102", "4.1E+11").into_bytes(), "line 3: a spreadsheet rounded the id"),
        (ROSTER.replace('"', "").into_bytes(), "line 4: 5 cells, but the header has 4"),
        (ROSTER.chars().map(|c| c as u8).collect(), "line 2: invalid UTF-8"),
    ] {
        assert_contains(
            &course.write_file("roster.csv", roster).run_kata(&["merge", "plain.json"]).stderr,
            &format!("roster.csv: {cause}"),
        );
    }
}

#[test]
fn a_group_with_several_submissions_is_reported_as_ambiguous() {
    let course = create_graded_course();
    let run = course.write_file("roster.csv", ROSTER.replace("two,", "two,A")).run_kata(&[
        "merge",
        "plain.json",
        "--format",
        "csv",
    ]);
    assert!(!run.stdout.contains("0042"), "{}", run.stdout);
    assert_contains(&run.stderr, "group `A` has no unique submission, so none was assigned to 0042");
}

#[test]
fn an_ambiguous_submission_affects_only_the_groups_that_it_could_belong_to() {
    let course = create_graded_course();
    course.write_file("course.yaml", "roster: roster.csv");
    for (login, is_shared) in [("other", true), ("4103", false)] {
        let roster = format!("id,name,login,group\n4101,One,,A\n42,Four,{login},A\n7,Seven,4103,\n8,Eight,4103,\n");
        let run = course.write_file("roster.csv", roster).run_kata(&["merge", "plain.json", "--format", "csv"]);
        assert_contains(&run.stderr, "the roster has no unique match for 4103");
        assert_eq!(run.stdout.contains("\n42,3,0,3,"), is_shared, "{run:?}");
    }
}

#[test]
fn a_group_member_with_an_empty_submission_gets_the_groups_grade() {
    let course = create_course();
    course.write_file("solutions/1/kata.py", CORRECT_SOLUTION).write_file("course.yaml", "roster: roster.csv");
    course.write_file("roster.csv", "id,name,group\n1,One,A\n2,Two,A\n3,Three,A\n4,Four,B\n");
    course.write_file("solutions/2/.gitkeep", "").write_file("solutions/4/.gitkeep", "");
    for arguments in [&["grade"][..], &["merge", "report/results.json"], &["grade", "--update"]] {
        let results = course.run_kata(&[arguments, &["--out", "report", "--format", "json"]].concat()).parse_results();
        let scores: Vec<_> = results.students.iter().map(|student| (&*student.id, student.score.unwrap().0)).collect();
        assert_eq!(scores, [("1", 3.0), ("2", 3.0), ("3", 3.0), ("4", 0.0)], "{arguments:?}");
    }
}

#[test]
fn the_course_template_is_valid_when_uncommented() {
    let course = Course::new();
    course.run_kata(&["init"]);
    assert_eq!(course.run_kata(&["grade"]).status, 0);
    assert_eq!(course.read_file("course.schema.json"), course.run_kata(&["schema", "--course"]).stdout);
    let template = course.read_file("course.yaml");
    course.write_file(
        "course.yaml",
        template
            .split_once("\n\n")
            .unwrap()
            .1
            .lines()
            .map(|line| line.get(2..).unwrap_or_default())
            .collect::<Vec<_>>()
            .join("\n"),
    );
    course.write_file("roster.csv", "id,name\nsample-right,Right\nsample-wrong,Wrong\n");
    let student = &course.run_grade(&[]).students[1];
    assert_eq!((student.name.as_deref(), student.score.unwrap().0), (Some("Wrong"), 4.0));
}

#[test]
fn defaults_apply_to_every_command_unless_a_case_file_overrides_them() {
    let course = create_course();
    course.write_file("cases/half.yaml", "function: half\npoints: 2\ntolerance:\ncases: [{args: [1], expected: 0.6}]");
    course.write_file("cases/near.yaml", "function: half\nreference: half.py\ncases: [{args: [1], expected: 0.6}]");
    course.write_file("cases/half.py", "def half(n):\n    return n / 2\n");
    course
        .write_file("solutions/a/labs.py", format!("{CORRECT_SOLUTION}{}", course.read_file("cases/half.py")))
        .write_file("solutions/a/old.py", INCORRECT_SOLUTION);
    course.write_file("policy/course.yaml", "defaults:\n  file: labs.py\n  points: 6\n  tolerance: 0.2\n");
    let run_with_course_file =
        |arguments: &[&str]| course.run_kata(&[arguments, &["--course", "policy/course.yaml"]].concat());
    let run = run_with_course_file(&["grade", "--format", "csv"]);
    assert_eq!(run.stdout, "student,double,half,near,total,max\na,6,0,6,12,14\n");
    assert_contains(&run.stderr, "double: {file: old.py}");
    assert_eq!(
        [run_with_course_file(&["test", "a::near"]).status, course.run_kata(&["test", "a::near"]).status],
        [0, 101]
    );
    assert_eq!([run_with_course_file(&["check"]).status, course.run_kata(&["check"]).status], [0, 1]);

    course.write_file("policy/course.yaml", "# a comment\ndefaults:\n  time_limit: soon\n");
    assert_eq!(run_with_course_file(&["check"]).stderr.matches("policy/course.yaml:3:").count(), 1);
}

#[test]
fn a_file_override_applies_to_tests_and_must_be_a_submitted_file() {
    let course = create_graded_course();
    course.write_file("course.yaml", "students:\n  4103:\n    katas: {double: {file: ./A.py}}");
    assert_eq!(course.run_kata(&["test", "4103::double"]).status, 0);
    assert_contains(&course.run_kata(&["merge", "plain.json"]).stdout, "run `kata grade --update` to grade it");

    let run =
        course.write_file("course.yaml", "students:\n  4103:\n    katas: {double: {file: c.py}}").run_kata(&["grade"]);
    assert_eq!(run.status, 2);
    assert_contains(&run.stderr, "the student's submission has no file `c.py`; its files are a.py, b.py");
}

#[test]
fn a_failed_required_case_zeroes_the_kata_with_a_reason() {
    let course = create_course();
    course.write_file("cases/double.yaml", DOUBLE_KATA.replace("expected: 6,", "expected: 6, required: true,"));
    let results = course.write_file("solutions/a.py", INCORRECT_SOLUTION).run_grade(&["--out", "report"]);
    let kata = &results.students[0].katas[0];
    assert_eq!([results.students[0].score, kata.score, kata.raw_score].map(|score| score.unwrap().0), [0.0, 0.0, 1.0]);
    assert_contains(
        &course.read_file("report/feedback/a.txt"),
        "1 → 0: the case \"three\" is required and did not pass",
    );
}

#[test]
fn solutions_cannot_read_the_course_file_or_the_roster_even_inside_a_submission() {
    let course = create_course();
    course.write_file("course.yaml", "roster: roster.csv").write_file("roster.csv", ROSTER);
    course.write_file("kata.py", "import os\ndef double(n):\n    return sorted(os.listdir('.'))\n");
    let results = course.run_grade(&["--submission", "."]);
    assert_contains(results.students[0].katas[0].cases[1].message.as_ref().unwrap(), "['kata.py']");
}
