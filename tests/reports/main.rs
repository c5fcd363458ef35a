//! Intake and reports, through the real binary.

mod autograders;
mod browser;
#[path = "../common/mod.rs"]
mod common;
mod directory;
mod downloads;
mod feedback;
mod feedback_zip;
mod formats;
mod generated;
mod gradebook;
mod gradescope;
mod intake;
mod lateness;
mod manual;
mod pages;
mod policy;
mod regrades;
mod shards;
mod term;
mod term_totals;
mod terminal;
mod update;

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use common::{Course, assert_contains};

/// Two visible cases and a hidden one, a point each.
const DOUBLE_KATA: &str = "
function: double
cases:
  - {name: zero, args: [0], expected: 0}
  - {name: three, args: [3], expected: 6, hint: Add it to itself.}
  - {name: large, args: [70707], expected: 141414, hidden: true, hint: Try 70707.}
";
const CORRECT_SOLUTION: &str = "def double(n):\n    return n * 2\n";
/// Scores 1 of 3.
const INCORRECT_SOLUTION: &str = "def double(n):\n    return n * n\n";

fn create_course() -> Course {
    let course = Course::new();
    course.write_file("cases/double.yaml", DOUBLE_KATA);
    course
}

/// A course with one correct submission, one incorrect, and one that is ungraded because it has two candidate files.
fn create_course_with_mixed_verdicts() -> Course {
    let course = create_course();
    course.write_file("solutions/student-01.py", CORRECT_SOLUTION);
    course.write_file("solutions/student-02.py", INCORRECT_SOLUTION);
    course.write_file("solutions/student-03/first.py", CORRECT_SOLUTION);
    course.write_file("solutions/student-03/second.py", INCORRECT_SOLUTION);
    course
}

fn build_zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Each entry's bytes, by name.
fn read_zip(bytes: &[u8]) -> BTreeMap<String, Vec<u8>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let entry_indices = 0..archive.len();
    let read_entry = |index| {
        let (mut entry, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (entry.name().unwrap().into_owned(), bytes)
    };
    entry_indices.map(read_entry).collect()
}

/// The names in a directory of the course, sorted.
fn list_file_names(course: &Course, directory: &str) -> Vec<String> {
    let entries = course.get_path(directory).read_dir().unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
