//! System calls, grouped by how the sandbox treats them.

use libc::*;

/// They act only on the caller, on descriptors that it holds, or on paths that Landlock checks.
#[rustfmt::skip]
pub const ALLOWED_CALLS: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_preadv2,
    SYS_pwritev2, SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_ftruncate, SYS_fsync,
    SYS_fdatasync, arch::SENDFILE, SYS_copy_file_range, SYS_statfs, SYS_fstatfs,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getdents64,
    SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask,
    SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_brk, SYS_membarrier,
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_getcpu,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_signalfd4, SYS_restart_syscall, SYS_setitimer, SYS_getitimer, SYS_nanosleep,
    SYS_clock_nanosleep, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime, SYS_timer_getoverrun, SYS_timer_delete,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_times, SYS_getrusage, SYS_sysinfo, SYS_uname,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime, SYS_eventfd2, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_ppoll, SYS_pselect6, SYS_getrandom, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid,
    SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups, SYS_getresuid, SYS_getresgid, SYS_getpgid, SYS_getsid,
    SYS_getpriority, SYS_capget, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_execve, SYS_recvfrom, SYS_recvmsg,
    SYS_shutdown, SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_seccomp, SYS_landlock_restrict_self,
    // The filter for solutions narrows these.
    SYS_kill, SYS_tgkill, SYS_setpgid,
];

/// They report success and do nothing. Landlock does not check modes, owners, times or attributes, and seccomp cannot
/// see paths. A lock on a shared file would be a channel between students, and one process cannot contend with itself.
#[rustfmt::skip]
pub const IGNORED_CALLS: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
    SYS_flock, arch::FADVISE, SYS_sync, SYS_syncfs, SYS_setsockopt,
    // .NET cannot start a thread if this fails.
    SYS_sched_setaffinity,
];

/// Denied to solutions and reported by name. No runtime makes them by itself.
pub const REPORTED_CALLS: &[(c_long, &str)] = &[
    (SYS_shmget, "shmget"),
    (SYS_semget, "semget"),
    (SYS_msgget, "msgget"),
    (SYS_mq_open, "mq_open"),
    (SYS_mknodat, "mknodat"),
    (SYS_ptrace, "ptrace"),
    (SYS_inotify_add_watch, "inotify_add_watch"),
];

/// Denied to solutions, which leaves a stream socket with no way to reach a peer.
pub const SOCKET_ADDRESS_CALLS: &[c_long] = &[SYS_connect, SYS_bind, SYS_listen];

/// The indexes of the directory descriptor, if any, and of the path among a system call's arguments.
pub type PathArgument = (Option<usize>, usize);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PathOperation {
    Open {
        flags_index: usize,
    },
    /// Creates or truncates the path.
    Create,
    Remove,
    Link {
        source: PathArgument,
    },
    Rename {
        source: PathArgument,
    },
}

/// The calls that open or modify a path, each with the argument that names its target.
pub fn list_path_calls() -> impl Iterator<Item = (c_long, PathOperation, PathArgument)> {
    let calls = [
        (SYS_openat, PathOperation::Open { flags_index: 2 }, (Some(0), 1)),
        (SYS_mkdirat, PathOperation::Create, (Some(0), 1)),
        (SYS_symlinkat, PathOperation::Create, (Some(1), 2)),
        (SYS_truncate, PathOperation::Create, (None, 0)),
        (SYS_unlinkat, PathOperation::Remove, (Some(0), 1)),
        (SYS_linkat, PathOperation::Link { source: (Some(0), 1) }, (Some(2), 3)),
        (SYS_renameat2, PathOperation::Rename { source: (Some(0), 1) }, (Some(2), 3)),
    ];
    calls.into_iter().chain(arch::PATH_CALLS.iter().copied())
}

#[cfg(target_arch = "x86_64")]
pub mod arch {
    use libc::*;

    use super::{PathArgument, PathOperation};

    pub const SENDFILE: c_long = SYS_sendfile;
    pub const FADVISE: c_long = SYS_fadvise64;
    #[rustfmt::skip]
    pub const ALLOWED_CALLS: &[c_long] = &[
        SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_pipe, SYS_dup2, SYS_poll, SYS_select,
        SYS_epoll_create, SYS_epoll_wait, SYS_pause, SYS_alarm, SYS_time, SYS_arch_prctl, SYS_getrlimit, SYS_getpgrp,
    ];
    pub const IGNORED_CALLS: &[c_long] = &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
    pub const FORK_CALLS: &[c_long] = &[SYS_fork, SYS_vfork];
    pub const POLL_CALLS: &[c_long] = &[SYS_ppoll, SYS_poll];
    pub const SELECT_CALLS: &[c_long] = &[SYS_pselect6, SYS_select];
    pub const EPOLL_WAIT_CALLS: &[c_long] = &[SYS_epoll_pwait, SYS_epoll_wait];
    pub const PATH_CALLS: &[(c_long, PathOperation, PathArgument)] = &[
        (SYS_open, PathOperation::Open { flags_index: 1 }, (None, 0)),
        (SYS_creat, PathOperation::Create, (None, 0)),
        (SYS_mkdir, PathOperation::Create, (None, 0)),
        (SYS_symlink, PathOperation::Create, (None, 1)),
        (SYS_unlink, PathOperation::Remove, (None, 0)),
        (SYS_rmdir, PathOperation::Remove, (None, 0)),
        (SYS_link, PathOperation::Link { source: (None, 0) }, (None, 1)),
        (SYS_rename, PathOperation::Rename { source: (None, 0) }, (None, 1)),
        (SYS_renameat, PathOperation::Rename { source: (Some(0), 1) }, (Some(2), 3)),
    ];
}

/// The generic table of aarch64 and riscv64. The numbers are those that the libc crate does not name there.
#[cfg(not(target_arch = "x86_64"))]
pub mod arch {
    use libc::*;

    use super::{PathArgument, PathOperation};

    const RENAMEAT: c_long = 38;
    pub const SENDFILE: c_long = 71;
    pub const FADVISE: c_long = 223;
    pub const ALLOWED_CALLS: &[c_long] = &[];
    pub const IGNORED_CALLS: &[c_long] = &[];
    pub const FORK_CALLS: &[c_long] = &[];
    pub const POLL_CALLS: &[c_long] = &[SYS_ppoll];
    pub const SELECT_CALLS: &[c_long] = &[SYS_pselect6];
    pub const EPOLL_WAIT_CALLS: &[c_long] = &[SYS_epoll_pwait];
    pub const PATH_CALLS: &[(c_long, PathOperation, PathArgument)] =
        &[(RENAMEAT, PathOperation::Rename { source: (Some(0), 1) }, (Some(2), 3))];
}
