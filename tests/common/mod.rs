//! A temporary course directory, and helpers that run the `kata` binary in it.
#![allow(dead_code, reason = "each test target uses a subset of these helpers")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

use kata_grader::results::{KataResult, Results, Verdict};
use tempfile::TempDir;

pub const KATA_BINARY: &str = env!("CARGO_BIN_EXE_kata");
pub const SHARED_CACHE_DIRECTORY: &str = env!("CARGO_TARGET_TMPDIR");

/// An empty virtual environment of `python3`, unless `KATA_PYTHON` is set. A version manager's shim, and the `.pth`
/// files of installed packages, each take longer than most runs.
fn get_python_path() -> Option<&'static String> {
    static PYTHON: OnceLock<Option<String>> = OnceLock::new();
    let create_environment = || {
        let script = get_repository_path("tests/common/create_venv.py");
        let output = Command::new("python3").arg(script).arg(SHARED_CACHE_DIRECTORY).output().ok()?;
        String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
    };
    std::env::var_os("KATA_PYTHON").is_none().then(|| PYTHON.get_or_init(create_environment).as_ref())?
}

/// A command that runs Python outside kata.
pub fn build_python_command() -> Command {
    Command::new(get_python_path().map_or("python3", String::as_str))
}

/// A path in this repository.
pub fn get_repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Course(TempDir);

/// A command's exit status, stdout and stderr.
#[derive(Debug)]
pub struct CommandOutput {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Course {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let course = Self::new();
        files.iter().for_each(|(path, text)| _ = course.write_file(path, text));
        course
    }

    pub fn get_path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write_file(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.get_path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn read_file(&self, path: &str) -> String {
        fs::read_to_string(self.get_path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Copies a file or directory of the repository into the course.
    pub fn copy_fixture(&self, source_path: &str, destination_path: &str) -> &Self {
        let source_path = get_repository_path(source_path);
        for entry in walkdir::WalkDir::new(&source_path)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file())
        {
            let target = Path::new(destination_path).join(entry.path().strip_prefix(&source_path).unwrap());
            self.write_file(target.to_str().unwrap().trim_end_matches('/'), fs::read(entry.path()).unwrap());
        }
        self
    }

    /// A `kata` command with the course as its working directory. All tests share one build cache.
    pub fn build_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(KATA_BINARY);
        self.configure_command(command.args(arguments));
        command
    }

    pub fn configure_command(&self, command: &mut Command) {
        command
            .current_dir(self.0.path())
            .env("KATA_CACHE", SHARED_CACHE_DIRECTORY)
            .envs(get_python_path().map(|path| ("KATA_PYTHON", path)));
        for name in ["COLUMNS", "KATA_CASES", "KATA_COURSE", "KATA_SOLUTIONS", "KATA_NO_SANDBOX"] {
            command.env_remove(name);
        }
        // The POSIX backend runs solutions only without the sandbox.
        if cfg!(any(not(target_os = "linux"), feature = "posix-backend")) {
            command.env("KATA_NO_SANDBOX", "1");
        }
    }

    /// Grades with a private cache, and also returns the number of solutions that were compiled.
    pub fn grade_and_count_builds(&self) -> (Results, usize) {
        let list_entries = |cache_directory: &Path| {
            fs::read_dir(cache_directory.join("builds")).into_iter().flatten().map(|entry| entry.unwrap().path())
        };
        // Workers take seconds to compile, so those of the shared cache are linked in.
        fs::create_dir_all(self.get_path("cache/builds")).unwrap();
        let is_worker =
            |entry: &PathBuf| ["worker.o", "libkata_worker.rlib"].iter().any(|name| entry.join(name).exists());
        for entry in list_entries(Path::new(SHARED_CACHE_DIRECTORY)).filter(is_worker) {
            std::os::unix::fs::symlink(&entry, self.get_path("cache/builds").join(entry.file_name().unwrap())).unwrap();
        }
        let mut command = self.build_command(&["grade", "--format", "json"]);
        let results = CommandOutput::from_command(command.env("KATA_CACHE", self.get_path("cache"))).parse_results();
        (results, list_entries(&self.get_path("cache")).filter(|entry| entry.join("solution").exists()).count())
    }

    pub fn run_kata(&self, arguments: &[&str]) -> CommandOutput {
        CommandOutput::from_command(&mut self.build_command(arguments))
    }

    /// The results of `kata grade`, with `arguments` appended.
    pub fn run_grade(&self, arguments: &[&str]) -> Results {
        self.run_kata(&[&["grade", "--format", "json"], arguments].concat()).parse_results()
    }
}

impl CommandOutput {
    pub fn from_command(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let output = Self {
            status: status.code().unwrap_or(-1),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
        };
        assert!(!output.stderr.contains("panicked at"), "{}", output.stderr);
        output
    }

    pub fn parse_results(&self) -> Results {
        let results: Results = serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"));
        assert_eq!(self.status, if results.has_ungraded() { 3 } else { 0 }, "{}", self.stderr);
        results
    }
}

/// A student's result on the first kata.
pub fn get_kata_result<'a>(results: &'a Results, id: &str) -> &'a KataResult {
    &results.students.iter().find(|student| student.id == id).unwrap_or_else(|| panic!("no student {id}")).katas[0]
}

pub fn get_verdicts(result: &KataResult) -> Vec<Verdict> {
    result.cases.iter().map(|case| case.verdict).collect()
}

/// The message of a case, by its index in the file.
pub fn get_message(result: &KataResult, case_index: usize) -> &str {
    result.cases[case_index].message.as_deref().unwrap_or_default()
}

#[track_caller]
pub fn assert_passes(result: &KataResult) {
    let failed_cases: Vec<_> = result.cases.iter().filter(|case| case.verdict != Verdict::Pass).collect();
    assert!(
        failed_cases.is_empty(),
        "{:?} on {}: {}\n{failed_cases:#?}",
        result.file,
        result.kata,
        result.cause.as_deref().unwrap_or_default()
    );
}

#[track_caller]
pub fn assert_contains(text: &str, substring: &str) {
    assert!(text.contains(substring), "`{substring}` is not in:\n{text}");
}
