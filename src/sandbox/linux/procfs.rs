//! Reading a process's state from `/proc`.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;

use crate::sandbox::usage::{Usage, read_cpu_time};

/// The directory of one process.
#[derive(Debug, Clone, Copy)]
pub struct ProcessDirectory {
    pub pid: u32,
}

/// `None` for an error that the process caused, by exiting or closing a descriptor, or that says the kernel does not
/// provide the entry. `EMFILE`, `ENFILE` and `ENOMEM` in the grader remain errors.
pub fn ignore_access_errors<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM)) => Err(error),
        Err(_) => Ok(None),
    }
}

/// The number of processes that the kernel's out-of-memory killer has killed since boot.
pub fn count_oom_kills() -> Option<u64> {
    fs::read_to_string("/proc/vmstat").ok()?.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

impl ProcessDirectory {
    pub fn join_path(self, name: impl std::fmt::Display) -> PathBuf {
        format!("/proc/{}/{name}", self.pid).into()
    }

    pub fn list_entries(self, name: &str) -> io::Result<Vec<PathBuf>> {
        let entries =
            fs::read_dir(self.join_path(name)).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        Ok(ignore_access_errors(entries)?.unwrap_or_default())
    }

    /// `status_file` is the process's `status`, which the caller keeps open between samples.
    pub fn read_usage(self, status_file: &File) -> io::Result<Usage> {
        let mut buffer = [0; 8192];
        let length = status_file.read_at(&mut buffer, 0)?;
        let get_field = |name: &str| {
            let rest = &buffer[memchr::memmem::find(&buffer[..length], name.as_bytes())? + name.len()..length];
            str::from_utf8(rest.trim_ascii_start().split(u8::is_ascii_whitespace).next()?).ok()
        };
        let get_number = |name| get_field(name).and_then(|digits| digits.parse::<u64>().ok()).unwrap_or(0);
        let thread_count = get_number("\nThreads:");
        Ok(Usage {
            cpu_time: read_cpu_time(self.pid),
            peak_memory_mib: get_number("\nVmHWM:").max(get_number("\nVmRSS:")) >> 10,
            thread_count,
            has_exited: get_field("\nState:") == Some("Z") && thread_count <= 1,
        })
    }

    /// Whether any thread is runnable or in an uninterruptible wait.
    pub fn has_running_thread(self) -> io::Result<bool> {
        for task in self.list_entries("task")? {
            // The state follows the name, which has at most 15 bytes.
            let mut buffer = [0; 64];
            let length =
                ignore_access_errors(File::open(task.join("stat")).and_then(|file| file.read_at(&mut buffer, 0)))?;
            let stat = &buffer[..length.unwrap_or(0)];
            if matches!(memchr::memrchr(b')', stat).and_then(|end| stat.get(end + 2)), Some(b'R' | b'D')) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn measure_unlinked_bytes(self) -> io::Result<u64> {
        let files =
            self.list_entries("fd")?.into_iter().filter_map(|descriptor_path| fs::metadata(descriptor_path).ok());
        Ok(files.filter(|metadata| metadata.is_file() && metadata.nlink() == 0).map(|metadata| metadata.size()).sum())
    }

    /// Up to `length` bytes at `address`: fewer at the end of a mapping, and none if the memory cannot be read.
    pub fn read_memory(self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let local_iovec = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        let remote_iovec = libc::iovec { iov_base: address as *mut libc::c_void, iov_len: length };
        // SAFETY: the kernel writes at most `length` bytes to `bytes`, and checks `remote_iovec` itself.
        #[expect(unsafe_code)]
        let status = unsafe { libc::process_vm_readv(self.pid as libc::pid_t, &local_iovec, 1, &remote_iovec, 1, 0) };
        if let byte_count @ 1.. = status {
            bytes.truncate(byte_count as usize);
            return Ok(bytes);
        }
        // Slower, but it needs only the file system ids of the process's user.
        let byte_count =
            ignore_access_errors(File::open(self.join_path("mem")).and_then(|file| file.read_at(&mut bytes, address)))?;
        bytes.truncate(byte_count.unwrap_or(0));
        Ok(bytes)
    }
}
