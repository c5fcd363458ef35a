//! Converting values to the types of a solution's parameters.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::Hash;
use std::rc::Rc;

use crate::channel::is_same_name;
use crate::object::find_instance;
use crate::to_value::ToValue;
use crate::value::{Value, MAPPING};

thread_local! {
    /// The referents of reference arguments. They live until the scenario ends, so their lifetime is `'static`.
    pub static ARENA: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// The converted value behind a reference argument, to be read again after the call.
pub type Referent = Option<*const dyn ToValue>;

#[diagnostic::on_unimplemented(
    message = "a case cannot supply a `{Self}`; use numbers, strings, structs, enums, tuples and the standard collections"
)]
pub trait FromValue: Sized + 'static {
    /// Whether it is the node of a list or tree, so that an empty sequence converts to `None`.
    const IS_NODE: bool = false;
    /// Whether it is a solution's type, which may have cells that change through a shared reference.
    const IS_CLASS: bool = false;

    fn from_value(value: &Value) -> Option<Self>;

    fn from_argument(value: &Value, _referent: &mut Referent) -> Option<Self> {
        Self::from_value(value)
    }
}

#[inline(never)]
fn push_to_arena(value: Box<dyn Any>) -> *mut () {
    ARENA.with_borrow_mut(|arena| {
        arena.push(value);
        let index = arena.len() - 1;
        (&mut *arena[index] as *mut dyn Any).cast()
    })
}

/// The live instance in `value`, which the arena then keeps alive.
fn retain_instance(value: &Value, type_id: TypeId) -> Option<*mut ()> {
    let pointer = find_instance(value, type_id)?;
    push_to_arena(Box::new(value.clone()));
    Some(pointer)
}

fn store_value<T: 'static>(value: T) -> &'static mut T {
    // SAFETY: the arena keeps this `T` until the scenario ends, and permanently if the callee can retain the reference.
    unsafe { &mut *(push_to_arena(Box::new(value)) as *mut T) }
}

/// The live instance in `value`, or else a conversion of it.
fn create_reference<T: FromValue>(value: &Value) -> Option<&'static mut T> {
    if T::IS_CLASS {
        if let Some(pointer) = retain_instance(value, TypeId::of::<T>()) {
            // SAFETY: the instance is a `T`, and the arena keeps it as `store_value` does.
            return Some(unsafe { &mut *(pointer as *mut T) });
        }
    }
    Some(store_value(T::from_value(value)?))
}

#[inline(never)]
fn as_sequence(value: &Value) -> Option<&[Value]> {
    match value {
        Value::Seq(_, items) => Some(items),
        Value::Record(record) if record.variant.is_empty() => Some(&record.fields),
        _ => None,
    }
}

#[inline(never)]
fn as_tuple(value: &Value, item_count: usize) -> Option<&[Value]> {
    as_sequence(value).filter(|items| items.len() == item_count)
}

/// Whether `value` can be the struct `class`, or its `variant` if that is not empty, with `field_count` fields.
pub fn has_shape(value: &Value, class: &str, variant: &str, field_count: usize) -> bool {
    match value {
        Value::Record(record) => record.class == class && record.variant == variant,
        Value::Str(name) => field_count == 0 && !variant.is_empty() && is_same_name(name, variant),
        Value::Seq(MAPPING, entries) => variant.is_empty() && entries.len() <= field_count,
        Value::Seq(_, items) => variant.is_empty() && items.len() == field_count,
        _ => false,
    }
}

/// A field by name in a mapping, and otherwise by index. An absent one is null.
pub fn find_field<'a>(value: &'a Value, name: &str, index: usize) -> &'a Value {
    if let Value::Seq(MAPPING, entries) = value {
        let entry = entries.iter().find(|entry| is_same_name(entry.items()[0].text(), name));
        return entry.map_or(&Value::Null, |entry| &entry.items()[1]);
    }
    as_sequence(value).and_then(|items| items.get(index)).unwrap_or(&Value::Null)
}

fn convert_list<T: FromValue>(value: &Value) -> Option<Vec<T>> {
    let mut items = as_sequence(value)?;
    let mut list = Vec::with_capacity(items.len());
    // This is compiled for each solution, and an iterator would take longer to compile.
    while let [item, rest @ ..] = items {
        list.push(T::from_value(item)?);
        items = rest;
    }
    Some(list)
}

fn convert_integer(value: &Value, min: i128, max: i128) -> Option<i128> {
    let number = match value {
        Value::Int(number) => *number as i128,
        Value::BigInt(big_integer) if big_integer.0 => 0i128.checked_sub_unsigned(big_integer.1?)?,
        Value::BigInt(big_integer) => 0i128.checked_add_unsigned(big_integer.1?)?,
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e38 => *number as i128,
        _ => return None,
    };
    if min <= number && number <= max {
        Some(number)
    } else {
        None
    }
}

macro_rules! implement_from_value {
    ($([$($generics:tt)*] $ty:ty, |$value:ident| $body:expr;)*) => {$(
        impl<$($generics)*> FromValue for $ty {
            #[inline(never)]
            fn from_value($value: &Value) -> Option<Self> {
                $body
            }
        }
    )*};
}

