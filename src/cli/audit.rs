//! `kata audit`.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::arguments::{AuditArguments, AuditFormat};
use crate::audit::{AuditOptions, audit_course, format_json, format_yaml};
use crate::error::Result;
use crate::evaluate::Options;

/// Returns the text to print.
pub fn run_audit(arguments: AuditArguments) -> Result<String> {
    let AuditArguments { course, solutions, katas, mutants, format, budget, seed, jobs } = arguments;
    let default_options = course.to_options(solutions);
    let options = Options {
        katas,
        renders_messages: false,
        jobs: jobs.map_or(default_options.jobs, usize::from),
        ..default_options
    };
    let style = ProgressStyle::with_template("auditing {wide_bar} {pos}/{len}").expect("the template is valid");
    let progress_bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let audit_options = AuditOptions { uses_mutants: mutants, time_budget: Duration::from_secs(budget.into()), seed };
    let audits = audit_course(&options, audit_options, &|run_count| {
        progress_bar.set_length(run_count as u64);
        progress_bar.set_position(progress_bar.position() % run_count as u64 + 1);
    })?;
    Ok(match format {
        AuditFormat::Yaml => format_yaml(&audits),
        AuditFormat::Json => format_json(&audits),
    })
}
