//! `--shard` and `kata merge`.

use serde_json::{Value, json};

use crate::common::Course;
use crate::{CORRECT_SOLUTION, DOUBLE_KATA, assert_contains, create_course_with_mixed_verdicts, list_file_names};

fn write_shard(course: &Course, shard_spec: &str, file: &str) {
    course.write_file(file, course.run_kata(&["grade", "--shard", shard_spec, "--format", "json"]).stdout);
}

#[test]
fn merged_shards_give_the_same_bytes_as_one_run() {
    let course = create_course_with_mixed_verdicts();
    course.write_file("solutions/student-04.js", "const double = (n) => n + 2;\n");
    let single_run = course.run_kata(&["grade", "--out", "whole"]);
    // Five shards of four students leave one empty.
    for shard_count in [1, 3, 5] {
        let files: Vec<_> = (1..=shard_count).map(|index| format!("{index}.json")).collect();
        (1..).zip(&files).for_each(|(index, file)| write_shard(&course, &format!("{index}/{shard_count}"), file));
        let mut arguments = vec!["merge", "--out", "merged"];
        arguments.extend(files.iter().rev().map(String::as_str));
        let merge_run = course.run_kata(&arguments);
        assert_eq!((merge_run.status, &merge_run.stdout), (3, &single_run.stdout), "{}", merge_run.stderr);
        let feedback_paths =
            list_file_names(&course, "whole/feedback").into_iter().map(|name| format!("feedback/{name}"));
        for name in feedback_paths.chain(["results.json", "grades.csv", "junit.xml", "index.html"].map(String::from)) {
            assert_eq!(
                course.read_file(&format!("merged/{name}")),
                course.read_file(&format!("whole/{name}")),
                "{name}"
            );
        }
    }
}

#[test]
fn a_missing_repeated_or_mismatched_shard_is_an_error() {
    let course = create_course_with_mixed_verdicts();
    write_shard(&course, "1/2", "first.json");
    write_shard(&course, "2/2", "second.json");
    write_shard(&course, "2/3", "thirds.json");
    course.write_file("whole.json", course.run_kata(&["grade", "--format", "json"]).stdout);
    course.write_file("cut.json", &course.read_file("second.json")[..100]);
    course
        .write_file("machine.json", course.read_file("second.json").replace("\"python\": \"", "\"python\": \"other "));
    course.write_file("cases/double.yaml", DOUBLE_KATA.replace("141414", "0"));
    write_shard(&course, "2/2", "cases.json");
    course.write_file("cases/double.yaml", DOUBLE_KATA);
    course.write_file("solutions/student-05.py", CORRECT_SOLUTION);
    write_shard(&course, "2/2", "class.json");

    for (other_files, cause) in [
        (&[][..], "missing shard 2/2"),
        (&["second.json", "first.json"], "shard 1/2 is a duplicate"),
        (&["thirds.json"], "the shard counts differ: 3 and 2"),
        (&["whole.json"], "whole.json: not a shard"),
        (&["cut.json"], "cut.json: not a complete report"),
        (&["machine.json"], "this shard ran python with other"),
        (&["cases.json"], "the shards' case files differ"),
        (&["class.json"], "the shards graded different sets of submissions"),
    ] {
        let run = course.run_kata(&[&["merge", "first.json"], other_files].concat());
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{other_files:?}");
        assert_contains(&run.stderr, cause);
    }
}

#[test]
fn an_edited_score_is_an_error() {
    let course = create_course_with_mixed_verdicts();
    let original_results: Value =
        serde_json::from_str(&course.run_kata(&["grade", "--format", "json"]).stdout).unwrap();
    for (pointer, value, cause) in [
        ("/students/1/score", json!(3), "`score` of student `student-02` is 3, but the computed value is 1"),
        ("/students/1/max_score", json!(1), "`max_score` of student `student-02` is 1"),
        ("/students/1/katas/0/score", json!(3), "`score` of student `student-02`, kata `double` is 3"),
        ("/students/1/katas/0/cases/1/score", json!(1), "case `three` is 1, but the computed value is 0"),
        ("/students/2/score", json!(2), "is 2, but the computed value is null"),
        ("/students/1/katas", json!([]), "the katas or cases of student `student-02` differ"),
        ("/students/1/id", json!("student-01"), "student `student-01` appears twice"),
    ] {
        let mut edited_results = original_results.clone();
        *edited_results.pointer_mut(pointer).unwrap() = value;
        let run = course.write_file("edited.json", edited_results.to_string()).run_kata(&["merge", "edited.json"]);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{pointer}");
        assert_contains(&run.stderr, cause);
    }
}
