//! Compiling a solution with the worker.

use std::path::{Path, PathBuf};

use super::diagnostics::{Diagnostic, parse_errors, summarize_errors};
use super::harness::Harness;
use super::layout::{find_library, list_modules, require_one_crate};
use super::packages::Packages;
use super::supplied::render_supplied_types;
use super::table::Coverage;
use crate::languages::build::{CompileJob, OUTPUT_DIRECTORY, embed_sources};
use crate::languages::edits::{apply_insertions, mask_ranges, wrap_console_statements};
use crate::languages::launch::LoadError;
use crate::languages::task::Task;
use crate::languages::tools::BuildTools;
use crate::model::File;
use crate::sandbox::Command;
use crate::source::SourceFile;

macro_rules! embed_worker {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("worker/", $name)))),*] };
}

const WORKER_SOURCES: &[(&str, &str)] = embed_worker!(
    "lib.rs" "arguments.rs" "channel.rs" "decode.rs" "dynamic.rs" "encode.rs" "event.rs" "from_value.rs" "macros.rs" "nodes.rs"
    "object.rs" "operators.rs" "probes.rs" "process.rs" "server.rs" "steps.rs" "table.rs" "to_value.rs" "value.rs"
);
/// An item of the student's own hides one that a glob imports.
const IMPLICIT_IMPORTS: &str = "use ::std::{cell::*, cmp::*, collections::*, rc::*};";
/// Bounds the compiler runs for one solution. Each removes all the table entries that failed to compile.
const MAX_COMPILE_ATTEMPTS: usize = 12;

struct Compiler<'a> {
    task: &'a Task<'a>,
    tools: BuildTools<'a>,
    worker_directory: PathBuf,
    packages: Packages,
}

/// Returns the directory that holds the executable `solution`.
pub fn compile_solution(task: &Task, tools: BuildTools) -> Result<PathBuf, LoadError> {
    let options = [
        "--crate-type=rlib",
        "--crate-name=kata_worker",
        "-Copt-level=1",
        "-Ccodegen-units=4",
        "-Clto=off",
        WORKER_SOURCES[0].0,
    ];
    let command = create_command(tools, "2021").args(options);
    let worker_directory = tools.run_compile_job(&CompileJob {
        files: &embed_sources(WORKER_SOURCES),
        command,
        dependencies: &[],
        is_source_error: |_| false,
    })?;
    let compiler = Compiler { task, tools, worker_directory, packages: Packages::from_task(task) };
    match compiler.compile_edited_sources(false) {
        // Only `main` may need the crate, and it does not run.
        Err(error @ LoadError::PackageNotFound(_)) if !task.target.is_program() => {
            compiler.compile_edited_sources(true).map_err(|_| error)
        }
        result => result,
    }
}

fn create_command(tools: BuildTools, edition: &str) -> Command {
    Command::new(&tools.get_toolchain().program).args([
        "--edition",
        edition,
        "--cap-lints=allow",
        "--color=never",
        "-Cembed-bitcode=no",
        "--out-dir",
        OUTPUT_DIRECTORY,
    ])
}

