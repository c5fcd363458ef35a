//! Java, compiled on its own and called by reflection.

mod compile;
mod edits;
mod grammar;
mod layout;
mod libraries;
mod outline;
mod starter;
mod testing;
mod toolchain;
mod usage;

use std::path::Path;

use super::exclusion::build_without_broken_files;
use super::language::Language;
use super::launch::{LaunchSpec, LoadError, StartMode};
use super::probe::{Toolchain, ToolchainError};
use super::runtime::{ProcessReuse, RuntimeSpec};
use super::spec::LanguageSpec;
use super::task::Task;
use super::testing::TestAdapter;
use super::tools::BuildTools;
use crate::binding::Idioms;
use crate::model::{Notation, Signature, StepNotation, Symbol, Target};
use crate::sandbox::Command;

#[derive(Debug)]
pub struct Java;

/// The heap is the kata's limit and this much more for new objects, so garbage never counts against a solution.
const NURSERY_MIB: u64 = 32;

/// The iterators of `Set.of` and `Map.of`. Compiled during the start, they would keep a salt that the worker replaces.
const INTERPRETED_CLASSES: [&str; 3] = ["Set12", "SetN$", "MapN$"];
/// The packages whose private fields the worker sets.
const OPENED_PACKAGES: [&str; 4] = ["java.io", "java.lang", "java.util", "jdk.internal.misc"];

static SPEC: LanguageSpec = LanguageSpec {
    name: "java",
    aliases: &[],
    extensions: &["java"],
    nonstandard_extensions: &[],
    programs: &["javac"],
    environment_variable: "KATA_JAVAC",
    has_classes: true,
    can_combine_files: true,
    native_step_names: None,
    line_comment: "//",
    notation: Notation {
        set: ("Set.of(", ")"),
        empty_set: "Set.of()",
        key_separator: "=",
        steps: StepNotation {
            declaration_prefix: "var ",
            constructor: ("new ", ""),
            static_separator: ".",
            length: ("", ".size()"),
            string_conversion: ("", ".toString()"),
            equality: (".equals(", ")"),
        },
        ..Notation::JSON
    },
    grammar: &grammar::GRAMMAR,
    runtime: RuntimeSpec {
        has_error_classes: true,
        stub_classes: &["UnsupportedOperationException"],
        member_error_classes: &["NullPointerException", "ClassCastException"],
        defect_classes: &["LinkageError"],
        out_of_memory_markers: &["java.lang.OutOfMemoryError", "insufficient memory for the Java Runtime"],
        // The nursery, the worker's stack and the virtual machine.
        memory_overhead_mib: NURSERY_MIB + 64 + 128,
        process_reuse: Some(ProcessReuse::SameBuild),
        accepts_compiler_flags: true,
        ..RuntimeSpec::NATIVE
    },
};

static IDIOMS: Idioms = Idioms {
    length: &["size", "length"],
    get_item: &["get", "charAt", "getItem", "at"],
    set_item: &["set", "put", "setItem"],
    // The methods of the standard functional interfaces.
    call: &[
        "apply",
        "applyAsInt",
        "applyAsLong",
        "applyAsDouble",
        "test",
        "get",
        "getAsInt",
        "getAsLong",
        "getAsDouble",
        "getAsBoolean",
        "accept",
        "call",
        "run",
    ],
    ..Idioms::NONE
};

impl Language for Java {
    fn get_spec(&self) -> &'static LanguageSpec {
        &SPEC
    }

    fn inspect_toolchain(&self, program: &Path) -> Result<Toolchain, ToolchainError> {
        toolchain::inspect_toolchain(program)
    }

    fn prepare_launch(&self, task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
        build_without_broken_files(task, &|task| build_launch(task, tools))
    }

    fn get_idioms(&self) -> &'static Idioms {
        &IDIOMS
    }

    fn get_test_adapter(&self) -> Option<&'static dyn TestAdapter> {
        Some(&testing::JavaTests)
    }

    fn render_starter(&self, function: Option<&Signature>) -> String {
        starter::render_starter(function)
    }

    fn render_definitions(&self, target: &Target, symbols: &[Symbol]) -> String {
        starter::render_definitions(target, symbols)
    }
}

fn build_launch(task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
    let (worker_directory, build) = (compile::build_worker(tools)?, compile::build_solution(task, tools)?);
    let library_directory = compile::merge_task_libraries(task, tools)?;
    let command = Command::new(tools.get_toolchain().program.with_file_name("java"))
        .args(compile::JVM_OPTIONS)
        .args([format!("-Xmx{}m", task.memory_mib + NURSERY_MIB), format!("-Xms{}m", NURSERY_MIB + 1)])
        .args([format!("-Xmn{NURSERY_MIB}m")])
        .args(["-XX:-OmitStackTraceInFastThrow", if task.target.is_program() { "-da" } else { "-ea" }])
        .args(["-XX:CompileCommand=quiet"])
        .args(
            library_directory
                .iter()
                .map(|path| format!("-Dkata.libraries={}", path.join(libraries::JAR_NAME).display())),
        )
        .args(
            INTERPRETED_CLASSES
                .map(|class| format!("-XX:CompileCommand=exclude,java/util/ImmutableCollections${class}*.*")),
        )
        .args(OPENED_PACKAGES.map(|package| format!("--add-opens=java.base/{package}=ALL-UNNAMED")))
        .args([
            "-classpath".as_ref(),
            worker_directory.as_os_str(),
            "kata.worker.Worker".as_ref(),
            build.directory.as_os_str(),
        ])
        .args([&task.split_entry_point().0.path])
        .args(build.layout.classes.into_iter().flatten());
    Ok(LaunchSpec {
        notes: build.notes,
        command,
        readable_paths: [worker_directory, build.directory].into_iter().chain(library_directory).collect(),
        start_mode: StartMode::Worker,
    })
}
