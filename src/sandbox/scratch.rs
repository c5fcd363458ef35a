//! The one directory that a process may write to.

use std::fmt::Debug;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustix::fs::{AtFlags, Mode, OFlags, Timespec};
use rustix::io::Errno;
use rustix::process::Resource;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::fault::ResourceFault;
use super::limits::{MAX_COMPILER_FILE_MIB, MAX_DESCRIPTORS, MAX_SCRATCH_MIB, get_hard_limit};

/// The size charged for an empty file, which bounds the file count.
const MIN_FILE_BYTES: u64 = 4096;
const MIN_FREE_INODES: u64 = 64;

/// A user id that no other live process has, until this is dropped.
pub trait UserLease: Debug + Send + Sync {
    fn user_id(&self) -> u32;
}

/// The file operations recorded by the monitor. All stay false unless `is_monitored`.
#[derive(Debug, Default)]
pub struct FileActivity {
    pub is_monitored: AtomicBool,
    pub has_written: AtomicBool,
    pub has_unlinked: AtomicBool,
    pub has_exhausted_descriptors: AtomicBool,
}

/// A private directory, removed when dropped.
#[derive(Debug)]
pub struct ScratchDirectory {
    root: TempDir,
    working_directory: PathBuf,
    /// The size of what the grader put there, which does not count against the quota.
    initial_bytes: u64,
    user_lease: Option<Box<dyn UserLease>>,
    pub(super) activity: Arc<FileActivity>,
}

