//! `kata init`: creating a sample course that can be graded without changes.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result, WithPath};
use crate::suite;

macro_rules! course_files {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!("course/", $path)))),*]
    };
}

/// Writes the course, unless that would replace a file.
pub fn init_course(directory: &Path) -> Result<()> {
    let schema = format!("{:#}\n", suite::format_schema());
    let course_schema = crate::course::build_schema();
    let files = course_files![
        "course.yaml",
        "cases/median.yaml",
        "cases/median/reference.py",
        "cases/median/generate.py",
        "cases/median/unsorted.py",
        "solutions/sample-right/median.py",
        "solutions/sample-wrong/median.py",
    ];
    let files: Vec<_> = files
        .into_iter()
        .chain([("cases/kata.schema.json", &*schema), ("course.schema.json", &*course_schema)])
        .map(|(path, text)| (directory.join(path), text))
        .collect();
    if let Some((existing_path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Error::AlreadyExists { path: existing_path.to_owned() });
    }
    for (path, text) in files {
        fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, text)).with_path(&path)?;
    }
    Ok(())
}
