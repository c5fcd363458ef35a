//! C, and what it shares with C++: the compiler driver, the syntax queries and the worker.

mod class;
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
pub(super) mod sanitizer;
pub(super) mod settings;
mod signature;
mod starter;
pub(super) mod table;
pub(super) mod testing;
pub(super) mod toolchain;
pub(super) mod unit;
mod usage;

use std::path::{Path, PathBuf};

use self::gcc::Compiler;
use self::sanitizer::Instrumentation;
use self::settings::build_with_settings;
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
use crate::binding::Idioms;
use crate::model::{File, Signature, Symbol, Target, Value};

#[derive(Debug)]
pub struct C;

static SPEC: LanguageSpec = LanguageSpec {
    name: "c",
    aliases: &[],
    extensions: &["c"],
    nonstandard_extensions: &[],
    programs: &["gcc"],
    environment_variable: "KATA_CC",
    has_classes: true,
    can_combine_files: true,
    native_step_names: None,
    line_comment: "//",
    notation: gcc::NOTATION,
    grammar: &grammar::C_GRAMMAR,
    runtime: RuntimeSpec {
        crash_reasons: &[("memory error: ", "a memory error")],
        has_manual_memory: true,
        // The sanitizer's runtime and its quarantine.
        memory_overhead_mib: 32,
        accepts_compiler_flags: true,
        ..RuntimeSpec::NATIVE
    },
};

const OPTIONS: [&str; 2] = ["-std=gnu17", "-O1"];
/// For a file that does not compile as C17. Before version 13, GCC lacks the new keywords.
const C23_OPTIONS: [&str; 3] = ["-std=gnu2x", "-includestdbool.h", "-Dnullptr=((void *)0)"];
static IDIOMS: Idioms = Idioms {
    length: &["size", "length"],
    text: &["to_string"],
    equality: &["equals"],
    get_item: &["get", "at"],
    set_item: &["set"],
    call: &[],
};
/// The worker and the memory checks are C++.
const WORKER_OPTIONS: [&str; 2] = ["-fexceptions", "-lstdc++"];
/// The worker reports a failed `assert` as an exception.
const ASSERTION_OPTION: &str = "-Wl,--wrap=__assert_fail";

impl Language for C {
    fn get_spec(&self) -> &'static LanguageSpec {
        &SPEC
    }

    fn inspect_toolchain(&self, program: &Path) -> Result<Toolchain, ToolchainError> {
        toolchain::inspect_toolchain(program, toolchain::Dialect::C)
    }

    fn prepare_launch(&self, task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
        build_without_broken_files(task, &|task| build_with_settings(task, |task| build_launch(task, tools)))
    }

    fn get_idioms(&self) -> &'static Idioms {
        &IDIOMS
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
    let instrumentation = Instrumentation::plan(task, tools, "c")?;
    let compile_task = |task: &Task, epilogue: &str, options: &[&str], dependencies: &[PathBuf]| {
        let link_options: Vec<_> = instrumentation.link_options.iter().map(String::as_str).collect();
        let worker_options =
            if task.target.is_program() && link_options.is_empty() { &[][..] } else { &WORKER_OPTIONS };
        let options = [&OPTIONS, &instrumentation.compile_options[..], options, &link_options, worker_options].concat();
        let dependencies = [dependencies, &instrumentation.dependencies].concat();
        compile_leniently(
            task,
            Compiler { tools, dialect: "c", options: &options, dependencies: &dependencies },
            epilogue,
        )
    };
    let mut launch = if task.target.is_program() {
        compile_task(task, "", &[], &[]).map_err(gcc::summarize_errors)?
    } else {
        task.parse_main()?;
        let unit = TranslationUnit::new(task);
        harness::build_table(task, &unit).build_solution(
            task,
            &unit,
            tools,
            |task, epilogue, options, dependencies| {
                compile_task(task, epilogue, &[options, &[ASSERTION_OPTION]].concat(), dependencies)
            },
        )?
    };
    launch.command.reserves_address_space = instrumentation.is_sanitized();
    Ok(launch)
}

/// Compiles as C17, or else as the other common compilers would.
fn compile_leniently(task: &Task, compiler: Compiler, epilogue: &str) -> Result<LaunchSpec, LoadError> {
    let build_result = compiler.build_solution(task, epilogue);
    let Err(LoadError::Compile(_)) = build_result else { return build_result };
    let fold_file = |file: &File| match task.find_source(&file.path).and_then(leniency::fold_array_sizes) {
        Some(text) => File { path: file.path.clone(), bytes: text.as_bytes().into() },
        None => file.clone(),
    };
    let files: Vec<_> = task.files.iter().map(fold_file).collect();
    let c23_options = if leniency::uses_c23(task.list_related_sources()) { &C23_OPTIONS[..] } else { &[] };
    // An unchanged job is answered from the cache.
    Compiler { options: &[compiler.options, c23_options].concat(), ..compiler }
        .build_solution(&Task { files: &files, ..*task }, epilogue)
}
