//! How close a wrong text is to the expected one. It never decides a verdict.

use std::sync::LazyLock;

use regex::Regex;

/// The first of these that is all that two texts differ in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TextSimilarity {
    Whitespace,
    LetterCase,
    Punctuation,
    /// The actual text has the expected words and numbers in order, and other words besides.
    SurroundingText,
}

pub fn find_text_similarity(expected: &str, actual: &str) -> Option<TextSimilarity> {
    // A number keeps its sign and its decimal point, which are not mere punctuation.
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"-?[0-9]+(?:\.[0-9]+)?|\p{Alphabetic}+").expect("the pattern is valid"));
    let texts = [expected, actual];
    let [expected_tokens, actual_tokens] =
        texts.map(|text| TOKEN.find_iter(text).map(|token| token.as_str().to_lowercase()).collect::<Vec<_>>());
    let is_word = |token: &&String| token.starts_with(char::is_alphabetic);
    let has_same_numbers = || {
        let is_number = |token: &&String| !is_word(token);
        expected_tokens.iter().filter(is_number).eq(actual_tokens.iter().filter(is_number))
    };
    let [dense_expected, dense_actual] = texts.map(|text| text.split_whitespace().collect::<String>());
    let mut remaining_tokens = actual_tokens.iter();
    if dense_expected == dense_actual && has_same_numbers() {
        Some(TextSimilarity::Whitespace)
    } else if dense_expected.to_lowercase() == dense_actual.to_lowercase() && has_same_numbers() {
        Some(TextSimilarity::LetterCase)
    } else if expected_tokens.is_empty() {
        None
    } else if expected_tokens == actual_tokens {
        Some(TextSimilarity::Punctuation)
    } else {
        let has_more_words =
            actual_tokens.iter().filter(is_word).count() > expected_tokens.iter().filter(is_word).count();
        // Words around a word may reverse its meaning, as in `not prime`.
        let has_answer = expected_tokens.iter().any(|token| !is_word(&token))
            && expected_tokens.iter().all(|token| remaining_tokens.any(|actual_token| actual_token == token));
        (has_more_words && has_answer).then_some(TextSimilarity::SurroundingText)
    }
}
