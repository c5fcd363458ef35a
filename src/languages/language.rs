//! The interface that each language implements.

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use super::launch::{LaunchSpec, LoadError};
use super::probe::{Toolchain, ToolchainError};
use super::spec::LanguageSpec;
use super::task::Task;
use super::testing::TestAdapter;
use super::tools::BuildTools;
use crate::binding::Idioms;
use crate::model::{File, Signature, Symbol, Target, Value};
use crate::protocol::LoadMode;
use crate::source::{ExtractionError, PlainSource, SourceFile};

pub trait Language: Debug + Sync {
    fn get_spec(&self) -> &'static LanguageSpec;

    /// Probes one of [`LanguageSpec::programs`] for its version, and for its location behind any version manager.
    fn inspect_toolchain(&self, program: &Path) -> Result<Toolchain, ToolchainError>;

    /// Builds the solution if necessary, and returns the command that starts it.
    fn prepare_launch(&self, task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError>;

    /// Runs test files in the language's own frameworks.
    fn get_test_adapter(&self) -> Option<&'static dyn TestAdapter> {
        None
    }

    /// A file that loads, and fails every case. Without `function` it is a program.
    fn render_starter(&self, function: Option<&Signature>) -> String;

    /// Likewise for a `class` or `defines` kata, whose steps use `symbols`.
    fn render_definitions(&self, _target: &Target, _symbols: &[Symbol]) -> String {
        String::new()
    }

    /// Converts a file in a container format, such as a notebook. `None` means that `file` is plain source already.
    fn extract_source(&self, _file: &File) -> Option<PlainSource> {
        None
    }

    /// Whether the file names its own encoding, and so must not be converted to UTF-8.
    fn has_encoding_declaration(&self, _source: &[u8]) -> bool {
        false
    }

    /// Files to write over or beside a solution's own before it is loaded, as a module or one statement at a time.
    fn stage_files(
        &self,
        _main: &SourceFile,
        _sources: &[Arc<SourceFile>],
        _mode: LoadMode,
    ) -> Result<Vec<File>, ExtractionError> {
        Ok(Vec::new())
    }

    /// The members that implement `len`, `str`, `==`, indexing and calling, where the language has no operator for them.
    fn get_idioms(&self) -> &'static Idioms {
        &Idioms::NONE
    }

    /// The answer to a query that only this language's worker sends.
    fn answer_query(&self, _query: &[Value], _target: &Target, _symbols: &[Symbol]) -> Option<Vec<Value>> {
        None
    }

    /// A header may define a function, but it is never a program.
    fn is_header(&self, _path: &str) -> bool {
        false
    }

    fn get_name(&self) -> &'static str {
        self.get_spec().name
    }

    /// Extracts and decodes `file`, without parsing it.
    fn read_source(&self, file: &File) -> SourceFile {
        let Some(source) = self.extract_source(file) else {
            return SourceFile::new(file, self.get_spec().grammar, self.has_encoding_declaration(&file.bytes));
        };
        let mut source = SourceFile::from_plain_source(source, self.get_spec().grammar);
        source.submitted_path.clone_from(&file.path);
        source
    }
}
