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
use crate::text::{decode_file_text, truncate_chars};

/// The expectations that one scenario derives from the reference's run.
#[derive(Debug, Default)]
pub struct ReferenceRun {
    /// Each with the index of its step in the batch.
    pub expectations: Vec<(usize, Expectation)>,
    /// The result that the scenario's checker must accept.
    pub result_to_check: Option<Value>,
    /// With its prompts.
    raw_output: String,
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
        let (mut run, observations) = (ReferenceRun::default(), reference.run_isolated_batch(batch, mode));
        for (step, observation) in scenario.steps.iter().enumerate().zip(&observations) {
            run.add_step(suite, source, step, observation)?;
            run.raw_output.extend(observation.effects.as_ref().map(|effects| effects.stdout.output.as_str()));
        }
        Ok::<_, OracleError>(run)
    };
    let file_result = run_in_mode(InputMode::File);
    if !batch.may_read_input() || (suite.prompts == PromptPolicy::Exact && file_result.is_ok()) {
        return file_result;
    }
    let Ok(file_run) = &file_result else {
        let terminal_result =
            run_in_mode(InputMode::Terminal).or_else(|_| run_in_mode(InputMode::TerminalWithExtraNewline));
        return terminal_result.or(file_result);
    };
    // Typing words shows more prompts, but a reference that reads only once would get a part of its line.
    let word_run =
        batch.list_input_modes().contains(&InputMode::TerminalByWord).then(|| run_in_mode(InputMode::TerminalByWord));
    let word_run = word_run.and_then(Result::ok).filter(|run| run.raw_output == file_run.raw_output);
    let Some(mut run) = word_run.or_else(|| run_in_mode(InputMode::Terminal).ok()) else { return file_result };
    for ((_, terminal_expectation), (_, file_expectation)) in run.expectations.iter_mut().zip(&file_run.expectations) {
        if let (Expectation::Stdout(matcher), Expectation::Stdout(file_matcher)) =
            (terminal_expectation, file_expectation)
        {
            matcher.equals.extend(file_matcher.equals.iter().cloned());
            matcher.equals.dedup();
        }
    }
    Ok(run)
}

impl ReferenceRun {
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
                (Channel::File(_) | Channel::FileBytes(_) | Channel::WrittenFiles, _) => {
                    let files = effects.into_iter().flat_map(|effects| &effects.files);
                    let files = files
                        .filter(|(path, _)| channel.get_file_path().is_none_or(|expected_path| path == expected_path));
                    let expectation_count = self.expectations.len();
                    self.expectations
                        .extend(files.map(|(path, bytes)| (index, build_file_expectation(step, channel, path, bytes))));
                    match channel {
                        Channel::FileBytes(path) if self.expectations.len() == expectation_count => {
                            return Err(CallError::FileNotWritten(path.clone()));
                        }
                        _ => continue,
                    }
                }
                (Channel::ExitCode, CallResult::Exited { code, .. }) => Expectation::ExitCode(*code),
                _ => continue,
            };
            self.expectations.push((index, expectation));
        }
        Ok(())
    }
}

fn build_file_expectation(step: &Step, channel: &Channel, path: &str, bytes: &[u8]) -> Expectation {
    let is_text = str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0'));
    if is_text && (!matches!(channel, Channel::FileBytes(_)) || step.comparison.is_lenient()) {
        Expectation::File { path: path.to_owned(), matcher: TextMatcher::from_exact_text(decode_file_text(bytes)) }
    } else {
        Expectation::FileBytes { path: path.to_owned(), bytes: bytes.into() }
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
        prompt_policy == PromptPolicy::Ignore && (index == 0 || Transcript::is_question(prompt) || is_in_source())
    })
}
