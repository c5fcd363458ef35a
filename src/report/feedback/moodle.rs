//! The directories of a Moodle feedback archive. Moodle delivers a directory to the participant whose id is in its
//! name, and the number in a team's directory is a group's id, which may equal any participant's.

use super::uploads::list_uploads;
use crate::course::Roster;
use crate::report::gradebook::{Participant, normalize_group_name};
use crate::results::{Results, StudentResult};
use crate::text::is_digits;

pub const UNCONFIRMED_IDS_NOTE: &str = "the numbers in the download were taken for participants' ids; if students \
    submitted in teams, pass Moodle's worksheet to --gradebook before you upload";
const NO_WORKSHEET_REASON: &str = "is a team, and only Moodle's worksheet (--gradebook) gives its members' ids";
const NO_ROW_REASON: &str = "matches no row of the worksheet, so its feedback could reach another student";
const DEFAULT_GROUP_NAME: &str = "Default group";
const SUFFIX_START: &str = "_assignsubmission_";

/// For each student, the directories that deliver the feedback, or the reason why none can. `participants` is
/// parallel to the students, where a worksheet is given.
pub fn list_moodle_directories(
    results: &Results,
    participants: Option<&[Vec<Participant>]>,
    roster: Option<&Roster>,
) -> Vec<Result<Vec<String>, &'static str>> {
    // Only a team assignment has the default group, whose directory has no number.
    let has_default_group = results
        .students
        .iter()
        .any(|student| find_directory(student).is_some() && !student.id.split('~').next().is_some_and(is_digits));
    let groups = roster.iter().flat_map(|roster| &roster.entries).filter_map(|entry| entry.group.as_deref());
    let group_names: Vec<_> = groups.chain([DEFAULT_GROUP_NAME]).map(normalize_group_name).collect();
    let is_known_group = |student: &StudentResult| {
        student.get_download_name().is_some_and(|name| group_names.contains(&normalize_group_name(name)))
    };
    let has_teams = has_default_group || results.students.iter().any(is_known_group);
    let list_directories = |(index, student): (usize, &StudentResult)| {
        let Some((directory, suffix)) = find_directory(student) else { return Ok(Vec::new()) };
        let format_directory = |Participant { id, name }: &Participant| match *id == student.id {
            true => directory.to_owned(),
            // The first underscore ends the name.
            false => format!("{}_{id}{suffix}", name.replace(|c: char| "_/\\.".contains(c) || c.is_control(), " ")),
        };
        match participants.map(|participants| &participants[index][..]) {
            Some([]) => Err(NO_ROW_REASON),
            Some(participants) => Ok(participants.iter().map(format_directory).collect()),
            None if has_teams => Err(NO_WORKSHEET_REASON),
            None => Ok(vec![directory.to_owned()]),
        }
    };
    results.students.iter().enumerate().map(list_directories).collect()
}

/// The downloaded directory's name, and the part of it that follows the owner.
fn find_directory(student: &StudentResult) -> Option<(&str, &str)> {
    let (name, _) = list_uploads(student).min_by_key(|(name, _)| !name.contains("_assignsubmission_file"))?;
    Some((name, &name[name.find(SUFFIX_START)?..]))
}
