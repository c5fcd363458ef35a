//! The table and the attention list.

use crate::common::CommandOutput;
use crate::generated::create_large_report;
use crate::{CORRECT_SOLUTION, INCORRECT_SOLUTION, assert_contains, create_course};

#[test]
fn the_table_ends_with_a_deduplicated_attention_list() {
    let course = create_course();
    course.write_file("solutions/a.py", CORRECT_SOLUTION);
    (0..10).for_each(|number| _ = course.write_file(&format!("solutions/s{number}/answer.pdf"), "%PDF"));
    let table = course.run_kata(&["grade"]).stdout;
    let expected_prefix = " student     total    double\n─────────────────────────────\n a             3/3       3/3\n";
    assert!(table.starts_with(expected_prefix), "{table}");
    let expected_suffix = "\
11 students, 10 ungraded

Needs your attention:
  - s0, s1, s2, s3, s4, s5, s6, s7 and 2 more (double): submitted no source code that kata can run, only a PDF (`answer.pdf`)
    To override in course.yaml:
      students:
        s0:
          katas:
            double: {score: POINTS}   # out of 3
";
    assert!(table.ends_with(expected_suffix), "{table}");
}

#[test]
fn many_katas_are_summarised_within_the_terminals_width() {
    let course = create_large_report(10);
    let render_table = |width: usize| {
        let stdout = CommandOutput::from_command(
            course.build_command(&["merge", "report/results.json"]).env("COLUMNS", width.to_string()),
        )
        .stdout;
        let table = stdout.split_once("Needs your attention").unwrap().0.to_owned();
        assert!(table.lines().all(|line| line.chars().count() <= width), "at {width} columns:\n{table}");
        table.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    let table = render_table(100);
    assert_contains(&table, "student name total late solved partly solved failed not attempted ungraded\n");
    assert_contains(&table, "s001 Sample 1 220.8/400 late 23 2 5 10 0\n");
    assert_contains(&table, "hardest katas mean solved partly solved wrong not loading not attempted");
    assert_contains(&render_table(80), "s001 220.8/400 late 23 2 5 10 0\n");
    assert_contains(&render_table(40), "220.8/400");
    assert_contains(&render_table(1000), "total late anagrams balanced_brackets");
}

#[test]
fn each_source_is_stored_once_for_each_student() {
    assert_eq!(create_large_report(3).read_file("report/results.json").matches("def word_count").count(), 3);
}

#[test]
fn a_majority_result_that_differs_from_the_reference_is_reported() {
    let course = create_course();
    course.write_file(
        "cases/double.yaml",
        "function: double\nreference: reference.py\ncases: [{name: random, generate: generate.py, count: 9}]",
    );
    course.write_file("cases/reference.py", "def double(n):\n    return 0 if n == 7 else 2 * n\n");
    course.write_file("cases/generate.py", "def generate(seed):\n    return [seed]\n");
    course
        .write_file("solutions/a.py", CORRECT_SOLUTION)
        .write_file("solutions/b.py", CORRECT_SOLUTION)
        .write_file("solutions/wrong.py", INCORRECT_SOLUTION);
    assert!(!course.run_kata(&["grade"]).stdout.contains("attention"));
    let table = course.write_file("solutions/c.py", CORRECT_SOLUTION).run_kata(&["grade"]).stdout;
    assert_contains(&table, "double: most of the class agrees on a different result for `random` (3 of 4)");
}
