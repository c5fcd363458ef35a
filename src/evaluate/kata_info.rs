//! What the results record about each kata.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::discovery::read_helper_directory;
use crate::error::{Result, WithPath};
use crate::languages;
use crate::results::KataInfo;
use crate::suite::Suite;

pub fn describe_katas(suites: &[&Suite]) -> Result<Vec<KataInfo>> {
    let mut directory_hashes = HashMap::new();
    let describe_kata = |suite: &&Suite| {
        let helper_paths = suite.list_helper_files().map(|file| &file.path);
        let source_paths = helper_paths.filter(|path| languages::find_by_path(&path.to_string_lossy()).is_some());
        let mut hash = None::<Sha256>;
        for directory in source_paths.map(|path| path.with_file_name(".")).collect::<BTreeSet<_>>() {
            if !directory_hashes.contains_key(&directory) {
                directory_hashes.insert(directory.clone(), hash_directory(&directory)?);
            }
            hash.get_or_insert_default().update(directory_hashes[&directory]);
        }
        Ok(KataInfo {
            name: suite.name.clone(),
            title: suite.title.clone(),
            description: suite.description.clone(),
            sha256: suite.sha256.clone(),
            helper_directories_sha256: hash.map(|hash| hex::encode(hash.finalize())),
        })
    };
    suites.iter().map(describe_kata).collect()
}

/// Covers every readable file, since a helper may compute a file's name.
fn hash_directory(directory: &Path) -> Result<[u8; 32]> {
    let mut files = read_helper_directory(directory).with_path(directory)?;
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let mut hash = Sha256::new();
    files.iter().for_each(|file| file.update_hash(&mut hash));
    Ok(hash.finalize().into())
}
