//! The terminal's view: a row of scores per student, then the attention list.

use std::io::{self, Write};

use comfy_table::{CellAlignment, LineStyle, Table, presets};

use super::attention;
use super::format::{format_list, format_score, list_kata_names};
use super::outcome::{Outcome, OutcomeCounts, list_counted_outcomes, rank_katas};
use super::sink::Sink;
use crate::results::{Points, Results, StudentResult};
use crate::text::{escape_control_chars, escape_line, format_count, truncate_chars};

/// Used when standard output is not a terminal.
const DEFAULT_WIDTH: usize = 100;
const MAX_IDS_SHOWN: usize = 8;
const HARDEST_KATA_COUNT: usize = 5;
const MAX_LABEL_CHARS: usize = 200;
const MIN_LABEL_CHARS: usize = 8;
/// Labels are not truncated below this length to fit one column per kata.
const PREFERRED_MIN_LABEL_CHARS: usize = 40;

struct Column {
    heading: String,
    cells: Vec<String>,
    /// Aligned left, and shortened if the table is too wide.
    is_label: bool,
}

impl Column {
    fn new<T>(heading: &str, rows: &[T], format_cell: impl Fn(&T) -> String) -> Self {
        Self {
            heading: escape_line(heading).into_owned(),
            cells: rows.iter().map(format_cell).collect(),
            is_label: false,
        }
    }

    fn new_label<T>(heading: &str, rows: &[T], get_text: impl Fn(&T) -> &str) -> Self {
        Self { is_label: true, ..Self::new(heading, rows, |row| escape_line(get_text(row)).into_owned()) }
    }
}

pub fn write_table(results: &Results, out: &mut Sink) -> io::Result<()> {
    let width = get_terminal_width();
    let (students, kata_names) = (&results.students, list_kata_names(results));
    let mut columns = list_student_columns(students);
    let common_column_count = columns.len();
    columns.extend(kata_names.iter().enumerate().map(|(index, name)| {
        Column::new(name, students, |student| format_score(student.katas[index].score, student.katas[index].max_score))
    }));
    // Rendering is skipped where even the narrowest columns could not fit.
    let can_fit = columns.len() * 5 <= width;
    if let Some(table) = can_fit.then(|| try_render_table(&columns, width, PREFERRED_MIN_LABEL_CHARS)).flatten() {
        writeln!(out, "{table}\n\n{}", summarize_class(results, width))?;
    } else {
        columns.truncate(common_column_count);
        if kata_names.len() > 1 {
            columns.extend(list_outcome_columns(students));
        }
        writeln!(out, "{}\n\n{}", render_fitted_table(columns, width), summarize_class(results, width))?;
        if kata_names.len() > 1 {
            writeln!(out, "\n{}", render_fitted_table(list_hardest_kata_columns(results), width))?;
        }
    }
    write_attention(results, out)
}

fn get_terminal_width() -> usize {
    let environment_width = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let query_terminal = || Some(usize::from(rustix::termios::tcgetwinsize(std::io::stdout()).ok()?.ws_col));
    environment_width.or_else(query_terminal).filter(|width| *width > 0).unwrap_or(DEFAULT_WIDTH)
}

fn list_student_columns(students: &[StudentResult]) -> Vec<Column> {
    let mut columns = vec![Column::new_label("student", students, |student| &student.id)];
    if students.iter().any(|student| student.name.is_some()) {
        columns.push(Column::new_label("name", students, |student| student.name.as_deref().unwrap_or_default()));
    }
    columns.push(Column::new("total", students, |student| format_score(student.score, student.max_score)));
    if students.iter().any(|student| student.late == Some(true)) {
        columns.push(Column::new("late", students, |student| {
            if student.late == Some(true) { "late" } else { "" }.to_owned()
        }));
    }
    columns
}

fn list_outcome_columns(students: &[StudentResult]) -> Vec<Column> {
    let counts: Vec<_> = students.iter().map(|student| OutcomeCounts::new(&student.katas)).collect();
    let create_count_column = |heading, outcomes: &[Outcome]| {
        Column::new(heading, &counts, |counts| {
            outcomes.iter().map(|outcome| counts.get(*outcome)).sum::<usize>().to_string()
        })
    };
    let mut columns = vec![
        create_count_column("solved", &[Outcome::Solved]),
        create_count_column("partly solved", &[Outcome::PartlySolved]),
        create_count_column("failed", &[Outcome::Incorrect, Outcome::NotLoading]),
        create_count_column("not attempted", &[Outcome::NotAttempted]),
    ];
    if counts.iter().any(|counts| counts.get(Outcome::Ungraded) > 0) {
        columns.push(create_count_column("ungraded", &[Outcome::Ungraded]));
    }
    columns
}

