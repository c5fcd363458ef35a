//! The class as compact JSON for the page's script. `script/data.js` documents the same shape.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use serde::Serialize;

use crate::report::directory::get_feedback_path;
use crate::report::format::{describe_adjustments, describe_manual_score};
use crate::report::markup::{StyledText, escape_block, format_prose_line, get_css_class, get_symbol};
use crate::report::outcome::{Outcome, find_review_reason};
use crate::report::sink::Sink;
use crate::results::{KataResult, Points, Results, StudentResult, Verdict};
use crate::text::escape_line;

const VERDICTS: [Verdict; 11] = [
    Verdict::Pass,
    Verdict::WrongAnswer,
    Verdict::Exception,
    Verdict::TimeLimit,
    Verdict::MemoryLimit,
    Verdict::OutputLimit,
    Verdict::Crash,
    Verdict::RuleViolation,
    Verdict::LoadError,
    Verdict::Missing,
    Verdict::Ungraded,
];

/// A symbol, a label and a CSS class.
type Badge = (char, &'static str, &'static str);
/// A label, and an index into `texts`.
type Remark = (&'static str, usize);

#[derive(Serialize)]
struct Class<'a> {
    verdicts: [Badge; VERDICTS.len()],
    outcomes: [Badge; Outcome::ALL.len()],
    katas: Vec<Kata<'a>>,
    students: Vec<Student<'a>>,
    /// Each text is a list of lines, and each line a CSS class and spans.
    texts: Vec<Vec<(&'static str, Vec<String>)>>,
    sources: Vec<String>,
}

#[derive(Serialize)]
struct Kata<'a> {
    name: Cow<'a, str>,
    max: Points,
    cases: Vec<String>,
}

#[derive(Serialize)]
struct Student<'a> {
    id: Cow<'a, str>,
    name: Cow<'a, str>,
    late: bool,
    score: Option<Points>,
    max: Points,
    adjusted: bool,
    feedback: String,
    remarks: Vec<Remark>,
    results: Vec<StudentKata<'a>>,
}

#[derive(Serialize)]
struct StudentKata<'a> {
    score: Option<Points>,
    outcome: usize,
    /// One verdict's symbol per case.
    symbols: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    adjusted: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unmarked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remarks: Vec<Remark>,
    /// By the case's index: its message, hint and line.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    failures: BTreeMap<usize, [Option<usize>; 3]>,
}

