//! Finding the simplest arguments, within a generated case's constraints, on which a solution still fails.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::event::{FailedScenario, ScenarioId};
use super::judge::{ScenarioResult, ScenarioRunner};
use crate::execute::Solution;
use crate::generate::list_simpler_arguments;
use crate::oracle::{Planner, build_call_scenario};
use crate::suite::{GeneratedCase, Generator};

/// A count, and not a duration, so that the message does not depend on the machine's speed.
const MAX_CALLS: usize = 3000;

/// Replaces `failure` with simpler ones that have the same verdict, for as long as there are any.
pub fn shrink_failure(
    (case_index, case): (usize, &GeneratedCase),
    failure: &mut FailedScenario,
    planner: &mut Planner,
    scenario_runner: &mut ScenarioRunner,
    solution: &mut Solution,
) {
    let Generator::Constraints(parameters) = &case.generator else { return };
    let (verdict, mut weighted_call_count, mut is_shrinking) = (failure.step.get_verdict(), 0, true);
    while std::mem::take(&mut is_shrinking) && weighted_call_count < MAX_CALLS {
        let arguments = failure.id.planned_batch.batch.get_arguments(failure.step.step_index);
        let candidates = list_simpler_arguments(parameters, &arguments).into_iter();
        let scenarios: Vec<_> = candidates.map(|arguments| build_call_scenario(case, arguments)).collect();
        let scenarios: Vec<_> = scenarios.iter().map(|scenario| (case_index, scenario)).collect();
        for planned_batch in planner.plan_scenarios(&scenarios).into_iter().map(Arc::new) {
            let scenario_count = planned_batch.scenarios.len();
            // An isolated scenario may start a process.
            weighted_call_count += scenario_count * if planned_batch.batch.is_isolated() { 100 } else { 1 };
            let mut keep_first_failure = |index, result| {
                match result {
                    ScenarioResult::Fail(step) if step.is_terminated() => return ControlFlow::Break(()),
                    ScenarioResult::Fail(step) if !is_shrinking && step.get_verdict() == verdict => {
                        (failure.id, failure.step) =
                            (ScenarioId { planned_batch: Arc::clone(&planned_batch), index }, step);
                        is_shrinking = true;
                    }
                    _ => {}
                }
                ControlFlow::Continue(())
            };
            if scenario_runner
                .run_batch(solution, &planned_batch, 0..scenario_count, &mut keep_first_failure)
                .is_break()
            {
                return;
            }
            if is_shrinking || weighted_call_count > MAX_CALLS {
                break;
            }
        }
    }
}
