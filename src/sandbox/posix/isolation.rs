//! Starting processes without isolation.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use super::handle::ProcessHandle;
use crate::sandbox::cleanup::CleanupProcess;
use crate::sandbox::command::Command;
use crate::sandbox::error::SandboxError;
use crate::sandbox::grants::{Grant, Installation, ProtectedPaths};
use crate::sandbox::policy::SandboxPolicy;
use crate::sandbox::scratch::UserLease;
use crate::sandbox::spawn::{SpawnOptions, spawn_child};

/// Always empty: every process is spawned.
#[derive(Debug, Default)]
pub struct ForkServers(());

#[derive(Debug)]
pub struct Isolation;

impl Isolation {
    pub fn new(_: &ProtectedPaths, _: &CleanupProcess, is_enabled: bool) -> Result<Self, SandboxError> {
        if is_enabled { Err(SandboxError::UnsupportedPlatform) } else { Ok(Self) }
    }

    pub fn describe_isolation(&self) -> String {
        "resource limits only".to_owned()
    }

    pub fn is_user_switched(&self) -> bool {
        false
    }

    pub fn can_execute(&self, _: &Path) -> io::Result<bool> {
        Ok(true)
    }

    pub fn open_grants(&self, _: &Installation, _: &ProtectedPaths) -> io::Result<Vec<Grant>> {
        Ok(Vec::new())
    }

    pub fn lease_user(&self) -> io::Result<Option<Box<dyn UserLease>>> {
        Ok(None)
    }

    pub fn spawn(
        &self,
        command: &Command,
        policy: SandboxPolicy,
        descriptors: Vec<OwnedFd>,
    ) -> io::Result<ProcessHandle<'_>> {
        // SAFETY: the closure does nothing.
        #[expect(unsafe_code)]
        let child = unsafe { spawn_child(command, SpawnOptions::from_policy(policy, descriptors), || Ok(())) }?;
        Ok(ProcessHandle::new(child))
    }

    pub fn supports_fork_server(&self) -> bool {
        false
    }

    pub fn fork(
        &self,
        _: &ForkServers,
        _: &Command,
        _: SandboxPolicy,
        _: Vec<OwnedFd>,
    ) -> io::Result<ProcessHandle<'_>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn has_new_oom_kill(&self) -> bool {
        false
    }
}
