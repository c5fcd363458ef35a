//! One process of a test run.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::outcome::{FailureCause, TestFailure};
use crate::execute::clock::Timeouts;
use crate::execute::exit::ProcessExit;
use crate::execute::worker_process::{Event, ProcessConfig, WorkerProcess};
use crate::languages::testing::{ProblemKind, TestEvent, TestLaunch};
use crate::languages::{BuildTools, LanguageSpec};
use crate::model::{EnvironmentFault, File, TerminationReason};
use crate::protocol::{OutputMode, Reply};
use crate::sandbox::find_memory_fault;

const SLOW_THRESHOLD: Duration = Duration::from_secs(1);

pub enum ProcessEvent {
    Test(TestEvent),
    Terminated(TerminationReason),
}

pub struct TestProcess<'a> {
    process: WorkerProcess<'a>,
    tools: BuildTools<'a>,
    spec: &'static LanguageSpec,
    memory_mib: u64,
    /// A limit that was found exceeded while events were still unread.
    pending_reason: Option<TerminationReason>,
    /// Both are for the test in progress.
    environment_fault: Option<EnvironmentFault>,
    output: String,
}

impl ProcessEvent {
    /// For an event that the caller did not expect.
    pub fn into_reason(self) -> TerminationReason {
        match self {
            Self::Terminated(reason) => reason,
            Self::Test(TestEvent::Done) => TerminationReason::ExitedEarly { code: 0 },
            Self::Test(_) => TerminationReason::ProtocolViolation,
        }
    }
}

fn parse_event(reply: Reply) -> Option<TestEvent> {
    let Reply::Value(bytes) = reply else { return None };
    serde_json::from_str(&String::from_utf8_lossy(&bytes)).ok()
}

impl<'a> TestProcess<'a> {
    pub fn start(
        tools: BuildTools<'a>,
        spec: &'static LanguageSpec,
        launch: &TestLaunch,
        extra_file: Option<File>,
        arguments: &[String],
        memory_mib: u64,
    ) -> io::Result<Self> {
        let files = launch.files.iter().chain(&extra_file).map(|file| (file.path.as_str(), &*file.bytes));
        let scratch = tools.sandbox.create_scratch_directory(files, Path::new(""))?;
        let config = ProcessConfig {
            output_mode: if launch.executable.is_some() { OutputMode::Separate } else { OutputMode::Merged },
            stdin: "",
            argv: arguments,
            memory_limit_mib: memory_mib,
            // The framework's own memory is as much again as the runtime's.
            overhead_mib: 2 * spec.runtime.memory_overhead_mib,
        };
        let process = WorkerProcess::start(tools, &launch.spec, scratch, config)?;
        Ok(Self {
            process,
            tools,
            spec,
            memory_mib,
            pending_reason: None,
            environment_fault: None,
            output: String::new(),
        })
    }

    /// The CPU and idle time so far.
    pub fn get_time(&self) -> Duration {
        self.process.clock.get_total_time()
    }

