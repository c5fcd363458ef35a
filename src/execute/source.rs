//! A file to run, and the files that it may read.

use std::sync::Arc;

use crate::binding::{self, Interface};
use crate::discovery::SourceChoice;
use crate::languages::{BuildTools, Language, LaunchSpec, LoadError, ProcessReuse, Task};
use crate::model::{BuildSettings, Exception, File, Signature, Symbol, SymbolKind, Target, Value};
use crate::protocol::{LoadMode, SkippedCode, SkippedExtent};
use crate::source::{Definition, ExtractionError, Node, Rank, SourceFile};
use crate::text::{escape_line, normalize_name, truncate_chars};

const MAX_QUOTED_CHARS: usize = 160;

#[derive(Debug, Clone)]
pub struct Source {
    pub language: &'static dyn Language,
    pub files: Vec<File>,
    /// The paths of those that the teacher supplies.
    pub teacher_paths: Vec<String>,
    /// The source files among `files`.
    pub sources: Arc<[Arc<SourceFile>]>,
    pub main: Arc<SourceFile>,
    /// The files that define those of the target's names that `main` lacks.
    pub other_paths: Vec<String>,
    /// Named as `main` spells it.
    pub target: Target,
    pub symbols: Arc<[Symbol]>,
    pub build_settings: Arc<BuildSettings>,
    /// Otherwise its random generators are seeded only before it loads.
    pub seeds_each_case: bool,
}

impl Source {
    /// `choice` was made for `target`.
    pub fn new(choice: &SourceChoice, target: &Target, symbols: Arc<[Symbol]>) -> Self {
        let get_spelling = |index: usize, name: &String| {
            choice.spellings.get(index).cloned().flatten().unwrap_or_else(|| name.clone())
        };
        let target = match target {
            Target::Function(function) => {
                Target::Function(Signature { name: get_spelling(0, &function.name), ..function.clone() })
            }
            Target::Class(name) => Target::Class(get_spelling(0, name)),
            Target::Definitions(names) => {
                Target::Definitions(names.iter().enumerate().map(|(index, name)| get_spelling(index, name)).collect())
            }
            Target::Program => Target::Program,
        };
        let (files, sources, main) = (choice.files.clone(), Arc::clone(&choice.sources), Arc::clone(&choice.main));
        let (other_paths, teacher_paths) = (choice.other_paths.clone(), choice.teacher_paths.clone());
        Self {
            language: choice.language,
            files,
            teacher_paths,
            sources,
            main,
            other_paths,
            target,
            symbols,
            build_settings: Arc::default(),
            seeds_each_case: true,
        }
    }

    pub fn with_settings(self, build_settings: &Arc<BuildSettings>) -> Self {
        Self { build_settings: Arc::clone(build_settings), ..self }
    }

    pub fn prepare_launch(&self, tools: BuildTools, memory_mib: u64) -> Result<LaunchSpec, LoadError> {
        let task = Task {
            files: &self.files,
            sources: &self.sources,
            main: &self.main,
            function: self.target.as_function(),
            target: &self.target,
            symbols: &self.symbols,
            settings: &self.build_settings,
            memory_mib,
            teacher_paths: &self.teacher_paths,
        };
        self.language.prepare_launch(&task, tools)
    }

    /// The answer to a worker's query, which is empty if the query is malformed.
    pub fn answer_query(&self, query: &[Value]) -> Vec<Value> {
        let interface = Interface { idioms: self.language.get_idioms(), function: self.target.as_function() };
        binding::answer_query(query, interface)
            .or_else(|| self.language.answer_query(query, &self.target, &self.symbols))
            .unwrap_or_default()
    }

    /// `main`, and the files that define the target's other names.
    pub(super) fn list_target_files(&self) -> Vec<&SourceFile> {
        let other_files = self.other_paths.iter().filter_map(|path| self.find_source(path));
        [&*self.main].into_iter().chain(other_files).collect()
    }

