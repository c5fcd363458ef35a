//! Which paths a language's processes may read.
#![cfg_attr(any(not(target_os = "linux"), feature = "posix-backend"), expect(dead_code, reason = "not enforced"))]

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Paths that any program needs. The rest of `/proc` exposes other processes, and the rest of `/etc` can hold
/// passwords.
const SYSTEM_PATHS: &[&str] = &[
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/usr/share/locale",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/ssl/openssl.cnf",
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
];

/// What student code must not read.
#[derive(Debug, Clone, Default)]
pub struct ProtectedPaths {
    /// Denied entirely: case files, submissions, reports and builds.
    pub secret_paths: Vec<PathBuf>,
    /// Denied, except for an installation inside them, such as a course's virtual environment.
    pub course_paths: Vec<PathBuf>,
}

impl ProtectedPaths {
    /// Follows symlinks, so that paths can be compared. A path that does not exist yet is resolved by its ancestors.
    pub(super) fn resolve_symlinks(mut self, workspace: &Path) -> Self {
        self.secret_paths.push(workspace.to_owned());
        self.course_paths.push(std::env::temp_dir());
        let resolve_path = |path: &PathBuf| {
            let path = std::path::absolute(path).ok()?;
            path.ancestors().find_map(|ancestor| {
                let suffix = path.strip_prefix(ancestor).ok()?;
                Some(ancestor.canonicalize().ok()?.components().chain(suffix.components()).collect())
            })
        };
        let resolve_paths = |paths: &[PathBuf]| {
            paths.iter().filter_map(resolve_path).collect::<BTreeSet<PathBuf>>().into_iter().collect()
        };
        Self { secret_paths: resolve_paths(&self.secret_paths), course_paths: resolve_paths(&self.course_paths) }
    }
}

/// Where a language is installed.
#[derive(Debug, Clone, Default)]
pub struct Installation {
    /// Files and directories to read and execute.
    pub readable_paths: Vec<PathBuf>,
    /// Like `readable_paths`, and listed in search of modules, so listing is allowed even around a protected directory.
    pub search_paths: Vec<PathBuf>,
    /// Environment variables that solutions need, such as `LD_LIBRARY_PATH`. Compilers do not get them.
    pub runtime_env: Vec<(&'static str, OsString)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum GrantKind {
    Read,
    List,
    ReadWrite,
}

#[derive(Debug)]
pub struct Grant {
    pub path: PathBuf,
    pub descriptor: OwnedFd,
    pub kind: GrantKind,
    pub is_directory: bool,
}

/// An installation, opened once for all its processes.
#[derive(Debug, Clone, Default)]
pub struct Grants {
    /// Empty unless Landlock is in use.
    pub(super) entries: Arc<[Grant]>,
    pub(super) runtime_env: Vec<(&'static str, OsString)>,
}

/// The canonical paths to grant for `installation`, leaving out whatever in it is protected.
pub fn select_granted_paths(
    installation: &Installation,
    protected_paths: &ProtectedPaths,
) -> io::Result<Vec<(PathBuf, GrantKind)>> {
    let canonicalize_paths =
        |paths: &[PathBuf]| paths.iter().filter_map(|path| path.canonicalize().ok()).collect::<BTreeSet<_>>();
    let system_paths = canonicalize_paths(&SYSTEM_PATHS.iter().map(PathBuf::from).collect::<Vec<_>>());
    let search_paths = canonicalize_paths(&installation.search_paths);
    let mut selected_paths = vec![(PathBuf::from("/dev/null"), GrantKind::ReadWrite)];
    for root in &(&system_paths | &search_paths) | &canonicalize_paths(&installation.readable_paths) {
        let is_secret = protected_paths.secret_paths.iter().any(|secret_path| root.starts_with(secret_path));
        // Every rule costs time at each process start.
        let is_redundant = selected_paths.iter().any(|(path, kind)| *kind == GrantKind::Read && root.starts_with(path));
        if is_secret || is_redundant || (protected_paths.course_paths.contains(&root) && !system_paths.contains(&root))
        {
            continue;
        }
        let candidates = protected_paths.secret_paths.iter().chain(&protected_paths.course_paths).map(PathBuf::as_path);
        let denied_paths: Vec<_> = candidates.filter(|path| path.starts_with(&root) && *path != root).collect();
        if search_paths.contains(&root) && !denied_paths.is_empty() {
            selected_paths.push((root.clone(), GrantKind::List));
        }
        select_allowed_paths(&root, &denied_paths, &mut selected_paths)?;
    }
    Ok(selected_paths)
}

/// Landlock has no deny rules, so a directory that contains a `denied_paths` path is granted child by child.
fn select_allowed_paths(
    path: &Path,
    denied_paths: &[&Path],
    selected_paths: &mut Vec<(PathBuf, GrantKind)>,
) -> io::Result<()> {
    if !denied_paths.iter().any(|denied_path| denied_path.starts_with(path)) {
        selected_paths.push((path.to_owned(), GrantKind::Read));
    } else if !denied_paths.contains(&path) {
        let entries = match path.read_dir() {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(()),
            entries => entries?,
        };
        for entry in entries {
            let child = entry?.path();
            if !child.is_symlink() {
                select_allowed_paths(&child, denied_paths, selected_paths)?;
            }
        }
    }
    Ok(())
}
