//! Resource limits: those set for child processes, and those that the grader inherited.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::fault::ResourceFault;

/// The maximum total size of the files that a solution may write.
pub const MAX_SCRATCH_MIB: u64 = 64;
/// One read of this size empties a pipe from `create_pipe`.
pub const PIPE_CAPACITY_BYTES: usize = 64 << 10;
pub const MAX_DESCRIPTORS: u64 = 256;
pub const MAX_COMPILER_FILE_MIB: u64 = 512;
const MAX_COMPILER_CPU_SECONDS: u64 = 60;
const STACK_MIB: u64 = 8;
/// The maximum that macOS accepts, and enough for several hundred concurrent processes.
const GRADER_DESCRIPTOR_LIMIT: u64 = 10_240;

pub fn get_hard_limit(resource: Resource) -> u64 {
    getrlimit(resource).maximum.unwrap_or(u64::MAX)
}

/// The limits of a process. They do not depend on the grader's soft limits, but cannot exceed its hard limits.
pub fn compute_limits(can_fork: bool, max_data_mib: u64) -> Vec<(Resource, Rlimit)> {
    let clamp_limit = |resource, soft_value: u64, hard_value: u64| {
        let hard_limit = get_hard_limit(resource);
        (resource, Rlimit { current: Some(soft_value.min(hard_limit)), maximum: Some(hard_value.min(hard_limit)) })
    };
    let create_fixed_limit = |resource, value| clamp_limit(resource, value, value);
    let data_bytes = max_data_mib << 20;
    // A solution may raise its stack limit as in a plain run. The stack's pages count toward its memory limit.
    let mut limits =
        vec![create_fixed_limit(Resource::Core, 0), clamp_limit(Resource::Stack, STACK_MIB << 20, u64::MAX)];
    // macOS rejects a data limit below the address space that the forked grader already has.
    if !cfg!(target_vendor = "apple") {
        limits.push(create_fixed_limit(Resource::Data, data_bytes));
    }
    limits.extend(if can_fork {
        [
            create_fixed_limit(Resource::Fsize, MAX_COMPILER_FILE_MIB << 20),
            clamp_limit(Resource::Cpu, MAX_COMPILER_CPU_SECONDS, MAX_COMPILER_CPU_SECONDS + 1),
        ]
    } else {
        [
            create_fixed_limit(Resource::Fsize, (MAX_SCRATCH_MIB + 1) << 20),
            create_fixed_limit(Resource::Nofile, MAX_DESCRIPTORS),
        ]
    });
    limits
}

/// Raises the grader's soft descriptor limit, and turns its own `SIGXFSZ` into an I/O error.
pub fn prepare_grader_limits() {
    let limit = getrlimit(Resource::Nofile);
    let target_limit = GRADER_DESCRIPTOR_LIMIT.min(limit.maximum.unwrap_or(u64::MAX));
    if limit.current.is_some_and(|current_limit| current_limit < target_limit) {
        // If this fails, a later EMFILE is reported as the grader's fault.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(target_limit), ..limit });
    }
    if getrlimit(Resource::Fsize).current.is_some() {
        // SAFETY: ignoring a signal installs no handler.
        #[expect(unsafe_code)]
        unsafe {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN)
        };
    }
}

/// For a process that ran out of memory: whether the grader's own limits left it less than `required_mib`.
pub fn find_memory_fault(required_mib: u64) -> Option<ResourceFault> {
    let limits = [getrlimit(Resource::Data).maximum, getrlimit(Resource::As).current];
    let limit_mib = limits.into_iter().flatten().min()? >> 20;
    (limit_mib < required_mib).then_some(ResourceFault::LowMemoryLimit { limit_mib, required_mib })
}
