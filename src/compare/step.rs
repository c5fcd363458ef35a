//! Checking one step's observation against all its expectations.

use super::containers::find_container_mismatch;
use super::exception::matches_exception;
use super::mismatch::{ActualResult, ExpectedResult, Mismatch, TextMismatch, TextOrigin};
use super::prompts::find_output_mismatch;
use super::text::{find_text_mismatch, truncate_text};
use super::values::Comparator;
use crate::model::{
    CallResult, Comparison, Container, Effects, Exception, Expectation, Intent, ItemOrder, Observation, PromptPolicy,
    TerminationReason, TextMatcher, Type, Value,
};
use crate::protocol::{self, DecodeError};
use crate::text::decode_file_text;

/// A correct result is at most this many times the size of the expected one, as 1e308 is when written as an integer.
const MAX_SIZE_RATIO: usize = 32;
/// A result up to this size is compared and shown in full.
const MAX_UNTRUNCATED_BYTES: usize = 64 << 10;
/// More than a message shows of a truncated result.
const PREFIX_BYTES: usize = 4096;

/// A step's expectations, including those derived from the reference.
#[derive(Debug, Default)]
pub struct ExpectedStep {
    /// The return value is kept encoded: byte equality decides most comparisons, and the bytes take little memory.
    encoded_return: Option<Box<[u8]>>,
    expectations: Vec<Expectation>,
    pub comparison: Comparison,
}

pub struct StepContext<'a> {
    pub language: &'static str,
    pub has_strict_containers: bool,
    pub prompt_policy: PromptPolicy,
    /// The declared type of the step's result.
    pub return_type: &'a Type,
    pub classify_exception: &'a dyn Fn(&Exception) -> Intent,
    /// The call's arguments, as they were sent.
    pub get_arguments: &'a dyn Fn() -> Vec<Value>,
}

#[derive(Debug)]
pub enum StepVerdict {
    Pass,
    /// The step passes if this checker accepts the result.
    NeedsChecker {
        checker_index: usize,
        result: Value,
    },
    Fail(Vec<Mismatch>),
}

impl ExpectedStep {
    pub fn new(expectations: impl IntoIterator<Item = Expectation>, comparison: Comparison) -> Self {
        let mut step = Self { comparison, ..Self::default() };
        expectations.into_iter().for_each(|expectation| step.add_expectation(expectation));
        step
    }

    pub fn add_expectation(&mut self, expectation: Expectation) {
        match expectation {
            Expectation::Return(value) => self.encoded_return = Some(protocol::encode(&value).into()),
            other_expectation => {
                self.expectations.reserve_exact(1);
                self.expectations.push(other_expectation);
            }
        }
    }

    pub fn get_checker_index(&self) -> Option<usize> {
        self.expectations
            .iter()
            .find_map(|expectation| if let Expectation::Checker(index) = expectation { Some(*index) } else { None })
    }

    pub fn list_expectations(&self) -> Vec<Expectation> {
        let value = self.encoded_return.as_ref().and_then(|bytes| protocol::decode(bytes).ok());
        value.map(Expectation::Return).into_iter().chain(self.expectations.iter().cloned()).collect()
    }

    /// Whether a prompt could satisfy the expected output.
    pub fn searches_stdout(&self) -> bool {
        self.expectations
            .iter()
            .any(|expectation| matches!(expectation, Expectation::Stdout(matcher) if matcher.is_search()))
    }

    pub fn expects_null(&self) -> bool {
        self.encoded_return.as_deref() == Some(&protocol::encode(&Value::Null))
    }

    pub fn ignore_return(&mut self) {
        self.encoded_return = None;
    }

    /// The fast path, for a step that has nothing but a return value to match.
    pub fn is_exact_match(&self, observation: &Observation) -> bool {
        let CallResult::Returned(bytes) = &observation.result else { return false };
        self.expectations.is_empty() && self.encoded_return.as_ref().is_none_or(|expected| **expected == **bytes)
    }

    fn get_expected_result(&self) -> ExpectedResult {
        let value = self.encoded_return.as_ref().and_then(|bytes| protocol::decode(bytes).ok());
        let mut other_results = self.expectations.iter().filter_map(|expectation| match expectation {
            Expectation::Exception(exception) => Some(ExpectedResult::Exception(exception.clone())),
            Expectation::Checker(_) => Some(ExpectedResult::CheckerAcceptance(None)),
            Expectation::AwaitsInput => Some(ExpectedResult::AwaitingInput),
            _ => None,
        });
        value.map(ExpectedResult::Value).or_else(|| other_results.next()).unwrap_or(ExpectedResult::Completion)
    }
}

