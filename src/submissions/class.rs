//! Lists the students in the top level of a download.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, BufReader};
use std::path::Path;

use super::archive::{Archive, strip_archive_extension};
use super::ignore::{is_always_ignored, is_tagged_tool_directory};
use super::item::Item;
use super::own_reports::{is_report_directory, remove_report_entries};
use super::platforms::{Attribution, Layout, detect_layout};
use super::student::{Student, SubmissionPart};
use crate::error::{DownloadError, Error, Result, WithPath};
use crate::results::{Download, Platform};

const MAX_WRAPPER_DEPTH: usize = 4;
const MAX_TAR_BYTES: u64 = 4 << 30;

/// Everyone who submitted something.
#[derive(Debug, Default)]
pub struct Class {
    /// Sorted by id; ids are unique.
    pub students: Vec<Student>,
    /// Items for teacher review that concern no single student.
    pub attention: Vec<String>,
    pub platform: Option<Platform>,
}

impl Class {
    /// Lists the students in a directory or an archive. `known_ids`, from an earlier report, settle whether a lone
    /// directory is a student or a wrapper.
    pub fn open(path: &Path, known_ids: &BTreeSet<String>) -> Result<Self> {
        let mut attention_lines = Vec::new();
        let root = open_root(path, &mut attention_lines)?;
        // The top level, then the listing of each directory that is alone on its level.
        let mut levels = vec![list_items(&root, &mut attention_lines).with_path(path)?];
        while let Some(items) = levels.last() {
            let layout = detect_layout(items).map_err(|source| Error::Download { path: path.to_owned(), source })?;
            if let Some(layout) = layout {
                let platform = Some(layout.platform);
                let students = group_students(attribute_unmatched_items(layout, &mut attention_lines));
                return Ok(Self { students, attention: attention_lines, platform });
            }
            let directory = find_single_directory(items)
                .filter(|directory| levels.len() <= MAX_WRAPPER_DEPTH && !known_ids.contains(&directory.name));
            // An unreadable directory becomes a student, and reading that submission reports the error.
            let Some(Ok(children)) = directory.map(|directory| list_items(directory, &mut Vec::new())) else { break };
            levels.push(children);
        }
        let known_depth = levels.iter().position(|items| items.iter().any(|item| known_ids.contains(item.stem())));
        let items = match known_depth {
            Some(depth) => levels.swap_remove(depth),
            None => select_student_level(levels, path.is_file(), &mut attention_lines),
        };
        let students = group_students(items.into_iter().map(Attribution::from_name).collect());
        Ok(Self { students, attention: attention_lines, platform: None })
    }

    /// A class of one, whose submission is this directory, archive or file.
    pub fn from_submission(path: &Path) -> Result<Self> {
        let item = Item::from_path(path.canonicalize().with_path(path)?).with_path(path)?;
        let student =
            Student { id: item.stem().to_owned(), parts: vec![SubmissionPart::from_root(item)], ..Student::default() };
        Ok(Self { students: vec![student], ..Self::default() })
    }
}

fn open_root(path: &Path, attention_lines: &mut Vec<String>) -> Result<Item> {
    let canonical_path = path.canonicalize().with_path(path)?;
    if canonical_path.is_dir() {
        return Item::from_path(canonical_path).with_path(path);
    }
    let create_error = |cause| Error::Download { path: path.to_owned(), source: DownloadError::NotAnArchive(cause) };
    if !canonical_path.is_file() {
        return Err(create_error(io::Error::other("not a regular file")));
    }
    let file = BufReader::new(fs::File::open(canonical_path).with_path(path)?);
    let archive = Archive::open(file, MAX_TAR_BYTES).map_err(create_error)?;
    if archive.has_duplicate_names {
        attention_lines.push("the archive has duplicate entry names; the last entry of each name is used".to_owned());
    }
    Ok(Item::from_archive(archive))
}

/// The children of `directory` that could be students' work.
fn list_items(directory: &Item, attention_lines: &mut Vec<String>) -> io::Result<Vec<Item>> {
    let mut items = directory.list_children()?;
    if items.iter().any(|item| item.name == "..") {
        attention_lines.push(
            "the archive has entries whose paths are outside its root and belong to no student; they were not read"
                .to_owned(),
        );
    }
    remove_report_entries(&mut items);
    items.retain(|item| !is_always_ignored(item) && !is_tagged_tool_directory(item) && !is_report_directory(item));
    Ok(items)
}

fn find_single_directory(items: &[Item]) -> Option<&Item> {
    items.first().filter(|item| item.is_directory && items.len() == 1)
}

