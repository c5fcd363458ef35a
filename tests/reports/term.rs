//! One assignment, end to end: download, updates, gradebook and feedback archive.

use crate::{
    CORRECT_SOLUTION, DOUBLE_KATA, INCORRECT_SOLUTION, assert_contains, build_zip, create_course, list_file_names,
    read_zip,
};

const GRADE_ARGUMENTS: [&str; 5] = ["grade", "--solutions", "submissions.zip", "--gradebook", "export.csv"];

#[test]
fn incremental_updates_give_the_same_report_as_a_full_run() {
    let course = create_course();
    // The second case has an incorrect `expected` value.
    course.write_file("cases/double.yaml", DOUBLE_KATA.replace("expected: 6", "expected: 7"));
    course.write_file("cases/half.yaml", "function: half\ncases: [{args: [2], expected: 1}]");
    let complete_solution = format!("{CORRECT_SOLUTION}def half(n):\n    return n // 2\n");
    let download = [
        ("one_4101_880101_labs.py", complete_solution.as_bytes()),
        ("two_LATE_4102_880102_labs.py", complete_solution.as_bytes()),
        ("three_4103_880103_final.py", CORRECT_SOLUTION.as_bytes()),
        ("three_4103_880104_try.py", INCORRECT_SOLUTION.as_bytes()),
        ("four_4104_880105_labs.py", INCORRECT_SOLUTION.as_bytes()),
    ];
    course.write_file("submissions.zip", build_zip(&download)).write_file("course.yaml", "late_penalty: 0.25\n");
    let gradebook = "Student,ID,Kata (1)\nPoints Possible,,8.00\nOne,4101,\nTwo,4102,\nThree,4103,\nFour,4104,\n";
    course.write_file("export.csv", gradebook);
    let first_run = course.run_kata(&[&GRADE_ARGUMENTS[..], &["--out", "report"]].concat());
    assert_eq!(first_run.status, 3, "{}", first_run.stderr);
    let run_update = || course.run_kata(&[&GRADE_ARGUMENTS[..], &["--out", "report", "--update"]].concat());

    // The override snippet in the attention list resolves the ambiguous file.
    let override_snippet = first_run.stdout.split_once("To override in course.yaml:\n").unwrap().1;
    let override_snippet: String = override_snippet.lines().map(|line| format!("{}\n", &line[6..])).collect();
    assert_contains(&override_snippet, "double: {file: final.py}   # or try.py");
    let policy = format!("late_penalty: 0.25\n{override_snippet}");
    course.write_file("course.yaml", &policy);
    let run = run_update();
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert_contains(&run.stdout, "Regraded 1 of 8 solutions; 2 scores changed.\n  4103 double: ungraded -> 2/3\n");

    course.write_file("cases/double.yaml", DOUBLE_KATA);
    assert_contains(&run_update().stdout, "Regraded 4 of 8 solutions; 6 scores changed.");

    course.write_file(
        "course.yaml",
        format!("{policy}  4104: {{katas: {{double: {{score: 2, comment: Regraded on appeal.}}}}}}\n"),
    );
    assert_contains(&run_update().stdout, "Regraded 0 of 8 solutions; 2 scores changed.\n  4104 double: 1/3 -> 2/3\n");

    let expected =
        "Student,ID,Kata (1)\nPoints Possible,,8.00\nOne,4101,8.00\nTwo,4102,6.00\nThree,4103,6.00\nFour,4104,4.00\n";
    assert_eq!(course.read_file("report/gradebook.csv"), expected);
    let read_bytes = |path: &str| std::fs::read(course.get_path(path)).unwrap();
    let files = read_zip(&read_bytes("report/feedback.zip"));
    assert_eq!(files.len(), 4);
    for (name, text) in
        [(download[1].0, "late penalty of 25%"), (download[2].0, "Score: 3/4"), (download[4].0, "Regraded on appeal.")]
    {
        assert_contains(&String::from_utf8_lossy(&files[name]), text);
    }

    course.run_kata(&[&GRADE_ARGUMENTS[..], &["--out", "fresh"]].concat());
    let feedback_paths = list_file_names(&course, "fresh/feedback").into_iter().map(|name| format!("feedback/{name}"));
    for name in list_file_names(&course, "fresh").into_iter().filter(|name| name != "feedback").chain(feedback_paths) {
        assert!(read_bytes(&format!("report/{name}")) == read_bytes(&format!("fresh/{name}")), "{name} differs");
    }
}
