//! A case that is a source rule.

use super::evaluation::UngradedReason;
use super::event::{CaseEvent, CaseFailure};
use crate::execute::Source;
use crate::model::SourceRule;
use crate::render::{Message, render_violations};
use crate::results::Verdict;
use crate::source::{RuleError, check_rule};
use crate::suite::{Case, CaseBody};

/// `None` if `source` meets `rule`.
pub fn evaluate_rule(source: &Source, rule: &SourceRule) -> Option<CaseEvent> {
    let (verdict, message) = match check_rule(&source.sources, &source.main, &source.target.list_names(), rule) {
        Ok(violations) if let Some(message) = render_violations(&violations, source) => {
            (Verdict::RuleViolation, message)
        }
        Ok(_) if source.is_stub() => (Verdict::RuleViolation, Message::from_prose("a stub satisfies no rule")),
        Ok(_) => return None,
        Err(error @ RuleError::SymbolNotFound { .. }) => (Verdict::Missing, Message::from_prose(&error.to_string())),
        Err(error) => return Some(CaseEvent::Ungraded(UngradedReason::Internal(error.to_string()))),
    };
    Some(CaseEvent::Failed(CaseFailure { verdict, message, identity: None }))
}

/// Whether `case` gives points for only the absence of something.
pub fn is_scored_prohibition(case: &Case) -> bool {
    case.points.0 > 0.0 && matches!(&case.body, CaseBody::Rule(rule) if rule.require.is_empty())
}

pub fn build_vacuous_rule_failure() -> CaseEvent {
    let message = Message::from_prose("this rule earns its points only if the solution passes another case");
    CaseEvent::Failed(CaseFailure { verdict: Verdict::RuleViolation, message, identity: None })
}
