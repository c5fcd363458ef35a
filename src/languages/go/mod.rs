//! Go, compiled together with a generated table of its definitions, and called by reflection.

mod compile;
mod grammar;
mod layout;
mod starter;
mod table;
mod usage;

use std::path::{Path, PathBuf};

use super::exclusion::build_without_broken_files;
use super::language::Language;
use super::launch::{LaunchSpec, LoadError, StartMode};
use super::probe::{Toolchain, ToolchainError, require_version, run_probe};
use super::runtime::RuntimeSpec;
use super::spec::LanguageSpec;
use super::task::Task;
use super::tools::BuildTools;
use crate::binding::Idioms;
use crate::model::{Container, Notation, Signature, StepNotation, Symbol, SymbolType, Target, Type, Value};
use crate::sandbox::{Command, Installation};
use crate::text::normalize_name;

#[derive(Debug)]
pub struct Go;

static SPEC: LanguageSpec = LanguageSpec {
    name: "go",
    aliases: &["golang"],
    extensions: &["go"],
    nonstandard_extensions: &[],
    programs: &["go"],
    environment_variable: "KATA_GO",
    has_classes: true,
    can_combine_files: true,
    native_step_names: None,
    line_comment: "//",
    notation: Notation {
        null: "nil",
        void: "nothing",
        infinity: "Inf",
        tuple: ("(", ")"),
        steps: StepNotation {
            declaration_prefix: "var ",
            constructor: ("New", ""),
            length: ("", ".Len()"),
            string_conversion: ("", ".String()"),
            equality: (".Equal(", ")"),
            ..StepNotation::PORTABLE
        },
        ..Notation::JSON
    },
    grammar: &grammar::GRAMMAR,
    runtime: RuntimeSpec {
        stub_macros: &["panic(\"not implemented", "panic(\"unimplemented", "panic(\"Please implement", "panic(\"TODO"],
        out_of_memory_markers: &["runtime: out of memory", "fatal error: out of memory"],
        crash_reasons: &[
            ("goroutine stack exceeds", "a stack overflow: unbounded recursion"),
            ("all goroutines are asleep", "a deadlock: every goroutine is blocked"),
            ("fatal error: concurrent map", "concurrent access to a map"),
            ("panic: ", "a panic in a goroutine or an initializer"),
        ],
        memory_overhead_mib: 32,
        ..RuntimeSpec::NATIVE
    },
};

static IDIOMS: Idioms = Idioms {
    length: &["len", "size", "length"],
    text: &["string", "error", "to_string"],
    equality: &["equal", "equals"],
    get_item: &["get", "at"],
    set_item: &["set", "put"],
    call: &["call"],
};

impl Language for Go {
    fn get_spec(&self) -> &'static LanguageSpec {
        &SPEC
    }

    /// The toolchain's program is the compiler, since only the standard library is built by the `go` command.
    fn inspect_toolchain(&self, program: &Path) -> Result<Toolchain, ToolchainError> {
        let settings = run_probe(program, &["env", "GOROOT", "GOTOOLDIR", "GOVERSION"])?.stdout;
        let [root, tool_directory, version] = settings.lines().collect::<Vec<_>>()[..] else {
            return Err(ToolchainError::from_missing_output(program, "GOROOT, GOTOOLDIR and GOVERSION"));
        };
        require_version(program, "Go", version, &[1, 23])?;
        // Distributions keep some of these elsewhere, behind symlinks.
        let paths = ["", "bin", "src", "pkg/include"].map(|name| Path::new(root).join(name));
        let readable_paths = paths.into_iter().chain([tool_directory, compile::SHELL].map(PathBuf::from)).collect();
        Ok(Toolchain {
            program: Path::new(tool_directory).join("compile"),
            version: version.replacen("go", "Go ", 1),
            installation: Installation { readable_paths, ..Installation::default() },
            self_test: None,
        })
    }

    fn prepare_launch(&self, task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
        build_without_broken_files(task, &|task| build_launch(task, tools))
    }

    fn get_idioms(&self) -> &'static Idioms {
        &IDIOMS
    }

    fn answer_query(&self, query: &[Value], target: &Target, symbols: &[Symbol]) -> Option<Vec<Value>> {
        let [query_name, name] = query else { return None };
        let name = normalize_name(name.as_str().filter(|_| query_name.as_str() == Some("result_hint"))?);
        let function = target.as_function().filter(|function| normalize_name(&function.name) == name);
        let symbol_types = symbols.iter().filter_map(|symbol| match &symbol.return_type {
            SymbolType::Value(ty) if normalize_name(&symbol.name) == name => Some(ty),
            _ => None,
        });
        let ty = function.map(|function| &function.return_type).into_iter().chain(symbol_types).next();
        Some(vec![ty.map_or(Value::Null, build_hint), Value::Bool(matches!(ty, Some(Type::Optional(_))))])
    }

    fn render_starter(&self, function: Option<&Signature>) -> String {
        starter::render_starter(function)
    }

    fn render_definitions(&self, target: &Target, symbols: &[Symbol]) -> String {
        starter::render_definitions(target, symbols)
    }
}

/// A literal of the type `ty`, from which the worker learns whether a rune is text and whether a map is a set.
fn build_hint(ty: &Type) -> Value {
    match ty {
        Type::Str => "".into(),
        Type::Bool => Value::Bool(true),
        Type::Sequence(Container::Set, item) => Value::Seq(Container::Set, vec![build_hint(item)]),
        Type::Sequence(_, item) => Value::list([build_hint(item)]),
        Type::Tuple(items) => Value::list(items.iter().map(build_hint)),
        Type::Dict(key, value) => Value::Map(vec![(build_hint(key), build_hint(value))]),
        Type::Optional(inner_type) => build_hint(inner_type),
        Type::Any | Type::Int | Type::Float | Type::Fraction => Value::Null,
    }
}

fn build_launch(task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
    let build_directory = compile::build_solution(task, tools)?;
    // With `crash`, a fatal error aborts. Its usual exit status, 2, is also one that programs choose.
    let command = Command::new(build_directory.join(compile::EXECUTABLE_NAME))
        .env("GOTRACEBACK", "crash")
        .env("GOMEMLIMIT", format!("{}MiB", task.memory_mib))
        .env("GOMAXPROCS", "2")
        .env("GODEBUG", "randautoseed=0,randseednop=0");
    Ok(LaunchSpec { notes: Vec::new(), command, readable_paths: vec![build_directory], start_mode: StartMode::Worker })
}
