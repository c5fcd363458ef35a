//! The first stage: running a suite's cases on one solution, and emitting an event for each that does not simply pass.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::event::{CaseEvent, FailedScenario, ScenarioId};
use super::judge::{ScenarioResult, ScenarioRunner};
use super::memory::evaluate_memory_safety;
use super::plan::{Stage, TestPlan};
use super::rule::evaluate_rule;
use crate::execute::{ExecutionContext, Solution};
use crate::model::Visibility;
use crate::oracle::PlannedBatch;
use crate::suite::{CaseBody, GeneratedCase};

/// Receives each event with the index of its case. `Break` ends the run.
pub type EventSink<'s> = &'s mut dyn FnMut(usize, CaseEvent) -> ControlFlow<()>;

pub struct SuiteRunner<'a> {
    pub context: &'a ExecutionContext,
    pub plan: &'a TestPlan,
    pub scenario_runner: ScenarioRunner<'a>,
    stages: Arc<[Stage]>,
}

impl<'a> SuiteRunner<'a> {
    /// `solution` is loaded.
    pub fn new(
        context: &'a ExecutionContext,
        plan: &'a TestPlan,
        solution: &Solution<'a>,
        case_indices: &Arc<[usize]>,
    ) -> Self {
        let scenario_runner = ScenarioRunner::new(context, &plan.helpers, solution);
        Self { context, plan, scenario_runner, stages: plan.get_stages(context, case_indices) }
    }

    pub fn has_hidden_stages(&self) -> bool {
        self.stages.iter().any(|stage| stage.visibility == Visibility::Hidden)
    }

    /// The written cases that a solution passes by doing nothing.
    pub fn list_no_op_cases(&self) -> BTreeSet<usize> {
        let batches = self.stages.iter().flat_map(|stage| stage.batches.iter().flatten());
        let scenarios = batches
            .flat_map(|batch| batch.scenarios.iter().enumerate().filter(|(index, _)| batch.accepts_no_op(*index)));
        scenarios.map(|(_, scenario)| scenario.case_index).collect()
    }

    /// Gives the solution the data files of cases with this `visibility`, in a new process if there are hidden ones.
    pub fn select_data(&self, solution: &mut Solution<'a>, visibility: Visibility) {
        let hidden_files = self.plan.helpers.data.list_hidden_files();
        if !hidden_files.is_empty() {
            solution.set_extra_files(if visibility == Visibility::Hidden { hidden_files } else { &[] });
        }
    }

    pub fn select_time_limit(&self, solution: &mut Solution<'a>, case_index: usize) {
        solution.override_time_limit(self.plan.suite().cases[case_index].time_limit);
    }

    /// Runs the visible cases, and then the hidden ones.
    pub fn run_all_stages(&mut self, solution: &mut Solution<'a>, sink: EventSink) -> ControlFlow<()> {
        [Visibility::Visible, Visibility::Hidden].into_iter().try_for_each(|visibility| {
            self.select_data(solution, visibility);
            self.run_stages(solution, visibility, sink)
        })
    }

    pub fn run_stages(
        &mut self,
        solution: &mut Solution<'a>,
        visibility: Visibility,
        sink: EventSink,
    ) -> ControlFlow<()> {
        let stages = Arc::clone(&self.stages);
        stages.iter().filter(|stage| stage.visibility == visibility).try_for_each(|stage| {
            self.select_time_limit(solution, stage.first_case_index);
            match &stage.batches {
                Some(batches) => batches.iter().try_for_each(|batch| self.run_batch(solution, batch, |_| 1, sink)),
                None => self.run_case(solution, stage.first_case_index, sink),
            }
        })
    }

    /// Runs a case that is not one written scenario. Each such kind of case has an arm here.
    fn run_case(&mut self, solution: &mut Solution<'a>, case_index: usize, sink: EventSink) -> ControlFlow<()> {
        let event = match &self.plan.suite().cases[case_index].body {
            CaseBody::Generated(case) => return self.run_generated_case(solution, case_index, case, sink),
            CaseBody::MemorySafety => evaluate_memory_safety(self.context, self.plan, solution.source()),
            CaseBody::Rule(rule) => evaluate_rule(solution.source(), rule),
            CaseBody::Explicit(_) | CaseBody::Test(_) => None,
        };
        event.map_or(ControlFlow::Continue(()), |event| sink(case_index, event))
    }

    /// A generated case stops at its first limit or crash.
    fn run_generated_case(
        &mut self,
        solution: &mut Solution<'a>,
        case_index: usize,
        case: &GeneratedCase,
        sink: EventSink,
    ) -> ControlFlow<()> {
        let batches = match self.plan.get_generated_batches(self.context, case_index, case) {
            Ok(batches) => batches,
            Err(error) => return sink(case_index, CaseEvent::Ungraded(error.into())),
        };
        let mut sink_flow = ControlFlow::Continue(());
        let mut emit_until_termination = |case_index, event: CaseEvent| {
            let ends_case = match &event {
                CaseEvent::FailedScenario(scenario) => scenario.step.is_terminated(),
                event => matches!(event, CaseEvent::Ungraded(_)),
            };
            sink_flow = sink(case_index, event);
            if ends_case { ControlFlow::Break(()) } else { sink_flow }
        };
        let _ = batches.into_iter().try_fold(0, |preceding_count, planned_batch| {
            self.run_batch(solution, planned_batch, |index| preceding_count + index + 1, &mut emit_until_termination)
                .map_continue(|()| preceding_count + planned_batch.scenarios.len())
        });
        sink_flow
    }

    fn run_batch(
        &mut self,
        solution: &mut Solution<'a>,
        planned_batch: &Arc<PlannedBatch>,
        get_sequence_number: impl Fn(usize) -> usize,
        sink: EventSink,
    ) -> ControlFlow<()> {
        let mut emit_result = |index: usize, result| {
            let event = match result {
                ScenarioResult::Pass => return ControlFlow::Continue(()),
                ScenarioResult::PassWithExtraNewline => CaseEvent::PassWithExtraNewline,
                ScenarioResult::Ungraded(reason) => CaseEvent::Ungraded(reason),
                ScenarioResult::Fail(step) => CaseEvent::FailedScenario(FailedScenario {
                    id: ScenarioId { planned_batch: Arc::clone(planned_batch), index },
                    sequence_number: get_sequence_number(index),
                    step,
                }),
            };
            sink(planned_batch.scenarios[index].case_index, event)
        };
        self.scenario_runner.run_batch(solution, planned_batch, 0..planned_batch.scenarios.len(), &mut emit_result)
    }
}
