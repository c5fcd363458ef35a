//! The second stage: folding the runner's events into a verdict and a fingerprint for each case.

use std::collections::{BTreeMap, HashMap};

use super::evaluation::{CaseEvaluation, Fingerprint, SuiteEvaluation, UngradedReason};
use super::event::{CaseEvent, FailedScenario, ScenarioId};
use super::fingerprint::{FingerprintHasher, hash_cause};
use crate::execute::Source;
use crate::model::{CallResult, Intent};
use crate::render::MissingResultCause;
use crate::results::Verdict;
use crate::suite::Suite;

/// A case's hint is withheld if its cause also fails this many cases that lack that hint.
const MIN_UNRELATED_FAILURES: usize = 3;

/// What is known of a case that has not passed.
#[derive(Default)]
pub struct CaseStats {
    pub failure_count: usize,
    /// Of a generated case, the failure that its message shows.
    pub smallest_failure: Option<FailedScenario>,
    /// The first failure that another run could contradict, as opposed to a timeout or an absent member.
    repeatable_failure: Option<ScenarioId>,
    /// The first call that returned nothing where a value was expected, and did not print it.
    call_without_result: Option<ScenarioId>,
    verdict: Option<Verdict>,
    hasher: FingerprintHasher,
    cause: Option<Fingerprint>,
    /// The message of its error, without the quoted names in it.
    error_wording: Option<String>,
    has_inconclusive_result: bool,
    ungraded_reason: Option<UngradedReason>,
}

impl CaseStats {
    pub fn is_failure(&self) -> bool {
        self.ungraded_reason.is_none()
    }
}

pub struct Aggregator<'a> {
    suite: &'a Suite,
    source: &'a Source,
    pub stats_by_case: BTreeMap<usize, CaseStats>,
    pub needs_extra_newline: bool,
}

impl<'a> Aggregator<'a> {
    pub fn new(suite: &'a Suite, source: &'a Source) -> Self {
        Self { suite, source, stats_by_case: BTreeMap::new(), needs_extra_newline: false }
    }

    pub fn record_event(&mut self, case_index: usize, event: &CaseEvent) {
        match event {
            CaseEvent::PassWithExtraNewline => self.needs_extra_newline = true,
            CaseEvent::Ungraded(reason) => {
                self.stats_by_case.entry(case_index).or_default().ungraded_reason.get_or_insert_with(|| reason.clone());
            }
            CaseEvent::FailedScenario(scenario) => self.record_failed_scenario(case_index, scenario),
            CaseEvent::Failed(failure) => {
                let stats = self.stats_by_case.entry(case_index).or_default();
                stats.hasher.add_numbers(&[failure.verdict as usize]);
                stats.hasher.add_text(failure.identity.as_deref().unwrap_or_default());
                (stats.verdict, stats.has_inconclusive_result) = (Some(failure.verdict), true);
            }
        }
    }

    fn record_failed_scenario(&mut self, case_index: usize, scenario: &FailedScenario) {
        let FailedScenario { id, sequence_number, step } = scenario;
        let (stats, spec) = (self.stats_by_case.entry(case_index).or_default(), self.source.language.get_spec());
        let first_step_index = id.planned_batch.batch.get_step_range(id.index).start;
        let comparison = id.planned_batch.expected_steps[step.step_index].comparison;
        stats.failure_count += 1;
        stats.hasher.add_numbers(&[*sequence_number, step.step_index - first_step_index]);
        stats.hasher.add_failure(step, &self.suite.return_type, comparison);
        let is_intended = |exception| spec.runtime.classify_exception(exception) == Intent::Intended;
        stats.has_inconclusive_result |= step.get_verdict() != Verdict::WrongAnswer
            && !step.get_call_result().and_then(CallResult::get_exception).is_some_and(is_intended);
        if stats.repeatable_failure.is_none() && step.may_pass_on_rerun() {
            stats.repeatable_failure = Some(id.clone());
        }
        if stats.call_without_result.is_none() && step.lacks_result() && !step.has_printed_result {
            stats.call_without_result = Some(id.clone());
        }
        if stats.smallest_failure.as_ref().is_none_or(|smallest| scenario.get_rank() < smallest.get_rank()) {
            (stats.verdict, stats.cause) = (Some(step.get_verdict()), hash_cause(step, comparison));
            let exception = step.get_call_result().and_then(CallResult::get_exception);
            stats.error_wording = exception.map(|exception| exception.message.split(['\'', '"']).step_by(2).collect());
            stats.smallest_failure = self.suite.cases[case_index].as_generated().map(|_| scenario.clone());
        }
    }

