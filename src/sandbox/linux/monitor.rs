//! Handles the system calls that a process's seccomp filter reports.
//!
//! A call is continued only based on its register arguments, or where Landlock or file modes still check it.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustix::process::Resource;

use super::descriptors::create_fixed_size_file;
use super::file_access::{FileAccess, is_probed_by_runtimes};
use super::listener::{Notification, Response};
use super::procfs::{ProcessDirectory, ignore_access_errors};
use super::syscalls::{self, PathArgument, PathOperation, list_path_calls};
use super::users::run_with_filesystem_user;
use crate::sandbox::limits::{MAX_DESCRIPTORS, get_hard_limit};
use crate::sandbox::policy::SandboxPolicy;
use crate::sandbox::refusal::Refusal;
use crate::sandbox::scratch::FileActivity;

/// Where `sem_open` creates its files, which Python's `ThreadPool` and `multiprocessing.Lock` need.
const SEMAPHORE_PREFIX: &[u8] = b"/dev/shm/sem.";

type MonitorDecision = (Response, Option<Refusal>);

#[derive(Debug)]
pub struct Monitor {
    process: ProcessDirectory,
    file_access: FileAccess,
    activity: Arc<FileActivity>,
    /// Landlock ABI 1 denies every rename between directories.
    should_emulate_rename: bool,
    /// The machine's descriptor limit, if it is below [`MAX_DESCRIPTORS`].
    reduced_descriptor_limit: Option<u64>,
    max_data_mib: u64,
}

impl Monitor {
    pub fn new(pid: u32, policy: SandboxPolicy, should_emulate_rename: bool) -> Self {
        policy.scratch.activity.is_monitored.store(!policy.can_fork, Relaxed);
        Self {
            process: ProcessDirectory { pid },
            file_access: FileAccess::new(policy),
            activity: Arc::clone(&policy.scratch.activity),
            should_emulate_rename,
            max_data_mib: policy.max_data_mib,
            reduced_descriptor_limit: Some(get_hard_limit(Resource::Nofile)).filter(|limit| *limit < MAX_DESCRIPTORS),
        }
    }

    pub fn decide_response(&self, notification: &Notification) -> io::Result<MonitorDecision> {
        let Notification { syscall_number: call, arguments, .. } = *notification;
        if let Some((_, operation, target)) = list_path_calls().find(|(call_number, ..)| *call_number == call) {
            return self.decide_path_response(notification, operation, target);
        }
        let pid = self.process.pid as i32;
        let refusal = match call {
            // The kernel enforces the limit.
            libc::SYS_mmap => {
                return Ok((
                    Response::Continue,
                    (arguments[1] >> 20 > self.max_data_mib).then_some(Refusal::Allocation),
                ));
            }
            // The process is alone in its group.
            libc::SYS_kill | libc::SYS_tgkill if [pid, -pid, 0].contains(&(arguments[0] as i32)) => {
                return Ok((Response::Continue, None));
            }
            libc::SYS_kill | libc::SYS_tgkill => Some(Refusal::OtherProcess),
            libc::SYS_connect if self.is_name_service_connect(notification)? => None,
            _ if call == libc::SYS_socket || syscalls::SOCKET_ADDRESS_CALLS.contains(&call) => Some(Refusal::Socket),
            _ if call == libc::SYS_clone || syscalls::arch::FORK_CALLS.contains(&call) => Some(Refusal::StartProcess),
            _ => syscalls::REPORTED_CALLS
                .iter()
                .find(|(call_number, _)| *call_number == call)
                .map(|(_, name)| Refusal::SystemCall(name)),
        };
        Ok((Response::Fail(libc::EPERM), refusal))
    }

    /// Whether a `connect` is glibc asking nscd, sssd or systemd about a user.
    fn is_name_service_connect(&self, notification: &Notification) -> io::Result<bool> {
        let bytes = self.read_memory(notification.arguments[1], size_of::<libc::sockaddr_un>())?;
        let path = bytes.strip_prefix(&(libc::AF_UNIX as u16).to_ne_bytes()).and_then(parse_c_path);
        // If the address cannot be read, no denial is reported.
        Ok(bytes.is_empty() || path.is_some_and(is_probed_by_runtimes))
    }

