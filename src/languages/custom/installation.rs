//! The files that an installed program needs.

use std::path::{Path, PathBuf};

/// A launcher script needs a shell and the usual utilities.
const LAUNCHER_PATHS: [&str; 3] = ["/bin", "/usr/bin", "/etc/alternatives"];

/// For `<prefix>/bin/<program>`, the whole prefix, both before and after following links. A home directory is no
/// installation, and nor is the root.
pub fn list_installation_paths(program: &Path) -> Vec<PathBuf> {
    let home_directory = std::env::home_dir().unwrap_or_default();
    let is_private = |prefix: &Path| home_directory.starts_with(prefix) || prefix == home_directory.join(".local");
    let find_prefix = |path: PathBuf| {
        let prefix = path.parent().filter(|directory| directory.ends_with("bin")).and_then(Path::parent);
        prefix.filter(|prefix| !is_private(prefix)).map_or_else(|| path.clone(), Path::to_owned)
    };
    let paths = [program.to_owned()].into_iter().chain(program.canonicalize());
    paths.map(find_prefix).chain(LAUNCHER_PATHS.map(PathBuf::from)).collect()
}
