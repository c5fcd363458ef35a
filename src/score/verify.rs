//! Checks that stored results are consistent, so that a manually edited score is rejected.

use std::collections::HashSet;

use super::totals::{TOLERANCE, find_best_kata_count, sum_case_maximums, sum_case_scores, sum_counted_scores};
use crate::error::ReportError;
use crate::results::{Adjustment, AdjustmentKind, KataResult, Points, Results, StudentResult, Verdict};

pub fn verify_results(results: &Results) -> Result<(), ReportError> {
    let mut ids = HashSet::new();
    for student in &results.students {
        if !ids.insert(&student.id) {
            return Err(ReportError::DuplicateStudent { id: student.id.clone() });
        }
        let first_katas = &results.students[0].katas;
        let has_same_shape = student.katas.len() == first_katas.len()
            && student.katas.iter().zip(first_katas).all(|(a, b)| a.kata == b.kata && a.cases.len() == b.cases.len())
            && (results.katas.is_empty()
                || results.katas.iter().map(|kata| &kata.name).eq(first_katas.iter().map(|kata| &kata.kata)));
        if !has_same_shape {
            return Err(ReportError::InconsistentKatas { id: student.id.clone() });
        }
        student.katas.iter().try_for_each(|kata| verify_kata(&student.id, kata))?;
        verify_student(student)?;
    }
    Ok(())
}

fn verify_kata(id: &str, kata: &KataResult) -> Result<(), ReportError> {
    let describe_subject = || format!("student `{id}`, kata `{}`", kata.kata);
    for case in &kata.cases {
        let computed_score = match case.verdict {
            Verdict::Pass => Some(case.max_score),
            Verdict::Ungraded => None,
            _ if case.manual => case.score.filter(|score| (0.0..case.max_score.0).contains(&score.0)),
            _ => Some(Points(0.0)),
        };
        verify_score_field("score", case.score, computed_score, || {
            format!("{}, case `{}`", describe_subject(), case.name)
        })?;
    }
    verify_score_field("max_score", Some(kata.max_score), Some(sum_case_maximums(kata)), describe_subject)?;
    verify_adjustments(kata.score, kata.raw_score, &kata.adjustments, sum_case_scores(kata), describe_subject)
}

fn verify_student(student: &StudentResult) -> Result<(), ReportError> {
    let describe_subject = || format!("student `{}`", student.id);
    let max_score = sum_counted_scores(&student.katas, find_best_kata_count(student), |kata| kata.max_score);
    verify_score_field("max_score", Some(student.max_score), Some(max_score), describe_subject)?;
    let get_score_before_overrides = |kata: &KataResult| match kata.adjustments.first() {
        Some(adjustment) if adjustment.kind == AdjustmentKind::RequiredCase => adjustment.score,
        _ => sum_case_scores(kata),
    };
    let raw_score = student.katas.iter().map(get_score_before_overrides).sum();
    let last_override = student.adjustments.iter().rfind(|adjustment| adjustment.kind == AdjustmentKind::KataOverride);
    let subtotal = last_override.map_or(raw_score, |adjustment| adjustment.score);
    verify_adjustments(student.score, student.raw_score, &student.adjustments, raw_score, describe_subject)?;
    verify_score_field("adjustments", subtotal, student.katas.iter().map(|kata| kata.score).sum(), describe_subject)
}

fn verify_adjustments(
    score: Option<Points>,
    raw_score: Option<Points>,
    adjustments: &[Adjustment],
    computed_score: Option<Points>,
    describe_subject: impl Fn() -> String,
) -> Result<(), ReportError> {
    let Some(last_adjustment) = adjustments.last() else {
        return verify_score_field("score", score, computed_score, describe_subject);
    };
    verify_score_field("raw_score", raw_score, computed_score, &describe_subject)?;
    verify_score_field("score", score, last_adjustment.score, describe_subject)
}

fn verify_score_field(
    field: &'static str,
    stored_score: Option<Points>,
    computed_score: Option<Points>,
    describe_subject: impl Fn() -> String,
) -> Result<(), ReportError> {
    let format_score = |score: Option<Points>| score.map_or("null".to_owned(), |score| score.to_string());
    match (stored_score, computed_score) {
        (None, None) => Ok(()),
        (Some(stored_score), Some(computed_score)) if (stored_score.0 - computed_score.0).abs() < TOLERANCE => Ok(()),
        _ => Err(ReportError::InconsistentScore {
            subject: describe_subject(),
            field,
            stored_score: format_score(stored_score),
            computed_score: format_score(computed_score),
        }),
    }
}
