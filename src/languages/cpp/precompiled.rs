//! Precompiling the standard headers that dominate the time to compile a small file.

use std::path::PathBuf;

use crate::languages::c::gcc::Compiler;
use crate::languages::task::Task;
use crate::languages::tools::BuildTools;
use crate::model::File;

const HEADER_NAME: &str = "kata_common.h";
const FALLBACK_DIRECTORY: &str = "kata-common";
/// A file gets the longest prefix that it includes of the first usable list. That keeps the precompiled headers few, since
/// each costs several compilations, and gives no file a declaration that it does not include.
const COMMON_HEADERS: [&[&str]; 3] =
    [&["bits/stdc++.h"], &["iostream", "vector", "algorithm"], &["vector", "algorithm", "string"]];

#[derive(Debug)]
pub struct PrecompiledHeader {
    pub directory: PathBuf,
    pub options: [String; 3],
    /// The header as text, for a compiler that cannot use the precompiled one.
    pub fallback: File,
}

/// `None` if the file has no common header, or if precompiling fails.
pub fn precompile_headers(task: &Task, tools: BuildTools, options: &[&str]) -> Option<PrecompiledHeader> {
    let headers = if task.settings.has_implicit_imports {
        COMMON_HEADERS[0].into()
    } else {
        select_headers(task.split_entry_point().0.text())
    };
    let text: String = headers.iter().map(|name| format!("#include <{name}>\n")).collect();
    // Clang does not search the include path for a precompiled header.
    if text.is_empty() || tools.get_toolchain().version.contains("clang") {
        return None;
    }
    let compiler = Compiler { tools, dialect: "c++-header", options, dependencies: &[] };
    let directory = compiler.build_embedded_sources(&[(HEADER_NAME, &text)], &format!("{HEADER_NAME}.gch")).ok()?;
    let options =
        [format!("-I{}", directory.display()), format!("-I{FALLBACK_DIRECTORY}"), format!("-include{HEADER_NAME}")];
    let fallback = File { path: format!("{FALLBACK_DIRECTORY}/{HEADER_NAME}"), bytes: text.as_bytes().into() };
    Some(PrecompiledHeader { directory, options, fallback })
}

fn select_headers(source: &str) -> Vec<&'static str> {
    let included_headers = list_leading_includes(source);
    let headers = COMMON_HEADERS.into_iter().find(|headers| included_headers.contains(&headers[0])).unwrap_or_default();
    headers.iter().copied().take_while(|name| included_headers.contains(name)).collect()
}

/// The `<...>` includes before any macro, declaration or header of the student's, which could change their meaning.
fn list_leading_includes(source: &str) -> Vec<&str> {
    let (mut names, mut rest) = (Vec::new(), source.trim_start_matches('\u{feff}'));
    loop {
        rest = rest.trim_start();
        let remaining_text = if let Some(comment) = rest.strip_prefix("//") {
            comment
                .split_once('\n')
                .filter(|(line, _)| !line.trim_end().ends_with('\\'))
                .map(|(_, remainder)| remainder)
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.split_once("*/").map(|(_, remainder)| remainder)
        } else {
            let operand = rest.strip_prefix('#').and_then(|directive| directive.trim_start().strip_prefix("include"));
            let include = operand.and_then(|operand| operand.trim_start().strip_prefix('<')?.split_once('>'));
            include.inspect(|(name, _)| names.push(*name)).map(|(_, remainder)| remainder)
        };
        let Some(remaining_text) = remaining_text else { return names };
        rest = remaining_text;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_leading_includes_are_precompiled() {
        let source = "/* a */ // b\n#include <vector>\n# include<iostream> // c\n#define N 1\n#include <algorithm>";
        assert_eq!(select_headers(source), ["iostream", "vector"]);
        assert_eq!(select_headers("#include <map>\n#include <bits/stdc++.h>"), ["bits/stdc++.h"]);
        assert_eq!(select_headers("#include <string>\n#include <vector>"), ["vector"]);
        assert!(select_headers("#define _GLIBCXX_DEBUG\n#include <iostream>").is_empty());
        assert!(select_headers("// \\\n#include <iostream>").is_empty());
    }
}
