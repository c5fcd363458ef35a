//! The faults of a teacher's files. Each leaves a case ungraded.

use std::sync::Arc;

use crate::model::{CoercionError, EnvironmentFault, TerminationReason};
use crate::protocol::DecodeError;
use crate::suite::StepError;
use crate::text::format_count;

/// Why a reference, generator, checker or mistake cannot be run.
#[derive(Debug, Clone, thiserror::Error)]
pub enum HelperError {
    #[error("the kata has no `reference`")]
    NoReference,
    #[error(transparent)]
    Unreadable(#[from] Arc<crate::discovery::TeacherFileError>),
    #[error("{file} does not load: {message}")]
    Compile { file: String, message: String },
    #[error("{file} does not define `{name}`{}", notes.iter().map(|note| format!("; {note}")).collect::<String>())]
    SymbolNotFound { file: String, name: String, notes: Vec<String> },
    #[error("{file} cannot be run: {message}")]
    EnvironmentFault { file: String, message: String },
    /// A skipped statement is allowed in a student's file, but in a teacher's it could make every expected value wrong.
    #[error("{file} must load without an error, but {note}")]
    PartiallyLoaded { file: String, note: String },
}

/// What a teacher's file did in place of returning a usable value.
#[derive(Debug, Clone, thiserror::Error)]
pub enum CallError {
    #[error("{description}{}", location.as_ref().map(|location| format!(" (at {location})")).unwrap_or_default())]
    Raised { description: String, location: Option<String> },
    #[error("cannot be called: {0}")]
    SignatureMismatch(String),
    #[error("does not define `{0}`")]
    MemberNotFound(String),
    #[error("was still waiting for input")]
    AwaitingInput,
    #[error("{0}")]
    Terminated(TerminationReason),
    #[error("failed: {0}")]
    EnvironmentFault(EnvironmentFault),
    #[error("did not write {0}")]
    FileNotWritten(String),
    #[error("returned a value that {0}")]
    Undecodable(#[from] DecodeError),
    #[error("returned a value of the wrong type: {0}")]
    WrongType(#[from] CoercionError),
    #[error("returned {0}; expected a list of arguments, or {{\"steps\": [...]}}")]
    InvalidGeneratorOutput(&'static str),
    #[error("returned a mapping whose key {0} is not in `params`, or follows an omitted parameter")]
    UnknownParameter(String),
    #[error("returned {} for {}", format_count(*argument_count, "argument"), format_count(*parameter_count, "parameter"))]
    TooManyArguments { argument_count: usize, parameter_count: usize },
    #[error("returned {0} steps; expected 1 to {max}", max = crate::model::Scenario::MAX_STEPS)]
    InvalidStepCount(usize),
    #[error("returned the invalid step `{code}`: {error}")]
    InvalidStep { code: String, error: Arc<StepError> },
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum OracleError {
    #[error(transparent)]
    Helper(#[from] HelperError),
    #[error("the reference {file} returns no result for {step}: it {error}")]
    Reference { file: String, step: String, error: CallError },
    #[error("for seed {seed}, {file} {error}")]
    Generator { file: String, seed: i64, error: CallError },
    #[error("the case judges nothing: give one of its steps `expected` or `raises`, or make it a comparison")]
    NothingJudged,
    #[error("the checker {file} {error}")]
    Checker { file: String, error: CallError },
    #[error("the checker {file} rejects the reference's result{}", reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default())]
    ReferenceRejected { file: String, reason: Option<String> },
}
