//! A course on disk: its case files, and its course file if it has one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::CourseFile;
use super::names::KnownNames;
use super::policy::Policy;
use crate::error::Result;
use crate::languages::{self, Language};
use crate::suite::{self, CaseFile};

#[derive(Debug)]
pub struct Course {
    /// A directory of case files, or one file.
    pub cases_path: PathBuf,
    pub file: Option<CourseFile>,
}

impl Course {
    /// `course_path` is the course file; the default is in the parent of the cases directory.
    pub fn open(cases_path: &Path, course_path: Option<&Path>) -> Result<Self> {
        Ok(Self { cases_path: cases_path.to_owned(), file: CourseFile::find_and_load(course_path, cases_path)? })
    }

    /// By kata name, each with the course's defaults.
    pub fn list_case_files(&self) -> Result<BTreeMap<String, CaseFile>> {
        let mut files = suite::find_case_files(&self.cases_path)?;
        if let Some(course_file) = &self.file {
            // The course file may be in the cases directory.
            let is_course_file = |path: &Path| {
                path.file_name() == course_file.path.file_name()
                    && path.canonicalize().ok() == course_file.path.canonicalize().ok()
            };
            files.retain(|_, file| !is_course_file(&file.path));
            let defaults = course_file.to_defaults().map(Arc::new);
            files.values_mut().for_each(|file| file.defaults.clone_from(&defaults));
        }
        Ok(files)
    }

    /// The built-in languages and the course's own.
    pub fn list_languages(&self) -> Vec<&'static dyn Language> {
        languages::ALL.iter().chain(self.file.iter().flat_map(|file| &file.custom_languages)).copied().collect()
    }

    /// The files that student code must not read, besides the cases.
    pub fn list_private_paths(&self) -> Vec<PathBuf> {
        self.file.iter().flat_map(CourseFile::list_private_paths).collect()
    }

    /// The default policy if there is no course file.
    pub fn resolve_policy(&self, known_names: &KnownNames) -> Result<Policy> {
        let Some(file) = &self.file else { return Ok(Policy::default()) };
        let mut policy = file.resolve_policy(known_names)?;
        // An override of the course total does not apply when only one of several case files is graded.
        let directory = Path::new(".").join(self.cases_path.with_file_name(""));
        if self.cases_path.is_file() && suite::find_case_files(&directory)?.len() > 1 {
            policy.students.values_mut().for_each(|student| student.score = None);
        }
        Ok(policy)
    }
}
