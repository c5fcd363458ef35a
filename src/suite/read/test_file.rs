//! `tests` and `student_tests`.

use std::sync::Arc;

use super::settings::{
    read_boolean, read_non_negative_number, read_one_or_many, read_relative_path, read_source_file, read_text,
};
use crate::languages::{self, testing::DisabledTests};
use crate::suite::definition::Suite;
use crate::suite::keys::{self, Fields};
use crate::suite::node::{Node, NodeKind};
use crate::suite::problem::Problem;
use crate::suite::test_file::{TestCase, TestFile, TestRole, TestWeight};

const COMMON_KEYS: [&str; 7] = ["points", "bonus", "hidden", "required", "hint", "time_limit", "run_disabled"];
const TEACHER_KEYS: [&str; 3] = ["weights", "test_ids", "solution_files"];

/// Whether some case of the kata with these `fields` names a test file.
pub fn has_test_files(fields: &Fields) -> bool {
    let Some(NodeKind::List(cases)) = fields.get_node("cases").map(|node| &node.kind) else { return false };
    let mut cases = cases.iter().filter_map(|case| Fields::from_node(case, keys::CASE_KEYS).ok());
    cases.any(|case| case.get_node("tests").or(case.get_node("student_tests")).is_some())
}

/// `suite` gains the file, and accepts only its language.
pub fn read_test_case(fields: &Fields, suite: &mut Suite) -> Result<Option<TestCase>, Problem> {
    let (key, node, own_keys) = match (fields.get_node("tests"), fields.get_node("student_tests")) {
        (Some(node), _) => ("tests", node, &TEACHER_KEYS[..]),
        (None, Some(node)) => ("student_tests", node, &[][..]),
        (None, None) => {
            return fields
                .forbid_keys(&[&TEACHER_KEYS[..], &["run_disabled"]].concat(), "needs `tests`")
                .map(|()| None);
        }
    };
    let is_conflicting = |name: &&str| *name != key && !COMMON_KEYS.contains(name) && !own_keys.contains(name);
    let conflicting_keys: Vec<_> = keys::CASE_KEYS.iter().map(|(name, ..)| *name).filter(is_conflicting).collect();
    fields.forbid_keys(&conflicting_keys, &format!("cannot be combined with `{key}`"))?;
    let teacher_file = (key == "tests").then(|| read_source_file(node, &suite.path)).transpose()?;
    let declared_path =
        teacher_file.as_ref().map_or_else(|| read_relative_path(node), |file| Ok(file.declared_path.clone()))?;
    let language = languages::find_by_path(&declared_path).filter(|language| language.get_test_adapter().is_some());
    let language = language
        .ok_or_else(|| node.create_mismatch_problem("a test file with the extension of a supported language"))?;
    if !suite.languages.iter().any(|accepted_language| accepted_language.get_name() == language.get_name()) {
        return Err(node.create_problem(format!(
            "the file is in {}, which the kata's `languages` or another test file excludes",
            language.get_name()
        )));
    }
    let read_id = |(name, id)| Ok((read_text(name)?, read_text(id)?));
    let test_ids: Vec<_> = fields
        .read_optional("test_ids", |node| node.list_entries()?.into_iter().map(read_id).collect())?
        .unwrap_or_default();
    let solution_paths =
        fields.read_optional("solution_files", |node| read_one_or_many(node, read_relative_path))?.unwrap_or_default();
    if suite.reference.is_none() && (test_ids.is_empty() || solution_paths.is_empty()) {
        return Err(node.create_problem(format!(
            "`{key}` needs the kata to have a `reference`, a correct solution to run the tests on"
        )));
    }
    let runs_disabled_tests = fields.read_optional("run_disabled", read_boolean)? == Some(true);
    let file = TestFile {
        declared_path,
        teacher_path: teacher_file.as_ref().map(|file| file.path.clone()),
        language,
        offset: node.offset,
        points: fields.read_optional("points", read_non_negative_number)?,
        weights: fields.read_optional("weights", read_weights)?.unwrap_or_default(),
        disabled_tests: if runs_disabled_tests { DisabledTests::Run } else { DisabledTests::Skip },
        test_ids,
        solution_paths,
    };
    suite.languages = vec![language];
    suite.test_files.extend(teacher_file);
    Ok(Some(TestCase { file: Arc::new(file), role: TestRole::Unlisted }))
}

fn read_weights(node: &Node) -> Result<Vec<TestWeight>, Problem> {
    let read_weight = |(name, weight): (&Node, &Node)| {
        Ok(TestWeight { name: read_text(name)?, weight: read_non_negative_number(weight)?, offset: name.offset })
    };
    node.list_entries()?.into_iter().map(read_weight).collect()
}
