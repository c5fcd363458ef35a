//! `steps`, `run`, `setup` and `files`.

use super::expectations::{read_comparison, read_output_files, read_step_expectations};
use super::settings::{read_helper_file, read_one_or_many, read_relative_path, read_stdin};
use crate::model::{Action, Channel, Comparison, Expectation, Expression, File, Scenario, Step, Type, Value};
use crate::suite::definition::Suite;
use crate::suite::keys::{self, Fields, KeySpec};
use crate::suite::node::{Node, NodeKind};
use crate::suite::problem::Problem;
use crate::suite::steps::StepScope;

const MAX_COPIED_FILE_MIB: u64 = 64;

/// The fields of a mapping that may have `run`. Inside `{…}`, YAML ends that text at its first comma.
pub fn read_step_fields<'n>(node: &'n Node<'n>, keys: &'static [KeySpec]) -> Result<Fields<'n>, Problem> {
    Fields::from_node(node, keys).map_err(|problem| {
        let is_unclosed = |code: &str| code.matches(['(', '[']).count() > code.matches([')', ']']).count();
        let entries = node.list_entries().unwrap_or_default();
        let truncated_entry =
            entries.iter().find(|(key, code)| key.get_text() == Ok("run") && code.get_text().is_ok_and(is_unclosed));
        truncated_entry.map_or(problem, |(_, code)| {
            code.create_problem("YAML splits this step at its comma inside `{…}`; put it in quotes: {run: \"f(1, 2)\"}")
        })
    })
}

pub fn read_setup(node: &Node, suite: &Suite) -> Result<Vec<Step>, Problem> {
    let (mut scope, mut steps) = (StepScope::new(suite), Vec::new());
    for item in read_one_or_many(node, Ok)? {
        steps.extend(read_statements(item, &mut scope)?);
    }
    Ok(steps)
}

/// A block of text is one step for each line if all are portable, and otherwise one native step.
fn read_statements(node: &Node, scope: &mut StepScope) -> Result<Vec<Step>, Problem> {
    let mut line_scope = scope.clone();
    let lines = read_code(node)?.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let actions =
        lines.map(|line| line_scope.parse_action(line).ok().filter(|action| matches!(action, Action::Statement(_))));
    match actions.collect::<Option<Vec<_>>>().filter(|actions| !actions.is_empty()) {
        Some(actions) => {
            *scope = line_scope;
            Ok(actions.into_iter().map(Step::new).collect())
        }
        None => Ok(vec![Step::new(read_action(node, scope)?)]),
    }
}

/// A statement such as `s.pop() == 2` is an assertion.
fn expect_true_if_comparison(mut step: Step) -> Step {
    if let Action::Statement(statement) = &step.action
        && let (None, Expression::Equals(_)) = (&statement.assignee, &statement.value)
    {
        step.expectations.push(Expectation::Return(Value::Bool(true)));
    }
    step
}

fn read_code<'n>(node: &'n Node) -> Result<&'n str, Problem> {
    node.get_text().map_err(|_| node.create_problem("YAML reads this step as a list or a mapping; put it in quotes"))
}

fn read_action(node: &Node, scope: &mut StepScope) -> Result<Action, Problem> {
    scope.parse_action(read_code(node)?).map_err(|error| node.create_problem(error.to_string()))
}

