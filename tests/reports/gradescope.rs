//! The scripts in `examples/gradescope`, in a copy of Gradescope's layout.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Course, KATA_BINARY};
use crate::{CORRECT_SOLUTION, DOUBLE_KATA, INCORRECT_SOLUTION, assert_contains, create_course_with_mixed_verdicts};

fn create_autograder() -> Course {
    let root = Course::new();
    root.write_file("source/cases/double.yaml", DOUBLE_KATA);
    root.write_file("source/setup.sh", include_str!("../../examples/gradescope/setup.sh"));
    root.write_file("run_autograder", include_str!("../../examples/gradescope/run_autograder"));
    root.write_file("submission/kata.py", INCORRECT_SOLUTION);
    symlink(KATA_BINARY, root.get_path("source/kata")).unwrap();
    assert!(run_script(&root, "source/setup.sh"));
    root
}

fn run_script(root: &Course, script: &str) -> bool {
    Command::new("bash").arg(root.get_path(script)).current_dir("/").output().unwrap().status.success()
}

fn run_autograder(root: &Course) -> Value {
    assert!(run_script(root, "run_autograder"));
    serde_json::from_str(&root.read_file("results/results.json")).unwrap()
}

#[test]
fn hidden_cases_have_after_published_visibility() {
    let root = create_autograder();
    let results = run_autograder(&root);
    assert_eq!([&results["score"], &results["output_format"]], [&json!(1), &json!("text")]);
    let expected_diff = "wrong answer\ndouble(3)\n  - expected 6\n  + returned 9\nhint: Add it to itself.";
    let expected = json!([
        {"name": "double: zero", "score": 1, "max_score": 1, "status": "passed", "output": "", "visibility": "visible"},
        {"name": "double: three", "score": 0, "max_score": 1, "status": "failed", "output": expected_diff, "visibility": "visible"},
        {"name": "double: large", "score": 0, "max_score": 1, "status": "failed", "output": "wrong answer",
         "visibility": "after_published"},
    ]);
    assert_eq!(results["tests"], expected);
    for directory in ["source", "results", "submission"] {
        assert_eq!(root.get_path(directory).metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
}

#[test]
fn a_grader_error_writes_valid_results_with_a_pending_grade() {
    let root = create_autograder();
    let assert_pending = |expected: &str| {
        let results = run_autograder(&root);
        assert_contains(results["output"].as_str().unwrap(), expected);
        assert_contains(results["output"].as_str().unwrap(), "Your grade is pending");
        assert_eq!([&results["score"], &results["tests"][0]["name"]], [&json!(0), &json!("Grade pending")]);
        assert!(!results.to_string().contains("70707"));
    };
    root.write_file("submission/other.py", CORRECT_SOLUTION);
    assert_pending("could not be graded automatically");

    root.write_file("source/cases/double.yaml", DOUBLE_KATA.replace("hidden:", "hiden:"));
    assert_pending("The grader failed with an internal error, which your submission did not cause.");
    assert!(!run_script(&root, "source/setup.sh"));

    fs::remove_file(root.get_path("source/kata")).unwrap();
    assert_pending("The grader failed");
}

#[test]
fn the_gradescope_format_requires_a_single_student() {
    let run = create_course_with_mixed_verdicts().run_kata(&["grade", "--format", "gradescope"]);
    assert_eq!(run.status, 2);
    assert_contains(&run.stderr, "describes one student, not 3");
    assert_contains(
        serde_json::from_str::<Value>(&run.stdout).unwrap()["output"].as_str().unwrap(),
        "The grader failed",
    );
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "posix-backend")))]
fn without_landlock_root_grades_a_world_readable_submission() {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let root = create_autograder();
    root.write_file("source/course.yaml", "students: {submission: {comment: From the course file.}}");
    for directory in ["", "submission"] {
        fs::set_permissions(root.get_path(directory), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let (rules, enosys_action) =
        ([(libc::SYS_landlock_create_ruleset, Vec::new())], SeccompAction::Errno(libc::ENOSYS as u32));
    let filter = SeccompFilter::new(
        rules.into(),
        SeccompAction::Allow,
        enosys_action,
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let program: BpfProgram = filter.unwrap().try_into().unwrap();
    // A seccomp filter applies to one thread and its children.
    let run_with_filter = move || seccompiler::apply_filter(&program).map(|()| run_autograder(&root));
    let results = std::thread::spawn(run_with_filter).join().unwrap().unwrap();
    // Only root can change user ids; for anyone else there is no sandbox, and the grade is pending.
    let (expected_score, expected_output) =
        if rustix::process::geteuid().is_root() { (1, "From the course file.") } else { (0, "pending") };
    assert_eq!(results["score"], expected_score, "{results}");
    assert_contains(results["output"].as_str().unwrap(), expected_output);
}
