//! Scenarios without their expectations, encoded once for the whole class.

use std::ops::Range;

use super::dialogue::{InputMode, split_first_word};
use crate::model::{Action, Channel, Expectation, File, Scenario, Step};
use crate::protocol::{Request, RequestBuilder, RequestKind, SegmentPool, is_literal};

/// A batch takes no more scenarios once it has this many steps or bytes.
const MAX_BATCH_STEPS: usize = 256;
const MAX_BATCH_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub struct Batch {
    /// Each step's arguments, which are none unless it is a call.
    arguments: Request,
    /// `None` if every step is a call with literal arguments, for which `arguments` is the request.
    instructions: Option<Request>,
    /// `None` for a call that has no input but its arguments and no effect to observe.
    step_inputs: Vec<Option<Box<StepInput>>>,
    /// The index after each scenario's last step.
    scenario_ends: Vec<usize>,
    /// Present if the batch is one scenario that needs its own streams or files.
    pub(super) isolation_config: Option<BatchIsolationConfig>,
}

#[derive(Debug, Default)]
pub(super) struct StepInput {
    /// `None` for a call.
    pub action: Option<Action>,
    pub stdin: Option<String>,
    pub reports_arguments: bool,
    pub output_paths: Vec<String>,
    /// Whether every file that the step writes is observed too.
    pub reports_written_files: bool,
    /// Whether the step ends when the program waits for more input than it has.
    pub stops_at_end_of_input: bool,
}

#[derive(Debug)]
pub(super) struct BatchIsolationConfig {
    pub files: Vec<File>,
    /// Otherwise only its output is observed, and it may share a process with others like it.
    pub needs_own_process: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum BatchKind {
    Calls,
    Steps,
    Isolated,
}

#[derive(Debug)]
struct BatchBuilder<'p> {
    kind: BatchKind,
    arguments: RequestBuilder<'p>,
    instructions: RequestBuilder<'p>,
    step_inputs: Vec<Option<Box<StepInput>>>,
    scenario_ends: Vec<usize>,
    isolation_config: Option<BatchIsolationConfig>,
}

impl Batch {
    /// A batch of one scenario.
    pub fn from_scenario(scenario: &Scenario, pool: &SegmentPool) -> Self {
        BatchBuilder::new(scenario, pool).finish()
    }

    /// As few batches as hold these scenarios, in order.
    pub fn split_scenarios<'s>(scenarios: impl IntoIterator<Item = &'s Scenario>, pool: &SegmentPool) -> Vec<Self> {
        let (mut scenarios, mut batches) = (scenarios.into_iter().peekable(), Vec::new());
        while let Some(first_scenario) = scenarios.next() {
            let mut builder = BatchBuilder::new(first_scenario, pool);
            while let Some(next_scenario) = scenarios.next_if(|next_scenario| builder.can_add_scenario(next_scenario)) {
                builder.push_scenario(next_scenario);
            }
            batches.push(builder.finish());
        }
        batches
    }

    pub fn count_scenarios(&self) -> usize {
        self.scenario_ends.len()
    }

    /// The indices of a scenario's steps.
    pub fn get_step_range(&self, scenario_index: usize) -> Range<usize> {
        scenario_index.checked_sub(1).map_or(0, |previous_index| self.scenario_ends[previous_index])
            ..self.scenario_ends[scenario_index]
    }

    pub fn is_isolated(&self) -> bool {
        self.isolation_config.is_some()
    }

    /// Whether no earlier scenario can have left state in its process.
    pub fn has_own_process(&self) -> bool {
        self.may_read_input() || self.isolation_config.as_ref().is_some_and(|config| config.needs_own_process)
    }

    /// Whether its result can depend on standard input being a terminal.
    pub fn may_read_input(&self) -> bool {
        self.step_inputs
            .iter()
            .flatten()
            .any(|input| input.stdin.is_some() || matches!(input.action, Some(Action::Run(_))))
    }

    pub fn has_input(&self) -> bool {
        (0..self.step_inputs.len()).any(|step_index| !self.get_stdin(step_index).is_empty())
    }

    /// The modes in which its result can differ, the plainest first.
    pub fn list_input_modes(&self) -> Vec<InputMode> {
        let mut lines = (0..self.step_inputs.len()).flat_map(|step_index| self.get_stdin(step_index).lines());
        let terminal_modes = [
            self.may_read_input().then_some(InputMode::Terminal),
            lines.any(|line| split_first_word(line).is_some()).then_some(InputMode::TerminalByWord),
        ];
        [InputMode::File].into_iter().chain(terminal_modes.into_iter().flatten()).collect()
    }

    /// The files that its steps must write.
    pub(super) fn list_output_paths(&self) -> Vec<String> {
        self.step_inputs.iter().flatten().flat_map(|input| input.output_paths.clone()).collect()
    }

    pub fn needs_terminal(&self) -> bool {
        self.step_inputs.iter().flatten().any(|input| input.stops_at_end_of_input)
    }

    pub fn get_files(&self) -> &[File] {
        self.isolation_config.as_ref().map_or(&[], |isolation_config| &isolation_config.files)
    }

    pub fn get_arguments(&self, step_index: usize) -> Vec<crate::model::Value> {
        self.arguments.decode_tuple(step_index)
    }

    pub fn get_action(&self, step_index: usize) -> Action {
        self.get_input(step_index)
            .and_then(|input| input.action.clone())
            .unwrap_or_else(|| Action::Call(self.get_arguments(step_index)))
    }

    pub fn is_call(&self, step_index: usize) -> bool {
        self.get_input(step_index).is_none_or(|input| input.action.is_none())
    }

    pub fn get_stdin(&self, step_index: usize) -> &str {
        self.get_input(step_index).and_then(|input| input.stdin.as_deref()).unwrap_or_default()
    }

    pub(super) fn get_input(&self, step_index: usize) -> Option<&StepInput> {
        self.step_inputs[step_index].as_deref()
    }

    pub(super) fn get_request(&self) -> &Request {
        self.instructions.as_ref().unwrap_or(&self.arguments)
    }
}

