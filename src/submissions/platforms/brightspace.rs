//! Brightspace: `<number>-<number> - <name> - <time>`, a directory or the start of a file's name.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time};
use regex::Regex;

use super::layout::{Attribution, Layout};
use crate::results::Platform;
use crate::submissions::item::Item;

#[derive(Debug, PartialEq)]
pub struct EntryName<'a> {
    /// Both numbers, since it is not documented which of them is the student's.
    pub id: &'a str,
    pub student_name: &'a str,
    pub time: DateTime,
    /// Empty for an attempt's directory.
    pub file: &'a str,
}

pub fn parse_name(name: &str) -> Option<EntryName<'_>> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let date = r"(?:(?<month>[A-Za-z]{3})[a-z]*\.? (?<day>[0-9]{1,2})|(?<day2>[0-9]{1,2}) (?<month2>[A-Za-z]{3})[a-z]*\.?),? (?<year>[0-9]{4})";
        let time = r"(?<hour>[0-9]{1,2})[:_]?(?<minute>[0-9]{2})(?:\s?(?<meridiem>[AaPp][Mm]))?";
        let pattern = format!(r"(?s)^(?<id>[0-9]+-[0-9]+) - (?<student>.*?) ?- {date} {time}(?: - (?<file>.+))?$");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    // The substring check avoids compiling the pattern for other platforms' downloads.
    let captures = name.contains(" - ").then(|| PATTERN.captures(name))??;
    let get_group = |group: &str| captures.name(group).map(|capture| capture.as_str());
    let (month, day) = (get_group("month").or(get_group("month2"))?, get_group("day").or(get_group("day2"))?);
    let date = Date::strptime("%Y %b %d", format!("{} {month} {day}", get_group("year")?)).ok()?;
    let time_text = format!("{}:{}", get_group("hour")?, get_group("minute")?);
    let time = match get_group("meridiem") {
        Some(meridiem) => Time::strptime("%I:%M %p", format!("{time_text} {meridiem}")),
        None => Time::strptime("%H:%M", time_text),
    };
    let (time, file) = (date.to_datetime(time.ok()?), get_group("file").unwrap_or_default());
    Some(EntryName { id: get_group("id")?, student_name: get_group("student")?, time, file })
}

pub fn read_layout(items: &[Item]) -> Option<Layout> {
    let mut layout = Layout::from_names(Platform::Brightspace, items, |item| {
        let EntryName { id, student_name: student, time, file } = parse_name(&item.name)?;
        Some(Attribution {
            submitted_at: Some(time),
            attempt_key: time.strftime("%F %H:%M").to_string(),
            feedback_entry: Some(format!("{id} - {student}")),
            ..Attribution::new(id, student, item, file)
        })
    })?;
    layout.unmatched_items.retain(|item| item.name != "index.html");
    Some(layout)
}
