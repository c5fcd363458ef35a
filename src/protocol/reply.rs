//! What a worker sends. It shares a process with student code, so every byte is untrusted.

use super::decode::decode;
use super::limits::{MAX_MESSAGE_CHARS, MAX_REPLY_BYTES};
use super::tags;
use crate::model::{Exception, MissingMember, StackFrame, Value};
use crate::text::truncate_chars;

const HEADER_BYTES: usize = 5;
const EVENT_PREFIX: u8 = b'!';
const MAX_EVENT_BYTES: usize = 1 << 20;
const MAX_STACK_FRAMES: usize = 3;
const MAX_EVENT_NAMES: usize = 1000;

#[derive(Debug, PartialEq)]
pub enum Reply {
    Value(Vec<u8>),
    Exception(Box<Exception>),
    SignatureMismatch(String),
    MemberNotFound(Box<MissingMember>),
    OutOfMemory,
    ResultTooLarge,
    /// The solution used a package that is not installed. The step's own reply follows.
    PackageNotFound(String),
    /// The worker cannot call the solution as it is written. The step's own reply follows.
    Unsupported(String),
    /// A library has begun to load.
    LibraryLoading,
    LibraryLoaded {
        is_successful: bool,
    },
    /// The current setup's target can reach a library.
    LibraryUsed,
    /// The runtime has started, and none of the solution has run yet.
    Hello,
    /// The top-level statement with this id is about to run.
    StatementStarted(String),
    /// A top-level statement failed, or was skipped as the setup asked.
    StatementSkipped(Box<SkippedCode>),
    /// Loading passed over code that defines nothing that a case could need.
    Note(Box<SkippedCode>),
    /// The top level failed, and loading per statement might succeed.
    Retry,
    Ready,
    /// A repeated program has ended with this status.
    Exit(i32),
    LoadError {
        message: String,
        line: usize,
        /// The file, if the worker names it.
        path: Option<String>,
    },
    /// The file defines none of the target's names, and has these instead.
    SymbolNotFound(Vec<String>),
    Malformed,
}

#[derive(Debug, PartialEq)]
pub struct SkippedCode {
    pub path: String,
    pub line: usize,
    pub extent: SkippedExtent,
    pub reason: String,
}

#[derive(Debug, PartialEq)]
pub enum SkippedExtent {
    Statement,
    Cell,
    /// One name of an import.
    Name(String),
}

/// Splits the bytes read from a worker into replies.
#[derive(Debug, Default)]
pub struct FrameDecoder {
    bytes: Vec<u8>,
    offset: usize,
}

impl FrameDecoder {
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.offset));
        self.bytes.extend(bytes);
    }

    /// The next frame's payload, or the error reply for an invalid header.
    fn peek_payload(&self) -> Option<Result<&[u8], Reply>> {
        let unread_bytes = &self.bytes[self.offset..];
        if *unread_bytes.first()? != tags::BYTES {
            return Some(Err(Reply::Malformed));
        }
        let ([_, length @ ..], rest) = unread_bytes.split_first_chunk::<HEADER_BYTES>()?;
        let length = u32::from_le_bytes(*length) as usize;
        if length > MAX_REPLY_BYTES { Some(Err(Reply::ResultTooLarge)) } else { rest.get(..length).map(Ok) }
    }

    pub fn has_reply(&self) -> bool {
        self.peek_payload().is_some()
    }

    /// After `Malformed` or `ResultTooLarge`, the worker must be terminated.
    pub fn take_reply(&mut self) -> Option<Reply> {
        let (reply, length) = match self.peek_payload()? {
            Ok(payload @ [EVENT_PREFIX, event @ ..]) => (parse_event(event).unwrap_or(Reply::Malformed), payload.len()),
            // A large result takes ownership of the buffer, which avoids a second copy in memory.
            Ok(payload) if payload.len() > MAX_EVENT_BYTES => {
                let (start, length) = (self.offset + HEADER_BYTES, payload.len());
                let remainder = Self { bytes: self.bytes.split_off(start + length), offset: 0 };
                let mut bytes = std::mem::replace(self, remainder).bytes;
                bytes.drain(..start);
                return Some(Reply::Value(bytes));
            }
            Ok(payload) => (Reply::Value(payload.to_vec()), payload.len()),
            Err(reply) => return Some(reply),
        };
        self.offset += HEADER_BYTES + length;
        Some(reply)
    }
}

