//! The observed result and effects of one step.

use std::fmt;
use std::time::Duration;

use super::transcript::Transcript;
use super::value::Value;

#[derive(Debug, Clone)]
pub struct Observation {
    pub result: CallResult,
    /// The start and end of the output that no expectation checks.
    pub debug_output: String,
    /// Present if the step asked for any.
    pub effects: Option<Box<Effects>>,
    /// If the step fails, this is why it may not be the student's fault.
    pub environment_fault: Option<Box<EnvironmentFault>>,
}

#[derive(Debug, Clone, Default)]
pub struct Effects {
    pub arguments: Vec<Value>,
    pub stdout: Transcript,
    pub stderr: String,
    /// The requested files that exist, by path.
    pub files: Vec<(String, Vec<u8>)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum CallResult {
    /// The encoded value, which is untrusted. It is decoded only if it differs from the expected encoding.
    Returned(Vec<u8>),
    Raised(Box<Exception>),
    /// A program ended, because of `exception` if its runtime reported one.
    Exited {
        code: i32,
        exception: Option<Box<Exception>>,
    },
    /// It is blocked on standard input, having read all that it was given.
    AwaitingInput,
    /// No overload takes the arguments; the text says which parameter does not.
    SignatureMismatch(String),
    MemberNotFound(Box<MissingMember>),
    Terminated(TerminationReason),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Exception {
    /// The class, then its ancestors. Empty in a language whose errors have no classes.
    pub classes: Vec<String>,
    pub message: String,
    /// The solution's own frames, innermost first.
    pub stack_frames: Vec<StackFrame>,
    /// Whether the solution's own code constructed it, as opposed to the runtime.
    pub is_explicit: bool,
    /// Present if raising it is the language's way to exit, as for Python's `SystemExit`.
    pub exit_status: Option<i32>,
}

/// Whether a solution meant to raise an exception.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Intent {
    Intended,
    /// Its class usually means a defect, such as `NameError`. It counts only where a case names exactly that class.
    UnintendedClass,
    /// It comes from a stub, or is a defect that shares its class with intended errors. It never counts.
    Unintended,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StackFrame {
    pub path: String,
    /// From 1, or 0 if unknown.
    pub line: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct MissingMember {
    pub name: String,
    /// The receiver's class, or empty for a top-level name.
    pub owner: String,
    /// The names that `owner` has instead.
    pub available_names: Vec<String>,
    /// Whether `owner` has the member, but as a private one.
    pub is_private: bool,
}

/// Why the process that ran a step was ended.
#[derive(Debug, Clone, PartialEq)]
pub enum TerminationReason {
    CpuTimeout(Duration),
    IdleTimeout(Duration),
    /// The short limit that applies once `total_limit` is spent.
    ReducedTimeout {
        limit: Duration,
        total_limit: Duration,
    },
    MemoryLimit {
        mib: u64,
    },
    ThreadLimit {
        max_threads: u64,
    },
    ResultTooLarge {
        mib: usize,
    },
    DiskLimit {
        mib: u64,
    },
    ExitedEarly {
        code: i32,
    },
    /// The text describes the signal's usual cause.
    Signal(String),
    ProtocolViolation,
    ReloadFailed,
    /// The step needs a top-level statement that was skipped because it exceeded this limit.
    SkippedStatement(Box<Self>),
    /// A fault of the grader or the machine.
    Internal(String),
}

/// A cause of failure that is external to the solution.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum EnvironmentFault {
    #[error("the {language} package `{name}` is not installed for solutions")]
    PackageNotFound { language: &'static str, name: String },
    #[error("the solution failed after the sandbox refused {0}")]
    SandboxDenied(String),
    #[error("the grader cannot call the solution: {0}")]
    Unsupported(String),
    #[error("{0}")]
    ResourceFault(String),
}

impl Observation {
    pub fn from_result(result: CallResult) -> Self {
        Self { result, debug_output: String::new(), effects: None, environment_fault: None }
    }

    pub fn from_termination(reason: TerminationReason) -> Self {
        Self::from_result(CallResult::Terminated(reason))
    }
}

impl CallResult {
    pub fn get_exception(&self) -> Option<&Exception> {
        match self {
            Self::Raised(exception) | Self::Exited { exception: Some(exception), .. } => Some(exception),
            _ => None,
        }
    }

    pub fn is_terminated(&self) -> bool {
        matches!(self, Self::Terminated(_))
    }
}

impl TerminationReason {
    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::CpuTimeout(_) | Self::IdleTimeout(_) | Self::ReducedTimeout { .. })
    }
}

impl fmt::Display for TerminationReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CpuTimeout(limit) => write!(f, "exceeded the time limit of {} s", limit.as_secs_f64()),
            Self::IdleTimeout(limit) => {
                write!(
                    f,
                    "was blocked or sleeping for more than {} s, which exceeds the time limit",
                    limit.as_secs_f64()
                )
            }
            Self::ReducedTimeout { limit, total_limit: total } => write!(
                f,
                "exceeded the reduced time limit of {} s, after earlier cases exhausted the total time limit of {} s",
                limit.as_secs_f64(),
                total.as_secs_f64()
            ),
            Self::MemoryLimit { mib } => write!(f, "exceeded the memory limit of {mib} MiB"),
            Self::ThreadLimit { max_threads: count } => write!(f, "started more than {count} threads"),
            Self::ResultTooLarge { mib } => {
                write!(f, "returned a result that is cyclic, too deeply nested, unbounded or larger than {mib} MiB")
            }
            Self::DiskLimit { mib } => write!(f, "wrote more than {mib} MiB of files"),
            Self::ExitedEarly { code } => write!(f, "exited with status {code}"),
            Self::Signal(cause) => write!(f, "was terminated by {cause}"),
            Self::ProtocolViolation => f.write_str("wrote to the grader's reserved file descriptor"),
            Self::SkippedStatement(reason) => {
                let key = if reason.is_timeout() { "time_limit" } else { "memory_limit" };
                write!(
                    f,
                    "needs a top-level statement that {reason}; a higher `{key}` in the case file lifts this limit"
                )
            }
            Self::ReloadFailed => f.write_str("failed to load again in a new process"),
            Self::Internal(message) => f.write_str(message),
        }
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.classes.first() {
            _ if let Some(status) = self.exit_status => write!(f, "exited with status {status}"),
            Some(class) if self.message.is_empty() => write!(f, "raised {class}"),
            Some(class) => write!(f, "raised {class}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}
