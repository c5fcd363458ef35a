//! The result of a search.

use std::sync::Arc;

use super::candidate::Candidate;
use super::request::SymbolKind;
use super::submission::Submission;
use super::supplied::{SuppliedFiles, has_same_name};
use crate::languages::Language;
use crate::model::File;
use crate::source::{Rank, SourceFile};
use crate::text::{decode_text, escape_line, truncate_chars};

#[derive(Debug)]
pub enum SearchOutcome {
    Chosen(SourceChoice),
    /// The verdict is `missing`.
    NotFound(NotFoundReason),
    /// The verdict is `ungraded`.
    Undecided(UndecidedReason),
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum NotFoundReason {
    #[error("no files were submitted")]
    NoFiles,
    #[error("no source file was submitted, only {}", format_list(paths))]
    NoSource { paths: Vec<String> },
    #[error("{path} is in {language}, but this kata accepts only {}", accepted_languages.join(", "))]
    WrongLanguage { path: String, language: &'static str, accepted_languages: Vec<&'static str> },
    #[error("no file defines `{}`", symbols.join("`, `"))]
    NoDefinition { symbols: Vec<String> },
    #[error("no file is named after `{kata_name}`")]
    NoProgram { kata_name: String },
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum UndecidedReason {
    #[error("the solution file is ambiguous, so none was graded: {}", format_list(paths))]
    Ambiguous { paths: Vec<String> },
    #[error("the chosen file {path} is not a source file of the submission")]
    ChosenFileNotFound { path: String },
    #[error("{message}")]
    Unreadable { message: String },
}

/// The file to grade, among the files that it may read. Cloning it copies no text.
#[derive(Debug, Clone)]
pub struct SourceChoice {
    pub main: Arc<SourceFile>,
    /// The student's file, which is `main` unless the kata supplies a driver.
    pub student_file: Arc<SourceFile>,
    pub language: &'static dyn Language,
    /// Every file to copy into the working directory, `main` included.
    pub files: Vec<File>,
    /// The paths of those that the teacher supplies.
    pub teacher_paths: Vec<String>,
    /// The source files among `files`, in every language.
    pub sources: Arc<[Arc<SourceFile>]>,
    /// For each symbol of the request, its spelling in the solution, if that appears to define it.
    pub spellings: Vec<Option<String>>,
    /// The files that define the symbols that `main` lacks.
    pub other_paths: Vec<String>,
    /// For the student.
    pub notes: Vec<String>,
    /// For the teacher.
    pub review_notes: Vec<String>,
    /// The other files that could be the solution.
    pub alternatives: Vec<String>,
}

impl SourceChoice {
    pub(super) fn new(submission: &Submission, chosen_file: &Candidate, symbols: &[&str], kind: SymbolKind) -> Self {
        let source = &chosen_file.source;
        let find_spelling = |symbol: &&str| {
            // A C++ class is declared in a header that the chosen file includes.
            let headers = submission
                .candidates
                .iter()
                .filter(|candidate| candidate.is_header() && source.imports_file(&candidate.source));
            let mut declared_spellings = headers
                .filter(|_| kind != SymbolKind::Function)
                .filter_map(|header| header.find_spelling(symbol, kind));
            chosen_file.find_spelling(symbol, kind).or_else(|| declared_spellings.next()).map(str::to_owned)
        };
        let spellings: Vec<_> = symbols.iter().map(find_spelling).collect();
        let rename_note = chosen_file.has_corrected_extension.then(|| {
            format!("`{}` was graded as `{}`; save it with that extension", source.submitted_path, source.path)
        });
        let redefinition_notes = spellings.iter().flatten().filter_map(|name| describe_redefinition(source, name));
        Self {
            main: Arc::clone(source),
            student_file: Arc::clone(source),
            language: chosen_file.language,
            files: submission.files.clone(),
            sources: Arc::clone(&submission.sources),
            notes: rename_note.into_iter().chain(redefinition_notes).collect(),
            teacher_paths: Vec::new(),
            other_paths: Vec::new(),
            review_notes: Vec::new(),
            alternatives: Vec::new(),
            spellings,
        }
    }

    /// Replaces the student's versions of the support files, and adds the default files that the student lacks.
    pub fn add_supplied_files(&mut self, supplied_files: &SuppliedFiles) {
        if supplied_files.is_empty() {
            return;
        }
        let is_kept = |path: &str| path == self.main.path || supplied_files.find_replacement(path).is_none();
        for file in self.files.extract_if(.., |file| !is_kept(&file.path)) {
            let list_words = |file: &File| decode_text(&file.bytes).split_whitespace().collect::<String>();
            if supplied_files
                .find_replacement(&file.path)
                .is_some_and(|support| list_words(support) != list_words(&file))
            {
                self.notes.push(format!("{} was replaced by the course's own version", escape_line(&file.path)));
            }
        }
        self.sources = self.sources.iter().filter(|source| is_kept(&source.path)).cloned().collect();
        let is_absent = |default_file: &&File| !self.files.iter().any(|file| has_same_name(default_file, &file.path));
        let default_files: Vec<_> = supplied_files.default_files.iter().filter(is_absent).cloned().collect();
        self.add_data_files(&default_files);
        self.add_data_files(&supplied_files.support_files);
    }

    /// Adds a kata's `data_files` beside `main`, replacing any copies of the student's.
    pub fn add_data_files(&mut self, data_files: &[File]) {
        for file in data_files.iter().filter_map(|file| file.copy_beside(&self.main.path)) {
            let source =
                crate::languages::find_by_path(&file.path).map(|language| Arc::new(language.read_source(&file)));
            self.teacher_paths.push(file.path.clone());
            self.files.retain(|existing_file| !file.conflicts_with(&existing_file.path));
            self.files.push(source.as_ref().map_or_else(|| file.clone(), |source| source.to_file()));
            let kept_sources = self.sources.iter().filter(|existing_file| !file.conflicts_with(&existing_file.path));
            self.sources = kept_sources.cloned().chain(source).collect();
        }
    }

    /// The first line, in `main` or a file that it uses, with bytes outside comments that are not valid UTF-8.
    pub fn find_undecodable_line(&self) -> Option<(&SourceFile, usize)> {
        if !self.sources.iter().any(|source| source.find_undecodable_line().is_some()) {
            return None;
        }
        let used_sources = list_used_sources(&self.main, &self.sources);
        used_sources.into_iter().find_map(|source| Some((source, source.find_undecodable_line()?)))
    }

    /// The message for [`Self::find_undecodable_line`].
    pub fn describe_undecodable_line(&self) -> Option<String> {
        let (source, line) = self.find_undecodable_line()?;
        Some(format!(
            "{}, {} has bytes that are not valid UTF-8, which may have caused the failure; save the file as UTF-8",
            source.submitted_path,
            source.line_map.get_original_line(line)
        ))
    }
}

/// The names that `source` appears to define. A file in a dynamic language is not parsed for them.
pub(super) fn list_defined_names(source: &SourceFile) -> Vec<&str> {
    if source.grammar.is_dynamic {
        return source.list_heuristic_definitions().collect();
    }
    let definitions = source.get_outline().definitions.iter().filter(|definition| definition.rank > Rank::Local);
    definitions.map(|definition| definition.name.as_str()).collect()
}

/// `main`, then the files of its language family whose stems it mentions, directly or through each other.
pub(super) fn list_used_sources<'a>(main: &'a SourceFile, sources: &'a [Arc<SourceFile>]) -> Vec<&'a SourceFile> {
    let same_family_sources =
        sources.iter().map(Arc::as_ref).filter(|other_source| other_source.grammar.family == main.grammar.family);
    let mut unused_sources: Vec<_> = same_family_sources
        .filter(|other_source| other_source.stem() != main.stem() || other_source.is_sibling_of(main))
        .collect();
    unused_sources.retain(|other_source| other_source.path != main.path);
    let (mut used_sources, mut index) = (vec![main], 0);
    while let Some(importer) = used_sources.get(index).copied() {
        let is_used = |other_source: &mut &SourceFile| {
            if importer.grammar.is_dynamic {
                importer.imports_file(other_source)
            } else {
                importer.contains_identifier(other_source.stem())
            }
        };
        used_sources.extend(unused_sources.extract_if(.., is_used));
        index += 1;
    }
    used_sources
}

fn describe_redefinition(source: &SourceFile, name: &str) -> Option<String> {
    if !source.grammar.is_dynamic || source.count_heuristic_definitions(name) < 2 {
        return None;
    }
    let definitions = source.get_outline().definitions.iter().filter(|definition| {
        definition.name == name
            && definition.rank == Rank::Direct
            && definition.owner.is_none()
            && !definition.is_export
    });
    let lines: Vec<_> = definitions.map(|definition| definition.line.to_string()).collect();
    let (definition_count, line_list) = (lines.len(), format_list(&lines));
    (definition_count > 1).then(|| {
        format!("`{name}` is defined {definition_count} times (lines {line_list}); the last definition is used")
    })
}

pub(super) fn format_list(items: &[String]) -> String {
    truncate_chars(&items.join(", "), 250).into_owned()
}
