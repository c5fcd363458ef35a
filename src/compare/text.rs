//! Matching standard output and files.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::mismatch::TextMismatch;
use super::values::Comparator;
use crate::model::{PromptPolicy, TextMatcher, Transcript, Value};

/// The last line of a text that was truncated.
pub const TRUNCATION_MARKER: &str = "…";

static NUMBER_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?").expect("the pattern is valid")
});

/// Without line ends, trailing white space or trailing blank lines.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.trim_end().lines().map(str::trim_end)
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

fn parse_number(text: &str) -> Value {
    text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Float)).unwrap_or(Value::Null)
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

/// `None` if any variant of the output matches; otherwise the closest variant and its mismatch.
pub fn find_output_mismatch<'t>(
    matcher: &TextMatcher,
    transcript: &'t Transcript,
    prompt_policy: PromptPolicy,
    comparator: Comparator,
) -> Option<(TextMismatch, Cow<'t, str>)> {
    let mut output_variants = vec![Cow::Borrowed(&transcript.output[..])];
    if prompt_policy == PromptPolicy::Ignore && !transcript.reads.is_empty() {
        output_variants.push(transcript.remove_prompts(|_, _| true).into());
        // The solution did not print the typed input, so that alone must not satisfy a pattern.
        let input = transcript.join_input();
        let is_in_input = |substring: &String| {
            find_substring_end(
                &normalize_for_matching(&input, matcher),
                &normalize_for_matching(substring, matcher),
                0,
                comparator,
            )
            .is_some()
        };
        // Without a prompt, the echo of `3` would complete a countdown that wrongly starts at 2.
        if transcript.reads[0].offset > 0
            && !matcher.contains.iter().any(is_in_input)
            && !matcher.matches.as_ref().is_some_and(|regex| regex.is_match(&input))
        {
            output_variants.insert(0, transcript.echo_input().into());
        }
    }
    let mismatches = output_variants
        .into_iter()
        .map(|output_variant| Some((find_text_mismatch(matcher, &output_variant, comparator)?, output_variant)));
    let count_common_bytes = |output_variant: &str| {
        matcher
            .equals
            .first()
            .map_or(0, |text| text.bytes().zip(output_variant.bytes()).take_while(|(a, b)| a == b).count())
    };
    mismatches
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .max_by_key(|(_, output_variant)| count_common_bytes(output_variant))
}

pub fn find_text_mismatch(matcher: &TextMatcher, text: &str, comparator: Comparator) -> Option<TextMismatch> {
    let normalized_text = normalize_for_matching(text, matcher);
    if let Some(first_expected_text) = matcher.equals.first()
        && !matcher
            .equals
            .iter()
            .any(|expected| are_lines_equal(&normalize_for_matching(expected, matcher), &normalized_text, comparator))
    {
        return Some(TextMismatch::NotEqual { expected: first_expected_text.clone() });
    }
    let find_from = |substring: &str, start| {
        find_substring_end(
            &normalized_text,
            &normalize_for_matching(substring.trim_end_matches('\n'), matcher),
            start,
            comparator,
        )
    };
    let mut start = 0;
    for (index, substring) in matcher.contains.iter().enumerate() {
        let Some(end) = find_from(substring, start) else {
            let preceding_substring = find_from(substring, 0).map(|_| matcher.contains[index - 1].clone());
            return Some(TextMismatch::MissingSubstring { substring: substring.clone(), preceding_substring });
        };
        start = end;
    }
    if let Some(substring) = matcher.excludes.iter().find(|substring| find_from(substring, 0).is_some()) {
        return Some(TextMismatch::ExcludedSubstring { substring: substring.clone() });
    }
    let regex = matcher.matches.as_ref()?;
    let is_match = regex.is_match(text) || regex.is_match(&split_lines(text).collect::<Vec<_>>().join("\n"));
    (!is_match).then(|| TextMismatch::NoMatch { pattern: regex.as_str().to_owned() })
}

fn normalize_for_matching<'t>(text: &'t str, matcher: &TextMatcher) -> Cow<'t, str> {
    match (matcher.ignores_case, text.contains("\r\n")) {
        (true, _) => text.to_lowercase().replace("\r\n", "\n").into(),
        (false, true) => text.replace("\r\n", "\n").into(),
        (false, false) => text.into(),
    }
}

fn are_lines_equal(expected: &str, actual: &str, comparator: Comparator) -> bool {
    let (expected, actual) = (split_lines(expected), split_lines(actual));
    let parse_lines =
        |lines: &mut dyn Iterator<Item = &str>| Value::list(lines.map(|line| parse_line(line, comparator)));
    expected.clone().eq(actual.clone())
        || (expected.clone().count() == actual.clone().count()
            && comparator.matches(&parse_lines(&mut { expected }), &parse_lines(&mut { actual })))
}

/// Where the first occurrence of `substring` from `start` ends. A number does not occur inside a longer one.
fn find_substring_end(text: &str, substring: &str, start: usize, comparator: Comparator) -> Option<usize> {
    if comparator.comparison.tolerance.is_some()
        && NUMBER_PATTERN.find(substring).is_some_and(|number| number.len() == substring.len())
    {
        let is_close = |number_match: &regex::Match| {
            comparator.matches(&parse_number(substring), &parse_number(number_match.as_str()))
        };
        return NUMBER_PATTERN.find_iter(&text[start..]).find(is_close).map(|number_match| start + number_match.end());
    }
    let mut offset = start;
    loop {
        offset += text[offset..].find(substring)?;
        let end = offset + substring.len();
        if !extends_number_before(&text.as_bytes()[..offset], substring)
            && !extends_number_after(substring, &text.as_bytes()[end..])
        {
            return Some(end);
        }
        offset = text.ceil_char_boundary(offset + 1);
    }
}

fn extends_number_before(preceding_bytes: &[u8], substring: &str) -> bool {
    substring.starts_with(|c: char| c.is_ascii_digit())
        && match preceding_bytes {
            [.., b'0'..=b'9'] | [b'-' | b'.'] | [.., b'0'..=b'9', b'.'] => true,
            // A minus sign, as opposed to a range's hyphen or a separator line of dashes.
            [.., previous_byte, b'-'] => !previous_byte.is_ascii_alphanumeric() && *previous_byte != b'-',
            [.., previous_byte, b'.'] => previous_byte.is_ascii_whitespace(),
            _ => false,
        }
}

fn extends_number_after(substring: &str, following_bytes: &[u8]) -> bool {
    substring.ends_with(|c: char| c.is_ascii_digit())
        && matches!(following_bytes, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..])
}
