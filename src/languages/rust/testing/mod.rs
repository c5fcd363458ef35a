//! `#[test]` functions, as an integration test of the solution's crate.

mod compiler;
mod libtest;

use self::compiler::RustTestCompiler;
use self::libtest::Libtest;
use crate::languages::launch::{LaunchSpec, LoadError, StartMode};
use crate::languages::testing::exclusion::compile_without_errors;
use crate::languages::testing::{TestAdapter, TestLaunch, TestTask};
use crate::languages::tools::BuildTools;
use crate::sandbox::Command;

pub struct RustTests;

impl TestAdapter for RustTests {
    fn prepare_tests(&self, task: &TestTask, tools: BuildTools) -> Result<TestLaunch, LoadError> {
        let directory = compile_without_errors(&RustTestCompiler::build_library(task, tools)?, task.test_file)?;
        let command = Command::new(directory.join(compiler::EXECUTABLE_NAME));
        let spec =
            LaunchSpec { command, readable_paths: vec![directory], start_mode: StartMode::Program, notes: Vec::new() };
        // The directory is made anew for each test.
        let files = task.list_files().into_iter().filter(|file| file.get_extension() != "rs").collect();
        let executable = Libtest { disabled_tests: task.disabled_tests, test_path: task.test_file.path.clone() };
        Ok(TestLaunch { executable: Some(Box::new(executable)), ..TestLaunch::new(spec, files) })
    }

    fn get_manifest_name(&self) -> Option<&'static str> {
        Some(compiler::MANIFEST_NAME)
    }
}
