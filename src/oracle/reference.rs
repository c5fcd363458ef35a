//! Deriving expectations from the reference's observed behaviour.

use std::ops::{ControlFlow, Range};

use super::error::{CallError, OracleError};
use super::helper::{check_completion, get_returned_value};
use crate::compare::split_lines;
use crate::execute::{Batch, InputMode, Solution, Source};
use crate::model::{
    Action, CallResult, Channel, Expectation, Observation, PromptPolicy, Scenario, Step, TextMatcher, Transcript, Type,
    Value,
};
use crate::render::render_action;
use crate::suite::Suite;
use crate::text::truncate_chars;

/// The expectations that one scenario derives from the reference's run.
#[derive(Debug, Default)]
pub struct ReferenceRun {
    /// Each with the index of its step in the batch.
    pub expectations: Vec<(usize, Expectation)>,
    /// The result that the scenario's checker must accept.
    pub result_to_check: Option<Value>,
}

/// One run for each of `scenarios`, which have these `indices` in `batch`.
pub fn observe_reference(
    suite: &Suite,
    reference: &mut Solution,
    batch: &Batch,
    indices: Range<usize>,
    scenarios: &[(usize, &Scenario)],
) -> Vec<Result<ReferenceRun, OracleError>> {
    let source = reference.source();
    if batch.is_isolated() {
        return vec![observe_isolated_scenario(suite, reference, batch, scenarios[0].1)];
    }
    let mut runs: Vec<_> = scenarios.iter().map(|_| Ok(ReferenceRun::default())).collect();
    let _ = reference.run_batch(batch, indices.clone(), |scenario_index, step_index, observation| {
        let step =
            &scenarios[scenario_index - indices.start].1.steps[step_index - batch.get_step_range(scenario_index).start];
        let slot = &mut runs[scenario_index - indices.start];
        if let Ok(run) = slot
            && let Err(error) = run.add_step(suite, source, (step_index, step), &observation)
        {
            *slot = Err(error);
        }
        ControlFlow::Continue(())
    });
    runs
}

/// A solution may match the reference's output as a pipe gets it, or as a terminal does without its prompts.
fn observe_isolated_scenario(
    suite: &Suite,
    reference: &mut Solution,
    batch: &Batch,
    scenario: &Scenario,
) -> Result<ReferenceRun, OracleError> {
    let source = reference.source();
    let mut run_in_mode = |mode| {
        let mut run = ReferenceRun::default();
        let observations = reference.run_isolated_batch(batch, mode);
        scenario
            .steps
            .iter()
            .enumerate()
            .zip(&observations)
            .try_for_each(|(step, observation)| run.add_step(suite, source, step, observation))?;
        Ok(run)
    };
    let file_result = run_in_mode(InputMode::File);
    if !batch.may_read_input() || (suite.prompts == PromptPolicy::Exact && file_result.is_ok()) {
        return file_result;
    }
    let terminal_result = run_in_mode(InputMode::Terminal).or_else(|error| {
        if file_result.is_ok() { Err(error) } else { run_in_mode(InputMode::TerminalWithExtraNewline) }
    });
    let (Ok(mut run), Ok(file_result)) = (terminal_result.as_ref().map(ReferenceRun::clone_run), &file_result) else {
        return file_result.or_else(|error| terminal_result.map_err(|_| error));
    };
    for ((_, terminal_result), (_, piped_result)) in run.expectations.iter_mut().zip(&file_result.expectations) {
        if let (Expectation::Stdout(terminal_result), Expectation::Stdout(piped_result)) =
            (terminal_result, piped_result)
        {
            terminal_result.equals.extend(piped_result.equals.iter().cloned());
            terminal_result.equals.dedup();
        }
    }
    Ok(run)
}

impl ReferenceRun {
    fn clone_run(&self) -> Self {
        Self { expectations: self.expectations.clone(), result_to_check: self.result_to_check.clone() }
    }

    fn add_step(
        &mut self,
        suite: &Suite,
        source: &Source,
        (index, step): (usize, &Step),
        observation: &Observation,
    ) -> Result<(), OracleError> {
        self.add_channels(suite, source, (index, step), observation).map_err(|error| OracleError::Reference {
            file: source.main.path.clone(),
            step: truncate_chars(&render_action(&step.action, source, true), 300).into_owned(),
            error,
        })
    }

    fn add_channels(
        &mut self,
        suite: &Suite,
        source: &Source,
        (index, step): (usize, &Step),
        observation: &Observation,
    ) -> Result<(), CallError> {
        if step.expects_exception() && matches!(observation.result, CallResult::Raised(_)) {
            return Ok(());
        }
        check_completion(source, observation)?;
        let is_call = matches!(step.action, Action::Call(_));
        let get_result = || {
            Ok::<_, CallError>(
                if is_call { &suite.return_type } else { &Type::Any }
                    .coerce_value(get_returned_value(source, observation)?)?,
            )
        };
        let effects = observation.effects.as_deref();
        let get_output = || {
            effects.map(|effects| remove_reference_prompts(&effects.stdout, suite.prompts, source)).unwrap_or_default()
        };
        if step.expectations.iter().any(|expectation| matches!(expectation, Expectation::Checker(_))) {
            let join_output = || Value::Str(split_lines(&get_output()).collect::<Vec<_>>().join("\n"));
            self.result_to_check = Some(if is_call { get_result()? } else { join_output() });
        }
        for channel in &step.reference_channels {
            let expectation = match (channel, &observation.result) {
                (Channel::Return, _) => Expectation::Return(get_result()?),
                (Channel::Argument(index), _)
                    if let Some(value) = effects.and_then(|effects| effects.arguments.get(*index)) =>
                {
                    let declared_type =
                        suite.params.as_ref().and_then(|params| params.get(*index)).map_or(&Type::Any, |(_, ty)| ty);
                    Expectation::Argument { index: *index, value: declared_type.coerce_value(value.clone())? }
                }
                (Channel::Stdout, _) => Expectation::Stdout(TextMatcher::from_exact_text(get_output())),
                (Channel::File(path), _)
                    if let Some((_, text)) =
                        effects.and_then(|effects| effects.files.iter().find(|(name, _)| name == path)) =>
                {
                    Expectation::File { path: path.clone(), matcher: TextMatcher::from_exact_text(text.clone()) }
                }
                (Channel::ExitCode, CallResult::Exited { code, .. }) => Expectation::ExitCode(*code),
                _ => continue,
            };
            self.expectations.push((index, expectation));
        }
        Ok(())
    }
}

/// An unfinished line before a read may be computed output, as when results share one line. Removing that would let a
/// silent solution pass, so only what is recognisably a prompt is removed.
fn remove_reference_prompts(transcript: &Transcript, prompt_policy: PromptPolicy, source: &Source) -> String {
    transcript.remove_prompts(|index, prompt| {
        let prompt = prompt.trim();
        let is_in_source = || {
            prompt.chars().filter(|c| c.is_alphabetic()).count() > 3
                && memchr::memmem::find(&source.main.bytes, prompt.as_bytes()).is_some()
        };
        prompt_policy == PromptPolicy::Ignore
            && (index == 0 || prompt.ends_with([':', '?', '>', '=']) || is_in_source())
    })
}
