//! The parameters of a search for a kata's solution.

use super::supplied::SuppliedFiles;
use crate::languages::Language;
use crate::model::Target;

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub kata_name: &'a str,
    /// The top-level names that the solution must define. Empty for a program.
    pub symbols: &'a [&'a str],
    pub symbol_kind: SymbolKind,
    /// The kata's `file`. The search continues if that file lacks the symbols.
    pub preferred_file: Option<&'a str>,
    /// The file that the teacher chose for this student. It overrides the search.
    pub chosen_file: Option<&'a str>,
    pub languages: &'a [&'static dyn Language],
    /// Every kata of the course: a file that is named after another kata is not this one's program.
    pub kata_names: &'a [String],
    pub supplied_files: &'a SuppliedFiles,
}

/// What the symbols are expected to be. It decides between a class and a function whose names differ only in style.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Class,
    /// Functions, classes or variables.
    Any,
}

impl SymbolKind {
    pub fn from_target(target: &Target) -> Self {
        match target {
            Target::Function(_) | Target::Program => Self::Function,
            Target::Class(_) => Self::Class,
            Target::Definitions(_) => Self::Any,
        }
    }
}

impl Request<'_> {
    pub(super) fn accepts_language(&self, language: &dyn Language) -> bool {
        self.languages.iter().any(|accepted_language| accepted_language.get_name() == language.get_name())
            && (self.symbols.is_empty() || language.get_spec().has_functions())
            && (self.symbol_kind != SymbolKind::Class || language.get_spec().has_classes)
    }

    /// For a kata named `<exercise>-<function>`, the exercise.
    pub(super) fn get_exercise_name(&self) -> Option<&str> {
        self.kata_name.strip_suffix(self.symbols.first()?)?.strip_suffix('-')
    }
}
