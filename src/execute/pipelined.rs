//! Running many scenarios from one request, without waiting for each reply.

use std::ops::{ControlFlow, Range};
use std::time::Duration;

use super::batch::Batch;
use super::dialogue::InputMode;
use super::isolated::split_arguments;
use super::loading::ProcessInputs;
use super::solution::{Solution, observe_load_error};
use super::worker_process::Event;
use crate::languages::LoadError;
use crate::model::Observation;
use crate::protocol::OutputMode;

/// Once the total time limit is exceeded, the limit on a batch's remaining replies, excluding timeouts.
const REDUCED_BATCH_TIMEOUT: Duration = Duration::from_secs(2);

impl Solution<'_> {
    /// Runs these scenarios in order, and passes each observation to `on_observation` with its scenario's and step's indices,
    /// until that breaks. A step that ends the process also ends its scenario.
    pub fn run_batch(
        &mut self,
        batch: &Batch,
        scenario_indices: Range<usize>,
        mut on_observation: impl FnMut(usize, usize, Observation) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if batch.is_isolated() {
            let mut observations = self.run_isolated_batch(batch, InputMode::File).into_iter().enumerate();
            return observations.try_for_each(|(step_index, observation)| on_observation(0, step_index, observation));
        }
        let step_end =
            scenario_indices.end.checked_sub(1).map_or(0, |last_scenario| batch.get_step_range(last_scenario).end);
        let (mut sent_step_end, mut is_stepwise, mut observations) = (0, false, Vec::new());
        let mut time_under_reduced_limit = Duration::ZERO;
        let mut scenario_index = scenario_indices.start;
        while scenario_index < scenario_indices.end && !self.has_lost_shared_process() {
            let step_indices = batch.get_step_range(scenario_index);
            for step_index in step_indices.clone() {
                let (reduced_limit, time_before) = (self.get_reduced_limit(), self.get_used_time());
                let observation = if let Some(limit) =
                    reduced_limit.filter(|_| time_under_reduced_limit > REDUCED_BATCH_TIMEOUT)
                {
                    time_under_reduced_limit = Duration::ZERO;
                    Observation::from_termination(self.record_reduced_timeout(limit))
                } else {
                    match self.wait_for_reply(
                        batch,
                        step_index..if is_stepwise { step_index + 1 } else { step_end },
                        &mut sent_step_end,
                        reduced_limit,
                    ) {
                        // Any step of the request may have exceeded the limit, so each is repeated alone.
                        Ok(Event::LimitExceededEarlier(_)) if !is_stepwise && sent_step_end > step_index + 1 => {
                            is_stepwise = true;
                            observations.clear();
                            self.stop_process();
                            break;
                        }
                        Ok(event) => split_arguments(self.observe_step(step_index, event), batch.get_input(step_index)),
                        Err(error) => observe_load_error(error),
                    }
                };
                let is_terminated = observation.result.is_terminated();
                observations.push(observation);
                if is_terminated {
                    self.stop_process();
                    break;
                }
                if reduced_limit.is_some() {
                    time_under_reduced_limit += self.get_used_time().saturating_sub(time_before);
                }
            }
            if observations.is_empty() || self.has_lost_shared_process() {
                continue;
            }
            if step_indices
                .clone()
                .zip(observations.drain(..))
                .try_for_each(|(step_index, observation)| on_observation(scenario_index, step_index, observation))
                .is_break()
            {
                if step_indices.end < sent_step_end {
                    self.stop_process();
                }
                return ControlFlow::Break(());
            }
            scenario_index += 1;
        }
        if self.has_lost_shared_process() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// The event that ends the first of `step_indices`. They are requested unless the live process has those before `sent_step_end`.
    fn wait_for_reply(
        &mut self,
        batch: &Batch,
        step_indices: Range<usize>,
        sent_step_end: &mut usize,
        reduced_limit: Option<Duration>,
    ) -> Result<Event, LoadError> {
        if self.process.as_ref().is_none_or(|process| process.output_mode != OutputMode::Merged) {
            *sent_step_end = 0;
            self.start_process(ProcessInputs::MERGED_OUTPUT)?;
        }
        if step_indices.start >= *sent_step_end {
            *sent_step_end = step_indices.end;
            self.get_process()?.send_request(batch.get_request(), step_indices)?;
        }
        Ok(self.wait_for_step(reduced_limit)?)
    }
}
