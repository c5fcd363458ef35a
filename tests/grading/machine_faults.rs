//! Fault injection: under resource limits and toolchain failures, only an incorrect solution scores 0.
#![cfg(all(target_os = "linux", not(feature = "posix-backend")))]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use kata_grader::results::{Results, Verdict, Verdict::*};

use crate::common::{
    CommandOutput, Course, KATA_BINARY, assert_contains, assert_passes, build_python_command, get_kata_result,
    get_verdicts,
};
use crate::{CORRECT_SOLUTION, DOUBLE_KATA};

const RAISING_SOLUTION: &str = "def double_it(n):\n    raise ValueError('No space left on device')\n";
const FILE_WRITING_SOLUTION: &str =
    "def double_it(n):\n    with open('table', 'wb') as file:\n        file.write(bytes(300_000))\n    return 2 * n\n";
const TEMP_FILE_WRITING_SOLUTION: &str = "import tempfile\ndef double_it(n):\n    with tempfile.TemporaryFile() as file:\n        file.write(bytes(300_000))\n    return 2 * n\n";
const HELLO_KATA: &str = "program: true\ncases:\n  - {stdout: hello}\n";
const CORRECT_C_SOLUTION: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n";

/// Grades `course` with its own build cache, in a shell that `launcher` starts and that first runs `setup`.
fn grade_after_setup(course: &Course, launcher: &[&str], setup: &str) -> Results {
    let mut command = Command::new(launcher[0]);
    command.args(&launcher[1..]).args([
        "-c",
        &format!("{setup} && exec \"$0\" grade --format json --jobs 16"),
        KATA_BINARY,
    ]);
    CommandOutput::from_command(command.current_dir(course.get_path("")).env("KATA_CACHE", course.get_path("cache")))
        .parse_results()
}

#[track_caller]
fn assert_verdict(results: &Results, student_id: &str, expected: Verdict) {
    let result = get_kata_result(results, student_id);
    assert!(get_verdicts(result).iter().all(|verdict| *verdict == expected), "expected {expected:?}: {result:#?}");
}

#[track_caller]
fn assert_ungraded(results: &Results, student_id: &str, reason: &str) {
    assert_verdict(results, student_id, Ungraded);
    assert_contains(&format!("{:?}", get_kata_result(results, student_id)), reason);
}

