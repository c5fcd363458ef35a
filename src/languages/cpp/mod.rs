//! C++, compiled together with a table of its definitions.

mod class;
mod harness;
mod precompiled;
mod scope;
mod starter;
mod types;

use std::path::{Path, PathBuf};

use super::c::gcc::{self, Compiler};
use super::c::grammar::CPP_GRAMMAR;
use super::c::table::build_worker;
use super::c::toolchain;
use super::c::unit::TranslationUnit;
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
use crate::model::{Notation, Signature, StepNotation, Symbol, Target};

#[derive(Debug)]
pub struct Cpp;

static SPEC: LanguageSpec = LanguageSpec {
    name: "cpp",
    aliases: &["c++"],
    extensions: &["cpp", "cc", "cxx", "h", "hpp", "hh", "hxx"],
    nonstandard_extensions: &["c++", "cp"],
    programs: &["g++"],
    environment_variable: "KATA_CXX",
    has_classes: true,
    can_combine_files: true,
    native_step_names: None,
    line_comment: "//",
    notation: Notation {
        null: "nullopt",
        nan: "NAN",
        infinity: "INFINITY",
        steps: StepNotation {
            declaration_prefix: "auto ",
            static_separator: "::",
            length: ("", ".size()"),
            string_conversion: ("std::cout << ", ""),
            ..StepNotation::PORTABLE
        },
        ..gcc::NOTATION
    },
    grammar: &CPP_GRAMMAR,
    runtime: RuntimeSpec {
        has_error_classes: true,
        out_of_memory_markers: &["instance of 'std::bad_alloc'"],
        crash_reasons: &[
            ("size()' failed", "an index out of range"),
            ("empty()' failed", "access to an element of an empty container"),
        ],
        ..RuntimeSpec::NATIVE
    },
};

static IDIOMS: Idioms = Idioms {
    length: &["size", "length"],
    text: &["operator<<", "to_string", "str"],
    equality: &["operator==", "equals"],
    get_item: &["operator[]", "at", "get"],
    set_item: &["operator[]", "set"],
    call: &["operator()"],
};

/// The later standard's headers take twice as long to compile, so it is used only if the earlier one fails.
const STANDARDS: [&str; 2] = ["-std=gnu++17", "-std=gnu++2b"];
/// A bad index or a missing `return` aborts the program, instead of causing undefined behavior.
const OPTIONS: [&str; 4] = ["-O1", "-D_GLIBCXX_ASSERTIONS", "-fsanitize=return", "-fsanitize-undefined-trap-on-error"];

impl Language for Cpp {
    fn get_spec(&self) -> &'static LanguageSpec {
        &SPEC
    }

    fn inspect_toolchain(&self, program: &Path) -> Result<Toolchain, ToolchainError> {
        toolchain::inspect_toolchain(program, toolchain::Dialect::Cpp)
    }

    fn prepare_launch(&self, task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
        build_without_broken_files(task, &|task| build_launch(task, tools))
    }

    fn get_idioms(&self) -> &'static Idioms {
        &IDIOMS
    }

    fn get_test_adapter(&self) -> Option<&'static dyn TestAdapter> {
        Some(&super::c::testing::NativeTests("c++"))
    }

    fn render_starter(&self, function: Option<&Signature>) -> String {
        starter::render_starter(function)
    }

    fn render_definitions(&self, target: &Target, symbols: &[Symbol]) -> String {
        starter::render_definitions(target, symbols)
    }

    fn is_header(&self, path: &str) -> bool {
        gcc::is_header(path)
    }
}

fn compile_task(
    task: &Task,
    tools: BuildTools,
    epilogue: &str,
    options: &[&str],
    dependencies: &[PathBuf],
) -> Result<LaunchSpec, LoadError> {
    let compiler = Compiler { tools, dialect: "c++", options: &[&STANDARDS[..1], &OPTIONS].concat(), dependencies };
    let build_result = match precompiled::precompile_headers(task, tools, compiler.options) {
        Some(header) => {
            let files = [task.files, &[header.fallback]].concat();
            let options = [compiler.options, &header.options.each_ref().map(String::as_str), options].concat();
            let compiler =
                Compiler { options: &options, dependencies: &[dependencies, &[header.directory]].concat(), ..compiler };
            compiler.build_solution(&Task { files: &files, ..*task }, epilogue)
        }
        None => Compiler { options: &[compiler.options, options].concat(), ..compiler }.build_solution(task, epilogue),
    };
    match build_result {
        Err(LoadError::Compile(log)) if log.contains("error: ") => {
            let options = &[&STANDARDS[1..], &OPTIONS, options].concat();
            match (Compiler { options, ..compiler }).build_solution(task, epilogue) {
                // Before GCC 11 the option is rejected.
                Err(LoadError::Internal(message)) if message.contains(STANDARDS[1]) => Err(LoadError::Compile(log)),
                result => result,
            }
        }
        build_result => build_result,
    }
}

fn build_launch(task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
    if task.target.is_program() {
        return compile_task(task, tools, "", &[], &[]).map_err(gcc::summarize_errors);
    }
    task.parse_main()?;
    // Every job waits for these two builds, so they run in parallel. Their results are cached for the calls below.
    std::thread::scope(|scope| {
        let _ = std::thread::Builder::new().spawn_scoped(scope, || build_worker(tools));
        precompiled::precompile_headers(task, tools, &[&STANDARDS[..1], &OPTIONS].concat());
    });
    let unit = TranslationUnit::new(task);
    harness::build_table(task, &unit, tools.function_names).build_solution(
        task,
        &unit,
        tools,
        |task, epilogue, options, dependencies| {
            // A function kata's method is called even if it is private, and an object's private fields are compared.
            compile_task(task, tools, epilogue, &[options, &["-fno-access-control"]].concat(), dependencies)
        },
    )
}
