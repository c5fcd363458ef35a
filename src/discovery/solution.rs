//! Choosing among a submission's source files. docs/grading.md states the order of the criteria.

use super::candidate::Candidate;
use super::choice::{SearchOutcome, SourceChoice, UndecidedReason, format_list};
use super::driver::find_driver_solution;
use super::ranking::{RankedCandidates, filter_candidates};
use super::request::Request;
use super::search::SolutionSearch;
use super::submission::Submission;

pub fn find_solution(submission: &Submission, request: &Request) -> SearchOutcome {
    let mut outcome = find_driver_solution(submission, request)
        .map_or_else(|| search_submission(submission, request), SearchOutcome::Chosen);
    if let SearchOutcome::Chosen(choice) = &mut outcome {
        choice.add_supplied_files(request.supplied_files);
    }
    outcome
}

fn search_submission(submission: &Submission, request: &Request) -> SearchOutcome {
    if let Some(message) = &submission.read_error {
        return SearchOutcome::Undecided(UndecidedReason::Unreadable { message: message.clone() });
    }
    if let Some(path) = request.chosen_file {
        return match submission.find_candidate(path) {
            Some(chosen_file) => {
                SearchOutcome::Chosen(SourceChoice::new(submission, chosen_file, request.symbols, request.symbol_kind))
            }
            None => SearchOutcome::Undecided(UndecidedReason::ChosenFileNotFound { path: path.to_owned() }),
        };
    }
    let search = SolutionSearch::new(submission, request);
    let RankedCandidates { best_candidates, alternatives } =
        if request.symbols.is_empty() { search.find_program() } else { search.find_defining_files() };
    let best_candidates = search.filter_by_shared_symbols(best_candidates);
    let tied_candidates = search.break_tie(best_candidates.clone());
    let Some(chosen_file) = tied_candidates.iter().copied().min_by_key(|candidate| candidate.source.path.len()) else {
        return SearchOutcome::NotFound(search.get_not_found_reason());
    };
    if !tied_candidates.iter().all(|other_file| search.is_duplicate(chosen_file, other_file)) {
        return SearchOutcome::Undecided(UndecidedReason::Ambiguous { paths: list_paths(&best_candidates) });
    }
    let main_file = search.find_implementation(chosen_file).unwrap_or(chosen_file);
    let mut choice = SourceChoice::new(submission, main_file, request.symbols, request.symbol_kind);
    match search.find_other_files(chosen_file, main_file) {
        Ok(other_files) => {
            choice.other_paths = other_files.iter().map(|other_file| other_file.source.path.clone()).collect()
        }
        Err(files) => return SearchOutcome::Undecided(UndecidedReason::Ambiguous { paths: list_paths(&files) }),
    }
    let ignored_files = filter_candidates(&search.accepted_files, |other_file| {
        let is_alternative = || {
            best_candidates.iter().chain(&alternatives).any(|alternative| alternative.is_same_file(other_file))
                && !choice.other_paths.contains(&other_file.source.path)
        };
        !other_file.is_same_file(main_file)
            && (search.is_copy(main_file, other_file) || is_alternative())
            && !search.is_duplicate(chosen_file, other_file)
    });
    let ignored_files = filter_candidates(&ignored_files, |other_file| !search.is_duplicate(main_file, other_file));
    if !ignored_files.is_empty() {
        let (path, other_files) = (&main_file.source.submitted_path, format_list(&list_paths(&ignored_files)));
        choice.review_notes.push(format!("{path} was graded, and not {other_files}"));
        choice.alternatives = list_paths(&ignored_files);
    }
    SearchOutcome::Chosen(choice)
}

fn list_paths(files: &[&Candidate]) -> Vec<String> {
    files.iter().map(|file| file.source.submitted_path.clone()).collect()
}
