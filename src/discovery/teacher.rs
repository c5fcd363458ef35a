//! Reading a teacher's file, such as a reference, together with its sibling files.

use std::io;
use std::path::{Path, PathBuf};

use super::choice::{SearchOutcome, SourceChoice};
use super::driver::find_driver_solution;
use super::request::Request;
use super::solution::find_solution;
use super::submission::Submission;
use crate::model::File;

/// A teacher's file may import or read the files beside it, up to this size.
const MAX_SIBLING_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum TeacherFileError {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{} does not have the file extension of a supported language", path.display())]
    UnknownLanguage { path: PathBuf },
    #[error("{}: {reason}", path.display())]
    NoSolution { path: PathBuf, reason: String },
}

/// Reads the file at `path` with its siblings, or searches the directory at `path` as a submission.
pub fn read_teacher_file(path: &Path, request: &Request) -> Result<SourceChoice, TeacherFileError> {
    let to_error = |source| TeacherFileError::Io { path: path.to_owned(), source };
    if path.is_dir() {
        let read_entry = |name: String| Ok(File { bytes: std::fs::read(path.join(&name))?.into(), path: name });
        let files = list_directory_files(path).and_then(|names| names.into_iter().map(read_entry).collect());
        let reason = match find_solution(&Submission::from_files(files.map_err(to_error)?, request.languages), request)
        {
            SearchOutcome::Chosen(choice) => return Ok(choice),
            SearchOutcome::NotFound(reason) => reason.to_string(),
            SearchOutcome::Undecided(reason) => reason.to_string(),
        };
        return Err(TeacherFileError::NoSolution { path: path.to_owned(), reason });
    }
    let main = read_file(path).map_err(to_error)?;
    let mut files = read_helper_directory(&path.with_file_name(".")).map_err(to_error)?;
    files.retain(|file| file.path != main.path);
    files.push(main.clone());
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let submission = Submission::from_files(files, request.languages);
    let chosen_file = submission.find_candidate(&main.path);
    let chosen_file = chosen_file.ok_or_else(|| TeacherFileError::UnknownLanguage { path: path.to_owned() })?;
    let choice = find_driver_solution(&submission, &Request { chosen_file: Some(&main.path), ..*request });
    let mut choice =
        choice.unwrap_or_else(|| SourceChoice::new(&submission, chosen_file, request.symbols, request.symbol_kind));
    choice.add_supplied_files(request.supplied_files);
    Ok(choice)
}

/// The relative paths of the files under `directory`, sorted, without hidden files and build output.
pub fn list_directory_files(directory: &Path) -> io::Result<Vec<String>> {
    directory.read_dir()?;
    let is_included = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_build_directory = name == "__pycache__" || entry.path().join("CACHEDIR.TAG").exists();
        !name.starts_with('.') && !is_build_directory
    };
    let entries = walkdir::WalkDir::new(directory).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut paths = Vec::new();
    for entry in entries.filter_entry(is_included) {
        let entry = entry?;
        let relative_path = entry.path().strip_prefix(directory).ok().filter(|_| entry.file_type().is_file());
        paths.extend(relative_path.map(|path| path.to_string_lossy().into_owned()));
    }
    Ok(paths)
}

/// The file at `path`, under its name alone.
pub fn read_file(path: &Path) -> io::Result<File> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(File { path: name, bytes: std::fs::read(path)?.into() })
}

/// The files of `directory` that a teacher's file there can import or read, in no order.
pub fn read_helper_directory(directory: &Path) -> io::Result<Vec<File>> {
    let mut files = Vec::new();
    for entry in directory.read_dir()? {
        let path = entry?.path();
        let is_case_file = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
        let is_small_file = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_SIBLING_BYTES);
        if is_small_file && !is_case_file {
            files.extend(read_file(&path).ok().filter(|file| !file.path.starts_with('.')));
        }
    }
    Ok(files)
}
