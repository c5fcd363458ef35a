//! The third stage: running a solution again to learn why it failed. It is the last stage that runs student code.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::aggregate::Aggregator;
use super::event::{CaseEvent, ScenarioId};
use super::runner::SuiteRunner;
use super::shrink::shrink_failure;
use crate::compare::is_unchanged;
use crate::execute::{Batch, Solution};
use crate::model::{Action, Channel, Scenario, Step, Visibility};
use crate::oracle::Planner;
use crate::render::MissingResultCause;

#[derive(Debug, Default)]
pub struct Diagnosis {
    /// The case of the first failure, if that passes when it is run again.
    pub unstable_case: Option<(usize, Instability)>,
    pub missing_result_cause: Option<MissingResultCause>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Instability {
    /// It passes alone, and fails again after the earlier cases.
    DependsOnEarlierCases,
    /// The same cases, run again, do not fail in the same scenario.
    VariesBetweenRuns,
}

pub fn diagnose_failures<'a>(
    runner: &mut SuiteRunner<'a>,
    solution: &mut Solution<'a>,
    aggregator: &Aggregator,
) -> Diagnosis {
    let unstable_case = aggregator.find_repeatable_failure().and_then(|(case_index, id)| {
        runner.select_data(solution, runner.plan.suite().cases[case_index].get_visibility());
        runner.select_time_limit(solution, case_index);
        Some((case_index, find_instability(runner, solution, &id)?))
    });
    let missing_result_cause =
        aggregator.find_call_without_result().map(|(_, id)| find_missing_result_cause(runner, solution, &id));
    Diagnosis { unstable_case, missing_result_cause }
}

/// A file is withheld from visible cases on the evidence of its name, which must not decide a grade. Returns the
/// visible cases that also fail with those files. The output of this run is discarded.
pub fn list_failures_with_withheld_data<'a>(
    runner: &mut SuiteRunner<'a>,
    solution: &mut Solution<'a>,
) -> BTreeSet<usize> {
    let mut case_indices = BTreeSet::new();
    solution.set_extra_files(runner.plan.helpers.data.list_withheld_files());
    let _ = runner.run_stages(solution, Visibility::Visible, &mut |case_index, event| {
        case_indices.extend((!matches!(event, CaseEvent::PassWithExtraNewline)).then_some(case_index));
        ControlFlow::Continue(())
    });
    case_indices
}

fn find_instability<'a>(
    runner: &mut SuiteRunner<'a>,
    solution: &mut Solution<'a>,
    id: &ScenarioId,
) -> Option<Instability> {
    solution.reset_state();
    let stop = &mut |_, _| ControlFlow::Break(());
    runner.scenario_runner.run_batch(solution, &id.planned_batch, id.index..id.index + 1, stop).continue_value()?;
    solution.reset_state();
    let mut instability = Instability::VariesBetweenRuns;
    let _ = runner.run_all_stages(solution, &mut |_, event| match event {
        CaseEvent::FailedScenario(scenario) if scenario.step.may_pass_on_rerun() => {
            // Retained memory reaches its limit at about the same scenario.
            if (scenario.id.is_same_scenario(id) || scenario.step.is_terminated())
                && !id.planned_batch.batch.has_own_process()
            {
                instability = Instability::DependsOnEarlierCases;
            }
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    });
    Some(instability)
}

fn find_missing_result_cause<'a>(
    runner: &SuiteRunner<'a>,
    solution: &mut Solution<'a>,
    id: &ScenarioId,
) -> MissingResultCause {
    let (batch, source) = (&id.planned_batch.batch, solution.source());
    let Action::Call(arguments) = batch.get_action(batch.get_step_range(id.index).start) else {
        return if source.is_stub() { MissingResultCause::EmptyBody } else { MissingResultCause::NoReturn };
    };
    if source.is_stub() {
        return MissingResultCause::EmptyBody;
    }
    let reference_channels = (0..arguments.len()).map(Channel::Argument).collect();
    let probe = Scenario::from_step(Step { reference_channels, ..Step::new(Action::Call(arguments.clone())) });
    let (probe, mut cause) = (Batch::from_scenario(&probe, &runner.plan.helpers.segment_pool), None);
    let _ = solution.run_batch(&probe, 0..1, |_, _, observation| {
        let mut pairs = arguments.iter().zip(observation.effects.iter().flat_map(|effects| &effects.arguments));
        cause =
            pairs.any(|(before, after)| !is_unchanged(before, after)).then_some(MissingResultCause::ChangedArgument);
        ControlFlow::Continue(())
    });
    cause.unwrap_or(MissingResultCause::NoReturn)
}

/// Replaces each generated case's smallest failure with the simplest one that its constraints allow.
pub fn shrink_failures<'a>(
    runner: &mut SuiteRunner<'a>,
    solution: &mut Solution<'a>,
    aggregator: &mut Aggregator,
    diagnosis: &Diagnosis,
) {
    let helpers = &runner.plan.helpers;
    for (case_index, stats) in &mut aggregator.stats_by_case {
        let case = &helpers.suite.cases[*case_index];
        if let (Some(generated_case), Some(failure)) = (case.as_generated(), &mut stats.smallest_failure)
            && generated_case.has_constraints()
            && !failure.step.is_terminated()
            && diagnosis.unstable_case.is_none_or(|(unstable_index, _)| unstable_index != *case_index)
        {
            // Its output is shown, so the process must contain no data from a hidden case.
            solution.set_extra_files(if case.is_hidden { helpers.data.list_hidden_files() } else { &[] });
            runner.select_time_limit(solution, *case_index);
            let planner = &mut Planner::new(runner.context, helpers);
            shrink_failure((*case_index, generated_case), failure, planner, &mut runner.scenario_runner, solution);
        }
    }
}
