//! Running the compiler and the linker of C and C++, and summarizing their errors.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::includes::{HeaderSubstitutes, INCLUDE_DIRECTORY};
use super::leniency::{list_uninitialized_notes, rewrite_void_main};
use super::settings::{CHECK_MACRO, IMPLICIT_HEADER_NAME, is_check_flag, render_implicit_header};
use crate::binding::CONSOLE_WORDS;
use crate::languages::build::{CompileJob, OUTPUT_DIRECTORY, embed_sources};
use crate::languages::launch::{LaunchSpec, LoadError, StartMode};
use crate::languages::pattern::Pattern;
use crate::languages::task::Task;
use crate::languages::tools::BuildTools;
use crate::model::{File, Notation};
use crate::sandbox::Command;
use crate::source::SourceFile;

pub const HEADER_EXTENSIONS: [&str; 4] = ["h", "hpp", "hh", "hxx"];
/// The maximum depth of the dependency chain that is followed to resolve undefined symbols.
const MAX_LINK_ROUNDS: usize = 8;

/// The size of a solution's stack, for the grader's own sources.
pub const STACK_OPTION: &str = "-DKATA_STACK_BYTES=(64<<20)";
const RUNTIME_SOURCES: &[(&str, &str)] = &[("runtime.c", include_str!("worker/runtime.c"))];
/// The functions that `worker/runtime.c` replaces.
const WRAP_OPTION: &str = "-Wl,--wrap=system,--wrap=srand,--wrap=_ZNSt13random_device9_M_getvalEv";

pub const NOTATION: Notation = Notation { list: ("{", "}"), tuple: ("{", "}"), ..Notation::JSON };

pub fn is_header(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| HEADER_EXTENSIONS.contains(&extension.to_lowercase().as_str()))
}

/// A compiler configuration for a student's files.
#[derive(Debug, Clone, Copy)]
pub struct Compiler<'a> {
    pub tools: BuildTools<'a>,
    /// The compiler's own name for the language.
    pub dialect: &'static str,
    pub options: &'a [&'a str],
    /// Earlier builds that `options` name.
    pub dependencies: &'a [PathBuf],
}

