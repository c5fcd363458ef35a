//! Plain source that was extracted from another format, and the origin of each of its lines.

/// The result of converting a submitted file, such as a notebook.
#[derive(Debug, Clone)]
pub struct PlainSource {
    /// The path under which the toolchain receives `text`.
    pub path: String,
    pub text: String,
    pub line_map: LineMap,
    /// What the student wrote, where its lines differ from those of `text`.
    pub original_text: Option<String>,
    /// If present, `text` is the file as it was, and cannot be run.
    pub error: Option<ExtractionError>,
}

#[derive(Debug, Clone)]
pub enum ExtractionError {
    /// A syntax error in the student's file.
    Syntax { message: String, line: usize },
    /// The work could not be read, for this reason.
    Unreadable(String),
}

/// The origin of each line of plain source, in order. The default is the identity.
#[derive(Debug, Clone, Default)]
pub struct LineMap(pub Vec<OriginalLine>);

/// Both numbers start at 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OriginalLine {
    /// In a notebook, the cell within which `line` counts.
    pub cell: Option<usize>,
    pub line: usize,
}

impl LineMap {
    pub fn get_original_line(&self, line: usize) -> OriginalLine {
        line.checked_sub(1).and_then(|index| self.0.get(index)).copied().unwrap_or(OriginalLine { cell: None, line })
    }
}

impl std::fmt::Display for OriginalLine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let Some(cell) = self.cell {
            write!(formatter, "cell {cell}, ")?;
        }
        write!(formatter, "line {}", self.line)
    }
}
