//! When two values are equal.

use num_traits::ToPrimitive;

use super::canonical::sort_entries;
use super::unordered::has_perfect_matching;
use crate::model::{Comparison, Container, EnumConstant, Record, Tolerance, Value};
use crate::text::normalize_name;

const DEFAULT_TOLERANCE: Tolerance = Tolerance { absolute: 1e-12, relative: 1e-9 };

#[derive(Debug, Clone, Copy, Default)]
pub struct Comparator {
    pub comparison: Comparison,
    /// Whether the solution's language has native tuples, sets and fractions, so that no substitute type is accepted.
    pub has_strict_containers: bool,
}

impl Comparator {
    /// Whether the contents are equal. `find_container_mismatch` checks the container types.
    pub fn matches(self, expected: &Value, actual: &Value) -> bool {
        let item_comparator = self.for_items();
        match (expected, actual) {
            (Value::Enum(expected), _) => {
                let has_matching_value =
                    expected.value.as_ref().is_some_and(|value| item_comparator.matches(value, actual));
                has_matching_value
                    || matches_enum_name(
                        expected,
                        if let Value::Enum(actual) = actual { Some(&actual.name) } else { actual.as_str() },
                    )
            }
            (_, Value::Enum(actual)) => {
                matches_enum_name(actual, expected.as_str())
                    || actual.value.as_ref().is_some_and(|value| item_comparator.matches(expected, value))
            }
            (Value::Fraction(_), _) => self.matches_fraction(expected, actual),
            (Value::Record(expected), _) => match actual {
                Value::Record(actual) if !have_same_fields(expected, actual) => {
                    !actual.class.is_empty() && item_comparator.matches(&expected.to_tuple(), &actual.to_tuple())
                }
                Value::Seq(..) => item_comparator.matches(&expected.to_tuple(), actual),
                Value::Map(_) if !expected.class.is_empty() => {
                    item_comparator.matches(&normalize_keys(expected.to_map()), &normalize_keys(actual.clone()))
                }
                _ => item_comparator.matches(&expected.to_map(), actual),
            },
            (Value::Seq(Container::List | Container::Tuple, _), Value::Record(actual)) => {
                self.matches(expected, &actual.to_tuple())
            }
            (Value::Map(_), Value::Record(actual)) if actual.class.is_empty() => {
                item_comparator.matches(expected, &actual.to_map())
            }
            (Value::Map(_), Value::Record(actual)) => {
                item_comparator.matches(&normalize_keys(expected.clone()), &normalize_keys(actual.to_map()))
            }
            (Value::Seq(container, items), Value::Null) => container.is_linked() && items.is_empty(),
            (Value::Seq(expected, _), Value::Seq(actual, _)) if expected.is_linked() && expected != actual => false,
            (Value::Seq(_, expected), Value::Seq(_, actual)) if expected.len() != actual.len() => false,
            (Value::Seq(container, expected), Value::Seq(_, actual))
                if self.comparison.is_unordered() || *container == Container::Set =>
            {
                item_comparator.has_perfect_matching(expected, actual)
            }
            (Value::Seq(_, expected), Value::Seq(container, actual)) => {
                *container != Container::Set
                    && expected.iter().zip(actual).all(|(expected, actual)| item_comparator.matches(expected, actual))
            }
            (Value::Map(expected), Value::Map(actual)) => {
                expected.len() == actual.len() && item_comparator.matches_entries(expected, actual)
            }
            (Value::Int(_) | Value::BigInt(_) | Value::Float(_), _) => self.is_close(expected, actual),
            (Value::Other(_) | Value::InvalidStr(_), _) => false,
            _ => expected == actual,
        }
    }

    /// The comparator for the items of the outer list.
    pub fn for_items(self) -> Self {
        Self { comparison: Comparison { order: self.comparison.order.for_items(), ..self.comparison }, ..self }
    }

    fn has_perfect_matching(self, expected: &[Value], actual: &[Value]) -> bool {
        has_perfect_matching(expected, actual, self.comparison, &|expected, actual| self.matches(expected, actual))
    }

    fn matches_entries(self, expected: &[(Value, Value)], actual: &[(Value, Value)]) -> bool {
        let is_enum_or_record = |value: &Value| matches!(value, Value::Enum(_) | Value::Record(_));
        if expected.iter().chain(actual).any(|(key, _)| key.contains_matching(&is_enum_or_record)) {
            let to_pairs = |entries: &[(Value, Value)]| {
                entries.iter().cloned().map(|(key, item)| Value::list([key, item])).collect::<Vec<_>>()
            };
            return self.has_perfect_matching(&to_pairs(expected), &to_pairs(actual));
        }
        let mut pairs = sort_entries(expected).into_iter().zip(sort_entries(actual));
        pairs.all(|(expected, actual)| expected.0 == actual.0 && self.matches(expected.1, actual.1))
    }

    fn matches_fraction(self, expected: &Value, actual: &Value) -> bool {
        let exact_value = actual
            .as_fraction()
            .filter(|_| !self.has_strict_containers || actual.as_float().is_some())
            .map(Value::from);
        let is_close =
            || self.comparison.tolerance.is_some() && self.is_close(expected, exact_value.as_ref().unwrap_or(actual));
        exact_value.as_ref() == Some(expected) || is_close()
    }

    fn is_close(self, expected: &Value, actual: &Value) -> bool {
        let (Some(expected_float), Some(actual_float)) = (expected.as_float(), actual.as_float()) else { return false };
        let is_float = |value: &Value| matches!(value, Value::Float(_));
        if (is_float(expected) && !expected_float.is_finite()) || (is_float(actual) && !actual_float.is_finite()) {
            let is_same = expected_float == actual_float || (expected_float.is_nan() && actual_float.is_nan());
            return is_float(expected) && is_float(actual) && is_same;
        }
        let is_approximate =
            is_float(expected) || (self.comparison.has_ambiguous_integers && actual_float.fract() != 0.0);
        let Some(tolerance) = self.comparison.tolerance.or(is_approximate.then_some(DEFAULT_TOLERANCE)) else {
            return expected == actual || expected.as_integer() == actual.as_integer();
        };
        let exact_distance = (!is_float(expected)).then(|| (expected.as_integer()? - actual.as_integer()?).to_f64());
        let distance = exact_distance.flatten().unwrap_or(expected_float - actual_float);
        // 0.31 is within 0.01 of 0.3, though their difference as floats is slightly more.
        let max_distance =
            tolerance.absolute.max(tolerance.relative * expected_float.abs().min(f64::MAX)) * (1.0 + 1e-9);
        distance.abs() <= max_distance
    }
}

fn matches_enum_name(constant: &EnumConstant, name: Option<&str>) -> bool {
    name.is_some_and(|name| normalize_name(name) == normalize_name(&constant.name))
}

fn have_same_fields(a: &Record, b: &Record) -> bool {
    let has_field = |name: &str| {
        !name.is_empty() && b.fields.iter().any(|(other_name, _)| normalize_name(other_name) == normalize_name(name))
    };
    a.fields.len() == b.fields.len() && a.fields.iter().all(|(name, _)| has_field(name))
}

/// A field's name matches in any case style.
fn normalize_keys(mut map: Value) -> Value {
    if let Value::Map(entries) = &mut map {
        for (key, _) in entries {
            *key = key.as_str().map_or(key.clone(), |name| Value::Str(normalize_name(name)));
        }
    }
    map
}
