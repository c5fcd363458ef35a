//! The `defaults` of `course.yaml`, which each case file inherits as if they were written in it.

use std::path::PathBuf;

use super::keys::{self, Fields};
use super::node::{Node, NodeKind};
use super::problem::Problem;
use crate::languages::Language;

const TARGET_KEYS: [&str; 4] = ["function", "class", "defines", "program"];

#[derive(Debug)]
pub struct KataDefaults {
    /// The course file, for diagnostics.
    pub path: PathBuf,
    /// The whole course file, which is known to parse.
    pub source: String,
    /// The built-in languages and the course's own.
    pub languages: Vec<&'static dyn Language>,
}

impl KataDefaults {
    /// The course file, padded so that its offsets follow those of `case_source` and a problem's offset tells its file.
    pub(super) fn pad_source(&self, case_source: &str) -> String {
        format!("{}\n{}", " ".repeat(case_source.len()), self.source)
    }

    /// Renders `problem` if it lies in the course file.
    pub(super) fn render_problem(&self, problem: &Problem, case_source: &str) -> Option<String> {
        let offset = problem.offset.checked_sub(case_source.len() + 1)?;
        Some(Problem::new(offset, problem.message.clone()).render_snippet(&self.path, &self.source))
    }
}

/// Adds to `fields` the defaults in `course_root` that the case file does not override.
/// Returns their canonical text, which belongs in the kata's hash.
pub fn inherit_defaults<'n>(fields: &mut Fields<'n>, course_root: &'n Node<'n>) -> Result<String, Problem> {
    let is_defaults = |key: &Node| key.get_text().is_ok_and(|key| crate::text::normalize_name(key) == "defaults");
    let node = course_root.list_entries()?.into_iter().find(|(key, value)| is_defaults(key) && !value.is_null());
    let Some((_, node)) = node else { return Ok(String::new()) };
    let has_any_key = |names: &[&str]| names.iter().any(|name| fields.get_node(name).is_some());
    let (has_target, has_function, has_program) =
        (has_any_key(&TARGET_KEYS), has_any_key(&["function"]), has_any_key(&["program"]));
    // A default that conflicts with the kata's own target is skipped.
    let is_applicable = |name: &str| match name {
        "params" | "returns" => has_function || !has_target,
        "setup" => has_function || !has_program,
        _ => !(has_target && TARGET_KEYS.contains(&name)),
    };
    let mut text = String::new();
    for (name, value) in fields.inherit_entries(Fields::from_node(node, keys::KATA_KEYS)?, is_applicable) {
        text += &format!("{name}: {}\n", format_canonical_text(value)?);
    }
    Ok(text)
}

/// Independent of layout, comments and position.
fn format_canonical_text(node: &Node) -> Result<String, Problem> {
    let format_nodes = |nodes: Vec<&Node>| {
        nodes.into_iter().map(format_canonical_text).collect::<Result<Vec<_>, _>>().map(|texts| texts.join(","))
    };
    Ok(match &node.kind {
        NodeKind::List(items) => format!("[{}]", format_nodes(items.iter().collect())?),
        NodeKind::Map(_) => {
            format!(
                "{{{}}}",
                format_nodes(node.list_entries()?.into_iter().flat_map(|(key, value)| [key, value]).collect())?
            )
        }
        NodeKind::Text { text, is_plain } => format!("{is_plain}{text:?}"),
        NodeKind::Literal(value, text) => format!("{value:?}{text:?}"),
    })
}
