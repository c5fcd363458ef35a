//! Running one solution on one suite's cases, and retaining only the data that its messages need.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::evaluation::{CaseEvaluation, SuiteEvaluation, UngradedReason};
use super::fingerprint::FingerprintHasher;
use super::judge::{FailedStep, ScenarioResult, ScenarioRunner};
use super::plan::{Stage, StageKind, TestPlan};
use super::shrink::shrink_failure;
use crate::execute::{ExecutionContext, Solution, Source};
use crate::model::{CallResult, File, Intent, SourceRule, TerminationReason};
use crate::oracle::{PlannedBatch, Planner};
use crate::render::{Failure, Message, Style, render_failure, render_violations};
use crate::results::Verdict;
use crate::sandbox::has_coarse_cpu_clock;
use crate::source::{RuleError, check_rule};
use crate::suite::{CaseBody, GeneratedCase, Generator, Suite};
use crate::text::format_count;

const STATE_DEPENDENCE_NOTE: &str = "this case passes when run alone: state persists from an earlier call, such as a global variable, a cache or a mutable default";
const COARSE_CLOCK_NOTE: &str =
    "this machine's CPU clock has a coarse resolution, so system load may have caused a timeout; regrade with --jobs 1";
const EXTRA_NEWLINE_NOTE: &str = "the program waits for Enter after its last output, so the grader sent a newline";

/// The scenario that a case's message will show.
struct ReportedFailure {
    verdict: Verdict,
    /// Lowest for a termination, which ended the case, and then for the smallest scenario.
    rank: (bool, usize),
    /// Its position among the case's scenarios, from 1.
    sequence_number: usize,
    message: Message,
    /// In place of `message` while a simpler scenario may still replace it.
    failure: Option<Failure>,
}

#[derive(Default)]
struct CaseStats {
    failure_count: usize,
    reported_failure: Option<ReportedFailure>,
    hasher: FingerprintHasher,
    has_inconclusive_result: bool,
    ungraded_reason: Option<UngradedReason>,
}

/// Accumulates the results of the scenarios.
struct ResultRecorder<'a> {
    suite: &'a Suite,
    source: &'a Source,
    renders_messages: bool,
    /// Only of the cases that have not passed.
    stats_by_case: BTreeMap<usize, CaseStats>,
    /// The first scenario to fail, if an earlier one may be the cause.
    rerun_candidate: Option<(Arc<PlannedBatch>, usize)>,
    has_run_batch: bool,
    needs_extra_newline: bool,
}

pub struct Evaluator<'a> {
    context: &'a ExecutionContext,
    plan: &'a TestPlan,
    case_indices: Arc<[usize]>,
    stages: Arc<[Stage]>,
    scenario_runner: ScenarioRunner<'a>,
    recorder: ResultRecorder<'a>,
    /// If true, the cases after the first failure are not run, and their verdicts are meaningless.
    stops_at_failure: bool,
}

/// Evaluates a solution that is built but not loaded, in processes of its own.
pub fn evaluate_solution<'a>(
    context: &'a ExecutionContext,
    plan: &'a TestPlan,
    solution: &mut Solution<'a>,
    case_indices: &Arc<[usize]>,
    renders_messages: bool,
) -> SuiteEvaluation {
    Evaluator::new(context, plan, solution, case_indices, renders_messages).evaluate_cases(solution)
}

