//! Substitutes for headers that the compiler does not find.

use std::path::Path;

use crate::languages::launch::LoadError;
use crate::languages::task::Task;
use crate::model::File;
use crate::source::SourceFile;

/// Searched after every other directory.
pub const INCLUDE_DIRECTORY: &str = "kata-include/headers";
const MAX_SUBSTITUTES: usize = 12;
const MIN_SIMILARITY_RATIO: f32 = 0.8;

/// Headers of courses and other platforms, with the names that they declare.
const KNOWN_HEADERS: &[(&str, &str)] = &[
    ("cs50.h", "string get_char get_double get_float get_int get_long get_long_long get_string bool true false size_t"),
    ("conio.h", "getch _getch getche _getche kbhit _kbhit clrscr gotoxy textcolor textbackground cprintf putch"),
    ("uthash.h", "UT_hash_handle HASH_ADD HASH_ADD_INT HASH_ADD_STR HASH_FIND HASH_FIND_INT HASH_FIND_STR HASH_ITER"),
    ("stdafx.h", "_tmain _TCHAR printf scanf cout cin"),
    ("pch.h", "printf scanf cout cin"),
];
const STANDARD_HEADERS: &str = "assert ctype errno float inttypes limits locale math signal stdarg stdbool stddef stdint \
                                stdio stdlib string time unistd algorithm array bitset cassert cctype chrono climits \
                                cmath cstdint cstdio cstdlib cstring ctime deque fstream functional iomanip iostream \
                                iterator list map memory numeric optional queue random set sstream stack stdexcept \
                                tuple unordered_map unordered_set utility vector bits/stdc++";
/// Parts of the compiler's and the linker's messages about a name without a declaration.
const UNDECLARED_MARKERS: [&str; 8] = [
    "not declared",
    "not been declared",
    "undeclared",
    "unknown type name",
    "does not name a type",
    "implicit declaration",
    "undefined reference",
    "is not a namespace",
];

#[derive(Debug, Default)]
pub struct HeaderSubstitutes {
    pub files: Vec<File>,
    pub notes: Vec<String>,
    /// The headers that are not installed, whose substitutes are empty.
    missing_headers: Vec<String>,
}

impl HeaderSubstitutes {
    /// Returns whether `log` reports a missing header that now has a substitute.
    pub fn substitute_missing_header(&mut self, task: &Task, log: &str) -> bool {
        let Some(name) = log.lines().find_map(parse_missing_header) else { return false };
        let path = format!("{INCLUDE_DIRECTORY}/{name}");
        let is_normalized = name.split('/').all(|component| !matches!(component, "" | "." | ".."));
        if !is_normalized || self.files.len() >= MAX_SUBSTITUTES || self.files.iter().any(|file| file.path == path) {
            return false;
        }
        let suffix = name.replace('\\', "/").to_lowercase();
        let local_header = task.files.iter().find(|file| Path::new(&file.path.to_lowercase()).ends_with(&suffix));
        let text = if let Some(local_header) = local_header {
            self.notes.push(format!(
                "`#include \"{name}\"` was read as {}; file names must match exactly on Linux",
                local_header.path
            ));
            format!("#include \"{}{}\"\n", "../".repeat(path.matches('/').count()), local_header.path)
        } else if find_header_exports(name).is_some() || !(is_quoted_include(task, name) || is_misspelled(name)) {
            self.notes.push(format!("the header {name} is not installed, and was ignored"));
            self.missing_headers.push(name.to_owned());
            String::new()
        } else {
            return false;
        };
        self.files.push(File { path, bytes: text.as_bytes().into() });
        true
    }

    /// `log` is that of a build with these substitutes. The error is `PackageNotFound` if a missing header caused it.
    pub fn classify_error(&self, task: &Task, log: String) -> LoadError {
        let first_error = log.lines().find(|line| line.contains("error: ") || line.contains("undefined reference"));
        let first_error = first_error.unwrap_or_default();
        let is_required = |header: &&String| match find_header_exports(header) {
            Some(names) => {
                let is_quoted_in_error = |name| first_error.split(['\'', '`']).any(|quoted_text| quoted_text == name);
                // A parameter of an undeclared type can cause any error.
                let has_string_token = |file: &SourceFile| {
                    file.parse().is_ok_and(|tree| tree.root().tokens().any(|token| token.text() == "string"))
                };
                names.split(' ').any(is_quoted_in_error) || (*header == "cs50.h" && has_string_token(task.main))
            }
            None => UNDECLARED_MARKERS.iter().any(|marker| first_error.contains(marker)),
        };
        match self.missing_headers.iter().find(is_required) {
            Some(header) => LoadError::PackageNotFound(header.clone()),
            None => LoadError::Compile(log),
        }
    }
}

/// GCC's and Clang's forms of the message.
fn parse_missing_header(line: &str) -> Option<&str> {
    let (_, message) = line.split_once(": fatal error: ").filter(|_| line.starts_with("./"))?;
    let name =
        message.strip_suffix(": No such file or directory").or_else(|| message.strip_suffix(" file not found"))?;
    Some(name.trim_matches('\''))
}

fn find_header_exports(header: &str) -> Option<&'static str> {
    KNOWN_HEADERS.iter().find(|(name, _)| *name == header).map(|(_, names)| *names)
}

/// A quoted include names a file of the submission.
fn is_quoted_include(task: &Task, name: &str) -> bool {
    task.list_related_sources().any(|file| file.text().contains(&format!("\"{name}\"")))
}

fn is_misspelled(name: &str) -> bool {
    let stem = name.split(['.', ',']).next().unwrap_or(name).trim().to_lowercase();
    let is_similar =
        |standard_header: &str| similar::TextDiff::from_chars(standard_header, &stem).ratio() >= MIN_SIMILARITY_RATIO;
    STANDARD_HEADERS.split(' ').any(is_similar)
}
