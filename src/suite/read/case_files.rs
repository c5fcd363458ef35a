//! The files that one case provides or expects.

use std::path::Path;

use super::settings::{read_helper_file, read_relative_path};
use crate::languages;
use crate::model::File;
use crate::suite::definition::Suite;
use crate::suite::keys::{self, Fields};
use crate::suite::node::{Node, NodeKind};
use crate::suite::problem::Problem;
use crate::text::normalize_name;

const MAX_COPIED_FILE_MIB: u64 = 64;

/// A path in a solution's directory, other than the graded file's.
pub fn read_case_path(node: &Node, suite: &Suite) -> Result<String, Problem> {
    let path = read_relative_path(node)?;
    let stem = normalize_name(path.rsplit_once('.').map_or("", |(stem, _)| stem));
    let is_named_after_kata =
        suite.target.list_names().into_iter().chain([&suite.name[..]]).any(|name| normalize_name(name) == stem)
            && languages::find_by_path(&path).is_some_and(|language| suite.accepts_language(language));
    let preferred_name = suite.preferred_file.as_deref().and_then(|file| Path::new(file).file_name());
    if is_named_after_kata || preferred_name.is_some_and(|name| *name == *path) {
        return Err(node.create_problem(format!("`{path}` has the name of the graded file; give it another name")));
    }
    Ok(path)
}

/// `suite` gains each file that is copied.
pub fn read_files(node: &Node, suite: &mut Suite) -> Result<Vec<File>, Problem> {
    let mut files: Vec<File> = Vec::new();
    for (key, content) in node.list_entries()? {
        let path = read_case_path(key, suite)?;
        if let Some(conflicting_file) = files.iter().find(|file| file.conflicts_with(&path)) {
            return Err(key.create_problem(format!("`{path}` conflicts with `{}`", conflicting_file.path)));
        }
        let bytes = if matches!(content.kind, NodeKind::Map(_)) {
            read_copied_file(content, suite)?
        } else {
            content.get_text()?.as_bytes().into()
        };
        files.push(File { path, bytes });
    }
    Ok(files)
}

pub fn read_copied_file(node: &Node, suite: &mut Suite) -> Result<std::sync::Arc<[u8]>, Problem> {
    let file = Fields::from_node(node, keys::COPIED_FILE_KEYS)?
        .read_optional("path", |path| read_helper_file(path, &suite.path))?;
    let file = file.ok_or_else(|| node.create_problem("expected the file's contents, or {path: <file>}"))?;
    if let Some((_, bytes)) = suite.copied_files.iter().find(|(copied_file, _)| *copied_file == file) {
        return Ok(bytes.clone());
    }
    if file.path.metadata().is_ok_and(|metadata| metadata.len() > MAX_COPIED_FILE_MIB << 20) {
        return Err(node.create_problem(format!("{} is larger than {MAX_COPIED_FILE_MIB} MiB", file.declared_path)));
    }
    let bytes: std::sync::Arc<[u8]> = std::fs::read(&file.path)
        .map_err(|error| node.create_problem(format!("{}: {error}", file.declared_path)))?
        .into();
    suite.copied_files.push((file, bytes.clone()));
    Ok(bytes)
}
