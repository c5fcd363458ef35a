//! The directory that keeps builds between runs.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

/// The persistent build cache. Only the grader writes to it.
#[derive(Debug)]
pub struct Cache {
    directory: Option<PathBuf>,
}

impl Cache {
    pub fn new() -> Self {
        Self { directory: create_cache_directory() }
    }

    /// `None` if no cache directory is writable, in which case builds last for one run.
    pub fn get_directory(&self) -> Option<&Path> {
        self.directory.as_deref()
    }
}

fn create_cache_directory() -> Option<PathBuf> {
    let root = match std::env::var_os("KATA_CACHE").filter(|value| !value.is_empty()) {
        Some(value) => PathBuf::from(value),
        None => etcetera::choose_base_strategy().ok()?.cache_dir().join("kata"),
    };
    let directory = root.join("builds");
    DirBuilder::new().recursive(true).mode(0o700).create(&directory).ok()?;
    rustix::fs::access(&directory, rustix::fs::Access::WRITE_OK).ok()?;
    directory.canonicalize().ok()
}
