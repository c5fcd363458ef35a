//! GoogleTest, and a C or C++ file with its own `main`.

mod build;

use self::build::TestBuild;
use crate::languages::launch::{LaunchSpec, LoadError, StartMode};
use crate::languages::testing::{DisabledTests, Framework, TestAdapter, TestLaunch, TestTask};
use crate::languages::tools::BuildTools;
use crate::sandbox::Command;

/// The compiler's own name for the test file's language.
pub struct NativeTests(pub &'static str);

static GOOGLE_TEST: Framework = Framework { name: "GoogleTest", install_command: "apt-get install libgtest-dev" };
static GOOGLE_MOCK: Framework = Framework { name: "GoogleMock", install_command: "apt-get install libgmock-dev" };

fn has_header(tools: BuildTools, name: &str) -> bool {
    tools.get_toolchain().installation.readable_paths.iter().any(|directory| directory.join(name).is_file())
}

impl TestAdapter for NativeTests {
    fn prepare_tests(&self, task: &TestTask, tools: BuildTools) -> Result<TestLaunch, LoadError> {
        let mut libraries = Vec::new();
        let includes_header = |header: &str| {
            let files = task.support_files.iter().map(|file| &file.bytes).chain([&task.test_file.bytes]);
            files.into_iter().any(|bytes| memchr::memmem::find(bytes, header.as_bytes()).is_some())
        };
        for (header, framework, options) in [
            ("gmock/gmock.h", &GOOGLE_MOCK, &["-lgmock", "-lgtest"][..]),
            ("gtest/gtest.h", &GOOGLE_TEST, &["-lgtest"]),
        ] {
            if self.0 == "c++" && libraries.is_empty() && includes_header(header) {
                has_header(tools, header).then_some(()).ok_or_else(|| framework.to_error())?;
                libraries.extend(options);
            }
        }
        let (directory, notes) =
            TestBuild { task, tools, dialect: self.0, framework_libraries: &libraries }.build_executable()?;
        let runs_disabled_tests = if task.disabled_tests == DisabledTests::Run { "1" } else { "0" };
        let command = Command::new(directory.join(build::EXECUTABLE_NAME))
            .env("GTEST_ALSO_RUN_DISABLED_TESTS", runs_disabled_tests)
            .env("TEST_TMPDIR", "./");
        let spec = LaunchSpec { command, readable_paths: vec![directory], start_mode: StartMode::Worker, notes };
        Ok(TestLaunch::new(spec, task.list_files()))
    }

    fn list_frameworks(&self, tools: BuildTools) -> Vec<(&'static Framework, bool)> {
        (self.0 == "c++").then(|| (&GOOGLE_TEST, has_header(tools, "gtest/gtest.h"))).into_iter().collect()
    }
}
