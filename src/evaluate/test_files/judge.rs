//! From what a test's run observed to a verdict.

use crate::evaluate::evaluation::{CaseEvaluation, UngradedReason};
use crate::evaluate::fingerprint::FingerprintHasher;
use crate::execute::{FailureCause, TestFailure, TestRun};
use crate::languages::testing::ProblemKind;
use crate::languages::{Language, LoadError};
use crate::model::{EnvironmentFault, TerminationReason};
use crate::render::{Style, TestSources, render_test_failure};
use crate::results::Verdict;

pub type Judgement = Result<CaseEvaluation, UngradedReason>;

pub fn judge_load_error(error: &LoadError, language: &dyn Language) -> Judgement {
    match error {
        LoadError::Compile(log) => Ok(CaseEvaluation::from_cause(Verdict::LoadError, log)),
        LoadError::SymbolNotFound(_) => Ok(CaseEvaluation::from_cause(Verdict::Missing, "the solution is missing")),
        LoadError::PackageNotFound(name) => Err(UngradedReason::EnvironmentFault(EnvironmentFault::PackageNotFound {
            language: language.get_name(),
            name: name.clone(),
        })),
        LoadError::ToolchainNotFound(fault) | LoadError::Internal(fault) => {
            Err(UngradedReason::Internal(fault.clone()))
        }
    }
}

/// A test passes only if the run reports that it did.
pub fn judge_test(run: &TestRun, id: &str, sources: TestSources, language: &dyn Language) -> Judgement {
    match (run.find_result(id), &run.load_failure, run.find_setup_failure(id)) {
        (Some(result), ..) => {
            let Some(failure) = &result.failure else { return Ok(CaseEvaluation::PASS) };
            // GoogleTest skips the tests of a suite whose setup fails.
            let failure = run.find_setup_failure(id).filter(|_| failure.is_skip()).unwrap_or(failure);
            let mut evaluation = judge_failure(failure, sources, language)?;
            if let (Verdict::Crash, Some(message)) = (evaluation.verdict, &mut evaluation.message) {
                run.notes.iter().for_each(|note| message.push_indented_line(Style::Prose, note));
            }
            Ok(evaluation)
        }
        (None, Some(failure), _) => {
            let mut evaluation = judge_failure(failure, sources, language)?;
            if let Some(message) = &mut evaluation.message {
                message.text.insert_str(0, &format!("while loading {}: ", sources.test_file.path));
            }
            Ok(CaseEvaluation { verdict: Verdict::LoadError, message: evaluation.message, ..CaseEvaluation::PASS })
        }
        (None, None, Some(failure)) => judge_failure(failure, sources, language),
        (None, None, None) => {
            Ok(CaseEvaluation::from_cause(Verdict::Missing, "the framework did not run this test with this solution"))
        }
    }
}

fn judge_failure(failure: &TestFailure, sources: TestSources, language: &dyn Language) -> Judgement {
    if let Some(fault) = &failure.environment_fault {
        return Err(UngradedReason::EnvironmentFault(fault.clone()));
    }
    let mut hasher = FingerprintHasher::default();
    let verdict = match &failure.cause {
        FailureCause::Terminated(TerminationReason::Internal(fault)) => {
            return Err(UngradedReason::Internal(fault.clone()));
        }
        FailureCause::Terminated(reason) if reason.is_timeout() => Verdict::TimeLimit,
        FailureCause::Terminated(TerminationReason::MemoryLimit { .. } | TerminationReason::ThreadLimit { .. }) => {
            Verdict::MemoryLimit
        }
        FailureCause::Terminated(TerminationReason::ResultTooLarge { .. } | TerminationReason::DiskLimit { .. }) => {
            Verdict::OutputLimit
        }
        FailureCause::Terminated(_) => Verdict::Crash,
        FailureCause::ExitStatus(_) => Verdict::WrongAnswer,
        FailureCause::Reported(problem) => {
            // A missing submodule of an installed package is the student's misspelling.
            if let Some(name) = problem
                .package
                .as_ref()
                .filter(|name| !name.contains('.') && sources.find_solution_line(problem).is_some())
            {
                return judge_load_error(&LoadError::PackageNotFound(name.clone()), language);
            }
            let operands = problem.operands.iter().flat_map(|(left, right)| [left, right]);
            operands.chain(&problem.actual).for_each(|text| hasher.add_text(text));
            hasher.add_numbers(&[sources.find_test_line(problem).unwrap_or(0)]);
            match problem.kind {
                ProblemKind::Assertion => Verdict::WrongAnswer,
                ProblemKind::Compile => Verdict::LoadError,
                ProblemKind::Exception | ProblemKind::Skip | ProblemKind::OutOfMemory => Verdict::Exception,
                ProblemKind::PartialScore => {
                    return Err(UngradedReason::Internal(format!(
                        "{}, but a case has no partial credit; set the score in course.yaml",
                        problem.message
                    )));
                }
            }
        }
    };
    let is_wrong_answer = verdict == Verdict::WrongAnswer;
    Ok(CaseEvaluation {
        verdict,
        message: Some(render_test_failure(failure, sources)),
        failure_fingerprint: is_wrong_answer.then(|| hasher.finish()),
        is_hint_relevant: verdict != Verdict::LoadError,
    })
}
