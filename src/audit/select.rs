//! Selecting a small set of unambiguous inputs that detects every solution that differs from the reference.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::inputs::Input;
use crate::evaluate::Fingerprint;
use crate::model::{Expectation, Value};

pub const MAX_PROPOSALS: usize = 10;
/// The minimum number of students needed to infer whether an input is valid.
const MIN_STUDENT_COUNT: usize = 4;

/// An input for which the reference produces a result.
#[derive(Debug, Clone)]
pub struct InputEvaluation {
    pub input: Input,
    pub expectations: Vec<Expectation>,
    /// The index of each solution that differs, and the fingerprint of its failure.
    pub differences: Vec<(usize, Fingerprint)>,
}

/// The kind of solutions under test. Only students' results indicate whether an input is valid.
#[derive(Debug, Clone, Copy)]
pub enum SolutionKind {
    Students { count: usize },
    Mutants,
}

impl InputEvaluation {
    fn count_fingerprints(&self) -> HashMap<Fingerprint, usize> {
        let mut counts = HashMap::new();
        self.differences.iter().for_each(|(_, fingerprint)| *counts.entry(*fingerprint).or_default() += 1);
        counts
    }

    /// Whether most students produce the same result, and it differs from the reference's.
    pub fn is_disputed(&self, solution_kind: SolutionKind) -> bool {
        matches!(solution_kind, SolutionKind::Students { count } if count >= MIN_STUDENT_COUNT && self.count_fingerprints().values().any(|agreeing_count| 2 * agreeing_count > count))
    }

    /// Whether the input is probably invalid: passing solutions agree on valid inputs, and diverge on invalid ones.
    fn is_ambiguous(&self, solution_kind: SolutionKind) -> bool {
        let SolutionKind::Students { count: count @ MIN_STUDENT_COUNT.. } = solution_kind else { return false };
        let (differing_fraction, fingerprint_count) =
            (self.differences.len() as f64 / count as f64, self.count_fingerprints().len());
        match self.input.is_extrapolated {
            true => self.differences.len() > 2 && differing_fraction > if fingerprint_count > 1 { 0.3 } else { 0.45 },
            false => {
                count >= 2 * MIN_STUDENT_COUNT
                    && differing_fraction > 0.5
                    && fingerprint_count > 2
                    && !self.is_disputed(solution_kind)
            }
        }
    }
}

/// The indices of the trials to propose, in greedy order of how many of `undetected_targets` each detects.
pub fn select_trials(
    trials: &[InputEvaluation],
    mut undetected_targets: BTreeSet<usize>,
    solution_kind: SolutionKind,
) -> Vec<usize> {
    let usable_trials = trials
        .iter()
        .enumerate()
        .filter(|(_, trial)| !trial.differences.is_empty() && !trial.is_ambiguous(solution_kind));
    let rank_trial = |(index, trial): (usize, &InputEvaluation)| {
        // An input that kills more mutants, even those that the cases catch, also catches more real mistakes.
        let kill_count = if let SolutionKind::Mutants = solution_kind { trial.differences.len() } else { 0 };
        let size = trial.input.arguments.iter().map(Value::measure_size).sum::<usize>();
        (index, (trial.input.is_extrapolated, trial.is_disputed(solution_kind)), (kill_count, Reverse(size)))
    };
    let (usable_trials, mut selected_indices): (Vec<_>, _) = (usable_trials.map(rank_trial).collect(), Vec::new());
    let all_targets = undetected_targets.clone();
    // Extrapolated or disputed inputs are used only for solutions that no other input detects.
    for priority_tier in [(false, false), (false, true), (true, false), (true, true)] {
        while selected_indices.len() < MAX_PROPOSALS {
            let count_detected_solutions = |index: usize| {
                trials[index].differences.iter().filter(|(solution, _)| undetected_targets.contains(solution)).count()
            };
            let ranked_trials = usable_trials
                .iter()
                .filter(|(_, trial_tier, _)| *trial_tier == priority_tier)
                .map(|(index, _, rank)| (count_detected_solutions(*index), *rank, Reverse(*index)));
            let Some((1.., _, Reverse(best_index))) = ranked_trials.max() else { break };
            trials[best_index].differences.iter().for_each(|(solution, _)| _ = undetected_targets.remove(solution));
            selected_indices.push(best_index);
        }
    }
    if let SolutionKind::Mutants = solution_kind {
        add_distinct_trials(
            trials,
            &all_targets,
            (all_targets.len() - undetected_targets.len()).min(MAX_PROPOSALS),
            &mut selected_indices,
        );
    }
    selected_indices
}

/// Extends `selected_indices` to `trial_count` trials that kill `surviving_mutants`, preferring those that kill other mutants than it does.
/// A student's mistake only resembles a mutant, so one input that kills several survivors often misses it.
fn add_distinct_trials(
    trials: &[InputEvaluation],
    surviving_mutants: &BTreeSet<usize>,
    trial_count: usize,
    selected_indices: &mut Vec<usize>,
) {
    let list_killed_mutants = |index: usize| trials[index].differences.iter().map(|(mutant, _)| *mutant);
    let killed_mutants: Vec<BTreeSet<_>> =
        (0..trials.len()).map(|index| list_killed_mutants(index).collect()).collect();
    while selected_indices.len() < trial_count {
        let rank_trial = |index: usize| {
            let min_distance = selected_indices
                .iter()
                .map(|selected_index| killed_mutants[index].difference(&killed_mutants[*selected_index]).count())
                .min();
            (min_distance, killed_mutants[index].len(), Reverse(index))
        };
        let is_usable = |index: &usize| {
            !trials[*index].input.is_extrapolated && !killed_mutants[*index].is_disjoint(surviving_mutants)
        };
        let Some((Some(1..), _, Reverse(best_index))) = (0..trials.len()).filter(is_usable).map(rank_trial).max()
        else {
            break;
        };
        selected_indices.push(best_index);
    }
}
