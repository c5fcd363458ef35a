//! The `results.json` of a PrairieLearn external grader.
//!
//! PrairieLearn shows every test to the student, so a kata's hidden cases are one test that has only their points.

use std::io;

use serde::Serialize;

use super::feedback::{CaseFeedback, Feedback, KataFeedback};
use super::format::format_score;
use super::json::write_json;
use super::markup::format_prose_line;
use super::sink::Sink;
use crate::results::{Points, Verdict};
use crate::text::truncate_chars;

/// PrairieLearn refuses a file of more than 1 MB. The rest is for the message and the indentation.
const MAX_TEST_BYTES: usize = 500_000;
const MAX_MESSAGE_CHARS: usize = 20_000;
const UNGRADED_MESSAGE: &str =
    "This submission could not be graded automatically, and has not used an attempt. Please tell your teacher.";

#[derive(Serialize)]
struct Report {
    gradable: bool,
    /// A fraction of the maximum.
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    format_errors: Vec<&'static str>,
    message: String,
    tests: Vec<Test>,
}

#[derive(Serialize)]
struct Test {
    name: String,
    points: Points,
    max_points: Points,
    output: String,
}

impl Report {
    fn new(score: Option<f64>, message: String, tests: Vec<Test>) -> Self {
        let format_errors = score.is_none().then_some(UNGRADED_MESSAGE).into_iter().collect();
        Self { gradable: score.is_some(), score, format_errors, message, tests }
    }
}

impl Test {
    /// One test for all of `cases`.
    fn from_cases(name: String, cases: &[&CaseFeedback]) -> Self {
        let pass_count = cases.iter().filter(|case| case.verdict == Verdict::Pass).count();
        Self {
            name,
            points: cases.iter().filter_map(|case| case.score).sum(),
            max_points: cases.iter().map(|case| case.max_score).sum(),
            output: format!("{pass_count} of {} passed", cases.len()),
        }
    }
}

pub fn write_report(feedback: &Feedback, out: &mut Sink) -> io::Result<()> {
    let mut paragraphs = vec![format!("Score: {}", format_score(feedback.score, feedback.max_score))];
    paragraphs.extend(is_score_capped(feedback).then(|| "PrairieLearn records at most 100%.".to_owned()));
    paragraphs.extend(feedback.list_remarks());
    let mut tests: Vec<_> = feedback.katas.iter().flat_map(list_tests).collect();
    if serde_json::to_vec_pretty(&tests)?.len() > MAX_TEST_BYTES {
        paragraphs
            .insert(1, "The cases' details exceed PrairieLearn's size limit, so each kata is one test.".to_owned());
        let summarize_kata = |kata: &KataFeedback| {
            Test::from_cases(format_prose_line(kata.name), &kata.cases.iter().collect::<Vec<_>>())
        };
        tests = feedback.katas.iter().map(summarize_kata).collect();
    }
    let score = feedback.score.map(|score| if score.0 > 0.0 { (score.0 / feedback.max_score.0).min(1.0) } else { 0.0 });
    write_json(
        &Report::new(score, truncate_chars(&paragraphs.join("\n\n"), MAX_MESSAGE_CHARS).into_owned(), tests),
        out,
    )
}

/// Whether the score is above the maximum, which PrairieLearn does not accept.
pub fn is_score_capped(feedback: &Feedback) -> bool {
    feedback.score > Some(feedback.max_score)
}

fn list_tests(kata: &KataFeedback) -> Vec<Test> {
    let kata_name = format_prose_line(kata.name);
    let (hidden_cases, visible_cases): (Vec<_>, Vec<_>) = kata.cases.iter().partition(|case| case.is_hidden);
    let hint_case_index = visible_cases.iter().position(|case| case.is_failure());
    let convert_case = |(index, case): (usize, &&CaseFeedback)| Test {
        output: case.describe_failure(kata.hints.iter().filter(|_| hint_case_index == Some(index))),
        ..Test::from_cases(format!("{kata_name}: {}", format_prose_line(case.name)), &[case])
    };
    let hidden_test =
        (!hidden_cases.is_empty()).then(|| Test::from_cases(format!("{kata_name}: hidden cases"), &hidden_cases));
    visible_cases.iter().enumerate().map(convert_case).chain(hidden_test).collect()
}

/// Says that the grader failed. The error itself may quote a hidden case, so it stays on standard error.
pub fn write_failure(out: &mut Sink) -> io::Result<()> {
    let message = "The grader failed with an internal error, which your submission did not cause.";
    write_json(&Report::new(None, message.to_owned(), Vec::new()), out)
}
