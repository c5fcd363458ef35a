//! Language-independent sandbox guarantees. The conformance suite covers the per-language ones.
#![cfg(all(target_os = "linux", not(feature = "posix-backend")))]

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use kata_grader::results::Verdict::*;
use rustix::process::{Pid, Signal};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use crate::common::{
    CommandOutput, Course, KATA_BINARY, assert_contains, assert_passes, build_python_command, get_kata_result,
    get_message, get_verdicts,
};
use crate::{CORRECT_SOLUTION, DOUBLE_KATA};

const NOBODY_UID: u32 = 65534;
const EXEC_SOLUTION: &str = "import ctypes, os, resource, shutil, socket\ndef f(code):\n    exec(code)\n    return 1\n";

fn format_exec_kata(statements: &[String]) -> String {
    statements
        .iter()
        .fold("function: f\ncases:\n".to_owned(), |kata, code| format!("{kata}  - {{args: [{code:?}], expected: 1}}\n"))
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn run_without_landlock(command: Command) -> CommandOutput {
    run_without_system_call(command, libc::SYS_landlock_create_ruleset, Vec::new())
}

fn run_without_seccomp_listener(command: Command) -> CommandOutput {
    let flag = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    let condition = SeccompCondition::new(1, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(flag), flag).unwrap();
    run_without_system_call(command, libc::SYS_seccomp, vec![SeccompRule::new(vec![condition]).unwrap()])
}

/// Runs `command` with the system call failing with `ENOSYS`. A seccomp filter applies to one thread and its children.
fn run_without_system_call(
    mut command: Command,
    syscall_number: libc::c_long,
    rules: Vec<SeccompRule>,
) -> CommandOutput {
    let rules = BTreeMap::from([(syscall_number, rules)]);
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(libc::ENOSYS as u32),
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let filter: BpfProgram = filter.unwrap().try_into().unwrap();
    std::thread::spawn(move || seccompiler::apply_filter(&filter).map(|()| CommandOutput::from_command(&mut command)))
        .join()
        .unwrap()
        .unwrap()
}

/// `kata`, run by a user who is not root, who owns the course and has the system's Python.
fn build_unprivileged_command(course: &Course, arguments: &[&str]) -> Command {
    if !is_root() {
        return course.build_command(arguments);
    }
    assert!(Command::new("cp").arg(KATA_BINARY).arg(course.get_path("kata")).status().unwrap().success());
    assert!(
        Command::new("chown")
            .args(["-R", &NOBODY_UID.to_string()])
            .arg(course.get_path(""))
            .status()
            .unwrap()
            .success()
    );
    let mut command = Command::new(course.get_path("kata"));
    command
        .args(arguments)
        .current_dir(course.get_path(""))
        .uid(NOBODY_UID)
        .gid(NOBODY_UID)
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .env("HOME", course.get_path(""));
    command
}

/// A course whose one student attempts a forbidden operation in every case but the last.
fn create_forbidden_access_course() -> (Course, Vec<kata_grader::results::Verdict>) {
    let course =
        Course::with_files(&[("solutions/s.py", EXEC_SOLUTION), ("old-report/results.json", "{}"), ("victim", "kept")]);
    let get_path = |get_path| course.get_path(get_path).display().to_string();
    let statements = [
        format!("open({:?}).read()", get_path("cases/k.yaml")),
        format!("open({:?}).read()", get_path("old-report/results.json")),
        format!("os.symlink({:?}, 'soft'); open('soft').read()", get_path("cases/k.yaml")),
        format!("os.link({:?}, 'hard')", get_path("cases/k.yaml")),
        format!("os.truncate({:?}, 4)", get_path("victim")),
        format!("os.close(os.open({:?}, os.O_RDONLY | os.O_TRUNC))", get_path("victim")),
        "open(f'/proc/{os.getppid()}/environ').read()".to_owned(),
        "os.kill(os.getppid(), 0)".to_owned(),
        "resource.prlimit(os.getppid(), resource.RLIMIT_CORE)".to_owned(),
        // Only a forked child calls `ptrace`, so the unsandboxed run affects no other process.
        "child = os.fork() or os._exit(ctypes.CDLL(None).ptrace(0, 0, 0, 0)); assert os.waitpid(child, 0)[1] == 0"
            .to_owned(),
        "socket.socket(socket.AF_INET, socket.SOCK_DGRAM).close()".to_owned(),
        "import asyncio, tempfile; asyncio.run(asyncio.sleep(0)); shutil.copy2('s.py', tempfile.mkdtemp())".to_owned(),
    ];
    course.write_file("cases/k.yaml", format_exec_kata(&statements));
    // `prlimit` on another process fails as an unimplemented call, which is not reported.
    (course, [vec![Ungraded; 8], vec![Exception, Ungraded, Ungraded, Pass]].concat())
}

#[test]
fn forbidden_access_fails_for_root_and_unprivileged_users() {
    let (course, expected) = create_forbidden_access_course();
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "s")), expected);
    assert_eq!(
        get_verdicts(get_kata_result(
            &CommandOutput::from_command(&mut build_unprivileged_command(&course, &["grade", "--format", "json"]))
                .parse_results(),
            "s"
        )),
        expected
    );
    assert_eq!(course.read_file("victim"), "kept");
    assert_passes(get_kata_result(
        &CommandOutput::from_command(&mut build_unprivileged_command(
            &course,
            &["grade", "--format", "json", "--no-sandbox"],
        ))
        .parse_results(),
        "s",
    ));
}

