//! Resolves the student ids and kata names that the teacher typed against the course's own.

use std::collections::BTreeMap;

use super::matching::{MatchResult, match_ids};
use super::roster::Roster;
use crate::submissions::Student;
use crate::text::{normalize_name, suggest_name};

/// The names that `course.yaml` may use.
#[derive(Debug, Default)]
pub struct KnownNames<'a> {
    /// Each student's id, and the name that the download gives.
    pub students: Vec<(&'a str, Option<&'a str>)>,
    /// Whether an id outside `students` and the roster is an error.
    pub has_every_student: bool,
    pub katas: Vec<&'a str>,
    /// Whether a name outside `katas` is an error.
    pub has_every_kata: bool,
    /// Where given, each `file` is checked against its student's submission.
    pub submissions: &'a [Student],
}

pub struct NameResolver<'a> {
    known_names: &'a KnownNames<'a>,
    /// The student id for each id and login.
    aliases: BTreeMap<&'a str, &'a str>,
}

impl<'a> NameResolver<'a> {
    pub fn new(known_names: &'a KnownNames, roster: Option<&'a Roster>) -> Self {
        let mut aliases: BTreeMap<&str, &str> = known_names.students.iter().map(|(id, _)| (*id, *id)).collect();
        if let Some(roster) = roster {
            let matches = roster.match_students(&known_names.students);
            for (index, entry) in roster.entries.iter().enumerate() {
                let student = matches.iter().position(|student_match| *student_match == MatchResult::Unique(index));
                let id = student.map_or(entry.id.as_str(), |student| known_names.students[student].0);
                for alias in [&entry.id].into_iter().chain(&entry.login) {
                    aliases.entry(alias).or_insert(id);
                }
            }
        }
        Self { known_names, aliases }
    }

    /// The id of the submission that `name` denotes, or else its id in the roster. The error is a message.
    pub fn resolve_id(&self, name: &str) -> Result<String, String> {
        match self.aliases.get(name) {
            Some(id) => return Ok((*id).to_owned()),
            // With a subset of the students, a normalized match may shadow an exact match outside the subset.
            None if !self.known_names.has_every_student => return Ok(name.to_owned()),
            None => {}
        }
        let aliases: Vec<_> = self.aliases.keys().copied().collect();
        match match_ids(&[name], &aliases)[0] {
            MatchResult::Unique(index) => Ok(self.aliases[aliases[index]].to_owned()),
            MatchResult::Ambiguous => Err(format!("several students match `{name}`; write the id exactly")),
            MatchResult::None => Err(format!("unknown student `{name}`{}", suggest_name(name, aliases))),
        }
    }

    /// The error is a message.
    pub fn resolve_kata(&self, name: &str) -> Result<String, String> {
        let katas = &self.known_names.katas;
        match find_unique_name(katas, name, |kata| normalize_name(kata) == normalize_name(name)) {
            Some(kata) => Ok(kata.to_owned()),
            None if !self.known_names.has_every_kata => Ok(name.to_owned()),
            None => Err(format!("unknown kata `{name}`{}", suggest_name(name, katas.iter().copied()))),
        }
    }
}

/// The candidate that equals `name`, or else the only one that `is_similar`.
pub fn find_unique_name<'a>(candidates: &[&'a str], name: &str, is_similar: impl Fn(&str) -> bool) -> Option<&'a str> {
    let similar_candidates: Vec<_> = candidates.iter().copied().filter(|candidate| is_similar(candidate)).collect();
    similar_candidates.iter().copied().find(|candidate| *candidate == name || similar_candidates.len() == 1)
}
