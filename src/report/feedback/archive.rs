//! `feedback.zip`, in the layout that the download's platform accepts for upload.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};
use std::path::Path;

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::languages;
use crate::results::{Platform, Results, StudentResult};
use crate::text::{escape_control_chars, escape_line};

pub struct FeedbackArchive {
    platform: Platform,
    files: BTreeMap<String, Content>,
    /// Who gets no entry, and why.
    pub notes: Vec<String>,
}

enum Content {
    Text(String),
    /// A nested zip of the page and the text.
    Zip {
        html: String,
        text: String,
    },
}

impl FeedbackArchive {
    /// `None` unless the platform accepts feedback in bulk.
    pub fn new(results: &Results) -> Option<Self> {
        let platform = results.platform?;
        matches!(platform, Platform::Canvas | Platform::Moodle | Platform::Brightspace).then(|| Self {
            platform,
            files: BTreeMap::new(),
            notes: Vec::new(),
        })
    }

    pub fn add_student(&mut self, student: &StudentResult, html: &str, text: &str) {
        let entries = student.download.iter().flat_map(|download| &download.entries);
        // Stored results may have been edited, so a name is checked to be one path component.
        let entries: Vec<_> =
            entries.filter(|(name, _)| !name.contains(['/', '\\']) && !name.starts_with('.')).collect();
        let file = if self.platform == Platform::Canvas {
            create_canvas_file(student, &entries, html, text)
        } else {
            let directory_entry = entries.iter().min_by_key(|(name, _)| !name.contains("_assignsubmission_file"));
            directory_entry.map(|(name, _)| (format!("{name}/feedback.html"), Content::Text(html.to_owned())))
        };
        match file {
            Some((name, content)) if !self.files.contains_key(&name) => drop(self.files.insert(name, content)),
            // The platform gives a group's file to every member.
            _ if student.submitted_by.is_some() => {}
            _ => self
                .notes
                .push(format!("{} has no upload that feedback can replace; send the file in feedback/", student.id)),
        }
    }

    pub fn write_zip(&self, out: &mut impl Write) -> io::Result<()> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in &self.files {
            match content {
                Content::Text(text) => add_entry(&mut writer, name, text.as_bytes())?,
                Content::Zip { html, text } => {
                    let mut nested_writer = ZipWriter::new(Cursor::new(Vec::new()));
                    add_entry(&mut nested_writer, "feedback.html", html.as_bytes())?;
                    add_entry(&mut nested_writer, "feedback.txt", text.as_bytes())?;
                    add_entry(&mut writer, name, nested_writer.finish()?.get_ref())?;
                }
            }
        }
        out.write_all(writer.finish()?.get_ref())
    }
}

fn add_entry(writer: &mut ZipWriter<Cursor<Vec<u8>>>, name: &str, bytes: &[u8]) -> io::Result<()> {
    writer.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))?;
    writer.write_all(bytes)
}

/// Canvas shows the file under the name of the student's own upload, so its content must suit that extension.
fn create_canvas_file(
    student: &StudentResult,
    entries: &[(&String, &String)],
    html: &str,
    text: &str,
) -> Option<(String, Content)> {
    let find_source =
        |path: &str| student.katas.iter().find(|kata| kata.file.as_deref() == Some(path))?.source.as_deref();
    let mut entries = entries.to_vec();
    entries.sort_by_key(|(_, path)| find_source(path).is_none());
    entries.into_iter().find_map(|(name, path)| {
        let extension = Path::new(path.trim_end()).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let content = match extension.as_str() {
            "zip" => Content::Zip { html: html.to_owned(), text: text.to_owned() },
            "htm" | "html" => Content::Text(html.to_owned()),
            "" | "txt" | "md" => Content::Text(text.to_owned()),
            "ipynb" => {
                let cells = json!([{"cell_type": "raw", "metadata": {}, "source": text}]);
                Content::Text(json!({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).to_string())
            }
            _ if languages::find_by_path(path).is_some() || find_source(path).is_some() => {
                Content::Text(format_as_comments(text, &extension) + "\n" + find_source(path).unwrap_or_default())
            }
            _ => return None,
        };
        Some((name.clone(), content))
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
