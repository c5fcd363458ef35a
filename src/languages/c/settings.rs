//! A kata's `compiler_flags` and `implicit_imports`, in C and C++.

use crate::languages::launch::{LaunchSpec, LoadError};
use crate::languages::pattern::Pattern;
use crate::languages::task::Task;
use crate::model::{BuildSettings, File};

/// Defined while the student's own code is compiled for its warnings, so that the grader's is left out.
pub const CHECK_MACRO: &str = "KATA_CHECKS_FLAGS";
pub const IMPLICIT_HEADER_NAME: &str = "kata_implicit.h";
const IMPLICIT_C_HEADERS: [&str; 9] =
    ["assert", "ctype", "limits", "math", "stdbool", "stdint", "stdio", "stdlib", "string"];
/// For libc++, which has no header that includes all others.
const IMPLICIT_CPP_HEADERS: &str = "algorithm array bitset cassert cctype climits cmath cstdint cstdio cstdlib cstring deque \
    functional iomanip iostream limits list map memory numeric optional queue random set sstream stack string tuple \
    unordered_map unordered_set utility vector";

/// Whether `flag` can only reject code. Generated code need not satisfy it, so it applies in a pass of its own.
pub fn is_check_flag(flag: &str, task: &Task) -> bool {
    static OLD_STANDARD_PATTERN: Pattern = Pattern::new(r"^-std=\w+\+\+(98|03|0x|11|1y|14)$");
    flag.starts_with("-Werror")
        || flag == "-pedantic-errors"
        || (!task.target.is_program() && OLD_STANDARD_PATTERN.get_regex().is_match(flag.as_bytes()))
}

pub fn render_implicit_header(dialect: &str) -> File {
    let text = match dialect {
        "c" => IMPLICIT_C_HEADERS.map(|name| format!("#include <{name}.h>\n")).concat(),
        _ => {
            let includes: String = IMPLICIT_CPP_HEADERS.split(' ').map(|name| format!("#include <{name}>\n")).collect();
            format!(
                "#if __has_include(<bits/stdc++.h>)\n#include <bits/stdc++.h>\n#else\n{includes}#endif\nusing namespace std;\n"
            )
        }
    };
    File { path: IMPLICIT_HEADER_NAME.to_owned(), bytes: text.as_bytes().into() }
}

/// Calls `build`, and again without implicit imports if a definition of the student's may conflict with one.
pub fn build_with_settings(
    task: &Task,
    build: impl Fn(&Task) -> Result<LaunchSpec, LoadError>,
) -> Result<LaunchSpec, LoadError> {
    let log = match build(task) {
        Err(LoadError::Compile(log)) => log,
        result => return result,
    };
    let settings = &BuildSettings { has_implicit_imports: false, ..task.settings.clone() };
    let retry_result = task.settings.has_implicit_imports.then(|| build(&Task { settings, ..*task }).ok()).flatten();
    retry_result.ok_or_else(|| LoadError::Compile(log + &describe_ignored_build_file(task).unwrap_or_default()))
}

/// A student's build file is never run, so its macros and standard are missing from the build.
fn describe_ignored_build_file(task: &Task) -> Option<String> {
    static SETTING_PATTERN: Pattern = Pattern::new(r"\s(-D\w\S*|-std=\S+)|(\w+_STANDARD\s+\d+|compile_definitions)");
    let is_build_file = |file: &&File| {
        ["makefile", "gnumakefile", "cmakelists.txt"]
            .contains(&file.path.to_lowercase().rsplit('/').next().unwrap_or_default())
    };
    let flags: Vec<_> = task.settings.compiler_flags.values().flatten().collect();
    task.files.iter().filter(is_build_file).find_map(|file| {
        let settings = SETTING_PATTERN.get_regex().find_iter(&file.bytes);
        let mut settings = settings.map(|setting| String::from_utf8_lossy(setting.as_bytes()).trim().to_owned());
        let setting = settings.find(|setting| !flags.contains(&setting))?;
        Some(format!(
            "\n{} is not run, so its `{setting}` does not apply; the kata's `compiler_flags` can set that",
            file.path
        ))
    })
}
