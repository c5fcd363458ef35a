//! The arguments of one call.

use crate::event::raise_signature_mismatch;
use crate::from_value::{FromValue, Referent};
use crate::value::{shorten_type_name, Value};

pub struct Arguments<'a> {
    values: &'a [Value],
    /// The callee's name, for messages.
    callee_name: &'a str,
    /// 1 if the first value is a receiver, and otherwise 0.
    receiver_count: usize,
    /// The index and the referent of each argument that the callee can change.
    pub(crate) referents: Vec<(usize, Referent)>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(values: &'a [Value], name: &'a str, receiver_count: usize) -> Self {
        Self { values, callee_name: name, receiver_count, referents: Vec::new() }
    }

    /// Converts the argument at `index`. An omitted one is null.
    pub fn convert_argument<T: FromValue>(&mut self, index: usize) -> T {
        let mut referent = None;
        match T::from_argument(self.get_value(index), &mut referent) {
            Some(argument) => {
                self.record_referent(index, referent);
                argument
            }
            None => self.reject_argument(index, std::any::type_name::<T>()),
        }
    }

    fn get_value(&self, index: usize) -> &'a Value {
        self.values.get(index).unwrap_or(&Value::Null)
    }

    fn record_referent(&mut self, index: usize, referent: Referent) {
        if referent.is_some() {
            self.referents.push((index, referent));
        }
    }

    fn reject_argument(&self, index: usize, type_name: &str) -> ! {
        let (name, ty, ordinal) = (self.callee_name, shorten_type_name(type_name), index + 1 - self.receiver_count);
        let description = match self.values.get(index) {
            None => raise_signature_mismatch(&format!(
                "the case omits argument {ordinal} of `{name}`, so its parameter must be an `Option`, not `{ty}`"
            )),
            Some(value @ (Value::Null | Value::Bool(_) | Value::Int(_) | Value::BigInt(_) | Value::Float(_))) => {
                value.format_text(true)
            }
            Some(value) => format!("the given {}", shorten_type_name(value.get_class())),
        };
        let parameter = if ordinal == 0 { "the receiver".to_owned() } else { format!("parameter {ordinal}") };
        raise_signature_mismatch(&format!(
            "in `{name}`, {parameter} has the type `{ty}`, which does not accept {description}"
        ))
    }
}
