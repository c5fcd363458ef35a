//! A file or directory, on disk or in an archive.

use std::collections::BTreeMap;
use std::fs::{self, FileType};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::{Archive, strip_archive_extension};

#[derive(Debug, Clone)]
pub struct Item {
    pub name: String,
    pub is_directory: bool,
    pub location: Location,
}

#[derive(Debug, Clone)]
pub enum Location {
    Disk(PathBuf, FileType),
    ArchiveFile(Arc<Archive>, usize),
    /// The indexes of the entries below the directory, and the length of its own path in theirs.
    ArchiveDirectory(Arc<Archive>, Vec<usize>, usize),
}

impl Item {
    /// Does not follow a symbolic link at `path`.
    pub fn from_path(path: PathBuf) -> io::Result<Self> {
        let file_type = path.symlink_metadata()?.file_type();
        Ok(Self::with_file_type(path, file_type))
    }

    fn with_file_type(path: PathBuf, file_type: FileType) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, is_directory: file_type.is_dir(), location: Location::Disk(path, file_type) }
    }

    /// The archive's root directory.
    pub fn from_archive(archive: Archive) -> Self {
        let entry_indices = (0..archive.entries.len()).collect();
        let location = Location::ArchiveDirectory(Arc::new(archive), entry_indices, 0);
        Self { name: String::new(), is_directory: true, location }
    }

    /// A directory's name, or a file's without its extension.
    pub fn stem(&self) -> &str {
        let stem = strip_archive_extension(&self.name).or_else(|| Some(self.name.rsplit_once('.')?.0));
        stem.filter(|stem| !self.is_directory && !stem.is_empty()).unwrap_or(&self.name)
    }

    /// Sorted by name.
    pub fn list_children(&self) -> io::Result<Vec<Self>> {
        let mut children = Vec::new();
        match &self.location {
            Location::Disk(path, _) => {
                let mut entries = path.read_dir()?.collect::<io::Result<Vec<_>>>()?;
                entries.sort_by_cached_key(fs::DirEntry::file_name);
                for entry in entries {
                    children.push(Self::with_file_type(entry.path(), entry.file_type()?));
                }
            }
            Location::ArchiveDirectory(archive, entry_indices, prefix_length) => {
                let mut directories = BTreeMap::<&str, Vec<usize>>::new();
                for &index in entry_indices {
                    let relative_path = &archive.entries[index].path[*prefix_length..];
                    if let Some((directory, _)) = relative_path.split_once('/') {
                        directories.entry(directory).or_default().push(index);
                    } else if !relative_path.is_empty() {
                        let location = Location::ArchiveFile(Arc::clone(archive), index);
                        children.push(Self { name: relative_path.to_owned(), is_directory: false, location });
                    }
                }
                for (name, entry_indices) in directories {
                    let location =
                        Location::ArchiveDirectory(Arc::clone(archive), entry_indices, prefix_length + name.len() + 1);
                    children.push(Self { name: name.to_owned(), is_directory: true, location });
                }
                children.sort_by(|a, b| a.name.cmp(&b.name));
            }
            Location::ArchiveFile(..) => {}
        }
        Ok(children)
    }

    /// Whether this directory has a child called `name`. An I/O error counts as no; listing the directory reports it.
    pub fn has_child(&self, name: &str) -> bool {
        match &self.location {
            Location::Disk(path, _) => self.is_directory && path.join(name).symlink_metadata().is_ok(),
            Location::ArchiveDirectory(archive, entry_indices, prefix_length) => entry_indices
                .iter()
                .any(|&index| archive.entries[index].path[*prefix_length..].split('/').next() == Some(name)),
            Location::ArchiveFile(..) => false,
        }
    }

    /// A regular file's bytes, or `None` if there are more than `max_bytes`.
    pub fn read_bytes(&self, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
        let size = match &self.location {
            Location::Disk(path, _) => path.symlink_metadata()?.len(),
            Location::ArchiveFile(archive, index) => archive.entries[*index].size,
            Location::ArchiveDirectory(..) => 0,
        };
        if size > max_bytes {
            return Ok(None);
        }
        self.read_prefix(max_bytes + 1).map(|bytes| Some(bytes).filter(|bytes| bytes.len() as u64 <= max_bytes))
    }

    /// The first `length` bytes of a regular file.
    pub fn read_prefix(&self, length: u64) -> io::Result<Vec<u8>> {
        match &self.location {
            Location::Disk(path, _) if self.is_regular_file() => read_file_prefix(path, length),
            Location::ArchiveFile(archive, index) if self.is_regular_file() => archive.read_entry(*index, length),
            _ => Err(io::Error::other("not a regular file")),
        }
    }

    pub fn is_regular_file(&self) -> bool {
        match &self.location {
            Location::Disk(_, file_type) => file_type.is_file(),
            Location::ArchiveFile(archive, index) => archive.entries[*index].is_regular_file,
            Location::ArchiveDirectory(..) => false,
        }
    }

    /// Whether this is an archive entry whose path leads out of its parent directory.
    pub fn is_path_traversal(&self) -> bool {
        self.name == ".." || self.name.contains('\0')
    }
}

fn read_file_prefix(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    // The flags guard against a file that was swapped for a link or a FIFO after it was listed.
    let file = fs::File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(length) as usize);
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
