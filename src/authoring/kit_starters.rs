//! The starter files of a student kit. Katas that share a `file` share one.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::starter::render_starter_file;
use crate::error::Result;
use crate::languages::Language;
use crate::model::Symbol;
use crate::suite::Suite;

/// Lines with one of these prefixes must precede every definition.
const IMPORT_PREFIXES: [&str; 4] = ["from __future__ import ", "import ", "#include ", "use "];

/// Each kata comes with the symbols of its exported cases, so that a starter names nothing of a hidden case.
pub fn build_starters(katas: &[(&Suite, Arc<[Symbol]>)], language: &dyn Language) -> Result<BTreeMap<PathBuf, String>> {
    let mut files = BTreeMap::<PathBuf, Vec<Suite>>::new();
    for (suite, symbols) in katas {
        let suites = files.entry(choose_path(suite, language)).or_default();
        // A file can define a name only once.
        match suites.iter_mut().find(|existing_suite| existing_suite.target.list_names() == suite.target.list_names()) {
            Some(existing_suite) => existing_suite.symbols = [&existing_suite.symbols[..], symbols].concat().into(),
            None => suites.push(copy_interface(suite, symbols)),
        }
    }
    let render_file = |(path, suites): (PathBuf, Vec<Suite>)| {
        let starters = suites.iter().map(|suite| render_starter_file(suite, language)).collect::<Result<Vec<_>>>()?;
        Ok((path, merge_starters(&starters)))
    };
    files.into_iter().map(render_file).collect()
}

/// The parts of `suite` that a starter is made from.
fn copy_interface(suite: &Suite, symbols: &Arc<[Symbol]>) -> Suite {
    Suite {
        name: suite.name.clone(),
        path: suite.path.clone(),
        sha256: String::new(),
        title: suite.title.clone(),
        description: suite.description.clone(),
        target: suite.target.clone(),
        symbols: Arc::clone(symbols),
        params: suite.params.clone(),
        return_type: suite.return_type.clone(),
        setup: Vec::new(),
        prompts: suite.prompts,
        limits: suite.limits,
        languages: suite.languages.clone(),
        course_languages: Vec::new(),
        preferred_file: None,
        data_files: Vec::new(),
        hidden_data_files: Vec::new(),
        support_files: Vec::new(),
        default_files: Vec::new(),
        reference: None,
        checkers: Vec::new(),
        mistakes: Vec::new(),
        copied_files: Vec::new(),
        test_files: Vec::new(),
        build_settings: Arc::clone(&suite.build_settings),
        libraries: Vec::new(),
        pending_points: None,
        cases: Vec::new(),
        manual_cases: Vec::new(),
    }
}

/// A relative path without `..`, with the extension of a starter file in `language`.
fn choose_path(suite: &Suite, language: &dyn Language) -> PathBuf {
    let extension = language.get_spec().extensions[0];
    let components = Path::new(suite.preferred_file.as_deref().unwrap_or_default()).components();
    let path: PathBuf = components.filter(|component| matches!(component, Component::Normal(_))).collect();
    if path.file_name().is_some() {
        path.with_extension(extension)
    } else {
        format!("{}.{extension}", suite.name).into()
    }
}

/// The imports of all `starters`, then their top-level blocks, each once.
fn merge_starters(starters: &[String]) -> String {
    if let [single_starter] = starters {
        return single_starter.clone();
    }
    let (mut imports, mut blocks) = (Vec::new(), Vec::<String>::new());
    for starter in starters {
        let mut follows_blank_line = true;
        for line in starter.split_inclusive('\n') {
            if IMPORT_PREFIXES.iter().any(|prefix| line.starts_with(prefix)) {
                imports.extend((!imports.contains(&line)).then_some(line));
                continue;
            }
            match blocks.last_mut() {
                Some(block) if !follows_blank_line || line.starts_with(char::is_whitespace) => *block += line,
                _ => blocks.push(line.to_owned()),
            }
            follows_blank_line = line == "\n";
        }
    }
    let mut unique_blocks = Vec::new();
    let imports = imports.concat();
    for block in [&imports].into_iter().chain(&blocks).map(|block| block.trim()).filter(|block| !block.is_empty()) {
        unique_blocks.extend((!unique_blocks.contains(&block)).then_some(block));
    }
    unique_blocks.join("\n\n") + "\n"
}
