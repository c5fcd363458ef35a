//! Finding one call, import or construct in the code that a target reaches.

use std::cell::RefCell;
use std::collections::HashSet;

use super::program::{Program, Symbol};
use super::reach::{ReachableCode, ResolvedReference};
use super::resolve::{Origin, Target};
use crate::model::Construct;
use crate::source::outline::{DefinitionKind, Import};
use crate::source::tree::Node;
use crate::source::usage::{Access, Linkage, contains_name, split_qualified_name};
use crate::text::normalize_name;

/// The index of a file, and a node in it.
pub type Occurrence<'a> = (usize, Node<'a>);

fn get_occurrence<'a>(resolved_reference: &ResolvedReference<'_, 'a>) -> Occurrence<'a> {
    (resolved_reference.unit_id.file_index, resolved_reference.reference.node)
}

/// Names match in any case style, but `map` is not `Map`.
fn is_same_name(a: &str, b: &str) -> bool {
    a == b || (a.chars().next() == b.chars().next() && normalize_name(a) == normalize_name(b))
}

/// A call of the function `name`, or its use as a value. With `is_user_code_included`, the student's own function counts.
pub fn find_call<'a>(
    reachable_code: &ReachableCode<'_, 'a>,
    name: &str,
    is_user_code_included: bool,
) -> Option<Occurrence<'a>> {
    let components = split_qualified_name(name.trim().trim_end_matches(['(', ')', '!']));
    let (name, qualifiers) = components.split_last()?;
    let semantics = reachable_code.program.semantics;
    // A qualifier such as `list` in `list.sort` cannot be checked where the receiver's type is unknown.
    let is_any_receiver_accepted =
        qualifiers.iter().all(|qualifier| {
            contains_name(semantics.builtin_types, qualifier)
                || qualifier == "prototype"
                || semantics.prelude.contains(&&**qualifier)
        }) && qualifiers.last().is_none_or(|qualifier| !semantics.prelude.contains(&&**qualifier));
    let has_qualifiers = |path: &[&str]| {
        let mut remaining_components = path.iter();
        qualifiers.iter().all(|qualifier| remaining_components.any(|component| component == qualifier))
    };
    let is_match = |resolved_reference: &&ResolvedReference<'_, 'a>| {
        let access = resolved_reference.reference.access;
        let is_call = matches!(access, Access::Call(_));
        let is_use = is_call || matches!(access, Access::Argument | Access::Value);
        match &resolved_reference.resolution.target {
            Target::External { path, origin }
                if is_use && path.last().is_some_and(|last_component| is_same_name(last_component, name)) =>
            {
                let prefix = &path[..path.len() - 1];
                let wildcards = reachable_code.program.files[resolved_reference.unit_id.file_index]
                    .wildcard_imports
                    .iter()
                    .map(|import| get_import_path(import));
                let mut modules = wildcards.chain([semantics.prelude.to_vec()]);
                match origin {
                    Origin::Method => is_any_receiver_accepted,
                    Origin::Import => has_qualifiers(prefix),
                    Origin::Unbound => modules.any(|module| has_qualifiers(&[&module, prefix].concat())),
                }
            }
            Target::DynamicMember(member) if is_call && is_same_name(member, name) => {
                // No code holds an instance of `Solution`, so there `xs.sort()` is not a call of its own `sort`.
                let is_user_defined = |method: &Symbol| method.definition.owner.as_deref() != Some("Solution");
                is_any_receiver_accepted
                    && (is_user_code_included
                        || !reachable_code.list_dynamic_targets(member).iter().any(is_user_defined))
            }
            Target::UserDefined(symbols) if is_use && is_user_code_included => symbols.iter().any(|symbol| {
                is_same_name(&symbol.definition.name, name)
                    && has_qualifiers(symbol.definition.owner.as_deref().as_slice())
            }),
            _ => false,
        }
    };
    reachable_code.references.iter().find(is_match).map(get_occurrence)
}

fn get_import_path(import: &Import) -> Vec<&str> {
    import.path.iter().map(String::as_str).collect()
}

/// An import of `module` in reached code, or a use there of a name that comes from it.
pub fn find_import<'a>(reachable_code: &ReachableCode<'_, 'a>, module: &str) -> Option<Occurrence<'a>> {
    let program = reachable_code.program;
    find_matching_import(reachable_code, &|path| is_in_module(program, path, module))
}

fn is_in_module(program: &Program, path: &[&str], module: &str) -> bool {
    let [path, module] = [&path.join("/"), module].map(program.semantics.split_module_name);
    let is_class_name = matches!(&module[..], [name] if name.starts_with(char::is_uppercase) && path.contains(name));
    !module.is_empty() && (path.starts_with(&module) || is_class_name)
}

