//! What an adapter reports, as JSON. It shares a process with student code, so every byte is untrusted.

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum TestEvent {
    /// The framework has started, and none of the solution has run yet.
    Hello,
    /// The test file and the solution have loaded.
    Loaded,
    Start(TestInfo),
    Problem(Problem),
    /// The test passes unless it has a problem. The adapter then waits for one byte.
    End {
        id: String,
    },
    /// The running test has reached its end, and passes if the process exits with status 0.
    Exiting,
    Done,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct TestInfo {
    /// The same in every run of the file.
    pub id: String,
    /// With any parameters in square brackets at the end.
    pub name: String,
    /// The class, module or suite, which tells apart tests of the same name.
    pub group: String,
    pub weight: Option<serde_json::Number>,
    pub is_hidden: bool,
    /// The first and last line of a hidden test's definition.
    pub lines: Option<(usize, usize)>,
    /// Set by the grader. Concurrent tests start in a fixed order, and may end in any.
    #[serde(skip)]
    pub start_index: usize,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Problem {
    /// The test's id, or the start of the ids of the tests whose shared setup failed. By default, the running test.
    pub id: Option<String>,
    pub kind: ProblemKind,
    pub message: String,
    /// The parameters of the subtest that failed.
    pub context: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// The operands of an assertion that does not say which one is expected.
    pub operands: Option<(String, String)>,
    /// Paths or file names with line numbers, innermost first.
    pub frames: Vec<(String, usize)>,
    /// The package that could not be imported.
    pub package: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    Assertion,
    #[default]
    Exception,
    /// The test does not compile against the solution.
    Compile,
    OutOfMemory,
    Skip,
    /// The test gave itself a part of its weight.
    PartialScore,
}
