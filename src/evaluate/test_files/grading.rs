//! Grading a kata that has test files. Its scenarios are graded as any kata's are, and their results merged in.

use std::collections::HashMap;
use std::sync::Arc;

use super::environment::{RunRequest, TestEnvironment};
use super::judge::{Judgement, judge_load_error, judge_test};
use super::student_tests::StudentTests;
use super::test_set::{TestGroup, TestSet};
use crate::discovery::{PlacedSolution, PlacementError, SourceChoice, Submission, UndecidedReason};
use crate::evaluate::evaluation::{CaseEvaluation, Fingerprint, SuiteEvaluation, UngradedReason};
use crate::evaluate::event::{CaseEvent, CaseFailure};
use crate::evaluate::fingerprint::FingerprintHasher;
use crate::evaluate::rule::evaluate_rule;
use crate::execute::{ExecutionContext, Source, TestRun};
use crate::languages::LoadError;
use crate::oracle::Helpers;
use crate::render::{Message, TestSources};
use crate::results::{KataResult, Verdict};
use crate::source::SourceFile;
use crate::suite::{Case, CaseBody, HelperFile, TestCase, TestRole};

pub struct TestGrader<'a> {
    environment: TestEnvironment<'a>,
    /// The error is the judgement of every case that needs the solution.
    solution: Result<PlacedSolution, Judgement>,
    choice: Option<SourceChoice>,
    /// The files between which the search could not choose.
    candidates: Vec<String>,
    /// `None` for a teacher's solution, which comes with no tests.
    submission: Option<&'a Submission>,
    /// By the index of the group.
    runs: HashMap<usize, Result<TestRun, LoadError>>,
    /// By the offset of the case in its file.
    student_tests: HashMap<usize, Result<StudentTests<'a>, Judgement>>,
}

impl<'a> TestGrader<'a> {
    pub fn new(
        context: &'a ExecutionContext,
        helpers: &'a Helpers,
        test_set: &'a TestSet,
        on_slow: &'a dyn Fn(),
    ) -> Self {
        Self {
            environment: TestEnvironment { context, suite: &helpers.suite, data: &helpers.data, test_set, on_slow },
            solution: Ok(test_set.reference.clone()),
            choice: None,
            candidates: Vec::new(),
            submission: None,
            runs: HashMap::new(),
            student_tests: HashMap::new(),
        }
    }

    pub fn with_submission(
        mut self,
        submission: &'a Submission,
        kata_names: &[String],
        chosen_file: Option<&str>,
    ) -> Self {
        self.solution =
            match (self.environment.place_solution(submission, kata_names, chosen_file), &submission.unreadable_reason)
            {
                (Ok((choice, solution)), _) => {
                    self.choice = Some(choice);
                    Ok(solution)
                }
                (Err(PlacementError::Undecided(reason)), _) => {
                    if let UndecidedReason::Ambiguous { paths } = &reason {
                        self.candidates.clone_from(paths);
                    }
                    Err(Err(UngradedReason::Internal(reason.to_string())))
                }
                (Err(_), Some(reason)) => Err(Err(UngradedReason::Internal(reason.clone()))),
                (Err(reason), None) => {
                    let name = self.environment.test_set.layout.paths[0].rsplit('/').next().unwrap_or_default();
                    Err(Ok(CaseEvaluation::from_cause(Verdict::Missing, &format!("{name} is missing: {reason}"))))
                }
            };
        Self { submission: Some(submission), ..self }
    }

    pub fn with_teacher_solution(mut self, file: &HelperFile) -> Self {
        let choice = self.environment.place_teacher_solution(file).ok().map(|(choice, _)| choice);
        if self.environment.suite.reference.as_ref() != Some(file) {
            self.solution =
                self.environment.place_mistake(file).map_err(|reason| Err(UngradedReason::Internal(reason)));
        }
        Self { choice, ..self }
    }

