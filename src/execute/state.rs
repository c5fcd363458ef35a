//! The parts of a solution's state that outlive each of its processes.

use std::time::Duration;

use super::source::Source;
use super::worker_process::WorkerProcess;
use crate::model::File;
use crate::source::SourceFile;

/// In a shared process, a slower load or step is repeated in a process of its own.
pub(super) const SHARED_PROCESS_TIMEOUT: Duration = Duration::from_millis(100);

#[derive(Debug, Default)]
pub(super) struct Sharing<'a> {
    /// Whether the solution runs in a process that other suites share, and so must not start one of its own.
    pub is_shared: bool,
    /// Whether its worker has reported that the code under test can reach a library.
    pub has_used_library: bool,
    /// The index of its setup request in the live process.
    pub setup_index: usize,
    /// A repeated program's process for the other kind of standard input.
    pub idle_process: Option<WorkerProcess<'a>>,
    /// Whether each run of a program gets a new process, although its language can repeat it.
    pub is_confirming: bool,
    /// Whether a run since [`Solution::forget_repeated_runs`] was not the first in its process.
    pub has_repeated_run: bool,
}

/// What to load into each new process, as earlier attempts have found.
#[derive(Debug)]
pub(super) struct LoadPlan<'a> {
    /// The files that define the target's names, without those that do not compile. It is never empty.
    pub target_files: Vec<&'a SourceFile>,
    /// The id of each statement that ended a process, and why. `Some` once loading as a module has failed.
    pub skipped_statements: Option<Vec<(String, String)>>,
    /// Beside the source's own.
    pub extra_files: &'a [File],
}

impl<'a> LoadPlan<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { target_files: source.list_target_files(), skipped_statements: None, extra_files: &[] }
    }
}

#[derive(Debug, Default)]
pub struct TimingReport {
    pub is_borderline: bool,
    /// Whether a step that might have met the full limit was given only the reduced one.
    pub has_reduced_timeout: bool,
}

#[derive(Debug, Default)]
pub(super) struct TimeBudget {
    /// The CPU and idle time counted for processes that have exited.
    pub used_time: Duration,
    /// The part of the running process's time that does not count toward the total limit.
    pub excluded_time: Duration,
    /// The limit that applies again once a case no longer overrides it.
    pub kata_time_limit: Option<Duration>,
    pub max_step_time: Duration,
    pub consecutive_timeout_count: usize,
    /// Whether a step has run well past its limit, after which no step is given time past it.
    pub has_definite_timeout: bool,
    pub timing_report: TimingReport,
}
