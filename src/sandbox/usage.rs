//! A sample of a process's resource usage.

use std::time::Duration;

/// What a process has used so far. A backend reports zero for what it cannot measure.
#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    pub cpu_time: Duration,
    pub peak_memory_mib: u64,
    pub thread_count: u64,
    pub has_exited: bool,
}

/// Whether [`Usage::peak_memory_mib`] comes from samples, which miss a quick allocation just before the process ends.
pub const IS_PEAK_MEMORY_SAMPLED: bool = cfg!(any(not(target_os = "linux"), feature = "posix-backend"));

/// The CPU time of all threads of process `pid`, or zero once the kernel has discarded it.
#[cfg(not(target_vendor = "apple"))]
#[expect(unsafe_code, reason = "rustix has no clock for another process")]
pub fn read_cpu_time(pid: u32) -> Duration {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: both calls write only to the locals that they are given.
    unsafe {
        if libc::clock_getcpuclockid(pid as libc::pid_t, &mut clock) == 0 {
            libc::clock_gettime(clock, &mut time);
        }
    }
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Whether CPU time advances in ticks, as under gVisor, which charges a process for ticks in which it did not run.
#[cfg(not(target_vendor = "apple"))]
pub fn has_coarse_cpu_clock() -> bool {
    static IS_COARSE: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        let samples: Vec<_> = (0..5).map(|_| read_cpu_time(std::process::id())).collect();
        samples.iter().all(|sample| sample.subsec_nanos() % 1_000_000 == 0)
    });
    *IS_COARSE
}

#[cfg(target_vendor = "apple")]
pub fn has_coarse_cpu_clock() -> bool {
    false
}
