//! The first byte of each encoded value. Those that a request can hold are CPython's `marshal` tags, so that the most
//! used worker decodes in C.

pub const NULL: u8 = b'N';
/// The result of a function that has no return value. It decodes as null.
pub const VOID: u8 = b'U';
pub const TRUE: u8 = b'T';
pub const FALSE: u8 = b'F';
pub const INT: u8 = b'i';
pub const BIG_INT: u8 = b'l';
pub const FLOAT: u8 = b'g';
pub const COMPLEX: u8 = b'y';
pub const FRACTION: u8 = b'Q';
pub const STRING: u8 = b'u';
/// A string that a later [`STRING_REFERENCE`] may repeat.
pub const INTERNED_STRING: u8 = b't' | 0x80;
pub const STRING_REFERENCE: u8 = b'r';
pub const BYTES: u8 = b's';
pub const LIST: u8 = b'[';
pub const TUPLE: u8 = b'(';
pub const SET: u8 = b'<';
/// A set that is a member of a set, or a key.
pub const FROZEN_SET: u8 = b'>';
pub const ITERATOR: u8 = b'*';
pub const LINKED_LIST: u8 = b'L';
pub const TREE: u8 = b'B';
pub const MAP: u8 = b'{';
pub const MAP_END: u8 = b'0';
pub const ENUM: u8 = b'E';
pub const POSITIONAL_RECORD: u8 = b'R';
pub const NAMED_RECORD: u8 = b'O';
pub const OTHER: u8 = b'?';

/// The size of one digit of a [`BIG_INT`].
pub const DIGIT_BITS: usize = 15;
