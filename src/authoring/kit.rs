//! A student kit: starter files, and the visible cases with explicit expected values.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::case_writer::{
    CaseExportError, serialize_header, serialize_matcher, serialize_number, serialize_rule, serialize_steps,
    serialize_strings,
};
use super::import::{parse_case_file, write_file};
use super::kit_starters::build_starters;
use super::kit_tests::{build_test_starters, export_test_files};
use super::yaml_writer::{Mapping, Yaml};
use crate::course::Course;
use crate::discovery::{SuppliedFiles, list_directory_files, read_file};
use crate::error::{AuthoringError, Error, Result, WithPath};
use crate::evaluate::{Grader, GraderConfig, SuiteGrader};
use crate::execute::ExecutionContext;
use crate::languages::Language;
use crate::model::{Expectation, File, Scenario, Step};
use crate::oracle::{Helpers, OracleError, Planner, generate_scenarios};
use crate::suite::{self, Case, CaseBody, Suite};
use crate::text::format_count;

/// How many of a generated case's scenarios are written out.
const GENERATED_SAMPLE_COUNT: usize = 5;
/// A case's file up to this size is written in the case file.
const MAX_INLINE_BYTES: usize = 4096;

/// Writes nothing to `directory` until every kata is exported. Returns a line about each file.
pub fn export_kit(
    course: &Course,
    directory: &Path,
    language: &'static dyn Language,
    is_sandboxed: bool,
    warnings: &mut Vec<String>,
) -> Result<String> {
    if directory.exists() && directory.read_dir().with_path(directory)?.next().is_some() {
        return Err(Error::Authoring { path: directory.to_owned(), source: AuthoringError::DirectoryNotEmpty });
    }
    let suites = suite::load_suites(&course.list_case_files()?)?;
    let runs_code = suites
        .iter()
        .any(|suite| suite.reference.is_some() || suite.cases.iter().any(|case| case.as_generated().is_some()));
    let config = GraderConfig::for_teacher(course, is_sandboxed && runs_code);
    let grader = Grader::new(suites, config)?;
    let staging_directory = tempfile::tempdir().with_path(std::env::temp_dir())?;
    let (mut file_listing, mut katas) = (String::new(), Vec::new());
    let mut test_starters = BTreeMap::new();
    for suite_grader in &grader.suite_graders {
        let suite = suite_grader.plan.suite();
        if suite.cases.is_empty() {
            warnings.push(format!("skipped `{}`: the kata has only manual cases", suite.name));
            continue;
        }
        if !suite.accepts_language(language) {
            warnings.push(format!("skipped `{}`: the kata does not accept {}", suite.name, language.get_name()));
            continue;
        }
        let exported_suite =
            export_suite(&grader.context, suite_grader, &staging_directory.path().join("cases"), warnings)?;
        match &exported_suite {
            Some(exported_suite) => {
                let path = directory.join(format!("cases/{}.yaml", suite.name));
                file_listing += &format!("{}: {}\n", path.display(), format_count(exported_suite.cases.len(), "case"));
                let files_directory = Path::new("cases").join(&suite.name);
                for path in list_directory_files(&staging_directory.path().join(&files_directory)).unwrap_or_default() {
                    file_listing += &format!("{}\n", directory.join(&files_directory).join(path).display());
                }
            }
            None => warnings.push(format!("`{}` has only a starter file: no visible case can be exported", suite.name)),
        }
        match &suite_grader.test_set {
            Some(test_set) if !suite.has_target() => test_starters.extend(build_test_starters(suite, test_set)),
            _ => katas.push((suite, exported_suite.map(|exported_suite| exported_suite.symbols).unwrap_or_default())),
        }
    }
    if file_listing.is_empty() {
        return Err(Error::Authoring {
            path: course.cases_path.clone(),
            source: AuthoringError::NothingToExport(language.get_name()),
        });
    }
    for (path, text) in build_starters(&katas, language)?.into_iter().chain(test_starters) {
        let path = Path::new("solutions/me").join(path);
        write_file(&staging_directory.path().join(&path), text.as_bytes())?;
        file_listing += &format!("{}\n", directory.join(path).display());
    }
    copy_directory(staging_directory.path(), directory)?;
    Ok(file_listing)
}

fn copy_directory(source_directory: &Path, target_directory: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(source_directory) {
        let path = entry.map_err(std::io::Error::from).with_path(source_directory)?.into_path();
        if let Some(relative_path) = path.strip_prefix(source_directory).ok().filter(|_| path.is_file()) {
            write_file(&target_directory.join(relative_path), &fs::read(&path).with_path(&path)?)?;
        }
    }
    Ok(())
}

