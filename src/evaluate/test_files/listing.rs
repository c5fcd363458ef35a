//! Replacing each case that names a test file with a case for each test, as the reference's run lists them.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::environment::{RunRequest, TestEnvironment, choose_test_path, read_teacher_solution};
use super::naming::{compute_points, list_names};
use super::test_set::{TestGroup, TestSet};
use crate::discovery::{Layout, Submission, read_file};
use crate::error::{Error, Result, WithPath};
use crate::execute::{ExecutionContext, TestFailure, TestRun};
use crate::languages::LoadError;
use crate::languages::testing::TestInfo;
use crate::model::{File, Visibility};
use crate::oracle::DataFiles;
use crate::render::{TestSources, render_test_failure};
use crate::results::Points;
use crate::source::SourceFile;
use crate::suite::{Case, CaseBody, Problem, Suite, TestCase, TestFile, TestRole};
use crate::text::decode_text;

enum ListingError {
    /// The case file or the test file is wrong. The text is more lines of explanation.
    Invalid(Problem, String),
    /// The machine cannot run the tests.
    Fault(String),
}

impl From<Problem> for ListingError {
    fn from(problem: Problem) -> Self {
        Self::Invalid(problem, String::new())
    }
}

/// Keeps a file with hidden tests from every solution and from the kit, though a supplied directory may hold it.
pub fn withhold_hidden_tests(suite: &mut Suite) {
    let may_hide_tests = |case: &Case| {
        let path = case.as_test()?.file.teacher_path.as_ref()?;
        let has_decorator = || {
            std::fs::read(path)
                .is_ok_and(|bytes| ["visibility", "hide_errors"].iter().any(|name| decode_text(&bytes).contains(name)))
        };
        path.canonicalize().ok().filter(|_| case.is_hidden || has_decorator())
    };
    let hidden_paths: Vec<_> = suite.cases.iter().filter_map(may_hide_tests).collect();
    let is_visible =
        |path: &Path| hidden_paths.is_empty() || !path.canonicalize().is_ok_and(|path| hidden_paths.contains(&path));
    suite.support_files.retain(|supplied| is_visible(&supplied.file.path));
    suite.default_files.retain(|supplied| is_visible(&supplied.file.path));
    suite.data_files.retain(|file| is_visible(&file.path));
}

/// `None` if the kata has no test file.
pub fn list_tests(context: &ExecutionContext, suite: &mut Suite, data: &DataFiles) -> Result<Option<TestSet>> {
    let Some(first_case) = suite.cases.iter().find_map(Case::as_test) else { return Ok(None) };
    let mut test_set = read_reference(suite, data, &first_case.file)?;
    let mut cases = Vec::new();
    for case in suite.take_cases() {
        let Some(TestCase { file, .. }) = case.as_test() else {
            cases.push(case);
            continue;
        };
        let environment = TestEnvironment { context, suite, data, test_set: &test_set, on_slow: &|| {} };
        let listing = match &file.teacher_path {
            _ if test_set.layout.paths.is_empty() => Err(Problem::new(
                file.offset,
                format!("the reference has no source file in {}", file.language.get_name()),
            )
            .into()),
            Some(path) => list_file(environment, &case, file, read_test_file(suite, file, path)?),
            None if suite.mistakes.is_empty() => Err(Problem::new(
                file.offset,
                "`student_tests` needs the kata to have `mistakes` for the tests to catch",
            )
            .into()),
            None => Ok((list_student_cases(suite, &case, file), Vec::new())),
        };
        match listing {
            Ok((listed_cases, groups)) => {
                cases.extend(listed_cases);
                test_set.groups.extend(groups);
            }
            Err(ListingError::Fault(fault)) => {
                cases.push(create_case(
                    &case,
                    file,
                    file.get_stem().to_owned(),
                    file.points.unwrap_or(1.0),
                    TestRole::Unlisted,
                ));
                test_set.fault = Some(fault);
            }
            Err(ListingError::Invalid(problem, details)) => {
                let source = std::fs::read(&suite.path).with_path(&suite.path)?;
                let text = format!("{}\n{details}", problem.render_snippet(&suite.path, &decode_text(&source)));
                return Err(Error::CaseFiles(vec![text.trim_end().to_owned()]));
            }
        }
    }
    // Stored results are reused only for the same list.
    let hasher = cases
        .iter()
        .fold(Sha256::new_with_prefix(&suite.sha256), |hasher, case| hasher.chain_update(format!("{}\0", case.name)));
    let failure_count: usize = test_set.groups.iter().map(|group| group.reference_failures.len()).sum();
    suite.sha256 = hex::encode(hasher.chain_update(failure_count.to_string()).finalize());
    suite.set_cases(cases);
    Ok(Some(test_set))
}

