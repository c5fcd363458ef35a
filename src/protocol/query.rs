//! What a worker writes to its request descriptor: wake-up bytes, and queries that it waits for an answer to.

use super::decode::decode;
use super::limits::MAX_REPLY_BYTES;
use super::tags;
use crate::model::Value;

/// Splits the bytes into queries. They are untrusted.
#[derive(Debug, Default)]
pub struct QueryDecoder {
    /// Starts at a frame's tag, unless it is empty.
    bytes: Vec<u8>,
}

impl QueryDecoder {
    /// Returns whether `bytes` wake the grader, as any byte outside a frame does.
    pub fn push_bytes(&mut self, bytes: &[u8]) -> bool {
        let frame_offset = if self.bytes.is_empty() { memchr::memchr(tags::BYTES, bytes) } else { Some(0) };
        if self.bytes.len() > MAX_REPLY_BYTES {
            self.bytes.clear();
        } else if let Some(frame_offset) = frame_offset {
            self.bytes.extend(&bytes[frame_offset..]);
        }
        frame_offset != Some(0)
    }

    /// The items of the complete query, which are none if it is malformed. A worker has at most one outstanding.
    pub fn take_query(&mut self) -> Option<Vec<Value>> {
        let ([_, length @ ..], rest) = self.bytes.split_first_chunk::<5>()?;
        let query = decode(rest.get(..u32::from_le_bytes(*length) as usize)?);
        self.bytes.clear();
        Some(if let Ok(Value::Seq(_, items)) = query { items } else { Vec::new() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_decoded_in_any_chunks_after_a_wake_up_byte() {
        let bytes = b".s\x06\0\0\0[\x01\0\0\0T";
        for chunk_size in 1..bytes.len() {
            let (mut decoder, mut wake_up_count, mut queries) = (QueryDecoder::default(), 0, Vec::new());
            for chunk in bytes.chunks(chunk_size) {
                wake_up_count += usize::from(decoder.push_bytes(chunk));
                queries.extend(decoder.take_query());
            }
            assert_eq!((wake_up_count, queries), (1, vec![vec![Value::Bool(true)]]));
        }
    }
}
