//! A case that names a file of tests in a language's own framework.

use std::path::PathBuf;
use std::sync::Arc;

use crate::languages::Language;
use crate::languages::testing::DisabledTests;

#[derive(Debug, Clone)]
pub struct TestCase {
    pub file: Arc<TestFile>,
    pub role: TestRole,
}

#[derive(Debug, Clone, PartialEq)]
pub enum TestRole {
    /// The whole file, until its tests are listed.
    Unlisted,
    /// The test with this id.
    Test(String),
    AcceptsReference,
    /// The student's tests must catch the mistake at this index.
    Catches(usize),
}

#[derive(Debug)]
pub struct TestFile {
    /// As the case file spells it.
    pub declared_path: String,
    /// `None` if each student submits the file.
    pub teacher_path: Option<PathBuf>,
    pub language: &'static dyn Language,
    /// Of `declared_path` in the case file.
    pub offset: usize,
    /// The total that the tests share.
    pub points: Option<f64>,
    pub weights: Vec<TestWeight>,
    pub disabled_tests: DisabledTests,
    /// In a kit, which has no reference: each test's name and id, and the paths of a solution's files.
    pub test_ids: Vec<(String, String)>,
    pub solution_paths: Vec<String>,
}

#[derive(Debug)]
pub struct TestWeight {
    pub name: String,
    pub weight: f64,
    /// Of `name` in the case file.
    pub offset: usize,
}

impl TestFile {
    pub fn get_name(&self) -> &str {
        self.declared_path.rsplit('/').next().unwrap_or_default()
    }

    pub fn get_stem(&self) -> &str {
        self.get_name().rsplit_once('.').map_or("", |(stem, _)| stem)
    }
}
