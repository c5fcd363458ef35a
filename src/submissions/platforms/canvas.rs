//! Canvas: `<name>[_LATE]_<user id>_<file id>_<file>`, all in one directory.
//!
//! A group's name and a file's name may both contain numbers, so one entry can have several parses.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::layout::{Attribution, Layout, TEXT_ENTRY_MESSAGE, is_database_id};
use crate::results::Platform;
use crate::submissions::item::Item;

#[derive(Debug, PartialEq)]
pub struct EntryName<'a> {
    pub student_name: String,
    pub is_late: bool,
    pub user_id: &'a str,
    /// `None` for a typed or linked answer.
    pub file_id: Option<u64>,
    pub file: String,
}

/// Every parse of `name`, from the leftmost user id to the rightmost.
fn list_candidate_parses(name: &str) -> Vec<EntryName<'_>> {
    let tokens: Vec<_> = name.split('_').collect();
    let is_anonymous =
        |index: usize| matches!(tokens[..index], ["anon"] | ["LATE", "anon"]) && tokens[index].len() == 5;
    let parse_at_index = |index: usize| {
        let (file_id, file) = match tokens[index + 1..] {
            [page @ ("text.html" | "link.html")] => (None, page.to_owned()),
            [id, ref file @ ..] if is_database_id(id) => (Some(id.parse().ok()?), file.join("_")),
            _ => return None,
        };
        let name_tokens: Vec<_> = tokens[..index].iter().copied().filter(|token| *token != "LATE").collect();
        let is_late = name_tokens.len() < index;
        (!file.is_empty()).then(|| EntryName {
            student_name: name_tokens.join("_"),
            is_late,
            user_id: tokens[index],
            file_id,
            file,
        })
    };
    let mut candidates: Vec<_> = (1..tokens.len())
        .filter(|&index| is_database_id(tokens[index]) || is_anonymous(index))
        .filter_map(parse_at_index)
        .collect();
    // The user id directly follows `LATE` or `anon`.
    if let Some(index) = candidates.iter().position(|candidate| candidate.is_late || candidate.student_name == "anon")
        && (index == 0 || candidates[index].is_late)
    {
        candidates = vec![candidates.swap_remove(index)];
    }
    candidates
}

/// The most likely parse of `name`. Files uploaded for one assignment have ids near `median_file_id`, and a
/// database's ids have more digits than a group's number. Ties resolve to the leftmost parse.
pub fn parse_name(name: &str, median_file_id: Option<u64>) -> Option<EntryName<'_>> {
    list_candidate_parses(name).into_iter().rev().max_by_key(|candidate| {
        let is_near_median = |median: u64| candidate.file_id.is_none_or(|id| id / 2 <= median && median / 2 <= id);
        let has_large_file_id = candidate.file_id.is_none_or(|id| id >= 10_000);
        (median_file_id.is_some_and(is_near_median), candidate.user_id.len() >= 3, has_large_file_id)
    })
}

/// The median file id of the entries that have only one parse.
fn find_median_file_id(items: &[Item]) -> Option<u64> {
    let get_file_id = |item: &Item| match &list_candidate_parses(&item.name)[..] {
        [candidate] => candidate.file_id,
        _ => None,
    };
    let mut file_ids: Vec<_> = items.iter().filter_map(get_file_id).collect();
    file_ids.sort_unstable();
    file_ids.get(file_ids.len() / 2).copied()
}

pub fn read_layout(items: &[Item]) -> Option<Layout> {
    let median_file_id = find_median_file_id(items);
    let mut layout = Layout::from_names(Platform::Canvas, items, |item| {
        let name = parse_name(&item.name, median_file_id)?;
        let student = if name.student_name == "anon" { "" } else { &name.student_name };
        Some(Attribution {
            is_late: Some(name.is_late),
            external_work: match (name.file_id, name.file.as_str()) {
                (Some(_), _) => None,
                (None, "link.html") => Some("submitted a link, which kata does not follow".to_owned()),
                (None, _) => Some(TEXT_ENTRY_MESSAGE.to_owned()),
            },
            feedback_entry: name.file_id.map(|_| item.name.clone()),
            ..Attribution::new(name.user_id, student, item, &name.file)
        })
    })?;
    restore_file_names(&mut layout.attributions, median_file_id);
    Some(layout)
}

/// `file` without the `-1` or the UUID that Canvas adds when a student uploads it again.
pub fn strip_version_suffix(file: &str) -> String {
    static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)^(.+)-(?:[1-9]|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(\.[^.]+)$")
            .expect("the pattern is valid")
    });
    match file.strip_suffix(".gz") {
        // The suffix goes before the last extension: `work.tar-1.gz`.
        _ if !file.contains('-') => file.to_owned(),
        Some(stem) if stem.ends_with(".tar") => format!("{}.gz", strip_version_suffix(stem)),
        _ => SUFFIX.replace(file, "$1$2").into_owned(),
    }
}

/// Gives files the names that their students gave them, so that imports work.
fn restore_file_names(attributions: &mut [Attribution], median_file_id: Option<u64>) {
    let mut uploads = BTreeMap::<_, Vec<&mut Attribution>>::new();
    for attribution in attributions {
        let original_path = attribution.part.as_ref().map(|part| strip_version_suffix(&part.path)).unwrap_or_default();
        uploads
            .entry((attribution.id.clone(), attribution.person_key.clone(), original_path))
            .or_default()
            .push(attribution);
    }
    for ((_, _, original_path), mut versions) in uploads {
        // `part-1.py` and `part-2.py` with no `part.py` are two files, not two versions of one.
        let is_original =
            |version: &&mut Attribution| version.part.as_ref().is_some_and(|part| part.path == original_path);
        if versions.len() > 1 && !versions.iter().any(is_original) {
            continue;
        }
        versions.sort_by_cached_key(|version| parse_name(&version.part.as_ref()?.item.name, median_file_id)?.file_id);
        let newest_part = versions.pop().and_then(|version| version.part.as_mut());
        if let Some(newest_part) = newest_part.filter(|part| part.path != original_path) {
            newest_part.numbered_path = Some(std::mem::replace(&mut newest_part.path, original_path.clone()));
        }
        for older_version in versions {
            let part = older_version.part.take();
            older_version.attention_line =
                part.map(|part| format!("`{}` was superseded by a newer upload of `{original_path}`", part.path));
        }
    }
}
