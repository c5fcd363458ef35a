//! Rust, compiled together with a generated table of its members.

mod compile;
mod diagnostics;
mod entry;
mod generics;
mod grammar;
mod harness;
mod layout;
mod outline;
mod packages;
mod records;
mod starter;
mod supplied;
mod table;
mod testing;
mod toolchain;
mod types;
mod usage;

use std::path::Path;

use super::exclusion::build_without_broken_files;
use super::language::Language;
use super::launch::{LaunchSpec, LoadError, StartMode};
use super::probe::{Toolchain, ToolchainError};
use super::runtime::RuntimeSpec;
use super::spec::LanguageSpec;
use super::task::Task;
use super::testing::TestAdapter;
use super::tools::BuildTools;
use crate::binding::Idioms;
use crate::model::{Notation, Signature, StepNotation, Symbol, Target};
use crate::sandbox::Command;

#[derive(Debug)]
pub struct Rust;

static SPEC: LanguageSpec = LanguageSpec {
    name: "rust",
    aliases: &[],
    extensions: &["rs"],
    nonstandard_extensions: &[],
    programs: &["rustc"],
    environment_variable: "KATA_RUSTC",
    has_classes: true,
    can_combine_files: true,
    native_step_names: None,
    line_comment: "//",
    notation: Notation {
        null: "None",
        infinity: "inf",
        unicode_escape: ("\\u{", "}"),
        tuple: ("(", ")"),
        has_singleton_comma: true,
        void: "()",
        steps: StepNotation {
            declaration_prefix: "let mut ",
            constructor: ("", "::new"),
            static_separator: "::",
            length: ("", ".len()"),
            string_conversion: ("", ".to_string()"),
            ..StepNotation::PORTABLE
        },
        ..Notation::JSON
    },
    grammar: &grammar::GRAMMAR,
    runtime: RuntimeSpec {
        stub_macros: &["todo!", "unimplemented!"],
        uncaught_exit_code: Some(101),
        out_of_memory_markers: &["memory allocation of"],
        crash_reasons: &[("has overflowed its stack", "a stack overflow: unbounded recursion")],
        accepts_compiler_flags: true,
        ..RuntimeSpec::NATIVE
    },
};

static IDIOMS: Idioms = Idioms {
    length: &["len", "size", "length"],
    text: &["Display", "to_string"],
    equality: &["PartialEq"],
    get_item: &["Index", "get", "at"],
    set_item: &["IndexMut", "set", "put", "insert"],
    call: &["call"],
};

impl Language for Rust {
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
        Some(&testing::RustTests)
    }

    fn render_starter(&self, function: Option<&Signature>) -> String {
        starter::render_starter(function)
    }

    fn render_definitions(&self, target: &Target, symbols: &[Symbol]) -> String {
        starter::render_definitions(target, symbols)
    }
}

fn build_launch(task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
    let build_directory = compile::compile_solution(task, tools)?;
    Ok(LaunchSpec {
        notes: Vec::new(),
        command: Command::new(build_directory.join("solution")),
        readable_paths: vec![build_directory],
        start_mode: if task.target.is_program() { StartMode::Program } else { StartMode::Worker },
    })
}