fn parse_event(bytes: &[u8]) -> Option<Reply> {
    let event = decode(bytes.get(..bytes.len().min(MAX_EVENT_BYTES))?).ok()?;
    let get_item = |index: usize| event.as_items().and_then(|items| items.get(index));
    let get_text = |index| parse_text(get_item(index)?);
    let get_texts =
        |index| get_item(index)?.as_items()?.iter().take(MAX_EVENT_NAMES).map(parse_text).collect::<Option<Vec<_>>>();
    Some(match get_item(0)?.as_str()? {
        "exception" => Reply::Exception(Box::new(Exception {
            classes: get_texts(1)?,
            message: get_text(2)?,
            stack_frames: get_item(3)?
                .as_items()?
                .iter()
                .take(MAX_STACK_FRAMES)
                .filter_map(parse_stack_frame)
                .collect(),
            is_explicit: get_item(4) == Some(&Value::Bool(true)),
            exit_status: get_item(5).and_then(Value::as_float).map(|status| status as i32),
        })),
        "signature_mismatch" => Reply::SignatureMismatch(get_text(1)?),
        event_name @ ("member_not_found" | "member_not_public") => Reply::MemberNotFound(Box::new(MissingMember {
            name: get_text(1)?,
            owner: get_text(2)?,
            available_names: get_texts(3).unwrap_or_default(),
            is_private: event_name == "member_not_public",
        })),
        "unsupported" => Reply::Unsupported(get_text(1)?),
        "out_of_memory" => Reply::OutOfMemory,
        "result_too_large" => Reply::ResultTooLarge,
        "package_not_found" => Reply::PackageNotFound(get_text(1)?),
        "library_loading" => Reply::LibraryLoading,
        "library_loaded" => Reply::LibraryLoaded { is_successful: get_item(1) == Some(&Value::Bool(true)) },
        "library_used" => Reply::LibraryUsed,
        "hello" => Reply::Hello,
        "statement" => Reply::StatementStarted(get_text(1)?),
        "skipped" => Reply::StatementSkipped(parse_skipped_code(event.as_items()?)?),
        "note" => Reply::Note(parse_skipped_code(event.as_items()?)?),
        "retry" => Reply::Retry,
        "exit" => Reply::Exit(get_item(1)?.as_float()? as i32),
        "ready" => Reply::Ready,
        "load_error" => Reply::LoadError {
            message: get_text(1)?,
            line: get_item(2).map_or(0, parse_line_number),
            path: get_text(3),
        },
        "symbol_not_found" => Reply::SymbolNotFound(get_texts(1)?),
        _ => return None,
    })
}

fn parse_skipped_code(items: &[Value]) -> Option<Box<SkippedCode>> {
    let [_, path, line, extent, reason] = items else { return None };
    let extent = match extent {
        Value::Null => SkippedExtent::Statement,
        Value::Bool(true) => SkippedExtent::Cell,
        name => SkippedExtent::Name(parse_text(name)?),
    };
    Some(Box::new(SkippedCode {
        path: parse_text(path)?,
        line: parse_line_number(line),
        extent,
        reason: parse_text(reason)?,
    }))
}

fn parse_text(value: &Value) -> Option<String> {
    match value {
        Value::Str(text) | Value::InvalidStr(text) => Some(truncate_chars(text, MAX_MESSAGE_CHARS).into_owned()),
        _ => None,
    }
}

fn parse_line_number(value: &Value) -> usize {
    value.as_float().map_or(0, |line| line as usize)
}

fn parse_stack_frame(value: &Value) -> Option<StackFrame> {
    let [path, line] = value.as_items()? else { return None };
    Some(StackFrame { path: parse_text(path)?, line: parse_line_number(line) })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::arbitrary;
    use crate::protocol::encode::encode;

    fn build_frame(payload: &[u8]) -> Vec<u8> {
        [b"s", &(payload.len() as u32).to_le_bytes()[..], payload].concat()
    }

    #[test]
    fn an_oversized_reply_is_rejected_at_its_header() {
        let mut decoder = FrameDecoder::default();
        decoder.push_bytes(b"s\xff\xff\xff\x7f");
        assert_eq!(decoder.take_reply(), Some(Reply::ResultTooLarge));
    }

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn replies_decode_with_any_chunk_size(payloads in prop::collection::vec("[a-z]{0,9}", 0..6), chunk_size in 1..12usize) {
            let (mut decoder, mut replies) = (FrameDecoder::default(), Vec::new());
            for bytes in payloads.iter().flat_map(|payload| build_frame(payload.as_bytes())).collect::<Vec<_>>().chunks(chunk_size) {
                decoder.push_bytes(bytes);
                replies.extend(std::iter::from_fn(|| decoder.take_reply()));
            }
            prop_assert_eq!(replies, payloads.into_iter().map(|payload| Reply::Value(payload.into())).collect::<Vec<_>>());
        }

        #[test]
        fn any_event_is_one_reply(
            name in "exception|note|statement|load_error|member_not_found|symbol_not_found|x",
            items in prop::collection::vec(arbitrary::create_value_strategy(), 0..6),
            random_bytes: Vec<u8>,
        ) {
            let event = encode(&Value::list([Value::Str(name)].into_iter().chain(items)));
            for payload in [&event, &random_bytes] {
                let mut decoder = FrameDecoder::default();
                decoder.push_bytes(&build_frame(&[b"!", &payload[..]].concat()));
                prop_assert!(decoder.take_reply().is_some_and(|reply| !matches!(reply, Reply::Value(_))));
                prop_assert!(!decoder.has_reply());
            }
        }
    }
}
