//! One solution's way through the stages: running, aggregating, diagnosing and explaining.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::aggregate::Aggregator;
use super::diagnose::{Diagnosis, Instability, diagnose_failures, list_failures_with_withheld_data, shrink_failures};
use super::evaluation::{CaseEvaluation, Detail, SuiteEvaluation};
use super::event::CaseEvent;
use super::evidence::list_unearned_passes;
use super::explain::Explainer;
use super::plan::TestPlan;
use super::runner::SuiteRunner;
use crate::execute::{ExecutionContext, Solution};
use crate::model::{File, Visibility};
use crate::results::Verdict;
use crate::sandbox::has_coarse_cpu_clock;
use crate::suite::Suite;

const COARSE_CLOCK_NOTE: &str =
    "this machine's CPU clock has a coarse resolution, so system load may have caused a timeout; regrade with --jobs 1";
const EXTRA_NEWLINE_NOTE: &str = "the program waits for Enter after its last output, so the grader sent a newline";

pub struct Evaluator<'a> {
    case_indices: Arc<[usize]>,
    runner: SuiteRunner<'a>,
    aggregator: Aggregator<'a>,
    /// `None` if only scores are needed.
    explainer: Option<Explainer<'a>>,
}

/// Evaluates a loaded solution, in processes of its own.
pub fn evaluate_solution<'a>(
    context: &'a ExecutionContext,
    plan: &'a TestPlan,
    solution: &mut Solution<'a>,
    case_indices: &Arc<[usize]>,
    detail: Detail,
) -> SuiteEvaluation {
    let mut evaluator = Evaluator::new(context, plan, solution, case_indices, detail);
    evaluator.run_stages(solution, Visibility::Visible);
    if !plan.helpers.data.list_withheld_files().is_empty() && !evaluator.aggregator.stats_by_case.is_empty() {
        let failed_indices = list_failures_with_withheld_data(&mut evaluator.runner, solution);
        evaluator.aggregator.stats_by_case.retain(|case_index, _| failed_indices.contains(case_index));
    }
    evaluator.runner.select_data(solution, Visibility::Hidden);
    evaluator.run_stages(solution, Visibility::Hidden);
    evaluator.build_evaluation(solution)
}

/// Whether a loaded solution passes every scenario. It stops at the first failure, and returns `None` if nothing fails
/// but a case is ungraded.
pub fn passes_every_case<'a>(
    context: &'a ExecutionContext,
    plan: &'a TestPlan,
    solution: &mut Solution<'a>,
) -> Option<bool> {
    let mut runner = SuiteRunner::new(context, plan, solution, &plan.list_scenario_case_indices());
    let mut is_graded = true;
    let control_flow = runner.run_all_stages(solution, &mut |_, event| {
        is_graded &= !matches!(event, CaseEvent::Ungraded(_));
        if matches!(event, CaseEvent::FailedScenario(_)) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if control_flow.is_break() { Some(false) } else { is_graded.then_some(true) }
}

/// The files of the first visible case, which a solution's top level may read as it first loads.
pub fn get_first_scenario_files(suite: &Suite) -> &[File] {
    let first_scenario = suite.cases.iter().filter(|case| !case.is_hidden).find_map(|case| case.as_explicit());
    first_scenario.map_or(&[], |scenario| &scenario.files)
}

impl<'a> Evaluator<'a> {
    /// `solution` is loaded.
    pub fn new(
        context: &'a ExecutionContext,
        plan: &'a TestPlan,
        solution: &Solution<'a>,
        case_indices: &Arc<[usize]>,
        detail: Detail,
    ) -> Self {
        Self {
            case_indices: Arc::clone(case_indices),
            runner: SuiteRunner::new(context, plan, solution, case_indices),
            aggregator: Aggregator::new(plan.suite(), solution.source()),
            explainer: (detail > Detail::Scores).then(|| Explainer::new(plan, solution.source())),
        }
    }

    pub fn has_passed_every_case(&self) -> bool {
        self.aggregator.stats_by_case.is_empty()
    }

    pub fn has_hidden_stages(&self) -> bool {
        self.runner.has_hidden_stages()
    }

    pub fn run_stages(&mut self, solution: &mut Solution<'a>, visibility: Visibility) {
        let _ = self.runner.run_stages(solution, visibility, &mut |case_index, event| {
            record_event(&mut self.aggregator, &mut self.explainer, case_index, event);
            ControlFlow::Continue(())
        });
    }

    pub fn build_evaluation(mut self, solution: &mut Solution<'a>) -> SuiteEvaluation {
        let (timing, suite) = (solution.take_timing_report(), self.runner.plan.suite());
        let has_returned = self.runner.scenario_runner.has_returned();
        for (case_index, event) in list_unearned_passes(&self.runner, solution, &self.aggregator, &self.case_indices) {
            record_event(&mut self.aggregator, &mut self.explainer, case_index, event);
        }
        let diagnosis = diagnose_failures(&mut self.runner, solution, &self.aggregator);
        let mut evaluation = self.aggregator.build_evaluation(&self.case_indices, diagnosis.missing_result_cause);
        let has_only_errors = evaluation.cases.iter().all(|case| case.verdict == Verdict::Exception);
        evaluation.can_identify_mistake &= evaluation.fingerprint.is_some()
            && (has_returned || (has_only_errors && !solution.source().is_stub()))
            && !timing.has_reduced_timeout;
        evaluation.notes.extend(self.aggregator.needs_extra_newline.then(|| EXTRA_NEWLINE_NOTE.to_owned()));
        let (time_limit, total_time_limit) = (suite.limits.time.as_secs_f64(), suite.limits.total_time.as_secs_f64());
        let has_failure = evaluation.cases.iter().any(CaseEvaluation::is_failure);
        let has_timeout = evaluation.cases.iter().any(|case| case.verdict == Verdict::TimeLimit);
        let review_notes = [
            (has_timeout && has_coarse_cpu_clock()).then(|| COARSE_CLOCK_NOTE.to_owned()),
            timing.is_borderline.then(|| format!("borderline: a case's run time was close to the time limit of {time_limit} s, so its verdict may differ on another run")),
            timing.has_reduced_timeout.then(|| format!("the total time limit of {total_time_limit} s was exhausted, so later cases had a reduced limit, which some exceeded")),
            solution.load_report.get_review_note().filter(|_| has_failure),
            describe_varying_case(suite, &diagnosis),
        ];
        evaluation.review_notes.extend(review_notes.into_iter().flatten());
        if let Some(explainer) = self.explainer {
            shrink_failures(&mut self.runner, solution, &mut self.aggregator, &diagnosis);
            explainer.add_messages(&mut evaluation, &self.case_indices, self.aggregator, &diagnosis);
        }
        evaluation
    }
}

fn record_event(aggregator: &mut Aggregator, explainer: &mut Option<Explainer>, case_index: usize, event: CaseEvent) {
    aggregator.record_event(case_index, &event);
    if let Some(explainer) = explainer {
        explainer.record_event(case_index, event);
    }
}

fn describe_varying_case(suite: &Suite, diagnosis: &Diagnosis) -> Option<String> {
    let Some((case_index, Instability::VariesBetweenRuns)) = diagnosis.unstable_case else { return None };
    Some(format!(
        "`{}` failed, but passed when run again, so the grade varies between runs",
        suite.cases[case_index].name
    ))
}
