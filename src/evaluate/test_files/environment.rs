//! Putting a test file, a solution and the teacher's other files together for one run.

use std::io;
use std::path::Path;
use std::time::Duration;

use super::test_set::TestSet;
use crate::discovery::{PlacedSolution, PlacementError, Request, SourceChoice, Submission};
use crate::execute::{ExecutionContext, TestRun, TestRunner};
use crate::languages::LoadError;
use crate::languages::testing::TestTask;
use crate::model::{File, Limits, Visibility};
use crate::oracle::DataFiles;
use crate::source::SourceFile;
use crate::suite::{HelperFile, Suite, TestFile};

const TEST_DIRECTORIES: [&str; 4] = ["test", "tests", "__tests__", "spec"];

#[derive(Clone, Copy)]
pub struct TestEnvironment<'a> {
    pub context: &'a ExecutionContext,
    pub suite: &'a Suite,
    pub data: &'a DataFiles,
    pub test_set: &'a TestSet,
    pub on_slow: &'a dyn Fn(),
}

#[derive(Clone, Copy)]
pub struct RunRequest<'a> {
    pub file: &'a TestFile,
    pub source: &'a SourceFile,
    pub visibility: Visibility,
    pub time_limit: Option<Duration>,
    pub expected_ids: &'a [String],
    /// The framework's configuration, where a student wrote the tests.
    pub extra_files: &'a [File],
}

/// A teacher's solution, without the tests and other solutions that a directory may hold.
pub fn read_teacher_solution(suite: &Suite, solution: &HelperFile) -> io::Result<Submission> {
    let other_files =
        suite.test_files.iter().chain(&suite.reference).chain(suite.mistakes.iter().map(|mistake| &mistake.solution));
    let other_paths = other_files.map(|file| &file.path).filter(|path| !solution.path.starts_with(path));
    Submission::from_teacher_path(&solution.path, &|path| {
        // A helper that only the reference had would fail every student, so it must be in `support`.
        let mut directories = path.strip_prefix(&solution.path).ok().and_then(Path::parent).into_iter().flatten();
        !directories.any(|name| TEST_DIRECTORIES.iter().any(|test_directory| name == *test_directory))
            && !other_paths.clone().any(|other_path| path.starts_with(other_path))
    })
}

impl TestEnvironment<'_> {
    pub fn place_solution(
        &self,
        submission: &Submission,
        kata_names: &[String],
        chosen_file: Option<&str>,
    ) -> Result<(SourceChoice, PlacedSolution), PlacementError> {
        let (layout, mut symbols) = (&self.test_set.layout, self.suite.target.list_names());
        if symbols.is_empty() {
            symbols.extend(layout.main_names.iter().map(String::as_str));
        }
        let request = self.suite.build_request(&symbols, kata_names, &self.data.supplied_files);
        layout.place_solution(submission, &Request { chosen_file, ..request })
    }

    pub fn place_teacher_solution(&self, file: &HelperFile) -> Result<(SourceChoice, PlacedSolution), String> {
        let format_error = |reason: String| format!("{}: {reason}", file.declared_path);
        let submission = read_teacher_solution(self.suite, file).map_err(|error| format_error(error.to_string()))?;
        let chosen_file = file.path.file_name().and_then(|name| name.to_str()).filter(|_| file.path.is_file());
        self.place_solution(&submission, &[], chosen_file).map_err(|error| format_error(error.to_string()))
    }

    /// The reference's files, with those of `mistake` in their place.
    pub fn place_mistake(&self, mistake: &HelperFile) -> Result<PlacedSolution, String> {
        let (_, mut solution) = self.place_teacher_solution(mistake)?;
        solution.add_missing_files(&self.test_set.reference);
        Ok(solution)
    }

    pub fn run_tests(&self, request: RunRequest, solution: &PlacedSolution) -> Result<TestRun, LoadError> {
        let TestSet { language, layout, manifest, .. } = self.test_set;
        let supplied_files = &self.data.supplied_files;
        let is_configuration =
            |file: &File| language.get_test_adapter().is_some_and(|adapter| adapter.is_configuration(file.get_name()));
        let mut solution_files = solution.files.clone();
        solution_files.retain(|file| !is_configuration(file) && supplied_files.find_replacement(&file.path).is_none());
        let is_absent =
            |file: &&File| !solution_files.iter().any(|own_file| Path::new(&own_file.path).ends_with(&file.path));
        let hidden_files = if request.visibility == Visibility::Hidden { self.data.list_hidden_files() } else { &[] };
        let teacher_files = (supplied_files.support_files.iter().chain(&self.data.visible_files).chain(hidden_files))
            .chain(supplied_files.default_files.iter().filter(is_absent))
            .chain(request.extra_files);
        // The solution, the test file and the working directory may each look for them.
        let neighbor_paths = [layout.paths.first().map_or("-", String::as_str), &request.source.path, "-"];
        let mut support_files = Vec::<File>::new();
        for file in teacher_files.flat_map(|file| neighbor_paths.map(|path| file.copy_beside(path))).flatten() {
            if !file.conflicts_with(&request.source.path)
                && !support_files.iter().any(|other_file| other_file.conflicts_with(&file.path))
            {
                support_files.push(file);
            }
        }
        solution_files.retain(|file| {
            !file.conflicts_with(&request.source.path)
                && !support_files.iter().any(|other_file| other_file.conflicts_with(&file.path))
        });
        let libraries: Vec<_> = self.suite.libraries.iter().map(|library| library.path.clone()).collect();
        let limits = Limits { time: request.time_limit.unwrap_or(self.suite.limits.time), ..self.suite.limits };
        let runner = TestRunner {
            context: self.context,
            language: *language,
            limits,
            expected_ids: request.expected_ids,
            on_slow: self.on_slow,
        };
        runner.run_tests(&TestTask {
            test_file: request.source,
            solution_files: &solution_files,
            solution_paths: &layout.paths,
            solution_names: &layout.main_names,
            support_files: &support_files,
            manifest: manifest.as_ref(),
            libraries: &libraries,
            compiler_flags: self.suite.build_settings.get_flags(language.get_name()),
            disabled_tests: request.file.disabled_tests,
            memory_mib: limits.memory_mib,
        })
    }
}

/// Where a test file at `path` runs. It stays in a directory of tests, since it may import `../src/stack.js`.
pub fn choose_test_path(path: &str) -> String {
    let mut components = path.rsplit('/');
    let name = components.next().unwrap_or_default();
    match components.next() {
        Some(directory) if TEST_DIRECTORIES.contains(&directory) => format!("{directory}/{name}"),
        _ => name.to_owned(),
    }
}
