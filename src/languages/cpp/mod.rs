//! C++, compiled together with a table of its definitions.

mod class;
mod harness;
mod precompiled;
mod scope;
mod starter;
mod templates;
mod types;

use std::path::Path;

use super::c::gcc::{self, Compiler};
use super::c::grammar::CPP_GRAMMAR;
use super::c::sanitizer::Instrumentation;
use super::c::settings::build_with_settings;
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
        has_manual_memory: true,
        // The sanitizer's runtime and its quarantine.
        memory_overhead_mib: 32,
        crash_reasons: &[
            ("memory error: ", "a memory error"),
            ("size()' failed", "an index out of range"),
            ("empty()' failed", "access to an element of an empty container"),
        ],
        accepts_compiler_flags: true,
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
        build_without_broken_files(task, &|task| build_with_settings(task, |task| build_launch(task, tools)))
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

fn build_launch(task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
    let instrumentation = Instrumentation::plan(task, tools, "c++")?;
    let compile_options = [&OPTIONS, &instrumentation.compile_options[..]].concat();
    let link_options: Vec<_> = instrumentation.link_options.iter().map(String::as_str).collect();
    let compiler =
        Compiler { tools, dialect: "c++", options: &compile_options, dependencies: &instrumentation.dependencies };
    let mut launch = if task.target.is_program() {
        compile_task(task, compiler, "", &link_options).map_err(gcc::summarize_errors)?
    } else {
        task.parse_main()?;
        // Every job waits for these two builds, so they run in parallel. Their results are cached for the calls below.
        std::thread::scope(|scope| {
            let _ = std::thread::Builder::new().spawn_scoped(scope, || build_worker(tools));
            precompiled::precompile_headers(task, tools, &[&STANDARDS[..1], &compile_options].concat());
        });
        let unit = TranslationUnit::new(task);
        let table = harness::build_table(task, &unit, tools.function_names);
        table.build_solution(task, &unit, tools, |task, epilogue, options, dependencies| {
            let compiler = Compiler { dependencies: &[dependencies, compiler.dependencies].concat(), ..compiler };
            // A function kata's method is called even if it is private, and an object's private fields are compared.
            compile_task(task, compiler, epilogue, &[options, &link_options, &["-fno-access-control"]].concat())
        })?
    };
    launch.command.reserves_address_space = instrumentation.is_sanitized();
    Ok(launch)
}

/// The options of `compiler` also apply to a precompiled header, and `further_options` do not.
fn compile_task(
    task: &Task,
    compiler: Compiler,
    epilogue: &str,
    further_options: &[&str],
) -> Result<LaunchSpec, LoadError> {
    let build_result = {
        let options = [&STANDARDS[..1], compiler.options].concat();
        let header = precompiled::precompile_headers(task, compiler.tools, &options);
        let header_options = header.iter().flat_map(|header| &header.options).map(String::as_str);
        let options: Vec<_> =
            options.into_iter().chain(header_options).chain(further_options.iter().copied()).collect();
        let dependencies: Vec<_> =
            compiler.dependencies.iter().chain(header.iter().map(|header| &header.directory)).cloned().collect();
        let files: Vec<_> = task.files.iter().chain(header.iter().map(|header| &header.fallback)).cloned().collect();
        Compiler { options: &options, dependencies: &dependencies, ..compiler }
            .build_solution(&Task { files: &files, ..*task }, epilogue)
    };
    match build_result {
        Err(LoadError::Compile(log)) if log.contains("error: ") => {
            let options = &[&STANDARDS[1..], compiler.options, further_options].concat();
            match (Compiler { options, ..compiler }).build_solution(task, epilogue) {
                // Before GCC 11 the option is rejected.
                Err(LoadError::Internal(message)) if message.contains(STANDARDS[1]) => Err(LoadError::Compile(log)),
                result => result,
            }
        }
        build_result => build_result,
    }
}
