//! The strings that resemble the written ones: a vocabulary, a format, words or characters.

use std::collections::BTreeSet;

use super::literals::Literals;
use crate::generate::{CollectionConstraints, Constraints, generate_arguments};
use crate::model::{Container, Type, Value};

/// How many strings are sampled for a format or for sentences.
const POOL_SIZE: usize = 400;

/// How far the sampled values go beyond the written ones.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SamplingScope {
    /// Allows what no written case has but a task often does: an empty list, a repeated item, a negative number.
    pub is_extrapolated: bool,
    /// At most about this many distinct items, and items in a list. Few values collide often, and collisions find bugs.
    pub width: usize,
}

pub fn build_one_of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Constraints {
    Constraints::OneOf(texts.into_iter().collect::<BTreeSet<_>>().into_iter().map(Value::from).collect())
}

pub fn build_collection(length: std::ops::RangeInclusive<usize>, items: Constraints) -> Box<CollectionConstraints> {
    Box::new(CollectionConstraints {
        length_range: length,
        item_constraints: items,
        is_sorted: false,
        is_unique: false,
        distinct_items: Vec::new(),
    })
}

/// The words that a position is limited to, if its `texts` repeat or the reference lists them.
pub fn find_vocabulary(texts: &[&str], literals: &Literals) -> Option<Vec<String>> {
    let distinct_texts: BTreeSet<_> = texts.iter().copied().collect();
    let is_repetitive = texts.len() >= 6
        && 2 * distinct_texts.len() <= texts.len()
        && distinct_texts.iter().all(|text| !text.contains(' '));
    let literal_vocabulary = literals.find_vocabulary(texts).map(<[String]>::to_vec);
    literal_vocabulary.or_else(|| is_repetitive.then(|| distinct_texts.into_iter().map(str::to_owned).collect()))
}

/// `texts` is not empty, and is not limited to a vocabulary.
pub fn infer_text(texts: &[&str], literals: &Literals, scope: SamplingScope) -> Constraints {
    if let Some(fields) = infer_format(texts, literals) {
        return sample_texts(texts, Constraints::Tuple(fields), "");
    }
    let (min_length, max_length) = texts
        .iter()
        .map(|text| text.chars().count())
        .fold((usize::MAX, 0), |(min, max), length| (min.min(length), max.max(length)));
    if texts.iter().any(|text| text.trim().contains(' ')) {
        let words: Vec<_> = texts.iter().flat_map(|text| text.split_whitespace()).collect();
        let variants: Vec<_> = words.iter().flat_map(|word| list_word_variants(word, texts)).collect();
        let has_empty_word = scope.is_extrapolated || texts.iter().any(|text| text.contains("  "));
        let words =
            words.iter().copied().chain(variants.iter().map(String::as_str)).chain(has_empty_word.then_some(""));
        let Constraints::OneOf(mut options) = build_one_of(words) else { return build_one_of(texts.iter().copied()) };
        options.sort_by_key(|word| word.as_str().map(str::to_lowercase));
        let step = (options.len() / (3 * scope.width.min(100))).max(1);
        let options = options.chunks(3).step_by(step).flatten().cloned().collect();
        let min_word_count = usize::from(min_length > 0 && !scope.is_extrapolated);
        return sample_texts(
            texts,
            Constraints::Sequence(
                Container::List,
                build_collection(min_word_count..=scope.width.min(5), Constraints::OneOf(options)),
            ),
            " ",
        );
    }
    let characters: Vec<_> = texts.iter().flat_map(|text| text.chars()).map(String::from).collect();
    let characters: Vec<_> = characters.iter().map(String::as_str).collect();
    let mut alphabet: Vec<_> = literals
        .find_vocabulary(&characters)
        .unwrap_or_default()
        .iter()
        .map(String::as_str)
        .chain(characters)
        .collect();
    alphabet.sort_unstable();
    let mut character_counts: Vec<_> =
        alphabet.chunk_by(|a, b| a == b).map(|run| (std::cmp::Reverse(run.len()), run[0])).collect();
    character_counts.sort_unstable();
    let mut alphabet: Vec<_> =
        character_counts.iter().take(scope.width).map(|(_, character)| (*character).to_owned()).collect();
    if has_mixed_case(texts) {
        alphabet
            .extend(alphabet.clone().iter().flat_map(|character| [character.to_lowercase(), character.to_uppercase()]));
    }
    let has_fixed_length = min_length == max_length && texts.len() >= 3;
    let min_length = if has_fixed_length { min_length } else { min_length.min(usize::from(!scope.is_extrapolated)) };
    let max_length =
        if has_fixed_length { max_length } else { max_length.max(4).min(scope.width.saturating_add(2)).max(1) };
    let alphabet = if alphabet.is_empty() { vec!["a".to_owned()] } else { alphabet };
    Constraints::Str(build_collection(min_length..=max_length, build_one_of(alphabet.iter().map(String::as_str))))
}

