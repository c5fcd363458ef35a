//! Predicting whether the sandbox denies an access to a path.
//!
//! The kernel enforces the rules. This only decides what is reported, so a race with the process can change a report
//! but never an access.

use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{Access, AtFlags, CWD, Mode, OFlags, ResolveFlags};

use super::users::run_with_filesystem_user;
use crate::sandbox::grants::{Grant, GrantKind};
use crate::sandbox::policy::SandboxPolicy;
use crate::sandbox::refusal::Refusal;

/// Runtimes and libraries read these implicitly, and ignore a failure.
const PROBED_DIRECTORIES: &[&str] = &[
    "/proc",
    "/sys",
    "/dev",
    "/etc",
    "/run",
    "/var/run",
    "/var/cache",
    "/var/lib",
    "/usr/share/fonts",
    "/usr/share/ssl",
];
/// Node looks for it in every ancestor of a module.
const PROBED_FILE_NAME: &str = "package.json";

#[derive(Debug)]
pub struct FileAccess {
    scratch_root: PathBuf,
    grants: Arc<[Grant]>,
    readable_paths: Vec<PathBuf>,
    /// Set where file modes decide instead of Landlock.
    pub user_id: Option<u32>,
}

pub fn is_probed_by_runtimes(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // The dynamic loader tries each directory of a search path in turn.
    let is_shared_library = name.starts_with("lib") && (name.ends_with(".so") || name.contains(".so."));
    is_shared_library
        || name == PROBED_FILE_NAME
        || PROBED_DIRECTORIES.iter().any(|directory| path.starts_with(directory))
}

/// `path` with the symlinks in its parent resolved. `None` if the parent does not exist.
fn resolve_parent(path: &Path) -> Option<PathBuf> {
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

impl FileAccess {
    pub fn new(policy: SandboxPolicy) -> Self {
        Self {
            scratch_root: policy.scratch.root().to_owned(),
            grants: Arc::clone(&policy.grants.entries),
            readable_paths: policy.readable_paths.to_vec(),
            user_id: policy.scratch.user_id(),
        }
    }

    fn is_granted(&self, path: &Path) -> bool {
        path.starts_with(&self.scratch_root)
            || self.readable_paths.iter().any(|directory| path.starts_with(directory))
            || self
                .grants
                .iter()
                .any(|grant| path.starts_with(&grant.path) && (grant.kind != GrantKind::List || path.is_dir()))
    }

    fn is_allowed_by_mode(&self, path: &Path, mode: Access) -> bool {
        // Without `EACCESS`, the check would use root's real id.
        let check_access = || rustix::fs::accessat(CWD, path, mode, AtFlags::EACCESS).is_ok();
        self.user_id.is_some() && run_with_filesystem_user(self.user_id, check_access)
    }

    /// `path` is absolute. Reading a path that does not exist fails without the sandbox too, and is no refusal.
    pub fn find_read_refusal(&self, path: &Path, may_contain_symlinks: bool) -> Option<Refusal> {
        let is_normalized = !path.components().any(|component| component == std::path::Component::ParentDir);
        // Most calls end here, without a system call.
        if is_normalized && (is_probed_by_runtimes(path) || (!may_contain_symlinks && self.is_granted(path))) {
            return None;
        }
        let path = path.canonicalize().ok()?;
        let is_allowed =
            self.is_granted(&path) || is_probed_by_runtimes(&path) || self.is_allowed_by_mode(&path, Access::READ_OK);
        (!is_allowed).then_some(Refusal::Read(path))
    }

    /// `path` is absolute. `must_exist` is false for a call that can create it.
    pub fn find_write_refusal(&self, path: &Path, must_exist: bool) -> Option<Refusal> {
        // `/dev/stdout` and the like would resolve to the grader's own descriptors.
        let is_device = path.starts_with("/dev") && !path.starts_with("/dev/shm");
        if is_device || path.starts_with("/proc") {
            return None;
        }
        let (path, is_existing_path) = match path.canonicalize() {
            Ok(path) => (path, true),
            Err(_) if must_exist => return None,
            Err(_) => (resolve_parent(path)?, false),
        };
        let checked_path = if is_existing_path { &path } else { path.parent()? };
        let is_allowed =
            path.starts_with(&self.scratch_root) || self.is_allowed_by_mode(checked_path, Access::WRITE_OK);
        (!is_allowed).then_some(Refusal::Write(path))
    }

    /// Renames on the process's behalf. `None` unless both paths are inside the scratch directory.
    pub fn rename_in_scratch(&self, source: &Path, target: &Path) -> Option<io::Result<()>> {
        let ((source_parent, source_name), (target_parent, target_name)) =
            (self.open_parent_in_scratch(source)?, self.open_parent_in_scratch(target)?);
        Some(rustix::fs::renameat(source_parent, source_name, target_parent, target_name).map_err(io::Error::from))
    }

    /// The kernel resolves the parent beneath the scratch directory, so replacing a component cannot lead outside it.
    fn open_parent_in_scratch<'p>(&self, path: &'p Path) -> Option<(OwnedFd, &'p OsStr)> {
        let parent = Path::new(".").join(path.parent()?.canonicalize().ok()?.strip_prefix(&self.scratch_root).ok()?);
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let root = rustix::fs::open(&self.scratch_root, flags, Mode::empty()).ok()?;
        let parent =
            rustix::fs::openat2(root, parent, flags, Mode::empty(), ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS);
        Some((parent.ok()?, path.file_name()?))
    }
}
