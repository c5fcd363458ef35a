//! Separates the prompts in the expected outputs from the answers, by running the program that printed them.

use std::path::Path;

use super::PairCase;
use crate::authoring::import::{Conversion, parse_case_file};
use crate::authoring::yaml_writer::Mapping;
use crate::course::Course;
use crate::error::{AuthoringError, Error, Result, WithPath};
use crate::evaluate::{Detail, Grader, GraderConfig};
use crate::model::Expectation;
use crate::oracle::Planner;
use crate::results::Verdict;

/// The teacher's program, and how to run it.
pub struct Reference<'a> {
    pub path: &'a Path,
    pub is_sandboxed: bool,
}

/// Keeps the `cases` that `reference` passes, each with its output without prompts.
pub(super) fn remove_prompts(
    Reference { path, is_sandboxed }: Reference,
    header: &Mapping,
    cases: Vec<PairCase>,
    conversion: &mut Conversion,
) -> Result<Vec<PairCase>> {
    let to_error = |source| Error::Authoring { path: path.to_owned(), source };
    let canonical_path = path.canonicalize().with_path(path)?;
    let suite_path = canonical_path.with_file_name("imported.yaml");
    let load_suite = |build_case: fn(&PairCase) -> Mapping| {
        let text =
            (header.clone().with_text("reference", canonical_path.file_name().unwrap_or_default().to_string_lossy()))
                .with_list("cases", cases.iter().map(build_case))
                .format_yaml();
        parse_case_file(&suite_path, &text)
            .map_err(|problem| to_error(AuthoringError::ReferenceFailed(problem.message)))
    };
    // The first kata checks the reference against the files. In the second, the reference supplies the output.
    let suites = vec![load_suite(PairCase::to_mapping)?, load_suite(PairCase::to_input_mapping)?];
    let course = Course { cases_path: canonical_path.clone(), file: None };
    let grader = Grader::new(suites, GraderConfig::for_teacher(&course, is_sandboxed))?;
    let (checker, helpers) = (&grader.suite_graders[0], &grader.suite_graders[1].plan.helpers);
    let file = helpers.suite.reference.as_ref().expect("the header has a reference");
    let evaluation = checker
        .evaluate_helper(&grader.context, file, &checker.plan.list_case_indices(), Detail::Messages)
        .map_err(|error| to_error(AuthoringError::ReferenceFailed(error.to_string())))?;

    let mut planner = Planner::new(&grader.context, helpers);
    let mut kept_cases = Vec::new();
    for (index, (mut case, case_evaluation)) in cases.into_iter().zip(evaluation.cases).enumerate() {
        let scenario = helpers.suite.cases[index].as_explicit().filter(|_| case_evaluation.verdict == Verdict::Pass);
        let batches = scenario.map(|scenario| planner.plan_scenarios(&[(index, scenario)])).unwrap_or_default();
        let mut expectations =
            batches.iter().flat_map(|batch| &batch.expected_steps).flat_map(|step| step.list_expectations());
        let outputs = expectations.find_map(|expectation| match expectation {
            Expectation::Stdout(matcher) => Some(matcher.equals),
            _ => None,
        });
        match outputs.as_deref() {
            // Without prompts, the file stays: the reference may equal it only within a tolerance.
            Some([_]) if case.comparison.count_entries() > 0 => {}
            Some([output, ..]) => case.stdout.clone_from(output),
            _ => {
                let verdict = case_evaluation.verdict.label();
                conversion.record_skipped_case(
                    &case.name,
                    format!("the reference does not reproduce the output file ({verdict})"),
                );
                continue;
            }
        }
        kept_cases.push(case);
    }
    Ok(kept_cases)
}
