//! A student's files, prepared once and then searched for each kata.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::candidate::Candidate;
use crate::languages::Language;
use crate::model::File;
use crate::source::SourceFile;
use crate::submissions::{ExcludedPaths, Student};

#[derive(Debug, Default)]
pub struct Submission {
    /// Every file, with source decoded and under its corrected path.
    pub(super) files: Vec<File>,
    pub(super) sources: Arc<[Arc<SourceFile>]>,
    pub(super) candidates: Vec<Candidate>,
    /// Why it could not be read.
    pub(super) read_error: Option<String>,
    /// Describes work that could not be read. With it, a kata that is not found is `ungraded` and not `missing`.
    pub unreadable_reason: Option<String>,
    pub sha256: String,
    pub review_notes: Vec<String>,
}

impl Submission {
    pub fn from_student(
        student: &Student,
        excluded_paths: &ExcludedPaths,
        languages: &[&'static dyn Language],
    ) -> Self {
        match student.read_submission(excluded_paths) {
            Ok(submitted_files) => {
                let submission = Self::new(submitted_files.files.clone(), &submitted_files.numbered_paths, languages);
                let unreadable_reason = submitted_files.describe_unreadable_work(!submission.candidates.is_empty());
                Self {
                    sha256: submitted_files.compute_sha256(),
                    review_notes: submitted_files.attention,
                    unreadable_reason,
                    ..submission
                }
            }
            Err(error) => Self::from_read_error(error.to_string()),
        }
    }

    /// A submission for which every search is undecided.
    pub fn from_read_error(message: String) -> Self {
        Self { read_error: Some(message), ..Self::default() }
    }

    /// `languages` are the course's.
    pub fn from_files(files: Vec<File>, languages: &[&'static dyn Language]) -> Self {
        Self::new(files, &BTreeMap::new(), languages)
    }

    /// `numbered_paths` maps a path to the one that it had before a platform's number was removed.
    fn new(
        submitted_files: Vec<File>,
        numbered_paths: &BTreeMap<String, String>,
        languages: &[&'static dyn Language],
    ) -> Self {
        // A path cannot be both a file and a directory.
        let ancestors = submitted_files.iter().flat_map(|file| std::path::Path::new(&file.path).ancestors());
        let mut used_paths: HashSet<_> = ancestors.map(|path| path.to_string_lossy().into_owned()).collect();
        let (mut files, mut candidates) = (Vec::new(), Vec::new());
        for file in submitted_files {
            let numbered_path = numbered_paths.get(&file.path).map(String::as_str);
            let Some(candidate) = Candidate::new(&file, numbered_path, languages, |path| used_paths.contains(path))
            else {
                files.push(file);
                continue;
            };
            if candidate.source.path != file.path {
                used_paths.insert(candidate.source.path.clone());
                // The solution may also open it as data.
                files.push(file);
            }
            files.push(candidate.source.to_file());
            candidates.push(candidate);
        }
        let sources = candidates.iter().map(|candidate| Arc::clone(&candidate.source)).collect();
        Self { files, sources, candidates, ..Self::default() }
    }

    pub(super) fn find_candidate(&self, path: &str) -> Option<&Candidate> {
        let path = path.trim_start_matches("./");
        let submitted_candidate = self.candidates.iter().find(|candidate| candidate.source.submitted_path == path);
        submitted_candidate.or_else(|| self.candidates.iter().find(|candidate| candidate.source.path == path))
    }
}
