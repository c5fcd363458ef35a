//! Finding the file that starts a program.

use super::candidate::Candidate;
use super::ranking::{RankedCandidates, filter_candidates, prefer_candidates};
use super::search::SolutionSearch;
use std::collections::HashSet;

impl<'a> SolutionSearch<'a> {
    pub fn find_program(&self) -> RankedCandidates<'a> {
        if !self.preferred_files.is_empty() {
            return RankedCandidates {
                best_candidates: self.preferred_files.clone(),
                alternatives: self.name_matched_files.clone(),
            };
        }
        if let [module_file] = self.name_matched_files[..]
            && let Some(main_file) = self.find_importing_main(module_file)
        {
            return vec![main_file].into();
        }
        if !self.name_matched_files.is_empty() {
            let exact_matches =
                prefer_candidates(self.name_matched_files.clone(), |file| file.has_stem(&self.normalized_names[0]));
            return prefer_candidates(exact_matches, |file| file.source.is_entry_point()).into();
        }
        let kata_names = self.list_normalized_kata_names();
        let unassigned_files = filter_candidates(&self.accepted_files, |file| !is_named_after_any(file, &kata_names));
        let unassigned_files = prefer_candidates(unassigned_files, |file| file.is_in_directory(self.request.kata_name));
        let entry_point_files =
            prefer_candidates(unassigned_files, |file| file.has_original_stem("main") || file.source.is_entry_point());
        // Compiled files without an entry point belong to the course's other katas.
        let can_be_entry_point = |file: &&Candidate| {
            file.source.grammar.is_dynamic || file.source.is_entry_point() || file.source.has_parse_error()
        };
        if entry_point_files.len() > 1 && !entry_point_files.iter().any(can_be_entry_point) {
            return RankedCandidates::default();
        }
        entry_point_files.into()
    }

    /// The `main_file` file that imports the given file. A `main_file` that imports several katas' files is a launcher, and is
    /// skipped.
    fn find_importing_main(&self, module_file: &Candidate) -> Option<&'a Candidate> {
        let imports_file = |main_file: &Candidate, other_file: &Candidate| {
            main_file.language.get_name() == other_file.language.get_name()
                && main_file.source.imports_file(&other_file.source)
        };
        self.accepted_files
            .iter()
            .copied()
            .filter(|main_file| main_file.has_stem("main") && imports_file(main_file, module_file))
            .find(|main_file| {
                let kata_names = self.list_normalized_kata_names();
                let imported_files = filter_candidates(&self.accepted_files, |file| {
                    is_named_after_any(file, &kata_names) && imports_file(main_file, file)
                });
                imported_files.len() <= 1 && !module_file.source.is_entry_point()
            })
    }
}

fn is_named_after_any(file: &Candidate, normalized_names: &HashSet<String>) -> bool {
    normalized_names.contains(&file.original_stem) || file.stems.iter().any(|stem| normalized_names.contains(stem))
}
