//! Building a solution without a file that does not compile, so that only the cases that use its definitions fail.

use std::sync::Arc;

use super::launch::{LaunchSpec, LoadError};
use super::task::Task;
use crate::model::File;
use crate::source::{Rank, SourceFile};
use crate::text::normalize_name;

/// Calls `build`, and if a file's error would also fail the target's names in other files, again with that file empty.
pub fn build_without_broken_files(
    task: &Task,
    build: &dyn Fn(&Task) -> Result<LaunchSpec, LoadError>,
) -> Result<LaunchSpec, LoadError> {
    let build_result = build(task);
    let Err(LoadError::Compile(log)) = &build_result else { return build_result };
    let reported_files = task.list_related_sources().filter(|source| !source.bytes.is_empty());
    let reported_files = reported_files.filter_map(|source| Some((log.find(&format!("{}:", source.path))?, source)));
    let Some((_, broken_file)) = reported_files.min_by_key(|(offset, _)| *offset) else { return build_result };
    let Some(intact_file) = find_intact_file(task, broken_file) else { return build_result };

    let empty_file = File { path: broken_file.path.clone(), bytes: Arc::default() };
    let empty_source = Arc::new(SourceFile::new(&empty_file, broken_file.grammar, false));
    let is_broken = |path: &str| path == broken_file.path;
    let files: Vec<_> =
        task.files.iter().map(|file| if is_broken(&file.path) { &empty_file } else { file }).cloned().collect();
    let sources: Vec<_> = task
        .sources
        .iter()
        .map(|source| if is_broken(&source.path) { &empty_source } else { source })
        .cloned()
        .collect();
    let main = if is_broken(&task.main.path) { intact_file } else { task.main };
    match build_without_broken_files(&Task { files: &files, sources: &sources, main, ..*task }, build) {
        Ok(mut launch) => {
            launch.notes.push(describe_exclusion(&broken_file.submitted_path, log));
            Ok(launch)
        }
        Err(LoadError::Compile(_)) => build_result,
        other_result => other_result,
    }
}

pub fn describe_exclusion(path: &str, log: &str) -> String {
    format!("{path} was excluded, because it does not compile: {}", log.lines().next().unwrap_or_default())
}

/// A file that defines one of the target's names, of which `broken_file` defines no part.
fn find_intact_file<'a>(task: &Task<'a>, broken_file: &SourceFile) -> Option<&'a SourceFile> {
    let defines_name = |source: &SourceFile, name: &str| {
        source.get_outline().definitions.iter().any(|definition| {
            let top_level_name = (definition.rank > Rank::Local).then_some(&definition.name);
            definition.owner.iter().chain(top_level_name).any(|defined_name| normalize_name(defined_name) == name)
        })
    };
    let names: Vec<_> = task.target.list_names().into_iter().map(normalize_name).collect();
    let mut intact_names = names.iter().filter(|name| names.len() > 1 && !defines_name(broken_file, name));
    intact_names.find_map(|name| task.list_related_sources().find(|source| defines_name(source, name)))
}
