//! A syntax tree as a flat array in preorder, so that no traversal recurses and a node's parent is one lookup.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, OnceLock};

use tree_sitter::{Language, ParseOptions, ParseState, Parser};

const MAX_SOURCE_BYTES: usize = 4 << 20;
/// Error recovery can rescan the text once for each token. Counting reads bounds that without a clock.
const CHUNK_BYTES: usize = 256;
const MAX_READS_PER_CHUNK: usize = 50;
/// The number of enclosing scopes that [`Node::scopes`] yields.
const MAX_SCOPE_DEPTH: usize = 100;
const NO_NODE: u32 = u32::MAX;

/// How to parse one language.
#[derive(Debug)]
pub struct ParserSpec {
    load_language: Option<fn() -> Language>,
    /// The kinds of node that [`Node::scopes`] yields.
    scope_kinds: &'static [&'static str],
    /// Replaces text that the compiler never sees with spaces, preserving offsets and line breaks.
    mask_text: fn(&str) -> Cow<'_, str>,
    /// Rewrites valid code that the grammar rejects, preserving offsets. It is tried only on a text with errors.
    repair_text: Option<fn(&str) -> String>,
    language: OnceLock<Language>,
}

impl ParserSpec {
    pub const fn new(load_language: fn() -> Language, scope_kinds: &'static [&'static str]) -> Self {
        Self::with_mask(load_language, scope_kinds, |text| Cow::Borrowed(text))
    }

    pub const fn with_mask(
        load_language: fn() -> Language,
        scope_kinds: &'static [&'static str],
        mask_text: fn(&str) -> Cow<'_, str>,
    ) -> Self {
        Self {
            load_language: Some(load_language),
            scope_kinds,
            mask_text,
            repair_text: None,
            language: OnceLock::new(),
        }
    }

    /// For a language whose files have no syntax tree.
    pub const fn absent() -> Self {
        Self {
            load_language: None,
            scope_kinds: &[],
            mask_text: |text| Cow::Borrowed(text),
            repair_text: None,
            language: OnceLock::new(),
        }
    }

    pub fn is_present(&self) -> bool {
        self.load_language.is_some()
    }

    pub const fn with_repair(mut self, repair_text: fn(&str) -> String) -> Self {
        self.repair_text = Some(repair_text);
        self
    }
}

/// Why a text has no syntax tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ParseLimitError {
    #[error("the file's {0} bytes exceed the parser's limit of {MAX_SOURCE_BYTES} bytes")]
    TooLarge(usize),
    #[error("the file has too many syntax errors to parse")]
    TooManyErrors,
    #[error("the syntax of a custom language is unknown")]
    NoGrammar,
}

/// Both numbers start at 1. `column` counts characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
struct NodeData {
    kind: &'static str,
    field_name: &'static str,
    byte_range: Range<u32>,
    parent_index: u32,
    previous_sibling_index: u32,
    scope_index: u32,
    /// The index after the last descendant.
    subtree_end: u32,
    is_named: bool,
}

#[derive(Debug)]
pub struct SyntaxTree {
    text: Arc<str>,
    /// The offsets of the line feeds before any repair, which may join lines.
    line_ends: Vec<usize>,
    /// Without comments.
    nodes: Vec<NodeData>,
    comment_ranges: Vec<Range<usize>>,
    error_offset: Option<usize>,
}

impl SyntaxTree {
    pub fn parse(spec: &'static ParserSpec, text: &Arc<str>) -> Result<Self, ParseLimitError> {
        if text.len() > MAX_SOURCE_BYTES {
            return Err(ParseLimitError::TooLarge(text.len()));
        }
        let text = match (spec.mask_text)(text) {
            Cow::Borrowed(_) => Arc::clone(text),
            Cow::Owned(masked_text) => masked_text.into(),
        };
        let language = spec.language.get_or_init(spec.load_language.ok_or(ParseLimitError::NoGrammar)?);
        let parser_tree = run_parser(language, &text).ok_or(ParseLimitError::TooManyErrors)?;
        let repaired = spec.repair_text.filter(|_| parser_tree.root_node().has_error()).and_then(|repair_text| {
            let repaired_text = repair_text(&text);
            let repaired_tree = run_parser(language, &repaired_text)?;
            (!repaired_tree.root_node().has_error()).then(|| (repaired_text.into(), repaired_tree))
        });
        let line_ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let (text, parser_tree) = repaired.unwrap_or((text, parser_tree));
        let mut tree = Self { text, line_ends, nodes: Vec::new(), comment_ranges: Vec::new(), error_offset: None };
        tree.copy_nodes(&parser_tree, language, spec.scope_kinds);
        Ok(tree)
    }

