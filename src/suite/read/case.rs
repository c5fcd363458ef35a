//! One entry of `cases`.

use std::sync::Arc;

use super::arguments::read_arguments;
use super::build_settings::read_template_arguments;
use super::case_files::read_files;
use super::constraints::read_parameter_constraints;
use super::expectations::{
    Defaults, read_call_expectations, read_comparison, read_output_files, read_program_expectations,
};
use super::rule::read_rule;
use super::scenario::read_steps;
use super::scoring::read_manual_flag;
use super::settings::{
    read_boolean, read_integer, read_non_negative_number, read_one_or_many, read_seconds, read_source_file, read_stdin,
    read_text,
};
use super::test_file::read_test_case;
use crate::model::{Action, Channel, Comparison, Expectation, Scenario, Step, Target};
use crate::results::Points;
use crate::suite::definition::{Case, CaseBody, GeneratedCase, Generator, Suite};
use crate::suite::keys::{self, Fields};
use crate::suite::node::{Node, NodeKind};
use crate::suite::problem::Problem;

const MAX_GENERATED_COUNT: i64 = 1_000_000;
/// Every language represents integers up to this value exactly.
const MAX_SEED: i64 = 1 << 52;
const MEMORY_KEYS: [&str; 7] = ["name", "points", "hidden", "required", "bonus", "hint", "memory_safe"];
const PROGRAM_KEYS: [&str; 3] = ["argv", "exit_code", "awaits_input"];
const FUNCTION_KEYS: [&str; 8] =
    ["args", "expected", "raises", "error_message", "args_after", "args_unchanged", "steps", "run"];

/// `suite` gains the helper files that the case names.
pub fn read_case(node: &Node, case_number: usize, suite: &mut Suite, defaults: &Defaults) -> Result<Case, Problem> {
    let fields = super::scenario::read_step_fields(node, keys::CASE_KEYS)?;
    let is_manual = read_manual_flag(&fields)?;
    Ok(Case {
        name: fields
            .read_optional("name", read_text)?
            .map_or_else(|| format!("case_{case_number}").into(), |name| name.trim().into()),
        test_name: String::new(),
        points: Points(fields.read_optional("points", read_non_negative_number)?.unwrap_or(1.0)),
        is_hidden: fields.read_optional("hidden", read_boolean)?.unwrap_or(false),
        is_required: fields.read_optional("required", read_boolean)?.unwrap_or(false),
        is_bonus: fields.read_optional("bonus", read_boolean)?.unwrap_or(false),
        is_manual,
        hint: fields.read_optional("hint", read_text)?.map(|hint| hint.trim().into()),
        time_limit: fields.read_optional("time_limit", read_seconds)?,
        body: if is_manual { CaseBody::Explicit(Scenario::default()) } else { read_body(&fields, suite, defaults)? },
    })
}

fn read_body(fields: &Fields, suite: &mut Suite, defaults: &Defaults) -> Result<CaseBody, Problem> {
    if let Some(test_case) = read_test_case(fields, suite)? {
        return Ok(CaseBody::Test(test_case));
    }
    if let Some(is_memory_safe) = fields.read_optional("memory_safe", read_boolean)? {
        let other_keys: Vec<_> =
            keys::CASE_KEYS.iter().map(|(name, ..)| *name).filter(|name| !MEMORY_KEYS.contains(name)).collect();
        fields.forbid_keys(&other_keys, "cannot be combined with `memory_safe`, which runs the kata's other cases")?;
        return match is_memory_safe {
            true => Ok(CaseBody::MemorySafety),
            false => Err(fields.node.create_problem("a case with `memory_safe: false` checks nothing; remove it")),
        };
    }
    Arc::make_mut(&mut suite.build_settings).add_template_arguments(read_template_arguments(fields)?);
    if let Some(rule) = read_rule(fields, &suite.target)? {
        return Ok(CaseBody::Rule(Box::new(rule)));
    }
    if !suite.has_target() {
        return Err(fields
            .node
            .create_problem("this case needs the kata to have `function`, `class`, `defines` or `program: true`"));
    }
    if suite.target.is_program() {
        fields.forbid_keys(
            &FUNCTION_KEYS,
            "is not valid for programs; a program has stdin, argv, stdout and exit_code",
        )?;
    } else {
        fields.forbid_keys(&PROGRAM_KEYS, "needs `program: true`")?;
    }
    let files = fields.read_optional("files", |node| read_files(node, suite))?.unwrap_or_default();
    let comparison = read_comparison(fields, defaults.comparison)?;
    if let Some(generator) = fields.read_optional("generate", |node| read_generator(node, suite))? {
        let conflicting_keys = [
            "args",
            "stdin",
            "argv",
            "expected",
            "stdout",
            "stderr",
            "exit_code",
            "args_after",
            "output_files",
            "steps",
            "run",
        ];
        fields.forbid_keys(&conflicting_keys, "cannot be combined with `generate`")?;
        let scenario_count =
            fields.read_optional("count", |node| read_integer(node, 1, MAX_GENERATED_COUNT))?.unwrap_or(100) as usize;
        let seed = fields.read_optional("seed", |node| read_integer(node, -MAX_SEED, MAX_SEED))?.unwrap_or(0);
        let (expectations, reference_channels) = read_expectations(fields, suite, defaults, comparison, 0)?;
        let generated_case =
            GeneratedCase { generator, scenario_count, seed, files, expectations, reference_channels, comparison };
        return Ok(CaseBody::Generated(Box::new(generated_case)));
    }
    fields.forbid_keys(&["count", "seed"], "needs `generate`")?;
    if let Some(steps) = read_steps(fields, suite, comparison)? {
        return Ok(CaseBody::Explicit(Scenario { files, steps }));
    }
    let action = match &suite.target {
        Target::Program => {
            Action::Run(fields.read_optional("argv", |node| read_one_or_many(node, read_text))?.unwrap_or_default())
        }
        Target::Function(_) => Action::Call(read_arguments(fields, suite.params.as_deref())?),
        Target::Class(_) | Target::Definitions(_) => {
            fields.forbid_keys(&["args"], "needs `function`; this kata's cases have `steps` or `run`")?;
            return Err(fields.node.create_problem("this case has no `steps` or `run`"));
        }
    };
    let argument_count = if let Action::Call(arguments) = &action { arguments.len() } else { 0 };
    let (expectations, reference_channels) = read_expectations(fields, suite, defaults, comparison, argument_count)?;
    let step = Step {
        action,
        stdin: fields.read_optional("stdin", read_stdin)?,
        expectations,
        reference_channels,
        comparison,
    };
    Ok(CaseBody::Explicit(Scenario { files, steps: vec![step] }))
}

