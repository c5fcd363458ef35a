//! Recognises kata's own reports, which hold hidden cases and so must never become part of a submission.

use std::io::Read;

use flate2::read::GzDecoder;
use memchr::memmem;

use super::archive::GZIP_MAGIC;
use super::item::Item;
use crate::text::decode_text;

/// The entries of a report directory.
pub mod report_files {
    pub const RESULTS_FILE: &str = "results.json";
    pub const GRADES_FILE: &str = "grades.csv";
    pub const JUNIT_FILE: &str = "junit.xml";
    pub const INDEX_FILE: &str = "index.html";
    pub const GRADEBOOK_FILE: &str = "gradebook.csv";
    pub const MANUAL_FILE: &str = "manual.csv";
    pub const FEEDBACK_ZIP: &str = "feedback.zip";
    pub const FEEDBACK_DIRECTORY: &str = "feedback";
    pub const EDITED_DIRECTORY: &str = "edited";
    pub const MANIFEST_FILE: &str = ".kata-report";
    pub const DRAFT_DIRECTORY: &str = ".kata-draft";
    pub(super) const ALL: [&str; 11] = [
        RESULTS_FILE,
        GRADES_FILE,
        JUNIT_FILE,
        INDEX_FILE,
        GRADEBOOK_FILE,
        MANUAL_FILE,
        FEEDBACK_ZIP,
        FEEDBACK_DIRECTORY,
        EDITED_DIRECTORY,
        MANIFEST_FILE,
        DRAFT_DIRECTORY,
    ];
}

const SIGNATURE_BYTES: usize = 1024;

/// Whether `bytes` start as `results.json`, `junit.xml`, the class page or a Gradescope result does.
/// Content decides, since a report may have been redirected to any name.
pub fn is_report_content(bytes: &[u8]) -> bool {
    if bytes.starts_with(GZIP_MAGIC) {
        let mut prefix = Vec::new();
        // What was decompressed before an error is all that a solution could read, too.
        let _ = GzDecoder::new(bytes).take(1 << 20).read_to_end(&mut prefix);
        return !prefix.starts_with(GZIP_MAGIC) && is_report_content(&prefix);
    }
    let prefix = &bytes[..bytes.len().min(SIGNATURE_BYTES)];
    let text: String = decode_text(prefix).split_whitespace().collect();
    let has_signature = |signature: &str| memmem::find(bytes, signature.as_bytes()).is_some();
    match text.chars().next() {
        Some('{') => {
            [r#""toolchains""#, r#""max_score""#, r#""verdict""#].into_iter().all(has_signature)
                || [r#""test_name_format""#, r#""stdout_visibility""#].into_iter().all(has_signature)
        }
        Some('<') => text.contains(r#"<testsuitesname="kata""#) || text.contains("<title>Classreport:"),
        _ => false,
    }
}

/// If `children` are the listing of a report directory, removes the report's entries.
pub fn remove_report_entries(children: &mut Vec<Item>) {
    // A copy may lack the manifest. An unreadable index is reported when the submission is read.
    let is_report_marker = |item: &Item| match item.name.as_str() {
        report_files::MANIFEST_FILE => true,
        report_files::INDEX_FILE | report_files::JUNIT_FILE => {
            item.read_prefix(SIGNATURE_BYTES as u64).is_ok_and(|prefix| is_report_content(&prefix))
        }
        _ => false,
    };
    if children.iter().any(is_report_marker) {
        children.retain(|item| !report_files::ALL.contains(&item.name.as_str()));
    }
}

/// Whether `item` is a directory that holds a report and nothing else.
pub fn is_report_directory(item: &Item) -> bool {
    (item.has_child(report_files::MANIFEST_FILE) || item.has_child(report_files::JUNIT_FILE))
        && item.list_children().is_ok_and(|mut children| {
            remove_report_entries(&mut children);
            children.is_empty()
        })
}