    fn decide_path_response(
        &self,
        notification: &Notification,
        operation: PathOperation,
        target: PathArgument,
    ) -> io::Result<MonitorDecision> {
        let flags = match operation {
            PathOperation::Open { flags_index } => notification.arguments[flags_index] as libc::c_int,
            PathOperation::Remove => libc::O_WRONLY,
            _ => libc::O_WRONLY | libc::O_CREAT,
        };
        let is_write = flags & (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) != 0;
        self.record_activity(operation, flags, is_write)?;
        let Some(path) = self.read_path(notification, target)? else { return Ok((Response::Continue, None)) };
        if path.as_os_str().as_bytes().starts_with(SEMAPHORE_PREFIX) {
            return Ok((emulate_semaphore_call(operation, flags)?, None));
        }
        let source = match operation {
            PathOperation::Link { source } | PathOperation::Rename { source } => {
                self.read_path(notification, source)?
            }
            _ => None,
        };
        let has_rename_flags =
            notification.syscall_number == libc::SYS_renameat2 && notification.arguments[4] as u32 != 0;
        if self.should_emulate_rename
            && matches!(operation, PathOperation::Rename { .. })
            && !has_rename_flags
            && let Some(result) = source.as_ref().and_then(|source| self.file_access.rename_in_scratch(source, &path))
        {
            let errno = result.err().map(|error| error.raw_os_error().unwrap_or(libc::EIO));
            return Ok((errno.map_or(Response::Succeed, Response::Fail), None));
        }
        let is_existing_directory = operation == PathOperation::Create && path.is_dir();
        let refusal = if flags & libc::O_PATH != 0 || is_existing_directory {
            None
        } else if self.is_other_process_path(&path) {
            Some(Refusal::OtherProcess)
        } else if is_write {
            let source_refusal = source.and_then(|source| self.file_access.find_write_refusal(&source, true));
            source_refusal.or_else(|| self.file_access.find_write_refusal(&path, flags & libc::O_CREAT == 0))
        } else {
            // A scratch directory starts without symlinks.
            self.file_access.find_read_refusal(&path, self.activity.has_written.load(Relaxed))
        };
        Ok((Response::Continue, refusal))
    }

    /// Whether `path` is in the `/proc` directory of another process, which no runtime reads implicitly.
    fn is_other_process_path(&self, path: &Path) -> bool {
        let pid = path.strip_prefix("/proc").ok().and_then(|rest| rest.iter().next()?.to_str()?.parse::<u32>().ok());
        pid.is_some_and(|pid| !self.process.join_path(format_args!("task/{pid}")).exists())
    }

    fn record_activity(&self, operation: PathOperation, flags: libc::c_int, is_write: bool) -> io::Result<()> {
        let is_unlink = operation == PathOperation::Remove || flags & libc::O_TMPFILE == libc::O_TMPFILE;
        self.activity.has_written.fetch_or(is_write, Relaxed);
        self.activity.has_unlinked.fetch_or(is_unlink, Relaxed);
        if let Some(limit) = self.reduced_descriptor_limit {
            let descriptors = run_with_filesystem_user(self.file_access.user_id, || self.process.list_entries("fd"))?;
            self.activity.has_exhausted_descriptors.fetch_or(descriptors.len() as u64 >= limit, Relaxed);
        }
        Ok(())
    }

    fn read_memory(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        run_with_filesystem_user(self.file_access.user_id, || self.process.read_memory(address, length))
    }

    /// The absolute path that a call's arguments name, if it can be read.
    fn read_path(
        &self,
        notification: &Notification,
        (directory_index, path_index): PathArgument,
    ) -> io::Result<Option<PathBuf>> {
        let bytes = self.read_memory(notification.arguments[path_index], libc::PATH_MAX as usize)?;
        let Some(path) = parse_c_path(&bytes) else { return Ok(None) };
        let directory_link =
            match directory_index.map_or(libc::AT_FDCWD, |index| notification.arguments[index] as libc::c_int) {
                _ if path.is_absolute() => return Ok(Some(path.to_owned())),
                libc::AT_FDCWD => self.process.join_path("cwd"),
                descriptor => self.process.join_path(format_args!("fd/{descriptor}")),
            };
        let directory =
            ignore_access_errors(run_with_filesystem_user(self.file_access.user_id, || fs::read_link(directory_link)))?;
        Ok(directory.map(|directory| directory.join(path)))
    }
}

fn parse_c_path(bytes: &[u8]) -> Option<&Path> {
    Some(Path::new(OsStr::from_bytes(&bytes[..memchr::memchr(0, bytes)?])))
}

/// Backs each new semaphore with a private file, since a name in `/dev/shm` would be a channel between students.
fn emulate_semaphore_call(operation: PathOperation, flags: libc::c_int) -> io::Result<Response> {
    Ok(match operation {
        PathOperation::Open { .. } if flags & libc::O_CREAT != 0 => {
            Response::ReturnDescriptor(create_fixed_size_file(size_of::<libc::sem_t>() as u64)?)
        }
        PathOperation::Link { .. } | PathOperation::Remove => Response::Succeed,
        _ => Response::Fail(libc::ENOENT),
    })
}