fn list_hardest_kata_columns(results: &Results) -> Vec<Column> {
    let mut katas = rank_katas(results);
    katas.truncate(HARDEST_KATA_COUNT);
    let mut columns = vec![
        Column::new_label("hardest katas", &katas, |kata| kata.name),
        Column::new("mean", &katas, |kata| kata.format_mean()),
    ];
    columns.extend(
        list_counted_outcomes(&katas)
            .into_iter()
            .map(|outcome| Column::new(outcome.label(), &katas, |kata| kata.outcome_counts.get(outcome).to_string())),
    );
    columns
}

/// Fits `width` by wrapping the headings, then truncating labels, then dropping names, then the last columns.
fn render_fitted_table(mut columns: Vec<Column>, width: usize) -> String {
    if let Some(table) = try_render_table(&columns, width, PREFERRED_MIN_LABEL_CHARS) {
        return table;
    }
    columns.iter_mut().for_each(|column| column.heading = column.heading.replace(' ', "\n"));
    loop {
        match try_render_table(&columns, width, MIN_LABEL_CHARS) {
            None if columns[1].is_label => drop(columns.remove(1)),
            None if columns.iter().filter(|column| !column.is_label).count() > 1 => drop(columns.pop()),
            table => return table.unwrap_or_else(|| build_table(&columns, MIN_LABEL_CHARS).trim_fmt()),
        }
    }
}

/// The table with the longest labels that fit `width`, or `None` if it is too wide even at `min_label_width`.
fn try_render_table(columns: &[Column], width: usize, min_label_width: usize) -> Option<String> {
    let labels = columns.iter().filter(|column| column.is_label).flat_map(|column| &column.cells);
    let mut label_width = labels.map(|label| label.chars().count()).max().unwrap_or(0).min(MAX_LABEL_CHARS);
    loop {
        let table = build_table(columns, label_width);
        let table_width: usize = table.column_max_content_widths().iter().map(|width| usize::from(*width) + 2).sum();
        if table_width <= width || label_width <= min_label_width {
            return (table_width <= width).then(|| table.trim_fmt());
        }
        label_width = label_width.saturating_sub((table_width - width).div_ceil(4)).max(min_label_width);
    }
}

fn build_table(columns: &[Column], label_width: usize) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING.header_separator(LineStyle::none().fill('─')));
    table.set_header(columns.iter().map(|column| &column.heading));
    for row_index in 0..columns[0].cells.len() {
        let get_max_chars = |column: &Column| if column.is_label { label_width } else { usize::MAX };
        table.add_row(columns.iter().map(|column| truncate_chars(&column.cells[row_index], get_max_chars(column))));
    }
    let numeric_columns = table.column_iter_mut().zip(columns).filter(|(_, column)| !column.is_label);
    numeric_columns.for_each(|(column, _)| column.set_cell_alignment(CellAlignment::Right));
    table
}

fn summarize_class(results: &Results, width: usize) -> String {
    let mut parts = vec![format_count(results.students.len(), "student")];
    let scores: Vec<_> = results.students.iter().filter_map(|student| student.score).collect();
    if scores.len() > 1 {
        let mean = Points(scores.iter().copied().sum::<Points>().0 / scores.len() as f64);
        parts.push(format!("mean {}", format_score(Some(mean), results.students[0].max_score)));
    }
    let adjusted_count = results.students.iter().filter(|student| !student.adjustments.is_empty()).count();
    let counts = [(results.students.len() - scores.len(), "ungraded"), (adjusted_count, "adjusted by course.yaml")];
    parts.extend(counts.iter().filter(|(count, _)| *count > 0).map(|(count, label)| format!("{count} {label}")));
    let line = parts.join(", ");
    if line.len() <= width { line } else { parts.join(",\n") }
}

pub fn write_attention(results: &Results, out: &mut Sink) -> io::Result<()> {
    let entries = attention::list_entries(results);
    if !entries.is_empty() {
        writeln!(out, "\nNeeds your attention:")?;
    }
    for entry in entries {
        let ids = entry.subjects.iter().map(|subject| results.students[subject.student_index].id.as_str());
        let mut subject = format_list(ids, MAX_IDS_SHOWN);
        subject.extend(entry.describe_katas(results).map(|katas| format!(" ({katas})")));
        let separator = if subject.is_empty() { "" } else { ": " };
        let text = escape_control_chars(entry.text.trim_end()).replace('\n', "\n    ");
        writeln!(out, "  - {}{separator}{text}", escape_line(&subject))?;
        if let Some(override_snippet) = entry.format_override_snippet(results) {
            writeln!(out, "    To override in course.yaml:\n      {}", override_snippet.replace('\n', "\n      "))?;
        }
    }
    Ok(())
}
