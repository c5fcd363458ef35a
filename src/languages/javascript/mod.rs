//! JavaScript on Node, as a script, a CommonJS module or an ES module.

mod grammar;
mod outline;
mod parser;
mod rewrite;
pub mod starter;
mod toolchain;
mod usage;

use std::path::Path;
use std::sync::Arc;

pub use self::parser::visit_program;
pub use self::usage::PRIVATE_NAMES_PREFIX;
use super::language::Language;
use super::launch::{LaunchSpec, LoadError, StartMode};
use super::pattern::Pattern;
use super::probe::{Toolchain, ToolchainError};
use super::runtime::RuntimeSpec;
use super::spec::LanguageSpec;
use super::task::{StateScope, Task};
use super::tools::BuildTools;
use crate::model::{File, Notation, Signature, StepNotation, Symbol, Target};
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
        ..RuntimeSpec::NATIVE
    },
};

const WORKER_SOURCES: &[(&str, &str)] = &[
    ("worker.cjs", include_str!("worker.cjs")),
    ("wire.cjs", include_str!("wire.cjs")),
    ("loading.cjs", include_str!("loading.cjs")),
    ("errors.cjs", include_str!("errors.cjs")),
    ("packages.cjs", include_str!("packages.cjs")),
    ("steps.cjs", include_str!("steps.cjs")),
];

impl Language for JavaScript {
    fn get_spec(&self) -> &'static LanguageSpec {
        &SPEC
    }

    fn inspect_toolchain(&self, program: &Path) -> Result<Toolchain, ToolchainError> {
        toolchain::inspect_toolchain(program)
    }

    fn prepare_launch(&self, task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
        let (toolchain, support_directory) = (tools.get_toolchain(), tools.write_support_files(WORKER_SOURCES)?);
        let command = Command::new(&toolchain.program)
            .args(["--no-warnings", &format!("--max-old-space-size={}", task.memory_mib)])
            .args([support_directory.join(WORKER_SOURCES[0].0)])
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
        is_per_statement: bool,
    ) -> Result<Vec<File>, ExtractionError> {
        rewrite::rewrite_files(main, sources, is_per_statement)
    }

    fn get_state_scope(&self, main: &SourceFile, _files: &[File]) -> StateScope {
        // Matches code that accesses state outside the module, mutates a built-in, or can run after a step ends.
        static SIDE_EFFECT_PATTERN: Pattern = Pattern::new(concat!(
            r"\brequire\b[^.]|\bimport\b|\.constructor\b|\b(?:prototype|__proto__|[gs]etPrototypeOf|globalThis|global|process|eval|Function)\b",
            r"|\b(?:Reflect|definePropert\w+|setTimeout|setInterval|setImmediate|queueMicrotask|Promise|async|await)\b",
            r"|\b(?:Array|BigInt|Boolean|Date|Error|JSON|Map|Math|Number|Object|RegExp|Set|String|Symbol|console|parseInt|parseFloat)",
            r"(?:\.\w+|\[[^\]]*\])?\s*=[^=>]|[(=,]\s*(?:Array|JSON|Math|Object|console)\s*[,;\n]|\b(?:List|Tree)Node\b",
        ));
        StateScope {
            is_self_contained: !SIDE_EFFECT_PATTERN.get_regex().is_match(&main.bytes),
            can_load_other_files: true,
            ..StateScope::default()
        }
    }

    fn render_starter(&self, function: Option<&Signature>) -> String {
        starter::render_starter(function, false)
    }

    fn render_definitions(&self, target: &Target, symbols: &[Symbol]) -> String {
        starter::render_definitions(target, symbols, false)
    }
}
