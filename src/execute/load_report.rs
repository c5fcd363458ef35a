//! What went wrong while a solution loaded, and which failures that explains.

use super::source::Source;
use crate::model::{CallResult, EnvironmentFault, Intent, TerminationReason};

const MAX_NOTES: usize = 20;

/// The diagnostics of the first load, before any input was sent.
#[derive(Debug, Default)]
pub struct LoadReport {
    pub notes: Vec<String>,
    /// The note on the first top-level statement that was skipped.
    pub first_skipped_statement: Option<String>,
    /// The limit of time or memory for which a top-level statement was skipped.
    pub exceeded_limit: Option<TerminationReason>,
    /// The fault during a top-level statement that then failed. It can explain any failure.
    pub statement_fault: Option<EnvironmentFault>,
    /// A package that is not installed, whose stub a statement used without failing. It can explain a defect.
    pub package_fault: Option<EnvironmentFault>,
}

impl LoadReport {
    pub(super) fn add_note(&mut self, note: String) {
        match self.notes.len() {
            ..MAX_NOTES if !self.notes.contains(&note) => self.notes.push(note),
            MAX_NOTES => self.notes.push("more statements were skipped".to_owned()),
            _ => {}
        }
    }

    /// Records the fault, if any, of code that ran to its end. A refusal that it survived affects no case.
    pub(super) fn record_survived_fault(&mut self, fault: Option<Box<EnvironmentFault>>) {
        if let Some(fault @ EnvironmentFault::PackageNotFound { .. }) = fault.map(|fault| *fault) {
            self.package_fault.get_or_insert(fault);
        }
    }

    pub(super) fn record_statement_fault(&mut self, fault: Option<Box<EnvironmentFault>>) {
        self.statement_fault = self.statement_fault.take().or(fault.map(|fault| *fault));
    }

    /// Why a name that the source defines has no value, if a limit is the cause.
    pub fn describe_exceeded_limit(&self) -> Option<TerminationReason> {
        self.exceeded_limit.clone().map(|limit| TerminationReason::SkippedStatement(Box::new(limit)))
    }

    pub fn get_review_note(&self) -> Option<String> {
        let limit = self.exceeded_limit.as_ref()?;
        Some(format!("a top-level statement {limit} and was skipped, which may be why a case fails"))
    }

    /// Replaces the use of an undefined name by the limit that left it undefined.
    pub(super) fn explain_result(&self, result: CallResult, source: &Source) -> CallResult {
        let Some(reason) = self.describe_exceeded_limit() else { return result };
        let is_explained = match &result {
            CallResult::MemberNotFound(member) => member.owner.is_empty() && source.has_definition(&member.name),
            CallResult::Raised(exception) if !exception.is_explicit && exception.exit_status.is_none() => {
                let runtime = &source.language.get_spec().runtime;
                runtime.classify_exception(exception) == Intent::UnintendedClass || runtime.is_member_error(exception)
            }
            _ => false,
        };
        if is_explained { CallResult::Terminated(reason) } else { result }
    }
}
