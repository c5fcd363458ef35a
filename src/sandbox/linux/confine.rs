//! The Linux steps between fork and exec.
#![expect(unsafe_code, reason = "a process can only be confined from inside, before it runs anything")]

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Child;

use rustix::fs::{Mode, OFlags};
use rustix::process::Signal;
use rustix::thread::CapabilitySet;
use seccompiler::BpfProgram;

use super::descriptors::{receive_last_descriptor, send_descriptors};
use super::filters::set_own_pid;
use super::listener::{self, Listener};
use super::users::switch_user;
use crate::sandbox::command::Command;
use crate::sandbox::spawn::{SpawnOptions, spawn_child};

/// Everything is prepared before the fork, because the child of a threaded process may not allocate.
#[derive(Debug, Default)]
pub struct IsolationConfig {
    pub ruleset: Option<OwnedFd>,
    pub restriction_filter: Option<BpfProgram>,
    /// Whether `restriction_filter` reports to a listener.
    pub has_listener: bool,
    /// `None` turns the sandbox off.
    pub allowlist: Option<BpfProgram>,
    pub user_id: Option<u32>,
    /// The kernel kills the process when the thread that started it exits.
    pub has_parent_death_signal: bool,
    /// Whether `ruleset` also gets a rule for the process's own `/proc/self/maps`.
    pub can_read_memory_map: bool,
}

impl IsolationConfig {
    pub fn spawn(mut self, command: &Command, options: SpawnOptions) -> io::Result<(Child, Option<Listener>)> {
        let sockets = (self.has_listener && self.restriction_filter.is_some()).then(UnixStream::pair).transpose()?;
        let (receiver, sender) = sockets.unzip();
        // SAFETY: `enforce` makes system calls only.
        let mut child = unsafe { spawn_child(command, options, move || self.apply_isolation(sender.as_ref())) }?;
        // Each attempt at exec has sent a listener.
        match receiver.map(receive_last_descriptor).transpose() {
            Ok(descriptor) => Ok((child, descriptor.map(Listener::new))),
            Err(error) => {
                let _ = child.kill();
                let _ = child.wait();
                Err(error)
            }
        }
    }

    fn apply_isolation(&mut self, listener_socket: Option<&UnixStream>) -> io::Result<()> {
        // Addresses, and the hashes that runtimes derive from them, are then the same in every run. A container may
        // refuse this.
        // SAFETY: the call takes no pointers.
        unsafe { libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong) };
        if let Some(user_id) = self.user_id {
            switch_user(user_id)?;
        }
        if self.has_parent_death_signal {
            rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        }
        let Some(allowlist) = &self.allowlist else { return Ok(()) };
        rustix::thread::set_no_new_privs(true)?;
        // Root can still enter directories, such as another user's that holds the toolchain. Landlock still applies.
        let mut capabilities = rustix::thread::capabilities(None)?;
        if capabilities.effective.contains(CapabilitySet::SETPCAP) {
            // Root's exec would try to regain the rest of this set, which makes the kernel randomize addresses again.
            let dropped_bits = (0..u64::BITS).map(|index| CapabilitySet::from_bits_retain(1 << index));
            let _ = dropped_bits
                .filter(|capability| *capability != CapabilitySet::DAC_READ_SEARCH)
                .try_for_each(rustix::thread::remove_capability_from_bounding_set);
        }
        capabilities.permitted &= CapabilitySet::DAC_READ_SEARCH;
        (capabilities.effective, capabilities.inheritable) = (capabilities.permitted, CapabilitySet::empty());
        rustix::thread::set_capabilities(None, capabilities)?;
        if let Some(ruleset) = &self.ruleset {
            if self.can_read_memory_map {
                allow_own_memory_map(ruleset)?;
            }
            // SAFETY: the call takes a descriptor that is open, and no pointers.
            if unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } < 0 {
                return Err(io::Error::last_os_error());
            }
        }
        let apply_filter =
            |filter: &BpfProgram| seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error());
        match (&mut self.restriction_filter, listener_socket) {
            // The allowlist comes last, as it denies `sendmsg`.
            (Some(filter), Some(socket)) => send_descriptors(socket, 0, &[listener::install_filter(filter)?.as_fd()])?,
            (Some(filter), None) => {
                set_own_pid(filter, std::process::id());
                apply_filter(filter)?;
            }
            (None, _) => {}
        }
        apply_filter(allowlist)
    }
}

/// The file exists only after the fork, and the landlock crate may allocate, so this makes the system call itself.
fn allow_own_memory_map(ruleset: &OwnedFd) -> io::Result<()> {
    const PATH_BENEATH_RULE: libc::c_int = 1;
    #[repr(C, packed)]
    struct PathBeneathRule {
        allowed_access: u64,
        descriptor: libc::c_int,
    }
    let file = rustix::fs::open(c"/proc/self/maps", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let rule = PathBeneathRule { allowed_access: landlock::AccessFs::ReadFile as u64, descriptor: file.as_raw_fd() };
    // SAFETY: `rule` has the layout of the kernel's `landlock_path_beneath_attr`, and both descriptors are open.
    let result =
        unsafe { libc::syscall(libc::SYS_landlock_add_rule, ruleset.as_raw_fd(), PATH_BENEATH_RULE, &rule, 0) };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
