//! The last stage: a message for each failing case. It runs no student code.

use std::collections::BTreeMap;

use super::aggregate::{Aggregator, CaseStats};
use super::diagnose::{Diagnosis, Instability};
use super::evaluation::SuiteEvaluation;
use super::event::{CaseEvent, FailedScenario};
use super::plan::TestPlan;
use crate::compare::{ActualResult, Mismatch};
use crate::execute::Source;
use crate::model::CallResult;
use crate::render::{Message, Style, render_failure};
use crate::text::format_count;

pub struct Explainer<'a> {
    plan: &'a TestPlan,
    source: &'a Source,
    /// A written case's failure is rendered on arrival, since the values in it can be far larger than its message.
    messages_by_case: BTreeMap<usize, Message>,
}

impl<'a> Explainer<'a> {
    pub fn new(plan: &'a TestPlan, source: &'a Source) -> Self {
        Self { plan, source, messages_by_case: BTreeMap::new() }
    }

    pub fn record_event(&mut self, case_index: usize, event: CaseEvent) {
        let message = match event {
            CaseEvent::FailedScenario(scenario) if self.plan.suite().cases[case_index].as_generated().is_none() => {
                self.render_scenario(scenario)
            }
            CaseEvent::Failed(failure) => failure.message,
            _ => return,
        };
        self.messages_by_case.insert(case_index, message);
    }

    /// Adds a message to each failure in `evaluation`, whose cases have these `case_indices`.
    pub fn add_messages(
        mut self,
        evaluation: &mut SuiteEvaluation,
        case_indices: &[usize],
        aggregator: Aggregator,
        diagnosis: &Diagnosis,
    ) {
        for (case_index, stats) in aggregator.stats_by_case {
            let case = &mut evaluation.cases[case_indices.binary_search(&case_index).unwrap_or_default()];
            let message = self.messages_by_case.remove(&case_index);
            let message = message.or_else(|| self.render_generated_case(case_index, stats));
            let Some(mut message) = message.filter(|_| case.is_failure()) else { continue };
            diagnosis.missing_result_cause.iter().for_each(|cause| message.explain_missing_result(*cause));
            if let Some((_, instability)) = diagnosis.unstable_case.filter(|(index, _)| *index == case_index) {
                message.push_indented_line(Style::Prose, describe_instability(instability));
            }
            case.message = Some(message);
        }
    }

    fn render_scenario(&self, mut scenario: FailedScenario) -> Message {
        if let Some(Mismatch::Result { actual: ActualResult::Other(CallResult::MemberNotFound(member)), .. }) =
            scenario.step.mismatches.first_mut()
        {
            member.available_names.retain(|name| self.plan.course_index.is_misspelling(name, &member.name));
        }
        render_failure(&scenario.into_failure(), self.source, &self.plan.suite().return_type)
    }

    fn render_generated_case(&self, case_index: usize, stats: CaseStats) -> Option<Message> {
        let (case, scenario) = (self.plan.suite().cases[case_index].as_generated()?, stats.smallest_failure?);
        let has_many_steps =
            scenario.step.step_index > scenario.id.planned_batch.batch.get_step_range(scenario.id.index).start;
        let noun = if has_many_steps { "scenario" } else { "call" };
        let position = format!("stopped at {noun} {} of {}", scenario.sequence_number, case.scenario_count);
        let heading = match stats.failure_count {
            count if !scenario.step.is_terminated() => {
                format!("{count} of {} failed; the smallest is:", format_count(case.scenario_count, noun))
            }
            1 => format!("{position}:"),
            count => format!("{position} (after {}):", format_count(count - 1, "earlier failure")),
        };
        let mut message = Message::from_prose(&heading);
        message.append(&self.render_scenario(scenario));
        Some(message)
    }
}

fn describe_instability(instability: Instability) -> &'static str {
    match instability {
        Instability::DependsOnEarlierCases => {
            "this case passes when run alone: state persists from an earlier call, such as a global variable, a cache \
             or a mutable default"
        }
        Instability::VariesBetweenRuns => {
            "this case passed when it was run again: the result varies between runs, as with the clock, threads or \
             the order of objects in a set"
        }
    }
}
