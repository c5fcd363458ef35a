//! Gives manual cases the teacher's scores.

use crate::course::ManualScores;
use crate::results::{StudentResult, Verdict};

/// A team member who has no row for a case gets the score of the member who submitted the work.
pub fn apply_manual_scores(student: &mut StudentResult, manual_scores: &ManualScores) {
    let ids = [Some(&student.id), student.submitted_by.as_ref()];
    for kata in &mut student.katas {
        for case in kata.cases.iter_mut().filter(|case| case.manual) {
            let rows = ids.into_iter().flatten().filter_map(|id| manual_scores.find_score(id, &kata.kata, &case.name));
            case.comment = rows.clone().find_map(|row| row.comment.as_deref()).map(Into::into);
            (case.verdict, case.score) = match rows.into_iter().find_map(|row| row.score) {
                None => (Verdict::Ungraded, None),
                // The teacher types the maximum as reports round it.
                Some(score) if score.round_for_display() >= case.max_score.round_for_display() => {
                    (Verdict::Pass, Some(case.max_score))
                }
                score => (Verdict::WrongAnswer, score),
            };
        }
    }
}
