//! Finding the simplest arguments, within a generated case's constraints, on which a solution still fails.

use std::ops::ControlFlow;

use super::judge::{ScenarioResult, ScenarioRunner};
use crate::execute::Solution;
use crate::generate::list_simpler_arguments;
use crate::model::Action;
use crate::oracle::{Planner, build_call_scenario};
use crate::render::Failure;
use crate::results::Verdict;
use crate::suite::{GeneratedCase, Generator};

/// A count, and not a duration, so that the message does not depend on the machine's speed.
const MAX_CALLS: usize = 3000;

/// A simpler failure with the same verdict, if there is one.
pub fn shrink_failure(
    (case_index, case): (usize, &GeneratedCase),
    (failure, verdict): (&Failure, Verdict),
    planner: &mut Planner,
    scenario_runner: &mut ScenarioRunner,
    solution: &mut Solution,
) -> Option<Failure> {
    let Generator::Constraints(parameters) = &case.generator else { return None };
    let (mut simplest_failure, mut weighted_call_count) = (None, 0);
    while weighted_call_count < MAX_CALLS {
        let Action::Call(arguments) = &simplest_failure.as_ref().unwrap_or(failure).actions[0] else { break };
        let candidates = list_simpler_arguments(parameters, arguments).into_iter();
        let scenarios: Vec<_> = candidates.map(|arguments| build_call_scenario(case, arguments)).collect();
        let mut simpler_failure = None;
        for planned_batch in
            planner.plan_scenarios(&scenarios.iter().map(|scenario| (case_index, scenario)).collect::<Vec<_>>())
        {
            // Each of these starts a process.
            weighted_call_count +=
                planned_batch.scenarios.len() * if planned_batch.batch.is_isolated() { 100 } else { 1 };
            let control_flow = scenario_runner.run_batch(
                solution,
                &planned_batch,
                0..planned_batch.scenarios.len(),
                &mut |scenario, result| match result {
                    ScenarioResult::Fail(failed_step) if failed_step.is_terminated() => ControlFlow::Break(()),
                    ScenarioResult::Fail(failed_step)
                        if simpler_failure.is_none() && failed_step.get_verdict() == verdict =>
                    {
                        simpler_failure = Some(failed_step.into_failure(&planned_batch, scenario));
                        ControlFlow::Continue(())
                    }
                    _ => ControlFlow::Continue(()),
                },
            );
            if control_flow.is_break() {
                return simpler_failure.or(simplest_failure);
            }
            if simpler_failure.is_some() || weighted_call_count > MAX_CALLS {
                break;
            }
        }
        let Some(simpler_failure) = simpler_failure else { break };
        simplest_failure = Some(simpler_failure);
    }
    simplest_failure
}
