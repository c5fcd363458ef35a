//! Standalone programs: stdin, stdout and exit status.

use kata_grader::results::Verdict::*;

use crate::Language;
use crate::common::{assert_contains, get_kata_result, get_message, get_verdicts};

const PROGRAM_KATA: &str = r#"
program: true
time_limit: 1.5
memory_limit: 128
cases:
  - {argv: [echo], stdin: "añb \r\n\ntwo\n", stdout: "añb\n\ntwo"}
  - {argv: [arguments, "two words", ""], stdout: "two words\n"}
  - {argv: [exit, 3], exit_code: 3}
  - {argv: [echo], stdin: "mean: 0.334", stdout: "mean: 0.333", tolerance: 0.01}
  - {argv: [echo], stdin: "a\nb\nc\n", stdout: "a\nB\nc\n"}
  - {argv: [exit, 3], stdout: ""}
  - {argv: [raise], stdout: ""}
  - {argv: [print_forever], stdout: ""}
  - {argv: [allocate], stdout: ""}
  - {argv: [read, PATH], stdout: ""}
  - {argv: [echo], stdout: ""}
"#;

pub fn a_program_is_graded_on_its_output(language: &Language) {
    let course = language.create_course("program");
    course.write_file(
        "cases/any_name.yaml",
        PROGRAM_KATA.replace("PATH", course.get_path("cases/any_name.yaml").to_str().unwrap()),
    );
    let results = course.run_grade(&[]);
    let result = get_kata_result(&results, "s");
    let expected_verdicts = [
        Pass,
        Pass,
        Pass,
        Pass,
        WrongAnswer,
        WrongAnswer,
        Exception,
        OutputLimit,
        MemoryLimit,
        if cfg!(all(target_os = "linux", not(feature = "posix-backend"))) { Ungraded } else { Pass },
        Pass,
    ];
    assert_eq!(get_verdicts(result), expected_verdicts, "{result:#?}");
    assert_contains(get_message(result, 4), "line 2\n    a\n  - B\n  + b\n    c");
    assert_contains(get_message(result, 5), "- expected exit status 0\n  + exited with status 3");
    assert_contains(get_message(result, 6), "no such action");
    assert!(!get_message(result, 6).contains("/tmp/"), "{}", get_message(result, 6));

    course.write_file(
        "cases/any_name.yaml",
        format!("program: true\ncases: [{{argv: [read, {:?}], stdout: ''}}]", course.get_path("cases/any_name.yaml")),
    );
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&["--no-sandbox"]), "s")), [Pass]);
    course
        .write_file("cases/any_name.yaml", "program: true\ntime_limit: 0.2\ncases: [{argv: [busy_loop], stdout: ''}]");
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "s")), [TimeLimit]);
    course.write_file(&format!("solutions/s/program.{}", language.extension), language.invalid_source);
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "s")), [LoadError]);
}
