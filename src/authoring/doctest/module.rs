//! What the importers learn from a Python file without running it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::examples::find_docstring;
use crate::error::{AuthoringError, Error, Result, WithPath};
use crate::languages;
use crate::model::File;
use crate::source::{Definition, Node, Outline, Rank, SourceFile};

/// The identifiers through which code writes to standard output.
pub const OUTPUT_NAMES: [&str; 3] = ["print", "pprint", "stdout"];

pub struct Module<'a> {
    pub root: Node<'a>,
    pub outline: &'a Outline,
}

/// The text of a Python file, with line feeds for line ends.
pub fn read_python_file(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_path(path)?;
    let (text, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text.lines().position(|line| has_invalid_bytes && line.contains('\u{fffd}')) {
        Some(index) => {
            Err(Error::Authoring { path: path.to_owned(), source: AuthoringError::InvalidEncoding(index + 1) })
        }
        None => Ok(text),
    }
}

pub fn parse_python(text: &str) -> SourceFile {
    let python = languages::find_by_name("python").expect("Python is a registered language");
    let file = File { path: "doctest.py".to_owned(), bytes: format!("{text}\n").into_bytes().into() };
    SourceFile::new(&file, python.get_spec().grammar, false)
}

impl<'a> Module<'a> {
    /// `path` is where `source` is from.
    pub fn new(source: &'a SourceFile, path: &Path) -> Result<Self> {
        let to_error = |_| Error::Authoring { path: path.to_owned(), source: AuthoringError::InvalidPython(1) };
        Ok(Self { root: source.parse().map_err(to_error)?.root(), outline: source.get_outline() })
    }

    pub fn list_globals(&self) -> impl Iterator<Item = &'a Definition> {
        self.outline
            .definitions
            .iter()
            .filter(|definition| definition.owner.is_none() && definition.rank != Rank::Local)
    }

    pub fn find_global(&self, name: &str) -> Option<&'a Definition> {
        self.list_globals().find(|global| global.name == name)
    }

    /// The definition without its decorators.
    pub fn get_node(&self, definition: &Definition) -> Node<'a> {
        let node = self.root.get_node(definition.node_index);
        node.get_field("definition").unwrap_or(node)
    }

    pub fn find_docstring(&self, definition: &Definition) -> Option<Node<'a>> {
        find_docstring(self.get_node(definition).get_field("body")?)
    }

    /// Whether `function` refers to standard output, directly or through other definitions of the file.
    pub fn may_print(&self, function: &Definition) -> bool {
        let (mut names, mut pending_names) = (BTreeSet::new(), vec![&function.name[..]]);
        while let Some(name) = pending_names.pop() {
            for definition in self.outline.definitions.iter().filter(|definition| definition.name == name) {
                let nodes = self.root.get_node(definition.node_index).descendants();
                let identifiers = nodes.filter(|node| node.kind() == "identifier").map(Node::text);
                pending_names.extend(identifiers.filter(|identifier| names.insert(*identifier)));
            }
        }
        OUTPUT_NAMES.iter().any(|name| names.contains(name))
    }

    /// Whether a call of `function` can have a result other than `None`.
    pub fn may_return_value(&self, function: &Definition) -> bool {
        let is_result = |node: Node| match node.kind() {
            "return_statement" => node.named_children().any(|child| !matches!(child.kind(), "none" | "comment")),
            kind => matches!(kind, "yield" | "decorator"),
        };
        self.root.get_node(function.node_index).descendants().any(is_result)
    }
}
