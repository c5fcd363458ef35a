//! Running a scenario that has its own streams or files: a program, or steps with effects.

use std::io;

use super::batch::{Batch, StepInput};
use super::dialogue::{InputMode, TerminalSession};
use super::loading::ProcessInputs;
use super::solution::{Solution, observe_load_error};
use super::worker_process::Event;
use crate::languages::LoadError;
use crate::model::{Action, CallResult, Observation, TerminationReason, Value};
use crate::protocol::{self, MAX_REPLY_BYTES, OutputMode, Reply};
use crate::sandbox::MAX_SCRATCH_MIB;
use crate::text::{escape_invalid_utf8, truncate_chars};

/// Of the output of a step that exits.
const MAX_SHOWN_CHARS: usize = 2000;

impl Solution<'_> {
    /// Runs the batch's one scenario, until a step ends the process or is left waiting for input.
    pub fn run_isolated_batch(&mut self, batch: &Batch, mode: InputMode) -> Vec<Observation> {
        if self.sharing.is_shared {
            // Its streams need a new process. Losing the shared one makes the caller evaluate the suite again.
            self.stop_process();
            return Vec::new();
        }
        let needs_own_process = !self.can_repeat_program(batch) && self.source.target.is_program()
            || !self.source.target.is_program()
                && batch.isolation_config.as_ref().is_some_and(|isolation_config| isolation_config.needs_own_process);
        if needs_own_process {
            self.stop_process();
        }
        let mut observations = Vec::new();
        for step_index in batch.get_step_range(0) {
            let observation = self.run_isolated_step(batch, step_index, mode).unwrap_or_else(observe_load_error);
            let ends_scenario = matches!(observation.result, CallResult::Terminated(_) | CallResult::AwaitingInput);
            observations.push(observation);
            if ends_scenario || self.process.as_ref().is_some_and(|process| process.has_exited) {
                self.stop_process();
                break;
            }
        }
        if needs_own_process {
            self.stop_process();
        }
        observations
    }

    fn can_repeat_program(&self, batch: &Batch) -> bool {
        let uses_files =
            !batch.get_files().is_empty() || batch.get_input(0).is_some_and(|input| !input.output_paths.is_empty());
        self.repeats_program() && !uses_files
    }

    fn run_isolated_step(
        &mut self,
        batch: &Batch,
        step_index: usize,
        mode: InputMode,
    ) -> Result<Observation, LoadError> {
        let (default_input, stdin) = (StepInput::default(), batch.get_stdin(step_index));
        let input = batch.get_input(step_index).unwrap_or(&default_input);
        let output_mode = if mode == InputMode::File { OutputMode::Separate } else { OutputMode::Terminal };
        let (files, output_paths, tracks_writes) =
            (batch.get_files(), &batch.list_output_paths(), input.reports_written_files);
        let environment =
            ProcessInputs { output_mode, files, output_paths, tracks_writes, ..ProcessInputs::MERGED_OUTPUT };
        let reduced_limit = self.get_reduced_limit();
        if let Some(Action::Run(argv)) = &input.action {
            self.start_program(ProcessInputs {
                stdin,
                argv,
                reuses_process: self.can_repeat_program(batch),
                ..environment
            })?;
        } else {
            if self.process.as_ref().is_none_or(|process| process.output_mode != output_mode) {
                self.start_process(environment)?;
            }
            // A later step's input must start on a line of its own.
            let needs_newline = !stdin.is_empty() && !stdin.ends_with('\n') && batch.get_step_range(0).len() > 1;
            let process = self.get_process()?;
            if tracks_writes {
                process.scratch.reset_modification_times()?;
            }
            process.pipes.capture.take_recording();
            [stdin, if needs_newline { "\n" } else { "" }]
                .into_iter()
                .try_for_each(|text| process.pipes.append_stdin(text))?;
            process.send_request(batch.get_request(), step_index..step_index + 1)?;
        }
        let mut terminal_session = TerminalSession::new(stdin, mode, input.stops_at_end_of_input);
        let observation = self.run_terminal_session(step_index, &mut terminal_session, reduced_limit)?;
        let mut observation = split_arguments(observation, Some(input));
        let process = self.get_process()?;
        let has_exited = match &observation.result {
            CallResult::Raised(exception) => exception.exit_status.is_some(),
            result => matches!(result, CallResult::Terminated(TerminationReason::ExitedEarly { .. })),
        };
        if has_exited {
            let printed_text = escape_invalid_utf8(&process.pipes.stdout);
            observation.debug_output.insert_str(0, &truncate_chars(&printed_text, MAX_SHOWN_CHARS));
        }
        let effects = observation.effects.get_or_insert_default();
        effects.stdout = terminal_session.into_transcript(&std::mem::take(&mut process.pipes.stdout));
        effects.stderr = escape_invalid_utf8(&process.pipes.capture.take_recording());
        let written_paths = if tracks_writes { process.scratch.list_written_files() } else { Vec::new() };
        for path in input.output_paths.iter().chain(&written_paths) {
            let bytes = process.scratch.read_file(path, (MAX_SCRATCH_MIB << 20) as usize)?;
            effects.files.extend(bytes.map(|bytes| (path.clone(), bytes)));
        }
        Ok(observation)
    }

    /// Supplies input to each blocking read until the step ends.
    fn run_terminal_session(
        &mut self,
        step_index: usize,
        terminal_session: &mut TerminalSession,
        reduced_limit: Option<std::time::Duration>,
    ) -> io::Result<Observation> {
        let (is_program, mut exception) = (self.source.target.is_program(), None);
        loop {
            match self.wait_for_step(reduced_limit)? {
                Event::AwaitingInput => {
                    let process = self.get_process()?;
                    process.shorten_poll_interval();
                    let terminal = process.pipes.terminal.as_mut().ok_or(io::ErrorKind::NotConnected)?;
                    if !terminal_session.supply_input(terminal, process.pipes.stdout.len())? {
                        return Ok(self.observe_step(step_index, Event::AwaitingInput));
                    }
                }
                Event::Reply(Reply::Exception(mut uncaught_exception)) if is_program => {
                    uncaught_exception.message = self.strip_sandbox_paths(&uncaught_exception.message);
                    exception = Some(uncaught_exception)
                }
                Event::Reply(Reply::Exit(code)) if self.repeats_program() => {
                    let stderr = self.take_debug_output();
                    let exception = exception.filter(|_| code != 0);
                    return Ok(self.complete_observation(CallResult::Exited { code, exception }, &stderr));
                }
                Event::Reply(reply) if is_program && reply != Reply::OutOfMemory => {
                    self.get_process()?.pipes.close_reply_pipe()
                }
                Event::Exited(status) if is_program => {
                    let stderr = self.take_debug_output();
                    let result = self
                        .build_process_exit(status, &stderr)
                        .classify_program_exit(self.source.language.get_spec(), exception);
                    return Ok(self.complete_observation(result, &stderr));
                }
                event => return Ok(self.observe_step(step_index, event)),
            }
        }
    }
}

/// Separates the arguments from the result, where the reply is a list of both.
pub(super) fn split_arguments(mut observation: Observation, input: Option<&StepInput>) -> Observation {
    if let CallResult::Returned(bytes) = &observation.result
        && input.is_some_and(|input| input.reports_arguments)
    {
        observation.result = match protocol::decode(bytes) {
            Ok(Value::Seq(_, mut values)) if !values.is_empty() => {
                let result = protocol::encode(&values.remove(0));
                observation.effects.get_or_insert_default().arguments = values;
                CallResult::Returned(result)
            }
            _ => CallResult::Terminated(TerminationReason::ResultTooLarge { mib: MAX_REPLY_BYTES >> 20 }),
        };
    }
    observation
}
