//! Compiling a solution as a library, and a test file against it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::libtest::COMPILE_ERROR_MARKER;
use crate::languages::build::{CompileJob, OUTPUT_DIRECTORY};
use crate::languages::launch::LoadError;
use crate::languages::pattern::Pattern;
use crate::languages::rust::layout::list_attributes;
use crate::languages::testing::TestTask;
use crate::languages::testing::exclusion::{CompileError, TestCompiler, find_offset, list_enclosing_nodes};
use crate::languages::tools::BuildTools;
use crate::model::File;
use crate::sandbox::Command;
use crate::source::{Node, SourceFile};

pub const EXECUTABLE_NAME: &str = "kata_tests";
pub const MANIFEST_NAME: &str = "Cargo.toml";
const DEFAULT_EDITION: &str = "2021";
const BUILT_IN_CRATES: [&str; 7] = ["std", "core", "alloc", "test", "self", "super", "crate"];
const MAX_REPORTED_ERRORS: usize = 3;

pub struct RustTestCompiler<'a> {
    task: &'a TestTask<'a>,
    tools: BuildTools<'a>,
    /// The crate's name and the directory of its build, unless the test file includes the solution's source.
    library: Option<(String, PathBuf)>,
}

/// The last value of `key`, so that the name under `[lib]` replaces the package's.
fn find_setting(manifest: Option<&File>, key: &str) -> Option<String> {
    let text = String::from_utf8_lossy(&manifest?.bytes);
    let tables =
        text.split("\n[").filter(|table| ["[package]", "package]", "lib]"].iter().any(|name| table.starts_with(name)));
    let values =
        tables.flat_map(str::lines).filter_map(|line| line.split_once('=').filter(|(name, _)| name.trim() == key));
    Some(values.last()?.1.split(['"', '\'']).nth(1)?.replace('-', "_"))
}

fn find_own_manifest<'a>(task: &TestTask<'a>) -> Option<&'a File> {
    task.solution_files.iter().find(|file| file.path == MANIFEST_NAME)
}

fn create_command(task: &TestTask, tools: BuildTools, edition: &str) -> Command {
    let options = ["--cap-lints=allow", "--color=never", "-Cembed-bitcode=no", "--out-dir", OUTPUT_DIRECTORY];
    Command::new(&tools.get_toolchain().program).args(["--edition", edition]).args(options).args(task.compiler_flags)
}

impl<'a> RustTestCompiler<'a> {
    pub fn build_library(task: &'a TestTask<'a>, tools: BuildTools<'a>) -> Result<Self, LoadError> {
        let root_path =
            task.solution_paths.iter().find(|path| Path::new(path).ends_with("lib.rs")).or(task.solution_paths.first());
        let root_path = root_path.map_or("", String::as_str);
        let outline = task.test_file.get_outline();
        let mut imported_names =
            outline.imports.iter().filter(|import| !import.is_relative).filter_map(|import| import.path.first());
        let name = find_setting(task.manifest, "name")
            .or_else(|| {
                imported_names
                    .find(|name| !BUILT_IN_CRATES.contains(&name.as_str()) && !outline.namespaces.contains(*name))
                    .cloned()
            })
            .unwrap_or_else(|| {
                Path::new(root_path).file_stem().unwrap_or_default().to_string_lossy().replace('-', "_")
            });
        let includes_source =
            task.test_file.text().contains(&format!("mod {name};")) || task.test_file.text().contains("include!");
        if includes_source || !task.test_file.contains_identifier(&name) {
            return Ok(Self { task, tools, library: None });
        }
        let files = [task.support_files, task.solution_files].concat();
        if !files.iter().any(|file| file.path == root_path) {
            return Err(LoadError::Compile(format!("{root_path} is missing")));
        }
        let compile_edition = |edition: &str| {
            let command = create_command(task, tools, edition).args([
                "--crate-type=rlib",
                "--crate-name",
                &name,
                &format!("./{root_path}"),
            ]);
            let is_source_error = |log: &str| log.contains("--> ") || log.contains("error[E");
            tools.run_compile_job(&CompileJob { files: &files, command, dependencies: &[], is_source_error })
        };
        let is_known = |edition: &String| ["2015", "2018", "2021", "2024"].contains(&edition.as_str());
        let edition = find_setting(find_own_manifest(task), "edition")
            .filter(is_known)
            .or_else(|| find_setting(task.manifest, "edition"));
        let result = match compile_edition(edition.as_deref().unwrap_or(DEFAULT_EDITION)) {
            // The solution may have come without its manifest.
            Err(LoadError::Compile(log)) if find_own_manifest(task).is_none() => {
                let other_edition = if edition.as_deref() == Some("2024") { DEFAULT_EDITION } else { "2024" };
                compile_edition(other_edition).map_err(|_| LoadError::Compile(log))
            }
            result => result,
        };
        match result {
            Err(LoadError::Compile(log)) => Err(classify_errors(task, &log)),
            result => Ok(Self { task, tools, library: Some((name, result?)) }),
        }
    }
}

