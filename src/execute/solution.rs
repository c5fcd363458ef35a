//! One solution, restarted in as many processes as are needed to run every scenario.
//!
//! `loading` starts its processes, and `pipelined` and `isolated` run the two kinds of batch in them.

use std::cell::Cell;
use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use super::clock::{POLL_INTERVAL, Timeouts};
use super::context::ExecutionContext;
use super::exit::ProcessExit;
use super::source::Source;
use super::worker_process::{Event, WorkerProcess};
use crate::languages::{BuildTools, LaunchSpec, LoadError};
use crate::model::{CallResult, EnvironmentFault, File, Limits, Observation, TerminationReason, Value};
use crate::protocol::{MAX_REPLY_BYTES, Reply};
use crate::sandbox::find_memory_fault;
use crate::text::{escape_line, truncate_chars};

/// After this long, a solution no longer counts against the number that run at once.
const SLOW_THRESHOLD: Duration = Duration::from_secs(1);
/// A step's limit once the total time limit is exceeded. A typical correct solution stays within it.
const REDUCED_TIME_LIMIT: Duration = Duration::from_millis(250);
/// After this many reduced timeouts in a row, the limit is two poll intervals.
const MAX_CONSECUTIVE_TIMEOUTS: usize = 100;
/// A step that takes within this factor of its limit, on either side, is borderline.
const BORDERLINE_FACTOR: f64 = 1.4;

/// The diagnostics of the first load, before any input was sent.
#[derive(Debug, Default)]
pub struct LoadReport {
    pub notes: Vec<String>,
    /// The note on the first top-level statement that was skipped.
    pub first_skipped_statement: Option<String>,
    /// Whether a top-level statement was skipped for its time or memory.
    pub has_interrupted_statement: bool,
    /// The environment fault that made a top-level statement fail.
    pub environment_fault: Option<EnvironmentFault>,
}

#[derive(Debug, Default)]
pub struct TimingReport {
    pub is_borderline: bool,
    /// Whether a step that might have met the full limit was given only the reduced one.
    pub has_reduced_timeout: bool,
}

pub struct Solution<'a> {
    pub(super) source: &'a Source,
    pub(super) tools: BuildTools<'a>,
    pub(super) launch_spec: LaunchSpec,
    pub(super) limits: Limits,
    /// The limit that `limits` has again once a case no longer overrides it.
    kata_time_limit: Option<Duration>,
    on_slow: &'a dyn Fn(),
    pub(super) process: Option<WorkerProcess<'a>>,
    /// A repeated program's process for the other kind of standard input.
    pub(super) idle_process: Option<WorkerProcess<'a>>,
    /// The index of this solution's setup request in `process`.
    pub(super) setup_index: usize,
    /// Whether it runs in a process that other suites share, and so must not start one of its own.
    pub(super) is_shared: bool,
    /// Beside the source's own, in each process from now on.
    pub(super) extra_files: &'a [File],
    /// The id of each statement that ended a process, and why. `Some` once loading as a module has failed.
    pub(super) skipped_statements: Option<Vec<(String, String)>>,
    /// The CPU and idle time counted for processes that have exited.
    pub(super) used_time: Duration,
    /// The part of the running process's time that does not count toward the total limit.
    pub(super) excluded_time: Duration,
    max_step_time: Duration,
    consecutive_timeout_count: usize,
    /// Whether a step has run well past its limit, after which no step is given time past it.
    has_definite_timeout: bool,
    timing_report: TimingReport,
    /// For the step in progress.
    pub(super) environment_fault: Cell<Option<Box<EnvironmentFault>>>,
    pub load_report: LoadReport,
}

impl<'a> Solution<'a> {
    /// Builds the solution. `on_slow` is called, possibly many times, once its time exceeds `SLOW_THRESHOLD`.
    pub fn from_source(
        context: &'a ExecutionContext,
        source: &'a Source,
        limits: Limits,
        on_slow: &'a dyn Fn(),
    ) -> Result<Self, LoadError> {
        let tools =
            context.get_tools(source.language).map_err(|error| LoadError::ToolchainNotFound(error.to_string()))?;
        Ok(Self {
            source,
            tools,
            launch_spec: source.prepare_launch(tools, limits.memory_mib)?,
            limits,
            kata_time_limit: None,
            on_slow,
            process: None,
            idle_process: None,
            setup_index: 0,
            is_shared: false,
            extra_files: &[],
            skipped_statements: None,
            used_time: Duration::ZERO,
            excluded_time: Duration::ZERO,
            max_step_time: Duration::ZERO,
            consecutive_timeout_count: 0,
            has_definite_timeout: false,
            timing_report: TimingReport::default(),
            environment_fault: Cell::new(None),
            load_report: LoadReport::default(),
        })
    }

