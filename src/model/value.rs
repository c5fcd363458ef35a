//! The language-neutral values that cases hold and solutions return.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::fraction::Fraction;

/// A value, as written in a case file or returned by a solution.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    /// An integer that does not fit `Int`.
    BigInt(Box<BigInt>),
    Float(f64),
    Fraction(Box<Fraction>),
    Str(String),
    Seq(Container, Vec<Value>),
    Map(Vec<(Value, Value)>),
    Enum(Box<EnumConstant>),
    Record(Box<Record>),
    /// A string that is not Unicode, with its lone surrogates and invalid bytes escaped. It equals nothing.
    InvalidStr(String),
    /// Something that no case file can hold, as its language prints it. It equals nothing.
    Other(String),
}

/// The kinds of sequence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Container {
    List,
    Tuple,
    Set,
    /// A generator, range or view, read to its end.
    Iterator,
    /// The `val` of each node, following `next`.
    LinkedList,
    /// The `val` of each node in level order, with a null for each absent child and none at the end.
    Tree,
}

/// A constant of a solution's enum.
#[derive(Debug, Clone, PartialEq)]
pub struct EnumConstant {
    pub name: String,
    /// The constant's underlying value in its language, such as an `IntEnum`'s number.
    pub value: Option<Value>,
}

/// A struct, record or object of a solution's.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    /// Empty for an object literal.
    pub class: String,
    /// In declaration order.
    pub fields: Vec<(String, Value)>,
    /// Whether it becomes a tuple, and not a mapping, where no type says which.
    pub is_positional: bool,
}

impl Container {
    pub fn describe_kind(self) -> &'static str {
        match self {
            Self::List => "a list",
            Self::Tuple => "a tuple",
            Self::Set => "a set",
            Self::Iterator => "an iterator",
            Self::LinkedList => "a linked list",
            Self::Tree => "a tree",
        }
    }

    /// Whether a solution holds it as nodes, so that the empty one is null.
    pub fn is_linked(self) -> bool {
        matches!(self, Self::LinkedList | Self::Tree)
    }
}

impl Record {
    pub fn to_tuple(&self) -> Value {
        Value::Seq(Container::Tuple, self.fields.iter().map(|(_, value)| value.clone()).collect())
    }

    pub fn to_map(&self) -> Value {
        Value::Map(self.fields.iter().map(|(name, value)| (name.as_str().into(), value.clone())).collect())
    }

    /// The tuple or the mapping, according to `is_positional`.
    pub fn to_tuple_or_map(&self) -> Value {
        if self.is_positional { self.to_tuple() } else { self.to_map() }
    }
}

impl Value {
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Seq(Container::List, items.into_iter().collect())
    }

    /// A sequence in its normal form: a tree has no trailing nulls.
    pub fn sequence(container: Container, mut items: Vec<Self>) -> Self {
        while container == Container::Tree && items.pop_if(|item| *item == Self::Null).is_some() {}
        Self::Seq(container, items)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub fn as_items(&self) -> Option<&[Self]> {
        if let Self::Seq(_, items) = self { Some(items) } else { None }
    }

    /// Any number, rounded to a float.
    pub fn as_float(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::BigInt(number) => number.to_f64(),
            Self::Float(number) => Some(*number),
            Self::Fraction(fraction) => Some(fraction.to_float()),
            _ => None,
        }
    }

    /// Any number that has no fractional part, exactly.
    pub fn as_integer(&self) -> Option<BigInt> {
        match self {
            Self::Int(number) => Some((*number).into()),
            Self::BigInt(number) => Some((**number).clone()),
            Self::Float(number) if number.fract() == 0.0 => num_traits::FromPrimitive::from_f64(*number),
            Self::Fraction(fraction) => fraction.to_integer(),
            _ => None,
        }
    }

    /// A fraction or an integer, or a fraction's representation in a language that has none: a pair, or `"1/3"`.
    pub fn as_fraction(&self) -> Option<Fraction> {
        match self {
            Self::Fraction(fraction) => Some((**fraction).clone()),
            Self::Int(_) | Self::BigInt(_) => Fraction::new(self.as_integer()?, 1.into()),
            Self::Str(text) => Fraction::parse(text),
            Self::Record(record) => record.to_tuple().as_fraction(),
            Self::Seq(Container::List | Container::Tuple, pair) if pair.len() == 2 => {
                Fraction::new(pair[0].as_integer()?, pair[1].as_integer()?)
            }
            _ => None,
        }
    }

    /// Whether `predicate` holds for this value or for any value inside it.
    pub fn contains_matching(&self, predicate: &impl Fn(&Self) -> bool) -> bool {
        predicate(self)
            || match self {
                Self::Seq(_, items) => items.iter().any(|item| item.contains_matching(predicate)),
                Self::Map(entries) => entries
                    .iter()
                    .any(|(key, item)| key.contains_matching(predicate) || item.contains_matching(predicate)),
                Self::Record(record) => record.fields.iter().any(|(_, field)| field.contains_matching(predicate)),
                _ => false,
            }
    }

    /// Mostly the number of values, and then the length of strings and numbers. It ranks calls by simplicity.
    pub fn measure_size(&self) -> usize {
        const SIZE_PER_VALUE: usize = 16;
        SIZE_PER_VALUE
            + match self {
                Self::Str(text) => text.len(),
                Self::Int(number) => (u64::BITS - number.unsigned_abs().leading_zeros()) as usize,
                Self::BigInt(number) => number.bits() as usize,
                Self::Seq(_, items) => items.iter().map(Self::measure_size).sum(),
                Self::Map(entries) => entries.iter().map(|(key, item)| key.measure_size() + item.measure_size()).sum(),
                _ => 0,
            }
    }

    /// The kind of value, for messages.
    pub fn describe_kind(&self) -> &'static str {
        match self {
            Self::Null => "nothing",
            Self::Bool(_) => "a boolean",
            Self::Int(_) | Self::BigInt(_) | Self::Float(_) => "a number",
            Self::Fraction(_) => "a fraction",
            Self::Str(_) => "a string",
            Self::Seq(container, _) => container.describe_kind(),
            Self::Map(_) => "a mapping",
            Self::Enum(_) => "an enum constant",
            Self::Record(_) => "an object",
            Self::InvalidStr(_) => "a string with a lone surrogate or an invalid byte",
            Self::Other(_) => "an object of an unsupported type",
        }
    }
}

impl From<BigInt> for Value {
    fn from(number: BigInt) -> Self {
        number.to_i64().map_or_else(|| Self::BigInt(Box::new(number)), Self::Int)
    }
}

impl From<Fraction> for Value {
    fn from(fraction: Fraction) -> Self {
        Self::Fraction(Box::new(fraction))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Str(text.to_owned())
    }
}
