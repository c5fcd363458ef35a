//! Whether work is late, by how many days, and what that costs.

use jiff::civil::DateTime;

use crate::course::{LatePenalty, StudentPolicy};
use crate::results::{Adjustment, AdjustmentKind, Points};
use crate::text::format_count;

const SECONDS_PER_DAY: u64 = 24 * 60 * 60;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lateness {
    /// Nothing says whether the work is late, so it counts as on time.
    NotStated,
    OnTime,
    Late {
        day_count: Option<u32>,
    },
    /// The platform flags the work as late without a time, and the student has an extension that may cover it.
    Undecided,
}

impl Lateness {
    /// What the teacher states precedes the time `submitted_at`, and that precedes the platform's flag `is_flagged`.
    pub fn new(
        overrides: &StudentPolicy,
        course_due: Option<DateTime>,
        submitted_at: Option<DateTime>,
        is_flagged: Option<bool>,
    ) -> Self {
        let count_days = |(time, due): (DateTime, DateTime)| {
            let second_count = u64::try_from(time.duration_since(due).as_secs()).unwrap_or(0);
            second_count.div_ceil(SECONDS_PER_DAY) as u32
        };
        let day_count = overrides.days_late.or(submitted_at.zip(overrides.due.or(course_due)).map(count_days));
        match (overrides.is_late, day_count, is_flagged) {
            (Some(true), ..) => Self::Late { day_count: day_count.filter(|count| *count > 0) },
            (Some(false), ..) | (None, Some(0), _) | (None, None, Some(false)) => Self::OnTime,
            (None, None, Some(true)) if overrides.due.is_some() => Self::Undecided,
            (None, Some(_), _) | (None, None, Some(true)) => Self::Late { day_count },
            (None, None, None) => Self::NotStated,
        }
    }

    pub fn is_late(self) -> Option<bool> {
        (self != Self::NotStated).then_some(self != Self::OnTime)
    }

    pub fn get_day_count(self) -> Option<u32> {
        if let Self::Late { day_count } = self { day_count } else { None }
    }

    /// The change that `penalty` makes to `score`, if it applies.
    pub fn apply_penalty(self, penalty: LatePenalty, score: Option<Points>) -> Option<Adjustment> {
        let format_percent = |fraction: f64| format!("{}%", Points(fraction * 100.0));
        let (fraction, detail) = match (self, penalty) {
            (Self::NotStated | Self::OnTime, _) | (_, LatePenalty::None) => return None,
            (Self::Late { .. }, LatePenalty::Fixed(fraction)) => (fraction, String::new()),
            (Self::Late { day_count: Some(day_count) }, LatePenalty::PerDay { fraction, max_fraction }) => {
                let uncapped_fraction = fraction * f64::from(day_count);
                let mut detail = format!(
                    ": {} late, at {} a day",
                    format_count(day_count as usize, "day"),
                    format_percent(fraction)
                );
                detail.extend(
                    (uncapped_fraction > max_fraction + 1e-9)
                        .then(|| format!(" up to {}", format_percent(max_fraction))),
                );
                (uncapped_fraction.min(max_fraction), detail)
            }
            (Self::Late { day_count: None } | Self::Undecided, _) => {
                let reason = "the late penalty waits for the teacher to enter the number of days late".to_owned();
                return Some(Adjustment { kind: AdjustmentKind::UnknownLateness, reason, score: None });
            }
        };
        Some(Adjustment {
            kind: AdjustmentKind::LatePenalty,
            reason: format!("late penalty of {} of the total{detail}", format_percent(fraction)),
            score: score.map(|score| [Points(score.0 * (1.0 - fraction))].into_iter().sum()),
        })
    }
}
