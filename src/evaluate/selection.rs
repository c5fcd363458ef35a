//! Choosing the file of a submission that each job grades.

use std::collections::HashMap;
use std::sync::Arc;

use super::evaluation::Detail;
use super::result_builder::{JobResult, ResultBuilder};
use crate::discovery::{SearchOutcome, SourceChoice, Submission, UndecidedReason};
use crate::execute::Source;
use crate::results::Verdict;
use crate::text::truncate_chars;

pub const MAX_SOURCE_CHARS: usize = 50_000;

/// The file that a job grades.
pub struct Selection {
    pub source: Source,
    pub choice: SourceChoice,
    pub detail: Detail,
    /// Describes work of the student's that could not be read.
    pub unreadable_reason: Option<String>,
}

/// Selects for all of one student's jobs.
pub struct SourceSelector<'s> {
    submission: &'s Submission,
    /// Every kata of the course.
    kata_names: &'s [String],
    detail: Detail,
    /// By path, so that the results of one file share its text.
    texts: HashMap<String, Option<Arc<str>>>,
}

impl<'s> SourceSelector<'s> {
    pub fn new(submission: &'s Submission, kata_names: &'s [String], detail: Detail) -> Self {
        Self { submission, kata_names, detail, texts: HashMap::new() }
    }

    /// The error is the final result of a job that has no file to run.
    pub fn select_source<'a>(
        &mut self,
        mut builder: ResultBuilder<'a>,
    ) -> Result<(Selection, ResultBuilder<'a>), Box<JobResult>> {
        let (helpers, unreadable_reason) =
            (&builder.suite_grader.plan.helpers, self.submission.unreadable_reason.clone());
        let chosen_file = builder.result.file_choice.as_deref();
        let mut choice = match helpers.find_solution(self.submission, self.kata_names, chosen_file) {
            SearchOutcome::Chosen(choice) => choice,
            SearchOutcome::NotFound(cause) => {
                return Err(builder.fail_missing_target(unreadable_reason.as_deref(), &cause.to_string()).into());
            }
            SearchOutcome::Undecided(cause) => {
                if let UndecidedReason::Ambiguous { paths } = &cause {
                    builder.result.candidates.clone_from(paths);
                }
                return Err(builder.fail_all_cases(Verdict::Ungraded, &cause.to_string()).into());
            }
        };
        choice.add_data_files(&helpers.data.visible_files);
        let mut case_files = helpers.suite.cases.iter().flat_map(|case| case.list_files());
        if let Some(file) = case_files.find(|file| file.copy_beside(&choice.main.path).is_none()) {
            let cause =
                format!("a case's file {} has the name of the graded file; rename it in the case file", file.path);
            return Err(builder.fail_all_cases(Verdict::Ungraded, &cause).into());
        }
        let text = self.texts.entry(choice.main.path.clone()).or_insert_with(|| {
            let get_text = || truncate_chars(choice.student_file.original_text(), MAX_SOURCE_CHARS).into();
            (self.detail == Detail::Sources).then(get_text)
        });
        let source = Source::new(&choice, &helpers.suite.target, Arc::clone(&helpers.suite.symbols))
            .with_settings(&helpers.suite.build_settings);
        let result = &mut builder.result;
        result.file = Some(choice.student_file.submitted_path.clone());
        result.language = Some(choice.language.get_name().to_owned());
        result.notes = std::mem::take(&mut choice.notes);
        result.attention = std::mem::take(&mut choice.review_notes);
        result.candidates = std::mem::take(&mut choice.alternatives);
        result.source.clone_from(text);
        Ok((Selection { source, choice, detail: self.detail, unreadable_reason }, builder))
    }
}
