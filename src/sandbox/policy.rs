//! What one process may use.

use std::path::PathBuf;

use super::grants::Grants;
use super::scratch::ScratchDirectory;
use super::terminal::Terminal;

#[derive(Debug, Clone, Copy)]
pub struct SandboxPolicy<'a> {
    pub grants: &'a Grants,
    /// Directories created by the grader that the process may also read and execute, such as its own build.
    #[cfg_attr(any(not(target_os = "linux"), feature = "posix-backend"), expect(dead_code, reason = "not enforced"))]
    pub readable_paths: &'a [PathBuf],
    pub scratch: &'a ScratchDirectory,
    /// Compilers start other programs; solutions may not.
    pub can_fork: bool,
    /// `RLIMIT_DATA`. The exact memory limit is enforced by polling the process's usage.
    pub max_data_mib: u64,
    /// The terminal that is descriptor 0. It becomes the controlling terminal, and may be reopened by path.
    pub terminal: Option<&'a Terminal>,
}