macro_rules! implement_integers {
    ($($ty:ty)*) => {
        implement_from_value!($([] $ty, |value| Some(convert_integer(value, <$ty>::MIN as i128, <$ty>::MAX as i128)? as $ty);)*);
    };
}

macro_rules! implement_tuples {
    ($($count:literal ($($item:ident $index:tt)*))*) => {$(
        implement_from_value!([$($item: FromValue),*] ($($item,)*), |value| {
            let items = as_tuple(value, $count)?;
            Some(($($item::from_value(&items[$index])?,)*))
        };);
    )*};
}

macro_rules! implement_pointers {
    ($($ty:ty)*) => {$(
        impl<T: FromValue> FromValue for $ty {
            const IS_NODE: bool = T::IS_NODE;
            const IS_CLASS: bool = T::IS_CLASS;

            fn from_value(value: &Value) -> Option<Self> {
                T::from_value(value).map(Self::new)
            }
        }
    )*};
}

/// `$owner` is what the reference points into. A callee can change it only if `$is_mutable`.
macro_rules! implement_references {
    ($($ty:ty, $owner:ty, $is_node:expr, $is_mutable:expr;)*) => {$(
        impl<T: FromValue + ToValue> FromValue for $ty {
            const IS_NODE: bool = $is_node;

            fn from_value(value: &Value) -> Option<Self> {
                Self::from_argument(value, &mut None)
            }

            fn from_argument(value: &Value, referent: &mut Referent) -> Option<Self> {
                let owner = create_reference::<$owner>(value)?;
                if $is_mutable {
                    *referent = Some(&*owner as *const $owner);
                }
                Some(owner)
            }
        }
    )*};
}

implement_integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize);
implement_tuples!(1(A 0) 2(A 0 B 1) 3(A 0 B 1 C 2) 4(A 0 B 1 C 2 D 3) 5(A 0 B 1 C 2 D 3 E 4) 6(A 0 B 1 C 2 D 3 E 4 F 5));
implement_pointers!(Box<T> Rc<T> RefCell<T> Cell<T> std::sync::Arc<T> std::sync::Mutex<T>);
implement_references! {
    &'static T, T, T::IS_NODE, T::IS_CLASS;
    &'static mut T, T, T::IS_NODE, true;
    &'static mut [T], Vec<T>, false, true;
}
implement_from_value! {
    [] bool, |value| if let Value::Bool(flag) = value { Some(*flag) } else { None };
    [] u128, |value| match value {
        Value::BigInt(big_integer) if !big_integer.0 => big_integer.1,
        _ => Some(convert_integer(value, 0, i128::MAX)? as u128),
    };
    [] f64, |value| match value {
        Value::Float(number) => Some(*number),
        Value::Int(number) => Some(*number as f64),
        Value::BigInt(big_integer) => Some(big_integer.1? as f64 * if big_integer.0 { -1.0 } else { 1.0 }),
        _ => None,
    };
    [] f32, |value| Some(f64::from_value(value)? as f32);
    [] String, |value| if let Value::Str(text) = value { Some(String::from(&**text)) } else { None };
    [] &'static str, |value| Some(store_value(String::from_value(value)?));
    [T: FromValue] &'static [T], |value| Some(store_value(convert_list::<T>(value)?));
    [] char, |value| value.text().parse().ok();
    [T: FromValue] Vec<T>, |value| convert_list(value);
    [T: FromValue] std::vec::IntoIter<T>, |value| convert_list(value).map(Vec::into_iter);
    [T: FromValue] Box<[T]>, |value| convert_list(value).map(Vec::into);
    [T: FromValue] VecDeque<T>, |value| convert_list(value).map(Vec::into);
    [T: FromValue] LinkedList<T>, |value| convert_list::<T>(value).map(Self::from_iter);
    [T: FromValue + Ord] BinaryHeap<T>, |value| convert_list(value).map(Vec::into);
    [T: FromValue] std::cmp::Reverse<T>, |value| T::from_value(value).map(Self);
    [T: FromValue, const N: usize] [T; N], |value| convert_list::<T>(value)?.try_into().ok();
    [T: FromValue + Eq + Hash] HashSet<T>, |value| convert_list::<T>(value).map(Self::from_iter);
    [T: FromValue + Ord] BTreeSet<T>, |value| convert_list::<T>(value).map(Self::from_iter);
    [K: FromValue + Eq + Hash, V: FromValue] HashMap<K, V>, |value| convert_list::<(K, V)>(value).map(Self::from_iter);
    [K: FromValue + Ord, V: FromValue] BTreeMap<K, V>, |value| convert_list::<(K, V)>(value).map(Self::from_iter);
}

impl<T: FromValue> FromValue for Option<T> {
    const IS_NODE: bool = T::IS_NODE;
    const IS_CLASS: bool = T::IS_CLASS;

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Null | Value::Void => Some(None),
            Value::Seq(_, items) if T::IS_NODE && items.is_empty() => Some(None),
            _ => T::from_value(value).map(Some),
        }
    }
}
