//! The imports that `implicit_imports` stands for, so that using a predefined name counts as importing it.

use std::collections::BTreeSet;

use super::program::Program;
use crate::source::outline::{Import, ImportBinding};
use crate::source::usage::{Linkage, Receiver, contains_name};

/// A wildcard import of each well-known module, and in Python an import of each module that qualifies a name.
pub fn list_implicit_imports(program: &Program) -> Vec<Import> {
    let semantics = program.semantics;
    let build_import = |path, binding| Import { path, binding, is_relative: false, node_index: 0 };
    let wildcards = semantics.module_exports.iter().map(|(module, _)| match semantics.linkage {
        Linkage::Declarations => build_import(vec![(*module).to_owned()], ImportBinding::Wildcard),
        _ => build_import(
            module.split(['.', ':']).filter(|name| !name.is_empty()).map(str::to_owned).collect(),
            ImportBinding::Wildcard,
        ),
    });
    let is_module = |name: &&str| {
        let is_member = |(module, exports): &(&str, &str)| module != name && contains_name(exports, name);
        name.starts_with(char::is_lowercase)
            && !contains_name(semantics.builtin_names, name)
            && !semantics.module_exports.iter().any(is_member)
    };
    let files = program.files.iter().filter(|_| program.is_dynamic && semantics.linkage == Linkage::Modules);
    let qualifiers = files.flat_map(|file| {
        let references = file
            .usage
            .references
            .iter()
            .filter(|reference| reference.receiver == Receiver::None && reference.path.len() > 1);
        references.map(|reference| reference.path[0]).filter(|name| !file.scopes.contains_key(&(0, *name)))
    });
    let modules = qualifiers.filter(is_module).collect::<BTreeSet<_>>().into_iter();
    wildcards
        .chain(modules.map(|name| build_import(vec![name.to_owned()], ImportBinding::Name(name.to_owned()))))
        .collect()
}

/// Adds `imports` to each file, apart from the names that the file binds itself.
pub fn add_imports<'a>(program: &mut Program<'a>, imports: &'a [Import]) {
    for file in &mut program.files {
        for import in imports {
            match &import.binding {
                ImportBinding::Name(name) if file.scopes.contains_key(&(0, name)) => {}
                ImportBinding::Name(name) => file.scopes.entry((0, name)).or_default().import = Some(import),
                _ => file.wildcard_imports.push(import),
            }
        }
    }
}
