//! One source file, decoded. It is indexed and parsed on demand, at most once each.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::grammar::Grammar;
use super::identifiers::IdentifierIndex;
use super::line_map::{ExtractionError, LineMap, PlainSource};
use super::outline::{Definition, Outline};
use super::tree::{Node, ParseLimitError, SyntaxTree};
use crate::model::File;

#[derive(Debug)]
pub struct SourceFile {
    /// The path that the toolchain sees.
    pub path: String,
    /// The path in the submission. It differs from `path` if the file was renamed or converted.
    pub submitted_path: String,
    /// What the toolchain reads: UTF-8, unless the file declares another encoding.
    pub bytes: Arc<[u8]>,
    pub grammar: &'static Grammar,
    pub line_map: LineMap,
    pub extraction_error: Option<ExtractionError>,
    original_text: Option<String>,
    text: Arc<str>,
    has_undecodable_bytes: bool,
    identifiers: OnceLock<IdentifierIndex>,
    tree: OnceLock<Result<SyntaxTree, ParseLimitError>>,
    outline: OnceLock<Outline>,
}

impl SourceFile {
    /// Decodes `file` as UTF-8, or as its byte-order mark says. With `has_encoding_declaration`, its bytes are preserved.
    pub fn new(file: &File, grammar: &'static Grammar, has_encoding_declaration: bool) -> Self {
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(&file.bytes);
        let is_unchanged = has_encoding_declaration || *text.as_bytes() == *file.bytes;
        Self {
            path: file.path.clone(),
            submitted_path: file.path.clone(),
            bytes: if is_unchanged { Arc::clone(&file.bytes) } else { text.as_bytes().into() },
            grammar,
            line_map: LineMap::default(),
            extraction_error: None,
            original_text: None,
            // The parser counts only line feeds, and old Mac editors write only carriage returns.
            text: if text.contains('\n') { text.into() } else { text.replace('\r', "\n").into() },
            has_undecodable_bytes: has_errors && !has_encoding_declaration,
            identifiers: OnceLock::new(),
            tree: OnceLock::new(),
            outline: OnceLock::new(),
        }
    }

    pub fn from_plain_source(source: PlainSource, grammar: &'static Grammar) -> Self {
        let file = File { path: source.path, bytes: source.text.into_bytes().into() };
        Self {
            line_map: source.line_map,
            extraction_error: source.error,
            original_text: source.original_text,
            ..Self::new(&file, grammar, false)
        }
    }

