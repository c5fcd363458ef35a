//! The input to [`super::Language::prepare_launch`].

use std::sync::Arc;

use super::launch::LoadError;
use crate::model::{BuildSettings, Container, File, Signature, Symbol, SymbolType, Target, Type};
use crate::source::{Node, SourceFile};

/// A solution to prepare.
#[derive(Debug, Clone, Copy)]
pub struct Task<'a> {
    /// Every file that it may read, with source in UTF-8.
    pub files: &'a [File],
    /// The submission's source files in every language. Their syntax trees are shared between katas.
    pub sources: &'a [Arc<SourceFile>],
    /// The one of `sources` to grade.
    pub main: &'a SourceFile,
    /// Named as `main` spells it, if it defines it. `None` for a program.
    pub function: Option<&'a Signature>,
    pub target: &'a Target,
    /// The definitions that the written steps use.
    pub symbols: &'a [Symbol],
    pub settings: &'a BuildSettings,
    pub memory_mib: u64,
    /// The paths of those of `files` that the teacher supplies.
    pub teacher_paths: &'a [String],
}

impl<'a> Task<'a> {
    /// The source files that `main` can use, itself included.
    pub fn list_related_sources(&self) -> impl Iterator<Item = &'a SourceFile> + Clone + use<'a> {
        let family = self.main.grammar.family;
        self.sources.iter().map(Arc::as_ref).filter(move |source| source.grammar.family == family)
    }

    /// The type of the items of the kata's linked lists or trees.
    pub fn find_node_item_type(&self, container: Container) -> Option<&'a Type> {
        let function_types = (self.function.into_iter())
            .flat_map(|function| function.parameters.iter().map(|(_, ty)| ty).chain([&function.return_type]));
        let step_types = self.symbols.iter().flat_map(|symbol| &symbol.parameters).filter_map(|ty| match ty {
            SymbolType::Value(ty) => Some(ty),
            _ => None,
        });
        function_types.chain(step_types).find_map(|ty| ty.find_item_type(container))
    }

    pub fn find_source(&self, path: impl AsRef<std::path::Path>) -> Option<&'a SourceFile> {
        self.sources.iter().map(Arc::as_ref).find(|source| *path.as_ref() == source.path)
    }

    /// The root of the syntax tree of `main`. A file that exceeds the parser's limits is not the student's error.
    pub fn parse_main(&self) -> Result<Node<'a>, LoadError> {
        let tree = self.main.parse();
        Ok(tree.map_err(|error| LoadError::Internal(format!("{} cannot be analyzed: {error}", self.main.path)))?.root())
    }

    /// The file to compile, and the language's other files. The former is `main`, unless that is one part of a
    /// program whose entry point is the one other file that names it.
    pub(super) fn split_entry_point(&self) -> (&'a SourceFile, Vec<&'a SourceFile>) {
        let sources = self.list_related_sources().filter(|source| std::ptr::eq(source.grammar, self.main.grammar));
        let entry_point = if self.target.is_program() { self.main.find_entry_point(self.sources) } else { self.main };
        (entry_point, sources.filter(|source| source.path != entry_point.path).collect())
    }
}
