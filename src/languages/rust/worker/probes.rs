//! Selecting a conversion by the traits that a type implements.
//!
//! Method lookup removes one reference at a time from `&&&Probe<T>`, so the impl with the most references is selected.

use std::cell::RefCell;
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::rc::Rc;

use crate::arguments::Arguments;
use crate::event::{raise_exception, raise_signature_mismatch};
use crate::from_value::FromValue;
use crate::to_value::{convert_items, ToValue};
use crate::value::{Value, ITERATOR};

pub struct KataProbe<T>(pub PhantomData<T>);

impl<T> KataProbe<T> {
    pub fn from_reference(_value: &T) -> Self {
        Self(PhantomData)
    }
}

fn raise_error(error: std::fmt::Arguments) -> ! {
    raise_exception(&format!("Err({error})"))
}

macro_rules! define_probes {
    ($method:ident; $(
        $name:ident<$($parameter:ident),*> [$($bounds:tt)*] $probe:ty, |$value:ident: $input:ty| -> $output:ty $body:block
    )*) => {$(
        pub trait $name<$($parameter),*> {
            fn $method(&self, value: $input) -> $output;
        }

        impl<$($bounds)*> $name<$($parameter),*> for $probe {
            fn $method(&self, $value: $input) -> $output $body
        }
    )*};
}

define_probes! {
    kata_unwrap_result;
    KataDisplayError<T, E> [T, E: Display] &&&KataProbe<Result<T, E>>, |result: Result<T, E>| -> T {
        result.unwrap_or_else(|error| raise_error(format_args!("{error}")))
    }
    KataDebugError<T, E> [T, E: Debug] &&KataProbe<Result<T, E>>, |result: Result<T, E>| -> T {
        result.unwrap_or_else(|error| raise_error(format_args!("{error:?}")))
    }
    KataOpaqueError<T, E> [T, E] &KataProbe<Result<T, E>>, |result: Result<T, E>| -> T {
        result.unwrap_or_else(|_| raise_error(format_args!("…")))
    }
    KataInfallible<T> [T] KataProbe<T>, |value: T| -> T { value }
}

macro_rules! wrap_closure {
    ($closure:ident, $count:literal, $($index:literal)*) => {{
        let mut closure = $closure;
        Value::Closure(Rc::new(RefCell::new(move |values: &[Value]| {
            if values.len() > $count {
                raise_signature_mismatch("the case passes more arguments than the closure has parameters");
            }
            let _arguments = &mut Arguments::new(values, "the closure", 0);
            closure($(_arguments.convert_argument($index)),*).into_value()
        })))
    }};
}

define_probes! {
    kata_encode_result;
    KataValue<T> [T: ToValue] &&&&&KataProbe<T>, |value: T| -> Value { value.into_value() }
    KataIterator<T, I> [T: Iterator<Item = I>, I: ToValue] &&&&KataProbe<T>, |items: T| -> Value {
        convert_items(ITERATOR, items)
    }
    KataNullary<T, R> [T: FnMut() -> R + 'static, R: ToValue] &&&KataProbe<T>, |closure: T| -> Value {
        wrap_closure!(closure, 0,)
    }
    KataUnary<T, A, R> [T: FnMut(A) -> R + 'static, A: FromValue, R: ToValue] &&KataProbe<T>, |closure: T| -> Value {
        wrap_closure!(closure, 1, 0)
    }
    KataBinary<T, A, B, R> [T: FnMut(A, B) -> R + 'static, A: FromValue, B: FromValue, R: ToValue] &KataProbe<T>,
    |closure: T| -> Value {
        wrap_closure!(closure, 2, 0 1)
    }
    KataOpaque<T> [T] KataProbe<T>, |_value: T| -> Value { Value::Other(std::any::type_name::<T>()) }
}

define_probes! {
    kata_read_field;
    KataReadableField<T> [T: ToValue] &KataProbe<T>, |field: &T| -> Value { field.to_value() }
    KataUnreadableField<T> [T] KataProbe<T>, |_field: &T| -> Value { Value::Other(std::any::type_name::<T>()) }
}

define_probes! {
    kata_decode_field;
    KataConvertibleField<T> [T: FromValue] &KataProbe<T>, |value: &Value| -> Option<T> { T::from_value(value) }
    KataInconvertibleField<T> [T] KataProbe<T>, |_value: &Value| -> Option<T> { None }
}