    /// The first failure in the order of running, with the index of its case, unless another run cannot change it.
    pub fn find_repeatable_failure(&self) -> Option<(usize, ScenarioId)> {
        self.find_first_scenario(|stats| stats.repeatable_failure.as_ref())
    }

    pub fn find_call_without_result(&self) -> Option<(usize, ScenarioId)> {
        self.find_first_scenario(|stats| stats.call_without_result.as_ref())
    }

    fn find_first_scenario(&self, get_id: fn(&CaseStats) -> Option<&ScenarioId>) -> Option<(usize, ScenarioId)> {
        let ids = self.stats_by_case.iter().filter_map(|(case_index, stats)| Some((*case_index, get_id(stats)?)));
        let (case_index, id) = ids.min_by_key(|(case_index, _)| self.suite.cases[*case_index].is_hidden)?;
        Some((case_index, id.clone()))
    }

    /// The verdicts of `case_indices`, without messages.
    pub fn build_evaluation(
        &self,
        case_indices: &[usize],
        missing_result_cause: Option<MissingResultCause>,
    ) -> SuiteEvaluation {
        let mut evaluation = SuiteEvaluation {
            cases: vec![CaseEvaluation::PASS; case_indices.len()],
            can_identify_mistake: true,
            ..SuiteEvaluation::default()
        };
        let (mut hasher, has_own_cause) = (None::<FingerprintHasher>, self.build_cause_filter(case_indices.len()));
        for (case_index, stats) in &self.stats_by_case {
            let index = case_indices.binary_search(case_index).unwrap_or_default();
            match (&stats.ungraded_reason, stats.verdict) {
                (Some(reason), _) => evaluation.set_ungraded(index, reason),
                (None, Some(verdict)) => {
                    let (fingerprint, hasher) = (stats.hasher.clone().finish(), hasher.get_or_insert_default());
                    hasher.add_numbers(&[*case_index, missing_result_cause.map_or(0, |cause| cause as usize + 1)]);
                    hasher.add_fingerprint(fingerprint);
                    evaluation.cases[index] = CaseEvaluation {
                        verdict,
                        message: None,
                        failure_fingerprint: (!stats.has_inconclusive_result).then_some(fingerprint),
                        is_hint_relevant: missing_result_cause != Some(MissingResultCause::EmptyBody)
                            && stats.cause.is_none_or(|cause| has_own_cause(*case_index, cause)),
                    };
                }
                (None, None) => {}
            }
        }
        // A class of error on every case says little, so there the wording must agree too.
        let wordings: Vec<_> = self.stats_by_case.values().filter_map(|stats| stats.error_wording.as_deref()).collect();
        if let Some(hasher) = hasher.as_mut().filter(|_| wordings.len() == case_indices.len()) {
            hasher.add_text(&wordings.concat());
        }
        evaluation.fingerprint = hasher.map(FingerprintHasher::finish);
        evaluation
    }

    /// Whether a cause is particular to a case, so that the case's hint may describe it.
    fn build_cause_filter(&self, case_count: usize) -> impl Fn(usize, Fingerprint) -> bool {
        let get_hint = |case_index: usize| self.suite.cases[case_index].hint.as_deref();
        let (mut counts_by_cause, mut counts_by_hint) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
        for (case_index, cause) in self.stats_by_case.iter().filter_map(|(index, stats)| Some((*index, stats.cause?))) {
            *counts_by_cause.entry(cause).or_default() += 1;
            *counts_by_hint.entry((cause, get_hint(case_index))).or_default() += 1;
        }
        move |case_index, cause| {
            let unrelated_count = counts_by_cause[&cause] - counts_by_hint[&(cause, get_hint(case_index))];
            unrelated_count == 0 || (unrelated_count < MIN_UNRELATED_FAILURES && counts_by_cause[&cause] < case_count)
        }
    }
}
