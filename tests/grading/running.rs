//! Resource limits and deterministic results.

use std::process::Stdio;
use std::time::Duration;

use kata_grader::results::Verdict::*;

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};
use crate::{CORRECT_SOLUTION, DOUBLE_KATA};

#[test]
fn cases_after_the_total_time_limit_report_it() {
    let kata = "function: f\ntime_limit: 0.4\ntotal_time_limit: 0.6\ncases:\n".to_owned()
        + &"  - {args: [], expected: 1}\n".repeat(5);
    let results = Course::with_files(&[("cases/k.yaml", &kata), ("solutions/s.py", "def f():\n    while True: pass")])
        .run_grade(&[]);
    let result = get_kata_result(&results, "s");
    assert_eq!(get_verdicts(result), [TimeLimit; 5]);
    assert_contains(get_message(result, 1), "exceeded the time limit of 0.4 s");
    assert_contains(get_message(result, 4), "after earlier cases exhausted the total");
    assert_eq!(result.attention, [""; 0], "an infinite loop must add no attention item");
}

#[test]
fn cpu_contention_causes_no_timeout() {
    let source = "import time\ndef double_it(n):\n    start = time.process_time()\n    while time.process_time() - start < 0.1: pass\n    return 2 * n\n";
    let course = Course::with_files(&[("cases/k.yaml", &format!("time_limit: 0.2\n{DOUBLE_KATA}"))]);
    (0..12).for_each(|index| _ = course.write_file(&format!("solutions/{index}.py"), source));
    course.run_grade(&["--jobs", "12"]).students.iter().for_each(|student| assert_passes(&student.katas[0]));
}

#[test]
fn a_transient_memory_peak_is_attributed_to_its_call() {
    let kata = "function: f\nmemory_limit: 16\ncases:\n".to_owned()
        + &[1, 1, 40, 1, 40, 1].map(|size| format!("  - {{args: [{size}], expected: 1}}\n")).concat();
    let results = Course::with_files(&[
        ("cases/k.yaml", &kata),
        ("solutions/s.py", "def f(size): return min(1, len(b'x' * (size << 20)))"),
    ])
    .run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), [Pass, Pass, MemoryLimit, Pass, MemoryLimit, Pass]);
}

#[test]
fn corrupting_worker_state_fails_only_that_case() {
    let operations = [
        ("os.write(4, os.urandom(1).hex().encode() * 999)", Crash),
        ("os.write(4, b's' + bytes([255] * 4))", OutputLimit),
        ("os.close(4)", Crash),
        ("os.kill(os.getpid(), 9)", Crash),
        ("os.kill(os.getpid(), 19)", TimeLimit),
        ("[threading.Thread(target=time.sleep, args=[9]).start() for _ in range(999)]", MemoryLimit),
        ("[(file := tempfile.TemporaryFile(), file.write(bytes(1 << 24))) for _ in range(99)]", OutputLimit),
        ("open('big', 'wb').write(bytes(1 << 27))", OutputLimit),
        ("sys.stdout.buffer.write(b'\\xff}{')", Pass),
        ("os.write(1, b'\\0\\xffkata\\1' * 9999)", Pass),
        ("sys.stdout.close()", Pass),
    ];
    let cases: String = operations
        .iter()
        .map(|(code, _)| format!("  - {{args: [{code:?}], expected: 1}}\n  - {{args: ['0'], expected: 1}}\n"))
        .collect();
    let source = "import os, sys, tempfile, threading, time\nthreading.stack_size(1 << 18)\ndef f(code):\n    eval(code)\n    return 1\n";
    let results = Course::with_files(&[
        ("cases/k.yaml", &format!("function: f\ntime_limit: 1\ncases:\n{cases}")),
        ("solutions/s.py", source),
    ])
    .run_grade(&[]);
    assert_eq!(
        get_verdicts(get_kata_result(&results, "s")),
        operations.iter().flat_map(|(_, verdict)| [*verdict, Pass]).collect::<Vec<_>>()
    );
}

#[test]
fn large_arguments_and_results_pass() {
    let list_literal = format!("{:?}", (0..200_000).collect::<Vec<_>>());
    let kata = format!(
        "function: f\ncases:\n  - {{args: [{list_literal}], expected: {list_literal}}}\n  - {{args: [1], expected: 1}}\n"
    );
    assert_passes(get_kata_result(
        &Course::with_files(&[("cases/k.yaml", &kata), ("solutions/s.py", "def f(x): return x")]).run_grade(&[]),
        "s",
    ));
}