/// Whether a loaded solution passes every case but the source rules. It stops at the first failure, and returns `None`
/// if nothing fails but a case is ungraded.
pub fn passes_every_case<'a>(
    context: &'a ExecutionContext,
    plan: &'a TestPlan,
    solution: &mut Solution<'a>,
) -> Option<bool> {
    let is_executed = |index: &usize| !matches!(plan.suite().cases[*index].body, CaseBody::Rule(_));
    let cases = (0..plan.suite().cases.len()).filter(is_executed).collect();
    let evaluator = Evaluator { stops_at_failure: true, ..Evaluator::new(context, plan, solution, &cases, false) };
    let cases = evaluator.evaluate_cases(solution).cases;
    if cases.iter().any(CaseEvaluation::is_failure) {
        return Some(false);
    }
    cases.iter().all(|case| case.verdict == Verdict::Pass).then_some(true)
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
        renders_messages: bool,
    ) -> Self {
        let (suite, source) = (plan.suite(), solution.source());
        let recorder = ResultRecorder {
            suite,
            source,
            renders_messages,
            stats_by_case: BTreeMap::new(),
            rerun_candidate: None,
            has_run_batch: false,
            needs_extra_newline: false,
        };
        let (stages, scenario_runner) =
            (plan.get_stages(context, case_indices), ScenarioRunner::new(context, &plan.helpers, solution));
        Self {
            context,
            plan,
            case_indices: Arc::clone(case_indices),
            stages,
            scenario_runner,
            recorder,
            stops_at_failure: false,
        }
    }

    fn evaluate_cases(mut self, solution: &mut Solution<'a>) -> SuiteEvaluation {
        self.run_stages(solution, false);
        if self.has_hidden_stages() && !self.plan.helpers.hidden_data.is_empty() {
            solution.set_extra_files(&self.plan.helpers.hidden_data);
        }
        self.run_stages(solution, true);
        self.build_evaluation(solution)
    }

    pub fn has_hidden_stages(&self) -> bool {
        self.stages.iter().any(|stage| stage.is_hidden)
    }

    /// Runs the visible cases, or the hidden ones.
    pub fn run_stages(&mut self, solution: &mut Solution<'a>, is_hidden: bool) {
        let (stages, suite) = (Arc::clone(&self.stages), self.plan.suite());
        for stage in stages.iter().filter(|stage| stage.is_hidden == is_hidden) {
            match stage.kind {
                StageKind::Explicit(ref batches) => {
                    batches.iter().for_each(|planned_batch| _ = self.run_batch(solution, planned_batch, None))
                }
                StageKind::Case(index) => match &suite.cases[index].body {
                    CaseBody::Generated(case) => self.run_generated_case(solution, index, case),
                    CaseBody::Rule(rule) => self.recorder.check_rule(index, rule),
                    CaseBody::Explicit(_) => {}
                },
            }
        }
    }

    /// A generated case stops at its first limit or crash.
    fn run_generated_case(&mut self, solution: &mut Solution<'a>, case_index: usize, case: &GeneratedCase) {
        match self.plan.get_generated_batches(self.context, case_index, case) {
            Ok(batches) => {
                let _ = batches.into_iter().try_fold(0, |preceding_count, planned_batch| {
                    self.run_batch(solution, planned_batch, Some(preceding_count))
                        .map_continue(|()| preceding_count + planned_batch.scenarios.len())
                });
            }
            Err(error) => {
                self.recorder.stats_by_case.entry(case_index).or_default().ungraded_reason = Some(error.into())
            }
        }
    }

    /// `preceding_count` is how many scenarios of a generated case precede the batch.
    fn run_batch(
        &mut self,
        solution: &mut Solution<'a>,
        planned_batch: &Arc<PlannedBatch>,
        preceding_count: Option<usize>,
    ) -> ControlFlow<()> {
        if self.stops_at_failure && self.recorder.stats_by_case.values().any(|stats| stats.reported_failure.is_some()) {
            return ControlFlow::Break(());
        }
        let control_flow = self.scenario_runner.run_batch(
            solution,
            planned_batch,
            0..planned_batch.scenarios.len(),
            &mut |scenario_index, result| {
                let ends_run = self.stops_at_failure && matches!(result, ScenarioResult::Fail(_));
                let ends_case = match &result {
                    ScenarioResult::Fail(failed_step) => failed_step.is_terminated(),
                    result => matches!(result, ScenarioResult::Ungraded(_)),
                };
                self.recorder.record_result(
                    planned_batch,
                    scenario_index,
                    preceding_count.map_or(1, |count| count + scenario_index + 1),
                    result,
                );
                if ends_run || (ends_case && preceding_count.is_some()) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        );
        self.recorder.has_run_batch = true;
        control_flow
    }

    pub fn build_evaluation(mut self, solution: &mut Solution<'a>) -> SuiteEvaluation {
        let (timing, suite) = (solution.take_timing_report(), self.plan.suite());
        let state_dependent_case = self.recorder.rerun_candidate.take().filter(|(planned_batch, scenario_index)| {
            self.passes_in_isolation(solution, planned_batch, *scenario_index)
        });
        let state_dependent_case = state_dependent_case
            .map(|(planned_batch, scenario_index)| planned_batch.scenarios[scenario_index].case_index);
        let mut evaluation = SuiteEvaluation {
            cases: vec![CaseEvaluation::PASS; self.case_indices.len()],
            can_identify_mistake: true,
            ..SuiteEvaluation::default()
        };
        let mut hasher = None::<FingerprintHasher>;
        for (case, stats) in std::mem::take(&mut self.recorder.stats_by_case) {
            let index = self.case_indices.binary_search(&case).unwrap_or_default();
            match (stats.ungraded_reason, stats.reported_failure) {
                (Some(reason), _) => evaluation.set_ungraded(index, &reason),
                (None, Some(reported_failure)) => {
                    let (fingerprint, verdict) = (stats.hasher.finish(), reported_failure.verdict);
                    hasher.get_or_insert_default().add_numbers(&[case]);
                    hasher.get_or_insert_default().add_fingerprint(fingerprint);
                    let is_state_dependent = state_dependent_case == Some(case);
                    let message = self.recorder.renders_messages.then(|| {
                        self.render_case_message(
                            solution,
                            case,
                            reported_failure,
                            stats.failure_count,
                            is_state_dependent,
                        )
                    });
                    evaluation.cases[index] = CaseEvaluation {
                        verdict,
                        message,
                        failure_fingerprint: (!stats.has_inconclusive_result).then_some(fingerprint),
                    };
                }
                (None, None) => {}
            }
        }
        evaluation.fingerprint = hasher.map(FingerprintHasher::finish);
        evaluation.can_identify_mistake &=
            evaluation.fingerprint.is_some() && self.scenario_runner.has_returned() && !timing.has_reduced_timeout;
        evaluation.notes.extend(self.recorder.needs_extra_newline.then(|| EXTRA_NEWLINE_NOTE.to_owned()));
        let (time_limit, total_time_limit) = (suite.limits.time.as_secs_f64(), suite.limits.total_time.as_secs_f64());
        let has_failure = evaluation.cases.iter().any(CaseEvaluation::is_failure);
        let has_timeout = evaluation.cases.iter().any(|case| case.verdict == Verdict::TimeLimit);
        let review_notes = [
            (has_timeout && has_coarse_cpu_clock()).then(|| COARSE_CLOCK_NOTE.to_owned()),
            timing.is_borderline.then(|| format!("borderline: a case's run time was close to the time limit of {time_limit} s, so its verdict may differ on another run")),
            timing.has_reduced_timeout.then(|| format!("the total time limit of {total_time_limit} s was exhausted, so later cases had a reduced limit, which some exceeded")),
            (has_failure && solution.load_report.has_interrupted_statement)
                .then(|| "a top-level statement exceeded the time or memory limit and was skipped, which may be why a case fails".to_owned()),
        ];
        evaluation.review_notes.extend(review_notes.into_iter().flatten());
        evaluation
    }

    /// Whether `scenario_index` passes after a state reset, so that earlier scenarios caused its failure. No output is kept.
    fn passes_in_isolation(
        &mut self,
        solution: &mut Solution<'a>,
        planned_batch: &PlannedBatch,
        scenario_index: usize,
    ) -> bool {
        solution.reset_state();
        self.scenario_runner
            .run_batch(solution, planned_batch, scenario_index..scenario_index + 1, &mut |_, _| ControlFlow::Break(()))
            .is_continue()
    }

    fn render_case_message(
        &mut self,
        solution: &mut Solution<'a>,
        case_index: usize,
        reported_failure: ReportedFailure,
        failure_count: usize,
        is_state_dependent: bool,
    ) -> Message {
        let (suite, mut message) = (self.plan.suite(), reported_failure.message);
        if let (Some(case), Some(mut failure)) = (suite.cases[case_index].as_generated(), reported_failure.failure) {
            let noun = if failure.actions.len() > 1 { "scenario" } else { "call" };
            let heading = match failure_count - 1 {
                _ if reported_failure.rank.0 => {
                    format!("{failure_count} of {} failed; the smallest is:", format_count(case.scenario_count, noun))
                }
                0 => format!("stopped at {noun} {} of {}:", reported_failure.sequence_number, case.scenario_count),
                earlier_failure_count => {
                    format!(
                        "stopped at {noun} {} of {} (after {}):",
                        reported_failure.sequence_number,
                        case.scenario_count,
                        format_count(earlier_failure_count, "earlier failure")
                    )
                }
            };
            if reported_failure.rank.0 && !is_state_dependent && matches!(case.generator, Generator::Constraints(_)) {
                // Its output is shown, so the process must contain no data from a hidden case.
                solution.set_extra_files(if suite.cases[case_index].is_hidden {
                    &self.plan.helpers.hidden_data
                } else {
                    &[]
                });
                let mut planner = Planner::new(self.context, &self.plan.helpers);
                failure = shrink_failure(
                    (case_index, case),
                    (&failure, reported_failure.verdict),
                    &mut planner,
                    &mut self.scenario_runner,
                    solution,
                )
                .unwrap_or(failure);
            }
            message.push_unindented(Style::Prose, &heading);
            message.append(&render_failure(&failure, self.recorder.source, &suite.return_type));
        }
        if is_state_dependent {
            message.push_indented_line(Style::Prose, STATE_DEPENDENCE_NOTE);
        }
        message
    }
}

