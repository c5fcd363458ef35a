//! Which results of a previous run are still valid, so that `--update` grades only the rest.

use std::collections::{BTreeMap, BTreeSet};

use super::options::Options;
use crate::course::Policy;
use crate::model::Target;
use crate::results::{KataInfo, KataResult, Results, StudentResult};
use crate::submissions::{ExcludedPaths, Student};
use crate::suite::Suite;

const MISSING_SUBMISSION_NOTE: &str = "is no longer among the submissions, so the previous results are kept where they are still valid; \
                                 grade without --update to remove them";

/// The reuse criteria that are common to all students.
pub struct UpdateFilter<'a> {
    /// Its `students` and `katas` are those to regrade regardless.
    options: &'a Options,
    policy: &'a Policy,
    excluded_paths: &'a ExcludedPaths,
    has_same_settings: bool,
    unchanged_katas: BTreeSet<String>,
    /// A changed file beside a kata's helpers may be unrelated, so it causes a regrade but never discards a result.
    katas_with_unchanged_directories: BTreeSet<String>,
    unchanged_languages: BTreeSet<String>,
}

/// The students of `previous_results` who are not in `students`. Nothing of theirs can be read, so a kata that must be
/// graded again is `ungraded`.
pub fn list_missing_students(previous_results: &BTreeMap<String, StudentResult>, students: &[Student]) -> Vec<Student> {
    let ids: BTreeSet<_> = students.iter().map(|student| &student.id).collect();
    previous_results
        .values()
        .filter(|result| !ids.contains(&result.id))
        .map(|result| Student::from_result(result, MISSING_SUBMISSION_NOTE))
        .collect()
}

impl<'a> UpdateFilter<'a> {
    pub fn new(
        previous_results: &Results,
        options: &'a Options,
        policy: &'a Policy,
        excluded_paths: &'a ExcludedPaths,
        (suites, katas): (&[&Suite], &[KataInfo]),
        get_toolchain_version: impl Fn(&str) -> Option<String>,
    ) -> Self {
        // The file selected for a program depends on the names of the other katas.
        let has_same_kata_names =
            previous_results.katas.iter().map(|kata| &kata.name).eq(suites.iter().map(|suite| &suite.name));
        let is_unchanged = |suite: &&&Suite| {
            previous_results.katas.iter().any(|kata| kata.name == suite.name && kata.sha256 == suite.sha256)
                && (has_same_kata_names || !matches!(suite.target, Target::Program))
        };
        let toolchains = previous_results
            .toolchains
            .iter()
            .filter(|(language, version)| get_toolchain_version(language).as_ref() == Some(version));
        Self {
            options,
            policy,
            excluded_paths,
            has_same_settings: previous_results.settings_sha256 == options.hash_settings(),
            unchanged_katas: suites.iter().filter(is_unchanged).map(|suite| suite.name.clone()).collect(),
            katas_with_unchanged_directories: (katas.iter().filter(|kata| previous_results.katas.contains(kata)))
                .map(|kata| kata.name.clone())
                .collect(),
            unchanged_languages: toolchains.map(|(language, _)| language.clone()).collect(),
        }
    }

    /// The record of `student`, with the katas of `previous_result` that need no grading.
    pub fn reuse_results(&self, student: &Student, mut previous_result: StudentResult) -> StudentResult {
        let mut record = student.create_result();
        if student.is_absent {
            let mut attention = previous_result.attention;
            attention.retain(|line| line != MISSING_SUBMISSION_NOTE);
            attention.push(MISSING_SUBMISSION_NOTE.to_owned());
            previous_result.katas.retain(|kata| self.unchanged_katas.contains(&kata.kata));
            return StudentResult { sha256: previous_result.sha256, attention, katas: previous_result.katas, ..record };
        }
        // A submission that cannot be read is graded, which reports the error.
        let Some(files) = student
            .read_submission(self.excluded_paths)
            .ok()
            .filter(|files| files.compute_sha256() == previous_result.sha256)
        else {
            return record;
        };
        (record.sha256, record.attention) = (previous_result.sha256, files.attention);
        // The status and the time may have come from a worksheet, which this run may not be given.
        if let Some(download) = previous_result.download {
            let current_download = record.download.as_mut().filter(|download| download.submitted_at.is_none());
            current_download
                .into_iter()
                .for_each(|current_download| current_download.submitted_at = download.submitted_at);
            if download.status.is_some() {
                (record.late, record.attention) = (download.late, previous_result.attention);
                let current_download = record.get_or_create_download();
                (current_download.late, current_download.status) = (download.late, download.status);
            }
        }
        previous_result.katas.retain(|kata| self.is_up_to_date(&student.id, kata));
        StudentResult { katas: previous_result.katas, ..record }
    }

    fn is_up_to_date(&self, student_id: &String, kata: &KataResult) -> bool {
        let Options { students, katas, .. } = self.options;
        let is_regrade_forced = (!students.is_empty() || !katas.is_empty())
            && (students.is_empty() || students.contains(student_id))
            && (katas.is_empty() || katas.contains(&kata.kata));
        !is_regrade_forced
            && self.has_same_settings
            && self.unchanged_katas.contains(&kata.kata)
            && self.katas_with_unchanged_directories.contains(&kata.kata)
            && kata.language.as_ref().is_none_or(|language| self.unchanged_languages.contains(language))
            && kata.file_choice.as_deref() == self.policy.get_file_choice(student_id, &kata.kata)
            && !kata.has_ungraded_automatic_case()
    }
}
