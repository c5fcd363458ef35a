//! The keys that say what a call, a step or a program must do.

use regex::RegexBuilder;

use super::arguments::read_arguments_after;
use super::case_files::{read_case_path, read_copied_file};
use super::settings::{read_boolean, read_integer, read_language, read_one_or_many, read_text, read_tolerance};
use crate::model::{Channel, Comparison, Expectation, ExpectedException, ItemOrder, TextMatcher, Type, Value};
use crate::protocol::{self, MAX_REPLY_BYTES, MAX_REPLY_VALUES};
use crate::suite::definition::{HelperFile, Suite};
use crate::suite::keys::{self, Fields};
use crate::suite::node::{Node, NodeKind};
use crate::suite::problem::Problem;
use crate::suite::values::read_value;
use crate::text::normalize_name;

/// What a kata sets for all its cases.
pub struct Defaults {
    pub comparison: Comparison,
    pub checker: Option<HelperFile>,
    pub must_keep_args_unchanged: bool,
}

pub fn read_comparison(fields: &Fields, default_comparison: Comparison) -> Result<Comparison, Problem> {
    Ok(Comparison {
        tolerance: fields.read_optional("tolerance", read_tolerance)?.or(default_comparison.tolerance),
        order: fields.read_optional("unordered", read_item_order)?.unwrap_or(default_comparison.order),
        ignores_whitespace: fields
            .read_optional("ignore_whitespace", read_boolean)?
            .unwrap_or(default_comparison.ignores_whitespace),
        ignores_case: fields.read_optional("ignore_case", read_boolean)?.unwrap_or(default_comparison.ignores_case),
        ..default_comparison
    })
}

fn read_item_order(node: &Node) -> Result<ItemOrder, Problem> {
    match read_boolean(node) {
        Ok(true) => Ok(ItemOrder::Any),
        Ok(false) => Ok(ItemOrder::Fixed),
        Err(_) if is_word(node, "deep") => Ok(ItemOrder::AnyAtEveryLevel),
        Err(_) => Err(node.create_mismatch_problem("true or false, or deep")),
    }
}

fn is_word(node: &Node, word: &str) -> bool {
    node.get_text().is_ok_and(|text| normalize_name(text) == word)
}

/// `expected` or `raises`, and `stdout` and `stderr`.
pub fn read_step_expectations(
    fields: &Fields,
    suite: &Suite,
    return_type: &Type,
    comparison: Comparison,
) -> Result<Vec<Expectation>, Problem> {
    let result_expectation = match read_exception(fields, suite)? {
        Some(exception) => {
            fields.forbid_keys(&["expected", "args_after"], "cannot be combined with an expected error")?;
            Some(Expectation::Exception(exception))
        }
        None => fields
            .get_node("expected")
            .map(|node| read_expected_value(node, return_type))
            .transpose()?
            .map(Expectation::Return),
    };
    Ok(result_expectation.into_iter().chain(read_streams(fields, comparison)?).collect())
}

pub fn read_call_expectations(
    fields: &Fields,
    suite: &Suite,
    defaults: &Defaults,
    comparison: Comparison,
    argument_count: usize,
) -> Result<Vec<Expectation>, Problem> {
    let mut expectations = read_step_expectations(fields, suite, &suite.return_type, comparison)?;
    let arguments_after = fields.read_optional("args_after", |node| {
        read_arguments_after(node, fields, suite.params.as_deref(), argument_count)
    })?;
    let must_be_unchanged = fields.read_optional("args_unchanged", read_boolean)?;
    if must_be_unchanged == Some(true) {
        fields.forbid_keys(&["args_after"], "cannot be combined with `args_unchanged: true`")?;
    }
    let must_be_unchanged = arguments_after.is_none() && must_be_unchanged.unwrap_or(defaults.must_keep_args_unchanged);
    expectations.extend(
        arguments_after.into_iter().flatten().chain(must_be_unchanged.then_some(Expectation::ArgumentsUnchanged)),
    );
    Ok(expectations)
}

pub fn read_program_expectations(fields: &Fields, comparison: Comparison) -> Result<Vec<Expectation>, Problem> {
    let mut expectations = read_streams(fields, comparison)?;
    let read_exit_code = |node: &Node| match read_integer(node, 0, 255) {
        Ok(code) => Ok(Expectation::ExitCode(code as i32)),
        Err(_) if is_word(node, "nonzero") => Ok(Expectation::NonzeroExitCode),
        Err(_) => Err(node.create_mismatch_problem("an integer from 0 to 255, or nonzero")),
    };
    expectations.extend(fields.read_optional("exit_code", read_exit_code)?);
    if fields.read_optional("awaits_input", read_boolean)? == Some(true) {
        fields.forbid_keys(&["exit_code"], "cannot be combined with `awaits_input: true`")?;
        expectations.push(Expectation::AwaitsInput);
    }
    Ok(expectations)
}

fn read_streams(fields: &Fields, comparison: Comparison) -> Result<Vec<Expectation>, Problem> {
    let read_stream = |key| fields.get_node(key).map(|node| read_text_matcher(node, comparison)).transpose();
    let streams = [read_stream("stdout")?.map(Expectation::Stdout), read_stream("stderr")?.map(Expectation::Stderr)];
    Ok(streams.into_iter().flatten().collect())
}

