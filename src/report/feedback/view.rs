//! What a student may see. Every output for students is made from this view and never from the full results.

use crate::report::format::describe_adjustments;
use crate::report::markup::StyledText;
use crate::report::outcome::{Outcome, OutcomeCounts};
use crate::results::{CaseResult, KataResult, Points, Results, StudentResult, Verdict};

/// The real reason may name the teacher's files.
const UNGRADED_MESSAGE: &str =
    "This work could not be graded automatically. It is not a zero: your teacher will review it.";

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
}

pub struct KataFeedback<'a> {
    pub name: &'a str,
    pub title: Option<&'a str>,
    pub description: Option<&'a str>,
    pub file: Option<&'a str>,
    pub score: Option<Points>,
    pub max_score: Points,
    pub outcome: Outcome,
    pub is_overridden: bool,
    pub adjustments: Vec<String>,
    /// Absent where an adjustment quotes it.
    pub comment: Option<&'a str>,
    /// Why no case could run, or that some are ungraded.
    pub cause: Option<StyledText<'a>>,
    /// Whether any case ran.
    pub has_run: bool,
    pub notes: &'a [String],
    pub hints: &'a [String],
    pub cases: Vec<CaseFeedback<'a>>,
}

pub struct CaseFeedback<'a> {
    pub name: &'a str,
    pub verdict: Verdict,
    pub score: Option<Points>,
    pub max_score: Points,
    pub is_hidden: bool,
    pub is_required: bool,
    pub message: Option<StyledText<'a>>,
    pub hint: Option<&'a str>,
}

impl<'a> Feedback<'a> {
    pub fn new(results: &'a Results, student: &'a StudentResult) -> Self {
        Self {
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

    pub fn has_hidden_cases(&self) -> bool {
        self.katas.iter().flat_map(|kata| &kata.cases).any(|case| case.is_hidden)
    }
}

impl<'a> KataFeedback<'a> {
    fn new(results: &'a Results, student: &StudentResult, kata: &'a KataResult) -> Self {
        let kata_info = results.katas.iter().find(|kata_info| kata_info.name == kata.kata);
        let cause = if kata.cases.iter().any(|case| case.verdict == Verdict::Ungraded) {
            (kata.score.is_none() && !student.is_overridden()).then(|| StyledText::from_prose(UNGRADED_MESSAGE))
        } else {
            StyledText::from_cause(kata)
        };
        Self {
            name: &kata.kata,
            title: kata_info.and_then(|kata_info| kata_info.title.as_deref()),
            description: kata_info.and_then(|kata_info| kata_info.description.as_deref()),
            file: kata.file.as_deref(),
            score: kata.score,
            max_score: kata.max_score,
            outcome: Outcome::from_result(kata),
            is_overridden: kata.is_overridden(),
            adjustments: describe_adjustments(kata.raw_score, &kata.adjustments),
            comment: kata.comment.as_deref().filter(|_| !kata.is_overridden()),
            cause,
            has_run: kata.cause.is_none(),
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
            max_score: case.max_score,
            is_hidden: case.hidden,
            is_required: case.required,
            message: StyledText::from_message(case).filter(|_| is_shown),
            hint: case.hint.as_deref().filter(|_| is_shown),
        }
    }

    pub fn is_failure(&self) -> bool {
        self.verdict.is_failure()
    }
}
