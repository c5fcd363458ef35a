//! `steps`, `run` and `setup`.

use super::expectations::{read_comparison, read_output_files, read_step_expectations};
use super::settings::{read_one_or_many, read_stdin};
use crate::model::{Action, Channel, Comparison, Expectation, Scenario, Step, Type, Value};
use crate::suite::definition::Suite;
use crate::suite::keys::{self, Fields, KeySpec};
use crate::suite::node::Node;
use crate::suite::problem::Problem;
use crate::suite::steps::StepScope;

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
            Ok(actions.into_iter().map(|action| build_step(action, scope)).collect())
        }
        None => {
            let action = read_action(node, scope)?;
            Ok(scope.split_at_comparisons(action).into_iter().map(|action| build_step(action, scope)).collect())
        }
    }
}

/// A comparison, such as `s.pop() == 2`, is an assertion.
fn build_step(action: Action, scope: &StepScope) -> Step {
    let expectations = scope.is_comparison(&action).then_some(Expectation::Return(Value::Bool(true)));
    Step { expectations: expectations.into_iter().collect(), ..Step::new(action) }
}

fn read_code<'n>(node: &'n Node) -> Result<&'n str, Problem> {
    node.get_text().map_err(|_| node.create_problem("YAML reads this step as a list or a mapping; put it in quotes"))
}

fn read_action(node: &Node, scope: &mut StepScope) -> Result<Action, Problem> {
    scope.parse_action(read_code(node)?).map_err(|error| node.create_problem(error.to_string()))
}

/// The steps of a case with `steps` or `run`, after the suite's `setup`.
pub fn read_steps(fields: &Fields, suite: &mut Suite, comparison: Comparison) -> Result<Option<Vec<Step>>, Problem> {
    let Some(node) = fields.get_node("steps").or(fields.get_node("run")) else { return Ok(None) };
    fields.forbid_keys(
        &["args", "args_after", "args_unchanged", "checker"],
        "cannot be combined with `steps` or `run`",
    )?;
    let (mut scope, mut steps) = (StepScope::new(suite), suite.setup.clone());
    let (file_expectations, file_channels) = read_output_files(fields, suite, comparison)?;
    let has_files = !file_expectations.is_empty() || !file_channels.is_empty();
    if fields.get_node("steps").is_some() {
        let step_keys = ["run", "expected", "raises", "error_message", "stdin", "stdout", "stderr"];
        fields.forbid_keys(
            &step_keys,
            "cannot be combined with `steps`; put it in a step: `- run: …` with the key below it",
        )?;
        for item in read_one_or_many(node, Ok)? {
            let entries = item.list_entries().unwrap_or_default();
            if entries.iter().any(|(key, _)| key.get_text().is_ok_and(|key| !key.contains(['=', '(', ' ']))) {
                steps.extend(read_step(&read_step_fields(item, keys::STEP_KEYS)?, suite, comparison, &mut scope)?);
            } else {
                steps.extend(read_statements(item, &mut scope)?);
            }
        }
    } else {
        steps.extend(read_step(fields, suite, comparison, &mut scope)?);
        let last_index = steps.len() - 1;
        let step = &mut steps[last_index];
        step.reference_channels.retain(|_| !has_files);
        if step.expectations.is_empty()
            && !has_files
            && suite.reference.is_none()
            && !matches!(step.action, Action::Native(_))
        {
            return Err(fields
                .node
                .create_problem("this case has no `expected`, and the kata has no `reference` to supply it"));
        }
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
    last_step.reference_channels.extend(file_channels);
    Ok(Some(steps))
}

/// Several steps, if its code is a block with comparisons before its last statement.
fn read_step(
    fields: &Fields,
    suite: &Suite,
    comparison: Comparison,
    scope: &mut StepScope,
) -> Result<Vec<Step>, Problem> {
    let code = fields.get_node("run").ok_or_else(|| fields.node.create_problem("this step has no `run`"))?;
    let (mut action, mut steps) = (read_action(code, scope)?, Vec::new());
    let (stdin, comparison) = (fields.read_optional("stdin", read_stdin)?, read_comparison(fields, comparison)?);
    let mut expectations = read_step_expectations(fields, suite, &Type::Any, comparison)?;
    // Input, output and an error belong to the block as a whole.
    if stdin.is_none() && expectations.iter().all(|expectation| matches!(expectation, Expectation::Return(_))) {
        let mut actions = scope.split_at_comparisons(action.clone());
        action = actions.pop().unwrap_or(action);
        steps.extend(actions.into_iter().map(|action| build_step(action, scope)));
    }
    let has_result = expectations
        .iter()
        .any(|expectation| matches!(expectation, Expectation::Return(_) | Expectation::Exception(_)));
    expectations
        .extend((!has_result && scope.is_comparison(&action)).then_some(Expectation::Return(Value::Bool(true))));
    let is_assignment = matches!(&action, Action::Statement(statement) if statement.assignee.is_some());
    if is_assignment && expectations.iter().any(|expectation| matches!(expectation, Expectation::Return(_))) {
        return Err(code.create_problem(
            "an assignment has no value to compare with `expected`; check the variable in the next step",
        ));
    }
    let needs_reference = expectations.is_empty() && !is_assignment && suite.reference.is_some();
    let reference_channels = needs_reference.then_some(Channel::Return).into_iter().collect();
    steps.push(Step { action, stdin, expectations, reference_channels, comparison });
    Ok(steps)
}
