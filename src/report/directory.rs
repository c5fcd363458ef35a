//! The `--out` directory. A report is written to a draft directory, and its files are renamed once it is complete.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::json::write_json;
use super::sink::{Sink, write_buffered};
use crate::error::{Error, ReportError, Result, WithPath};
use crate::submissions::report_files::{
    DRAFT_DIRECTORY, EDITED_DIRECTORY, FEEDBACK_DIRECTORY, FEEDBACK_ZIP, GRADEBOOK_FILE, GRADES_FILE, INDEX_FILE,
    JUNIT_FILE, MANIFEST_FILE, MANUAL_FILE, RESULTS_FILE,
};

const LOCK_TIMEOUT: Duration = Duration::from_secs(1);

const MAX_STEM_BYTES: usize = 200;

/// What kata wrote in a directory. Nothing else there is ever replaced or deleted.
#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    whole_class: bool,
    files: BTreeSet<String>,
    /// By file. Version 0.1 wrote none.
    #[serde(default)]
    sha256: BTreeMap<String, String>,
}

pub struct ReportDirectory {
    path: PathBuf,
    previous_manifest: Manifest,
    _lock: File,
}

/// A file that the teacher edited, and the copy that keeps the edit.
pub struct EditBackup {
    pub original_path: PathBuf,
    pub backup_path: PathBuf,
    /// False if the previous report recorded no hash, so that the file only may have been edited.
    pub is_edit_confirmed: bool,
}

impl ReportDirectory {
    /// Creates and locks the directory, and checks that a report may be written there.
    pub fn open(path: &Path, can_replace_full_report: bool, has_gradebook: bool) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(create_report_error(path, ReportError::NotADirectory));
        }
        fs::create_dir_all(path).with_path(path)?;
        let lock = File::open(path).with_path(path)?;
        if !acquire_lock(&lock) {
            return Err(create_report_error(path, ReportError::Locked));
        }
        let manifest_path = path.join(MANIFEST_FILE);
        let previous_manifest: Manifest = match fs::read(&manifest_path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Manifest::default(),
            bytes => serde_json::from_slice(&bytes.with_path(&manifest_path)?)
                .map_err(|error| create_report_error(&manifest_path, ReportError::CorruptManifest(error)))?,
        };
        if previous_manifest.whole_class && !can_replace_full_report {
            return Err(create_report_error(path, ReportError::PartialOverwrite));
        }
        let directory = Self { path: path.to_owned(), previous_manifest, _lock: lock };
        for name in [RESULTS_FILE, GRADES_FILE, JUNIT_FILE, INDEX_FILE]
            .into_iter()
            .chain(has_gradebook.then_some(GRADEBOOK_FILE))
        {
            directory.check_replaceable(name)?;
        }
        let feedback_path = path.join(FEEDBACK_DIRECTORY);
        if feedback_path.symlink_metadata().is_ok() && !feedback_path.is_dir() {
            return Err(create_report_error(&feedback_path, ReportError::NotADirectory));
        }
        // This verifies that the directory is writable, and excludes it from the student list if it is among the
        // submissions.
        directory.write_manifest(&directory.previous_manifest)?;
        Ok(directory)
    }

    /// The previous report's file `name`, if there is one.
    pub fn find_previous_file(&self, name: &str) -> Option<PathBuf> {
        Some(self.path.join(name)).filter(|path| path.exists())
    }

    fn check_replaceable(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        if path
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_dir() || !self.previous_manifest.files.contains(name))
        {
            return Err(create_report_error(&path, ReportError::UnmanagedFile));
        }
        Ok(())
    }

    fn write_manifest(&self, manifest: &Manifest) -> Result<()> {
        let (temporary_path, target_path) =
            (self.path.join(format!("{MANIFEST_FILE}.new")), self.path.join(MANIFEST_FILE));
        let write_result =
            File::create(&temporary_path).and_then(|file| write_buffered(file, |out| write_json(manifest, out)));
        write_result.and_then(|()| fs::rename(temporary_path, &target_path)).with_path(target_path)
    }

    pub fn create_staged_report(self) -> Result<StagedReport> {
        let path = self.path.join(DRAFT_DIRECTORY);
        // A run that was killed leaves its draft behind.
        ignore_not_found(fs::remove_dir_all(&path)).with_path(&path)?;
        fs::create_dir_all(path.join(FEEDBACK_DIRECTORY)).with_path(&path)?;
        Ok(StagedReport { directory: self, path, hashes: Mutex::default() })
    }
}

pub struct StagedReport {
    directory: ReportDirectory,
    path: PathBuf,
    hashes: Mutex<BTreeMap<String, String>>,
}

impl StagedReport {
    pub fn add_file(&self, name: &str, write_content: impl FnOnce(&mut Sink) -> io::Result<()>) -> Result<()> {
        self.directory.check_replaceable(name)?;
        let mut hasher = Sha256::new();
        // On a case-insensitive file system, two ids may name one file; that must fail instead of overwriting it.
        File::create_new(self.path.join(name))
            .and_then(|file| write_buffered(HashingWriter(file, &mut hasher), write_content))
            .with_path(self.directory.path.join(name))?;
        self.hashes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(name.to_owned(), hex::encode(hasher.finalize()));
        Ok(())
    }

