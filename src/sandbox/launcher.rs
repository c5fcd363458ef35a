//! The sandbox's entry point, which starts the confined processes of one run.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use super::backend::{ForkServers, Isolation};
use super::cleanup::CleanupProcess;
use super::command::Command;
use super::fault::ResourceFault;
use super::grants::{Grants, Installation, ProtectedPaths};
use super::limits::prepare_grader_limits;
use super::policy::SandboxPolicy;
use super::process::Process;
use super::scratch::ScratchDirectory;
use crate::error::{Error, Result, WithPath};

#[derive(Debug)]
pub struct Sandbox {
    isolation: Isolation,
    protected_paths: ProtectedPaths,
    cleanup: CleanupProcess,
    is_enabled: bool,
}

impl Sandbox {
    /// Chooses the strongest isolation, and fails if `is_enabled` and this machine has none.
    pub fn new(protected_paths: ProtectedPaths, is_enabled: bool) -> Result<Self> {
        prepare_grader_limits();
        let cleanup = CleanupProcess::start().with_path(std::env::temp_dir())?;
        let protected_paths = protected_paths.resolve_symlinks(cleanup.workspace());
        let isolation = Isolation::new(&protected_paths, &cleanup, is_enabled)
            .map_err(|error| Error::NoSandbox(error.to_string()))?;
        Ok(Self { isolation, protected_paths, cleanup, is_enabled })
    }

    /// Describes the active isolation mechanisms, for `kata doctor`.
    pub fn describe_isolation(&self) -> String {
        self.isolation.describe_isolation()
    }

    /// A directory that is removed when the run ends, however it ends.
    pub fn workspace(&self) -> &Path {
        self.cleanup.workspace()
    }

    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    /// Whether processes run as other users than the grader's, and so cannot enter its private directories.
    pub fn is_user_switched(&self) -> bool {
        self.isolation.is_user_switched()
    }

    /// Whether a confined process could start `program`.
    pub fn can_execute(&self, program: &Path) -> io::Result<bool> {
        self.isolation.can_execute(program)
    }

    /// Opens `installation` for its processes, leaving out whatever in it is protected.
    pub fn open_grants(&self, installation: &Installation) -> io::Result<Grants> {
        let entries = self.isolation.open_grants(installation, &self.protected_paths)?.into();
        Ok(Grants { entries, runtime_env: installation.runtime_env.clone() })
    }

    /// A new private directory holding `files`, with `subdirectory` as the working directory.
    pub fn create_scratch_directory<'f>(
        &self,
        files: impl IntoIterator<Item = (&'f str, &'f [u8])>,
        subdirectory: &Path,
    ) -> io::Result<ScratchDirectory> {
        ScratchDirectory::create(self.workspace(), files, subdirectory, self.isolation.lease_user()?)
    }

    /// Starts a process whose descriptors 0, 1, 2, … are `descriptors`. The calling thread must outlive it.
    pub fn spawn(
        &self,
        command: &Command,
        policy: SandboxPolicy,
        descriptors: Vec<OwnedFd>,
    ) -> io::Result<Process<'_>> {
        let handle = self.isolation.spawn(&add_runtime_env(command, policy), policy, descriptors)?;
        Ok(Process::new(handle, &self.cleanup))
    }

    /// Whether [`Self::fork`] can be used.
    pub fn supports_fork_server(&self) -> bool {
        self.isolation.supports_fork_server()
    }

    /// Like [`Self::spawn`] with five `descriptors`, from one of `servers`, which `command` starts. The child must run
    /// no student code until it receives a request.
    pub fn fork<'a>(
        &'a self,
        servers: &'a ForkServers,
        command: &Command,
        policy: SandboxPolicy,
        descriptors: Vec<OwnedFd>,
    ) -> io::Result<Process<'a>> {
        let handle = self.isolation.fork(servers, &add_runtime_env(command, policy), policy, descriptors)?;
        Ok(Process::new(handle, &self.cleanup))
    }

    /// For a process that exited by itself with `status`: whether the kernel's out-of-memory killer ended it.
    pub fn find_oom_kill_fault(&self, status: ExitStatus) -> Option<ResourceFault> {
        (status.signal() == Some(libc::SIGKILL) && self.isolation.has_new_oom_kill())
            .then_some(ResourceFault::OutOfMemoryKill)
    }
}

fn add_runtime_env(command: &Command, policy: SandboxPolicy) -> Command {
    let mut command = command.clone();
    if !policy.can_fork {
        command.env.splice(..0, policy.grants.runtime_env.iter().cloned());
    }
    command
}
