//! One libtest test for each student, kata and case.
//!
//! The engine grades the selected tests in the background, a student and kata at a time. A test only waits for its
//! result, so that no thread of libtest's is ever the limit.

use std::collections::HashSet;
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use crate::discovery::{Request, SearchOutcome, Submission, find_solution};
use crate::error::{Error, Result};
use crate::evaluate::{Detail, Grader, GraderConfig, Job, JobResult, Options};
use crate::languages::{InstalledToolchain, Language};
use crate::results::Verdict;
use crate::submissions::{ExcludedPaths, Student};
use crate::suite::{self, Suite};
use crate::text::{escape_control_chars, escape_line, truncate_chars};

const MAX_ID_CHARS: usize = 100;
/// The status that a shell reports for a process killed by SIGPIPE.
const EXIT_BROKEN_PIPE: i32 = 141;

/// How to handle a filter that matches no test.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EmptyFilterPolicy {
    /// Cargo gives the filter to every test target, so it was meant for another.
    Allowed,
    Error,
}

pub fn run_tests(
    options: &Options,
    mut arguments: Arguments,
    empty_filter_policy: EmptyFilterPolicy,
) -> Result<ExitCode> {
    let thread_count =
        arguments.test_threads.replace(1).filter(|thread_count| *thread_count > 0).unwrap_or(options.jobs);
    let course = options.open_course()?;
    let mut files = course.list_case_files()?;
    let kata_names: Vec<_> = files.keys().cloned().collect();
    let students = options.open_class()?.students;
    let policy = options.resolve_policy(&course, &students, &kata_names)?;
    let mut students: Vec<_> =
        build_test_names(students.iter().map(|student| &student.id)).into_iter().zip(students).collect();
    let mut kata_labels = build_test_names(files.keys());
    // nextest starts a process for each test, so an exact filter must not load the whole course.
    if let Some(name) = arguments.filter.as_ref().filter(|_| arguments.exact) {
        students.retain(|(id, _)| name.starts_with(&format!("{id}::")));
        let is_selected = |label: &String| students.iter().any(|(id, _)| name.starts_with(&format!("{id}::{label}::")));
        (kata_labels, files) = kata_labels.into_iter().zip(files).filter(|(label, _)| is_selected(label)).unzip();
    }
    let mut suites = suite::load_suites(&files)?;
    let create_grader = |suites| {
        Grader::new(
            suites,
            GraderConfig { detail: Detail::Messages, ..options.to_grader_config(&course, kata_names.clone()) },
        )
    };
    // Only the reference's run can list a test file's tests. Other katas are listed without a sandbox.
    let has_test_files = suites.iter().flat_map(|suite| &suite.cases).any(|case| case.as_test().is_some());
    let grader = has_test_files.then(|| create_grader(std::mem::take(&mut suites))).transpose()?;
    let katas: Vec<_> = grader.iter().flat_map(Grader::list_suites).chain(&suites).collect();
    let (ids, students): (Vec<_>, Vec<_>) = students.into_iter().unzip();

    let mut trials = TrialSet::default();
    let languages = course.list_languages();
    let missing_languages =
        if arguments.list || arguments.ignored { list_missing_languages(&languages) } else { Vec::new() };
    for (student, id) in ids.iter().enumerate() {
        // nextest shows a test that is ignored only once it runs as passed, so a listing must know beforehand.
        let submission = (!missing_languages.is_empty())
            .then(|| Submission::from_student(&students[student], &ExcludedPaths::default(), &languages));
        for (kata_index, (kata, label)) in katas.iter().zip(&kata_labels).enumerate() {
            let file_choice = policy.get_file_choice(&students[student].id, &kata.name);
            let search_outcome = submission.as_ref().map(|submission| {
                let (symbols, supplied_files) = (kata.target.list_names(), Default::default());
                let request = kata.build_request(&symbols, &kata_names, &supplied_files);
                find_solution(submission, &Request { chosen_file: file_choice, ..request })
            });
            let is_ignored = matches!(search_outcome, Some(SearchOutcome::Chosen(choice)) if missing_languages.contains(&choice.language.get_name()));
            trials.add_kata_trials(
                &arguments,
                &format!("{id}::{label}::"),
                kata,
                (student, kata_index),
                file_choice,
                is_ignored,
            );
        }
    }
    let has_no_selected_test = trials.trials.iter().all(|trial| arguments.is_filtered_out(trial));
    if has_no_selected_test && empty_filter_policy == EmptyFilterPolicy::Error && !arguments.list {
        return Err(Error::NoTestSelected);
    }
    exit_quietly_on_broken_pipe();
    if trials.jobs.is_empty() || arguments.list || arguments.bench {
        return Ok(libtest_mimic::run(&arguments, trials.trials).exit_code());
    }
    let grader = grader.map_or_else(|| create_grader(suites), Ok)?;
    Ok(trials.run_trials(&grader, &students, thread_count, &arguments))
}

