//! A call's arguments, before and after it.

use crate::model::{Expectation, Type, Value};
use crate::suite::keys::Fields;
use crate::suite::node::{Node, NodeKind};
use crate::suite::problem::Problem;
use crate::suite::values::{read_items, read_value};
use crate::text::{format_count, suggest_name};

type Params<'a> = Option<&'a [(String, Type)]>;

pub fn read_arguments(fields: &Fields, params: Params) -> Result<Vec<Value>, Problem> {
    let Some(node) = fields.get_node("args") else {
        let has_params = params.is_some_and(|params| !params.is_empty());
        return if has_params {
            Err(fields.node.create_problem("this case has no `args`; write `args: []` to pass none"))
        } else {
            Ok(Vec::new())
        };
    };
    let arguments = read_indexed_values(node, params)?;
    match arguments.iter().enumerate().find(|(index, argument)| *index != argument.0).zip(params) {
        Some(((index, _), params)) => {
            Err(node
                .create_problem(format!("`{}` is missing; only the last arguments may be omitted", params[index].0)))
        }
        None => Ok(arguments.into_iter().map(|(_, value)| value).collect()),
    }
}

/// Reads `args_after`. Without `params`, its names are those of the case's `args`.
pub fn read_arguments_after(
    node: &Node,
    fields: &Fields,
    params: Params,
    argument_count: usize,
) -> Result<Vec<Expectation>, Problem> {
    let named_arguments =
        fields.get_node("args").and_then(|arguments| arguments.list_entries().ok()).unwrap_or_default();
    let implied_params = named_arguments.iter().map(|(name, _)| Ok((name.get_text()?.to_owned(), Type::Any)));
    let implied_params = implied_params.collect::<Result<Vec<_>, Problem>>()?;
    let params = params.or(Some(&implied_params[..]).filter(|params| !params.is_empty()));
    if params.is_none() && matches!(node.kind, NodeKind::Map(_)) {
        return Err(node.create_problem("names in `args_after` need `params`; otherwise write a list of the arguments"));
    }
    let values = read_indexed_values(node, params)?;
    match values.last() {
        None => Err(node.create_problem("`args_after` is empty; an empty list as the only argument is [[]]")),
        Some((index, _)) if *index >= argument_count => Err(node.create_problem(format!(
            "`args_after` names argument {}, but the case passes {}; a list that is one argument needs its own brackets: [[1, 2]]",
            index + 1,
            format_count(argument_count, "argument")
        ))),
        Some(_) => Ok(values.into_iter().map(|(index, value)| Expectation::Argument { index, value }).collect()),
    }
}

/// A list, or a mapping by parameter name, as values sorted by their parameter's index.
fn read_indexed_values(node: &Node, params: Params) -> Result<Vec<(usize, Value)>, Problem> {
    match (&node.kind, params) {
        (NodeKind::List(nodes), _) => {
            let values = read_items(nodes, |index| {
                params.and_then(|params| params.get(index)).map_or(&Type::Any, |(_, ty)| ty)
            })?;
            match params.filter(|params| params.len() < values.len()) {
                Some(params) => Err(node.create_problem(format!(
                    "{} for {}; a list that is one argument needs its own brackets: [[1, 2]]",
                    format_count(values.len(), "argument"),
                    format_count(params.len(), "parameter")
                ))),
                None => Ok(values.into_iter().enumerate().collect()),
            }
        }
        (NodeKind::Map(_), None) => node
            .list_entries()?
            .into_iter()
            .enumerate()
            .map(|(index, (_, item))| Ok((index, read_value(item, &Type::Any)?)))
            .collect(),
        (NodeKind::Map(_), Some(params)) => {
            let mut values = Vec::new();
            for (key, item) in node.list_entries()? {
                let name = key.get_text()?;
                let index = params.iter().position(|(param, _)| param == name).ok_or_else(|| {
                    let suggestion = suggest_name(name, params.iter().map(|(param, _)| param.as_str()));
                    key.create_problem(format!("`{name}` is not in `params`{suggestion}"))
                })?;
                values.push((index, read_value(item, &params[index].1)?));
            }
            values.sort_by_key(|(index, _)| *index);
            Ok(values)
        }
        _ => {
            read_value(node, &Type::Any)?;
            Err(node.create_problem(format!(
                "expected a list of the arguments, but found {}; one argument also needs brackets: [5]",
                node.describe_value()
            )))
        }
    }
}
