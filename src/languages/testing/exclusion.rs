//! Compiling a test file without the parts that do not compile, so that each costs only the tests that use it.

use std::ops::Range;
use std::path::PathBuf;

use crate::languages::launch::LoadError;
use crate::model::File;
use crate::source::{Node, SourceFile};

/// A compiler reports its errors in several phases, and removing a part causes errors where it was used.
const MAX_ROUNDS: usize = 12;

#[derive(Debug)]
pub struct CompileError {
    /// In the test file.
    pub offset: usize,
    pub line: usize,
    pub message: String,
}

pub trait TestCompiler {
    fn compile_tests(&self, test_file: &SourceFile) -> Result<PathBuf, LoadError>;
    /// The errors in `log`. `None` if one is in another file.
    fn parse_errors(&self, log: &str, test_file: &SourceFile) -> Option<Vec<CompileError>>;
    /// What to replace, and with what, so that `error` is reported only when that code runs.
    fn choose_replacement(&self, root: Node, error: &CompileError) -> Option<(Range<usize>, String)>;
}

pub fn compile_without_errors(compiler: &dyn TestCompiler, test_file: &SourceFile) -> Result<PathBuf, LoadError> {
    let (mut edited_file, mut first_log) = (None, None);
    for _ in 0..MAX_ROUNDS {
        let source = edited_file.as_ref().unwrap_or(test_file);
        let log = match compiler.compile_tests(source) {
            Err(LoadError::Compile(log)) => log,
            result => return result,
        };
        let Some(errors) = compiler.parse_errors(&log, source) else { return Err(LoadError::Compile(log)) };
        first_log.get_or_insert(log);
        let Some(tree) = source.parse().ok().filter(|tree| !tree.has_error()) else { break };
        let replacements = errors.iter().map(|error| compiler.choose_replacement(tree.root(), error));
        let Some(replacements) = replacements.collect::<Option<Vec<_>>>().filter(|list| !list.is_empty()) else {
            break;
        };
        let file =
            File { path: source.path.clone(), bytes: replace_ranges(source.text(), replacements).as_bytes().into() };
        edited_file = Some(SourceFile::new(&file, source.grammar, false));
    }
    Err(LoadError::Compile(first_log.unwrap_or_default()))
}

/// Every line keeps its number. Of overlapping ranges, the first is replaced.
fn replace_ranges(text: &str, mut replacements: Vec<(Range<usize>, String)>) -> String {
    replacements.sort_by_key(|(range, _)| range.start);
    let (mut result, mut offset) = (String::new(), 0);
    for (range, replacement) in replacements {
        if range.start >= offset {
            result.extend([&text[offset..range.start], &replacement]);
            result.extend(text[range.clone()].matches('\n'));
            offset = range.end;
        }
    }
    result + &text[offset..]
}

/// The offset of the character at `column` of `line`, both from 1.
pub fn find_offset(text: &str, line: usize, column: usize) -> usize {
    let start = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum::<usize>();
    start + text[start..].chars().take(column.saturating_sub(1)).map(char::len_utf8).sum::<usize>()
}

/// The nodes that contain `offset`, outermost first.
pub fn list_enclosing_nodes(root: Node<'_>, offset: usize) -> Vec<Node<'_>> {
    std::iter::successors(Some(root), |node| node.named_children().find(|child| child.byte_range().contains(&offset)))
        .collect()
}
