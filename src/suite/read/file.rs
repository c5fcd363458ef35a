//! A whole case file: decoding it, reading each case, and what depends on all of them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use heck::ToSnakeCase;
use sha2::{Digest, Sha256};

use super::case::read_case;
use super::header::read_header;
use super::inference::infer_from_cases;
use super::scoring::{apply_kata_points, scale_points, separate_manual_cases, validate_manual_name};
use crate::suite::defaults::{KataDefaults, inherit_defaults};
use crate::suite::definition::{Case, Suite};
use crate::suite::keys::{self, Fields};
use crate::suite::node::{Node, NodeKind};
use crate::suite::problem::Problem;

pub const MAX_FILE_MIB: u64 = 64;
const MAX_CASES: usize = 200_000;
const MAX_PROBLEMS_SHOWN: usize = 20;
const MAX_TEST_NAME_CHARS: usize = 100;

/// Reads a case file, or renders its problems.
pub fn read_suite(name: &str, path: &Path, defaults: Option<&KataDefaults>) -> Result<Suite, Vec<String>> {
    let format_error = |reason: String| vec![format!("{}: {reason}", path.display())];
    let mut bytes = Vec::new();
    let read_result =
        std::fs::File::open(path).and_then(|file| file.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes));
    if read_result.map_err(|error| format_error(error.to_string()))? as u64 > MAX_FILE_MIB << 20 {
        return Err(format_error(format!(
            "the case file exceeds the size limit of {MAX_FILE_MIB} MiB; split it, or use `generate`"
        )));
    }
    let (source, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(&bytes);
    let parse_result = match source.find('\u{fffd}').filter(|_| has_invalid_bytes) {
        Some(offset) => Err(vec![Problem::new(offset, "invalid UTF-8; save the file with the UTF-8 encoding")]),
        None => parse_suite(name, path, &source, defaults),
    };
    let render_problem = |problem: &Problem| {
        let defaults_message = defaults.and_then(|defaults| defaults.render_problem(problem, &source));
        defaults_message.unwrap_or_else(|| problem.render_snippet(path, &source))
    };
    let (mut suite, inherited_text) =
        parse_result.map_err(|problems| problems.iter().map(render_problem).collect::<Vec<_>>())?;
    let mut hasher = Sha256::new_with_prefix(&bytes).chain_update(inherited_text);
    let mut pending_paths: BTreeSet<_> = suite.list_helper_files().map(|file| file.path.clone()).collect();
    let mut visited_paths = pending_paths.clone();
    while let Some(file) = pending_paths.pop_first() {
        if let Ok(paths) = crate::discovery::list_directory_files(&file) {
            hasher.update(paths.join("\0"));
            pending_paths.extend(paths.iter().map(|path| file.join(path)));
            continue;
        }
        let bytes = std::fs::read(&file).map_err(|error| format_error(format!("{}: {error}", file.display())))?;
        pending_paths.extend(
            list_referenced_siblings(&file, &bytes).into_iter().filter(|sibling| visited_paths.insert(sibling.clone())),
        );
        hasher.update(bytes);
    }
    suite.sha256 = hex::encode(hasher.finalize());
    Ok(suite)
}

/// The files beside the source file `path` that its `bytes` may import or open.
fn list_referenced_siblings(path: &Path, bytes: &[u8]) -> Vec<PathBuf> {
    let is_source = |path: &Path| crate::languages::find_by_path(&path.to_string_lossy()).is_some();
    if !is_source(path) {
        return Vec::new();
    }
    let (text, directory) = (String::from_utf8_lossy(bytes), path.with_file_name("."));
    let is_referenced = |sibling: &PathBuf| {
        let name = if is_source(sibling) { sibling.file_stem() } else { sibling.file_name() };
        text.contains(&*name.unwrap_or_default().to_string_lossy()) && sibling.is_file()
    };
    let entries = directory.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| path.with_file_name(entry.file_name())).filter(is_referenced).collect()
}

