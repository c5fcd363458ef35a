//! Decodes a worker's untrusted bytes into values.

use num_bigint::{BigInt, Sign};

use super::limits::{MAX_DEPTH, MAX_REPLY_VALUES};
use super::tags;
use crate::model::{Container, EnumConstant, Fraction, Record, Value};
use crate::text::escape_invalid_utf8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("has more than {MAX_REPLY_VALUES} values")]
    TooManyValues,
    #[error("exceeds the nesting limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("cannot be decoded: {cause} at byte offset {offset}")]
    Malformed { cause: MalformedCause, offset: usize },
}

/// Why the input is not a valid encoding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum MalformedCause {
    #[error("truncated input")]
    Truncated,
    #[error("trailing bytes")]
    TrailingBytes,
    #[error("unexpected tag {0:#04x}")]
    UnexpectedTag(u8),
    #[error("a non-integer numerator or denominator")]
    NonIntegerFraction,
    #[error("an out-of-range string reference")]
    UnknownString,
}

pub fn decode(bytes: &[u8]) -> Result<Value, DecodeError> {
    decode_prefix(bytes, bytes.len())
}

/// Like [`decode`], but input after the first `prefix_length` is validated and discarded.
pub fn decode_prefix(bytes: &[u8], prefix_length: usize) -> Result<Value, DecodeError> {
    let dropped_byte_count = bytes.len().saturating_sub(prefix_length);
    let mut decoder = Decoder {
        remaining_bytes: bytes,
        input_length: bytes.len(),
        dropped_byte_count,
        remaining_value_count: MAX_REPLY_VALUES,
        interned_strings: &[],
    };
    let value = decoder.read_value(0)?;
    if decoder.remaining_bytes.is_empty() {
        Ok(value)
    } else {
        Err(decoder.create_error(MalformedCause::TrailingBytes, 0))
    }
}

/// Whether the bytes are the result of a function that has no return value.
pub fn is_void(bytes: &[u8]) -> bool {
    bytes == [tags::VOID]
}

/// Reads the first value in a part of a request, whose string references index `interned_strings`.
pub(super) fn decode_request_value(bytes: &[u8], interned_strings: &[Box<str>]) -> Result<Value, DecodeError> {
    Decoder {
        remaining_bytes: bytes,
        input_length: bytes.len(),
        dropped_byte_count: 0,
        remaining_value_count: usize::MAX,
        interned_strings,
    }
    .read_value(0)
}

struct Decoder<'a> {
    remaining_bytes: &'a [u8],
    input_length: usize,
    /// The number of trailing bytes that are omitted from the value.
    dropped_byte_count: usize,
    remaining_value_count: usize,
    interned_strings: &'a [Box<str>],
}

impl<'a> Decoder<'a> {
    /// An error located `consumed_byte_count` bytes before the current offset.
    #[cold]
    fn create_error(&self, cause: MalformedCause, consumed_byte_count: usize) -> DecodeError {
        DecodeError::Malformed { cause, offset: self.input_length - self.remaining_bytes.len() - consumed_byte_count }
    }

