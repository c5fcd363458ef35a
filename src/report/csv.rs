//! `grades.csv`: a row of scores per student.

use std::io;

use super::format::list_kata_names;
use super::sink::Sink;
use crate::results::{Points, Results};
use crate::text::escape_line;

pub fn write_grades(results: &Results, out: &mut Sink) -> io::Result<()> {
    let has_names = results.students.iter().any(|student| student.name.is_some());
    let has_late = results.students.iter().any(|student| student.late.is_some());
    let format_cell = |score: Option<Points>| score.map(|score| score.to_string()).unwrap_or_default();

    let mut header = vec!["student".to_owned()];
    header.extend(list_kata_names(results).into_iter().map(|kata| match kata {
        "student" | "total" | "max" | "name" | "late" => format!("{kata} (kata)"),
        _ => escape_cell(kata),
    }));
    header.extend(["total", "max"].map(str::to_owned));
    header.extend(has_names.then(|| "name".to_owned()));
    header.extend(has_late.then(|| "late".to_owned()));

    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(header).map_err(convert_error)?;
    for student in &results.students {
        let mut row = vec![escape_cell(&student.id)];
        row.extend(student.katas.iter().map(|kata| format_cell(kata.score)));
        row.extend([format_cell(student.score), student.max_score.to_string()]);
        row.extend(has_names.then(|| escape_cell(student.name.as_deref().unwrap_or_default())));
        row.extend(has_late.then(|| student.late.map(|is_late| is_late.to_string()).unwrap_or_default()));
        writer.write_record(row).map_err(convert_error)?;
    }
    writer.flush()
}

/// Prevents a spreadsheet from evaluating `text` as a formula.
pub fn escape_formula(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}

pub fn escape_cell(text: &str) -> String {
    escape_formula(&escape_line(text))
}

/// Unlike the `csv` crate's conversion, this preserves the `ErrorKind`, such as `BrokenPipe`.
fn convert_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
