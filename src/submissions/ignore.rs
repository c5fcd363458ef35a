//! What operating systems, editors and build tools leave among students' files.
//!
//! A name that a student could also choose, such as `target` or `build`, is ignored only on further evidence.

use super::item::Item;

const BACKUP_SUFFIXES: [&str; 6] = ["~", ".bak", ".orig", ".old", ".save", ".swp"];
/// Build directories, and the suffixes of the project files that put them beside themselves.
const BUILD_DIRECTORIES: [(&[&str], &[&str]); 4] = [
    (&["target"], &["Cargo.toml", "pom.xml"]),
    (&["build"], &["build.gradle", "build.gradle.kts", "build.xml", "setup.py", "pyproject.toml", "tsconfig.json"]),
    (&["dist", "out"], &["tsconfig.json"]),
    (&["x64", "x86", "Debug", "Release"], &[".sln", ".vcxproj"]),
];

/// Dot files and operating systems' metadata.
pub fn is_system_file(name: &str) -> bool {
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with(":Zone.Identifier")
        || matches!(name, "__MACOSX" | "Thumbs.db" | "desktop.ini")
}

fn is_readme(item: &Item) -> bool {
    let name = item.name.to_lowercase();
    !item.is_directory && matches!(name.strip_prefix("readme"), Some("" | ".md" | ".txt" | ".rst" | ".markdown"))
}

fn is_generated_directory(item: &Item) -> bool {
    let name = item.name.as_str();
    item.is_directory
        && (matches!(name, "__pycache__" | "node_modules" | "site-packages" | "CMakeFiles" | "nbproject")
            || name.starts_with("cmake-build-")
            || name.ends_with(".dSYM")
            || name.ends_with(".egg-info"))
}

/// Whether `item` is neither a student nor a part of a solution, wherever it is.
pub fn is_always_ignored(item: &Item) -> bool {
    is_system_file(&item.name) || is_readme(item) || is_generated_directory(item)
}

/// Removes what is no part of a solution from the `children` of one directory of a submission.
pub fn remove_ignored(children: Vec<Item>) -> Vec<Item> {
    let is_ignored = |item: &Item| {
        is_always_ignored(item)
            || is_virtual_environment_part(item, &children)
            || is_build_directory(item, &children)
            || is_editor_copy(item, &children)
    };
    children.iter().filter(|item| !is_ignored(item)).cloned().collect()
}

/// Only the environment's own entries: beginners also save their work in its directory.
fn is_virtual_environment_part(item: &Item, siblings: &[Item]) -> bool {
    let is_part = |name: &str| {
        matches!(
            name,
            "pyvenv.cfg" | "cachedir.tag" | "bin" | "scripts" | "lib" | "lib64" | "include" | "share" | "etc"
        )
    };
    is_part(&item.name.to_lowercase()) && siblings.iter().any(|sibling| sibling.name == "pyvenv.cfg")
}

fn is_build_directory(item: &Item, siblings: &[Item]) -> bool {
    let has_project_file =
        |suffixes: &[&str]| siblings.iter().any(|sibling| suffixes.iter().any(|suffix| sibling.name.ends_with(suffix)));
    let name = item.name.as_str();
    item.is_directory
        && (BUILD_DIRECTORIES.iter().any(|(names, suffixes)| names.contains(&name) && has_project_file(suffixes))
            || name == "target"
                && ["CACHEDIR.TAG", "debug", "release", "classes"].iter().any(|child| item.has_child(child))
            || name == "venv"
                && !item.has_child("pyvenv.cfg")
                && ["bin", "Scripts", "lib", "Lib"].iter().any(|child| item.has_child(child))
            || item.has_child("CMakeCache.txt") && !item.has_child("CMakeLists.txt"))
}

/// A backup or temporary copy whose original is present. Without the original, the copy may be all the work there is.
pub fn is_editor_copy(item: &Item, siblings: &[Item]) -> bool {
    let name = item.name.as_str();
    if let Some(extension) = name.strip_prefix("tempCodeRunnerFile") {
        return siblings.iter().any(|sibling| sibling.name != name && sibling.name.ends_with(extension));
    }
    let original = BACKUP_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).map(str::to_owned);
    let original = original
        .or_else(|| Some(name.strip_prefix('#')?.strip_suffix('#')?.to_owned()))
        .or_else(|| name.split_once("-checkpoint.").map(|(stem, extension)| format!("{stem}.{extension}")));
    !item.is_directory && original.is_some_and(|original| siblings.iter().any(|sibling| sibling.name == original))
}
