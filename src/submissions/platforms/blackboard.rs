//! Blackboard: `<title>_<login>_attempt_<time>_<file>`, with a receipt `<title>_<login>_attempt_<time>.txt`.

use std::collections::{BTreeSet, HashMap};

use jiff::civil::DateTime;

use super::layout::{Attribution, Layout};
use crate::results::Platform;
use crate::submissions::item::Item;
use crate::text::decode_text;

const RECEIPT_HEADER_BYTES: u64 = 1 << 16;
const TIME_FORMAT: &str = "%Y-%m-%d-%H-%M-%S";
const TIME_LENGTH: usize = "2026-03-02-14-05-09".len();

#[derive(Debug, PartialEq)]
pub struct EntryName<'a> {
    /// Both may contain underscores, so the name alone does not say where the login starts.
    pub title_and_login: &'a str,
    pub time: DateTime,
    /// `None` for the receipt.
    pub file: Option<&'a str>,
}

pub fn parse_name(name: &str) -> Option<EntryName<'_>> {
    name.match_indices("_attempt").find_map(|(offset, marker)| {
        let (time, rest) = name[offset + marker.len()..].strip_prefix('_')?.split_at_checked(TIME_LENGTH)?;
        let time = DateTime::strptime(TIME_FORMAT, time).ok()?;
        let file = if rest == ".txt" { None } else { Some(rest.strip_prefix('_').filter(|file| !file.is_empty())?) };
        name[..offset].contains('_').then(|| EntryName { title_and_login: &name[..offset], time, file })
    })
}

pub fn read_layout(items: &[Item]) -> Option<Layout> {
    let names: Vec<_> = items.iter().filter_map(|item| Some((item, parse_name(&item.name)?))).collect();
    let (receipts, files): (Vec<_>, Vec<_>) = names.iter().partition(|(_, name)| name.file.is_none());
    let students_by_prefix: HashMap<_, _> = receipts
        .iter()
        .filter_map(|(item, name)| Some((name.title_and_login, read_receipt(item, name.title_and_login)?)))
        .collect();
    let mut titles: BTreeSet<_> =
        students_by_prefix.iter().map(|(prefix, (_, login))| &prefix[..prefix.len() - login.len()]).collect();
    if titles.is_empty() {
        titles.extend(find_common_prefix(names.iter().map(|(_, name)| name.title_and_login)));
    }
    let attempts_with_files: BTreeSet<_> = files.iter().map(|(_, name)| (name.title_and_login, name.time)).collect();

    Layout::from_names(Platform::Blackboard, items, |item| {
        let EntryName { title_and_login: prefix, time, file } = parse_name(&item.name)?;
        let (student_name, login) = match students_by_prefix.get(prefix) {
            Some((student_name, login)) => (student_name.as_str(), login.as_str()),
            None => ("", titles.iter().rev().find_map(|title| prefix.strip_prefix(title)).unwrap_or(prefix)),
        };
        let mut attribution = Attribution::new(login, student_name, item, file.unwrap_or_default());
        attribution.submitted_at = Some(time);
        attribution.attempt_key = time.strftime("%F %T").to_string();
        if file.is_none() {
            attribution.part = None;
            attribution.external_work = (!attempts_with_files.contains(&(prefix, time)))
                .then(|| "the attempt has only a receipt, which may contain a text submission".to_owned());
        }
        Some(attribution)
    })
}

/// The name and login in a receipt's `Name: Student One (login1)`, whatever the language of its label.
/// Without a readable receipt, the login comes from the entry's name.
fn read_receipt(receipt: &Item, title_and_login: &str) -> Option<(String, String)> {
    let bytes = receipt.read_prefix(RECEIPT_HEADER_BYTES).ok()?;
    decode_text(&bytes).lines().find_map(|line| {
        let (name, login) = line.split_once(':')?.1.trim().strip_suffix(')')?.rsplit_once('(')?;
        let is_matching_login = !login.is_empty() && title_and_login.strip_suffix(login)?.ends_with('_');
        is_matching_login.then(|| (name.trim().to_owned(), login.to_owned()))
    })
}

/// The longest prefix, up to an underscore, that all `texts` share.
fn find_common_prefix<'a>(mut texts: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let first_text = texts.next()?;
    let mut prefixes =
        first_text.rmatch_indices('_').map(|(offset, _)| &first_text[..=offset]).filter(|prefix| *prefix != first_text);
    prefixes.find(|prefix| texts.clone().all(|text| text.starts_with(prefix)))
}
