//! The second pass over a document. Asked for a string, `serde_yaml` lends a scalar's slice of the input, which gives
//! its position, its quoting and the text of a number. The first pass tells which nodes are scalars.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::suite::node::{Node, NodeKind};

/// Skips to the next scalar, and captures it if it is quoted, or its header if it is a block.
static NEXT_SCALAR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?:[ \t\r\n:,?\[\]{}-]|#.*)*((?s:"(?:\\.|[^"\\])*")|'(?:''|[^'])*'|[|>].*|)"#).unwrap()
});
static EMPTY_COLLECTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\[{](?:[ \t\r\n]|#.*)*[\]}]").unwrap());

/// Follows the last node read. A node that has no slice is found from here; that offset serves only error messages.
pub struct Cursor<'a> {
    source: &'a str,
    input_address: usize,
    node_offset: usize,
    end_offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str, input: &str, offset: usize) -> Self {
        Self { source, input_address: input.as_ptr().addr(), node_offset: offset, end_offset: offset }
    }

    fn move_to_empty_collection(&mut self) {
        if let Some(brackets) = EMPTY_COLLECTION.find_at(self.source, self.end_offset) {
            (self.node_offset, self.end_offset) = (brackets.start(), brackets.end());
        }
    }

    fn move_to_scalar(&mut self, text: &str) {
        let Some(token) = NEXT_SCALAR.captures(&self.source[self.end_offset..]).and_then(|groups| groups.get(1)) else {
            return;
        };
        (self.node_offset, self.end_offset) = (self.end_offset + token.start(), self.end_offset + token.end());
        if !token.as_str().starts_with(['"', '\'']) {
            for word in text.split_whitespace() {
                let rest = self.source[self.end_offset..].trim_start();
                let Some(rest) = rest.strip_prefix(word) else { break };
                self.end_offset = self.source.len() - rest.len();
            }
        }
    }
}

pub struct PositionSeed<'s, 'a> {
    pub node: &'s mut Node<'a>,
    pub cursor: &'s mut Cursor<'a>,
}

impl<'de> DeserializeSeed<'de> for PositionSeed<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Self { node, cursor } = self;
        if matches!(node.kind, NodeKind::Text { .. } | NodeKind::Literal(..)) {
            return deserializer.deserialize_str(PositionSeed { node, cursor });
        }
        deserializer.deserialize_any(PositionSeed { node, cursor })?;
        node.offset = match &node.kind {
            NodeKind::List(items) if !items.is_empty() => items[0].offset,
            NodeKind::Map(entries) if !entries.is_empty() => entries[0].0.offset,
            _ => {
                cursor.move_to_empty_collection();
                cursor.node_offset
            }
        };
        Ok(())
    }
}

impl<'de> Visitor<'de> for PositionSeed<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the node of the first pass")
    }

    fn visit_borrowed_str<E: Error>(self, slice: &'de str) -> Result<(), E> {
        let Self { node, cursor } = self;
        let start = slice.as_ptr().addr() - cursor.input_address;
        let (before, rest) = cursor.source.split_at(start);
        let (source_text, after) = rest.split_at(slice.len());
        let is_quoted = after.starts_with(['"', '\'']);
        cursor.end_offset = start + slice.len() + usize::from(is_quoted);
        if !slice.is_empty() || is_quoted {
            cursor.node_offset = start.saturating_sub(usize::from(slice.is_empty()));
        }
        node.offset = cursor.node_offset;
        match &mut node.kind {
            NodeKind::Literal(_, text) => *text = source_text,
            kind => {
                let is_plain = !is_quoted && !before.trim_end().ends_with("!!str");
                *kind = NodeKind::Text { text: Cow::Borrowed(source_text), is_plain };
            }
        }
        Ok(())
    }

    fn visit_str<E: Error>(self, unescaped_text: &str) -> Result<(), E> {
        self.cursor.move_to_scalar(unescaped_text);
        self.node.offset = self.cursor.node_offset;
        if let NodeKind::Text { text, .. } = &mut self.node.kind {
            *text = Cow::Owned(unescaped_text.to_owned());
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let NodeKind::List(items) = &mut self.node.kind else { return Ok(()) };
        items
            .iter_mut()
            .try_for_each(|node| access.next_element_seed(PositionSeed { node, cursor: self.cursor }).map(drop))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let NodeKind::Map(entries) = &mut self.node.kind else { return Ok(()) };
        entries.iter_mut().try_for_each(|(key, value)| {
            access.next_key_seed(PositionSeed { node: key, cursor: self.cursor })?;
            access.next_value_seed(PositionSeed { node: value, cursor: self.cursor })
        })
    }
}
