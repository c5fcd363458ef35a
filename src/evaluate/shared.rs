//! Evaluating several of one student's suites in one process, which saves a start and a compilation for each.
//!
//! Each suite gets a freshly loaded module, and every suite's visible cases run before any hidden one. After a fault, a
//! limit, or a failure that another suite may have caused, a suite is evaluated again in a separate process.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::evaluation::{Detail, SuiteEvaluation};
use super::evaluator::Evaluator;
use super::plan::TestPlan;
use crate::execute::{ExecutionContext, Solution, Source, WorkerProcess};
use crate::languages::ProcessReuse;
use crate::model::{Action, Channel, Step, Visibility};
use crate::suite::{Case, CaseBody, Generator, Suite};

/// A suite with more scenarios gains nothing from sharing, and is better run in parallel with the others.
const MAX_SCENARIOS: usize = 2000;

pub struct SharedJob<'a> {
    pub plan: &'a TestPlan,
    pub source: &'a Source,
    pub case_indices: &'a Arc<[usize]>,
}

/// Whether all of a suite's scenarios run without streams, files or code of the teacher's in the process.
pub fn can_share_process(suite: &Suite) -> bool {
    let is_in_memory = |channel: &Channel| matches!(channel, Channel::Return | Channel::Argument(_));
    let is_in_memory_step = |step: &Step| {
        matches!(step.action, Action::Call(_) | Action::Statement(_))
            && step.stdin.is_none()
            && step.list_channels().all(|channel| is_in_memory(&channel))
    };
    let count_scenarios = |case: &Case| match &case.body {
        CaseBody::Explicit(scenario) => {
            (scenario.files.is_empty() && scenario.steps.iter().all(is_in_memory_step)).then_some(1)
        }
        CaseBody::Generated(case) => {
            let may_be_native = matches!(case.generator, Generator::File(_))
                && suite.target.as_function().is_none()
                && suite.get_native_language().is_some();
            (case.files.is_empty() && case.reference_channels.iter().all(is_in_memory) && !may_be_native)
                .then_some(case.scenario_count)
        }
        CaseBody::Rule(_) | CaseBody::MemorySafety => Some(0),
        CaseBody::Test(_) => None,
    };
    suite.data_files.is_empty()
        && !suite.build_settings.has_implicit_imports
        && suite.hidden_data_files.is_empty()
        && suite.support_files.is_empty()
        && suite.libraries.is_empty()
        && suite.build_settings.compiler_flags.is_empty()
        && suite.default_files.is_empty()
        && suite.cases.iter().all(|case| case.time_limit.is_none())
        && suite.cases.iter().map(count_scenarios).sum::<Option<usize>>().is_some_and(|count| count <= MAX_SCENARIOS)
}

/// Solutions with the same key can share a process: it is the language, the memory limit and what the process can load.
pub fn get_sharing_key(source: &Source, suite: &Suite) -> Option<(&'static str, u64, PathBuf)> {
    let path = Path::new(&source.main.path);
    let scope = match source.get_process_reuse()? {
        ProcessReuse::AnyFile => path.parent()?,
        ProcessReuse::SameBuild => path,
    };
    Some((source.language.get_name(), suite.limits.memory_mib, scope.to_owned()))
}

/// One evaluation for each job that could be finished. The jobs have one language and one memory limit.
pub fn evaluate_in_shared_process(
    context: &ExecutionContext,
    jobs: &[SharedJob],
    detail: Detail,
) -> Vec<Option<SuiteEvaluation>> {
    let mut evaluations: Vec<_> = jobs.iter().map(|_| None).collect();
    let (mut process, mut pending_evaluations) = (None, Vec::new());
    for (index, job) in jobs.iter().enumerate().filter(|(_, job)| !has_isolated_batch(context, job)) {
        let Ok(mut solution) = Solution::from_source(context, job.source, job.plan.suite().limits, &|| {}) else {
            continue;
        };
        if solution.load_in_shared_process(process.take()) {
            let mut evaluator = Evaluator::new(context, job.plan, &solution, job.case_indices, detail);
            evaluator.run_stages(&mut solution, Visibility::Visible);
            solution.stop_process_if_dirty();
            if evaluator.has_hidden_stages() {
                process = solution.take_process();
                pending_evaluations.push((index, evaluator, solution));
            } else {
                (evaluations[index], process) = finish_evaluation(evaluator, solution);
            }
        } else {
            process = solution.take_process();
        }
        // The modules of the suites that wait for their hidden cases were in that process.
        if process.is_none() {
            pending_evaluations.clear();
        }
    }
    for (index, mut evaluator, mut solution) in pending_evaluations {
        let Some(running_process) = process.take() else { break };
        solution.resume_in_shared_process(running_process);
        evaluator.run_stages(&mut solution, Visibility::Hidden);
        solution.stop_process_if_dirty();
        (evaluations[index], process) = finish_evaluation(evaluator, solution);
    }
    evaluations
}

/// Planning adds the output and the files that the reference turns out to write.
fn has_isolated_batch(context: &ExecutionContext, job: &SharedJob) -> bool {
    let stages = job.plan.get_stages(context, job.case_indices);
    stages.iter().flat_map(|stage| stage.batches.iter().flatten()).any(|planned| planned.batch.is_isolated())
}

fn finish_evaluation<'a>(
    evaluator: Evaluator<'a>,
    mut solution: Solution<'a>,
) -> (Option<SuiteEvaluation>, Option<WorkerProcess<'a>>) {
    let is_reliable = evaluator.has_passed_every_case() || !solution.may_have_library_state();
    let evaluation =
        (is_reliable && !solution.has_lost_shared_process()).then(|| evaluator.build_evaluation(&mut solution));
    // A borderline time was measured against the shared process's own short limit.
    let evaluation =
        evaluation.filter(|evaluation| !solution.has_lost_shared_process() && evaluation.review_notes.is_empty());
    solution.stop_process_if_dirty();
    (evaluation, solution.take_process())
}
