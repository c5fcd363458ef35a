//! `forbid` and `require`.

use super::settings::read_one_or_many;
use crate::model::{Construct, RuleSet, SourceRule};
use crate::suite::keys::{self, Fields};
use crate::suite::node::Node;
use crate::suite::problem::Problem;

const RULE_KEYS: [&str; 7] = ["name", "points", "hidden", "required", "hint", "forbid", "require"];

pub fn read_rule(fields: &Fields) -> Result<Option<SourceRule>, Problem> {
    let (forbidden_set, required_set) =
        (fields.read_optional("forbid", read_rule_set)?, fields.read_optional("require", read_rule_set)?);
    if forbidden_set.is_none() && required_set.is_none() {
        return Ok(None);
    }
    let conflicting_keys: Vec<_> =
        keys::CASE_KEYS.iter().map(|(name, ..)| *name).filter(|name| !RULE_KEYS.contains(name)).collect();
    fields.forbid_keys(
        &conflicting_keys,
        "cannot be combined with `forbid` or `require`; a rule must be a separate case",
    )?;
    Ok(Some(SourceRule { forbid: forbidden_set.unwrap_or_default(), require: required_set.unwrap_or_default() }))
}

fn read_rule_set(node: &Node) -> Result<RuleSet, Problem> {
    if matches!(node.get_text(), Ok("true" | "false")) {
        return Err(node.create_problem(
            "a rule takes `calls`, `imports` or `constructs`; for a case that must pass, write `required: true`",
        ));
    }
    let fields = Fields::from_node(node, keys::RULE_SET_KEYS)?;
    let read_name = |node: &Node| Ok(node.get_text()?.trim().trim_end_matches("()").trim_start_matches('.').to_owned());
    let read_names =
        |key| fields.read_optional(key, |node| read_one_or_many(node, read_name)).map(Option::unwrap_or_default);
    let constructs =
        fields.read_optional("constructs", |node| read_one_or_many(node, read_construct))?.unwrap_or_default();
    let rule_set = RuleSet { calls: read_names("calls")?, imports: read_names("imports")?, constructs };
    if rule_set.is_empty() {
        return Err(node.create_problem("this rule names no `calls`, `imports` or `constructs`"));
    }
    Ok(rule_set)
}

fn read_construct(node: &Node) -> Result<Construct, Problem> {
    let text = node.get_text()?;
    Construct::from_name(text).ok_or_else(|| {
        node.create_problem(format!(
            "unknown construct `{text}`; the constructs are {}",
            Construct::ALL.map(Construct::get_name).join(", ")
        ))
    })
}
