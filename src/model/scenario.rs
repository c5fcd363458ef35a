//! Scenarios: the steps that a case runs on a solution.

use std::time::Duration;

use super::expectation::{Channel, Comparison, Expectation};
use super::file::File;
use super::statement::Statement;
use super::value::Value;

/// Steps that run in order and share variables. A plain call, or a program's run, is a scenario of one step.
#[derive(Debug, Clone, Default)]
pub struct Scenario {
    /// Present in the working directory for this scenario only.
    pub files: Vec<File>,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub action: Action,
    pub stdin: Option<String>,
    pub expectations: Vec<Expectation>,
    /// The further channels on which the step must match the reference.
    pub reference_channels: Vec<Channel>,
    pub comparison: Comparison,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// Calls the target function with these arguments.
    Call(Vec<Value>),
    Statement(Box<Statement>),
    /// Source code in the solution's own language.
    Native(String),
    /// Runs the program with these command-line arguments.
    Run(Vec<String>),
}

/// Whether students may see a case's inputs and output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Visibility {
    Visible,
    Hidden,
}

/// The resources that a solution may use.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    /// CPU time for one step.
    pub time: Duration,
    /// CPU and idle time for all of a suite's cases.
    pub total_time: Duration,
    pub memory_mib: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(2), total_time: Duration::from_secs(60), memory_mib: 512 }
    }
}

impl Scenario {
    pub const MAX_STEPS: usize = 10_000;
    /// The largest total size of generated scenarios to hold at once.
    pub const MAX_CHUNK_SIZE: usize = 4 << 20;

    pub fn from_step(step: Step) -> Self {
        Self { files: Vec::new(), steps: vec![step] }
    }

    /// Ranks scenarios by simplicity, and approximates their memory.
    pub fn measure_size(&self) -> usize {
        let measure_step = |step: &Step| {
            let action_size = match &step.action {
                Action::Call(arguments) => arguments.iter().map(Value::measure_size).sum(),
                Action::Run(argv) => argv.iter().map(|argument| 16 + argument.len()).sum(),
                Action::Statement(_) | Action::Native(_) => 64,
            };
            action_size + step.stdin.as_ref().map_or(0, String::len)
        };
        self.steps.iter().map(measure_step).sum()
    }

    /// Whether it has only portable statements whose results nothing checks. Native code may hold assertions.
    pub fn judges_nothing(&self) -> bool {
        self.steps.iter().all(|step| {
            matches!(step.action, Action::Statement(_)) && step.expectations.is_empty() && !step.needs_reference()
        })
    }
}

impl Step {
    /// A step that only has to finish without an exception.
    pub fn new(action: Action) -> Self {
        let (expectations, reference_channels) = (Vec::new(), Vec::new());
        Self { action, stdin: None, expectations, reference_channels, comparison: Comparison::default() }
    }

    /// The channels that must be observed to judge this step.
    pub fn list_channels(&self) -> impl Iterator<Item = Channel> {
        self.expectations.iter().filter_map(Expectation::get_channel).chain(self.reference_channels.iter().cloned())
    }

    pub fn expects_exception(&self) -> bool {
        self.expectations.iter().any(|expectation| matches!(expectation, Expectation::Exception(_)))
    }

    pub fn needs_reference(&self) -> bool {
        let has_checker = self.expectations.iter().any(|expectation| matches!(expectation, Expectation::Checker(_)));
        has_checker || !self.reference_channels.is_empty()
    }
}
