//! A solution's time over all its processes, and the limits that follow from it.

use std::io;
use std::time::Duration;

use super::clock::{POLL_INTERVAL, Timeouts};
use super::solution::Solution;
use super::state::TimingReport;
use super::worker_process::{Event, WorkerProcess};
use crate::model::TerminationReason;
use crate::protocol::Reply;

/// A step's limit once the total time limit is exceeded. A typical correct solution stays within it.
const REDUCED_TIME_LIMIT: Duration = Duration::from_millis(250);
/// After this many reduced timeouts in a row, the limit is two poll intervals.
const MAX_CONSECUTIVE_TIMEOUTS: usize = 100;
/// A step that takes within this factor of its limit, on either side, is borderline.
const BORDERLINE_FACTOR: f64 = 1.4;

impl<'a> Solution<'a> {
    /// Transfers ownership of the running process without stopping it.
    pub fn take_process(&mut self) -> Option<WorkerProcess<'a>> {
        self.budget.used_time = self.get_used_time();
        let mut process = self.process.take()?;
        self.budget.max_step_time = self.budget.max_step_time.max(process.clock.take_max_step_time());
        Some(process)
    }

    /// Sets the time limit of the following steps, or restores the kata's.
    pub fn override_time_limit(&mut self, limit: Option<Duration>) {
        if limit.is_some() || self.budget.kata_time_limit.is_some() {
            self.budget.timing_report = self.take_timing_report();
            self.budget.max_step_time = Duration::ZERO;
            let kata_time_limit = self.budget.kata_time_limit.take().unwrap_or(self.limits.time);
            (self.limits.time, self.budget.kata_time_limit) =
                (limit.unwrap_or(kata_time_limit), limit.map(|_| kata_time_limit));
        }
    }

    pub fn take_timing_report(&mut self) -> TimingReport {
        let current_max_step_time = self.process.as_mut().map(|process| process.clock.take_max_step_time());
        let max_step_time = self.budget.max_step_time.max(current_max_step_time.unwrap_or_default());
        // A step's time is known only to within the poll interval.
        let is_near_limit = max_step_time.saturating_sub(POLL_INTERVAL).mul_f64(BORDERLINE_FACTOR) > self.limits.time;
        TimingReport {
            is_borderline: self.budget.timing_report.is_borderline || is_near_limit,
            has_reduced_timeout: self.budget.timing_report.has_reduced_timeout
                && (max_step_time > REDUCED_TIME_LIMIT || !self.budget.has_definite_timeout),
        }
    }

    pub(super) fn get_used_time(&self) -> Duration {
        let process_time = self
            .process
            .as_ref()
            .map(|process| process.clock.get_total_time().saturating_sub(self.budget.excluded_time));
        self.budget.used_time + process_time.unwrap_or_default()
    }

    /// The limit on the next step if the total time is spent.
    pub(super) fn get_reduced_limit(&self) -> Option<Duration> {
        let limit = if self.budget.consecutive_timeout_count < MAX_CONSECUTIVE_TIMEOUTS {
            REDUCED_TIME_LIMIT
        } else {
            2 * POLL_INTERVAL
        };
        (self.get_used_time() > self.limits.total_time).then_some(limit.min(self.limits.time))
    }

    /// Like `wait_for_event`, under a step's time limit. `reduced_limit` is the one in force when the step began.
    pub(super) fn wait_for_step(&mut self, reduced_limit: Option<Duration>) -> io::Result<Event> {
        let timeouts =
            reduced_limit.map_or(Timeouts::from_cpu_limit(self.limits.time), |cpu| Timeouts { cpu, idle: cpu });
        let event = self.wait_for_event(timeouts)?;
        match (&event, reduced_limit) {
            (Event::LimitExceeded(reason), Some(limit)) if reason.is_timeout() => {
                self.budget.consecutive_timeout_count += 1;
                return Ok(Event::LimitExceeded(self.record_reduced_timeout(limit)));
            }
            (Event::LimitExceeded(TerminationReason::CpuTimeout(limit)), _)
                if !self.budget.has_definite_timeout && !self.sharing.is_shared =>
            {
                // The verdict is already a timeout. The extra time only distinguishes a borderline step from an
                // infinite loop.
                let time_before = self.get_used_time();
                let later_event =
                    self.wait_for_event(Timeouts { cpu: limit.mul_f64(BORDERLINE_FACTOR), ..timeouts })?;
                self.budget.excluded_time += self.get_used_time() - time_before;
                self.budget.has_definite_timeout = matches!(later_event, Event::LimitExceeded(_));
                self.budget.timing_report.is_borderline |=
                    matches!(later_event, Event::Reply(Reply::Value(_)) | Event::Exited(_));
            }
            (Event::LimitExceeded(TerminationReason::IdleTimeout(_)), _) => self.budget.has_definite_timeout = true,
            (Event::Reply(_) | Event::Exited(_), _) => self.budget.consecutive_timeout_count = 0,
            _ => {}
        }
        Ok(event)
    }

    pub(super) fn record_reduced_timeout(&mut self, limit: Duration) -> TerminationReason {
        self.budget.timing_report.has_reduced_timeout = true;
        TerminationReason::ReducedTimeout { limit, total_limit: self.limits.total_time }
    }

    pub(super) fn exclude_elapsed_time(&mut self) {
        self.budget.excluded_time =
            self.process.as_ref().map_or(Duration::ZERO, |process| process.clock.get_total_time());
    }

    /// Stops counting time, while a library loads.
    pub(super) fn pause_clock(&mut self) -> io::Result<()> {
        let fault = self.environment_fault.get_mut().clone();
        let process = self.get_process()?;
        process.library_load = Some((process.clock.get_total_time(), fault));
        let step_time = process.clock.take_max_step_time();
        self.budget.max_step_time = self.budget.max_step_time.max(step_time);
        Ok(())
    }

    /// What the sandbox refused to a library that then loaded is no fault.
    pub(super) fn resume_clock(&mut self, load_event: &Reply) -> io::Result<()> {
        let process = self.get_process()?;
        let Some((start_time, earlier_fault)) = process.library_load.take() else { return Ok(()) };
        let load_time = process.clock.get_total_time() - start_time;
        process.library_time += load_time;
        process.clock.take_max_step_time();
        self.budget.excluded_time += load_time;
        if *load_event == (Reply::LibraryLoaded { is_successful: true }) {
            self.environment_fault.set(earlier_fault);
        }
        Ok(())
    }
}
