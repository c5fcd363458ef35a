//! Case files from the canonical data of Exercism's exercises.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use heck::ToUpperCamelCase;
use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::import::Conversion;
use super::operations::{
    OperationsError, convert_expected_value, convert_json, convert_operations, has_operations, is_error, is_placeholder,
};
use super::yaml_writer::Mapping;
use crate::error::{AuthoringError, Error, Result, WithPath};
use crate::model::Value;
use crate::text::decode_text;

const CONDITION_OPERATORS: [&str; 8] = [" == ", " != ", " >= ", " <= ", " > ", " < ", " && ", " || "];
/// An expected mapping that has only these keys is a condition.
const CONDITION_KEYS: [&str; 4] = ["match", "greaterThan", "lessThan", "random"];

#[derive(Debug, Deserialize)]
struct Exercise {
    exercise: String,
    cases: Vec<Entry>,
}

/// A case, or a group of them.
#[derive(Debug, Deserialize)]
struct Entry {
    #[serde(default)]
    description: String,
    cases: Option<Vec<Entry>>,
    uuid: Option<String>,
    reimplements: Option<String>,
    property: Option<String>,
    #[serde(default)]
    input: Map<String, Json>,
    #[serde(default, deserialize_with = "deserialize_as_some")]
    expected: Option<Json>,
}

/// Distinguishes `"expected": null` from a missing `expected`.
fn deserialize_as_some<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(deserializer).map(Some)
}

/// Why a case is not imported.
#[derive(Debug, thiserror::Error)]
enum SkipReason {
    #[error("every `expected` of the case's `property` is null or {{}}, so a stub would pass")]
    NoExpectedValue,
    #[error("`expected` describes a condition, {0}; write a `checker`")]
    ExpectedIsCondition(String),
    #[error("the value {0} is code and not data; write the case's `steps` manually")]
    ValueIsCode(String),
    #[error("the case lacks the input `{0}`, so later arguments would shift")]
    MissingInput(String),
    #[error("{0}; write the case's `steps` manually")]
    UnsupportedOperations(#[from] OperationsError),
}

/// Converts each property to one case file.
pub fn import_exercism(file: &Path) -> Result<Conversion> {
    let to_error = |source| Error::Authoring { path: file.to_owned(), source };
    let canonical_data: Exercise =
        serde_json::from_str(&decode_text(&fs::read(file).with_path(file)?)).map_err(|error| to_error(error.into()))?;
    let mut cases = Vec::new();
    flatten_cases(&canonical_data.cases, "", &mut cases);
    let replaced_uuids: HashSet<_> = cases.iter().filter_map(|(_, case)| case.reimplements.as_ref()).collect();
    let mut properties: Vec<(&str, Vec<_>)> = Vec::new();
    for named_case @ (name, case) in
        cases.iter().filter(|(_, case)| case.uuid.as_ref().is_none_or(|uuid| !replaced_uuids.contains(uuid)))
    {
        let property = case.property.as_deref().filter(|_| case.expected.is_some());
        let property = property.ok_or_else(|| to_error(AuthoringError::IncompleteCase(name.clone())))?;
        match properties.iter_mut().find(|(existing_property, _)| *existing_property == property) {
            Some((_, cases)) => cases.push(named_case),
            None => properties.push((property, vec![named_case])),
        }
    }
    let mut conversion = Conversion::new(file, "cases that call a function or list operations");
    let code_pattern = build_code_pattern(properties.iter().map(|(property, _)| *property));
    for (property, cases) in &properties {
        let name = if properties.len() == 1 {
            canonical_data.exercise.clone()
        } else {
            format!("{}-{property}", canonical_data.exercise)
        };
        if canonical_data.exercise.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
            return Err(to_error(AuthoringError::InvalidName(name)));
        }
        let parameters = list_parameters(cases);
        let has_expected_values =
            cases.iter().any(|(_, case)| case.expected.as_ref().is_some_and(|json| !is_placeholder(json)));
        let class = cases
            .iter()
            .any(|(_, case)| has_operations(&case.input))
            .then(|| canonical_data.exercise.to_upper_camel_case());
        let mut converted_cases = Vec::new();
        for (case_name, case) in cases {
            let expected = case.expected.as_ref().unwrap_or(&Json::Null);
            let mapping = Mapping::default().with_text("name", case_name);
            let mapping = match &class {
                _ if let Some(reason) = find_non_literal(case, &code_pattern) => Err(reason),
                Some(class) => convert_operations(class, &case.input, expected)
                    .map(|steps| mapping.with_list("steps", steps))
                    .map_err(SkipReason::from),
                None => order_arguments(case, &parameters, has_expected_values)
                    .map(|arguments| convert_expected_value(mapping.with_value("args", arguments), expected)),
            };
            match mapping {
                Ok(mapping) => converted_cases.push(mapping),
                Err(reason) => conversion.record_skipped_case(case_name, reason),
            }
        }
        let header = Mapping::default().with_comment(format!(
            "From the canonical data of `{}`, by Exercism's contributors (MIT licence).",
            canonical_data.exercise
        ));
        let header = match class {
            Some(class) => header.with_text("class", class),
            None => header
                .with_text("function", *property)
                .with_value("params", Value::list(parameters.iter().map(|name| name.as_str().into()))),
        };
        conversion.add_kata(name, header, converted_cases);
    }
    Ok(conversion)
}

