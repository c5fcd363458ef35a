//! Preinitialised interpreters that fork a new process for each solution.
//!
//! A server is sent nothing but descriptors, so its children inherit nothing of any student. Its standard input is a
//! socket. There it first reads a length and a seccomp filter, which is empty unless each child must install it. Then
//! it answers each one-byte request with four bytes:
//!
//! - `f`, with the child's five descriptors, its working directory and perhaps a Landlock ruleset: the child's id;
//! - `t`: the same, for a child whose descriptor 0 becomes its controlling terminal;
//! - `w`: the wait status of the child.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::sync::Mutex;

use rustix::event::{PollFd, PollFlags};

use super::confine::IsolationConfig;
use super::descriptors::send_descriptors;
use super::filters::{Filters, enable_action_cache, serialize_filter};
use super::listener::{Listener, Response};
use crate::sandbox::command::Command;
use crate::sandbox::spawn::SpawnOptions;

/// One language's servers. Each has one child at a time, and more are started as needed.
#[derive(Debug, Default)]
pub struct ForkServers {
    idle_servers: Mutex<Vec<ForkServer>>,
}

#[derive(Debug)]
pub struct ForkServer {
    command: Command,
    process: Child,
    socket: UnixStream,
    /// Of the filter that the server and its children share, which saves each child from installing one.
    pub listener: Option<Listener>,
}

impl ForkServers {
    /// An idle server for `command`, or else a new one.
    pub(super) fn acquire_server(&self, command: &Command, filters: Option<&Filters>) -> io::Result<ForkServer> {
        let idle_server = self.idle_servers.lock().unwrap().extract_if(.., |server| server.command == *command).next();
        idle_server.map_or_else(|| ForkServer::start(command, filters), Ok)
    }

    /// Reaps the child of `server`, which must have been killed, and makes the server idle.
    pub(super) fn release_server(&self, server: ForkServer) -> io::Result<ExitStatus> {
        send_descriptors(&server.socket, b'w', &[])?;
        let status = server.read_response()?;
        self.idle_servers.lock().unwrap().push(server);
        Ok(ExitStatus::from_raw(status))
    }
}

impl ForkServer {
    fn start(command: &Command, filters: Option<&Filters>) -> io::Result<Self> {
        let (mut socket, server_socket) = UnixStream::pair()?;
        let child_filter = filters.filter(|filters| !filters.has_listener).map(|filters| &filters.solution_restriction);
        let child_filter = child_filter.map(serialize_filter).unwrap_or_default();
        socket.write_all(&[&(child_filter.len() as u32).to_le_bytes(), &child_filter[..]].concat())?;
        let open_dev_null = || File::options().read(true).write(true).open("/dev/null").map(OwnedFd::from);
        // With 3 and 4 taken too, no descriptor that the server receives has a number that its child needs.
        let descriptors =
            vec![server_socket.into(), open_dev_null()?, open_dev_null()?, open_dev_null()?, open_dev_null()?];
        let options = SpawnOptions {
            working_directory: Path::new("/"),
            descriptors,
            limits: Vec::new(),
            is_session_leader: false,
            has_terminal: false,
        };
        let isolation_config = IsolationConfig {
            restriction_filter: filters
                .filter(|filters| filters.has_listener)
                .map(|filters| enable_action_cache(&filters.solution_restriction)),
            has_listener: true,
            allowlist: filters.map(|filters| enable_action_cache(&filters.solution_allowlist)),
            ..IsolationConfig::default()
        };
        let (process, listener) = isolation_config.spawn(command, options)?;
        Ok(Self { command: command.clone(), process, socket, listener })
    }

    /// Returns the id of the child.
    pub fn fork_child(&self, descriptors: &[OwnedFd], has_terminal: bool) -> io::Result<u32> {
        let descriptors: Vec<_> = descriptors.iter().map(AsFd::as_fd).collect();
        send_descriptors(&self.socket, if has_terminal { b't' } else { b'f' }, &descriptors)?;
        // The last child is reaped and the next has had no request, so these calls do not come from student code.
        while let Some(listener) = &self.listener {
            let mut poll_descriptors = [PollFd::new(&self.socket, PollFlags::IN), PollFd::new(listener, PollFlags::IN)];
            rustix::io::retry_on_intr(|| rustix::event::poll(&mut poll_descriptors, None))?;
            if !poll_descriptors[0].revents().is_empty() || poll_descriptors[1].revents().contains(PollFlags::HUP) {
                break;
            }
            if poll_descriptors[1].revents().contains(PollFlags::IN)
                && let Some(notification) = listener.receive_notification()?
            {
                listener.send_response(&notification, Response::Continue)?;
            }
        }
        let response = self.read_response()?;
        let pid = u32::try_from(response);
        pid.ok().filter(|pid| *pid > 0).ok_or_else(|| {
            io::Error::other(format!("the fork server could not fork: expected a process id, got {response}"))
        })
    }

    fn read_response(&self) -> io::Result<i32> {
        let mut bytes = [0; 4];
        let result = (&self.socket).read_exact(&mut bytes);
        result.map_err(|error| io::Error::other(format!("the fork server exited: {error}")))?;
        Ok(i32::from_le_bytes(bytes))
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
