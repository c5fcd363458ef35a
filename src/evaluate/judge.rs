//! Running a planned batch, and deciding whether each scenario passes.

use std::cell::Cell;
use std::ops::{ControlFlow, Range};

use super::evaluation::UngradedReason;
use crate::compare::{ActualResult, ExpectedResult, Mismatch, StepContext, StepVerdict, evaluate_step};
use crate::execute::{ExecutionContext, InputMode, Solution, Source};
use crate::model::{
    Action, CallResult, EnvironmentFault, Exception, Expression, Intent, Observation, TerminationReason, Type, Value,
};
use crate::oracle::{CheckerResult, Checkers, Helpers, PlannedBatch};
use crate::protocol;
use crate::render::Failure;
use crate::results::Verdict;
use crate::suite::Suite;

/// The total size of the results that may wait for a checker.
const MAX_PENDING_SIZE: usize = 4 << 20;

#[derive(Debug)]
pub enum ScenarioResult {
    Pass,
    /// It passes if Enter is pressed once more after its input.
    PassWithExtraNewline,
    Fail(FailedStep),
    Ungraded(UngradedReason),
}

#[derive(Debug, Clone)]
pub struct FailedStep {
    /// Its index in the batch.
    pub step_index: usize,
    pub mismatches: Vec<Mismatch>,
    /// Whether it printed the value that it should have returned.
    pub has_printed_result: bool,
    pub(super) has_read_past_input: bool,
    pub(super) debug_output: String,
    pub(super) terminal_transcript: Option<String>,
}

/// A step that passes if its checker accepts `result`.
struct PendingCheck {
    scenario_index: usize,
    step_index: usize,
    checker_index: usize,
    result: Value,
    observation: Observation,
}

enum StepResult {
    Final(ScenarioResult),
    Pending(PendingCheck),
}

pub struct ScenarioRunner<'a> {
    pub(super) suite: &'a Suite,
    source: &'a Source,
    checkers: Checkers<'a>,
    /// A fault during loading, and whether it can explain any failure or only an unintended exception.
    load_fault: Option<(EnvironmentFault, bool)>,
    has_returned: Cell<bool>,
    /// Whether a function or method has returned more than null, or a program has printed.
    has_produced_value: Cell<bool>,
    /// The mode that passed last. A pass in any mode suffices, so trying it first changes no verdict.
    pub(super) preferred_mode: InputMode,
}

pub fn get_termination_verdict(reason: &TerminationReason) -> Verdict {
    match reason {
        _ if reason.is_timeout() => Verdict::TimeLimit,
        TerminationReason::MemoryLimit { .. } | TerminationReason::ThreadLimit { .. } => Verdict::MemoryLimit,
        TerminationReason::ResultTooLarge { .. } | TerminationReason::DiskLimit { .. } => Verdict::OutputLimit,
        TerminationReason::SkippedStatement(limit) => get_termination_verdict(limit),
        TerminationReason::Internal(_) => Verdict::Ungraded,
        _ => Verdict::Crash,
    }
}

impl FailedStep {
    pub fn get_verdict(&self) -> Verdict {
        match self.get_call_result() {
            Some(CallResult::Raised(exception)) if exception.exit_status.is_some() => Verdict::Crash,
            Some(
                CallResult::Raised(_)
                | CallResult::Exited { exception: Some(_), .. }
                | CallResult::SignatureMismatch(_),
            ) => Verdict::Exception,
            Some(CallResult::MemberNotFound(_)) => Verdict::Missing,
            Some(CallResult::Terminated(reason)) => get_termination_verdict(reason),
            _ => Verdict::WrongAnswer,
        }
    }

    /// What the step did, unless it returned or exited normally.
    pub fn get_call_result(&self) -> Option<&CallResult> {
        if let Some(Mismatch::Result { actual: ActualResult::Other(result), .. }) = self.mismatches.first() {
            Some(result)
        } else {
            None
        }
    }

    pub fn is_terminated(&self) -> bool {
        self.get_call_result().is_some_and(CallResult::is_terminated)
    }

    /// Whether it returned nothing where a value was expected.
    pub fn lacks_result(&self) -> bool {
        self.mismatches.first().is_some_and(Mismatch::lacks_result)
    }

