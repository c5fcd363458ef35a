//! The files that a solution may use, indexed by scope and by class.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::source::file::SourceFile;
use crate::source::outline::{Definition, DefinitionKind, Import, ImportBinding, Rank};
use crate::source::tree::{Node, ParseLimitError};
use crate::source::usage::{Binding, Linkage, Semantics, Usage, contains_name};

/// The number of superclasses that a member lookup visits.
const MAX_BASE_COUNT: usize = 50;
/// The number of overloads, redefinitions and methods of one name that a lookup visits.
pub const MAX_DEFINITIONS_PER_NAME: usize = 200;

/// A definition, and the index of its file.
#[derive(Debug, Clone, Copy)]
pub struct Symbol<'a> {
    pub file_index: usize,
    pub definition: &'a Definition,
}

/// The code of one definition without the definitions nested in it, or with `node_index` 0, a file's top-level code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UnitId {
    pub file_index: usize,
    pub node_index: usize,
}

impl Symbol<'_> {
    pub fn get_unit_id(self) -> UnitId {
        UnitId { file_index: self.file_index, node_index: self.definition.node_index }
    }
}

#[derive(Debug, Default)]
pub struct Unit<'a> {
    /// More than one for `a, b = 1, 2`.
    pub definitions: Vec<&'a Definition>,
    /// The class that `this` refers to.
    pub class: Option<&'a str>,
    /// The node indices of the nested units that count as part of this one.
    pub nested_indices: Vec<usize>,
    /// Indices into [`Usage::references`].
    pub reference_indices: Vec<usize>,
}

/// Everything that one scope binds to one name.
#[derive(Debug, Default)]
pub struct ScopeEntry<'a> {
    pub symbols: Vec<Symbol<'a>>,
    pub import: Option<&'a Import>,
    /// The first binding, with the type on which all of them agree.
    pub binding: Option<Binding<'a>>,
}

#[derive(Debug)]
pub struct IndexedFile<'a> {
    pub source: &'a SourceFile,
    pub root: Node<'a>,
    pub usage: Usage<'a>,
    pub wildcard_imports: Vec<&'a Import>,
    /// By the node index of the scope, which is 0 for the top level.
    pub scopes: HashMap<(usize, &'a str), ScopeEntry<'a>>,
    pub exports: HashMap<&'a str, Vec<Symbol<'a>>>,
    pub units: HashMap<usize, Unit<'a>>,
    /// For each node, the node index of its unit.
    pub unit_indices: Vec<usize>,
}

#[derive(Debug)]
pub struct Program<'a> {
    pub semantics: &'static Semantics,
    pub is_dynamic: bool,
    /// The main file is first.
    pub files: Vec<IndexedFile<'a>>,
    pub namespaces: HashSet<&'a str>,
    pub classes: HashMap<&'a str, Vec<Symbol<'a>>>,
    pub members_by_owner: HashMap<&'a str, Vec<Symbol<'a>>>,
    pub members_by_name: HashMap<&'a str, Vec<Symbol<'a>>>,
    /// By name, the type on which all fields and top-level variables of that name agree.
    pub variable_types: HashMap<&'a str, &'a str>,
    /// The first name whose lookup exceeded [`MAX_DEFINITIONS_PER_NAME`], and so has an incomplete result.
    pub truncated_name: OnceCell<String>,
}

/// The sentinel type of a name that is assigned values of different types.
const CONFLICTING_TYPES: &str = "";

impl<'a> Program<'a> {
    /// Fails with the first linked file that exceeds the parser's limits.
    pub fn new(
        main: &'a SourceFile,
        sources: &'a [Arc<SourceFile>],
    ) -> Result<Self, (&'a SourceFile, ParseLimitError)> {
        let linked_files = list_linked_files(main, sources);
        let namespaces = linked_files.iter().flat_map(|source| &source.get_outline().namespaces).map(String::as_str);
        let mut program = Self {
            semantics: main.grammar.semantics,
            is_dynamic: main.grammar.is_dynamic,
            files: Vec::new(),
            // A student may add a specialization to `std`, which does not make its functions theirs.
            namespaces: namespaces.filter(|name| !main.grammar.semantics.prelude.starts_with(&[name])).collect(),
            classes: HashMap::new(),
            members_by_owner: HashMap::new(),
            members_by_name: HashMap::new(),
            variable_types: HashMap::new(),
            truncated_name: OnceCell::new(),
        };
        for source in linked_files {
            program.add_file(source, source.parse().map_err(|error| (source, error))?.root());
        }
        Ok(program)
    }

