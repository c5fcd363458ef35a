//! Encodes values as bytes.

use std::collections::HashMap;

use num_bigint::{BigInt, Sign};

use super::tags;
use crate::model::{Container, Value};

const MAX_INTERNED_BYTES: usize = 20;

/// Exactly the bytes that a worker sends for `value`, so that most comparisons need only byte equality.
pub fn encode(value: &Value) -> Vec<u8> {
    let mut encoder = Encoder::default();
    encoder.write_value(value);
    encoder.bytes
}

#[derive(Debug, Default)]
pub(super) struct Encoder {
    pub bytes: Vec<u8>,
    /// The index of each short string written so far. `None` writes every string in full.
    pub interned_strings: Option<HashMap<Box<str>, usize>>,
    /// Whether the value being written is a set's member or a key.
    pub is_in_key: bool,
}

impl Encoder {
    pub fn write_header(&mut self, tag: u8, header_value: usize) {
        self.bytes.push(tag);
        self.bytes.extend((header_value as u32).to_le_bytes());
    }

    fn write_tagged_text(&mut self, tag: u8, text: &str) {
        self.write_header(tag, text.len());
        self.bytes.extend(text.as_bytes());
    }

    pub fn write_value(&mut self, value: &Value) {
        match value {
            Value::Null => self.bytes.push(tags::NULL),
            Value::Bool(is_true) => self.bytes.push(if *is_true { tags::TRUE } else { tags::FALSE }),
            Value::Int(number) if i32::try_from(*number).is_ok() => self.write_header(tags::INT, *number as usize),
            Value::Int(number) => self.write_big_integer(&BigInt::from(*number)),
            Value::BigInt(number) => self.write_big_integer(number),
            Value::Float(number) => {
                self.bytes.push(tags::FLOAT);
                self.bytes.extend(number.to_le_bytes());
            }
            Value::Fraction(fraction) => {
                self.bytes.push(tags::FRACTION);
                self.write_value(&fraction.numerator().clone().into());
                self.write_value(&fraction.denominator().clone().into());
            }
            Value::Str(text) => self.write_string(text),
            Value::Other(text) | Value::InvalidStr(text) => self.write_tagged_text(tags::OTHER, text),
            Value::Seq(container, items) => {
                let tag = match container {
                    Container::List | Container::Iterator => tags::LIST,
                    Container::Tuple => tags::TUPLE,
                    Container::Set if self.is_in_key => tags::FROZEN_SET,
                    Container::Set => tags::SET,
                    Container::LinkedList => tags::LINKED_LIST,
                    Container::Tree => tags::TREE,
                };
                self.write_header(tag, items.len());
                items.iter().for_each(|item| self.write_item(item, *container == Container::Set));
            }
            Value::Map(entries) => {
                self.bytes.push(tags::MAP);
                for (key, item) in entries {
                    self.write_item(key, true);
                    self.write_value(item);
                }
                self.bytes.push(tags::MAP_END);
            }
            Value::Enum(constant) => {
                self.write_tagged_text(tags::ENUM, &constant.name);
                self.write_value(constant.value.as_ref().unwrap_or(&Value::Null));
            }
            Value::Record(record) => {
                let tag = if record.is_positional { tags::POSITIONAL_RECORD } else { tags::NAMED_RECORD };
                self.write_tagged_text(tag, &record.class);
                self.write_value(&record.to_map());
            }
        }
    }

    fn write_item(&mut self, item: &Value, is_key: bool) {
        let was_in_key = self.is_in_key;
        self.is_in_key |= is_key;
        self.write_value(item);
        self.is_in_key = was_in_key;
    }

    pub fn write_string(&mut self, text: &str) {
        let Some(interned_strings) = self.interned_strings.as_mut().filter(|_| text.len() <= MAX_INTERNED_BYTES) else {
            return self.write_tagged_text(tags::STRING, text);
        };
        match interned_strings.get(text) {
            Some(&index) => self.write_header(tags::STRING_REFERENCE, index),
            None => {
                interned_strings.insert(text.into(), interned_strings.len());
                self.write_tagged_text(tags::INTERNED_STRING, text);
            }
        }
    }

    fn write_big_integer(&mut self, number: &BigInt) {
        let (sign, bits) = number.to_radix_le(2);
        let digit_count = bits.len().div_ceil(tags::DIGIT_BITS);
        self.write_header(tags::BIG_INT, if sign == Sign::Minus { digit_count.wrapping_neg() } else { digit_count });
        for digit in bits.chunks(tags::DIGIT_BITS) {
            self.bytes.extend(digit.iter().rev().fold(0, |sum, bit| sum << 1 | u16::from(*bit)).to_le_bytes());
        }
    }
}
