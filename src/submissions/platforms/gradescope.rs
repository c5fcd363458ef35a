//! Gradescope's export: a directory per submission, and a YAML file that says who made each.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::layout::{Attribution, Layout};
use crate::error::DownloadError;
use crate::results::Platform;
use crate::submissions::item::Item;
use crate::submissions::student::SubmissionPart;
use crate::text::decode_text;

const METADATA_FILE: &str = "submission_metadata.yml";
const MAX_METADATA_MIB: u64 = 256;

#[derive(Deserialize)]
struct Submission {
    #[serde(rename = ":submitters", default)]
    submitters: Vec<Submitter>,
    /// As `2026-03-02 14:05:09.000000000 -08:00`.
    #[serde(rename = ":created_at")]
    created_at: Option<String>,
}

#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    sid: Option<String>,
    #[serde(rename = ":email")]
    email: Option<String>,
}

pub fn read_layout(items: &[Item]) -> Result<Option<Layout>, DownloadError> {
    let Some(metadata) = items.iter().find(|item| item.name == METADATA_FILE) else { return Ok(None) };
    let bytes = metadata.read_bytes(MAX_METADATA_MIB << 20).map_err(DownloadError::MetadataUnreadable)?;
    let bytes = bytes.ok_or(DownloadError::MetadataTooLarge { limit_mib: MAX_METADATA_MIB })?;
    let submissions: BTreeMap<String, Submission> =
        serde_yaml::from_str(&decode_text(&bytes)).map_err(DownloadError::MetadataInvalid)?;

    let mut unmatched_by_name: BTreeMap<_, _> =
        items.iter().filter(|item| item.name != METADATA_FILE).map(|item| (item.name.as_str(), item)).collect();
    let mut attributions = Vec::new();
    for (directory, submission) in submissions.iter().filter(|(_, submission)| !submission.submitters.is_empty()) {
        let item = unmatched_by_name.remove(directory.as_str());
        for submitter in &submission.submitters {
            let [name, sid, email] = [&submitter.name, &submitter.sid, &submitter.email]
                .map(|field| field.as_deref().map(str::trim).filter(|text| !text.is_empty()));
            attributions.push(Attribution {
                id: sid.or(email).unwrap_or(directory).to_owned(),
                person_key: email.or(name).unwrap_or(directory).to_owned(),
                name: name.map(str::to_owned),
                submitted_at: submission
                    .created_at
                    .as_ref()
                    .and_then(|time| time.split('.').next()?.trim().parse().ok()),
                // Submissions are numbered in the order in which they arrive.
                attempt_key: format!("submission {:0>10}", directory.trim_start_matches("submission_")),
                part: item.cloned().map(SubmissionPart::from_root),
                external_work: item.is_none().then(|| format!("the export has no directory `{directory}`")),
                is_from_platform: true,
                ..Attribution::default()
            });
        }
    }
    let unmatched_items = unmatched_by_name.into_values().cloned().collect();
    Ok(Some(Layout { platform: Platform::Gradescope, attributions, unmatched_items }))
}