/// Writes the case file and its data into `cases_directory`, and returns the suite as a student will load it.
fn export_suite(
    context: &ExecutionContext,
    SuiteGrader { plan, test_set, .. }: &SuiteGrader,
    cases_directory: &Path,
    warnings: &mut Vec<String>,
) -> Result<Option<Suite>> {
    let (helpers, suite) = (&plan.helpers, plan.suite());
    let mut copier = FileCopier { cases_directory, kata_name: &suite.name, copied_contents: Vec::new() };
    let mut cases = Vec::new();
    for (case, scenarios) in
        suite.cases.iter().zip(resolve_scenarios(context, helpers)?).filter(|(case, _)| !case.is_hidden)
    {
        let bodies = match &case.body {
            CaseBody::MemorySafety => Ok(vec![Mapping::default().with_flag("memory_safe", true)]),
            CaseBody::Rule(rule) => Ok(vec![serialize_rule(rule)]),
            _ if needs_checker(case) => Err(CaseExportError::NeedsChecker),
            _ => scenarios.iter().map(|scenario| serialize_steps(suite, &scenario.steps)).collect(),
        };
        let bodies = bodies.unwrap_or_else(|reason| {
            warnings.push(format!("skipped `{}` of `{}`: {reason}", case.name, suite.name));
            Vec::new()
        });
        let points_per_scenario = case.points.0 / bodies.len() as f64;
        for (index, body) in bodies.into_iter().enumerate() {
            let name = if case.as_generated().is_some() {
                format!("{} {}", case.name, index + 1)
            } else {
                case.name.to_string()
            };
            let mapping = Mapping::default()
                .with_text("name", name)
                .with_mapping(
                    "files",
                    copier.write_case_files(scenarios.get(index).map_or(&[], |scenario| &scenario.files))?,
                )
                .with_entries(body)
                .with_mapping(
                    "output_files",
                    copier.write_output_files(scenarios.get(index).map_or(&[], |scenario| &scenario.steps))?,
                )
                .with_optional("time_limit", case.time_limit.map(|limit| serialize_number(limit.as_secs_f64())))
                .with_optional("points", (points_per_scenario != 1.0).then(|| serialize_number(points_per_scenario)))
                .with_flag("required", case.is_required)
                .with_flag("bonus", case.is_bonus)
                .with_optional_text("hint", case.hint.as_deref());
            cases.push(mapping);
        }
    }
    for (case, file) in test_set.iter().flat_map(|test_set| export_test_files(suite, test_set, warnings)) {
        write_file(&cases_directory.join(&file.path), &file.bytes)?;
        cases.push(case);
    }
    if cases.is_empty() {
        return Ok(None);
    }
    let mut header = serialize_header(suite);
    let SuppliedFiles { support_files, default_files, .. } = &helpers.data.supplied_files;
    for (key, files) in
        [("data", &helpers.data.visible_files), ("support", support_files), ("default_files", default_files)]
    {
        let mut paths = BTreeSet::new();
        for file in files {
            write_file(&cases_directory.join(format!("{}/{key}/{}", suite.name, file.path)), &file.bytes)?;
            paths.insert(format!("{}/{key}/{}", suite.name, file.path.split('/').next().unwrap_or_default()));
        }
        header = header.with_optional(key, serialize_strings(&Vec::from_iter(paths)));
    }
    let mut library_paths = Vec::new();
    for library in &suite.libraries {
        let file = read_file(&library.path).with_path(&library.path)?;
        library_paths.push(format!("{}/libraries/{}", suite.name, file.path));
        write_file(&cases_directory.join(&library_paths[library_paths.len() - 1]), &file.bytes)?;
    }
    header = header.with_optional("libraries", serialize_strings(&library_paths));
    let withheld_names = helpers.data.list_withheld_files().iter().map(|file| &file.path);
    warnings
        .extend(withheld_names.map(|name| format!("left {name} out of `{}`: only hidden cases name it", suite.name)));
    let text = header.with_list("cases", cases).format_yaml();
    let path = cases_directory.join(format!("{}.yaml", suite.name));
    write_file(&path, text.as_bytes())?;
    parse_case_file(&path, &text).map(Some).map_err(|problem| Error::Authoring {
        path: suite.path.clone(),
        source: AuthoringError::InvalidOutput(problem.render_snippet(&path, &text)),
    })
}

fn needs_checker(case: &Case) -> bool {
    let explicit_expectations =
        case.as_explicit().into_iter().flat_map(|scenario| &scenario.steps).flat_map(|step| &step.expectations);
    let generated_case = case.as_generated().into_iter().flat_map(|generated_case| &generated_case.expectations);
    explicit_expectations.chain(generated_case).any(|expectation| matches!(expectation, Expectation::Checker(_)))
}

