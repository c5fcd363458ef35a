//! How a language's runtime reports failures.

use crate::model::{Exception, Intent};

#[derive(Debug)]
pub struct RuntimeSpec {
    /// If false, any error satisfies a case's `raises`, and its worker names no classes.
    pub has_error_classes: bool,
    /// The classes that a stub raises. They never satisfy a case's `raises` unless it names them.
    pub stub_classes: &'static [&'static str],
    /// The classes that mean a defect in the code when the runtime raises them, such as an undefined name.
    pub defect_classes: &'static [&'static str],
    /// A class and a part of the runtime's own message, for defects that share their class with intended errors.
    pub defect_messages: &'static [(&'static str, &'static str)],
    /// The classes of `defect_classes` that using a value of the wrong type raises.
    pub member_error_classes: &'static [&'static str],
    /// Macros that mark unimplemented code, in a language whose errors have no classes.
    pub stub_macros: &'static [&'static str],
    /// The exit status of a program after an uncaught error, where no worker reports the error.
    pub uncaught_exit_code: Option<i32>,
    /// The start of the report that the runtime prints as it runs out of memory.
    pub out_of_memory_markers: &'static [&'static str],
    /// Messages that the runtime prints before it aborts, each with its cause.
    pub crash_reasons: &'static [(&'static str, &'static str)],
    /// Whether its builds apply a kata's `compiler_flags`.
    pub accepts_compiler_flags: bool,
    /// Whether a solution frees its own memory, and so can fail a `memory_safe` case.
    pub has_manual_memory: bool,
    /// The runtime's own memory usage, which does not count against the solution's limit.
    pub memory_overhead_mib: u64,
    /// `None` if its worker takes only one setup.
    pub process_reuse: Option<ProcessReuse>,
}

/// What a worker can load afresh in a running process. It exits instead if the process is no longer like a new one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ProcessReuse {
    /// Any module in the directory. The worker reports each target that can reach a library.
    AnyFile,
    /// Its own build, as a module or a program. Any code can use a library.
    SameBuild,
}

impl RuntimeSpec {
    /// A compiled language without exceptions. Other languages state how they differ from it.
    pub const NATIVE: Self = Self {
        has_error_classes: false,
        stub_classes: &[],
        defect_classes: &[],
        defect_messages: &[],
        member_error_classes: &[],
        stub_macros: &[],
        uncaught_exit_code: None,
        out_of_memory_markers: &[],
        crash_reasons: &[],
        accepts_compiler_flags: false,
        has_manual_memory: false,
        memory_overhead_mib: 8,
        process_reuse: None,
    };

    pub fn classify_exception(&self, exception: &Exception) -> Intent {
        let is_defect_message =
            |(class, text): &(&str, &str)| has_class(exception, &[class]) && exception.message.contains(text);
        if !exception.is_explicit && self.defect_messages.iter().any(is_defect_message) {
            Intent::Unintended
        } else if has_class(exception, self.stub_classes)
            || exception.exit_status.is_some()
            || (!exception.is_explicit && has_class(exception, self.defect_classes))
        {
            Intent::UnintendedClass
        } else {
            Intent::Intended
        }
    }

    /// Whether the exception may come from using a member that a value lacks.
    pub fn is_member_error(&self, exception: &Exception) -> bool {
        has_class(exception, self.member_error_classes)
    }
}

fn has_class(exception: &Exception, classes: &[&str]) -> bool {
    exception.classes.iter().any(|class| classes.contains(&class.as_str()))
}