fn read_reference(suite: &Suite, data: &DataFiles, file: &TestFile) -> Result<TestSet> {
    let language = file.language;
    let (submission, mut layout) = match &suite.reference {
        Some(reference) => {
            let submission = read_teacher_solution(suite, reference).with_path(&reference.path)?;
            let layout = Layout::from_reference(&submission, language);
            (submission, layout)
        }
        None => (Submission::default(), Layout { paths: file.solution_paths.clone(), main_names: Vec::new() }),
    };
    layout.paths.retain(|path| data.supplied_files.find_replacement(path).is_none());
    let reference = submission.to_placed_solution();
    let manifest_name = language.get_test_adapter().and_then(|adapter| adapter.get_manifest_name());
    let manifest = reference.files.iter().find(|file| Some(file.path.as_str()) == manifest_name).cloned();
    Ok(TestSet { language, layout, reference, manifest, groups: Vec::new(), fault: None })
}

/// A test file inside the reference's directory keeps its path there.
fn read_test_file(suite: &Suite, file: &TestFile, path: &Path) -> Result<SourceFile> {
    let relative_path =
        suite.reference.as_ref().and_then(|reference| path.strip_prefix(&reference.path).ok()?.to_str());
    let test_path = relative_path
        .filter(|path| !path.contains(".."))
        .map_or_else(|| choose_test_path(&file.declared_path), str::to_owned);
    Ok(file.language.read_source(&File { path: test_path, ..read_file(path).with_path(path)? }))
}

fn create_case(template: &Case, file: &Arc<TestFile>, name: String, points: f64, role: TestRole) -> Case {
    let body = CaseBody::Test(TestCase { file: Arc::clone(file), role });
    Case {
        name: name.into(),
        test_name: String::new(),
        points: Points(points),
        hint: template.hint.clone(),
        body,
        ..*template
    }
}

fn list_student_cases(suite: &Suite, template: &Case, file: &Arc<TestFile>) -> Vec<Case> {
    let points = file.points.map_or(1.0, |points| points / suite.mistakes.len() as f64);
    let mut cases =
        vec![create_case(template, file, "accepts the reference".to_owned(), 0.0, TestRole::AcceptsReference)];
    for (index, mistake) in suite.mistakes.iter().enumerate() {
        let stem = mistake.solution.path.file_stem().unwrap_or_default().to_string_lossy();
        let mut case = create_case(template, file, format!("catches {stem}"), points, TestRole::Catches(index));
        case.hint = Some(mistake.hint.as_str()).filter(|hint| !hint.is_empty()).map(Arc::from).or(case.hint);
        cases.push(case);
    }
    cases
}

fn list_file(
    environment: TestEnvironment,
    template: &Case,
    file: &Arc<TestFile>,
    source: SourceFile,
) -> Result<(Vec<Case>, Vec<TestGroup>), ListingError> {
    let source = Arc::new(source);
    let run_reference = |source: &SourceFile, visibility| {
        let request = RunRequest {
            file,
            source,
            visibility,
            time_limit: template.time_limit,
            expected_ids: &[],
            extra_files: &[],
        };
        run_reference(environment, request)
    };
    let full_run = file.test_ids.is_empty().then(|| run_reference(&source, Visibility::Hidden)).transpose()?;
    let mut tests: Vec<_> = match &full_run {
        Some(run) => {
            run.results.iter().filter(|result| !result.is_skipped()).map(|result| result.info.clone()).collect()
        }
        None => file
            .test_ids
            .iter()
            .map(|(name, id)| TestInfo { id: id.clone(), name: name.clone(), ..TestInfo::default() })
            .collect(),
    };
    let mut seen_ids = HashSet::new();
    tests.retain(|test| seen_ids.insert(test.id.clone()));
    if tests.is_empty() {
        let reason = if full_run.is_some_and(|run| !run.results.is_empty()) {
            "only tests that are skipped"
        } else {
            "no tests"
        };
        return Err(Problem::new(file.offset, format!("{} has {reason}", file.declared_path)).into());
    }
    tests.iter_mut().for_each(|test| test.is_hidden |= template.is_hidden);
    let names = list_names(&tests);
    let points = compute_points(file, &tests, &names)?;
    let mut groups = Vec::new();
    for visibility in [Visibility::Visible, Visibility::Hidden] {
        let ids: Vec<_> = tests
            .iter()
            .filter(|test| test.is_hidden == (visibility == Visibility::Hidden))
            .map(|test| test.id.clone())
            .collect();
        if ids.is_empty() {
            continue;
        }
        let (mut source, mut own_run) = (Arc::clone(&source), None);
        if let Some(run) = full_run.as_ref().filter(|_| visibility == Visibility::Visible) {
            let hidden_lines: Vec<_> = run.results.iter().filter_map(|result| result.info.lines).collect();
            if !hidden_lines.is_empty() || !environment.data.list_hidden_files().is_empty() {
                source = if hidden_lines.is_empty() {
                    source
                } else {
                    Arc::new(remove_definitions(file, &source, &hidden_lines))
                };
                own_run = Some(run_reference(&source, visibility)?);
            }
        }
        let run = own_run.as_ref().or(full_run.as_ref());
        let reference_failures = run.map(|run| list_failures(environment, &source, run, &ids)).unwrap_or_default();
        groups.push(TestGroup { file: Arc::clone(file), visibility, source, ids, reference_failures });
    }
    let cases = tests.into_iter().zip(names).zip(points).map(|((test, name), points)| Case {
        is_hidden: test.is_hidden,
        ..create_case(template, file, format!("{}.{name}", file.get_stem()), points, TestRole::Test(test.id))
    });
    Ok((cases.collect(), groups))
}

