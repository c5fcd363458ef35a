//! A case that is a source rule.

use super::evaluation::UngradedReason;
use super::event::{CaseEvent, CaseFailure};
use crate::execute::Source;
use crate::model::SourceRule;
use crate::render::{Message, render_violations};
use crate::results::Verdict;
use crate::source::{RuleError, check_rule};

/// `None` if `source` meets `rule`.
pub fn evaluate_rule(source: &Source, rule: &SourceRule) -> Option<CaseEvent> {
    let (verdict, message) =
        match check_rule(&source.sources, &source.main, &source.target.list_names(), rule, &source.build_settings) {
            Ok(violations) if let Some(message) = render_violations(&violations, source) => {
                (Verdict::RuleViolation, message)
            }
            Ok(_) if source.is_stub() => (Verdict::RuleViolation, Message::from_prose("a stub satisfies no rule")),
            Ok(_) => return None,
            Err(error @ RuleError::SymbolNotFound { .. }) => {
                (Verdict::Missing, Message::from_prose(&error.to_string()))
            }
            Err(error) => return Some(CaseEvent::Ungraded(UngradedReason::Internal(error.to_string()))),
        };
    Some(CaseEvent::Failed(CaseFailure { verdict, message, identity: None }))
}
