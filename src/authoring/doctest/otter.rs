//! Katas from the tests of an otter-grader assignment. Each question's cases are doctests on the notebook's globals.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::examples::{Options, decode_string, split_examples};
use super::module::{Module, parse_python, read_python_file};
use super::steps::{build_setup, build_step, list_free_names};
use crate::authoring::case_writer::{serialize_number, serialize_strings};
use crate::authoring::import::Conversion;
use crate::authoring::yaml_writer::Mapping;
use crate::error::{AuthoringError, Error, Result, WithPath};
use crate::source::{ImportBinding, Node};
use crate::text::decode_text;

/// Stands in for the package, so that a notebook's `grader.check("q1")` does nothing.
const OTTER_STUB: &str = include_str!("otter_stub.py");
const BUILTIN_NAMES: &str = "abs all any ascii bin bool bytearray bytes callable chr complex dict dir divmod enumerate \
    eval exec filter float format frozenset getattr globals hasattr hash hex id int isinstance issubclass iter len list \
    locals map max min next object oct open ord pow print range repr reversed round set setattr slice sorted str sum \
    super tuple type vars zip _ Ellipsis NotImplemented Exception StopIteration ArithmeticError AssertionError \
    AttributeError FileNotFoundError IndexError KeyError LookupError NameError NotImplementedError OSError \
    OverflowError RecursionError RuntimeError TypeError ValueError ZeroDivisionError";

/// A question's tests, in the OK format.
#[derive(Deserialize)]
struct Question {
    /// The total, or a list with each case's points.
    #[serde(default)]
    points: Json,
    #[serde(default)]
    all_or_nothing: bool,
    suites: [TestSuite; 1],
}

#[derive(Deserialize)]
struct TestSuite {
    cases: Vec<TestCase>,
}

#[derive(Deserialize)]
struct TestCase {
    code: String,
    name: Option<String>,
    hidden: Option<bool>,
    points: Option<f64>,
    failure_message: Option<String>,
}

#[derive(Debug, thiserror::Error)]
enum SkipReason {
    #[error("the test is not in the OK format, a literal `test = {{…}}`; test functions are not imported")]
    NotOkFormat,
    #[error("the test is invalid: {0}")]
    InvalidTest(#[from] serde_json::Error),
    #[error("the name is not a valid kata name")]
    InvalidName,
    #[error("the tests use no name of the notebook's")]
    NoTarget,
}

/// `path` is a notebook, whose tests are in its metadata or in `tests` beside it; a directory of tests; or one test.
pub fn import_otter(path: &Path) -> Result<Conversion> {
    let is_notebook = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"));
    let notebook = if is_notebook { read_notebook(path)? } else { Json::Null };
    let mut questions: BTreeMap<_, _> =
        notebook["metadata"]["otter"]["tests"].as_object().cloned().into_iter().flatten().collect();
    if questions.is_empty() {
        for file in list_test_files(&if is_notebook { path.with_file_name("tests") } else { path.to_owned() })? {
            questions
                .insert(file.file_stem().unwrap_or_default().to_string_lossy().into_owned(), read_test_file(&file)?);
        }
    }
    let source = parse_python(&extract_code(&notebook));
    let module = Module::new(&source, path)?;
    let mut conversion = Conversion::new(path, "otter tests in a notebook's metadata, or in files such as tests/q1.py");
    conversion.set_support_files([("otter.py".to_owned(), OTTER_STUB.into())].into());
    for (name, test) in questions {
        if let Err(reason) = convert_question(&name, test, &module, &mut conversion) {
            conversion.record_skipped_case(&name, reason);
        }
    }
    Ok(conversion)
}

fn read_notebook(path: &Path) -> Result<Json> {
    serde_json::from_str(&decode_text(&fs::read(path).with_path(path)?))
        .map_err(|error| Error::Authoring { path: path.to_owned(), source: AuthoringError::InvalidNotebook(error) })
}

/// The notebook's code, without magics and shell commands.
fn extract_code(notebook: &Json) -> String {
    let cells = notebook["cells"].as_array().into_iter().flatten().filter(|cell| cell["cell_type"] == "code");
    let read_cell = |cell: &Json| {
        let fragments = cell["source"].as_array().map_or(std::slice::from_ref(&cell["source"]), Vec::as_slice);
        fragments.iter().filter_map(Json::as_str).collect::<String>() + "\n"
    };
    let code: String = cells.map(read_cell).collect();
    code.lines().filter(|line| !line.starts_with(['%', '!'])).collect::<Vec<_>>().join("\n")
}

fn list_test_files(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let paths = path.read_dir().with_path(path)?.flatten().map(|entry| entry.path());
    let is_test = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".py") && !name.starts_with(['.', '_'])
    };
    Ok(paths.filter(is_test).collect())
}