    /// False for a failure that no other run can change, and for a limit, which would take as long again.
    pub fn may_pass_on_rerun(&self) -> bool {
        match self.get_call_result() {
            Some(CallResult::Terminated(reason)) => matches!(reason, TerminationReason::MemoryLimit { .. }),
            Some(CallResult::MemberNotFound(_) | CallResult::SignatureMismatch(_)) => false,
            _ => true,
        }
    }

    pub fn into_failure(self, planned_batch: &PlannedBatch, scenario_index: usize) -> Failure {
        let step_indices = planned_batch.batch.get_step_range(scenario_index).start..=self.step_index;
        Failure {
            actions: step_indices.clone().map(|step| planned_batch.batch.get_action(step)).collect(),
            files: planned_batch.batch.get_files().to_vec(),
            stdin: step_indices.map(|step| planned_batch.batch.get_stdin(step)).collect(),
            transcript: self.terminal_transcript,
            mismatches: self.mismatches,
            comparison: planned_batch.expected_steps[self.step_index].comparison,
            has_printed_result: self.has_printed_result,
            has_read_past_input: self.has_read_past_input,
            debug_output: self.debug_output,
        }
    }
}

impl<'a> ScenarioRunner<'a> {
    pub fn new(context: &'a ExecutionContext, helpers: &'a Helpers, solution: &Solution<'a>) -> Self {
        let report = &solution.load_report;
        Self {
            suite: &helpers.suite,
            source: solution.source(),
            checkers: Checkers::new(context, helpers),
            load_fault: (report.statement_fault.clone().map(|fault| (fault, true)))
                .or_else(|| report.package_fault.clone().map(|fault| (fault, false))),
            has_returned: Cell::new(false),
            has_produced_value: Cell::new(false),
            preferred_mode: InputMode::File,
        }
    }

    pub fn has_returned(&self) -> bool {
        self.has_returned.get()
    }

    pub fn has_produced_value(&self) -> bool {
        self.has_produced_value.get()
    }

    /// Runs `scenario_indices`, and passes each result other than `Pass` to the callback until that returns `Break`.
    pub fn run_batch(
        &mut self,
        solution: &mut Solution,
        planned_batch: &PlannedBatch,
        scenario_indices: Range<usize>,
        on_result: &mut dyn FnMut(usize, ScenarioResult) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if planned_batch.batch.is_isolated() {
            solution.forget_repeated_runs();
            let mut result = self.run_isolated_scenario(solution, planned_batch);
            if matches!(result, ScenarioResult::Fail(_) | ScenarioResult::Ungraded(_)) {
                let run_again = |solution: &mut Solution| self.run_isolated_scenario(solution, planned_batch);
                result = solution.confirm_in_new_processes(run_again).unwrap_or(result);
            }
            return match result {
                ScenarioResult::Pass => ControlFlow::Continue(()),
                result => on_result(0, result),
            };
        }
        let (mut pending_checks, mut pending_size, mut failed_scenario) = (Vec::new(), 0, None);
        let control_flow =
            solution.run_batch(&planned_batch.batch, scenario_indices, |scenario_index, step_index, observation| {
                if failed_scenario == Some(scenario_index) {
                    return ControlFlow::Continue(());
                }
                match self.evaluate_observation(planned_batch, scenario_index, step_index, observation) {
                    StepResult::Final(ScenarioResult::Pass) => {}
                    StepResult::Final(result) => {
                        failed_scenario = Some(scenario_index);
                        on_result(scenario_index, result)?;
                    }
                    StepResult::Pending(check) => {
                        pending_size += check.result.measure_size();
                        pending_checks.push(check);
                    }
                }
                if pending_size > MAX_PENDING_SIZE {
                    pending_size = 0;
                    self.run_checkers(planned_batch, std::mem::take(&mut pending_checks))
                        .into_iter()
                        .try_for_each(|(scenario_index, result)| on_result(scenario_index, result))?;
                }
                ControlFlow::Continue(())
            });
        self.run_checkers(planned_batch, pending_checks)
            .into_iter()
            .try_for_each(|(scenario_index, result)| on_result(scenario_index, result))?;
        control_flow
    }

