//! The same checks for every language. Its directory here holds these files:
//!
//! - `values`: the functions of the katas in `cases/`, each of which returns its argument;
//! - `act`: `run_action(action, target)`, which performs `action` and returns `"done"`;
//! - `stack` and `effects`: the solutions of `class_cases/` and `effect_cases/`;
//! - `program`: a standalone program that performs the action in its first argument.

#[path = "../common/mod.rs"]
mod common;
mod functions;
mod guards;
mod programs;
mod steps;

use common::{Course, get_verdicts};
use kata_grader::results::Verdict;

/// The per-language parameters of the checks.
pub struct Language {
    name: &'static str,
    extension: &'static str,
    /// A file whose line 2 does not parse, and which would otherwise define `run_action`.
    invalid_source: &'static str,
}

impl Language {
    /// A course whose one student, `s`, submits this fixture.
    fn create_course(&self, fixture: &str) -> Course {
        let (course, file) = (Course::new(), format!("{fixture}.{}", self.extension));
        course.copy_fixture(&format!("tests/conformance/{}/{file}", self.name), &format!("solutions/s/{file}"));
        course
    }

    /// Grades one student who submits the starter of each of `katas`.
    fn assert_starters_score_zero(&self, course: &Course, katas: &[&str]) {
        for kata in katas {
            let starter_run = course.run_kata(&["starter", kata, "--language", self.name]);
            course.write_file(&format!("solutions/s/{kata}/{kata}.{}", self.extension), starter_run.stdout);
        }
        let results = course.run_grade(&katas.iter().flat_map(|kata| ["--kata", kata]).collect::<Vec<_>>());
        assert_eq!(results.students[0].katas.len(), katas.len());
        for result in &results.students[0].katas {
            assert!(get_verdicts(result).iter().all(|verdict| *verdict == Verdict::Exception), "{result:#?}");
        }
    }
}

/// A module of tests, which are ignored unless `$program` is installed.
macro_rules! define_suite {
    ($name:ident, $program:ident, $extension:literal, $invalid_source:literal, [$($group:ident),*]) => {
        mod $name {
            use super::*;

            const LANGUAGE: Language = Language { name: stringify!($name), extension: $extension, invalid_source: $invalid_source };
            $(define_group!($program, $group);)*
        }
    };
}

macro_rules! define_group {
    ($program:ident, functions) => {
        define_tests!(
            $program,
            functions,
            [
                each_fault_fails_only_its_own_case,
                stdout_is_captured_without_affecting_verdicts,
                hidden_inputs_are_omitted_from_feedback,
                a_syntax_error_is_a_load_error,
                a_missing_toolchain_yields_ungraded
            ]
        );
    };
    ($program:ident, values) => {
        define_tests!($program, functions, [values_round_trip, a_starter_loads_and_scores_zero]);
    };
    ($program:ident, guards) => {
        #[cfg(all(target_os = "linux", not(feature = "posix-backend")))]
        define_tests!($program, guards, [the_sandbox_denies_actions_that_succeed_unsandboxed]);
    };
    ($program:ident, programs) => {
        define_tests!($program, programs, [a_program_is_graded_on_its_output]);
    };
    ($program:ident, classes) => {
        define_tests!(
            $program,
            steps,
            [
                steps_map_to_language_conventions,
                a_faulty_member_fails_only_the_cases_that_use_it,
                a_class_starter_loads_and_scores_zero
            ]
        );
    };
    ($program:ident, effects) => {
        define_tests!($program, steps, [effects_and_linked_structures_are_observed, incorrect_side_effects_fail]);
    };
}

macro_rules! define_tests {
    ($program:ident, $group:ident, [$($check:ident),*]) => {
        $(#[test_with::executable($program)]
        #[test]
        fn $check() {
            $group::$check(&LANGUAGE);
        })*
    };
}

define_suite!(
    python,
    python3,
    "py",
    "x = 1\ndef run_action(action target):\n    return 1\n",
    [functions, values, guards, programs, classes, effects]
);

define_suite!(
    javascript,
    node,
    "js",
    "let x = 1;\nfunction runAction(action target) {}\n",
    [functions, values, guards, programs, classes, effects]
);

define_suite!(
    typescript,
    node,
    "ts",
    "let x: number = 1;\nfunction runAction(action: string target: string) {}\n",
    [functions, values, guards, programs, classes, effects]
);

define_suite!(
    java,
    javac,
    "java",
    "class Act {\n    static String runAction(String action String target) {}\n}\n",
    [functions, values, guards, programs, classes, effects]
);

define_suite!(
    rust,
    rustc,
    "rs",
    "const X: u8 = 1;\nfn run_action(action: &str target: &str) {}\n",
    [functions, values, guards, programs, classes, effects]
);

define_suite!(
    cpp,
    gcc,
    "cpp",
    "int x = 1;\nint run_action(int action int target) {}\n",
    [functions, values, guards, programs, classes, effects]
);

define_suite!(
    c,
    gcc,
    "c",
    "int x = 1;\nint run_action(int action int target) {}\n",
    [functions, guards, programs, effects]
);

define_suite!(
    go,
    go,
    "go",
    "package main\nfunc runAction(action string target string) {}\n",
    [functions, values, guards, programs, classes, effects]
);

define_suite!(
    csharp,
    dotnet,
    "cs",
    "class Act {\n    static string RunAction(string action string target) {}\n}\n",
    [functions, values, guards, programs, classes, effects]
);