    pub fn source(&self) -> &'a Source {
        self.source
    }

    /// Ends the live process, if any, and puts these files beside the solution in later ones.
    pub fn set_extra_files(&mut self, files: &'a [File]) {
        self.stop_process();
        (self.idle_process, self.extra_files) = (None, files);
    }

    pub fn stop_process(&mut self) {
        self.take_process();
    }

    /// Transfers ownership of the running process without stopping it.
    pub fn take_process(&mut self) -> Option<WorkerProcess<'a>> {
        self.used_time = self.get_used_time();
        let mut process = self.process.take()?;
        self.max_step_time = self.max_step_time.max(process.clock.take_max_step_time());
        Some(process)
    }

    /// Sets the time limit of the following steps, or restores the kata's.
    pub fn override_time_limit(&mut self, limit: Option<Duration>) {
        if limit.is_some() || self.kata_time_limit.is_some() {
            self.timing_report = self.take_timing_report();
            self.max_step_time = Duration::ZERO;
            let kata_time_limit = self.kata_time_limit.take().unwrap_or(self.limits.time);
            (self.limits.time, self.kata_time_limit) =
                (limit.unwrap_or(kata_time_limit), limit.map(|_| kata_time_limit));
        }
    }

    pub fn take_timing_report(&mut self) -> TimingReport {
        let current_max_step_time = self.process.as_mut().map(|process| process.clock.take_max_step_time());
        let max_step_time = self.max_step_time.max(current_max_step_time.unwrap_or_default());
        // A step's time is known only to within the poll interval.
        let is_near_limit = max_step_time.saturating_sub(POLL_INTERVAL).mul_f64(BORDERLINE_FACTOR) > self.limits.time;
        TimingReport {
            is_borderline: self.timing_report.is_borderline || is_near_limit,
            has_reduced_timeout: self.timing_report.has_reduced_timeout
                && (max_step_time > REDUCED_TIME_LIMIT || !self.has_definite_timeout),
        }
    }

    pub(super) fn get_used_time(&self) -> Duration {
        let process_time =
            self.process.as_ref().map(|process| process.clock.get_total_time().saturating_sub(self.excluded_time));
        self.used_time + process_time.unwrap_or_default()
    }

    pub(super) fn get_process(&mut self) -> io::Result<&mut WorkerProcess<'a>> {
        self.process.as_mut().ok_or_else(|| io::Error::other("the solution has no running worker process"))
    }

    /// The next event, other than those that only record an environment fault.
    pub(super) fn wait_for_event(&mut self, timeouts: Timeouts) -> io::Result<Event> {
        let (used_time, on_slow) = (self.used_time, self.on_slow);
        let on_poll = |process_time| {
            if used_time + process_time > SLOW_THRESHOLD {
                on_slow();
            }
        };
        let source = self.source;
        let find_answer = |query: &[Value]| source.answer_query(query);
        loop {
            let environment_fault = match self.get_process()?.wait_for_event(timeouts, &on_poll, &find_answer)? {
                Event::SandboxDenied(action) => EnvironmentFault::SandboxDenied(self.strip_sandbox_paths(&action)),
                Event::Reply(Reply::PackageNotFound(name)) => {
                    let name = escape_line(&truncate_chars(&name, 60)).into_owned();
                    EnvironmentFault::PackageNotFound { language: self.source.language.get_name(), name }
                }
                Event::Reply(Reply::Unsupported(reason)) => {
                    EnvironmentFault::Unsupported(escape_line(&reason).into_owned())
                }
                Event::Exited(status) if let Some(fault) = self.tools.sandbox.find_oom_kill_fault(status) => {
                    self.environment_fault.set(Some(Box::new(EnvironmentFault::ResourceFault(fault.to_string()))));
                    return Ok(Event::Exited(status));
                }
                event => return Ok(event),
            };
            self.environment_fault.set(self.environment_fault.take().or_else(|| Some(Box::new(environment_fault))));
        }
    }

    /// The limit on the next step if the total time is spent.
    pub(super) fn get_reduced_limit(&self) -> Option<Duration> {
        let limit = if self.consecutive_timeout_count < MAX_CONSECUTIVE_TIMEOUTS {
            REDUCED_TIME_LIMIT
        } else {
            2 * POLL_INTERVAL
        };
        (self.get_used_time() > self.limits.total_time).then_some(limit.min(self.limits.time))
    }

    /// Like `wait_for_event`, under a step's time limit. `reduced_limit` is the one in force when the step began.
    pub(super) fn wait_for_step(&mut self, reduced_limit: Option<Duration>) -> io::Result<Event> {
        let timeouts =
            reduced_limit.map_or(Timeouts::from_cpu_limit(self.limits.time), |cpu| Timeouts { cpu, idle: cpu });
        let event = self.wait_for_event(timeouts)?;
        match (&event, reduced_limit) {
            (Event::LimitExceeded(reason), Some(limit)) if reason.is_timeout() => {
                self.consecutive_timeout_count += 1;
                return Ok(Event::LimitExceeded(self.record_reduced_timeout(limit)));
            }
            (Event::LimitExceeded(TerminationReason::CpuTimeout(limit)), _)
                if !self.has_definite_timeout && !self.is_shared =>
            {
                // The verdict is already a timeout. The extra time only distinguishes a borderline step from an
                // infinite loop.
                let time_before = self.get_used_time();
                let later_event =
                    self.wait_for_event(Timeouts { cpu: limit.mul_f64(BORDERLINE_FACTOR), ..timeouts })?;
                self.excluded_time += self.get_used_time() - time_before;
                self.has_definite_timeout = matches!(later_event, Event::LimitExceeded(_));
                self.timing_report.is_borderline |=
                    matches!(later_event, Event::Reply(Reply::Value(_)) | Event::Exited(_));
            }
            (Event::LimitExceeded(TerminationReason::IdleTimeout(_)), _) => self.has_definite_timeout = true,
            (Event::Reply(_) | Event::Exited(_), _) => self.consecutive_timeout_count = 0,
            _ => {}
        }
        Ok(event)
    }

    pub(super) fn record_reduced_timeout(&mut self, limit: Duration) -> TerminationReason {
        self.timing_report.has_reduced_timeout = true;
        TerminationReason::ReducedTimeout { limit, total_limit: self.limits.total_time }
    }

    /// The observation of a function's step, given the `event` that ended it.
    pub(super) fn observe_step(&mut self, step_index: usize, event: Event) -> Observation {
        let result = match event {
            Event::Reply(Reply::Value(bytes)) => CallResult::Returned(bytes),
            Event::Reply(Reply::Exception(mut exception)) => {
                exception.message = self.strip_sandbox_paths(&exception.message);
                CallResult::Raised(exception)
            }
            Event::Reply(Reply::SignatureMismatch(reason)) => CallResult::SignatureMismatch(reason),
            Event::Reply(Reply::MemberNotFound(member)) => CallResult::MemberNotFound(member),
            Event::Reply(Reply::OutOfMemory) => {
                CallResult::Terminated(TerminationReason::MemoryLimit { mib: self.limits.memory_mib })
            }
            Event::Reply(Reply::ResultTooLarge) => {
                CallResult::Terminated(TerminationReason::ResultTooLarge { mib: MAX_REPLY_BYTES >> 20 })
            }
            Event::Reply(_) | Event::SandboxDenied(_) => CallResult::Terminated(TerminationReason::ProtocolViolation),
            Event::AwaitingInput => CallResult::AwaitingInput,
            Event::LimitExceeded(reason) | Event::LimitExceededEarlier(reason) => {
                let excerpt =
                    self.process.as_mut().map(|process| process.pipes.capture.take_current_output().to_head_text());
                return self.complete_observation(CallResult::Terminated(reason), &excerpt.unwrap_or_default());
            }
            Event::Exited(status) => {
                let stderr = self.take_debug_output();
                let reason =
                    self.build_process_exit(status, &stderr).classify_early_exit(self.source.language.get_spec());
                return self.complete_observation(CallResult::Terminated(reason), &stderr);
            }
        };
        let excerpt = self.process.as_mut().and_then(|process| process.pipes.capture.take_step_output(step_index));
        self.complete_observation(result, &excerpt.map(|excerpt| excerpt.to_text()).unwrap_or_default())
    }

    pub(super) fn complete_observation(&mut self, result: CallResult, debug_output: &str) -> Observation {
        let is_out_of_memory = matches!(result, CallResult::Terminated(TerminationReason::MemoryLimit { .. }));
        // A runtime's out-of-memory report is nondeterministic, and is absent if the limit was seen first.
        let markers = self.source.language.get_spec().runtime.out_of_memory_markers.iter().filter(|_| is_out_of_memory);
        let report_start = markers.filter_map(|marker| debug_output.find(marker)).min();
        let debug_output = report_start
            .map_or(debug_output, |start| debug_output[..debug_output[..start].rfind('\n').unwrap_or(0)].trim_end());
        let environment_fault =
            self.environment_fault.take().or_else(|| self.find_resource_fault(&result).map(Box::new));
        Observation { result, debug_output: self.strip_sandbox_paths(debug_output), effects: None, environment_fault }
    }

    /// A resource that the machine did not provide, which counts only if the step fails.
    fn find_resource_fault(&self, result: &CallResult) -> Option<EnvironmentFault> {
        let fault = match result {
            CallResult::Terminated(TerminationReason::MemoryLimit { mib }) => {
                find_memory_fault(mib + self.source.language.get_spec().runtime.memory_overhead_mib)
            }
            _ => self.process.as_ref().and_then(|process| process.scratch.find_resource_fault()),
        };
        let has_failed = !matches!(result, CallResult::Returned(_) | CallResult::Exited { code: 0, .. });
        let find_toolchain_fault =
            || has_failed.then(|| self.tools.find_toolchain_fault()).flatten().map(|fault| fault.to_string());
        fault.map(|fault| fault.to_string()).or_else(find_toolchain_fault).map(EnvironmentFault::ResourceFault)
    }

    pub(super) fn build_process_exit<'s>(&self, status: ExitStatus, stderr: &'s str) -> ProcessExit<'s> {
        let peak_memory_mib = self.process.as_ref().map_or(0, |process| process.peak_memory_mib);
        ProcessExit { status, peak_memory_mib, memory_limit_mib: self.limits.memory_mib, stderr }
    }

    pub(super) fn take_debug_output(&mut self) -> String {
        self.process.as_mut().map(|process| process.pipes.capture.take_current_output().to_text()).unwrap_or_default()
    }

    /// Removes the scratch and toolchain directories from `text`: they are nondeterministic and irrelevant to a
    /// student.
    pub(super) fn strip_sandbox_paths(&self, text: &str) -> String {
        if !text.contains('/') {
            return text.to_owned();
        }
        let scratch = self.process.as_ref().map(|process| process.scratch.root());
        let toolchain_paths = self
            .launch_spec
            .readable_paths
            .iter()
            .chain(self.tools.get_toolchain().installation.search_paths.iter().rev());
        scratch.into_iter().chain(toolchain_paths.map(AsRef::as_ref)).fold(text.to_owned(), |text, directory| {
            let directory = directory.to_string_lossy();
            text.replace(&format!("file://{directory}/"), "")
                .replace(&format!("{directory}/"), "")
                .replace(&*directory, ".")
        })
    }
}

/// The observation of a step whose process could not be started or supervised.
pub(super) fn observe_load_error(error: LoadError) -> Observation {
    Observation::from_termination(match error {
        LoadError::Compile(_) | LoadError::SymbolNotFound(_) => TerminationReason::ReloadFailed,
        LoadError::PackageNotFound(name) => {
            TerminationReason::Internal(format!("the package `{name}` is not installed"))
        }
        LoadError::ToolchainNotFound(message) | LoadError::Internal(message) => TerminationReason::Internal(message),
    })
}