impl ScratchDirectory {
    pub(super) fn create<'f>(
        workspace: &Path,
        files: impl IntoIterator<Item = (&'f str, &'f [u8])>,
        subdirectory: &Path,
        user_lease: Option<Box<dyn UserLease>>,
    ) -> io::Result<Self> {
        let mode = Permissions::from_mode(0o700);
        let root = tempfile::Builder::new().prefix("run-").rand_bytes(12).permissions(mode).tempdir_in(workspace)?;
        let working_directory = root.path().components().chain(subdirectory.components()).collect();
        let mut scratch = Self { root, working_directory, initial_bytes: 0, user_lease, activity: Arc::default() };
        for (name, bytes) in files {
            if let Some((parent, _)) = name.rsplit_once('/') {
                fs::create_dir_all(scratch.root().join(parent))?;
            }
            fs::write(scratch.root().join(name), bytes)?;
            scratch.initial_bytes += bytes.len() as u64 + MIN_FILE_BYTES * name.split('/').count() as u64;
        }
        if let Some(user_id) = scratch.user_id() {
            for entry in WalkDir::new(scratch.root()) {
                lchown(entry?.path(), Some(user_id), Some(user_id))?;
            }
        }
        Ok(scratch)
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn working_directory(&self) -> &Path {
        &self.working_directory
    }

    /// The user that the process runs as, if not the grader's. Files added later must be given to it.
    pub fn user_id(&self) -> Option<u32> {
        self.user_lease.as_ref().map(|lease| lease.user_id())
    }

    /// Up to `max_bytes` of the regular file at `path`, relative to the working directory. `None` if there is none.
    /// No symlink is followed, since the process could point one at a file that only the grader may read.
    pub fn read_file(&self, path: &str, max_bytes: usize) -> io::Result<Option<Vec<u8>>> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let subdirectory = self.working_directory.strip_prefix(self.root()).map_err(io::Error::other)?;
        let mut file = File::open(self.root())?;
        for component in subdirectory.join(path).components() {
            file = match component {
                Component::CurDir => continue,
                Component::Normal(name) => match rustix::fs::openat(&file, name, flags, Mode::empty()) {
                    Ok(descriptor) => descriptor.into(),
                    Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP | Errno::ACCESS | Errno::NXIO) => return Ok(None),
                    Err(error) => return Err(error.into()),
                },
                _ => return Ok(None),
            };
        }
        if !file.metadata()?.is_file() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        file.take(max_bytes as u64).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    /// Makes [`Self::list_written_files`] forget every write so far.
    pub fn reset_modification_times(&self) -> io::Result<()> {
        let times = rustix::fs::Timestamps { last_access: Timespec::default(), last_modification: Timespec::default() };
        self.list_visible_files().try_for_each(|entry| {
            Ok(rustix::fs::utimensat(rustix::fs::CWD, entry.path(), &times, AtFlags::SYMLINK_NOFOLLOW)?)
        })
    }

    /// The files written since [`Self::reset_modification_times`], relative to the working directory.
    pub fn list_written_files(&self) -> Vec<String> {
        let entries = self.list_visible_files().filter(|entry| entry.metadata().is_ok_and(|file| file.mtime() != 0));
        entries
            .filter_map(|entry| Some(entry.path().strip_prefix(&self.working_directory).ok()?.to_str()?.to_owned()))
            .collect()
    }

    /// The scratch directory is also the process's home, where libraries keep their caches in hidden directories.
    fn list_visible_files(&self) -> impl Iterator<Item = walkdir::DirEntry> {
        let is_visible = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries = WalkDir::new(&self.working_directory).min_depth(1).sort_by_file_name().into_iter();
        entries.filter_entry(is_visible).flatten().filter(|entry| entry.file_type().is_file())
    }

    /// Whether the process neither wrote nor unlinked a file. Without a monitor, only writes since
    /// [`Self::reset_modification_times`] can be ruled out.
    pub fn is_unchanged(&self) -> bool {
        let FileActivity { is_monitored, has_written, has_unlinked, .. } = &*self.activity;
        match is_monitored.load(Relaxed) {
            true => !has_written.load(Relaxed) && !has_unlinked.load(Relaxed),
            false => self.list_written_files().is_empty(),
        }
    }

    /// Whether the files here, plus `unlinked_bytes`, exceed [`MAX_SCRATCH_MIB`]. An error is the grader's own.
    pub fn exceeds_quota(&self, unlinked_bytes: u64) -> io::Result<bool> {
        let mut remaining_bytes = ((MAX_SCRATCH_MIB << 20) + self.initial_bytes).saturating_sub(unlinked_bytes);
        // Only a process that has opened a file for writing can have changed the directory's size.
        if self.activity.is_monitored.load(Relaxed) && !self.activity.has_written.load(Relaxed) {
            return Ok(remaining_bytes == 0);
        }
        for entry in WalkDir::new(self.root()).min_depth(1) {
            match entry.and_then(|entry| entry.metadata()) {
                Ok(metadata) => remaining_bytes = remaining_bytes.saturating_sub(metadata.size().max(MIN_FILE_BYTES)),
                Err(error) => match error.io_error().and_then(io::Error::raw_os_error) {
                    Some(libc::ENOENT | libc::ENOTDIR) => {}
                    // The process made a directory that cannot be measured, and that could hold anything.
                    Some(libc::EACCES | libc::ENAMETOOLONG | libc::ELOOP) => return Ok(true),
                    _ => return Err(error.into()),
                },
            }
            if remaining_bytes == 0 {
                break;
            }
        }
        Ok(remaining_bytes == 0)
    }

    /// For a failed case: an exhausted machine resource that the process's file activity suggests it needed.
    pub fn find_resource_fault(&self) -> Option<ResourceFault> {
        let activity = &self.activity;
        if activity.has_exhausted_descriptors.load(Relaxed) {
            return Some(ResourceFault::LowDescriptorLimit { limit: get_hard_limit(Resource::Nofile) });
        }
        let is_monitored = activity.is_monitored.load(Relaxed);
        if is_monitored && !activity.has_written.load(Relaxed) {
            return None;
        }
        // Without a monitor, writes are not recorded, so only a disk with under 1 MiB free counts as a fault.
        if self.is_free_space_below(if is_monitored { MAX_SCRATCH_MIB << 20 } else { 1 << 20 }) {
            return Some(ResourceFault::DiskFull);
        }
        let limit_bytes = get_hard_limit(Resource::Fsize);
        let has_file_at_limit = || {
            let mut files = WalkDir::new(self.root()).into_iter().filter_map(|entry| entry.ok()?.metadata().ok());
            files.any(|metadata| metadata.is_file() && metadata.size() >= limit_bytes)
        };
        (limit_bytes <= MAX_SCRATCH_MIB << 20 && (activity.has_unlinked.load(Relaxed) || has_file_at_limit()))
            .then_some(ResourceFault::LowFileSizeLimit { limit_bytes })
    }

    /// A machine resource that is below the limits set for compilers, whether or not it was needed.
    pub fn find_compiler_resource_fault(&self) -> Option<ResourceFault> {
        let (limit_bytes, limit) = (get_hard_limit(Resource::Fsize), get_hard_limit(Resource::Nofile));
        if self.is_free_space_below(MAX_SCRATCH_MIB << 20) {
            Some(ResourceFault::DiskFull)
        } else if limit_bytes < MAX_COMPILER_FILE_MIB << 20 {
            Some(ResourceFault::LowFileSizeLimit { limit_bytes })
        } else {
            (limit < MAX_DESCRIPTORS).then_some(ResourceFault::LowDescriptorLimit { limit })
        }
    }

    fn is_free_space_below(&self, required_bytes: u64) -> bool {
        // File systems without a fixed size or inode table report totals of zero.
        rustix::fs::statvfs(self.root()).is_ok_and(|stats| {
            (stats.f_blocks > 0 && stats.f_bavail.saturating_mul(stats.f_frsize) < required_bytes)
                || (stats.f_files > 0 && stats.f_favail < MIN_FREE_INODES)
        })
    }
}
