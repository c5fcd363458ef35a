//! Resource exhaustion on the grading machine.

/// Each makes a failed case `ungraded`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ResourceFault {
    #[error("the temporary directory's file system is full or nearly full; free some space, or set TMPDIR")]
    DiskFull,
    #[error("the grader's file size limit (`ulimit -f`) of {limit_bytes} bytes is too low")]
    LowFileSizeLimit { limit_bytes: u64 },
    #[error("the grader's file descriptor limit (`ulimit -n`) of {limit} is too low")]
    LowDescriptorLimit { limit: u64 },
    #[error("a process ran out of memory, but `ulimit` allows {limit_mib} MiB, below the required {required_mib} MiB")]
    LowMemoryLimit { limit_mib: u64, required_mib: u64 },
    #[error("the kernel's out-of-memory (OOM) killer terminated the process; lower --jobs")]
    OutOfMemoryKill,
}
