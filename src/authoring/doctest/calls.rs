//! Examples that only call a function with literals, as cases for any language.

use super::examples::Example;
use super::module::Module;
use super::steps::{build_output_matcher, has_output_pattern, read_exception};
use crate::authoring::yaml_writer::{Mapping, ValueRole, Yaml, add_expected_value, to_serializable};
use crate::model::{Container, Expression, Statement, Type, Value};
use crate::source::{Definition, DefinitionKind, Node};
use crate::suite::parse_statement;

/// The arguments, if `example` only calls `function` with literals.
pub fn read_call_arguments(example: &Example, function: &Definition) -> Option<Vec<Value>> {
    let Ok(Statement { assignee: None, value: Expression::Call { callee, arguments } }) =
        parse_statement(&example.code)
    else {
        return None;
    };
    let get_literal = |argument| if let Expression::Literal(value) = argument { Some(value) } else { None };
    let is_target = function.kind == DefinitionKind::Function && *callee == Expression::Variable(function.name.clone());
    is_target.then(|| arguments.into_iter().map(get_literal).collect())?
}

/// The header and the cases of a function kata. `None` unless each example is a call, its output is known to be
/// either the result or printed text, and the results have one type.
pub fn convert_calls(module: &Module, function: &Definition, examples: &[Example]) -> Option<(Mapping, Vec<Mapping>)> {
    let argument_lists = examples.iter().map(|example| read_call_arguments(example, function));
    let argument_lists = argument_lists.collect::<Option<Vec<_>>>()?;
    let is_output_printed = match (module.may_print(function), module.may_return_value(function)) {
        (true, true) => return None,
        (false, false) if may_be_stub_of_procedure(module, function) => return None,
        (may_print, _) => may_print,
    };
    let read_result = |example: &Example| match is_output_printed || example.output.is_empty() {
        true => Some(Value::Null),
        false => read_literal(&example.output).filter(|_| !has_output_pattern(example)),
    };
    let returning_examples = examples.iter().filter(|example| read_exception(example).is_none());
    let results = returning_examples.map(read_result).collect::<Option<Vec<_>>>()?;
    let return_type = infer_type(&results.iter().collect::<Vec<_>>())?;
    let build_case = |(example, arguments): (&Example, &Vec<Value>)| {
        let arguments = to_serializable(&Value::list(arguments.clone()), &Type::Any, ValueRole::Input)?;
        let case = Mapping::default().with_text("name", &example.code).with_value("args", arguments);
        if let Some(exception) = read_exception(example) {
            return Some(case.with_entries(exception));
        }
        let stdout = if is_output_printed { build_output_matcher(example) } else { Yaml::Text(String::new()) };
        Some(add_expected_value(case, &read_result(example)?, &return_type, false)?.with_entry("stdout", stdout))
    };
    let cases = examples.iter().zip(&argument_lists).map(build_case).collect::<Option<_>>()?;
    let parameters = list_parameters(module.get_node(function))
        .filter(|names| argument_lists.iter().all(|arguments| arguments.len() <= names.len()));
    let header = Mapping::default()
        .with_text("function", &function.name)
        .with_optional("params", parameters.map(|names| Yaml::Value(Value::list(names))))
        .with_optional("returns", (return_type != Type::Any).then(|| Yaml::Text(return_type.to_string())));
    Some((header, cases))
}

/// Whether a function without a body gives any sign that its solution prints. Steps accept either kind of solution.
fn may_be_stub_of_procedure(module: &Module, function: &Definition) -> bool {
    let node = module.get_node(function);
    node.get_field_text("return_type") == Some("None") || node.text().to_lowercase().contains("print")
}

/// The value of which `output` is the `repr`.
fn read_literal(output: &str) -> Option<Value> {
    // The step parser accepts these, but the interpreter never displays them.
    let is_non_repr_literal = matches!(output.trim(), "None" | "null" | "true" | "false");
    match parse_statement(output) {
        Ok(Statement { assignee: None, value: Expression::Literal(value) }) if !is_non_repr_literal => Some(value),
        _ => None,
    }
}

/// The names of the parameters, if all are plain and positional.
fn list_parameters(function: Node) -> Option<Vec<Value>> {
    let parameters = function.get_field("parameters")?.named_children();
    let get_name = |parameter: Node| {
        let name = parameter.tokens().next().filter(|token| token.kind() == "identifier")?;
        Some(Value::from(name.text()))
    };
    parameters.filter(|parameter| parameter.kind() != "comment").map(get_name).collect()
}

/// The one type of all `values` at every level, or `None` if they disagree, as `1` and `1.0` do.
fn infer_type(values: &[&Value]) -> Option<Type> {
    let (nulls, values): (Vec<&Value>, Vec<&Value>) = values.iter().partition(|value| ***value == Value::Null);
    let Some(first_value) = values.first() else { return Some(Type::Any) };
    let get_kind = |value: &Value| match value {
        Value::Seq(container, _) => Some(Type::Sequence(*container, Type::Any.into())),
        Value::Map(_) => Some(Type::Dict(Type::Any.into(), Type::Any.into())),
        scalar => Some(Type::infer_from_values(&[scalar])).filter(|ty| *ty != Type::Any),
    };
    let kind =
        get_kind(first_value).filter(|kind| values.iter().all(|value| get_kind(value).as_ref() == Some(kind)))?;
    let rows: Vec<_> = values.iter().filter_map(|value| value.as_items()).collect();
    let ty = match kind {
        Type::Sequence(Container::Tuple, _) if rows.iter().all(|row| row.len() == rows[0].len() && !row.is_empty()) => {
            let infer_column = |index: usize| infer_type(&rows.iter().map(|row| &row[index]).collect::<Vec<_>>());
            Type::Tuple((0..rows[0].len()).map(infer_column).collect::<Option<_>>()?)
        }
        Type::Sequence(container, _) => {
            Type::Sequence(container, infer_type(&rows.into_iter().flatten().collect::<Vec<_>>())?.into())
        }
        Type::Dict(..) => {
            let entries = values.iter().flat_map(|value| if let Value::Map(map) = value { &map[..] } else { &[] });
            let (keys, items): (Vec<_>, Vec<_>) = entries.map(|(key, item)| (key, item)).unzip();
            Type::Dict(infer_type(&keys)?.into(), infer_type(&items)?.into())
        }
        scalar_type => scalar_type,
    };
    Some(if nulls.is_empty() { ty } else { Type::Optional(ty.into()) })
}
