//! Building a C or C++ solution with AddressSanitizer.

use std::path::PathBuf;

use super::gcc::{Compiler, STACK_OPTION};
use crate::languages::launch::LoadError;
use crate::languages::task::Task;
use crate::languages::tools::BuildTools;

pub const SANITIZER_HEADER: (&str, &str) = ("sanitizer.hpp", include_str!("worker/sanitizer.hpp"));
pub const LEAKS_HEADER: (&str, &str) = ("leaks.hpp", include_str!("worker/leaks.hpp"));
const LEAKS_SOURCES: &[(&str, &str)] = &[("leaks.cpp", include_str!("worker/leaks.cpp")), LEAKS_HEADER];
const PROGRAM_SOURCES: &[(&str, &str)] =
    &[("program.cpp", include_str!("worker/program.cpp")), SANITIZER_HEADER, LEAKS_HEADER];

/// A position-independent executable can collide with the sanitizer's shadow memory. The optimizer would remove a
/// faulty call of the two built-in functions before the sanitizer sees it.
const OPTIONS: [&str; 5] = ["-fsanitize=address", "-g1", "-no-pie", "-fno-builtin-free", "-fno-builtin-strcpy"];
/// The optimizer would also remove an allocation that only leaks, and the frames that locate one.
const UNOPTIMIZED_OPTION: &str = "-O0";

/// What a build needs for its level of checking. It is empty for a build without the sanitizer.
#[derive(Debug, Default)]
pub struct Instrumentation {
    pub compile_options: Vec<&'static str>,
    pub link_options: Vec<String>,
    /// The earlier builds that `link_options` name.
    pub dependencies: Vec<PathBuf>,
}

impl Instrumentation {
    /// Functions and classes are sanitized where the compiler can, and programs only for a `memory_safe` case.
    pub fn plan(task: &Task, tools: BuildTools, dialect: &'static str) -> Result<Self, LoadError> {
        let (checks_memory, is_program) = (task.settings.checks_memory, task.target.is_program());
        let probe_compiler = Compiler { tools, dialect, options: &OPTIONS, dependencies: &[] };
        let run_probe =
            || probe_compiler.build_embedded_sources(&[("probe.c", "int main(void) { return 0; }")], "probe");
        if (is_program && !checks_memory) || run_probe().is_err() {
            return match checks_memory {
                true => Err(LoadError::Internal("the compiler has no AddressSanitizer".to_owned())),
                false => Ok(Self::default()),
            };
        }
        let mut instrumentation = Self { compile_options: OPTIONS.into(), ..Self::default() };
        if checks_memory {
            instrumentation.compile_options.push(UNOPTIMIZED_OPTION);
            instrumentation.add_object(tools, LEAKS_SOURCES, "-Wl,--wrap=_ZSt21__glibcxx_assert_failPKciS0_S0_")?;
        }
        if is_program {
            instrumentation.add_object(tools, PROGRAM_SOURCES, "-Wl,--wrap=main")?;
        }
        Ok(instrumentation)
    }

    pub fn is_sanitized(&self) -> bool {
        !self.compile_options.is_empty()
    }

    fn add_object(&mut self, tools: BuildTools, sources: &[(&str, &str)], wrap_option: &str) -> Result<(), LoadError> {
        let options = &["-std=gnu++17", "-O1", "-c", STACK_OPTION];
        let directory = Compiler { tools, dialect: "c++", options, dependencies: &[] }
            .build_embedded_sources(sources, "checks.o")?;
        self.link_options.extend([directory.join("checks.o").display().to_string(), wrap_option.to_owned()]);
        self.dependencies.push(directory);
        Ok(())
    }
}
