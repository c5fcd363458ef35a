//! Linking a solution with the worker and with a generated table of its definitions.
//!
//! The table covers every kata of the run, so they can share a build. It follows the student's file, so that the
//! line numbers are unchanged, and has one row per line, so that an error identifies the row to disable.

use std::fmt::Write;
use std::path::PathBuf;

use super::gcc::{Compiler, STACK_OPTION, is_header, list_undefined_symbols, summarize_errors};
use super::sanitizer::{LEAKS_HEADER, SANITIZER_HEADER};
use super::settings::CHECK_MACRO;
use super::unit::TranslationUnit;
use crate::languages::build::embed_sources;
use crate::languages::launch::{LaunchSpec, LoadError};
use crate::languages::task::Task;
use crate::languages::tools::BuildTools;
use crate::text::{normalize_name, truncate_chars};

/// The table's file name in diagnostics.
const TABLE_FILE_NAME: &str = "kata-call";
const PRELUDE_FILE_NAME: &str = "kata_prelude.h";
const MAX_BUILD_ROUNDS: usize = 12;

pub const API_HEADER: (&str, &str) = ("kata_api.hpp", include_str!("worker/kata_api.hpp"));
pub const C_TABLE_HEADER: (&str, &str) = ("kata_c_table.h", include_str!("worker/kata_c_table.h"));
const WORKER_SOURCES: &[(&str, &str)] = &[
    ("worker.cpp", include_str!("worker/worker.cpp")),
    ("value.hpp", include_str!("worker/value.hpp")),
    ("codec.hpp", include_str!("worker/codec.hpp")),
    ("channel.hpp", include_str!("worker/channel.hpp")),
    ("nodes.hpp", include_str!("worker/nodes.hpp")),
    ("dispatch.hpp", include_str!("worker/dispatch.hpp")),
    ("steps.hpp", include_str!("worker/steps.hpp")),
    ("memory.hpp", include_str!("worker/memory.hpp")),
    SANITIZER_HEADER,
    LEAKS_HEADER,
    ("c_values.hpp", include_str!("worker/c_values.hpp")),
    ("c_calls.hpp", include_str!("worker/c_calls.hpp")),
    API_HEADER,
    C_TABLE_HEADER,
];

/// The placeholder for a string literal with the error message, in [`Row::fallback`].
pub const ERROR_PLACEHOLDER: &str = "KATA_ERROR";

#[derive(Debug, Default)]
pub struct Row {
    /// The function, method or variable that it registers. Empty for a row that describes a type.
    pub name: String,
    pub code: String,
    /// Replaces `code` if that does not compile or link.
    pub fallback: String,
}

#[derive(Debug)]
pub struct Table<'a> {
    /// The worker's headers, which `prelude` includes.
    pub headers: &'a [(&'a str, &'a str)],
    /// Precedes the student's file.
    pub prelude: String,
    /// The identifiers in each row that the linker may name start with `kata_entry` and the row's index.
    pub rows: Vec<Row>,
}

/// The directory that holds the worker's object file, `worker.o`.
pub fn build_worker(tools: BuildTools) -> Result<PathBuf, LoadError> {
    let compiler =
        Compiler { tools, dialect: "c++", options: &["-std=gnu++17", "-O1", "-c", STACK_OPTION], dependencies: &[] };
    compiler.build_embedded_sources(WORKER_SOURCES, "worker.o")
}

pub fn quote_text(text: &str) -> String {
    let escaped_text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "");
    format!("\"{escaped_text}\"")
}

