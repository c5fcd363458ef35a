//! Hashing a failure, so that equal mistakes can be recognised across students and languages.

use sha2::{Digest, Sha256};

use super::evaluation::Fingerprint;
use super::judge::FailedStep;
use crate::compare::{ActualResult, Comparator, ExpectedResult, Mismatch, canonicalize_value, parse_line, split_lines};
use crate::model::{CallResult, Comparison, Type, Value};
use crate::protocol;

#[derive(Debug, Default, Clone)]
pub struct FingerprintHasher(Sha256);

impl FingerprintHasher {
    pub fn add_numbers(&mut self, numbers: &[usize]) {
        numbers.iter().for_each(|number| self.0.update((*number as u64).to_le_bytes()));
    }

    pub fn add_text(&mut self, text: &str) {
        self.0.update(text);
    }

    pub fn add_fingerprint(&mut self, fingerprint: Fingerprint) {
        self.0.update(fingerprint);
    }

    pub fn add_failure(&mut self, failed_step: &FailedStep, return_type: &Type, comparison: Comparison) {
        self.add_numbers(&[failed_step.get_verdict() as usize, failed_step.has_printed_result.into()]);
        for mismatch in &failed_step.mismatches {
            self.0.update(protocol::encode(&canonicalize_value(
                &extract_actual_value(mismatch, return_type, comparison),
                comparison.order,
            )));
        }
    }

    pub fn finish(self) -> Fingerprint {
        self.0.finalize()[..size_of::<Fingerprint>()].try_into().unwrap_or_default()
    }
}

/// Equal for one solution's failures that have one evident cause, such as an error on one line. `None` for a wrong
/// value of the right kind, whose cause is unknown.
pub fn hash_cause(failed_step: &FailedStep, comparison: Comparison) -> Option<Fingerprint> {
    let cause = match failed_step.mismatches.first()? {
        Mismatch::Result { actual: ActualResult::Other(result), .. } => match result.get_exception() {
            Some(exception) => format!("{:?}", (exception.classes.first(), exception.stack_frames.first())),
            None => format!("{result:?}"),
        },
        _ if failed_step.lacks_result() => "no result".to_owned(),
        Mismatch::Result { expected: ExpectedResult::Value(expected), actual: ActualResult::Value(actual) }
            if (*expected != Value::Null && expected.describe_kind() != actual.describe_kind())
                || (Comparator { comparison, has_strict_containers: false }).matches(expected, actual) =>
        {
            actual.describe_kind().to_owned()
        }
        Mismatch::Text { actual, .. } if actual.is_empty() => "no text".to_owned(),
        Mismatch::FileNotFound { .. } => "no file".to_owned(),
        _ => return None,
    };
    let mut hasher = FingerprintHasher::default();
    hasher.add_text(&cause);
    Some(hasher.finish())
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
        // A message names the student's own variables, so it counts only where errors have no classes.
        Mismatch::Result { actual: ActualResult::Other(result), .. }
            if let Some(exception) = result.get_exception() =>
        {
            exception.classes.first().unwrap_or(&exception.message).as_str().into()
        }
        Mismatch::Result { actual: ActualResult::Other(CallResult::MemberNotFound(member)), .. } => {
            member.name[..].into()
        }
        Mismatch::Result { actual: ActualResult::Other(CallResult::SignatureMismatch(reason)), .. } => {
            reason[..].into()
        }
        Mismatch::ExitCode { actual, .. } => Value::Int((*actual).into()),
        Mismatch::Bytes { offset, actual, .. } => Value::Str(format!("{offset} {actual:?}")),
        Mismatch::Result { .. } | Mismatch::FileNotFound { .. } | Mismatch::FinalPause => Value::Null,
    }
}
