//! Case files at the size limits, and in different encodings and line endings.

use std::process::Command;

use crate::common::{CommandOutput, Course, KATA_BINARY, assert_contains};

/// `kata check` on `text`, with 2 GB of address space.
fn run_check_with_memory_limit(text: &str) -> CommandOutput {
    let course = Course::with_files(&[("cases/f.yaml", text)]);
    let mut shell = Command::new("sh");
    course.configure_command(shell.args(["-c", "ulimit -v 2000000; exec \"$0\" check", KATA_BINARY]));
    CommandOutput::from_command(&mut shell)
}

fn build_case_file(value_count: usize) -> String {
    format!("function: f\ncases:\n  - args: [[{}]]\n    expected: 1\n", "1,".repeat(value_count))
}

#[test]
fn a_file_within_the_value_limit_loads_in_two_gigabytes() {
    let run = run_check_with_memory_limit(&build_case_file(4_999_000));
    assert_eq!(run.status, 0, "{}", run.stderr);
}

#[test]
fn a_file_over_the_value_limit_is_rejected() {
    let run = run_check_with_memory_limit(&build_case_file(5_001_000));
    assert_eq!(run.status, 2, "{}", run.stderr);
    assert_contains(&run.stderr, "at most 5,000,000 values");
    assert_contains(&run.stderr, "f.yaml:3:");
}

#[test]
fn many_aliases_of_a_long_number_are_rejected() {
    for number in [format!("0.{}", "1".repeat(1 << 20)), "9".repeat(90_000)] {
        let text =
            format!("function: f\nx-n: &n {number}\ncases:\n  - args: [[{}]]\n    expected: 1\n", "*n,".repeat(600));
        let run = run_check_with_memory_limit(&text);
        assert_eq!(run.status, 2, "{}", run.stderr);
        assert_contains(&run.stderr, "aliases may add at most");
        assert_contains(&run.stderr, "f.yaml:4:");
    }
}

#[test]
fn encodings_and_line_endings_do_not_change_a_case() {
    let text = "function: f\ncases:\n  - args: [é]\n    expected: |\n      é\n      b\n";
    let utf16_bytes: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let course = Course::with_files(&[
        ("cases/bom.yaml", &format!("\u{feff}{text}")),
        ("cases/crlf.yaml", &text.replace('\n', "\r\n")),
        ("cases/cr.yaml", &text.replace('\n', "\r")),
        ("solutions/s.py", "def f(text): return text + '\\nb\\n'"),
    ]);
    assert_contains(
        &course.write_file("cases/utf16.yaml", utf16_bytes).run_kata(&["test"]).stdout,
        "4 passed; 0 failed",
    );
}
