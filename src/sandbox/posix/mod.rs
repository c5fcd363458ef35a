//! The backend for any Unix: process groups and resource limits. It confines nothing.

mod descriptors;
mod handle;
mod isolation;

pub use descriptors::{create_input_file, create_pipe};
pub use handle::ProcessHandle;
pub use isolation::{ForkServers, Isolation};
