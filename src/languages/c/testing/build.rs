//! Compiling a test file, and linking it with the solution and an adapter.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::languages::build::{CompileJob, OUTPUT_DIRECTORY, embed_sources};
use crate::languages::c::gcc::{
    is_header, is_source_error, list_undefined_symbols, summarize_errors, supports_zero_init,
};
use crate::languages::launch::LoadError;
use crate::languages::pattern::Pattern;
use crate::languages::testing::{TestTask, create_file};
use crate::languages::tools::BuildTools;
use crate::model::File;
use crate::sandbox::Command;
use crate::source::SourceFile;

pub const EXECUTABLE_NAME: &str = "tests";
const EVENTS_HEADER: (&str, &str) = ("kata_events.h", include_str!("kata_events.h"));
const MAIN_ADAPTER: (&str, &str) = ("main_adapter.c", include_str!("main_adapter.c"));
const GOOGLE_TEST_ADAPTER: (&str, &str) = ("gtest_adapter.cpp", include_str!("gtest_adapter.cpp"));
/// Included before the test file. For GoogleTest it is precompiled.
const PRELUDE_NAME: &str = "kata_prelude.h";
const MAIN_PRELUDE: &str = "void kata_exit(int) __asm__(\"kata_exit\") __attribute__((noreturn));\n";
const GOOGLE_TEST_PRELUDE: &str = "#include <gtest/gtest.h>\n";
const STUBS_PATH: &str = "kata_stubs.c";
const SOURCE_EXTENSIONS: [&str; 4] = ["c", "cpp", "cc", "cxx"];
const MAX_LINK_ROUNDS: usize = 4;

#[derive(Clone, Copy)]
pub struct TestBuild<'a> {
    pub task: &'a TestTask<'a>,
    pub tools: BuildTools<'a>,
    pub dialect: &'static str,
    /// Empty for a file with its own `main` and no framework.
    pub framework_libraries: &'a [&'a str],
}

fn is_source(file: &File) -> bool {
    SOURCE_EXTENSIONS.contains(&file.get_extension().as_str())
}

fn replace_all(file: &File, pattern: &Pattern, replacement: &str) -> File {
    File {
        path: file.path.clone(),
        bytes: pattern.get_regex().replace_all(&file.bytes, replacement.as_bytes()).as_ref().into(),
    }
}

