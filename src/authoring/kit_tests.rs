//! A kata's test files in a student kit. The kit has no reference to list the tests, so its case file lists them.

use std::path::{Path, PathBuf};

use super::case_writer::{serialize_number, serialize_strings};
use super::yaml_writer::Mapping;
use crate::evaluate::TestSet;
use crate::languages::testing::DisabledTests;
use crate::model::{File, Visibility};
use crate::suite::{Case, Suite, TestRole};

/// Each file's case, and the file with its path from the cases directory. No hidden test's source is in it.
pub fn export_test_files(suite: &Suite, test_set: &TestSet, warnings: &mut Vec<String>) -> Vec<(Mapping, File)> {
    warnings.extend(test_set.fault.iter().map(|fault| format!("skipped the tests of `{}`: {fault}", suite.name)));
    if suite.cases.iter().any(Case::is_student_test) {
        warnings
            .push(format!("skipped `student_tests` of `{}`: they run on the reference and the mistakes", suite.name));
    }
    let mut exported_files = Vec::new();
    for (index, group) in test_set.groups.iter().filter(|group| group.visibility == Visibility::Visible).enumerate() {
        let (mut ids, mut weights, mut last_case) = (Mapping::default(), Mapping::default(), None);
        for case in suite.cases.iter().filter(|case| !case.is_hidden) {
            let test = case.as_test().filter(|test| std::sync::Arc::ptr_eq(&test.file, &group.file));
            match test.map(|test| &test.role) {
                Some(TestRole::Test(id)) if group.reference_failures.contains_key(id) => {
                    warnings.push(format!("skipped `{}` of `{}`: the reference fails it", case.name, suite.name));
                }
                Some(TestRole::Test(id)) => {
                    let name = &case.name[group.file.get_stem().len() + 1..];
                    ids = ids.with_text(name, id);
                    weights =
                        weights.with_optional(name, (case.points.0 != 1.0).then(|| serialize_number(case.points.0)));
                    last_case = Some(case);
                }
                _ => {}
            }
        }
        let Some(case) = last_case else { continue };
        let path = format!("{}/tests-{}/{}", suite.name, index + 1, group.source.path);
        let mapping = Mapping::default()
            .with_text("tests", &path)
            .with_optional("solution_files", serialize_strings(&test_set.layout.paths))
            .with_mapping("test_ids", ids)
            .with_mapping("weights", weights)
            .with_flag("run_disabled", group.file.disabled_tests == DisabledTests::Run)
            .with_optional("time_limit", case.time_limit.map(|limit| serialize_number(limit.as_secs_f64())))
            .with_flag("bonus", case.is_bonus)
            .with_flag("required", case.is_required)
            .with_optional_text("hint", case.hint.as_deref());
        let bytes = if group.source.original_text() == group.source.text() {
            group.source.bytes.clone()
        } else {
            group.source.original_text().as_bytes().into()
        };
        exported_files.push((mapping, File { path, bytes }));
    }
    exported_files
}

/// A file for each of the reference's, with nothing of its text. A solution with directories gets one of its own.
pub fn build_test_starters(suite: &Suite, test_set: &TestSet) -> Vec<(PathBuf, String)> {
    let has_directories = test_set.manifest.is_some() || test_set.layout.paths.iter().any(|path| path.contains('/'));
    let directory = Path::new(if has_directories { suite.name.as_str() } else { "" });
    let text = format!("{} Write your solution of `{}` here.\n", test_set.language.get_spec().line_comment, suite.name);
    let sources = test_set.layout.paths.iter().map(|path| {
        match suite.default_files.iter().find(|file| Path::new(path).ends_with(&file.target_path)) {
            Some(default_file) => (
                directory.join(path),
                std::fs::read_to_string(&default_file.file.path).unwrap_or_else(|_| text.clone()),
            ),
            None => (directory.join(path), text.clone()),
        }
    });
    let manifest = test_set
        .manifest
        .iter()
        .map(|file| (directory.join(&file.path), String::from_utf8_lossy(&file.bytes).into_owned()));
    sources.chain(manifest).collect()
}