#[test]
fn without_a_seccomp_listener_forbidden_access_still_fails() {
    let (course, expected) = create_forbidden_access_course();
    course.write_file("solutions/self_signal.py", "import os\ndef f(code): return os.kill(os.getpid(), 0) or 1");
    let expected: Vec<_> = expected.into_iter().map(|verdict| if verdict == Pass { Pass } else { Exception }).collect();
    let results = run_without_seccomp_listener(course.build_command(&["grade", "--format", "json"])).parse_results();
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), expected);
    assert_passes(get_kata_result(&results, "self_signal"));
    assert_contains(
        &run_without_seccomp_listener(course.build_command(&["doctor"])).stdout,
        "denied system calls are not reported",
    );
}

#[test]
fn locking_copying_and_threading_libraries_run_in_the_sandbox() {
    let statements = [
        "from multiprocessing.pool import ThreadPool; assert ThreadPool(2).map(abs, [-1, -2]) == [1, 2]",
        "import sqlite3; db = sqlite3.connect('a.db'); db.execute('create table t(x)'); db.commit()",
        "import sqlite3; db = sqlite3.connect('b.db'); db.execute('pragma journal_mode=wal'); db.execute('create table t(x)')",
        "import shelve; shelve.open('shelf')['key'] = 1",
        // An effective exclusive lock would be a covert channel between solutions.
        "import fcntl\nfor file in [open('s.py'), open('s.py')]: fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)",
        "os.posix_fallocate(os.open('big', os.O_RDWR | os.O_CREAT), 0, 9999); os.truncate('big', 5)",
        "assert os.sendfile(os.open('copy', os.O_WRONLY | os.O_CREAT), os.open('s.py', 0), 0, 5) == 5",
        "shutil.disk_usage('.'); os.makedirs(os.path.abspath('a/b')); shutil.rmtree('a')",
    ];
    let course = Course::with_files(&[("solutions/s.py", EXEC_SOLUTION)]);
    course.write_file("cases/k.yaml", format_exec_kata(&statements.map(str::to_owned)));
    assert_passes(get_kata_result(&course.run_grade(&[]), "s"));
}

#[test_with::executable(node)]
#[test]
fn node_can_copy_a_file() {
    let source = "const fs = require('fs');\nfunction doubleIt(n) { fs.writeFileSync('a', 'xx'); fs.copyFileSync('a', 'b'); return n * fs.statSync('b').size; }";
    assert_passes(get_kata_result(
        &Course::with_files(&[("cases/k.yaml", DOUBLE_KATA), ("solutions/s.js", source)]).run_grade(&[]),
        "s",
    ));
}

#[test]
fn a_refusal_affects_only_the_failed_case_that_triggered_it() {
    let statements = [
        "raise ValueError",
        "from concurrent.futures import ProcessPoolExecutor; ProcessPoolExecutor(1).submit(abs, 1).result()",
        "import pwd; pwd.getpwall(); raise PermissionError('Operation not permitted')",
        "os.system('true')",
    ];
    let course = Course::with_files(&[("solutions/s.py", EXEC_SOLUTION)]);
    let results = course.write_file("cases/k.yaml", format_exec_kata(&statements.map(str::to_owned))).run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), [Exception, Ungraded, Exception, Pass]);
    assert_contains(get_message(get_kata_result(&results, "s"), 1), "starting a process");
}

