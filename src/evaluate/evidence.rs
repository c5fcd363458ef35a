//! Passes that are no evidence of work: those of an empty body, and of a case that only prohibits something.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::aggregate::Aggregator;
use super::event::{CaseEvent, CaseFailure};
use super::runner::SuiteRunner;
use crate::execute::Solution;
use crate::model::{Expectation, Scenario};
use crate::render::Message;
use crate::results::Verdict;
use crate::suite::{Case, CaseBody};

/// A failure for each of `case_indices` that passed without evidence.
pub fn list_unearned_passes<'a>(
    runner: &SuiteRunner<'a>,
    solution: &mut Solution<'a>,
    aggregator: &Aggregator,
    case_indices: &[usize],
) -> Vec<(usize, CaseEvent)> {
    let cases = &runner.plan.suite().cases;
    let passed_indices = case_indices.iter().copied().filter(|index| !aggregator.stats_by_case.contains_key(index));
    let mut passed_indices: Vec<_> = passed_indices.filter(|index| cases[*index].points.0 > 0.0).collect();
    // Finding a stub takes a parse, which most solutions are spared.
    let mut no_op_indices =
        if runner.scenario_runner.has_produced_value() { BTreeSet::new() } else { runner.list_no_op_cases() };
    no_op_indices.retain(|index| passed_indices.binary_search(index).is_ok());
    let reason = if !no_op_indices.is_empty() && solution.source().is_stub() {
        passed_indices.retain(|index| no_op_indices.contains(index) || is_prohibition(&cases[*index]));
        "the solution's body is empty, so it earns no points"
    } else {
        passed_indices.retain(|index| is_prohibition(&cases[*index]));
        if passed_indices.is_empty() || !fails_all_other_cases(runner, solution, aggregator, case_indices) {
            return Vec::new();
        }
        "this case only prohibits something, so it earns its points only if another case passes"
    };
    let build_event = |index: usize| {
        let verdict = if cases[index].as_explicit().is_some() { Verdict::WrongAnswer } else { Verdict::RuleViolation };
        (index, CaseEvent::Failed(CaseFailure { verdict, message: Message::from_prose(reason), identity: None }))
    };
    passed_indices.into_iter().map(build_event).collect()
}

fn is_prohibition(case: &Case) -> bool {
    match &case.body {
        CaseBody::MemorySafety => true,
        CaseBody::Rule(rule) => !rule.has_requirement(),
        CaseBody::Explicit(scenario) => scenario.judges_nothing() || has_only_prohibitions(scenario),
        _ => false,
    }
}

fn has_only_prohibitions(scenario: &Scenario) -> bool {
    let expectations = scenario.steps.iter().flat_map(|step| &step.expectations);
    let mut expectations =
        expectations.filter(|expectation| !matches!(expectation, Expectation::ExitCode(0))).peekable();
    expectations.peek().is_some()
        && expectations.all(|expectation| match expectation {
            Expectation::Stdout(matcher) | Expectation::Stderr(matcher) => {
                matcher.equals.is_empty() && !matcher.is_search()
            }
            expectation => matches!(expectation, Expectation::ArgumentsUnchanged),
        })
        && scenario.steps.iter().all(|step| !step.needs_reference())
}

/// The cases that were not selected are run too, so that a verdict does not depend on the selection.
fn fails_all_other_cases<'a>(
    runner: &SuiteRunner<'a>,
    solution: &mut Solution<'a>,
    aggregator: &Aggregator,
    case_indices: &[usize],
) -> bool {
    let (cases, scenario_indices) = (&runner.plan.suite().cases, runner.plan.list_scenario_case_indices());
    let mut failed_indices = BTreeSet::new();
    if case_indices.len() == cases.len() {
        failed_indices
            .extend(aggregator.stats_by_case.iter().filter(|(_, stats)| stats.is_failure()).map(|(index, _)| *index));
    } else {
        let mut runner = SuiteRunner::new(runner.context, runner.plan, solution, &scenario_indices);
        let _ = runner.run_all_stages(solution, &mut |case_index, event| {
            failed_indices.extend(matches!(event, CaseEvent::FailedScenario(_)).then_some(case_index));
            ControlFlow::Continue(())
        });
    }
    let mut other_indices = scenario_indices.iter().filter(|index| !is_prohibition(&cases[**index])).peekable();
    other_indices.peek().is_some() && other_indices.all(|index| failed_indices.contains(index))
}
