//! The keys that say how cases count: a kata's `points`, `bonus` and `manual`.

use super::settings::{read_boolean, read_non_negative_number};
use crate::results::Points;
use crate::suite::definition::{Case, Suite};
use crate::suite::keys::{CASE_KEYS, Fields};
use crate::suite::node::{Node, NodeKind};
use crate::suite::problem::Problem;
use crate::text::normalize_name;

const MANUAL_CASE_KEYS: [&str; 5] = ["manual", "name", "points", "bonus", "hidden"];

/// Whether the case with these `fields` is manual.
pub fn read_manual_flag(fields: &Fields) -> Result<bool, Problem> {
    if fields.read_optional("manual", read_boolean)? != Some(true) {
        return Ok(false);
    }
    let other_keys: Vec<_> =
        CASE_KEYS.iter().map(|(name, ..)| *name).filter(|name| !MANUAL_CASE_KEYS.contains(name)).collect();
    fields.forbid_keys(&other_keys, "cannot be combined with `manual: true`").map(|()| true)
}

/// A case that is invalid in another way counts as manual if it says so, so that its own problem is reported.
pub fn has_only_manual_cases(kata_fields: &Fields) -> bool {
    let is_manual =
        |node| Fields::from_node(node, CASE_KEYS).is_ok_and(|fields| read_manual_flag(&fields) != Ok(false));
    matches!(kata_fields.get_node("cases").map(|node| &node.kind), Some(NodeKind::List(nodes)) if !nodes.is_empty() && nodes.iter().all(is_manual))
}

/// Scores find their manual case by its name, in any letter case or spacing.
pub fn validate_manual_name(case: Case, node: &Node, suite: &Suite) -> Result<Case, Problem> {
    let mut manual_cases = suite.cases.iter().take_while(|_| case.is_manual).filter(|other_case| other_case.is_manual);
    match manual_cases.find(|other_case| normalize_name(&other_case.name) == normalize_name(&case.name)) {
        Some(other_case) => Err(node.create_problem(format!("another manual case has the name `{}`", other_case.name))),
        None => Ok(case),
    }
}

/// Applies the kata's `bonus` and `points`. With test files, the points wait until the tests are listed.
pub fn apply_kata_points(suite: &mut Suite, kata_fields: &Fields) -> Result<(), Problem> {
    let cases = &mut suite.cases;
    if let Some(node) = kata_fields.get_node("points").filter(|node| !node.is_null()) {
        let target_total = read_non_negative_number(node)?;
        if cases.iter().any(|case| case.as_test().is_some()) {
            suite.pending_points = Some(target_total);
        } else if !scale_points(cases, target_total) {
            return Err(node.create_problem("`points` cannot be distributed: every case has `points: 0`"));
        }
    }
    if kata_fields.read_optional("bonus", read_boolean)? == Some(true) {
        cases.iter_mut().for_each(|case| case.is_bonus = true);
    }
    Ok(())
}

/// Scales `cases` so that those that are no bonus sum to `target_total`, and returns whether they do.
pub fn scale_points(cases: &mut [Case], target_total: f64) -> bool {
    let has_only_bonuses = cases.iter().all(|case| case.is_bonus);
    let unscaled_total =
        cases.iter().filter(|case| has_only_bonuses || !case.is_bonus).map(|case| case.points.0).sum::<f64>();
    if unscaled_total > 0.0 {
        cases.iter_mut().for_each(|case| case.points = Points(case.points.0 * target_total / unscaled_total));
    }
    unscaled_total > 0.0 || target_total == 0.0
}

/// Moves the manual cases out of those that are run.
pub fn separate_manual_cases(suite: &mut Suite) {
    let indices: Vec<_> = (0..suite.cases.len()).filter(|index| suite.cases[*index].is_manual).collect();
    suite.manual_cases = indices.into_iter().zip(suite.cases.extract_if(.., |case| case.is_manual)).collect();
}
