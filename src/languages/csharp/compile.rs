//! Compiling the worker and a student's files, without MSBuild or a project file.

use std::path::{Path, PathBuf};

use super::layout;
use super::toolchain::Sdk;
use crate::languages::build::{CompileJob, OUTPUT_DIRECTORY, embed_sources};
use crate::languages::compile_server::ServerSpec;
use crate::languages::launch::LoadError;
use crate::languages::pattern::Pattern;
use crate::languages::task::Task;
use crate::languages::tools::BuildTools;
use crate::model::File;
use crate::sandbox::Command;
use crate::source::SourceFile;

pub const WORKER_ASSEMBLY: &str = "kata-worker.dll";
pub const SOLUTION_ASSEMBLY: &str = "solution.dll";
const SERVER_ASSEMBLY: &str = "kata-server.dll";
const RUNTIME_CONFIG_FILE: &str = "kata.runtimeconfig.json";

/// Fast startup, few threads, no diagnostics socket, and the same behavior on every machine.
const RUNTIME_SETTINGS: [(&str, &str); 7] = [
    ("DOTNET_EnableDiagnostics", "0"),
    ("DOTNET_EnableWriteXorExecute", "0"),
    ("DOTNET_TieredPGO", "0"),
    ("DOTNET_gcServer", "0"),
    ("DOTNET_gcConcurrent", "0"),
    ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
    ("DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY", "0"),
];
const CSC_OPTIONS: [&str; 8] = [
    "-nologo",
    "-nostdlib",
    "-utf8output",
    "-warn:0",
    "-optimize",
    "-unsafe",
    "-debug:embedded",
    "-define:DEBUG;TRACE;NET",
];
/// The start of namespaces that are neither the base library's nor, usually, the student's.
const VENDOR_PREFIXES: [&str; 10] = [
    "CsvHelper",
    "FluentAssertions",
    "MathNet",
    "Microsoft.",
    "NUnit",
    "Newtonsoft",
    "Spectre",
    "System.Windows",
    "UnityEngine",
    "Xunit",
];
const MAX_REPORTED_ERRORS: usize = 5;

const SERVER_SOURCES: &[(&str, &str)] = &[("CompileServer.cs", include_str!("CompileServer.cs"))];
const WORKER_SOURCES: &[(&str, &str)] = &[
    ("Arguments.cs", include_str!("worker/Arguments.cs")),
    ("Binding.cs", include_str!("worker/Binding.cs")),
    ("Channel.cs", include_str!("worker/Channel.cs")),
    ("Members.cs", include_str!("worker/Members.cs")),
    ("Nodes.cs", include_str!("worker/Nodes.cs")),
    ("Reply.cs", include_str!("worker/Reply.cs")),
    ("Steps.cs", include_str!("worker/Steps.cs")),
    ("Worker.cs", include_str!("worker/Worker.cs")),
];

#[derive(Debug)]
pub struct Compiler<'a> {
    tools: BuildTools<'a>,
    sdk: Sdk<'a>,
    pub support_directory: PathBuf,
    /// The options, and a reference to each assembly of the base library.
    common_arguments: Vec<String>,
    server: Option<ServerSpec>,
}

impl<'a> Compiler<'a> {
    pub fn new(tools: BuildTools<'a>) -> Result<Self, LoadError> {
        let sdk = Sdk::from_toolchain(tools.get_toolchain());
        let framework = sdk.reference_directory.file_name().unwrap_or_default().to_string_lossy();
        let framework =
            serde_json::json!({"name": "Microsoft.NETCore.App", "version": format!("{}.0", &framework[3..])});
        let runtime_config = serde_json::json!({"runtimeOptions": {"framework": framework}}).to_string();
        let support_directory = tools.write_support_files(&[(RUNTIME_CONFIG_FILE, &runtime_config)])?;
        let paths = sdk.reference_directory.read_dir()?.flatten().map(|entry| entry.path());
        let mut common_arguments: Vec<_> =
            paths.filter(|path| path.extension() == Some("dll".as_ref())).map(format_reference).collect();
        common_arguments.sort();
        common_arguments.extend(CSC_OPTIONS.map(str::to_owned));
        let mut compiler = Self { tools, sdk, support_directory, common_arguments, server: None };

        let references = ["Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"]
            .map(|name| format_reference(sdk.compiler_directory.join(name)));
        let directory = compiler.build_own_assembly(SERVER_ASSEMBLY, SERVER_SOURCES, &references)?;
        let command = compiler.build_run_command(&directory.join(SERVER_ASSEMBLY)).args([sdk.compiler_directory]);
        let readable_paths = vec![directory, compiler.support_directory.clone()];
        compiler.server = Some(ServerSpec { command, readable_paths });
        Ok(compiler)
    }