fn has_mixed_case(texts: &[&str]) -> bool {
    [char::is_lowercase, char::is_uppercase].iter().all(|is_case| texts.iter().any(|text| text.contains(is_case)))
}

/// A word in the other letter case, without its punctuation, and shortened.
fn list_word_variants(word: &str, texts: &[&str]) -> Vec<String> {
    let stripped_word = word.trim_matches(|c: char| !c.is_alphanumeric());
    if !stripped_word.chars().all(char::is_alphabetic) || stripped_word.is_empty() {
        return Vec::new();
    }
    let capitalized_word =
        stripped_word.chars().take(1).flat_map(char::to_uppercase).chain(stripped_word.chars().skip(1)).collect();
    let case_variants =
        has_mixed_case(texts).then(|| [stripped_word.to_lowercase(), capitalized_word, stripped_word.to_uppercase()]);
    [stripped_word.to_owned(), stripped_word.chars().take(1).collect()]
        .into_iter()
        .chain(case_variants.into_iter().flatten())
        .collect()
}

/// The options for each field, if all `texts` are numbers between the same separators, or short codes of one length.
fn infer_format(texts: &[&str], literals: &Literals) -> Option<Vec<Constraints>> {
    let split_numbers = |text: &&str| {
        text.as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
            .map(|run| String::from_utf8_lossy(run).into_owned())
            .collect::<Vec<_>>()
    };
    let split_characters = |text: &&str| text.chars().map(String::from).collect::<Vec<_>>();
    let is_short_code = texts.len() >= 4
        && texts
            .iter()
            .all(|text| (1..=3).contains(&text.chars().count()) && text.chars().count() == texts[0].chars().count());
    let rows: Vec<_> = if is_short_code {
        texts.iter().map(split_characters).collect()
    } else {
        texts.iter().map(split_numbers).collect()
    };
    if !is_short_code && (rows[0].len() < 3 || rows.iter().any(|row| row.len() != rows[0].len())) {
        return None;
    }
    let infer_field = |index: usize| {
        let column: Vec<_> = rows.iter().map(|row| row[index].as_str()).collect();
        if is_short_code {
            let literal_vocabulary = literals.find_vocabulary(&column).unwrap_or_default();
            return Some(build_one_of(literal_vocabulary.iter().map(String::as_str).chain(column.iter().copied())));
        }
        let Ok(numbers) = column.iter().map(|text| text.parse::<u32>()).collect::<Result<Vec<_>, _>>() else {
            let is_separator = column.iter().collect::<BTreeSet<_>>().len() <= 2
                && !column[0].starts_with(|c: char| c.is_ascii_digit());
            return is_separator.then(|| build_one_of(column.iter().copied()));
        };
        let (min, max) = (*numbers.iter().min()?, *numbers.iter().max()?);
        let width = column.iter().map(|text| text.len()).min()?;
        let field_numbers =
            (if max < 100 { min.min(1) } else { min }..=max).step_by((max - min) as usize / 200 + 1).chain(numbers);
        Some(build_one_of(
            field_numbers.map(|number| format!("{number:0width$}")).collect::<Vec<_>>().iter().map(String::as_str),
        ))
    };
    (0..rows[0].len()).map(infer_field).collect()
}

/// A pool of the written `texts`, and of sampled lists of `parts` joined by `separator`.
fn sample_texts(texts: &[&str], parts: Constraints, separator: &str) -> Constraints {
    let parameters = [(Type::Any, parts)];
    let join_parts = |call: Vec<Value>| {
        call[0].as_items().unwrap_or_default().iter().filter_map(Value::as_str).collect::<Vec<_>>().join(separator)
    };
    let sampled_texts: Vec<_> = generate_arguments(&parameters, 0, 0..POOL_SIZE).map(join_parts).collect();
    build_one_of(texts.iter().copied().chain(sampled_texts.iter().map(String::as_str)))
}
