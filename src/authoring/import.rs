//! What the importers share: collecting katas and warnings, and writing case files that are known to load.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use super::case_writer::serialize_strings;
use super::yaml_writer::Mapping;
use crate::error::{AuthoringError, Error, Result, WithPath};
use crate::suite::{MAX_FILE_MIB, Problem, Suite, parse_suite};
use crate::text::format_count;

/// The katas that an importer made, before they are written.
#[derive(Debug)]
pub struct Conversion {
    input_path: PathBuf,
    /// What the importer looks for, for the error when it finds none.
    input_description: &'static str,
    katas: Vec<ConvertedKata>,
    /// Every kata's `support`, by path in the support directory.
    support_files: BTreeMap<String, Vec<u8>>,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
struct ConvertedKata {
    name: String,
    text: String,
    case_count: usize,
}

impl Conversion {
    pub fn new(input_path: &Path, input_description: &'static str) -> Self {
        Self {
            input_path: input_path.to_owned(),
            input_description,
            katas: Vec::new(),
            support_files: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }

    pub fn record_skipped_case(&mut self, name: &str, reason: impl Display) {
        self.warnings.push(format!("skipped `{name}`: {reason}"));
    }

    /// Applies to the katas that are added afterwards.
    pub fn set_support_files(&mut self, files: BTreeMap<String, Vec<u8>>) {
        self.support_files = files;
    }

    /// The path of a support file, relative to the case files. The directory is named after the input.
    fn get_support_path(&self, path: &str) -> String {
        format!("{}/{path}", self.input_path.file_stem().unwrap_or_default().to_string_lossy())
    }

    /// Adds the kata with those of the named `cases` that load, and records the others as skipped.
    pub fn add_valid_cases(&mut self, name: String, header: Mapping, cases: Vec<(String, Mapping)>) {
        let mut valid_cases = Vec::new();
        for (case_name, case) in cases {
            let case = Mapping::default().with_text("name", &case_name).with_entries(case);
            match parse_case_file(Path::new(""), &header.clone().with_list("cases", [case.clone()]).format_yaml()) {
                Ok(_) => valid_cases.push(case),
                Err(problem) => self.record_skipped_case(&case_name, problem.message),
            }
        }
        self.add_kata(name, header, valid_cases);
    }

    /// Does nothing if there are no `cases`.
    pub fn add_kata(&mut self, name: String, header: Mapping, cases: Vec<Mapping>) {
        // Some file systems ignore letter case, and Python may define both `point` and `Point`.
        let is_used = |name: &String| self.katas.iter().any(|kata| kata.name.to_lowercase() == name.to_lowercase());
        let numbered_names = (2..).map(|number| format!("{name}_{number}"));
        let name = [name.clone()].into_iter().chain(numbered_names).find(|name| !is_used(name)).unwrap_or_default();
        if !cases.is_empty() {
            let case_count = cases.len();
            let support_names: BTreeSet<_> =
                self.support_files.keys().filter_map(|path| path.split('/').next()).collect();
            let support_paths: Vec<_> = support_names.into_iter().map(|name| self.get_support_path(name)).collect();
            let header = header.with_optional("support", serialize_strings(&support_paths));
            self.katas.push(ConvertedKata { name, text: header.with_list("cases", cases).format_yaml(), case_count });
        }
    }

    /// Writes every case file or none, and returns a line about each.
    pub fn write_files(&self, output_directory: &Path, can_overwrite: bool) -> Result<String> {
        if self.katas.is_empty() {
            let source = AuthoringError::NothingToImport(self.input_description);
            return Err(Error::Authoring { path: self.input_path.clone(), source });
        }
        let get_case_path = |kata: &ConvertedKata| format!("{}.yaml", kata.name);
        let support_files: Vec<_> = (self.support_files.iter())
            .map(|(path, bytes)| (self.get_support_path(path), &bytes[..], "support".to_owned()))
            .collect();
        let case_files = self
            .katas
            .iter()
            .map(|kata| (get_case_path(kata), kata.text.as_bytes(), format_count(kata.case_count, "case")));
        let files: Vec<_> = case_files.chain(support_files.iter().cloned()).collect();
        let mut paths = files.iter().map(|(path, ..)| output_directory.join(path));
        if let Some(path) = paths.find(|path| !can_overwrite && path.symlink_metadata().is_ok()) {
            return Err(Error::Authoring { path, source: AuthoringError::FileExists });
        }
        // A case file loads only beside its support files.
        let staging_directory = tempfile::tempdir().with_path(std::env::temp_dir())?;
        support_files
            .iter()
            .try_for_each(|(path, bytes, _)| write_file(&staging_directory.path().join(path), bytes))?;
        for kata in &self.katas {
            if let Err(problem) = parse_case_file(&staging_directory.path().join(get_case_path(kata)), &kata.text) {
                let snippet = problem.render_snippet(&output_directory.join(get_case_path(kata)), &kata.text);
                return Err(Error::Authoring {
                    path: self.input_path.clone(),
                    source: AuthoringError::InvalidOutput(snippet),
                });
            }
        }
        let write_output_file = |(path, bytes, description): &(String, &[u8], String)| {
            let path = output_directory.join(path);
            write_file(&path, bytes).map(|()| format!("{}: {description}\n", path.display()))
        };
        files.iter().map(write_output_file).collect()
    }
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, bytes)).with_path(path)
}

/// Reads `text` as if it were the case file at `path`, and returns its first problem if it has any.
pub fn parse_case_file(path: &Path, text: &str) -> Result<Suite, Problem> {
    if text.len() as u64 > MAX_FILE_MIB << 20 {
        return Err(Problem::new(
            0,
            format!("the case file's {} bytes exceed the limit of {MAX_FILE_MIB} MiB", text.len()),
        ));
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    parse_suite(&name, path, text, None).map(|(suite, _)| suite).map_err(|mut problems| problems.swap_remove(0))
}
