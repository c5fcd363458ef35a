//! Converting a solution's results to values.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::event::{get_limit, raise_result_too_large, MAX_BYTES_INDEX, MAX_DEPTH_INDEX, MAX_VALUES_INDEX};
use crate::value::{Record, Value, LIST, MAPPING, SET};

/// How many items, and how many nested records, the conversions of the current instruction have produced.
static ITEM_COUNT: AtomicUsize = AtomicUsize::new(0);
static RECORD_DEPTH: AtomicUsize = AtomicUsize::new(0);

pub trait ToValue {
    /// A snapshot.
    fn to_value(&self) -> Value;

    /// Like `to_value`, but an instance of a solution's type stays live, so that a chained call acts on it.
    fn borrow_value(&self) -> Value {
        self.to_value()
    }

    /// Like `to_value`, but an instance of a solution's type becomes an object.
    fn into_value(self) -> Value
    where
        Self: Sized,
    {
        self.to_value()
    }
}

pub fn reset_counters() {
    ITEM_COUNT.store(0, Relaxed);
    RECORD_DEPTH.store(0, Relaxed);
}

/// Raises `result_too_large` for an infinite or cyclic sequence.
pub fn collect_items(tag: u8, next_item: &mut dyn FnMut() -> Option<Value>) -> Value {
    let (mut items, max_count) = (Vec::new(), get_limit(MAX_VALUES_INDEX).saturating_sub(ITEM_COUNT.load(Relaxed)));
    while let Some(item) = next_item() {
        if items.len() >= max_count {
            raise_result_too_large();
        }
        items.push(item);
    }
    ITEM_COUNT.fetch_add(items.len(), Relaxed);
    Value::from_items(tag, items)
}

pub fn convert_items<T: ToValue>(tag: u8, mut items: impl Iterator<Item = T>) -> Value {
    collect_items(tag, &mut || items.next().map(T::into_value))
}

fn copy_items<'a, T: ToValue + 'a>(tag: u8, mut items: impl Iterator<Item = &'a T>) -> Value {
    collect_items(tag, &mut || items.next().map(T::to_value))
}

fn copy_entries<'a, K: ToValue + 'a, V: ToValue + 'a>(mut entries: impl Iterator<Item = (&'a K, &'a V)>) -> Value {
    collect_items(MAPPING, &mut || entries.next().map(|entry| entry.to_value()))
}

/// `get_field` converts the field at an index of `field_names`.
pub fn build_record(
    class: &'static str,
    variant: &'static str,
    field_names: &'static [&'static str],
    get_field: &dyn Fn(usize) -> Value,
) -> Value {
    if RECORD_DEPTH.fetch_add(1, Relaxed) > get_limit(MAX_DEPTH_INDEX)
        || ITEM_COUNT.fetch_add(1, Relaxed) > get_limit(MAX_VALUES_INDEX)
    {
        raise_result_too_large();
    }
    let mut fields = Vec::with_capacity(field_names.len());
    for index in 0..field_names.len() {
        fields.push(get_field(index));
    }
    RECORD_DEPTH.fetch_sub(1, Relaxed);
    Value::Record(Rc::new(Record { class, variant, field_names, fields }))
}

macro_rules! implement_to_value {
    ($([$($generics:tt)*] $ty:ty, |$value:ident| $body:expr $(, $owned_body:expr)?;)*) => {$(
        impl<$($generics)*> ToValue for $ty {
            fn to_value(&self) -> Value {
                let $value = self;
                $body
            }

            $(fn into_value(self) -> Value {
                let $value = self;
                $owned_body
            })?
        }
    )*};
}

macro_rules! implement_integers {
    ($($ty:ty)*) => { implement_to_value!($([] $ty, |number| Value::Int(*number as i64);)*); };
}

macro_rules! implement_tuples {
    ($(($($item:ident $index:tt)*))*) => {
        implement_to_value!($([$($item: ToValue),*] ($($item,)*), |tuple|
            Value::start_tuple()$(.append_item(tuple.$index.to_value()))*,
            Value::start_tuple()$(.append_item(tuple.$index.into_value()))*;)*);
    };
}

