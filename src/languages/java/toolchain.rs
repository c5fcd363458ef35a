//! Locating a JDK.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::languages::probe::{Toolchain, ToolchainError, require_version, run_probe};
use crate::sandbox::Installation;

pub fn inspect_toolchain(program: &Path) -> Result<Toolchain, ToolchainError> {
    let settings = run_probe(program, &["-J-XshowSettings:properties", "-J-version"])?.stderr;
    let get_property = |name: &'static str| {
        let value = settings.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "));
        value.ok_or_else(|| ToolchainError::from_missing_output(program, name))
    };
    let (java_home, version) = (PathBuf::from(get_property("java.home")?), get_property("java.version")?);
    require_version(program, "Java", version, &[11])?;
    // Distributions keep a JDK's settings in /etc, behind symlinks. Those for remote management can hold passwords.
    let entries = ["conf", "lib"].into_iter().flat_map(|directory| WalkDir::new(java_home.join(directory))).flatten();
    let symlinks = entries.filter(DirEntry::path_is_symlink).map(DirEntry::into_path);
    let symlinks = symlinks.filter(|path| !path.starts_with(java_home.join("conf/management")));
    // conda installs a JDK in `lib/jvm`, and the libraries that it links to in `lib`.
    let library_directory = java_home.parent().filter(|parent| parent.ends_with("lib")).map(Path::to_owned);
    let jdk_paths = ["bin", "lib", "conf", "release"].map(|name| java_home.join(name));
    let readable_paths = jdk_paths.into_iter().chain(symlinks).chain(library_directory).collect();
    Ok(Toolchain {
        program: java_home.join("bin/javac"),
        version: format!("Java {version}"),
        installation: Installation { readable_paths, ..Installation::default() },
        self_test: None,
    })
}