/// Also returns the text of the `defaults` that the suite inherits.
pub fn parse_suite(
    name: &str,
    path: &Path,
    source: &str,
    defaults: Option<&KataDefaults>,
) -> Result<(Suite, String), Vec<Problem>> {
    let root = Node::parse(source)?;
    if root.is_null() {
        return Err(root
            .create_problem(
                "the case file is empty; a kata needs `cases`, and `function`, `class`, `defines` or `program`",
            )
            .into());
    }
    let course_source = defaults.map(|defaults| defaults.pad_source(source));
    let course_root = course_source.as_deref().map(Node::parse).transpose()?;
    let mut fields = Fields::from_node(&root, keys::KATA_KEYS)?;
    let inherited_text = course_root.as_ref().map(|root| inherit_defaults(&mut fields, root)).transpose()?;
    let course_languages = defaults.map_or(crate::languages::ALL, |defaults| &defaults.languages);
    let (mut suite, defaults) = read_header(name, path, &fields, course_languages)?;
    let nodes = match fields.get_node("cases").map(|cases| (cases, &cases.kind)) {
        Some((cases, NodeKind::List(nodes))) if nodes.len() > MAX_CASES => {
            Err(cases.create_problem(format!("`cases` has {} cases, and the limit is {MAX_CASES}", nodes.len())))
        }
        Some((_, NodeKind::List(nodes))) if !nodes.is_empty() => Ok(nodes),
        Some((cases, _)) => {
            Err(cases.create_problem("`cases` must be a list of at least one case, each starting with `- `"))
        }
        None => Err(root.create_problem("this kata has no `cases`")),
    };
    let (nodes, mut problems) = (nodes?, Vec::new());
    for (index, node) in nodes.iter().enumerate() {
        match read_case(node, index + 1, &mut suite, &defaults)
            .and_then(|case| validate_manual_name(case, node, &suite))
        {
            Ok(case) => suite.cases.push(case),
            Err(problem) if problems.contains(&problem) => {}
            Err(problem) => problems.push(problem),
        }
        if problems.len() == MAX_PROBLEMS_SHOWN {
            break;
        }
    }
    if !problems.is_empty() {
        return Err(problems);
    }
    let has_scenario = suite.cases.iter().any(|case| case.as_explicit().is_some() || case.as_generated().is_some());
    let memory_index = suite.cases.iter().position(|case| matches!(case.body, crate::suite::CaseBody::MemorySafety));
    if let Some(index) = memory_index.filter(|_| !has_scenario) {
        return Err(nodes[index]
            .create_problem("`memory_safe` needs another case with a call, steps or a program's input")
            .into());
    }
    apply_kata_points(&mut suite, &fields)?;
    assign_test_names(&mut suite.cases);
    separate_manual_cases(&mut suite);
    infer_from_cases(&mut suite);
    Ok((suite, inherited_text.unwrap_or_default()))
}

impl Suite {
    /// Every case in file order, manual ones included, so that each test file can be replaced by its tests.
    pub fn take_cases(&mut self) -> Vec<Case> {
        let mut cases = std::mem::take(&mut self.cases);
        self.manual_cases.drain(..).for_each(|(index, case)| cases.insert(index, case));
        cases
    }

    pub fn set_cases(&mut self, mut cases: Vec<Case>) {
        if let Some(target_total) = self.pending_points.take() {
            scale_points(&mut cases, target_total);
        }
        assign_test_names(&mut cases);
        self.cases = cases;
        separate_manual_cases(self);
    }
}

impl From<Problem> for Vec<Problem> {
    fn from(problem: Problem) -> Self {
        vec![problem]
    }
}

fn assign_test_names(cases: &mut [Case]) {
    let (mut used_names, mut repeat_counts) = (HashSet::new(), HashMap::new());
    for (index, case) in cases.iter_mut().enumerate() {
        let mut stem: String =
            case.name.replace(['\'', '’'], "").to_snake_case().chars().take(MAX_TEST_NAME_CHARS).collect();
        if stem.is_empty() {
            stem = format!("case_{}", index + 1);
        }
        case.test_name.clone_from(&stem);
        while !used_names.insert(case.test_name.clone()) {
            let repeat_count = repeat_counts.entry(stem.clone()).or_insert(1);
            *repeat_count += 1;
            case.test_name = format!("{stem}_{repeat_count}");
        }
    }
}
