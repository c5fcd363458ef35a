//! One process of a solution, supervised from its start to its end.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::clock::{POLL_INTERVAL, Timeouts, UsageClock};
use super::pipes::Pipes;
use crate::languages::{BuildTools, LaunchSpec, StartMode};
use crate::model::{EnvironmentFault, TerminationReason, Value};
use crate::protocol::{MAX_REPLY_BYTES, OutputMode, Reply, Request};
use crate::sandbox::{MAX_SCRATCH_MIB, Process, Refusal, SandboxPolicy, ScratchDirectory};

const MAX_THREADS: u64 = 256;
/// The first wait when the process is probably about to end or to block. Each later one is twice as long.
const MIN_POLL_INTERVAL: Duration = Duration::from_micros(50);

#[derive(Debug, Clone, Copy)]
pub(super) struct ProcessConfig<'a> {
    pub output_mode: OutputMode,
    /// What standard input holds at the start, unless it is a terminal.
    pub stdin: &'a str,
    pub argv: &'a [String],
    pub memory_limit_mib: u64,
    /// The runtime's own memory overhead.
    pub overhead_mib: u64,
}

#[derive(Debug)]
pub(super) enum Event {
    Reply(Reply),
    Exited(ExitStatus),
    /// The step in progress exceeded a limit.
    LimitExceeded(TerminationReason),
    /// A limit was exceeded, perhaps by a step that has finished since.
    LimitExceededEarlier(TerminationReason),
    /// It is blocked on its terminal, and has read all that was typed.
    AwaitingInput,
    /// The sandbox denied this operation during the step in progress.
    SandboxDenied(String),
}

#[derive(Debug)]
pub struct WorkerProcess<'a> {
    // Dropped first, so that nothing writes to the directory while it is removed.
    process: Process<'a>,
    pub(super) scratch: ScratchDirectory,
    pub(super) clock: UsageClock,
    pub(super) pipes: Pipes,
    pub(super) output_mode: OutputMode,
    /// How many setup requests it has been sent.
    pub(super) setup_count: usize,
    pub(super) peak_memory_mib: u64,
    pub(super) has_exited: bool,
    /// While a library loads: the clock's time at its start, and the step's fault from before it.
    pub(super) library_load: Option<(Duration, Option<Box<EnvironmentFault>>)>,
    /// The time that libraries have taken to load.
    pub(super) library_time: Duration,
    memory_limit_mib: u64,
    overhead_mib: u64,
    /// Whether a step of the current request asked for more memory at once than the process may have.
    has_failed_allocation: bool,
    /// Events that precede any reply still in `pipes`.
    queued_events: VecDeque<Event>,
    poll_interval: Duration,
    starts_processes: bool,
}

impl<'a> WorkerProcess<'a> {
    pub(super) fn start(
        tools: BuildTools<'a>,
        launch_spec: &LaunchSpec,
        scratch: ScratchDirectory,
        config: ProcessConfig,
    ) -> io::Result<Self> {
        let (mut pipes, mut descriptors) = Pipes::open(config.output_mode)?;
        pipes.append_stdin(config.stdin)?;
        let policy = SandboxPolicy {
            grants: &tools.installed_toolchain.grants,
            readable_paths: &launch_spec.readable_paths,
            scratch: &scratch,
            terminal: pipes.terminal.as_ref(),
            can_fork: false,
            // Threads' stacks and runtimes reserve far more than they touch.
            max_data_mib: 2 * config.memory_limit_mib + config.overhead_mib + 1024 + launch_spec.get_reserved_mib(),
        };
        let process = match &launch_spec.start_mode {
            StartMode::ForkServer(server) if tools.sandbox.supports_fork_server() => {
                tools.sandbox.fork(&tools.installed_toolchain.fork_servers, server, policy, descriptors)?
            }
            StartMode::ForkServer(_) | StartMode::Worker => {
                tools.sandbox.spawn(&launch_spec.command, policy, descriptors)?
            }
            StartMode::Program => {
                descriptors.truncate(3);
                tools.sandbox.spawn(&launch_spec.command.clone().args(config.argv), policy, descriptors)?
            }
        };
        pipes.get_request_socket()?.set_nonblocking(true)?;
        Ok(Self {
            process,
            scratch,
            clock: UsageClock::start(),
            pipes,
            output_mode: config.output_mode,
            setup_count: 0,
            peak_memory_mib: 0,
            has_exited: false,
            library_load: None,
            library_time: Duration::ZERO,
            memory_limit_mib: config.memory_limit_mib,
            overhead_mib: config.overhead_mib,
            has_failed_allocation: false,
            queued_events: VecDeque::new(),
            poll_interval: POLL_INTERVAL,
            starts_processes: launch_spec.command.starts_processes,
        })
    }

    /// Sends the tuples of `request` with these `indices`, and starts timing the first.
    pub(super) fn send_request(&mut self, request: &Request, indices: Range<usize>) -> io::Result<()> {
        self.clock.start_step();
        self.has_failed_allocation = false;
        self.shorten_poll_interval();
        self.pipes.send_segments(request.to_frame(indices))
    }

    /// A process that blocks on a terminal raises no event, so polling restarts at the minimum interval.
    pub(super) fn shorten_poll_interval(&mut self) {
        if self.pipes.terminal.is_some() {
            self.poll_interval = MIN_POLL_INTERVAL;
        }
    }

