//! From an evaluation, or a cause that prevents one, to the stored result of a kata.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use super::evaluation::{CaseEvaluation, SuiteEvaluation};
use super::review::SuiteGrader;
use crate::results::{CaseResult, KataResult, Points, Verdict};
use crate::text::{escape_control_chars, truncate_chars};

const MAX_CAUSE_CHARS: usize = 4000;

#[derive(Debug)]
pub struct JobResult {
    pub result: KataResult,
    /// The result is ungraded because its language is not installed.
    pub lacks_toolchain: bool,
}

/// Students who make the same mistake share one copy of its message.
#[derive(Debug, Default)]
pub struct StringInterner(Mutex<HashSet<Arc<str>>>);

impl StringInterner {
    fn intern_text(&self, text: &str) -> Arc<str> {
        let mut texts = self.0.lock().unwrap();
        texts.get(text).cloned().unwrap_or_else(|| {
            let text = Arc::from(text);
            texts.insert(Arc::clone(&text));
            text
        })
    }
}

pub struct ResultBuilder<'a> {
    pub suite_grader: &'a SuiteGrader,
    /// The indices of the cases that were selected.
    pub case_indices: &'a [usize],
    pub interner: &'a StringInterner,
    pub result: KataResult,
}

impl ResultBuilder<'_> {
    pub fn score_evaluation(mut self, evaluation: SuiteEvaluation) -> JobResult {
        let failures = || evaluation.cases.iter().filter(|case| case.is_failure());
        self.result.near_miss = failures().find_map(|case| case.message.as_ref()?.near_miss);
        // Timeouts on the same cases are no evidence of the same mistake.
        let has_timeout = failures().any(|case| case.verdict == Verdict::TimeLimit);
        self.result.notes.extend(evaluation.notes);
        self.result.attention.extend(evaluation.review_notes);
        self.result.wrong_answers = evaluation.fingerprint.filter(|_| !has_timeout).map(hex::encode);
        self.build_result(evaluation.cases.iter())
    }

    /// The target was not found. The verdict is `Ungraded` if part of the submission is unreadable, else `Missing`.
    pub fn fail_missing_target(self, unreadable_reason: Option<&str>, cause: &str) -> JobResult {
        self.fail_all_cases(
            if unreadable_reason.is_some() { Verdict::Ungraded } else { Verdict::Missing },
            unreadable_reason.unwrap_or(cause),
        )
    }

    pub fn fail_all_cases(mut self, verdict: Verdict, cause: &str) -> JobResult {
        let cause = escape_control_chars(&truncate_chars(cause.trim(), MAX_CAUSE_CHARS)).into_owned();
        let evaluation = CaseEvaluation::from_cause(verdict, cause.lines().next().unwrap_or_default());
        self.result.attention.extend((verdict == Verdict::Ungraded).then(|| cause.clone()));
        self.result.cause = Some(cause);
        self.build_result(std::iter::repeat(&evaluation))
    }

    fn build_result<'e>(self, evaluations: impl Iterator<Item = &'e CaseEvaluation>) -> JobResult {
        let (suite, has_run) = (self.suite_grader.plan.suite(), self.result.cause.is_none());
        let build_case_result = |(index, evaluation): (&usize, &CaseEvaluation)| {
            let (case, message) = (&suite.cases[*index], evaluation.message.as_ref());
            CaseResult {
                name: Arc::clone(&case.name),
                verdict: evaluation.verdict,
                score: match evaluation.verdict {
                    Verdict::Pass => Some(case.points),
                    Verdict::Ungraded => None,
                    _ => Some(Points(0.0)),
                },
                max_score: case.points,
                hidden: case.is_hidden,
                required: case.is_required,
                bonus: case.is_bonus,
                manual: false,
                comment: None,
                message: message.map(|message| self.interner.intern_text(&message.text)),
                message_styles: message.filter(|_| has_run).map(|message| self.interner.intern_text(&message.styles)),
                answer: evaluation
                    .failure_fingerprint
                    .filter(|_| self.suite_grader.has_unverified_expectations(case))
                    .map(|fingerprint| self.interner.intern_text(&hex::encode(fingerprint))),
                line: message.and_then(|message| message.line),
                hint: case.hint.clone().filter(|_| evaluation.is_hint_relevant),
            }
        };
        let cases: Vec<_> = self.case_indices.iter().zip(evaluations).map(build_case_result).collect();
        let (score, max_score) =
            (cases.iter().map(|case| case.score).sum(), cases.iter().map(|case| case.max_score).sum());
        JobResult {
            result: KataResult { kata: suite.name.clone(), score, max_score, cases, ..self.result },
            lacks_toolchain: false,
        }
    }
}
