//! The messages between the grader and its workers. docs/protocol.md specifies them.

mod decode;
mod encode;
mod instruction;
mod limits;
mod query;
mod reply;
mod request;
mod tags;

pub use decode::{DecodeError, decode, decode_prefix, is_void};
pub use encode::encode;
pub use instruction::is_literal;
pub use limits::{MAX_REPLY_BYTES, MAX_REPLY_VALUES};
pub use query::QueryDecoder;
pub use reply::{FrameDecoder, Reply, SkippedCode, SkippedExtent};
pub use request::{LoadMode, OutputMode, Request, RequestBuilder, RequestKind, SegmentPool, Setup};
