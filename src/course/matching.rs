//! Matches two lists of people by id or by name. An entry with several possible matches is `Ambiguous`.

use crate::text::is_digits;
use std::collections::HashMap;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MatchResult {
    /// An index into the candidates.
    Unique(usize),
    Ambiguous,
    None,
}

/// For each of `ids`, the equal candidate. Failing that, the one that differs only as a spreadsheet would change it:
/// in letter case, leading zeros or a trailing `.0`. An empty id matches nothing.
pub fn match_ids(ids: &[&str], candidates: &[&str]) -> Vec<MatchResult> {
    let exact_groups = group_indices(candidates, str::to_owned);
    let normalized_matches = match_keys(ids, candidates, normalize_id);
    let match_id = |(id, fallback): (&&str, MatchResult)| match exact_groups.get(*id).map(Vec::as_slice) {
        Some(&[index]) => MatchResult::Unique(index),
        Some(_) => MatchResult::Ambiguous,
        None => fallback,
    };
    ids.iter().zip(normalized_matches).map(match_id).collect()
}

/// For each of `names`, the candidate with the same words in any order, if the name is unique in both lists.
pub fn match_names(names: &[&str], candidates: &[&str]) -> Vec<MatchResult> {
    match_keys(names, candidates, |name| split_words(name).join(" "))
}

/// Whether `download_name` has every word of `full_name`. Older Moodle versions put the group's name before it.
pub fn are_names_compatible(download_name: &str, full_name: &str) -> bool {
    let (download_words, words) = (split_words(download_name), split_words(full_name));
    let normalize_letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    !words.is_empty()
        && (words.iter().all(|word| download_words.contains(word))
            || normalize_letters(download_name) == normalize_letters(full_name))
}

fn match_keys(texts: &[&str], candidates: &[&str], get_key: impl Fn(&str) -> String) -> Vec<MatchResult> {
    let (text_groups, candidate_groups) = (group_indices(texts, &get_key), group_indices(candidates, &get_key));
    let match_key = |key: String| match candidate_groups.get(&key).map(Vec::as_slice) {
        Some(&[index]) if text_groups[&key].len() == 1 => MatchResult::Unique(index),
        Some(_) => MatchResult::Ambiguous,
        None => MatchResult::None,
    };
    texts.iter().map(|text| match_key(get_key(text))).collect()
}

fn group_indices(texts: &[&str], get_key: impl Fn(&str) -> String) -> HashMap<String, Vec<usize>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    texts.iter().enumerate().for_each(|(index, text)| groups.entry(get_key(text)).or_default().push(index));
    groups.remove("");
    groups
}

fn normalize_id(id: &str) -> String {
    let digits = id.strip_suffix(".0").unwrap_or(id);
    if is_digits(digits) { format!("0{}", digits.trim_start_matches('0')) } else { id.to_lowercase() }
}

/// Sorted and in lower case. Apostrophes are dropped, as platforms drop them from file names.
fn split_words(name: &str) -> Vec<String> {
    let name = name.to_lowercase().replace(['\'', '’'], "");
    let mut words: Vec<_> =
        name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect();
    words.sort();
    words
}
