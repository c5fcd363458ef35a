//! The outcome of one student's kata, and class statistics for each kata.

use crate::results::{KataResult, NearMiss, Points, Results, StudentResult, Verdict};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Solved,
    PartlySolved,
    Incorrect,
    NotLoading,
    NotAttempted,
    Ungraded,
}

impl Outcome {
    pub const ALL: [Self; 6] =
        [Self::Solved, Self::PartlySolved, Self::Incorrect, Self::NotLoading, Self::NotAttempted, Self::Ungraded];

    pub fn from_result(kata: &KataResult) -> Self {
        let automatic_cases = kata.list_automatic_cases();
        let has_only_verdict = |verdict| {
            automatic_cases.clone().next().is_some() && automatic_cases.clone().all(|case| case.verdict == verdict)
        };
        // A bonus does not make up for a failure.
        let bonus_points: Points = kata.cases.iter().filter(|case| case.bonus).filter_map(|case| case.score).sum();
        let full_score = match kata.is_bonus() {
            true => kata.sum_attainable_points(),
            false if kata.is_overridden() => kata.max_score,
            false => [kata.max_score, bonus_points].into_iter().sum(),
        };
        match kata.score {
            None => Self::Ungraded,
            Some(score) if score >= full_score && (score.0 > 0.0 || has_only_verdict(Verdict::Pass)) => Self::Solved,
            Some(score) if score.0 > 0.0 => Self::PartlySolved,
            Some(_) if has_only_verdict(Verdict::Missing) && kata.near_miss.is_none() => Self::NotAttempted,
            Some(_) if has_only_verdict(Verdict::LoadError) || has_only_verdict(Verdict::Missing) => Self::NotLoading,
            Some(_) => Self::Incorrect,
        }
    }

    pub fn label(self) -> &'static str {
        ["solved", "partly solved", "wrong", "not loading", "not attempted", "ungraded"][self as usize]
    }

    pub fn get_css_class(self) -> &'static str {
        ["pass", "partial", "fail", "unloaded", "absent", "ungraded"][self as usize]
    }

    /// Distinguishes outcomes without colour.
    pub fn get_symbol(self) -> char {
        ['✓', '◐', '✗', 'L', '–', '?'][self as usize]
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct OutcomeCounts([usize; Outcome::ALL.len()]);

impl OutcomeCounts {
    pub fn new<'a>(katas: impl IntoIterator<Item = &'a KataResult>) -> Self {
        let mut counts = Self::default();
        katas.into_iter().for_each(|kata| counts.0[Outcome::from_result(kata) as usize] += 1);
        counts
    }

    pub fn get(&self, outcome: Outcome) -> usize {
        self.0[outcome as usize]
    }

    /// Each outcome that occurs, with its count.
    pub fn list_nonzero_counts(&self) -> Vec<(Outcome, usize)> {
        Outcome::ALL.into_iter().zip(self.0).filter(|(_, count)| *count > 0).collect()
    }
}

pub struct KataStats<'a> {
    /// An index into each student's katas.
    pub index: usize,
    pub name: &'a str,
    /// The mean score as a percentage of the maximum, among graded students.
    pub mean_percent: Option<f64>,
    pub outcome_counts: OutcomeCounts,
}

impl KataStats<'_> {
    pub fn format_mean(&self) -> String {
        // Only full scores show as 100%.
        let limit_rounding = |percent: f64| if percent < 100.0 - 1e-6 { percent.min(99.0) } else { percent };
        self.mean_percent.map_or("–".to_owned(), |percent| format!("{:.0}%", limit_rounding(percent)))
    }
}

/// The columns of a table of `katas`, whose counts add up to the class. Ungraded work has one only if there is any.
pub fn list_counted_outcomes(katas: &[KataStats]) -> Vec<Outcome> {
    let has_ungraded = katas.iter().any(|kata| kata.outcome_counts.get(Outcome::Ungraded) > 0);
    Outcome::ALL.into_iter().filter(|outcome| *outcome != Outcome::Ungraded || has_ungraded).collect()
}

/// The lowest mean score first.
pub fn rank_katas(results: &Results) -> Vec<KataStats<'_>> {
    let katas = results.students.iter().take(1).flat_map(|student| &student.katas);
    let mut ranking: Vec<_> = katas
        .enumerate()
        .map(|(index, kata)| {
            let kata_results = results.students.iter().map(|student| &student.katas[index]);
            let scores: Vec<_> = kata_results.clone().filter_map(|kata| kata.score).collect();
            let max_score = if kata.is_bonus() { kata.sum_attainable_points() } else { kata.max_score };
            let max_total = max_score.0 * scores.len() as f64;
            let mean_percent = (max_total > 0.0).then(|| scores.into_iter().sum::<Points>().0 / max_total * 100.0);
            KataStats { index, name: &kata.kata, mean_percent, outcome_counts: OutcomeCounts::new(kata_results) }
        })
        .collect();
    ranking.sort_by(|a, b| a.mean_percent.unwrap_or(f64::MAX).total_cmp(&b.mean_percent.unwrap_or(f64::MAX)));
    ranking
}

/// The reason to review the zero that `student` has for `kata`, unless the teacher has set that score or the total.
pub fn find_review_reason(student: &StudentResult, kata: &KataResult) -> Option<&'static str> {
    match kata.near_miss {
        _ if kata.score != Some(Points(0.0)) || kata.is_overridden() || student.is_overridden() => None,
        Some(NearMiss::MisspelledName) => Some("misspelled name"),
        Some(NearMiss::UnreachableDefinition) => Some("defined, but cannot be called"),
        Some(NearMiss::TextFormat) => Some("differs only in white space, letter case or punctuation"),
        Some(NearMiss::SurroundingText) => Some("has the right answer, with other text around it"),
        Some(NearMiss::MatchInPrompt) => Some("has the expected text only in a prompt"),
        Some(NearMiss::PrintedResult) => Some("prints the result instead of returning it"),
        None if !kata.adjustments.is_empty() => Some("fails a required case"),
        None => kata.cases.iter().any(|case| case.verdict == Verdict::LoadError).then_some("syntax or compile error"),
    }
}
