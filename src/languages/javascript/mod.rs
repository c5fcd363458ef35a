//! JavaScript on Node, as a script, a CommonJS module or an ES module.

mod grammar;
mod outline;
mod parser;
mod rewrite;
pub mod starter;
pub(super) mod testing;
mod toolchain;
mod usage;

use std::path::Path;
use std::sync::{Arc, LazyLock};

pub use self::outline::INTERFACES_PREFIX;
pub use self::parser::{describe_unsupported_syntax, find_proposed_syntax, visit_program};
pub use self::usage::PRIVATE_NAMES_PREFIX;
use super::language::Language;
use super::launch::{LaunchSpec, LoadError, StartMode};
use super::probe::{Toolchain, ToolchainError};
use super::runtime::{ProcessReuse, RuntimeSpec};
use super::spec::LanguageSpec;
use super::task::Task;
use super::testing::TestAdapter;
use super::tools::BuildTools;
use crate::binding::Idioms;
use crate::model::{File, Notation, Signature, StepNotation, Symbol, Target};
use crate::protocol::LoadMode;
use crate::sandbox::Command;
use crate::source::{ExtractionError, SourceFile};

#[derive(Debug)]
pub struct JavaScript;

pub const SPEC: LanguageSpec = LanguageSpec {
    name: "javascript",
    aliases: &["node", "nodejs"],
    extensions: &["js", "mjs", "cjs"],
    nonstandard_extensions: &[],
    programs: &["node", "nodejs"],
    environment_variable: "KATA_NODE",
    has_classes: true,
    can_combine_files: true,
    native_step_names: Some(
        "Array BigInt Boolean Date JSON Map Math Number Object Promise RegExp Set String Symbol console isFinite \
         isNaN parseFloat parseInt require structuredClone undefined",
    ),
    line_comment: "//",
    notation: Notation {
        void: "undefined",
        big_integer_suffix: "n",
        set: ("new Set([", "])"),
        empty_set: "new Set()",
        fraction: (("[", "]"), ", "),
        steps: StepNotation {
            declaration_prefix: "let ",
            constructor: ("new ", ""),
            length: ("", ".length"),
            string_conversion: ("String(", ")"),
            ..StepNotation::PORTABLE
        },
        ..Notation::JSON
    },
    grammar: &grammar::GRAMMAR,
    runtime: RuntimeSpec {
        has_error_classes: true,
        defect_classes: &["ReferenceError"],
        defect_messages: &[
            ("TypeError", "is not a function"),
            ("TypeError", "without 'new'"),
            ("TypeError", "is not a constructor"),
        ],
        member_error_classes: &["TypeError"],
        out_of_memory_markers: &["<--- Last few GCs", "FATAL ERROR", "Fatal JavaScript"],
        memory_overhead_mib: 128,
        process_reuse: Some(ProcessReuse::AnyFile),
        ..RuntimeSpec::NATIVE
    },
};

static IDIOMS: Idioms = Idioms {
    length: &["length", "size"],
    equality: &["equals"],
    get_item: &["get", "at", "getItem"],
    set_item: &["set", "put", "setItem"],
    ..Idioms::NONE
};

const WORKER_SOURCES: &[(&str, &str)] = &[
    ("worker.cjs", include_str!("worker.cjs")),
    ("wire.cjs", include_str!("wire.cjs")),
    ("loading.cjs", include_str!("loading.cjs")),
    ("scope.cjs", include_str!("scope.cjs")),
    ("members.cjs", include_str!("members.cjs")),
    ("sharing.cjs", include_str!("sharing.cjs")),
    ("errors.cjs", include_str!("errors.cjs")),
    ("packages.cjs", include_str!("packages.cjs")),
    ("steps.cjs", include_str!("steps.cjs")),
];

/// The worker as one file, since each further file would add a millisecond or two to every start.
static WORKER_BUNDLE: LazyLock<String> = LazyLock::new(|| {
    let modules =
        WORKER_SOURCES.iter().map(|(name, text)| format!("  \"./{name}\": (require, module) => {{\n{text}}},\n"));
    include_str!("bundle.cjs").replace("/* modules */", &modules.collect::<String>())
});

impl Language for JavaScript {
    fn get_spec(&self) -> &'static LanguageSpec {
        &SPEC
    }

    fn inspect_toolchain(&self, program: &Path) -> Result<Toolchain, ToolchainError> {
        toolchain::inspect_toolchain(program)
    }

    fn prepare_launch(&self, task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
        let (toolchain, support_directory) =
            (tools.get_toolchain(), tools.write_support_files(&[(WORKER_SOURCES[0].0, &WORKER_BUNDLE)])?);
        let command = Command::new(&toolchain.program)
            .args(["--no-warnings", &format!("--max-old-space-size={}", task.memory_mib)])
            .args([support_directory.join(WORKER_SOURCES[0].0)])
            .args(task.settings.has_implicit_imports.then_some("--implicit-imports"))
            .env("NODE_PATH", std::env::join_paths(&toolchain.installation.search_paths).unwrap_or_default());
        Ok(LaunchSpec {
            notes: Vec::new(),
            command,
            start_mode: StartMode::Worker,
            readable_paths: vec![support_directory],
        })
    }

    fn stage_files(
        &self,
        main: &SourceFile,
        sources: &[Arc<SourceFile>],
        mode: LoadMode,
    ) -> Result<Vec<File>, ExtractionError> {
        rewrite::rewrite_files(main, sources, mode)
    }

    fn get_idioms(&self) -> &'static Idioms {
        &IDIOMS
    }

    fn get_test_adapter(&self) -> Option<&'static dyn TestAdapter> {
        Some(&testing::NodeTests)
    }

    fn render_starter(&self, function: Option<&Signature>) -> String {
        starter::render_starter(function, false)
    }

    fn render_definitions(&self, target: &Target, symbols: &[Symbol]) -> String {
        starter::render_definitions(target, symbols, false)
    }
}
