//! What a student may see. Every output for students is made from this view and never from the full results.

use crate::report::format::{describe_adjustments, describe_manual_score};
use crate::report::markup::{StyledText, format_prose_line};
use crate::report::outcome::{Outcome, OutcomeCounts};
use crate::results::{CaseResult, KataResult, Points, Results, StudentResult, Verdict};
use crate::score::compute_recoverable_points;

/// The real reason may name the teacher's files.
const UNGRADED_MESSAGE: &str =
    "This work could not be graded automatically. It is not a zero: your teacher will review it.";

const HIDDEN_CASE_NAME: &str = "hidden case";

pub struct Feedback<'a> {
    pub recipient: String,
    pub is_late: bool,
    pub score: Option<Points>,
    pub max_score: Points,
    pub adjustments: Vec<String>,
    /// Absent where an adjustment quotes it.
    pub comment: Option<&'a str>,
    pub outcome_counts: OutcomeCounts,
    pub katas: Vec<KataFeedback<'a>>,
    student: &'a StudentResult,
}

pub struct KataFeedback<'a> {
    pub name: &'a str,
    pub title: Option<&'a str>,
    pub description: Option<&'a str>,
    pub file: Option<&'a str>,
    /// The line of `file` at which loading failed, or else at which the target is defined.
    pub line: Option<usize>,
    pub score: Option<Points>,
    pub max_score: Points,
    pub outcome: Outcome,
    pub adjustments: Vec<String>,
    /// Absent where an adjustment quotes it.
    pub comment: Option<&'a str>,
    /// Why no case could run, or that some are ungraded.
    pub cause: Option<StyledText<'a>>,
    /// Whether any case ran.
    pub has_run: bool,
    /// Whether the grader left a case ungraded.
    pub is_ungraded: bool,
    /// The score for passing every case, if they are all a bonus.
    pub bonus_points: Option<Points>,
    pub notes: &'a [String],
    pub hints: &'a [String],
    pub cases: Vec<CaseFeedback<'a>>,
}

pub struct CaseFeedback<'a> {
    pub name: &'a str,
    pub verdict: Verdict,
    pub score: Option<Points>,
    /// Zero for a bonus.
    pub max_score: Points,
    pub is_hidden: bool,
    pub is_required: bool,
    pub is_bonus: bool,
    /// The teacher's score and comment as prose, if the case is manual.
    pub manual_score: Option<String>,
    pub message: Option<StyledText<'a>>,
    pub hint: Option<&'a str>,
    /// The line of the kata's file at which the case failed.
    pub line: Option<usize>,
}

impl<'a> Feedback<'a> {
    pub fn new(results: &'a Results, student: &'a StudentResult) -> Self {
        Self {
            student,
            recipient: student.name.as_ref().map_or(student.id.clone(), |name| format!("{name} ({})", student.id)),
            is_late: student.late == Some(true),
            score: student.score,
            max_score: student.max_score,
            adjustments: describe_adjustments(student.raw_score, &student.adjustments),
            comment: student.comment.as_deref().filter(|_| !student.is_overridden()),
            outcome_counts: OutcomeCounts::new(&student.katas),
            katas: student.katas.iter().map(|kata| KataFeedback::new(results, student, kata)).collect(),
        }
    }

    /// For a platform that cannot withhold a test: hidden cases lose their names too.
    pub fn without_hidden_names(mut self) -> Self {
        for kata in &mut self.katas {
            for case in kata.cases.iter_mut().filter(|case| case.is_hidden) {
                let quoted_name = format!("the case \"{}\"", std::mem::replace(&mut case.name, HIDDEN_CASE_NAME));
                kata.adjustments.iter_mut().for_each(|text| *text = text.replace(&quoted_name, "a hidden case"));
            }
        }
        self
    }

    /// How many points the student would gain by solving `katas`.
    pub fn compute_recoverable_points(&self, katas: &[&KataFeedback]) -> Points {
        compute_recoverable_points(self.student, &katas.iter().map(|kata| kata.name).collect::<Vec<_>>())
    }