/// The steps of a case with `steps` or `run`, after the suite's `setup`.
pub fn read_steps(fields: &Fields, suite: &Suite, comparison: Comparison) -> Result<Option<Vec<Step>>, Problem> {
    let Some(node) = fields.get_node("steps").or(fields.get_node("run")) else { return Ok(None) };
    fields.forbid_keys(
        &["args", "args_after", "args_unchanged", "checker"],
        "cannot be combined with `steps` or `run`",
    )?;
    let (mut scope, mut steps) = (StepScope::new(suite), suite.setup.clone());
    let file_expectations = read_output_files(fields)?;
    if fields.get_node("steps").is_some() {
        let step_keys = ["run", "expected", "raises", "error_message", "stdin", "stdout"];
        fields.forbid_keys(
            &step_keys,
            "cannot be combined with `steps`; put it in a step: `- run: …` with the key below it",
        )?;
        for item in read_one_or_many(node, Ok)? {
            let entries = item.list_entries().unwrap_or_default();
            if entries.iter().any(|(key, _)| key.get_text().is_ok_and(|key| !key.contains(['=', '(', ' ']))) {
                steps.push(read_step(&read_step_fields(item, keys::STEP_KEYS)?, suite, comparison, &mut scope)?);
            } else {
                steps.extend(read_statements(item, &mut scope)?.into_iter().map(expect_true_if_comparison));
            }
        }
    } else {
        let mut step = read_step(fields, suite, comparison, &mut scope)?;
        step.reference_channels.retain(|_| file_expectations.is_empty());
        if step.expectations.is_empty()
            && file_expectations.is_empty()
            && suite.reference.is_none()
            && !matches!(step.action, Action::Native(_))
        {
            return Err(fields
                .node
                .create_problem("this case has no `expected`, and the kata has no `reference` to supply it"));
        }
        steps.push(step);
    }
    let (step_count, setup_count) = (steps.len(), suite.setup.len());
    let last_step = steps.last_mut().filter(|_| (setup_count + 1..=Scenario::MAX_STEPS).contains(&step_count));
    let last_step = last_step.ok_or_else(|| {
        node.create_problem(format!(
            "the case has {} and {setup_count} in `setup`; expected at least 1, and at most {} in total",
            crate::text::format_count(step_count - setup_count, "step"),
            Scenario::MAX_STEPS
        ))
    })?;
    last_step.expectations.extend(file_expectations);
    Ok(Some(steps))
}

fn read_step(fields: &Fields, suite: &Suite, comparison: Comparison, scope: &mut StepScope) -> Result<Step, Problem> {
    let code = fields.get_node("run").ok_or_else(|| fields.node.create_problem("this step has no `run`"))?;
    let action = read_action(code, scope)?;
    let expectations = read_step_expectations(fields, suite, &Type::Any)?;
    let is_assignment = matches!(&action, Action::Statement(statement) if statement.assignee.is_some());
    if is_assignment && expectations.iter().any(|expectation| matches!(expectation, Expectation::Return(_))) {
        return Err(code.create_problem(
            "an assignment has no value to compare with `expected`; check the variable in the next step",
        ));
    }
    let needs_reference = expectations.is_empty() && !is_assignment && suite.reference.is_some();
    Ok(Step {
        action,
        stdin: fields.read_optional("stdin", read_stdin)?,
        expectations,
        reference_channels: needs_reference.then_some(Channel::Return).into_iter().collect(),
        comparison: read_comparison(fields, comparison)?,
    })
}

/// `suite` gains each file that is copied.
pub fn read_files(node: &Node, suite: &mut Suite) -> Result<Vec<File>, Problem> {
    let mut files: Vec<File> = Vec::new();
    for (key, content) in node.list_entries()? {
        let path = read_relative_path(key)?;
        if let Some(conflicting_file) = files.iter().find(|file| file.conflicts_with(&path)) {
            return Err(key.create_problem(format!("`{path}` conflicts with `{}`", conflicting_file.path)));
        }
        let bytes = if matches!(content.kind, NodeKind::Map(_)) {
            read_copied_file(content, suite)?
        } else {
            content.get_text()?.as_bytes().into()
        };
        files.push(File { path, bytes });
    }
    Ok(files)
}

fn read_copied_file(node: &Node, suite: &mut Suite) -> Result<std::sync::Arc<[u8]>, Problem> {
    let file = Fields::from_node(node, keys::COPIED_FILE_KEYS)?
        .read_optional("path", |path| read_helper_file(path, &suite.path))?;
    let file = file.ok_or_else(|| node.create_problem("expected the file's contents, or {path: <file>}"))?;
    if let Some((_, bytes)) = suite.copied_files.iter().find(|(copied_file, _)| *copied_file == file) {
        return Ok(bytes.clone());
    }
    if file.path.metadata().is_ok_and(|metadata| metadata.len() > MAX_COPIED_FILE_MIB << 20) {
        return Err(node.create_problem(format!("{} is larger than {MAX_COPIED_FILE_MIB} MiB", file.declared_path)));
    }
    let bytes: std::sync::Arc<[u8]> = std::fs::read(&file.path)
        .map_err(|error| node.create_problem(format!("{}: {error}", file.declared_path)))?
        .into();
    suite.copied_files.push((file, bytes.clone()));
    Ok(bytes)
}
