//! The grader's services that a language uses to prepare a solution.

use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::cache::Cache;
use super::compile_server::CompileServers;
use super::launch::LoadError;
use super::probe::{Toolchain, ToolchainError};
use crate::sandbox::{ForkServers, Grants, Sandbox};

pub(super) type BuildResult = Result<PathBuf, LoadError>;

/// A toolchain that is ready for use.
#[derive(Debug)]
pub struct InstalledToolchain {
    pub toolchain: Toolchain,
    pub grants: Grants,
    pub fork_servers: ForkServers,
    pub(super) compile_servers: CompileServers,
    /// The paths of the installation that existed when it was found.
    existing_paths: Vec<PathBuf>,
    support_directory: Mutex<Option<PathBuf>>,
    /// This run's builds, by cache key.
    pub(super) builds: Mutex<HashMap<String, Arc<OnceLock<BuildResult>>>>,
    pub(super) self_test_result: OnceLock<Result<(), LoadError>>,
}

#[derive(Debug, Clone, Copy)]
pub struct BuildTools<'a> {
    pub installed_toolchain: &'a InstalledToolchain,
    pub sandbox: &'a Arc<Sandbox>,
    pub cache: &'a Cache,
    /// The normalized names of the functions that the run's katas call, so that one build can serve them all.
    pub function_names: &'a [String],
}

impl InstalledToolchain {
    pub(super) fn from_toolchain(toolchain: Toolchain, sandbox: &Sandbox) -> Result<Self, ToolchainError> {
        let Toolchain { program, installation, .. } = &toolchain;
        let convert_error = |error| ToolchainError::from_io(program, error);
        if !sandbox.can_execute(program).map_err(convert_error)? {
            return Err(ToolchainError::NotExecutable { program: program.clone() });
        }
        let paths = [program].into_iter().chain(&installation.readable_paths).chain(&installation.search_paths);
        Ok(Self {
            grants: sandbox.open_grants(installation).map_err(convert_error)?,
            existing_paths: paths.filter(|path| path.exists()).cloned().collect(),
            toolchain,
            fork_servers: ForkServers::default(),
            compile_servers: CompileServers::default(),
            support_directory: Mutex::default(),
            builds: Mutex::default(),
            self_test_result: OnceLock::new(),
        })
    }
}

impl<'a> BuildTools<'a> {
    pub fn get_toolchain(&self) -> &'a Toolchain {
        &self.installed_toolchain.toolchain
    }

    /// For a compiler or a process that failed: a part of the toolchain that has been removed during the run.
    pub fn find_toolchain_fault(&self) -> Option<ToolchainError> {
        let path = self.installed_toolchain.existing_paths.iter().find(|path| !path.exists())?;
        Some(ToolchainError::PathRemoved { path: path.clone() })
    }

    /// Writes the language's worker, as names and texts, once in a run, and returns its directory.
    pub fn write_support_files(&self, files: &[(&str, &str)]) -> io::Result<PathBuf> {
        let mut support_directory = self.installed_toolchain.support_directory.lock().unwrap();
        if let Some(directory) = &*support_directory {
            return Ok(directory.clone());
        }
        let directory = tempfile::Builder::new().prefix("support-").tempdir_in(self.sandbox.workspace())?;
        for (name, text) in files {
            fs::write(directory.path().join(name), text)?;
        }
        make_world_readable(directory.path())?;
        Ok(support_directory.insert(directory.keep()).clone())
    }
}

/// Lets any user read and execute what is in `directory`. The parent's permissions restrict access.
pub(super) fn make_world_readable(directory: &Path) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(directory) {
        let entry = entry?;
        if !entry.path_is_symlink() {
            fs::set_permissions(entry.path(), Permissions::from_mode(0o755))?;
        }
    }
    Ok(())
}
