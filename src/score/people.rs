//! Applies the roster: students' names, and a row for each member of a group.

use std::collections::BTreeMap;

use crate::course::{MatchResult, Roster, RosterEntry};
use crate::results::{Platform, Results, StudentResult};
use crate::submissions::Files;
use crate::text::truncate_chars;

/// Returns the lines for the attention list.
pub fn apply_roster(results: &mut Results, roster: &Roster) -> Vec<String> {
    let matches = roster.match_results(results);
    let mut attention_lines = Vec::new();
    let (mut ambiguous_ids, mut unknown_ids) = (Vec::new(), Vec::new());
    for (student, roster_match) in results.students.iter_mut().zip(&matches) {
        match *roster_match {
            MatchResult::Unique(index) => {
                student.get_or_create_download();
                student.name = roster.entries[index].name.clone().or(student.name.take());
            }
            MatchResult::Ambiguous => ambiguous_ids.push(student.id.clone()),
            MatchResult::None => unknown_ids.push(student.id.clone()),
        }
    }
    // A partial run cannot identify absent students, and a single submission's id is its directory's name.
    if !results.has_every_student() {
        return attention_lines;
    }
    attention_lines.extend(format_id_message("the roster has no unique match for", &ambiguous_ids));
    attention_lines.extend(format_id_message("the roster does not list", &unknown_ids));
    // Moodle's worksheet and Gradescope's export name a group's members themselves.
    if !matches!(results.platform, Some(Platform::Moodle | Platform::Gradescope)) {
        attention_lines.extend(add_group_members(results, roster, &matches));
    }
    attention_lines
}

/// A group member without current work of their own, and the empty or superseded submission that they have, if any.
type Recipient<'a> = (&'a RosterEntry, Option<&'a StudentResult>);

fn add_group_members(results: &mut Results, roster: &Roster, matches: &[MatchResult]) -> Vec<String> {
    let (students, empty_sha256) = (&results.students, Files::default().compute_sha256());
    let mut groups = BTreeMap::<String, (Vec<(&RosterEntry, &StudentResult)>, Vec<Recipient>)>::new();
    for (index, entry) in roster.entries.iter().enumerate() {
        let Some(group) = &entry.group else { continue };
        let (submitters, recipients) = groups.entry(group.to_lowercase()).or_default();
        let student_index = matches.iter().position(|roster_match| *roster_match == MatchResult::Unique(index));
        match student_index.map(|student_index| &students[student_index]) {
            Some(student) if student.sha256 != empty_sha256 => submitters.push((entry, student)),
            own_submission => recipients.push((entry, own_submission)),
        }
    }
    // Work in the latest download supersedes what `--update` kept from a teammate's earlier one.
    for (submitters, recipients) in groups.values_mut() {
        if submitters.iter().any(|(_, student)| !student.is_absent) {
            let superseded = submitters.extract_if(.., |(_, student)| student.is_absent);
            recipients.extend(superseded.map(|(entry, student)| (entry, Some(student))));
        }
    }
    let may_have_submitted = |(entry, own_submission): &Recipient| {
        students.iter().zip(matches).any(|(student, roster_match)| {
            (student.id == entry.id && own_submission.is_none())
                || (*roster_match == MatchResult::Ambiguous && entry.could_match(student))
        })
    };
    let (mut attention_lines, mut members) = (Vec::new(), BTreeMap::new());
    for (submitters, recipients) in groups.values() {
        let (Some((_, submitter)), Some((first_entry, _))) = (submitters.first(), recipients.first()) else { continue };
        if recipients.iter().any(may_have_submitted)
            || submitters.iter().any(|(_, other_submitter)| other_submitter.sha256 != submitter.sha256)
        {
            let group = first_entry.group.as_deref().unwrap_or_default();
            let ids: Vec<_> = recipients.iter().map(|(entry, _)| entry.id.clone()).collect();
            attention_lines.extend(format_id_message(
                &format!("group `{group}` has no unique submission, so none was assigned to"),
                &ids,
            ));
            continue;
        }
        for (entry, own_submission) in recipients {
            let member = StudentResult {
                id: own_submission.map_or(&entry.id, |student| &student.id).clone(),
                name: entry.name.clone(),
                submitted_by: Some(submitter.id.clone()),
                download: None,
                ..(*submitter).clone()
            };
            members.insert(member.id.clone(), member);
        }
    }
    // A member's row replaces that of their own submission.
    results.students.retain(|student| !members.contains_key(&student.id));
    results.students.extend(members.into_values());
    results.students.sort_by(|a, b| a.id.cmp(&b.id));
    attention_lines
}

pub fn format_id_message(prefix: &str, ids: &[String]) -> Option<String> {
    (!ids.is_empty()).then(|| format!("{prefix} {}", truncate_chars(&ids.join(", "), 500)))
}
