//! Matches each row of a gradebook to a student's result.

use super::document::Gradebook;
use crate::course::{MatchResult, Roster, RosterEntry, Row, are_names_compatible, match_ids, match_names};
use crate::results::{Platform, Results};
use crate::text::normalize_name;

pub struct RowMatches {
    /// Parallel to the gradebook's rows; indexes are into the results' students.
    pub matches: Vec<MatchResult>,
    /// What the rows were matched on, for the summary.
    pub key_description: String,
    /// Rows whose id is that of a submission with another name.
    pub name_conflicts: Vec<(usize, usize)>,
}

/// A row of Moodle's worksheet.
#[derive(Clone)]
pub struct Participant {
    pub id: String,
    pub name: String,
}

impl Gradebook {
    /// For each student of `results`, the participants whose work it is. `None` unless this is Moodle's worksheet.
    pub fn list_participants(&self, results: &Results, roster: Option<&Roster>) -> Option<Vec<Vec<Participant>>> {
        let id_column = *self.layout.id_columns.first().filter(|_| self.layout.platform == Platform::Moodle)?;
        let mut participants = vec![Vec::new(); results.students.len()];
        for (row, row_match) in self.rows.iter().zip(self.match_rows(results, roster).matches) {
            if let MatchResult::Unique(index) = row_match {
                let (id, name) = (self.layout.get_id(row, id_column).to_owned(), self.layout.get_name(row));
                participants[index].push(Participant { id, name });
            }
        }
        Some(participants)
    }

    pub(super) fn match_rows(&self, results: &Results, roster: Option<&Roster>) -> RowMatches {
        let mut row_matches = self.match_on_ids(results, roster);
        if self.layout.platform == Platform::Brightspace {
            self.match_on_names(results, &mut row_matches);
        } else if self.layout.platform == Platform::Moodle && results.platform == Some(Platform::Moodle) {
            self.match_moodle_teams(results, &mut row_matches);
        }
        row_matches
    }

    /// Tries each id column against each kind of id, and keeps the pair with the most matches. Kinds are never mixed,
    /// since one student's login may be another's id.
    fn match_on_ids(&self, results: &Results, roster: Option<&Roster>) -> RowMatches {
        let mut id_lists = vec![results.students.iter().map(|student| student.id.as_str()).collect::<Vec<_>>()];
        if let Some(roster) = roster {
            let matches = roster.match_results(results);
            let getters: [fn(&RosterEntry) -> Option<&str>; 2] =
                [|entry| Some(&entry.id), |entry| entry.login.as_deref()];
            id_lists.extend(getters.map(|get_id| {
                let ids = matches.iter().map(|id_match| {
                    if let MatchResult::Unique(index) = id_match { get_id(&roster.entries[*index]) } else { None }
                });
                ids.map(Option::unwrap_or_default).collect()
            }));
        }
        let mut matches_by_column = Vec::new();
        for ids in &id_lists {
            for &column in &self.layout.id_columns {
                let row_ids: Vec<_> = self.rows.iter().map(|row| self.layout.get_id(row, column)).collect();
                matches_by_column.push((match_ids(&row_ids, ids), column));
            }
        }
        let count_matches = |matches: &[MatchResult]| {
            matches.iter().filter(|id_match| matches!(id_match, MatchResult::Unique(_))).count()
        };
        let (matches, column) =
            matches_by_column.into_iter().rev().max_by_key(|(matches, _)| count_matches(matches)).unwrap_or_default();
        RowMatches {
            matches,
            key_description: format!("`{}`", self.header.get_text(column)),
            name_conflicts: Vec::new(),
        }
    }

    /// The numbers in a Brightspace download appear in no export.
    fn match_on_names(&self, results: &Results, row_matches: &mut RowMatches) {
        let row_names: Vec<_> = self.rows.iter().map(|row| self.layout.get_name(row)).collect();
        let row_names: Vec<_> = row_names.iter().map(String::as_str).collect();
        let names: Vec<_> =
            results.students.iter().map(|student| student.name.as_deref().unwrap_or_default()).collect();
        let id_matches = row_matches.matches.clone();
        for (row_match, name_match) in row_matches.matches.iter_mut().zip(match_names(&row_names, &names)) {
            if *row_match == MatchResult::None
                && !(matches!(name_match, MatchResult::Unique(_)) && id_matches.contains(&name_match))
            {
                *row_match = name_match;
            }
        }
        if row_matches.matches != id_matches {
            row_matches.key_description += " and on unique names";
        }
    }

    /// In a team's download the number is the group's id, which is unrelated to participants' ids. So a match on the
    /// id is valid only if the names agree, and members are found by the group's name.
    fn match_moodle_teams(&self, results: &Results, row_matches: &mut RowMatches) {
        let names: Vec<_> =
            results.students.iter().map(|student| student.get_download_name().unwrap_or_default()).collect();
        let id_column = self.layout.id_columns[0];
        let matches_row_name = |row: &Row, name: &str| {
            // Under blind marking, the download's name is the identifier's word.
            let identifier = format!("{name}{}", self.layout.get_id(row, id_column));
            name.is_empty()
                || normalize_name(&identifier) == normalize_name(row.get_text(id_column))
                || are_names_compatible(name, &self.layout.get_name(row))
        };
        let mut team_keys: Vec<_> = names.iter().map(|name| normalize_group_name(name)).collect();
        for (row_index, (row, row_match)) in self.rows.iter().zip(&mut row_matches.matches).enumerate() {
            let MatchResult::Unique(index) = *row_match else { continue };
            if matches_row_name(row, names[index]) {
                team_keys[index].clear();
            } else {
                row_matches.name_conflicts.push((row_index, index));
                *row_match = MatchResult::None;
            }
        }
        let find_team_indices = |row: &Row, column: usize| -> Vec<_> {
            let key = normalize_group_name(row.get_text(column));
            (0..team_keys.len()).filter(|index| !key.is_empty() && team_keys[*index] == key).collect()
        };
        // A translated heading is unknown, so the column is the one that names the teams.
        let is_group_column = |column: &usize| {
            !self.layout.name_columns.contains(column)
                && self.rows.iter().any(|row| !find_team_indices(row, *column).is_empty())
        };
        let Some(column) =
            self.header.find_column("Group").or_else(|| (0..self.layout.grade_column).find(is_group_column))
        else {
            return;
        };
        for (row, row_match) in
            self.rows.iter().zip(&mut row_matches.matches).filter(|(_, row_match)| **row_match == MatchResult::None)
        {
            *row_match = match find_team_indices(row, column)[..] {
                [] => MatchResult::None,
                [index] => MatchResult::Unique(index),
                _ => MatchResult::Ambiguous,
            };
        }
        row_matches.name_conflicts.retain(|(_, index)| !row_matches.matches.contains(&MatchResult::Unique(*index)));
        row_matches.key_description += &format!(" and `{}`", self.header.get_text(column));
    }
}

/// Moodle drops some punctuation from a file's name, and turns underscores into spaces.
pub fn normalize_group_name(name: &str) -> String {
    let name = name.to_lowercase().replace('_', " ").replace(|c: char| "&<>\"`|':\\/".contains(c), "");
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}
