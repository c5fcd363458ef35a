//! The teacher's attention list: one entry for each cause, with the `course.yaml` lines that would resolve it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;

use serde_json::json;

use super::consensus::list_consensus_mismatches;
use crate::results::{AdjustmentKind, KataResult, Results, StudentResult, Verdict};
use crate::text::{escape_line, format_count};

const MAX_SNIPPET_KATAS: usize = 3;
const UNKNOWN_LATENESS_LINE: &str =
    "the work is late by an unknown number of days, since its time or `due` is not known, so the total is ungraded";
const UNMARKED_LINE: &str = "manual cases are still to be marked; fill in a copy of manual.csv, which --out writes, \
                             and name it in course.yaml as `manual_scores`";

pub struct Entry<'a> {
    pub text: Cow<'a, str>,
    /// Empty for a line about the whole class.
    pub subjects: Vec<Subject>,
    /// Whether this entry leaves a kata ungraded.
    pub is_ungraded: bool,
}

/// Indexes into the results' students and that student's katas.
pub struct Subject {
    pub student_index: usize,
    /// Empty for a line about the submission as a whole.
    pub kata_indices: Vec<usize>,
}

/// Entries with `is_ungraded` come first; otherwise they keep the order of first appearance.
pub fn list_entries(results: &Results) -> Vec<Entry<'_>> {
    let stored_lines = results.attention.iter().chain(&results.course_attention).map(Cow::from);
    let class_lines = list_consensus_mismatches(results).into_iter().map(Cow::from).chain(stored_lines);
    let mut entries: Vec<_> =
        class_lines.map(|text| Entry { text, subjects: Vec::new(), is_ungraded: false }).collect();
    let mut entry_indices = HashMap::new();
    for (student_index, student) in results.students.iter().enumerate().filter(|(_, student)| !student.is_overridden())
    {
        let has_unknown_lateness =
            student.adjustments.iter().any(|adjustment| adjustment.kind == AdjustmentKind::UnknownLateness);
        let student_lines =
            student.attention.iter().map(String::as_str).chain(has_unknown_lateness.then_some(UNKNOWN_LATENESS_LINE));
        let student_lines = student_lines.map(|text| (text, None));
        let unresolved_katas = student.katas.iter().enumerate().filter(|(_, kata)| !kata.is_overridden());
        let kata_lines = unresolved_katas
            .flat_map(|(index, kata)| list_attention_lines(student, kata).map(move |text| (text, Some(index))));
        for (text, kata_index) in student_lines.chain(kata_lines) {
            let entry_index = *entry_indices.entry(text).or_insert(entries.len());
            if entry_index == entries.len() {
                entries.push(Entry { text: text.into(), subjects: Vec::new(), is_ungraded: false });
            }
            let entry = &mut entries[entry_index];
            entry.is_ungraded |= text == UNKNOWN_LATENESS_LINE
                || kata_index.is_some_and(|index| {
                    student.katas[index].score.is_none()
                        && (text == UNMARKED_LINE || student.katas[index].has_ungraded_automatic_case())
                });
            match entry.subjects.last_mut().filter(|subject| subject.student_index == student_index) {
                Some(subject) => {
                    subject.kata_indices.extend(kata_index.filter(|index| subject.kata_indices.last() != Some(index)))
                }
                None => entry.subjects.push(Subject { student_index, kata_indices: kata_index.into_iter().collect() }),
            }
        }
    }
    entries.sort_by_key(|entry| !entry.is_ungraded);
    entries
}

fn list_attention_lines<'a>(student: &StudentResult, kata: &'a KataResult) -> impl Iterator<Item = &'a str> + use<'a> {
    let ungraded_case =
        kata.list_automatic_cases().find(|case| case.verdict == Verdict::Ungraded && kata.attention.is_empty());
    let ungraded_line =
        ungraded_case.map(|case| kata.cause.as_deref().or(case.message.as_deref()).unwrap_or("ungraded"));
    let unmarked_line = kata.cases.iter().any(|case| student.is_unmarked(kata, case)).then_some(UNMARKED_LINE);
    kata.attention.iter().map(String::as_str).chain(ungraded_line).chain(unmarked_line)
}