    pub fn to_file(&self) -> File {
        File { path: self.path.clone(), bytes: Arc::clone(&self.bytes) }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// What the student wrote, or for a notebook its code.
    pub fn original_text(&self) -> &str {
        self.original_text.as_deref().unwrap_or(&self.text)
    }

    /// The student's text for this line of [`Self::text`], from 1.
    pub fn get_original_line_text(&self, line: usize) -> Option<&str> {
        let line = if self.original_text.is_some() { self.line_map.get_original_line(line).line } else { line };
        self.original_text().split('\n').nth(line.checked_sub(1)?)
    }

    /// The last component of `path`, without its extension.
    pub fn stem(&self) -> &str {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    pub fn is_sibling_of(&self, other: &Self) -> bool {
        Path::new(&self.path).parent() == Path::new(&other.path).parent()
    }

    fn get_identifiers(&self) -> &IdentifierIndex {
        self.identifiers.get_or_init(|| IdentifierIndex::new(&self.text, self.grammar.definition_keywords))
    }

    /// Whether `name` occurs in any case style, even in a comment. Does not parse.
    pub fn contains_identifier(&self, name: &str) -> bool {
        self.get_identifiers().find_occurrences(name).next().is_some()
    }

    /// How `name` is spelled at each of its occurrences. Does not parse.
    pub fn list_spellings(&self, name: &str) -> impl Iterator<Item = &str> {
        self.get_identifiers().find_occurrences(name).map(|occurrence| &self.text[occurrence.byte_range.clone()])
    }

    /// The number of occurrences of `name` that look like definitions. Does not parse.
    pub fn count_heuristic_definitions(&self, name: &str) -> usize {
        self.get_identifiers().find_occurrences(name).filter(|occurrence| occurrence.is_definition).count()
    }

    /// The names that the file appears to define. Does not parse.
    pub fn list_heuristic_definitions(&self) -> impl Iterator<Item = &str> {
        self.get_identifiers().definition_ranges.iter().map(|byte_range| &self.text[byte_range.clone()])
    }

    pub fn parse(&self) -> Result<&SyntaxTree, ParseLimitError> {
        self.tree.get_or_init(|| SyntaxTree::parse(&self.grammar.parser, &self.text)).as_ref().map_err(|error| *error)
    }

    #[cfg(test)]
    pub fn is_parsed(&self) -> bool {
        self.tree.get().is_some()
    }

    /// Whether the outline may be incomplete. Valid code can cause this too, such as C++ with unusual macros.
    pub fn has_parse_error(&self) -> bool {
        !self.parse().is_ok_and(|tree| !tree.has_error())
    }

    /// The line of the first syntax error in the tree.
    pub(super) fn find_error_line(&self) -> Option<usize> {
        Some(self.parse().ok()?.find_first_error()?.line)
    }

    /// For a notebook with syntax errors: the notebook with the cells that have them left blank, and those cells.
    pub(super) fn split_invalid_cells(&self) -> Option<(Self, Vec<Self>)> {
        self.line_map.0.first()?.cell.filter(|_| self.has_parse_error())?;
        let replace_text = |text: String| {
            let (path, line_map) = (self.path.clone(), self.line_map.clone());
            let source = PlainSource { path, text, line_map, original_text: None, error: None };
            Self { submitted_path: self.submitted_path.clone(), ..Self::from_plain_source(source, self.grammar) }
        };
        let (mut lines, mut valid_text, mut invalid_cells) =
            (self.text.split_inclusive('\n'), String::new(), Vec::new());
        for origins in self.line_map.0.chunk_by(|a, b| a.cell == b.cell) {
            let preceding_lines = "\n".repeat(valid_text.matches('\n').count());
            let cell_text: String = lines.by_ref().take(origins.len()).collect();
            let cell = replace_text(preceding_lines + &cell_text);
            if cell.has_parse_error() {
                valid_text += &"\n".repeat(origins.len());
                invalid_cells.push(cell);
            } else {
                valid_text += &cell_text;
            }
        }
        Some((replace_text(valid_text), invalid_cells))
    }

    /// Empty if the file exceeds the parser's limits.
    pub fn get_outline(&self) -> &Outline {
        self.outline.get_or_init(|| {
            let Ok(tree) = self.parse() else { return Outline::default() };
            let mut outline = (self.grammar.build_outline)(tree.root());
            if tree.has_error() {
                outline.recover_definitions(tree.root(), self.grammar.definition_keywords);
            }
            outline
        })
    }

    /// The node of one of this file's definitions.
    pub fn get_node(&self, definition: &Definition) -> Node<'_> {
        self.parse().expect("a file with definitions has a syntax tree").get_node(definition.node_index)
    }

    pub fn is_entry_point(&self) -> bool {
        let names = self.grammar.entry_point_identifiers;
        (names.is_empty() || names.iter().any(|name| self.contains_identifier(name)))
            && self.get_outline().is_entry_point
    }

    /// The file that a compiled program starts in: this one, unless it has no `main` and one file that names it does.
    pub fn find_entry_point<'a>(&'a self, sources: &'a [Arc<Self>]) -> &'a Self {
        if self.grammar.is_dynamic || self.is_entry_point() {
            return self;
        }
        let mut entry_points = sources.iter().filter(|source| {
            std::ptr::eq(source.grammar, self.grammar) && source.text.contains(self.stem()) && source.is_entry_point()
        });
        if let (Some(entry_point), None) = (entry_points.next(), entry_points.next()) { entry_point } else { self }
    }

    /// Whether an import, include or module declaration names `other`.
    pub fn imports_file(&self, other: &Self) -> bool {
        let (stem, name) = (other.stem(), other.path.rsplit('/').next().unwrap_or_default());
        let names_other_file = |component: &String| {
            component == stem
                || component.rsplit('/').next().is_some_and(|last_component| last_component.eq_ignore_ascii_case(name))
        };
        self.grammar.family == other.grammar.family
            && self.path != other.path
            && (self.contains_identifier(stem) || self.text.contains(stem))
            && self.get_outline().imports.iter().any(|import| import.path.iter().any(names_other_file))
    }

    /// The first line that has bytes outside comments that did not decode.
    pub fn find_undecodable_line(&self) -> Option<usize> {
        if !self.has_undecodable_bytes {
            return None;
        }
        let tree = self.parse().ok();
        let nodes = tree.into_iter().flat_map(|tree| tree.root().descendants());
        let docstring_ranges: Vec<_> =
            nodes.filter(|node| (self.grammar.is_documentation)(*node)).map(Node::byte_range).collect();
        let is_in_docstring = |offset: usize| {
            let index = docstring_ranges.partition_point(|byte_range| byte_range.end <= offset);
            docstring_ranges.get(index).is_some_and(|byte_range| byte_range.contains(&offset))
        };
        let mut offsets = self.text.match_indices(char::REPLACEMENT_CHARACTER).map(|(offset, _)| offset);
        let offset = offsets
            .find(|offset| !tree.is_some_and(|tree| tree.is_in_comment(*offset)) && !is_in_docstring(*offset))?;
        Some(self.text[..offset].split('\n').count())
    }
}
