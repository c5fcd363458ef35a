//! The serde visitor that reads a node's value, within the limits on size and depth.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use num_bigint::BigInt;
use serde::de::{DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::errors::Rejection;
use crate::model::Value;
use crate::suite::node::{Node, NodeKind};

/// Values may nest 100 deep, inside the four levels of a file's own structure.
const MAX_DEPTH: usize = 104;
/// Keeps the parser, the nodes and the values read from them under 2 GB.
pub const MAX_NODES: usize = 5_000_000;
/// The number of nodes that aliases may add to a file of any size.
const BASE_ALIAS_BUDGET: usize = 2_000_000;
/// Text counts as one more node for each run of this length.
const TEXT_BYTES_PER_NODE: usize = 32;
/// Decimal conversion is quadratic, so a number also counts as the square of its length in these units.
const DIGITS_PER_UNIT: usize = 256;
const MAX_COPIED_CHILDREN: usize = 1024;

pub struct LoadState {
    max_depth: usize,
    remaining_node_count: usize,
    /// A visitor cannot tell an alias from its anchor, so this covers the written nodes too.
    remaining_budget: usize,
    /// By the float's bits, since a visitor does not get its text.
    long_float_costs: BTreeMap<u64, usize>,
    /// Where `Some`, local tags are collected instead of rejected.
    pub tags: Option<Vec<String>>,
    pub rejection: Option<Rejection>,
}

impl LoadState {
    pub fn new(source: &str) -> Self {
        let separator_count =
            source.bytes().enumerate().filter(|(offset, byte)| is_separator(*byte, source, *offset)).count();
        let long_runs = source
            .as_bytes()
            .split(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b'_'))
            .filter(|run| run.len() >= DIGITS_PER_UNIT);
        let long_runs: Vec<_> = long_runs.filter_map(|run| str::from_utf8(run).ok()).collect();
        let text_cost =
            source.len() / TEXT_BYTES_PER_NODE + long_runs.iter().copied().map(measure_text_cost).sum::<usize>();
        let measure_float = |run: &&str| Some((run.parse::<f64>().ok()?.to_bits(), measure_text_cost(run)));
        Self {
            max_depth: MAX_DEPTH,
            remaining_node_count: MAX_NODES + 1,
            remaining_budget: BASE_ALIAS_BUDGET + 4 * separator_count + 2 * text_cost,
            long_float_costs: long_runs.iter().filter_map(measure_float).collect(),
            tags: None,
            rejection: None,
        }
    }

    /// For `text`, a part of a source of `source_length` bytes. It gets its share of the limits, and may be one level down.
    pub fn for_part(text: &str, source_length: usize) -> Self {
        let state = Self::new(text);
        Self {
            max_depth: MAX_DEPTH - 1,
            remaining_node_count: MAX_NODES * text.len() / source_length,
            remaining_budget: state.remaining_budget - BASE_ALIAS_BUDGET
                + BASE_ALIAS_BUDGET * text.len() / source_length,
            ..state
        }
    }

    fn reject<T, E: Error>(&mut self, rejection: Rejection) -> Result<T, E> {
        self.rejection = Some(rejection);
        Err(E::custom("rejected"))
    }
}

/// Whether `byte`, which is at `offset`, may introduce a node.
pub fn is_separator(byte: u8, source: &str, offset: usize) -> bool {
    match byte {
        b'-' | b'?' => source.as_bytes().get(offset + 1).is_some_and(u8::is_ascii_whitespace),
        _ => matches!(byte, b',' | b':' | b'[' | b'{'),
    }
}

fn measure_text_cost(text: &str) -> usize {
    if text.len() < TEXT_BYTES_PER_NODE {
        return 0;
    }
    let digit_runs = text.as_bytes().split(|byte| !byte.is_ascii_digit() && *byte != b'_');
    text.len() / TEXT_BYTES_PER_NODE + digit_runs.map(|digits| (digits.len() / DIGITS_PER_UNIT).pow(2)).sum::<usize>()
}

