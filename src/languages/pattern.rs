//! Regular expressions in statics.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// A regular expression over bytes, compiled on first use. `^` and `$` match at the ends of each line.
#[derive(Debug)]
pub struct Pattern(&'static str, OnceLock<Regex>);

impl Pattern {
    pub const fn new(pattern: &'static str) -> Self {
        Self(pattern, OnceLock::new())
    }

    pub fn get_regex(&self) -> &Regex {
        self.1.get_or_init(|| {
            let regex = RegexBuilder::new(self.0).unicode(false).multi_line(true).crlf(true).build();
            regex.expect("a language's patterns are valid")
        })
    }
}
