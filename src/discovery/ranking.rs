//! Filtering and ranking a list of candidate files.

use super::candidate::Candidate;

pub type Candidates<'a> = Vec<&'a Candidate>;

#[derive(Debug, Default)]
pub struct RankedCandidates<'a> {
    pub best_candidates: Candidates<'a>,
    /// Candidates outranked only by the kata's `file`. They are reported to the teacher.
    pub alternatives: Candidates<'a>,
}

impl<'a> From<Candidates<'a>> for RankedCandidates<'a> {
    fn from(best_candidates: Candidates<'a>) -> Self {
        Self { best_candidates, alternatives: Vec::new() }
    }
}

pub fn filter_candidates<'a>(files: &[&'a Candidate], predicate: impl Fn(&'a Candidate) -> bool) -> Candidates<'a> {
    files.iter().copied().filter(|file| predicate(file)).collect()
}

/// The `files` that satisfy `predicate`, or all of them if none does. A single file is not tested.
pub fn prefer_candidates<'a>(files: Candidates<'a>, predicate: impl Fn(&'a Candidate) -> bool) -> Candidates<'a> {
    keep_highest_scoring(files, |file| usize::from(predicate(file)))
}

pub fn keep_highest_scoring<'a>(files: Candidates<'a>, get_score: impl Fn(&'a Candidate) -> usize) -> Candidates<'a> {
    if files.len() < 2 {
        return files;
    }
    let scores: Vec<_> = files.iter().map(|file| get_score(file)).collect();
    let max_score = scores.iter().max();
    files.into_iter().zip(&scores).filter(|(_, score)| Some(*score) == max_score).map(|(file, _)| file).collect()
}
