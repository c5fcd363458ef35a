//! C, and what it shares with C++: the compiler driver, the syntax queries and the worker.

mod conditionals;
pub(super) mod gcc;
pub(super) mod grammar;
mod harness;
mod headers;
mod includes;
mod leniency;
pub(super) mod outline;
mod results;
mod roles;
mod signature;
mod starter;
pub(super) mod table;
pub(super) mod testing;
pub(super) mod toolchain;
pub(super) mod unit;
mod usage;

use std::path::Path;

use self::gcc::Compiler;
use self::unit::TranslationUnit;
use super::exclusion::build_without_broken_files;
use super::language::Language;
use super::launch::{LaunchSpec, LoadError};
use super::probe::{Toolchain, ToolchainError};
use super::runtime::RuntimeSpec;
use super::spec::LanguageSpec;
use super::task::Task;
use super::testing::TestAdapter;
use super::tools::BuildTools;
use crate::model::{Signature, Symbol, Target, Value};

#[derive(Debug)]
pub struct C;

static SPEC: LanguageSpec = LanguageSpec {
    name: "c",
    aliases: &[],
    extensions: &["c"],
    nonstandard_extensions: &[],
    programs: &["gcc"],
    environment_variable: "KATA_CC",
    has_classes: false,
    can_combine_files: false,
    native_step_names: None,
    line_comment: "//",
    notation: gcc::NOTATION,
    grammar: &grammar::C_GRAMMAR,
    runtime: RuntimeSpec {
        crash_reasons: &[("memory error: ", "a memory error")],
        // The sanitizer's runtime and its quarantine.
        memory_overhead_mib: 32,
        ..RuntimeSpec::NATIVE
    },
};

const OPTIONS: [&str; 2] = ["-std=gnu17", "-O1"];
/// A position-independent executable can collide with the sanitizer's shadow memory.
const SANITIZER_OPTIONS: [&str; 4] = ["-fsanitize=address", "-g1", "-fno-builtin", "-no-pie"];
/// The worker is C++, and reports a failed `assert` as an exception.
const WORKER_OPTIONS: [&str; 3] = ["-fexceptions", "-Wl,--wrap=__assert_fail", "-lstdc++"];

impl Language for C {
    fn get_spec(&self) -> &'static LanguageSpec {
        &SPEC
    }

    fn inspect_toolchain(&self, program: &Path) -> Result<Toolchain, ToolchainError> {
        toolchain::inspect_toolchain(program, toolchain::Dialect::C)
    }

    fn prepare_launch(&self, task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
        build_without_broken_files(task, &|task| build_launch(task, tools))
    }

    fn answer_query(&self, query: &[Value], target: &Target, symbols: &[Symbol]) -> Option<Vec<Value>> {
        roles::answer_roles_query(query, target, symbols)
    }

    fn get_test_adapter(&self) -> Option<&'static dyn TestAdapter> {
        Some(&testing::NativeTests("c"))
    }

    fn render_starter(&self, function: Option<&Signature>) -> String {
        starter::render_starter(function)
    }

    fn render_definitions(&self, _: &Target, symbols: &[Symbol]) -> String {
        starter::render_definitions(symbols)
    }
}

fn build_launch(task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
    let compiler = Compiler { tools, dialect: "c", options: &OPTIONS, dependencies: &[] };
    if task.target.is_program() {
        return compiler.build_solution(task, "").map_err(gcc::summarize_errors);
    }
    task.parse_main()?;
    let probe_compiler = Compiler { options: &SANITIZER_OPTIONS, ..compiler };
    let has_sanitizer =
        probe_compiler.build_embedded_sources(&[("probe.c", "int main(void) { return 0; }")], "probe").is_ok();
    let sanitizer_options = if has_sanitizer { &SANITIZER_OPTIONS[..] } else { &[] };
    let unit = TranslationUnit::new(task);
    let mut launch = harness::build_table(task, &unit).build_solution(
        task,
        &unit,
        tools,
        |task, epilogue, options, dependencies| {
            let options = [&OPTIONS, sanitizer_options, options, &WORKER_OPTIONS].concat();
            Compiler { options: &options, dependencies, ..compiler }.build_solution(task, epilogue)
        },
    )?;
    launch.command.reserves_address_space = has_sanitizer;
    Ok(launch)
}