/// No crate is installed, so a dependency that a manifest declares is no fault of the student's.
fn classify_errors(task: &TestTask, log: &str) -> LoadError {
    let errors: Vec<_> =
        log.split("\n\n").filter(|text| text.starts_with("error") && !text.starts_with("error: aborting")).collect();
    let unresolved_errors = errors
        .iter()
        .filter(|text| ["error[E0432]", "error[E0433]", "error[E0463]"].iter().any(|code| text.starts_with(code)));
    let mut names = unresolved_errors.filter_map(|text| text.lines().next()?.split('`').nth(1)?.split("::").next());
    let manifests = [task.manifest, find_own_manifest(task)].into_iter().flatten();
    let manifests: String = manifests.map(|file| String::from_utf8_lossy(&file.bytes).replace('-', "_")).collect();
    let is_dependency =
        |name: &&str| manifests.lines().any(|line| line.split(['=', '.']).next().map(str::trim) == Some(name));
    match names.find(is_dependency) {
        Some(name) => LoadError::PackageNotFound(name.to_owned()),
        None => {
            LoadError::Compile(errors[..errors.len().min(MAX_REPORTED_ERRORS)].join("\n\n").replace("--> ./", "--> "))
        }
    }
}

impl TestCompiler for RustTestCompiler<'_> {
    fn compile_tests(&self, test_file: &SourceFile) -> Result<PathBuf, LoadError> {
        let edition = find_setting(self.task.manifest.or(find_own_manifest(self.task)), "edition");
        let command = create_command(self.task, self.tools, edition.as_deref().unwrap_or(DEFAULT_EDITION))
            .args([
                "--test",
                "--error-format=short",
                "-Cprefer-dynamic",
                "-Cstrip=symbols",
                "--crate-name",
                EXECUTABLE_NAME,
            ])
            .args(
                self.library
                    .iter()
                    .map(|(name, directory)| format!("--extern={name}={}/lib{name}.rlib", directory.display())),
            )
            .args([format!("./{}", test_file.path)]);
        let files = TestTask { test_file, ..*self.task }.list_files();
        let dependencies: Vec<_> = self.library.iter().map(|(_, directory)| directory.clone()).collect();
        self.tools.run_compile_job(&CompileJob {
            files: &files,
            command,
            dependencies: &dependencies,
            is_source_error: |log| log.contains(": error"),
        })
    }

    fn parse_errors(&self, log: &str, test_file: &SourceFile) -> Option<Vec<CompileError>> {
        static ERROR_PATTERN: Pattern = Pattern::new(r"^(?:\./)?(.+?):(\d+):(\d+): error(?:\[\w+\])?: (.*)");
        let errors = ERROR_PATTERN.get_regex().captures_iter(log.as_bytes()).map(|groups| {
            let [path, line, column, message] =
                [1, 2, 3, 4].map(|index| String::from_utf8_lossy(&groups[index]).into_owned());
            let line = line.parse().ok().filter(|_| path == test_file.path)?;
            Some(CompileError { offset: find_offset(test_file.text(), line, column.parse().ok()?), line, message })
        });
        errors.collect()
    }

    fn choose_replacement(&self, root: Node, error: &CompileError) -> Option<(Range<usize>, String)> {
        let nodes = list_enclosing_nodes(root, error.offset);
        if let Some(body) = nodes.iter().find(|node| node.kind() == "block" && node.parent_kind() == "function_item") {
            // A panic would satisfy `#[should_panic]`.
            let text = format!("{COMPILE_ERROR_MARKER}{}:{}\n", error.line, error.message);
            let statement = format!("::std::io::Write::write_all(&mut ::std::io::stdout(), {text:?}.as_bytes())");
            return Some((body.byte_range(), format!("{{ let _ = {statement}; ::std::process::exit(101) }}")));
        }
        if let Some(name) = nodes.iter().rfind(|node| node.parent_kind() == "use_list") {
            let comma = name.next_sibling().filter(|sibling| sibling.text() == ",");
            return Some((name.byte_range().start..comma.unwrap_or(*name).byte_range().end, String::new()));
        }
        let item = nodes.iter().skip(1).find(|node| !matches!(node.kind(), "mod_item" | "declaration_list"))?;
        Some((list_attributes(*item).last().unwrap_or(*item).byte_range().start..item.byte_range().end, String::new()))
    }
}
