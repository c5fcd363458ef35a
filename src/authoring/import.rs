//! What the importers share: collecting katas and warnings, and writing case files that are known to load.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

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
        Self { input_path: input_path.to_owned(), input_description, katas: Vec::new(), warnings: Vec::new() }
    }

    pub fn record_skipped_case(&mut self, name: &str, reason: impl Display) {
        self.warnings.push(format!("skipped `{name}`: {reason}"));
    }

    /// Does nothing if there are no `cases`.
    pub fn add_kata(&mut self, name: String, header: Mapping, cases: Vec<Mapping>) {
        // Some file systems ignore letter case, and Python may define both `point` and `Point`.
        let is_used = |name: &String| self.katas.iter().any(|kata| kata.name.to_lowercase() == name.to_lowercase());
        let numbered_names = (2..).map(|number| format!("{name}_{number}"));
        let name = [name.clone()].into_iter().chain(numbered_names).find(|name| !is_used(name)).unwrap_or_default();
        if !cases.is_empty() {
            let case_count = cases.len();
            self.katas.push(ConvertedKata { name, text: header.with_list("cases", cases).format_yaml(), case_count });
        }
    }

    /// Writes every case file or none, and returns a line about each.
    pub fn write_files(&self, output_directory: &Path, can_overwrite: bool) -> Result<String> {
        if self.katas.is_empty() {
            let source = AuthoringError::NothingToImport(self.input_description);
            return Err(Error::Authoring { path: self.input_path.clone(), source });
        }
        let get_path = |kata: &ConvertedKata| output_directory.join(format!("{}.yaml", kata.name));
        for kata in &self.katas {
            let path = get_path(kata);
            if !can_overwrite && path.symlink_metadata().is_ok() {
                return Err(Error::Authoring { path, source: AuthoringError::FileExists });
            }
            if let Err(problem) = parse_case_file(&path, &kata.text) {
                let source = AuthoringError::InvalidOutput(problem.render_snippet(&path, &kata.text));
                return Err(Error::Authoring { path: self.input_path.clone(), source });
            }
        }
        fs::create_dir_all(output_directory).with_path(output_directory)?;
        let write_file = |kata: &ConvertedKata| {
            let path = get_path(kata);
            fs::write(&path, &kata.text).with_path(&path)?;
            Ok(format!("{}: {}\n", path.display(), format_count(kata.case_count, "case")))
        };
        self.katas.iter().map(write_file).collect()
    }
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
