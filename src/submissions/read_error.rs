//! The limits on one submission, and the reasons why all or part of it cannot be read.

use std::io;

use crate::text::truncate_chars;

pub const MAX_SUBMISSION_BYTES: u64 = 64 << 20;
pub const MAX_ENTRIES: usize = 5000;
pub const MAX_DIRECTORY_DEPTH: usize = 32;
pub const MAX_ARCHIVE_DEPTH: usize = 3;
/// Linux's limit for one path component.
pub const MAX_NAME_BYTES: usize = 255;

/// Leaves the work that it affects ungraded. Paths are relative to the submission.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{} cannot be read: {source}", format_path(path))]
    Io { path: String, source: io::Error },
    #[error("{} makes the submission larger than {} MiB", format_path(path), MAX_SUBMISSION_BYTES >> 20)]
    TooLarge { path: String },
    #[error("the submission has more than {MAX_ENTRIES} files and directories")]
    TooManyEntries,
    #[error("the submission's directories exceed the nesting limit of {MAX_DIRECTORY_DEPTH} levels")]
    DirectoriesTooDeep,
    #[error("the submission's archives exceed the nesting limit of {MAX_ARCHIVE_DEPTH} levels")]
    ArchivesTooDeep,
    #[error("the archive entry {} has a path outside the submission", format_path(path))]
    PathTraversal { path: String },
    #[error("{} has duplicate entry names", format_path(path))]
    DuplicateEntry { path: String },
    #[error("{} was skipped: {reason}", format_path(path))]
    Skipped { path: String, reason: SkipReason },
    /// Nothing but these was submitted.
    #[error("{}", format_errors(.0))]
    Multiple(Vec<ReadError>),
}

#[derive(Debug, Clone, Copy, thiserror::Error)]
pub enum SkipReason {
    #[error("its name exceeds {MAX_NAME_BYTES} bytes")]
    NameTooLong,
    #[error("it is not a regular file")]
    NotRegularFile,
    #[error("it is a hard link to one of the teacher's files")]
    HardLink,
    #[error("it is a dangling symbolic link")]
    DanglingLink,
    #[error("it is a symbolic link whose target is outside the submission")]
    ExternalLink,
    #[error("it is a symbolic link to one of its own parent directories")]
    CyclicLink,
}

fn format_path(path: &str) -> String {
    if path.is_empty() { "the submission".to_owned() } else { format!("`{}`", truncate_chars(path, 200)) }
}

/// One line for all of `errors`.
pub fn format_errors(errors: &[ReadError]) -> String {
    const MAX_ERRORS_SHOWN: usize = 10;
    let mut messages: Vec<_> = errors.iter().take(MAX_ERRORS_SHOWN).map(ReadError::to_string).collect();
    messages.extend((errors.len() > MAX_ERRORS_SHOWN).then(|| format!("and {} more", errors.len() - MAX_ERRORS_SHOWN)));
    messages.join("; ")
}
