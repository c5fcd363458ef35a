//! The modules beside a Python file that it imports, which become its katas' `support`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::module::parse_python;
use crate::error::{Result, WithPath};
use crate::text::decode_text;

/// The files of the modules and packages beside `file` that `sources` import, directly or not, by relative path.
pub fn collect_helper_files(file: &Path, mut sources: Vec<String>) -> Result<BTreeMap<String, Vec<u8>>> {
    let directory = Path::new(".").join(file.with_file_name(""));
    let mut seen_names = BTreeSet::from([file.file_stem().unwrap_or_default().to_string_lossy().into_owned()]);
    let mut files = BTreeMap::new();
    while let Some(text) = sources.pop() {
        let source = parse_python(&text);
        let imports = source.get_outline().imports.iter().filter(|import| !import.is_relative);
        for name in imports.filter_map(|import| import.path.first()).filter(|name| seen_names.insert((*name).clone())) {
            let package_entries = WalkDir::new(directory.join(name)).into_iter().flatten();
            let paths = package_entries.map(|entry| entry.into_path()).chain([directory.join(format!("{name}.py"))]);
            for path in
                paths.filter(|path| path.extension().is_some_and(|extension| extension == "py") && path.is_file())
            {
                let bytes = fs::read(&path).with_path(&path)?;
                sources.push(decode_text(&bytes).into_owned());
                files.insert(path.strip_prefix(&directory).unwrap_or(&path).to_string_lossy().into_owned(), bytes);
            }
        }
    }
    Ok(files)
}