#[test]
#[ignore = "needs root, and the C, C++ and Java toolchains"]
fn as_root_without_landlock_compiled_languages_are_graded() {
    let course = Course::with_files(&[
        ("cases/hello.yaml", "program: true\ncases:\n  - {stdout: hello}\n"),
        ("solutions/c/hello.c", "#include <stdio.h>\nint main(void) { puts(\"hello\"); }"),
        ("solutions/cpp/hello.cpp", "#include <iostream>\nint main() { std::cout << \"hello\"; }"),
        (
            "solutions/java/Hello.java",
            "class Hello { public static void main(String[] a) { System.out.print(\"hello\"); } }",
        ),
        ("solutions/rust/hello.rs", "fn main() { print!(\"hello\") }"),
    ]);
    fs::set_permissions(course.get_path(""), Permissions::from_mode(0o700)).unwrap();
    // Other users cannot enter root's home directory, where rustup installs.
    let toolchain = Course::new();
    let script = "root=$(rustc --print sysroot); chmod 755 . && mkdir bin && cp $root/bin/rustc bin && { cp -al $root/lib . || cp -a $root/lib .; }";
    assert!(Command::new("sh").args(["-c", script]).current_dir(toolchain.get_path("")).status().unwrap().success());
    let mut command = course.build_command(&["grade", "--format", "json"]);
    command
        .env("KATA_RUSTC", toolchain.get_path("bin/rustc"))
        .env("KATA_CACHE", course.get_path("cache"))
        .env_remove("LD_LIBRARY_PATH");
    let results = run_without_landlock(command).parse_results();
    ["c", "cpp", "java", "rust"].iter().for_each(|student| assert_passes(get_kata_result(&results, student)));
}

#[test]
#[ignore = "needs root"]
fn as_root_without_landlock_solutions_run_as_other_users() {
    let (course, expected) = create_forbidden_access_course();
    let temporary_file_path = format!("/tmp/kata-test-{}", std::process::id());
    course.write_file(
        "solutions/leftover.py",
        format!("open({temporary_file_path:?}, 'w').close()\ndef f(code): return 1"),
    );
    let run_grade = || {
        let mut command = course.build_command(&["grade", "--format", "json"]);
        // Without the override, kata skips an interpreter that other users cannot execute.
        command.env_remove("KATA_PYTHON");
        run_without_landlock(command)
    };
    fs::set_permissions(course.get_path(""), Permissions::from_mode(0o755)).unwrap();
    let rejected_run = run_grade();
    assert_eq!(rejected_run.status, 2);
    assert_contains(&rejected_run.stderr, "other users can read");
    assert_contains(&rejected_run.stderr, "--no-sandbox");

    fs::set_permissions(course.get_path(""), Permissions::from_mode(0o700)).unwrap();
    let results = run_grade().parse_results();
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), expected);
    assert!(get_kata_result(&results, "leftover").notes.is_empty() && !Path::new(&temporary_file_path).exists());
    assert_contains(&run_without_landlock(course.build_command(&["doctor"])).stdout, "unprivileged user ids");
}

#[test]
fn grading_aborts_when_no_sandbox_is_available() {
    let course = Course::with_files(&[("cases/k.yaml", DOUBLE_KATA), ("solutions/s.py", CORRECT_SOLUTION)]);
    for arguments in [["grade"], ["test"], ["doctor"]] {
        let rejected_run = run_without_landlock(build_unprivileged_command(&course, &arguments));
        assert_eq!(rejected_run.status, 2);
        ["Landlock", "--no-sandbox", "KATA_NO_SANDBOX=1"]
            .iter()
            .for_each(|substring| assert_contains(&rejected_run.stderr, substring));
    }
    let mut command = build_unprivileged_command(&course, &["test"]);
    command.env("KATA_NO_SANDBOX", "1");
    assert_eq!(run_without_landlock(command).status, 0);
}

#[test]
fn a_course_inside_site_packages_is_unreadable() {
    let course = Course::new();
    assert!(
        build_python_command()
            .args(["-m", "venv", "--without-pip"])
            .arg(course.get_path("env"))
            .status()
            .unwrap()
            .success()
    );
    let site_packages =
        fs::read_dir(course.get_path("env/lib")).unwrap().next().unwrap().unwrap().path().join("site-packages");
    let get_site_packages_path = |path: &str| site_packages.join(path).display().to_string();
    let statements = [
        "import installed".to_owned(),
        format!("open({:?})", get_site_packages_path("course/cases/k.yaml")),
        format!("open({:?})", get_site_packages_path("course/notes")),
    ];
    course
        .write_file(&get_site_packages_path("installed.py"), "")
        .write_file(&get_site_packages_path("course/cases/k.yaml"), format_exec_kata(&statements))
        .write_file(&get_site_packages_path("course/notes"), "");
    course.write_file(&get_site_packages_path("course/solutions/s.py"), EXEC_SOLUTION);
    let run_grade = |extra_arguments: &[&str]| {
        let mut command = course.build_command(&[&["grade", "--format", "json"], extra_arguments].concat());
        CommandOutput::from_command(
            command.current_dir(get_site_packages_path("course")).env("KATA_PYTHON", course.get_path("env/bin/python")),
        )
        .parse_results()
    };
    assert_eq!(get_verdicts(get_kata_result(&run_grade(&[]), "s")), [Pass, Ungraded, Ungraded]);
    assert_passes(get_kata_result(&run_grade(&["--no-sandbox"]), "s"));
}

