//! Readers for the scalar settings of a kata or a case.

use std::path::Path;
use std::time::Duration;

use crate::languages::{self, Language};
use crate::model::{Tolerance, Type, Value};
use crate::suite::definition::HelperFile;
use crate::suite::keys::{self, Fields};
use crate::suite::node::{Node, NodeKind};
use crate::suite::problem::Problem;
use crate::suite::values::read_value;
use crate::text::suggest_name;

const MAX_SETTING_VALUE: f64 = 1e6;

pub fn read_text(node: &Node) -> Result<String, Problem> {
    node.get_text().map(str::to_owned)
}

/// Reads each item of a list, or a non-list node as a single item.
pub fn read_one_or_many<'n, T>(
    node: &'n Node<'n>,
    read_item: impl Fn(&'n Node<'n>) -> Result<T, Problem>,
) -> Result<Vec<T>, Problem> {
    if let NodeKind::List(items) = &node.kind {
        items.iter().map(read_item).collect()
    } else {
        Ok(vec![read_item(node)?])
    }
}

/// A setting has one type, so quotes around it change nothing.
fn parse_setting(node: &Node, ty: &Type) -> Option<Value> {
    let mut unquoted_node = node.clone();
    if let NodeKind::Text { is_plain, .. } = &mut unquoted_node.kind {
        *is_plain = true;
    }
    read_value(&unquoted_node, ty).ok()
}

pub fn read_boolean(node: &Node) -> Result<bool, Problem> {
    if let Some(Value::Bool(is_true)) = parse_setting(node, &Type::Bool) {
        Ok(is_true)
    } else {
        Err(node.create_mismatch_problem("true or false"))
    }
}

pub fn read_integer(node: &Node, min: i64, max: i64) -> Result<i64, Problem> {
    match parse_setting(node, &Type::Int) {
        Some(Value::Int(number)) if (min..=max).contains(&number) => Ok(number),
        _ => Err(node.create_mismatch_problem(&format!("an integer from {min} to {max}"))),
    }
}

fn read_number(node: &Node, max: f64, description: &str) -> Result<f64, Problem> {
    let number = parse_setting(node, &Type::Float).and_then(|value| value.as_float());
    number.filter(|number| (0.0..=max).contains(number)).ok_or_else(|| node.create_mismatch_problem(description))
}

pub fn read_non_negative_number(node: &Node) -> Result<f64, Problem> {
    read_number(node, MAX_SETTING_VALUE, "a number from 0 to 1000000, such as 2 or 0.5")
}

pub fn read_seconds(node: &Node) -> Result<Duration, Problem> {
    match read_number(node, MAX_SETTING_VALUE, "a number of seconds without a unit, such as 2 or 0.5")? {
        0.0 => Err(node.create_problem("a time limit must be greater than 0 seconds")),
        seconds => Ok(Duration::from_secs_f64(seconds)),
    }
}

pub fn read_mebibytes(node: &Node) -> Result<u64, Problem> {
    let mebibytes = read_number(node, MAX_SETTING_VALUE, "a number of MiB without a unit, such as 256")?;
    if mebibytes < 16.0 {
        Err(node.create_problem(format!("`memory_limit` must be at least 16 MiB, not {mebibytes}")))
    } else {
        Ok(mebibytes as u64)
    }
}

pub fn read_tolerance(node: &Node) -> Result<Tolerance, Problem> {
    let read_tolerance_value = |node: &Node| read_number(node, f64::MAX, "a non-negative number, such as 0.01");
    if !matches!(node.kind, NodeKind::Map(_)) {
        return Ok(Tolerance { absolute: read_tolerance_value(node)?, relative: 0.0 });
    }
    let fields = Fields::from_node(node, keys::TOLERANCE_KEYS)?;
    let read_tolerance_field = |name| fields.read_optional(name, read_tolerance_value).map(Option::unwrap_or_default);
    Ok(Tolerance { absolute: read_tolerance_field("absolute")?, relative: read_tolerance_field("relative")? })
}

pub fn read_type(node: &Node) -> Result<Type, Problem> {
    node.get_text()?.parse::<Type>().map_err(|error| node.create_problem(error.to_string()))
}

pub fn read_language(node: &Node) -> Result<&'static dyn Language, Problem> {
    languages::find_by_name(node.get_text()?).map_err(|error| node.create_problem(error.to_string()))
}

/// A path relative to the case file.
pub fn read_helper_file(node: &Node, case_file: &Path) -> Result<HelperFile, Problem> {
    let declared_path = node.get_text()?.replace('\\', "/");
    let path = case_file.with_file_name("").join(&declared_path);
    if path.is_file() {
        return Ok(HelperFile { declared_path, path });
    }
    let siblings = path.parent().and_then(|directory| directory.read_dir().ok()).into_iter().flatten().flatten();
    let siblings: Vec<_> = siblings.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    let suggestion =
        suggest_name(declared_path.rsplit('/').next().unwrap_or_default(), siblings.iter().map(String::as_str));
    Err(node.create_problem(format!(
        "file not found: {} (paths are relative to the case file's directory){suggestion}",
        path.display()
    )))
}

pub fn read_source_file(node: &Node, case_file: &Path) -> Result<HelperFile, Problem> {
    let file = read_helper_file(node, case_file)?;
    let supported_file = languages::find_by_path(&file.declared_path).map(|_| file);
    supported_file.ok_or_else(|| {
        node.create_problem(format!(
            "{} has an unsupported file extension; the languages are {}",
            node.describe_value(),
            languages::list_names().collect::<Vec<_>>().join(", ")
        ))
    })
}

/// Standard input, with the line ends that a terminal gives.
pub fn read_stdin(node: &Node) -> Result<String, Problem> {
    Ok(node.get_text()?.replace("\r\n", "\n"))
}

/// A path inside a solution's working directory.
pub fn read_relative_path(node: &Node) -> Result<String, Problem> {
    let path = node.get_text()?.replace('\\', "/").trim_start_matches("./").to_owned();
    if path.contains('\0')
        || path.split('/').any(|component| matches!(component, "" | "." | "..") || component.len() > 255)
    {
        return Err(node.create_mismatch_problem("a relative path to a file, without `..`"));
    }
    Ok(path)
}
