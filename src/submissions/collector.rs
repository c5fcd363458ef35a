//! Reads one submission into memory, within limits, without following a path out of it.

use std::collections::BTreeMap;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::{Archive, strip_archive_extension};
use super::excluded_paths::ExcludedPaths;
use super::files::Files;
use super::ignore::{is_always_ignored, remove_ignored_items};
use super::item::{Item, Location};
use super::own_reports::{is_report_content, remove_report_entries};
use super::read_error::{
    MAX_ARCHIVE_DEPTH, MAX_DIRECTORY_DEPTH, MAX_ENTRIES, MAX_NAME_BYTES, MAX_SUBMISSION_BYTES, ReadError, SkipReason,
    format_errors,
};
use crate::model::File;
use crate::text::escape_line;

/// No further archive is unpacked after this many read errors.
const MAX_READ_ERRORS: usize = 10;
/// Extra bytes allowed for a tar stream's headers, and for entries that are ignored.
const TAR_OVERHEAD_BYTES: u64 = 64 << 20;

pub struct FileCollector<'a> {
    excluded_paths: &'a ExcludedPaths,
    /// The canonical path of the part being read, when that is a directory on disk.
    root: Option<PathBuf>,
    files: BTreeMap<String, Arc<[u8]>>,
    /// Archives are opened last, so that unarchived files keep their paths.
    pending_archives: Vec<PendingArchive>,
    archive_depth: usize,
    /// Errors that affect only a part of the submission.
    errors: Vec<ReadError>,
    remaining_bytes: u64,
    remaining_entry_count: usize,
}

struct PendingArchive {
    path: String,
    bytes: Vec<u8>,
    depth: usize,
}

impl<'a> FileCollector<'a> {
    pub fn new(excluded_paths: &'a ExcludedPaths) -> Self {
        Self {
            excluded_paths,
            root: None,
            files: BTreeMap::new(),
            pending_archives: Vec::new(),
            archive_depth: 0,
            errors: Vec::new(),
            remaining_bytes: MAX_SUBMISSION_BYTES,
            remaining_entry_count: MAX_ENTRIES,
        }
    }

    /// Adds a file, or a directory's contents, at `path`.
    pub fn add_item(&mut self, item: &Item, path: &str) -> Result<(), ReadError> {
        if path == ".." || path.contains('\0') {
            return Err(ReadError::PathTraversal { path: path.to_owned() });
        }
        if !path.is_empty() && is_always_ignored(&Item { name: path.to_owned(), ..item.clone() }) {
            return Ok(());
        }
        self.root = match &item.location {
            Location::Disk(directory, _) if item.is_directory => {
                Some(directory.canonicalize().map_err(wrap_io_error(path))?)
            }
            _ => None,
        };
        let canonical_path = self.root.clone();
        self.visit_item(item, path, canonical_path.as_deref())
    }

    /// Opens the pending archives and returns the submission.
    pub fn finish(mut self) -> Result<Files, ReadError> {
        while let Some(archive) = self.pending_archives.pop() {
            // A corrupt archive is rolled back, since a partly extracted project could fail because of its missing
            // files.
            let (files, pending_archive_count) = (self.files.clone(), self.pending_archives.len());
            if let Err(error) = self.open_archive(archive) {
                self.files = files;
                self.pending_archives.truncate(pending_archive_count);
                self.errors.push(error);
            }
        }
        if self.files.is_empty() && !self.errors.is_empty() {
            return Err(ReadError::Multiple(self.errors));
        }
        let read_error_message =
            (!self.errors.is_empty()).then(|| escape_line(&format_errors(&self.errors)).into_owned());
        let files = self.files.into_iter().map(|(path, bytes)| File { path, bytes }).collect();
        Ok(Files {
            files,
            attention: read_error_message.iter().cloned().collect(),
            read_error_message,
            ..Files::default()
        })
    }

    /// `canonical_path` is the item's path on disk, with no symbolic link before its last component.
    fn visit_item(&mut self, item: &Item, path: &str, canonical_path: Option<&Path>) -> Result<(), ReadError> {
        self.remaining_entry_count = self.remaining_entry_count.checked_sub(1).ok_or(ReadError::TooManyEntries)?;
        if path.matches('/').count() > MAX_DIRECTORY_DEPTH {
            return Err(ReadError::DirectoriesTooDeep);
        }
        let reason = match &item.location {
            _ if path.split('/').any(|name| name.len() > MAX_NAME_BYTES) => SkipReason::NameTooLong,
            _ if item.is_directory => return self.visit_directory(item, path, canonical_path),
            Location::Disk(link, file_type) if file_type.is_symlink() => match self.follow_link(link, canonical_path) {
                Ok(target) => {
                    let item = Item::from_path(target.clone()).map_err(wrap_io_error(path))?;
                    return self.visit_item(&item, path, Some(&target));
                }
                Err(reason) => reason,
            },
            _ if !item.is_regular_file() => SkipReason::NotRegularFile,
            Location::Disk(file, _)
                if self.excluded_paths.is_hard_link_to_excluded(&file.metadata().map_err(wrap_io_error(path))?) =>
            {
                SkipReason::HardLink
            }
            _ => return self.visit_file(item, path),
        };
        self.errors.push(ReadError::Skipped { path: path.to_owned(), reason });
        Ok(())
    }

