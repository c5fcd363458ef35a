//! The result of [`super::Language::prepare`].

use std::path::PathBuf;

use crate::sandbox::Command;

/// How to start a solution.
#[derive(Debug, Clone)]
pub struct LaunchSpec {
    pub command: Command,
    /// The builds and support files that it reads.
    pub readable_paths: Vec<PathBuf>,
    pub start_mode: StartMode,
    /// Notes for the student on errors that the build ignored or corrected.
    pub notes: Vec<String>,
}

impl LaunchSpec {
    /// The address space to allow beyond the memory limit.
    pub fn get_reserved_mib(&self) -> u64 {
        if self.command.reserves_address_space { 1 << 28 } else { 0 }
    }
}

#[derive(Debug, Clone)]
pub enum StartMode {
    /// The command is a worker: it implements the protocol in docs/architecture.md.
    Worker,
    /// A worker, which this fork server can also fork from a running interpreter.
    ForkServer(Command),
    /// The command is the student's program itself. A case's `argv` is appended to it.
    Program,
}

/// Why a solution cannot be called at all.
#[derive(Debug, Clone, PartialEq)]
pub enum LoadError {
    /// It does not parse or compile.
    Compile(String),
    /// It lacks the function, and defines these names instead.
    SymbolNotFound(Vec<String>),
    ToolchainNotFound(String),
    /// It needs this package or header, which is not installed.
    PackageNotFound(String),
    /// A fault of the grader or the machine.
    Internal(String),
}

impl From<std::io::Error> for LoadError {
    fn from(error: std::io::Error) -> Self {
        Self::Internal(format!("the grader could not run this solution: {error}"))
    }
}
