//! Loading a solution afresh in a running process, where that gives the results of a new one.

use std::time::Duration;

use super::load_report::LoadReport;
use super::loading::ProcessInputs;
use super::solution::Solution;
use super::state::SHARED_PROCESS_TIMEOUT;
use super::worker_process::WorkerProcess;
use crate::languages::{LoadError, ProcessReuse};
use crate::protocol::Request;

impl<'a> Solution<'a> {
    /// Loads the solution as a fresh module in a process that other suites use, or starts one. `false` unless that is
    /// fast and has no note or fault. After that, a step that ends the process ends the batch; no process is restarted.
    pub fn load_in_shared_process(&mut self, process: Option<WorkerProcess<'a>>) -> bool {
        (self.sharing.is_shared, self.limits.time) = (true, self.limits.time.min(2 * SHARED_PROCESS_TIMEOUT) / 2);
        let mut report = LoadReport { notes: self.launch_spec.notes.clone(), ..LoadReport::default() };
        self.process = process;
        self.exclude_elapsed_time();
        let is_loaded = match self.process {
            Some(_) => self.load_module(ProcessInputs::MERGED_OUTPUT, &mut report, Duration::MAX).is_ok(),
            None => self.attempt_load(ProcessInputs::MERGED_OUTPUT, &mut report, Duration::MAX).is_ok(),
        };
        self.exclude_elapsed_time();
        if !is_loaded || !self.has_unchanged_files() {
            self.stop_process();
        }
        self.process.is_some() && report.notes.is_empty() && report.package_fault.is_none()
    }

    /// Takes ownership of the shared `process`, and selects this solution's module in it.
    pub fn resume_in_shared_process(&mut self, mut process: WorkerProcess<'a>) {
        let request = Request::select_setup(self.sharing.setup_index);
        self.process = process.send_request(&request, 0..1).is_ok().then_some(process);
        self.exclude_elapsed_time();
    }

    /// Whether the shared process has ended, so that this solution's results are incomplete.
    pub fn has_lost_shared_process(&self) -> bool {
        self.sharing.is_shared && self.process.is_none()
    }

    /// Whether its results may depend on state that is private to a library, which a worker cannot verify.
    pub fn may_have_library_state(&self) -> bool {
        self.source.get_process_reuse() == Some(ProcessReuse::SameBuild) || self.sharing.has_used_library
    }

    fn has_unchanged_files(&self) -> bool {
        self.process.as_ref().is_some_and(|process| process.scratch.is_unchanged())
    }

    /// Stops the live process if it has changed a file that a later load could read.
    pub fn stop_process_if_dirty(&mut self) {
        if !self.has_unchanged_files() {
            self.stop_process();
        }
    }

    /// Discards the state that earlier steps left.
    pub fn reset_state(&mut self) {
        let can_reload = self.source.get_process_reuse().is_some()
            && !self.source.target.is_program()
            && self.load_plan.skipped_statements.is_none()
            && self.has_unchanged_files();
        if !can_reload
            || self.load_module(ProcessInputs::MERGED_OUTPUT, &mut LoadReport::default(), Duration::MAX).is_err()
        {
            self.stop_process();
        }
    }

    pub(super) fn repeats_program(&self) -> bool {
        self.source.target.is_program()
            && self.source.get_process_reuse() == Some(ProcessReuse::SameBuild)
            && !self.sharing.is_confirming
    }

    pub fn forget_repeated_runs(&mut self) {
        self.sharing.has_repeated_run = false;
    }

    /// If a recent run of the program was in a used process, calls `run_program` with a new process for each run.
    pub fn confirm_in_new_processes<T>(&mut self, run_program: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if !std::mem::take(&mut self.sharing.has_repeated_run) {
            return None;
        }
        let (process, used_time) = (self.take_process(), self.budget.used_time);
        self.sharing.is_confirming = true;
        let result = run_program(self);
        self.stop_process();
        (self.sharing.is_confirming, self.process, self.budget.used_time) = (false, process, used_time);
        self.exclude_elapsed_time();
        Some(result)
    }

    /// Starts a program, in the live process if that is left from an earlier run.
    pub(super) fn start_program(&mut self, process_inputs: ProcessInputs) -> Result<(), LoadError> {
        self.stop_process_if_dirty();
        if process_inputs.reuses_process
            && self.process.as_ref().is_some_and(|process| process.output_mode != process_inputs.output_mode)
        {
            let idle_process = self.take_process();
            self.process = std::mem::replace(&mut self.sharing.idle_process, idle_process);
            self.exclude_elapsed_time();
        }
        let running_process = self
            .process
            .as_mut()
            .filter(|process| process_inputs.reuses_process && process.output_mode == process_inputs.output_mode);
        let is_started = running_process
            .is_some_and(|process| process.pipes.append_stdin(process_inputs.stdin).is_ok())
            && self.load_module(process_inputs, &mut LoadReport::default(), Duration::MAX).is_ok();
        self.sharing.has_repeated_run |= is_started;
        if is_started { Ok(()) } else { self.start_process(process_inputs) }
    }
}
