//! Why a class's download cannot be listed.
#![expect(missing_docs, reason = "each variant's message documents it")]

use std::io;

/// The cause of [`crate::Error::Download`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DownloadError {
    #[error("the solutions must be a directory, a zip or a tar archive ({0})")]
    NotAnArchive(io::Error),
    #[error("submission_metadata.yml: {0}")]
    MetadataUnreadable(io::Error),
    #[error("submission_metadata.yml exceeds the limit of {limit_mib} MiB")]
    MetadataTooLarge { limit_mib: u64 },
    #[error("submission_metadata.yml: {0}")]
    MetadataInvalid(serde_yaml::Error),
}
