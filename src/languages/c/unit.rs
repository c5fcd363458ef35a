//! The translation unit that holds a solution: its file, and the student's files that it includes.

use std::path::Path;

use super::gcc::is_header;
use crate::languages::task::Task;
use crate::model::File;
use crate::source::{Definition, Import, Node, Rank, SourceFile};

#[derive(Debug)]
pub struct TranslationUnit<'a> {
    task: Task<'a>,
    /// Each file follows those that it includes.
    pub files: Vec<&'a SourceFile>,
    /// The files that define a name of the target's, and that the graded file does not include.
    pub added_paths: Vec<&'a str>,
}

impl<'a> TranslationUnit<'a> {
    pub fn new(task: &Task<'a>) -> Self {
        let mut unit = Self { task: *task, files: Vec::new(), added_paths: Vec::new() };
        unit.add_file(task.main, &mut Vec::new());
        for name in task.target.list_names() {
            let has_declaration = |file: &&SourceFile| {
                let is_top_level = |definition: &Definition| {
                    definition.name == name && (definition.rank != Rank::Local || definition.is_declaration)
                };
                file.contains_identifier(name) && file.get_outline().definitions.iter().any(is_top_level)
            };
            if !unit.files.iter().any(has_declaration)
                && let Some(file) = unit.list_sources().filter(has_declaration).max_by_key(|file| is_header(&file.path))
            {
                unit.added_paths.push(&file.path);
                unit.add_file(file, &mut unit.files.iter().map(|file| file.path.as_str()).collect());
            }
        }
        unit
    }

    /// The submission's files in this language, and its headers.
    fn list_sources(&self) -> impl Iterator<Item = &'a SourceFile> + use<'a> {
        let grammar = self.task.main.grammar;
        self.task
            .list_related_sources()
            .filter(move |file| std::ptr::eq(file.grammar, grammar) || is_header(&file.path))
    }

    fn add_file(&mut self, file: &'a SourceFile, visited_paths: &mut Vec<&'a str>) {
        if visited_paths.contains(&file.path.as_str()) {
            return;
        }
        visited_paths.push(&file.path);
        for import in &file.get_outline().imports {
            if let Some(included_file) = self.resolve_import(file, import) {
                self.add_file(included_file, visited_paths);
            }
        }
        self.files.push(file);
    }

    fn resolve_import(&self, importer: &SourceFile, import: &Import) -> Option<&'a SourceFile> {
        let name = import.path.last()?.rsplit(['/', '\\']).next()?;
        let has_name = |file: &&SourceFile| {
            Path::new(&file.path).file_name().is_some_and(|file_name| file_name.eq_ignore_ascii_case(name))
        };
        let candidates = self.task.list_related_sources().filter(has_name);
        candidates.max_by_key(|file| (file.is_sibling_of(importer), file.path.ends_with(name)))
    }

    /// The task's files. Source files that are added to the unit may share a header that has no include guard.
    pub fn guard_shared_headers(&self) -> Vec<File> {
        let has_added_source = self.added_paths.iter().any(|path| !is_header(path));
        let guard_file = |file: &File| match has_added_source && is_header(&file.path) {
            true => File { path: file.path.clone(), bytes: [&file.bytes[..], b"\n#pragma once\n"].concat().into() },
            false => file.clone(),
        };
        self.task.files.iter().map(guard_file).collect()
    }

    /// The number of directories between the submission's root and the graded file.
    pub fn get_main_depth(&self) -> usize {
        self.task.main.path.matches('/').count()
    }

    pub fn list_definitions(&self) -> impl Iterator<Item = (&'a SourceFile, &'a Definition)> {
        self.files
            .iter()
            .flat_map(|&file| file.get_outline().definitions.iter().map(move |definition| (file, definition)))
    }

    /// Every node outside the bodies of functions.
    pub fn list_nodes(&self) -> impl Iterator<Item = Node<'a>> {
        let roots = self.files.iter().filter_map(|file| Some(file.parse().ok()?.root()));
        roots.flat_map(|root| root.descendants_except(|node| node.kind() == "compound_statement"))
    }

    /// The free functions that the unit can call: its definitions, and the prototypes of other files' definitions.
    pub fn list_functions(&self) -> Vec<(&'a SourceFile, &'a Definition)> {
        let is_free_function = |definition: &Definition| definition.owner.is_none() && definition.arity.is_some();
        let mut functions: Vec<(&SourceFile, &Definition)> = Vec::new();
        for (file, function) in
            self.list_definitions().filter(|(_, candidate)| is_free_function(candidate) && candidate.name != "main")
        {
            let has_definition = |source: &SourceFile| {
                let is_matching_definition = |other: &Definition| {
                    other.name == function.name && is_free_function(other) && !other.is_declaration
                };
                source.contains_identifier(&function.name)
                    && source.get_outline().definitions.iter().any(is_matching_definition)
            };
            if !function.is_declaration
                || (!self.files.iter().copied().any(has_definition) && self.list_sources().any(has_definition))
            {
                functions.push((file, function));
            }
        }
        functions
    }

    /// Whether the unit uses the class `name` without defining it.
    pub fn is_class_missing(&self, name: &str) -> bool {
        let is_used = |file: &&SourceFile| {
            file.contains_identifier(name)
                && file.parse().is_ok_and(|tree| tree.root().tokens().any(|token| token.text() == name))
        };
        let is_alias = |node: Node| {
            matches!(node.kind(), "type_definition" | "alias_declaration")
                && [node.get_field("declarator"), node.get_field("name")]
                    .iter()
                    .flatten()
                    .any(|alias_name| alias_name.text() == name)
                && node.get_field("type").is_some_and(|ty| ty.get_field_text("name") != Some(name))
        };
        self.files.iter().any(is_used)
            && self.list_definitions().all(|(_, definition)| definition.name != name)
            && !self.list_nodes().any(is_alias)
    }
}

/// The `function_declarator` of a function's definition or prototype.
pub fn find_function_declarator<'a>(file: &'a SourceFile, definition: &Definition) -> Option<Node<'a>> {
    let name = file.parse().ok()?.get_node(definition.name_node_index);
    name.ancestors().take(20).find(|ancestor| ancestor.kind() == "function_declarator")
}
