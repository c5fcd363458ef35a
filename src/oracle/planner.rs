//! From scenarios to batches in which every step has its expectations, including those from the reference.

use std::collections::HashSet;
use std::sync::Arc;

use super::checker::{CheckerResult, Checkers};
use super::error::{HelperError, OracleError};
use super::helper::{Helpers, load_helper};
use super::reference::{ReferenceRun, observe_reference};
use crate::compare::ExpectedStep;
use crate::execute::{Batch, ExecutionContext, Solution};
use crate::model::{Action, Channel, Expectation, Scenario, Step, Type, Value};
use crate::protocol;

/// Bounds the memory of `PlannedScenario::accepted_result`, which is kept for the whole run.
const MAX_ACCEPTED_RESULT_SIZE: usize = 4 << 10;

/// One batch and its expectations. It is built once, and reused for every student.
#[derive(Debug)]
pub struct PlannedBatch {
    pub batch: Batch,
    pub scenarios: Vec<PlannedScenario>,
    /// Indexed as the batch's steps are.
    pub expected_steps: Vec<ExpectedStep>,
}

#[derive(Debug)]
pub struct PlannedScenario {
    /// An index into the suite's cases.
    pub case_index: usize,
    /// For finding the smallest scenario that fails.
    pub size: usize,
    /// Why it cannot be graded.
    pub error: Option<Arc<OracleError>>,
    /// The encoding of the reference's result, if a checker accepted it. An equal result needs no call of the checker.
    pub accepted_result: Option<Vec<u8>>,
}

/// Holds the reference and the checkers for as long as scenarios are being planned.
pub struct Planner<'a> {
    context: &'a ExecutionContext,
    helpers: &'a Helpers,
    reference: Option<Result<Solution<'a>, HelperError>>,
    checkers: Checkers<'a>,
    /// Whether the reference function has returned anything but null. This and `non_void_methods` outlast a chunk, since
    /// a small one may hold only null results by chance.
    is_non_void_function: bool,
    non_void_methods: HashSet<String>,
}

impl<'a> Planner<'a> {
    /// How many scenarios, and how large a total size, to pass to `plan_scenarios` at once.
    pub const MAX_CHUNK_SCENARIOS: usize = 256;
    pub const MAX_CHUNK_SIZE: usize = 4 << 20;

    pub fn new(context: &'a ExecutionContext, helpers: &'a Helpers) -> Self {
        Self {
            context,
            helpers,
            reference: None,
            checkers: Checkers::new(context, helpers),
            is_non_void_function: false,
            non_void_methods: HashSet::new(),
        }
    }

    /// Each scenario comes with the index of its case.
    pub fn plan_scenarios(&mut self, scenarios: &[(usize, &Scenario)]) -> Vec<PlannedBatch> {
        let mut batches = self.plan_batches(scenarios);
        let channels = self.infer_effect_channels(scenarios, &batches);
        if !channels.is_empty() {
            batches = self.plan_with_channels(scenarios, &channels);
        }
        self.ignore_void_methods(scenarios, &mut batches);
        batches
    }

