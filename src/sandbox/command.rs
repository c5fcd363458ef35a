//! A program to start, with its arguments and environment.

use std::ffi::OsString;
use std::path::PathBuf;

/// Nothing of the grader's environment is inherited.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Command {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub env: Vec<(&'static str, OsString)>,
    /// Whether it maps terabytes that it never accesses, as AddressSanitizer does. `RLIMIT_DATA` would count them.
    pub reserves_address_space: bool,
    /// Whether its runtime tries to start processes by itself, so that such a refusal says nothing about a failure.
    pub starts_processes: bool,
    /// Whether its runtime cannot start without reading its own `/proc/self/maps`, as that of .NET cannot.
    pub reads_memory_map: bool,
}

impl Command {
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), ..Self::default() }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.env.push((name, value.into()));
        self
    }
}
