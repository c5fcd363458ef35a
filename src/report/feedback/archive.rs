//! `feedback.zip`, in the layout that the download's platform accepts for upload.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};
use std::path::Path;

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::moodle::{UNCONFIRMED_IDS_NOTE, list_moodle_directories};
use super::uploads::list_uploads;
use crate::course::Roster;
use crate::languages;
use crate::report::gradebook::Gradebook;
use crate::results::{Platform, Results, StudentResult};
use crate::text::{escape_control_chars, escape_line};

const NO_UPLOAD_REASON: &str = "has no upload that feedback can replace";

/// The archive's entries. They are chosen before any feedback is rendered, so that the class page can list `notes`.
pub struct FeedbackArchive<'a> {
    /// By name: the student's index, and the format of the content.
    entries: BTreeMap<String, (usize, EntryFormat<'a>)>,
    /// Who gets no entry, and why.
    pub notes: Vec<String>,
}

/// One student's feedback, rendered.
pub struct RenderedFeedback {
    pub html: String,
    pub text: String,
}

enum EntryFormat<'a> {
    Html,
    Text,
    /// A nested zip of the page and the text.
    Zip,
    Notebook,
    /// The text as comments above the source.
    Comments {
        extension: String,
        source: &'a str,
    },
}

impl<'a> FeedbackArchive<'a> {
    /// `None` unless the platform accepts feedback in bulk.
    pub fn new(results: &'a Results, gradebook: Option<&Gradebook>, roster: Option<&Roster>) -> Option<Self> {
        let mut archive = Self { entries: BTreeMap::new(), notes: Vec::new() };
        let create_page_entry = |directory: &str| (format!("{directory}/feedback.html"), EntryFormat::Html);
        let students = results.students.iter();
        let entry_lists: Vec<Result<Vec<_>, &str>> = match results.platform? {
            Platform::Canvas => students.map(|student| Ok(Vec::from_iter(choose_canvas_entry(student)))).collect(),
            Platform::Brightspace => students
                .map(|student| Ok(list_uploads(student).take(1).map(|(name, _)| create_page_entry(name)).collect()))
                .collect(),
            Platform::Moodle => {
                let participants = gradebook.and_then(|gradebook| gradebook.list_participants(results, roster));
                let directory_lists = list_moodle_directories(results, participants.as_deref(), roster);
                let has_unconfirmed_ids = participants.is_none() && directory_lists.iter().any(Result::is_ok);
                archive.notes.extend(has_unconfirmed_ids.then(|| UNCONFIRMED_IDS_NOTE.to_owned()));
                let create_entries = |names: Vec<String>| names.iter().map(|name| create_page_entry(name)).collect();
                directory_lists.into_iter().map(|directories| directories.map(create_entries)).collect()
            }
            Platform::Blackboard | Platform::Gradescope => return None,
        };
        for (index, (student, entries)) in results.students.iter().zip(entry_lists).enumerate() {
            let is_new = |entries: &[(String, _)]| entries.iter().all(|(name, _)| !archive.entries.contains_key(name));
            match entries {
                Ok(entries) if !entries.is_empty() && is_new(&entries) => {
                    archive.entries.extend(entries.into_iter().map(|(name, format)| (name, (index, format))));
                }
                // The platform gives a group's file to every member.
                _ if student.submitted_by.is_some() => {}
                entries => {
                    let reason = entries.err().unwrap_or(NO_UPLOAD_REASON);
                    archive.notes.push(format!("{} {reason}; send the file in feedback/", student.id));
                }
            }
        }
        Some(archive)
    }

    /// `feedback` is parallel to the students of the results.
    pub fn write_zip(&self, feedback: &[RenderedFeedback], out: &mut impl Write) -> io::Result<()> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, (student_index, format)) in &self.entries {
            add_entry(&mut writer, name, &format.render_content(&feedback[*student_index])?)?;
        }
        out.write_all(writer.finish()?.get_ref())
    }
}

impl EntryFormat<'_> {
    fn render_content(&self, RenderedFeedback { html, text }: &RenderedFeedback) -> io::Result<Vec<u8>> {
        Ok(match self {
            Self::Html => html.as_bytes().into(),
            Self::Text => text.as_bytes().into(),
            Self::Zip => {
                let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
                add_entry(&mut writer, "feedback.html", html.as_bytes())?;
                add_entry(&mut writer, "feedback.txt", text.as_bytes())?;
                writer.finish()?.into_inner()
            }
            Self::Notebook => {
                let cells = json!([{"cell_type": "raw", "metadata": {}, "source": text}]);
                json!({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).to_string().into()
            }
            Self::Comments { extension, source } => (format_as_comments(text, extension) + "\n" + source).into(),
        })
    }
}

fn add_entry(writer: &mut ZipWriter<Cursor<Vec<u8>>>, name: &str, bytes: &[u8]) -> io::Result<()> {
    writer.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))?;
    writer.write_all(bytes)
}

/// Canvas shows the file under the name of the student's own upload, so its content must suit that extension.
fn choose_canvas_entry(student: &StudentResult) -> Option<(String, EntryFormat<'_>)> {
    let find_source =
        |path: &str| student.katas.iter().find(|kata| kata.file.as_deref() == Some(path))?.source.as_deref();
    let mut uploads: Vec<_> = list_uploads(student).collect();
    uploads.sort_by_key(|(_, path)| find_source(path).is_none());
    uploads.into_iter().find_map(|(name, path)| {
        let extension = Path::new(path.trim_end()).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match extension.as_str() {
            "zip" => EntryFormat::Zip,
            "htm" | "html" => EntryFormat::Html,
            "" | "txt" | "md" => EntryFormat::Text,
            "ipynb" => EntryFormat::Notebook,
            _ if languages::find_by_path(path).is_some() || find_source(path).is_some() => {
                EntryFormat::Comments { extension, source: find_source(path).unwrap_or_default() }
            }
            _ => return None,
        };
        // Canvas takes such a name for a linked answer, and ignores the entry. It matches on the ids alone.
        let name = match name.rsplit_once('_') {
            Some((prefix, last_part)) if last_part.starts_with("link") => format!("{prefix}_feedback-{last_part}"),
            _ => name.clone(),
        };
        Some((name, format))
    })
}

/// `text` as line comments that no line of it can end or extend.
fn format_as_comments(text: &str, extension: &str) -> String {
    let comment_prefix =
        languages::find_by_path(&format!("file.{extension}")).map_or("//", |language| language.get_spec().line_comment);
    // Python reads an encoding declaration in the first two lines, so they hold none of the student's text.
    let mut comments = format!("{comment_prefix} Feedback on this submission\n{comment_prefix}\n");
    for line in escape_control_chars(text).lines() {
        // Java decodes `\u000a` inside comments, and C joins a line that ends in a backslash to the next.
        let line = escape_line(&line.replace('\t', "    ")).trim_end().to_owned();
        let line = if extension == "java" { line.replace("\\u", "\\U") } else { line };
        let suffix = if line.ends_with('\\') || line.ends_with("??/") { " //" } else { "" };
        comments += format!("{comment_prefix} {line}{suffix}").trim_end();
        comments.push('\n');
    }
    comments
}