fn read_generator(node: &Node, suite: &Suite) -> Result<Generator, Problem> {
    match (&node.kind, &suite.params) {
        (NodeKind::Map(_), Some(params)) => read_parameter_constraints(node, params).map(Generator::Constraints),
        (NodeKind::Map(_), None) => {
            Err(node.create_problem("`generate` constraints need a `function` with `params` that declare the types"))
        }
        _ => read_source_file(node, &suite.path).map(Generator::File),
    }
}

/// The expectations of a call or a run. Where none checks its result, a checker or the reference does.
fn read_expectations(
    fields: &Fields,
    suite: &mut Suite,
    defaults: &Defaults,
    comparison: Comparison,
    argument_count: usize,
) -> Result<(Vec<Expectation>, Vec<Channel>), Problem> {
    let is_program = suite.target.is_program();
    let (mut expectations, file_channels) = read_output_files(fields, suite, comparison)?;
    let has_files = !expectations.is_empty() || !file_channels.is_empty();
    let other_expectations = if is_program {
        read_program_expectations(fields, comparison)?
    } else {
        read_call_expectations(fields, suite, defaults, comparison, argument_count)?
    };
    expectations.splice(..0, other_expectations);
    let has_result_expectation =
        has_files || expectations.iter().any(|expectation| !matches!(expectation, Expectation::ArgumentsUnchanged));
    let has_exit_expectation = expectations.iter().any(|expectation| {
        matches!(expectation, Expectation::AwaitsInput) || expectation.get_channel() == Some(Channel::ExitCode)
    });
    expectations
        .extend((is_program && has_result_expectation && !has_exit_expectation).then_some(Expectation::ExitCode(0)));
    let case_checker = fields.read_optional("checker", |node| read_source_file(node, &suite.path))?;
    if case_checker.is_some() {
        fields.forbid_keys(
            if is_program { &["stdout", "exit_code"] } else { &["expected", "raises", "error_message"] },
            "cannot be combined with `checker`",
        )?;
    }
    match (case_checker.or_else(|| defaults.checker.clone().filter(|_| !has_result_expectation)), &suite.reference) {
        (Some(checker), Some(_)) => {
            let index = suite
                .checkers
                .iter()
                .position(|known_checker| *known_checker == checker)
                .unwrap_or(suite.checkers.len());
            suite.checkers.extend((index == suite.checkers.len()).then_some(checker));
            expectations.push(Expectation::Checker(index));
            expectations.extend((is_program && !has_result_expectation).then_some(Expectation::ExitCode(0)));
            Ok((expectations, file_channels))
        }
        (Some(_), None) => Err(fields.node.create_problem(
            "a `checker` needs the kata to have a `reference`, which verifies that the checker accepts some result",
        )),
        (None, _) if has_result_expectation => Ok((expectations, file_channels)),
        (None, Some(_)) if is_program => {
            Ok((expectations, vec![Channel::Stdout, Channel::ExitCode, Channel::WrittenFiles]))
        }
        (None, Some(_)) => Ok((expectations, vec![Channel::Return])),
        (None, None) if fields.get_node("args_unchanged").is_some() && !expectations.is_empty() => {
            Ok((expectations, Vec::new()))
        }
        (None, None) => {
            let key = if is_program { "stdout" } else { "expected" };
            Err(fields
                .node
                .create_problem(format!("this case has no `{key}`, and the kata has no `reference` to supply it")))
        }
    }
}