pub fn evaluate_step(step: &ExpectedStep, observation: &Observation, context: &StepContext) -> StepVerdict {
    let comparator = Comparator { comparison: step.comparison, has_strict_containers: context.has_strict_containers };
    let expected = step.get_expected_result();
    let build_mismatch =
        |expected| Mismatch::Result { expected, actual: ActualResult::Other(observation.result.clone()) };
    let no_effects = Effects::default();
    let effects = observation.effects.as_deref().unwrap_or(&no_effects);
    let (mut mismatches, mut result_to_check) = (Vec::new(), None);
    match (&observation.result, &expected) {
        (CallResult::Raised(actual), ExpectedResult::Exception(exception))
            if matches_exception(exception, context.language, actual, (context.classify_exception)(actual)) => {}
        (CallResult::AwaitingInput, ExpectedResult::AwaitingInput)
        | (CallResult::Returned(_), ExpectedResult::Completion) => {}
        (CallResult::Returned(bytes), _) => {
            match evaluate_return(step, &expected, bytes, comparator, context.return_type) {
                Ok(value) => result_to_check = Some(value),
                Err(actual) => mismatches.push(Mismatch::Result { expected, actual }),
            }
        }
        (CallResult::Exited { .. }, ExpectedResult::CheckerAcceptance(_)) => {
            let output = effects.stdout.remove_prompts(|_, _| context.prompt_policy == PromptPolicy::Ignore);
            result_to_check = Some(Value::Str(super::text::split_lines(&output).collect::<Vec<_>>().join("\n")));
        }
        (CallResult::Exited { .. }, ExpectedResult::Completion) => {}
        _ => return StepVerdict::Fail(vec![build_mismatch(expected)]),
    }
    for expectation in &step.expectations {
        evaluate_effect(expectation, &observation.result, effects, comparator, context, &mut mismatches);
    }
    match (mismatches.is_empty(), step.get_checker_index().zip(result_to_check)) {
        _ if matches!(observation.result, CallResult::Exited { exception: Some(_), .. }) => {
            mismatches.retain(|mismatch| !matches!(mismatch, Mismatch::ExitCode { .. }));
            StepVerdict::Fail([vec![build_mismatch(ExpectedResult::Completion)], mismatches].concat())
        }
        (true, Some((checker, result))) => StepVerdict::NeedsChecker { checker_index: checker, result },
        (true, None) => StepVerdict::Pass,
        (false, _) => StepVerdict::Fail(mismatches),
    }
}

/// The decoded value, if it matches or may be passed to a checker.
fn evaluate_return(
    step: &ExpectedStep,
    expected: &ExpectedResult,
    bytes: &[u8],
    comparator: Comparator,
    return_type: &Type,
) -> Result<Value, ActualResult> {
    let max_bytes =
        MAX_UNTRUNCATED_BYTES + MAX_SIZE_RATIO * step.encoded_return.as_ref().map_or(0, |expected| expected.len());
    let is_truncated = bytes.len() > max_bytes && !matches!(expected, ExpectedResult::CheckerAcceptance(_));
    let actual = match protocol::decode_prefix(bytes, if is_truncated { PREFIX_BYTES } else { bytes.len() }) {
        Ok(prefix) if is_truncated => return Err(ActualResult::Truncated(prefix)),
        Ok(actual) => actual,
        Err(DecodeError::Malformed { .. }) => return Err(ActualResult::Malformed),
        Err(DecodeError::TooManyValues | DecodeError::TooDeep) => {
            let reason = TerminationReason::ResultTooLarge { mib: protocol::MAX_REPLY_BYTES >> 20 };
            return Err(ActualResult::Other(CallResult::Terminated(reason)));
        }
    };
    let has_declared_containers =
        || !comparator.has_strict_containers || find_container_mismatch(return_type, &actual).is_none();
    match expected {
        ExpectedResult::Value(expected) if comparator.matches(expected, &actual) && has_declared_containers() => {
            Ok(actual)
        }
        ExpectedResult::CheckerAcceptance(_)
            if has_declared_containers()
                && let Ok(coerced_value) = return_type.coerce_value(actual.clone()) =>
        {
            Ok(coerced_value)
        }
        _ if protocol::is_void(bytes) => Err(ActualResult::Void),
        _ => Err(ActualResult::Value(actual)),
    }
}

