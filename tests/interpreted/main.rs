//! Loading and checking Python, notebooks, JavaScript and TypeScript, through the real binary and real interpreters.

#[path = "../common/mod.rs"]
mod common;
mod implicit_imports;
mod isolation;
mod loading;
mod notebooks;
mod objects;
mod randomness;
mod rules;
mod structure_rules;
mod typescript;

use common::{Course, assert_passes};
use kata_grader::results::Results;
use serde_json::json;

const DOUBLE_KATA: &str = "function: double_it\ncases: [{args: [1], expected: 2}, {args: [2], expected: 4}]";

/// A course of one kata. The paths of `files` are relative to `solutions`.
fn create_course(kata: &str, files: &[(&str, &str)]) -> Course {
    let course = Course::with_files(&[("cases/k.yaml", kata)]);
    files.iter().for_each(|(path, text)| _ = course.write_file(&format!("solutions/{path}"), text));
    course
}

fn grade_files(kata: &str, files: &[(&str, &str)]) -> Results {
    create_course(kata, files).run_grade(&[])
}

#[track_caller]
fn assert_all_pass(results: &Results) {
    results.students.iter().flat_map(|student| &student.katas).for_each(assert_passes);
}

fn render_notebook(cell_sources: &[&str]) -> String {
    let cells: Vec<_> = cell_sources.iter().map(|source| json!({"cell_type": "code", "source": source})).collect();
    json!({"cells": cells, "nbformat": 4}).to_string()
}