impl Compiler<'_> {
    fn build_command(&self) -> Command {
        let options = ["-pipe", "-w", "-fdiagnostics-color=never", "-fmax-errors=3", "-pthread", "-DONLINE_JUDGE"];
        let toolchain = self.tools.get_toolchain();
        let zero_init_option = supports_zero_init(&toolchain.version).then_some("-ftrivial-auto-var-init=zero");
        Command::new(&toolchain.program).args(options).args(zero_init_option).args(self.options).env("LC_ALL", "C")
    }

    /// Builds the first of the grader's own `sources`, and returns the directory that holds `output_name`.
    pub fn build_embedded_sources(&self, sources: &[(&str, &str)], output_name: &str) -> Result<PathBuf, LoadError> {
        let command = self.build_command().args([
            "-x",
            self.dialect,
            sources[0].0,
            "-o",
            &format!("{OUTPUT_DIRECTORY}/{output_name}"),
        ]);
        self.tools.run_compile_job(&CompileJob {
            files: &embed_sources(sources),
            command,
            dependencies: &[],
            is_source_error: |_| false,
        })
    }

    /// Builds the task's file with `epilogue` added, and with the other files that define its undefined symbols.
    /// `LoadError::Compile` holds the compiler's whole log.
    pub fn build_solution(&self, task: &Task, epilogue: &str) -> Result<LaunchSpec, LoadError> {
        let (main, _) = task.split_entry_point();
        let mut files = task.files.to_vec();
        for file in files.iter_mut().filter(|file| file.path == main.path) {
            let rewritten_text = rewrite_void_main(main).filter(|_| self.dialect == "c");
            file.bytes =
                [rewritten_text.as_ref().map_or(&*file.bytes, String::as_bytes), epilogue.as_bytes()].concat().into();
        }
        files.extend(task.settings.has_implicit_imports.then(|| render_implicit_header(self.dialect)));
        let mut substitutes = HeaderSubstitutes::default();
        let build_output = loop {
            match self.link_files(task, &[&files[..], &substitutes.files].concat()) {
                Err(LoadError::Compile(log)) if substitutes.substitute_missing_header(task, &log) => {}
                Err(LoadError::Compile(log)) => return Err(substitutes.classify_error(task, log)),
                build_output => break build_output?,
            }
        };
        let start_mode = if task.target.is_program() { StartMode::Program } else { StartMode::Worker };
        let mut notes = substitutes.notes;
        notes.extend(
            list_uninitialized_notes(main)
                .into_iter()
                .filter(|_| supports_zero_init(&self.tools.get_toolchain().version)),
        );
        Ok(LaunchSpec {
            command: Command::new(build_output.join("solution")),
            readable_paths: vec![build_output],
            start_mode,
            notes,
        })
    }

    /// The directory that holds `runtime.o`.
    fn build_runtime(&self) -> Result<PathBuf, LoadError> {
        let words_option = format!("-DKATA_CONSOLE_WORDS=\"{}\"", CONSOLE_WORDS.join("\",\""));
        Compiler { options: &["-O1", "-c", STACK_OPTION, &words_option], ..*self }
            .build_embedded_sources(RUNTIME_SOURCES, "runtime.o")
    }

    fn link_files(&self, task: &Task, files: &[File]) -> Result<PathBuf, LoadError> {
        let (main, mut unlinked_files) = task.split_entry_point();
        unlinked_files.retain(|file| !is_header(&file.path));
        let headers = task.files.iter().filter(|file| is_header(&file.path));
        let header_directories: BTreeSet<_> = headers.filter_map(|file| Path::new(&file.path).parent()).collect();
        let runtime_directory = self.build_runtime()?;
        let dependencies = [self.dependencies, std::slice::from_ref(&runtime_directory)].concat();
        let mut command = self
            .build_command()
            .args(task.settings.has_implicit_imports.then(|| format!("-include{IMPLICIT_HEADER_NAME}")))
            .args([runtime_directory.join("runtime.o"), WRAP_OPTION.into()])
            .args(
                header_directories
                    .into_iter()
                    .take(100)
                    .map(|directory| format!("-idirafter./{}", directory.display())),
            )
            .args([format!("-idirafter./{INCLUDE_DIRECTORY}")])
            // Unreferenced functions are discarded, and the graded file's `main` takes precedence.
            .args(["-ffunction-sections", "-Wl,--gc-sections,--allow-multiple-definition,--as-needed"])
            .args(["-x", self.dialect, &format!("./{}", main.path)]);
        // gold links in a third of the time.
        let mut should_use_gold = self.tools.get_toolchain().program.with_file_name("ld.gold").exists();
        let flags = task.settings.get_flags(if self.dialect == "c" { "c" } else { "cpp" });
        let (check_flags, build_flags): (Vec<_>, Vec<_>) = flags.iter().partition(|flag| is_check_flag(flag, task));
        let run_command = |command| {
            self.tools.run_compile_job(&CompileJob { files, command, dependencies: &dependencies, is_source_error })
        };
        let mut remaining_rounds = 1..MAX_LINK_ROUNDS;
        loop {
            let link_options = ["-o", &format!("{OUTPUT_DIRECTORY}/solution"), "-lm"];
            let build_result = run_command(
                command.clone().args(&build_flags).args(link_options).args(should_use_gold.then_some("-fuse-ld=gold")),
            );
            if build_result.is_ok() && !check_flags.is_empty() && !task.settings.checks_memory {
                command.args.retain(|argument| argument != "-w");
                run_command(command.clone().args(flags).args([&format!("-D{CHECK_MACRO}"), "-c"]))?;
            }
            let Err(LoadError::Compile(log)) = &build_result else { return build_result };
            // Only the default linker's errors identify a row of a worker's table.
            if should_use_gold && !task.target.is_program() && log.contains("collect2:") {
                should_use_gold = false;
                continue;
            }
            let required_files = list_undefined_symbols(log)
                .into_iter()
                .filter_map(|symbol| find_defining_file(symbol, &unlinked_files, main));
            let required_files: BTreeSet<_> = required_files.map(|file| &file.path).collect();
            if required_files.is_empty() || remaining_rounds.next().is_none() {
                return build_result;
            }
            unlinked_files.retain(|file| !required_files.contains(&file.path));
            command = command.args(required_files.into_iter().map(|path| format!("./{path}")));
        }
    }
}

