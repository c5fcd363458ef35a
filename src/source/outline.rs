//! What a source file defines and imports.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::tree::Node;

#[derive(Debug, Clone, Default)]
pub struct Outline {
    /// In source order.
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    /// The names of the namespaces, inline modules and package components that the file declares.
    pub namespaces: HashSet<String>,
    /// Pairs of a class and a base that the class's own definition does not list.
    pub extra_bases: Vec<(String, String)>,
    /// In a language with package declarations; empty for the default package.
    pub package: Option<String>,
    /// Whether the file has a `main` function, or its language's equivalent.
    pub is_entry_point: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DefinitionKind {
    Function,
    /// Also a struct, enum, record, interface or trait.
    Class,
    Method,
    /// Also a field, which has an `owner`.
    Variable,
}

/// The priority of a definition as the target of a kata that names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// No worker can call it: it is nested, or only declared.
    Local,
    /// An alias, a conditional definition, or a member of some class or module.
    Indirect,
    /// A plain top-level definition, or a method of `class Solution`.
    Direct,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Definition {
    pub name: String,
    pub kind: DefinitionKind,
    pub rank: Rank,
    /// The class that it is a member of.
    pub owner: Option<String>,
    /// The superclasses, interfaces and traits of a class.
    pub bases: Vec<String>,
    pub line: usize,
    /// The body is one unconditional raise, throw, panic or failing assertion, apart from a docstring: a stub.
    pub is_throwing_stub: bool,
    /// A prototype or an abstract method, without a body.
    pub is_declaration: bool,
    /// A property of the module's exports, whose name is not in scope inside the file.
    pub is_export: bool,
    /// A variable that is not constant and outlives every call, in a language that declares this.
    pub is_mutable_global: bool,
    /// A method that may be in another file than its receiver's type, as one in Go or an extension method is.
    pub is_detached_method: bool,
    /// The numbers of arguments that it accepts, in a language with overloading.
    pub arity: Option<RangeInclusive<usize>>,
    /// The [`Node::index`] of the whole definition.
    pub node_index: usize,
    /// The [`Node::index`] of the name.
    pub name_node_index: usize,
}

impl Definition {
    pub fn new(name: Node, node: Node, kind: DefinitionKind, rank: Rank) -> Self {
        Self {
            name: name.text().trim_start_matches("r#").to_owned(),
            kind,
            rank,
            owner: None,
            bases: Vec::new(),
            line: name.line(),
            is_throwing_stub: false,
            is_declaration: false,
            is_export: false,
            is_mutable_global: false,
            is_detached_method: false,
            arity: None,
            node_index: node.index(),
            name_node_index: name.index(),
        }
    }

    /// Makes it a member of `owner`, if there is one. A method of `Solution` ranks as a top-level function.
    pub fn with_owner(mut self, owner: Option<&str>) -> Self {
        self.owner = owner.map(str::to_owned);
        if owner.is_some() && self.kind == DefinitionKind::Function {
            self.kind = DefinitionKind::Method;
            if owner == Some("Solution") && !self.is_declaration {
                self.rank = Rank::Direct;
            }
        }
        self
    }

    pub fn is_callable(&self) -> bool {
        matches!(self.kind, DefinitionKind::Function | DefinitionKind::Method)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Import {
    /// The module's components, then the imported member's name if there is one. A header is one component.
    pub path: Vec<String>,
    pub binding: ImportBinding,
    /// Whether the syntax says that it names one of the student's files.
    pub is_relative: bool,
    pub node_index: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ImportBinding {
    None,
    Name(String),
    Wildcard,
}

impl Import {
    pub fn new(node: Node, path: &[&str], binding: ImportBinding) -> Self {
        let path = path.iter().map(|component| (*component).to_owned()).collect();
        Self { path, binding, is_relative: false, node_index: node.index() }
    }
}

impl Outline {
    /// Adds the definitions that the parser missed after a syntax error: each of `keywords` that a name follows.
    pub(super) fn recover_definitions(&mut self, root: Node, keywords: &[(&str, DefinitionKind)]) {
        let known_name_indices: HashSet<_> =
            self.definitions.iter().map(|definition| definition.name_node_index).collect();
        for (keyword, name) in root.tokens().zip(root.tokens().skip(1)) {
            let is_candidate = name.kind().ends_with("identifier") && !known_name_indices.contains(&name.index());
            let is_in_error = || [keyword, name].iter().any(|token| token.ancestors().take(3).any(is_error_node));
            if let Some((_, kind)) = keywords.iter().find(|(text, _)| is_candidate && *text == keyword.text())
                && is_in_error()
            {
                self.definitions.push(Definition::new(name, keyword, *kind, Rank::Direct));
            }
        }
        self.definitions.sort_by_key(|definition| definition.name_node_index);
    }
}

fn is_error_node(node: Node) -> bool {
    node.kind() == "ERROR"
}
