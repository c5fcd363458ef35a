//! Line diffs. A diff never decides a verdict.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::message::{Message, Style};
use crate::compare::{Comparator, TRUNCATION_MARKER, parse_line, split_lines};
use crate::text::{escape_line, format_count, truncate_chars};

/// A longer line is truncated to a window around its first difference.
pub const MAX_LINE_CHARS: usize = 100;
pub const CONTEXT_CHARS: usize = 30;
pub const DIFF_TIMEOUT: Duration = Duration::from_millis(500);
const CONTEXT_LINES: usize = 2;
const MAX_LINES_COMPARED: usize = 200;
const MAX_LINES_SHOWN: usize = 23;

/// `label` says what the actual text is, such as `printed`. A difference that `comparator` allows is not a change.
pub fn write_text_diff(message: &mut Message, expected: &str, actual: &str, label: &str, comparator: Comparator) {
    let comparison = comparator.comparison;
    let normalize_line = |line: &str| {
        let line = if comparison.ignores_case { line.to_lowercase() } else { line.to_owned() };
        let line =
            if comparison.ignores_whitespace { line.split_whitespace().collect::<Vec<_>>().join(" ") } else { line };
        parse_line(&line, comparator)
    };
    let [mut expected, mut actual] = [expected, actual].map(|text| {
        split_lines(text).filter(|line| !comparison.ignores_whitespace || !line.is_empty()).collect::<Vec<_>>()
    });
    if comparison.is_unordered() {
        expected.sort_unstable();
        actual.sort_unstable();
    }
    for (expected, actual) in expected.iter_mut().zip(&actual).filter(|_| comparison.is_lenient()) {
        if comparator.for_items().matches(&normalize_line(expected), &normalize_line(actual)) {
            *expected = actual;
        }
    }
    let suffix = if comparison.is_unordered() { ", both sorted" } else { "" };
    write_line_diff(message, &expected, &actual, &format!("{label}{suffix}"));
}

pub fn write_line_diff<T: AsRef<str>>(message: &mut Message, expected: &[T], actual: &[T], label: &str) {
    let common_line_count = expected.iter().zip(actual).take_while(|(a, b)| a.as_ref() == b.as_ref()).count();
    let skipped_count = common_line_count.saturating_sub(CONTEXT_LINES);
    let [expected_lines, actual_lines] = [expected, actual]
        .map(|lines| lines[skipped_count..].iter().take(MAX_LINES_COMPARED).map(AsRef::as_ref).collect::<Vec<&str>>());
    // Every line is truncated at the same column, chosen so that the first difference is visible.
    let differing_lines = [expected, actual].map(|lines| lines.get(common_line_count).map_or("", AsRef::as_ref));
    let column = differing_lines[0].chars().zip(differing_lines[1].chars()).take_while(|(a, b)| a == b).count();
    let start = if column > MAX_LINE_CHARS - CONTEXT_CHARS { column - CONTEXT_CHARS } else { 0 };
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_slices(&expected_lines, &actual_lines);
    let mut lines = Vec::new();
    for (index, group) in diff.grouped_ops(CONTEXT_LINES).iter().enumerate() {
        lines.extend((index > 0).then(|| (Style::Quoted, "  …".to_owned())));
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let (style, indent) = match change.tag() {
                ChangeTag::Delete => (Style::Expected, ""),
                ChangeTag::Insert => (Style::Actual, ""),
                ChangeTag::Equal => (Style::Quoted, "  "),
            };
            let text: String = change.value().chars().skip(start).take(MAX_LINE_CHARS + 1).collect();
            let ellipsis = if start > 0 { "…" } else { "" };
            lines.push((style, format!("{indent}{ellipsis}{}", escape_line(&truncate_chars(&text, MAX_LINE_CHARS)))));
        }
    }
    message.push_indented_line(
        Style::Prose,
        format!("- expected, + {label}; the first difference is on line {}", common_line_count + 1),
    );
    lines.iter().take(MAX_LINES_SHOWN).for_each(|(style, line)| message.push_indented_line(*style, line));
    if lines.len() > MAX_LINES_SHOWN {
        let is_truncated = actual.last().is_some_and(|last_line| last_line.as_ref() == TRUNCATION_MARKER);
        let actual_count_text =
            if is_truncated { "output over the size limit".to_owned() } else { actual.len().to_string() };
        message.push_indented_line(
            Style::Prose,
            format!("  … (expected {}, got {actual_count_text})", format_count(expected.len(), "line")),
        );
    }
}