/// Stores each text once, since a class repeats the same few failures.
#[derive(Default)]
struct Interner<'a> {
    text_indices: HashMap<StyledText<'a>, usize>,
    texts: Vec<Vec<(&'static str, Vec<String>)>>,
    source_indices: HashMap<&'a str, usize>,
    /// Compared by address, which avoids rehashing the same file for each kata.
    last_source: Option<(&'a str, usize)>,
    sources: Vec<String>,
}

impl<'a> Interner<'a> {
    fn add_text(&mut self, text: StyledText) -> usize {
        self.texts.push(text.to_lines().into_iter().map(|line| (line.css_class, line.spans)).collect());
        self.texts.len() - 1
    }

    fn intern_text(&mut self, text: StyledText<'a>) -> usize {
        self.text_indices.get(&text).copied().unwrap_or_else(|| {
            let index = self.add_text(text);
            self.text_indices.insert(text, index);
            index
        })
    }

    fn intern_source(&mut self, source: &'a str) -> usize {
        let cached_index =
            self.last_source.filter(|(last_source, _)| std::ptr::eq(*last_source, source)).map(|(_, index)| index);
        let index = cached_index.unwrap_or_else(|| {
            *self.source_indices.entry(source).or_insert_with(|| {
                // A file saved on Windows should not show a `\r` on every line.
                self.sources.push(escape_block(&source.replace("\r\n", "\n")).into_owned());
                self.sources.len() - 1
            })
        });
        self.last_source = Some((source, index));
        index
    }

    fn intern_remarks(
        &mut self,
        adjustments: Vec<String>,
        remark_lists: &[(&'static str, &'a [String])],
    ) -> Vec<Remark> {
        let mut remarks: Vec<_> =
            adjustments.iter().map(|text| ("Adjusted", self.add_text(StyledText::from_prose(text)))).collect();
        for (label, texts) in remark_lists {
            remarks.extend(texts.iter().map(|text| (*label, self.intern_text(StyledText::from_prose(text)))));
        }
        remarks
    }

    fn convert_student(&mut self, student: &'a StudentResult) -> Student<'a> {
        let comment = if student.is_overridden() { &[] } else { student.comment.as_slice() };
        let remark_lists = [
            ("Comment", comment),
            ("Submitted by", student.submitted_by.as_slice()),
            ("Attention", &student.attention),
        ];
        Student {
            id: escape_line(&student.id),
            name: escape_line(student.name.as_deref().unwrap_or_default()),
            late: student.late == Some(true),
            score: student.score,
            max: student.max_score,
            adjusted: student.score != student.raw_score && !student.adjustments.is_empty(),
            feedback: get_feedback_path(&student.id, "html"),
            remarks: self.intern_remarks(describe_adjustments(student.raw_score, &student.adjustments), &remark_lists),
            results: student.katas.iter().map(|kata| self.convert_kata(student, kata)).collect(),
        }
    }

    fn convert_kata(&mut self, student: &StudentResult, kata: &'a KataResult) -> StudentKata<'a> {
        let mut failures = BTreeMap::new();
        for (index, case) in kata.cases.iter().enumerate() {
            if case.manual {
                failures.insert(
                    index,
                    [Some(self.add_text(StyledText::from_prose(&describe_manual_score(case)))), None, None],
                );
            } else if kata.cause.is_none() && case.verdict != Verdict::Pass {
                let message = StyledText::from_message(case).map(|message| self.intern_text(message));
                let hint = case.hint.as_deref().map(|hint| self.intern_text(StyledText::from_prose(hint)));
                failures.insert(index, [message, hint, case.line]);
            }
        }
        let remark_lists = [
            ("Comment", if kata.is_overridden() { &[] } else { kata.comment.as_slice() }),
            ("Attention", &kata.attention),
            ("Note", &kata.notes),
            ("Hint", &kata.hints),
            ("Hint, withheld from the student", &kata.hidden_hints),
        ];
        let is_cause_listed = kata.cause.as_ref().is_some_and(|cause| kata.attention.contains(cause));
        StudentKata {
            score: kata.score,
            outcome: Outcome::from_result(kata) as usize,
            symbols: kata.cases.iter().map(|case| get_symbol(&case.verdict)).collect(),
            adjusted: !kata.adjustments.is_empty(),
            unmarked: kata.cases.iter().any(|case| student.is_unmarked(kata, case)),
            review: find_review_reason(student, kata),
            file: kata.file.as_deref().map(escape_line),
            source: kata.source.as_deref().map(|source| self.intern_source(source)),
            line: kata.line,
            cause: StyledText::from_cause(kata).filter(|_| !is_cause_listed).map(|cause| self.intern_text(cause)),
            remarks: self.intern_remarks(describe_adjustments(kata.raw_score, &kata.adjustments), &remark_lists),
            failures,
        }
    }
}

pub fn write_data(results: &Results, out: &mut Sink) -> io::Result<()> {
    let katas = results.students.iter().take(1).flat_map(|student| &student.katas).map(|kata| {
        let cases = kata.cases.iter().map(|case| {
            let flags = [
                (case.hidden, " (hidden)"),
                (case.required, " (required)"),
                (case.bonus, " (bonus)"),
                (case.manual, " (manual)"),
            ];
            format_prose_line(&case.name) + &flags.map(|(is_set, suffix)| if is_set { suffix } else { "" }).concat()
        });
        Kata { name: escape_line(&kata.kata), max: kata.max_score, cases: cases.collect() }
    });
    let mut interner = Interner::default();
    let class = Class {
        verdicts: VERDICTS.map(|verdict| (get_symbol(&verdict), verdict.label(), get_css_class(&verdict))),
        outcomes: Outcome::ALL.map(|outcome| (outcome.get_symbol(), outcome.label(), outcome.get_css_class())),
        katas: katas.collect(),
        students: results.students.iter().map(|student| interner.convert_student(student)).collect(),
        texts: interner.texts,
        sources: interner.sources,
    };
    Ok(class.serialize(&mut serde_json::Serializer::with_formatter(out, ScriptFormatter))?)
}

/// Writes JSON that cannot end the `<script>` element around it.
struct ScriptFormatter;

impl serde_json::ser::Formatter for ScriptFormatter {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        for (index, fragment) in text.split('<').enumerate() {
            out.write_all(if index > 0 { br"\u003c" } else { b"" })?;
            out.write_all(fragment.as_bytes())?;
        }
        Ok(())
    }
}
