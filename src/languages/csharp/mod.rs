//! C#, compiled on its own and called by reflection.

mod compile;
mod grammar;
mod layout;
mod starter;
mod toolchain;
mod usage;

use std::path::Path;

use super::exclusion::build_without_broken_files;
use super::generics::find_scalar_type;
use super::language::Language;
use super::launch::{LaunchSpec, LoadError, StartMode};
use super::probe::{Toolchain, ToolchainError};
use super::runtime::RuntimeSpec;
use super::spec::LanguageSpec;
use super::task::Task;
use super::tools::BuildTools;
use crate::binding::Idioms;
use crate::model::{Notation, Signature, StepNotation, Symbol, Target, Type};

#[derive(Debug)]
pub struct CSharp;

/// The heap is the kata's limit and this much more for new objects, so garbage never counts against a solution.
const NURSERY_MIB: u64 = 32;

static SPEC: LanguageSpec = LanguageSpec {
    name: "csharp",
    aliases: &["c#"],
    extensions: &["cs"],
    nonstandard_extensions: &[],
    programs: &["dotnet"],
    environment_variable: "KATA_DOTNET",
    has_classes: true,
    can_combine_files: true,
    native_step_names: None,
    line_comment: "//",
    notation: Notation {
        tuple: ("(", ")"),
        steps: StepNotation {
            declaration_prefix: "var ",
            constructor: ("new ", ""),
            length: ("", ".Count"),
            string_conversion: ("", ".ToString()"),
            equality: (".Equals(", ")"),
            ..StepNotation::PORTABLE
        },
        ..Notation::JSON
    },
    grammar: &grammar::GRAMMAR,
    runtime: RuntimeSpec {
        has_error_classes: true,
        stub_classes: &["NotImplementedException"],
        member_error_classes: &["NullReferenceException", "InvalidCastException"],
        defect_classes: &["TypeInitializationException"],
        out_of_memory_markers: &["Out of memory."],
        crash_reasons: &[
            ("Stack overflow.", "a stack overflow: unbounded recursion"),
            ("Unhandled exception.", "an unhandled exception in a thread"),
        ],
        // The nursery, the worker's stack and the runtime.
        memory_overhead_mib: NURSERY_MIB + 16 + 96,
        ..RuntimeSpec::NATIVE
    },
};

static IDIOMS: Idioms = Idioms {
    length: &["count", "length", "size"],
    equality: &["equals"],
    get_item: &["get_item", "get_chars", "get", "at"],
    set_item: &["set_item", "set", "put"],
    call: &["invoke"],
    ..Idioms::NONE
};

impl Language for CSharp {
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

    fn render_starter(&self, function: Option<&Signature>) -> String {
        starter::render_starter(function)
    }

    fn render_definitions(&self, target: &Target, symbols: &[Symbol]) -> String {
        starter::render_definitions(target, symbols)
    }
}

fn build_launch(task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
    let (compiler, sources) = (compile::Compiler::new(tools)?, layout::select_sources(task));
    let (worker_directory, build_directory) = (compiler.build_worker()?, compiler.build_solution(task, &sources)?);
    let scalar_type = match find_scalar_type(task) {
        Some(Type::Str) => "System.String",
        Some(Type::Float) => "System.Double",
        _ => "System.Int64",
    };
    let command = (compiler.build_run_command(&worker_directory.join(compile::WORKER_ASSEMBLY)))
        .args([build_directory.join(compile::SOLUTION_ASSEMBLY)])
        .args([scalar_type].into_iter().chain(sources.iter().map(|source| source.path.as_str())))
        .env("DOTNET_GCHeapHardLimit", format!("{:x}", (task.memory_mib + NURSERY_MIB) << 20))
        .env("DOTNET_GCgen0size", format!("{:x}", NURSERY_MIB << 19));
    let readable_paths = vec![compiler.support_directory, worker_directory, build_directory];
    Ok(LaunchSpec { notes: Vec::new(), command, readable_paths, start_mode: StartMode::Worker })
}
