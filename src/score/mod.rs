//! Scores as a pure function of case verdicts and the course's policy.

mod apply;
mod changes;
mod lateness;
mod manual;
mod people;
#[cfg(test)]
mod tests;
mod totals;
mod verify;

pub use apply::apply_policy;
pub use changes::ScoreSnapshot;
pub use totals::compute_recoverable_points;
pub use verify::verify_results;
