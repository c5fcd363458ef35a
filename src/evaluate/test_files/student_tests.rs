//! Grading a student's own tests: they must pass on the reference, and fail on each known mistake.
//!
//! The tests can read the teacher's source, so no message has anything that their runs produced.

use std::sync::Arc;

use super::environment::{RunRequest, TestEnvironment, choose_test_path};
use super::judge::{Judgement, judge_load_error};
use super::naming::strip_parameters;
use crate::discovery::{PlacedSolution, Submission};
use crate::evaluate::evaluation::{CaseEvaluation, UngradedReason};
use crate::execute::{TestResult, TestRun};
use crate::languages::LoadError;
use crate::model::{File, Visibility};
use crate::results::Verdict;
use crate::source::SourceFile;
use crate::suite::{Case, TestFile};
use crate::text::{escape_line, truncate_chars};

const MAX_NAMES_CHARS: usize = 500;

/// A student's tests, after their run on the reference.
pub struct StudentTests<'a> {
    environment: TestEnvironment<'a>,
    file: &'a TestFile,
    case: &'a Case,
    pub submitted_file: Arc<SourceFile>,
    source: SourceFile,
    /// The files beside the student's test file, and those of them that configure the framework.
    helpers: PlacedSolution,
    configuration_files: Vec<File>,
    /// The error is the judgement of every case.
    reference_run: Result<TestRun, Judgement>,
}

impl<'a> StudentTests<'a> {
    /// The error is the judgement of every case.
    pub fn run_on_reference(
        environment: TestEnvironment<'a>,
        file: &'a TestFile,
        case: &'a Case,
        submission: &Submission,
    ) -> Result<Self, Judgement> {
        let submitted_file = match (
            submission.find_named_file(&file.declared_path, &environment.suite.name, ""),
            &submission.unreadable_reason,
        ) {
            (Ok(Some(source)), _) => Arc::clone(source),
            (Ok(None), None) => {
                return Err(Ok(CaseEvaluation::from_cause(
                    Verdict::Missing,
                    &format!("no file is named {}", file.get_name()),
                )));
            }
            (Ok(None), Some(reason)) => return Err(Err(UngradedReason::Internal(reason.clone()))),
            (Err(reason), _) => return Err(Err(UngradedReason::Internal(reason.to_string()))),
        };
        let path = choose_test_path(
            &std::path::Path::new(&submitted_file.path).with_file_name(file.get_name()).to_string_lossy(),
        );
        let helpers = submission.place_beside(&submitted_file, &path);
        let is_fixture_file = |helper: &&File| {
            file.language.get_test_adapter().is_some_and(|adapter| adapter.is_configuration(helper.get_name()))
                && crate::languages::find_by_path(&helper.path).is_some()
        };
        let configuration_files = helpers
            .files
            .iter()
            .filter(is_fixture_file)
            .map(|helper| File { path: helper.get_name().to_owned(), ..helper.clone() })
            .collect();
        let source = file.language.read_source(&File { path, bytes: Arc::clone(&submitted_file.bytes) });
        let mut tests = Self {
            environment,
            file,
            case,
            submitted_file,
            source,
            helpers,
            configuration_files,
            reference_run: Ok(TestRun::default()),
        };
        tests.reference_run = tests.run_and_confirm();
        Ok(tests)
    }

