//! Running the teacher's checkers on results.

use std::ops::ControlFlow;

use super::error::{HelperError, OracleError};
use super::helper::{Helpers, get_returned_value, load_helper};
use crate::execute::{Batch, ExecutionContext, Solution, Source};
use crate::model::{Action, CallResult, Channel, Exception, Intent, Observation, Scenario, Step, Value};
use crate::protocol::SegmentPool;

#[derive(Debug)]
pub enum CheckerResult {
    Accepted,
    Rejected(Option<String>),
    Failed(OracleError),
}

/// A suite's checkers, each loaded when first needed.
pub struct Checkers<'a> {
    context: &'a ExecutionContext,
    helpers: &'a Helpers,
    loaded_checkers: Vec<Option<Result<Solution<'a>, HelperError>>>,
}

impl<'a> Checkers<'a> {
    pub fn new(context: &'a ExecutionContext, helpers: &'a Helpers) -> Self {
        Self { context, helpers, loaded_checkers: helpers.suite.checkers.iter().map(|_| None).collect() }
    }

    /// What a checker gets as `args` for this step: a call's arguments, or a program's input and `argv`.
    pub fn get_arguments(batch: &Batch, step_index: usize) -> Value {
        match batch.get_action(step_index) {
            Action::Run(argv) => {
                Value::list([batch.get_stdin(step_index).into(), Value::list(argv.into_iter().map(Value::Str))])
            }
            Action::Call(arguments) => Value::list(arguments),
            Action::Statement(_) | Action::Native(_) => Value::list([]),
        }
    }

    /// One result for each pair of `args` and `result`.
    pub fn check_results(&mut self, checker_index: usize, calls: Vec<[Value; 2]>) -> Vec<CheckerResult> {
        let load_checker = || load_helper(self.context, self.helpers.get_checker(checker_index)?, self.helpers.limits);
        let checker = match self.loaded_checkers[checker_index].get_or_insert_with(load_checker) {
            Ok(checker) => checker,
            Err(error) => return calls.iter().map(|_| CheckerResult::Failed(error.clone().into())).collect(),
        };
        let source = checker.source();
        let to_checker_result =
            |observation: Observation| match (get_returned_value(source, &observation), &observation.result) {
                (Ok(Value::Bool(true)), _) => CheckerResult::Accepted,
                (Ok(Value::Bool(false)), _) => CheckerResult::Rejected(None),
                (Ok(Value::Str(reason)), _) => CheckerResult::Rejected(Some(reason)),
                (Ok(other_value), _) => CheckerResult::Rejected(Some(format!(
                    "the checker returned {} instead of true",
                    other_value.describe_kind()
                ))),
                // Its source line would reveal the check, so that is left out.
                (Err(_), CallResult::Raised(exception))
                    if observation.environment_fault.is_none() && is_caused_by_result(source, exception) =>
                {
                    CheckerResult::Rejected(Some(format!("the checker {exception}")))
                }
                (Err(error), _) => {
                    CheckerResult::Failed(OracleError::Checker { file: source.main.path.clone(), error })
                }
            };
        let to_scenario = |call: [Value; 2]| {
            Scenario::from_step(Step {
                reference_channels: vec![Channel::Return],
                ..Step::new(Action::Call(call.into()))
            })
        };
        let (scenarios, mut results): (Vec<_>, _) = (calls.into_iter().map(to_scenario).collect(), Vec::new());
        for batch in Batch::split_scenarios(&scenarios, &SegmentPool::default()) {
            let _ = checker.run_batch(&batch, 0..batch.count_scenarios(), |_, _, observation| {
                results.push(to_checker_result(observation));
                ControlFlow::Continue(())
            });
        }
        results
    }
}

/// A result of the wrong type lacks the members that the checker uses, which is no defect of the checker's.
fn is_caused_by_result(source: &Source, exception: &Exception) -> bool {
    let spec = source.language.get_spec();
    spec.runtime.classify_exception(exception) == Intent::Intended || spec.runtime.is_member_error(exception)
}
