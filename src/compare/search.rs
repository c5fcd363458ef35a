//! Finding a word or a number in a text, but not inside a longer one.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::values::Comparator;
use crate::model::Value;

/// More than the length of any number that has thousands separators.
const MAX_NUMBER_BYTES: usize = 64;

pub(super) static NUMBER_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?").expect("the pattern is valid")
});

pub(super) fn parse_number(text: &str) -> Value {
    text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Float)).unwrap_or(Value::Null)
}

/// What an occurrence may not be a part of. It is never a part of a longer run of digits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Boundary {
    Digits,
    WordsAndDigitGroups,
}

/// Where the first occurrence of `substring` from `start` ends.
pub fn find_substring_end(
    text: &str,
    substring: &str,
    start: usize,
    comparator: Comparator,
    boundary: Boundary,
) -> Option<usize> {
    let is_whole = |range: &Range<usize>| {
        boundary == Boundary::Digits
            || !(splits_word(text, range.start) || splits_word(text, range.end) || splits_digit_groups(text, range))
    };
    if comparator.comparison.tolerance.is_some()
        && NUMBER_PATTERN.find(substring).is_some_and(|number| number.len() == substring.len())
    {
        let ranges =
            NUMBER_PATTERN.find_iter(&text[start..]).map(|number| start + number.start()..start + number.end());
        let is_close =
            |range: &Range<usize>| comparator.matches(&parse_number(substring), &parse_number(&text[range.clone()]));
        return ranges.filter(is_close).find(is_whole).map(|range| range.end);
    }
    let mut offset = start;
    loop {
        offset += text[offset..].find(substring)?;
        let end = offset + substring.len();
        if !extends_number_before(&text.as_bytes()[..offset], substring)
            && !extends_number_after(substring, &text.as_bytes()[end..])
            && is_whole(&(offset..end))
        {
            return Some(end);
        }
        offset = text.ceil_char_boundary(offset + 1);
    }
}

/// Only letters that have a case count, since scripts such as Chinese do not separate words.
fn splits_word(text: &str, offset: usize) -> bool {
    let is_letter = |c: char| c.is_lowercase() || c.is_uppercase();
    text[..offset].ends_with(is_letter) && text[offset..].starts_with(is_letter)
}

/// Whether an end of `range` is at a comma of a number such as `5,000`. In `4,5,6` or `5,100,7`, the commas are a list's.
fn splits_digit_groups(text: &str, range: &Range<usize>) -> bool {
    static GROUPED_NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[1-9][0-9]{0,2}(,[0-9]{3})+$").expect("the pattern is valid"));
    let is_part = |byte: &u8| byte.is_ascii_digit() || *byte == b',';
    let is_separator = |offset: usize| {
        let (before, after) = text.as_bytes().split_at(offset.min(text.len()));
        after.first() == Some(&b',') && {
            let start = offset - before.iter().rev().take(MAX_NUMBER_BYTES).take_while(|byte| is_part(byte)).count();
            let end = offset + after.iter().take(MAX_NUMBER_BYTES).take_while(|byte| is_part(byte)).count();
            let has_next_group = after.get(1).is_some_and(u8::is_ascii_digit);
            has_next_group
                && !text[..start].ends_with('.')
                && GROUPED_NUMBER.is_match(text[start..end].trim_matches(','))
        }
    };
    let (found_text, is_digit) = (&text[range.clone()], |c: char| c.is_ascii_digit());
    (found_text.starts_with(is_digit)
        && text[..range.start]
            .strip_suffix(',')
            .is_some_and(|before| before.ends_with(is_digit) && is_separator(before.len())))
        || (found_text.ends_with(is_digit) && is_separator(range.end))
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
