//! What a file's code uses and binds, in a form that is the same for every language.

use std::ops::Range;

use super::tree::Node;
use crate::model::Construct;

/// How a language resolves names. The lists of names are separated by spaces.
#[derive(Debug)]
pub struct Semantics {
    pub collect_usage: fn(Node) -> Usage,
    pub linkage: Linkage,
    /// Whether a method refers to the members of its class by their bare names.
    pub has_implicit_this: bool,
    /// Otherwise a variable never shadows a function, and a bare name never refers to one.
    pub has_function_values: bool,
    /// Besides the name of the class.
    pub constructor_names: &'static str,
    /// The standard library's types whose methods never call back into the student's by name.
    pub builtin_types: &'static str,
    /// The names that need no import.
    pub builtin_names: &'static str,
    /// The module that qualifies a name that has no import.
    pub prelude: &'static [&'static str],
    /// The first components of the qualified names that reach a library without an import.
    pub library_roots: &'static str,
    /// The names that well-known modules provide, which tell whether a wildcard import or an include is used.
    /// An extension method has a leading dot.
    pub module_exports: &'static [(&'static str, &'static str)],
    /// Splits a module's name into components, the same for each of its spellings.
    pub split_module_name: fn(&str) -> Vec<String>,
}

/// How one file reaches the definitions in another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    /// Through a path in which each file is a module.
    Modules,
    /// As `Modules`, if the import is relative.
    RelativeModules,
    /// Every class is visible everywhere.
    Classes,
    /// Every top-level name is visible everywhere.
    Package,
    /// Everything is visible that is declared in the file or in a header.
    Declarations,
}

#[derive(Debug, Default)]
pub struct Usage<'a> {
    pub references: Vec<Reference<'a>>,
    pub bindings: Vec<Binding<'a>>,
    pub fields: Vec<Field<'a>>,
    pub constructs: Vec<(Node<'a>, Construct)>,
}

/// A use of a name, such as `sorted`, `heapq.nlargest` or `self.items.sort`.
#[derive(Debug, Clone)]
pub struct Reference<'a> {
    pub node: Node<'a>,
    pub receiver: Receiver<'a>,
    /// The names after `receiver`.
    pub path: Vec<&'a str>,
    pub access: Access,
}

/// What precedes the path of a reference.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Receiver<'a> {
    None,
    This,
    Super,
    /// Any other expression, with the name of its type if the syntax shows it.
    Expression(Option<&'a str>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    /// With the number of arguments, if it is known.
    Call(Option<usize>),
    /// Passed to a function, which may call it.
    Argument,
    Value,
    /// An assignment that would modify a global variable if the name were one.
    Write,
    /// A use that cannot lead to a call, such as a type annotation.
    NonCallUse,
}

/// A parameter or a variable.
#[derive(Debug, Clone)]
pub struct Binding<'a> {
    pub name: &'a str,
    /// `None` for the top level.
    pub scope: Option<Node<'a>>,
    /// The node indices of the assignment, before whose end the name is not yet bound. Empty for a parameter.
    pub assignment_range: Range<usize>,
    pub type_name: Option<&'a str>,
}

#[derive(Debug, Clone)]
pub struct Field<'a> {
    pub name: Node<'a>,
    pub owner: &'a str,
    pub is_public: bool,
    pub type_name: Option<&'a str>,
}

impl<'a> Usage<'a> {
    pub fn add_reference(&mut self, node: Node<'a>, receiver: Receiver<'a>, path: Vec<&'a str>, access: Access) {
        if !path.is_empty() {
            self.references.push(Reference { node, receiver, path, access });
        }
    }

    /// Records `call` as recursion if it passes a parameter to itself, as a lambda's `self(self, n - 1)` does.
    pub fn add_self_application(&mut self, call: Node<'a>) {
        let Some(callee) = call.get_field_text("function") else { return };
        let is_parameter = |scope: Node| {
            let parameters = scope.get_field("declarator").unwrap_or(scope).get_field("parameters");
            parameters.is_some_and(|parameters| parameters.tokens().any(|token| token.text() == callee))
        };
        if call.get_field("arguments").is_some_and(|arguments| arguments.has_token(callee))
            && call.scopes().any(is_parameter)
        {
            self.constructs.push((call, Construct::Recursion));
        }
    }

    /// Binds `name` in its own scope: from the end of `assignment`, or else throughout.
    pub fn add_binding(&mut self, name: Node<'a>, assignment: Option<Node<'a>>, type_name: Option<&'a str>) {
        let assignment = assignment.map_or(0..0, Node::index_range);
        self.bindings.push(Binding { name: name.text(), scope: name.scope(), assignment_range: assignment, type_name });
    }
}

/// The node kind of a member access such as `a.b`, and the names of its two fields.
#[derive(Debug, Clone, Copy)]
pub struct MemberSyntax {
    pub kind: &'static str,
    pub object_field: &'static str,
    pub member_field: &'static str,
}

impl MemberSyntax {
    /// Whether `node` is one part of a longer member access.
    pub fn is_inside_chain(self, node: Node) -> bool {
        node.parent_kind() == self.kind
    }

    /// The expression that `node` starts with, and the members that follow it.
    pub fn split_chain(self, mut node: Node<'_>) -> (Node<'_>, Vec<&str>) {
        let mut members = Vec::new();
        while let Some(object) = node.get_field(self.object_field).filter(|_| node.kind() == self.kind) {
            members.extend(node.get_field_text(self.member_field));
            node = object;
        }
        members.reverse();
        (node, members)
    }
}

pub fn contains_name(name_list: &str, name: &str) -> bool {
    name_list.split(' ').any(|listed_name| listed_name == name)
}

/// Splits at `.`, `::`, `->` and `/`.
pub fn split_qualified_name(name: &str) -> Vec<String> {
    let name = name.trim().replace("->", ".");
    name.split(['.', ':', '/']).filter(|component| !matches!(*component, "" | "*")).map(str::to_owned).collect()
}
