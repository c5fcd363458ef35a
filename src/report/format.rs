//! Formatting of scores and name lists, shared by all reports.

use crate::results::{Adjustment, CaseResult, Points, Results};

/// The katas in the order in which every student has them.
pub fn list_kata_names(results: &Results) -> Vec<&str> {
    match results.students.first() {
        Some(student) => student.katas.iter().map(|kata| kata.kata.as_str()).collect(),
        None => results.katas.iter().map(|kata| kata.name.as_str()).collect(),
    }
}

/// `3.33/6`, or `ungraded`. A score below `max_score` is never rounded up to it.
pub fn format_score(score: Option<Points>, max_score: Points) -> String {
    let Some(score) = score else { return "ungraded".to_owned() };
    let (rounded_score, rounded_max) = (score.round_for_display(), max_score.round_for_display());
    if rounded_score == rounded_max && score < max_score {
        format!("{score}/{max_score}")
    } else {
        format!("{rounded_score}/{rounded_max}")
    }
}

/// One line of prose for each adjustment, such as `6 → 4.8: late penalty of 20% of the total`. One that leaves
/// the score as it was has only its reason.
pub fn describe_adjustments(raw_score: Option<Points>, adjustments: &[Adjustment]) -> Vec<String> {
    let format_points =
        |score: Option<Points>| score.map_or("ungraded".to_owned(), |score| score.round_for_display().to_string());
    let previous_scores = [raw_score].into_iter().chain(adjustments.iter().map(|adjustment| adjustment.score));
    let describe_adjustment = |(previous_score, Adjustment { reason, score, .. }): (_, &Adjustment)| {
        let [previous_text, text] = [previous_score, *score].map(format_points);
        if previous_text == text { reason.clone() } else { format!("{previous_text} → {text}: {reason}") }
    };
    previous_scores.zip(adjustments).map(describe_adjustment).collect()
}

/// The score of a manual case with the teacher's comment, as prose.
pub fn describe_manual_score(case: &CaseResult) -> String {
    let score = format_score(case.score, case.max_score);
    match (case.score, &case.comment) {
        (None, _) => format!("not marked yet, out of {}", case.max_score.round_for_display()),
        (Some(_), Some(comment)) => format!("{score}. {comment}"),
        (Some(_), None) => score,
    }
}

/// The first `limit` of `names`, then how many more there are.
pub fn format_list<'a>(names: impl IntoIterator<Item = &'a str>, limit: usize) -> String {
    let names: Vec<_> = names.into_iter().collect();
    match names.len().saturating_sub(limit) {
        0 => names.join(", "),
        omitted_count => format!("{} and {omitted_count} more", names[..limit].join(", ")),
    }
}
