//! A running process: its resource usage, what it is blocked on, and its termination.

use std::io;
use std::os::fd::BorrowedFd;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, Signal};

use super::backend::ProcessHandle;
use super::cleanup::CleanupProcess;
use super::refusal::Refusal;
use super::terminal::Terminal;
use super::usage::Usage;

/// The leader of a process group, all of which is killed when this is dropped. It is not reaped before then, so its
/// id cannot be reused. Every `io::Error` here is a fault of the grader or the machine.
#[derive(Debug)]
pub struct Process<'a> {
    handle: ProcessHandle<'a>,
    cleanup: &'a CleanupProcess,
    is_reaped: bool,
}

impl<'a> Process<'a> {
    pub(super) fn new(handle: ProcessHandle<'a>, cleanup: &'a CleanupProcess) -> Self {
        cleanup.register_group(handle.pid());
        Self { handle, cleanup, is_reaped: false }
    }

    pub fn read_usage(&mut self) -> io::Result<Usage> {
        self.handle.read_usage()
    }

    /// Whether any thread is runnable or waits for the disk or the grader, none of which is the solution's delay.
    pub fn is_busy(&self) -> io::Result<bool> {
        self.handle.is_busy()
    }

    /// The size of the files that the process has unlinked but holds open.
    pub fn measure_unlinked_bytes(&self) -> io::Result<u64> {
        self.handle.measure_unlinked_bytes()
    }

    /// Whether the process has read all that was typed at `terminal`, and is blocked on reading more. Call it
    /// repeatedly: it also writes input that `terminal` could not take at once.
    pub fn is_waiting_for_input(&self, terminal: &Terminal) -> io::Result<bool> {
        Ok(terminal.advance_input()? && self.handle.is_blocked_on(terminal)?)
    }

    /// Readable while a system call of the process waits for [`Self::handle_notification`]. The supervisor must poll
    /// it, since the process blocks on each `open`. `None` without seccomp notifications, and after the process exits.
    pub fn notification_descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.handle.notification_descriptor()
    }

    /// Answers at most one pending system call, without blocking, and tells whether the sandbox denies it. The calling
    /// thread is blocked from when the descriptor is readable until this call, so replies read in between precede it.
    pub fn handle_notification(&mut self) -> io::Result<Option<Refusal>> {
        self.handle.handle_notification()
    }

    /// Waits up to `timeout` for `pipe` to become readable, and answers a pending system call. It may return sooner.
    pub fn poll_pipe(&mut self, pipe: Option<BorrowedFd>, timeout: Duration) -> io::Result<()> {
        let descriptors = pipe.into_iter().chain(self.notification_descriptor());
        let mut descriptors: Vec<_> = descriptors.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        let timeout = timeout.try_into().map_err(io::Error::other)?;
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut descriptors, Some(&timeout)))?;
        self.handle_notification().map(drop)
    }

    /// Kills the group, and returns its leader's exit status.
    pub fn kill_and_wait(&mut self) -> io::Result<ExitStatus> {
        if std::mem::replace(&mut self.is_reaped, true) {
            return Err(io::Error::other("the process was already reaped"));
        }
        if let Some(pid) = Pid::from_raw(self.handle.pid() as i32) {
            let _ = rustix::process::kill_process(pid, Signal::KILL);
            let _ = rustix::process::kill_process_group(pid, Signal::KILL);
        }
        self.cleanup.unregister_group(self.handle.pid());
        self.handle.wait()
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        if !self.is_reaped {
            let _ = self.kill_and_wait();
        }
    }
}