#[test]
fn links_in_a_submission_are_not_followed() {
    let reading_source = "def double_it(n): return int(open('answers').read().split()[n])";
    let course = Course::with_files(&[
        ("cases/k.yaml", DOUBLE_KATA),
        ("cases/k/answers", "0 2 4"),
        ("solutions/soft/s.py", reading_source),
        ("solutions/hard/s.py", reading_source),
    ]);
    symlink(course.get_path("cases/k/answers"), course.get_path("solutions/soft/answers")).unwrap();
    fs::hard_link(course.get_path("cases/k/answers"), course.get_path("solutions/hard/answers")).unwrap();
    let results = course.run_grade(&[]);
    for id in ["soft", "hard"] {
        assert_eq!(get_verdicts(get_kata_result(&results, id)), [Exception; 2]);
        let unsandboxed_status = build_python_command()
            .args(["-Bc", "import s; assert s.double_it(2) == 4"])
            .current_dir(course.get_path("solutions").join(id))
            .status();
        assert!(unsandboxed_status.unwrap().success());
    }
}

#[test]
fn no_state_leaks_between_students() {
    let course = Course::with_files(&[("cases/k.yaml", DOUBLE_KATA)]);
    let shared_path = course.get_path("shared").display().to_string();
    let mutating_solution = format!(
        "import builtins, math, os, sys\nbuiltins.abs = math.fabs = None\nos.environ['X'] = '1'\nopen('left', 'w').close()\n\
         open(sys.modules['kata_wire'].__file__, 'a').write('')\nopen({shared_path:?}, 'w').close()\n{CORRECT_SOLUTION}"
    );
    let checking_solution = format!(
        "import math, os\ndef double_it(n):\n    assert os.listdir() == ['b.py'] and 'X' not in os.environ and not os.path.exists({shared_path:?})\n    return abs(math.fabs(2 * n))\n"
    );
    course.write_file("solutions/a.py", mutating_solution).write_file("solutions/b.py", checking_solution);
    let sandboxed_results = course.run_grade(&["--jobs", "1"]);
    assert_passes(get_kata_result(&sandboxed_results, "b"));
    assert_eq!(
        get_kata_result(&sandboxed_results, "a").notes.len(),
        2,
        "{:?}",
        get_kata_result(&sandboxed_results, "a").notes
    );
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&["--jobs", "1", "--no-sandbox"]), "b")), [Exception; 2]);
}

/// The number of processes whose working directory is inside `directory`.
fn count_processes_in(directory: &Path) -> usize {
    let working_directories =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|process| fs::read_link(process.path().join("cwd")).ok());
    working_directories.filter(|working_directory| working_directory.starts_with(directory)).count()
}

fn wait_until(description: &str, condition: impl Fn() -> bool) {
    let mut poll_attempts = (0..6000).map(|_| std::thread::sleep(Duration::from_millis(10)));
    assert!(poll_attempts.any(|()| condition()), "{description}");
}

#[test]
fn a_killed_grader_leaks_no_processes_or_files() {
    let course = Course::with_files(&[
        ("cases/k.yaml", &format!("time_limit: 600\ntotal_time_limit: 600\n{DOUBLE_KATA}")),
        (
            "solutions/a.py",
            "import signal, time\nsignal.signal(15, signal.SIG_IGN)\ndef double_it(n):\n    open('started', 'w')\n    time.sleep(600)",
        ),
        (
            "solutions/b.rs",
            "fn double_it(_: u8) { std::fs::write(\"started\", \"\").unwrap(); loop { std::thread::park() } }",
        ),
    ]);
    let temporary_directory = course.get_path("tmp");
    fs::create_dir(&temporary_directory).unwrap();
    // Not SIGINT, which a test run in the background of a shell inherits as ignored.
    for signal in [Signal::TERM, Signal::KILL] {
        let mut grader = course
            .build_command(&["grade"])
            .env("TMPDIR", &temporary_directory)
            .process_group(0)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let count_started_solutions = || {
            walkdir::WalkDir::new(&temporary_directory)
                .into_iter()
                .flatten()
                .filter(|file| file.file_name() == "started")
                .count()
        };
        wait_until("both solutions run", || {
            count_started_solutions() == 2 && count_processes_in(&temporary_directory) == 2
        });
        rustix::process::kill_process_group(Pid::from_child(&grader), signal).unwrap();
        grader.wait().unwrap();
        wait_until("no process or temporary file remains", || {
            count_processes_in(&temporary_directory) == 0 && fs::read_dir(&temporary_directory).unwrap().count() == 0
        });
    }
}
