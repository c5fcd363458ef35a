//! What a step must do, channel by channel.

use std::collections::BTreeMap;
use std::sync::Arc;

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
    Stderr(TextMatcher),
    File {
        path: String,
        matcher: TextMatcher,
    },
    FileBytes {
        path: String,
        bytes: Arc<[u8]>,
    },
    ExitCode(i32),
    NonzeroExitCode,
    /// The program must be blocked on standard input once it has read all that it was given.
    AwaitsInput,
}

/// A part of a step's behaviour for which the reference supplies the expectation.
#[derive(Debug, Clone, PartialEq)]
pub enum Channel {
    Return,
    Argument(usize),
    Stdout,
    Stderr,
    /// Compared as text, unless the reference writes something else.
    File(String),
    /// Compared byte for byte.
    FileBytes(String),
    /// Every file that the reference creates or changes.
    WrittenFiles,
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
    pub order: ItemOrder,
    /// These two apply to printed text and to files.
    pub ignores_whitespace: bool,
    pub ignores_case: bool,
    /// Whether an expected integer may stand for a float, because it comes from a language that has only floats.
    pub has_ambiguous_integers: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ItemOrder {
    #[default]
    Fixed,
    /// The outer list, or the lines of a text, may be in any order.
    Any,
    /// So may every list inside it.
    AnyAtEveryLevel,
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
            Self::Stderr(_) => Some(Channel::Stderr),
            Self::File { path, .. } => Some(Channel::File(path.clone())),
            Self::FileBytes { path, .. } => Some(Channel::FileBytes(path.clone())),
            Self::ExitCode(_) | Self::NonzeroExitCode => Some(Channel::ExitCode),
            Self::Exception(_) | Self::ArgumentsUnchanged | Self::AwaitsInput => None,
        }
    }
}

impl Channel {
    pub fn get_file_path(&self) -> Option<&str> {
        if let Self::File(path) | Self::FileBytes(path) = self { Some(path) } else { None }
    }
}

impl Comparison {
    pub fn is_unordered(&self) -> bool {
        self.order != ItemOrder::Fixed
    }

    /// Whether two texts that differ in more than line ends can match.
    pub fn is_lenient(&self) -> bool {
        self.tolerance.is_some() || self.is_unordered() || self.ignores_whitespace || self.ignores_case
    }
}

impl ItemOrder {
    /// The order of the lists inside a list.
    pub fn for_items(self) -> Self {
        if self == Self::Any { Self::Fixed } else { self }
    }
}

impl TextMatcher {
    /// Whether a part of the text can satisfy it.
    pub fn is_search(&self) -> bool {
        !self.contains.is_empty() || self.matches.is_some()
    }

    pub fn from_exact_text(text: String) -> Self {
        Self { equals: vec![text], ..Self::default() }
    }
}
