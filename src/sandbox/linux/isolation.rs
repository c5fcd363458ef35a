//! Choosing the isolation that the kernel offers, and starting processes under it.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::process::Pid;

use super::confine::IsolationConfig;
use super::filters::Filters;
use super::fork_server::ForkServers;
use super::handle::{Parent, ProcessHandle};
use super::landlock;
use super::procfs::count_oom_kills;
use super::users::{UserPool, is_world_readable};
use crate::sandbox::cleanup::CleanupProcess;
use crate::sandbox::command::Command;
use crate::sandbox::error::SandboxError;
use crate::sandbox::grants::{Grant, Installation, ProtectedPaths, select_granted_paths};
use crate::sandbox::limits::compute_limits;
use crate::sandbox::policy::SandboxPolicy;
use crate::sandbox::scratch::UserLease;
use crate::sandbox::spawn::SpawnOptions;

/// With the sandbox enabled, there are `filters` and one of `landlock_abi` and `user_pool`.
#[derive(Debug)]
pub struct Isolation {
    filters: Option<Filters>,
    landlock_abi: Option<i64>,
    user_pool: Option<UserPool>,
    initial_oom_kill_count: Option<u64>,
}

impl Isolation {
    pub fn new(
        protected_paths: &ProtectedPaths,
        cleanup: &CleanupProcess,
        is_enabled: bool,
    ) -> Result<Self, SandboxError> {
        let landlock_abi = landlock::query_abi_version().filter(|_| is_enabled);
        let filters =
            is_enabled.then(|| Filters::new(landlock_abi)).transpose().map_err(SandboxError::SeccompUnavailable)?;
        let needs_user_switch = is_enabled && landlock_abi.is_none();
        if needs_user_switch && !rustix::process::geteuid().is_root() {
            return Err(SandboxError::NoLandlock);
        }
        let user_pool = needs_user_switch.then(|| UserPool::new(protected_paths, cleanup)).transpose()?;
        Ok(Self { filters, landlock_abi, user_pool, initial_oom_kill_count: count_oom_kills() })
    }

    pub fn describe_isolation(&self) -> String {
        let Some(filters) = &self.filters else { return "resource limits only".to_owned() };
        let mechanisms = match self.landlock_abi {
            Some(abi) => format!("Landlock (ABI {abi}), seccomp and resource limits"),
            None => "unprivileged user ids, seccomp and resource limits (Landlock is unavailable)".to_owned(),
        };
        if filters.has_listener {
            mechanisms
        } else {
            mechanisms + "; denied system calls are not reported (the seccomp listener is unavailable)"
        }
    }

    pub fn is_user_switched(&self) -> bool {
        self.user_pool.is_some()
    }

    pub fn can_execute(&self, program: &Path) -> io::Result<bool> {
        if self.is_user_switched() { is_world_readable(program) } else { Ok(true) }
    }

    pub fn open_grants(&self, installation: &Installation, protected_paths: &ProtectedPaths) -> io::Result<Vec<Grant>> {
        if self.landlock_abi.is_none() {
            return Ok(Vec::new());
        }
        landlock::open_grants(select_granted_paths(installation, protected_paths)?)
    }

    pub fn lease_user(&self) -> io::Result<Option<Box<dyn UserLease>>> {
        self.user_pool.as_ref().map(UserPool::lease_user).transpose()
    }

    pub fn spawn(
        &self,
        command: &Command,
        policy: SandboxPolicy,
        descriptors: Vec<OwnedFd>,
    ) -> io::Result<ProcessHandle<'_>> {
        let user_id = policy.scratch.user_id();
        if let Some(terminal) = policy.terminal.filter(|_| user_id.is_some()) {
            std::os::unix::fs::fchown(&terminal.slave, user_id, user_id)?;
        }
        let mut isolation_config = IsolationConfig {
            ruleset: self.create_ruleset(policy)?,
            user_id,
            has_parent_death_signal: !policy.can_fork,
            can_read_memory_map: command.reads_memory_map,
            ..IsolationConfig::default()
        };
        if let Some(filters) = &self.filters {
            isolation_config.has_listener = filters.has_listener;
            (isolation_config.allowlist, isolation_config.restriction_filter) = if policy.can_fork {
                (Some(filters.compiler_allowlist.clone()), filters.compiler_restriction.clone())
            } else {
                (Some(filters.solution_allowlist.clone()), Some(filters.solution_restriction.clone()))
            };
        }
        let (child, listener) = isolation_config.spawn(command, SpawnOptions::from_policy(policy, descriptors))?;
        Ok(ProcessHandle::new(child.id(), Parent::Grader(child, listener), policy, self.landlock_abi == Some(1)))
    }

    /// A server has dropped the capability to change its children's user ids.
    pub fn supports_fork_server(&self) -> bool {
        !self.is_user_switched()
    }

    pub fn fork<'a>(
        &self,
        servers: &'a ForkServers,
        command: &Command,
        policy: SandboxPolicy,
        mut descriptors: Vec<OwnedFd>,
    ) -> io::Result<ProcessHandle<'a>> {
        descriptors.push(File::open(policy.scratch.working_directory())?.into());
        descriptors.extend(self.create_ruleset(policy)?);
        // On an error the server is dropped, which also kills its child.
        let server = servers.acquire_server(command, self.filters.as_ref())?;
        let pid = server.fork_child(&descriptors, policy.terminal.is_some())?;
        for (resource, limit) in compute_limits(policy.can_fork, policy.max_data_mib) {
            rustix::process::prlimit(Pid::from_raw(pid as i32), resource, limit)?;
        }
        Ok(ProcessHandle::new(pid, Parent::Server(server, servers), policy, self.landlock_abi == Some(1)))
    }

    pub fn has_new_oom_kill(&self) -> bool {
        self.initial_oom_kill_count
            .zip(count_oom_kills())
            .is_some_and(|(initial_count, current_count)| current_count > initial_count)
    }

    fn create_ruleset(&self, policy: SandboxPolicy) -> io::Result<Option<OwnedFd>> {
        self.landlock_abi.map(|_| landlock::create_ruleset(policy)).transpose()
    }
}