impl Table<'_> {
    /// `compile_task` builds a task with an epilogue, further options, and the earlier builds that those name.
    pub fn build_solution(
        &self,
        task: &Task,
        unit: &TranslationUnit,
        tools: BuildTools,
        compile_task: impl Fn(&Task, &str, &[&str], &[PathBuf]) -> Result<LaunchSpec, LoadError>,
    ) -> Result<LaunchSpec, LoadError> {
        let worker_directories = [build_worker(tools)?];
        let object_path = worker_directories[0].join("worker.o").display().to_string();
        let files = [
            &unit.guard_shared_headers()[..],
            &embed_sources(self.headers),
            &embed_sources(&[(PRELUDE_FILE_NAME, &self.prelude)]),
        ]
        .concat();
        let task = &Task { files: &files, ..*task };
        let mut errors = vec![None; self.rows.len()];
        let mut remaining_rounds = 1..MAX_BUILD_ROUNDS;
        loop {
            let options = ["-include", PRELUDE_FILE_NAME, "-Wl,--wrap=main", &object_path];
            let log = match compile_task(task, &self.render_epilogue(unit, &errors), &options, &worker_directories) {
                Err(LoadError::Compile(log)) => log,
                build_result => {
                    return build_result
                        .and_then(|launch| self.require_callable_target(task, &errors).map(|()| launch));
                }
            };
            if remaining_rounds.start == 1 && list_undefined_symbols(&log).is_empty() {
                // Compile without the table: an unclosed brace in the file is otherwise reported in the table.
                compile_task(task, "", &["-include", PRELUDE_FILE_NAME, "-fsyntax-only"], &[])
                    .map_err(summarize_errors)?;
            }
            let is_changed = self.disable_failed_rows(&log, &mut errors) || self.disable_unused_rows(task, &mut errors);
            if !is_changed || remaining_rounds.next().is_none() {
                return Err(summarize_errors(LoadError::Compile(log)));
            }
        }
    }

    fn render_epilogue(&self, unit: &TranslationUnit, errors: &[Option<String>]) -> String {
        let mut text = "\n\n#if __INCLUDE_LEVEL__ == 0\n".to_owned();
        for path in &unit.added_paths {
            // Another source file may have a `main` of its own.
            let should_rename_main = !is_header(path);
            let (prefix, suffix) =
                if should_rename_main { ("#define main kata_main\n", "#undef main\n") } else { ("", "") };
            let root_prefix = "../".repeat(unit.get_main_depth());
            let _ = writeln!(text, "{prefix}#include \"{root_prefix}{path}\"\n{suffix}");
        }
        let _ = writeln!(text, "#ifndef {CHECK_MACRO}\n#line 1 \"{TABLE_FILE_NAME}\"");
        for (row, error) in self.rows.iter().zip(errors) {
            let fallback = error.as_ref().map(|error| row.fallback.replace(ERROR_PLACEHOLDER, &quote_text(error)));
            let _ = writeln!(text, "{}", fallback.as_ref().unwrap_or(&row.code).replace(['\n', '\r'], " "));
        }
        text + "#endif\n#endif\n"
    }

    /// Sets `errors` for each row that `log` reports. Returns whether `errors` changed.
    fn disable_failed_rows(&self, log: &str, errors: &mut [Option<String>]) -> bool {
        let message = match summarize_errors(LoadError::Compile(log.to_owned())) {
            LoadError::Compile(summary) => summary.lines().next().unwrap_or_default().to_owned(),
            _ => String::new(),
        };
        let is_in_table = message.contains("kata");
        let message = message.split_once("error: ").filter(|_| is_in_table).map_or(&*message, |(_, text)| text);
        // Other notes, such as those about overloads that were considered, name rows without an error.
        let is_error_context =
            |line: &&str| !line.contains("note: ") || line.contains("instantiation") || line.contains("expan");
        let parse_indices = |prefix: &str| -> Vec<usize> {
            let suffixes = log.lines().filter(is_error_context).flat_map(|line| line.split(prefix).skip(1));
            let digits = suffixes.filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
            digits.filter_map(|digits| digits.parse().ok()).collect()
        };
        let (line_numbers, row_indices) = (parse_indices(&format!("{TABLE_FILE_NAME}:")), parse_indices("kata_entry"));
        let callers = log.lines().filter_map(|line| Some(line.split_once("in function `")?.1));
        let symbols = list_undefined_symbols(log).into_iter().chain(callers);
        let symbol_names: Vec<_> =
            symbols.filter_map(|symbol| symbol.split(['(', '[', '\'']).next()?.rsplit("::").next()).collect();
        let mut is_changed = false;
        for (index, (row, error)) in self.rows.iter().zip(errors).enumerate() {
            let is_error_source = if symbol_names.is_empty() {
                line_numbers.contains(&(index + 1))
            } else {
                row_indices.contains(&index) || (!row.name.is_empty() && symbol_names.contains(&row.name.as_str()))
            };
            if is_error_source && error.is_none() {
                let undefined_message = format!("`{}` is declared, but no file defines it", row.name);
                let is_undefined =
                    list_undefined_symbols(log).iter().any(|symbol| symbol.contains(&format!("::{}(", row.name)));
                *error = Some(if is_undefined { undefined_message } else { truncate_chars(message, 300).into_owned() });
                is_changed = true;
            }
        }
        is_changed
    }

    /// The fallback for an error that names no row. Returns whether any row was disabled.
    fn disable_unused_rows(&self, task: &Task, errors: &mut [Option<String>]) -> bool {
        let symbols = task.symbols.iter().map(|symbol| symbol.name.as_str());
        let used_names: Vec<_> = task.target.list_names().into_iter().chain(symbols).map(normalize_name).collect();
        let is_unused = |row: &Row| !row.name.is_empty() && !used_names.contains(&normalize_name(&row.name));
        let unused_rows = self.rows.iter().zip(errors).filter(|(row, error)| error.is_none() && is_unused(row));
        unused_rows
            .map(|(_, error)| *error = Some("the submission fails to link when this function is included".to_owned()))
            .count()
            > 0
    }

    /// A function kata whose function is disabled has one error, and not one for each case.
    fn require_callable_target(&self, task: &Task, errors: &[Option<String>]) -> Result<(), LoadError> {
        let Some(function) = task.function else { return Ok(()) };
        let overloads = self.rows.iter().zip(errors).filter(|(row, _)| row.name == function.name);
        match overloads.map(|(_, error)| error.as_ref()).collect::<Option<Vec<_>>>().as_deref() {
            Some([error, ..]) => Err(LoadError::Compile(format!("`{}` cannot be called: {error}", function.name))),
            _ => Ok(()),
        }
    }
}
