//! The message of a failed scenario: its steps, its input, each mismatch, and what it printed.

use std::collections::HashSet;

use super::message::{Message, Style};
use super::mismatch::MismatchWriter;
use crate::compare::{Comparator, Mismatch, TextOrigin};
use crate::execute::Source;
use crate::model::{Action, Comparison, Expression, File, Notation, Type, Value};
use crate::source::SourceFile;
use crate::text::{decode_text, escape_control_chars, escape_line, format_count, truncate_chars};

const MAX_CALL_CHARS: usize = 1000;
const MAX_STEPS_SHOWN: usize = 30;
const MAX_FILES_SHOWN: usize = 3;

/// A scenario, up to and including its first failing step.
#[derive(Debug, Clone)]
pub struct Failure {
    pub actions: Vec<Action>,
    pub files: Vec<File>,
    pub stdin: String,
    /// What a terminal showed, if the input was typed.
    pub transcript: Option<String>,
    pub mismatches: Vec<Mismatch>,
    pub comparison: Comparison,
    pub has_printed_result: bool,
    pub has_read_past_input: bool,
    pub debug_output: String,
}

/// `return_type` is the declared type of a call's result.
pub fn render_failure(failure: &Failure, source: &Source, return_type: &Type) -> Message {
    let mut message = Message::default();
    let omitted_count = failure.actions.len().saturating_sub(MAX_STEPS_SHOWN);
    if omitted_count > 0 {
        message.push_unindented(Style::Prose, &format!("after {}:", format_count(omitted_count, "earlier step")));
    }
    let mut declared_variables = HashSet::new();
    for (index, action) in failure.actions.iter().enumerate() {
        let is_declared = match action {
            Action::Statement(statement) if let Some(Expression::Variable(name)) = &statement.assignee => {
                !declared_variables.insert(name)
            }
            _ => true,
        };
        if index >= omitted_count {
            message.push_unindented(Style::Code, &render_action(action, source, is_declared));
        }
    }
    for file in failure.files.iter().take(MAX_FILES_SHOWN) {
        message.push_quoted_block(&format!("{}:", escape_line(&file.path)), &decode_text(&file.bytes));
    }
    match &failure.transcript {
        Some(transcript) => message.push_quoted_block("terminal transcript, including the input:", transcript),
        None => message.push_quoted_block("input:", &failure.stdin),
    }
    let mut writer = MismatchWriter {
        message: &mut message,
        source,
        return_type,
        comparator: Comparator {
            comparison: failure.comparison,
            has_strict_containers: source.language.get_spec().notation.has_strict_containers,
        },
        has_printed_result: failure.has_printed_result,
        has_transcript: failure.transcript.is_some(),
    };
    failure.mismatches.iter().for_each(|mismatch| writer.write_mismatch(mismatch));
    if failure.has_read_past_input {
        message.push_indented_line(Style::Prose, "it asked for more input than the case has");
    }
    let has_text_mismatch = |origin: TextOrigin| failure.mismatches.iter().any(|mismatch| mismatch.is_in_text(&origin));
    if !has_text_mismatch(TextOrigin::Stderr) {
        let is_stdout_checked = source.target.is_program() || has_text_mismatch(TextOrigin::Stdout);
        message
            .push_quoted_block(if is_stdout_checked { "standard error:" } else { "printed:" }, &failure.debug_output);
    }
    message
}

/// A step in the solution's own syntax. `is_declared` says whether an assigned variable already exists.
pub fn render_action(action: &Action, source: &Source, is_declared: bool) -> String {
    let notation = &source.language.get_spec().notation;
    let resolve_name = |name: &str| find_spelling(name, &source.main).unwrap_or(name).to_owned();
    match action {
        Action::Call(arguments) => {
            let max_chars = MAX_CALL_CHARS / arguments.len().clamp(1, 10);
            let format_argument = |argument| truncate_chars(&notation.format_value(argument), max_chars).into_owned();
            let name = source.target.as_function().map(|function| resolve_name(&function.name)).unwrap_or_default();
            format!("{name}({})", arguments.iter().map(format_argument).collect::<Vec<_>>().join(", "))
        }
        Action::Statement(statement) => {
            truncate_chars(&notation.format_statement(statement, is_declared, &resolve_name), MAX_CALL_CHARS)
                .into_owned()
        }
        Action::Native(code) => escape_control_chars(&truncate_chars(code, 2 * MAX_CALL_CHARS)).into_owned(),
        Action::Run(argv) => {
            let quote_argument = |word: &String| {
                let is_shell_safe =
                    !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./=".contains(c));
                format!(
                    " {}",
                    if is_shell_safe { word.clone() } else { Notation::JSON.format_value(&Value::Str(word.clone())) }
                )
            };
            let command =
                format!("{}{}", escape_line(&source.main.path), argv.iter().map(quote_argument).collect::<String>());
            truncate_chars(&command, MAX_CALL_CHARS).into_owned()
        }
    }
}

/// The word in `file` that is `name` in another case style, unless `name` itself is there.
fn find_spelling<'f>(name: &str, file: &'f SourceFile) -> Option<&'f str> {
    file.list_spellings(name).min_by_key(|spelling| *spelling != name)
}
