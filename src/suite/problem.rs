//! An error in a case file, shown with its line.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::text::{escape_line, truncate_chars};

#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    /// A byte offset into the file's text.
    pub offset: usize,
    pub message: String,
}

impl Problem {
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }

    /// The message, then the file, line and snippet.
    pub fn render_snippet(&self, path: &Path, source: &str) -> String {
        let offset = source.floor_char_boundary(self.offset.min(source.trim_end().len()));
        let line_start = source[..offset].rfind('\n').map_or(0, |newline_offset| newline_offset + 1);
        // A whole file may be one line of JSON.
        let start = source.floor_char_boundary(line_start.max(offset.saturating_sub(2000)));
        let suffix = truncate_chars(source[offset..].lines().next().unwrap_or_default(), 200);
        let (prefix, suffix) = (escape_line(&source[start..offset]), escape_line(&suffix));
        let token_length = suffix.find([' ', ',', ':', ']', '}']).unwrap_or(suffix.len());
        let (line, path) = (format!("{prefix}{suffix}"), path.to_string_lossy());
        let snippet = Snippet::source(&line)
            .line_start(source[..offset].matches('\n').count() + 1)
            .path(&*path)
            .annotation(AnnotationKind::Primary.span(prefix.len()..prefix.len() + token_length));
        let message = truncate_chars(&self.message, 600);
        let report = Level::ERROR.primary_title(escape_line(&message)).element(snippet);
        let rendered_text = Renderer::plain().render(&[report]);
        rendered_text.strip_prefix("error: ").unwrap_or(&rendered_text).to_owned()
    }
}
