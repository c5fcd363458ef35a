//! The portable steps between fork and exec.
#![expect(unsafe_code, reason = "a process can only be confined from inside, before it runs anything")]

use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Child;
use std::time::Duration;

use rustix::process::{Resource, Rlimit};

use super::command::Command;
use super::limits::compute_limits;
use super::policy::SandboxPolicy;

const MAX_EXEC_ATTEMPTS: usize = 200;

#[derive(Debug)]
pub struct SpawnOptions<'a> {
    pub working_directory: &'a Path,
    /// They become descriptors 0, 1, 2, ….
    pub descriptors: Vec<OwnedFd>,
    pub limits: Vec<(Resource, Rlimit)>,
    /// Whether the process leads a new session, and not just a new process group.
    pub is_session_leader: bool,
    /// Whether descriptor 0 becomes that session's controlling terminal.
    pub has_terminal: bool,
}

impl<'a> SpawnOptions<'a> {
    pub fn from_policy(policy: SandboxPolicy<'a>, descriptors: Vec<OwnedFd>) -> Self {
        Self {
            working_directory: policy.scratch.working_directory(),
            descriptors,
            limits: compute_limits(policy.can_fork, policy.max_data_mib),
            // File modes do not keep another user from the teacher's terminal, through `/dev/tty`.
            is_session_leader: policy.terminal.is_some() || policy.scratch.user_id().is_some(),
            has_terminal: policy.terminal.is_some(),
        }
    }
}

/// Starts `command` as the leader of a process group. The child calls `apply_isolation` before it moves its descriptors.
///
/// # Safety
/// `apply_isolation` runs between fork and exec, so it must not allocate or take a lock.
pub unsafe fn spawn_child(
    command: &Command,
    options: SpawnOptions,
    mut apply_isolation: impl FnMut() -> io::Result<()> + Send + Sync + 'static,
) -> io::Result<Child> {
    let SpawnOptions { working_directory: directory, descriptors, limits, is_session_leader, has_terminal } = options;
    // Numbers above all the targets cannot be overwritten while the descriptors are moved.
    let descriptor_count = descriptors.len() as RawFd;
    let duplicates =
        descriptors.into_iter().map(|descriptor| rustix::io::fcntl_dupfd_cloexec(descriptor, descriptor_count));
    let descriptors = duplicates.collect::<Result<Vec<_>, _>>()?;
    let mut std_command = std::process::Command::new(&command.program);
    std_command.args(&command.args).current_dir(directory).env_clear();
    std_command.envs([("HOME", directory), ("TMPDIR", directory)]);
    std_command.envs([("LANG", "C.UTF-8"), ("TZ", "UTC"), ("PATH", "/usr/bin:/bin")]);
    std_command.envs(command.env.iter().cloned());
    let prepare_child = move || {
        if is_session_leader {
            rustix::process::setsid()?;
        } else {
            rustix::process::setpgid(None, None)?;
        }
        if has_terminal {
            rustix::process::ioctl_tiocsctty(&descriptors[0])?;
        }
        // SAFETY: restoring the default action installs no handler.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_DFL) };
        // `apply_isolation` may open a descriptor, for which the process's own limit could leave no number.
        apply_isolation()?;
        limits.iter().try_for_each(|(resource, limit)| rustix::process::setrlimit(*resource, *limit))?;
        move_descriptors(&descriptors)
    };
    // SAFETY: `prepare_child` makes system calls only, and the caller guarantees the same for `apply_isolation`.
    unsafe { std_command.pre_exec(prepare_child) };
    // A program that was just written is busy while another thread's child, not yet at its exec, holds it open.
    for _ in 1..MAX_EXEC_ATTEMPTS {
        match std_command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(Duration::from_millis(5))
            }
            result => return result,
        }
    }
    std_command.spawn()
}

/// Moves `descriptors` to 0, 1, 2, …, and has exec close all others, which the teacher's shell may have left open.
fn move_descriptors(descriptors: &[OwnedFd]) -> io::Result<()> {
    for (target_descriptor, descriptor) in descriptors.iter().enumerate() {
        // SAFETY: nothing else runs in this process before exec, so no owner of the old number uses it again.
        if unsafe { libc::dup2(descriptor.as_raw_fd(), target_descriptor as RawFd) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    let first_unused_descriptor = descriptors.len() as RawFd;
    #[cfg(all(target_os = "linux", not(feature = "posix-backend")))]
    {
        let flags = libc::CLOSE_RANGE_CLOEXEC;
        // SAFETY: the call only sets a flag on descriptors. It needs Linux 5.11.
        if unsafe { libc::syscall(libc::SYS_close_range, first_unused_descriptor, u32::MAX, flags) } == 0 {
            return Ok(());
        }
    }
    for descriptor in first_unused_descriptor..4096 {
        // SAFETY: the call only sets a flag on a descriptor.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    Ok(())
}
