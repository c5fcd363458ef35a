//! Class statistics: the score distribution, each case's pass rate, and groups with identical wrong answers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::report::markup::StyledText;
use crate::results::{CaseResult, KataResult, Points, Results, Verdict};

const BIN_COUNT: usize = 10;
const MAX_CASE_HINTS: usize = 2;
/// With fewer students, a low pass rate is weak evidence of a faulty case.
const MIN_STUDENTS_TO_FLAG: usize = 3;

pub struct ScoreStats {
    pub max_score: Points,
    pub mean: Option<Points>,
    pub median: Option<Points>,
    pub full_score_count: usize,
    pub ungraded_count: usize,
    pub bins: Vec<Bin>,
}

pub struct Bin {
    pub start_percent: usize,
    pub end_percent: usize,
    pub student_count: usize,
    /// As a percentage of the tallest bin.
    pub height_percent: usize,
}

impl ScoreStats {
    pub fn new(results: &Results) -> Self {
        let max_score = results.students.first().map(|student| student.max_score).unwrap_or_default();
        let mut scores: Vec<f64> = results.students.iter().filter_map(|student| Some(student.score?.0)).collect();
        scores.sort_by(f64::total_cmp);
        let mut bin_counts = [0; BIN_COUNT];
        for score in &scores {
            let fraction = if max_score.0 > 0.0 { score / max_score.0 } else { 1.0 };
            // The epsilon keeps 0.3 of 1 out of the bin that ends at 30%.
            bin_counts[((fraction * BIN_COUNT as f64 + 1e-9) as usize).min(BIN_COUNT - 1)] += 1;
        }
        let largest_count = bin_counts.into_iter().fold(1, usize::max);
        let create_bin = |(index, student_count): (usize, usize)| Bin {
            start_percent: index * 100 / BIN_COUNT,
            end_percent: (index + 1) * 100 / BIN_COUNT,
            student_count,
            height_percent: (student_count * 100).div_ceil(largest_count),
        };
        Self {
            max_score: max_score.round_for_display(),
            mean: compute_mean(&scores),
            median: compute_mean(&scores[scores.len().saturating_sub(1) / 2..scores.len().min(scores.len() / 2 + 1)]),
            full_score_count: scores.iter().filter(|score| **score >= max_score.0).count(),
            ungraded_count: results.students.len() - scores.len(),
            bins: bin_counts.into_iter().enumerate().map(create_bin).collect(),
        }
    }
}

fn compute_mean(scores: &[f64]) -> Option<Points> {
    (!scores.is_empty()).then(|| Points(scores.iter().sum::<f64>() / scores.len() as f64).round_for_display())
}

pub struct PassRate<'a> {
    pub kata_name: &'a str,
    pub case: &'a CaseResult,
    pub pass_count: usize,
    /// The number of students whose code ran on the case, which excludes missing work and load errors.
    pub run_count: usize,
}

impl PassRate<'_> {
    pub fn compute_percent(&self) -> usize {
        self.pass_count * 100 / self.run_count.max(1)
    }

    pub fn has_low_pass_rate(&self) -> bool {
        self.run_count >= MIN_STUDENTS_TO_FLAG && self.pass_count * 10 <= self.run_count
    }
}

/// Sorted by ascending pass rate.
pub fn rank_cases(results: &Results) -> Vec<PassRate<'_>> {
    let mut rates = Vec::new();
    for student in &results.students {
        let cases = student.katas.iter().flat_map(|kata| kata.list_automatic_cases().map(move |case| (kata, case)));
        for (index, (kata, case)) in cases.enumerate() {
            if index == rates.len() {
                rates.push(PassRate { kata_name: &kata.kata, case, pass_count: 0, run_count: 0 });
            }
            rates[index].pass_count += usize::from(case.verdict == Verdict::Pass);
            rates[index].run_count += usize::from(case.verdict.is_evaluated());
        }
    }
    rates.sort_by_key(|rate| (rate.run_count == 0, rate.pass_count * 10_000 / rate.run_count.max(1)));
    rates
}

/// Students who gave the same wrong answers.
pub struct MistakeGroup<'a> {
    /// The first student's result.
    pub kata: &'a KataResult,
    pub kata_index: usize,
    /// Each student's index, and the kata's.
    pub members: Vec<(usize, Option<usize>)>,
}

impl MistakeGroup<'_> {
    pub fn list_failures(&self) -> impl Iterator<Item = &CaseResult> {
        self.kata.list_automatic_cases().filter(|case| case.verdict.is_failure())
    }

    /// The distinct hints of the first failed cases that have any.
    pub fn list_case_hints(&self) -> Vec<&str> {
        let mut seen_hints = BTreeSet::new();
        let hints = self.list_failures().filter_map(|case| case.hint.as_deref());
        hints.filter(|hint| seen_hints.insert(*hint)).take(MAX_CASE_HINTS).collect()
    }

    pub fn find_example(&self) -> Option<StyledText<'_>> {
        self.list_failures().find_map(StyledText::from_message)
    }
}

/// The largest groups first. Members of a team that submitted together count once.
pub fn group_mistakes(results: &Results) -> Vec<MistakeGroup<'_>> {
    let mut groups = BTreeMap::new();
    for (student_index, student) in
        results.students.iter().enumerate().filter(|(_, student)| student.submitted_by.is_none())
    {
        for (kata_index, kata) in student.katas.iter().enumerate() {
            if let Some(answers_hash) = &kata.wrong_answers {
                let group = groups.entry((kata_index, answers_hash)).or_insert(MistakeGroup {
                    kata,
                    kata_index,
                    members: Vec::new(),
                });
                group.members.push((student_index, Some(kata_index)));
            }
        }
    }
    let mut groups: Vec<_> = groups.into_values().filter(|group| group.members.len() > 1).collect();
    groups.sort_by_key(|group| (Reverse(group.members.len()), group.members[0]));
    groups
}
