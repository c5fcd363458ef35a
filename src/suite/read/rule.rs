//! `forbid`, `require` and `allow`.

use super::settings::read_one_or_many;
use crate::model::{Construct, RuleSet, SourceRule, Target};
use crate::suite::keys::{self, Fields, KeySpec};
use crate::suite::node::Node;
use crate::suite::problem::Problem;

const EMPTY_RULE_MESSAGE: &str = "this rule names no `calls`, `imports` or `constructs`";
const RULE_KEYS: [&str; 8] = ["name", "points", "hidden", "required", "hint", "forbid", "require", "allow"];

pub fn read_rule(fields: &Fields, target: &Target) -> Result<Option<SourceRule>, Problem> {
    let forbidden_set = fields.read_optional("forbid", |node| {
        let rule_set = read_rule_set(&read_rule_fields(node, keys::RULE_SET_KEYS)?)?;
        if rule_set.is_empty() { Err(node.create_problem(EMPTY_RULE_MESSAGE)) } else { Ok(rule_set) }
    })?;
    let required_rule = fields.read_optional("require", |node| read_requirements(node, target))?;
    let mut rule = SourceRule { forbid: forbidden_set.unwrap_or_default(), ..required_rule.unwrap_or_default() };
    rule.allowed_imports = fields.read_optional("allow", |node| {
        let imports = read_rule_fields(node, keys::ALLOW_KEYS)?.read_optional("imports", read_names)?;
        imports.ok_or_else(|| node.create_problem("`allow` needs `imports`; write `imports: []` to allow none"))
    })?;
    if rule == SourceRule::default() {
        return Ok(None);
    }
    let conflicting_keys: Vec<_> =
        keys::CASE_KEYS.iter().map(|(name, ..)| *name).filter(|name| !RULE_KEYS.contains(name)).collect();
    fields.forbid_keys(
        &conflicting_keys,
        "cannot be combined with `forbid`, `require` or `allow`; a rule must be a separate case",
    )?;
    Ok(Some(rule))
}

fn read_rule_fields<'a>(node: &'a Node, keys: &'static [KeySpec]) -> Result<Fields<'a>, Problem> {
    if matches!(node.get_text(), Ok("true" | "false")) {
        return Err(node.create_problem(
            "a rule takes `calls`, `imports` or `constructs`; for a case that must pass, write `required: true`",
        ));
    }
    Fields::from_node(node, keys)
}

fn read_requirements(node: &Node, target: &Target) -> Result<SourceRule, Problem> {
    let fields = read_rule_fields(node, keys::REQUIRE_KEYS)?;
    if !matches!(target, Target::Class(_) | Target::Definitions(_)) {
        fields.forbid_keys(&["extends"], "needs `class` or `defines`")?;
    }
    let rule = SourceRule {
        require: read_rule_set(&fields)?,
        required_bases: fields.read_optional("extends", read_names)?.unwrap_or_default(),
        required_package: fields.read_optional("package", |node| Ok(node.get_text()?.trim().to_owned()))?,
        ..SourceRule::default()
    };
    if rule.has_requirement() { Ok(rule) } else { Err(node.create_problem(EMPTY_RULE_MESSAGE)) }
}

fn read_rule_set(fields: &Fields) -> Result<RuleSet, Problem> {
    let constructs = fields.read_optional("constructs", |node| read_one_or_many(node, read_construct))?;
    Ok(RuleSet {
        calls: fields.read_optional("calls", read_names)?.unwrap_or_default(),
        imports: fields.read_optional("imports", read_names)?.unwrap_or_default(),
        constructs: constructs.unwrap_or_default(),
    })
}

fn read_names(node: &Node) -> Result<Vec<String>, Problem> {
    read_one_or_many(node, |node| Ok(node.get_text()?.trim().trim_end_matches("()").trim_start_matches('.').to_owned()))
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
