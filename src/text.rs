//! Small text helpers that several stages share.

use std::borrow::Cow;
use std::fmt::Write;

/// Whether `text` is one or more ASCII digits.
pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `c` is a control, bidirectional or invisible character, or is invalid in XML.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{a0}' | '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202f}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Escapes invisible characters, except line breaks and tabs.
pub fn escape_control_chars(text: &str) -> Cow<'_, str> {
    escape_matching_chars(text, |c| is_invisible(c) && !matches!(c, '\n' | '\t'))
}

/// Escapes invisible characters, including line breaks.
pub fn escape_line(text: &str) -> Cow<'_, str> {
    escape_matching_chars(text, is_invisible)
}

fn escape_matching_chars(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped_text = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if needs_escape(c) { escaped_text.extend(c.escape_default()) } else { escaped_text.push(c) }
    }
    Cow::Owned(escaped_text)
}

/// At most `max_chars` characters, with `…` where the rest was.
pub fn truncate_chars(text: &str, max_chars: usize) -> Cow<'_, str> {
    match (text.len() > max_chars).then(|| text.char_indices().nth(max_chars)).flatten() {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// A name without its case style, so that `winning_card`, `winningCard` and `Winning-Card` are one.
pub fn normalize_name(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

/// The candidate that `name` is most likely a misspelling of.
pub fn find_closest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = normalize_name(&truncate_chars(name, 100));
    let compute_similarity = |candidate: &str| {
        let candidate = normalize_name(&truncate_chars(candidate, 100));
        let is_prefix =
            name.len().min(candidate.len()) >= 3 && (name.starts_with(&candidate) || candidate.starts_with(&name));
        strsim::normalized_damerau_levenshtein(&name, &candidate).max(if is_prefix { 0.6 } else { 0.0 })
    };
    let scored_candidates = candidates.into_iter().map(|candidate| (compute_similarity(candidate), candidate));
    scored_candidates
        .filter(|(score, _)| *score >= 0.6)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, candidate)| candidate)
}

/// Whether `name` is `expected_name` with a typing error. It is far stricter than [`find_closest_name`], since a student
/// who renames an unrelated function loses its points.
pub fn is_misspelling(name: &str, expected_name: &str) -> bool {
    let is_close = |word: &str, expected_word: &str| {
        let list_digits = |word: &str| word.matches(|c: char| c.is_ascii_digit()).collect::<String>();
        let max_distance = if expected_word.len() < 8 { 1 } else { 2 };
        // Replacing a letter of a short word makes another word, as in `sum` and `sub`.
        let is_replacement = word.len() == expected_word.len() && strsim::hamming(word, expected_word) == Ok(1);
        word.len().abs_diff(expected_word.len()) <= max_distance
            && word.chars().next() == expected_word.chars().next()
            && list_digits(word) == list_digits(expected_word)
            && !(is_replacement && word.len() < 5)
            && strsim::osa_distance(word, expected_word) <= max_distance
    };
    let [name, expected_name] =
        [name, expected_name].map(|name| heck::ToSnakeCase::to_snake_case(&*truncate_chars(name, 100)));
    let [words, expected_words] = [&name, &expected_name].map(|name| name.split('_').collect::<Vec<_>>());
    let (name, expected_name) = (words.concat(), expected_words.concat());
    if words.len() == expected_words.len() {
        name != expected_name
            && words.iter().zip(expected_words).all(|(word, expected_word)| is_close(word, expected_word))
    } else {
        strsim::osa_distance(&name, &expected_name) == 1 && is_close(&name, &expected_name)
    }
}

/// `1 case`, `2 cases`.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Text from bytes, following a byte-order mark.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// ``; did you mean `x`?`` where a candidate is close, and otherwise nothing.
pub fn suggest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    find_closest_name(name, candidates)
        .map(|closest_name| format!("; did you mean `{closest_name}`?"))
        .unwrap_or_default()
}

/// The text of a file that a solution wrote, without its byte-order mark.
pub fn decode_file_text(bytes: &[u8]) -> String {
    escape_invalid_utf8(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

/// Decodes UTF-8, with lone surrogates and invalid bytes escaped.
pub fn escape_invalid_utf8(mut bytes: &[u8]) -> String {
    let mut text = String::new();
    while let Some(chunk) = bytes.utf8_chunks().next() {
        text.push_str(chunk.valid());
        bytes = match &bytes[chunk.valid().len()..] {
            [0xed, high_byte @ 0xa0..=0xbf, low_byte @ 0x80..=0xbf, rest @ ..] => {
                let _ =
                    write!(text, "\\u{:04x}", 0xd000 | u32::from(high_byte & 0x3f) << 6 | u32::from(low_byte & 0x3f));
                rest
            }
            [invalid_byte, rest @ ..] => {
                let _ = write!(text, "\\x{invalid_byte:02x}");
                rest
            }
            [] => &[],
        };
    }
    text
}
