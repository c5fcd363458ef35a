//! Running the compiler and the linker directly, against one cached build of the standard library.

use std::path::{Path, PathBuf};

use super::layout::{self, Package};
use super::table::{TABLE_PATH, Table, WORKER_PACKAGE};
use crate::languages::build::{CompileJob, OUTPUT_DIRECTORY, embed_sources};
use crate::languages::launch::LoadError;
use crate::languages::pattern::Pattern;
use crate::languages::task::Task;
use crate::languages::tools::BuildTools;
use crate::model::File;
use crate::sandbox::Command;

pub const SHELL: &str = "/bin/sh";
pub const EXECUTABLE_NAME: &str = "solution";

/// These are built first, and are what `implicit_imports` offers. The whole library takes three times as long.
const COMMON_PACKAGES: &str = "bufio bytes cmp container/heap container/list container/ring context errors flag fmt io \
                               iter log maps math math/big math/bits math/rand os os/exec path/filepath reflect regexp \
                               runtime/debug slices sort strconv strings sync sync/atomic time unicode unicode/utf8";
/// Without `HOME`, the `go` command reads no settings and collects no telemetry.
const LIBRARY_SCRIPT: &str = r#"unset HOME; export GOCACHE="$PWD/cache" GOPATH="$PWD/path"
exec "$0" install -gcflags=all=-dwarf=false -pkgdir "$PWD/$1" $("$0" list -deps -f '{{if .GoFiles}}{{.ImportPath}}{{end}}' $2)"#;
/// `-trimpath` makes the paths in stack frames relative to the submission.
const COMPILE_SCRIPT: &str = r#"exec "$0" -trimpath "$PWD" -e -dwarf=false -complete -pack "$@""#;
const MAX_REPORTED_ERRORS: usize = 10;

const WORKER_SOURCES: &[(&str, &str)] = &[
    ("arguments.go", include_str!("worker/arguments.go")),
    ("channel.go", include_str!("worker/channel.go")),
    ("members.go", include_str!("worker/members.go")),
    ("nodes.go", include_str!("worker/nodes.go")),
    ("reply.go", include_str!("worker/reply.go")),
    ("steps.go", include_str!("worker/steps.go")),
    ("worker.go", include_str!("worker/worker.go")),
];

static ERROR_PATTERN: Pattern = Pattern::new(r"^.+:\d+(:\d+)?: ");

/// `GOROOT`, which holds the compiler in `pkg/tool/<platform>`.
fn get_root(tools: BuildTools<'_>) -> &Path {
    &tools.get_toolchain().installation.readable_paths[0]
}

fn build_library(tools: BuildTools, packages: &str) -> Result<PathBuf, LoadError> {
    let command = Command::new(SHELL)
        .args(["-c", LIBRARY_SCRIPT])
        .args([get_root(tools).join("bin/go")])
        .args([OUTPUT_DIRECTORY, packages])
        .env("GOROOT", get_root(tools))
        .env("GODEBUG", "installgoroot=all")
        .env("GOTOOLCHAIN", "local")
        .env("GOPROXY", "off")
        .env("CGO_ENABLED", "0");
    tools.run_compile_job(&CompileJob { files: &[], command, dependencies: &[], is_source_error: |_| false })
}

/// The directory that holds the archive `<import_path>.a`.
fn compile_package(
    tools: BuildTools,
    import_path: &str,
    sources: &[File],
    dependencies: &[PathBuf],
) -> Result<PathBuf, LoadError> {
    let archive_path = format!("{OUTPUT_DIRECTORY}/{import_path}.a");
    let command = Command::new(SHELL)
        .args(["-c", COMPILE_SCRIPT])
        .args([&tools.get_toolchain().program])
        .args(["-p", import_path, "-o", &archive_path])
        .args(dependencies.iter().flat_map(|directory| ["-I".as_ref(), directory.as_os_str()]))
        .args(sources.iter().map(|file| format!("./{}", file.path)))
        .env("GOGC", "400");
    // The compiler does not create the archive's directory.
    let files = [sources, &embed_sources(&[(&archive_path, "")])].concat();
    let is_source_error = |log: &str| ERROR_PATTERN.get_regex().is_match(log.as_bytes());
    tools.run_compile_job(&CompileJob { files: &files, command, dependencies, is_source_error })
}

