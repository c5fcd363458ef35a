//! What a step must do, channel by channel.

use std::collections::BTreeMap;

use regex::Regex;

use super::value::Value;

#[derive(Debug, Clone)]
pub enum Expectation {
    Return(Value),
    /// The suite's checker with this index must accept the return value, or a program's output.
    Checker(usize),
    Exception(ExpectedException),
    /// An argument's value after the call.
    Argument {
        index: usize,
        value: Value,
    },
    ArgumentsUnchanged,
    Stdout(TextMatcher),
    File {
        path: String,
        matcher: TextMatcher,
    },
    ExitCode(i32),
    /// The program must be blocked on standard input once it has read all that it was given.
    AwaitsInput,
}

/// A part of a step's behaviour for which the reference supplies the expectation.
#[derive(Debug, Clone, PartialEq)]
pub enum Channel {
    Return,
    Argument(usize),
    Stdout,
    File(String),
    ExitCode,
}

#[derive(Debug, Clone, Default)]
pub struct ExpectedException {
    /// The class, by language. A language that is absent may raise any.
    pub classes: BTreeMap<&'static str, String>,
    /// A substring of the message.
    pub message: Option<String>,
}

/// Conditions on a text, all of which must hold.
#[derive(Debug, Clone, Default)]
pub struct TextMatcher {
    /// The text must equal one of these, line by line. Failures show the first.
    pub equals: Vec<String>,
    /// Substrings, in this order.
    pub contains: Vec<String>,
    pub excludes: Vec<String>,
    pub matches: Option<Regex>,
    pub ignores_case: bool,
}

/// How a step's values are compared.
#[derive(Debug, Clone, Copy, Default)]
pub struct Comparison {
    pub tolerance: Option<Tolerance>,
    /// Whether the outer list, or the lines of a text, may be in any order.
    pub is_unordered: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

/// Whether the unfinished line that precedes a read of standard input counts as output.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum PromptPolicy {
    #[default]
    Ignore,
    Exact,
}

impl Expectation {
    /// The channel on which the reference could supply an expectation of this kind.
    pub fn get_channel(&self) -> Option<Channel> {
        match self {
            Self::Return(_) | Self::Checker(_) => Some(Channel::Return),
            Self::Argument { index, .. } => Some(Channel::Argument(*index)),
            Self::Stdout(_) => Some(Channel::Stdout),
            Self::File { path, .. } => Some(Channel::File(path.clone())),
            Self::ExitCode(_) => Some(Channel::ExitCode),
            Self::Exception(_) | Self::ArgumentsUnchanged | Self::AwaitsInput => None,
        }
    }
}

impl TextMatcher {
    pub fn from_exact_text(text: String) -> Self {
        Self { equals: vec![text], ..Self::default() }
    }
}
