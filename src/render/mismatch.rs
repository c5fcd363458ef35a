//! The lines that explain one mismatch.

use super::diff::ValueDiff;
use super::message::{Message, Style};
use super::text_diff::write_text_diff;
use crate::compare::{
    ActualResult, Comparator, ExpectedResult, Mismatch, TextMismatch, TextOrigin, TextSimilarity, canonicalize_value,
    find_container_mismatch, find_text_similarity,
};
use crate::execute::Source;
use crate::model::{CallResult, Container, Exception, ItemOrder, MissingMember, Notation, Type, Value};
use crate::results::NearMiss;
use crate::text::{escape_line, truncate_chars};

const MAX_VALUE_CHARS: usize = 300;
const MAX_ERROR_CHARS: usize = 1000;

pub struct MismatchWriter<'a> {
    pub message: &'a mut Message,
    pub source: &'a Source,
    pub return_type: &'a Type,
    pub comparator: Comparator,
    pub has_printed_result: bool,
    /// Whether the message already shows all of the output.
    pub has_transcript: bool,
}

impl MismatchWriter<'_> {
    fn get_notation(&self) -> &'static Notation {
        &self.source.language.get_spec().notation
    }

    fn format_value(&self, value: &Value) -> String {
        truncate_chars(&self.get_notation().format_value(value), MAX_VALUE_CHARS).into_owned()
    }

    fn write_diff(&mut self, label: &str, expected: &Value, actual: &Value, comparator: Comparator) {
        ValueDiff { comparator, notation: self.get_notation(), actual_label: label }.write_diff(
            self.message,
            expected,
            actual,
        );
    }

    pub fn write_mismatch(&mut self, mismatch: &Mismatch) {
        match mismatch {
            Mismatch::Result { expected, actual } => self.write_result(expected, actual),
            Mismatch::Argument { index, expected, actual, must_be_unchanged } => {
                let parameter = self.source.target.as_function().and_then(|function| function.parameters.get(*index));
                let name = parameter.map(|(name, _)| name).filter(|name| **name != format!("arg{}", index + 1));
                let name = name.map_or(format!("argument {}", index + 1), |name| format!("`{}`", escape_line(name)));
                let heading = if *must_be_unchanged {
                    format!("the call must not change {name}:")
                } else {
                    format!("{name} after the call:")
                };
                self.message.push_indented_line(Style::Prose, heading);
                self.write_diff(
                    "it holds",
                    expected,
                    actual,
                    if *must_be_unchanged { Comparator::default() } else { self.comparator },
                );
            }
            Mismatch::Text { origin, text_mismatch, actual } => self.write_text_mismatch(origin, text_mismatch, actual),
            Mismatch::Bytes { path, offset, expected, actual } => {
                let format_byte = |byte: &Option<u8>| match byte {
                    Some(byte) => format!("0x{byte:02x} (`{}`)", byte.escape_ascii()),
                    None => "the end of the file".to_owned(),
                };
                self.message.push_indented_line(
                    Style::Prose,
                    format!("{} first differs at byte offset {offset}:", escape_line(path)),
                );
                self.message.push_indented_line(Style::Expected, format!("expected {}", format_byte(expected)));
                self.message.push_indented_line(Style::Actual, format!("it holds {}", format_byte(actual)));
            }
            Mismatch::FinalPause => {
                self.write_expected_result(&ExpectedResult::AwaitingInput);
                self.message.push_indented_line(Style::Actual, "it only waited for Enter, and then exited");
            }
            Mismatch::FileNotFound { path } => {
                self.message.push_indented_line(Style::Expected, format!("expected the file {}", escape_line(path)));
                self.message.push_indented_line(Style::Actual, "the file does not exist");
            }
            Mismatch::ExitCode { expected, actual } => {
                let expected =
                    expected.map_or("a nonzero exit status".to_owned(), |code| format!("exit status {code}"));
                self.message.push_indented_line(Style::Expected, format!("expected {expected}"));
                self.message.push_indented_line(Style::Actual, format!("exited with status {actual}"));
            }
        }
    }

    /// Flags a failure that a teacher may want to give credit for.
    fn write_similarity(&mut self, expected: &str, actual: &str) {
        let Some(similarity) = find_text_similarity(expected, actual) else { return };
        let (near_miss, text) = match similarity {
            TextSimilarity::Whitespace => (NearMiss::TextFormat, "the only difference is in white space"),
            TextSimilarity::LetterCase => (NearMiss::TextFormat, "the only difference is in letter case"),
            TextSimilarity::Punctuation => (NearMiss::TextFormat, "the only difference is in punctuation"),
            TextSimilarity::SurroundingText => {
                (NearMiss::SurroundingText, "the expected answer is there, but with other text around it")
            }
        };
        self.message.near_miss = Some(near_miss);
        self.message.push_indented_line(Style::Prose, text);
    }

    fn write_text_mismatch(&mut self, origin: &TextOrigin, mismatch: &TextMismatch, actual: &str) {
        let (subject, label) = match origin {
            TextOrigin::Stdout => ("the output".into(), "printed".to_owned()),
            TextOrigin::Stderr => ("standard error".into(), "on standard error".to_owned()),
            TextOrigin::File(path) => (escape_line(path), format!("in {}", escape_line(path))),
        };
        let format_text = |text: &String| self.format_value(&text[..].into());
        let condition = match mismatch {
            TextMismatch::NotEqual { expected } => {
                write_text_diff(self.message, expected, actual, &label, self.comparator);
                return self.write_similarity(expected, actual);
            }
            TextMismatch::OnlyInPrompt(mismatch) => {
                self.write_text_mismatch(origin, mismatch, actual);
                self.message.near_miss = Some(NearMiss::MatchInPrompt);
                let explanation = "it would pass if its prompts counted; print the result on a line of its own";
                return self.message.push_indented_line(Style::Prose, explanation);
            }
            TextMismatch::MissingSubstring { substring, preceding_substring: None } => {
                format!("to contain {}", format_text(substring))
            }
            TextMismatch::MissingSubstring { substring, preceding_substring: Some(previous_substring) } => {
                format!("to contain {} after {}", format_text(substring), format_text(previous_substring))
            }
            TextMismatch::ExcludedSubstring { substring } => format!("not to contain {}", format_text(substring)),
            TextMismatch::NoMatch { pattern } => {
                format!("to match the regular expression {}", escape_line(&truncate_chars(pattern, MAX_VALUE_CHARS)))
            }
        };
        self.message.push_indented_line(Style::Expected, format!("expected {subject} {condition}"));
        if actual.is_empty() {
            let subject = if matches!(origin, TextOrigin::File(_)) { "the file" } else { &subject };
            self.message.push_indented_line(Style::Actual, format!("{subject} is empty"));
        } else if *origin != TextOrigin::Stdout || !self.has_transcript {
            self.message.push_quoted_block(&format!("{label}:"), actual);
        }
    }

    fn write_result(&mut self, expected: &ExpectedResult, actual: &ActualResult) {
        match (expected, actual) {
            (ExpectedResult::Value(expected), ActualResult::Value(actual)) => {
                self.write_value_mismatch(expected, actual, actual)
            }
            (ExpectedResult::Value(expected), ActualResult::Void) => {
                self.write_value_mismatch(expected, &Value::Null, &Value::Other(self.get_notation().void.to_owned()));
            }
            _ => {
                self.write_expected_result(expected);
                self.write_actual_result(actual);
            }
        }
        if let ExpectedResult::CheckerAcceptance(reason) = expected
            && !matches!(actual, ActualResult::Other(_))
        {
            let reason =
                reason.as_ref().map(|reason| format!(": {}", escape_line(&truncate_chars(reason, MAX_ERROR_CHARS))));
            self.message.push_indented_line(
                Style::Prose,
                format!("the checker rejected this result{}", reason.unwrap_or_default()),
            );
            self.explain_rejected_value(actual)
                .into_iter()
                .for_each(|line| self.message.push_indented_line(Style::Prose, line));
        }
    }

    fn write_expected_result(&mut self, expected: &ExpectedResult) {
        let text = match expected {
            ExpectedResult::Completion | ExpectedResult::CheckerAcceptance(_) => return,
            ExpectedResult::Value(value) => self.format_value(value),
            ExpectedResult::AwaitingInput => "the program to wait for more input".to_owned(),
            ExpectedResult::Exception(exception) => {
                let class = exception
                    .classes
                    .get(self.source.language.get_name())
                    .filter(|_| self.source.language.get_spec().runtime.has_error_classes);
                let class = class.map(|class| format!(" of the class {class}")).unwrap_or_default();
                let text = exception
                    .message
                    .as_deref()
                    .map(|text| format!(" whose message contains {}", self.format_value(&text.into())));
                format!("an error{class}{}", text.unwrap_or_default())
            }
        };
        self.message.push_indented_line(Style::Expected, format!("expected {text}"));
    }

    fn write_actual_result(&mut self, actual: &ActualResult) {
        let text = match actual {
            ActualResult::Value(value) | ActualResult::Truncated(value) => {
                format!("returned {}", self.format_value(value))
            }
            ActualResult::Void => format!("returned {}", self.get_notation().void),
            ActualResult::Output(_) if self.has_transcript => return,
            ActualResult::Output(text) => return self.message.push_quoted_block("printed:", text),
            ActualResult::Malformed | ActualResult::Other(CallResult::Returned(_)) => {
                "returned an object that cannot be compared".to_owned()
            }
            ActualResult::Other(
                CallResult::Raised(exception) | CallResult::Exited { exception: Some(exception), .. },
            ) => {
                return self.write_exception(exception);
            }
            ActualResult::Other(CallResult::Exited { code, .. }) => format!("exited with status {code}"),
            ActualResult::Other(CallResult::AwaitingInput) => {
                "was still waiting for input after the last line".to_owned()
            }
            ActualResult::Other(CallResult::SignatureMismatch(reason)) => format!("raised SignatureMismatch: {reason}"),
            ActualResult::Other(CallResult::MemberNotFound(member)) => return self.write_missing_member(member),
            ActualResult::Other(CallResult::Terminated(reason)) => reason.to_string(),
        };
        self.message.push_indented_line(Style::Actual, escape_line(&truncate_chars(&text, MAX_ERROR_CHARS)));
        if matches!(actual, ActualResult::Truncated(_)) {
            self.message.push_indented_line(
                Style::Prose,
                "the result is truncated: it exceeds the size limit derived from the expected value",
            );
        }
    }

    fn write_exception(&mut self, exception: &Exception) {
        self.message
            .push_indented_line(Style::Actual, escape_line(&truncate_chars(&exception.to_string(), MAX_ERROR_CHARS)));
        self.message.line = exception
            .stack_frames
            .iter()
            .find(|frame| frame.path == self.source.main.path && frame.line > 0)
            .map(|frame| self.source.main.line_map.get_original_line(frame.line))
            .filter(|original_line| original_line.cell.is_none())
            .map(|original_line| original_line.line);
        for frame in &exception.stack_frames {
            self.message
                .push_indented_line(Style::Quoted, format!("  at {}", self.source.quote_line(&frame.path, frame.line)));
        }
    }

    /// `available_names` are only those that misspell `name`.
    fn write_missing_member(&mut self, MissingMember { name, owner, available_names, is_private }: &MissingMember) {
        let escape_name = |name: &str| escape_line(&truncate_chars(name, 100)).into_owned();
        let owner =
            if owner.is_empty() { escape_name(&self.source.main.path) } else { format!("`{}`", escape_name(owner)) };
        if *is_private {
            return self
                .message
                .push_indented_line(Style::Prose, format!("`{}` of {owner} is not public", escape_name(name)));
        }
        let suggestion = available_names
            .first()
            .map(|closest_name| format!("; rename `{}` to `{}`", escape_name(closest_name), escape_name(name)));
        self.message.push_indented_line(
            Style::Prose,
            format!("{owner} does not define `{}`{}", escape_name(name), suggestion.unwrap_or_default()),
        );
    }

    fn explain_rejected_value(&mut self, actual: &ActualResult) -> Option<String> {
        match actual {
            ActualResult::Void | ActualResult::Value(Value::Null) if !matches!(self.return_type, Type::Optional(_)) => {
                self.message.has_unexplained_null = true;
                None
            }
            ActualResult::Value(actual) => {
                let container_mismatch =
                    find_container_mismatch(self.return_type, actual).filter(|_| self.comparator.has_strict_containers);
                container_mismatch
                    .map(|mismatch| mismatch.to_string())
                    .or_else(|| Some(self.return_type.coerce_value(actual.clone()).err()?.to_string()))
            }
            _ => None,
        }
    }

    /// `displayed_value` is `actual` in the notation of the student's language.
    fn write_value_mismatch(&mut self, expected: &Value, actual: &Value, displayed_value: &Value) {
        let container_mismatch =
            find_container_mismatch(self.return_type, actual).filter(|_| self.comparator.matches(expected, actual));
        self.write_diff("returned", expected, displayed_value, self.comparator);
        let notation = self.get_notation();
        let is_number = expected.as_float().is_some();
        let is_same_kind = match (expected, actual) {
            (Value::Seq(expected, _), Value::Seq(actual, _)) => {
                expected == actual
                    || !(expected.is_linked()
                        || (*actual == Container::Set && !self.comparator.comparison.is_unordered()))
            }
            (Value::Fraction(_), Value::Float(_)) => self.comparator.comparison.tolerance.is_some(),
            (Value::Seq(..) | Value::Map(_), Value::Record(_)) | (Value::Record(_), Value::Seq(..) | Value::Map(_)) => {
                true
            }
            (Value::Str(_), Value::Enum(_)) | (Value::Enum(_), Value::Str(_)) => true,
            _ => {
                std::mem::discriminant(expected) == std::mem::discriminant(actual)
                    || (is_number && actual.as_float().is_some())
            }
        };
        let explanation = if let Some(container_mismatch) = container_mismatch {
            format!("only {container_mismatch}")
        } else if *actual == Value::Null && self.has_printed_result {
            self.message.near_miss = Some(NearMiss::PrintedResult);
            "the expected value was printed, but the function must `return` it".to_owned()
        } else if *actual == Value::Null {
            self.message.has_unexplained_null = true;
            format!("expected {}, not {}", expected.describe_kind(), notation.format_value(displayed_value))
        } else if !is_same_kind {
            let expected_kind = if *expected == Value::Null { notation.null } else { expected.describe_kind() };
            let is_inexact = matches!((expected, actual), (Value::Fraction(_), Value::Float(_)));
            format!("expected {expected_kind}, not {}", if is_inexact { "a float" } else { actual.describe_kind() })
        } else if let Some(tolerance) = self.comparator.comparison.tolerance.filter(|_| is_number) {
            let max_error = tolerance.absolute.max(tolerance.relative * expected.as_float().unwrap_or_default().abs());
            format!(
                "the tolerance is {}",
                notation.format_value(&canonicalize_value(&Value::Float(max_error), ItemOrder::Fixed))
            )
        } else {
            return expected.as_str().zip(actual.as_str()).into_iter().for_each(|(a, b)| self.write_similarity(a, b));
        };
        self.message.push_indented_line(Style::Prose, explanation);
    }
}