fn describe_failure(environment: TestEnvironment, test_file: &SourceFile, failure: &TestFailure) -> String {
    let sources = TestSources { test_file, solution_files: &environment.test_set.reference.sources, main_file: None };
    let fault = failure.environment_fault.as_ref().map(|fault| format!("\n  {fault}"));
    render_test_failure(failure, sources).text + &fault.unwrap_or_default()
}

/// A run that lists every test. A failure outside a test may have hidden some, and so is an error.
fn run_reference(environment: TestEnvironment, request: RunRequest) -> Result<TestRun, ListingError> {
    let create_error = |details: String| {
        let message = format!("{} does not load with the reference", request.file.declared_path);
        ListingError::Invalid(Problem::new(request.file.offset, message), details)
    };
    let run = environment.run_tests(request, &environment.test_set.reference).map_err(|error| match error {
        LoadError::Compile(log) => create_error(log),
        LoadError::PackageNotFound(name) => create_error(format!("the package `{name}` is not installed")),
        LoadError::ToolchainNotFound(fault) | LoadError::Internal(fault) => ListingError::Fault(fault),
        LoadError::SymbolNotFound(_) => create_error(String::new()),
    })?;
    let mut failures = run.load_failure.iter().chain(run.setup_failures.iter().map(|(_, failure)| failure));
    let test_failures = run.results.iter().filter_map(|result| result.failure.as_ref());
    match failures
        .find(|failure| !failure.is_skip())
        .or(test_failures.clone().find(|failure| failure.is_compile_error()))
    {
        Some(failure) => Err(create_error(describe_failure(environment, request.source, failure))),
        None => Ok(run),
    }
}

fn list_failures(
    environment: TestEnvironment,
    source: &SourceFile,
    run: &TestRun,
    ids: &[String],
) -> HashMap<String, String> {
    let find_failure = |id: &String| match run.find_result(id) {
        Some(result) => Some((id.clone(), describe_failure(environment, source, result.failure.as_ref()?))),
        None => Some((id.clone(), "the test is absent without the hidden tests".to_owned())),
    };
    ids.iter().filter_map(find_failure).collect()
}

/// Blanks each range of lines, so that the others keep their numbers.
fn remove_definitions(file: &TestFile, source: &SourceFile, line_ranges: &[(usize, usize)]) -> SourceFile {
    let statement = file.language.get_test_adapter().map_or("", |adapter| adapter.get_empty_statement());
    let mut bytes = Vec::new();
    for (number, line) in (1..).zip(source.bytes.split_inclusive(|byte| *byte == b'\n')) {
        match line_ranges.iter().find(|(first, last)| (*first..=*last).contains(&number)) {
            Some((first, _)) if *first == number => {
                bytes.extend(line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')));
                bytes.extend(statement.bytes().chain([b'\n']));
            }
            Some(_) => bytes.push(b'\n'),
            None => bytes.extend(line),
        }
    }
    file.language.read_source(&File { path: source.path.clone(), bytes: bytes.into() })
}
