//! The keys of a kata, other than its cases.

use std::path::Path;

use super::build_settings::read_build_settings;
use super::expectations::{Defaults, read_comparison};
use super::scenario::read_setup;
use super::scoring::has_only_manual_cases;
use super::settings::{
    read_boolean, read_helper_file, read_language, read_mebibytes, read_one_or_many, read_seconds, read_source_file,
    read_text, read_type,
};
use super::teacher_files::{read_solution, read_supplied_files};
use super::test_file::has_test_files;
use crate::languages::Language;
use crate::model::{Comparison, Limits, PromptPolicy, Signature, Target, Type};
use crate::suite::definition::{Mistake, Suite};
use crate::suite::keys::{self, Fields};
use crate::suite::node::{Node, NodeKind};
use crate::suite::problem::Problem;

pub fn read_header(
    name: &str,
    path: &Path,
    fields: &Fields,
    course_languages: &[&'static dyn Language],
) -> Result<(Suite, Defaults), Problem> {
    let read_source_file = |node: &Node| read_source_file(node, path);
    let read_data_files = |key| {
        let files = fields.read_optional(key, |node| read_one_or_many(node, |file| read_helper_file(file, path)));
        files.map(Option::unwrap_or_default)
    };
    let read_supplied =
        |key| fields.read_optional(key, |node| read_supplied_files(node, path)).map(Option::unwrap_or_default);
    let read_language = |node: &Node| {
        let is_named = |language: &&&dyn Language| {
            node.get_text().is_ok_and(|name| name.trim().eq_ignore_ascii_case(language.get_name()))
        };
        course_languages.iter().find(is_named).map_or_else(|| read_language(node), |language| Ok(*language))
    };
    let default_limits = Limits::default();
    let languages = fields
        .read_optional("languages", |node| read_one_or_many(node, read_language))?
        .filter(|languages| !languages.is_empty());
    let libraries = read_data_files("libraries")?;
    let mut suite = Suite {
        name: name.to_owned(),
        path: path.to_owned(),
        sha256: String::new(),
        title: fields.read_optional("title", read_text)?,
        description: fields.read_optional("description", read_text)?,
        target: read_target(fields)?,
        symbols: Default::default(),
        params: fields.read_optional("params", read_params)?,
        return_type: fields.read_optional("returns", read_type)?.unwrap_or(Type::Any),
        setup: Vec::new(),
        prompts: fields.read_optional("prompts", read_prompt_policy)?.unwrap_or_default(),
        limits: Limits {
            time: fields.read_optional("time_limit", read_seconds)?.unwrap_or(default_limits.time),
            total_time: fields.read_optional("total_time_limit", read_seconds)?.unwrap_or(default_limits.total_time),
            memory_mib: fields.read_optional("memory_limit", read_mebibytes)?.unwrap_or(default_limits.memory_mib),
        },
        languages: languages.unwrap_or_else(|| course_languages.to_vec()),
        course_languages: course_languages.to_vec(),
        preferred_file: fields.read_optional("file", read_text)?.map(|file| file.replace('\\', "/")),
        data_files: read_data_files("data")?,
        hidden_data_files: read_data_files("hidden_data")?,
        support_files: read_supplied("support")?,
        default_files: read_supplied("default_files")?,
        reference: fields.read_optional("reference", |node| read_solution(node, path, course_languages))?,
        checkers: Vec::new(),
        mistakes: fields
            .read_optional("mistakes", |node| {
                read_one_or_many(node, |item| read_mistake(item, path, course_languages))
            })?
            .unwrap_or_default(),
        copied_files: Vec::new(),
        test_files: Vec::new(),
        build_settings: read_build_settings(fields, &libraries)?.into(),
        libraries,
        pending_points: None,
        cases: Vec::new(),
        manual_cases: Vec::new(),
    };
    suite.setup = fields.read_optional("setup", |node| read_setup(node, &suite))?.unwrap_or_default();
    let defaults = Defaults {
        comparison: read_comparison(fields, Comparison::default())?,
        checker: fields.read_optional("checker", read_source_file)?,
        must_keep_args_unchanged: fields.read_optional("args_unchanged", read_boolean)?.unwrap_or(false),
    };
    Ok((suite, defaults))
}

fn read_target(fields: &Fields) -> Result<Target, Problem> {
    let defined_names = fields
        .read_optional("defines", |node| read_one_or_many(node, read_identifier))?
        .filter(|names| !names.is_empty());
    if fields.read_optional("program", read_boolean)? == Some(true) {
        let conflicting_keys = ["function", "class", "defines", "params", "returns", "setup"];
        fields.forbid_keys(&conflicting_keys, "cannot be combined with `program: true`").map(|()| Target::Program)
    } else if let Some(name) = fields.read_optional("function", read_identifier)? {
        fields.forbid_keys(
            &["class", "defines"],
            "cannot be combined with `function`; list several names under `defines`",
        )?;
        Ok(Target::Function(Signature {
            name,
            parameters: Vec::new(),
            required_parameter_count: 0,
            return_type: Type::Any,
        }))
    } else {
        let target = match (fields.read_optional("class", read_identifier)?, defined_names) {
            (Some(class), None) => Target::Class(class),
            (class, Some(names)) => Target::Definitions(class.into_iter().chain(names).collect()),
            // Nothing runs. The class page shows the file that a program kata of this name would grade.
            (None, None) if has_only_manual_cases(fields) => Target::Program,
            (None, None) if has_test_files(fields) => Target::Definitions(Vec::new()),
            (None, None) => {
                let message =
                    "this kata needs `function: <name>`, `class: <name>`, `defines: [<names>]` or `program: true`";
                return Err(fields.node.create_problem(message));
            }
        };
        fields.forbid_keys(&["params", "returns"], "needs `function`").map(|()| target)
    }
}

fn read_identifier(node: &Node) -> Result<String, Problem> {
    let name = node.get_text()?.trim();
    if name.starts_with(|c: char| !c.is_numeric()) && name.chars().all(|c| c.is_alphanumeric() || "_-$".contains(c)) {
        Ok(name.to_owned())
    } else {
        Err(node
            .create_problem(format!("`{name}` is not an identifier; declare a function's parameters under `params`")))
    }
}

/// A mapping of names to types, or a list of names or of such mappings.
fn read_params(node: &Node) -> Result<Vec<(String, Type)>, Problem> {
    let read_param =
        |(name, ty): (&Node, &Node)| Ok((read_text(name)?, if ty.is_null() { Type::Any } else { read_type(ty)? }));
    let groups = read_one_or_many(node, |item| match item.kind {
        NodeKind::Map(_) => item.list_entries()?.into_iter().map(read_param).collect(),
        _ => Ok(vec![(read_text(item)?, Type::Any)]),
    })?;
    Ok(groups.concat())
}

fn read_prompt_policy(node: &Node) -> Result<PromptPolicy, Problem> {
    match node.get_text()?.trim().to_lowercase().as_str() {
        "ignore" => Ok(PromptPolicy::Ignore),
        "exact" => Ok(PromptPolicy::Exact),
        _ => Err(node.create_problem("`prompts` is `ignore` or `exact`")),
    }
}

fn read_mistake(node: &Node, case_file: &Path, languages: &[&'static dyn Language]) -> Result<Mistake, Problem> {
    let fields = Fields::from_node(node, keys::MISTAKE_KEYS)?;
    let solution = fields.read_optional("solution", |node| read_solution(node, case_file, languages))?;
    let solution = solution.ok_or_else(|| node.create_problem("a mistake needs a `solution`"))?;
    let hint = fields.read_optional("hint", read_text)?.unwrap_or_default();
    Ok(Mistake { solution, hint: hint.trim().to_owned() })
}
