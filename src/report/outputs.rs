//! Where a run's results go: standard output, and the `--out` directory.

use std::cell::Cell;
use std::io::Write;
use std::path::PathBuf;
use std::thread;

use super::directory::{EditBackup, ReportDirectory, StagedReport, get_feedback_path};
use super::feedback::{Feedback, FeedbackArchive, Outline, RenderedFeedback};
use super::gradebook::Gradebook;
use super::manual_sheet::ManualSheet;
use super::sink::{Sink, write_stderr, write_stdout};
use super::{class_page, csv, github, gradescope, json, junit, prairielearn, table};
use crate::course::Roster;
use crate::error::{Error, Result};
use crate::results::Results;
use crate::submissions::report_files;
use crate::text::escape_line;

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Outputs {
    /// The format of the report on standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write every report, and each student's feedback, into this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Fill in a copy of this Canvas, Moodle, Blackboard or Brightspace gradebook, as gradebook.csv in --out
    #[arg(long, value_name = "FILE", requires = "out")]
    gradebook: Option<PathBuf>,
    /// The gradebook column to fill in, if there are several grade columns
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// A table of scores, then the items that need review
    #[default]
    Table,
    /// The complete results, as in results.json
    Json,
    /// Scores, as in grades.csv
    Csv,
    /// A test suite per student, as in junit.xml
    Junit,
    /// One student's results.json for a Gradescope autograder
    Gradescope,
    /// One student's results.json for a PrairieLearn external grader
    Prairielearn,
    /// One student's feedback as GitHub Actions annotations, with a summary in $GITHUB_STEP_SUMMARY
    Github,
}

/// Outputs that have been validated and wait for the results.
pub struct PreparedOutputs {
    format: Format,
    directory: Option<ReportDirectory>,
    gradebook: Option<Gradebook>,
    /// The value of `--submission`.
    pub submission_path: Option<PathBuf>,
}

impl Outputs {
    /// Validates all that can be validated before grading starts.
    pub fn prepare_outputs(&self, can_replace_full_report: bool) -> Result<PreparedOutputs> {
        let gradebook = self.gradebook.as_deref().map(|path| Gradebook::from_path(path, self.column.as_deref()));
        let gradebook = gradebook.transpose()?;
        let directory =
            self.out.as_deref().map(|path| ReportDirectory::open(path, can_replace_full_report, gradebook.is_some()));
        Ok(PreparedOutputs { format: self.format, directory: directory.transpose()?, gradebook, submission_path: None })
    }

    /// Reports a failure to grade, in a format that needs a document even then.
    pub fn write_failure(&self) {
        // The caller is already reporting an error, on standard error.
        let _ = match self.format {
            Format::Gradescope => write_stdout(gradescope::write_failure),
            Format::Prairielearn => write_stdout(prairielearn::write_failure),
            _ => Ok(()),
        };
    }

    /// Whether any output shows more of a case than its score.
    pub fn needs_messages(&self) -> bool {
        self.out.is_some() || !matches!(self.format, Format::Table | Format::Csv)
    }

    /// The files and directories that student code must not read.
    pub fn list_private_paths(&self) -> Vec<PathBuf> {
        self.out.iter().chain(&self.gradebook).cloned().collect()
    }

    /// Prints `lines` after a table, or on standard error so that a machine-readable format stays intact.
    pub fn write_messages(&self, lines: &[String]) -> Result<()> {
        let write_lines = |out: &mut Sink| lines.iter().try_for_each(|line| writeln!(out, "{}", escape_line(line)));
        if self.format == Format::Table {
            return write_stdout(write_lines);
        }
        write_stderr(write_lines);
        Ok(())
    }
}

impl PreparedOutputs {
    /// The results that the `--out` directory holds already.
    pub fn read_previous_results(&self) -> Result<Option<Results>> {
        self.directory
            .as_ref()
            .and_then(|directory| directory.find_previous_file(report_files::RESULTS_FILE))
            .map(|path| json::read_results(&path))
            .transpose()
    }

    /// Records what the gradebook says about drafts and late work. It precedes scoring.
    pub fn apply_gradebook_statuses(&self, results: &mut Results, roster: Option<&Roster>) {
        self.gradebook.iter().for_each(|gradebook| gradebook.apply_statuses(results, roster));
    }

    /// Writes the report directory, if there is one, and prints the chosen format.
    pub fn write_results(self, results: &Results, roster: Option<&Roster>) -> Result<()> {
        let save_result =
            self.directory.map_or(Ok(()), |directory| save_report(results, directory, self.gradebook.as_ref(), roster));
        // The results are printed even if they could not be saved, so that a full disk does not lose them.
        let print_result = match (self.format, results.students.as_slice()) {
            (Format::Table, _) => write_stdout(|out| table::write_table(results, out)),
            (Format::Json, _) => write_stdout(|out| json::write_json(results, out)),
            (Format::Csv, _) => write_stdout(|out| csv::write_grades(results, out)),
            (Format::Junit, _) => write_stdout(|out| junit::write_report(results, out)),
            // These need exactly one document, and the caller handles an error by calling `write_failure`.
            (Format::Gradescope | Format::Prairielearn, _) if save_result.is_err() => Ok(()),
            (Format::Gradescope, [student]) => {
                write_stdout(|out| gradescope::write_report(&Feedback::new(results, student), out))
            }
            (Format::Prairielearn, [student]) => {
                let feedback = Feedback::new(results, student).without_hidden_names();
                if prairielearn::is_score_capped(&feedback) {
                    write_note("note", &format!("{} scores above the maximum, and is capped at 100%", student.id));
                }
                write_stdout(|out| prairielearn::write_report(&feedback, out))
            }
            (Format::Github, [student]) => github::write_report(
                &Feedback::new(results, student).without_hidden_names(),
                self.submission_path.as_deref(),
            ),
            (_, students) => Err(Error::NotOneStudent { student_count: students.len() }),
        };
        // In GitHub Actions, standard error is part of the log that the student reads.
        if matches!(self.format, Format::Csv | Format::Gradescope | Format::Prairielearn) {
            // These formats have no field for the reasons behind a blank score.
            write_stderr(|out| table::write_attention(results, out));
        }
        save_result.and(print_result)
    }
}

