//! Running one kata's solutions on many inputs, and shrinking those that expose a difference.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Instant;

use super::inputs::{Input, InputSpace};
use super::select::{InputEvaluation, SolutionKind, select_trials};
use crate::evaluate::{FingerprintHasher, ScenarioResult, ScenarioRunner, run_tasks};
use crate::execute::{ExecutionContext, Solution, Source};
use crate::model::{Action, Expectation, Limits, Scenario, Step};
use crate::oracle::{CallError, Helpers, OracleError, PlannedBatch, Planner};

const SHRINK_ROUND_COUNT: usize = 3;
/// The reference is tried on this many inputs at a time, and on no more once this many have exceeded a limit.
const PROBE_CHUNK_SIZE: usize = 16;
const MAX_REFERENCE_TERMINATIONS: usize = 10;
/// Inputs with a larger expected return value are discarded, because the case would be unreadable.
const MAX_RESULT_SIZE: usize = 4000;

pub struct CounterexampleSearch<'a> {
    pub context: &'a ExecutionContext,
    pub helpers: &'a Helpers,
    /// A written call, whose kind of expectation and comparison every trial shares.
    pub template_step: Step,
    pub solutions: &'a [(String, Source)],
    pub limits: Limits,
    pub solution_kind: SolutionKind,
    pub thread_count: usize,
    pub deadline: Instant,
    /// Receives the number of solutions each time that one has finished a round.
    pub on_progress: &'a (dyn Fn(usize) + Sync),
}

impl CounterexampleSearch<'_> {
    /// The trials to propose, which expose as many of `target_indices` as can be, and the targets that any input exposes.
    pub fn find_proposals(
        &self,
        input_space: &mut InputSpace,
        target_indices: &BTreeSet<usize>,
        seed: i64,
    ) -> (Vec<InputEvaluation>, BTreeSet<usize>) {
        let mut terminated_solutions = BTreeSet::new();
        let mut trials = self.run_trials(input_space.sample_inputs(seed), &mut terminated_solutions, self.deadline);
        for _ in 0..SHRINK_ROUND_COUNT {
            let selected_trials = select_trials(&trials, target_indices.clone(), self.solution_kind);
            let simpler_inputs: Vec<_> = selected_trials
                .iter()
                .flat_map(|index| input_space.list_simpler_inputs(&trials[*index].input))
                .collect();
            if simpler_inputs.is_empty() || Instant::now() >= self.deadline {
                break;
            }
            trials.extend(self.run_trials(simpler_inputs, &mut terminated_solutions, self.deadline));
        }
        let detected_solutions = trials
            .iter()
            .flat_map(|trial| &trial.differences)
            .map(|(solution, _)| *solution)
            .filter(|solution| target_indices.contains(solution));
        let selected_trials = select_trials(&trials, target_indices.clone(), self.solution_kind)
            .into_iter()
            .map(|index| trials[index].clone());
        (selected_trials.collect(), detected_solutions.collect())
    }

    /// Skips solutions that exceeded a limit in an earlier round, and records those that exceed one in this round.
    fn run_trials(
        &self,
        inputs: Vec<Input>,
        terminated_solutions: &mut BTreeSet<usize>,
        deadline: Instant,
    ) -> Vec<InputEvaluation> {
        let (trials, batches) = self.plan_trials(inputs);
        let tasks = (0..self.solutions.len()).filter(|solution| !terminated_solutions.contains(solution)).collect();
        let state = Mutex::new((trials, terminated_solutions));
        run_tasks(tasks, self.thread_count, &|index: usize, on_slow| {
            let mut differences = Vec::new();
            let solution = (Instant::now() < deadline)
                .then(|| Solution::from_source(self.context, &self.solutions[index].1, self.limits, on_slow).ok());
            let mut is_terminated = false;
            if let Some(mut solution) = solution.flatten()
                && solution.load_source(&[]).is_ok()
            {
                let mut scenario_runner = ScenarioRunner::new(self.context, self.helpers, &solution);
                let _ = batches.iter().take_while(|_| Instant::now() < deadline).try_for_each(|planned_batch| {
                    scenario_runner.run_batch(
                        &mut solution,
                        planned_batch,
                        0..planned_batch.scenarios.len(),
                        &mut |scenario_index, result| {
                            let ScenarioResult::Fail(failed_step) = result else { return ControlFlow::Continue(()) };
                            let mut hasher = FingerprintHasher::default();
                            hasher.add_failure(
                                &failed_step,
                                &self.helpers.suite.return_type,
                                self.template_step.comparison,
                            );
                            differences.push((planned_batch.scenarios[scenario_index].case_index, hasher.finish()));
                            is_terminated = failed_step.is_terminated();
                            if is_terminated { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                        },
                    )
                });
            }
            let (trials, terminated_solutions) = &mut *state.lock().unwrap();
            differences
                .into_iter()
                .for_each(|(trial, fingerprint)| trials[trial].differences.push((index, fingerprint)));
            terminated_solutions.extend(is_terminated.then_some(index));
            (self.on_progress)(self.solutions.len());
            Vec::new()
        });
        let mut trials = state.into_inner().unwrap().0;
        trials.iter_mut().for_each(|trial| trial.differences.sort_unstable());
        trials
    }

    /// Trials for the inputs with a reference result, and batches in which a scenario's `case` is its trial's index.
    fn plan_trials(&self, inputs: Vec<Input>) -> (Vec<InputEvaluation>, Vec<PlannedBatch>) {
        let (mut planner, mut trials, mut termination_count) =
            (Planner::new(self.context, self.helpers), Vec::new(), 0);
        let template = planner.add_effects(&Scenario::from_step(self.template_step.clone())).into_owned();
        let to_scenario = |input: &Input| {
            Scenario::from_step(Step { action: Action::Call(input.arguments.clone()), ..template.steps[0].clone() })
        };
        for chunk in inputs.chunks(PROBE_CHUNK_SIZE).take_while(|_| Instant::now() < self.deadline) {
            let scenarios: Vec<_> = chunk.iter().map(to_scenario).collect();
            for planned_batch in planner.plan_batches(&scenarios.iter().enumerate().collect::<Vec<_>>()) {
                for (scenario, step) in planned_batch.scenarios.iter().zip(&planned_batch.expected_steps) {
                    let expectations = step.list_expectations();
                    let is_large = |expectation: &Expectation| matches!(expectation, Expectation::Return(value) if value.measure_size() > MAX_RESULT_SIZE);
                    match scenario.error.as_deref() {
                        Some(OracleError::Reference { error: CallError::Terminated(_), .. }) => termination_count += 1,
                        None if !expectations.iter().any(is_large) => trials.push(InputEvaluation {
                            input: chunk[scenario.case_index].clone(),
                            expectations,
                            differences: Vec::new(),
                        }),
                        _ => {}
                    }
                }
            }
            if termination_count >= MAX_REFERENCE_TERMINATIONS {
                break;
            }
        }
        let to_expected_scenario = |trial: &InputEvaluation| {
            let action = Action::Call(trial.input.arguments.clone());
            Scenario::from_step(Step {
                action,
                expectations: trial.expectations.clone(),
                reference_channels: Vec::new(),
                ..self.template_step.clone()
            })
        };
        let scenarios: Vec<_> = trials.iter().map(to_expected_scenario).collect();
        (trials, planner.plan_batches(&scenarios.iter().enumerate().collect::<Vec<_>>()))
    }
}
