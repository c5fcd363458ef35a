//! What a reference refers to: the student's own definition, or something in a library.

use std::cell::Cell;

use super::program::{IndexedFile, Program, ScopeEntry, Symbol, get_module_name};
use crate::source::outline::{DefinitionKind, Import};
use crate::source::tree::Node;
use crate::source::usage::{Access, Linkage, Receiver, Reference, contains_name};

/// Bounds the imports that one reference follows, since they can form cycles.
const MAX_IMPORT_STEPS: usize = 100;

#[derive(Debug, Clone)]
pub enum Target<'a> {
    UserDefined(Vec<Symbol<'a>>),
    /// A name that the student's code does not define, with aliases expanded.
    External {
        path: Vec<&'a str>,
        origin: Origin,
    },
    /// A member of an object whose class is unknown.
    DynamicMember(&'a str),
    /// A variable, with the name of its type if that is known.
    Object(Option<&'a str>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin {
    Import,
    /// A built-in name, a qualified name, or one from a wildcard import.
    Unbound,
    /// A method of an object of a built-in type.
    Method,
}

#[derive(Debug)]
pub struct Resolution<'a> {
    pub target: Target<'a>,
    /// The classes and variables that qualify the target.
    pub qualifiers: Vec<Symbol<'a>>,
    /// Whether the first name is bound by no function around the reference.
    pub is_global: bool,
}

/// A target, and the names that remain to be looked up in it.
type PartialResolution<'a> = (Target<'a>, Vec<&'a str>);

pub fn resolve_reference<'a>(program: &Program<'a>, file_index: usize, reference: &Reference<'a>) -> Resolution<'a> {
    let resolver = Resolver { program, file_index, reference, remaining_steps: Cell::new(MAX_IMPORT_STEPS) };
    let path = &reference.path[..];
    let class =
        program.get_unit(program.find_unit_id(file_index, reference.node)).class.filter(|class| !class.is_empty());
    let mut is_global = false;
    let (mut target, members) = match (reference.receiver, class) {
        (Receiver::None, _) => resolver.resolve_local_name(path).unwrap_or_else(|| {
            is_global = true;
            let external_target = || (Target::External { path: path.to_vec(), origin: Origin::Unbound }, Vec::new());
            resolver
                .resolve_in_file(file_index, path)
                .or_else(|| resolver.resolve_global(path))
                .unwrap_or_else(external_target)
        }),
        (Receiver::This, None) if let Some(partial_resolution) = resolver.resolve_export(file_index, path) => {
            partial_resolution
        }
        (Receiver::This, _) => (Target::Object(class), path.to_vec()),
        (Receiver::Super, _) => {
            let bases = class.map(|class| program.list_class_hierarchy(class)).unwrap_or_default();
            let inherited_members =
                bases.iter().skip(1).find_map(|base| resolver.find_member(base, path[0], path.len() == 1));
            let external_target = Target::External { path: path[..1].to_vec(), origin: Origin::Method };
            (inherited_members.map_or(external_target, Target::UserDefined), path[1..].to_vec())
        }
        (Receiver::Expression(type_name), _) => (Target::Object(type_name), path.to_vec()),
    };
    let mut qualifiers = Vec::new();
    for (index, name) in members.iter().enumerate() {
        if let Target::UserDefined(symbols) = &target {
            qualifiers.extend(symbols);
        }
        target = resolver.resolve_member(target, name, index + 1 == members.len());
    }
    Resolution { target, qualifiers, is_global }
}

#[derive(Debug)]
struct Resolver<'p, 'a> {
    program: &'p Program<'a>,
    file_index: usize,
    reference: &'p Reference<'a>,
    remaining_steps: Cell<usize>,
}

impl<'a> Resolver<'_, 'a> {
    /// Looks in the functions and classes around the reference.
    fn resolve_local_name(&self, path: &[&'a str]) -> Option<PartialResolution<'a>> {
        let (program, node) = (self.program, self.reference.node);
        node.scopes().enumerate().find_map(|(depth, scope)| {
            let is_visible = depth == 0 || !program.is_dynamic || !scope.kind().contains("class");
            let entry = program.files[self.file_index].scopes.get(&(scope.index(), path[0])).filter(|_| is_visible);
            entry.and_then(|entry| self.resolve_entry(self.file_index, entry, path)).or_else(|| {
                let class = program.get_unit(program.find_unit_id(self.file_index, scope)).class;
                let symbols =
                    self.find_member(class.filter(|_| program.semantics.has_implicit_this)?, path[0], path.len() == 1)?;
                Some((Target::UserDefined(symbols), path[1..].to_vec()))
            })
        })
    }

    fn resolve_entry(
        &self,
        file_index: usize,
        entry: &ScopeEntry<'a>,
        path: &[&'a str],
    ) -> Option<PartialResolution<'a>> {
        let is_callee = path.len() == 1 && matches!(self.reference.access, Access::Call(_));
        // In `max = max(xs)`, and before it, the name still refers to the outer function.
        let is_before_binding = entry.binding.as_ref().is_some_and(|binding| {
            let node = self.reference.node;
            let is_same_scope =
                file_index == self.file_index && node.scope().map(Node::index) == binding.scope.map(Node::index);
            is_same_scope
                && (binding.assignment_range.contains(&node.index())
                    || (is_callee && node.index() < binding.assignment_range.end))
        });
        let symbols = entry
            .symbols
            .iter()
            .filter(|symbol| !is_before_binding || symbol.definition.kind != DefinitionKind::Variable);
        if let Some(symbols) = self.select_symbols(symbols.copied(), path.len() == 1) {
            let is_declaration = symbols[0].definition.is_declaration;
            let implementation = is_declaration.then(|| self.resolve_global(path)).flatten();
            return implementation.or_else(|| Some((Target::UserDefined(symbols), path[1..].to_vec())));
        }
        if let Some(import) = entry.import {
            let path: Vec<_> = import.path.iter().map(String::as_str).chain(path[1..].iter().copied()).collect();
            let user_target = self.resolve_import(file_index, import, &path);
            return user_target.or(Some((Target::External { path, origin: Origin::Import }, Vec::new())));
        }
        let is_shadowing = !is_before_binding && (!is_callee || self.program.semantics.has_function_values);
        entry
            .binding
            .as_ref()
            .filter(|_| is_shadowing)
            .map(|binding| (Target::Object(binding.type_name), path[1..].to_vec()))
    }

    /// Looks at the top level of `file_index`, and in the student's files that it imports with a wildcard.
    fn resolve_in_file(&self, file_index: usize, path: &[&'a str]) -> Option<PartialResolution<'a>> {
        self.remaining_steps.set(self.remaining_steps.get().checked_sub(1)?);
        let indexed_file = &self.program.files[file_index];
        let entry = indexed_file.scopes.get(&(0, *path.first()?));
        entry.and_then(|entry| self.resolve_entry(file_index, entry, path)).or_else(|| {
            if let ["exports", members @ ..] = path {
                return self.resolve_export(file_index, members);
            }
            let wildcards = indexed_file
                .wildcard_imports
                .iter()
                .filter(|_| self.program.semantics.linkage != Linkage::Declarations);
            wildcards.take(MAX_IMPORT_STEPS).find_map(|import| {
                let qualified_path: Vec<_> =
                    import.path.iter().map(String::as_str).chain(path.iter().copied()).collect();
                self.resolve_import(file_index, import, &qualified_path)
            })
        })
    }

    fn resolve_export(&self, file_index: usize, path: &[&'a str]) -> Option<PartialResolution<'a>> {
        let symbols = self.program.files[file_index].exports.get(path.first()?)?;
        Some((Target::UserDefined(self.program.limit_symbols(symbols.iter().copied()).collect()), path[1..].to_vec()))
    }

    /// `path` starts with the path of `import`. `None` if it is not the student's code.
    fn resolve_import(&self, file_index: usize, import: &Import, path: &[&'a str]) -> Option<PartialResolution<'a>> {
        match self.program.semantics.linkage {
            Linkage::RelativeModules if !import.is_relative => None,
            Linkage::Package => self.resolve_global(&path[import.path.len()..]).filter(|_| import.is_relative),
            _ if self.program.is_dynamic => self.resolve_in_module(file_index, path),
            _ => self.resolve_global(path),
        }
    }

    /// Resolves a `path` that starts with the directories and the name of one of the student's files.
    fn resolve_in_module(&self, importer_index: usize, path: &[&'a str]) -> Option<PartialResolution<'a>> {
        // A script named `random.py` may import the library of that name.
        let modules = self
            .program
            .files
            .iter()
            .enumerate()
            .filter(|(file_index, _)| *file_index != importer_index || !self.program.is_dynamic);
        let matches = modules.filter_map(|(file_index, module)| {
            let is_directory =
                |name: &&&str| module.source.path.rsplit('/').skip(1).any(|directory| directory == **name);
            let max_index = path.iter().take_while(is_directory).count();
            let index = path.iter().take(max_index + 1).rposition(|name| *name == get_module_name(module.source))?;
            Some((file_index, index, module.source.is_sibling_of(self.program.files[importer_index].source)))
        });
        let (file_index, index, _) = matches.rev().max_by_key(|(_, index, is_sibling)| (*index, *is_sibling))?;
        let members = &path[index + 1..];
        let named_export =
            self.resolve_export(file_index, members).or_else(|| self.resolve_in_file(file_index, members));
        named_export.or_else(|| self.resolve_export(file_index, &[&["default"], members].concat()))
    }

    /// Resolves a name of another file, or a qualified name, in a language that needs no import for them.
    fn resolve_global(&self, path: &[&'a str]) -> Option<PartialResolution<'a>> {
        let program = self.program;
        if program.is_dynamic {
            return None;
        }
        let is_qualifier =
            |name: &&&str| program.namespaces.contains(**name) || matches!(**name, "crate" | "self" | "super");
        let qualifier_count = path[..path.len().checked_sub(1)?].iter().take_while(is_qualifier).count();
        let path = &path[qualifier_count..];
        let list_entries = || program.files.iter().filter_map(|file| Some((file, file.scopes.get(&(0, path[0]))?)));
        let is_visible = match program.semantics.linkage {
            Linkage::Classes => program.classes.contains_key(path[0]),
            Linkage::Package => true,
            Linkage::Declarations => list_entries().any(|(file, _)| {
                let is_included_by = |importer: &IndexedFile| importer.source.imports_file(file.source);
                file.source.path == program.files[self.file_index].source.path
                    || program.files.iter().any(is_included_by)
            }),
            _ if path.len() > 1
                && let Some(partial_resolution) = self.resolve_in_module(self.file_index, path) =>
            {
                return Some(partial_resolution);
            }
            _ => qualifier_count > 0,
        };
        let symbols = list_entries().flat_map(|(_, entry)| &entry.symbols).filter(|_| is_visible);
        Some((Target::UserDefined(self.select_symbols(symbols.copied(), path.len() == 1)?), path[1..].to_vec()))
    }

    fn resolve_member(&self, target: Target<'a>, name: &'a str, is_last_component: bool) -> Target<'a> {
        let program = self.program;
        let type_name = match target {
            Target::External { mut path, origin } => {
                path.push(name);
                return Target::External { path, origin };
            }
            Target::UserDefined(symbols) => {
                let definition = symbols[0].definition;
                // An object literal is the owner of its methods.
                let is_owner = program.members_by_owner.contains_key(definition.name.as_str());
                let is_instance = definition.kind == DefinitionKind::Variable && !is_owner;
                if is_instance {
                    program.variable_types.get(definition.name.as_str()).copied()
                } else {
                    Some(definition.name.as_str())
                }
            }
            Target::DynamicMember(field) => program.variable_types.get(field).copied(),
            Target::Object(type_name) => type_name,
        };
        let Some(type_name) = type_name.filter(|name| !name.is_empty()) else { return Target::DynamicMember(name) };
        match self.find_member(type_name, name, is_last_component) {
            // An abstract method is dispatched dynamically to its implementations.
            Some(symbols) if !symbols[0].definition.is_declaration => Target::UserDefined(symbols),
            None if contains_name(program.semantics.builtin_types, type_name)
                && !program.classes.contains_key(type_name) =>
            {
                Target::External { path: vec![type_name, name], origin: Origin::Method }
            }
            _ => Target::DynamicMember(name),
        }
    }

    /// The members called `name` of `class`, or of its nearest superclass that has any.
    fn find_member(&self, class: &'a str, name: &str, is_last_component: bool) -> Option<Vec<Symbol<'a>>> {
        let members = self.program.members_by_name.get(name)?;
        self.program.list_class_hierarchy(class).into_iter().filter(|owner| *owner != name).find_map(|owner| {
            let members = self.program.limit_symbols(members.iter().copied());
            let own_members = members.filter(|member| member.definition.owner.as_deref() == Some(owner));
            self.select_symbols(own_members, is_last_component)
        })
    }

    /// Those of one name's `symbols` that the reference can mean. The result is never empty.
    fn select_symbols(
        &self,
        symbols: impl Iterator<Item = Symbol<'a>>,
        is_last_component: bool,
    ) -> Option<Vec<Symbol<'a>>> {
        let argument_count = match self.reference.access {
            Access::Call(argument_count) if is_last_component => Some(argument_count),
            _ => None,
        };
        let has_matching_kind = |symbol: &Symbol| match symbol.definition.kind {
            _ if self.program.semantics.has_function_values => true,
            DefinitionKind::Class => true,
            kind => (kind != DefinitionKind::Variable) == argument_count.is_some(),
        };
        let mut symbols: Vec<_> = self.program.limit_symbols(symbols).filter(has_matching_kind).collect();
        if let Some(Some(argument_count)) = argument_count {
            retain_matching_arity(&mut symbols, argument_count);
        }
        if symbols.iter().any(|symbol| !symbol.definition.is_declaration) {
            symbols.retain(|symbol| !symbol.definition.is_declaration);
        }
        let file_index =
            symbols.iter().find(|symbol| symbol.file_index == self.file_index).or(symbols.first())?.file_index;
        symbols.retain(|symbol| symbol.file_index == file_index);
        if self.program.is_dynamic {
            retain_last_definition(&mut symbols);
        }
        Some(symbols)
    }
}

pub fn retain_matching_arity(symbols: &mut Vec<Symbol>, argument_count: usize) {
    // Default arguments may be written on the prototype only, so overloads are identified by their maximum.
    let arities = symbols.iter().filter_map(|symbol| symbol.definition.arity.as_ref());
    let max_arities: Vec<_> =
        arities.filter(|arity| arity.contains(&argument_count)).map(|arity| *arity.end()).collect();
    symbols.retain(|symbol| symbol.definition.arity.as_ref().is_none_or(|arity| max_arities.contains(arity.end())));
}

/// Removes the functions and classes that a later one replaces. A variable may wrap its earlier value, so each stays.
pub fn retain_last_definition(symbols: &mut Vec<Symbol>) {
    let is_replaceable = |symbol: &Symbol| symbol.definition.kind != DefinitionKind::Variable;
    let last_unit_id = symbols.iter().rfind(|symbol| is_replaceable(symbol)).map(|symbol| symbol.get_unit_id());
    symbols.retain(|symbol| !is_replaceable(symbol) || Some(symbol.get_unit_id()) == last_unit_id);
}
