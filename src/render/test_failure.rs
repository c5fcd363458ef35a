//! The message of a test that failed in its own framework.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::message::{Message, Style};
use super::text_diff::write_line_diff;
use crate::execute::{FailureCause, TestFailure};
use crate::languages::testing::{Problem, ProblemKind};
use crate::source::SourceFile;
use crate::text::{escape_line, truncate_chars};

const MAX_LINE_CHARS: usize = 200;
const MAX_MESSAGE_LINES: usize = 12;

/// An assertion whose first operand is a literal or is called expected. It decides only the labels of a diff.
static EXPECTED_FIRST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?i:\b(?:assert\w*!?|expect_\w+)[( ])\s*(?:[-\d"'\[{]|b["']|vec!|(?i:expect|want|true\b|false\b|none\b))"#,
    )
    .unwrap()
});

/// The files that a message may quote.
#[derive(Clone, Copy)]
pub struct TestSources<'a> {
    pub test_file: &'a SourceFile,
    /// By the paths at which they ran.
    pub solution_files: &'a [(String, Arc<SourceFile>)],
    /// The file whose line the message records.
    pub main_file: Option<&'a SourceFile>,
}

impl<'a> TestSources<'a> {
    /// The innermost frame in the test file.
    pub fn find_test_line(&self, problem: &Problem) -> Option<usize> {
        problem.frames.iter().find(|(path, _)| has_same_stem(&self.test_file.path, path)).map(|(_, line)| *line)
    }

    /// The innermost frame in the solution.
    pub fn find_solution_line(&self, problem: &Problem) -> Option<(&'a SourceFile, usize)> {
        problem.frames.iter().find_map(|(frame_path, line)| {
            let mut files = self.solution_files.iter().rev();
            let file = files
                .clone()
                .find(|(path, _)| path == frame_path)
                .or_else(|| files.find(|(path, _)| has_same_stem(path, frame_path)));
            Some((file?.1.as_ref(), *line))
        })
    }
}

/// A frame may have only a file's name, or the extension of the file's compiled form.
fn has_same_stem(path: &str, frame_path: &str) -> bool {
    std::path::Path::new(path).with_extension("").ends_with(std::path::Path::new(frame_path).with_extension(""))
}

fn quote_line(source: &SourceFile, line: usize) -> String {
    let text =
        source.get_original_line_text(line).map(|text| format!(": {}", truncate_chars(text.trim(), MAX_LINE_CHARS)));
    escape_line(&format!(
        "{}, {}{}",
        source.submitted_path,
        source.line_map.get_original_line(line),
        text.unwrap_or_default()
    ))
    .into_owned()
}

pub fn render_test_failure(failure: &TestFailure, sources: TestSources) -> Message {
    let mut message = match &failure.cause {
        FailureCause::Reported(problem) => render_problem(problem, sources),
        FailureCause::Terminated(reason) => Message::from_prose(&format!("the test {reason}")),
        FailureCause::ExitStatus(code) => {
            Message::from_prose(&format!("the test program exited with status {code}, and not 0"))
        }
    };
    message.push_quoted_block("printed:", &failure.output);
    message
}

fn render_problem(problem: &Problem, sources: TestSources) -> Message {
    let test_line = sources.find_test_line(problem).filter(|line| *line > 0);
    let assertion = test_line.and_then(|line| sources.test_file.get_original_line_text(line)).unwrap_or_default();
    let values = match &problem.operands {
        Some((left, right)) if EXPECTED_FIRST.is_match(assertion) => Some((left, right)),
        Some((left, right)) => Some((right, left)),
        None => problem.expected.as_ref().zip(problem.actual.as_ref()),
    };
    let values = values.filter(|(expected, actual)| expected != actual);
    let text = match problem.kind {
        ProblemKind::Skip => format!("the test was skipped, which earns nothing: {}", problem.message),
        _ => problem.message.clone(),
    };
    let mut lines = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| escape_line(&truncate_chars(line, MAX_LINE_CHARS)).into_owned());
    let mut message = Message::default();
    message.push_unindented(Style::Prose, &lines.next().unwrap_or_else(|| "the test failed".to_owned()));
    // The framework's further lines are its own diff, unless it gave no values.
    lines
        .take(if values.is_some() { 0 } else { MAX_MESSAGE_LINES })
        .for_each(|line| message.push_indented_line(Style::Quoted, line));
    if !problem.context.is_empty() {
        message.push_indented_line(
            Style::Code,
            format!("with {}", escape_line(&truncate_chars(&problem.context, MAX_LINE_CHARS))),
        );
    }
    if let Some((source, line)) = sources.find_solution_line(problem).filter(|(_, line)| *line > 0) {
        message.push_indented_line(Style::Code, format!("at {}", quote_line(source, line)));
        message.line = sources.main_file.is_some_and(|main| std::ptr::eq(main, source)).then_some(line);
    }
    test_line.into_iter().for_each(|line| {
        message.push_indented_line(Style::Code, format!("in {}", quote_line(sources.test_file, line)))
    });
    if let Some((expected, actual)) = values {
        let [expected, actual] = [expected, actual].map(|text| text.split('\n').collect::<Vec<_>>());
        match (&expected[..], &actual[..]) {
            ([expected], [actual]) if expected.len().max(actual.len()) <= MAX_LINE_CHARS => {
                message.push_indented_line(Style::Expected, escape_line(expected));
                message.push_indented_line(Style::Actual, escape_line(actual));
            }
            _ => write_line_diff(&mut message, &expected, &actual, "actual"),
        }
    }
    message
}