impl Compiler<'_> {
    /// `source` without imports of external crates or console commands, and with the supplied types, if that differs from it.
    fn edit_source(&self, source: &SourceFile, should_remove_main: bool) -> Option<SourceFile> {
        let mut ranges = self.packages.list_import_ranges(source);
        let items = source.parse().ok()?.root().named_children();
        let main_functions = items.filter(|item| {
            should_remove_main && item.kind() == "function_item" && item.get_field_text("name") == Some("main")
        });
        ranges.extend(
            main_functions
                .filter_map(|main| main.get_field("body"))
                .map(|body| body.byte_range())
                .map(|body| body.start + 1..body.end - 1),
        );
        let supplied_types =
            if self.task.target.is_program() { String::new() } else { render_supplied_types(self.task, source) };
        let mut insertions = wrap_console_statements(source, &["Command"], ("if false {", "}"));
        insertions.retain(|(offset, _)| !ranges.iter().any(|range| (range.start..=range.end).contains(offset)));
        let supplied_types =
            supplied_types + if self.task.settings.has_implicit_imports { IMPLICIT_IMPORTS } else { "" };
        if ranges.is_empty() && supplied_types.is_empty() && insertions.is_empty() {
            return None;
        }
        let text = format!("{}\n{supplied_types}", apply_insertions(&mask_ranges(source.text(), ranges), insertions));
        Some(SourceFile::new(&File { path: source.path.clone(), bytes: text.as_bytes().into() }, source.grammar, false))
    }

    fn compile_edited_sources(&self, should_remove_main: bool) -> Result<PathBuf, LoadError> {
        let task = self.task;
        let edited_sources: Vec<_> =
            task.list_related_sources().filter_map(|source| self.edit_source(source, should_remove_main)).collect();
        let find_edited_source = |path: &str| edited_sources.iter().find(|source| source.path == path);
        let files: Vec<_> = task
            .files
            .iter()
            .map(|file| find_edited_source(&file.path).map_or_else(|| file.clone(), SourceFile::to_file))
            .collect();
        if task.target.is_program() {
            return self.compile_program(&files);
        }
        task.parse_main()?;
        let sources: Vec<_> =
            task.list_related_sources().map(|source| find_edited_source(&source.path).unwrap_or(source)).collect();
        let modules = list_modules(&sources, &task.main.path);
        let root_module = modules.first().ok_or_else(|| {
            LoadError::Internal(format!("{} cannot be analyzed: no root module was found", task.main.path))
        })?;
        require_one_crate(task, &modules)?;
        let compile_with_coverage =
            |coverage| self.compile_harness(&files, &root_module.file.path, Harness::new(task, &modules, coverage));
        match compile_with_coverage(Coverage::Shared(self.tools.function_names)) {
            // A function that this kata does not use may fail to link.
            Err(LoadError::Internal(_)) => compile_with_coverage(Coverage::Minimal),
            result => result,
        }
    }

    fn compile_program(&self, files: &[File]) -> Result<PathBuf, LoadError> {
        let (root_path, epilogue) = (&self.task.main.path, "extern crate kata_worker as _;");
        let mut linked_files = files.to_vec();
        for file in linked_files.iter_mut().filter(|file| file.path == *root_path) {
            file.bytes = [&file.bytes[..], b"\n", epilogue.as_bytes(), b"\n"].concat().into();
        }
        match self.compile_crate(&linked_files, files, root_path) {
            Err(LoadError::Compile(log)) => {
                Err(self.classify_errors(&log, &parse_errors(&log), &[epilogue.to_owned()]))
            }
            result => result,
        }
    }

    fn compile_harness(&self, files: &[File], root_path: &str, mut harness: Harness) -> Result<PathBuf, LoadError> {
        let mut log = String::new();
        for _ in 0..MAX_COMPILE_ATTEMPTS {
            log = match self.compile_crate(&harness.add_to_files(files), files, root_path) {
                Err(LoadError::Compile(log)) => log,
                result => return result,
            };
            let (table_errors, source_errors): (Vec<_>, Vec<_>) =
                parse_errors(&log).into_iter().partition(|error| harness.find_table_index(error).is_some());
            if table_errors.is_empty() || source_errors.iter().any(|error| !error.path.is_empty()) {
                return Err(self.classify_errors(&log, &source_errors, &harness.list_inserted_texts()));
            }
            if !harness.replace_failed_entries(&table_errors) {
                break;
            }
        }
        let message = parse_errors(&log).first().map_or("", |error| error.message);
        Err(LoadError::Internal(format!("the generated harness does not compile: {message}")))
    }

    fn classify_errors(&self, log: &str, errors: &[Diagnostic], inserted_texts: &[String]) -> LoadError {
        match self.packages.find_required_crate(errors) {
            Some(package) => LoadError::PackageNotFound(package),
            None if errors.is_empty() => LoadError::Compile(log.to_owned()),
            None => LoadError::Compile(summarize_errors(errors, inserted_texts)),
        }
    }

    /// A Cargo package's library is built from `library_files`, which have no harness.
    fn compile_crate(&self, files: &[File], library_files: &[File], root_path: &str) -> Result<PathBuf, LoadError> {
        let is_source_error = |log: &str| log.contains("--> ") || log.contains("error[E");
        let format_extern_option =
            |name: &str, directory: &Path| format!("--extern={name}={}/lib{name}.rlib", directory.display());
        let compile_edition = |edition| {
            // Overflow panics, as under `cargo test`.
            let options = ["-Copt-level=1", "-Ccodegen-units=1", "-Coverflow-checks", "-Cdebug-assertions"];
            let base_command =
                create_command(self.tools, edition).args(options).args(self.task.settings.get_flags("rust"));
            let (mut dependencies, mut extern_options) = (
                vec![self.worker_directory.clone()],
                vec![format_extern_option("kata_worker", &self.worker_directory)],
            );
            if let Some((name, path)) = find_library(self.task, root_path) {
                let command =
                    base_command.clone().args(["--crate-type=rlib", "--crate-name", &name, &format!("./{path}")]);
                dependencies.push(self.tools.run_compile_job(&CompileJob {
                    files: library_files,
                    command,
                    dependencies: &[],
                    is_source_error,
                })?);
                extern_options.push(format_extern_option(&name, &dependencies[1]));
            }
            // Linking to the shared standard library takes half the time.
            let command = base_command.args([
                "--crate-name=solution",
                "--crate-type=bin",
                "-Cprefer-dynamic",
                "-Cstrip=symbols",
                &format!("./{root_path}"),
            ]);
            self.tools.run_compile_job(&CompileJob {
                files,
                command: command.args(extern_options),
                dependencies: &dependencies,
                is_source_error,
            })
        };
        match compile_edition("2021") {
            Err(LoadError::Compile(log)) if log.contains("2024") => match compile_edition("2024") {
                // Before Rust 1.85 the edition is rejected.
                Err(LoadError::Internal(message)) if message.contains("edition") => Err(LoadError::Compile(log)),
                result => result,
            },
            // Before 2021, an array's `into_iter` yields references.
            Err(LoadError::Compile(log)) if log.contains("into_iter()") => {
                compile_edition("2018").map_err(|_| LoadError::Compile(log))
            }
            result => result,
        }
    }
}