#[test]
fn grader_memory_is_bounded_for_oversized_results() {
    let kata = "function: f\ntime_limit: 20\ncases:\n".to_owned() + &"  - {args: [], expected: [1]}\n".repeat(15);
    let course = Course::with_files(&[
        ("cases/k.yaml", &kata),
        ("solutions/long.py", "def f(): return '\\0' * 15_000_000"),
        ("solutions/right.py", "def f(): return [1]"),
        ("solutions/wide.py", "def f(): return [None] * 1_900_000"),
    ]);
    let mut grader = course.build_command(&["grade", "--out", "report"]).stdout(Stdio::null()).spawn().unwrap();
    let mut peak_kib = 0;
    while grader.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", grader.id())).unwrap_or_default();
        let sampled_peak_kib =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
        peak_kib = sampled_peak_kib.unwrap_or(peak_kib);
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!((1..150_000).contains(&peak_kib), "{peak_kib} KiB");
    let results = serde_json::from_str(&course.read_file("report/results.json")).unwrap();
    assert_passes(get_kata_result(&results, "right"));
    for id in ["long", "wide"] {
        assert_eq!(get_verdicts(get_kata_result(&results, id)), [WrongAnswer; 15]);
        assert_contains(get_message(get_kata_result(&results, id), 14), "the result is truncated");
    }
}

#[test]
fn extra_output_passes_only_if_it_is_whitespace() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "program: true\ncases: [{stdout: '1'}]"),
        ("solutions/padded.py", "print('1' + ' ' * 999_999 + '\\n' * 999_999)"),
        ("solutions/prompt.py", "print('A number?', 1)"),
        ("solutions/extra_lines.py", "print('1\\n' * 999_999)"),
    ]);
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "padded"));
    assert_eq!(
        get_verdicts(get_kata_result(&results, "prompt")),
        [WrongAnswer],
        "nothing is read, so nothing is a prompt"
    );
    assert_contains(
        get_message(get_kata_result(&results, "extra_lines"), 0),
        "(expected 1 line, got output over the size limit)",
    );
}

#[test_with::executable(node)]
#[test]
fn output_is_deterministic_despite_randomness_and_hash_order() {
    let course = Course::with_files(&[
        ("cases/k.yaml", DOUBLE_KATA),
        (
            "solutions/a.py",
            "import random\ndef double_it(n): return [random.random(), list(set('abcdefgh')), object()]",
        ),
        (
            "solutions/b.rs",
            "fn double_it(n: u8) -> Vec<u8> { (0..20 * n).collect::<std::collections::HashSet<_>>().into_iter().collect() }",
        ),
        ("solutions/c.py", "def double_it(n): open('absent')"),
        ("solutions/d.py", CORRECT_SOLUTION),
        ("cases/program.yaml", "program: true\ncases: [{stdout: x}]"),
        ("solutions/f/program.rs", "fn main() { panic!() }"),
    ]);
    course.write_file(
        "solutions/e.js",
        "const doubleIt = () => { console.log(new Error().stack); return Math.random() }",
    );
    let run_grade = |job_count| course.run_kata(&["grade", "--format", "json", "--jobs", job_count]).stdout;
    assert_eq!(run_grade("1"), run_grade("3"));
}

#[test]
fn a_lower_inherited_memory_limit_yields_ungraded() {
    let course = Course::with_files(&[
        ("cases/k.yaml", DOUBLE_KATA),
        ("solutions/s.py", "def double_it(n): return len(bytes(300 << 20)) and 2 * n"),
    ]);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"ulimit -d 200000; exec "$0" grade --format json"#, crate::common::KATA_BINARY]);
    let shell = shell.current_dir(course.get_path("")).env("KATA_CASES", "cases").env("KATA_SOLUTIONS", "solutions");
    assert_eq!(
        get_verdicts(get_kata_result(&crate::common::CommandOutput::from_command(shell).parse_results(), "s")),
        [Ungraded; 2]
    );
}

#[test]
fn a_failing_toolchain_yields_ungraded() {
    let course = Course::with_files(&[("cases/k.yaml", DOUBLE_KATA), ("solutions/s.py", CORRECT_SOLUTION)]);
    let results = crate::common::CommandOutput::from_command(
        course.build_command(&["grade", "--format", "json"]).env("KATA_PYTHON", "false"),
    )
    .parse_results();
    assert_eq!((get_verdicts(get_kata_result(&results, "s")), results.students[0].score), (vec![Ungraded; 2], None));
}
