//! A YAML value as it was written. What it means depends on the kata's declared types, which may come later in the file.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::model::Value;
use crate::suite::problem::Problem;
use crate::text::truncate_chars;

const MAX_QUOTED_CHARS: usize = 60;

#[derive(Debug, Clone)]
pub struct Node<'a> {
    /// A byte offset into the source. A collection has its first child's, and an omitted value the preceding node's.
    pub offset: usize,
    pub kind: NodeKind<'a>,
}

#[derive(Debug, Clone)]
pub enum NodeKind<'a> {
    /// A string; `is_plain` if it is one line without quotes.
    Text {
        text: Cow<'a, str>,
        is_plain: bool,
    },
    /// A null, boolean or number, and its text.
    Literal(Value, &'a str),
    List(Vec<Node<'a>>),
    Map(Vec<(Node<'a>, Node<'a>)>),
}

impl Node<'_> {
    pub fn create_problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.offset, message)
    }

    /// A problem that names the `expected` value and this node's actual value.
    pub fn create_mismatch_problem(&self, expected: &str) -> Problem {
        self.create_problem(format!("expected {expected}, but found {}", self.describe_value()))
    }

    /// A scalar's text in backticks, or a collection's kind, for an error message.
    pub fn describe_value(&self) -> String {
        let text: &str = match &self.kind {
            NodeKind::List(_) => return "a list".to_owned(),
            NodeKind::Map(_) => return "a mapping".to_owned(),
            NodeKind::Text { text, .. } => text,
            NodeKind::Literal(_, text) => text,
        };
        if text.is_empty() {
            "an empty value".to_owned()
        } else {
            format!("`{}`", truncate_chars(text, MAX_QUOTED_CHARS))
        }
    }

    /// A scalar as it was written.
    pub fn get_text(&self) -> Result<&str, Problem> {
        match &self.kind {
            NodeKind::Text { text, .. } => Ok(text),
            NodeKind::Literal(_, text) => Ok(text),
            _ => Err(self.create_problem(format!(
                "expected a string, but found {}; put the value in quotes",
                self.describe_value()
            ))),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, NodeKind::Literal(Value::Null, _))
    }

    /// A mapping's entries, with `<<` merged in. A key that is written twice is an error.
    pub fn list_entries(&self) -> Result<Vec<(&Self, &Self)>, Problem> {
        let NodeKind::Map(raw_entries) = &self.kind else {
            return Err(self.create_mismatch_problem("a mapping of `key: value` lines"));
        };
        let (mut entries, mut merge_sources, mut seen_keys) =
            (Vec::with_capacity(raw_entries.len()), Vec::new(), HashSet::new());
        for (key, value) in raw_entries {
            match (&key.kind, &value.kind) {
                (NodeKind::Text { text, is_plain: true }, NodeKind::List(sources)) if text == "<<" => {
                    merge_sources.extend(sources)
                }
                (NodeKind::Text { text, is_plain: true }, _) if text == "<<" => merge_sources.push(value),
                _ if seen_keys.insert(key.get_dedup_key()) => entries.push((key, value)),
                _ => return Err(key.create_problem(format!("duplicate key {}", key.describe_value()))),
            }
        }
        for source in merge_sources {
            entries.extend(source.list_entries()?.into_iter().filter(|(key, _)| seen_keys.insert(key.get_dedup_key())));
        }
        Ok(entries)
    }

    fn get_dedup_key(&self) -> Cow<'_, str> {
        match &self.kind {
            NodeKind::Text { text, .. } => Cow::Borrowed(text),
            NodeKind::Literal(value, _) => format!("\0{value:?}").into(),
            NodeKind::List(items) => items.iter().map(|item| format!("\0{:?}", item.get_dedup_key())).collect(),
            NodeKind::Map(_) => format!("\0{}", self.offset).into(),
        }
    }
}
