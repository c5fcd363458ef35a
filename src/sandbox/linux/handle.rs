//! Inspects one process and handles its seccomp notifications.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ExitStatus};

use rustix::event::PollFlags;

use super::blocking::is_blocked_on_terminal;
use super::fork_server::{ForkServer, ForkServers};
use super::listener::Listener;
use super::monitor::Monitor;
use super::procfs::ProcessDirectory;
use super::users::run_with_filesystem_user;
use crate::sandbox::policy::SandboxPolicy;
use crate::sandbox::refusal::Refusal;
use crate::sandbox::terminal::Terminal;
use crate::sandbox::usage::Usage;

/// The parent that reaps the process.
#[derive(Debug)]
pub enum Parent<'a> {
    Grader(Child, Option<Listener>),
    Server(ForkServer, &'a ForkServers),
}

#[derive(Debug)]
pub struct ProcessHandle<'a> {
    directory: ProcessDirectory,
    /// `None` once the process is reaped.
    parent: Option<Parent<'a>>,
    /// `None` without a listener, and once the listener has hung up.
    monitor: Option<Monitor>,
    user_id: Option<u32>,
    status_file: Option<File>,
}

impl<'a> ProcessHandle<'a> {
    pub(super) fn new(pid: u32, parent: Parent<'a>, policy: SandboxPolicy, should_emulate_rename: bool) -> Self {
        let monitor = parent.listener().map(|_| Monitor::new(pid, policy, should_emulate_rename));
        let user_id = policy.scratch.user_id();
        Self { directory: ProcessDirectory { pid }, parent: Some(parent), monitor, user_id, status_file: None }
    }

    pub fn pid(&self) -> u32 {
        self.directory.pid
    }

    fn listener(&self) -> Option<&Listener> {
        self.parent.as_ref().filter(|_| self.monitor.is_some())?.listener()
    }

    fn has_pending_notification(&self) -> io::Result<bool> {
        self.listener().map_or(Ok(false), |listener| Ok(listener.poll_events()?.contains(PollFlags::IN)))
    }

    pub fn read_usage(&mut self) -> io::Result<Usage> {
        let file = match &self.status_file {
            Some(file) => file,
            None => self.status_file.insert(File::open(self.directory.join_path("status"))?),
        };
        self.directory.read_usage(file)
    }

    pub fn is_busy(&self) -> io::Result<bool> {
        Ok(self.directory.has_running_thread()? || self.has_pending_notification()?)
    }

    pub fn measure_unlinked_bytes(&self) -> io::Result<u64> {
        run_with_filesystem_user(self.user_id, || self.directory.measure_unlinked_bytes())
    }

    pub fn is_blocked_on(&self, terminal: &Terminal) -> io::Result<bool> {
        let device = terminal.slave.metadata()?.rdev();
        let is_blocked = run_with_filesystem_user(self.user_id, || is_blocked_on_terminal(self.directory, device))?;
        Ok(is_blocked && !self.has_pending_notification()?)
    }

    pub fn notification_descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.listener().map(AsFd::as_fd)
    }

    pub fn handle_notification(&mut self) -> io::Result<Option<Refusal>> {
        let (Some(listener), Some(monitor)) = (self.listener(), &self.monitor) else { return Ok(None) };
        let events = listener.poll_events()?;
        if events.contains(PollFlags::IN) {
            let Some(notification) = listener.receive_notification()? else { return Ok(None) };
            let (response, refusal) = monitor.decide_response(&notification)?;
            listener.send_response(&notification, response)?;
            return Ok(refusal);
        }
        if events.contains(PollFlags::HUP) {
            self.monitor = None;
        }
        Ok(None)
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        match self.parent.take() {
            Some(Parent::Grader(mut child, _listener)) => child.wait(),
            Some(Parent::Server(server, pool)) => pool.release_server(server),
            None => Err(rustix::io::Errno::CHILD.into()),
        }
    }
}

impl Parent<'_> {
    fn listener(&self) -> Option<&Listener> {
        match self {
            Self::Grader(_, listener) => listener.as_ref(),
            Self::Server(server, _) => server.listener.as_ref(),
        }
    }
}