implement_integers!(i8 i16 i32 i64 isize u8 u16 u32);
implement_tuples!((A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));
implement_to_value! {
    [] (), |_unit| Value::Void;
    [] bool, |flag| Value::Bool(*flag);
    [] i128, |number| Value::from_magnitude(*number < 0, Some(number.unsigned_abs()));
    [] u128, |number| Value::from_magnitude(false, Some(*number));
    [] u64, |number| (*number as u128).to_value();
    [] usize, |number| (*number as u128).to_value();
    [] f64, |number| Value::Float(*number);
    // Through its decimal form, so that 0.1f32 is 0.1 and not 0.10000000149.
    [] f32, |number| Value::Float(number.to_string().parse().unwrap_or(f64::NAN));
    [] str, |text| if text.len() > get_limit(MAX_BYTES_INDEX) { raise_result_too_large() } else { Value::from_text(text) };
    [] String, |text| text.as_str().to_value();
    [] char, |character| Value::from_text(character.encode_utf8(&mut [0; 4]));
    [] std::cmp::Ordering, |order| {
        build_record("Ordering", ["Less", "Equal", "Greater"][(*order as isize + 1) as usize], &[], &|_| Value::Null)
    };
    [] AtomicUsize, |number| number.load(Relaxed).to_value();
    [T: ToValue + ?Sized] &T, |value| (**value).to_value(), T::borrow_value(value);
    [T: ToValue + ?Sized] &mut T, |value| (**value).to_value(), T::borrow_value(value);
    [T: ToValue] Box<T>, |value| (**value).to_value(), (*value).into_value();
    [T: ToValue] Box<[T]>, |items| (**items).to_value();
    [] Box<str>, |text| (**text).to_value();
    [T: ToValue] Rc<T>, |value| (**value).to_value(), Rc::try_unwrap(value).map_or_else(|pointer| pointer.to_value(), T::into_value);
    [T: ToValue] Rc<[T]>, |items| (**items).to_value();
    [] Rc<str>, |text| (**text).to_value();
    [T: ToValue + ?Sized] Arc<T>, |value| (**value).to_value();
    [T: ToValue + ?Sized] std::cell::Ref<'_, T>, |value| (**value).to_value();
    [T: ToValue + Copy] Cell<T>, |cell| cell.get().to_value();
    [T: ToValue] RefCell<T>, |cell| cell.borrow().to_value(), cell.into_inner().into_value();
    [T: ToValue] Mutex<T>, |mutex| mutex.lock().unwrap_or_else(|error| error.into_inner()).to_value();
    [T: ToValue] std::cmp::Reverse<T>, |value| value.0.to_value();
    [T: ToValue + ToOwned + ?Sized] Cow<'_, T>, |value| (**value).to_value();
    [T: ToValue] Option<T>, |option| option.as_ref().map_or(Value::Null, T::to_value), option.map_or(Value::Null, T::into_value);
    [T: ToValue] [T], |items| copy_items(LIST, items.iter());
    [T: ToValue, const N: usize] [T; N], |items| copy_items(LIST, items.iter());
    [T: ToValue] Vec<T>, |items| copy_items(LIST, items.iter());
    [T: ToValue] VecDeque<T>, |items| copy_items(LIST, items.iter());
    [T: ToValue] LinkedList<T>, |items| copy_items(LIST, items.iter());
    [T: ToValue] BinaryHeap<T>, |items| copy_items(LIST, items.iter());
    [T: ToValue, S] HashSet<T, S>, |items| copy_items(SET, items.iter());
    [T: ToValue] BTreeSet<T>, |items| copy_items(SET, items.iter());
    [K: ToValue, V: ToValue, S] HashMap<K, V, S>, |entries| copy_entries(entries.iter());
    [K: ToValue, V: ToValue] BTreeMap<K, V>, |entries| copy_entries(entries.iter());
}
