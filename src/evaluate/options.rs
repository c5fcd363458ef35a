//! What to grade, and how.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::evaluation::Detail;
use super::grader::GraderConfig;
use super::schedule::get_default_job_count;
use crate::course::{Course, KnownNames, Policy};
use crate::error::{Error, Result};
use crate::submissions::{Class, Student};

/// What to grade, and how. Start from [`Options::new`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// A directory of case files, or one file.
    pub cases: PathBuf,
    /// The course file. The default is `course.yaml` beside the cases directory, if there is one.
    pub course: Option<PathBuf>,
    /// A directory or an archive of submissions.
    pub solutions: PathBuf,
    /// Whether `solutions` is one student's submission, and not a class.
    pub is_one_submission: bool,
    /// The katas to grade, or none for all.
    pub katas: Vec<String>,
    /// The ids of the students to grade, or none for all.
    pub students: Vec<String>,
    /// The shard of the class to grade, where several machines divide it.
    pub shard: Option<ShardSpec>,
    /// How many solutions run at once. The default is the number of cores.
    pub jobs: usize,
    /// Whether student code runs in the sandbox. The default is true.
    pub is_sandboxed: bool,
    /// Whether failures get messages and hints, as they do by default. Scores alone are quicker.
    pub renders_messages: bool,
    /// More files and directories that student code must not read, such as reports.
    pub private_paths: Vec<PathBuf>,
}

/// One of several equal shards of a class, parsed from `K/N`.
#[derive(Debug, Clone, Copy)]
pub struct ShardSpec {
    pub(super) index: usize,
    pub(super) count: usize,
}

impl FromStr for ShardSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let shard_numbers =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let (index, count) =
            shard_numbers.filter(|(index, count)| (1..=*count).contains(index)).ok_or(Error::InvalidShard)?;
        Ok(Self { index, count })
    }
}

impl Options {
    /// Every student on every kata, in the sandbox.
    pub fn new(cases: impl Into<PathBuf>, solutions: impl Into<PathBuf>) -> Self {
        Self {
            cases: cases.into(),
            course: None,
            solutions: solutions.into(),
            is_one_submission: false,
            katas: Vec::new(),
            students: Vec::new(),
            shard: None,
            jobs: get_default_job_count(),
            is_sandboxed: true,
            renders_messages: true,
            private_paths: Vec::new(),
        }
    }

    pub(crate) fn open_class(&self) -> Result<Class> {
        self.reopen_class(&BTreeSet::new())
    }

    /// `known_ids` are those of an earlier report. Returns an error for an empty class, so that a run with no students
    /// does not exit successfully.
    pub(super) fn reopen_class(&self, known_ids: &BTreeSet<String>) -> Result<Class> {
        let path = &self.solutions;
        if !path.exists() {
            return Err(Error::SolutionsNotFound { path: path.clone() });
        }
        let class = if self.is_one_submission { Class::from_submission(path)? } else { Class::open(path, known_ids)? };
        if class.students.is_empty() { Err(Error::EmptyClass { path: path.clone() }) } else { Ok(class) }
    }

    pub(crate) fn open_course(&self) -> Result<Course> {
        Course::open(&self.cases, self.course.as_deref())
    }

    /// Checks the course file against all `students` and `kata_names`, before any are left out of the run.
    pub(crate) fn resolve_policy(
        &self,
        course: &Course,
        students: &[Student],
        kata_names: &[String],
    ) -> Result<Policy> {
        course.resolve_policy(&KnownNames {
            students: students.iter().map(|student| (student.id.as_str(), student.name.as_deref())).collect(),
            has_every_student: !self.is_one_submission,
            katas: kata_names.iter().map(String::as_str).collect(),
            has_every_kata: course.cases_path.is_dir(),
            submissions: students,
        })
    }

    pub(crate) fn to_grader_config<'a>(&self, course: &'a Course, kata_names: Vec<String>) -> GraderConfig<'a> {
        GraderConfig {
            private_paths: self.private_paths.iter().chain([&self.solutions]).cloned().collect(),
            kata_names,
            is_sandboxed: self.is_sandboxed,
            detail: if self.renders_messages { Detail::Sources } else { Detail::Scores },
            course,
        }
    }

    /// A hash of what can alter a verdict besides the submission, the case file and the toolchain.
    pub(super) fn hash_settings(&self) -> String {
        hex::encode(Sha256::digest(format!("{} sandbox={}", env!("CARGO_PKG_VERSION"), self.is_sandboxed)))
    }
}
