//! `kata import io`, on problem packages and on outputs that a teacher's program printed.

use crate::common::{Course, assert_contains};

/// Imports `arguments`, and returns for each program whether it passes each case.
fn import_and_grade(course: &Course, arguments: &[&str], programs: &[&str]) -> Vec<Vec<bool>> {
    let run = course.run_kata(&[&["import", "io", "--force"], arguments].concat());
    assert_eq!(run.status, 0, "{run:#?}");
    for (index, program) in programs.iter().enumerate() {
        course.write_file(&format!("solutions/{index}.py"), program);
    }
    let students = course.run_grade(&[]).students.into_iter();
    students
        .map(|student| student.katas[0].cases.iter().map(|case| case.score == Some(case.max_score)).collect())
        .collect()
}

#[test]
fn a_package_that_is_not_judged_by_comparison_is_refused() {
    for (path, text, cause) in [
        ("problem.yaml", "validation: custom interactive", "is interactive"),
        ("problem.yaml", "\u{feff}type: [scoring, interactive]\r\n", "is interactive"),
        ("problem.yaml", "type: multi-pass", "is multi-pass"),
        ("problem.yaml", "validation: custom", "custom output validator"),
        ("output_validator/check.py", "", "custom output validator"),
        ("problem.yaml", "validator_flags: float_tolerance", "invalid validator flag `float_tolerance`"),
        ("problem.yaml", "name: [", "line 2"),
    ] {
        let course =
            Course::with_files(&[("p/problem.yaml", ""), ("p/data/secret/1.in", "1"), ("p/data/secret/1.ans", "")]);
        course.write_file(&format!("p/{path}"), text);
        for directory in ["p", "p/data", "p/data/secret"] {
            let run = course.run_kata(&["import", "io", directory]);
            assert_eq!((run.status, course.get_path("cases").exists()), (2, false), "{text} {directory}");
            assert_contains(&run.stderr, cause);
        }
    }
}

#[test]
fn a_package_compares_output_as_its_validator_does() {
    let course = Course::with_files(&[
        ("p/data/sample/1.in", "1"),
        ("p/data/sample/1.ans", "Yes 0.333333\n"),
        ("p/data/sample/1.out", "an illustration\n"),
        ("p/data/secret/1.in", "2"),
        ("p/data/secret/1.ans", "Yes 0.333333\n"),
        ("p/data/invalid_output/1.in", "3"),
        ("p/data/invalid_output/1.ans", "No"),
    ]);
    let programs =
        ["print('Yes 0.333333')", "print('YES 0.333333')", "print(' Yes\\n0.333333')", "print('Yes', 1 / 3)", "pass"];
    for (problem, expected) in [
        ("name: Thirds", [true, true, true, false, false]),
        ("validator_flags: case_sensitive", [true, false, true, false, false]),
        ("validator_flags: space_change_sensitive", [true, true, false, false, false]),
        ("validator_flags: float_tolerance 1e-6\nlimits: {memory: 1024}", [true, true, true, true, false]),
        ("validator_flags: float_relative_tolerance 5e-7", [true, true, true, false, false]),
    ] {
        course.write_file("p/problem.yaml", problem);
        assert_eq!(import_and_grade(&course, &["p"], &programs), expected.map(|passes| [passes; 2]), "{problem}");
    }
    course.write_file("p/data/secret/test_group.yaml", "output_validator_args: [float_absolute_tolerance, 0.001]");
    assert_eq!(import_and_grade(&course, &["p"], &programs)[3], [false, true]);
}

#[test]
fn any_line_ends_are_imported() {
    let course = Course::new();
    for (index, line_end) in ["\r", "\r\n", "\r\r\n", "\n"].iter().enumerate() {
        course.write_file(&format!("swap/{index}.in"), ["a", "b", ""].join(line_end));
        course.write_file(&format!("swap/{index}.out"), ["b", "a", ""].join(line_end));
    }
    assert_eq!(import_and_grade(&course, &["swap"], &["a, b = input(), input()\nprint(b)\nprint(a)"]), [[true; 4]]);
}

#[test]
fn the_references_prompts_are_left_out() {
    let course = Course::with_files(&[
        ("teacher/sum.py", "a = int(input('First: '))\nb = int(input('Second: '))\nprint('Sum:', a + b)"),
        ("sum/piped.in", "1\n2\n"),
        ("sum/piped.out", "First: Second: Sum: 3\n"),
        ("sum/transcript.in", "3\n4\n"),
        ("sum/transcript.out", "First: 3\nSecond: 4\nSum: 7\n"),
        ("sum/wrong.in", "1\n1\n"),
        ("sum/wrong.out", "First: Second: Sum: 3\n"),
    ]);
    let programs = [
        "print('Sum:', int(input('a? ')) + int(input('b? ')))",
        "print('Sum:', int(input()) + int(input()))",
        "print('Sum:', int(input('First: ')) * int(input('Second: ')))",
        "input('First: '), input('Second: ')",
    ];
    let arguments = ["sum", "--reference", "teacher/sum.py"];
    assert_eq!(import_and_grade(&course, &arguments, &programs), [[true; 2], [true; 2], [false; 2], [false; 2]]);
    let run_import = || course.run_kata(&[&["import", "io", "--force"], &arguments[..]].concat());
    assert_contains(&run_import().stderr, "skipped `wrong`: the reference does not reproduce the output file");
    course.write_file("teacher/sum.py", "print(");
    assert_eq!(run_import().status, 2);
}
