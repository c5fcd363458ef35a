//! The ways in which a step can fail.

use crate::model::{CallResult, ExpectedException, Notation, Value};

#[derive(Debug, Clone)]
pub enum Mismatch {
    Result {
        expected: ExpectedResult,
        actual: ActualResult,
    },
    Argument {
        index: usize,
        expected: Value,
        actual: Value,
        must_be_unchanged: bool,
    },
    /// A long `actual` is truncated.
    Text {
        origin: TextOrigin,
        text_mismatch: TextMismatch,
        actual: String,
    },
    FileNotFound {
        path: String,
    },
    /// The first byte that differs, which is `None` past the end of a file.
    Bytes {
        path: String,
        offset: usize,
        expected: Option<u8>,
        actual: Option<u8>,
    },
    /// `expected` is `None` for any status but 0.
    ExitCode {
        expected: Option<i32>,
        actual: i32,
    },
    /// The program waited only for Enter before it exited, and not for a value.
    FinalPause,
}

#[derive(Debug, Clone, PartialEq)]
pub enum TextOrigin {
    Stdout,
    Stderr,
    File(String),
}

#[derive(Debug, Clone)]
pub enum ExpectedResult {
    /// Any return, or any exit.
    Completion,
    Value(Value),
    Exception(ExpectedException),
    /// A result that the checker accepts. Holds the checker's reason for rejecting the actual result.
    CheckerAcceptance(Option<String>),
    AwaitingInput,
}

#[derive(Debug, Clone)]
pub enum ActualResult {
    Value(Value),
    Void,
    /// The start of a value that is too large to match.
    Truncated(Value),
    /// Bytes that are not an encoded value.
    Malformed,
    /// A program's output.
    Output(String),
    /// Anything but a return.
    Other(CallResult),
}

#[derive(Debug, Clone, PartialEq)]
pub enum TextMismatch {
    NotEqual {
        expected: String,
    },
    /// `preceding_substring` is the substring that had to precede it, if it occurs only before that.
    MissingSubstring {
        substring: String,
        preceding_substring: Option<String>,
    },
    ExcludedSubstring {
        substring: String,
    },
    NoMatch {
        pattern: String,
    },
    /// The output would match if its prompts were searched too.
    OnlyInPrompt(Box<TextMismatch>),
}

impl Mismatch {
    pub fn is_in_text(&self, expected_origin: &TextOrigin) -> bool {
        matches!(self, Self::Text { origin, .. } if origin == expected_origin)
    }

    /// Whether the step returned nothing where a value was expected.
    pub fn lacks_result(&self) -> bool {
        matches!(
            self,
            Self::Result {
                expected: ExpectedResult::Value(_) | ExpectedResult::CheckerAcceptance(_),
                actual: ActualResult::Void | ActualResult::Value(Value::Null)
            }
        )
    }

    /// Whether the step returned nothing, and its `output` holds the expected value.
    pub fn is_printed_result(&self, output: &str, notation: &Notation) -> bool {
        let Self::Result { expected: ExpectedResult::Value(expected), .. } = self else { return false };
        // Languages print the same value with different quotes, brackets and spaces.
        let join_words = |text: &str| {
            let words = text.split(|c: char| c.is_whitespace() || "[](){},:'\"".contains(c));
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
        };
        self.lacks_result() && !output.is_empty() && {
            let expected =
                join_words(&expected.as_str().map_or_else(|| notation.format_value(expected), str::to_owned));
            !expected.is_empty() && format!(" {} ", join_words(output)).contains(&format!(" {expected} "))
        }
    }
}