fn save_report(
    results: &Results,
    directory: ReportDirectory,
    gradebook: Option<&Gradebook>,
    roster: Option<&Roster>,
) -> Result<()> {
    let filled_gradebook = gradebook.map(|gradebook| gradebook.fill_grades(results, roster));
    let archive = FeedbackArchive::new(results, gradebook, roster);
    let gradebook_notes = filled_gradebook.iter().flat_map(|filled_gradebook| &filled_gradebook.notes);
    let archive_notes = archive.iter().flat_map(|archive| &archive.notes);
    let manual_sheet = ManualSheet::new(results, directory.find_previous_file(report_files::MANUAL_FILE).as_deref());
    let manual_note = manual_sheet.as_ref().and_then(ManualSheet::describe_uncounted_rows);
    let file_notes: Vec<_> = (gradebook_notes.map(|note| ("Gradebook", note.as_str())))
        .chain(archive_notes.clone().map(|note| (report_files::FEEDBACK_ZIP, note.as_str())))
        .chain(manual_note.as_deref().map(|note| (report_files::MANUAL_FILE, note)))
        .collect();
    let staged_report = directory.create_staged_report()?;
    thread::scope(|scope| {
        let writer_threads = [
            scope.spawn(|| staged_report.add_file(report_files::RESULTS_FILE, |out| json::write_json(results, out))),
            scope.spawn(|| staged_report.add_file(report_files::JUNIT_FILE, |out| junit::write_report(results, out))),
            scope.spawn(|| {
                staged_report
                    .add_file(report_files::INDEX_FILE, |out| class_page::write_page(results, &file_notes, out))
            }),
        ];
        let feedback_result = add_feedback(results, archive.as_ref(), &staged_report);
        let write_results =
            writer_threads.map(|writer| writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        write_results.into_iter().collect::<Result<()>>().and(feedback_result)
    })?;
    staged_report.add_file(report_files::GRADES_FILE, |out| csv::write_grades(results, out))?;
    if let Some(manual_sheet) = &manual_sheet {
        staged_report.add_file(report_files::MANUAL_FILE, |out| manual_sheet.write_csv(out))?;
    }
    if let Some(filled_gradebook) = &filled_gradebook {
        staged_report.add_file(report_files::GRADEBOOK_FILE, |out| out.write_all(&filled_gradebook.bytes))?;
    }
    let has_reported_missing_hash = Cell::new(false);
    staged_report.publish_report(results.partial.is_none(), |EditBackup { original_path, backup_path, is_edit_confirmed }| {
        let (original_path, backup_path) = (original_path.display(), backup_path.display());
        if is_edit_confirmed {
            write_note("note", &format!("{original_path} had been edited; the edited version was saved as {backup_path}"));
        } else if !has_reported_missing_hash.replace(true) {
            write_note(
                "note",
                &format!("the previous manifest has no checksums to detect edits, so the old files were backed up, such as {original_path} to {backup_path}"),
            );
        }
    })?;
    filled_gradebook
        .iter()
        .flat_map(|filled_gradebook| [&filled_gradebook.summary].into_iter().chain(&filled_gradebook.notes))
        .for_each(|note| write_note("gradebook", note));
    manual_note.iter().for_each(|note| write_note(report_files::MANUAL_FILE, note));
    archive_notes.for_each(|note| write_note(report_files::FEEDBACK_ZIP, note));
    Ok(())
}

fn add_feedback(results: &Results, archive: Option<&FeedbackArchive>, staged_report: &StagedReport) -> Result<()> {
    let mut archived_feedback = Vec::new();
    for student in &results.students {
        let feedback = Feedback::new(results, student);
        let outline = Outline::new(&feedback);
        let (html, text) = (outline.to_string(), outline.to_text());
        staged_report.add_file(&get_feedback_path(&student.id, "html"), |out| out.write_all(html.as_bytes()))?;
        staged_report.add_file(&get_feedback_path(&student.id, "txt"), |out| out.write_all(text.as_bytes()))?;
        archived_feedback.extend(archive.map(|_| RenderedFeedback { html, text }));
    }
    let Some(archive) = archive else { return Ok(()) };
    staged_report.add_file(report_files::FEEDBACK_ZIP, |out| archive.write_zip(&archived_feedback, out))
}

fn write_note(topic: &str, note: &str) {
    write_stderr(|out| writeln!(out, "{topic}: {}", escape_line(note)));
}