/// The value of the file's variable `test`, or null if that is not a literal.
fn read_test_file(path: &Path) -> Result<Json> {
    let source = parse_python(&read_python_file(path)?);
    let module = Module::new(&source, path)?;
    let value = module.find_global("test").and_then(|test| module.get_node(test).get_field("right"));
    Ok(value.and_then(|node| convert_literal(node, 0)).unwrap_or_default())
}

fn convert_literal(node: Node, depth: usize) -> Option<Json> {
    const MAX_DEPTH: usize = 32;
    let children = node.named_children().filter(|child| child.kind() != "comment");
    let convert_child = |child| convert_literal(child, depth + 1);
    let convert_pair = |pair: Node| {
        Some((decode_string(pair.get_field_text("key")?), convert_literal(pair.get_field("value")?, depth + 1)?))
    };
    Some(match node.kind() {
        _ if depth > MAX_DEPTH => return None,
        "dictionary" => Json::Object(children.map(convert_pair).collect::<Option<_>>()?),
        "list" | "tuple" => Json::Array(children.map(convert_child).collect::<Option<_>>()?),
        "parenthesized_expression" => children.map(convert_child).next()??,
        "string" => json!(decode_string(node.text())),
        "concatenated_string" => json!(children.map(|part| decode_string(part.text())).collect::<String>()),
        "integer" | "float" => json!(node.text().parse::<f64>().ok()?),
        "true" | "false" => json!(node.kind() == "true"),
        "none" => Json::Null,
        _ => return None,
    })
}

fn convert_question(name: &str, test: Json, notebook: &Module, conversion: &mut Conversion) -> Result<(), SkipReason> {
    if name.is_empty() || name.starts_with('.') || !name.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c)) {
        return Err(SkipReason::InvalidName);
    }
    let question: Question =
        serde_json::from_value(Some(test).filter(Json::is_object).ok_or(SkipReason::NotOkFormat)?)?;
    let (mut cases, mut free_names) = (Vec::new(), BTreeSet::new());
    for (index, (case, points)) in question.suites[0].cases.iter().zip(question.distribute_points()).enumerate() {
        let mut examples = split_examples(&case.code, 1, Options::default());
        examples.retain(|example| !example.options.is_skipped);
        free_names.extend(list_free_names(&examples));
        let mapping = Mapping::default()
            .with_entry("points", serialize_number(points))
            // As in otter, a case is hidden unless it says otherwise.
            .with_flag("hidden", case.hidden.unwrap_or(true))
            .with_flag("required", question.all_or_nothing)
            .with_optional_text("hint", case.failure_message.as_deref())
            .with_list("steps", examples.iter().map(build_step));
        cases.push((case.name.clone().unwrap_or_else(|| format!("{name} - {}", index + 1)), mapping));
    }
    let is_external = |name: &String| {
        let is_imported =
            notebook.outline.imports.iter().any(|import| import.binding == ImportBinding::Name(name.clone()));
        notebook.find_global(name).is_none() && (is_imported || BUILTIN_NAMES.split(' ').any(|builtin| builtin == name))
    };
    let target_names: Vec<_> = free_names.iter().filter(|name| !is_external(name)).collect();
    let header = Mapping::default()
        .with_entry("defines", serialize_strings(&target_names).ok_or(SkipReason::NoTarget)?)
        .with_text("languages", "python")
        .with_list("setup", build_setup(notebook, &free_names));
    conversion.add_valid_cases(name.to_owned(), header, cases);
    Ok(())
}

impl Question {
    /// Each case's points, by otter's rule: the cases without points share what the others leave of the total.
    fn distribute_points(&self) -> Vec<f64> {
        let cases = self.suites[0].cases.iter().enumerate();
        let stated_points: Vec<_> = cases.map(|(index, case)| self.points[index].as_f64().or(case.points)).collect();
        let stated_total: f64 = stated_points.iter().flatten().sum();
        let total = self.points.as_f64().unwrap_or(if stated_total > 0.0 { stated_total } else { 1.0 });
        let share =
            (total - stated_total).max(0.0) / stated_points.iter().filter(|points| points.is_none()).count() as f64;
        stated_points.iter().map(|points| points.unwrap_or(share)).collect()
    }
}