    fn get_reference(&mut self) -> Result<&mut Solution<'a>, HelperError> {
        let load_reference = || load_helper(self.context, self.helpers.get_reference()?, self.helpers.limits);
        self.reference.get_or_insert_with(load_reference).as_mut().map_err(|error: &mut HelperError| error.clone())
    }

    /// Like `plan_scenarios`, on exactly the channels that the scenarios name.
    pub fn plan_batches(&mut self, scenarios: &[(usize, &Scenario)]) -> Vec<PlannedBatch> {
        let mut remaining_scenarios = scenarios;
        let batches =
            Batch::split_scenarios(scenarios.iter().map(|(_, scenario)| *scenario), &self.helpers.segment_pool);
        let plan_next_batch = |batch: Batch| {
            let batch_scenarios = remaining_scenarios.split_off(..batch.count_scenarios()).unwrap_or_default();
            self.plan_batch(batch, batch_scenarios)
        };
        batches.into_iter().map(plan_next_batch).collect()
    }

    fn plan_batch(&mut self, batch: Batch, scenarios: &[(usize, &Scenario)]) -> PlannedBatch {
        let steps = scenarios.iter().flat_map(|(_, scenario)| &scenario.steps);
        let steps = steps.map(|step| ExpectedStep::new(step.expectations.iter().cloned(), step.comparison)).collect();
        let to_planned_scenario = |(case_index, scenario): &(usize, &Scenario)| PlannedScenario {
            case_index: *case_index,
            size: measure_scenario(scenario),
            error: None,
            accepted_result: None,
        };
        let mut planned_batch = PlannedBatch {
            batch,
            scenarios: scenarios.iter().map(to_planned_scenario).collect(),
            expected_steps: steps,
        };
        let needs_reference = |(_, scenario): &(usize, &Scenario)| scenario.steps.iter().any(Step::needs_reference);
        let (mut start, mut unchecked_results) = (0, Vec::new());
        for run in scenarios.chunk_by(|a, b| needs_reference(a) == needs_reference(b)) {
            let indices = start..start + run.len();
            start = indices.end;
            if !needs_reference(&run[0]) {
                continue;
            }
            let suite = &self.helpers.suite;
            let runs = match self.get_reference() {
                Ok(reference) => observe_reference(suite, reference, &planned_batch.batch, indices.clone(), run),
                Err(error) => run.iter().map(|_| Err(error.clone().into())).collect(),
            };
            for (index, run) in indices.zip(runs) {
                match run {
                    Ok(ReferenceRun { expectations, result_to_check: checked_result }) => {
                        expectations.into_iter().for_each(|(step, expectation)| {
                            planned_batch.expected_steps[step].add_expectation(expectation)
                        });
                        unchecked_results.extend(checked_result.map(|result| (index, result)));
                    }
                    Err(error) => planned_batch.scenarios[index].error = Some(Arc::new(error)),
                }
            }
        }
        self.validate_checkers(&mut planned_batch, unchecked_results);
        planned_batch
    }

    /// Sets an error on each scenario whose checker rejects the reference's result.
    fn validate_checkers(&mut self, planned_batch: &mut PlannedBatch, mut results: Vec<(usize, Value)>) {
        for (checker_index, file) in self.helpers.suite.checkers.iter().enumerate() {
            let get_first_step_index = |scenario_index: usize| planned_batch.batch.get_step_range(scenario_index).start;
            let checker_inputs = results.extract_if(.., |(scenario_index, _)| {
                planned_batch.expected_steps[get_first_step_index(*scenario_index)].get_checker_index()
                    == Some(checker_index)
            });
            let (scenario_indices, calls): (Vec<_>, Vec<_>) = checker_inputs
                .map(|(scenario_index, result)| {
                    (
                        scenario_index,
                        [Checkers::get_arguments(&planned_batch.batch, get_first_step_index(scenario_index)), result],
                    )
                })
                .unzip();
            if calls.is_empty() {
                continue;
            }
            let encode_small_result = |[_, result]: &[Value; 2]| {
                (result.measure_size() <= MAX_ACCEPTED_RESULT_SIZE).then(|| protocol::encode(result))
            };
            let encoded_results: Vec<_> = calls.iter().map(encode_small_result).collect();
            let results = self.checkers.check_results(checker_index, calls).into_iter().zip(encoded_results);
            for (scenario_index, (result, encoded_result)) in scenario_indices.into_iter().zip(results) {
                let scenario = &mut planned_batch.scenarios[scenario_index];
                scenario.error = match result {
                    CheckerResult::Accepted => {
                        scenario.accepted_result = encoded_result;
                        None
                    }
                    CheckerResult::Rejected(reason) => {
                        Some(OracleError::ReferenceRejected { file: file.declared_path.clone(), reason }.into())
                    }
                    CheckerResult::Failed(error) => Some(error.into()),
                };
            }
        }
    }

    /// Plans the scenarios with these channels in place of each call's return value.
    fn plan_with_channels(&mut self, scenarios: &[(usize, &Scenario)], channels: &[Channel]) -> Vec<PlannedBatch> {
        let mut modified_scenarios: Vec<_> =
            scenarios.iter().map(|(case_index, scenario)| (*case_index, (*scenario).clone())).collect();
        let steps = modified_scenarios.iter_mut().flat_map(|(_, scenario)| &mut scenario.steps);
        steps.filter(|step| is_reference_call(step)).for_each(|step| step.reference_channels = channels.to_vec());
        self.plan_batches(
            &modified_scenarios.iter().map(|(case_index, scenario)| (*case_index, scenario)).collect::<Vec<_>>(),
        )
    }

    /// If no written case has a result and the reference always returns null, the function is checked on the arguments
    /// that it mutates or on what it prints. Otherwise a function that does nothing would pass.
    fn infer_effect_channels(&mut self, scenarios: &[(usize, &Scenario)], batches: &[PlannedBatch]) -> Vec<Channel> {
        let suite = &self.helpers.suite;
        let steps = scenarios
            .iter()
            .flat_map(|(_, scenario)| &scenario.steps)
            .zip(batches.iter().flat_map(|planned_batch| &planned_batch.expected_steps));
        let calls: Vec<_> = steps.filter(|(step, _)| is_reference_call(step)).collect();
        let has_explicit_result = || {
            suite
                .list_explicit_steps()
                .flat_map(|step| &step.expectations)
                .any(|expectation| expectation.get_channel().is_some())
        };
        self.is_non_void_function |= calls.iter().any(|(_, expected_step)| !expected_step.expects_null());
        if calls.is_empty() || self.is_non_void_function || suite.return_type != Type::Any || has_explicit_result() {
            return Vec::new();
        }
        let mut channels = Vec::new();
        for (step, _) in calls {
            let Action::Call(arguments) = &step.action else { continue };
            let reference_channels = (0..arguments.len()).map(Channel::Argument).chain([Channel::Stdout]).collect();
            let probe = Scenario::from_step(Step { reference_channels, ..step.clone() });
            let batch = Batch::from_scenario(&probe, &self.helpers.segment_pool);
            let Ok(reference) = self.get_reference() else { break };
            let runs = observe_reference(suite, reference, &batch, 0..1, &[(0, &probe)]).into_iter().flatten();
            for (_, expectation) in runs.flat_map(|run| run.expectations) {
                let is_effect = match &expectation {
                    Expectation::Argument { index, value } => *value != arguments[*index],
                    Expectation::Stdout(matcher) => matcher.equals.iter().any(|text| !text.trim().is_empty()),
                    _ => false,
                };
                channels.extend(expectation.get_channel().filter(|channel| is_effect && !channels.contains(channel)));
            }
        }
        // What a function prints beside changing its arguments is debug output.
        if channels.len() > 1 {
            channels.retain(|channel| *channel != Channel::Stdout);
        }
        channels
    }

    /// Ignores the result of a generated call to a method, such as `push`, for which the reference always returns null.
    fn ignore_void_methods(&mut self, scenarios: &[(usize, &Scenario)], batches: &mut [PlannedBatch]) {
        let steps = scenarios
            .iter()
            .flat_map(|(case_index, scenario)| scenario.steps.iter().map(move |step| (*case_index, step)));
        let calls = steps
            .zip(batches.iter_mut().flat_map(|planned_batch| &mut planned_batch.expected_steps))
            .filter_map(|((case_index, step), expected_step)| {
                let Action::Statement(statement) = &step.action else { return None };
                self.helpers.suite.cases[case_index]
                    .as_generated()
                    .and(statement.value.get_member_name())
                    .map(|name| (name, expected_step))
            });
        let calls: Vec<_> = calls.collect();
        let non_void_calls = calls.iter().filter(|(_, expected_step)| !expected_step.expects_null());
        self.non_void_methods.extend(non_void_calls.map(|(name, _)| (*name).to_owned()));
        calls
            .into_iter()
            .filter(|(name, _)| !self.non_void_methods.contains(*name))
            .for_each(|(_, expected_step)| expected_step.ignore_return());
    }
}

fn is_reference_call(step: &Step) -> bool {
    matches!(step.action, Action::Call(_)) && step.reference_channels == [Channel::Return]
}

pub fn measure_scenario(scenario: &Scenario) -> usize {
    let measure_step = |step: &Step| {
        let action_size = match &step.action {
            Action::Call(arguments) => arguments.iter().map(Value::measure_size).sum(),
            Action::Run(argv) => argv.iter().map(|argument| 16 + argument.len()).sum(),
            Action::Statement(_) | Action::Native(_) => 64,
        };
        action_size + step.stdin.as_ref().map_or(0, String::len)
    };
    scenario.steps.iter().map(measure_step).sum()
}
