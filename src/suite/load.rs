//! Finding and loading a course's case files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::defaults::KataDefaults;
use super::definition::Suite;
use super::read::read_suite;
use crate::error::{Error, Result, WithPath};

#[derive(Debug, Clone)]
pub struct CaseFile {
    pub path: PathBuf,
    pub defaults: Option<Arc<KataDefaults>>,
}

/// The case files at `path`, a directory or one file, by kata name. `Course::list_case_files` adds their defaults.
pub fn find_case_files(path: &Path) -> Result<BTreeMap<String, CaseFile>> {
    let get_kata_name = |file: &Path| file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    if !path.exists() {
        return Err(Error::CasesNotFound { path: path.to_owned() });
    }
    if !path.is_dir() {
        return Ok(BTreeMap::from([(get_kata_name(path), CaseFile { path: path.to_owned(), defaults: None })]));
    }
    let mut files = BTreeMap::new();
    for entry in path.read_dir().with_path(path)? {
        let file = entry.with_path(path)?.path();
        let is_yaml = file
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("yaml") || extension.eq_ignore_ascii_case("yml"));
        if is_yaml
            && !get_kata_name(&file).starts_with('.')
            && let Some(duplicate_file) =
                files.insert(get_kata_name(&file), CaseFile { path: file.clone(), defaults: None })
        {
            return Err(Error::DuplicateKata { paths: [duplicate_file.path, file] });
        }
    }
    if files.is_empty() {
        return Err(Error::NoCaseFiles { path: path.to_owned() });
    }
    Ok(files)
}

/// Reads every file, returning the valid suites and the errors of the others.
pub fn try_load_suites(files: &BTreeMap<String, CaseFile>) -> (Vec<Suite>, Vec<String>) {
    let (mut suites, mut problems) = (Vec::new(), Vec::new());
    for (name, file) in files {
        match read_suite(name, &file.path, file.defaults.as_deref()) {
            Ok(suite) => suites.push(suite),
            // A problem in the defaults is found in every file.
            Err(mut file_problems) => {
                file_problems.retain(|problem| !problems.contains(problem));
                problems.extend(file_problems);
            }
        }
    }
    (suites, problems)
}

/// Reads every file, and returns an error if any is invalid.
pub fn load_suites(files: &BTreeMap<String, CaseFile>) -> Result<Vec<Suite>> {
    let (suites, problems) = try_load_suites(files);
    if problems.is_empty() { Ok(suites) } else { Err(Error::CaseFiles(problems)) }
}

/// Keeps the files of the suites named, or all if none is.
pub fn select_case_files(
    mut files: BTreeMap<String, CaseFile>,
    names: &[String],
) -> Result<BTreeMap<String, CaseFile>> {
    if let Some(unknown_name) = names.iter().find(|name| !files.contains_key(*name)) {
        let suggestion = crate::text::suggest_name(unknown_name, files.keys().map(String::as_str));
        return Err(Error::UnknownKata { name: unknown_name.clone(), suggestion });
    }
    files.retain(|name, _| names.is_empty() || names.contains(name));
    Ok(files)
}