impl Entry<'_> {
    /// The katas concerned: one or two names, or their count.
    pub fn describe_katas(&self, results: &Results) -> Option<String> {
        let mut kata_indices: Vec<_> = self.subjects.iter().flat_map(|subject| &subject.kata_indices).collect();
        kata_indices.sort_unstable();
        kata_indices.dedup();
        let names: Vec<_> = kata_indices.iter().map(|index| results.students[0].katas[**index].kata.as_str()).collect();
        match names.len() {
            0 => None,
            1 | 2 => Some(names.join(", ")),
            kata_count => Some(format_count(kata_count, "kata")),
        }
    }

    /// The `course.yaml` override that would resolve this entry, for the first student to whom one applies.
    pub fn format_override_snippet(&self, results: &Results) -> Option<String> {
        self.subjects.iter().find_map(|subject| {
            let student = &results.students[subject.student_index];
            let body = format_student_override_snippet(student, &subject.kata_indices, &self.text)?;
            Some(format!("students:\n  {}:\n{}", quote_yaml(&student.id), body.trim_end()))
        })
    }
}

fn format_student_override_snippet(
    student: &StudentResult,
    kata_indices: &[usize],
    entry_text: &str,
) -> Option<String> {
    match entry_text {
        UNKNOWN_LATENESS_LINE => return Some("    days_late: DAYS   # 0 if it was on time".to_owned()),
        UNMARKED_LINE => return None,
        _ => {}
    }
    let status = student.download.as_ref().and_then(|download| download.status.as_deref());
    if student.late == Some(true) && status.is_some_and(|status| entry_text == describe_status(status)) {
        return Some("    late: false   # to waive the late penalty".to_owned());
    }
    let can_be_overridden = |kata: &&KataResult| {
        student.submitted_by.is_none() && !kata.candidates.is_empty()
            || kata.score.is_none_or(|score| score < kata.max_score)
    };
    let katas: Vec<_> = kata_indices.iter().map(|index| &student.katas[*index]).filter(can_be_overridden).collect();
    let mut snippet = (!katas.is_empty()).then(|| "    katas:\n".to_owned())?;
    for kata in katas.iter().take(MAX_SNIPPET_KATAS) {
        let files: Vec<_> = kata.candidates.iter().map(|file| quote_yaml(file)).collect();
        let setting = match files.as_slice() {
            [] => format!("{{score: POINTS}}   # out of {}", kata.max_score),
            [file] => format!("{{file: {file}}}"),
            [file, other_files @ ..] => {
                format!("{{file: {file}}}   # or {}", other_files[..other_files.len().min(5)].join(", "))
            }
        };
        let _ = writeln!(snippet, "      {}: {setting}", quote_yaml(&kata.kata));
    }
    if katas.len() > MAX_SNIPPET_KATAS {
        let _ = writeln!(
            snippet,
            "      # and {} more; or set the student's total with `score`",
            katas.len() - MAX_SNIPPET_KATAS
        );
    }
    Some(snippet)
}

/// The attention line for a draft or late `Status` in Moodle's worksheet.
pub fn describe_status(status: &str) -> String {
    format!("Moodle's worksheet gives the status \"{status}\"; the files in the download were graded")
}

/// `text` as a YAML scalar that reads back unchanged, in a flow mapping too.
fn quote_yaml(text: &str) -> String {
    let is_plain_scalar = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
        && !["null", "true", "false"].contains(&text.to_lowercase().as_str());
    if is_plain_scalar {
        return text.to_owned();
    }
    let escape_char = |c: char| match escape_line(c.encode_utf8(&mut [0; 4])).len() == c.len_utf8() {
        true => c.to_string(),
        false => format!("\\U{:08X}", u32::from(c)),
    };
    json!(text).to_string().chars().map(escape_char).collect()
}
