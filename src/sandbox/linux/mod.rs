//! The backend for Linux: Landlock or user ids for files, seccomp for system calls, and `/proc` for measurements.

mod blocking;
mod confine;
mod descriptors;
mod file_access;
mod filters;
mod fork_server;
mod handle;
mod isolation;
mod landlock;
mod listener;
mod monitor;
mod procfs;
mod syscalls;
mod users;

pub use descriptors::{create_input_file, create_pipe};
pub use fork_server::ForkServers;
pub use handle::ProcessHandle;
pub use isolation::Isolation;
