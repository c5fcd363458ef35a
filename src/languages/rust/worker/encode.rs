//! Encoding replies.

use crate::event::{get_limit, raise_result_too_large, MAX_BYTES_INDEX, MAX_DEPTH_INDEX};
use crate::value::{shorten_type_name, Record, Value, LIST, MAPPING};

const HEADER_BYTES: usize = 5;

#[derive(Default)]
pub struct Encoder {
    bytes: Vec<u8>,
    max_bytes: usize,
}

impl Encoder {
    /// Raises `result_too_large` if `value` exceeds the limits.
    pub fn encode_result(&mut self, value: &Value) {
        self.start_frame(get_limit(MAX_BYTES_INDEX) + HEADER_BYTES);
        self.write_value(value, get_limit(MAX_DEPTH_INDEX) + 1);
    }

    pub fn encode_event(&mut self, items: Vec<Value>) {
        self.start_frame(usize::MAX);
        self.bytes.push(b'!');
        self.write_value(&Value::from_items(LIST, items), usize::MAX);
    }

    pub fn finish_frame(&mut self) -> &[u8] {
        let length = (self.bytes.len() - HEADER_BYTES) as u32;
        self.bytes[1..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
        &self.bytes
    }

    fn start_frame(&mut self, max_bytes: usize) {
        self.max_bytes = max_bytes;
        self.bytes.clear();
        self.write_header(b's', 0);
    }

    fn write_header(&mut self, tag: u8, number: usize) {
        self.bytes.extend_from_slice(&[
            tag,
            number as u8,
            (number >> 8) as u8,
            (number >> 16) as u8,
            (number >> 24) as u8,
        ]);
    }

    fn write_text(&mut self, tag: u8, text: &str) {
        if self.bytes.len() + text.len() > self.max_bytes {
            raise_result_too_large();
        }
        self.write_header(tag, text.len());
        self.bytes.extend_from_slice(text.as_bytes());
    }

    fn write_big_integer(&mut self, is_negative: bool, magnitude: u128) {
        let digit_count = (128 - magnitude.leading_zeros() as usize).div_ceil(15);
        self.write_header(b'l', if is_negative { digit_count.wrapping_neg() } else { digit_count });
        for index in 0..digit_count {
            self.bytes.extend_from_slice(&((magnitude >> (15 * index)) as u16 & 0x7fff).to_le_bytes());
        }
    }

    fn write_value(&mut self, value: &Value, remaining_depth: usize) {
        if remaining_depth == 0 || self.bytes.len() > self.max_bytes {
            raise_result_too_large();
        }
        match value {
            Value::Void => self.bytes.push(b'U'),
            Value::Null => self.bytes.push(b'N'),
            Value::Bool(flag) => self.bytes.push(if *flag { b'T' } else { b'F' }),
            Value::Int(number) if *number as i32 as i64 == *number => self.write_header(b'i', *number as usize),
            Value::Int(number) => self.write_big_integer(*number < 0, number.unsigned_abs().into()),
            Value::BigInt(big_integer) => self.write_big_integer(big_integer.0, big_integer.1.unwrap_or(u128::MAX)),
            Value::Float(number) => {
                self.bytes.push(b'g');
                self.bytes.extend_from_slice(&number.to_le_bytes());
            }
            Value::Str(text) => self.write_text(b'u', text),
            Value::Seq(MAPPING, entries) => {
                self.bytes.push(MAPPING);
                for entry in entries.iter() {
                    self.write_value(&entry.items()[0], remaining_depth - 1);
                    self.write_value(&entry.items()[1], remaining_depth - 1);
                }
                self.bytes.push(b'0');
            }
            Value::Seq(tag, items) => {
                self.write_header(*tag, items.len());
                for item in items.iter() {
                    self.write_value(item, remaining_depth - 1);
                }
            }
            Value::Record(record) => self.write_record(record, remaining_depth),
            Value::Object(object) => self.write_value(&object.take_snapshot(), remaining_depth),
            _ => self.write_text(b'?', &format!("<a {}>", shorten_type_name(value.get_class()))),
        }
    }

    fn write_record(&mut self, record: &Record, remaining_depth: usize) {
        if !record.variant.is_empty() && record.fields.is_empty() {
            self.write_text(b'E', record.variant);
            return self.bytes.push(b'N');
        }
        let tag = if record.field_names.first() == Some(&"0") { b'R' } else { b'O' };
        self.write_text(tag, if record.variant.is_empty() { record.class } else { record.variant });
        self.bytes.push(MAPPING);
        for (index, field) in record.fields.iter().enumerate() {
            self.write_text(b'u', record.field_names[index]);
            self.write_value(field, remaining_depth - 1);
        }
        self.bytes.push(b'0');
    }
}