    fn build_dotnet_command(&self) -> Command {
        let command = Command { reads_memory_map: true, ..Command::new(&self.tools.get_toolchain().program) };
        RUNTIME_SETTINGS.into_iter().fold(command.args(["exec"]), |command, (name, value)| command.env(name, value))
    }

    /// It needs to read [`Self::support_directory`].
    pub fn build_run_command(&self, assembly: &Path) -> Command {
        let runtime_config = self.support_directory.join(RUNTIME_CONFIG_FILE);
        self.build_dotnet_command().args([Path::new("--runtimeconfig"), &runtime_config, assembly])
    }

    fn run_csc(&self, assembly: &str, files: &[File], options: &[String]) -> Result<PathBuf, LoadError> {
        let paths: Vec<_> = files.iter().map(|file| format!("\"./{}\"", file.path)).collect();
        let output_option = format!("-out:{OUTPUT_DIRECTORY}/{assembly}");
        let arguments = self.common_arguments.iter().chain(options).chain([&output_option]).chain(&paths);
        let arguments: Vec<_> = arguments.map(String::as_str).collect();
        let command = (self.build_dotnet_command().args([self.sdk.compiler_directory.join("csc.dll")]))
            .args(["-noconfig"].iter().chain(&arguments));
        let job = CompileJob { files, command, dependencies: &[], is_source_error: |log| log.contains("error CS") };
        self.tools.run_compile_job_with_server(&job, self.server.as_ref().map(|server| (server, &arguments[..])))
    }

    fn build_own_assembly(
        &self,
        name: &str,
        sources: &[(&str, &str)],
        options: &[String],
    ) -> Result<PathBuf, LoadError> {
        let files = [embed_sources(sources), vec![layout::render_prelude(&[], "")]].concat();
        self.run_csc(name, &files, options).map_err(|error| match error {
            LoadError::Compile(log) => LoadError::Internal(format!("{name} does not compile: {log}")),
            error => error,
        })
    }

    pub fn build_worker(&self) -> Result<PathBuf, LoadError> {
        self.build_own_assembly(WORKER_ASSEMBLY, WORKER_SOURCES, &[])
    }

    pub fn build_solution(&self, task: &Task, sources: &[&SourceFile]) -> Result<PathBuf, LoadError> {
        let is_executable = task.target.is_program() || sources.iter().any(|source| layout::has_statements(source));
        let target_option = format!("-target:{}", if is_executable { "exe" } else { "library" });
        let result = self.run_csc(SOLUTION_ASSEMBLY, &layout::render_files(task, sources), &[target_option]);
        let Err(LoadError::Compile(log)) = result else { return result };
        let log = format_errors(&log);
        Err(find_missing_package(&log, sources).map_or(LoadError::Compile(log), LoadError::PackageNotFound))
    }
}

fn format_reference(path: PathBuf) -> String {
    format!("-reference:\"{}\"", path.display())
}

/// The first errors, with their positions as other compilers write them.
fn format_errors(log: &str) -> String {
    static POSITION_PATTERN: Pattern = Pattern::new(r"^(?:\./)?(.+?)\((\d+),(\d+)\): error");
    let log = POSITION_PATTERN.get_regex().replace_all(log.as_bytes(), b"$1:$2:$3: error");
    String::from_utf8_lossy(&log).lines().take(MAX_REPORTED_ERRORS).collect::<Vec<_>>().join("\n")
}

/// A vendor's namespace in a `using` directive that has an error.
fn find_missing_package(log: &str, sources: &[&SourceFile]) -> Option<String> {
    sources.iter().find_map(|source| {
        let tree = source.parse().ok()?;
        let imports = source.get_outline().imports.iter();
        let failed_imports = imports
            .filter(|import| log.contains(&format!("{}:{}:", source.path, tree.get_node(import.node_index).line())));
        let mut names = failed_imports.map(|import| import.path.join("."));
        names.find(|name| VENDOR_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
    })
}
