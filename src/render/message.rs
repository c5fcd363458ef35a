//! Lines of text, each with the style that a report gives it.

use std::sync::LazyLock;

use regex::Regex;

use crate::results::NearMiss;
use crate::text::{escape_control_chars, truncate_chars};

const MAX_QUOTED_LINE_CHARS: usize = 300;
const MAX_QUOTED_LINES: usize = 20;

/// The values are those of `CaseResult::message_styles`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Style {
    Code = b'c',
    Expected = b'-',
    Actual = b'+',
    Quoted = b'q',
    Prose = b't',
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Message {
    pub text: String,
    /// One character for each line of `text`.
    pub styles: String,
    /// The line of the graded file at which the step raised, or a rule was violated.
    pub line: Option<usize>,
    pub near_miss: Option<NearMiss>,
    /// Whether the step returned nothing, and the message does not say why yet.
    pub(super) has_unexplained_null: bool,
}

/// Why a function returned nothing, where it did not print the result either.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MissingResultCause {
    EmptyBody,
    ChangedArgument,
    NoReturn,
}

impl Message {
    pub fn from_prose(text: &str) -> Self {
        let mut message = Self::default();
        message.push_unindented(Style::Prose, &escape_control_chars(text));
        message
    }

    /// Adds lines at the left margin.
    pub fn push_unindented(&mut self, style: Style, text: &str) {
        // An object's address and a thread's id differ from run to run.
        static ADDRESS_OR_ID: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r" at 0x[0-9a-f]{6,}(>)|(thread '[^']*') \(\d+\)").expect("the pattern is valid")
        });
        let is_nondeterministic = text.contains(" at 0x") || text.contains("thread '");
        let text = if is_nondeterministic { ADDRESS_OR_ID.replace_all(text, "$1$2") } else { text.into() };
        for line in text.split('\n') {
            self.text.extend([if self.styles.is_empty() { "" } else { "\n" }, line]);
            self.styles.push(style as u8 as char);
        }
    }

    /// Adds an indented line.
    pub fn push_indented_line(&mut self, style: Style, line: impl AsRef<str>) {
        let sign = match style {
            Style::Expected => "- ",
            Style::Actual => "+ ",
            _ => "",
        };
        self.push_unindented(style, format!("  {sign}{}", line.as_ref()).trim_end());
    }

    pub fn append(&mut self, other: &Self) {
        self.text.extend([if self.styles.is_empty() { "" } else { "\n" }, &other.text]);
        self.styles += &other.styles;
        self.line = self.line.or(other.line);
        self.near_miss = self.near_miss.or(other.near_miss);
        self.has_unexplained_null |= other.has_unexplained_null;
    }

    pub fn explain_missing_result(&mut self, cause: MissingResultCause) {
        let explanation = match cause {
            MissingResultCause::EmptyBody => "the body is empty",
            MissingResultCause::ChangedArgument => "the call changed its argument, but must return the result",
            MissingResultCause::NoReturn => "is a `return` missing?",
        };
        if std::mem::take(&mut self.has_unexplained_null) {
            self.push_indented_line(Style::Prose, explanation);
        }
    }

    /// Adds the first and last lines of `text`, prefixed to distinguish them from the grader's own output.
    pub fn push_quoted_block(&mut self, heading: &str, text: &str) {
        if text.is_empty() {
            return;
        }
        self.push_indented_line(Style::Prose, heading);
        let (line_count, edge_line_count) = (text.lines().count(), MAX_QUOTED_LINES / 2);
        for (index, line) in text.lines().enumerate() {
            if index < edge_line_count || index + edge_line_count >= line_count {
                self.push_indented_line(Style::Quoted, format!("| {}", truncate_middle(line)));
            } else if index == edge_line_count {
                self.push_indented_line(Style::Quoted, "| …");
            }
        }
    }
}

fn truncate_middle(line: &str) -> String {
    match line.char_indices().nth_back(MAX_QUOTED_LINE_CHARS / 2) {
        Some((suffix_start, _)) if line.chars().nth(MAX_QUOTED_LINE_CHARS).is_some() => {
            format!(
                "{}{}",
                escape_control_chars(&truncate_chars(line, MAX_QUOTED_LINE_CHARS / 2)),
                escape_control_chars(&line[suffix_start..])
            )
        }
        _ => escape_control_chars(line).into_owned(),
    }
}
