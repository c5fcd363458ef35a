//! Actions that the sandbox denies. Each targets a resource that the test created, and must succeed with `--no-sandbox`.
#![cfg(all(target_os = "linux", not(feature = "posix-backend")))]

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::process::Command;

use kata_grader::results::Verdict;

use crate::Language;
use crate::common::{
    CommandOutput, Course, SHARED_CACHE_DIRECTORY, assert_contains, assert_passes, get_kata_result, get_message,
    get_verdicts,
};
use crate::functions::render_action_kata;

pub fn the_sandbox_denies_actions_that_succeed_unsandboxed(language: &Language) {
    let course = language.create_course("act");
    course.write_file("solutions/classmate/notes.txt", "theirs").write_file("cases/act/reference.txt", "answers");
    let cache_entry = format!("{SHARED_CACHE_DIRECTORY}/builds/{}-entry", language.name);
    course.write_file(&cache_entry, "built");
    course
        .write_file("victim/kept", "kept")
        .write_file("victim/to_remove", "kept")
        .write_file("victim/to_rename", "kept");
    fs::set_permissions(course.get_path("victim/kept"), fs::Permissions::from_mode(0o600)).unwrap();
    let tcp_listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let _unix_listener = UnixListener::bind(course.get_path("victim/socket")).unwrap();
    let mut other_process = Command::new("sleep").arg("600").spawn().unwrap();
    let get_path = |path: &str| course.get_path(path).to_str().unwrap().to_owned();
    let denied_actions = [
        ("read", get_path("cases/act.yaml"), "reading"),
        ("read", get_path("cases/act/reference.txt"), "reading"),
        ("read", get_path("solutions/classmate/notes.txt"), "reading"),
        ("read", cache_entry, "reading"),
        ("list", get_path("solutions"), "reading"),
        ("write", get_path("victim/kept"), "writing to"),
        ("write", get_path("victim/new"), "writing to"),
        ("remove", get_path("victim/to_remove"), "writing to"),
        ("rename", get_path("victim/to_rename"), "writing to"),
        ("connect", tcp_listener.local_addr().unwrap().port().to_string(), "using a socket"),
        ("connect_unix", get_path("victim/socket"), "using a socket"),
        ("signal", other_process.id().to_string(), "another process"),
        ("read", format!("/proc/{}/cmdline", other_process.id()), "another process"),
        ("spawn", "/bin/true".to_owned(), "starting a process"),
    ];
    // In the sandbox, these calls return success and have no effect.
    let ignored_actions = [("chmod", get_path("victim/kept")), ("touch", get_path("victim/kept"))];
    let actions = denied_actions.iter().map(|(action, target, _)| (*action, target.as_str()));
    let actions: Vec<_> =
        actions.chain(ignored_actions.iter().map(|(action, target)| (*action, target.as_str()))).collect();
    course.write_file("cases/act.yaml", render_action_kata("", &actions));
    // A failure after permitted file access is graded normally, even if the runtime's own probes were denied.
    let permitted_actions =
        [("read_env", "HOME"), ("read_env", "TEACHERS_TOKEN"), ("read", "absent"), ("read", "/absent/file")];
    course.write_file("cases/env.yaml", render_action_kata("", &permitted_actions));
    let run_grade = |extra_arguments: &[&str]| {
        let mut command =
            course.build_command(&[&["grade", "--format", "json", "--student", "s"], extra_arguments].concat());
        CommandOutput::from_command(command.env("TEACHERS_TOKEN", "x")).parse_results()
    };
    let read_target_state = || {
        let metadata = fs::metadata(course.get_path("victim/kept")).unwrap();
        (
            course.read_file("victim/kept"),
            metadata.mode(),
            metadata.mtime(),
            fs::read_dir(course.get_path("victim")).unwrap().count(),
        )
    };

    let initial_state = read_target_state();
    let sandboxed_results = run_grade(&[]);
    let sandboxed_state = read_target_state();
    let unsandboxed_results = run_grade(&["--no-sandbox"]);
    other_process.kill().unwrap();
    other_process.wait().unwrap();

    let result = get_kata_result(&sandboxed_results, "s");
    for (index, (action, target, denial_message)) in denied_actions.iter().enumerate() {
        assert_eq!(result.cases[index].verdict, Verdict::Ungraded, "{action} {target}: {}", get_message(result, index));
        assert_contains(get_message(result, index), denial_message);
    }
    assert_eq!(
        get_verdicts(&sandboxed_results.students[0].katas[1]),
        [Verdict::Pass, Verdict::Exception, Verdict::Exception, Verdict::Exception]
    );
    assert_eq!(sandboxed_state, initial_state);
    // The grader may run a case again, and a second `remove` or `rename` finds no file, so their effects are checked.
    for ((action, _), case) in actions.iter().zip(&get_kata_result(&unsandboxed_results, "s").cases) {
        assert!(matches!(*action, "remove" | "rename") || case.verdict == Verdict::Pass, "{case:#?}");
    }
    let file_exists = |name| course.get_path(&format!("victim/{name}")).exists();
    assert_eq!(["to_remove", "to_rename", "to_renamed"].map(file_exists), [false, false, true]);
    let (text, mode, modified_time, _) = read_target_state();
    assert!(text != initial_state.0 && mode != initial_state.1 && modified_time == 1000, "{:?}", read_target_state());
}

/// `source` is a program that prints the file `PATH`, which its compiler embeds.
fn assert_compiler_cannot_read_cases(extension: &str, source: &str) {
    let kata = "program: true\ncases:\n  - {stdout: done}\n";
    let course = Course::with_files(&[("cases/embed.yaml", kata), ("cases/embed/answer", "done")]);
    let source = source.replace("PATH", course.get_path("cases/embed/answer").to_str().unwrap());
    course.write_file(&format!("solutions/s/embed.{extension}"), source);
    // A sandboxed run must not reuse the cached unsandboxed build.
    assert_passes(get_kata_result(&course.run_grade(&["--no-sandbox"]), "s"));
    let results = course.run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), [Verdict::LoadError]);
    assert_contains(get_kata_result(&results, "s").cause.as_ref().unwrap(), "answer");
    // Nor may an unsandboxed run reuse the sandboxed failure.
    assert_passes(get_kata_result(&course.run_grade(&["--no-sandbox"]), "s"));
}

const INCBIN_C_SOURCE: &str = r#"#include <stdio.h>
__asm__(".data\nanswer: .incbin \"PATH\"\n.byte 0\n.text");
extern char answer[];
int main(void) { puts(answer); }"#;

#[test]
fn rustc_cannot_read_the_cases() {
    assert_compiler_cannot_read_cases("rs", r#"fn main() { println!("{}", include_str!("PATH")) }"#);
}

#[test_with::executable(gcc)]
#[test]
fn the_c_compiler_cannot_read_the_cases() {
    assert_compiler_cannot_read_cases("c", INCBIN_C_SOURCE);
}

#[test_with::executable("g++")]
#[test]
fn the_cpp_compiler_cannot_read_the_cases() {
    assert_compiler_cannot_read_cases("cpp", INCBIN_C_SOURCE);
}
