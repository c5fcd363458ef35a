//! The optional types of `params` and `returns`.

use std::fmt;

use super::value::{Container, Value};

/// Why a value cannot be given a type.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum CoercionError {
    #[error("{kind} does not match the type {expected}")]
    WrongKind { kind: &'static str, expected: Type },
    #[error("{item_count} items do not match the type {expected}")]
    WrongLength { item_count: usize, expected: Type },
    #[error("{0} cannot be passed between languages")]
    NotPortable(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Any,
    Bool,
    Int,
    Float,
    Fraction,
    Str,
    /// `list[T]`, `set[T]`, `tuple[T, ...]`, `linked_list[T]` or `tree[T]`.
    Sequence(Container, Box<Type>),
    Tuple(Vec<Type>),
    Dict(Box<Type>, Box<Type>),
    Optional(Box<Type>),
}

impl Type {
    /// The item type of the first `container` in this type, at any depth.
    pub fn find_item_type(&self, container: Container) -> Option<&Self> {
        match self {
            Self::Sequence(sequence_container, item) if *sequence_container == container => Some(item),
            Self::Sequence(_, inner_type) | Self::Optional(inner_type) | Self::Dict(_, inner_type) => {
                inner_type.find_item_type(container)
            }
            Self::Tuple(items) => items.iter().find_map(|item| item.find_item_type(container)),
            _ => None,
        }
    }

    /// The type without its `| None`.
    pub fn strip_optional(&self) -> &Self {
        if let Self::Optional(inner_type) = self { inner_type } else { self }
    }

    /// The container kind of this type's values.
    pub fn get_container(&self) -> Option<Container> {
        match self.strip_optional() {
            Self::Sequence(container, _) => Some(*container),
            Self::Tuple(_) => Some(Container::Tuple),
            _ => None,
        }
    }

    /// The type of a sequence's item.
    pub fn get_item_type(&self, index: usize) -> &Self {
        match self.strip_optional() {
            Self::Sequence(_, item) => item,
            Self::Tuple(items) => items.get(index).unwrap_or(&Self::Any),
            _ => &Self::Any,
        }
    }

    /// The types of a mapping's keys and values.
    pub fn get_entry_types(&self) -> (&Self, &Self) {
        if let Self::Dict(key, value) = self.strip_optional() { (key, value) } else { (&Self::Any, &Self::Any) }
    }

    /// Gives a value from another language this type's containers and kinds of number. Under `any`, records and enum
    /// constants stay as they are.
    pub fn coerce_value(&self, value: Value) -> Result<Value, CoercionError> {
        let to_error = |value: &Value| CoercionError::WrongKind { kind: value.describe_kind(), expected: self.clone() };
        match (self, value) {
            (_, Value::Other(text) | Value::InvalidStr(text)) => Err(CoercionError::NotPortable(text)),
            (_, Value::Null)
                if let Some(linked_container) = self.get_container().filter(|container| container.is_linked()) =>
            {
                Ok(Value::Seq(linked_container, Vec::new()))
            }
            (Self::Any | Self::Optional(_), Value::Null) => Ok(Value::Null),
            (Self::Optional(inner_type), value) => inner_type.coerce_value(value),
            (Self::Fraction, value) => value.as_fraction().map(Value::from).ok_or_else(|| to_error(&value)),
            (Self::Sequence(..) | Self::Tuple(_), Value::Record(record)) => self.coerce_value(record.to_tuple()),
            (Self::Dict(..), Value::Record(record)) => self.coerce_value(record.to_map()),
            (Self::Str | Self::Int, Value::Enum(constant)) => {
                let value = constant.value.clone().and_then(|value| self.coerce_value(value).ok());
                value.map_or_else(|| self.coerce_value(Value::Str(constant.name)), Ok)
            }
            (Self::Tuple(types), Value::Seq(_, items)) if types.len() != items.len() => {
                Err(CoercionError::WrongLength { item_count: items.len(), expected: self.clone() })
            }
            (Self::Any | Self::Sequence(..) | Self::Tuple(_), Value::Seq(actual_container, items)) => {
                let container = self.get_container().unwrap_or(if actual_container == Container::Iterator {
                    Container::List
                } else {
                    actual_container
                });
                let items = items.into_iter().enumerate().map(|(index, item)| match item {
                    Value::Null if container == Container::Tree => Ok(item),
                    _ => self.get_item_type(index).coerce_value(item),
                });
                Ok(Value::sequence(container, items.collect::<Result<_, _>>()?))
            }
            (Self::Any | Self::Dict(..), Value::Map(entries)) => {
                let (key_type, value_type) = self.get_entry_types();
                let entries = entries
                    .into_iter()
                    .map(|(key, item)| Ok((key_type.coerce_key(key)?, value_type.coerce_value(item)?)));
                entries.collect::<Result<_, CoercionError>>().map(Value::Map)
            }
            (Self::Int, value @ (Value::Float(_) | Value::Fraction(_))) => {
                value.as_integer().map(Value::from).ok_or_else(|| to_error(&value))
            }
            (Self::Float, value) => value.as_float().map(Value::Float).ok_or_else(|| to_error(&value)),
            (Self::Any, value)
            | (Self::Bool, value @ Value::Bool(_))
            | (Self::Int, value @ (Value::Int(_) | Value::BigInt(_)))
            | (Self::Str, value @ Value::Str(_)) => Ok(value),
            (_, value) => Err(to_error(&value)),
        }
    }

    /// Some languages' mappings have only strings for keys.
    fn coerce_key(&self, key: Value) -> Result<Value, CoercionError> {
        let parsed_key = key.as_str().and_then(|text| match self {
            Self::Int => text.parse().ok().map(Value::Int),
            Self::Float => text.parse().ok().map(Value::Float),
            Self::Bool => text.parse().ok().map(Value::Bool),
            _ => None,
        });
        self.coerce_value(parsed_key.unwrap_or(key))
    }

    /// The narrowest type that holds all of these values.
    pub fn infer_from_values(values: &[&Value]) -> Self {
        let (nulls, values): (Vec<&Value>, Vec<&Value>) = values.iter().partition(|value| ***value == Value::Null);
        let all_satisfy = |predicate: fn(&Value) -> bool| values.iter().all(|value| predicate(value));
        let inferred_type = match values.first() {
            Some(Value::Bool(_)) if all_satisfy(|value| matches!(value, Value::Bool(_))) => Self::Bool,
            Some(Value::Str(_)) if all_satisfy(|value| value.as_str().is_some()) => Self::Str,
            Some(Value::Seq(..)) if all_satisfy(|value| value.as_items().is_some()) => {
                let items: Vec<_> = values.iter().filter_map(|value| value.as_items()).flatten().collect();
                Self::Sequence(Container::List, Box::new(Self::infer_from_values(&items)))
            }
            Some(Value::Map(_)) if all_satisfy(|value| matches!(value, Value::Map(_))) => {
                let entries = values.iter().flat_map(|value| if let Value::Map(map) = value { &map[..] } else { &[] });
                let (keys, items): (Vec<_>, Vec<_>) = entries.map(|(key, item)| (key, item)).unzip();
                Self::Dict(Box::new(Self::infer_from_values(&keys)), Box::new(Self::infer_from_values(&items)))
            }
            Some(_) if all_satisfy(|value| matches!(value, Value::Int(_) | Value::BigInt(_))) => Self::Int,
            Some(_) if all_satisfy(|value| value.as_float().is_some()) => Self::Float,
            _ => return Self::Any,
        };
        if nulls.is_empty() { inferred_type } else { Self::Optional(Box::new(inferred_type)) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any"),
            Self::Bool => f.write_str("bool"),
            Self::Int => f.write_str("int"),
            Self::Float => f.write_str("float"),
            Self::Fraction => f.write_str("fraction"),
            Self::Str => f.write_str("str"),
            Self::Sequence(Container::Tuple, item) => write!(f, "tuple[{item}, ...]"),
            Self::Sequence(Container::Set, item) => write!(f, "set[{item}]"),
            Self::Sequence(Container::LinkedList, item) => write!(f, "linked_list[{item}]"),
            Self::Sequence(Container::Tree, item) => write!(f, "tree[{item}]"),
            Self::Sequence(_, item) => write!(f, "list[{item}]"),
            Self::Tuple(items) => {
                write!(f, "tuple[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Dict(key, value) => write!(f, "dict[{key}, {value}]"),
            Self::Optional(inner_type) => write!(f, "{inner_type} | None"),
        }
    }
}
