//! A `memory_safe` case: the kata's other cases again, in a build that reports leaks and invalid accesses.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::evaluation::UngradedReason;
use super::event::{CaseEvent, CaseFailure};
use super::plan::TestPlan;
use crate::execute::{ExecutionContext, Solution, Source};
use crate::languages::LoadError;
use crate::model::{CallResult, Observation, TerminationReason, Visibility};
use crate::oracle::PlannedBatch;
use crate::render::Message;
use crate::results::Verdict;

/// The sanitizer's names for errors, each with what it means to a student. A name may follow `heap-` or `stack-`.
const EXPLANATIONS: [(&str, &str); 10] = [
    ("leak", "the memory that is allocated here is never freed"),
    ("double-free", "this frees memory that is already freed; if the object is a copy, it needs memory of its own"),
    ("bad-free", "this frees a pointer that no allocation returned"),
    ("use-after-free", "this uses memory after it was freed"),
    ("use-after-return", "this uses a local variable of a function that has returned"),
    ("use-after-scope", "this uses a local variable after the end of its block"),
    ("buffer-overflow", "this reads or writes past the end of an array"),
    ("buffer-underflow", "this reads or writes before the start of an array"),
    ("container-overflow", "this uses an item that the container does not have"),
    ("invalid-pointer-or-stack-overflow", "this follows a null or invalid pointer, or recurses without end"),
];

/// `None` if `source` has no memory error.
pub fn evaluate_memory_safety(context: &ExecutionContext, plan: &TestPlan, source: &Source) -> Option<CaseEvent> {
    if source.is_stub() {
        return Some(create_failure("a stub satisfies no rule"));
    }
    if !source.language.get_spec().runtime.has_manual_memory {
        return None;
    }
    let mut checked_source = source.clone();
    Arc::make_mut(&mut checked_source.build_settings).checks_memory = true;
    match Solution::from_source(context, &checked_source, plan.suite().limits, &|| {}) {
        Ok(mut solution) => run_scenarios(context, plan, &mut solution).break_value(),
        Err(LoadError::Compile(reason) | LoadError::Internal(reason) | LoadError::ToolchainNotFound(reason)) => {
            Some(create_ungraded_event(&reason))
        }
        Err(_) => Some(create_ungraded_event("the checked build lacks a definition")),
    }
}

fn create_failure(text: &str) -> CaseEvent {
    CaseEvent::Failed(CaseFailure {
        verdict: Verdict::RuleViolation,
        message: Message::from_prose(text),
        identity: None,
    })
}

fn create_ungraded_event(reason: &str) -> CaseEvent {
    CaseEvent::Ungraded(UngradedReason::Internal(format!("memory safety cannot be checked: {reason}")))
}

fn run_scenarios<'a>(
    context: &ExecutionContext,
    plan: &'a TestPlan,
    solution: &mut Solution<'a>,
) -> ControlFlow<CaseEvent> {
    let mut visibility = Visibility::Visible;
    for stage in plan.get_stages(context, &plan.list_scenario_case_indices()).iter() {
        if std::mem::replace(&mut visibility, stage.visibility) != stage.visibility {
            solution.set_extra_files(plan.helpers.data.list_hidden_files());
        }
        let case = &plan.suite().cases[stage.first_case_index];
        solution.override_time_limit(case.time_limit);
        let batches = match case.as_generated() {
            Some(generated_case) => match plan.get_generated_batches(context, stage.first_case_index, generated_case) {
                Ok(batches) => batches,
                Err(error) => return ControlFlow::Break(CaseEvent::Ungraded(error.into())),
            },
            None => stage.batches.iter().flatten().collect(),
        };
        // A program that is to be left waiting for input has no end to check.
        for batch in batches.into_iter().filter(|planned_batch| !planned_batch.batch.needs_terminal()) {
            if !run_batch(plan, solution, batch)? && case.as_generated().is_some() {
                break;
            }
        }
    }
    ControlFlow::Continue(())
}

/// Continues with whether the batch kept within the limits. The checked build is slower, so a limit is no failure.
fn run_batch(plan: &TestPlan, solution: &mut Solution, planned_batch: &PlannedBatch) -> ControlFlow<CaseEvent, bool> {
    let (source, mut event, mut is_within_limits) = (solution.source(), None, true);
    let _ =
        solution.run_batch(&planned_batch.batch, 0..planned_batch.scenarios.len(), |scenario_index, _, observation| {
            let case = &plan.suite().cases[planned_batch.scenarios[scenario_index].case_index];
            match &observation.result {
                CallResult::Terminated(TerminationReason::Signal(_)) => {
                    event = Some(create_failure(&format!(
                        "in the case `{}`, {}",
                        case.name,
                        describe_error(source, &observation)
                    )));
                }
                CallResult::Terminated(TerminationReason::Internal(reason)) => {
                    event = Some(create_ungraded_event(reason))
                }
                CallResult::Terminated(TerminationReason::ReloadFailed) => {
                    event = Some(create_failure("the solution crashes while it loads"))
                }
                result => is_within_limits &= !result.is_terminated(),
            }
            let is_finished = event.is_some() || (!is_within_limits && case.as_generated().is_some());
            if is_finished { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    event.map_or(ControlFlow::Continue(is_within_limits), ControlFlow::Break)
}

/// The report is the solution's output, perhaps for a hidden case, so only its known parts are shown.
fn describe_error(source: &Source, observation: &Observation) -> String {
    let report = observation.debug_output.rsplit_once("memory error: ").and_then(|(_, report)| report.lines().next());
    let Some((kind, location)) = report.and_then(|report| report.split_once(' ')) else {
        return "the solution crashed".to_owned();
    };
    let explanation = EXPLANATIONS.iter().find(|(name, _)| kind.ends_with(name)).map(|(_, explanation)| *explanation);
    let quote_location = || {
        let (name, line) = location.strip_prefix("at ")?.rsplit_once(':')?;
        let (file, line) =
            (source.sources.iter().find(|file| file.path.rsplit('/').next() == Some(name))?, line.parse().ok()?);
        file.get_original_line_text(line).map(|_| source.quote_line(&file.path, line))
    };
    match quote_location() {
        Some(location) => {
            format!("{}\n  at {location}", explanation.unwrap_or("this uses memory that it does not own"))
        }
        None => "the solution returns or frees memory that it does not own".to_owned(),
    }
}