    pub fn get_context(&self) -> &'a ExecutionContext {
        self.environment.context
    }

    /// Those of `case_indices` that the kata's worker grades: scenarios, and the rules beside them.
    pub fn list_other_indices(&self, case_indices: &[usize]) -> Arc<[usize]> {
        case_indices.iter().copied().filter(|index| !self.is_own_case(&self.environment.suite.cases[*index])).collect()
    }

    fn is_own_case(&self, case: &Case) -> bool {
        case.as_test().is_some() || (matches!(case.body, CaseBody::Rule(_)) && !self.environment.suite.has_target())
    }

    /// `other_evaluation` is that of [`Self::list_other_indices`].
    pub fn evaluate_cases(&mut self, case_indices: &[usize], mut other_evaluation: SuiteEvaluation) -> SuiteEvaluation {
        let (suite, mut other_cases) =
            (self.environment.suite, std::mem::take(&mut other_evaluation.cases).into_iter());
        let mut evaluation = SuiteEvaluation { can_identify_mistake: true, ..other_evaluation };
        let mut hasher = evaluation.fingerprint.map(|fingerprint| {
            let mut hasher = FingerprintHasher::default();
            hasher.add_fingerprint(fingerprint);
            hasher
        });
        for (index, case_index) in case_indices.iter().enumerate() {
            let case = &suite.cases[*case_index];
            if !self.is_own_case(case) {
                evaluation.cases.extend(other_cases.next());
                continue;
            }
            let judgement = self.judge_case(case).and_then(|judged_case| match self.describe_undecodable_line(case) {
                Some(cause) if judged_case.is_failure() => Err(UngradedReason::InvalidSourceEncoding(cause)),
                _ => Ok(judged_case),
            });
            evaluation.cases.push(judgement.clone().unwrap_or(CaseEvaluation::PASS));
            match judgement {
                Ok(judged_case) if judged_case.is_failure() && !case.is_student_test() => {
                    let hasher = hasher.get_or_insert_default();
                    hasher.add_numbers(&[*case_index, judged_case.verdict as usize]);
                    judged_case
                        .failure_fingerprint
                        .into_iter()
                        .for_each(|fingerprint| hasher.add_fingerprint(fingerprint));
                }
                Ok(_) => {}
                Err(reason) => evaluation.set_ungraded(index, &reason),
            }
        }
        evaluation.fingerprint = hasher.map(FingerprintHasher::finish);
        let mut solution_cases =
            case_indices.iter().zip(&evaluation.cases).filter(|(index, _)| !suite.cases[**index].is_student_test());
        evaluation.can_identify_mistake &= evaluation.fingerprint.is_some()
            && solution_cases.any(|(_, case)| matches!(case.verdict, Verdict::Pass | Verdict::WrongAnswer));
        if self.runs.values().flatten().any(|run| run.has_reduced_timeout) {
            let limit = suite.limits.total_time.as_secs_f64();
            evaluation.review_notes.push(format!("the total time limit of {limit} s was exhausted, so later tests had a reduced limit, which some exceeded"));
        }
        evaluation
    }

    fn describe_undecodable_line(&self, case: &Case) -> Option<String> {
        self.choice.as_ref().filter(|_| !case.is_student_test())?.describe_undecodable_line()
    }

    /// The graded file, and the notes on how it was chosen.
    pub fn describe_files(self, result: &mut KataResult) -> Option<Arc<SourceFile>> {
        let (language, needs_solution) =
            (self.environment.test_set.language, !self.environment.suite.cases.iter().all(Case::is_student_test));
        result.candidates = self.candidates;
        let file = match self.choice.filter(|_| needs_solution) {
            Some(choice) => {
                (result.notes, result.attention, result.candidates) =
                    (choice.notes, choice.review_notes, choice.alternatives);
                choice.student_file
            }
            None => self.student_tests.into_values().flatten().next()?.submitted_file,
        };
        (result.file, result.language) = (Some(file.submitted_path.clone()), Some(language.get_name().to_owned()));
        Some(file)
    }

    fn judge_case(&mut self, case: &'a Case) -> Judgement {
        let environment = self.environment;
        let TestCase { file, role } = match &case.body {
            CaseBody::Test(test_case) => test_case,
            _ => return self.judge_rule(case),
        };
        let (mistake_index, submission) = match (role, self.submission) {
            (TestRole::Test(id), _) => return self.judge_teacher_test(case, id),
            (TestRole::Unlisted, _) => {
                return Err(UngradedReason::Internal(environment.test_set.fault.clone().unwrap_or_default()));
            }
            (_, None) => return self.check_teacher_solution(),
            (TestRole::AcceptsReference, Some(submission)) => (None, submission),
            (TestRole::Catches(index), Some(submission)) => (Some(*index), submission),
        };
        let tests = self
            .student_tests
            .entry(file.offset)
            .or_insert_with(|| StudentTests::run_on_reference(environment, file, case, submission));
        match (tests, mistake_index) {
            (Ok(tests), Some(index)) => tests.judge_mistake(index),
            (Ok(tests), None) => tests.judge_reference(),
            (Err(judgement), _) => judgement.clone(),
        }
    }

    /// A teacher's solution has no tests of its own to judge, but students' tests must be able to load it.
    fn check_teacher_solution(&self) -> Judgement {
        let sources = self.solution.as_ref().map_or(&[][..], |solution| &solution.sources);
        let mut sources = sources.iter().filter(|(_, source)| source.grammar.is_dynamic);
        match sources.find_map(|(_, source)| Some((source, source.parse().ok()?.find_first_error()?))) {
            Some((source, position)) => Err(UngradedReason::Internal(format!(
                "{} has a syntax error on line {}",
                source.submitted_path, position.line
            ))),
            None => self.solution.as_ref().map_or_else(Clone::clone, |_| Ok(CaseEvaluation::PASS)),
        }
    }

    /// The test's whole group runs, whichever are selected, since a test may depend on the ones before it.
    fn judge_teacher_test(&mut self, case: &Case, id: &str) -> Judgement {
        let (environment, test_set) = (self.environment, self.environment.test_set);
        let group_index = case.as_test().and_then(|test| test_set.find_group_index(&test.file, case.get_visibility()));
        let group_index =
            group_index.ok_or_else(|| UngradedReason::Internal(format!("`{}` is not listed", case.name)))?;
        let TestGroup { file, visibility, source, ids, reference_failures } = &test_set.groups[group_index];
        if let Some(message) = reference_failures.get(id) {
            return Err(UngradedReason::Internal(format!("the reference fails `{}`: {message}", case.name)));
        }
        let solution = match &self.solution {
            Ok(solution) => solution,
            Err(judgement) => return judgement.clone(),
        };
        let request = RunRequest {
            file,
            source,
            visibility: *visibility,
            time_limit: case.time_limit,
            expected_ids: ids,
            extra_files: &[],
        };
        let main_file = self.choice.as_ref().map(|choice| &*choice.student_file);
        if let Some(crate::source::ExtractionError::Unreadable(cause)) =
            main_file.and_then(|file| file.extraction_error.as_ref())
        {
            return Err(UngradedReason::Internal(format!("the solution cannot be read: {cause}")));
        }
        match self.runs.entry(group_index).or_insert_with(|| environment.run_tests(request, solution)) {
            Ok(run) => judge_test(
                run,
                id,
                TestSources { test_file: source, solution_files: &solution.sources, main_file },
                test_set.language,
            ),
            Err(error) => judge_load_error(error, test_set.language),
        }
    }

    fn judge_rule(&mut self, case: &Case) -> Judgement {
        let suite = self.environment.suite;
        let event = match (&case.body, &self.choice, &self.solution) {
            (_, _, Err(judgement)) => return judgement.clone(),
            (CaseBody::Rule(rule), Some(choice), _) => {
                evaluate_rule(&Source::new(choice, &suite.target, Arc::default()), rule)
            }
            _ => return Err(UngradedReason::Internal("the solution has no file to check the rule on".to_owned())),
        };
        let mut tests =
            suite.cases.iter().filter(|case| case.as_test().is_some() && !case.is_student_test()).peekable();
        let is_vacuous = event.is_none()
            && case.points.0 > 0.0
            && matches!(&case.body, CaseBody::Rule(rule) if rule.require.is_empty())
            && tests.peek().is_some()
            && tests.all(|test| self.judge_case(test).is_ok_and(|test| test.is_failure()));
        match event {
            None if is_vacuous => Ok(CaseEvaluation::from_cause(
                Verdict::RuleViolation,
                "this case only prohibits something, so it earns its points only if a test passes",
            )),
            Some(CaseEvent::Failed(CaseFailure { verdict, message, .. })) => Ok(CaseEvaluation {
                verdict,
                message: Some(message),
                failure_fingerprint: None,
                is_hint_relevant: true,
            }),
            Some(CaseEvent::Ungraded(reason)) => Err(reason),
            _ => Ok(CaseEvaluation::PASS),
        }
    }
}

/// Takes the cases out of `result`, as the evaluation that they were built from.
pub fn convert_result(result: &mut KataResult) -> SuiteEvaluation {
    let decode_fingerprint = |text: &str| Fingerprint::try_from(hex::decode(text).ok()?).ok();
    let cause = result.cause.take();
    let cases = std::mem::take(&mut result.cases).into_iter().map(|case| match &cause {
        Some(cause) => CaseEvaluation::from_cause(case.verdict, cause),
        None => CaseEvaluation {
            verdict: case.verdict,
            message: case.message.zip(case.message_styles).map(|(text, styles)| {
                let mut message = Message::default();
                (message.text, message.styles, message.line) = (text.to_string(), styles.to_string(), case.line);
                message
            }),
            failure_fingerprint: case.answer.as_deref().and_then(decode_fingerprint),
            is_hint_relevant: case.hint.is_some(),
        },
    });
    let fingerprint = result.wrong_answers.as_deref().and_then(decode_fingerprint);
    SuiteEvaluation { cases: cases.collect(), fingerprint, ..SuiteEvaluation::default() }
}