    /// Backs up edited files, moves the draft's files into the directory, and removes the previous report's stale
    /// files.
    pub fn publish_report(self, is_whole_class: bool, on_backup: impl Fn(EditBackup)) -> Result<()> {
        let ReportDirectory { path, previous_manifest, .. } = &self.directory;
        let sha256 = std::mem::take(&mut *self.hashes.lock().unwrap_or_else(PoisonError::into_inner));
        let files: BTreeSet<_> = sha256.keys().cloned().collect();
        let previous_files = previous_manifest.files.iter().filter(|name| is_report_file(name));
        for name in previous_files.clone() {
            let original_path = path.join(name);
            let is_recorded_hash = |hash: &String| {
                [&previous_manifest.sha256, &sha256].iter().any(|hashes| hashes.get(name) == Some(hash))
            };
            if hash_file(&original_path).with_path(&original_path)?.is_some_and(|hash| !is_recorded_hash(&hash)) {
                let backup_path = copy_to_unused_path(&original_path, &path.join(EDITED_DIRECTORY).join(name))?;
                on_backup(EditBackup {
                    original_path,
                    backup_path,
                    is_edit_confirmed: previous_manifest.sha256.contains_key(name),
                });
            }
        }
        fs::create_dir_all(path.join(FEEDBACK_DIRECTORY)).with_path(path.join(FEEDBACK_DIRECTORY))?;
        // If the run is killed after this point, the manifest must list the files of both reports.
        self.directory.write_manifest(&Manifest {
            whole_class: is_whole_class,
            files: &previous_manifest.files | &files,
            sha256: previous_manifest.sha256.clone(),
        })?;
        for name in &files {
            fs::rename(self.path.join(name), path.join(name)).with_path(path.join(name))?;
        }
        for stale_file in previous_files.filter(|name| !files.contains(*name)) {
            ignore_not_found(fs::remove_file(path.join(stale_file))).with_path(path.join(stale_file))?;
        }
        self.directory.write_manifest(&Manifest { whole_class: is_whole_class, files, sha256 })
    }
}

impl Drop for StagedReport {
    fn drop(&mut self) {
        // The next run removes whatever this leaves.
        let _ = fs::remove_dir_all(&self.path);
    }
}

struct HashingWriter<'a, W>(W, &'a mut Sha256);

impl<W: Write> Write for HashingWriter<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|length| self.1.update(&bytes[..*length]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// `None` if there is no regular file at `path`.
fn hash_file(path: &Path) -> io::Result<Option<String>> {
    match path.metadata() {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        Ok(metadata) if metadata.is_file() => {}
        _ => return Ok(None),
    }
    let mut hasher = Sha256::new();
    io::copy(&mut BufReader::with_capacity(1 << 16, File::open(path)?), &mut HashingWriter(io::sink(), &mut hasher))?;
    Ok(Some(hex::encode(hasher.finalize())))
}

/// Copies to `target`, or to `target` with a number before its extension, so that no earlier copy is replaced.
fn copy_to_unused_path(source: &Path, target: &Path) -> Result<PathBuf> {
    let extension = target.extension().unwrap_or_default().to_string_lossy();
    let numbered_paths = (2..).map(|number| target.with_extension(format!("{number}.{extension}")));
    let mut candidates = [target.to_owned()].into_iter().chain(numbered_paths);
    let copy_path = candidates.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    fs::create_dir_all(copy_path.with_file_name(""))
        .and_then(|()| fs::copy(source, &copy_path))
        .with_path(&copy_path)?;
    Ok(copy_path)
}

/// The path of a student's feedback. No two ids share one, and none leaves the directory.
pub fn get_feedback_path(id: &str, extension: &str) -> String {
    let mut stem = String::new();
    for (offset, c) in id.char_indices() {
        if c.is_alphanumeric() || c == '_' || offset > 0 && "-.,@+~() ".contains(c) {
            stem.push(c);
        } else {
            c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| _ = write!(stem, "%{byte:02X}"));
        }
    }
    if stem.is_empty() || stem.len() > MAX_STEM_BYTES {
        stem.truncate(stem.floor_char_boundary(MAX_STEM_BYTES));
        stem += &format!("%%{}", hex::encode(&Sha256::digest(id)[..16]));
    }
    format!("{FEEDBACK_DIRECTORY}/{stem}.{extension}")
}

/// An edited manifest must not make kata modify anything but a report's files.
fn is_report_file(name: &str) -> bool {
    match name.split_once('/') {
        Some((directory, file)) => directory == FEEDBACK_DIRECTORY && !file.contains('/'),
        None => [RESULTS_FILE, GRADES_FILE, JUNIT_FILE, INDEX_FILE, GRADEBOOK_FILE, MANUAL_FILE, FEEDBACK_ZIP]
            .contains(&name),
    }
}

fn ignore_not_found(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Waits briefly, since the forked child of a killed grader holds the lock until it execs. Some network file systems have
/// no locks, which is no reason to refuse a report.
fn acquire_lock(directory: &File) -> bool {
    let deadline = Instant::now() + LOCK_TIMEOUT;
    while let Err(TryLockError::WouldBlock) = directory.try_lock() {
        if Instant::now() >= deadline {
            return false;
        }
        std::thread::sleep(LOCK_TIMEOUT / 100);
    }
    true
}

fn create_report_error(path: &Path, source: ReportError) -> Error {
    Error::Report { path: path.to_owned(), source }
}
