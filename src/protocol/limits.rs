//! Limits on a worker's replies. The setup request carries them, so workers do not duplicate them.

/// The maximum size of one reply.
pub const MAX_REPLY_BYTES: usize = 16 << 20;
/// The maximum number of values in one reply, which bounds the memory used by decoding.
pub const MAX_REPLY_VALUES: usize = 2_000_000;
pub const MAX_DEPTH: usize = 300;
/// An exception's message is truncated to this.
pub const MAX_MESSAGE_CHARS: usize = 10_000;
