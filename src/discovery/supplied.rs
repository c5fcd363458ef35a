//! The teacher's files that become a part of each solution: a kata's `support` and `default_files`.

use std::sync::Arc;

use crate::languages::{self, Language};
use crate::model::File;
use crate::source::SourceFile;

#[derive(Debug, Default)]
pub struct SuppliedFiles {
    pub support_files: Vec<File>,
    pub default_files: Vec<File>,
    /// The source files among `support_files`, which are parsed once for the class.
    pub(super) support_sources: Vec<(&'static dyn Language, Arc<SourceFile>)>,
}

impl SuppliedFiles {
    pub fn new(support_files: Vec<File>, default_files: Vec<File>) -> Self {
        let read_source = |file: &File| {
            languages::find_by_path(&file.path).map(|language| (language, Arc::new(language.read_source(file))))
        };
        Self { support_sources: support_files.iter().filter_map(read_source).collect(), support_files, default_files }
    }

    pub fn is_empty(&self) -> bool {
        self.support_files.is_empty() && self.default_files.is_empty()
    }

    /// The support file that replaces a student's file at `path`.
    pub fn find_replacement(&self, path: &str) -> Option<&File> {
        self.support_files.iter().find(|file| has_same_name(file, path))
    }
}

/// Whether `path`, at any depth of a submission, is the student's version of `supplied_file`.
pub(super) fn has_same_name(supplied_file: &File, path: &str) -> bool {
    // Every package has such a file, so its name alone says nothing.
    let is_generic_name = matches!(supplied_file.get_name().split('.').next(), Some("__init__" | "index" | "mod"));
    std::path::Path::new(path).ends_with(if is_generic_name { &supplied_file.path } else { supplied_file.get_name() })
}
