//! A batch of scenarios, with the expectations of each step.

use std::sync::Arc;

use super::error::OracleError;
use crate::compare::{ExpectedStep, StepContext, StepVerdict, evaluate_step};
use crate::execute::Batch;
use crate::model::{Action, CallResult, Effects, Intent, Observation, Type, Value};
use crate::protocol;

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

impl PlannedBatch {
    /// Whether a scenario passes if every step returns null, or exits with status 0, and has no effect.
    pub fn accepts_no_op(&self, scenario_index: usize) -> bool {
        self.scenarios[scenario_index].error.is_none()
            && self.batch.get_step_range(scenario_index).all(|step_index| self.step_accepts_no_op(step_index))
    }

    fn step_accepts_no_op(&self, step_index: usize) -> bool {
        let arguments = self.batch.get_arguments(step_index);
        let result = match self.batch.get_action(step_index) {
            Action::Run(_) => CallResult::Exited { code: 0, exception: None },
            // It may hold an assertion.
            Action::Native(_) if self.expected_steps[step_index].list_expectations().is_empty() => return false,
            _ => CallResult::Returned(protocol::encode(&Value::Null)),
        };
        let effects = Some(Box::new(Effects { arguments: arguments.clone(), ..Effects::default() }));
        let context = StepContext {
            language: "",
            has_strict_containers: false,
            prompt_policy: Default::default(),
            return_type: &Type::Any,
            classify_exception: &|_| Intent::Unintended,
            get_arguments: &|| arguments.clone(),
        };
        let observation = Observation { effects, ..Observation::from_result(result) };
        matches!(evaluate_step(&self.expected_steps[step_index], &observation, &context), StepVerdict::Pass)
    }
}
