//! Compiling the worker and a student's classes.

use std::path::PathBuf;

use super::edits::{edit_source, remove_insertions};
use super::layout::{self, Layout};
use super::libraries::{JAR_NAME, merge_libraries};
use crate::languages::build::{CompileJob, OUTPUT_DIRECTORY, embed_sources};
use crate::languages::compile_server::ServerSpec;
use crate::languages::exclusion::describe_exclusion;
use crate::languages::launch::LoadError;
use crate::languages::pattern::Pattern;
use crate::languages::task::Task;
use crate::languages::tools::BuildTools;
use crate::model::{File, SymbolKind};
use crate::sandbox::Command;
use crate::text::normalize_name;

/// For the compiler and for solutions: fast startup, few threads, and the same behavior on every machine.
pub const JVM_OPTIONS: [&str; 8] = [
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+DisableAttachMechanism",
    "-Xshare:auto",
    "-Xlog:disable",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Djava.io.tmpdir=.",
];
const COMPILER_JVM_OPTIONS: [&str; 5] = ["-XX:TieredStopAtLevel=1", "-Xms96m", "-Xmn64m", "-Xmx1g", "-Xss16m"];
/// Inline concatenation saves every solution's process some tens of milliseconds.
const JAVAC_OPTIONS: [&str; 12] = [
    "-proc:none",
    "-encoding",
    "UTF-8",
    "-g",
    "-XDstringConcat=inline",
    "-nowarn",
    "-Xmaxerrs",
    "3",
    "-d",
    OUTPUT_DIRECTORY,
    "-classpath",
    OUTPUT_DIRECTORY,
];
/// The first component of packages that are neither the JDK's nor, usually, the student's.
const VENDOR_PREFIXES: [&str; 6] = ["com.", "edu.", "org.", "javafx.", "junit.", "lombok"];

const COMPILE_SERVER_SOURCES: &[(&str, &str)] = &[("CompileServer.java", include_str!("CompileServer.java"))];
const WORKER_SOURCES: &[(&str, &str)] = &[
    ("Arguments.java", include_str!("worker/Arguments.java")),
    ("Binding.java", include_str!("worker/Binding.java")),
    ("Channel.java", include_str!("worker/Channel.java")),
    ("Event.java", include_str!("worker/Event.java")),
    ("Generators.java", include_str!("worker/Generators.java")),
    ("Items.java", include_str!("worker/Items.java")),
    ("Members.java", include_str!("worker/Members.java")),
    ("Nodes.java", include_str!("worker/Nodes.java")),
    ("ProcessState.java", include_str!("worker/ProcessState.java")),
    ("Reply.java", include_str!("worker/Reply.java")),
    ("SolutionLoader.java", include_str!("worker/SolutionLoader.java")),
    ("Steps.java", include_str!("worker/Steps.java")),
    ("Streams.java", include_str!("worker/Streams.java")),
    ("Target.java", include_str!("worker/Target.java")),
    ("Worker.java", include_str!("worker/Worker.java")),
];

pub struct BuildOutput {
    pub directory: PathBuf,
    pub layout: Layout,
    pub notes: Vec<String>,
}

/// Returns the one directory that the compile server can read.
pub fn write_compile_server(tools: BuildTools) -> std::io::Result<PathBuf> {
    tools.write_support_files(COMPILE_SERVER_SOURCES)
}

fn run_javac(
    tools: BuildTools,
    files: &[File],
    arguments: &[&str],
    is_source_error: fn(&str) -> bool,
) -> Result<PathBuf, LoadError> {
    run_javac_with_dependencies(tools, files, arguments, &[], is_source_error)
}

/// `dependencies` are inside the compile server's directory.
pub fn run_javac_with_dependencies(
    tools: BuildTools,
    files: &[File],
    arguments: &[&str],
    dependencies: &[PathBuf],
    is_source_error: fn(&str) -> bool,
) -> Result<PathBuf, LoadError> {
    let (javac, support_directory) = (&tools.get_toolchain().program, write_compile_server(tools)?);
    let jvm_options = JVM_OPTIONS.iter().chain(&COMPILER_JVM_OPTIONS);
    let command = Command::new(javac.with_file_name("java"))
        .args(jvm_options.clone())
        .args([support_directory.join(COMPILE_SERVER_SOURCES[0].0)]);
    let server = ServerSpec { command, readable_paths: vec![support_directory] };
    let mut arguments = [&JAVAC_OPTIONS, arguments].concat();
    if arguments.contains(&"-Werror") {
        arguments.retain(|argument| *argument != "-nowarn");
    }
    let command = Command::new(javac).args(jvm_options.map(|option| format!("-J{option}"))).args(&arguments);
    tools.run_compile_job_with_server(
        &CompileJob { files, command, dependencies, is_source_error },
        Some((&server, &arguments)),
    )
}

pub fn build_worker(tools: BuildTools) -> Result<PathBuf, LoadError> {
    run_javac(
        tools,
        &embed_sources(WORKER_SOURCES),
        &WORKER_SOURCES.iter().map(|(path, _)| *path).collect::<Vec<_>>(),
        |_| false,
    )
}

