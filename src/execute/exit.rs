//! Classifying the result of the running step from a process's exit status.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use crate::languages::LanguageSpec;
use crate::model::{CallResult, Exception, TerminationReason};
use crate::sandbox::{IS_PEAK_MEMORY_SAMPLED, MAX_SCRATCH_MIB};

/// The status and resource usage of a process that has exited.
#[derive(Debug, Clone, Copy)]
pub struct ProcessExit<'a> {
    pub status: ExitStatus,
    pub peak_memory_mib: u64,
    pub memory_limit_mib: u64,
    /// It can only make the description of a signal more exact, and never changes the verdict.
    pub stderr: &'a str,
}

impl ProcessExit<'_> {
    /// A runtime aborts when its heap is full, which is a little before the process's limit.
    fn is_heap_exhausted(&self, spec: &LanguageSpec) -> bool {
        let has_marker = || spec.runtime.out_of_memory_markers.iter().any(|marker| self.stderr.contains(marker));
        self.peak_memory_mib >= self.memory_limit_mib * 3 / 4 + spec.runtime.memory_overhead_mib / 4
            || (IS_PEAK_MEMORY_SAMPLED && has_marker())
    }

    /// For a process that should have replied instead.
    pub fn classify_early_exit(self, spec: &LanguageSpec) -> TerminationReason {
        let Some(signal) = self.status.signal() else {
            return TerminationReason::ExitedEarly { code: self.status.code().unwrap_or_default() };
        };
        let known_cause = spec
            .runtime
            .crash_reasons
            .iter()
            .find(|(pattern, _)| self.stderr.contains(pattern))
            .map(|(_, cause)| *cause);
        let cause = match signal {
            libc::SIGXFSZ => return TerminationReason::DiskLimit { mib: MAX_SCRATCH_MIB },
            libc::SIGABRT | libc::SIGTRAP if self.is_heap_exhausted(spec) => {
                return TerminationReason::MemoryLimit { mib: self.memory_limit_mib };
            }
            _ if let Some(cause) = known_cause => cause,
            libc::SIGSEGV | libc::SIGBUS => "a segmentation fault: unbounded recursion, or an invalid index or pointer",
            libc::SIGABRT => "an abort (SIGABRT)",
            libc::SIGFPE => "an arithmetic fault, such as division by zero",
            libc::SIGILL | libc::SIGTRAP => "an illegal instruction; is a `return` missing?",
            _ => return TerminationReason::Signal(format!("signal {signal}")),
        };
        TerminationReason::Signal(cause.to_owned())
    }

    /// For a program. `exception` is the uncaught one that its worker reported.
    pub fn classify_program_exit(self, spec: &LanguageSpec, exception: Option<Box<Exception>>) -> CallResult {
        let build_exception = |message: String| Box::new(Exception { message, ..Exception::default() });
        match self.classify_early_exit(spec) {
            TerminationReason::ExitedEarly { code } => {
                let has_panicked = spec.runtime.uncaught_exit_code == Some(code);
                let exception = exception
                    .or_else(|| has_panicked.then(|| build_exception("exited with an uncaught error".to_owned())));
                CallResult::Exited { code, exception: exception.filter(|_| code != 0) }
            }
            // A failed assertion or an uncaught exception, in a language that reports those by aborting.
            TerminationReason::Signal(cause)
                if self.status.signal() == Some(libc::SIGABRT) && spec.runtime.uncaught_exit_code.is_none() =>
            {
                CallResult::Raised(exception.unwrap_or_else(|| build_exception(format!("was terminated by {cause}"))))
            }
            reason => CallResult::Terminated(reason),
        }
    }
}
