//! `junit.xml`: a test suite per student. It comes from a template so that a large class is streamed.

use std::io;

use askama::Template;

use super::format::describe_manual_score;
use super::markup::escape_block;
use super::sink::Sink;
use crate::results::{CaseResult, KataResult, Results, StudentResult, Verdict};
use crate::text::escape_line;

#[derive(Template)]
#[template(path = "junit.xml")]
struct Report<'a> {
    students: &'a [StudentResult],
}

pub fn write_report(results: &Results, out: &mut Sink) -> io::Result<()> {
    Report { students: &results.students }.write_into(out)?;
    io::Write::write_all(out, b"\n")
}

/// The counting attributes of a suite. A student's fault is a failure, and anything ungraded an error.
fn format_counts(students: &[StudentResult]) -> String {
    let (mut test_count, mut failure_count, mut error_count) = (0, 0, 0);
    for case in students.iter().flat_map(|student| &student.katas).flat_map(|kata| &kata.cases) {
        test_count += 1;
        match case.verdict {
            Verdict::Pass => {}
            Verdict::Ungraded => error_count += 1,
            _ => failure_count += 1,
        }
    }
    format!(r#"tests="{test_count}" failures="{failure_count}" errors="{error_count}""#)
}

/// A cause that fails the whole kata is given in full once, with the first case.
fn format_details(kata: &KataResult, case: &CaseResult) -> String {
    if case.manual {
        return describe_manual_score(case);
    }
    let is_first = kata.list_automatic_cases().next().is_some_and(|first_case| std::ptr::eq(first_case, case));
    let message = kata.cause.as_deref().filter(|_| is_first).or(case.message.as_deref()).unwrap_or_default();
    match &case.hint {
        Some(hint) => format!("{}\nhint: {hint}", message.trim_end()),
        None => message.to_owned(),
    }
}
