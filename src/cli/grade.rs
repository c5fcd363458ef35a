//! `kata grade` and `kata merge`: results, then the course's policy, then the reports.

use std::collections::BTreeSet;
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::arguments::{GradeArguments, MergeArguments};
use crate::course::{Course, KnownNames, Policy};
use crate::error::{EXIT_UNGRADED, Result};
use crate::evaluate::{GradedClass, Options, grade_class};
use crate::report::{PreparedOutputs, merge_reports};
use crate::results::Results;
use crate::score::{ScoreSnapshot, apply_policy};
use crate::text::format_count;

pub fn run_grade(arguments: GradeArguments) -> Result<ExitCode> {
    let GradeArguments { course, solutions, submission, katas, students, jobs, shard, update, outputs } = arguments;
    let is_full_run = submission.is_none() && katas.is_empty() && students.is_empty() && shard.is_none();
    let mut prepared_outputs = outputs.prepare_outputs(is_full_run || update)?;
    prepared_outputs.submission_path.clone_from(&submission);
    let default_options = course.to_options(solutions);
    let options = Options {
        is_one_submission: submission.is_some(),
        solutions: submission.unwrap_or(default_options.solutions),
        jobs: jobs.map_or(default_options.jobs, usize::from),
        renders_messages: outputs.needs_messages(),
        private_paths: outputs.list_private_paths(),
        katas,
        students,
        shard,
        ..default_options
    };
    // The progress bar is drawn only on a terminal.
    let style = ProgressStyle::with_template("grading {wide_bar} {pos}/{len}").expect("the template is valid");
    let progress_bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let previous_results = if update { prepared_outputs.read_previous_results()? } else { None };
    let previous_scores = previous_results.as_ref().map(ScoreSnapshot::new);
    let GradedClass { mut results, policy, graded_count } = grade_class(&options, previous_results, &|job_count| {
        progress_bar.set_length(job_count as u64);
        progress_bar.inc(1);
    })?;
    drop(progress_bar);
    prepared_outputs.apply_gradebook_statuses(&mut results, policy.roster.as_ref());
    apply_policy(&mut results, &policy);
    let exit_code = write_reports(prepared_outputs, &results, &policy)?;
    if let Some(previous_scores) = previous_scores {
        let changes = previous_scores.list_changes(&ScoreSnapshot::new(&results));
        let solution_count =
            results.students.iter().filter(|student| student.submitted_by.is_none()).count() * results.katas.len();
        let summary = format!(
            "Regraded {graded_count} of {}; {} changed.",
            format_count(solution_count, "solution"),
            format_count(changes.len(), "score")
        );
        let lines = [String::new(), summary].into_iter().chain(changes.iter().map(|change| format!("  {change}")));
        outputs.write_messages(&lines.collect::<Vec<_>>())?;
    }
    Ok(exit_code)
}

pub fn run_merge(MergeArguments { files, course_files, outputs }: MergeArguments) -> Result<ExitCode> {
    let course = course_files.open()?;
    let mut results = merge_reports(&files)?;
    let policy = course.file.is_some().then(|| resolve_policy(&course, &results)).transpose()?;
    let prepared_outputs = outputs.prepare_outputs(results.partial.is_none())?;
    prepared_outputs.apply_gradebook_statuses(&mut results, policy.as_ref().and_then(|policy| policy.roster.as_ref()));
    // Without a course file the stored scores are kept, so that running from another directory loses no override.
    if let Some(policy) = &policy {
        apply_policy(&mut results, policy);
    }
    let exit_code = write_reports(prepared_outputs, &results, &policy.clone().unwrap_or_default())?;
    if policy.is_none() && results.students.iter().any(|student| !student.adjustments.is_empty()) {
        outputs.write_messages(&["note: no course.yaml was found, so the stored adjustments were kept".to_owned()])?;
    }
    Ok(exit_code)
}

/// Resolves the policy of `course`, validating its student ids and kata names against the stored `results`.
fn resolve_policy(course: &Course, results: &Results) -> Result<Policy> {
    let submitters = results.students.iter().filter(|student| student.submitted_by.is_none());
    // Merging needs no case files, but where they exist they name the katas that this report leaves out.
    let case_files = course.list_case_files().unwrap_or_default();
    let katas: BTreeSet<_> =
        results.katas.iter().map(|kata| &kata.name).chain(case_files.keys()).map(String::as_str).collect();
    let policy = course.resolve_policy(&KnownNames {
        students: submitters.map(|student| (student.id.as_str(), student.get_download_name())).collect(),
        has_every_student: results.has_every_student(),
        katas: katas.into_iter().collect(),
        has_every_kata: !course.cases_path.is_file()
            && (!case_files.is_empty() || results.partial.as_ref().is_none_or(|partial| partial.katas.is_empty())),
        submissions: &[],
    })?;
    for kata in results.students.iter().take(1).flat_map(|student| &student.katas) {
        let manual_cases = kata.cases.iter().filter(|case| case.manual).map(|case| (&*case.name, case.max_score));
        policy.manual_scores.validate_cases(&kata.kata, manual_cases)?;
    }
    Ok(policy)
}

fn write_reports(prepared_outputs: PreparedOutputs, results: &Results, policy: &Policy) -> Result<ExitCode> {
    prepared_outputs.write_results(results, policy.roster.as_ref())?;
    Ok(ExitCode::from(if results.has_ungraded() { EXIT_UNGRADED } else { 0 }))
}
