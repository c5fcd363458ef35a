//! From scenarios to batches in which every step has its expectations, including those from the reference.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use super::checker::{CheckerResult, Checkers};
use super::effect_probe::observe_effects;
use super::error::{HelperError, OracleError};
use super::helper::{Helpers, load_helper};
use super::planned_batch::{PlannedBatch, PlannedScenario};
use super::reference::{ReferenceRun, observe_reference};
use crate::compare::ExpectedStep;
use crate::execute::{Batch, ExecutionContext, Solution};
use crate::model::{Action, Channel, Scenario, Step, Value};
use crate::protocol;
use crate::suite::Case;

/// Bounds the memory of `PlannedScenario::accepted_result`, which is kept for the whole run.
const MAX_ACCEPTED_RESULT_SIZE: usize = 4 << 10;

/// Holds the reference and the checkers for as long as scenarios are being planned.
pub struct Planner<'a> {
    context: &'a ExecutionContext,
    helpers: &'a Helpers,
    reference: Option<Result<Solution<'a>, HelperError>>,
    checkers: Checkers<'a>,
    /// It outlasts a chunk, since a small one may hold only null results by chance.
    non_void_methods: HashSet<String>,
}

impl<'a> Planner<'a> {
    /// How many scenarios to pass to `plan_scenarios` at once.
    pub const MAX_CHUNK_SCENARIOS: usize = 256;

    pub fn new(context: &'a ExecutionContext, helpers: &'a Helpers) -> Self {
        Self {
            context,
            helpers,
            reference: None,
            checkers: Checkers::new(context, helpers),
            non_void_methods: HashSet::new(),
        }
    }

    /// Each scenario comes with the index of its case.
    pub fn plan_scenarios(&mut self, scenarios: &[(usize, &Scenario)]) -> Vec<PlannedBatch> {
        let scenarios: Vec<_> =
            scenarios.iter().map(|(index, scenario)| (*index, self.add_effects(scenario))).collect();
        self.plan_with_effects(&scenarios.iter().map(|(index, scenario)| (*index, &**scenario)).collect::<Vec<_>>())
    }

    /// `scenario`, judged also on the reference's effects where it leaves the expectation to the reference.
    pub fn add_effects<'s>(&self, scenario: &'s Scenario) -> Cow<'s, Scenario> {
        if scenario.steps.iter().all(|step| step.reference_channels.is_empty()) {
            return Cow::Borrowed(scenario);
        }
        let effects = self.helpers.reference_effects.get_or_init(|| observe_effects(self.context, self.helpers));
        effects.apply(&self.helpers.suite, scenario)
    }

    /// Like `plan_scenarios`, for results of `add_effects`.
    pub fn plan_with_effects(&mut self, scenarios: &[(usize, &Scenario)]) -> Vec<PlannedBatch> {
        let mut batches = self.plan_batches(scenarios);
        self.ignore_void_methods(scenarios, &mut batches);
        if self.helpers.suite.cases.iter().all(Case::judges_nothing) {
            let planned_scenarios = batches.iter_mut().flat_map(|batch| &mut batch.scenarios);
            planned_scenarios.for_each(|scenario| scenario.error = Some(Arc::new(OracleError::NothingJudged)));
        }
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
            let planned_batch = self.plan_batch(batch, batch_scenarios);
            self.name_written_files(planned_batch, batch_scenarios)
        };
        batches.into_iter().map(plan_next_batch).collect()
    }

    /// Replaces the channel for whatever files the reference writes with one for each file that it wrote.
    fn name_written_files(&mut self, planned_batch: PlannedBatch, scenarios: &[(usize, &Scenario)]) -> PlannedBatch {
        let has_channel = |step: &Step| step.reference_channels.contains(&Channel::WrittenFiles);
        let &[(case_index, scenario)] = scenarios else { return planned_batch };
        if !scenario.steps.iter().any(has_channel) {
            return planned_batch;
        }
        let (mut scenario, mut has_files) = (scenario.clone(), false);
        for (step, expected_step) in
            scenario.steps.iter_mut().zip(&planned_batch.expected_steps).filter(|(step, _)| has_channel(step))
        {
            let channels = expected_step.list_expectations().into_iter();
            let channels: Vec<_> = channels
                .filter_map(|expectation| Some(Channel::File(expectation.get_channel()?.get_file_path()?.to_owned())))
                .collect();
            has_files |= !channels.is_empty();
            step.reference_channels.retain(|channel| *channel != Channel::WrittenFiles);
            step.reference_channels.extend(channels);
        }
        let batch = Batch::from_scenario(&scenario, &self.helpers.segment_pool);
        // The second run has a new directory, as a student's has, and drops any file with a random name.
        if has_files {
            self.plan_batch(batch, &[(case_index, &scenario)])
        } else {
            PlannedBatch { batch, ..planned_batch }
        }
    }

    fn plan_batch(&mut self, batch: Batch, scenarios: &[(usize, &Scenario)]) -> PlannedBatch {
        let steps = scenarios.iter().flat_map(|(_, scenario)| &scenario.steps);
        let steps = steps.map(|step| ExpectedStep::new(step.expectations.iter().cloned(), step.comparison)).collect();
        let to_planned_scenario = |(case_index, scenario): &(usize, &Scenario)| PlannedScenario {
            case_index: *case_index,
            size: scenario.measure_size(),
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
            let reference = self.helpers.get_reference();
            let has_only_floats = reference.is_ok_and(|source| source.language.get_spec().notation.has_only_floats());
            for (index, run) in indices.zip(runs) {
                match run {
                    Ok(ReferenceRun { expectations, result_to_check: checked_result, .. }) => {
                        expectations.into_iter().for_each(|(step, expectation)| {
                            planned_batch.expected_steps[step].comparison.has_ambiguous_integers = has_only_floats;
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
