//! Running a toolchain's program to learn its version and location.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;

use crate::sandbox::Installation;
use crate::text::truncate_chars;

/// A compiler or interpreter, resolved past any version manager.
#[derive(Debug)]
pub struct Toolchain {
    pub program: PathBuf,
    pub version: String,
    pub installation: Installation,
    /// For a compiler of native programs. For other runtimes, the worker's `hello` event is the test.
    pub self_test: Option<SelfTest>,
}

/// A program that must build, and exit with status 0, before any solution is built.
#[derive(Debug)]
pub struct SelfTest {
    pub file_name: &'static str,
    pub source: &'static str,
    pub arguments: &'static [&'static str],
}

/// Why a language cannot run on this machine.
#[derive(Debug, Clone, thiserror::Error)]
pub enum ToolchainError {
    #[error("{language} is not installed: no `{program}` on the PATH")]
    NotInstalled { language: &'static str, program: &'static str },
    #[error("{variable} names {}, which is not an executable", value.display())]
    InvalidOverride { variable: &'static str, value: PathBuf },
    #[error("cannot execute {}: {source}", program.display())]
    Io { program: PathBuf, source: Arc<io::Error> },
    #[error("the version probe of {} failed ({status}): {stderr}", program.display())]
    ProbeFailed { program: PathBuf, status: ExitStatus, stderr: String },
    #[error("unexpected probe output from {}: expected {expected}", program.display())]
    UnexpectedOutput { program: PathBuf, expected: &'static str },
    #[error("{minimum_version} or later is required, and {} is {version}", program.display())]
    UnsupportedVersion { program: PathBuf, minimum_version: String, version: String },
    #[error("other users cannot run {}; install it outside a home directory", program.display())]
    NotExecutable { program: PathBuf },
    #[error("{} was removed while the grader was running", path.display())]
    PathRemoved { path: PathBuf },
}

impl ToolchainError {
    pub fn from_io(program: &Path, error: io::Error) -> Self {
        Self::Io { program: program.to_owned(), source: Arc::new(error) }
    }

    pub fn from_missing_output(program: &Path, expected: &'static str) -> Self {
        Self::UnexpectedOutput { program: program.to_owned(), expected }
    }
}

#[derive(Debug)]
pub struct ProbeOutput {
    pub stdout: String,
    pub stderr: String,
}

/// Runs `program` outside the sandbox, with the teacher's environment, which version managers need.
pub fn run_probe(program: &Path, arguments: &[&str]) -> Result<ProbeOutput, ToolchainError> {
    let output = std::process::Command::new(program).args(arguments).env("LC_ALL", "C").stdin(Stdio::null()).output();
    let output = output.map_err(|error| ToolchainError::from_io(program, error))?;
    let decode_output = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    let (stdout, stderr) = (decode_output(&output.stdout), decode_output(&output.stderr));
    if output.status.success() {
        return Ok(ProbeOutput { stdout, stderr });
    }
    let stderr = truncate_chars(&stderr, 300).into_owned();
    Err(ToolchainError::ProbeFailed { program: program.to_owned(), status: output.status, stderr })
}

/// Checks the dot-separated numbers in `version`, such as `v22.1.0`, against `minimum_version`.
pub fn require_version(
    program: &Path,
    toolchain_name: &str,
    version: &str,
    minimum_version: &[u32],
) -> Result<(), ToolchainError> {
    let components = version.trim_start_matches(|c: char| !c.is_ascii_digit()).split(|c: char| !c.is_ascii_digit());
    if components.map_while(|component| component.parse::<u32>().ok()).ge(minimum_version.iter().copied()) {
        return Ok(());
    }
    let minimum_version =
        format!("{toolchain_name} {}", minimum_version.iter().map(u32::to_string).collect::<Vec<_>>().join("."));
    Err(ToolchainError::UnsupportedVersion {
        program: program.to_owned(),
        minimum_version,
        version: version.to_owned(),
    })
}
