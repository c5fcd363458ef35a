//! Finds cases on which a majority of the class returns the same wrong answer, which suggests a faulty case.

use std::collections::HashMap;

use super::format::format_list;
use crate::results::Results;

/// Agreement among fewer students than this may be a common mistake.
const MIN_AGREEING_STUDENTS: usize = 3;
const MAX_CASES_SHOWN: usize = 3;

/// One attention line for each kata that has such cases. It needs the whole class, so it is never stored in a shard.
pub fn list_consensus_mismatches(results: &Results) -> Vec<String> {
    let submitters = results.students.iter().filter(|student| student.submitted_by.is_none());
    let mut lines = Vec::new();
    for (kata_index, kata) in results.students.iter().take(1).flat_map(|student| student.katas.iter().enumerate()) {
        let mut answer_counts = vec![(0, HashMap::<&str, usize>::new()); kata.cases.len()];
        for student in submitters.clone().filter(|student| !student.katas[kata_index].is_overridden()) {
            for (case, (run_count, answer_counts)) in student.katas[kata_index].cases.iter().zip(&mut answer_counts) {
                *run_count += usize::from(case.verdict.is_evaluated());
                case.answer.iter().for_each(|answer| *answer_counts.entry(answer).or_default() += 1);
            }
        }
        let mismatches = kata.cases.iter().zip(answer_counts).filter_map(|(case, (run_count, answer_counts))| {
            let majority_count = answer_counts
                .into_values()
                .max()
                .filter(|majority_count| *majority_count >= MIN_AGREEING_STUDENTS && majority_count * 2 > run_count)?;
            Some(format!("`{}` ({majority_count} of {run_count})", case.name))
        });
        let mismatches: Vec<_> = mismatches.collect();
        if !mismatches.is_empty() {
            let (name, case_list) = (&kata.kata, format_list(mismatches.iter().map(String::as_str), MAX_CASES_SHOWN));
            lines.push(format!("{name}: most of the class agrees on a different result for {case_list}; check the expected result and the reference"));
        }
    }
    lines
}