    /// The bonus, and the teacher's comments and scores for single katas, each as a label and prose.
    pub fn list_summary_remarks(&self) -> Vec<(String, String)> {
        let mut remarks = Vec::new();
        for (kata, result) in self.katas.iter().zip(&self.student.katas) {
            let name = format_prose_line(kata.name);
            let bonus_cases = kata.cases.iter().filter(|case| case.is_bonus && kata.adjustments.is_empty());
            let bonus_points = bonus_cases.filter_map(|case| case.score).sum::<Points>().round_for_display();
            remarks.extend((bonus_points.0 > 0.0).then(|| (format!("Bonus in {name}"), format!("+{bonus_points}"))));
            remarks.extend(result.comment.as_deref().map(|comment| (format!("Comment on {name}"), comment.to_owned())));
            for (case, text) in kata.cases.iter().filter_map(|case| Some((case, case.manual_score.clone()?))) {
                remarks.push((format!("Mark for {name}, {}", format_prose_line(case.name)), text));
            }
        }
        remarks
    }

    /// The adjustments, comments, causes and notes, as paragraphs of plain text.
    pub fn list_remarks(&self) -> Vec<String> {
        let format_prose = |text: &str| StyledText::from_prose(text).to_plain_text();
        let mut remarks: Vec<_> =
            self.adjustments.iter().map(String::as_str).chain(self.comment).map(format_prose).collect();
        for kata in &self.katas {
            let notes =
                kata.adjustments.iter().chain(kata.notes).map(String::as_str).chain(kata.comment).map(format_prose);
            let notes = kata.cause.map(StyledText::to_plain_text).into_iter().chain(notes);
            remarks.extend(notes.map(|note| format!("{}: {note}", format_prose_line(kata.name))));
        }
        remarks
    }

    pub fn has_hidden_cases(&self) -> bool {
        self.katas.iter().flat_map(|kata| &kata.cases).any(|case| case.is_hidden)
    }
}

impl<'a> KataFeedback<'a> {
    fn new(results: &'a Results, student: &StudentResult, kata: &'a KataResult) -> Self {
        let kata_info = results.katas.iter().find(|kata_info| kata_info.name == kata.kata);
        let cause = if kata.has_ungraded_automatic_case() {
            (kata.score.is_none() && !student.is_overridden()).then(|| StyledText::from_prose(UNGRADED_MESSAGE))
        } else {
            StyledText::from_cause(kata)
        };
        Self {
            name: &kata.kata,
            title: kata_info.and_then(|kata_info| kata_info.title.as_deref()),
            description: kata_info.and_then(|kata_info| kata_info.description.as_deref()),
            file: kata.file.as_deref(),
            line: kata.line,
            score: kata.score,
            max_score: kata.max_score,
            outcome: Outcome::from_result(kata),
            adjustments: describe_adjustments(kata.raw_score, &kata.adjustments),
            comment: kata.comment.as_deref().filter(|_| !kata.is_overridden()),
            cause,
            has_run: kata.cause.is_none(),
            is_ungraded: kata.has_ungraded_automatic_case(),
            bonus_points: kata.is_bonus().then(|| kata.sum_attainable_points()),
            notes: &kata.notes,
            hints: &kata.hints,
            cases: kata.cases.iter().map(|case| CaseFeedback::new(kata, case)).collect(),
        }
    }
}

impl<'a> CaseFeedback<'a> {
    fn new(kata: &KataResult, case: &'a CaseResult) -> Self {
        let is_shown = !case.hidden && case.verdict != Verdict::Ungraded && kata.cause.is_none();
        Self {
            name: &case.name,
            verdict: case.verdict,
            score: case.score,
            max_score: if case.bonus { Points(0.0) } else { case.max_score },
            is_hidden: case.hidden,
            is_required: case.required,
            is_bonus: case.bonus,
            manual_score: case.manual.then(|| describe_manual_score(case)),
            message: StyledText::from_message(case).filter(|_| is_shown),
            line: case.line.filter(|_| is_shown),
            hint: case.hint.as_deref().filter(|_| is_shown),
        }
    }

    /// The verdict, the message and the hints of a case that did not pass, as plain text. For a manual case, its score.
    pub fn describe_failure<'h>(&'h self, other_hints: impl IntoIterator<Item = &'h String>) -> String {
        if let Some(text) = &self.manual_score {
            return StyledText::from_prose(text).to_plain_text();
        }
        let hints = self.hint.into_iter().chain(other_hints.into_iter().map(String::as_str));
        let hints = hints.map(|hint| format!("hint: {}", StyledText::from_prose(hint).to_plain_text()));
        let verdict = (self.verdict != Verdict::Pass).then(|| self.verdict.label().to_owned());
        verdict
            .into_iter()
            .chain(self.message.map(StyledText::to_plain_text))
            .chain(hints)
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn is_failure(&self) -> bool {
        self.verdict.is_failure() && self.manual_score.is_none()
    }
}
