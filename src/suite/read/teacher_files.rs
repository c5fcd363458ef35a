//! The keys that may name a directory of the teacher's: solutions, `support` and `default_files`.

use std::path::Path;

use super::settings::{read_helper_file, read_one_or_many, read_source_file};
use crate::discovery::list_directory_files;
use crate::languages::{self, Language};
use crate::suite::definition::{HelperFile, SuppliedFile};
use crate::suite::node::Node;
use crate::suite::problem::Problem;

/// The directory that `node` names, with its files' relative paths. `None` if it names no directory.
fn read_directory(node: &Node, case_file: &Path) -> Result<Option<(HelperFile, Vec<String>)>, Problem> {
    let declared_path = node.get_text()?.replace('\\', "/").trim_end_matches('/').to_owned();
    let path = case_file.with_file_name("").join(&declared_path);
    if !path.is_dir() || declared_path.is_empty() {
        return Ok(None);
    }
    if path.canonicalize().is_ok_and(|directory| case_file.canonicalize().is_ok_and(|file| file.starts_with(directory)))
    {
        return Err(node.create_problem(format!("the directory `{declared_path}` holds the case file itself")));
    }
    match list_directory_files(&path) {
        Ok(paths) if paths.is_empty() => {
            Err(node.create_problem(format!("the directory `{declared_path}` has no files")))
        }
        Ok(paths) => Ok(Some((HelperFile { declared_path, path }, paths))),
        Err(error) => Err(node.create_problem(format!("{declared_path}: {error}"))),
    }
}

/// A source file, or a directory that is laid out as a submission is.
pub fn read_solution(
    node: &Node,
    case_file: &Path,
    languages: &[&'static dyn Language],
) -> Result<HelperFile, Problem> {
    if languages::find_by_path_among(node.get_text()?, languages).is_some() {
        return read_helper_file(node, case_file);
    }
    read_directory(node, case_file)?.map_or_else(|| read_source_file(node, case_file), |(directory, _)| Ok(directory))
}

pub fn read_supplied_files(node: &Node, case_file: &Path) -> Result<Vec<SuppliedFile>, Problem> {
    let get_name = |file: &HelperFile| file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let read_item = |item: &Node| {
        let Some((directory, paths)) = read_directory(item, case_file)? else {
            let file = read_helper_file(item, case_file)?;
            return Ok(vec![SuppliedFile { target_path: get_name(&file), file }]);
        };
        // A compiler finds sources in any directory, but an interpreter imports by path.
        let is_package = paths.iter().any(|path| path == "__init__.py");
        let is_script =
            |path: &str| languages::find_by_path(path).is_some_and(|language| language.get_spec().grammar.is_dynamic);
        let files = paths.iter().flat_map(|path| {
            let file = HelperFile {
                declared_path: format!("{}/{path}", directory.declared_path),
                path: directory.path.join(path),
            };
            let target_paths = [
                Some(format!("{}/{path}", get_name(&directory))),
                (!is_package && is_script(path)).then(|| path.clone()),
            ];
            target_paths.into_iter().flatten().map(move |target_path| SuppliedFile { target_path, file: file.clone() })
        });
        Ok(files.collect())
    };
    Ok(read_one_or_many(node, read_item)?.concat())
}
