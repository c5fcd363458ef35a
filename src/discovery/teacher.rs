//! Reading a teacher's file, such as a reference, together with its sibling files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::choice::SourceChoice;
use super::request::SymbolKind;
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
}

/// Reads the file at `path` with its siblings and the kata's `data_files`. `symbols` is empty for a program.
pub fn read_teacher_file(
    path: &Path,
    data_files: &[File],
    symbols: &[&str],
    kind: SymbolKind,
) -> Result<SourceChoice, TeacherFileError> {
    let to_error = |source| TeacherFileError::Io { path: path.to_owned(), source };
    let main = read_file(path).map_err(to_error)?;
    let mut files = read_helper_directory(&path.with_file_name(".")).map_err(to_error)?;
    files.retain(|file| file.path != main.path);
    files.push(main.clone());
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let submission = Submission::from_files(files, &BTreeMap::new());
    let chosen_file = submission.find_candidate(&main.path);
    let chosen_file = chosen_file.ok_or_else(|| TeacherFileError::UnknownLanguage { path: path.to_owned() })?;
    let mut choice = SourceChoice::new(&submission, chosen_file, symbols, kind);
    choice.add_data_files(data_files);
    Ok(choice)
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
