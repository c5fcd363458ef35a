//! A term with an extension, a late resubmission, a bonus, a marked part and an appeal, in every format.

use serde_json::Value;

use crate::common::Course;
use crate::{CORRECT_SOLUTION, DOUBLE_KATA, INCORRECT_SOLUTION, assert_contains};

const POLICY: &str = "
due: 2026-03-02 23:59
late_penalty: {per_day: 10%, max: 50%}
students:
  102: {due: 2026-03-05 23:59}
";
/// Fails only the bonus case.
const INTEGER_SOLUTION: &str = "def double(n):\n    return int(n) * 2\n";
/// Each id with its total. The maximum is 5: three cases of a point, and 2 for style.
const EXPECTED_TOTALS: [(&str, f64); 4] = [
    // 3 + 2 for style + 1 for the bonus case + 2 for the bonus kata.
    ("101", 8.0),
    // 3 + 1.5 for style, within the extension.
    ("102", 4.5),
    // 3 + 1 for style, less 20%: the resubmission is a day and a minute late.
    ("103", 3.2),
    // 4 on appeal, less 50%: nine days reach the limit.
    ("104", 2.0),
];

fn add_attempt(course: &Course, id: &str, time: &str, source: &str) {
    let prefix = format!("solutions/Lab_{id}_attempt_2026-03-{time}");
    course.write_file(&format!("{prefix}.txt"), format!("Name: Sample {id} ({id})\n"));
    course.write_file(&format!("{prefix}_lab.py"), source);
}

/// Grades the term as it unfolds, into `report`.
fn create_graded_term() -> Course {
    let course = Course::new();
    let further_cases =
        "  - {name: style, manual: true, points: 2}\n  - {name: text, args: [ab], expected: abab, bonus: true}\n";
    course.write_file("cases/double.yaml", format!("{DOUBLE_KATA}{further_cases}")).write_file("course.yaml", POLICY);
    course.write_file("cases/half.yaml", "function: half\nbonus: true\npoints: 2\ncases: [{args: [2], expected: 1}]");
    add_attempt(&course, "101", "02-23-59-00", &format!("{CORRECT_SOLUTION}def half(n):\n    return n // 2\n"));
    add_attempt(&course, "102", "05-10-00-00", INTEGER_SOLUTION);
    add_attempt(&course, "103", "01-09-00-00", INCORRECT_SOLUTION);
    add_attempt(&course, "104", "11-12-00-00", INCORRECT_SOLUTION);
    let run_update = || course.run_kata(&["grade", "--out", "report", "--update"]);
    assert_eq!(run_update().status, 3);

    add_attempt(&course, "103", "04-00-00-00", INTEGER_SOLUTION);
    assert_contains(&run_update().stdout, "Regraded 2 of 8 solutions");

    let marks = ["2,", "1.5,Name the constant.", "1,", "0.5,"].iter();
    let sheet = marks
        .fold(course.read_file("report/manual.csv"), |sheet, mark| sheet.replacen(",,\n", &format!(",{mark}\n"), 1));
    course.write_file("marks.csv", sheet);
    let appeal = "  104: {katas: {double: {score: 4, comment: Regraded on appeal.}}}\nmanual_scores: marks.csv\n";
    course.write_file("course.yaml", format!("{POLICY}{appeal}"));
    let run = course.run_kata(&["merge", "report/results.json", "--out", "report"]);
    assert_eq!(run.status, 0, "{run:#?}");
    course
}

