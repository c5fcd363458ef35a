//! An operation that the sandbox denied.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::text::{escape_line, truncate_chars};

/// A path in it was chosen by the solution, and so can reveal the input of a hidden case.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(any(not(target_os = "linux"), feature = "posix-backend"), expect(dead_code, reason = "nothing is denied"))]
pub enum Refusal {
    StartProcess,
    Socket,
    OtherProcess,
    Read(PathBuf),
    Write(PathBuf),
    SystemCall(&'static str),
    /// One mapping that is larger than the process's data limit.
    Allocation,
}

impl fmt::Display for Refusal {
    /// A noun phrase, as in "the sandbox refused {refusal}".
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_path = |path: &Path| escape_line(&truncate_chars(&path.to_string_lossy(), 200)).into_owned();
        match self {
            Self::StartProcess => f.write_str("starting a process"),
            Self::Socket => f.write_str("using a socket"),
            Self::OtherProcess => f.write_str("signalling or inspecting another process"),
            Self::Read(path) => write!(f, "reading {}", format_path(path)),
            Self::Write(path) => write!(f, "writing to {}", format_path(path)),
            Self::Allocation => f.write_str("an allocation"),
            Self::SystemCall(name) => write!(f, "the system call `{name}`"),
        }
    }
}
