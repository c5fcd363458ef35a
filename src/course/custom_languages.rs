//! The key `custom_languages` of `course.yaml`.

use std::sync::LazyLock;

use regex::Regex;

use super::keys::CUSTOM_LANGUAGE_KEYS;
use crate::languages::{self, CustomLanguageConfig, EXECUTABLE_PLACEHOLDER, FILE_PLACEHOLDER};
use crate::suite::{Fields, Node, NodeKind, Problem, read_boolean};

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$?\{[A-Za-z_]+\}").expect("the pattern is valid"));

pub fn read_custom_languages<'n>(node: &'n Node<'n>) -> Result<Vec<CustomLanguageConfig>, Problem> {
    let mut configs = Vec::<CustomLanguageConfig>::new();
    for (key, entry) in node.list_entries()? {
        let name = read_word(key)?;
        if languages::list_names().any(|used_name| used_name == name)
            || configs.iter().any(|config| config.name == name)
        {
            return Err(key.create_problem(format!("`{name}` is already a language; choose another name")));
        }
        let config = read_config(name, &Fields::from_node(entry, CUSTOM_LANGUAGE_KEYS)?, &configs)?;
        configs.push(config);
    }
    Ok(configs)
}

fn read_config(
    name: String,
    fields: &Fields,
    earlier_configs: &[CustomLanguageConfig],
) -> Result<CustomLanguageConfig, Problem> {
    let read_extension = |node: &Node| {
        let extension = read_word(node)?;
        let earlier_config = earlier_configs.iter().find(|config| config.extensions.contains(&extension));
        let built_in_language =
            languages::find_by_path(&format!("file.{extension}")).map(|language| language.get_name());
        match built_in_language.or(earlier_config.map(|config| &config.name[..])) {
            Some(owner) => Err(node.create_problem(format!("the extension `{extension}` already belongs to {owner}"))),
            None => Ok(extension),
        }
    };
    let read_variables = |node: &Node| {
        let read_variable = |(name, value): (&Node, &Node)| match read_argument(name)? {
            text if text.is_empty() || text.contains('=') => {
                Err(name.create_mismatch_problem("the name of a variable"))
            }
            text => Ok((text, read_argument(value)?)),
        };
        node.list_entries()?.into_iter().map(read_variable).collect()
    };
    let config = CustomLanguageConfig {
        extensions: fields.read_optional("extensions", |node| read_items(node, &read_extension))?.unwrap_or_default(),
        build_command: fields.read_optional("build", read_command)?.unwrap_or_default(),
        run_command: fields.read_optional("run", read_command)?.unwrap_or_default(),
        paths: fields
            .read_optional("paths", |node| read_items(node, &read_argument))?
            .into_iter()
            .flatten()
            .map(Into::into)
            .collect(),
        environment: fields.read_optional("env", read_variables)?.unwrap_or_default(),
        runtime_starts_processes: fields.read_optional("runtime_starts_processes", read_boolean)?.unwrap_or(false),
        name,
    };
    let mentions = |command: &[String], placeholder| command.iter().any(|argument| argument.contains(placeholder));
    let (build, run) = (&config.build_command[..], &config.run_command[..]);
    let (key, reason) = if config.extensions.is_empty() || run.is_empty() {
        return Err(fields.node.create_problem(format!("`{}` needs `extensions` and `run`", config.name)));
    } else if build.is_empty() && mentions(run, EXECUTABLE_PLACEHOLDER) {
        ("run", "has {executable}, but there is no `build` to make it")
    } else if !mentions(run, FILE_PLACEHOLDER) && !mentions(run, EXECUTABLE_PLACEHOLDER) {
        ("run", "has neither {file} nor {executable}")
    } else if mentions(&run[..1], FILE_PLACEHOLDER) {
        ("run", "must start with an installed program or {executable}")
    } else if build.first().is_some_and(|program| PLACEHOLDER.is_match(program)) {
        ("build", "must start with an installed program")
    } else {
        return Ok(config);
    };
    fields.forbid_keys(&[key], reason).map(|()| config)
}

/// A name or an extension, in lower case and without a leading dot.
fn read_word(node: &Node) -> Result<String, Problem> {
    let word = node.get_text()?.trim().trim_start_matches(['*', '.']).to_lowercase();
    let is_valid = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-+#".contains(c));
    is_valid.then_some(word).ok_or_else(|| node.create_mismatch_problem("one word of letters and digits"))
}

fn read_items(node: &Node, read_item: &dyn Fn(&Node) -> Result<String, Problem>) -> Result<Vec<String>, Problem> {
    if let NodeKind::List(items) = &node.kind {
        items.iter().map(read_item).collect()
    } else {
        Ok(vec![read_item(node)?])
    }
}

fn read_argument(node: &Node) -> Result<String, Problem> {
    let text = node.get_text()?;
    if text.contains('\0') { Err(node.create_problem("the text has a NUL character")) } else { Ok(text.to_owned()) }
}

fn read_command(node: &Node) -> Result<Vec<String>, Problem> {
    if !matches!(node.kind, NodeKind::List(_)) {
        return Err(
            node.create_mismatch_problem("a list of arguments, such as [ruby, \"{file}\"], since no shell splits it")
        );
    }
    read_items(node, &|item| {
        let argument = read_argument(item)?;
        let mut placeholders = PLACEHOLDER.find_iter(&argument).map(|placeholder| placeholder.as_str());
        match placeholders
            .find(|text| !text.starts_with('$') && ![FILE_PLACEHOLDER, EXECUTABLE_PLACEHOLDER].contains(text))
        {
            Some(text) => {
                Err(item.create_problem(format!("unknown placeholder `{text}`; there are {{file}} and {{executable}}")))
            }
            None => Ok(argument),
        }
    })
}