    /// Waits for an event of a step that began at the process time `start_time`, and has this CPU time `limit`.
    pub fn wait_for_event(
        &mut self,
        start_time: Duration,
        limit: Duration,
        on_slow: &dyn Fn(),
    ) -> io::Result<ProcessEvent> {
        let timeouts = Timeouts::from_cpu_limit(limit);
        loop {
            if let Some(reason) = &self.pending_reason {
                // The adapter waits after each test, so the unread events lead up to the one that exceeded the limit.
                return Ok(match self.process.pipes.frame_decoder.take_reply().and_then(parse_event) {
                    Some(event @ (TestEvent::Hello | TestEvent::Loaded | TestEvent::Start(_))) => {
                        ProcessEvent::Test(event)
                    }
                    _ => ProcessEvent::Terminated(reason.clone()),
                });
            }
            // The clock restarts with each event, so a stream of events needs a limit of its own.
            if self.get_time() > start_time + timeouts.cpu + timeouts.idle {
                return Ok(ProcessEvent::Terminated(TerminationReason::CpuTimeout(limit)));
            }
            let reason = match self.process.wait_for_event(
                timeouts,
                &|time| {
                    if time > SLOW_THRESHOLD {
                        on_slow()
                    }
                },
                &|_| Vec::new(),
            )? {
                Event::Reply(Reply::OutOfMemory) => TerminationReason::MemoryLimit { mib: self.memory_mib },
                Event::Reply(reply) => match parse_event(reply) {
                    Some(event) => return Ok(ProcessEvent::Test(event)),
                    None => TerminationReason::ProtocolViolation,
                },
                Event::SandboxDenied(action) => {
                    let fault = EnvironmentFault::SandboxDenied(self.strip_scratch_path(&action));
                    self.environment_fault.get_or_insert(fault);
                    continue;
                }
                Event::LimitExceededEarlier(reason) => {
                    self.pending_reason = Some(reason);
                    continue;
                }
                Event::LimitExceeded(reason) => reason,
                Event::AwaitingInput => TerminationReason::ProtocolViolation,
                Event::Exited(status) => {
                    let fault = self.tools.sandbox.find_oom_kill_fault(status);
                    self.environment_fault = fault
                        .map(|fault| EnvironmentFault::ResourceFault(fault.to_string()))
                        .or(self.environment_fault.take());
                    self.output = self.take_output();
                    let (peak_memory_mib, memory_limit_mib) = (self.process.peak_memory_mib, self.memory_mib);
                    ProcessExit { status, peak_memory_mib, memory_limit_mib, stderr: &self.output }
                        .classify_early_exit(self.spec)
                }
            };
            return Ok(ProcessEvent::Terminated(reason));
        }
    }

    /// Lets the adapter start its next test.
    pub fn acknowledge_test(&mut self) -> io::Result<()> {
        self.take_output();
        self.environment_fault = None;
        self.process.clock.start_step();
        self.process.pipes.send_segments([Arc::from(&b"."[..])].into_iter())
    }

    pub fn take_output(&mut self) -> String {
        std::mem::take(&mut self.output) + &self.process.pipes.capture.take_current_output().to_text()
    }

    pub fn take_stdout(&mut self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut self.process.pipes.stdout)).into_owned()
    }

    fn strip_scratch_path(&self, text: &str) -> String {
        let root = self.process.scratch.root().to_string_lossy();
        text.replace(&format!("file://{root}/"), "").replace(&format!("{root}/"), "").replace(&*root, ".")
    }

    /// Completes `cause` with what the current test printed, and with any fault of the machine.
    pub fn create_failure(&mut self, mut cause: FailureCause) -> TestFailure {
        if let FailureCause::Reported(problem) = &mut cause {
            problem.message = self.strip_scratch_path(&problem.message);
            problem.frames.iter_mut().for_each(|(path, _)| *path = self.strip_scratch_path(path));
            if problem.kind == ProblemKind::OutOfMemory {
                cause = FailureCause::Terminated(TerminationReason::MemoryLimit { mib: self.memory_mib });
            }
        }
        let (output, resource_fault) = match &cause {
            // The last output of an interrupted test depends on the machine's speed.
            FailureCause::Terminated(reason) if reason.is_timeout() => {
                (self.process.pipes.capture.take_current_output().to_head_text(), None)
            }
            FailureCause::Terminated(TerminationReason::MemoryLimit { mib }) => {
                (String::new(), find_memory_fault(mib + self.spec.runtime.memory_overhead_mib))
            }
            _ => (self.take_output(), self.process.scratch.find_resource_fault()),
        };
        let fault = resource_fault
            .map(|fault| fault.to_string())
            .or_else(|| Some(self.tools.find_toolchain_fault()?.to_string()));
        let environment_fault = self.environment_fault.take().or(fault.map(EnvironmentFault::ResourceFault));
        TestFailure { cause, output: self.strip_scratch_path(&output), environment_fault }
    }
}
