//! JUnit 4 and 5.

mod compiler;

use std::path::Path;
use std::time::Duration;

use self::compiler::JavaTestCompiler;
use super::compile::{JVM_OPTIONS, run_javac_with_dependencies, write_compile_server};
use super::libraries::{JAR_NAME, SystemJar, merge_libraries};
use crate::languages::build::embed_sources;
use crate::languages::launch::{LaunchSpec, LoadError, StartMode};
use crate::languages::testing::exclusion::compile_without_errors;
use crate::languages::testing::{DisabledTests, Framework, TestAdapter, TestLaunch, TestTask, create_file};
use crate::languages::tools::BuildTools;
use crate::model::File;
use crate::sandbox::Command;

pub struct JavaTests;

struct JUnitVersion {
    framework: Framework,
    /// The first `required_count` are required.
    system_jars: &'static [SystemJar],
    required_count: usize,
    adapter: (&'static str, &'static str),
}

const ASSERTJ_JAR: SystemJar =
    SystemJar { path: "/usr/share/java/assertj-core.jar", class_file: "org/assertj/core/api/Assertions.class" };
const HAMCREST_JAR: SystemJar =
    SystemJar { path: "/usr/share/java/hamcrest.jar", class_file: "org/hamcrest/Matcher.class" };
static ASSERTJ: Framework = Framework { name: "AssertJ", install_command: "apt-get install libassertj-core-java" };
static JUNIT_4: JUnitVersion = JUnitVersion {
    framework: Framework { name: "JUnit 4", install_command: "apt-get install junit4" },
    system_jars: &[
        SystemJar { path: "/usr/share/java/junit4.jar", class_file: "org/junit/runner/JUnitCore.class" },
        HAMCREST_JAR,
        ASSERTJ_JAR,
    ],
    required_count: 2,
    adapter: ("JUnit4Adapter.java", include_str!("JUnit4Adapter.java")),
};
static JUNIT_5: JUnitVersion = JUnitVersion {
    framework: Framework { name: "JUnit 5", install_command: "apt-get install junit5" },
    system_jars: &[
        SystemJar {
            path: "/usr/share/java/junit-jupiter-engine.jar",
            class_file: "org/junit/jupiter/engine/JupiterTestEngine.class",
        },
        SystemJar {
            path: "/usr/share/java/junit-platform-launcher.jar",
            class_file: "org/junit/platform/launcher/Launcher.class",
        },
        SystemJar {
            path: "/usr/share/java/junit-jupiter-params.jar",
            class_file: "org/junit/jupiter/params/ParameterizedTest.class",
        },
        HAMCREST_JAR,
        ASSERTJ_JAR,
    ],
    required_count: 2,
    adapter: ("JUnit5Adapter.java", include_str!("JUnit5Adapter.java")),
};
const EVENTS_SOURCE: &str = include_str!("Events.java");
/// On the class path. It holds the teacher's files, and none of a solution's.
const RESOURCE_DIRECTORY: &str = ".kata-resources";
const WARM_UP_TIME: Duration = Duration::from_secs(2);

impl TestAdapter for JavaTests {
    fn prepare_tests(&self, task: &TestTask, tools: BuildTools) -> Result<TestLaunch, LoadError> {
        let imports_package = |path: &[&str]| {
            task.test_file.get_outline().imports.iter().any(|import| import.path.iter().take(path.len()).eq(path))
        };
        let version = if imports_package(&["org", "junit", "jupiter"]) { &JUNIT_5 } else { &JUNIT_4 };
        let jar = merge_libraries(write_compile_server(tools)?, task.libraries, version.system_jars)?;
        if jar.has_classes[..version.required_count].contains(&false) {
            return Err(version.framework.to_error());
        } else if imports_package(&["org", "assertj"]) && jar.has_classes.last() == Some(&false) {
            return Err(ASSERTJ.to_error());
        }
        let jar_path = jar.directory.join(JAR_NAME).to_string_lossy().into_owned();
        let adapter_files = embed_sources(&[("Events.java", EVENTS_SOURCE), version.adapter]);
        let arguments = ["-classpath", &jar_path, "Events.java", version.adapter.0];
        let adapter_directory = run_javac_with_dependencies(
            tools,
            &adapter_files,
            &arguments,
            std::slice::from_ref(&jar.directory),
            |_| false,
        )?;
        let compiler = JavaTestCompiler::new(task, tools, &jar.directory, EVENTS_SOURCE);
        let build_directory =
            compile_without_errors(&compiler, task.test_file).map_err(|error| compiler.classify_error(error))?;
        let class_path =
            format!("{}:{jar_path}:{}:{RESOURCE_DIRECTORY}", adapter_directory.display(), build_directory.display());
        let command = Command::new(tools.get_toolchain().program.with_file_name("java"))
            .args(JVM_OPTIONS)
            .args([format!("-Xmx{}m", task.memory_mib + super::NURSERY_MIB), format!("-Xmn{}m", super::NURSERY_MIB)])
            .args(["-ea", "-XX:-OmitStackTraceInFastThrow", "--add-opens=java.base/java.io=ALL-UNNAMED"])
            .args(
                (task.disabled_tests == DisabledTests::Run)
                    .then_some("-Djunit.jupiter.conditions.deactivate=org.junit.*DisabledCondition"),
            )
            .args(["-classpath", &class_path, &format!("kata.tests.{}", version.adapter.0.trim_end_matches(".java"))])
            .args(compiler.list_test_classes());
        let readable_paths = vec![adapter_directory, jar.directory.clone(), build_directory];
        let mut files = task.list_files();
        files.extend(
            task.support_files
                .iter()
                .map(|file| File { path: format!("{RESOURCE_DIRECTORY}/{}", file.path), ..file.clone() }),
        );
        let service_path = format!("{RESOURCE_DIRECTORY}/META-INF/services/org.junit.jupiter.api.extension.Extension");
        files.push(create_file(service_path, "kata.tests.JUnit5Adapter$FinishedTestFilter"));
        let spec = LaunchSpec { command, readable_paths, start_mode: StartMode::Worker, notes: Vec::new() };
        Ok(TestLaunch { warm_up_time: WARM_UP_TIME, ..TestLaunch::new(spec, files) })
    }

    fn list_frameworks(&self, _tools: BuildTools) -> Vec<(&'static Framework, bool)> {
        let frameworks = [
            (&JUNIT_4.framework, &JUNIT_4.system_jars[0]),
            (&JUNIT_5.framework, &JUNIT_5.system_jars[0]),
            (&ASSERTJ, &ASSERTJ_JAR),
        ];
        frameworks.map(|(framework, jar)| (framework, Path::new(jar.path).is_file())).to_vec()
    }
}
