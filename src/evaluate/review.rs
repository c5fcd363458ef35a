//! Comparing a student's failures with those of the teacher's own solutions: the reference and the known mistakes.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::evaluation::{CaseEvaluation, Detail, Fingerprint, SuiteEvaluation, UngradedReason};
use super::evaluator::evaluate_solution;
use super::plan::TestPlan;
use super::test_files::{TestGrader, TestSet};
use crate::execute::{ExecutionContext, Source};
use crate::model::Step;
use crate::oracle::{HelperError, load_helper};
use crate::suite::{Case, HelperFile};

/// A suite's plan, and the lazily computed results of the reference and the known mistakes.
pub struct SuiteGrader {
    pub plan: TestPlan,
    /// `None` if the kata has no test file.
    pub test_set: Option<TestSet>,
    mistake_fingerprints: Vec<OnceLock<Option<Fingerprint>>>,
    /// The reference's fingerprint on each case whose written expectations it fails.
    reference_failures: OnceLock<HashMap<usize, Fingerprint>>,
}

impl SuiteGrader {
    pub fn new(plan: TestPlan, test_set: Option<TestSet>) -> Self {
        let mistake_fingerprints = plan.suite().mistakes.iter().map(|_| OnceLock::new()).collect();
        Self { plan, test_set, mistake_fingerprints, reference_failures: OnceLock::new() }
    }

    /// Evaluates one of the teacher's solutions as a student's would be.
    pub fn evaluate_helper(
        &self,
        context: &ExecutionContext,
        file: &HelperFile,
        case_indices: &Arc<[usize]>,
        detail: Detail,
    ) -> Result<SuiteEvaluation, HelperError> {
        let (helpers, suite) = (&self.plan.helpers, self.plan.suite());
        let evaluate_scenarios = |case_indices| {
            self.evaluate_source(context, &helpers.read_source(file, suite.target.clone())?, case_indices, detail)
        };
        let Some(test_set) = &self.test_set else { return evaluate_scenarios(case_indices) };
        let mut grader = TestGrader::new(context, helpers, test_set, &|| {}).with_teacher_solution(file);
        let other_indices = grader.list_other_indices(case_indices);
        let other_evaluation =
            if other_indices.is_empty() { SuiteEvaluation::default() } else { evaluate_scenarios(&other_indices)? };
        Ok(grader.evaluate_cases(case_indices, other_evaluation))
    }

    pub fn evaluate_source(
        &self,
        context: &ExecutionContext,
        source: &Source,
        case_indices: &Arc<[usize]>,
        detail: Detail,
    ) -> Result<SuiteEvaluation, HelperError> {
        let mut solution = load_helper(context, source, self.plan.suite().limits)?;
        Ok(evaluate_solution(context, &self.plan, &mut solution, case_indices, detail))
    }

    /// Leaves ungraded each case that a solution fails exactly as the reference does: the case may be wrong.
    pub fn ungrade_reference_failures(
        &self,
        context: &ExecutionContext,
        case_indices: &[usize],
        evaluation: &mut SuiteEvaluation,
    ) {
        let suite = self.plan.suite();
        let Some(reference) = &suite.reference else { return };
        let evaluate_reference = || {
            let explicit_case_indices: Arc<[usize]> = (0..suite.cases.len())
                .filter(|case_index| has_explicit_expectations(&suite.cases[*case_index]))
                .collect();
            let evaluation =
                self.evaluate_helper(context, reference, &explicit_case_indices, Detail::Scores).unwrap_or_default();
            explicit_case_indices
                .iter()
                .zip(evaluation.cases)
                .filter_map(|(case_index, case_evaluation)| Some((*case_index, case_evaluation.failure_fingerprint?)))
                .collect()
        };
        for (index, case_index) in case_indices.iter().enumerate() {
            let fingerprint = evaluation.cases[index]
                .failure_fingerprint
                .filter(|_| has_explicit_expectations(&suite.cases[*case_index]));
            if fingerprint.is_some()
                && self.reference_failures.get_or_init(evaluate_reference).get(case_index) == fingerprint.as_ref()
            {
                evaluation.set_ungraded(
                    index,
                    &UngradedReason::ReferenceAlsoFails { case: Arc::clone(&suite.cases[*case_index].name) },
                );
            }
        }
    }

    /// The hints of the known mistakes that fail exactly as this evaluation of all the cases does.
    pub fn find_hints(&self, context: &ExecutionContext, evaluation: &SuiteEvaluation) -> Vec<String> {
        let mut hints = Vec::new();
        for (mistake, fingerprint) in self.plan.suite().mistakes.iter().zip(&self.mistake_fingerprints) {
            let evaluate_mistake = || {
                self.evaluate_helper(context, &mistake.solution, &self.plan.list_case_indices(), Detail::Scores)
                    .ok()?
                    .fingerprint
            };
            if evaluation.can_identify_mistake
                && !mistake.hint.is_empty()
                && *fingerprint.get_or_init(evaluate_mistake) == evaluation.fingerprint
                && !hints.contains(&mistake.hint)
            {
                hints.push(mistake.hint.clone());
            }
        }
        hints
    }

    /// Whether a hint for these failures would reveal a hidden case, since no visible one fails.
    pub fn is_caught_only_by_hidden_cases(&self, evaluation: &SuiteEvaluation) -> bool {
        let mut cases = self.plan.suite().cases.iter().zip(&evaluation.cases);
        cases.all(|(case, case_evaluation)| {
            case.is_hidden || case.is_student_test() || !CaseEvaluation::is_failure(case_evaluation)
        })
    }

    /// Whether nothing confirms a case's expectations: the reference alone gives them, or there is no reference.
    pub fn has_unverified_expectations(&self, case: &Case) -> bool {
        self.plan.suite().reference.is_none() || !has_explicit_expectations(case)
    }
}

fn has_explicit_expectations(case: &Case) -> bool {
    case.as_explicit().is_some_and(|scenario| !scenario.steps.iter().all(Step::needs_reference))
}
