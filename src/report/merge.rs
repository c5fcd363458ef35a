//! Joins the reports of shards into the report that one run would have given.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::json::read_results;
use crate::error::{Error, ReportError, Result, ShardMismatch};
use crate::results::{Partial, Results, Shard};

const MAX_MISSING_SHARDS_SHOWN: usize = 20;

struct ShardReport<'a> {
    path: &'a Path,
    shard: Shard,
    /// With `partial.shard` removed, as in the merged report.
    results: Results,
}

/// Reads and joins every shard of one run. A single report that is no shard is returned as it is.
pub fn merge_reports(paths: &[PathBuf]) -> Result<Results> {
    let mut reports = BTreeMap::<usize, ShardReport>::new();
    for path in paths {
        let mut results = read_results(path)?;
        let Some(shard) = results.partial.as_mut().and_then(|partial| partial.shard.take()) else {
            return if paths.len() == 1 { Ok(results) } else { Err(create_report_error(path, ReportError::NotAShard)) };
        };
        results.partial.take_if(|partial| *partial == Partial::default());
        let Shard { index, count: shard_count, .. } = shard;
        if !(1..=shard_count).contains(&index) {
            return Err(create_report_error(path, ReportError::InvalidShard { index, shard_count }));
        }
        let report = ShardReport { path, shard, results };
        if let Some(other_report) = reports.values().next()
            && let Some(mismatch) = find_mismatch(&report, other_report)
        {
            return Err(create_report_error(
                path,
                ReportError::MismatchedShard { other_path: other_report.path.to_owned(), mismatch },
            ));
        }
        if let Some(other_report) = reports.insert(index, report) {
            return Err(create_report_error(
                path,
                ReportError::DuplicateShard { index, shard_count, other_path: other_report.path.to_owned() },
            ));
        }
    }
    let shard_count = reports.values().next().map_or(1, |report| report.shard.count);
    let missing_indices: Vec<_> =
        (1..=shard_count).filter(|index| !reports.contains_key(index)).take(MAX_MISSING_SHARDS_SHOWN).collect();
    if !missing_indices.is_empty() {
        return Err(Error::MissingShards {
            is_truncated: shard_count - reports.len() > missing_indices.len(),
            indices: missing_indices,
            shard_count,
        });
    }
    join_shards(reports.into_values().collect())
}

fn find_mismatch(a: &ShardReport, b: &ShardReport) -> Option<ShardMismatch> {
    if a.shard.count != b.shard.count {
        Some(ShardMismatch::Count(a.shard.count, b.shard.count))
    } else if a.results.partial != b.results.partial {
        Some(ShardMismatch::Selection)
    } else if a.shard.class_sha256 != b.shard.class_sha256 {
        Some(ShardMismatch::Class)
    } else if !list_kata_hashes(&a.results).eq(list_kata_hashes(&b.results)) {
        Some(ShardMismatch::CaseFiles)
    } else if a.results.settings_sha256 != b.results.settings_sha256 {
        Some(ShardMismatch::Settings)
    } else {
        None
    }
}

fn list_kata_hashes(results: &Results) -> impl Iterator<Item = (&String, &String)> {
    results.katas.iter().map(|kata| (&kata.name, &kata.sha256))
}

fn join_shards(reports: Vec<ShardReport>) -> Result<Results> {
    let student_count: usize = reports.iter().map(|report| report.results.students.len()).sum();
    let (mut merged_results, mut seen_ids) = (None::<Results>, HashSet::new());
    for ShardReport { path, shard, results } in reports {
        let expected_count = (shard.index - 1..student_count).step_by(shard.count).len();
        let actual_count = results.students.len();
        if actual_count != expected_count {
            return Err(create_report_error(path, ReportError::UnequalShards { expected_count, actual_count }));
        }
        if let Some(student) = results.students.iter().find(|student| !seen_ids.insert(student.id.clone())) {
            return Err(create_report_error(path, ReportError::DuplicateStudent { id: student.id.clone() }));
        }
        let Some(merged_results) = &mut merged_results else {
            merged_results = Some(results);
            continue;
        };
        for (language, version) in results.toolchains {
            let other_version =
                merged_results.toolchains.entry(language.clone()).or_insert_with(|| version.clone()).clone();
            if other_version != version {
                return Err(create_report_error(
                    path,
                    ReportError::MismatchedToolchain { language, version, other_version },
                ));
            }
        }
        // The shards' own output may be beside a helper. Without this hash, `--update` regrades the kata.
        for (kata, shard_kata) in merged_results.katas.iter_mut().zip(results.katas) {
            kata.helper_directories_sha256
                .take_if(|hash| Some(&*hash) != shard_kata.helper_directories_sha256.as_ref());
        }
        append_unique_lines(&mut merged_results.attention, results.attention);
        append_unique_lines(&mut merged_results.course_attention, results.course_attention);
        merged_results.students.extend(results.students);
    }
    let mut merged_results = merged_results.unwrap_or_default();
    merged_results.students.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(merged_results)
}

fn append_unique_lines(lines: &mut Vec<String>, new_lines: Vec<String>) {
    let existing_lines: HashSet<_> = lines.iter().cloned().collect();
    lines.extend(new_lines.into_iter().filter(|line| !existing_lines.contains(line)));
}

fn create_report_error(path: &Path, source: ReportError) -> Error {
    Error::Report { path: path.to_owned(), source }
}
