//! Hashing a failure, so that equal mistakes can be recognised across students and languages.

use sha2::{Digest, Sha256};

use super::evaluation::Fingerprint;
use super::judge::FailedStep;
use crate::compare::{ActualResult, Comparator, Mismatch, canonicalize_value, parse_line, split_lines};
use crate::model::{CallResult, Comparison, Type, Value};
use crate::protocol;

#[derive(Debug, Default, Clone)]
pub struct FingerprintHasher(Sha256);

impl FingerprintHasher {
    pub fn add_numbers(&mut self, numbers: &[usize]) {
        numbers.iter().for_each(|number| self.0.update((*number as u64).to_le_bytes()));
    }

    pub fn add_fingerprint(&mut self, fingerprint: Fingerprint) {
        self.0.update(fingerprint);
    }

    pub fn add_failure(&mut self, failed_step: &FailedStep, return_type: &Type, comparison: Comparison) {
        self.add_numbers(&[failed_step.get_verdict() as usize]);
        for mismatch in &failed_step.mismatches {
            self.0.update(protocol::encode(&canonicalize_value(
                &extract_actual_value(mismatch, return_type, comparison),
                comparison.is_unordered,
            )));
        }
    }

    pub fn finish(self) -> Fingerprint {
        self.0.finalize()[..size_of::<Fingerprint>()].try_into().unwrap_or_default()
    }
}

fn extract_actual_value(mismatch: &Mismatch, return_type: &Type, comparison: Comparison) -> Value {
    match mismatch {
        Mismatch::Result { actual: ActualResult::Value(value), .. } => {
            return_type.coerce_value(value.clone()).unwrap_or_else(|_| value.clone())
        }
        Mismatch::Argument { actual: value, .. } | Mismatch::Result { actual: ActualResult::Truncated(value), .. } => {
            value.clone()
        }
        Mismatch::Text { actual: text, .. } | Mismatch::Result { actual: ActualResult::Output(text), .. } => {
            Value::list(
                split_lines(text).map(|line| parse_line(line, Comparator { comparison, has_strict_containers: false })),
            )
        }
        // Unrelated errors on the same cases are not one mistake.
        Mismatch::Result { actual: ActualResult::Other(result), .. }
            if let Some(exception) = result.get_exception() =>
        {
            Value::Str(exception.to_string())
        }
        Mismatch::Result { actual: ActualResult::Other(CallResult::MemberNotFound(member)), .. } => {
            member.name[..].into()
        }
        Mismatch::Result { actual: ActualResult::Other(CallResult::SignatureMismatch(reason)), .. } => {
            reason[..].into()
        }
        Mismatch::ExitCode { actual, .. } => Value::Int((*actual).into()),
        Mismatch::Result { .. } | Mismatch::FileNotFound { .. } => Value::Null,
    }
}
