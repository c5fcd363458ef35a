//! How a kata's solutions are built and loaded.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::types::Type;

#[derive(Debug, Clone, Default)]
pub struct BuildSettings {
    /// By the name of the language.
    pub compiler_flags: BTreeMap<&'static str, Vec<String>>,
    /// Whether the standard library's common names are in scope without an import.
    pub has_implicit_imports: bool,
    /// Jars for Java's class path.
    pub libraries: Vec<PathBuf>,
    /// The arguments of C++ class templates, if declared. `Any` stands where the kata's cases declare different ones.
    pub template_arguments: Vec<Type>,
    /// Whether the build reports leaks and invalid accesses, for a `memory_safe` case.
    pub checks_memory: bool,
}

impl BuildSettings {
    pub fn get_flags(&self, language: &str) -> &[String] {
        self.compiler_flags.get(language).map_or(&[], Vec::as_slice)
    }

    pub fn add_template_arguments(&mut self, types: Vec<Type>) {
        for (index, ty) in types.into_iter().enumerate() {
            match self.template_arguments.get_mut(index) {
                Some(declared_type) if *declared_type != ty => *declared_type = Type::Any,
                Some(_) => {}
                None => self.template_arguments.push(ty),
            }
        }
    }
}