    fn read_array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (array, rest) =
            self.remaining_bytes.split_first_chunk().ok_or_else(|| self.create_error(MalformedCause::Truncated, 0))?;
        self.remaining_bytes = rest;
        Ok(*array)
    }

    fn read_bytes(&mut self, byte_count: usize) -> Result<&'a [u8], DecodeError> {
        self.remaining_bytes.split_off(..byte_count).ok_or_else(|| self.create_error(MalformedCause::Truncated, 0))
    }

    fn read_count(&mut self) -> Result<usize, DecodeError> {
        Ok(u32::from_le_bytes(self.read_array()?) as usize)
    }

    fn read_float(&mut self) -> Result<f64, DecodeError> {
        self.read_array().map(f64::from_le_bytes)
    }

    /// Reads a length-prefixed string, truncated at a character boundary if its tail is discarded.
    fn read_string_bytes(&mut self) -> Result<&'a [u8], DecodeError> {
        let (byte_count, retained_byte_count) = (self.read_count()?, self.count_retained_bytes());
        let bytes = self.read_bytes(byte_count)?;
        Ok(&bytes
            [..(retained_byte_count..byte_count).find(|offset| bytes[*offset] & 0xc0 != 0x80).unwrap_or(byte_count)])
    }

    fn count_retained_bytes(&self) -> usize {
        self.remaining_bytes.len().saturating_sub(self.dropped_byte_count)
    }

    fn reserve_values(&mut self, value_count: usize) -> Result<(), DecodeError> {
        self.remaining_value_count =
            self.remaining_value_count.checked_sub(value_count).ok_or(DecodeError::TooManyValues)?;
        Ok(())
    }

    fn read_value(&mut self, depth: usize) -> Result<Value, DecodeError> {
        if depth > MAX_DEPTH {
            return Err(DecodeError::TooDeep);
        }
        let [tag] = self.read_array()?;
        Ok(match tag {
            tags::NULL | tags::VOID => Value::Null,
            tags::TRUE | tags::FALSE => Value::Bool(tag == tags::TRUE),
            tags::INT => Value::Int(i32::from_le_bytes(self.read_array()?).into()),
            tags::BIG_INT => self.read_big_integer()?,
            tags::FLOAT => Value::Float(self.read_float()?),
            tags::COMPLEX => Value::Other(format!("({:?}{:+?}j)", self.read_float()?, self.read_float()?)),
            tags::FRACTION => {
                let terms = self.read_value(depth + 1)?.as_integer().zip(self.read_value(depth + 1)?.as_integer());
                let (numerator, denominator) =
                    terms.ok_or_else(|| self.create_error(MalformedCause::NonIntegerFraction, 0))?;
                Fraction::new(numerator, denominator).ok_or(DecodeError::TooManyValues)?.into()
            }
            tags::STRING | tags::INTERNED_STRING => {
                let bytes = self.read_string_bytes()?;
                str::from_utf8(bytes).map_or_else(|_| Value::InvalidStr(escape_invalid_utf8(bytes)), Value::from)
            }
            tags::STRING_REFERENCE => {
                let text = self.interned_strings.get(self.read_count()?);
                Value::from(&**text.ok_or_else(|| self.create_error(MalformedCause::UnknownString, size_of::<u32>()))?)
            }
            tags::BYTES => {
                let escaped_text: String =
                    self.read_string_bytes()?.escape_ascii().take(4096).map(char::from).collect();
                Value::Other(format!("b'{escaped_text}'"))
            }
            tags::OTHER => Value::Other(escape_invalid_utf8(self.read_string_bytes()?)),
            tags::LIST => self.read_sequence(Container::List, depth)?,
            tags::TUPLE => self.read_sequence(Container::Tuple, depth)?,
            tags::SET | tags::FROZEN_SET => self.read_sequence(Container::Set, depth)?,
            tags::ITERATOR => self.read_sequence(Container::Iterator, depth)?,
            tags::LINKED_LIST => self.read_sequence(Container::LinkedList, depth)?,
            tags::TREE => self.read_sequence(Container::Tree, depth)?,
            tags::MAP => Value::Map(self.read_entries(depth)?),
            tags::ENUM => {
                let name = escape_invalid_utf8(self.read_string_bytes()?);
                let value = Some(self.read_value(depth + 1)?).filter(|value| *value != Value::Null);
                Value::Enum(Box::new(EnumConstant { name, value }))
            }
            tags::POSITIONAL_RECORD | tags::NAMED_RECORD => self.read_record(tag == tags::POSITIONAL_RECORD, depth)?,
            _ => return Err(self.create_error(MalformedCause::UnexpectedTag(tag), 1)),
        })
    }

    fn read_sequence(&mut self, container: Container, depth: usize) -> Result<Value, DecodeError> {
        let item_count = self.read_count()?;
        if item_count > self.remaining_bytes.len() {
            return Err(self.create_error(MalformedCause::Truncated, 0));
        }
        self.reserve_values(item_count)?;
        let mut items = Vec::with_capacity(item_count.min(self.count_retained_bytes()));
        for _ in 0..item_count {
            let is_retained = self.count_retained_bytes() > 0;
            let item = self.read_value(depth + 1)?;
            items.extend(is_retained.then_some(item));
        }
        Ok(Value::sequence(container, items))
    }

    fn read_entries(&mut self, depth: usize) -> Result<Vec<(Value, Value)>, DecodeError> {
        let mut entries = Vec::new();
        while self.remaining_bytes.first() != Some(&tags::MAP_END) {
            self.reserve_values(2)?;
            let is_retained = self.count_retained_bytes() > 0;
            let entry = (self.read_value(depth + 1)?, self.read_value(depth + 1)?);
            entries.extend(is_retained.then_some(entry));
        }
        self.read_bytes(1)?;
        entries.shrink_to_fit();
        Ok(entries)
    }

    fn read_record(&mut self, is_positional: bool, depth: usize) -> Result<Value, DecodeError> {
        let class = escape_invalid_utf8(self.read_string_bytes()?);
        let [tag] = self.read_array()?;
        if tag != tags::MAP {
            return Err(self.create_error(MalformedCause::UnexpectedTag(tag), 1));
        }
        let convert_field = |(name, value): (Value, Value)| (name.as_str().unwrap_or_default().to_owned(), value);
        let fields = self.read_entries(depth)?.into_iter().map(convert_field).collect();
        Ok(Value::Record(Box::new(Record { class, fields, is_positional })))
    }

    fn read_big_integer(&mut self) -> Result<Value, DecodeError> {
        let signed_digit_count = i32::from_le_bytes(self.read_array()?);
        let digits = self.read_bytes(signed_digit_count.unsigned_abs() as usize * 2)?;
        let (mut bytes, mut pending_bits, mut pending_bit_count) = (Vec::with_capacity(digits.len()), 0u32, 0);
        for digit in digits.chunks_exact(2) {
            pending_bits |= u32::from(u16::from_le_bytes([digit[0], digit[1] & 0x7f])) << pending_bit_count;
            pending_bit_count += tags::DIGIT_BITS;
            while pending_bit_count >= 8 {
                bytes.push(pending_bits as u8);
                (pending_bits, pending_bit_count) = (pending_bits >> 8, pending_bit_count - 8);
            }
        }
        bytes.push(pending_bits as u8);
        Ok(BigInt::from_bytes_le(if signed_digit_count < 0 { Sign::Minus } else { Sign::Plus }, &bytes).into())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::arbitrary;
    use crate::protocol::encode::encode;

    #[test]
    fn limits_are_enforced() {
        assert_eq!(decode(&b"[\x01\0\0\0".repeat(100_000)), Err(DecodeError::TooDeep));
        assert_eq!(decode(&b"E\0\0\0\0".repeat(100_000)), Err(DecodeError::TooDeep));
        assert_eq!(
            decode(b"[\xff\xff\xff\xffN"),
            Err(DecodeError::Malformed { cause: MalformedCause::Truncated, offset: 5 })
        );
        assert_eq!(
            decode(&encode(&Value::list(vec![Value::Null; MAX_REPLY_VALUES + 1]))),
            Err(DecodeError::TooManyValues)
        );
    }

    #[test]
    fn a_prefix_is_truncated_at_item_and_character_boundaries() {
        let bytes = encode(&Value::list(["ab".into(), "éé".into(), Value::Null]));
        assert_eq!(decode_prefix(&bytes, 18), Ok(Value::list(["ab".into(), "é".into()])));
    }

    #[test]
    fn a_lone_surrogate_is_escaped() {
        assert_eq!(decode(b"u\x05\0\0\0a\xed\xa0\x80\xff"), Ok(Value::InvalidStr(r"a\ud800\xff".to_owned())));
    }

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn values_round_trip(value in arbitrary::create_value_strategy(), is_positional: bool, denominator in 1..99i64) {
            let record = Record { class: "A".to_owned(), fields: vec![("x".to_owned(), value)], is_positional };
            let constant = EnumConstant { name: "RED".to_owned(), value: Some(Value::Int(1)) };
            let fraction = Fraction::new((-6).into(), i64::into(denominator)).unwrap();
            let sequence = Value::Seq(Container::LinkedList, vec![Value::Record(record.into()), Value::Enum(constant.into()), fraction.into()]);
            prop_assert_eq!(decode(&encode(&sequence)), Ok(sequence));
        }

        #[test]
        fn corrupted_bytes_are_rejected_or_decoded(value in arbitrary::create_value_strategy(), index: prop::sample::Index, byte: u8) {
            let mut bytes = encode(&value);
            let offset = index.index(bytes.len());
            prop_assert!(decode(&bytes[..offset]).is_err());
            bytes[offset] = byte;
            prop_assert_eq!(decode_prefix(&bytes, offset).err(), decode(&bytes).err());
            if let Ok(decoded_value) = decode(&bytes) {
                prop_assert!(decode(&encode(&decoded_value)).is_ok());
            }
        }
    }
}
