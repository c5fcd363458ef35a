//! Observing a child process without `/proc`.

use std::cell::Cell;
use std::io;
use std::marker::PhantomData;
use std::os::fd::BorrowedFd;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::process::{Pid, WaitId, WaitIdOptions};

use crate::sandbox::refusal::Refusal;
use crate::sandbox::terminal::Terminal;
use crate::sandbox::usage::Usage;

/// POSIX does not expose a process's state, so one whose CPU time is unchanged for this long counts as blocked.
const BLOCKED_THRESHOLD: Duration = Duration::from_millis(50);
/// In CPU time, since memory does not grow without it and each sample starts a process.
const MEMORY_SAMPLE_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub struct ProcessHandle<'a> {
    child: Child,
    peak_memory_mib: u64,
    /// The CPU time at the last run of `ps`.
    memory_sample_cpu_time: Duration,
    /// The latest CPU time, and when it was first seen.
    last_cpu_sample: Cell<(Duration, Instant)>,
    /// The Linux backend borrows a fork server for this lifetime.
    lifetime: PhantomData<&'a ()>,
}

impl ProcessHandle<'_> {
    pub fn new(child: Child) -> Self {
        let last_cpu_sample = Cell::new((Duration::ZERO, Instant::now()));
        Self {
            child,
            peak_memory_mib: 0,
            memory_sample_cpu_time: Duration::ZERO,
            last_cpu_sample,
            lifetime: PhantomData,
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn read_usage(&mut self) -> io::Result<Usage> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let has_exited = rustix::process::waitid(WaitId::Pid(Pid::from_child(&self.child)), options)?.is_some();
        let usage = sample_usage(self.pid());
        self.peak_memory_mib = self.peak_memory_mib.max(usage.peak_memory_mib);
        if !cfg!(target_vendor = "apple") && usage.cpu_time > self.memory_sample_cpu_time + MEMORY_SAMPLE_INTERVAL {
            self.memory_sample_cpu_time = usage.cpu_time;
            self.peak_memory_mib = self.peak_memory_mib.max(query_resident_mib(self.pid())?);
        }
        Ok(Usage { has_exited, peak_memory_mib: self.peak_memory_mib, ..usage })
    }

    pub fn is_busy(&self) -> io::Result<bool> {
        let cpu_time = sample_usage(self.pid()).cpu_time;
        if cpu_time != self.last_cpu_sample.get().0 {
            self.last_cpu_sample.set((cpu_time, Instant::now()));
        }
        Ok(self.last_cpu_sample.get().1.elapsed() < BLOCKED_THRESHOLD)
    }

    pub fn is_blocked_on(&self, _: &Terminal) -> io::Result<bool> {
        Ok(!self.is_busy()?)
    }

    pub fn measure_unlinked_bytes(&self) -> io::Result<u64> {
        Ok(0)
    }

    pub fn notification_descriptor(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    pub fn handle_notification(&mut self) -> io::Result<Option<Refusal>> {
        Ok(None)
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait()
    }
}

/// POSIX has no call for another process's memory, but every Unix has `ps`. Zero once the process has exited.
fn query_resident_mib(pid: u32) -> io::Result<u64> {
    let output = Command::new("/bin/ps").args(["-o", "rss=", "-p", &pid.to_string()]).output();
    let output = output.map_err(|error| io::Error::new(error.kind(), format!("/bin/ps: {error}")))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().parse::<u64>().unwrap_or(0) >> 10)
}

#[cfg(not(target_vendor = "apple"))]
fn sample_usage(pid: u32) -> Usage {
    Usage { cpu_time: crate::sandbox::usage::read_cpu_time(pid), ..Usage::default() }
}

/// macOS lacks `clock_getcpuclockid`. All values are zero once the process has exited.
#[cfg(target_vendor = "apple")]
#[expect(unsafe_code, deprecated, reason = "only libc exposes these calls")]
fn sample_usage(pid: u32) -> Usage {
    let mut timebase = libc::mach_timebase_info { numer: 1, denom: 1 };
    // SAFETY: zero is valid for every field, and both calls write only to the locals that they are given.
    let task = unsafe {
        let mut task: libc::proc_taskinfo = std::mem::zeroed();
        let size = size_of_val(&task) as libc::c_int;
        libc::proc_pidinfo(pid as libc::c_int, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size);
        libc::mach_timebase_info(&mut timebase);
        task
    };
    let ticks = task.pti_total_user + task.pti_total_system;
    Usage {
        cpu_time: Duration::from_nanos(ticks * u64::from(timebase.numer) / u64::from(timebase.denom)),
        peak_memory_mib: task.pti_resident_size >> 20,
        thread_count: task.pti_threadnum as u64,
        has_exited: false,
    }
}
