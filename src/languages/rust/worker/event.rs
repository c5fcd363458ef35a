//! Ending a step with an event, and the limits on its reply.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::value::{Value, LIST};

/// The setup request's limits, indexed by the constants below.
static LIMITS: [AtomicUsize; 4] = [AtomicUsize::new(0), AtomicUsize::new(0), AtomicUsize::new(0), AtomicUsize::new(0)];
pub const MAX_BYTES_INDEX: usize = 0;
pub const MAX_VALUES_INDEX: usize = 1;
pub const MAX_DEPTH_INDEX: usize = 2;
pub const MAX_MESSAGE_CHARS_INDEX: usize = 3;

/// The payload that unwinds a step: the items of its event.
pub struct Event(pub Vec<Value>);

// SAFETY: an event is raised and caught on the worker's one thread.
unsafe impl Send for Event {}

pub fn set_limits(limits: &[Value]) {
    for (index, limit) in LIMITS.iter().enumerate() {
        if let Value::Int(number) = limits[index] {
            limit.store(number as usize, Relaxed);
        }
    }
}

pub fn get_limit(index: usize) -> usize {
    LIMITS[index].load(Relaxed)
}

/// Unwinds without the panic hook. That keeps error handling out of the code that is compiled for each solution.
pub fn raise_event(items: Vec<Value>) -> ! {
    std::panic::resume_unwind(Box::new(Event(items)))
}

pub fn raise_result_too_large() -> ! {
    raise_event(vec![Value::from_text("result_too_large")])
}

pub fn raise_signature_mismatch(message: &str) -> ! {
    raise_event(vec![Value::from_text("signature_mismatch"), truncate_message(message)])
}

pub fn raise_exception(message: &str) -> ! {
    raise_event(build_exception_event(message, Vec::new()))
}

/// Rust's errors have no classes, so any error satisfies a case's `raises`.
pub fn build_exception_event(message: &str, frames: Vec<Value>) -> Vec<Value> {
    let (classes, frames) = (Value::from_items(LIST, Vec::new()), Value::from_items(LIST, frames));
    vec![Value::from_text("exception"), classes, truncate_message(message), frames, Value::Bool(true)]
}

/// One character past the limit is kept, so that the grader marks the truncation.
fn truncate_message(message: &str) -> Value {
    match message.char_indices().nth(get_limit(MAX_MESSAGE_CHARS_INDEX) + 1) {
        Some((end, _)) => Value::from_text(&message[..end]),
        None => Value::from_text(message),
    }
}
