//! Each course of `examples/test-files`, with its samples and with solutions that must earn nothing or lose one test.

use kata_grader::results::Verdict::{self, *};

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};

/// An example whose three tests call the solution with 2023, 1900 and a leap year.
struct Example {
    name: &'static str,
    solution_path: &'static str,
    /// A right solution, except that it runs `FAULT` for the year 1900.
    template: &'static str,
    endless_loop: &'static str,
    successful_exit: &'static str,
    /// A solution that returns its argument, where that compiles.
    echoing_solution: Option<&'static str>,
}

const PYTHON: Example = Example {
    name: "unittest",
    solution_path: "leap.py",
    template: "import os\ndef is_leap(year):\n    if year == 1900:\n        FAULT\n    return year % 4 == 0\n",
    endless_loop: "while True: pass",
    successful_exit: "os._exit(0)",
    echoing_solution: Some("def is_leap(year):\n    return year\n"),
};
const JAVA: Example = Example {
    name: "junit4",
    solution_path: "Leap.java",
    template: "public class Leap { public static boolean isLeap(int year) { if (year == 1900) { FAULT } return year % 4 == 0; } }",
    endless_loop: "while (year > 0) {}",
    successful_exit: "System.exit(0);",
    echoing_solution: Some("public class Leap { public static int isLeap(int year) { return year; } }"),
};
const JAVASCRIPT: Example = Example {
    name: "node",
    solution_path: "leap.mjs",
    template: "export function isLeap(year) { if (year === 1900) { FAULT } return year % 4 === 0; }",
    endless_loop: "for (;;);",
    successful_exit: "process.exit(0);",
    echoing_solution: Some("export const isLeap = (year) => year;"),
};
const C: Example = Example {
    name: "c-main",
    solution_path: "leap.c",
    template: "#include <stdlib.h>\nint is_leap(int year) { if (year == 1900) { FAULT } return year % 4 == 0; }\nint main(void) { return 0; }",
    endless_loop: "for (volatile int index = 0;; index = 0);",
    successful_exit: "exit(0);",
    echoing_solution: None,
};

pub fn copy_example(name: &str) -> Course {
    let course = Course::new();
    course.copy_fixture(&format!("examples/test-files/{name}"), "");
    course
}

fn check_example(example: &Example) {
    let course = copy_example(example.name);
    let write_solution =
        |id: &str, text: &str| _ = course.write_file(&format!("solutions/{id}/{}", example.solution_path), text);
    course.write_file("course.yaml", "defaults: {time_limit: 0.5}");
    write_solution("looping", &example.template.replace("FAULT", example.endless_loop));
    write_solution("exiting", &example.template.replace("FAULT", example.successful_exit));
    write_solution("crashing", &example.template.replace("1900", "year").replace("FAULT", example.successful_exit));
    write_solution("empty", "\n");
    write_solution("echoing", example.echoing_solution.unwrap_or("\n"));
    let results = course.run_grade(&[]);
    let list_verdicts = |id| get_verdicts(get_kata_result(&results, id));
    assert_passes(get_kata_result(&results, "sample-right"));
    let century_index = list_verdicts("sample-wrong").iter().position(|verdict| *verdict != Pass).unwrap();
    for (id, verdict) in [("sample-wrong", WrongAnswer), ("looping", TimeLimit), ("exiting", Crash)] {
        let mut expected_verdicts = [Pass; 3];
        expected_verdicts[century_index] = verdict;
        assert_eq!(list_verdicts(id), expected_verdicts, "{:#?}", get_kata_result(&results, id));
    }
    for id in ["crashing", "empty", "echoing"] {
        let is_failure = |verdict: &Verdict| !matches!(verdict, Pass | Ungraded);
        assert!(list_verdicts(id).iter().all(is_failure), "{id}: {:#?}", get_kata_result(&results, id));
    }
    let message = get_message(get_kata_result(&results, "sample-wrong"), century_index).to_lowercase();
    assert_contains(&message, if example.name == "c-main" { "!is_leap(1900)" } else { "  - false\n  + true" });
}

#[test]
fn unittest_example() {
    check_example(&PYTHON);
}

#[test]
#[ignore = "needs pytest"]
fn pytest_example() {
    check_example(&Example { name: "pytest", ..PYTHON });
}

#[test]
#[ignore = "needs JUnit"]
fn junit_4_example() {
    check_example(&JAVA);
}

#[test]
#[ignore = "needs JUnit"]
fn junit_5_example() {
    let template = format!("package calendar; {}", JAVA.template).leak();
    check_example(&Example { name: "junit5", template, echoing_solution: None, ..JAVA });
}

#[test]
fn rust_example() {
    check_example(&Example {
        name: "rust",
        solution_path: "lib.rs",
        template: "pub fn is_leap(year: u32) -> bool { if year == 1900 { FAULT } year % 4 == 0 }",
        endless_loop: "loop {}",
        successful_exit: "std::process::exit(0)",
        echoing_solution: Some("pub fn is_leap(year: u32) -> u32 { year }"),
    });
}

#[test_with::executable(node)]
#[test]
fn node_example() {
    check_example(&JAVASCRIPT);
}

#[test]
#[ignore = "needs GoogleTest"]
fn googletest_example() {
    let template = C.template.replace("int is_leap", "bool is_leap").leak();
    check_example(&Example { name: "googletest", solution_path: "leap.cpp", template, ..C });
}

#[test_with::executable(gcc)]
#[test]
fn c_main_example() {
    check_example(&C);
}