    pub(super) fn evaluate_isolated_run(
        &mut self,
        planned_batch: &PlannedBatch,
        observations: Vec<Observation>,
    ) -> ScenarioResult {
        for (step, observation) in observations.into_iter().enumerate() {
            let result = match self.evaluate_observation(planned_batch, 0, step, observation) {
                StepResult::Final(result) => result,
                StepResult::Pending(check) => self
                    .run_checkers(planned_batch, vec![check])
                    .pop()
                    .map_or(ScenarioResult::Pass, |(_, result)| result),
            };
            if !matches!(result, ScenarioResult::Pass) {
                return result;
            }
        }
        ScenarioResult::Pass
    }

    fn evaluate_observation(
        &self,
        planned_batch: &PlannedBatch,
        scenario_index: usize,
        step_index: usize,
        observation: Observation,
    ) -> StepResult {
        if let Some(error) = &planned_batch.scenarios[scenario_index].error {
            return StepResult::Final(ScenarioResult::Ungraded(error.clone().into()));
        }
        if matches!(observation.result, CallResult::Returned(_) | CallResult::Exited { exception: None, .. }) {
            self.has_returned.set(true);
            self.has_produced_value
                .update(|has_value| has_value || is_own_value(planned_batch, step_index, &observation));
        }
        if planned_batch.expected_steps[step_index].is_exact_match(&observation) {
            return StepResult::Final(ScenarioResult::Pass);
        }
        let spec = self.source.language.get_spec();
        let context = StepContext {
            language: spec.name,
            has_strict_containers: spec.notation.has_strict_containers,
            prompt_policy: self.suite.prompts,
            return_type: if planned_batch.batch.is_call(step_index) { &self.suite.return_type } else { &Type::Any },
            // An error that the environment caused is never the one that a case expects.
            classify_exception: &|exception| match observation.environment_fault.as_deref() {
                Some(EnvironmentFault::PackageNotFound { .. }) => Intent::Unintended,
                _ => self.classify_exception(exception, &planned_batch.batch.get_action(step_index)),
            },
            get_arguments: &|| planned_batch.batch.get_arguments(step_index),
        };
        match evaluate_step(&planned_batch.expected_steps[step_index], &observation, &context) {
            StepVerdict::Pass => StepResult::Final(ScenarioResult::Pass),
            StepVerdict::NeedsChecker { ref result, .. }
                if let Some(accepted_result) = &planned_batch.scenarios[scenario_index].accepted_result
                    && *accepted_result == protocol::encode(result) =>
            {
                StepResult::Final(ScenarioResult::Pass)
            }
            StepVerdict::NeedsChecker { checker_index, result } => {
                StepResult::Pending(PendingCheck { scenario_index, step_index, checker_index, result, observation })
            }
            StepVerdict::Fail(mismatches) => {
                StepResult::Final(self.classify_failed_step(step_index, mismatches, observation))
            }
        }
    }