/// GCC has the option from version 12, and Clang from 16. `version` is the first line of `--version`.
pub fn supports_zero_init(version: &str) -> bool {
    let mut major_versions = version.split(' ').filter_map(|word| word.split_once('.')?.0.parse::<u32>().ok());
    if version.contains("clang") { major_versions.next() >= Some(16) } else { major_versions.next_back() >= Some(12) }
}

/// The file most likely to define `symbol`, such as `Card::rank[abi:cxx11]() const` or `vtable for Card`.
fn find_defining_file<'a>(symbol: &str, files: &[&'a SourceFile], main: &SourceFile) -> Option<&'a SourceFile> {
    let qualified_name = symbol.split(['(', '[', '<']).next()?.rsplit(' ').next().filter(|_| symbol != "main")?;
    let mut components = qualified_name.rsplit("::");
    let (name, owner) = (components.next()?, components.next());
    let mentions_symbol = |file: &&SourceFile| {
        let has_name_token =
            || file.parse().is_ok_and(|tree| tree.root().descendants().any(|node| node.text() == name));
        file.text().contains(name) && (has_name_token() || name.starts_with("operator"))
    };
    files.iter().copied().filter(mentions_symbol).max_by_key(|file| {
        let list_definitions = || file.get_outline().definitions.iter().filter(|definition| !definition.is_declaration);
        (
            list_definitions().any(|definition| definition.name == name),
            list_definitions().any(|definition| definition.owner.as_deref() == owner.or(Some(name))),
            !file.is_entry_point(),
            file.is_sibling_of(main),
        )
    })
}

/// An error with a location, which the driver's diagnostics lack.
static ERROR_PATTERN: Pattern = Pattern::new(r"^.+:\d+: (?:fatal )?[eE]rror: ");

pub fn is_source_error(log: &str) -> bool {
    let has_relocation_overflow = log.contains("relocation truncated to fit") || log.contains("relocation overflow");
    ERROR_PATTERN.get_regex().is_match(log.as_bytes())
        || !list_undefined_symbols(log).is_empty()
        || has_relocation_overflow
}

pub fn list_undefined_symbols(log: &str) -> BTreeSet<&str> {
    let symbols = log.lines().filter_map(|line| Some(line.split_once("undefined reference to ")?.1));
    symbols.map(|symbol| symbol.trim_matches(['`', '\''])).collect()
}

/// The first errors, each with the student's line. An error in a library header gets the instantiating line.
pub fn summarize_errors(error: LoadError) -> LoadError {
    let LoadError::Compile(log) = error else { return error };
    let mut lines: Vec<_> = list_undefined_symbols(&log)
        .into_iter()
        .take(3)
        .map(|symbol| match symbol {
            "main" => "the program has no `main` function".to_owned(),
            _ => format!("`{}` is used, but no file defines it", symbol.split(['(', '[']).next().unwrap_or(symbol)),
        })
        .collect();
    let (mut instantiation_location, mut is_in_excerpt) = (None, false);
    for line in log.lines() {
        let solution_log_line = line.strip_prefix("./");
        if ERROR_PATTERN.get_regex().is_match(line.as_bytes()) {
            is_in_excerpt = solution_log_line.is_some();
            let relocated_error = instantiation_location
                .zip(line.split_once("error: "))
                .map(|(location, (_, text))| format!("{location}: error: {text}"));
            lines.push(solution_log_line.map(str::to_owned).or(relocated_error).unwrap_or_else(|| line.to_owned()));
        } else if is_in_excerpt && line.starts_with(' ') && line.contains(" |") {
            lines.push(line.to_owned());
        } else {
            is_in_excerpt = false;
            instantiation_location = solution_log_line
                .and_then(|line| Some(line.split_once(":   required from")?.0))
                .or(instantiation_location);
        }
    }
    let lines: Vec<_> = lines.iter().map(|line| crate::text::truncate_chars(line, 400)).collect();
    LoadError::Compile(match &lines[..] {
        [] if log.contains("relocation") => "the global variables exceed the linker's size limit".to_owned(),
        [] => log,
        _ => lines.join("\n"),
    })
}