    /// The student's own solution is absent, even under another path, so that the tests cannot use it by accident.
    fn run_tests(&self, solution: &PlacedSolution, expected_ids: &[String]) -> Result<TestRun, LoadError> {
        let (mut solution, mut helpers) = (solution.clone(), self.helpers.clone());
        let layout = &self.environment.test_set.layout;
        helpers.files.retain(|file| {
            !layout
                .paths
                .iter()
                .any(|path| path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(file.get_name())))
        });
        solution.add_missing_files(&helpers);
        let request = RunRequest {
            file: self.file,
            source: &self.source,
            visibility: Visibility::Visible,
            time_limit: self.case.time_limit,
            expected_ids,
            extra_files: &self.configuration_files,
        };
        self.environment.run_tests(request, &solution)
    }

    /// Tests that fail at random would catch every mistake. So if any fails on the reference, the run is repeated.
    fn run_and_confirm(&self) -> Result<TestRun, Judgement> {
        let run_once = || match self.run_tests(&self.environment.test_set.reference, &[]) {
            Err(LoadError::Compile(_)) => Err(Ok(self.describe_load_failure())),
            Err(error) => Err(judge_load_error(&error, self.file.language)),
            Ok(run) => match &run.load_failure {
                Some(failure) if let Some(fault) = &failure.environment_fault => {
                    Err(Err(UngradedReason::EnvironmentFault(fault.clone())))
                }
                Some(_) => Err(Ok(self.describe_load_failure())),
                None => Ok(run),
            },
        };
        let run = run_once()?;
        let has_reported_failure = run.results.iter().any(|result| {
            !result.is_skipped() && result.failure.as_ref().is_some_and(|failure| failure.get_problem().is_some())
        });
        if has_reported_failure && list_passing_ids(&run_once()?) != list_passing_ids(&run) {
            return Err(Err(UngradedReason::Internal(format!(
                "the results of {} on the reference vary between runs",
                self.submitted_file.submitted_path
            ))));
        }
        Ok(run)
    }

    fn describe_load_failure(&self) -> CaseEvaluation {
        let path = &self.submitted_file.submitted_path;
        let cause = match self.source.parse().ok().and_then(|tree| tree.find_first_error()) {
            Some(position) => format!("{path} does not load; it may have a syntax error on line {}", position.line),
            None => format!("{path} does not load with a correct solution; use only the names that the task gives"),
        };
        CaseEvaluation::from_cause(Verdict::LoadError, &cause)
    }

    /// A name that the file does not spell out was computed, perhaps from the teacher's source.
    fn get_safe_name<'n>(&self, result: &'n TestResult) -> &'n str {
        Some(strip_parameters(&result.info.name))
            .filter(|name| self.source.text().contains(name))
            .unwrap_or("a test with a computed name")
    }

    pub fn judge_reference(&self) -> Judgement {
        let run = match &self.reference_run {
            Ok(run) => run,
            Err(judgement) => return judgement.clone(),
        };
        let failed_tests = run.results.iter().filter(|result| result.failure.is_some() && !result.is_skipped());
        if let Some(fault) = failed_tests.clone().find_map(|result| result.failure.as_ref()?.environment_fault.clone())
        {
            return Err(UngradedReason::EnvironmentFault(fault));
        }
        // In the order of the file, so that the order of the run tells nothing.
        let mut names: Vec<_> = failed_tests.map(|result| self.get_safe_name(result)).collect();
        names.sort_by_key(|name| (self.source.text().find(name), *name));
        names.dedup();
        let cause = if !names.is_empty() {
            format!(
                "these tests fail on a correct solution: {}",
                escape_line(&truncate_chars(&names.join(", "), MAX_NAMES_CHARS))
            )
        } else if run.setup_failures.iter().any(|(_, failure)| !failure.is_skip()) {
            "a setup or a teardown fails on a correct solution".to_owned()
        } else if list_passing_ids(run).is_empty() {
            format!("{} has no tests", self.submitted_file.submitted_path)
        } else {
            return Ok(CaseEvaluation::PASS);
        };
        Ok(create_failure(&cause))
    }

    pub fn judge_mistake(&self, mistake_index: usize) -> Judgement {
        let reference_run = match &self.reference_run {
            Ok(run) => run,
            Err(judgement) => return judgement.clone(),
        };
        let (passing_ids, mistake) =
            (list_passing_ids(reference_run), &self.environment.suite.mistakes[mistake_index].solution);
        if !passing_ids.is_empty() {
            let solution = self.environment.place_mistake(mistake).map_err(UngradedReason::Internal)?;
            let create_error = || {
                UngradedReason::Internal(format!("the tests do not load with the mistake {}", mistake.declared_path))
            };
            let run = match self.run_tests(&solution, &passing_ids) {
                Ok(run) if run.load_failure.is_none() => run,
                Ok(_) | Err(LoadError::Compile(_)) => return Err(create_error()),
                Err(error) => return judge_load_error(&error, self.file.language),
            };
            let find_failure = |id: &String| {
                run.find_result(id).map_or_else(|| run.find_setup_failure(id), |result| result.failure.as_ref())
            };
            let failures: Vec<_> = passing_ids
                .iter()
                .filter_map(find_failure)
                .filter(|failure| !failure.is_skip() && !failure.is_reduced_timeout())
                .collect();
            if failures.iter().any(|failure| failure.environment_fault.is_none()) {
                return Ok(CaseEvaluation::PASS);
            }
            if let Some(fault) = failures.iter().find_map(|failure| failure.environment_fault.clone()) {
                return Err(UngradedReason::EnvironmentFault(fault));
            }
        }
        // A test that the machine failed might have caught it.
        self.judge_reference()?;
        Ok(create_failure("no test passes on a correct solution and fails on this incorrect one"))
    }
}

fn list_passing_ids(run: &TestRun) -> Vec<String> {
    run.results.iter().filter(|result| result.failure.is_none()).map(|result| result.info.id.clone()).collect()
}

fn create_failure(cause: &str) -> CaseEvaluation {
    CaseEvaluation { is_hint_relevant: true, ..CaseEvaluation::from_cause(Verdict::WrongAnswer, cause) }
}
