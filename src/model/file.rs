//! A file held in memory.

use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};

/// One file of a submission, or one that a case provides.
#[derive(Debug, Clone, PartialEq)]
pub struct File {
    /// Relative, with `/` as the separator and no `..`.
    pub path: String,
    pub bytes: Arc<[u8]>,
}

impl File {
    /// The last component of `path`.
    pub fn get_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// In lower case, and empty if there is none.
    pub fn get_extension(&self) -> String {
        self.get_name().rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
    }

    /// Adds the path and the bytes to `hasher`. `results.json` stores such hashes, so the encoding is fixed.
    pub fn update_hash(&self, hasher: &mut Sha256) {
        hasher.update(format!("{}\0{}\0", self.path, self.bytes.len()));
        hasher.update(&self.bytes);
    }

    /// Whether the two paths are equal, or one is a directory of the other.
    pub fn conflicts_with(&self, path: &str) -> bool {
        Path::new(path).starts_with(&self.path) || Path::new(&self.path).starts_with(path)
    }

    /// A copy whose path is relative to the directory of `main_path`. `None` if it conflicts with `main_path`.
    pub fn copy_beside(&self, main_path: &str) -> Option<Self> {
        let path = Path::new(main_path).with_file_name(&self.path).to_string_lossy().into_owned();
        Some(Self { path, bytes: Arc::clone(&self.bytes) }).filter(|file| !file.conflicts_with(main_path))
    }
}
