//! Decoding requests. The grader's bytes are trusted.

use crate::value::{Value, MAPPING, SET, TUPLE};

pub struct Decoder {
    bytes: Vec<u8>,
    offset: usize,
    interned_strings: Vec<Value>,
}

impl Decoder {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, offset: 0, interned_strings: Vec::new() }
    }

    /// Reads a little-endian number of `byte_count` bytes.
    pub fn read_number(&mut self, byte_count: usize) -> u64 {
        let (bytes, mut number, mut index) = (self.bytes.as_slice(), 0, byte_count);
        while index > 0 {
            index -= 1;
            number = number << 8 | bytes[self.offset + index] as u64;
        }
        self.offset += byte_count;
        number
    }

    fn read_text(&mut self) -> Value {
        let length = self.read_number(4) as usize;
        self.offset += length;
        Value::from_text(&String::from_utf8_lossy(&self.bytes[self.offset - length..self.offset]))
    }

    fn read_big_integer(&mut self) -> Value {
        let signed_digit_count = self.read_number(4) as i32;
        let (mut magnitude, mut has_overflowed) = (0u128, false);
        for index in 0..signed_digit_count.unsigned_abs() as usize {
            let digit = self.read_number(2) as u128;
            if index * 15 < 128 && digit.leading_zeros() as usize >= index * 15 {
                magnitude |= digit << (index * 15);
            } else {
                has_overflowed = true;
            }
        }
        Value::from_magnitude(signed_digit_count < 0, if has_overflowed { None } else { Some(magnitude) })
    }

    pub fn read_value(&mut self) -> Value {
        match self.read_number(1) as u8 {
            b'T' => Value::Bool(true),
            b'F' => Value::Bool(false),
            b'i' => Value::Int(self.read_number(4) as i32 as i64),
            b'l' => self.read_big_integer(),
            b'g' => Value::Float(f64::from_bits(self.read_number(8))),
            b'u' => self.read_text(),
            0xf4 => {
                let text = self.read_text();
                self.interned_strings.push(text.clone());
                text
            }
            b'r' => {
                let index = self.read_number(4) as usize;
                self.interned_strings[index].clone()
            }
            tag @ (b'[' | b'(' | b'<' | b'>') => {
                let item_count = self.read_number(4) as usize;
                let mut items = Vec::with_capacity(item_count);
                for _ in 0..item_count {
                    items.push(self.read_value());
                }
                Value::from_items(if tag == b'>' { SET } else { tag }, items)
            }
            MAPPING => {
                let mut entries = Vec::new();
                while self.bytes[self.offset] != b'0' {
                    entries.push(Value::from_items(TUPLE, vec![self.read_value(), self.read_value()]));
                }
                self.offset += 1;
                Value::from_items(MAPPING, entries)
            }
            _ => Value::Null,
        }
    }
}
