//! What running a case produces. The runner emits these events, and the later stages only consume them.

use std::sync::Arc;

use super::evaluation::UngradedReason;
use super::judge::FailedStep;
use crate::oracle::PlannedBatch;
use crate::render::{Failure, Message};
use crate::results::Verdict;

/// A case that passes without remark has no event. A generated case has one for each scenario that fails.
#[derive(Debug)]
pub enum CaseEvent {
    /// The case passes if Enter is pressed once more after its input.
    PassWithExtraNewline,
    Ungraded(UngradedReason),
    FailedScenario(FailedScenario),
    /// The failure of a case that is not a scenario, such as a source rule.
    Failed(CaseFailure),
}

#[derive(Debug, Clone)]
pub struct ScenarioId {
    pub planned_batch: Arc<PlannedBatch>,
    /// In `planned_batch`.
    pub index: usize,
}

#[derive(Debug, Clone)]
pub struct FailedScenario {
    pub id: ScenarioId,
    /// Its position among its case's scenarios, from 1.
    pub sequence_number: usize,
    pub step: FailedStep,
}

#[derive(Debug)]
pub struct CaseFailure {
    pub verdict: Verdict,
    pub message: Message,
    /// Equal for solutions that fail the case in the same way. `None` if the verdict alone describes the failure.
    pub identity: Option<String>,
}

impl ScenarioId {
    pub fn is_same_scenario(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.planned_batch, &other.planned_batch) && self.index == other.index
    }
}

impl FailedScenario {
    /// Lowest for a termination, which ended the case, and then for the smallest scenario.
    pub fn get_rank(&self) -> (bool, usize) {
        (!self.step.is_terminated(), self.id.planned_batch.scenarios[self.id.index].size)
    }

    pub fn into_failure(self) -> Failure {
        self.step.into_failure(&self.id.planned_batch, self.id.index)
    }
}
