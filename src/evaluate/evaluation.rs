//! A solution's verdicts on a suite, before scoring.

use std::sync::Arc;

use crate::model::EnvironmentFault;
use crate::oracle::OracleError;
use crate::render::Message;
use crate::results::Verdict;

/// A hash of how one or more scenarios failed. It is the same in every language, apart from exceptions.
pub type Fingerprint = [u8; 8];

/// How much a result records besides its verdicts.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    Scores,
    /// Also failure messages and hints.
    Messages,
    /// Also the graded file's text and the line at which to show it, which takes a parse.
    Sources,
}

#[derive(Debug, Default)]
pub struct SuiteEvaluation {
    /// In file order.
    pub cases: Vec<CaseEvaluation>,
    /// Covers every failure.
    pub fingerprint: Option<Fingerprint>,
    /// Whether `fingerprint` can identify a known mistake: every case was graded, and some step returned.
    pub can_identify_mistake: bool,
    /// For the student.
    pub notes: Vec<String>,
    /// For the teacher.
    pub review_notes: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct CaseEvaluation {
    pub verdict: Verdict,
    pub message: Option<Message>,
    /// Present if the solution gave a definite wrong answer, as opposed to a crash, a limit or a defect.
    pub failure_fingerprint: Option<Fingerprint>,
    /// False if the failure has a cause that is not particular to this case, so that the case's hint would mislead.
    pub is_hint_relevant: bool,
}

/// Why a case that was run has no grade.
#[derive(Debug, Clone, thiserror::Error)]
pub enum UngradedReason {
    #[error(transparent)]
    Oracle(#[from] Arc<OracleError>),
    #[error(transparent)]
    EnvironmentFault(EnvironmentFault),
    #[error("{0}")]
    Internal(String),
    #[error("the reference fails `{case}` in the same way, so the case may be wrong; see `kata check`")]
    ReferenceAlsoFails { case: Arc<str> },
    #[error("{0}")]
    InvalidSourceEncoding(String),
}

impl CaseEvaluation {
    pub const PASS: Self =
        Self { verdict: Verdict::Pass, message: None, failure_fingerprint: None, is_hint_relevant: false };

    /// A verdict that was reached without running the case.
    pub fn from_cause(verdict: Verdict, cause: &str) -> Self {
        Self { verdict, message: Some(Message::from_prose(cause)), ..Self::PASS }
    }

    pub fn is_failure(&self) -> bool {
        self.verdict.is_failure()
    }
}

impl SuiteEvaluation {
    /// Leaves the case at this index of `cases` without a grade.
    pub fn set_ungraded(&mut self, index: usize, reason: &UngradedReason) {
        const MAX_REASONS: usize = 5;
        let reason = reason.to_string();
        self.cases[index] = CaseEvaluation::from_cause(Verdict::Ungraded, &reason);
        self.can_identify_mistake = false;
        if self.review_notes.len() < MAX_REASONS && !self.review_notes.contains(&reason) {
            self.review_notes.push(reason);
        }
    }
}
