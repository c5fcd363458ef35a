//! What one run of a test file observed.

use crate::languages::testing::{Problem, ProblemKind, TestInfo};
use crate::model::{EnvironmentFault, TerminationReason};

#[derive(Debug, Default)]
pub struct TestRun {
    /// In the order in which the tests started.
    pub results: Vec<TestResult>,
    /// Each failure outside a test, with the start of the ids of the tests that it may have prevented.
    pub setup_failures: Vec<(String, TestFailure)>,
    pub load_failure: Option<TestFailure>,
    /// What the build knows that may explain a crash.
    pub notes: Vec<String>,
    pub has_reduced_timeout: bool,
}

#[derive(Debug)]
pub struct TestResult {
    pub info: TestInfo,
    /// `None` if the test passed.
    pub failure: Option<TestFailure>,
}

#[derive(Debug, Clone)]
pub struct TestFailure {
    pub cause: FailureCause,
    pub output: String,
    /// Why the failure may not be the solution's fault.
    pub environment_fault: Option<EnvironmentFault>,
}

#[derive(Debug, Clone)]
pub enum FailureCause {
    Reported(Problem),
    Terminated(TerminationReason),
    /// A test program ran to its end, and returned this status.
    ExitStatus(i32),
}

impl TestRun {
    pub fn find_result(&self, id: &str) -> Option<&TestResult> {
        self.results.iter().find(|result| result.info.id == id)
    }

    /// Why the test with this `id` has no result.
    pub fn find_setup_failure(&self, id: &str) -> Option<&TestFailure> {
        self.setup_failures.iter().find(|(prefix, _)| id.starts_with(prefix)).map(|(_, failure)| failure)
    }
}

impl TestResult {
    pub fn is_skipped(&self) -> bool {
        self.failure.as_ref().is_some_and(TestFailure::is_skip)
    }
}

impl TestFailure {
    pub fn from_cause(cause: FailureCause) -> Self {
        Self { cause, output: String::new(), environment_fault: None }
    }

    pub fn get_problem(&self) -> Option<&Problem> {
        if let FailureCause::Reported(problem) = &self.cause { Some(problem) } else { None }
    }

    pub fn is_compile_error(&self) -> bool {
        self.get_problem().is_some_and(|problem| problem.kind == ProblemKind::Compile)
    }

    pub fn is_reduced_timeout(&self) -> bool {
        matches!(self.cause, FailureCause::Terminated(TerminationReason::ReducedTimeout { .. }))
    }

    pub fn is_skip(&self) -> bool {
        self.get_problem().is_some_and(|problem| problem.kind == ProblemKind::Skip)
    }
}
