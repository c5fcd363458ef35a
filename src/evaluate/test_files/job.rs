//! One student's result for a kata that has test files.

use std::sync::Arc;

use super::grading::{TestGrader, convert_result};
use crate::evaluate::evaluation::{Detail, SuiteEvaluation};
use crate::evaluate::result_builder::{JobResult, ResultBuilder};
use crate::evaluate::selection::MAX_SOURCE_CHARS;
use crate::results::Verdict;
use crate::text::truncate_chars;

/// `grade_other_cases` grades the cases that are not tests, as those of any kata.
pub fn grade_test_job(
    mut builder: ResultBuilder,
    mut grader: TestGrader,
    detail: Detail,
    grade_other_cases: impl FnOnce(Arc<[usize]>) -> JobResult,
) -> JobResult {
    let (suite_grader, case_indices, context) = (builder.suite_grader, builder.case_indices, grader.get_context());
    let (suite, other_indices) = (suite_grader.plan.suite(), grader.list_other_indices(case_indices));
    if !other_indices.is_empty() {
        builder.result = grade_other_cases(other_indices).result;
    }
    let (near_miss, other_evaluation) = (builder.result.near_miss, convert_result(&mut builder.result));
    let evaluation = grader.evaluate_cases(case_indices, other_evaluation);
    let result = &mut builder.result;
    result.attention.dedup();
    if result.file.is_none() {
        let file = grader.describe_files(result).filter(|_| detail == Detail::Sources);
        result.source = file.map(|file| truncate_chars(file.original_text(), MAX_SOURCE_CHARS).into());
    }
    if let Some((verdict, cause, line)) = find_common_cause(&builder, &evaluation) {
        let lacks_toolchain =
            suite_grader.test_set.as_ref().is_some_and(|tests| context.get_tools(tests.language).is_err());
        builder.result.line = line;
        builder.result.attention.retain(|note| note != cause);
        return JobResult { lacks_toolchain, ..builder.fail_all_cases(verdict, cause) };
    }
    if detail > Detail::Scores && case_indices.len() == suite.cases.len() {
        let result = &mut builder.result;
        let is_hidden = suite_grader.is_caught_only_by_hidden_cases(&evaluation);
        *(if is_hidden { &mut result.hidden_hints } else { &mut result.hints }) =
            suite_grader.find_hints(context, &evaluation);
    }
    let mut job_result = builder.score_evaluation(evaluation);
    job_result.result.near_miss = near_miss;
    job_result
}

/// The verdict, message and line, if no case could run. Students see the cause, so it never comes from a hidden run.
fn find_common_cause<'e>(
    builder: &ResultBuilder,
    evaluation: &'e SuiteEvaluation,
) -> Option<(Verdict, &'e str, Option<usize>)> {
    let (suite, verdict) = (builder.suite_grader.plan.suite(), evaluation.cases.first()?.verdict);
    let mut cases = builder.case_indices.iter().map(|index| &suite.cases[*index]).zip(&evaluation.cases);
    let has_run_nothing = verdict == Verdict::Ungraded || builder.result.file.is_none();
    let message = cases.find(|(case, _)| !case.is_hidden || has_run_nothing)?.1.message.as_ref()?;
    let has_same_cause = evaluation.cases.iter().all(|case| {
        case.verdict == verdict && (verdict == Verdict::LoadError || case.message.as_ref() == Some(message))
    });
    (has_same_cause && !verdict.is_evaluated()).then_some((verdict, &message.text, message.line))
}
