//! Why a report cannot be written, read or merged.
#![expect(missing_docs, reason = "each variant's message documents it")]

use std::path::PathBuf;

/// The cause of [`crate::Error::Report`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReportError {
    #[error("the path is not a directory; move it, or choose another --out directory")]
    NotADirectory,
    #[error("the report directory is locked by another kata process")]
    Locked,
    #[error("the manifest is corrupt ({0}); choose another --out directory")]
    CorruptManifest(serde_json::Error),
    #[error(
        "the directory contains a full report, and this run is partial; \
         pass --update, or choose another --out directory"
    )]
    PartialOverwrite,
    #[error(
        "the path is not in the report's manifest, so it is not overwritten; move it, or choose another --out directory"
    )]
    UnmanagedFile,
    #[error(
        "the report has format version {version}, and this version of kata reads versions 1 to {supported_version}"
    )]
    UnsupportedVersion { version: u32, supported_version: u32 },
    #[error("not a complete report from `kata grade --format json`: {0}")]
    InvalidJson(serde_json::Error),
    #[error(
        "`{field}` of {subject} is {stored_score}, but the computed value is {computed_score}; \
         to change a grade, set `score` in course.yaml and do not edit the report"
    )]
    InconsistentScore { subject: String, field: &'static str, stored_score: String, computed_score: String },
    #[error("the katas or cases of student `{id}` differ from those of the rest of the report")]
    InconsistentKatas { id: String },
    #[error("student `{id}` appears twice")]
    DuplicateStudent { id: String },
    #[error("not a shard: the report was created without --shard")]
    NotAShard,
    #[error("shard {index}/{shard_count} is missing")]
    InvalidShard { index: usize, shard_count: usize },
    #[error("shard {index}/{shard_count} is a duplicate of {}", other_path.display())]
    DuplicateShard { index: usize, shard_count: usize, other_path: PathBuf },
    #[error("incompatible with {}: {mismatch}", other_path.display())]
    MismatchedShard { other_path: PathBuf, mismatch: ShardMismatch },
    #[error("the shard's student count is {actual_count}, expected {expected_count}; check whether a shard was edited")]
    UnequalShards { expected_count: usize, actual_count: usize },
    #[error("this shard ran {language} with {version}, and another shard with {other_version}")]
    MismatchedToolchain { language: String, version: String, other_version: String },
}

/// How two shards differ.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ShardMismatch {
    #[error("the shard counts differ: {0} and {1}")]
    Count(usize, usize),
    #[error("the shards were run with different --student or --kata options")]
    Selection,
    #[error("the shards graded different sets of submissions")]
    Class,
    #[error("the shards' case files differ")]
    CaseFiles,
    #[error("the shards were run with different versions of kata, or only one with --no-sandbox")]
    Settings,
}