/// As [`find_import`], for any library module but those of `allowed_modules`. Also returns the name that is used.
pub fn find_other_import<'a>(
    reachable_code: &ReachableCode<'_, 'a>,
    allowed_modules: &[String],
) -> Option<(Occurrence<'a>, String)> {
    let (program, found_name) = (reachable_code.program, RefCell::default());
    let semantics = program.semantics;
    let imports = program.files.iter().flat_map(|file| {
        let implicit_imports =
            file.scopes.values().filter_map(|entry| entry.import).chain(file.wildcard_imports.iter().copied());
        file.source.get_outline().imports.iter().chain(implicit_imports)
    });
    let library_imports = imports.filter(|import| !import.is_relative).filter_map(|import| import.path.first());
    let mut library_roots: HashSet<_> =
        library_imports.map(String::as_str).chain(semantics.library_roots.split(' ')).collect();
    let own_names = program.files.iter().flat_map(|file| file.source.path.split('/').chain([file.source.stem()]));
    let own_names = own_names.chain(program.namespaces.iter().copied()).chain(program.classes.keys().copied());
    // A directory named `java` does not make that library the student's.
    for name in own_names.chain(["crate", "self", "super"]).filter(|name| !contains_name(semantics.library_roots, name))
    {
        library_roots.remove(name);
    }
    // Rust's prelude is only a part of the library of that name.
    let is_prelude_implicit =
        semantics.prelude.last().is_some_and(|name| !contains_name(semantics.library_roots, name));
    let is_other_library = |path: &[&str]| {
        // `import os.path` also binds `os`.
        let is_parent = |module: &String| {
            path.len() == 1 && split_qualified_name(module).first().is_some_and(|root| root == path[0])
        };
        let is_other = path.first().is_some_and(|root| library_roots.contains(root))
            && !(is_prelude_implicit && path.starts_with(semantics.prelude))
            && !allowed_modules.iter().any(|module| is_in_module(program, path, module) || is_parent(module));
        is_other.then(|| found_name.replace(path.join("."))).is_some()
    };
    Some((find_matching_import(reachable_code, &is_other_library)?, found_name.into_inner()))
}

fn find_matching_import<'a>(
    reachable_code: &ReachableCode<'_, 'a>,
    is_in_module: &dyn Fn(&[&str]) -> bool,
) -> Option<Occurrence<'a>> {
    let program = reachable_code.program;
    let is_extension_call = |resolved_reference: &ResolvedReference, name: &str| {
        let is_provider = |(module, exports): &(&str, &str)| {
            exports.split(' ').any(|export| export.strip_prefix('.') == Some(name))
                && is_in_module(&module.split('.').collect::<Vec<_>>())
        };
        matches!(resolved_reference.reference.access, Access::Call(_))
            && program.semantics.module_exports.iter().any(is_provider)
    };
    let mut import_statements = program.files.iter().enumerate().flat_map(|(file_index, indexed_file)| {
        let imports =
            indexed_file.source.get_outline().imports.iter().filter(|import| is_in_module(&get_import_path(import)));
        imports.map(move |import| (file_index, indexed_file.root.get_node(import.node_index)))
    });
    import_statements
        .find(|(file_index, node)| reachable_code.unit_ids.contains(&program.find_unit_id(*file_index, *node)))
        .or_else(|| {
            let is_match = |resolved_reference: &&ResolvedReference<'_, 'a>| match &resolved_reference.resolution.target
            {
                Target::External { path, origin: Origin::Import } => is_in_module(path),
                Target::External { path, origin: Origin::Unbound } => {
                    let is_qualified = !program.is_dynamic && path.len() > 1;
                    (is_qualified && is_in_module(path))
                        || list_qualified_names(program, resolved_reference.unit_id.file_index, path)
                            .iter()
                            .any(|path| is_in_module(path))
                }
                Target::External { path, origin: Origin::Method } => {
                    path.last().is_some_and(|name| is_extension_call(resolved_reference, name))
                }
                Target::DynamicMember(name) => {
                    is_extension_call(resolved_reference, name) && reachable_code.list_dynamic_targets(name).is_empty()
                }
                _ => false,
            };
            reachable_code.references.iter().find(is_match).map(get_occurrence)
        })
}

