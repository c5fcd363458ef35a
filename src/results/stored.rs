//! The serialised form of a student: each source text is stored once, however many katas use it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Adjustment, Download, KataResult, Points, StudentResult};

#[derive(Serialize, Deserialize)]
struct StoredStudent<'a> {
    id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    late: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    days_late: Option<u32>,
    score: Option<Points>,
    max_score: Points,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    raw_score: Option<Points>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    adjustments: Vec<Adjustment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    comment: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    submitted_by: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    absent: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    download: Option<Download>,
    #[serde(default)]
    sha256: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    attention: Vec<String>,
    katas: Cow<'a, [KataResult]>,
    /// By the katas' `file`. Absent in version 1, where each kata has its own `source`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    sources: BTreeMap<String, Arc<str>>,
}

impl Serialize for StudentResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored_student = StoredStudent {
            id: self.id.clone(),
            name: self.name.clone(),
            late: self.late,
            days_late: self.days_late,
            score: self.score,
            max_score: self.max_score,
            raw_score: self.raw_score,
            adjustments: self.adjustments.clone(),
            comment: self.comment.clone(),
            submitted_by: self.submitted_by.clone(),
            absent: self.is_absent,
            download: self.download.clone(),
            sha256: self.sha256.clone(),
            attention: self.attention.clone(),
            katas: Cow::Borrowed(&self.katas),
            sources: self.katas.iter().filter_map(|kata| kata.file.clone().zip(kata.source.clone())).collect(),
        };
        stored_student.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for StudentResult {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored_student = StoredStudent::deserialize(deserializer)?;
        let mut katas = stored_student.katas.into_owned();
        katas.iter_mut().for_each(|kata| kata.cases.shrink_to_fit());
        for kata in katas.iter_mut().filter(|kata| kata.source.is_none()) {
            kata.source = kata.file.as_ref().and_then(|file| stored_student.sources.get(file)).cloned();
        }
        Ok(Self {
            id: stored_student.id,
            name: stored_student.name,
            late: stored_student.late,
            days_late: stored_student.days_late,
            score: stored_student.score,
            max_score: stored_student.max_score,
            raw_score: stored_student.raw_score,
            adjustments: stored_student.adjustments,
            comment: stored_student.comment,
            submitted_by: stored_student.submitted_by,
            is_absent: stored_student.absent,
            download: stored_student.download,
            sha256: stored_student.sha256,
            attention: stored_student.attention,
            katas,
        })
    }
}