    /// Waits for the next event. `on_poll` receives the CPU and idle time used so far, and `find_answer` each query.
    pub(super) fn wait_for_event(
        &mut self,
        timeouts: Timeouts,
        on_poll: &dyn Fn(Duration),
        find_answer: &dyn Fn(&[Value]) -> Vec<Value>,
    ) -> io::Result<Event> {
        loop {
            if let Some(event) =
                self.queued_events.pop_front().or_else(|| self.pipes.frame_decoder.take_reply().map(Event::Reply))
            {
                return Ok(event);
            }
            self.wait_for_activity(find_answer)?;
            self.pipes.read_output()?;
            let usage = self.process.read_usage()?;
            self.clock.record_sample(usage.cpu_time, || usage.has_exited || self.process.is_busy().unwrap_or(true));
            self.peak_memory_mib = self.peak_memory_mib.max(usage.peak_memory_mib);
            on_poll(self.clock.get_total_time());
            let unlinked_bytes =
                if usage.cpu_time > POLL_INTERVAL { self.process.measure_unlinked_bytes()? } else { 0 };
            let exceeded_limit = if usage.peak_memory_mib > self.memory_limit_mib + self.overhead_mib {
                Some(TerminationReason::MemoryLimit { mib: self.memory_limit_mib })
            } else if usage.thread_count > MAX_THREADS {
                Some(TerminationReason::ThreadLimit { max_threads: MAX_THREADS })
            } else if self.scratch.exceeds_quota(unlinked_bytes)? {
                Some(TerminationReason::DiskLimit { mib: MAX_SCRATCH_MIB })
            } else {
                None
            };
            let timeout = self.clock.check_timeout(timeouts);
            let is_blocked = self
                .pipes
                .terminal
                .as_ref()
                .map_or(Ok(false), |terminal| self.process.is_waiting_for_input(terminal))?;
            if !self.has_event() && (exceeded_limit.is_some() || timeout.is_some() || usage.has_exited || is_blocked) {
                // The step may have finished, or printed, between the reading of the pipes and that of its usage.
                self.pipes.read_output()?;
            }
            match (self.has_event(), exceeded_limit, timeout) {
                (true, Some(reason), _) => return Ok(Event::LimitExceededEarlier(reason)),
                (true, None, _)
                    if self.queued_events.front().is_some_and(|event| matches!(event, Event::SandboxDenied(_))) => {}
                (true, None, _) => self.clock.finish_step(),
                _ if self.pipes.stdout.len() > MAX_REPLY_BYTES => {
                    return Ok(Event::LimitExceeded(TerminationReason::ResultTooLarge { mib: MAX_REPLY_BYTES >> 20 }));
                }
                (false, Some(reason), _) | (false, _, Some(reason)) => return Ok(Event::LimitExceeded(reason)),
                _ if usage.has_exited => {
                    self.clock.finish_step();
                    self.has_exited = true;
                    let status = self.process.kill_and_wait()?;
                    return Ok(match status.signal() {
                        Some(_) if self.has_failed_allocation => {
                            Event::LimitExceeded(TerminationReason::MemoryLimit { mib: self.memory_limit_mib })
                        }
                        _ => Event::Exited(status),
                    });
                }
                _ if is_blocked => return Ok(Event::AwaitingInput),
                _ => {}
            }
        }
    }

    fn has_event(&self) -> bool {
        !self.queued_events.is_empty() || self.pipes.frame_decoder.has_reply()
    }

    /// Polls the pipes until the poll interval elapses, a pipe closes, or the worker notifies.
    fn wait_for_activity(&mut self, find_answer: &dyn Fn(&[Value]) -> Vec<Value>) -> io::Result<()> {
        let deadline = Instant::now() + self.poll_interval;
        self.poll_interval = (2 * self.poll_interval).min(POLL_INTERVAL);
        while let Some(poll_result) = self.pipes.poll_descriptors(
            deadline.saturating_duration_since(Instant::now()),
            self.process.notification_descriptor(),
        )? {
            self.pipes.answer_query(find_answer)?;
            if poll_result.has_sandbox_event {
                self.queue_denials()?;
            }
            let may_block = poll_result.has_output && self.pipes.terminal.is_some();
            if poll_result.has_closed_pipe || may_block {
                self.poll_interval = MIN_POLL_INTERVAL;
            }
            let needs_draining =
                self.pipes.stdout.len() > MAX_REPLY_BYTES || (self.pipes.has_large_replies && self.has_event());
            if poll_result.is_notified
                || poll_result.has_closed_pipe
                || may_block
                || needs_draining
                || Instant::now() >= deadline
            {
                break;
            }
        }
        Ok(())
    }

    /// The process was blocked when its replies were last read, so all of those precede the refusal.
    fn queue_denials(&mut self) -> io::Result<()> {
        let Some(denial) = self.process.handle_notification()? else { return Ok(()) };
        if denial == Refusal::StartProcess && self.starts_processes {
            return Ok(());
        }
        if denial == Refusal::Allocation {
            self.has_failed_allocation = true;
            return Ok(());
        }
        while let Some(reply) = self.pipes.frame_decoder.take_reply() {
            let is_invalid = matches!(reply, Reply::Malformed | Reply::ResultTooLarge);
            self.queued_events.push_back(Event::Reply(reply));
            if is_invalid {
                break;
            }
        }
        if !matches!(self.queued_events.back(), Some(Event::SandboxDenied(_))) {
            self.queued_events.push_back(Event::SandboxDenied(denial.to_string()));
        }
        Ok(())
    }
}