pub struct NodeSeed<'s> {
    pub state: &'s mut LoadState,
    pub depth: usize,
}

impl NodeSeed<'_> {
    fn create_node<E: Error>(self, kind: NodeKind<'static>, text_cost: usize) -> Result<Node<'static>, E> {
        self.state.remaining_node_count = self.state.remaining_node_count.saturating_sub(1);
        self.state.remaining_budget = self.state.remaining_budget.saturating_sub(1 + text_cost);
        Ok(Node { offset: 0, kind })
    }

    fn create_literal<E: Error>(self, value: Value) -> Result<Node<'static>, E> {
        self.create_node(NodeKind::Literal(value, ""), 0)
    }

    /// The limits are checked here, so that an error has the position of the collection and not of an alias's anchor.
    fn collect_children<T, E: Error>(
        &mut self,
        mut read_child: impl FnMut(&mut LoadState, usize) -> Result<Option<T>, E>,
    ) -> Result<Vec<T>, E> {
        if self.depth >= self.state.max_depth {
            return self.state.reject(Rejection::TooDeep);
        }
        let mut children = Vec::new();
        while let Some(child) = read_child(self.state, self.depth + 1)? {
            children.push(child);
            if self.state.remaining_budget == 0 {
                return self.state.reject(Rejection::TooManyAliases);
            } else if self.state.remaining_node_count == 0 {
                return self.state.reject(Rejection::TooManyValues);
            }
        }
        // Shrinking a short list in place would fragment the heap.
        if children.len() < MAX_COPIED_CHILDREN {
            let mut exact_children = Vec::with_capacity(children.len());
            exact_children.append(&mut children);
            return Ok(exact_children);
        }
        children.shrink_to_fit();
        Ok(children)
    }
}

impl<'de> DeserializeSeed<'de> for NodeSeed<'_> {
    type Value = Node<'static>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for NodeSeed<'_> {
    type Value = Node<'static>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_none<E: Error>(self) -> Result<Self::Value, E> {
        self.create_literal(Value::Null)
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        self.create_literal(Value::Null)
    }

    fn visit_bool<E: Error>(self, is_true: bool) -> Result<Self::Value, E> {
        self.create_literal(Value::Bool(is_true))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self::Value, E> {
        self.create_literal(Value::Int(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        self.create_literal(i64::try_from(number).map_or_else(|_| BigInt::from(number).into(), Value::Int))
    }

    fn visit_i128<E: Error>(self, number: i128) -> Result<Self::Value, E> {
        self.create_literal(BigInt::from(number).into())
    }

    fn visit_u128<E: Error>(self, number: u128) -> Result<Self::Value, E> {
        self.create_literal(BigInt::from(number).into())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        let text_cost = self.state.long_float_costs.get(&number.abs().to_bits()).copied().unwrap_or(0);
        self.create_node(NodeKind::Literal(Value::Float(number), ""), text_cost)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        self.create_node(NodeKind::Text { text: Cow::Borrowed(""), is_plain: false }, measure_text_cost(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut access: A) -> Result<Self::Value, A::Error> {
        let items = self.collect_children(|state, depth| access.next_element_seed(NodeSeed { state, depth }))?;
        self.create_node(NodeKind::List(items), 0)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<Self::Value, A::Error> {
        let entries =
            self.collect_children(|state, depth| match access.next_key_seed(NodeSeed { state, depth })? {
                Some(key) => Ok(Some((key, access.next_value_seed(NodeSeed { state, depth })?))),
                None => Ok(None),
            })?;
        self.create_node(NodeKind::Map(entries), 0)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Self::Value, A::Error> {
        let (tag, content): (String, _) = access.variant()?;
        match &mut self.state.tags {
            Some(tags) => tags.push(tag),
            None => return self.state.reject(Rejection::Tag(tag)),
        }
        content.newtype_variant_seed(self)
    }
}