/// For each case, its scenarios with the reference's results as expectations. Hidden and checker cases have none.
fn resolve_scenarios(context: &ExecutionContext, helpers: &Helpers) -> Result<Vec<Vec<Scenario>>> {
    let suite = &helpers.suite;
    let to_error = |case: usize, cause: Arc<OracleError>| Error::Authoring {
        path: suite.path.clone(),
        source: AuthoringError::Oracle { case: suite.cases[case].name.to_string(), cause },
    };
    let mut resolved_scenarios = vec![Vec::new(); suite.cases.len()];
    let mut planner = Planner::new(context, helpers);
    let visible_cases: Vec<_> = suite.cases.iter().enumerate().filter(|(_, case)| !case.is_hidden).collect();
    // The planner finds the void methods from all scenarios in one call, so they are grouped as they are in grading.
    for group in visible_cases.chunk_by(|(_, a), (_, b)| a.as_explicit().and(b.as_explicit()).is_some()) {
        let mut scenarios = Vec::new();
        for (case_index, case) in group.iter().filter(|(_, case)| !needs_checker(case)) {
            scenarios.extend(case.as_explicit().map(|scenario| (*case_index, scenario.clone())));
            if let Some(generated_case) = case.as_generated() {
                let indices = 0..generated_case.scenario_count.min(Planner::MAX_CHUNK_SCENARIOS);
                generate_scenarios(context, helpers, generated_case, indices, &mut |scenario| {
                    scenarios.push((*case_index, scenario))
                })
                .map_err(|error| to_error(*case_index, error.into()))?;
            }
        }
        scenarios.iter_mut().for_each(|(_, scenario)| *scenario = planner.add_effects(scenario).into_owned());
        let batches = planner.plan_with_effects(
            &scenarios.iter().map(|(case_index, scenario)| (*case_index, scenario)).collect::<Vec<_>>(),
        );
        let mut expected_steps = batches.iter().flat_map(|batch| &batch.expected_steps);
        for ((case_index, mut scenario), planned_scenario) in
            scenarios.into_iter().zip(batches.iter().flat_map(|batch| &batch.scenarios))
        {
            scenario
                .steps
                .iter_mut()
                .zip(&mut expected_steps)
                .for_each(|(step, expected_step)| step.expectations = expected_step.list_expectations());
            if resolved_scenarios[case_index].len() < GENERATED_SAMPLE_COUNT {
                planned_scenario.error.clone().map_or(Ok(()), |error| Err(to_error(case_index, error)))?;
                resolved_scenarios[case_index].push(scenario);
            }
        }
    }
    Ok(resolved_scenarios)
}

/// Copies the binary and large files of one kata's cases, each once.
struct FileCopier<'a> {
    cases_directory: &'a Path,
    kata_name: &'a str,
    copied_contents: Vec<Arc<[u8]>>,
}

impl FileCopier<'_> {
    /// The value of the key `files`.
    fn write_case_files(&mut self, files: &[File]) -> Result<Mapping> {
        let mut mapping = Mapping::default();
        for file in files {
            let content = match str::from_utf8(&file.bytes) {
                Ok(text) if text.len() <= MAX_INLINE_BYTES => Yaml::Text(text.to_owned()),
                _ => Mapping::default().with_text("path", self.copy_bytes(&file.bytes)?).into(),
            };
            mapping = mapping.with_entry(&file.path, content);
        }
        Ok(mapping)
    }

    /// The value of the key `output_files`.
    fn write_output_files(&mut self, steps: &[Step]) -> Result<Mapping> {
        let mut mapping = Mapping::default();
        // A later step's version of a file replaces an earlier one's.
        let mut contents = BTreeMap::new();
        for expectation in steps.iter().flat_map(|step| &step.expectations) {
            match expectation {
                Expectation::File { path, matcher } => contents.insert(path, serialize_matcher(matcher)),
                Expectation::FileBytes { path, bytes } => {
                    contents.insert(path, Mapping::default().with_text("path", self.copy_bytes(bytes)?).into())
                }
                _ => None,
            };
        }
        for (path, content) in contents {
            mapping = mapping.with_entry(path, content);
        }
        Ok(mapping)
    }

    /// Returns the copy's path, relative to the case file.
    fn copy_bytes(&mut self, bytes: &Arc<[u8]>) -> Result<String> {
        let index = self
            .copied_contents
            .iter()
            .position(|copied_bytes| copied_bytes == bytes)
            .unwrap_or(self.copied_contents.len());
        let path = format!("{}/files/{}", self.kata_name, index + 1);
        if index == self.copied_contents.len() {
            write_file(&self.cases_directory.join(&path), bytes)?;
            self.copied_contents.push(Arc::clone(bytes));
        }
        Ok(path)
    }
}
