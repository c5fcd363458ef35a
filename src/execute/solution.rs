//! One solution, restarted in as many processes as are needed to run every scenario.
//!
//! `loading` starts its processes, `sharing` reuses them, `budget` times them, and `pipelined` and `isolated` run the two kinds of batch in them.

use std::cell::Cell;
use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use super::clock::Timeouts;
use super::context::ExecutionContext;
use super::exit::ProcessExit;
use super::load_report::LoadReport;
use super::source::Source;
use super::state::{LoadPlan, Sharing, TimeBudget};
use super::worker_process::{Event, WorkerProcess};
use crate::languages::{BuildTools, LaunchSpec, LoadError};
use crate::model::{CallResult, EnvironmentFault, File, Limits, Observation, TerminationReason, Value};
use crate::protocol::{MAX_REPLY_BYTES, Reply};
use crate::sandbox::find_memory_fault;
use crate::text::{escape_line, truncate_chars};

/// After this long, a solution no longer counts against the number that run at once.
const SLOW_THRESHOLD: Duration = Duration::from_secs(1);
/// For all the libraries that one process loads.
const LIBRARY_TIMEOUT: Duration = Duration::from_secs(60);
/// Each event restarts a step's clock, so a step may send only this many before its reply.
const MAX_EVENTS_PER_STEP: usize = 5000;
pub struct Solution<'a> {
    pub(super) source: &'a Source,
    pub(super) tools: BuildTools<'a>,
    pub(super) launch_spec: LaunchSpec,
    pub(super) limits: Limits,
    on_slow: &'a dyn Fn(),
    pub(super) process: Option<WorkerProcess<'a>>,
    pub(super) load_plan: LoadPlan<'a>,
    pub(super) sharing: Sharing<'a>,
    pub(super) budget: TimeBudget,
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
            on_slow,
            process: None,
            load_plan: LoadPlan::new(source),
            sharing: Sharing::default(),
            budget: TimeBudget::default(),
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
        (self.sharing.idle_process, self.load_plan.extra_files) = (None, files);
    }

    pub fn stop_process(&mut self) {
        self.take_process();
    }

    pub(super) fn get_process(&mut self) -> io::Result<&mut WorkerProcess<'a>> {
        self.process.as_mut().ok_or_else(|| io::Error::other("the solution has no running worker process"))
    }

    /// The next event, other than those that only record an environment fault.
    pub(super) fn wait_for_event(&mut self, timeouts: Timeouts) -> io::Result<Event> {
        let (used_time, on_slow) = (self.budget.used_time, self.on_slow);
        let on_poll = |process_time| {
            if used_time + process_time > SLOW_THRESHOLD {
                on_slow();
            }
        };
        let source = self.source;
        let find_answer = |query: &[Value]| source.answer_query(query);
        for _ in 0..MAX_EVENTS_PER_STEP {
            let process = self.get_process()?;
            let library_timeout = LIBRARY_TIMEOUT.saturating_sub(process.library_time);
            let timeouts =
                if process.library_load.is_some() { Timeouts::from_cpu_limit(library_timeout) } else { timeouts };
            let environment_fault = match process.wait_for_event(timeouts, &on_poll, &find_answer)? {
                Event::Reply(Reply::LibraryLoading) if process.library_load.is_none() => {
                    self.pause_clock()?;
                    continue;
                }
                Event::Reply(reply @ Reply::LibraryLoaded { .. }) => {
                    self.resume_clock(&reply)?;
                    continue;
                }
                Event::Reply(reply @ (Reply::LibraryUsed | Reply::LibraryLoading)) => {
                    self.sharing.has_used_library |= reply == Reply::LibraryUsed;
                    continue;
                }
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
        Ok(Event::Reply(Reply::Malformed))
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
        let result = self.load_report.explain_result(result, self.source);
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