#[test]
fn a_terms_totals_are_the_same_in_every_format() {
    let course = create_graded_term();
    let table = course.run_kata(&["grade", "--out", "fresh"]).stdout;
    for name in ["results.json", "grades.csv", "junit.xml", "index.html", "manual.csv"] {
        assert_eq!(course.read_file(&format!("report/{name}")), course.read_file(&format!("fresh/{name}")), "{name}");
    }
    let results: Value = serde_json::from_str(&course.read_file("report/results.json")).unwrap();
    for (index, (id, total)) in EXPECTED_TOTALS.into_iter().enumerate() {
        let find_line = |text: &str, start: &str| text.lines().find(|line| line.starts_with(start)).unwrap().to_owned();
        let run_format = |format| course.run_kata(&["grade", "--student", id, "--format", format]).stdout;
        let read_score =
            |format| serde_json::from_str::<Value>(&run_format(format)).unwrap()["score"].as_f64().unwrap();
        assert_eq!(
            [&results["students"][index]["score"], &results["students"][index]["max_score"]].map(Value::as_f64),
            [Some(total), Some(5.0)]
        );
        assert_contains(&find_line(&table, &format!(" {id}")), &format!(" {total}/5 "));
        assert_contains(&find_line(&course.read_file("report/grades.csv"), id), &format!(",{total},5,Sample"));
        let junit = course.read_file("report/junit.xml");
        assert_contains(junit.split("<testsuite ").nth(index + 1).unwrap(), &format!(r#""score" value="{total}""#));
        assert_contains(&course.read_file("report/index.html"), &format!(r#""score":{total},"max":5"#));
        assert_contains(&course.read_file(&format!("report/feedback/{id}.txt")), &format!("Score: {total}/5\n"));
        assert_contains(&course.read_file(&format!("report/feedback/{id}.html")), &format!(">{total}/5<"));
        assert_contains(&run_format("github"), &format!("::notice title=Score::{total}/5\n"));
        assert_eq!(read_score("gradescope"), total);
        assert_eq!(read_score("prairielearn"), (total / 5.0).min(1.0));
    }
    for (id, reason) in [
        ("101", "Bonus in double: +1\nMark for double, style: 2/2\nBonus in half: +2\n"),
        ("102", "Mark for double, style: 1.5/2. Name the constant.\n"),
        ("103", "4 → 3.2: late penalty of 20% of the total: 2 days late, at 10% a day\n"),
        ("104", "1.5 → 4: the teacher set the score of double to 4\n"),
        ("104", "4 → 2: late penalty of 50% of the total: 9 days late, at 10% a day up to 50%\n"),
        ("104", "Comment on double: Regraded on appeal.\n"),
    ] {
        assert_contains(&course.read_file(&format!("report/feedback/{id}.txt")), reason);
    }
}

#[test]
fn a_gradebook_gets_a_bonus_above_the_maximum_only_where_the_platform_accepts_it() {
    let course = create_graded_term();
    for (header, row, first_grade) in [
        ("Student,ID,Lab (1)\nPoints Possible,,10.00", "Sample ID,ID,GRADE", "16.00"),
        ("Username,Lab [Total Pts: 10 Score] |1", "ID,GRADE", "16.00"),
        ("Identifier,Full name,Grade,Maximum Grade", "Participant ID,Sample ID,GRADE,10.00", "10.00"),
        ("Username,Lab Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator", "#ID,GRADE,#", "10.00"),
    ] {
        let build_gradebook = |grades: [&str; 4]| {
            let rows = EXPECTED_TOTALS
                .iter()
                .zip(grades)
                .map(|((id, _), grade)| row.replace("ID", id).replace("GRADE", grade));
            format!("{header}\n{}\n", rows.collect::<Vec<_>>().join("\n"))
        };
        course.write_file("export.csv", build_gradebook([""; 4]));
        let run = course.run_kata(&["merge", "report/results.json", "--out", "report", "--gradebook", "export.csv"]);
        assert_eq!(course.read_file("report/gradebook.csv"), build_gradebook([first_grade, "9.00", "6.40", "4.00"]));
        for text in [run.stderr, course.read_file("report/index.html")] {
            assert_eq!(text.contains("scores 8/5, and is capped at 10.00"), first_grade == "10.00", "{header}");
        }
    }
}
