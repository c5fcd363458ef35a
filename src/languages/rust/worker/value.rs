//! The values that requests, variables and replies hold.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub const LIST: u8 = b'[';
pub const TUPLE: u8 = b'(';
pub const SET: u8 = b'<';
/// Its items are tuples of a key and a value.
pub const MAPPING: u8 = b'{';
pub const ITERATOR: u8 = b'*';
pub const LINKED_LIST: u8 = b'L';
pub const TREE: u8 = b'B';

#[derive(Clone)]
pub enum Value {
    Void,
    Null,
    Bool(bool),
    Int(i64),
    /// Whether it is negative, and its magnitude unless that exceeds 128 bits.
    BigInt(Rc<(bool, Option<u128>)>),
    Float(f64),
    Str(Rc<str>),
    /// The protocol's tag, and the items.
    Seq(u8, Rc<Vec<Value>>),
    Record(Rc<Record>),
    Object(Rc<Object>),
    /// The receiver of a type's associated functions and constants.
    Class(&'static str),
    Closure(Rc<RefCell<Closure>>),
    /// A value without a conversion, by its type's name.
    Other(&'static str),
}

pub type Closure = dyn FnMut(&[Value]) -> Value;

/// A copy of the fields of a solution's struct or enum.
pub struct Record {
    pub class: &'static str,
    /// Empty for a struct.
    pub variant: &'static str,
    pub field_names: &'static [&'static str],
    pub fields: Vec<Value>,
}

/// A live instance of a solution's type.
pub struct Object {
    pub class: &'static str,
    pub type_id: TypeId,
    /// Null once a call has consumed the instance.
    pub pointer: Cell<*mut ()>,
    pub read: unsafe fn(*mut ()) -> Value,
    /// `None` if the instance is borrowed from another.
    pub destroy: Option<unsafe fn(*mut ())>,
    /// The instance as it was before a call consumed it.
    pub last_snapshot: RefCell<Value>,
}

impl Value {
    pub fn from_items(tag: u8, items: Vec<Value>) -> Self {
        Self::Seq(tag, Rc::new(items))
    }

    /// With `append_item`, this takes less time to compile in a solution than a `Vec` does.
    #[inline(never)]
    pub fn start_tuple() -> Self {
        Self::from_items(TUPLE, Vec::new())
    }

    #[inline(never)]
    pub fn append_item(mut self, item: Value) -> Self {
        if let Self::Seq(_, items) = &mut self {
            Rc::make_mut(items).push(item);
        }
        self
    }

    pub fn from_text(text: &str) -> Self {
        Self::Str(text.into())
    }

    pub fn from_magnitude(is_negative: bool, magnitude: Option<u128>) -> Self {
        match magnitude {
            Some(small_magnitude) if small_magnitude <= i64::MAX as u128 => {
                Self::Int(small_magnitude as i64 * if is_negative { -1 } else { 1 })
            }
            _ => Self::BigInt(Rc::new((is_negative, magnitude))),
        }
    }

    /// Empty unless it is a sequence.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::Seq(_, items) => items,
            _ => &[],
        }
    }

    /// Empty unless it is a string.
    pub fn text(&self) -> &str {
        match self {
            Self::Str(text) => text,
            _ => "",
        }
    }

    /// The name of the type whose members apply to it.
    pub fn get_class(&self) -> &'static str {
        match self {
            Self::Class(class) => class,
            Self::Object(object) => object.class,
            Self::Record(record) => record.class,
            Self::Seq(LINKED_LIST, _) => "ListNode",
            Self::Seq(TREE, _) => "TreeNode",
            Self::Seq(MAPPING, _) => "mapping",
            Self::Seq(..) => "list",
            Self::Void => "()",
            Self::Null => "None",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::BigInt(_) => "integer",
            Self::Float(_) => "float",
            Self::Str(_) => "string",
            Self::Closure(_) => "closure",
            Self::Other(type_name) => type_name,
        }
    }

    /// As `Display` or, for a collection, `Debug` would print it.
    pub fn format_text(&self, is_quoted: bool) -> String {
        match self {
            Self::Bool(flag) => flag.to_string(),
            Self::Int(number) => number.to_string(),
            Self::BigInt(big_integer) => match big_integer.1 {
                Some(magnitude) => format!("{}{magnitude}", if big_integer.0 { "-" } else { "" }),
                None => "an integer of over 128 bits".to_owned(),
            },
            Self::Float(number) if is_quoted => format!("{number:?}"),
            Self::Float(number) => number.to_string(),
            Self::Str(text) if is_quoted => format!("{text:?}"),
            Self::Str(text) => String::from(&**text),
            Self::Seq(tag, items) => {
                let mut text = String::from(if *tag == TUPLE { "(" } else { "[" });
                for (index, item) in items.iter().enumerate() {
                    text.push_str(if index == 0 { "" } else { ", " });
                    text.push_str(&item.format_text(true));
                }
                text + if *tag == TUPLE { ")" } else { "]" }
            }
            _ => self.get_class().to_owned(),
        }
    }
}

/// `type_name` without module paths.
pub fn shorten_type_name(type_name: &str) -> String {
    let (mut short_name, mut word_start) = (String::new(), 0);
    for character in type_name.chars() {
        if character == ':' {
            short_name.truncate(word_start);
            continue;
        }
        short_name.push(character);
        if !character.is_alphanumeric() && character != '_' {
            word_start = short_name.len();
        }
    }
    short_name
}
