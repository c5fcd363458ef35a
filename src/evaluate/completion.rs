//! Completing a job's result: from its evaluation, or from the error that prevented one.

use super::evaluation::{Detail, SuiteEvaluation, UngradedReason};
use super::judge::get_termination_verdict;
use super::result_builder::{JobResult, ResultBuilder};
use super::selection::Selection;
use super::source_line::{find_definition_line, find_load_error_line};
use crate::discovery::MissingSymbol;
use crate::execute::{ExecutionContext, LoadReport};
use crate::languages::LoadError;
use crate::model::EnvironmentFault;
use crate::results::{NearMiss, Verdict};

pub fn complete_result(
    mut builder: ResultBuilder,
    Selection { choice, detail, .. }: &Selection,
    context: &ExecutionContext,
    mut evaluation: SuiteEvaluation,
) -> JobResult {
    let (suite_grader, result) = (builder.suite_grader, &mut builder.result);
    let failed_indices: Vec<_> =
        (0..evaluation.cases.len()).filter(|index| evaluation.cases[*index].is_failure()).collect();
    if let Some(cause) = failed_indices.first().and_then(|_| choice.describe_undecodable_line()) {
        let reason = UngradedReason::InvalidSourceEncoding(cause);
        failed_indices.into_iter().for_each(|index| evaluation.set_ungraded(index, &reason));
    }
    suite_grader.ungrade_reference_failures(context, builder.case_indices, &mut evaluation);
    if *detail == Detail::Sources && evaluation.cases.iter().any(|case| case.is_failure()) {
        result.line = find_definition_line(choice);
    }
    if *detail > Detail::Scores && builder.case_indices.len() == suite_grader.plan.suite().cases.len() {
        let is_hidden = suite_grader.is_caught_only_by_hidden_cases(&evaluation);
        let hints = if is_hidden { &mut result.hidden_hints } else { &mut result.hints };
        *hints = suite_grader.find_hints(context, &evaluation);
    }
    builder.score_evaluation(evaluation)
}

/// A top-level statement that `report` shows as skipped may have defined the target.
pub fn report_load_error(
    mut builder: ResultBuilder,
    Selection { source, choice, detail, unreadable_reason }: &Selection,
    error: LoadError,
    report: &LoadReport,
) -> JobResult {
    match (error, &report.statement_fault) {
        (LoadError::ToolchainNotFound(cause), _) => {
            JobResult { lacks_toolchain: true, ..builder.fail_all_cases(Verdict::Ungraded, &cause) }
        }
        (LoadError::Internal(cause), _) => builder.fail_all_cases(Verdict::Ungraded, &cause),
        (LoadError::PackageNotFound(name), _) => {
            let fault = EnvironmentFault::PackageNotFound { language: source.language.get_name(), name };
            builder.fail_all_cases(Verdict::Ungraded, &fault.to_string())
        }
        (_, Some(environment_fault)) if choice.spellings.iter().any(Option::is_some) => {
            builder.fail_all_cases(Verdict::Ungraded, &environment_fault.to_string())
        }
        _ if let Some(reason) = report.describe_exceeded_limit()
            && source.target.list_names().iter().any(|name| source.has_definition(name)) =>
        {
            builder.result.attention.extend(report.get_review_note());
            builder.fail_all_cases(get_termination_verdict(&reason), &format!("the solution {reason}"))
        }
        (LoadError::Compile(_), _) if let Some(cause) = choice.describe_undecodable_line() => {
            builder.fail_all_cases(Verdict::Ungraded, &cause)
        }
        (LoadError::Compile(cause), _) => {
            builder.result.line = (*detail == Detail::Sources).then(|| find_load_error_line(choice, &cause)).flatten();
            builder.fail_all_cases(Verdict::LoadError, &cause)
        }
        (LoadError::SymbolNotFound(names), _) => {
            let symbol = source.target.list_names().first().copied().unwrap_or_default();
            let course_index = &builder.suite_grader.plan.course_index;
            let missing_symbol =
                MissingSymbol::new(&choice.main, symbol, &names, &|name| course_index.is_misspelling(name, symbol));
            let near_miss = match missing_symbol {
                MissingSymbol::Misspelled(definition) => Some((NearMiss::MisspelledName, definition.line)),
                MissingSymbol::Unreachable(definition) => Some((NearMiss::UnreachableDefinition, definition.line)),
                MissingSymbol::EmptyFile | MissingSymbol::Absent => None,
            };
            (builder.result.near_miss, builder.result.line) = near_miss.unzip();
            builder.fail_missing_target(unreadable_reason.as_deref(), &missing_symbol.describe(&choice.main, symbol))
        }
    }
}
