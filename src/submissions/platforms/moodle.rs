//! Moodle: `<name>_<id>_assignsubmission_<kind>`, a directory or the start of a file's name.
//!
//! For a team, the name and id are the group's, and the default group has no id. The gradebook tells teams apart.

use super::layout::{Attribution, Layout, TEXT_ENTRY_MESSAGE, is_database_id};
use crate::results::Platform;
use crate::submissions::item::Item;

#[derive(Debug, PartialEq)]
pub struct EntryName<'a> {
    pub student_name: &'a str,
    pub id: &'a str,
    pub kind: &'a str,
    /// Empty for a student's directory.
    pub file: &'a str,
}

pub fn parse_name(name: &str) -> Option<EntryName<'_>> {
    let (owner, suffix) = name.split_once("_assignsubmission_").filter(|(owner, _)| !owner.is_empty())?;
    let (student, id) = owner.rsplit_once('_').filter(|(_, id)| is_database_id(id)).unwrap_or((owner, owner));
    let (kind, file) = suffix.split_once('_').unwrap_or((suffix, ""));
    Some(EntryName { student_name: student, id, kind, file })
}

pub fn read_layout(items: &[Item]) -> Option<Layout> {
    Layout::from_names(Platform::Moodle, items, |item| {
        let name = parse_name(&item.name)?;
        Some(Attribution {
            external_work: name.kind.starts_with("onlinetext").then(|| TEXT_ENTRY_MESSAGE.to_owned()),
            feedback_entry: item.name.strip_suffix(name.file).map(str::to_owned),
            ..Attribution::new(name.id, name.student_name, item, name.file)
        })
    })
}
