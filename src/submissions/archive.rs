//! A zip or tar archive, read one entry at a time. No entry's path is ever created on disk.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use flate2::read::MultiGzDecoder;
use tempfile::SpooledTempFile;
use zip::ZipArchive;

use super::read_error::MAX_SUBMISSION_BYTES;

const ARCHIVE_EXTENSIONS: [&str; 4] = [".zip", ".tar", ".tar.gz", ".tgz"];
pub const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const TAR_MAGIC: &[u8] = b"ustar";
const TAR_MAGIC_OFFSET: usize = 257;

trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

pub struct Archive {
    storage: Mutex<Storage>,
    pub entries: Vec<Entry>,
    /// Whether two entries share a name, of which only the last can be read.
    pub has_duplicate_names: bool,
}

enum Storage {
    Zip(ZipArchive<Box<dyn ReadSeek>>),
    /// A tar stream has no random access, so its contents are spooled. `offsets` is parallel to `entries`.
    Tar {
        spool: SpooledTempFile,
        offsets: Vec<u64>,
    },
}

pub struct Entry {
    /// With `/` between components, and at the end of a directory's own entry. It may contain `..`.
    pub path: String,
    /// False for a link, a FIFO or a device.
    pub is_regular_file: bool,
    /// The declared size; a zip entry may decompress to more.
    pub size: u64,
}

/// `name` without its archive extension, if it has one.
pub fn strip_archive_extension(name: &str) -> Option<&str> {
    ARCHIVE_EXTENSIONS.iter().find_map(|extension| {
        let (stem, suffix) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        suffix.eq_ignore_ascii_case(extension).then_some(stem)
    })
}

impl Archive {
    /// The format comes from the content. A tar stream of more than `max_tar_bytes` is an error.
    pub fn open(mut source: impl Read + Seek + Send + 'static, max_tar_bytes: u64) -> io::Result<Self> {
        let mut header = Vec::new();
        source.by_ref().take(512).read_to_end(&mut header)?;
        source.rewind()?;
        if header.starts_with(GZIP_MAGIC) {
            Self::open_tar(MultiGzDecoder::new(source), max_tar_bytes)
        } else if header.get(TAR_MAGIC_OFFSET..).is_some_and(|rest| rest.starts_with(TAR_MAGIC)) {
            Self::open_tar(source, max_tar_bytes)
        } else {
            Self::open_zip(Box::new(source))
        }
    }

    fn open_zip(source: Box<dyn ReadSeek>) -> io::Result<Self> {
        let zip = ZipArchive::new(source)?;
        let read_entry = |index| {
            let entry = zip.by_index_data(index)?;
            Ok(Entry { path: normalize_path(&entry.name()?), is_regular_file: !entry.is_symlink(), size: entry.size() })
        };
        let entries = (0..zip.len()).map(read_entry).collect::<io::Result<_>>()?;
        Ok(Self { has_duplicate_names: zip.has_duplicate_names(), storage: Mutex::new(Storage::Zip(zip)), entries })
    }

    fn open_tar(source: impl Read, max_bytes: u64) -> io::Result<Self> {
        let mut stream = source.take(max_bytes + 1);
        // Draining the stream verifies gzip's checksum.
        let archive =
            Self::spool_tar(&mut stream).and_then(|archive| io::copy(&mut stream, &mut io::sink()).map(|_| archive));
        if stream.limit() == 0 {
            return Err(io::Error::other(format!(
                "the uncompressed size exceeds the limit of {} MiB",
                max_bytes >> 20
            )));
        }
        archive
    }

    fn spool_tar(stream: impl Read) -> io::Result<Self> {
        let mut spool = tempfile::spooled_tempfile(MAX_SUBMISSION_BYTES as usize);
        let (mut entries_by_path, mut has_duplicate_names) = (BTreeMap::new(), false);
        for entry in tar::Archive::new(stream).entries()? {
            let mut entry = entry?;
            let kind = entry.header().entry_type();
            if kind.is_pax_global_extensions() {
                continue;
            }
            let suffix = if kind.is_dir() { "/" } else { "" };
            let path = normalize_path(&format!("{}{suffix}", String::from_utf8_lossy(&entry.path_bytes())));
            let (offset, size, is_regular) = (spool.stream_position()?, entry.size(), kind.is_file());
            // A larger entry is refused by its declared size, so it is never read.
            if is_regular && size <= MAX_SUBMISSION_BYTES && io::copy(&mut entry, &mut spool)? < size {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let previous_entry =
                entries_by_path.insert(path.clone(), (Entry { path, is_regular_file: is_regular, size }, offset));
            has_duplicate_names |= previous_entry.is_some() && !kind.is_dir();
        }
        let (entries, offsets) = entries_by_path.into_values().unzip();
        Ok(Self { storage: Mutex::new(Storage::Tar { spool, offsets }), entries, has_duplicate_names })
    }

    /// Reads at most `max_bytes` bytes of the entry at `index`.
    pub fn read_entry(&self, index: usize, max_bytes: u64) -> io::Result<Vec<u8>> {
        let (mut bytes, size) = (Vec::new(), self.entries[index].size);
        match &mut *self.storage.lock().unwrap_or_else(PoisonError::into_inner) {
            Storage::Zip(zip) => zip.by_index(index)?.take(max_bytes).read_to_end(&mut bytes)?,
            Storage::Tar { .. } if size > MAX_SUBMISSION_BYTES => return Err(io::ErrorKind::FileTooLarge.into()),
            Storage::Tar { spool, offsets } => {
                spool.seek(SeekFrom::Start(offsets[index]))?;
                spool.take(max_bytes.min(size)).read_to_end(&mut bytes)?
            }
        };
        Ok(bytes)
    }
}

/// Drops `.` and doubled separators, and rewrites an absolute path as one that starts with `..`.
fn normalize_path(name: &str) -> String {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let mut components: Vec<_> = name.split(SEPARATORS).filter(|component| !matches!(*component, "" | ".")).collect();
    let has_drive = components
        .first()
        .is_some_and(|first_component| matches!(first_component.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':']));
    if !components.is_empty() && (name.starts_with(SEPARATORS) || has_drive) {
        components.insert(0, "..");
    }
    if name.ends_with(SEPARATORS) {
        components.push("");
    }
    components.join("/")
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive").field("entries", &self.entries.len()).finish()
    }
}