impl<'p> BatchBuilder<'p> {
    fn new(first_scenario: &Scenario, pool: &'p SegmentPool) -> Self {
        let kind = classify_scenario(first_scenario);
        let needs_own_process = !first_scenario.files.is_empty()
            || first_scenario.steps.iter().any(|step| step.stdin.is_some() || !list_output_paths(step).is_empty());
        let mut builder = Self {
            kind,
            arguments: RequestBuilder::new(RequestKind::Calls, pool),
            instructions: RequestBuilder::new(RequestKind::Steps, pool),
            step_inputs: Vec::new(),
            scenario_ends: Vec::new(),
            isolation_config: (kind == BatchKind::Isolated)
                .then(|| BatchIsolationConfig { files: first_scenario.files.clone(), needs_own_process }),
        };
        builder.push_scenario(first_scenario);
        builder
    }

    fn can_add_scenario(&self, scenario: &Scenario) -> bool {
        let has_capacity = self.step_inputs.len() < MAX_BATCH_STEPS
            && self.arguments.count_bytes().max(self.instructions.count_bytes()) < MAX_BATCH_BYTES;
        has_capacity && self.kind != BatchKind::Isolated && self.kind == classify_scenario(scenario)
    }

    fn push_scenario(&mut self, scenario: &Scenario) {
        for (index, step) in scenario.steps.iter().enumerate() {
            self.arguments.push_tuple(if let Action::Call(arguments) = &step.action { arguments } else { &[] });
            self.step_inputs.push((self.kind != BatchKind::Calls).then(|| {
                let reports_result =
                    step.expects_exception() || step.list_channels().any(|channel| channel == Channel::Return);
                self.instructions.push_step(
                    &step.action,
                    (index == 0).then_some(scenario.steps.len()),
                    reports_result,
                    observes_arguments(step),
                );
                Box::new(StepInput {
                    action: (!matches!(step.action, Action::Call(_))).then(|| step.action.clone()),
                    stdin: step.stdin.clone(),
                    reports_arguments: observes_arguments(step),
                    output_paths: list_output_paths(step),
                    reports_written_files: step.reference_channels.contains(&Channel::WrittenFiles),
                    stops_at_end_of_input: step
                        .expectations
                        .iter()
                        .any(|expectation| matches!(expectation, Expectation::AwaitsInput)),
                })
            }));
        }
        self.scenario_ends.push(self.step_inputs.len());
    }

    fn finish(self) -> Batch {
        let instructions = (self.kind != BatchKind::Calls).then(|| self.instructions.finish());
        let Self { step_inputs: inputs, scenario_ends, isolation_config, .. } = self;
        Batch { arguments: self.arguments.finish(), instructions, step_inputs: inputs, scenario_ends, isolation_config }
    }
}

fn classify_scenario(scenario: &Scenario) -> BatchKind {
    let uses_streams_or_files = |step: &Step| {
        let observes_text =
            step.list_channels().any(|channel| !matches!(channel, Channel::Return | Channel::Argument(_)));
        observes_text || step.stdin.is_some() || matches!(step.action, Action::Run(_))
    };
    match &scenario.steps[..] {
        steps if !scenario.files.is_empty() || steps.iter().any(uses_streams_or_files) => BatchKind::Isolated,
        [step @ Step { action: Action::Call(arguments), .. }]
            if !observes_arguments(step) && arguments.iter().all(is_literal) =>
        {
            BatchKind::Calls
        }
        _ => BatchKind::Steps,
    }
}

fn observes_arguments(step: &Step) -> bool {
    let expects_unchanged =
        step.expectations.iter().any(|expectation| matches!(expectation, Expectation::ArgumentsUnchanged));
    matches!(step.action, Action::Call(_))
        && (expects_unchanged || step.list_channels().any(|channel| matches!(channel, Channel::Argument(_))))
}

fn list_output_paths(step: &Step) -> Vec<String> {
    step.list_channels().filter_map(|channel| channel.get_file_path().map(str::to_owned)).collect()
}
