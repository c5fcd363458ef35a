//! Matching standard output and files.

use std::borrow::Cow;

use super::mismatch::TextMismatch;
use super::search::{Boundary, NUMBER_PATTERN, find_substring_end, parse_number};
use super::values::Comparator;
use crate::model::{Comparison, ItemOrder, TextMatcher, Value};

/// The last line of a text that was truncated.
pub const TRUNCATION_MARKER: &str = "…";

const MAX_DIGIT_GROUPS: usize = 16;

/// Without line ends, white space at the end of a line, or blank lines at the start or the end.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.trim_end().lines().map(str::trim_end).skip_while(|line| line.is_empty())
}

/// A line, split into its text and its numbers if `comparator` has a tolerance.
pub fn parse_line(line: &str, comparator: Comparator) -> Value {
    if comparator.comparison.tolerance.is_none() {
        return line.into();
    }
    Value::list(
        NUMBER_PATTERN
            .split(line)
            .map(Value::from)
            .chain(NUMBER_PATTERN.find_iter(line).map(|number_match| parse_number(number_match.as_str()))),
    )
}

/// The lines of `text` up to about `max_bytes`. Trailing white space does not count, however much there is.
pub fn truncate_text(text: &str, max_bytes: usize) -> String {
    let mut truncated_text = String::new();
    for line in split_lines(text) {
        truncated_text.extend([&line[..line.floor_char_boundary(max_bytes)], "\n"]);
        if truncated_text.len() > max_bytes {
            return truncated_text + TRUNCATION_MARKER;
        }
    }
    truncated_text
}

pub fn find_text_mismatch(matcher: &TextMatcher, text: &str, comparator: Comparator) -> Option<TextMismatch> {
    let comparison = Comparison {
        ignores_case: matcher.ignores_case || comparator.comparison.ignores_case,
        ..comparator.comparison
    };
    let normalized_text = normalize_text(text, comparison);
    if let Some(first_expected_text) = matcher.equals.first()
        && !matcher
            .equals
            .iter()
            .any(|expected| are_lines_equal(&normalize_text(expected, comparison), &normalized_text, comparator))
    {
        return Some(TextMismatch::NotEqual { expected: first_expected_text.clone() });
    }
    let find_from = |substring: &str, start, boundary| {
        find_substring_end(
            &normalized_text,
            &normalize_text(substring.trim_end_matches('\n'), comparison),
            start,
            comparator,
            boundary,
        )
    };
    let (mut start, mut index) = (0, 0);
    while let Some(substring) = matcher.contains.get(index) {
        // Adjacent items may together be what looks like one number, as 100 and 200 are in `100,200`.
        let find_items = |count: usize| {
            let items = matcher.contains.get(index..index + count)?.join(",");
            Some((find_from(&items, start, Boundary::WordsAndDigitGroups)?, index + count))
        };
        let Some(position) = (1..=MAX_DIGIT_GROUPS).find_map(find_items) else {
            let preceding_substring =
                find_from(substring, 0, Boundary::WordsAndDigitGroups).map(|_| matcher.contains[index - 1].clone());
            return Some(TextMismatch::MissingSubstring { substring: substring.clone(), preceding_substring });
        };
        (start, index) = position;
    }
    if let Some(substring) =
        matcher.excludes.iter().find(|substring| find_from(substring, 0, Boundary::Digits).is_some())
    {
        return Some(TextMismatch::ExcludedSubstring { substring: substring.clone() });
    }
    let regex = matcher.matches.as_ref()?;
    let is_match = regex.is_match(text) || regex.is_match(&split_lines(text).collect::<Vec<_>>().join("\n"));
    (!is_match).then(|| TextMismatch::NoMatch { pattern: regex.as_str().to_owned() })
}

fn normalize_text(text: &str, comparison: Comparison) -> Cow<'_, str> {
    let text = if comparison.ignores_case { text.to_lowercase().into() } else { Cow::Borrowed(text) };
    let join_words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    if comparison.ignores_whitespace && comparison.is_unordered() {
        text.lines().map(join_words).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n").into()
    } else if comparison.ignores_whitespace {
        join_words(&text).into()
    } else if text.contains("\r\n") {
        text.replace("\r\n", "\n").into()
    } else {
        text
    }
}

fn are_lines_equal(expected: &str, actual: &str, comparator: Comparator) -> bool {
    let (expected, actual) = (split_lines(expected), split_lines(actual));
    let parse_lines =
        |lines: &mut dyn Iterator<Item = &str>| Value::list(lines.map(|line| parse_line(line, comparator)));
    // The words and numbers of a line keep their order.
    let order = if comparator.comparison.is_unordered() { ItemOrder::Any } else { ItemOrder::Fixed };
    let comparator = Comparator { comparison: Comparison { order, ..comparator.comparison }, ..comparator };
    expected.clone().eq(actual.clone())
        || (expected.clone().count() == actual.clone().count()
            && comparator.matches(&parse_lines(&mut { expected }), &parse_lines(&mut { actual })))
}