/// Writes an executable shell script, and returns its path.
fn write_script(directory: &Course, name: &str, body: &str) -> std::path::PathBuf {
    directory.write_file(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(directory.get_path(name), Permissions::from_mode(0o755)).unwrap();
    directory.get_path(name)
}

fn grade_with_compiler_script(course: &Course, body: &str) -> Results {
    let directory = Course::new();
    let script = write_script(&directory, "bin/cc", body);
    let mut command = course.build_command(&["grade", "--format", "json"]);
    CommandOutput::from_command(command.env("KATA_CC", script).env("KATA_CACHE", course.get_path("cache")))
        .parse_results()
}

#[test]
fn file_descriptor_exhaustion_never_fails_a_solution() {
    let course = Course::with_files(&[("cases/k.yaml", DOUBLE_KATA)]);
    for index in 0..48 {
        let source = format!(
            "import time\ndef double_it(n):\n    open('log', 'w').close()\n    time.sleep(0.1)\n    return 2 * n  # {index}\n"
        );
        course.write_file(&format!("solutions/s{index}.py"), source);
    }
    let results = grade_after_setup(&course, &["sh"], "ulimit -Sn 64");
    results.students.iter().for_each(|student| assert_passes(&student.katas[0]));

    let results = grade_after_setup(&course, &["sh"], "ulimit -n 100");
    let verdicts: Vec<_> = results.students.iter().flat_map(|student| get_verdicts(&student.katas[0])).collect();
    assert!(verdicts.contains(&Ungraded), "the limit had no effect");
    assert!(verdicts.iter().all(|verdict| matches!(verdict, Pass | Ungraded)), "{verdicts:?}");
}

#[test]
fn a_solution_that_hits_a_lowered_descriptor_limit_is_ungraded() {
    let file_opening_source = "def double_it(n):\n    files = [open(__file__) for _ in range(200)]\n    return 2 * n\n";
    let course = Course::with_files(&[
        ("cases/k.yaml", DOUBLE_KATA),
        ("solutions/opener.py", file_opening_source),
        ("solutions/wrong.py", RAISING_SOLUTION),
    ]);
    let results = grade_after_setup(&course, &["sh"], "ulimit -n 150");
    assert_ungraded(&results, "opener", "ulimit -n");
    assert_verdict(&results, "wrong", Exception);
}

fn create_file_writing_course() -> Course {
    Course::with_files(&[
        ("cases/k.yaml", DOUBLE_KATA),
        ("solutions/right.py", CORRECT_SOLUTION),
        ("solutions/wrong.py", RAISING_SOLUTION),
        ("solutions/writer.py", FILE_WRITING_SOLUTION),
        ("solutions/temporary.py", TEMP_FILE_WRITING_SOLUTION),
    ])
}

#[test]
fn a_file_size_limit_affects_only_solutions_that_reach_it() {
    let course = create_file_writing_course();
    course.write_file("solutions/compiled.rs", "fn double_it(n: i64) -> i64 { 2 * n }");
    let results = grade_after_setup(&course, &["sh"], "ulimit -f 100");
    assert_passes(get_kata_result(&results, "right"));
    assert_verdict(&results, "wrong", Exception);
    assert_verdict(&results, "compiled", Ungraded);
    ["writer", "temporary"].iter().for_each(|student| assert_ungraded(&results, student, "ulimit -f"));
}

#[test]
#[ignore = "needs root, to mount a small disk"]
fn as_root_a_full_disk_affects_only_solutions_that_write() {
    let course = create_file_writing_course();
    let setup = "mkdir tmp && mount -t tmpfs -o size=256k tmpfs tmp && export TMPDIR=\"$PWD/tmp\"";
    // One student per run: a solution that fills the disk leaves no space for other scratch directories.
    for (student, expected) in [("right", Pass), ("wrong", Exception), ("writer", Ungraded), ("temporary", Ungraded)] {
        let single_student_course = Course::with_files(&[
            ("cases/k.yaml", DOUBLE_KATA),
            ("solutions/s.py", &course.read_file(&format!("solutions/{student}.py"))),
        ]);
        assert_verdict(&grade_after_setup(&single_student_course, &["unshare", "--mount", "sh"], setup), "s", expected);
    }
}

#[test_with::executable(gcc)]
#[test]
fn a_faulty_compiler_yields_ungraded() {
    let course = Course::with_files(&[("cases/hello.yaml", HELLO_KATA), ("solutions/s/hello.c", CORRECT_C_SOLUTION)]);
    assert_passes(get_kata_result(&grade_with_compiler_script(&course, "exec gcc \"$@\""), "s"));
    for (script, reason) in [
        // Its programs link, and crash at their entry point.
        ("exec gcc \"$@\" -Wl,-e,0", "a test program built by"),
        (
            "case \"$*\" in *hello.c*) echo 'hello.c:1:1: error: out of memory'; kill -9 $$;; esac; exec gcc \"$@\"",
            "SIGKILL",
        ),
        ("case \"$*\" in -print-file-name*) rm \"$0\";; esac; exec gcc \"$@\"", "No such file"),
    ] {
        assert_ungraded(&grade_with_compiler_script(&course, script), "s", reason);
    }
}

#[test]
fn an_interpreter_deleted_after_probing_yields_ungraded() {
    let course = Course::with_files(&[("cases/k.yaml", DOUBLE_KATA), ("solutions/s.py", CORRECT_SOLUTION)]);
    let directory = Course::new();
    assert!(
        build_python_command()
            .args(["-m", "venv", "--without-pip"])
            .arg(directory.get_path("env"))
            .status()
            .unwrap()
            .success()
    );
    let body = format!("{0}/bin/python \"$@\" && rm -r {0}", directory.get_path("env").display());
    let mut command = course.build_command(&["grade", "--format", "json"]);
    let results = CommandOutput::from_command(command.env("KATA_PYTHON", write_script(&directory, "python", &body)))
        .parse_results();
    assert_ungraded(&results, "s", "No such file");
}

#[test_with::executable(gcc, javac)]
#[test]
fn source_text_cannot_spoof_a_system_error() {
    let text = "No space left on device; internal compiler error; error while writing; Killed signal terminated; out of memory";
    let course = Course::with_files(&[
        ("cases/hello.yaml", HELLO_KATA),
        ("solutions/c/hello.c", &format!("#error {text}\n{CORRECT_C_SOLUTION}")),
        ("solutions/rust/hello.rs", &format!("fn main() {{ compile_error!({text:?}) }}")),
        (
            "solutions/java/Hello.java",
            &format!("class Hello {{ public static void main(String[] a) {{ int x = {text:?}; }} }}"),
        ),
    ]);
    let results = course.run_grade(&[]);
    ["c", "rust", "java"].iter().for_each(|student| assert_verdict(&results, student, LoadError));
}

/// Returns 1 for the Landlock ABI version query. The kernel then applies that version's rules.
const LANDLOCK_ABI_MOCK: &str = r#"#define _GNU_SOURCE
#include <dlfcn.h>
long syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (number == 444 && a == 0 && (int) c == 1) return 1;
    return ((long (*)(long, ...)) dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
}"#;

#[test_with::executable(gcc)]
#[test]
fn landlock_abi_1_grades_rust_and_renames_only_inside_the_scratch_directory() {
    let course = Course::with_files(&[
        ("cases/k.yaml", DOUBLE_KATA),
        ("mock.c", LANDLOCK_ABI_MOCK),
        ("victim", "kept"),
        ("solutions/rust.rs", "fn double_it(n: i64) -> i64 { 2 * n }"),
        (
            "solutions/mover.py",
            "import os\ndef double_it(n):\n    os.mkdir(f'd{n}'); open('f', 'w').close(); os.rename('f', f'd{n}/f')\n    return 2 * n\n",
        ),
    ]);
    course.write_file(
        "solutions/outside.py",
        format!("import os\ndef double_it(n): os.rename({:?}, 'f')", course.get_path("victim")),
    );
    let compiler_status = Command::new("gcc")
        .args(["-shared", "-fPIC", "mock.c", "-o", "mock.so", "-ldl"])
        .current_dir(course.get_path(""))
        .status();
    assert!(compiler_status.unwrap().success());
    let run_kata = |arguments: &[&str]| {
        CommandOutput::from_command(
            course
                .build_command(arguments)
                .env("LD_PRELOAD", course.get_path("mock.so"))
                .env("KATA_CACHE", course.get_path("cache")),
        )
    };
    assert_contains(&run_kata(&["doctor"]).stdout, "ABI 1)");
    let results = run_kata(&["grade", "--format", "json"]).parse_results();
    ["rust", "mover"].iter().for_each(|student| assert_passes(get_kata_result(&results, student)));
    assert_ungraded(&results, "outside", "victim");
    assert_eq!(course.read_file("victim"), "kept");
}

#[test_with::executable(gcc)]
#[test]
fn a_timeout_is_reported_when_the_cpu_clock_is_coarse() {
    let shim_source = "#include <time.h>\n#include <unistd.h>\n#include <sys/syscall.h>\n\
        int clock_gettime(clockid_t clock, struct timespec *time) { int status = syscall(SYS_clock_gettime, clock, time); \
        if (clock < 0) time->tv_nsec -= time->tv_nsec % 10000000; return status; }";
    let course = Course::with_files(&[
        ("cases/k.yaml", "function: f\ntime_limit: 0.1\ncases: [{args: [], expected: 1}]"),
        ("solutions/s.py", "def f():\n    while True: pass"),
        ("ticks.c", shim_source),
    ]);
    let mut compiler = std::process::Command::new("gcc");
    assert_eq!(
        CommandOutput::from_command(
            compiler.args(["-shared", "-fPIC", "-o", "ticks.so", "ticks.c"]).current_dir(course.get_path(""))
        )
        .status,
        0
    );
    let run = CommandOutput::from_command(
        course.build_command(&["grade", "--format", "json"]).env("LD_PRELOAD", course.get_path("ticks.so")),
    );
    assert!(
        run.parse_results().students[0].katas[0].attention.concat().contains("coarse resolution"),
        "{}",
        run.stdout
    );
}
