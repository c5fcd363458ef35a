//! A terminal with real processes on its other end.

use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use super::command::Command;
use super::grants::{Installation, ProtectedPaths};
use super::launcher::Sandbox;
use super::policy::SandboxPolicy;
use super::terminal::Terminal;

/// Runs `program`, types one of `lines` each time that it waits, and then EOF. `<>` in the returned output marks each wait.
fn run_interactive_program(program: &Path, arguments: &[&str], lines: &[&str]) -> String {
    let sandbox = Sandbox::new(ProtectedPaths::default(), true).unwrap();
    let program = program.canonicalize().unwrap();
    let readable_paths = vec![program.ancestors().nth(2).unwrap().to_owned()];
    let grants = sandbox.open_grants(&Installation { readable_paths, ..Installation::default() }).unwrap();
    let (scratch, terminal) = (sandbox.create_scratch_directory([], Path::new("")).unwrap(), Terminal::open().unwrap());
    let policy = SandboxPolicy {
        grants: &grants,
        readable_paths: &[],
        scratch: &scratch,
        can_fork: false,
        max_data_mib: 2048,
        terminal: Some(&terminal),
    };
    let descriptors = (0..3).map(|_| terminal.clone_slave().unwrap()).collect();
    let mut process = sandbox.spawn(&Command::new(program).args(arguments), policy, descriptors).unwrap();
    let (mut output, mut lines, deadline) = (Vec::new(), lines.iter(), Instant::now() + Duration::from_secs(60));
    loop {
        process.handle_notification().unwrap();
        let (has_exited, is_waiting) =
            (process.read_usage().unwrap().has_exited, process.is_waiting_for_input(&terminal).unwrap());
        assert_eq!(terminal.master().read_to_end(&mut output).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
        if has_exited {
            return String::from_utf8(output).unwrap();
        }
        if is_waiting {
            output.extend(b"<>");
            lines.next().map_or_else(|| terminal.send_eof(), |line| terminal.send_line(line.as_bytes())).unwrap();
        }
        assert!(Instant::now() < deadline, "timeout after {}", String::from_utf8_lossy(&output));
        std::thread::sleep(Duration::from_micros(200));
    }
}

#[test]
fn the_terminal_can_be_reopened_by_path() {
    let script = "printf a; read x < /dev/tty; printf b; read y < /dev/stdin; read z || echo \"$x $y\"";
    assert_eq!(
        run_interactive_program(Path::new("/bin/sh"), &["-c", script], &["1\x03\x15", "2\r\n"]),
        "a<>b<><>1\x03\x15 2\n"
    );
}

#[test]
fn a_long_line_is_not_truncated() {
    let line = "x".repeat(200_000);
    assert_eq!(run_interactive_program(Path::new("/bin/sh"), &["-c", "read x; echo ${#x}"], &[&line]), "<>200000\n");
}

#[test_with::executable(bash)]
#[test]
fn a_read_with_a_timeout_counts_as_waiting_for_input() {
    let output = run_interactive_program(&which::which("bash").unwrap(), &["-c", "read -t 50 x; echo $x"], &["1"]);
    assert_eq!(output, "<>1\n");
}

#[test_with::executable(node)]
#[test]
fn an_event_loop_waits_for_input_only_after_its_timer() {
    let script = "const lines = require('readline').createInterface({ input: process.stdin, terminal: true });
        setTimeout(() => { console.log('ready'); lines.once('line', (line) => { console.log(line); lines.close(); }); }, 200);";
    let probe = std::process::Command::new("node").args(["-p", "process.execPath"]).output().unwrap();
    let node = String::from_utf8(probe.stdout).unwrap();
    assert_eq!(
        run_interactive_program(Path::new(node.trim()), &["--openssl-config=/dev/null", "-e", script], &["ab"]),
        "ready\n<>ab\n"
    );
}