impl ResultRecorder<'_> {
    /// `sequence_number` is the scenario's position in its case.
    fn record_result(
        &mut self,
        planned_batch: &Arc<PlannedBatch>,
        scenario_index: usize,
        sequence_number: usize,
        result: ScenarioResult,
    ) {
        match result {
            ScenarioResult::Pass => {}
            ScenarioResult::PassWithExtraNewline => self.needs_extra_newline = true,
            ScenarioResult::Ungraded(reason) => {
                _ = self
                    .stats_by_case
                    .entry(planned_batch.scenarios[scenario_index].case_index)
                    .or_default()
                    .ungraded_reason
                    .get_or_insert(reason)
            }
            ScenarioResult::Fail(failed_step) => {
                self.record_failure(planned_batch, scenario_index, sequence_number, failed_step)
            }
        }
    }

    fn record_failure(
        &mut self,
        planned_batch: &Arc<PlannedBatch>,
        scenario_index: usize,
        sequence_number: usize,
        failed_step: FailedStep,
    ) {
        let may_depend_on_state = match failed_step.get_call_result() {
            Some(CallResult::Terminated(reason)) => matches!(reason, TerminationReason::MemoryLimit { .. }),
            Some(CallResult::MemberNotFound(_) | CallResult::SignatureMismatch(_)) => false,
            _ => !planned_batch.batch.may_read_input(),
        };
        let is_first_failure = self.stats_by_case.values().all(|stats| {
            stats
                .reported_failure
                .as_ref()
                .is_none_or(|reported_failure| reported_failure.verdict == Verdict::RuleViolation)
        });
        if self.renders_messages
            && is_first_failure
            && may_depend_on_state
            && (self.has_run_batch || scenario_index > 0)
        {
            self.rerun_candidate = Some((Arc::clone(planned_batch), scenario_index));
        }
        let (case_index, verdict) = (planned_batch.scenarios[scenario_index].case_index, failed_step.get_verdict());
        let stats = self.stats_by_case.entry(case_index).or_default();
        stats.failure_count += 1;
        stats.hasher.add_numbers(&[
            sequence_number,
            failed_step.step_index - planned_batch.batch.get_step_range(scenario_index).start,
        ]);
        stats.hasher.add_failure(
            &failed_step,
            &self.suite.return_type,
            planned_batch.expected_steps[failed_step.step_index].comparison,
        );
        let is_intended =
            |exception| self.source.language.get_spec().runtime.classify_exception(exception) == Intent::Intended;
        stats.has_inconclusive_result |= verdict != Verdict::WrongAnswer
            && !failed_step.get_call_result().and_then(CallResult::get_exception).is_some_and(is_intended);
        let rank = (!failed_step.is_terminated(), planned_batch.scenarios[scenario_index].size);
        if stats.reported_failure.as_ref().is_none_or(|reported_failure| rank < reported_failure.rank) {
            let mut failure = self.renders_messages.then(|| failed_step.into_failure(planned_batch, scenario_index));
            let explicit_failure = failure.take_if(|_| self.suite.cases[case_index].as_explicit().is_some());
            let message = explicit_failure
                .map(|failure| render_failure(&failure, self.source, &self.suite.return_type))
                .unwrap_or_default();
            stats.reported_failure = Some(ReportedFailure { verdict, rank, sequence_number, message, failure });
        }
    }

    fn check_rule(&mut self, case_index: usize, rule: &SourceRule) {
        let (source, stats) =
            (self.source, CaseStats { failure_count: 1, has_inconclusive_result: true, ..CaseStats::default() });
        let (verdict, message) = match check_rule(&source.sources, &source.main, &source.target.list_names(), rule) {
            Ok(violations) if let Some(message) = render_violations(&violations, source) => {
                (Verdict::RuleViolation, message)
            }
            Ok(_) if source.is_stub() => {
                (Verdict::RuleViolation, Message::from_prose("a stub that only raises an error satisfies no rule"))
            }
            Ok(_) => return,
            Err(error @ RuleError::SymbolNotFound { .. }) => {
                (Verdict::Missing, Message::from_prose(&error.to_string()))
            }
            Err(error) => {
                self.stats_by_case.entry(case_index).or_default().ungraded_reason =
                    Some(UngradedReason::Internal(error.to_string()));
                return;
            }
        };
        let reported_failure = ReportedFailure { verdict, rank: (true, 0), sequence_number: 1, message, failure: None };
        self.stats_by_case.insert(case_index, CaseStats { reported_failure: Some(reported_failure), ..stats });
    }
}
