//! The errors that stop a command, and the exit statuses.

mod authoring;
mod download;
mod report;
mod sheet;

use std::io;
use std::path::{Path, PathBuf};

pub use authoring::AuthoringError;
pub use download::DownloadError;
pub use report::{ReportError, ShardMismatch};
pub use sheet::SheetError;

/// `kata check` found a failing reference or an uncaught mistake.
pub(crate) const EXIT_CHECK_FAILED: u8 = 1;
/// Nothing was graded.
pub(crate) const EXIT_FATAL_ERROR: u8 = 2;
/// Reports are written, but something is ungraded.
pub(crate) const EXIT_UNGRADED: u8 = 3;

/// Why a command could not do its work. A student's failure is a [`crate::results::Verdict`], never an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The path in `--cases` does not exist.
    #[error("{} does not exist; specify the case files with --cases, or start a course with `kata init`", path.display())]
    CasesNotFound {
        /// The value of `--cases`.
        path: PathBuf,
    },
    /// `--cases` holds no case file.
    #[error("no case files (*.yaml) in {}", path.display())]
    NoCaseFiles {
        /// The value of `--cases`.
        path: PathBuf,
    },
    /// Two case files have one stem.
    #[error("{} and {} name the same kata; rename one", paths[0].display(), paths[1].display())]
    DuplicateKata {
        /// The two files.
        paths: [PathBuf; 2],
    },
    /// `--kata` names no kata of the course.
    #[error("unknown kata `{name}`{suggestion}")]
    UnknownKata {
        /// The value of `--kata`.
        name: String,
        /// A hint at a similar name, or nothing.
        suggestion: String,
    },
    /// A filter matches no test.
    #[error("no test matches the filter; `kata test --list` shows the test names")]
    NoTestSelected,
    /// `kata init` would overwrite a file.
    #[error("{} already exists, so nothing was written", path.display())]
    AlreadyExists {
        /// The file.
        path: PathBuf,
    },
    /// A starter file was requested in a language that the kata excludes.
    #[error("`{kata}` does not accept {language}")]
    LanguageNotAccepted {
        /// The kata's name.
        kata: String,
        /// The language's name.
        language: &'static str,
    },
    /// Problems in case files, each with its file, line and snippet.
    #[error("{}", .0.join("\n\nerror: "))]
    CaseFiles(Vec<String>),
    /// The sandbox is not available on this machine.
    #[error("{0}\nTo run the solutions without the sandbox, pass --no-sandbox (under cargo, set KATA_NO_SANDBOX=1).")]
    NoSandbox(String),
    /// The path in `--solutions` does not exist.
    #[error("{} does not exist; specify the submissions with --solutions", path.display())]
    SolutionsNotFound {
        /// The value of `--solutions`.
        path: PathBuf,
    },
    /// `--solutions` holds no student.
    #[error("no solutions in {}: expected a directory or a file for each student", path.display())]
    EmptyClass {
        /// The value of `--solutions`.
        path: PathBuf,
    },
    /// `--student` matches no student id.
    #[error("unknown student `{id}`{suggestion}")]
    UnknownStudent {
        /// The value of `--student`.
        id: String,
        /// A hint at a similar id, or nothing.
        suggestion: String,
    },
    /// `--shard` is malformed.
    #[error("expected K/N, with K from 1 to N, such as 2/8")]
    InvalidShard,
    /// The submissions cannot be listed.
    #[error("{}: {source}", path.display())]
    Download {
        /// The value of `--solutions`.
        path: PathBuf,
        /// The cause.
        source: DownloadError,
    },
    /// A problem in `course.yaml`.
    #[error("{diagnostic}")]
    CourseFile {
        /// The course file.
        path: PathBuf,
        /// The message, with the file, line and snippet.
        diagnostic: String,
    },
    /// A gradebook or a roster cannot be used.
    #[error("{}: {source}", path.display())]
    Sheet {
        /// The CSV file.
        path: PathBuf,
        /// The cause.
        source: SheetError,
    },
    /// A report cannot be written, read or merged.
    #[error("{}: {source}", path.display())]
    Report {
        /// The report's file or directory.
        path: PathBuf,
        /// The cause.
        source: ReportError,
    },
    /// Cases cannot be imported or exported.
    #[error("{}: {source}", path.display())]
    Authoring {
        /// The input or output at fault.
        path: PathBuf,
        /// The cause.
        source: AuthoringError,
    },
    /// `kata merge` was not given every shard.
    #[error("missing shard {}{}", indices.iter().map(|index| format!("{index}/{shard_count}")).collect::<Vec<_>>().join(", "), if *is_truncated { ", …" } else { "" })]
    MissingShards {
        /// The first of the absent shards, from 1.
        indices: Vec<usize>,
        /// Whether more are absent.
        is_truncated: bool,
        /// How many shards there are.
        shard_count: usize,
    },
    /// A format for one student was used for a class.
    #[error("this --format describes one student, not {student_count}; use --submission or --student")]
    NotOneStudent {
        /// How many students were graded.
        student_count: usize,
    },
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or directory.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Names the file in an I/O error.
pub(crate) trait WithPath<T> {
    fn with_path(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> WithPath<T> for io::Result<T> {
    fn with_path(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|source| Error::Io { path: path.as_ref().to_owned(), source })
    }
}