    /// What the language derives from `file`, and from those that it uses, before it is loaded.
    pub(super) fn derive_files(&self, file: &SourceFile, mode: LoadMode) -> Result<Vec<File>, LoadError> {
        let derived_files =
            file.extraction_error.clone().map_or_else(|| self.language.stage_files(file, &self.sources, mode), Err);
        derived_files.map_err(|error| match error {
            ExtractionError::Syntax { message, line } => {
                self.build_load_error(&format!("SyntaxError: {}", escape_line(&message)), &file.path, line)
            }
            ExtractionError::Unreadable(cause) => {
                LoadError::Internal(format!("{} cannot be read: {cause}", file.submitted_path))
            }
        })
    }

    /// What a process's directory holds: the source's files, `extra_files` and `derived_files`.
    pub(super) fn stage_files<'f>(
        &self,
        extra_files: impl Iterator<Item = &'f File>,
        output_paths: &[String],
        derived_files: Vec<File>,
    ) -> Vec<File> {
        let mut files = self.overlay_files(extra_files, output_paths);
        files.retain(|file| derived_files.iter().all(|other_file| other_file.path != file.path));
        files.extend(derived_files);
        files
    }

    /// `None` if it needs a process of its own.
    pub fn get_process_reuse(&self) -> Option<ProcessReuse> {
        self.language.get_spec().runtime.process_reuse.filter(|_| self.other_paths.is_empty())
    }

    /// The source's files with `extra_files` beside the main one, in place of any that they collide with.
    fn overlay_files<'f>(&self, extra_files: impl Iterator<Item = &'f File>, output_paths: &[String]) -> Vec<File> {
        let mut files = self.files.to_vec();
        // A file that the student handed in is no evidence that the solution writes it.
        for path in output_paths.iter().map(|path| std::path::Path::new(&self.main.path).with_file_name(path)) {
            files.retain(|file| {
                path.as_os_str() != file.path.as_str()
                    || file.path == self.main.path
                    || self.teacher_paths.contains(&file.path)
            });
        }
        for file in extra_files.filter_map(|file| file.copy_beside(&self.main.path)) {
            files.retain(|other_file| !file.conflicts_with(&other_file.path));
            files.push(file);
        }
        files
    }

    fn find_source(&self, path: &str) -> Option<&SourceFile> {
        self.sources.iter().map(Arc::as_ref).find(|source| source.path == path)
    }

    fn get_line(&self, path: &str, line: usize) -> Option<&str> {
        self.find_source(path)?.get_original_line_text(line)
    }

    /// `line 3`, or in a notebook `cell 2, line 3`.
    pub fn format_line_location(&self, path: &str, line: usize) -> String {
        self.find_source(path)
            .map_or_else(|| format!("line {line}"), |source| source.line_map.get_original_line(line).to_string())
    }

    /// `line` is 0 if unknown.
    pub fn build_load_error(&self, message: &str, path: &str, line: usize) -> LoadError {
        let location = if line == 0 { String::new() } else { format!(" on {}", self.format_line_location(path, line)) };
        LoadError::Compile(format!("{message}{location}\n  at {}", self.quote_line(path, line)))
    }

    /// Whether one of the target's files has a top-level definition of `name`, in any case style.
    pub fn has_definition(&self, name: &str) -> bool {
        let (files, name) = (self.list_target_files(), normalize_name(name));
        let mut definitions = files.iter().flat_map(|file| &file.get_outline().definitions);
        definitions.any(|definition| definition.rank > Rank::Local && normalize_name(&definition.name) == name)
    }

    pub(super) fn describe_skipped_code(&self, SkippedCode { path, line, extent, reason }: &SkippedCode) -> String {
        let file_suffix = if *path == self.main.path { String::new() } else { format!(" of {path}") };
        let location = self.format_line_location(path, *line) + &file_suffix;
        match extent {
            SkippedExtent::Statement => format!("{location} was skipped: {reason}"),
            SkippedExtent::Cell => format!("{location}, with its whole cell, was skipped: {reason}"),
            SkippedExtent::Name(name) => format!("`{name}` on {location} was skipped: {reason}"),
        }
    }

    /// `file, line 3: its text`, or only the file if `line` is 0.
    pub fn quote_line(&self, path: &str, line: usize) -> String {
        let text = self.get_line(path, line).map(|text| format!(": {}", truncate_chars(text.trim(), MAX_QUOTED_CHARS)));
        let location = if line == 0 { String::new() } else { format!(", {}", self.format_line_location(path, line)) };
        let path = self.find_source(path).map_or(path, |source| &source.submitted_path);
        escape_line(format!("{path}{location}{}", text.unwrap_or_default()).trim_end_matches([':', ' '])).into_owned()
    }

    /// Whether the body of the function or method `name` does nothing but throw.
    pub fn is_throwing_stub(&self, name: &str) -> bool {
        self.are_all_definitions(name, &|definition| definition.is_throwing_stub)
    }

    /// Whether `predicate` holds for each definition of `name` that can be called, and there is one.
    fn are_all_definitions(&self, name: &str, predicate: &dyn Fn(&Definition) -> bool) -> bool {
        let normalized_name = normalize_name(name);
        let definitions = self.main.get_outline().definitions.iter();
        let mut matching_definitions = definitions.filter(|definition| {
            definition.is_callable()
                && !definition.is_declaration
                && normalize_name(&definition.name) == normalized_name
        });
        let is_accessible = |definition: &&Definition| definition.rank > Rank::Local || definition.owner.is_some();
        if self.main.grammar.is_dynamic && self.symbols.is_empty() {
            return matching_definitions.rfind(is_accessible).is_some_and(predicate);
        }
        let mut matching_definitions = matching_definitions.filter(is_accessible).peekable();
        matching_definitions.peek().is_some() && matching_definitions.all(predicate)
    }

    fn has_empty_body(&self, definition: &Definition) -> bool {
        let body = self.main.get_node(definition).descendants().find(|node| node.field_name() == "body");
        body.is_some_and(|body| self.is_inert(body))
    }

    /// Whether `code` does nothing, apart from returning no value or a program's status of 0.
    fn is_inert(&self, code: Node) -> bool {
        let result = if self.target.is_program() { "0" } else { self.language.get_spec().notation.null };
        let nodes = code.descendants_except(self.main.grammar.is_documentation).skip(1);
        let mut tokens = nodes.filter(|node| node.children().next().is_none());
        tokens.all(|token| ["{", "}", ";", "pass", "...", "return", result].contains(&token.text()))
    }

    /// Whether every function and method of the kata only throws, as in a starter file, or has an empty body.
    pub fn is_stub(&self) -> bool {
        if self.target.is_program() && self.main.grammar.is_dynamic {
            return self.main.parse().is_ok_and(|tree| self.is_inert(tree.root()));
        } else if self.target.is_program() {
            return self.are_all_definitions("main", &|definition| self.has_empty_body(definition));
        }
        let callees = self.symbols.iter().filter(|symbol| {
            matches!(symbol.kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::StaticMethod)
        });
        let mut names = self
            .target
            .as_function()
            .map(|function| &function.name)
            .into_iter()
            .chain(callees.map(|symbol| &symbol.name))
            .peekable();
        let is_stub = |definition: &Definition| definition.is_throwing_stub || self.has_empty_body(definition);
        names.peek().is_some() && names.all(|name| self.are_all_definitions(name, &is_stub))
    }

    /// Whether the exception comes from a macro that marks unwritten code.
    pub fn is_stub_exception(&self, exception: &Exception) -> bool {
        let line = exception.stack_frames.first().and_then(|frame| self.get_line(&frame.path, frame.line));
        line.is_some_and(|line| self.language.get_spec().runtime.stub_macros.iter().any(|name| line.contains(name)))
    }
}
