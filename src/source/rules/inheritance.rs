//! Whether a class has a base, directly or not.

use std::collections::HashSet;

use super::program::Program;
use crate::source::outline::{DefinitionKind, ImportBinding};

#[derive(Debug, PartialEq)]
pub enum Inheritance<'a> {
    Present,
    Absent,
    /// It has this library class as an ancestor, whose own bases are not in the source.
    Unknown(&'a str),
}

/// `is_library_base` says whether no file of the solution defines `base`.
pub fn find_inheritance<'a>(
    program: &Program<'a>,
    class: &'a str,
    base: &str,
    is_library_base: impl Fn() -> bool,
) -> Inheritance<'a> {
    let (mut ancestors, mut library_class) = (vec![class], None);
    let mut visited_names = HashSet::from([class]);
    while let Some(name) = ancestors.pop() {
        let mut bases: Vec<&str> = Vec::new();
        // Another file may hold an older version of the class.
        let definitions = program.files.iter().flat_map(|file| file.source.get_outline().definitions.iter().rev());
        let definition = { definitions }.find(|definition| {
            definition.name == name
                && definition.owner.as_deref() != Some(name)
                && definition.kind != DefinitionKind::Variable
        });
        bases.extend(definition.into_iter().flat_map(|definition| &definition.bases).map(String::as_str));
        for outline in program.files.iter().map(|file| file.source.get_outline()) {
            bases.extend(outline.extra_bases.iter().filter(|(class, _)| class == name).map(|(_, base)| base.as_str()));
            let aliases = outline
                .imports
                .iter()
                .filter(|import| matches!(&import.binding, ImportBinding::Name(alias) if alias == name));
            bases.extend(aliases.filter_map(|import| import.path.last()).map(String::as_str));
        }
        if bases.contains(&base) {
            return Inheritance::Present;
        }
        library_class = library_class.or(Some(name).filter(|_| definition.is_none()));
        ancestors.extend(bases.into_iter().filter(|base| visited_names.insert(base)));
    }
    // In a language of traits, the source implements each supertrait too.
    let has_hidden_bases = program.is_dynamic || program.semantics.has_implicit_this;
    library_class.filter(|_| has_hidden_bases && is_library_base()).map_or(Inheritance::Absent, Inheritance::Unknown)
}