    /// A definition that only ever throws is a stub, provided that some case needs it not to throw.
    fn classify_exception(&self, exception: &Exception, action: &Action) -> Intent {
        let get_callee = |action: &'_ Action| match action {
            Action::Call(_) => self.suite.target.as_function().map(|function| function.name.clone()),
            Action::Statement(statement) => statement.value.get_member_name().map(str::to_owned),
            Action::Native(_) | Action::Run(_) => None,
        };
        let must_return = |name: &String| {
            let has_generated_results = self
                .suite
                .cases
                .iter()
                .filter_map(|case| case.as_generated())
                .any(|case| !case.reference_channels.is_empty());
            has_generated_results
                || self
                    .suite
                    .list_explicit_steps()
                    .any(|step| !step.expects_exception() && get_callee(&step.action).as_ref() == Some(name))
        };
        let is_known_to_return = self.has_returned.get() && self.suite.symbols.is_empty();
        let is_stub = !is_known_to_return
            && get_callee(action).is_some_and(|name| self.source.is_throwing_stub(&name) && must_return(&name));
        if is_stub || self.source.is_stub_exception(exception) {
            Intent::Unintended
        } else {
            self.source.language.get_spec().runtime.classify_exception(exception)
        }
    }

    /// Returns `Fail`, or `Ungraded` if an internal error or an environment fault can explain the failure.
    pub(super) fn classify_failed_step(
        &self,
        step_index: usize,
        mismatches: Vec<Mismatch>,
        observation: Observation,
    ) -> ScenarioResult {
        if let CallResult::Terminated(TerminationReason::Internal(message)) = observation.result {
            return ScenarioResult::Ungraded(UngradedReason::Internal(message));
        }
        let is_unintended =
            |exception| self.source.language.get_spec().runtime.classify_exception(exception) != Intent::Intended;
        let load_fault = self.load_fault.as_ref().filter(|(_, affects_all_steps)| {
            *affects_all_steps || observation.result.get_exception().is_some_and(is_unintended)
        });
        if let Some(environment_fault) =
            observation.environment_fault.as_deref().or(load_fault.map(|(environment_fault, _)| environment_fault))
        {
            return ScenarioResult::Ungraded(UngradedReason::EnvironmentFault(environment_fault.clone()));
        }
        let transcript =
            observation.effects.map(|effects| effects.stdout).filter(|transcript| !transcript.reads.is_empty());
        let has_read_past_input = transcript.as_ref().is_some_and(|transcript| match observation.result {
            CallResult::AwaitingInput => !matches!(mismatches[0], Mismatch::Text { .. } | Mismatch::FinalPause),
            CallResult::Returned(_) | CallResult::Exited { exception: None, .. } => false,
            _ => transcript.has_unanswered_prompt(),
        });
        // How much an interrupted step had printed depends on the machine's speed.
        let terminal_transcript = transcript.map(|mut transcript| {
            transcript.output.truncate(if observation.result.is_terminated() {
                transcript.reads.last().map_or(0, |read| read.offset)
            } else {
                usize::MAX
            });
            transcript.echo_input()
        });
        let notation = &self.source.language.get_spec().notation;
        ScenarioResult::Fail(FailedStep {
            has_printed_result: mismatches[0].is_printed_result(&observation.debug_output, notation),
            has_read_past_input,
            step_index,
            mismatches,
            debug_output: observation.debug_output,
            terminal_transcript,
        })
    }

    /// The results of the scenarios that do not pass.
    fn run_checkers(
        &mut self,
        planned_batch: &PlannedBatch,
        mut pending_checks: Vec<PendingCheck>,
    ) -> Vec<(usize, ScenarioResult)> {
        let mut results = Vec::new();
        while let Some(checker_index) = pending_checks.first().map(|check| check.checker_index) {
            let checker_group: Vec<_> =
                pending_checks.extract_if(.., |check| check.checker_index == checker_index).collect();
            let calls = checker_group
                .iter()
                .map(|check| [Checkers::get_arguments(&planned_batch.batch, check.step_index), check.result.clone()])
                .collect();
            for (check, result) in checker_group.into_iter().zip(self.checkers.check_results(checker_index, calls)) {
                let result = match result {
                    CheckerResult::Accepted => continue,
                    CheckerResult::Failed(error) => ScenarioResult::Ungraded(UngradedReason::Oracle(error.into())),
                    CheckerResult::Rejected(reason) => {
                        let actual = match check.result {
                            Value::Str(output) if self.suite.target.is_program() => ActualResult::Output(output),
                            value => ActualResult::Value(value),
                        };
                        self.classify_failed_step(
                            check.step_index,
                            vec![Mismatch::Result { expected: ExpectedResult::CheckerAcceptance(reason), actual }],
                            check.observation,
                        )
                    }
                };
                results.push((check.scenario_index, result));
            }
        }
        results
    }
}

fn is_own_value(planned_batch: &PlannedBatch, step_index: usize, observation: &Observation) -> bool {
    let is_call = || {
        planned_batch.batch.is_call(step_index)
            || matches!(planned_batch.batch.get_action(step_index), Action::Statement(statement) if matches!(statement.value, Expression::Call { .. } | Expression::MethodCall { .. }))
    };
    match &observation.result {
        // Null and void are each encoded as a tag alone.
        CallResult::Returned(bytes) => (bytes.len() > 1 || protocol::decode(bytes) != Ok(Value::Null)) && is_call(),
        _ => observation.effects.as_ref().is_some_and(|effects| !effects.stdout.output.is_empty()),
    }
}
