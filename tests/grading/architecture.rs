//! The dependencies between modules are those that docs/architecture.md states.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::common::get_repository_path;

/// Each source file of the library by its path in `src`, without its tests.
fn read_sources() -> BTreeMap<PathBuf, String> {
    let root = get_repository_path("src");
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| {
        path.extension().is_some_and(|extension| extension == "rs") && !path.to_string_lossy().ends_with("tests.rs")
    });
    let read_source = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let code = text
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        (path.strip_prefix(&root).unwrap().to_owned(), code.collect::<Vec<_>>().join("\n"))
    };
    paths.map(read_source).collect()
}

#[test]
fn module_imports_follow_the_documented_layer_order() {
    let markdown = fs::read_to_string(get_repository_path("docs/architecture.md")).unwrap();
    let modules: Vec<_> = markdown.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let get_layer_index = |name: &str| {
        modules.iter().position(|module| *module == name).unwrap_or_else(|| panic!("`{name}` is not in the table"))
    };
    let import_pattern = Regex::new(r"[^$]\bcrate::([a-z_]+)").unwrap();
    for (path, code) in
        read_sources().iter().filter(|(path, _)| !path.ends_with("lib.rs") && !path.ends_with("main.rs"))
    {
        let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap();
        for captures in import_pattern.captures_iter(code).filter(|_| !path.starts_with("languages/rust/worker")) {
            assert!(
                get_layer_index(&captures[1]) <= get_layer_index(module),
                "{} uses `{}`",
                path.display(),
                &captures[1]
            );
        }
    }
}

#[test]
fn no_two_files_import_each_other() {
    let (sources, import_pattern) = (read_sources(), Regex::new(r"\bsuper::([a-z_]+)::").unwrap());
    let sibling_imports = sources.iter().filter(|(path, _)| !path.ends_with("mod.rs")).flat_map(|(path, code)| {
        import_pattern
            .captures_iter(code)
            .map(move |captures| (path.clone(), path.with_file_name(format!("{}.rs", &captures[1]))))
    });
    let imports: BTreeSet<_> = sibling_imports.collect();
    assert!(imports.len() > 100);
    let cycles: Vec<_> = imports
        .iter()
        .filter(|(importer, imported_path)| {
            importer < imported_path && imports.contains(&(imported_path.clone(), importer.clone()))
        })
        .collect();
    assert!(cycles.is_empty(), "{cycles:?}");
}

#[test]
fn model_and_compare_use_no_os_apis() {
    let os_api_pattern =
        Regex::new(r"std::(fs|io|os|process|env|thread|net)|libc|rustix|crate::(sandbox|execute|languages)").unwrap();
    for (path, code) in
        read_sources().iter().filter(|(path, _)| path.starts_with("model") || path.starts_with("compare"))
    {
        assert!(!os_api_pattern.is_match(code), "{}", path.display());
    }
}
