//! `unittest` and pytest, forked from an interpreter that has imported the framework.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::notebook::CELL_MARKER;
use crate::languages::build::embed_sources;
use crate::languages::launch::{LaunchSpec, LoadError, StartMode};
use crate::languages::testing::{Framework, TestAdapter, TestLaunch, TestTask, create_file, write_shared_files};
use crate::languages::tools::BuildTools;
use crate::sandbox::Command;
use crate::source::{Definition, DefinitionKind, Rank};

pub struct PythonTests;

/// Each with the name of its package.
static FRAMEWORKS: [(&str, Framework); 2] = [
    ("pytest", Framework { name: "pytest", install_command: "python3 -m pip install pytest" }),
    (
        "gradescope_utils",
        Framework { name: "gradescope-utils", install_command: "python3 -m pip install gradescope-utils" },
    ),
];
const PYTEST_SETTINGS_FILES: [&str; 7] =
    ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];
const ADAPTER_SOURCES: &[(&str, &str)] = &[
    ("kata_tests.py", include_str!("kata_tests.py")),
    ("kata_events.py", include_str!("kata_events.py")),
    ("kata_notebook_finder.py", include_str!("kata_notebook_finder.py")),
    ("kata_pytest.py", include_str!("kata_pytest.py")),
    ("kata_unittest.py", include_str!("kata_unittest.py")),
];

impl TestAdapter for PythonTests {
    fn prepare_tests(&self, task: &TestTask, tools: BuildTools) -> Result<TestLaunch, LoadError> {
        let framework = if needs_pytest(task) { "pytest" } else { "unittest" };
        let is_imported = |package: &str| {
            task.test_file.contains_identifier(package)
                && task
                    .test_file
                    .get_outline()
                    .imports
                    .iter()
                    .any(|import| import.path.first().is_some_and(|name| name == package))
        };
        let mut required_frameworks =
            FRAMEWORKS.iter().filter(|(package, _)| *package == framework || is_imported(package));
        if let Some((_, missing_framework)) = required_frameworks.find(|(package, _)| !is_installed(package, tools)) {
            return Err(missing_framework.to_error());
        }
        let worker_directory = tools.write_support_files(super::WORKER_SOURCES)?;
        let adapter_directory = write_shared_files(tools.sandbox.workspace(), &embed_sources(ADAPTER_SOURCES))?;
        let toolchain = tools.get_toolchain();
        let build_command = |role: &str| {
            Command::new(&toolchain.program)
                .args(["-S", "-s", "-B", "-X", "utf8"])
                .args([adapter_directory.join(ADAPTER_SOURCES[0].0), worker_directory.clone()])
                .args([role, framework])
                .args(&toolchain.installation.search_paths)
                .env("PYTHONHASHSEED", "0")
                .env("HOME", ".")
                .env("TMPDIR", ".")
                .env("OMP_NUM_THREADS", "1")
                .env("OPENBLAS_NUM_THREADS", "1")
                .env("MPLBACKEND", "agg")
        };
        let spec = LaunchSpec {
            command: build_command("work"),
            start_mode: StartMode::ForkServer(build_command("serve")),
            readable_paths: vec![adapter_directory, worker_directory],
            notes: Vec::new(),
        };
        let mut files = task.list_files();
        // The tests of a missing `queue.py` would otherwise pass on the standard module.
        for path in task.solution_paths {
            files.extend((!files.iter().any(|file| file.conflicts_with(path))).then(|| create_file(path, "")));
        }
        files.push(create_file(".kata-request", &build_request(task)));
        Ok(TestLaunch::new(spec, files))
    }

    fn list_frameworks(&self, tools: BuildTools) -> Vec<(&'static Framework, bool)> {
        FRAMEWORKS.iter().map(|(package, framework)| (framework, is_installed(package, tools))).collect()
    }

    fn is_configuration(&self, file_name: &str) -> bool {
        file_name == "conftest.py" || file_name == "entry_points.txt" || PYTEST_SETTINGS_FILES.contains(&file_name)
    }

    fn get_empty_statement(&self) -> &'static str {
        "pass"
    }
}

fn is_installed(package: &str, tools: BuildTools) -> bool {
    tools.get_toolchain().installation.search_paths.iter().any(|directory| directory.join(package).is_dir())
}

/// pytest also runs `unittest`'s tests, so it is chosen if the file has anything that only pytest would use.
fn needs_pytest(task: &TestTask) -> bool {
    let outline = task.test_file.get_outline();
    let is_pytest_test = |definition: &Definition| {
        definition.rank == Rank::Direct
            && definition.owner.is_none()
            && match definition.kind {
                DefinitionKind::Function => definition.name.starts_with("test"),
                DefinitionKind::Class => {
                    definition.name.starts_with("Test") && definition.bases.iter().all(|base| base == "object")
                }
                _ => false,
            }
    };
    outline.imports.iter().any(|import| import.path.first().is_some_and(|name| name == "pytest"))
        || outline.definitions.iter().any(is_pytest_test)
        || task.support_files.iter().any(|file| file.get_name() == "conftest.py")
}

fn build_request(task: &TestTask) -> String {
    let get_directory = |path: &str| path.rsplit_once('/').map_or("", |(directory, _)| directory).to_owned();
    let is_package = |directory: &String| task.solution_paths.contains(&format!("{directory}/__init__.py"));
    let mut directories = vec![get_directory(&task.test_file.path), String::new()];
    for path in task.solution_paths {
        let ancestors =
            std::iter::successors(Some(get_directory(path)), |path| (!path.is_empty()).then(|| get_directory(path)));
        directories.extend(ancestors.filter(|directory| !is_package(directory)).take(1));
    }
    let teacher_paths = task.support_files.iter().map(|file| &file.path).chain(task.solution_paths);
    let module_names: BTreeSet<_> = (teacher_paths.filter_map(|path| path.strip_suffix(".py")))
        .flat_map(|path| {
            directories
                .iter()
                .filter_map(move |directory| Path::new(path).strip_prefix(directory).ok()?.iter().next()?.to_str())
        })
        .collect();
    let mut support_names = task.support_files.iter().map(|file| file.path.as_str());
    let notebooks = task.solution_files.iter().filter(|file| file.bytes.starts_with(CELL_MARKER.as_bytes()));
    json!({
        "notebook_paths": notebooks.map(|file| &file.path).collect::<Vec<_>>(),
        "test_path": task.test_file.path,
        "import_directories": directories,
        "module_names": module_names,
        "settings_path": support_names.find(|path| PYTEST_SETTINGS_FILES.contains(path)),
    })
    .to_string()
}
