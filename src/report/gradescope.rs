//! The `results.json` of a Gradescope autograder.
//!
//! Gradescope has no ungraded state: it requires a score. Ungraded work gets the points earned so far, and text that
//! tells the student that the grade is pending.

use std::io;

use serde::Serialize;

use super::feedback::{Feedback, KataFeedback};
use super::json::write_json;
use super::markup::format_prose_line;
use super::sink::Sink;
use crate::results::{Points, Verdict};

const PENDING_MESSAGE: &str = "Your grade is pending. The score shown counts only what could be graded automatically, \
                       and your teacher will correct it.";

#[derive(Serialize)]
struct Report {
    score: Points,
    output: String,
    output_format: &'static str,
    test_output_format: &'static str,
    test_name_format: &'static str,
    stdout_visibility: &'static str,
    tests: Vec<Test>,
}

#[derive(Serialize)]
struct Test {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<Points>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_score: Option<Points>,
    status: &'static str,
    output: String,
    visibility: &'static str,
}

impl Report {
    fn new(score: Points, output: String, tests: Vec<Test>) -> Self {
        Self {
            score,
            output,
            output_format: "text",
            test_output_format: "text",
            test_name_format: "text",
            stdout_visibility: "hidden",
            tests,
        }
    }
}

impl Test {
    /// A fixed name, so that the teacher can find every submission that needs a grade.
    fn new_pending(output: String) -> Self {
        Self {
            name: "Grade pending".to_owned(),
            score: None,
            max_score: None,
            status: "failed",
            output,
            visibility: "visible",
        }
    }
}

pub fn write_report(feedback: &Feedback, out: &mut Sink) -> io::Result<()> {
    let mut paragraphs: Vec<_> = feedback.score.is_none().then(|| PENDING_MESSAGE.to_owned()).into_iter().collect();
    paragraphs.extend(feedback.list_remarks());
    if feedback.has_hidden_cases() {
        paragraphs.push("Some cases are hidden until grades are published.".to_owned());
    }
    let pending_test = feedback.score.is_none().then(|| Test::new_pending(PENDING_MESSAGE.to_owned()));
    let tests = pending_test.into_iter().chain(feedback.katas.iter().flat_map(list_tests)).collect();
    let sum_earned_points =
        |kata: &KataFeedback| kata.score.unwrap_or_else(|| kata.cases.iter().filter_map(|case| case.score).sum());
    let sum_provisional_score =
        || Points(feedback.katas.iter().map(sum_earned_points).sum::<Points>().0.min(feedback.max_score.0));
    write_json(&Report::new(feedback.score.unwrap_or_else(sum_provisional_score), paragraphs.join("\n\n"), tests), out)
}

fn list_tests(kata: &KataFeedback) -> impl Iterator<Item = Test> {
    // A kata's hints are attached to a failed case, so that they cannot reveal a hidden verdict before publication.
    let failures = kata.cases.iter().enumerate().filter(|(_, case)| case.is_failure());
    let hint_case_index = failures.min_by_key(|(_, case)| case.is_hidden).map(|(index, _)| index);
    kata.cases.iter().enumerate().map(move |(index, case)| {
        let has_passed = case.verdict == Verdict::Pass;
        Test {
            name: format!("{}: {}", format_prose_line(kata.name), format_prose_line(case.name)),
            score: case.score,
            max_score: case.score.and(Some(case.max_score)),
            status: if has_passed { "passed" } else { "failed" },
            output: case.describe_failure(kata.hints.iter().filter(|_| hint_case_index == Some(index))),
            visibility: if case.is_hidden { "after_published" } else { "visible" },
        }
    })
}

/// Says that the grader failed. The error itself may quote a hidden case, so it stays on standard error.
pub fn write_failure(out: &mut Sink) -> io::Result<()> {
    let output =
        format!("The grader failed with an internal error, which your submission did not cause. {PENDING_MESSAGE}");
    write_json(&Report::new(Points(0.0), output.clone(), vec![Test::new_pending(output)]), out)
}