    fn follow_link(&self, link: &Path, canonical_path: Option<&Path>) -> Result<PathBuf, SkipReason> {
        let target = link.canonicalize().map_err(|_| SkipReason::DanglingLink)?;
        let is_inside = self.root.as_ref().is_some_and(|root| target.starts_with(root));
        if !is_inside || target.ancestors().any(|ancestor| self.is_excluded(ancestor)) {
            return Err(SkipReason::ExternalLink);
        }
        if canonical_path.is_some_and(|path| path.starts_with(&target)) {
            return Err(SkipReason::CyclicLink);
        }
        Ok(target)
    }

    /// Whether this is one of the teacher's paths inside the submission, as when a whole repository is graded.
    fn is_excluded(&self, canonical_path: &Path) -> bool {
        let is_descendant = |root: &PathBuf| canonical_path != root && canonical_path.starts_with(root);
        self.root.as_ref().is_some_and(is_descendant) && self.excluded_paths.is_root(canonical_path)
    }

    fn visit_directory(&mut self, item: &Item, path: &str, canonical_path: Option<&Path>) -> Result<(), ReadError> {
        let mut children = item.list_children().map_err(wrap_io_error(path))?;
        if let Some(child) = children.iter().find(|child| child.is_path_traversal()) {
            return Err(ReadError::PathTraversal { path: join_path(path, &child.name) });
        }
        // Checked first because the ignore rules compare each child with its siblings.
        if children.len() > 2 * MAX_ENTRIES {
            return Err(ReadError::TooManyEntries);
        }
        remove_report_entries(&mut children);
        for child in remove_ignored_items(children) {
            let canonical_path = canonical_path.map(|parent| parent.join(&child.name));
            if !canonical_path.as_ref().is_some_and(|path| self.is_excluded(path)) {
                self.visit_item(&child, &join_path(path, &child.name), canonical_path.as_deref())?;
            }
        }
        Ok(())
    }

    fn visit_file(&mut self, item: &Item, path: &str) -> Result<(), ReadError> {
        let bytes = item.read_bytes(self.remaining_bytes).map_err(wrap_io_error(path))?;
        let bytes = bytes.ok_or_else(|| ReadError::TooLarge { path: path.to_owned() })?;
        let is_archive = strip_archive_extension(path).is_some();
        if !is_archive && is_report_content(&bytes) {
            return Ok(());
        }
        self.remaining_bytes -= bytes.len() as u64;
        if is_archive {
            self.pending_archives.push(PendingArchive { path: path.to_owned(), bytes, depth: self.archive_depth + 1 });
        } else if self.files.get(path).is_none_or(|previous_bytes| **previous_bytes != *bytes) {
            // Both of two files with one path are kept: discovery chooses between them.
            let mut unused_path = path.to_owned();
            for copy_number in 2.. {
                if !self.is_path_in_use(&unused_path) {
                    break;
                }
                unused_path = format!("copy-{copy_number}/{path}");
            }
            self.files.insert(unused_path, bytes.into());
        }
        Ok(())
    }

    /// Whether a file or directory has `path` already, or one of its ancestors is a file.
    fn is_path_in_use(&self, path: &str) -> bool {
        let prefix = format!("{path}/");
        self.files.range(prefix.clone()..).next().is_some_and(|(existing_path, _)| existing_path.starts_with(&prefix))
            || prefix.match_indices('/').any(|(end, _)| self.files.contains_key(&path[..end]))
    }

    /// Adds an archive's contents to its parent directory.
    fn open_archive(&mut self, PendingArchive { path, bytes, depth }: PendingArchive) -> Result<(), ReadError> {
        if depth > MAX_ARCHIVE_DEPTH {
            return Err(ReadError::ArchivesTooDeep);
        }
        // One failed archive may have cost the full limit to unpack, so the number of attempts is bounded.
        if self.errors.iter().filter(|error| !matches!(error, ReadError::Skipped { .. })).count() >= MAX_READ_ERRORS {
            return Err(ReadError::Io {
                path,
                source: io::Error::other(format!("the submission reached the limit of {MAX_READ_ERRORS} read errors")),
            });
        }
        let archive = Archive::open(Cursor::new(bytes), self.remaining_bytes + TAR_OVERHEAD_BYTES);
        let archive = archive.map_err(wrap_io_error(&path))?;
        if archive.has_duplicate_names {
            return Err(ReadError::DuplicateEntry { path });
        }
        self.archive_depth = depth;
        self.visit_directory(&Item::from_archive(archive), path.rsplit_once('/').map_or("", |(parent, _)| parent), None)
    }
}

fn join_path(directory: &str, name: &str) -> String {
    if directory.is_empty() { name.to_owned() } else { format!("{directory}/{name}") }
}

fn wrap_io_error(path: &str) -> impl FnOnce(io::Error) -> ReadError {
    move |source| ReadError::Io { path: path.to_owned(), source }
}
