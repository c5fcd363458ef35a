//! The request and reply descriptors, and the queries by which the grader decides.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;

use crate::decode::Decoder;
use crate::encode::Encoder;
use crate::value::{Value, LIST};

pub const REQUEST_DESCRIPTOR: i32 = 3;
pub const REPLY_DESCRIPTOR: i32 = 4;

pub struct Request {
    pub kind: usize,
    pub indices: std::ops::Range<usize>,
    /// At the first tuple.
    pub decoder: Decoder,
}

fn open_descriptor(descriptor: i32) -> ManuallyDrop<File> {
    // SAFETY: the grader opened the descriptor for the worker, and the file is never closed.
    ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) })
}

/// The process ends if the grader has closed the descriptor.
pub fn write_bytes(descriptor: i32, bytes: &[u8]) {
    if open_descriptor(descriptor).write_all(bytes).is_err() {
        std::process::exit(0);
    }
}

fn read_bytes(byte_count: usize) -> Decoder {
    let mut bytes = vec![0; byte_count];
    if open_descriptor(REQUEST_DESCRIPTOR).read_exact(&mut bytes).is_err() {
        std::process::exit(0);
    }
    Decoder::new(bytes)
}

pub fn read_request() -> Request {
    let mut header = read_bytes(16);
    let mut read_number = || header.read_number(4) as usize;
    let (kind, byte_count, indices) = (read_number(), read_number(), read_number()..read_number());
    let mut decoder = read_bytes(byte_count);
    // The header of the list of tuples.
    decoder.read_number(5);
    Request { kind, indices, decoder }
}

/// Returns the grader's answer.
pub fn send_query(name: &str, mut items: Vec<Value>) -> Value {
    items.insert(0, Value::from_text(name));
    let mut encoder = Encoder::default();
    encoder.encode_result(&Value::from_items(LIST, items));
    write_bytes(REQUEST_DESCRIPTOR, encoder.finish_frame());
    read_request().decoder.read_value()
}

/// The answer to a query that has one string for its item and does not depend on the solution's state.
fn get_cached_answer(name: &str, text: &str) -> Value {
    thread_local! {
        static ANSWERS: RefCell<BTreeMap<String, Value>> = const { RefCell::new(BTreeMap::new()) };
    }
    let ask_grader = || send_query(name, vec![Value::from_text(text)]).items()[0].clone();
    ANSWERS.with_borrow_mut(|answers| answers.entry([name, " ", text].concat()).or_insert_with(ask_grader).clone())
}

/// Whether two names are equal in any case style.
pub fn is_same_name(left: &str, right: &str) -> bool {
    left == right || get_cached_answer("normalize", left).text() == get_cached_answer("normalize", right).text()
}

/// Whether the kata declares the linked container with this `tag`.
pub fn is_container_declared(tag: &str) -> bool {
    matches!(get_cached_answer("declares", tag), Value::Bool(true))
}
