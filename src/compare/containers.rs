//! Whether a result uses its declared container and number types, in a language that distinguishes them.

use crate::model::{Container, Type, Value};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ContainerMismatch {
    #[error("the container type is wrong: expected {}, not {}", expected.describe_kind(), actual.describe_kind())]
    Sequence { expected: Container, actual: Container },
    #[error("the key type is wrong: expected {expected}, not {actual_kind}")]
    Key { expected: Type, actual_kind: &'static str },
    #[error("the number type is wrong: expected int, not {actual_type}")]
    Integer { actual_type: Type },
}

/// The first container, key or integer in `actual` that is not of its declared type.
pub fn find_container_mismatch(declared_type: &Type, actual: &Value) -> Option<ContainerMismatch> {
    match (declared_type.strip_optional(), actual) {
        (Type::Any, _) => None,
        (Type::Int, Value::Float(_)) => Some(ContainerMismatch::Integer { actual_type: Type::Float }),
        (Type::Int, Value::Fraction(_)) => Some(ContainerMismatch::Integer { actual_type: Type::Fraction }),
        (_, Value::Seq(actual, items)) => match declared_type.get_container()? {
            expected if expected != *actual => Some(ContainerMismatch::Sequence { expected, actual: *actual }),
            _ => items
                .iter()
                .enumerate()
                .find_map(|(index, item)| find_container_mismatch(declared_type.get_item_type(index), item)),
        },
        // A named tuple is still a tuple.
        (Type::Sequence(..), Value::Record(record)) if record.is_positional => {
            find_container_mismatch(declared_type, &record.to_tuple())
        }
        (Type::Dict(key_type, value_type), Value::Map(entries)) => entries.iter().find_map(|(key, item)| {
            let is_exempt = **key_type == Type::Any || matches!(key, Value::Null | Value::Enum(_));
            if !is_exempt && matches!(key, Value::Str(_)) != (*key_type.strip_optional() == Type::Str) {
                return Some(ContainerMismatch::Key {
                    expected: (**key_type).clone(),
                    actual_kind: key.describe_kind(),
                });
            }
            find_container_mismatch(key_type, key).or_else(|| find_container_mismatch(value_type, item))
        }),
        _ => None,
    }
}
