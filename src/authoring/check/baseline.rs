//! The solutions that should earn nothing: the untouched starter, and one that does nothing at all.

use std::sync::Arc;

use crate::authoring::starter::render_starter_file;
use crate::discovery::{SearchOutcome, Submission};
use crate::evaluate::{Detail, SuiteGrader};
use crate::execute::ExecutionContext;
use crate::languages::{self, Language};
use crate::model::File;
use crate::results::Verdict;

/// Each one's description, and its verdict on each case.
pub fn list_baselines(context: &ExecutionContext, suite_grader: &SuiteGrader) -> Vec<(String, Vec<Verdict>)> {
    let suite = suite_grader.plan.suite();
    if suite_grader.test_set.is_some() {
        return Vec::new();
    }
    let reference_language = suite.reference.as_ref().and_then(|file| languages::find_by_path(&file.declared_path));
    let mut languages = reference_language.into_iter().chain(suite.languages.iter().copied());
    let language = languages.find(|language| suite.accepts_language(*language) && context.get_tools(*language).is_ok());
    let starter = language.and_then(|language| {
        Some((
            format!("the untouched {} starter", language.get_name()),
            evaluate_starter(context, suite_grader, language)?,
        ))
    });
    let empty_solution = ("a solution that does nothing".to_owned(), evaluate_empty_solution(context, suite_grader));
    starter.into_iter().chain([empty_solution]).collect()
}

fn evaluate_starter(
    context: &ExecutionContext,
    suite_grader: &SuiteGrader,
    language: &dyn Language,
) -> Option<Vec<Verdict>> {
    let (plan, suite) = (&suite_grader.plan, suite_grader.plan.suite());
    let path = format!("{}.{}", suite.name, language.get_spec().extensions[0]);
    let file = File { path, bytes: render_starter_file(suite, language).ok()?.into_bytes().into() };
    let submission = Submission::from_files(vec![file], &suite.languages);
    let SearchOutcome::Chosen(choice) = plan.helpers.find_solution(&submission, &[], None) else { return None };
    let source = plan.helpers.build_source(choice, &suite.target);
    let evaluation = suite_grader.evaluate_source(context, &source, &plan.list_case_indices(), Detail::Scores).ok()?;
    Some(evaluation.cases.iter().map(|case| case.verdict).collect())
}

fn evaluate_empty_solution(context: &ExecutionContext, suite_grader: &SuiteGrader) -> Vec<Verdict> {
    let (plan, cases) = (&suite_grader.plan, &suite_grader.plan.suite().cases);
    let stages = plan.get_stages(context, &plan.list_case_indices());
    let generated_batches = cases.iter().enumerate().flat_map(|(index, case)| {
        case.as_generated().and_then(|case| plan.get_generated_batches(context, index, case).ok()).unwrap_or_default()
    });
    let batches: Vec<&Arc<_>> =
        stages.iter().flat_map(|stage| stage.batches.iter().flatten()).chain(generated_batches).collect();
    let mut results = vec![None; cases.len()];
    for planned_batch in batches {
        for (index, scenario) in planned_batch.scenarios.iter().enumerate() {
            let passes = results[scenario.case_index].get_or_insert(true);
            *passes = *passes && planned_batch.accepts_no_op(index);
        }
    }
    results.into_iter().map(|passes| if passes == Some(true) { Verdict::Pass } else { Verdict::WrongAnswer }).collect()
}
