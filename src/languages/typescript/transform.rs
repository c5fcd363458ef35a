//! From TypeScript to JavaScript, with the original line of each line.

use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_codegen::{Codegen, CodegenOptions};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;
use oxc_transformer::{TransformOptions, Transformer};

use crate::languages::javascript::{PRIVATE_NAMES_PREFIX, visit_program};
use crate::languages::pattern::Pattern;
use crate::model::File;
use crate::source::{ExtractionError, LineMap, OriginalLine, PlainSource};
use crate::text::decode_text;

pub fn convert_to_javascript(file: &File) -> PlainSource {
    let typescript_text = decode_text(&file.bytes).into_owned();
    let (text, line_map, error) = match visit_program(&typescript_text, SourceType::ts(), transform_program) {
        Ok((text, line_map)) => (text + &render_private_names_statement(&typescript_text), line_map, None),
        Err(error) => (typescript_text.clone(), LineMap::default(), Some(error)),
    };
    PlainSource { path: file.path.clone(), text, line_map, original_text: Some(typescript_text), error }
}

fn transform_program<'a>(
    allocator: &'a Allocator,
    program: &mut Program<'a>,
) -> Result<(String, LineMap), ExtractionError> {
    let path = Path::new("solution.ts");
    let scoping = SemanticBuilder::new().with_enum_eval(true).build(program).semantic.into_scoping();
    let transform_result =
        Transformer::new(allocator, path, &TransformOptions::default()).build_with_scoping(scoping, program);
    if let Some(error) = transform_result.diagnostics.errors().next() {
        return Err(ExtractionError::Unreadable(format!("unsupported TypeScript syntax: {}", error.message)));
    }
    let options = CodegenOptions { source_map_path: Some(path.to_owned()), ..CodegenOptions::default() };
    let codegen_result = Codegen::new().with_options(options).build(program);
    let mut original_lines = Vec::new();
    for token in codegen_result.map.iter().flat_map(|map| map.get_tokens()) {
        // A generated line has the origin of its first token, or else of the next line's.
        let line_count = original_lines.len().max(token.get_dst_line() as usize + 1);
        original_lines.resize(line_count, OriginalLine { cell: None, line: token.get_src_line() as usize + 1 });
    }
    Ok((codegen_result.code, LineMap(original_lines)))
}

/// A final statement that lists the private fields for source rules, since the transform erases modifiers.
fn render_private_names_statement(source: &str) -> String {
    static PRIVATE_FIELD_PATTERN: Pattern =
        Pattern::new(r"\b(?:private|protected)\s+(?:static\s+)?(?:readonly\s+)?(\w+)");
    let names = PRIVATE_FIELD_PATTERN
        .get_regex()
        .captures_iter(source.as_bytes())
        .map(|captures| format!("{} ", String::from_utf8_lossy(&captures[1])));
    let names: String = names.collect();
    if names.is_empty() { names } else { format!("\n;\"{PRIVATE_NAMES_PREFIX} {names}\";\n") }
}
