//! Running the JavaScript and TypeScript parser on untrusted source.

use std::time::Duration;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::{GetSpan, SourceType, Span};

use crate::source::ExtractionError;

const MAX_SOURCE_MIB: usize = 4;
/// The parser recurses without a limit, and each punctuation mark or word can add a level. Most pages stay unused.
const STACK_BYTES_PER_SEPARATOR: usize = if cfg!(debug_assertions) { 16 << 10 } else { 4 << 10 };
/// The parser backtracks, which takes exponential time on some contrived nesting.
const TIMEOUT: Duration = Duration::from_secs(60);

/// Parses `source` on a thread whose stack is large enough for it, and passes its syntax tree to `visitor` there.
pub fn visit_program<T: Send + 'static>(
    source: &str,
    source_type: SourceType,
    visitor: impl for<'a> FnOnce(&'a Allocator, &mut Program<'a>) -> Result<T, ExtractionError> + Send + 'static,
) -> Result<T, ExtractionError> {
    if source.len() > MAX_SOURCE_MIB << 20 {
        return Err(ExtractionError::Unreadable(format!(
            "the file's {} bytes exceed the parser's limit of {MAX_SOURCE_MIB} MiB",
            source.len()
        )));
    }
    let count_separators =
        |word: &str| 1 + word.bytes().filter(|byte| byte.is_ascii_punctuation() && !b",;\"'".contains(byte)).count();
    let separator_count: usize = source.split_whitespace().map(count_separators).sum();
    let ((sender, receiver), source) = (std::sync::mpsc::channel(), source.to_owned());
    let parse_source = move || {
        let allocator = Allocator::default();
        let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        let mut parse_result =
            Parser::new(&allocator, &source, source_type.with_unambiguous(true)).with_options(options).parse();
        // A diagnostic with a `TS` code is one that `tsc` reports while it still emits the program.
        let is_recoverable =
            |has_error_code: bool| has_error_code && source_type.is_typescript() && !parse_result.panicked;
        if let Some(error) = parse_result.diagnostics.errors().find(|error| !is_recoverable(error.code.is_some())) {
            let offset = error.labels.first().map_or(0, |label| label.offset() as usize);
            return Err(ExtractionError::Syntax {
                message: error.message.to_string(),
                line: get_line_number(&source, offset),
            });
        }
        visitor(&allocator, &mut parse_result.program)
    };
    let describe_error =
        |error: &dyn std::fmt::Display| ExtractionError::Unreadable(format!("the parser failed: {error}"));
    let thread_builder =
        std::thread::Builder::new().stack_size((1 << 20) + separator_count * STACK_BYTES_PER_SEPARATOR);
    thread_builder.spawn(move || _ = sender.send(parse_source())).map_err(|error| describe_error(&error))?;
    receiver.recv_timeout(TIMEOUT).map_err(|error| describe_error(&error))?
}

/// The name of `node` if it is valid syntax that the oldest supported Node cannot run.
pub fn find_proposed_syntax(node: AstKind) -> Option<&'static str> {
    match node {
        AstKind::Decorator(_) => Some("a decorator"),
        AstKind::AccessorProperty(_) => Some("an `accessor` field"),
        AstKind::VariableDeclaration(variables) if variables.kind.is_using() => Some("a `using` declaration"),
        _ => None,
    }
}

pub fn describe_unsupported_syntax(construct: &str, source: &str, span: Span) -> ExtractionError {
    let line = get_line_number(source, span.start as usize);
    ExtractionError::Unreadable(format!("line {line} has {construct}, which is not supported"))
}

pub fn reject_proposed_syntax<'a>(program: &'a Program<'a>) -> Result<(), ExtractionError> {
    let semantic = SemanticBuilder::new().with_build_nodes(true).build(program).semantic;
    semantic.nodes().iter().try_for_each(|node| match find_proposed_syntax(node.kind()) {
        Some(construct) => Err(describe_unsupported_syntax(construct, program.source_text, node.span())),
        None => Ok(()),
    })
}

fn get_line_number(source: &str, offset: usize) -> usize {
    source.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}