impl TestBuild<'_> {
    /// Returns the directory that holds the executable, and a note for each function that the solution lacks.
    pub fn build_executable(&self) -> Result<(PathBuf, Vec<String>), LoadError> {
        let (mut files, missing_names) = (self.edit_files(), self.list_missing_functions());
        let stubs: String = missing_names
            .iter()
            .map(|name| format!("__attribute__((weak)) void {name}(void) {{ *(volatile int *)0 = 0; }}\n"))
            .collect();
        files.extend((!stubs.is_empty()).then(|| create_file(STUBS_PATH, &stubs)));
        match self.build_with_standard(&files, if self.dialect == "c" { "-std=gnu17" } else { "-std=gnu++17" }) {
            Err(LoadError::Compile(log)) if self.dialect == "c++" && log.contains("error: ") => {
                self.build_with_standard(&files, "-std=gnu++2b").map_err(|_| LoadError::Compile(log))
            }
            result => result,
        }
        .map(|(directory, names)| {
            let names = names.iter().chain(missing_names);
            (
                directory,
                names.map(|name| format!("no file defines `{name}`, so a test that calls it crashes")).collect(),
            )
        })
        .map_err(summarize_errors)
    }

    /// The reference's C functions that the solution does not define. Their tests must not pass on the C library's.
    fn list_missing_functions(&self) -> Vec<&String> {
        let is_c = self.task.solution_paths.first().is_some_and(|path| path.ends_with(".c"));
        let files = self.task.solution_files.iter().chain(self.task.support_files);
        let read_source =
            |file| Some(crate::languages::find_by_path(&File::get_name(file).to_lowercase())?.read_source(file));
        let sources: Vec<_> = files.filter(|_| is_c).filter_map(read_source).collect();
        // A file that does not parse may define anything.
        let may_define = |source: &SourceFile, name: &String| {
            let mut definitions = source.get_outline().definitions.iter();
            definitions.any(|definition| definition.name == *name && !definition.is_declaration)
                || !source.parse().is_ok_and(|tree| !tree.has_error())
        };
        let is_defined =
            |name: &String| sources.iter().any(|source| source.contains_identifier(name) && may_define(source, name));
        let is_tested = |name: &String| is_c && self.task.test_file.contains_identifier(name);
        self.task.solution_names.iter().filter(|name| is_tested(name) && !is_defined(name)).collect()
    }

    /// The test file first. The solution's `main` is renamed, and only the teacher's `exit` can end a test.
    fn edit_files(&self) -> Vec<File> {
        static EXIT_CALL: Pattern = Pattern::new(r"(^|[^\w.>:])(?:std)?(?:::)?exit(\s*\()");
        static MAIN_DEFINITION: Pattern = Pattern::new(r"\b(int|void|auto|signed|int32_t)(\s+)main(\s*\()");
        static MAIN_MACRO: Pattern = Pattern::new(r"#\s*define\s+main\b");
        let test_file = self.task.test_file.to_file();
        let renames_main = !MAIN_MACRO.get_regex().is_match(&test_file.bytes);
        let mut files = vec![if self.framework_libraries.is_empty() {
            replace_all(&test_file, &EXIT_CALL, "${1}kata_exit$2")
        } else {
            test_file
        }];
        files.extend_from_slice(self.task.support_files);
        files.extend(self.task.solution_files.iter().map(|file| match renames_main && is_source(file) {
            true => replace_all(file, &MAIN_DEFINITION, "$1${2}kata_solution_main$3"),
            false => file.clone(),
        }));
        files
    }

    fn create_command(&self, standard: &str) -> Command {
        let toolchain = self.tools.get_toolchain();
        Command::new(&toolchain.program)
            .args(["-pipe", "-w", "-fdiagnostics-color=never", "-fmax-errors=3", "-pthread", "-fno-pie", standard])
            .args(
                (self.dialect == "c++")
                    .then_some(["-D_GLIBCXX_ASSERTIONS", "-fsanitize=return", "-fsanitize-undefined-trap-on-error"])
                    .into_iter()
                    .flatten(),
            )
            .args(supports_zero_init(&toolchain.version).then_some("-ftrivial-auto-var-init=zero"))
            .env("LC_ALL", "C")
    }

    fn build_own_source(
        &self,
        standard: &str,
        sources: &[(&str, &str)],
        dialect: &str,
        output_name: &str,
    ) -> Result<PathBuf, LoadError> {
        let command = self.create_command(standard).args([
            "-c",
            "-x",
            dialect,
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

    /// The job has only the files that the test can include, so students whose headers are equal share its result.
    fn compile_test_file(
        &self,
        files: &[File],
        standard: &str,
        include_options: &BTreeSet<String>,
    ) -> Result<PathBuf, LoadError> {
        let (prelude, mut dependencies) =
            (if self.framework_libraries.is_empty() { MAIN_PRELUDE } else { GOOGLE_TEST_PRELUDE }, Vec::new());
        if !self.framework_libraries.is_empty() {
            dependencies.extend(
                self.build_own_source(
                    standard,
                    &[(PRELUDE_NAME, prelude)],
                    "c++-header",
                    &format!("{PRELUDE_NAME}.gch"),
                )
                .ok(),
            );
        }
        let is_needed = |file: &&File| file.path == files[0].path || !is_source(file) || is_included(file, files);
        let mut job_files: Vec<_> = files.iter().filter(is_needed).cloned().collect();
        job_files.push(create_file(format!("kata-prelude/{PRELUDE_NAME}"), prelude));
        let command = self
            .create_command(standard)
            .args(dependencies.iter().map(|directory| format!("-I{}", directory.display())))
            .args(["-Ikata-prelude", "-include", PRELUDE_NAME])
            .args(include_options)
            .args(self.task.compiler_flags)
            .args([
                "-c",
                "-x",
                self.dialect,
                &format!("./{}", files[0].path),
                "-o",
                &format!("{OUTPUT_DIRECTORY}/tests.o"),
            ]);
        self.tools.run_compile_job(&CompileJob {
            files: &job_files,
            command,
            dependencies: &dependencies,
            is_source_error,
        })
    }

    fn build_with_standard(&self, files: &[File], standard: &str) -> Result<(PathBuf, Vec<String>), LoadError> {
        let directories =
            files.iter().filter(|file| is_header(&file.path) || self.task.solution_paths.contains(&file.path));
        let directories = directories.flat_map(|file| Path::new(&file.path).ancestors().skip(1).take(2));
        let include_options: BTreeSet<_> =
            directories.take(100).map(|directory| format!("-idirafter./{}", directory.display())).collect();
        let (adapter, link_options) = match self.framework_libraries {
            [] => (MAIN_ADAPTER, &["-Wl,--wrap=main,--wrap=__assert_fail"][..]),
            libraries => (GOOGLE_TEST_ADAPTER, libraries),
        };
        let dependencies = [
            self.compile_test_file(files, standard, &include_options)?,
            self.build_own_source(standard, &[adapter, EVENTS_HEADER], self.dialect, "adapter.o")?,
        ];
        let link_files = |linked_files: &[&File], further_options: &[&str]| {
            let command = self
                .create_command(standard)
                .args([
                    "-O1",
                    "-no-pie",
                    "-Wl,--allow-multiple-definition",
                    "-o",
                    &format!("{OUTPUT_DIRECTORY}/{EXECUTABLE_NAME}"),
                ])
                .args(&include_options)
                .args([dependencies[0].join("tests.o"), dependencies[1].join("adapter.o")])
                .args(linked_files.iter().flat_map(|file| {
                    [format!("-x{}", if file.get_extension() == "c" { "c" } else { "c++" }), format!("./{}", file.path)]
                }))
                .args([link_options, further_options, &["-lm"]].concat())
                .args(self.task.compiler_flags);
            self.tools.run_compile_job(&CompileJob {
                files: &files[1..],
                command,
                dependencies: &dependencies,
                is_source_error,
            })
        };
        let mut seen_contents = BTreeSet::new();
        let is_expected = |file: &File| {
            file.path == STUBS_PATH
                || self.task.solution_paths.contains(&file.path)
                || self.task.support_files.contains(file)
        };
        let mut sources: Vec<_> = files[1..].iter().map(|file| (is_expected(file), file)).collect();
        sources.sort_by_key(|(is_expected, _)| !is_expected);
        sources.retain(|(_, file)| is_source(file) && !is_included(file, files) && seen_contents.insert(&file.bytes));
        let mut linked_files: Vec<_> =
            sources.extract_if(.., |(is_expected, _)| *is_expected).map(|(_, file)| file).collect();
        for round in 1.. {
            let log = match link_files(&linked_files, &[]) {
                Err(LoadError::Compile(log)) => log,
                result => return Ok((result?, Vec::new())),
            };
            let symbols = list_undefined_symbols(&log);
            let names: BTreeSet<_> = symbols
                .iter()
                .filter_map(|symbol| symbol.split(['(', '[', '<']).next()?.rsplit([' ', ':']).next())
                .collect();
            if names.is_empty() || names.contains("main") {
                return Err(LoadError::Compile(log));
            }
            let linked_count = linked_files.len();
            let may_define_symbol = |file: &File| {
                !is_test(file) && names.iter().any(|name| memchr::memmem::find(&file.bytes, name.as_bytes()).is_some())
            };
            linked_files.extend(
                sources
                    .extract_if(.., |(_, file)| round < MAX_LINK_ROUNDS && may_define_symbol(file))
                    .map(|(_, file)| file),
            );
            if linked_files.len() == linked_count {
                // A call of a missing function then crashes, and so costs only the tests that make it.
                let directory = link_files(&linked_files, &["-Wl,--unresolved-symbols=ignore-all"])
                    .map_err(|_| LoadError::Compile(log.clone()))?;
                return Ok((directory, names.into_iter().map(str::to_owned).collect()));
            }
        }
        unreachable!("a round that adds no file returns")
    }
}

/// Whether the test file or a header includes the source `file`, which then must not be linked too.
fn is_included(file: &File, files: &[File]) -> bool {
    let includers = files[..1].iter().chain(files.iter().filter(|file| is_header(&file.path)));
    let is_include_line = |line: &str| {
        line.trim_start().starts_with('#') && line.split(['"', '/', '<', '>']).any(|part| part == file.get_name())
    };
    includers.into_iter().any(|includer| String::from_utf8_lossy(&includer.bytes).lines().any(is_include_line))
}

/// A solution's own tests are never linked.
fn is_test(file: &File) -> bool {
    memchr::memmem::find(&file.bytes, b"gtest/gtest.h").is_some()
}