    fn add_file(&mut self, source: &'a SourceFile, root: Node<'a>) {
        let (outline, usage) = (source.get_outline(), (self.semantics.collect_usage)(root));
        let mut scopes: HashMap<_, ScopeEntry> = HashMap::new();
        let mut exports: HashMap<_, Vec<_>> = HashMap::new();
        for definition in &outline.definitions {
            let (symbol, name) = (Symbol { file_index: self.files.len(), definition }, definition.name.as_str());
            if definition.kind == DefinitionKind::Class {
                self.classes.entry(name).or_default().push(symbol);
            }
            match definition.owner.as_deref().filter(|owner| !self.namespaces.contains(owner)) {
                Some(owner) => {
                    self.members_by_owner.entry(owner).or_default().push(symbol);
                    self.members_by_name.entry(name).or_default().push(symbol);
                }
                None if definition.is_export => exports.entry(name).or_default().push(symbol),
                None => {
                    let scope_index = get_scope_index(source.get_node(definition).scope());
                    scopes.entry((scope_index, name)).or_default().symbols.push(symbol);
                }
            }
        }
        for import in &outline.imports {
            if let ImportBinding::Name(name) = &import.binding {
                let scope_index = get_scope_index(root.get_node(import.node_index).scope());
                scopes.entry((scope_index, name.as_str())).or_default().import = Some(import);
            }
        }
        for binding in &usage.bindings {
            let entry = scopes.entry((get_scope_index(binding.scope), binding.name)).or_default();
            let first_binding = entry.binding.get_or_insert_with(|| binding.clone());
            first_binding.type_name = binding
                .type_name
                .map(|new_type| merge_types(first_binding.type_name, new_type))
                .or(first_binding.type_name);
        }
        let globals = usage.bindings.iter().filter(|binding| binding.scope.is_none());
        let fields = usage.fields.iter().map(|field| (field.name.text(), field.type_name));
        for (name, type_name) in globals.map(|binding| (binding.name, binding.type_name)).chain(fields) {
            let merged_type = type_name.map(|new_type| merge_types(self.variable_types.get(name).copied(), new_type));
            self.variable_types.extend(merged_type.map(|merged_type| (name, merged_type)));
        }
        let wildcard_imports =
            outline.imports.iter().filter(|import| import.binding == ImportBinding::Wildcard).collect();
        let (units, unit_indices) = build_units(source, root, &usage);
        self.files.push(IndexedFile { source, root, usage, wildcard_imports, scopes, exports, units, unit_indices });
    }

    pub fn get_unit(&self, id: UnitId) -> &Unit<'a> {
        &self.files[id.file_index].units[&id.node_index]
    }

    pub fn find_unit_id(&self, file_index: usize, node: Node) -> UnitId {
        UnitId { file_index, node_index: self.files[file_index].unit_indices[node.index()] }
    }

    /// `class`, then its superclasses, nearest first.
    pub fn list_class_hierarchy(&self, class: &'a str) -> Vec<&'a str> {
        let (mut hierarchy, mut index) = (vec![class], 0);
        while index < hierarchy.len() {
            let bases = self
                .classes
                .get(hierarchy[index])
                .into_iter()
                .flatten()
                .take(MAX_BASE_COUNT)
                .flat_map(|class| &class.definition.bases);
            for base in bases.take(MAX_BASE_COUNT) {
                if hierarchy.len() < MAX_BASE_COUNT && !hierarchy.contains(&base.as_str()) {
                    hierarchy.push(base);
                }
            }
            index += 1;
        }
        hierarchy
    }

    /// The first [`MAX_DEFINITIONS_PER_NAME`] of one name's `symbols`. Reaching a further one sets `truncated_name`.
    pub fn limit_symbols(&self, symbols: impl Iterator<Item = Symbol<'a>>) -> impl Iterator<Item = Symbol<'a>> {
        symbols.enumerate().map_while(|(index, symbol)| {
            if index < MAX_DEFINITIONS_PER_NAME {
                return Some(symbol);
            }
            self.truncated_name.get_or_init(|| symbol.definition.name.clone());
            None
        })
    }

    pub fn list_members(&self, class: &str) -> impl Iterator<Item = Symbol<'a>> + use<'_, 'a> {
        self.members_by_owner.get(class).into_iter().flatten().copied()
    }

    pub fn is_constructor(&self, definition: &Definition) -> bool {
        definition.owner.as_ref() == Some(&definition.name)
            || contains_name(self.semantics.constructor_names, &definition.name)
    }
}