fn evaluate_effect(
    expectation: &Expectation,
    result: &CallResult,
    effects: &Effects,
    comparator: Comparator,
    context: &StepContext,
    mismatches: &mut Vec<Mismatch>,
) {
    let build_text_mismatch = |origin, text_mismatch: TextMismatch, actual: &str| {
        let expected_bytes = if let TextMismatch::NotEqual { expected } = &text_mismatch { expected.len() } else { 0 };
        Mismatch::Text {
            origin,
            text_mismatch,
            actual: truncate_text(actual, MAX_UNTRUNCATED_BYTES + MAX_SIZE_RATIO * expected_bytes),
        }
    };
    match expectation {
        Expectation::Argument { index, value } => {
            // A solution that forges its reply must not pass by omitting the argument.
            let fallback = matches!(result, CallResult::Returned(_)).then_some(&Value::Null);
            let actual = effects.arguments.get(*index).or(fallback).filter(|actual| !comparator.matches(value, actual));
            let build_mismatch = |actual: &Value| Mismatch::Argument {
                index: *index,
                expected: value.clone(),
                actual: actual.clone(),
                must_be_unchanged: false,
            };
            mismatches.extend(actual.map(build_mismatch));
        }
        Expectation::ArgumentsUnchanged => {
            let pairs = (context.get_arguments)().into_iter().zip(&effects.arguments).enumerate();
            let changed_arguments =
                pairs.filter(|(_, (original_value, current_value))| !is_unchanged(original_value, current_value));
            mismatches.extend(changed_arguments.map(|(index, (expected, actual))| Mismatch::Argument {
                index,
                expected,
                actual: actual.clone(),
                must_be_unchanged: true,
            }));
        }
        Expectation::Stdout(matcher) => {
            let text_mismatch = find_output_mismatch(matcher, &effects.stdout, context.prompt_policy, comparator);
            mismatches.extend(
                text_mismatch
                    .map(|(text_mismatch, actual)| build_text_mismatch(TextOrigin::Stdout, text_mismatch, &actual)),
            );
        }
        Expectation::Stderr(matcher) => {
            let text_mismatch = find_text_mismatch(matcher, &effects.stderr, comparator);
            mismatches.extend(
                text_mismatch.map(|mismatch| build_text_mismatch(TextOrigin::Stderr, mismatch, &effects.stderr)),
            );
        }
        Expectation::File { path, .. } | Expectation::FileBytes { path, .. } => {
            let Some((_, actual_bytes)) = effects.files.iter().find(|(name, _)| name == path) else {
                return mismatches.push(Mismatch::FileNotFound { path: path.clone() });
            };
            let find_mismatch = |matcher: &TextMatcher| {
                let text = decode_file_text(actual_bytes);
                Some(build_text_mismatch(
                    TextOrigin::File(path.clone()),
                    find_text_mismatch(matcher, &text, comparator)?,
                    &text,
                ))
            };
            mismatches.extend(match expectation {
                Expectation::File { matcher, .. } => find_mismatch(matcher),
                Expectation::FileBytes { bytes, .. } if bytes[..] != actual_bytes[..] => {
                    // A diff of lines explains more than an offset does, where it shows a difference.
                    let matcher = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
                    let matcher = matcher.map(|text| TextMatcher::from_exact_text(text.to_owned()));
                    let offset = bytes.iter().zip(actual_bytes).take_while(|(a, b)| a == b).count();
                    let (expected, actual) = (bytes.get(offset).copied(), actual_bytes.get(offset).copied());
                    let byte_mismatch = Mismatch::Bytes { path: path.clone(), offset, expected, actual };
                    matcher.as_ref().and_then(find_mismatch).or(Some(byte_mismatch))
                }
                _ => None,
            });
        }
        Expectation::ExitCode(_) | Expectation::NonzeroExitCode => {
            let expected = if let Expectation::ExitCode(code) = expectation { Some(*code) } else { None };
            if let CallResult::Exited { code, .. } = *result
                && expected.map_or(code == 0, |expected_code| code != expected_code)
            {
                mismatches.push(Mismatch::ExitCode { expected, actual: code });
            }
        }
        Expectation::Return(_) | Expectation::Checker(_) | Expectation::Exception(_) | Expectation::AwaitsInput => {}
    }
}

/// Conversion to a parameter's type is not a change: it may turn a list into a set, a mapping into its pairs, or a
/// string into characters.
pub fn is_unchanged(original_value: &Value, current_value: &Value) -> bool {
    match (original_value, current_value) {
        (Value::Seq(_, original_value), Value::Seq(Container::Set, current_value)) => {
            let (mut original_value, comparator) =
                (super::canonical::sort_items(original_value, ItemOrder::Fixed), Comparator::default());
            original_value.dedup();
            comparator.matches(
                &Value::Seq(Container::Set, original_value.into_iter().cloned().collect()),
                &Value::list(current_value.iter().cloned()),
            )
        }
        (Value::Map(entries), Value::Seq(..)) => is_unchanged(
            &Value::list(entries.iter().cloned().map(|(key, item)| Value::list([key, item]))),
            current_value,
        ),
        (Value::Str(original_value), Value::Seq(_, characters)) => {
            characters.iter().filter_map(Value::as_str).collect::<String>() == *original_value
        }
        (Value::Seq(Container::List | Container::Tuple, original_value), Value::Seq(_, current_value)) => {
            original_value.len() == current_value.len()
                && original_value
                    .iter()
                    .zip(current_value)
                    .all(|(original_value, current_value)| is_unchanged(original_value, current_value))
        }
        // A 32-bit parameter is reported widened, or as its shortest decimal form.
        (Value::Float(original_value), Value::Float(current_value))
            if let narrowed_value = *original_value as f32
                && (f64::from(narrowed_value) == *current_value
                    || narrowed_value.to_string().parse() == Ok(*current_value)) =>
        {
            true
        }
        _ => Comparator::default().matches(original_value, current_value),
    }
}
