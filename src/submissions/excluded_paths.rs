//! The teacher's files, which no link in a submission may bring in.

use std::collections::HashSet;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

#[derive(Debug, Default)]
pub struct ExcludedPaths {
    roots: Vec<PathBuf>,
    /// Device and inode numbers, listed only once a submission turns out to contain a hard link.
    inodes: OnceLock<HashSet<(u64, u64)>>,
}

impl ExcludedPaths {
    /// Covers `paths` and everything below them. A path that does not exist has nothing to protect.
    pub fn new(paths: &[PathBuf]) -> Self {
        Self { roots: paths.iter().filter_map(|path| path.canonicalize().ok()).collect(), inodes: OnceLock::new() }
    }

    pub(super) fn is_root(&self, canonical_path: &Path) -> bool {
        self.roots.iter().any(|root| root == canonical_path)
    }

    pub(super) fn is_hard_link_to_excluded(&self, metadata: &Metadata) -> bool {
        let get_inode = |metadata: &Metadata| (metadata.dev(), metadata.ino());
        let list_inodes = || {
            let entries = self.roots.iter().flat_map(|root| walkdir::WalkDir::new(root).follow_links(true)).flatten();
            entries.filter_map(|entry| entry.metadata().ok()).map(|metadata| get_inode(&metadata)).collect()
        };
        metadata.nlink() > 1 && self.inodes.get_or_init(list_inodes).contains(&get_inode(metadata))
    }
}
