//! Languages that `course.yaml` defines by their commands.

use kata_grader::results::Verdict::{self, LoadError, Missing, Pass, TimeLimit, Ungraded, WrongAnswer};

use crate::common::{Course, assert_contains, get_kata_result, get_verdicts};

const KATA: &str = "program: true\ntime_limit: 1\ncases: [{stdin: \"2\\n3\\n\", stdout: 5}]";

#[track_caller]
fn assert_verdicts(entry: &str, rows: &[(&str, &str, Verdict)]) -> Course {
    let course =
        Course::with_files(&[("course.yaml", &format!("custom_languages:\n  {entry}")), ("cases/sum.yaml", KATA)]);
    for (index, (name, text, _)) in rows.iter().enumerate() {
        course.write_file(
            &format!("solutions/{index}/{name}"),
            text.replace("CASES", course.get_path("cases").to_str().unwrap()),
        );
    }
    for (student, (_, text, verdict)) in course.run_grade(&[]).students.iter().zip(rows) {
        assert_eq!(get_verdicts(&student.katas[0]), [*verdict], "{text}: {student:#?}");
    }
    course
}

#[test_with::executable(ruby)]
#[test]
fn ruby_programs_have_prompts_limits_and_guards() {
    let solution = "print 'a? '\nfirst = gets.to_i\nprint 'b? '\nputs first + gets.to_i\n";
    let course = assert_verdicts(
        "ruby: {extensions: [rb], run: [ruby, '{file}']}",
        &[
            ("sum.rb", solution, Pass),
            ("src/-v {executable}.RB", solution, Pass),
            ("sum.rb", "", WrongAnswer),
            ("sum.rb", "raise 'no'", WrongAnswer),
            ("sum.rb", "loop {}", TimeLimit),
            ("sum.rb", "puts File.read('CASES/sum.yaml')[/stdout: (.)/, 1]", Ungraded),
            ("sum.rb", "puts `echo 5`", Ungraded),
        ],
    );
    course.write_file(
        "cases/sum.yaml",
        "program: true\nlanguages: ruby\nreference: sum/sum.rb\ncases: [{stdin: \"1\\n1\\n\"}]",
    );
    course.write_file("cases/sum/sum.rb", solution);
    assert_eq!(course.run_kata(&["test", "--exact", "0::sum::case_1"]).status, 0);
    assert_contains(&course.run_kata(&["doctor"]).stdout, "ruby");
}

#[test_with::executable(ruby)]
#[test]
fn a_runtime_that_starts_processes_has_its_wrong_answers_graded() {
    let entry = "ruby: {extensions: [rb], run: [ruby, '{file}'], runtime_starts_processes: true}";
    assert_verdicts(entry, &[("sum.rb", "puts `echo 5`", WrongAnswer)]);
}

#[test_with::executable(gcc)]
#[test]
fn a_failed_build_is_a_load_error() {
    let solution = "#include <stdio.h>\nint main(void) { int a, b; scanf(\"%d%d\", &a, &b); printf(\"%d\", a + b); }";
    assert_verdicts(
        "other: {extensions: oc, build: [gcc, -xc, '{file}', -o, '{executable}'], run: ['{executable}']}",
        &[("lab/sum.oc", solution, Pass), ("sum.oc", "int main(", LoadError)],
    );
}

#[test]
fn a_command_that_cannot_start_leaves_the_work_ungraded() {
    let course =
        assert_verdicts("absent: {extensions: [ab], run: [no-such-program, '{file}']}", &[("sum.ab", "5", Ungraded)]);
    course.write_file("cases/sum.yaml", "function: sum\ncases: [{args: [], expected: 5}]");
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "0")), [Missing]);
}

#[test]
fn a_bad_entry_is_an_error_with_its_line() {
    for (entry, message) in [
        ("python: {extensions: [x], run: [a, '{file}']}", "`python` is already a language"),
        ("a: {extensions: [py], run: [a, '{file}']}", "already belongs to python"),
        ("a: {run: [a, '{file}']}", "needs `extensions` and `run`"),
        ("a: {extensions: [x], run: 'a {file}'}", "a list of arguments"),
        ("a: {extensions: [x], run: [a, {file}]}", "put the value in quotes"),
        ("a: {extensions: [x], run: [a, '{source}']}", "unknown placeholder `{source}`"),
        ("a: {extensions: [x], run: [a]}", "has neither {file} nor {executable}"),
        ("a: {extensions: [x], run: ['{executable}']}", "there is no `build`"),
        ("a: {extensions: [x], command: [a]}", "unknown key `command`"),
    ] {
        let course =
            Course::with_files(&[("course.yaml", &format!("custom_languages:\n  {entry}")), ("cases/sum.yaml", KATA)]);
        let output = course.run_kata(&["check"]);
        assert_eq!(output.status, 2);
        [message, "course.yaml:2"].iter().for_each(|text| assert_contains(&output.stderr, text));
    }
}