    fn copy_nodes(&mut self, parser_tree: &tree_sitter::Tree, language: &'static Language, scope_kinds: &[&str]) {
        let mut cursor = parser_tree.walk();
        let (mut parent_index, mut previous_sibling_index) = (NO_NODE, NO_NODE);
        self.nodes.reserve(parser_tree.root_node().descendant_count());
        loop {
            let node = cursor.node();
            let kind = language.node_kind_for_id(node.kind_id()).unwrap_or("ERROR");
            // A missing token may be hidden, and then only its parent reports it.
            let has_own_error = || node.is_error() || !node.children(&mut node.walk()).any(|child| child.has_error());
            if self.error_offset.is_none() && node.has_error() && has_own_error() {
                self.error_offset = Some(node.start_byte());
            }
            if node.is_extra() && !node.is_error() {
                self.comment_ranges.push(node.byte_range());
            } else {
                let index = self.nodes.len() as u32;
                let get_scope_index = |data: &NodeData| {
                    if data.is_named && scope_kinds.contains(&data.kind) { parent_index } else { data.scope_index }
                };
                self.nodes.push(NodeData {
                    kind,
                    field_name: cursor.field_id().and_then(|id| language.field_name_for_id(id.get())).unwrap_or(""),
                    byte_range: node.start_byte() as u32..node.end_byte() as u32,
                    parent_index,
                    previous_sibling_index,
                    scope_index: self.nodes.get(parent_index as usize).map_or(NO_NODE, get_scope_index),
                    subtree_end: index + 1,
                    is_named: node.is_named(),
                });
                if cursor.goto_first_child() {
                    (parent_index, previous_sibling_index) = (index, NO_NODE);
                    continue;
                }
                previous_sibling_index = index;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                self.nodes[parent_index as usize].subtree_end = self.nodes.len() as u32;
                (previous_sibling_index, parent_index) = (parent_index, self.nodes[parent_index as usize].parent_index);
            }
        }
    }

    pub fn root(&self) -> Node<'_> {
        self.get_node(0)
    }

    /// `index` is a [`Node::index`] of this tree.
    pub fn get_node(&self, index: usize) -> Node<'_> {
        Node { tree: self, index: index as u32 }
    }

    pub fn is_in_comment(&self, offset: usize) -> bool {
        let index = self.comment_ranges.partition_point(|comment| comment.end <= offset);
        self.comment_ranges.get(index).is_some_and(|comment| comment.contains(&offset))
    }

    pub fn has_error(&self) -> bool {
        self.error_offset.is_some()
    }

    pub fn find_first_error(&self) -> Option<Position> {
        let prefix = self.text.get(..self.error_offset?).unwrap_or_default();
        let column = prefix.chars().rev().take_while(|c| *c != '\n').count() + 1;
        Some(Position { line: prefix.split('\n').count(), column })
    }
}

fn run_parser(language: &Language, text: &str) -> Option<tree_sitter::Tree> {
    let mut parser = Parser::new();
    parser.set_language(language).expect("each grammar has an ABI that tree-sitter supports");
    let remaining_read_count = Cell::new((text.len() / CHUNK_BYTES + 100) * MAX_READS_PER_CHUNK);
    let mut read_chunk = |offset: usize, _| {
        remaining_read_count.set(remaining_read_count.get().saturating_sub(1));
        let end = text.ceil_char_boundary(offset + CHUNK_BYTES);
        text.as_bytes().get(offset..end).filter(|_| remaining_read_count.get() > 0).unwrap_or_default()
    };
    let mut check_budget = |_: &ParseState| {
        if remaining_read_count.get() == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut check_budget);
    parser.parse_with_options(&mut read_chunk, None, Some(options)).filter(|_| remaining_read_count.get() > 0)
}

/// A node of a [`SyntaxTree`]. Kinds and field names are those of the tree-sitter grammar.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a SyntaxTree,
    index: u32,
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} on line {}", self.kind(), self.line())
    }
}