/// Compiles the graded file, the classes that it uses, and those of the kata's other classes that compile.
pub fn build_solution(task: &Task, tools: BuildTools) -> Result<BuildOutput, LoadError> {
    let (main, other_files) = task.split_entry_point();
    let sources = [&[main], &other_files[..]].concat();
    let edited_sources: Vec<_> = sources.iter().map(|source| edit_source(task, source, &sources)).collect();
    let mut sources = edited_sources.iter().zip(sources).map(|(edited, source)| edited.as_ref().unwrap_or(source));
    let (main, other_files) = (sources.next().unwrap_or(main), sources.collect::<Vec<_>>());
    let mut build = match build_layout(Layout::new(main, &other_files, false), task, tools) {
        Err(LoadError::Compile(_) | LoadError::PackageNotFound(_)) => {
            build_layout(Layout::new(main, &other_files, true), task, tools)
        }
        build_result => build_result,
    }?;
    let owners = task.symbols.iter().filter_map(|symbol| match symbol.kind {
        SymbolKind::Constructor => Some(&symbol.name[..]),
        _ => symbol.owner.as_deref(),
    });
    let used_names: Vec<_> = owners.chain(task.target.list_names()).map(normalize_name).collect();
    let is_required = |[class, _]: &&[String; 2]| {
        task.function.is_none()
            && used_names.contains(&normalize_name(class.rsplit('.').next().unwrap_or_default()))
            && !build.directory.join(format!("{}.class", class.replace('.', "/"))).exists()
    };
    let mut root_paths = Vec::new();
    for [class, path] in build.layout.classes.iter().filter(is_required).cloned().collect::<Vec<_>>() {
        root_paths.push(layout::get_source_path(&class));
        match compile_roots(&build.layout, &root_paths, task, tools) {
            Ok(directory) => build.directory = directory,
            Err(LoadError::Compile(log)) => {
                root_paths.pop();
                build.notes.push(describe_exclusion(&path, &log));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(build)
}

/// An import of a package that is not installed is removed, and so is an error only if it is used.
fn build_layout(mut layout: Layout, task: &Task, tools: BuildTools) -> Result<BuildOutput, LoadError> {
    static MISSING_PACKAGE_PATTERN: Pattern = Pattern::new(r"^\S.*:\d+: error: package (\S+) does not exist$");
    let mut missing_packages: Vec<String> = Vec::new();
    loop {
        let log = match compile_roots(&layout, &[], task, tools) {
            Err(LoadError::Compile(log)) => log,
            build_result => {
                let notes = missing_packages
                    .iter()
                    .map(|package| format!("the import of `{package}` was skipped: the package is not installed"))
                    .collect();
                return Ok(BuildOutput { directory: build_result?, layout, notes });
            }
        };
        let missing_package = MISSING_PACKAGE_PATTERN
            .get_regex()
            .captures(log.as_bytes())
            .map(|captures| String::from_utf8_lossy(&captures[1]).into_owned());
        if let Some(package) =
            missing_package.filter(|package| missing_packages.len() < 10 && layout.remove_imports(package))
        {
            missing_packages.push(package);
            continue;
        }
        let is_vendor_package = |package: &&String| VENDOR_PREFIXES.iter().any(|prefix| package.starts_with(prefix));
        return Err(match (missing_packages.iter().find(is_vendor_package), missing_packages.first()) {
            (Some(package), _) if log.contains("error: cannot find symbol") => {
                LoadError::PackageNotFound(package.clone())
            }
            (None, Some(package)) => {
                LoadError::Compile(format!("{log}\nthe imported package `{package}` does not exist"))
            }
            _ => LoadError::Compile(log),
        });
    }
}

fn compile_roots(layout: &Layout, root_paths: &[String], task: &Task, tools: BuildTools) -> Result<PathBuf, LoadError> {
    let library_directory = merge_task_libraries(task, tools)?;
    let jar_path = library_directory.as_ref().map(|directory| directory.join(JAR_NAME).display().to_string());
    let mut arguments = vec!["-sourcepath", layout::SOURCE_ROOT, &layout.files[0].path];
    // A student's class takes precedence over a library's of the same name.
    arguments.extend(jar_path.iter().flat_map(|path| ["-classpath", path, "-Xprefer:source"]));
    arguments.extend(root_paths.iter().chain(task.settings.get_flags("java")).map(String::as_str));
    run_javac_with_dependencies(tools, &layout.files, &arguments, library_directory.as_slice(), |log| {
        log.contains(": error: ") || log.contains(": warning: ")
    })
    .map_err(|error| match error {
        LoadError::Compile(log) => {
            LoadError::Compile(name_missing_symbols(&remove_insertions(&layout.restore_paths(&log))))
        }
        error => error,
    })
}

/// Moves each missing symbol into its error's first line, which is all that a summary shows.
fn name_missing_symbols(log: &str) -> String {
    static SYMBOL_PATTERN: Pattern = Pattern::new(r"(error: cannot find symbol)(\n.*\n.*)\n\s+symbol:\s+(.*)");
    String::from_utf8_lossy(&SYMBOL_PATTERN.get_regex().replace_all(log.as_bytes(), b"$1: $3$2")).into_owned()
}

/// The directory that holds [`JAR_NAME`], if the task's kata has libraries.
pub fn merge_task_libraries(task: &Task, tools: BuildTools) -> Result<Option<PathBuf>, LoadError> {
    let libraries = &task.settings.libraries;
    (!libraries.is_empty())
        .then(|| Ok(merge_libraries(write_compile_server(tools)?, libraries, &[])?.directory))
        .transpose()
}
