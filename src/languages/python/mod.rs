//! Python 3, forked from a preloaded interpreter.

mod grammar;
mod notebook;
mod outline;
mod repair;
mod starter;
mod testing;
mod toolchain;
mod usage;

use std::path::Path;

use super::language::Language;
use super::launch::{LaunchSpec, LoadError, StartMode};
use super::pattern::Pattern;
use super::probe::{Toolchain, ToolchainError};
use super::runtime::{ProcessReuse, RuntimeSpec};
use super::spec::LanguageSpec;
use super::task::Task;
use super::testing::TestAdapter;
use super::tools::BuildTools;
use crate::model::{File, Notation, Signature, Symbol, Target};
use crate::sandbox::Command;
use crate::source::PlainSource;

#[derive(Debug)]
pub struct Python;

static SPEC: LanguageSpec = LanguageSpec {
    name: "python",
    aliases: &["python3"],
    extensions: &["py", "ipynb"],
    nonstandard_extensions: &["pyw", "py3"],
    programs: &["python3", "python"],
    environment_variable: "KATA_PYTHON",
    has_classes: true,
    can_combine_files: true,
    native_step_names: Some(
        "abs all any bool bytes callable chr dict dir divmod enumerate filter float frozenset getattr hasattr hash id int \
         isinstance issubclass iter list map max min next open ord pow print range repr reversed round set sorted sum tuple type vars zip",
    ),
    line_comment: "#",
    notation: Notation {
        null: "None",
        void: "None",
        fraction: (("Fraction(", ")"), ", "),
        true_literal: "True",
        false_literal: "False",
        nan: "nan",
        infinity: "inf",
        quote: '\'',
        tuple: ("(", ")"),
        has_singleton_comma: true,
        empty_set: "set()",
        has_strict_containers: true,
        ..Notation::JSON
    },
    grammar: &grammar::GRAMMAR,
    runtime: RuntimeSpec {
        has_error_classes: true,
        stub_classes: &["NotImplementedError"],
        defect_classes: &["NameError", "AttributeError", "ImportError", "SyntaxError"],
        defect_messages: &[
            ("TypeError", "positional argument"),
            ("TypeError", "keyword argument"),
            ("TypeError", "is not callable"),
        ],
        member_error_classes: &["AttributeError"],
        out_of_memory_markers: &["\nMemoryError"],
        memory_overhead_mib: 16,
        process_reuse: Some(ProcessReuse::AnyFile),
        ..RuntimeSpec::NATIVE
    },
};

const WORKER_SOURCES: &[(&str, &str)] = &[
    ("kata_worker.py", include_str!("kata_worker.py")),
    ("kata_fork_server.py", include_str!("kata_fork_server.py")),
    ("kata_loading.py", include_str!("kata_loading.py")),
    ("kata_source.py", include_str!("kata_source.py")),
    ("kata_notebooks.py", include_str!("kata_notebooks.py")),
    ("kata_members.py", include_str!("kata_members.py")),
    ("kata_seeding.py", include_str!("kata_seeding.py")),
    ("kata_sharing.py", include_str!("kata_sharing.py")),
    ("kata_implicit_imports.py", include_str!("kata_implicit_imports.py")),
    ("kata_errors.py", include_str!("kata_errors.py")),
    ("kata_imports.py", include_str!("kata_imports.py")),
    ("kata_libraries.py", include_str!("kata_libraries.py")),
    ("kata_statements.py", include_str!("kata_statements.py")),
    ("kata_stubs.py", include_str!("kata_stubs.py")),
    ("kata_nodes.py", include_str!("kata_nodes.py")),
    ("kata_packages.py", include_str!("kata_packages.py")),
    ("kata_results.py", include_str!("kata_results.py")),
    ("kata_steps.py", include_str!("kata_steps.py")),
    ("kata_wire.py", include_str!("kata_wire.py")),
];

/// What a fork server imports before it forks. Each module makes every fork slower, so there are two kinds of server.
const MINIMAL_MODULES: &str = "itertools math kata_results";
const COMMON_MODULES: &str = "collections copy csv functools heapq operator random re string typing";

impl Language for Python {
    fn get_spec(&self) -> &'static LanguageSpec {
        &SPEC
    }

    fn inspect_toolchain(&self, program: &Path) -> Result<Toolchain, ToolchainError> {
        toolchain::inspect_toolchain(program)
    }

    fn prepare_launch(&self, task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
        let (toolchain, support_directory) = (tools.get_toolchain(), tools.write_support_files(WORKER_SOURCES)?);
        // `site` is slow, and would run a `sitecustomize.py`. The worker gets the search path as arguments.
        let build_command = |role: &str, preloaded_modules: &str| {
            Command::new(&toolchain.program)
                .args(["-S", "-s", "-B", "-X", "utf8"])
                .args([
                    support_directory.join(WORKER_SOURCES[0].0).as_os_str(),
                    role.as_ref(),
                    preloaded_modules.as_ref(),
                ])
                .args(&toolchain.installation.search_paths)
                .env("PYTHONHASHSEED", "0")
                // Relative, because each forked child has its own working directory.
                .env("HOME", ".")
                .env("TMPDIR", ".")
                // Numeric libraries otherwise start a thread, and reserve memory, for every core.
                .env("OMP_NUM_THREADS", "1")
                .env("OPENBLAS_NUM_THREADS", "1")
                .env("MPLBACKEND", "agg")
        };
        let mentions_common_module = || {
            task.main.contains_identifier("import")
                && COMMON_MODULES.split(' ').any(|name| task.main.contains_identifier(name))
        };
        let preloaded_modules = match is_notebook(&task.main.path) {
            true => format!("{MINIMAL_MODULES} {COMMON_MODULES} kata_notebooks"),
            false if mentions_common_module() => format!("{MINIMAL_MODULES} {COMMON_MODULES}"),
            false => MINIMAL_MODULES.to_owned(),
        };
        let required_module = if task.settings.has_implicit_imports { "kata_implicit_imports" } else { "" };
        let server_command = build_command("serve", &format!("{preloaded_modules} {required_module}"));
        Ok(LaunchSpec {
            notes: Vec::new(),
            command: build_command("work", required_module),
            start_mode: StartMode::ForkServer(server_command),
            readable_paths: vec![support_directory],
        })
    }

    fn get_test_adapter(&self) -> Option<&'static dyn TestAdapter> {
        Some(&testing::PythonTests)
    }

    fn render_starter(&self, function: Option<&Signature>) -> String {
        starter::render_starter(function)
    }

    fn render_definitions(&self, target: &Target, symbols: &[Symbol]) -> String {
        starter::render_definitions(target, symbols)
    }

    fn extract_source(&self, file: &File) -> Option<PlainSource> {
        is_notebook(&file.path).then(|| notebook::extract_code(file))
    }

    fn has_encoding_declaration(&self, source: &[u8]) -> bool {
        static ENCODING_PATTERN: Pattern = Pattern::new(r"\A(?:[^\n]*\n)?[ \t]*#[^\n]*coding[:=][ \t]*[^uU \t]");
        ENCODING_PATTERN.get_regex().is_match(source)
    }
}

fn is_notebook(path: &str) -> bool {
    path.to_lowercase().ends_with(".ipynb")
}
