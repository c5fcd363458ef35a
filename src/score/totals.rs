//! One student's scores. The order is: cases, `required`, kata overrides, `count_best`, late penalty, total override.

use super::lateness::Lateness;
use crate::course::{KataPolicy, Policy, StudentPolicy};
use crate::results::{Adjustment, AdjustmentKind, CaseResult, KataResult, Points, StudentResult};
use crate::text::format_count;

/// Stored scores that differ by less are equal.
pub const TOLERANCE: f64 = 1e-6;

pub fn score_student(student: &mut StudentResult, policy: &Policy, overrides: &StudentPolicy, lateness: Lateness) {
    let mut scores: Vec<_> = student.katas.iter_mut().map(score_kata).collect();
    let raw_score: Option<Points> = scores.iter().copied().sum();
    let mut adjustments = Vec::new();
    let mut score = raw_score;
    let mut adjust_score = |score: &mut Option<Points>, kind, reason, new_score| {
        adjustments.push(Adjustment { kind, reason, score: new_score });
        *score = new_score;
    };

    for (index, kata) in student.katas.iter_mut().enumerate() {
        if let Some(kata_override) = overrides.katas.get(&kata.kata) {
            override_kata(kata, kata_override);
        }
        if let Some(new_score) = kata.score.filter(|_| kata.is_overridden()) {
            scores[index] = kata.score;
            let reason = format!("the teacher set the score of `{}` to {new_score}", kata.kata);
            adjust_score(&mut score, AdjustmentKind::KataOverride, reason, scores.iter().copied().sum());
        }
    }
    let kata_count = student.katas.iter().filter(|kata| !kata.is_bonus()).count();
    let best_kata_count = policy.best_kata_count.map_or(kata_count, |count| count.min(kata_count));
    student.max_score = sum_counted_scores(&student.katas, best_kata_count, |kata| kata.max_score);
    if best_kata_count < kata_count {
        // Ungraded katas make the total `None` only if their scores could change it.
        let min_total = sum_counted_scores(&student.katas, best_kata_count, |kata| kata.score.unwrap_or_default());
        let max_total = sum_counted_scores(&student.katas, best_kata_count, |kata| {
            kata.score.unwrap_or(kata.sum_attainable_points())
        });
        let reason = format!("only the best {best_kata_count} of {} count", format_count(kata_count, "kata"));
        adjust_score(&mut score, AdjustmentKind::CountBest, reason, (min_total == max_total).then_some(min_total));
    }
    let penalty = overrides.late_penalty.unwrap_or(policy.late_penalty);
    if let Some(Adjustment { kind, reason, score: penalized_score }) = lateness.apply_penalty(penalty, score) {
        adjust_score(&mut score, kind, reason, penalized_score);
    }
    if let Some(new_score) = overrides.score {
        adjust_score(
            &mut score,
            AdjustmentKind::Override,
            describe_override("total", &overrides.comment),
            Some(new_score),
        );
    }
    student.score = score;
    student.raw_score = raw_score.filter(|_| !adjustments.is_empty());
    student.adjustments = adjustments;
    student.comment.clone_from(&overrides.comment);
}

/// Scores `kata` from its cases alone, and returns that score.
fn score_kata(kata: &mut KataResult) -> Option<Points> {
    kata.score = sum_case_scores(kata);
    kata.max_score = sum_case_maximums(kata);
    (kata.raw_score, kata.adjustments, kata.comment) = (None, Vec::new(), None);
    let failed_case = kata.cases.iter().find(|case| case.required && case.verdict.is_failure());
    if let Some(case) = failed_case.filter(|_| kata.score != Some(Points(0.0))) {
        let reason = format!("the case \"{}\" is required and did not pass, so the kata scores 0", case.name);
        adjust_kata(kata, AdjustmentKind::RequiredCase, reason, Points(0.0));
    }
    kata.score
}

fn override_kata(kata: &mut KataResult, kata_override: &KataPolicy) {
    kata.comment.clone_from(&kata_override.comment);
    if let Some(score) = kata_override.score {
        adjust_kata(kata, AdjustmentKind::Override, describe_override("score", &kata_override.comment), score);
    }
}

fn adjust_kata(kata: &mut KataResult, kind: AdjustmentKind, reason: String, score: Points) {
    (kata.raw_score, kata.score) = (sum_case_scores(kata), Some(score));
    kata.adjustments.push(Adjustment { kind, reason, score: kata.score });
}

fn describe_override(subject: &str, comment: &Option<String>) -> String {
    match comment {
        Some(comment) => format!("the teacher set this {subject}: {comment}"),
        None => format!("the teacher set this {subject}"),
    }
}

pub fn sum_case_scores(kata: &KataResult) -> Option<Points> {
    kata.cases.iter().map(|case| case.score).sum()
}

pub fn sum_case_maximums(kata: &KataResult) -> Points {
    kata.cases.iter().filter(|case| !case.bonus).map(|case| case.max_score).sum()
}

/// The sum of `get_points` over the bonus katas and the best `best_kata_count` of the other `katas`.
pub fn sum_counted_scores(
    katas: &[KataResult],
    best_kata_count: usize,
    get_points: impl Fn(&KataResult) -> Points,
) -> Points {
    let (bonus_katas, other_katas): (Vec<_>, Vec<_>) = katas.iter().partition(|kata| kata.is_bonus());
    let mut points: Vec<_> = other_katas.into_iter().map(&get_points).collect();
    points.sort_by(|a, b| b.0.total_cmp(&a.0));
    points.into_iter().take(best_kata_count).chain(bonus_katas.into_iter().map(&get_points)).sum()
}

/// How much the total before any late penalty would rise if the katas `kata_names` passed every automatic case
/// that is not a bonus.
pub fn compute_recoverable_points(student: &StudentResult, kata_names: &[&str]) -> Points {
    let scores = [student.raw_score].into_iter().chain(student.adjustments.iter().map(|adjustment| adjustment.score));
    let is_forfeited = scores.zip(&student.adjustments).any(|(previous_score, adjustment)| {
        adjustment.kind == AdjustmentKind::LatePenalty
            && adjustment.score == Some(Points(0.0))
            && previous_score > adjustment.score
    });
    if student.is_overridden() || is_forfeited {
        return Points(0.0);
    }
    let best_kata_count = find_best_kata_count(student);
    let sum_scores = |solved_names: &[&str]| {
        let get_score = |kata: &KataResult| {
            let is_solved = solved_names.contains(&kata.kata.as_str()) && !kata.is_overridden();
            let get_case_score = |case: &CaseResult| match is_solved && !case.bonus && !case.manual {
                true => case.max_score,
                false => case.score.unwrap_or_default(),
            };
            kata.score.filter(|_| !is_solved).unwrap_or_else(|| kata.cases.iter().map(get_case_score).sum())
        };
        sum_counted_scores(&student.katas, best_kata_count, get_score).0
    };
    [Points(sum_scores(kata_names) - sum_scores(&[]))].into_iter().sum()
}

/// The `count_best` that gives the stored maximum of `student`, or else the number of katas.
pub fn find_best_kata_count(student: &StudentResult) -> usize {
    let has_count_best = student.adjustments.iter().any(|adjustment| adjustment.kind == AdjustmentKind::CountBest);
    let gives_max_score = |count: &usize| {
        (sum_counted_scores(&student.katas, *count, |kata| kata.max_score).0 - student.max_score.0).abs() < TOLERANCE
    };
    (1..student.katas.len()).take_while(|_| has_count_best).find(gives_max_score).unwrap_or(student.katas.len())
}
