//! One student of a download.

use super::collector::FileCollector;
use super::excluded_paths::ExcludedPaths;
use super::files::Files;
use super::ignore::is_editor_backup;
use super::item::Item;
use super::read_error::ReadError;
use crate::results::{Download, StudentResult};

/// The files are read only when needed, so that running one test does not read a whole class.
#[derive(Debug, Clone, Default)]
pub struct Student {
    pub id: String,
    pub name: Option<String>,
    pub is_late: Option<bool>,
    /// Present if a learning platform named the submission.
    pub download: Option<Download>,
    /// The files and directories that together are the submission.
    pub(super) parts: Vec<SubmissionPart>,
    /// Items for teacher review, recorded while listing the class.
    pub(super) attention_lines: Vec<String>,
    /// See [`Files::external_work`].
    pub(super) external_work: Option<String>,
    /// Whether only earlier results remain of this student.
    pub is_absent: bool,
}

/// A file or directory of the download, and its path in the submission.
#[derive(Debug, Clone)]
pub struct SubmissionPart {
    pub item: Item,
    /// The name that the student gave it; empty for a directory that is the submission's root.
    pub path: String,
    /// `path` with a number that Canvas may have added, or the student may have typed.
    pub numbered_path: Option<String>,
}

impl SubmissionPart {
    /// An item that is a whole submission.
    pub fn from_root(item: Item) -> Self {
        let path = if item.is_directory { String::new() } else { item.name.clone() };
        Self { item, path, numbered_path: None }
    }
}

impl Student {
    /// A student of an earlier run whose submission is gone. `reason` leaves whatever is graded `ungraded`.
    pub fn from_result(result: &StudentResult, reason: &str) -> Self {
        let download = result.download.clone();
        Self {
            id: result.id.clone(),
            name: result.get_download_name().map(str::to_owned),
            is_late: download.as_ref().map_or(result.late, |download| download.late),
            download,
            external_work: Some(reason.to_owned()),
            is_absent: true,
            ..Self::default()
        }
    }

    /// Reads the submission. An error leaves this student ungraded.
    pub fn read_submission(&self, excluded_paths: &ExcludedPaths) -> Result<Files, ReadError> {
        let mut collector = FileCollector::new(excluded_paths);
        // A flat download has no directory per student, so editor copies are matched against the other parts.
        let siblings: Vec<_> =
            self.parts.iter().map(|part| Item { name: part.path.clone(), ..part.item.clone() }).collect();
        for (part, _) in self.parts.iter().zip(&siblings).filter(|(_, item)| !is_editor_backup(item, &siblings)) {
            collector.add_item(&part.item, &part.path)?;
        }
        let mut files = collector.finish()?;
        for part in &self.parts {
            if let Some(numbered_path) = &part.numbered_path {
                files.record_numbered_path(&part.path, numbered_path);
            }
        }
        files.attention.extend(self.attention_lines.iter().chain(&self.external_work).cloned());
        files.external_work.clone_from(&self.external_work);
        if files.files.is_empty() && files.external_work.is_none() {
            files.attention.push("submitted no files".to_owned());
        }
        Ok(files)
    }

    /// This student's record, before any kata is graded.
    pub fn create_result(&self) -> StudentResult {
        StudentResult {
            id: self.id.clone(),
            name: self.name.clone(),
            late: self.is_late,
            is_absent: self.is_absent,
            download: self.download.clone(),
            ..StudentResult::default()
        }
    }
}
