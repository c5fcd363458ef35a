//! Starting untrusted processes so that they reach nothing but their own files.
//!
//! The grader is the parent of every process, or of the fork server that is. Whatever depends on the operating system
//! is in `backend`, which is `linux` or `posix`; both export the same items.

mod cleanup;
mod command;
mod error;
mod fault;
mod grants;
mod launcher;
mod limits;
mod policy;
mod process;
mod refusal;
mod scratch;
mod spawn;
mod terminal;
#[cfg(all(test, target_os = "linux", not(feature = "posix-backend")))]
mod terminal_tests;
mod usage;

#[cfg_attr(all(target_os = "linux", not(feature = "posix-backend")), path = "linux/mod.rs")]
#[cfg_attr(any(not(target_os = "linux"), feature = "posix-backend"), path = "posix/mod.rs")]
mod backend;

pub use backend::{ForkServers, create_input_file, create_pipe};
pub use command::Command;
pub use grants::{Grants, Installation, ProtectedPaths};
pub use launcher::Sandbox;
pub use limits::{MAX_SCRATCH_MIB, PIPE_CAPACITY_BYTES, find_memory_fault};
pub use policy::SandboxPolicy;
pub use process::Process;
pub use refusal::Refusal;
pub use scratch::ScratchDirectory;
pub use terminal::Terminal;
pub use usage::{IS_PEAK_MEMORY_SAMPLED, has_coarse_cpu_clock};