#[derive(Default)]
struct TrialSet {
    trials: Vec<Trial>,
    jobs: Vec<Job>,
    /// One result slot for each job.
    result_slots: Vec<Arc<OnceLock<JobResult>>>,
}

impl TrialSet {
    /// Adds one student's tests of one kata, and a job for those that are selected.
    fn add_kata_trials(
        &mut self,
        arguments: &Arguments,
        prefix: &str,
        kata: &Suite,
        (student_index, kata_index): (usize, usize),
        file_choice: Option<&str>,
        is_ignored: bool,
    ) {
        let (result, mut selected_cases) = (Arc::new(OnceLock::new()), Vec::new());
        for (suite_case_index, case) in kata.cases.iter().enumerate() {
            let (result, case_index) = (Arc::clone(&result), selected_cases.len());
            let trial = Trial::ignorable_test([prefix, &case.test_name].concat(), move || {
                report_case(result.wait(), case_index)
            })
            .with_ignored_flag(is_ignored);
            if !arguments.is_filtered_out(&trial) {
                selected_cases.push(suite_case_index);
            }
            self.trials.push(trial);
        }
        for (_, case) in &kata.manual_cases {
            let ignore_case = || Ok(Completion::ignored_with("the teacher scores this case"));
            self.trials
                .push(Trial::ignorable_test([prefix, &case.test_name].concat(), ignore_case).with_ignored_flag(true));
        }
        if !selected_cases.is_empty() {
            self.jobs.push(Job {
                student_index,
                kata_index,
                case_indices: selected_cases.into(),
                file_choice: file_choice.map(str::to_owned),
            });
            self.result_slots.push(result);
        }
    }

    fn run_trials(self, grader: &Grader, students: &[Student], thread_count: usize, arguments: &Arguments) -> ExitCode {
        std::thread::scope(|scope| {
            scope.spawn(|| {
                grader.run_jobs(students, &self.jobs, thread_count, &|index, _, job_result| {
                    _ = self.result_slots[index].set(job_result)
                })
            });
            libtest_mimic::run(arguments, self.trials).exit_code()
        })
    }
}

fn report_case(job_result: &JobResult, case_index: usize) -> Result<Completion, Failed> {
    let (result, case) = (&job_result.result, &job_result.result.cases[case_index]);
    if case.verdict == Verdict::Pass {
        return Ok(Completion::Completed);
    }
    let message = case.message.as_deref().unwrap_or_default();
    if job_result.lacks_toolchain {
        return Ok(Completion::ignored_with(message));
    }
    // The kata's cause and notes are printed only for its first failing case.
    let is_first_failure =
        result.cases[..case_index].iter().rev().all(|earlier_case| earlier_case.verdict == Verdict::Pass);
    let mut lines = vec![result.cause.as_deref().filter(|_| is_first_failure).unwrap_or(message).to_owned()];
    if case.verdict != Verdict::WrongAnswer {
        lines.push(format!("verdict: {}", case.verdict.label()));
    }
    lines.extend(result.notes.iter().filter(|_| is_first_failure).map(|note| format!("note: {note}")));
    let mut hints: Vec<_> = case
        .hint
        .as_deref()
        .into_iter()
        .chain(result.hints.iter().chain(&result.hidden_hints).map(String::as_str))
        .collect();
    hints.dedup();
    lines.extend(hints.iter().map(|hint| format!("hint: {}", escape_control_chars(hint))));
    Err(lines.join("\n").into())
}

/// Each name as a part of a test's name: on one line, short, not like a flag, and unlike the others.
fn build_test_names<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut used_names = HashSet::new();
    let make_unique = |name: &String| {
        let stem = format!(
            "{}{}",
            if name.starts_with('-') { "_" } else { "" },
            truncate_chars(&escape_line(name), MAX_ID_CHARS)
        )
        .replace("::", "__");
        let numbered_names = (2..).map(|suffix| format!("{stem}_{suffix}"));
        [stem.clone()]
            .into_iter()
            .chain(numbered_names)
            .find(|name| used_names.insert(name.clone()))
            .unwrap_or_default()
    };
    names.map(make_unique).collect()
}

fn list_missing_languages(languages: &[&dyn Language]) -> Vec<&'static str> {
    languages
        .iter()
        .filter(|language| InstalledToolchain::find_candidates(**language).is_err())
        .map(|language| language.get_name())
        .collect()
}

/// libtest-mimic panics when the reader of stdout, such as `head`, has closed the pipe.
fn exit_quietly_on_broken_pipe() {
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic_info| match panic_info.payload_as_str() {
        Some(text) if text.contains("Broken pipe") => std::process::exit(EXIT_BROKEN_PIPE),
        _ => default_hook(panic_info),
    }));
}
