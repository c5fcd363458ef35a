//! Exercism's values, and its lists of operations as steps on one object.

use heck::ToSnakeCase;
use serde_json::{Map, Value as Json};

use super::yaml_writer::{Mapping, Yaml, format_statement};
use crate::model::{Expression, Statement, Value};

const RECEIVER_NAME: &str = "subject";
/// The keys of an operation that are not arguments.
const CONTROL_KEYS: [&str; 3] = ["operation", "expected", "should_succeed"];

/// Why a list of operations has no clear meaning as steps.
#[derive(Debug, thiserror::Error)]
pub enum OperationsError {
    #[error("`input` is not exactly one list of named operations")]
    NotOneList,
    #[error("the operation `{0}` is not a method call with literal arguments")]
    NotMethodCall(String),
    #[error("`expected` cannot be identified as the result of the last operation")]
    AmbiguousResult,
    #[error("no operation expects a value or an error, so a stub would pass")]
    NoExpectation,
}

fn is_operation_list(json: &Json) -> bool {
    json.as_array().is_some_and(|items| items.iter().any(|item| item.get("operation").is_some()))
}

pub fn has_operations(input: &Map<String, Json>) -> bool {
    input.values().any(is_operation_list)
}

/// The other inputs construct `class`, each operation calls a method, and `expected` is the last one's result.
pub fn convert_operations(
    class: &str,
    input: &Map<String, Json>,
    expected: &Json,
) -> Result<Vec<Yaml>, OperationsError> {
    let (operation_lists, constructor_inputs): (Vec<_>, Vec<_>) =
        input.values().partition(|json| is_operation_list(json));
    let [Json::Array(operations)] = operation_lists[..] else { return Err(OperationsError::NotOneList) };
    let convert_argument = |json| Expression::Literal(convert_json(json));
    let receiver = Expression::Variable(RECEIVER_NAME.to_owned());
    let callee = Box::new(Expression::Global(class.to_owned()));
    let value = Expression::Call { callee, arguments: constructor_inputs.into_iter().map(convert_argument).collect() };
    let mut steps = vec![Yaml::Text(format_statement(&Statement { assignee: Some(receiver.clone()), value }))];
    let mut has_expectation = false;
    for (index, operation) in operations.iter().enumerate() {
        let (fields, name) =
            operation.as_object().zip(operation["operation"].as_str()).ok_or(OperationsError::NotOneList)?;
        let arguments = fields.iter().filter(|(key, _)| !CONTROL_KEYS.contains(&key.as_str()));
        let is_identifier =
            name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        if !is_identifier || arguments.clone().any(|(key, json)| key.starts_with("expect") || is_operation_list(json)) {
            return Err(OperationsError::NotMethodCall(name.to_owned()));
        }
        let arguments = arguments.map(|(_, json)| convert_argument(json)).collect();
        let value =
            Expression::MethodCall { receiver: Box::new(receiver.clone()), name: name.to_snake_case(), arguments };
        let code = format_statement(&Statement { assignee: None, value });
        let expects_error = operation["should_succeed"] == false;
        let mut expected_result = fields.get("expected");
        if index + 1 == operations.len() && !is_placeholder(expected) {
            if expects_error || expected_result.is_some() || (expected.is_object() && !is_error(expected)) {
                return Err(OperationsError::AmbiguousResult);
            }
            expected_result = Some(expected);
        }
        has_expectation |= expects_error || expected_result.is_some_and(|json| !json.is_null());
        let step = Mapping::default().with_text("run", &code);
        steps.push(match expected_result {
            _ if expects_error => step.with_value("raises", Value::Bool(true)).into(),
            Some(json) => convert_expected_value(step, json).into(),
            None => Yaml::Text(code),
        });
    }
    if has_expectation { Ok(steps) } else { Err(OperationsError::NoExpectation) }
}

pub fn is_placeholder(expected: &Json) -> bool {
    expected.is_null() || expected.as_object().is_some_and(Map::is_empty)
}

pub fn is_error(expected: &Json) -> bool {
    expected.as_object().is_some_and(|fields| fields.len() == 1 && fields.contains_key("error"))
}

/// Adds `expected` or `raises` to `mapping`. Each track has its own error messages, so any error is accepted.
pub fn convert_expected_value(mapping: Mapping, expected: &Json) -> Mapping {
    if is_error(expected) {
        mapping.with_value("raises", Value::Bool(true))
    } else {
        mapping.with_value("expected", convert_json(expected))
    }
}

pub fn convert_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(is_true) => Value::Bool(*is_true),
        Json::Number(number) => match number.as_str().parse::<num_bigint::BigInt>() {
            Ok(integer) => integer.into(),
            Err(_) => Value::Float(number.as_str().parse().unwrap_or(f64::NAN)),
        },
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::list(items.iter().map(convert_json)),
        Json::Object(fields) => {
            // JSON's keys are all text, so the data writes a number's key as its digits.
            let parse_number = |key: &str| key.parse::<i64>().ok().filter(|number| number.to_string() == key);
            let has_numeric_keys = fields.keys().all(|key| parse_number(key).is_some());
            let convert_key =
                |key: &str| parse_number(key).filter(|_| has_numeric_keys).map_or_else(|| key.into(), Value::Int);
            Value::Map(fields.iter().map(|(name, item)| (convert_key(name), convert_json(item))).collect())
        }
    }
}
