//! Observing the reference's effects. They are found once for each function or method, from a sample of all the kata's
//! scenarios, so that they do not depend on which cases are run.

use std::collections::HashSet;

use super::effects::{
    CalleeEffects, ReferenceEffects, build_variable_step, get_callee, is_left_to_reference, list_literal_variables,
};
use super::generator::generate_scenarios;
use super::helper::{Helpers, load_helper};
use crate::compare::is_unchanged;
use crate::execute::{Batch, ExecutionContext, InputMode, Solution};
use crate::model::{Action, CallResult, Channel, Expectation, Observation, Scenario, Step, Value};
use crate::protocol;

const MAX_EXPLICIT_SAMPLES: usize = 1000;
const MAX_GENERATED_SAMPLES: usize = 100;

/// A fault of the reference or of a generator is reported later, for the cases that it affects.
pub fn observe_effects(context: &ExecutionContext, helpers: &Helpers) -> ReferenceEffects {
    let (suite, mut effects) = (&helpers.suite, ReferenceEffects::default());
    // Where a written case has a result, the written cases say what is judged.
    let steps_with_results = suite.list_explicit_steps().filter(|step| has_written_result(step));
    let settled_callees: HashSet<_> = steps_with_results.filter_map(get_callee).collect();
    if settled_callees.contains("") || suite.target.is_program() {
        return effects;
    }
    let is_open = |step: &Step| {
        is_left_to_reference(step) && get_callee(step).is_some_and(|name| !settled_callees.contains(name))
    };
    let mut scenarios =
        sample_scenarios(context, helpers, &|scenario| scenario.steps.iter().any(is_open)).into_iter().peekable();
    let reference =
        scenarios.peek().and_then(|_| load_helper(context, helpers.get_reference().ok()?, helpers.limits).ok());
    if let Some(mut reference) = reference {
        let _ = scenarios
            .try_for_each(|scenario| observe_scenario(&mut effects, helpers, &mut reference, &scenario, &is_open));
    }
    effects
}

/// `None` if the reference exceeded a limit, which it might do on every scenario.
fn observe_scenario(
    effects: &mut ReferenceEffects,
    helpers: &Helpers,
    reference: &mut Solution,
    scenario: &Scenario,
    is_open: &dyn Fn(&Step) -> bool,
) -> Option<()> {
    let (mut probe, mut open_steps) = (Scenario { steps: Vec::new(), ..scenario.clone() }, Vec::new());
    for (step_index, step) in scenario.steps.iter().enumerate() {
        if !is_open(step) {
            probe.steps.push(step.clone());
            continue;
        }
        let variables = list_literal_variables(scenario, step_index);
        let argument_count = if let Action::Call(arguments) = &step.action { arguments.len() } else { 0 };
        let channels = [Channel::Return, Channel::Stdout, Channel::WrittenFiles].into_iter();
        let reference_channels = channels.chain((0..argument_count).map(Channel::Argument)).collect();
        let variable_steps = variables.iter().map(|(_, name)| build_variable_step(name, step));
        probe.steps.extend(variable_steps.clone());
        let probe_index = probe.steps.len();
        probe.steps.extend([Step { reference_channels, ..step.clone() }].into_iter().chain(variable_steps));
        open_steps.push((step, probe_index, variables));
    }
    let batch = Batch::from_scenario(&probe, &helpers.segment_pool);
    let mode = if batch.has_input() { InputMode::Terminal } else { InputMode::File };
    let observations = reference.run_isolated_batch(&batch, mode);
    for (step, probe_index, variables) in open_steps {
        let Some(observation) = observations.get(probe_index) else { break };
        let get_result = |index: usize| observations.get(index).map(|observation| &observation.result);
        let changed_variables = variables.iter().enumerate().filter(|(offset, _)| {
            get_result(probe_index - variables.len() + offset) != get_result(probe_index + 1 + offset)
        });
        let channels = changed_variables.map(|(_, (index, _))| Channel::Argument(*index));
        effects.0.entry(get_callee(step)?.to_owned()).or_default().add_observation(step, observation, channels);
    }
    observations.iter().all(|observation| !observation.result.is_terminated()).then_some(())
}

impl CalleeEffects {
    fn add_observation(
        &mut self,
        step: &Step,
        observation: &Observation,
        changed_variables: impl Iterator<Item = Channel>,
    ) {
        let (CallResult::Returned(bytes), Some(effects)) = (&observation.result, &observation.effects) else { return };
        self.returns_value |= protocol::decode(bytes) != Ok(Value::Null);
        let arguments = if let Action::Call(arguments) = &step.action { &arguments[..] } else { &[] };
        let changed_indices = (0..arguments.len().min(effects.arguments.len()))
            .filter(|index| !is_unchanged(&arguments[*index], &effects.arguments[*index]));
        let has_output = !effects.stdout.remove_prompts(|_, _| true).trim().is_empty();
        let channels = (changed_indices.map(Channel::Argument).chain(changed_variables))
            .chain(has_output.then_some(Channel::Stdout))
            .chain((!effects.files.is_empty()).then_some(Channel::WrittenFiles));
        for channel in channels {
            self.channels.extend((!self.channels.contains(&channel)).then_some(channel));
        }
    }
}

fn sample_scenarios(
    context: &ExecutionContext,
    helpers: &Helpers,
    is_needed: &dyn Fn(&Scenario) -> bool,
) -> Vec<Scenario> {
    let cases = &helpers.suite.cases;
    let explicit_scenarios = cases.iter().filter_map(|case| case.as_explicit()).filter(|scenario| is_needed(scenario));
    let mut scenarios: Vec<_> = explicit_scenarios.take(MAX_EXPLICIT_SAMPLES).cloned().collect();
    for case in cases.iter().filter_map(|case| case.as_generated()).filter(|case| !case.reference_channels.is_empty()) {
        let (indices, mut size) = (0..case.scenario_count.min(MAX_GENERATED_SAMPLES), 0);
        let _ = generate_scenarios(context, helpers, case, indices, &mut |scenario| {
            if size < Scenario::MAX_CHUNK_SIZE && is_needed(&scenario) {
                size += scenario.measure_size();
                scenarios.push(scenario);
            }
        });
    }
    scenarios
}

fn has_written_result(step: &Step) -> bool {
    step.expectations.iter().any(|expectation| {
        matches!(expectation, Expectation::Checker(_))
            || matches!(expectation, Expectation::Return(value) if *value != Value::Null)
    })
}
