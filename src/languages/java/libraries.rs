//! A kata's jars, merged into one that the sandbox can read.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::languages::launch::LoadError;
use crate::languages::testing::write_shared_files;
use crate::model::File;

pub const JAR_NAME: &str = "libraries.jar";
const MANIFEST_PATH: &str = "META-INF/MANIFEST.MF";
const SERVICES_DIRECTORY: &str = "META-INF/services/";

/// A jar of the system's, which is used if no earlier one has `class_file`.
pub struct SystemJar {
    pub path: &'static str,
    pub class_file: &'static str,
}

#[derive(Clone)]
pub struct MergedJar {
    /// Holds [`JAR_NAME`].
    pub directory: PathBuf,
    /// Whether it has the `class_file` of each system jar that was asked for.
    pub has_classes: Vec<bool>,
}

/// The compile server can read only `support_directory`, so the jar is written there, once in a run.
pub fn merge_libraries(
    support_directory: PathBuf,
    libraries: &[PathBuf],
    system_jars: &[SystemJar],
) -> Result<MergedJar, LoadError> {
    static MERGED_JARS: Mutex<BTreeMap<Vec<PathBuf>, MergedJar>> = Mutex::new(BTreeMap::new());
    let key = [support_directory.clone()]
        .into_iter()
        .chain(libraries.iter().cloned())
        .chain(system_jars.iter().map(|jar| jar.path.into()));
    let (key, mut merged_jars) = (key.collect::<Vec<_>>(), MERGED_JARS.lock().unwrap());
    if let Some(jar) = merged_jars.get(&key) {
        return Ok(jar.clone());
    }
    let mut merger = JarMerger {
        writer: ZipWriter::new(Cursor::new(Vec::new())),
        names: HashSet::new(),
        paths: HashSet::new(),
        services: BTreeMap::new(),
    };
    libraries.iter().try_for_each(|path| merger.add_jar(path))?;
    for jar in system_jars.iter().filter(|jar| Path::new(jar.path).is_file()) {
        if !merger.names.contains(jar.class_file) {
            merger.add_jar(Path::new(jar.path))?;
        }
    }
    let has_classes = system_jars.iter().map(|jar| merger.names.contains(jar.class_file)).collect();
    let directory =
        write_shared_files(&support_directory, &[File { path: JAR_NAME.to_owned(), bytes: merger.finish()?.into() }])?;
    Ok(merged_jars.entry(key).or_insert(MergedJar { directory, has_classes }).clone())
}

struct JarMerger {
    writer: ZipWriter<Cursor<Vec<u8>>>,
    names: HashSet<String>,
    paths: HashSet<PathBuf>,
    /// Several jars may each provide the same service.
    services: BTreeMap<String, Vec<u8>>,
}

impl JarMerger {
    /// Also adds the jars that its manifest's `Class-Path` names.
    fn add_jar(&mut self, path: &Path) -> Result<(), LoadError> {
        let format_error = |error| LoadError::Internal(format!("cannot read the library {}: {error}", path.display()));
        if self.paths.insert(path.canonicalize().map_err(format_error)?) {
            let manifest = self.copy_entries(path).map_err(format_error)?.replace("\r\n", "\n").replace("\n ", "");
            let names =
                manifest.lines().filter_map(|line| line.strip_prefix("Class-Path:")).flat_map(str::split_whitespace);
            names
                .map(|name| path.with_file_name(name))
                .filter(|path| path.is_file())
                .try_for_each(|path| self.add_jar(&path))?;
        }
        Ok(())
    }

    /// Returns the manifest.
    fn copy_entries(&mut self, path: &Path) -> io::Result<String> {
        let (mut archive, mut manifest) = (ZipArchive::new(Cursor::new(fs::read(path)?))?, String::new());
        for index in 0..archive.len() {
            let name = String::from_utf8_lossy(archive.by_index_raw(index)?.name_raw()).into_owned();
            if name == MANIFEST_PATH {
                archive.by_index(index)?.read_to_string(&mut manifest)?;
            } else if name.starts_with(SERVICES_DIRECTORY) && !name.ends_with('/') {
                let providers = self.services.entry(name).or_default();
                archive.by_index(index)?.read_to_end(providers)?;
                providers.push(b'\n');
            } else if !name.starts_with("META-INF/") && name != "module-info.class" && self.names.insert(name) {
                self.writer.raw_copy_file(archive.by_index_raw(index)?)?;
            }
        }
        Ok(manifest)
    }

    fn finish(mut self) -> io::Result<Vec<u8>> {
        for (name, providers) in self.services {
            self.writer.start_file(name, SimpleFileOptions::default())?;
            self.writer.write_all(&providers)?;
        }
        Ok(self.writer.finish()?.into_inner())
    }
}