fn merge_types<'a>(known_type: Option<&'a str>, new_type: &'a str) -> &'a str {
    if known_type.is_none_or(|known_type| known_type == new_type) { new_type } else { CONFLICTING_TYPES }
}

fn get_scope_index(scope: Option<Node>) -> usize {
    scope.map_or(0, Node::index)
}

fn build_units<'a>(source: &'a SourceFile, root: Node<'a>, usage: &Usage) -> (HashMap<usize, Unit<'a>>, Vec<usize>) {
    let mut units = HashMap::from([(0, Unit::default())]);
    for definition in &source.get_outline().definitions {
        units.entry(definition.node_index).or_default().definitions.push(definition);
    }
    let mut unit_indices = vec![0];
    for node in root.descendants().skip(1) {
        let outer_index = node.parent().map_or(0, |parent| unit_indices[parent.index()]);
        let Some(definition) = units.get(&node.index()).and_then(|unit| unit.definitions.first().copied()) else {
            unit_indices.push(outer_index);
            continue;
        };
        unit_indices.push(node.index());
        let outer_unit = units.entry(outer_index).or_default();
        let is_in_function = outer_unit.definitions.iter().any(|outer_unit| outer_unit.is_callable());
        let is_anonymous = definition.owner.as_deref().map_or(definition.rank == Rank::Local, str::is_empty);
        let is_callback = definition.is_callable() && is_anonymous && (outer_index != 0 || source.grammar.is_dynamic);
        let is_initializer =
            definition.kind == DefinitionKind::Variable && (outer_index != 0 || definition.rank > Rank::Local);
        if is_in_function || is_callback || is_initializer {
            outer_unit.nested_indices.push(node.index());
        }
        let own_class = Some(definition.name.as_str()).filter(|_| definition.kind == DefinitionKind::Class);
        let class = own_class.or(definition.owner.as_deref()).or(outer_unit.class);
        units.entry(node.index()).or_default().class = class;
    }
    for (index, reference) in usage.references.iter().enumerate() {
        units.entry(unit_indices[reference.node.index()]).or_default().reference_indices.push(index);
    }
    (units, unit_indices)
}

/// The name under which other files import `source`.
pub fn get_module_name(source: &SourceFile) -> &str {
    let is_package = matches!(source.stem(), "__init__" | "mod" | "index");
    source.path.rsplit('/').nth(1).filter(|_| is_package).unwrap_or(source.stem())
}

/// `main`, then the files that it may use, directly or through each other. Other files are not parsed needlessly.
fn list_linked_files<'a>(main: &'a SourceFile, sources: &'a [Arc<SourceFile>]) -> Vec<&'a SourceFile> {
    let family_files =
        sources.iter().map(Arc::as_ref).filter(|candidate| candidate.grammar.family == main.grammar.family);
    let mut unlinked_files: Vec<_> = family_files.filter(|candidate| candidate.path != main.path).collect();
    unlinked_files.sort_by_key(|candidate| {
        (!candidate.is_sibling_of(main), !main.grammar.is_dynamic && candidate.is_entry_point())
    });
    let (mut linked_files, mut index) = (vec![main], 0);
    while let Some(importer) = linked_files.get(index).copied() {
        let is_used = |candidate: &mut &SourceFile| {
            let provides_name = |definition: &Definition| {
                let is_global =
                    main.grammar.semantics.linkage != Linkage::Classes || definition.kind == DefinitionKind::Class;
                ((is_global && definition.rank > Rank::Local) || definition.is_detached_method)
                    && definition.name != "main"
                    && importer.contains_identifier(&definition.name)
            };
            importer.contains_identifier(get_module_name(candidate))
                || (candidate.stem().contains(['-', '.', ' ']) && importer.imports_file(candidate))
                || (!main.grammar.is_dynamic && candidate.get_outline().definitions.iter().any(provides_name))
        };
        linked_files.extend(unlinked_files.extract_if(.., is_used));
        index += 1;
    }
    linked_files
}
