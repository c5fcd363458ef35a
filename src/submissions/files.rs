//! A submission's files, held in memory. Student code only ever sees copies of them.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::model::File;
use crate::text::{escape_line, format_count, truncate_chars};

/// Everything that one student submitted.
#[derive(Debug, Clone, Default)]
pub struct Files {
    /// Sorted by path.
    pub files: Vec<File>,
    /// Items for teacher review, such as a link that was not followed.
    pub attention: Vec<String>,
    /// By path, the name that a file had before Canvas's `-1` was removed. A kata's `file` may mean either.
    pub numbered_paths: BTreeMap<String, String>,
    /// Describes the parts that could not be read, such as a damaged archive. It is also a line of `attention`.
    pub read_error_message: Option<String>,
    /// Describes work that the platform holds outside any file, such as a typed answer. Also a line of `attention`.
    pub external_work: Option<String>,
}

impl Files {
    /// A hash of the paths and contents, and of what could not be read.
    pub fn compute_sha256(&self) -> String {
        let mut hasher = Sha256::new();
        self.files.iter().for_each(|file| file.update_hash(&mut hasher));
        self.read_error_message.iter().chain(&self.external_work).for_each(|description| hasher.update(description));
        hex::encode(hasher.finalize())
    }

    /// Why a kata that discovery does not find is `ungraded` and not `missing`: its solution may be in a part that
    /// kata cannot read. `has_source` is whether discovery recognised any source file.
    pub fn describe_unreadable_work(&self, has_source: bool) -> Option<String> {
        let files = self.files.iter().filter(|file| !file.bytes.is_empty());
        let describe_file = |file: &File| {
            let (path, kind) = (truncate_chars(&file.path, 200), FileKind::from_file(file).describe_kind());
            format!("{kind} (`{}`)", escape_line(&path))
        };
        if self.read_error_message.is_some() {
            self.read_error_message.clone()
        } else if has_source {
            // A PDF or a jar beside source code is usually the assignment's text or a library.
            let mut unsupported_files = files.filter(|file| FileKind::from_file(file) <= FileKind::UnsupportedArchive);
            unsupported_files
                .next()
                .map(|file| format!("{} cannot be graded, and may contain a solution", describe_file(file)))
        } else if self.external_work.is_some() {
            self.external_work.clone()
        } else {
            let best_candidate = files.clone().min_by_key(|file| FileKind::from_file(file))?;
            let other_files_suffix = match files.count() - 1 {
                0 => String::new(),
                other_count => format!(" and {}", format_count(other_count, "other file")),
            };
            Some(format!(
                "submitted no source code that kata can run, only {}{other_files_suffix}",
                describe_file(best_candidate)
            ))
        }
    }

    /// Records that `path` arrived as `numbered_path`, and restores that name if another file refers to it.
    pub(super) fn record_numbered_path(&mut self, path: &str, numbered_path: &str) {
        let Some(index) = self.files.iter().position(|file| file.path == path) else { return };
        let stem = numbered_path.rsplit_once('.').map_or(numbered_path, |(stem, _)| stem);
        let contains_text = |file: &File, text: &str| memchr::memmem::find(&file.bytes, text.as_bytes()).is_some();
        let has_import = |file: &File| contains_text(file, numbered_path) || contains_text(file, &format!("./{stem}"));
        let is_path_in_use = self.files.iter().any(|file| file.path == numbered_path);
        if !is_path_in_use && self.files.iter().any(|file| file.path != path && has_import(file)) {
            self.files[index].path = numbered_path.to_owned();
            self.files.sort_by(|a, b| a.path.cmp(&b.path));
        } else {
            self.numbered_paths.insert(path.to_owned(), numbered_path.to_owned());
        }
    }
}

/// The type of a file that is not supported source, ordered by how likely it is to contain a solution.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FileKind {
    UnsupportedSource,
    UnsupportedArchive,
    Compiled,
    Pdf,
    Document,
    Image,
    NoExtension,
    Other,
}

impl FileKind {
    fn from_file(file: &File) -> Self {
        match file.get_extension().as_str() {
            "rb" | "kt" | "scala" | "swift" | "fs" | "vb" | "php" | "pl" | "lua" | "r" | "jl" | "m" | "hs" | "ml"
            | "rkt" | "scm" | "clj" | "ex" | "exs" | "erl" | "dart" | "zig" | "pas" | "f90" => Self::UnsupportedSource,
            "rar" | "7z" | "gz" | "bz2" | "xz" | "zst" | "zipx" => Self::UnsupportedArchive,
            "jar" | "class" | "pyc" | "exe" | "o" | "out" | "wasm" => Self::Compiled,
            "pdf" => Self::Pdf,
            "doc" | "docx" | "odt" | "pages" | "rtf" | "txt" | "md" | "htm" | "html" => Self::Document,
            "png" | "jpg" | "jpeg" | "heic" | "gif" | "webp" => Self::Image,
            "" => Self::NoExtension,
            _ => Self::Other,
        }
    }

    fn describe_kind(self) -> &'static str {
        match self {
            Self::UnsupportedSource => "a file in an unsupported language",
            Self::UnsupportedArchive => "an archive in an unsupported format",
            Self::Compiled => "a compiled file",
            Self::Pdf => "a PDF",
            Self::Document => "a document",
            Self::Image => "an image",
            Self::NoExtension => "a file without an extension",
            Self::Other => "a file of an unknown type",
        }
    }
}