/// Appends the archives that `package` imports to `dependencies`, whose first is the standard library.
fn build_imports(
    task: &Task,
    tools: BuildTools,
    package: &Package,
    importer_paths: &[&str],
    dependencies: &mut Vec<PathBuf>,
) -> Result<(), LoadError> {
    for import_path in package.list_imports() {
        let is_built = dependencies.iter().any(|directory| directory.join(format!("{import_path}.a")).exists());
        if is_built || import_path == "unsafe" || importer_paths.contains(&import_path.as_str()) {
            continue;
        }
        if get_root(tools).join("src").join(&import_path).is_dir() {
            dependencies[0] = build_library(tools, "std")?;
        } else if let Some(local_package) = layout::find_local_package(task, &import_path) {
            build_imports(task, tools, &local_package, &[importer_paths, &[&import_path]].concat(), dependencies)?;
            dependencies.push(compile_package(tools, &import_path, &local_package.list_files(), dependencies)?);
        } else if import_path == "C" || import_path.split('/').next().is_some_and(|host| host.contains('.')) {
            return Err(LoadError::PackageNotFound(import_path));
        }
    }
    Ok(())
}

/// The directory that holds [`EXECUTABLE_NAME`].
pub fn build_solution(task: &Task, tools: BuildTools) -> Result<PathBuf, LoadError> {
    let package = layout::select_main_package(task);
    let mut dependencies = vec![build_library(tools, COMMON_PACKAGES)?];
    let archive_directory = build_imports(task, tools, &package, &[], &mut dependencies).and_then(|()| {
        let worker = compile_package(tools, WORKER_PACKAGE, &embed_sources(WORKER_SOURCES), &dependencies[..1]);
        dependencies.push(worker.map_err(|error| match error {
            LoadError::Compile(log) => LoadError::Internal(format!("the worker does not compile: {log}")),
            error => error,
        })?);
        compile_main_package(task, tools, &package, &dependencies)
    });
    let archive_directory = archive_directory.map_err(|error| match error {
        LoadError::Compile(log) => {
            let lines = log.lines().map(|line| line.trim_start_matches("./"));
            let lines = lines.filter(|line| !line.starts_with(TABLE_PATH)).take(MAX_REPORTED_ERRORS);
            LoadError::Compile(lines.collect::<Vec<_>>().join("\n"))
        }
        error => error,
    })?;
    if task.target.is_program() && !package.defines_name("main") {
        return Err(LoadError::Compile("the program has no `func main()`".to_owned()));
    }
    let command = Command::new(tools.get_toolchain().program.with_file_name("link"))
        .args(["-s", "-w", "-o", &format!("{OUTPUT_DIRECTORY}/{EXECUTABLE_NAME}")])
        .args(dependencies.iter().flat_map(|directory| ["-L".as_ref(), directory.as_os_str()]))
        .args([archive_directory.join("main.a")])
        .env("GOGC", "off");
    dependencies.push(archive_directory);
    let is_source_error = |log: &str| log.contains("relocation target") || log.contains("invalid reference");
    tools.run_compile_job(&CompileJob { files: &[], command, dependencies: &dependencies, is_source_error })
}

/// The compiler's errors decide which imports are implicit, and which rows of the table are invalid.
fn compile_main_package(
    task: &Task,
    tools: BuildTools,
    package: &Package,
    dependencies: &[PathBuf],
) -> Result<PathBuf, LoadError> {
    let (mut table, mut implicit_imports) = (Table::new(task, package), vec![Vec::new(); package.sources.len()]);
    loop {
        let sources = package.sources.iter().zip(&implicit_imports);
        let mut files: Vec<_> = sources.map(|(source, imports)| layout::render_main_file(source, imports)).collect();
        files.push(table.render_file());
        let log = match compile_package(tools, "main", &files, dependencies) {
            Err(LoadError::Compile(log)) => log,
            result => return result,
        };
        let mut has_changed = false;
        let errors = log.lines().filter_map(|line| line.trim_start_matches("./").split_once(".go:"));
        for (stem, error) in errors {
            let path = format!("{stem}.go");
            if path == TABLE_PATH {
                let line = error.split(':').next().and_then(|line| line.parse().ok());
                has_changed |= line.is_some_and(|line| table.reject_line(line));
            } else if let Some((_, name)) =
                error.split_once(": undefined: ").filter(|_| task.settings.has_implicit_imports)
                && let Some(import) = COMMON_PACKAGES.split(' ').find(|path| path.rsplit('/').next() == Some(name))
                && let Some(index) = package.sources.iter().position(|source| source.path == path)
                && !implicit_imports[index].contains(&import)
            {
                implicit_imports[index].push(import);
                has_changed = true;
            }
        }
        if !has_changed {
            return Err(LoadError::Compile(log));
        }
    }
}
