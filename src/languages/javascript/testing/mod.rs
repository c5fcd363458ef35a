//! `node:test`, in JavaScript and TypeScript.

use std::path::Path;

use crate::languages::build::embed_sources;
use crate::languages::launch::{LaunchSpec, LoadError, StartMode};
use crate::languages::pattern::Pattern;
use crate::languages::probe::require_version;
use crate::languages::testing::{TestAdapter, TestLaunch, TestTask, write_shared_files};
use crate::languages::tools::BuildTools;
use crate::model::File;
use crate::sandbox::Command;

pub struct NodeTests;

const ADAPTER_SOURCES: &[(&str, &str)] =
    &[("run.cjs", include_str!("run.cjs")), ("reporter.cjs", include_str!("reporter.cjs"))];
/// Each TypeScript extension, and that of its compiled form.
const EXTENSIONS: [(&str, &str); 3] = [(".ts", ".js"), (".mts", ".mjs"), (".cts", ".cjs")];

impl TestAdapter for NodeTests {
    fn prepare_tests(&self, task: &TestTask, tools: BuildTools) -> Result<TestLaunch, LoadError> {
        let toolchain = tools.get_toolchain();
        // The adapter needs a test's full name, and modules that are detected by their syntax.
        require_version(&toolchain.program, "Node", &toolchain.version, &[20, 19])
            .map_err(|error| LoadError::ToolchainNotFound(format!("for test files, {error}")))?;
        let directory = write_shared_files(tools.sandbox.workspace(), &embed_sources(ADAPTER_SOURCES))?;
        let support_files: Vec<_> = task
            .support_files
            .iter()
            .map(|file| match crate::languages::find_by_path(&file.path) {
                Some(language) => language.read_source(file).to_file(),
                None => file.clone(),
            })
            .collect();
        let mut files = Vec::<File>::new();
        let (compiled_files, other_files): (Vec<_>, Vec<_>) = TestTask { support_files: &support_files, ..*task }
            .list_files()
            .into_iter()
            .partition(|file| get_compiled_path(&file.path).is_some());
        for file in compiled_files.iter().map(|file| rename_imports(file, &compiled_files)).chain(other_files) {
            files.extend((!files.iter().any(|other_file| other_file.conflicts_with(&file.path))).then_some(file));
        }
        let test_path = &task.test_file.path;
        let command = Command::new(&toolchain.program)
            .args(["--no-warnings".to_owned(), format!("--max-old-space-size={}", task.memory_mib)])
            .args([
                "--test-reporter".into(),
                directory.join(ADAPTER_SOURCES[1].0),
                directory.join(ADAPTER_SOURCES[0].0),
            ])
            .args([get_compiled_path(test_path).unwrap_or_else(|| test_path.clone())])
            .env("NODE_PATH", std::env::join_paths(&toolchain.installation.search_paths).unwrap_or_default());
        Ok(TestLaunch::new(
            LaunchSpec { command, readable_paths: vec![directory], start_mode: StartMode::Worker, notes: Vec::new() },
            files,
        ))
    }

    /// Its `type` would decide how the test file is loaded.
    fn is_configuration(&self, file_name: &str) -> bool {
        file_name == "package.json"
    }
}

fn get_compiled_path(path: &str) -> Option<String> {
    EXTENSIONS.iter().find_map(|(extension, compiled_extension)| {
        Some(format!("{}{compiled_extension}", path.strip_suffix(extension)?))
    })
}

/// Node resolves neither `./stack` nor `./stack.ts` to `./stack.js`.
fn rename_imports(file: &File, compiled_files: &[File]) -> File {
    static SPECIFIER_PATTERN: Pattern = Pattern::new(r#"(\b(?:from|import|require)\s*\(?\s*")(\.\.?/[^"]*)""#);
    let bytes = SPECIFIER_PATTERN.get_regex().replace_all(&file.bytes, |groups: &regex::bytes::Captures| {
        let specifier = String::from_utf8_lossy(&groups[2]);
        let has_file = |path: &String| {
            compiled_files.iter().any(|file| Path::new(&file.path).ends_with(path.trim_start_matches(['.', '/'])))
        };
        let source_path =
            ["", ".ts", "/index.ts"].map(|suffix| format!("{specifier}{suffix}")).into_iter().find(has_file);
        let path = source_path.and_then(|path| get_compiled_path(&path));
        [&groups[1], path.as_deref().unwrap_or(&specifier).as_bytes(), b"\""].concat()
    });
    File { path: get_compiled_path(&file.path).unwrap_or_default(), bytes: bytes.as_ref().into() }
}
