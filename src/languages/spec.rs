//! The static description of a language.

use super::runtime::RuntimeSpec;
use crate::model::{Notation, Target};
use crate::source::Grammar;

#[derive(Debug)]
pub struct LanguageSpec {
    pub name: &'static str,
    /// Other spellings of the name. Each extension is one too.
    pub aliases: &'static [&'static str],
    /// In lower case; the first is a starter file's.
    pub extensions: &'static [&'static str],
    /// Extensions that the toolchain may not accept. Such a file is graded under the first of `extensions`.
    pub nonstandard_extensions: &'static [&'static str],
    /// The programs to look for on the `PATH`.
    pub programs: &'static [&'static str],
    /// The environment variable that overrides `programs`.
    pub environment_variable: &'static str,
    pub has_classes: bool,
    /// Whether its worker finds a kata's names in files that the graded one does not use.
    pub can_combine_files: bool,
    /// If steps may be any code of this language: the built-in names that such code can use, separated by spaces.
    pub native_step_names: Option<&'static str>,
    pub line_comment: &'static str,
    pub notation: Notation,
    pub grammar: &'static Grammar,
    pub runtime: RuntimeSpec,
}

impl LanguageSpec {
    pub fn supports_target(&self, target: &Target) -> bool {
        target.is_program() || (self.has_functions() && (self.has_classes || !matches!(target, Target::Class(_))))
    }

    /// False for a custom language, which has only programs.
    pub fn has_functions(&self) -> bool {
        self.grammar.parser.is_present()
    }
}