impl<'a> Node<'a> {
    fn get_data(self) -> &'a NodeData {
        &self.tree.nodes[self.index as usize]
    }

    fn with_index(self, index: u32) -> Option<Self> {
        (index != NO_NODE).then_some(Self { index, ..self })
    }

    /// The node of the same tree whose [`Self::index`] is `index`.
    pub fn get_node(self, index: usize) -> Self {
        self.tree.get_node(index)
    }

    /// The position in preorder.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The indices of this node and its descendants.
    pub fn index_range(self) -> Range<usize> {
        self.index()..self.get_data().subtree_end as usize
    }

    pub fn kind(self) -> &'static str {
        self.get_data().kind
    }

    /// The field of the parent that holds this node, or an empty string.
    pub fn field_name(self) -> &'static str {
        self.get_data().field_name
    }

    /// False for keywords and punctuation.
    pub fn is_named(self) -> bool {
        self.get_data().is_named
    }

    pub fn byte_range(self) -> Range<usize> {
        self.get_data().byte_range.start as usize..self.get_data().byte_range.end as usize
    }

    pub fn text(self) -> &'a str {
        self.tree.text.get(self.byte_range()).unwrap_or_default()
    }

    /// Starts at 1.
    pub fn line(self) -> usize {
        self.tree.line_ends.partition_point(|end| *end < self.byte_range().start) + 1
    }

    pub fn parent(self) -> Option<Self> {
        self.with_index(self.get_data().parent_index)
    }

    /// An empty string for the root.
    pub fn parent_kind(self) -> &'static str {
        self.parent().map_or("", Self::kind)
    }

    /// Innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The innermost enclosing function or class, or `None` at the top level.
    pub fn scope(self) -> Option<Self> {
        self.with_index(self.get_data().scope_index)
    }

    /// The enclosing functions and classes, innermost first.
    pub fn scopes(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.scope(), |node| node.scope()).take(MAX_SCOPE_DEPTH)
    }

    pub fn previous_sibling(self) -> Option<Self> {
        self.with_index(self.get_data().previous_sibling_index)
    }

    pub fn next_sibling(self) -> Option<Self> {
        let index = self.get_data().subtree_end;
        (index < self.parent()?.get_data().subtree_end).then_some(Self { index, ..self })
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let first_child = Self { index: self.index + 1, ..self };
        std::iter::successors((first_child.index < self.get_data().subtree_end).then_some(first_child), |node| {
            node.next_sibling()
        })
    }

    pub fn named_children(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is_named())
    }

    pub fn get_field(self, field_name: &str) -> Option<Self> {
        self.children().find(|child| child.field_name() == field_name)
    }

    pub fn get_field_text(self, field_name: &str) -> Option<&'a str> {
        self.get_field(field_name).map(Self::text)
    }

    pub fn list_fields(self, field_name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.field_name() == field_name)
    }

    pub fn find_child(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    /// Whether a child's whole text is `text`, as for a keyword.
    pub fn has_token(self, text: &str) -> bool {
        self.children().any(|child| child.text() == text)
    }

    /// This node and its descendants, in preorder.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.get_data().subtree_end).map(move |index| Self { index, ..self })
    }

    /// Like [`Self::descendants`], without the subtrees whose root satisfies `is_pruned`.
    pub fn descendants_except(self, is_pruned: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        let mut index = self.index;
        std::iter::from_fn(move || {
            while index < self.get_data().subtree_end {
                let node = Self { index, ..self };
                if !is_pruned(node) {
                    index += 1;
                    return Some(node);
                }
                index = node.get_data().subtree_end;
            }
            None
        })
    }

    /// The leaves under this node, in order.
    pub fn tokens(self) -> impl Iterator<Item = Self> {
        self.descendants().filter(|node| node.index_range().len() == 1)
    }

    /// The text of the tokens that `nodes` span, on one line and without comments.
    pub fn join_tokens(nodes: impl IntoIterator<Item = Self>) -> String {
        let (mut text, mut previous_end) = (String::new(), None);
        for token in nodes.into_iter().flat_map(Self::tokens) {
            if previous_end.is_some_and(|end| end < token.byte_range().start) {
                text.push(' ');
            }
            text.push_str(token.text());
            previous_end = Some(token.byte_range().end);
        }
        text
    }
}
