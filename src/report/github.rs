//! Feedback in GitHub Actions: the log, annotations on the source, and the step's summary.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::feedback::{Feedback, Outline};
use super::format::format_score;
use super::markup::format_prose_line;
use super::sink::{Sink, write_stdout};
use crate::error::{Result, WithPath};
use crate::text::truncate_chars;

/// GitHub refuses a summary of more than 1 MiB, and a character takes up to four bytes.
const MAX_SUMMARY_CHARS: usize = 250_000;

/// Writes the log, and appends to the step's summary where the runner names one. `submission_path` is the graded
/// directory or file, if `--submission` gave it.
pub fn write_report(feedback: &Feedback, submission_path: Option<&Path>) -> Result<()> {
    let outline = Outline::new(feedback);
    let (text, directory) = (outline.to_text(), submission_path.and_then(find_directory_in_workspace));
    write_stdout(|out| {
        // The runner obeys commands in the log, so the student's text is printed while they are off.
        let token = format!("{:016x}{:016x}", RandomState::new().hash_one(0), RandomState::new().hash_one(1));
        write!(out, "::stop-commands::{token}\n{text}::{token}::\n")?;
        write_annotations(&outline, &directory.unwrap_or_default(), out)
    })?;
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return Ok(()) };
    let summary = format_summary(feedback, &text);
    File::options()
        .create(true)
        .append(true)
        .open(&path)
        .and_then(|mut file| file.write_all(summary.as_bytes()))
        .with_path(path)
}

/// The submission's directory, relative to the repository's root as an annotation's path is.
fn find_directory_in_workspace(submission_path: &Path) -> Option<PathBuf> {
    let workspace = PathBuf::from(std::env::var_os("GITHUB_WORKSPACE").unwrap_or(".".into())).canonicalize().ok()?;
    let path = submission_path.canonicalize().ok()?;
    let directory = if path.is_dir() { &path } else { path.parent()? };
    directory.strip_prefix(workspace).ok().map(Path::to_owned)
}

/// In the order of the feedback, since GitHub shows only the first ten errors of a step.
fn write_annotations(outline: &Outline, directory: &Path, out: &mut Sink) -> io::Result<()> {
    for section in &outline.sections {
        let (kata, title) = (section.get_first_kata(), format_prose_line(&section.format_title()));
        let mut annotate = |level: &str, title: &str, line: Option<usize>, message: &str| {
            let file = kata.file.map(|file| ("file", directory.join(file).to_string_lossy().into_owned()));
            // A notebook's lines are those of its code, not of the file.
            let line = line.or(kata.line).filter(|_| kata.file.is_some_and(|file| !file.ends_with(".ipynb")));
            let properties = [file, line.map(|line| ("line", line.to_string())), Some(("title", title.to_owned()))];
            let format_property = |(name, value): (&str, String)| {
                format!("{name}={}", escape_data(&value).replace(':', "%3A").replace(',', "%2C"))
            };
            let properties: Vec<_> = properties.into_iter().flatten().map(format_property).collect();
            writeln!(out, "::{level} {}::{}", properties.join(","), escape_data(message))
        };
        if let Some(cause) = kata.cause {
            annotate(if kata.is_ungraded { "warning" } else { "error" }, &title, None, &cause.to_plain_text())?;
        }
        for (index, case) in section.failures.iter().map(|group| group.first_case).enumerate() {
            let message = case.describe_failure(kata.hints.iter().filter(|_| index == 0));
            annotate(
                if case.is_bonus { "notice" } else { "error" },
                &format!("{title}: {}", format_prose_line(case.name)),
                case.line,
                &message,
            )?;
        }
        if section.failures.is_empty() && !section.hidden_failures.is_empty() {
            annotate("error", &title, None, "Only hidden cases fail.")?;
        }
    }
    let score = format_score(outline.feedback.score, outline.feedback.max_score);
    writeln!(out, "::notice title=Score::{score}")
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

/// The feedback is one code block, so that none of it is read as Markdown.
fn format_summary(feedback: &Feedback, text: &str) -> String {
    let text = truncate_chars(text, MAX_SUMMARY_CHARS);
    let lines = text.lines().map(|line| match line.trim_start().starts_with("```") {
        // A closing fence is indented by at most three spaces.
        true => format!("    {line}\n"),
        false => format!("{line}\n"),
    });
    format!(
        "## Score: {}\n\n```text\n{}```\n",
        format_score(feedback.score, feedback.max_score),
        lines.collect::<String>()
    )
}
