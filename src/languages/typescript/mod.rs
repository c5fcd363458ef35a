//! TypeScript, transformed for the JavaScript worker. Its types are not checked.

mod transform;
mod unsupported;

use std::path::Path;
use std::sync::Arc;

use super::javascript::{self, JavaScript, starter};
use super::language::Language;
use super::launch::{LaunchSpec, LoadError};
use super::probe::{Toolchain, ToolchainError};
use super::spec::LanguageSpec;
use super::task::Task;
use super::testing::TestAdapter;
use super::tools::BuildTools;
use crate::binding::Idioms;
use crate::model::{File, Signature, Symbol, Target};
use crate::protocol::LoadMode;
use crate::source::{ExtractionError, PlainSource, SourceFile};

#[derive(Debug)]
pub struct TypeScript;

static SPEC: LanguageSpec = LanguageSpec {
    name: "typescript",
    aliases: &[],
    extensions: &["ts", "mts", "cts"],
    native_step_names: None,
    ..javascript::SPEC
};

impl Language for TypeScript {
    fn get_spec(&self) -> &'static LanguageSpec {
        &SPEC
    }

    fn inspect_toolchain(&self, program: &Path) -> Result<Toolchain, ToolchainError> {
        JavaScript.inspect_toolchain(program)
    }

    fn prepare_launch(&self, task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
        JavaScript.prepare_launch(task, tools)
    }

    fn extract_source(&self, file: &File) -> Option<PlainSource> {
        Some(transform::convert_to_javascript(file))
    }

    fn is_header(&self, path: &str) -> bool {
        path.ends_with(".d.ts")
    }

    fn stage_files(
        &self,
        main: &SourceFile,
        sources: &[Arc<SourceFile>],
        mode: LoadMode,
    ) -> Result<Vec<File>, ExtractionError> {
        JavaScript.stage_files(main, sources, mode)
    }

    fn get_idioms(&self) -> &'static Idioms {
        JavaScript.get_idioms()
    }

    fn get_test_adapter(&self) -> Option<&'static dyn TestAdapter> {
        Some(&javascript::testing::NodeTests)
    }

    fn render_starter(&self, function: Option<&Signature>) -> String {
        starter::render_starter(function, true)
    }

    fn render_definitions(&self, target: &Target, symbols: &[Symbol]) -> String {
        starter::render_definitions(target, symbols, true)
    }
}
