//! Auditing a course: finding each kata's solutions with full marks, or its surviving mutants, and searching them.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::inputs::InputSpace;
use super::literals::Literals;
use super::mutants::create_mutants;
use super::search::CounterexampleSearch;
use super::select::{InputEvaluation, SolutionKind};
use crate::discovery::SearchOutcome;
use crate::error::Result;
use crate::evaluate::{Grader, Job, Options, SuiteGrader, get_first_scenario_files, passes_every_case, run_tasks};
use crate::execute::{Solution, Source};
use crate::model::{Action, Comparison, Expectation, Limits, Step, Value};
use crate::oracle::{HelperError, load_helper};
use crate::results::Verdict;
use crate::suite::{self, Suite};

/// The inputs are small, so a reference or a mutant that takes longer is assumed to be in an infinite loop.
const SEARCH_TIME_LIMIT: Duration = Duration::from_millis(250);

#[derive(Debug, Clone, Copy)]
pub struct AuditOptions {
    pub uses_mutants: bool,
    /// For each kata's search.
    pub time_budget: Duration,
    pub seed: i64,
}

/// Why a kata cannot be audited.
#[derive(Debug, thiserror::Error)]
pub enum SkipReason {
    #[error("the kata has no case with `args` to derive inputs from")]
    NoCalls,
    #[error(transparent)]
    Reference(#[from] HelperError),
}

#[derive(Debug)]
pub struct KataAudit {
    pub kata: String,
    pub report: Result<AuditReport, SkipReason>,
}

#[derive(Debug)]
pub struct AuditReport {
    pub proposals: Vec<Proposal>,
    pub comparison: Comparison,
    /// How many solutions pass every case, and how many of those differ from the reference on some input.
    pub passing_count: usize,
    pub differing_count: usize,
    /// With mutants, how many the cases catch.
    pub killed_mutant_count: Option<usize>,
    /// False if the time budget ended the search.
    pub is_complete: bool,
}

#[derive(Debug)]
pub struct Proposal {
    pub evaluation: InputEvaluation,
    /// Students' ids, or descriptions of mutants.
    pub detected_solutions: Vec<String>,
    pub is_disputed: bool,
}

/// `on_progress` receives the number of runs in the current round each time that one ends.
pub fn audit_course(
    options: &Options,
    audit_options: AuditOptions,
    on_progress: &(dyn Fn(usize) + Sync),
) -> Result<Vec<KataAudit>> {
    let course = options.open_course()?;
    let files = course.list_case_files()?;
    let kata_names: Vec<_> = files.keys().cloned().collect();
    let suites = suite::load_suites(&suite::select_case_files(files, &options.katas)?)?;
    let students = if audit_options.uses_mutants { Vec::new() } else { options.open_class()?.students };
    let policy =
        (!audit_options.uses_mutants).then(|| options.resolve_policy(&course, &students, &kata_names)).transpose()?;
    let mut grader = Grader::new(suites, options.to_grader_config(&course, kata_names.clone()))?;
    let mut audits = Vec::new();
    for kata_index in 0..grader.suite_graders.len() {
        let (plan, passing_solutions) = (&grader.suite_graders[kata_index].plan, Mutex::new(Vec::new()));
        let (suite, cases) = (plan.suite(), plan.list_case_indices());
        let create_job = |(student_index, student_entry): (usize, &crate::submissions::Student)| {
            let file_choice = policy
                .as_ref()
                .and_then(|policy| policy.get_file_choice(&student_entry.id, &suite.name))
                .map(str::to_owned);
            Job { student_index, kata_index, case_indices: Arc::clone(&cases), file_choice }
        };
        let is_auditable = suite.reference.is_some() && list_explicit_calls(suite).next().is_some();
        let jobs: Vec<_> = students.iter().enumerate().filter(|_| is_auditable).map(create_job).collect();
        grader.run_jobs(&students, &jobs, options.jobs, &|index, submission, job_result| {
            if job_result.result.cases.iter().all(|case| case.verdict == Verdict::Pass)
                && let SearchOutcome::Chosen(mut choice) =
                    plan.helpers.find_solution(submission, &kata_names, jobs[index].file_choice.as_deref())
            {
                choice.add_data_files(&plan.helpers.data.list_all_files());
                passing_solutions.lock().unwrap().push((
                    students[index].id.clone(),
                    Source::new(&choice, &suite.target, Arc::default()).with_settings(&suite.build_settings),
                ));
            }
            on_progress(jobs.len());
        });
        let (kata_name, mut passing_solutions) = (suite.name.clone(), passing_solutions.into_inner().unwrap());
        passing_solutions.sort_by(|a, b| a.0.cmp(&b.0));
        audits.push(KataAudit {
            kata: kata_name,
            report: audit_kata(&mut grader, kata_index, passing_solutions, (audit_options, options.jobs), on_progress),
        });
    }
    Ok(audits)
}

/// The written calls that return, and use no input but their arguments.
fn list_explicit_calls(suite: &Suite) -> impl Iterator<Item = (&Step, &[Value])> {
    suite.cases.iter().filter_map(|case| {
        match case.as_explicit().filter(|scenario| scenario.files.is_empty())?.steps.as_slice() {
            [step @ Step { action: Action::Call(arguments), stdin: None, .. }] if !step.expects_exception() => {
                Some((step, &arguments[..]))
            }
            _ => None,
        }
    })
}

fn audit_kata(
    grader: &mut Grader,
    kata_index: usize,
    student_solutions: Vec<(String, Source)>,
    (audit_options, thread_count): (AuditOptions, usize),
    on_progress: &(dyn Fn(usize) + Sync),
) -> Result<AuditReport, SkipReason> {
    let (deadline, helpers) =
        (Instant::now() + audit_options.time_budget, &grader.suite_graders[kata_index].plan.helpers);
    let (steps, calls): (Vec<_>, Vec<_>) = list_explicit_calls(&helpers.suite).unzip();
    let template = build_template(steps.first().ok_or(SkipReason::NoCalls)?);
    let reference = helpers.get_reference()?;
    load_helper(&grader.context, reference, helpers.limits)?;
    let mut input_space =
        InputSpace::new(&calls, &Literals::from_source(&reference.main)).ok_or(SkipReason::NoCalls)?;
    let search_limits = Limits { time: SEARCH_TIME_LIMIT.min(helpers.suite.limits.time), ..helpers.suite.limits };
    let (solution_kind, limits, (solutions, passing_indices)) = match audit_options.uses_mutants {
        true => (
            SolutionKind::Mutants,
            search_limits,
            test_mutants(
                grader,
                &grader.suite_graders[kata_index],
                reference,
                (search_limits, thread_count, deadline),
                on_progress,
            ),
        ),
        false => (
            SolutionKind::Students { count: student_solutions.len() },
            helpers.suite.limits,
            (Vec::new(), (0..student_solutions.len()).collect()),
        ),
    };
    let solutions = if audit_options.uses_mutants { solutions } else { student_solutions };
    grader.suite_graders[kata_index].plan.helpers.limits.time = SEARCH_TIME_LIMIT;
    let (context, helpers, comparison) =
        (&grader.context, &grader.suite_graders[kata_index].plan.helpers, template.comparison);
    let search = CounterexampleSearch {
        context,
        helpers,
        template_step: template,
        solutions: &solutions,
        limits,
        solution_kind,
        thread_count,
        deadline,
        on_progress,
    };
    let (trials, differing_solutions) = if passing_indices.is_empty() {
        Default::default()
    } else {
        search.find_proposals(&mut input_space, &passing_indices, audit_options.seed)
    };
    let to_proposal = |trial: InputEvaluation| {
        let detected_solutions = trial
            .differences
            .iter()
            .filter(|(index, _)| passing_indices.contains(index))
            .map(|(index, _)| solutions[*index].0.clone());
        Proposal {
            detected_solutions: detected_solutions.collect(),
            is_disputed: trial.is_disputed(solution_kind),
            evaluation: trial,
        }
    };
    Ok(AuditReport {
        proposals: trials.into_iter().map(to_proposal).collect(),
        comparison,
        passing_count: passing_indices.len(),
        differing_count: differing_solutions.len(),
        killed_mutant_count: audit_options.uses_mutants.then_some(solutions.len() - passing_indices.len()),
        is_complete: Instant::now() < deadline,
    })
}

/// A step whose input-dependent expectations are replaced by reference channels; its other expectations are kept.
fn build_template(explicit_step: &Step) -> Step {
    let is_input_independent =
        |expectation: &&Expectation| matches!(expectation, Expectation::Checker(_) | Expectation::ArgumentsUnchanged);
    let expected_channels = explicit_step
        .expectations
        .iter()
        .filter(|expectation| !is_input_independent(expectation))
        .filter_map(Expectation::get_channel);
    let reference_channels = expected_channels.chain(explicit_step.reference_channels.iter().cloned()).collect();
    Step {
        expectations: explicit_step.expectations.iter().filter(is_input_independent).cloned().collect(),
        reference_channels,
        ..explicit_step.clone()
    }
}

/// The mutants that load, and the indices of those that pass every case.
fn test_mutants(
    grader: &Grader,
    suite_grader: &SuiteGrader,
    reference: &Source,
    (search_limits, thread_count, deadline): (Limits, usize, Instant),
    on_progress: &(dyn Fn(usize) + Sync),
) -> (Vec<(String, Source)>, BTreeSet<usize>) {
    let test_source = |source: &Source, limits, on_slow: &dyn Fn()| {
        let mut solution = Solution::from_source(&grader.context, source, limits, on_slow).ok()?;
        solution.load_source(get_first_scenario_files(suite_grader.plan.suite())).ok()?;
        passes_every_case(&grader.context, &suite_grader.plan, &mut solution)
    };
    let limits = if test_source(reference, search_limits, &|| {}) == Some(true) {
        search_limits
    } else {
        suite_grader.plan.suite().limits
    };
    let mutants = create_mutants(reference);
    let results = Mutex::new(vec![None; mutants.len()]);
    // Half of the budget is left for the search.
    let deadline = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
    run_tasks((0..mutants.len()).collect(), thread_count, &|index: usize, on_slow| {
        let result = (Instant::now() < deadline).then(|| test_source(&mutants[index].1, limits, on_slow)).flatten();
        results.lock().unwrap()[index] = result;
        on_progress(mutants.len());
        Vec::new()
    });
    let (mutants, pass_flags): (Vec<_>, Vec<_>) = mutants
        .into_iter()
        .zip(results.into_inner().unwrap())
        .filter_map(|(mutant, result)| Some((mutant, result?)))
        .unzip();
    (mutants, (0..pass_flags.len()).filter(|index| pass_flags[*index]).collect())
}