/// The qualified names that the wildcard imports or the includes of `file_index` can give to `path`.
fn list_qualified_names<'a>(program: &Program<'a>, file_index: usize, path: &[&'a str]) -> Vec<Vec<&'a str>> {
    let semantics = program.semantics;
    let path = path.strip_prefix(semantics.prelude).unwrap_or(path);
    let Some(name) = path.first().filter(|name| !contains_name(semantics.builtin_names, name)) else {
        return Vec::new();
    };
    let mut modules: Vec<_> =
        program.files[file_index].wildcard_imports.iter().map(|import| get_import_path(import)).collect();
    let has_headers = semantics.linkage == Linkage::Declarations;
    if has_headers && modules.iter().any(|module| module == &["bits/stdc++.h"]) {
        modules.extend(semantics.module_exports.iter().map(|(header, _)| vec![*header]));
    }
    let find_exports = |module: &[&str]| {
        let module = (semantics.split_module_name)(&module.join("/")).join(".");
        semantics.module_exports.iter().find(|(module_name, _)| *module_name == module).map(|(_, exports)| *exports)
    };
    let is_exported = |module: &[&str]| find_exports(module).is_some_and(|exports| contains_name(exports, name));
    // A well-known name that compiles without an import comes from an implicit one.
    if !has_headers && !program.is_dynamic && !modules.iter().any(|module| is_exported(module)) {
        modules.extend(semantics.module_exports.iter().map(|(module, _)| module.split('.').collect()));
    }
    let has_known_provider = modules.iter().any(|module| is_exported(module));
    modules.retain(|module| if has_known_provider { is_exported(module) } else { find_exports(module).is_none() });
    modules.into_iter().map(|module| if has_headers { module } else { [&module, path].concat() }).collect()
}

/// `target_classes` are the classes that the kata asks for, with their superclasses.
pub fn find_construct<'a>(
    reachable_code: &ReachableCode<'_, 'a>,
    construct: Construct,
    target_classes: &[&str],
) -> Option<Occurrence<'a>> {
    let program = reachable_code.program;
    let enumerate_files = || program.files.iter().enumerate();
    let mut occurrences = enumerate_files().flat_map(|(file_index, indexed_file)| {
        indexed_file
            .usage
            .constructs
            .iter()
            .filter(move |(_, node_construct)| *node_construct == construct)
            .map(move |(node, _)| (file_index, *node))
    });
    occurrences
        .find(|(file_index, node)| match construct {
            // It runs whenever its file is loaded.
            Construct::TopLevelCode => reachable_code.unit_ids.iter().any(|id| id.file_index == *file_index),
            _ => reachable_code.unit_ids.contains(&program.find_unit_id(*file_index, *node)),
        })
        .or_else(|| {
            match construct {
                Construct::Recursion => reachable_code.find_recursive_call(),
                Construct::Global => reachable_code
                    .references
                    .iter()
                    .find(|resolved_reference| is_global_access(resolved_reference))
                    .map(get_occurrence),
                Construct::PublicField => {
                    // The fields of a helper, such as a list's node, are not the interface of the class under test.
                    let is_checked_class = |owner| {
                        if target_classes.is_empty() {
                            reachable_code.used_classes.contains(owner)
                        } else {
                            target_classes.contains(&owner)
                        }
                    };
                    let mut fields = enumerate_files().flat_map(|(file_index, indexed_file)| {
                        indexed_file.usage.fields.iter().map(move |field| (file_index, field))
                    });
                    let (file_index, field) = fields.find(|(_, field)| {
                        let members = program.members_by_name.get(field.name.text()).into_iter().flatten();
                        let mut methods = members.filter(|member| member.definition.is_callable());
                        field.is_public
                            && is_checked_class(field.owner)
                            && !(program.is_dynamic
                                && methods.any(|property| {
                                    program
                                        .list_class_hierarchy(field.owner)
                                        .contains(&property.definition.owner.as_deref().unwrap_or_default())
                                }))
                    })?;
                    Some((file_index, field.name))
                }
                _ => None,
            }
        })
}

fn is_global_access(resolved_reference: &ResolvedReference) -> bool {
    let (reference, resolution) = (resolved_reference.reference, &resolved_reference.resolution);
    let user_symbols = if let Target::UserDefined(symbols) = &resolution.target { &symbols[..] } else { &[] };
    let is_mutable =
        user_symbols.iter().chain(&resolution.qualifiers).any(|symbol| symbol.definition.is_mutable_global);
    let is_variable = user_symbols.iter().all(|symbol| symbol.definition.kind == DefinitionKind::Variable);
    let is_assigned = reference.access == Access::Write && resolution.is_global && is_variable;
    reference.node.scopes().any(|scope| !scope.kind().contains("class")) && (is_mutable || is_assigned)
}
