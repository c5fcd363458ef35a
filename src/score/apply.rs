//! Applies a policy to a whole run.

use std::collections::HashMap;

use super::lateness::Lateness;
use super::manual::apply_manual_scores;
use super::people::{apply_roster, format_id_message};
use super::totals::score_student;
use crate::course::{LatePenalty, Policy, StudentPolicy};
use crate::results::{Adjustment, AdjustmentKind, Platform, Points, Results, StudentResult};

/// Recomputes every score from the cases' verdicts. Whatever an earlier policy did is undone first.
pub fn apply_policy(results: &mut Results, policy: &Policy) {
    results.students.retain(|student| student.submitted_by.is_none());
    for student in &mut results.students {
        if let Some(download) = &student.download {
            (student.name, student.late) = (download.name.clone(), download.late);
        }
    }
    let mut attention_lines = policy.roster.as_ref().map(|roster| apply_roster(results, roster)).unwrap_or_default();
    let has_every_kata = results.partial.as_ref().is_none_or(|partial| partial.katas.is_empty());
    let submission_times: HashMap<_, _> = (results.students.iter())
        .filter_map(|student| Some((student.id.clone(), student.download.as_ref()?.submitted_at?)))
        .collect();
    let mut untimed_ids = Vec::new();
    for student in &mut results.students {
        let overrides = get_overrides(policy, student, has_every_kata);
        let submitted_at = submission_times.get(student.submitted_by.as_ref().unwrap_or(&student.id)).copied();
        let lateness = Lateness::new(&overrides, policy.due, submitted_at, student.late);
        if lateness.is_late() != student.late {
            student.get_or_create_download();
        }
        (student.late, student.days_late) = (lateness.is_late(), lateness.get_day_count());
        untimed_ids.extend((lateness == Lateness::NotStated).then(|| student.id.clone()));
        apply_manual_scores(student, &policy.manual_scores);
        score_student(student, policy, &overrides, lateness);
        attention_lines.extend(list_warnings(student, &overrides));
    }
    // Moodle's worksheet, which gives times too, flags only the work that is late.
    let has_no_flags = untimed_ids.len() == results.students.len()
        && results.platform.is_some_and(|platform| platform != Platform::Moodle || submission_times.is_empty());
    let untimed_reason = match (policy.due, policy.late_penalty) {
        (Some(_), _) => Some("`due`, but no time of submission is known"),
        (None, LatePenalty::PerDay { .. }) => Some("`per_day` but no `due`"),
        (None, LatePenalty::Fixed(_)) if has_no_flags => {
            Some("`late_penalty` but no `due`, and the download flags no late work")
        }
        (None, _) => None,
    };
    let untimed_reason =
        untimed_reason.map(|reason| format!("course.yaml has {reason}, so this work counts as on time:"));
    // The shards' lists would differ from that of one run.
    let is_shard = results.partial.as_ref().is_some_and(|partial| partial.shard.is_some());
    attention_lines
        .extend(untimed_reason.filter(|_| !is_shard).and_then(|reason| format_id_message(&reason, &untimed_ids)));
    if results.has_every_student() {
        let absent_ids = policy.students.keys().filter(|id| results.students.iter().all(|student| student.id != **id));
        attention_lines
            .extend(absent_ids.map(|id| format!("course.yaml names `{id}`, who has no submission and so no grade")));
    }
    results.course_attention = attention_lines;
}

/// The entry of `student` in `course.yaml`, as it applies to this run.
fn get_overrides(policy: &Policy, student: &StudentResult, has_every_kata: bool) -> StudentPolicy {
    let mut overrides = policy.students.get(&student.id).cloned().unwrap_or_default();
    if let Some(submitter_policy) = student.submitted_by.as_ref().and_then(|id| policy.students.get(id)) {
        // Scores and comments may be personal, so only facts about the submission are shared.
        if (overrides.is_late, overrides.days_late, overrides.due) == (None, None, None) {
            (overrides.is_late, overrides.days_late) = (submitter_policy.is_late, submitter_policy.days_late);
        }
        overrides.due = overrides.due.or(submitter_policy.due);
    }
    // A total override applies only to a run of every kata.
    overrides.score = overrides.score.filter(|_| has_every_kata);
    overrides
}

fn list_warnings(student: &StudentResult, overrides: &StudentPolicy) -> Vec<String> {
    let (id, mut warnings) = (&student.id, Vec::new());
    let bonus_points =
        student.katas.iter().flat_map(|kata| &kata.cases).filter(|case| case.bonus).map(|case| case.max_score);
    let attainable_points = bonus_points.chain([student.max_score]).sum();
    if let Some(score) = overrides.score.filter(|score| *score > attainable_points) {
        warnings
            .push(format!("course.yaml gives `{id}` a total of {score}, above the maximum of {}", student.max_score));
    }
    if let Some((score, earned_score)) = find_lowering_override(student.raw_score, &student.adjustments) {
        warnings.push(format!(
            "course.yaml gives `{id}` a total of {score}, but the current submission earns {earned_score}; \
             remove `score` to restore that"
        ));
    }
    for (kata, kata_override) in student.katas.iter().filter_map(|kata| Some((kata, overrides.katas.get(&kata.kata)?)))
    {
        let name = &kata.kata;
        if let Some(score) = kata_override.score.filter(|score| *score > kata.sum_attainable_points()) {
            warnings.push(format!(
                "course.yaml gives `{id}` {score} for `{name}`, above the maximum of {}",
                kata.max_score
            ));
        }
        if let Some((score, earned_score)) = find_lowering_override(kata.raw_score, &kata.adjustments) {
            warnings.push(format!(
                "course.yaml gives `{id}` {score} for `{name}`, but the current submission earns {earned_score}; \
                 remove `score` to restore that"
            ));
        }
        let is_applied = |file: &String| {
            kata.file_choice.as_ref().is_some_and(|choice| choice.to_lowercase() == file.to_lowercase())
        };
        if let Some(file) = kata_override.file.as_ref().filter(|file| !is_applied(file)) {
            warnings.push(match &student.submitted_by {
                Some(submitter) => {
                    format!("course.yaml chooses `{file}` for `{id}`; move `file` under `{submitter}`, who submitted the group's work")
                }
                None => format!(
                    "course.yaml chooses `{file}` for `{id}` on `{name}`; run `kata grade --update` to grade it"
                ),
            });
        }
    }
    warnings
}

/// The override that ends `adjustments` and the score that it replaces, if that is higher, as after a resubmission.
fn find_lowering_override(raw_score: Option<Points>, adjustments: &[Adjustment]) -> Option<(Points, Points)> {
    let (last_adjustment, earlier_adjustments) = adjustments.split_last()?;
    let earned_score = earlier_adjustments.last().map_or(raw_score, |adjustment| adjustment.score)?;
    let score = last_adjustment.score.filter(|_| last_adjustment.kind == AdjustmentKind::Override)?;
    (score.round_for_display() < earned_score.round_for_display()).then_some((score, earned_score))
}
