//! An audit as cases to paste, or as JSON.

use std::fmt::Write;

use serde_json::{Value as Json, json};

use super::run::{AuditReport, KataAudit, Proposal};
use crate::model::{Comparison, Expectation, ItemOrder, Notation, Value};
use crate::text::{escape_line, format_count};

const MAX_NAMES_SHOWN: usize = 12;

/// A case's keys and values, as a case file has them.
fn list_fields(proposal: &Proposal, comparison: Comparison) -> Vec<(&'static str, Value)> {
    let arguments = &proposal.evaluation.input.arguments;
    let (mut fields, mut arguments_after) = (vec![("args", Value::list(arguments.clone()))], None);
    for expectation in &proposal.evaluation.expectations {
        match expectation {
            Expectation::Return(value) => fields.push(("expected", value.clone())),
            Expectation::Argument { index, value } => {
                arguments_after.get_or_insert_with(|| arguments.clone())[*index] = value.clone()
            }
            Expectation::Stdout(matcher) => {
                fields.extend(matcher.equals.first().map(|text| ("stdout", text[..].into())))
            }
            Expectation::ArgumentsUnchanged => fields.push(("args_unchanged", Value::Bool(true))),
            _ => {}
        }
    }
    fields.extend(arguments_after.map(|values| ("args_after", Value::list(values))));
    fields.extend(match comparison.order {
        ItemOrder::Fixed => None,
        ItemOrder::Any => Some(("unordered", Value::Bool(true))),
        ItemOrder::AnyAtEveryLevel => Some(("unordered", "deep".into())),
    });
    fields.extend(comparison.tolerance.map(|tolerance| {
        (
            "tolerance",
            Value::Map(vec![
                ("absolute".into(), Value::Float(tolerance.absolute)),
                ("relative".into(), Value::Float(tolerance.relative)),
            ]),
        )
    }));
    fields
}

/// Records and enum constants become what a case file writes for them.
fn to_case_file_value(value: &Value) -> Value {
    match value {
        Value::Record(record) => to_case_file_value(&record.to_tuple_or_map()),
        Value::Enum(constant) => constant.name[..].into(),
        Value::Seq(crate::model::Container::Set, items) => {
            Value::Seq(crate::model::Container::Set, items.iter().map(to_case_file_value).collect())
        }
        Value::Seq(_, items) => Value::list(items.iter().map(to_case_file_value)),
        Value::Map(entries) => {
            Value::Map(entries.iter().map(|(key, item)| (to_case_file_value(key), to_case_file_value(item))).collect())
        }
        value => value.clone(),
    }
}

fn convert_to_json(value: &Value) -> Json {
    let format_text = |value: &Value| value.as_str().map_or_else(|| Notation::JSON.format_value(value), str::to_owned);
    match value {
        Value::Str(text) => text[..].into(),
        Value::Seq(_, items) => items.iter().map(convert_to_json).collect(),
        Value::Map(entries) => {
            Json::Object(entries.iter().map(|(key, item)| (format_text(key), convert_to_json(item))).collect())
        }
        value => format_text(value).parse().unwrap_or_else(|_| format_text(value).into()),
    }
}

pub fn format_json(audits: &[KataAudit]) -> String {
    let format_kata = |audit: &KataAudit| match &audit.report {
        Err(reason) => json!({"kata": audit.kata, "cases": [], "skipped": reason.to_string()}),
        Ok(report) => {
            let format_case = |proposal: &Proposal| {
                let fields = list_fields(proposal, report.comparison).into_iter();
                let mut case: Json =
                    fields.map(|(key, value)| (key, convert_to_json(&to_case_file_value(&value)))).collect();
                case["students"] = json!([]);
                case[if report.killed_mutant_count.is_some() { "mutants" } else { "students" }] =
                    json!(proposal.detected_solutions);
                case["extrapolated"] = proposal.evaluation.input.is_extrapolated.into();
                case["disputed"] = proposal.is_disputed.into();
                case
            };
            let cases: Vec<_> = report.proposals.iter().map(format_case).collect();
            let mut kata = json!({"kata": audit.kata, "cases": cases, "passing": report.passing_count, "differing": report.differing_count, "complete": report.is_complete});
            report.killed_mutant_count.into_iter().for_each(|count| kata["caught"] = count.into());
            kata
        }
    };
    format!("{:#}\n", json!({"katas": audits.iter().map(format_kata).collect::<Vec<_>>()}))
}

pub fn format_yaml(audits: &[KataAudit]) -> String {
    let format_kata = |audit: &KataAudit| match &audit.report {
        Err(reason) => format!("# {}: not audited: {}\n", escape_line(&audit.kata), escape_line(&reason.to_string())),
        Ok(report) => {
            format!("# {}: {}\n{}", escape_line(&audit.kata), summarize_findings(report), format_cases(report))
        }
    };
    audits.iter().map(format_kata).collect::<Vec<_>>().join("\n")
}

fn summarize_findings(
    AuditReport { passing_count, differing_count, killed_mutant_count: caught_count, is_complete, .. }: &AuditReport,
) -> String {
    let summary = match caught_count {
        Some(caught_count) => format!(
            "the cases catch {caught_count} of {} that differ from the reference ({}%){}",
            format_count(caught_count + differing_count, "mutant"),
            (100 * caught_count).checked_div(caught_count + differing_count).unwrap_or(100),
            match passing_count - differing_count {
                0 => String::new(),
                equivalent_count => format!("; no input distinguishes {equivalent_count} more from the reference"),
            },
        ),
        None => format!(
            "the search distinguished {differing_count} of {} with full marks from the reference",
            format_count(*passing_count, "submission")
        ),
    };
    summary + if *is_complete { "" } else { "; the time budget ended the search early" }
}

fn format_cases(report: &AuditReport) -> String {
    let mut text = String::new();
    for proposal in &report.proposals {
        let (names, detected_count) = (&proposal.detected_solutions, proposal.detected_solutions.len());
        let shown_names = names[..detected_count.min(MAX_NAMES_SHOWN)].join(if report.killed_mutant_count.is_some() {
            "; "
        } else {
            ", "
        });
        let _ = writeln!(
            text,
            "  # exposes {detected_count}: {}{}",
            escape_line(&shown_names),
            if detected_count > MAX_NAMES_SHOWN { ", …" } else { "" }
        );
        if proposal.evaluation.input.is_extrapolated {
            text += "  # extrapolated: outside the written cases' domain, so check that the task allows this input\n";
        }
        if proposal.is_disputed {
            text += "  # most submissions agree on a different result, so the reference may be wrong\n";
        }
        for (index, (key, value)) in list_fields(proposal, report.comparison).iter().enumerate() {
            let _ = writeln!(
                text,
                "  {} {key}: {}",
                if index == 0 { '-' } else { ' ' },
                Notation::JSON.format_value(&to_case_file_value(value))
            );
        }
    }
    text
}