/// The expectations that are written, and the channels of the files that the reference supplies.
pub fn read_output_files(
    fields: &Fields,
    suite: &mut Suite,
    comparison: Comparison,
) -> Result<(Vec<Expectation>, Vec<Channel>), Problem> {
    let (mut expectations, mut channels) = (Vec::new(), Vec::new());
    for (key, content) in fields.read_optional("output_files", Node::list_entries)?.unwrap_or_default() {
        let path = read_case_path(key, suite)?;
        let is_copy = content.list_entries().is_ok_and(|entries| entries.iter().any(|(key, _)| is_word(key, "path")));
        match &suite.reference {
            _ if is_copy => {
                expectations.push(Expectation::FileBytes { path, bytes: read_copied_file(content, suite)? })
            }
            Some(_) if content.is_null() && !content.get_text()?.is_empty() => channels.push(Channel::FileBytes(path)),
            None if content.is_null() && !content.get_text()?.is_empty() => {
                return Err(
                    content.create_problem("`null` takes the reference's file, but the kata has no `reference`")
                );
            }
            _ => expectations.push(Expectation::File { path, matcher: read_text_matcher(content, comparison)? }),
        }
    }
    Ok((expectations, channels))
}

fn read_text_matcher(node: &Node, comparison: Comparison) -> Result<TextMatcher, Problem> {
    if !matches!(node.kind, NodeKind::Map(_)) {
        return read_text(node).map(TextMatcher::from_exact_text);
    }
    let fields = Fields::from_node(node, keys::TEXT_MATCHER_KEYS)?;
    let is_case_insensitive = fields.read_optional("ignore_case", read_boolean)?.unwrap_or(comparison.ignores_case);
    let read_substring = |node: &Node| {
        let text = Some(read_text(node)?).filter(|text| !text.trim().is_empty());
        text.ok_or_else(|| node.create_problem("the substring is blank, so it matches every output"))
    };
    let read_substrings =
        |key| fields.read_optional(key, |node| read_one_or_many(node, read_substring)).map(Option::unwrap_or_default);
    let read_regex = |node: &Node| {
        let regex = RegexBuilder::new(node.get_text()?.trim_end_matches('\n'))
            .multi_line(true)
            .case_insensitive(is_case_insensitive)
            .build();
        regex.map_err(|error| {
            let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
            node.create_problem(format!("invalid regular expression: {cause}"))
        })
    };
    let matcher = TextMatcher {
        equals: fields.get_node("equals").map(read_text).into_iter().collect::<Result<_, _>>()?,
        contains: read_substrings("contains")?,
        excludes: read_substrings("excludes")?,
        matches: fields.read_optional("matches", read_regex)?,
        ignores_case: is_case_insensitive,
    };
    if matcher.equals.is_empty()
        && matcher.contains.is_empty()
        && matcher.excludes.is_empty()
        && matcher.matches.is_none()
    {
        return Err(node.create_problem("a matcher requires `contains`, `excludes`, `matches` or `equals`"));
    }
    Ok(matcher)
}

fn read_expected_value(node: &Node, return_type: &Type) -> Result<Value, Problem> {
    if node.is_null() && node.get_text()?.is_empty() {
        return Err(
            node.create_problem("`expected` has no value; write `null` for none, and quote text that starts with `#`")
        );
    }
    let expected = read_value(node, return_type)?;
    let bytes = protocol::encode(&expected);
    if bytes.len() > MAX_REPLY_BYTES || (bytes.len() > MAX_REPLY_VALUES && protocol::decode(&bytes).is_err()) {
        return Err(node.create_problem("the expected value exceeds the result limit of 16 MiB or 2,000,000 values"));
    }
    Ok(expected)
}

fn read_exception(fields: &Fields, suite: &Suite) -> Result<Option<ExpectedException>, Problem> {
    let mut exception = ExpectedException {
        message: fields.read_optional("error_message", read_text)?,
        ..ExpectedException::default()
    };
    let Some(node) = fields.get_node("raises") else { return Ok(exception.message.is_some().then_some(exception)) };
    match (read_boolean(node), &node.kind) {
        (Ok(true), _) => {}
        (Ok(false), _) => {
            return fields.forbid_keys(&["error_message"], "cannot be combined with `raises: false`").map(|()| None);
        }
        (_, NodeKind::Map(_)) => {
            for (language, class) in node.list_entries()? {
                let language = read_language(language)?.get_name();
                if read_boolean(class) != Ok(true) {
                    exception.classes.insert(language, read_class_name(class)?);
                }
            }
        }
        _ => {
            let class = read_class_name(node)?;
            exception.classes = suite.languages.iter().map(|language| (language.get_name(), class.clone())).collect();
        }
    }
    Ok(Some(exception))
}

fn read_class_name(node: &Node) -> Result<String, Problem> {
    let name = node
        .get_text()
        .ok()
        .filter(|name| name.starts_with(char::is_alphabetic) && !name.contains(' ') && !node.is_null());
    name.map(str::to_owned).ok_or_else(|| {
        node.create_problem(format!(
            "expected true, or an error's class such as ValueError, but found {}; for the message, use `error_message`",
            node.describe_value()
        ))
    })
}