/// Chooses the level that lists the students. A directory alone on its level is a wrapper or the only student.
fn select_student_level(mut levels: Vec<Vec<Item>>, is_archive: bool, attention_lines: &mut Vec<String>) -> Vec<Item> {
    let mut depth = 0;
    while let (Some(directory), Some(children)) = (find_single_directory(&levels[depth]), levels.get(depth + 1)) {
        let name = &directory.name;
        let is_container = |item: &&Item| item.is_directory || strip_archive_extension(&item.name).is_some();
        let container_count = children.iter().filter(is_container).count();
        let has_several_children = children.len() > 1;
        // Inside one wrapper, a directory of plain files is more likely a student than a second wrapper.
        let is_wrapper = if depth == 0 { has_several_children || container_count == 1 } else { container_count > 1 };
        if ["solutions", "submissions"].contains(&name.to_lowercase().as_str()) {
            depth += 1;
        } else if is_archive && is_wrapper {
            if container_count < children.len() {
                attention_lines.push(format!(
                    "each file and directory in `{name}` was treated as one student; to grade one student's work, use --submission"
                ));
            }
            depth += 1;
        } else {
            if has_several_children && container_count == children.len() {
                attention_lines.push(format!(
                    "`{name}` was treated as one student; if it contains the class, pass that directory to --solutions"
                ));
            }
            break;
        }
    }
    levels.swap_remove(depth)
}

/// Attributes each item that does not match the platform's format, such as an e-mailed file, by its name.
fn attribute_unmatched_items(layout: Layout, attention_lines: &mut Vec<String>) -> Vec<Attribution> {
    let Layout { platform, mut attributions, unmatched_items } = layout;
    for attribution in unmatched_items.into_iter().map(Attribution::from_name) {
        let id = &attribution.id;
        attention_lines.push(format!(
            "`{id}` does not match {platform}'s file name format, so that name was used as the student id"
        ));
        attributions.push(attribution);
    }
    attributions
}

fn group_students(attributions: Vec<Attribution>) -> Vec<Student> {
    let mut attributions_by_id = BTreeMap::<String, BTreeMap<String, Vec<Attribution>>>::new();
    for attribution in attributions {
        let attributions_by_person = attributions_by_id.entry(attribution.id.clone()).or_default();
        attributions_by_person.entry(attribution.person_key.clone()).or_default().push(attribution);
    }
    let mut used_ids: BTreeSet<String> = attributions_by_id.keys().cloned().collect();
    let mut students = Vec::new();
    for (id, attributions_by_person) in attributions_by_id {
        let is_duplicate_id = attributions_by_person.len() > 1;
        for attributions in attributions_by_person.into_values() {
            let mut student = create_student(&id, attributions);
            if is_duplicate_id {
                // Every such id gets a suffix, so that no gradebook row gets the wrong student's grade.
                let mut numbered_ids = (1..).map(|number| format!("{id}~{number}"));
                student.id = numbered_ids.find(|id| used_ids.insert(id.clone())).unwrap_or_default();
                student
                    .attention_lines
                    .push(format!("several students have the id `{id}`; each was graded separately"));
            }
            students.push(student);
        }
    }
    students.sort_by(|a, b| a.id.cmp(&b.id));
    students
}

/// One person's newest attempt.
fn create_student(id: &str, mut attributions: Vec<Attribution>) -> Student {
    let mut student = Student { id: id.to_owned(), ..Student::default() };
    student.name = attributions.iter().find_map(|attribution| attribution.name.clone());
    let attempts: BTreeSet<String> = attributions.iter().map(|attribution| attribution.attempt_key.clone()).collect();
    if let Some(newest_attempt) = attempts.last().filter(|_| attempts.len() > 1) {
        student
            .attention_lines
            .push(format!("submitted {} attempts; only the newest ({newest_attempt}) was graded", attempts.len()));
        attributions.retain(|attribution| attribution.attempt_key == *newest_attempt);
    }
    let is_from_platform = attributions.iter().any(|attribution| attribution.is_from_platform);
    let submitted_at = attributions.iter().filter_map(|attribution| attribution.submitted_at).max();
    let mut feedback_entries = BTreeMap::new();
    for attribution in attributions {
        if let (Some(entry), Some(part)) = (attribution.feedback_entry, &attribution.part) {
            feedback_entries.entry(entry).or_insert_with(|| part.path.clone());
        }
        student.is_late = student.is_late.max(attribution.is_late);
        student.parts.extend(attribution.part);
        student.attention_lines.extend(attribution.attention_line);
        student.external_work = student.external_work.or(attribution.external_work);
    }
    student.download = is_from_platform.then(|| Download {
        name: student.name.clone(),
        late: student.is_late,
        submitted_at,
        status: None,
        entries: feedback_entries,
    });
    student
}
