//! Text as typed spans, for HTML, XML and plain output. Templates escape markup themselves.

use std::borrow::Cow;

use crate::results::{CaseResult, KataResult, Verdict};
use crate::text::{escape_control_chars, escape_line};

pub const BASE_STYLE: &str = include_str!("templates/base.css");

/// Like [`escape_line`], keeping line breaks.
pub fn escape_block(text: &str) -> Cow<'_, str> {
    escape_control_chars(text.trim_end())
}

/// A text and the style of each of its lines, as in [`CaseResult::message_styles`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StyledText<'a> {
    pub text: &'a str,
    styles: &'a str,
    /// For lines beyond `styles`.
    default_style: u8,
}

pub struct StyledLine {
    pub css_class: &'static str,
    /// Alternately plain text and inline code, starting with plain text.
    pub spans: Vec<String>,
}

impl<'a> StyledText<'a> {
    /// Backticks delimit code.
    pub fn from_prose(text: &'a str) -> Self {
        Self { text, styles: "", default_style: b't' }
    }

    pub fn from_verbatim(text: &'a str) -> Self {
        Self { text, styles: "", default_style: b'c' }
    }

    pub fn from_message(case: &'a CaseResult) -> Option<Self> {
        let styles = case.message_styles.as_deref().unwrap_or_default();
        Some(Self { styles, ..Self::from_verbatim(case.message.as_deref()?) })
    }

    /// A load error is a compiler's output, which quotes source; any other cause is the grader's prose.
    pub fn from_cause(kata: &'a KataResult) -> Option<Self> {
        let is_load_error = kata.list_automatic_cases().next().is_some_and(|case| case.verdict == Verdict::LoadError);
        kata.cause.as_deref().map(if is_load_error { Self::from_verbatim } else { Self::from_prose })
    }

    pub fn is_prose(&self) -> bool {
        self.default_style == b't'
    }

    fn list_styled_lines(&self) -> impl Iterator<Item = (u8, &'a str)> {
        let styles = self.styles.bytes().chain(std::iter::repeat(self.default_style));
        styles.zip(self.text.trim_end().lines())
    }

    pub fn to_lines(self) -> Vec<StyledLine> {
        if self.is_prose() {
            // A fenced block spans lines.
            return vec![StyledLine { css_class: "prose", spans: split_code_spans(&escape_block(self.text)) }];
        }
        let convert_line = |(style, line)| {
            let line = escape_control_chars(line);
            let css_class = match style {
                b'-' => "expected",
                b'+' => "actual",
                b'q' => "quoted",
                b't' => return StyledLine { css_class: "prose", spans: split_code_spans(&line) },
                // The marker under a compiler's quotation of the source.
                _ if line.trim_start_matches([' ', '\t', '|', '~', '-']).starts_with('^') => "code caret",
                _ => "code",
            };
            StyledLine { css_class, spans: vec![line.into_owned()] }
        };
        self.list_styled_lines().map(convert_line).collect()
    }

    /// Without the backticks that delimit code.
    pub fn to_plain_text(self) -> String {
        self.to_lines().iter().map(|line| line.spans.concat()).collect::<Vec<_>>().join("\n")
    }

    /// The grader's diagnoses of the actual result, such as that only its container is wrong. A line of prose that
    /// introduces other lines is a heading, not a diagnosis.
    pub fn list_diagnoses(&self) -> Vec<&'a str> {
        let lines: Vec<_> = self.list_styled_lines().skip_while(|(style, _)| *style != b'+').collect();
        let is_diagnosis =
            |index: &usize| lines[*index].0 == b't' && lines.get(index + 1).is_none_or(|(style, _)| *style == b't');
        (0..lines.len()).filter(is_diagnosis).map(|index| lines[index].1.trim()).collect()
    }

    /// The key for grouping failures: the diagnosis, or else the actual result, or else the whole text.
    pub fn list_failure_lines(&self, verdict: Verdict) -> Vec<&'a str> {
        let diagnoses = if verdict == Verdict::WrongAnswer { self.list_diagnoses() } else { Vec::new() };
        let actual_lines = self.list_styled_lines().filter(|(style, _)| *style == b'+').map(|(_, line)| line).collect();
        [diagnoses, actual_lines].into_iter().find(|lines| !lines.is_empty()).unwrap_or_else(|| vec![self.text])
    }
}

/// Splits at runs of backticks, each closed by a run of equal length. An unclosed run stays text.
fn split_code_spans(text: &str) -> Vec<String> {
    let find_backtick_run = |start: usize| {
        let start = start + text[start..].find('`')?;
        Some(start..text.len() - text[start..].trim_start_matches('`').len())
    };
    let (mut spans, mut text_start, mut offset) = (Vec::new(), 0, 0);
    while let Some(opening_run) = find_backtick_run(offset) {
        let mut runs = std::iter::successors(find_backtick_run(opening_run.end), |run| find_backtick_run(run.end));
        offset = opening_run.end;
        if let Some(closing_run) = runs.find(|run| run.len() == opening_run.len()) {
            let code = &text[opening_run.end..closing_run.start];
            // A fence's first line names the language.
            let code =
                code.split_once('\n').filter(|_| opening_run.len() >= 3).map_or(code, |(_, body)| body.trim_end());
            spans.extend([text[text_start..opening_run.start].to_owned(), code.to_owned()]);
            (text_start, offset) = (closing_run.end, closing_run.end);
        }
    }
    spans.push(text[text_start..].to_owned());
    spans
}

/// The spans of prose, for templates.
pub fn split_prose(text: &str) -> Vec<String> {
    split_code_spans(&escape_block(text))
}

/// Prose as one plain line.
pub fn format_prose_line(text: &str) -> String {
    split_code_spans(&escape_line(text)).concat()
}

/// Distinguishes verdicts without colour.
pub fn get_symbol(verdict: &Verdict) -> char {
    match verdict {
        Verdict::Pass => '✓',
        Verdict::WrongAnswer => '✗',
        Verdict::Exception => '!',
        Verdict::TimeLimit => 'T',
        Verdict::MemoryLimit => 'M',
        Verdict::OutputLimit => 'O',
        Verdict::Crash => 'C',
        Verdict::RuleViolation => 'R',
        Verdict::LoadError => 'L',
        Verdict::Missing => '–',
        Verdict::Ungraded => '?',
    }
}

pub fn get_css_class(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Ungraded => "ungraded",
        Verdict::Missing => "absent",
        Verdict::LoadError => "unloaded",
        _ => "fail",
    }
}

#[cfg(test)]
mod tests {
    use super::split_code_spans;

    #[test]
    fn backticks_delimit_code_only_in_pairs_of_equal_runs() {
        assert_eq!(split_code_spans("call `f(x)` or ``a`b``."), ["call ", "f(x)", " or ", "a`b", "."]);
        assert_eq!(split_code_spans("so:\n```py\nx = 1\n```"), ["so:\n", "x = 1", ""]);
        assert_eq!(split_code_spans("it`s é"), ["it`s é"]);
    }
}
