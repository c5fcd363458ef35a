//! What the adapters of every test framework share. Each adapter is the `testing` directory of its language.

mod events;
pub(super) mod exclusion;

use std::fs;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use sha2::{Digest, Sha256};

pub use self::events::{Problem, ProblemKind, TestEvent, TestInfo};
use super::launch::{LaunchSpec, LoadError};
use super::tools::{BuildTools, make_world_readable};
use crate::model::File;
use crate::source::SourceFile;

/// Lists the ids of the tests that an earlier process has run, each followed by NUL.
pub const FINISHED_TESTS_FILE: &str = ".kata-finished";

pub trait TestAdapter: Sync {
    /// Builds the test file against the solution. `LoadError::ToolchainNotFound` names the command that installs a
    /// missing framework.
    fn prepare_tests(&self, task: &TestTask, tools: BuildTools) -> Result<TestLaunch, LoadError>;

    /// Each framework that is installed apart from the toolchain, and whether it is found.
    fn list_frameworks(&self, _tools: BuildTools) -> Vec<(&'static Framework, bool)> {
        Vec::new()
    }

    /// Whether a file with this name changes how the framework runs, so that a solution's copy is ignored.
    fn is_configuration(&self, _file_name: &str) -> bool {
        false
    }

    /// The file in which a reference names its package. It is given to every solution, and goes into the kit.
    fn get_manifest_name(&self) -> Option<&'static str> {
        None
    }

    /// A statement that does nothing, to stand for a hidden test's definition.
    fn get_empty_statement(&self) -> &'static str {
        ""
    }
}

#[derive(Debug)]
pub struct Framework {
    pub name: &'static str,
    pub install_command: &'static str,
}

/// A test file, and one solution to run it on.
#[derive(Debug, Clone, Copy)]
pub struct TestTask<'a> {
    pub test_file: &'a SourceFile,
    /// Laid out as the reference is. None conflicts with the test file or with `support_files`.
    pub solution_files: &'a [File],
    /// The paths of the reference's source files, the main one first. The solution may lack some.
    pub solution_paths: &'a [String],
    /// What the reference's main file defines.
    pub solution_names: &'a [String],
    /// The teacher's sources and data.
    pub support_files: &'a [File],
    /// The reference's file of the name that [`TestAdapter::get_manifest_name`] gives.
    pub manifest: Option<&'a File>,
    pub libraries: &'a [PathBuf],
    pub compiler_flags: &'a [String],
    pub disabled_tests: DisabledTests,
    pub memory_mib: u64,
}

/// What to do with tests that are marked `@Disabled`, `#[ignore]` or `DISABLED_`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DisabledTests {
    Skip,
    Run,
}

pub struct TestLaunch {
    pub spec: LaunchSpec,
    /// The contents of the working directory.
    pub files: Vec<File>,
    /// Further time for the first test of each process, which loads the framework's code.
    pub warm_up_time: Duration,
    /// `None` if the process sends [`TestEvent`]s.
    pub executable: Option<Box<dyn TestExecutable>>,
}

/// A framework's own executable, which is run once to list the tests and once for each of them.
pub trait TestExecutable {
    fn list_arguments(&self) -> Vec<String>;
    fn parse_list(&self, stdout: &str) -> Vec<TestInfo>;
    fn get_test_arguments(&self, id: &str) -> Vec<String>;
    /// What the test printed, and its problem if it has one. `None` if the process did not report on the test.
    fn parse_report(&self, id: &str, stdout: &str) -> Option<(String, Option<Problem>)>;
}

impl Framework {
    pub fn describe_absence(&self) -> String {
        format!("{} is not installed; install it with `{}`", self.name, self.install_command)
    }

    pub(super) fn to_error(&self) -> LoadError {
        LoadError::ToolchainNotFound(self.describe_absence())
    }
}

impl TestTask<'_> {
    pub(super) fn list_files(&self) -> Vec<File> {
        [&[self.test_file.to_file()], self.support_files, self.solution_files].concat()
    }
}

impl TestLaunch {
    pub(super) fn new(spec: LaunchSpec, files: Vec<File>) -> Self {
        Self { spec, files, warm_up_time: Duration::ZERO, executable: None }
    }
}

/// Writes `files` once in a run, to a directory in `parent` that is named by their hash.
pub(super) fn write_shared_files(parent: &std::path::Path, files: &[File]) -> io::Result<PathBuf> {
    let mut hasher = Sha256::new();
    files.iter().for_each(|file| file.update_hash(&mut hasher));
    let directory = parent.join(hex::encode(hasher.finalize()));
    if !directory.exists() {
        let staging_directory = tempfile::tempdir_in(parent)?;
        files.iter().try_for_each(|file| fs::write(staging_directory.path().join(&file.path), &file.bytes))?;
        make_world_readable(staging_directory.path())?;
        fs::rename(staging_directory.path(), &directory)
            .or_else(|error| if directory.exists() { Ok(()) } else { Err(error) })?;
    }
    Ok(directory)
}

pub(super) fn create_file(path: impl Into<String>, text: &str) -> File {
    File { path: path.into(), bytes: text.as_bytes().into() }
}