/// The cases in order, each named by its groups' descriptions and its own.
fn flatten_cases<'a>(entries: &'a [Entry], prefix: &str, cases: &mut Vec<(String, &'a Entry)>) {
    for entry in entries {
        let name = format!("{prefix}{}", entry.description);
        match &entry.cases {
            Some(group) => {
                flatten_cases(group, &if entry.description.is_empty() { name } else { format!("{name}: ") }, cases)
            }
            None => cases.push((name, entry)),
        }
    }
}

/// Matches a function literal, and a use of one of `properties`, as in `publicKey(p, g)` or `cipher.key`.
fn build_code_pattern<'a>(properties: impl Iterator<Item = &'a str>) -> Option<Regex> {
    let names = properties.map(regex::escape).collect::<Vec<_>>().join("|");
    Regex::new(&format!(r"^(?:fn)?\([\w, ]*\) [-=]> |\b(?:{names})\(|^\w+\.(?:{names})\b")).ok()
}

/// The data describes some values in words that each track's authors translate by hand.
fn find_non_literal(case: &Entry, code_pattern: &Option<Regex>) -> Option<SkipReason> {
    let inputs: Vec<_> = case.input.values().flat_map(list_descendants).collect();
    let expected_values: Vec<_> =
        case.expected.iter().filter(|json| !is_error(json)).flat_map(list_descendants).collect();
    let has_text = |json: &Json, part: &str| json.as_str().is_some_and(|text| text.contains(part));
    let is_condition = |json: &Json| match json.as_object() {
        Some(fields) => !fields.is_empty() && fields.keys().all(|key| CONDITION_KEYS.contains(&key.as_str())),
        // An operator that the input has too is data.
        None => CONDITION_OPERATORS
            .iter()
            .any(|operator| has_text(json, operator) && !inputs.iter().any(|input| has_text(input, operator.trim()))),
    };
    let is_code =
        |json: &Json| json.as_str().zip(code_pattern.as_ref()).is_some_and(|(text, pattern)| pattern.is_match(text));
    let condition = expected_values.iter().find(|json| is_condition(json));
    let code = inputs.iter().chain(&expected_values).find(|json| is_code(json));
    (condition.map(|json| SkipReason::ExpectedIsCondition(json.to_string())))
        .or(code.map(|json| SkipReason::ValueIsCode(json.to_string())))
}

/// `json` and every value inside it.
fn list_descendants(json: &Json) -> Vec<&Json> {
    let children = json.as_array().into_iter().flatten().chain(json.as_object().into_iter().flat_map(Map::values));
    [json].into_iter().chain(children.flat_map(list_descendants)).collect()
}

/// The input names of the first case that has the most.
fn list_parameters<'a>(cases: &[&(String, &'a Entry)]) -> Vec<&'a String> {
    let longest_input = cases.iter().rev().map(|(_, case)| &case.input).max_by_key(|input| input.len());
    longest_input.into_iter().flat_map(Map::keys).collect()
}

/// The arguments of `case` as one call. `has_expected_values` is whether any case of its property expects a value.
fn order_arguments(case: &Entry, parameters: &[&String], has_expected_values: bool) -> Result<Value, SkipReason> {
    if !has_expected_values {
        return Err(SkipReason::NoExpectedValue);
    }
    let leading_parameters = &parameters[..case.input.len()];
    let Some(missing_parameter) = leading_parameters.iter().find(|name| !case.input.contains_key(**name)) else {
        return Ok(Value::list(leading_parameters.iter().map(|name| convert_json(&case.input[*name]))));
    };
    // An input with an unknown name is matched by position; one with another parameter's name is an error.
    if case.input.keys().zip(parameters).any(|(name, parameter)| name != *parameter && parameters.contains(&name)) {
        return Err(SkipReason::MissingInput((*missing_parameter).clone()));
    }
    Ok(Value::list(case.input.values().map(convert_json)))
}
