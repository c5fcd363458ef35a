//! Starting a process and loading the solution into it: as a module if that works, and otherwise per statement.

use std::path::Path;
use std::time::Duration;

use super::clock::Timeouts;
use super::solution::{LoadReport, Solution};
use super::worker_process::{Event, ProcessConfig, WorkerProcess};
use crate::languages::{LoadError, StartMode};
use crate::model::{EnvironmentFault, File};
use crate::protocol::{LoadMode, OutputMode, Reply, Request, Setup};
use crate::text::{escape_line, truncate_chars};

const START_TIMEOUT: Duration = Duration::from_secs(30);
/// A file that takes longer than this as a module is given more time per statement.
const MODULE_TIMEOUT: Duration = Duration::from_secs(1);
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(5);
/// For all the attempts at one load.
const LOAD_TIMEOUT: Duration = Duration::from_secs(60);
/// In a shared process, a slower load or step is repeated in a process of its own.
const SHARED_PROCESS_TIMEOUT: Duration = Duration::from_millis(100);
const MAX_INTERRUPTED_STATEMENTS: usize = 20;
const MAX_NOTES: usize = 20;

/// The initial streams, files and arguments of a new process.
#[derive(Debug, Clone, Copy)]
pub(super) struct ProcessInputs<'a> {
    pub output_mode: OutputMode,
    pub files: &'a [File],
    /// The files that the solution must write.
    pub output_paths: &'a [String],
    /// Whether the first step reports every file that it writes.
    pub tracks_writes: bool,
    pub stdin: &'a str,
    pub argv: &'a [String],
    /// Whether a program's process is kept for its next run.
    pub reuses_process: bool,
}

/// How one attempt at loading failed.
enum LoadAttemptError {
    Final(LoadError),
    /// The process ended or exceeded a limit, in the statement with this id if the worker named one.
    Interrupted {
        statement_id: Option<String>,
        reason: String,
    },
}

impl<T: Into<LoadError>> From<T> for LoadAttemptError {
    fn from(error: T) -> Self {
        Self::Final(error.into())
    }
}

impl ProcessInputs<'_> {
    pub const MERGED_OUTPUT: Self = Self {
        output_mode: OutputMode::Merged,
        files: &[],
        output_paths: &[],
        tracks_writes: false,
        stdin: "",
        argv: &[],
        reuses_process: false,
    };
}

impl<'a> Solution<'a> {
    /// Loads the solution for the first time; that time is not counted. `files` are those of its first scenario.
    pub fn load_source(&mut self, files: &[File]) -> Result<(), LoadError> {
        let mut report = LoadReport { notes: self.launch_spec.notes.clone(), ..LoadReport::default() };
        let load_result = match self.launch_spec.start_mode {
            StartMode::Program => Ok(()),
            // Its first run also reports a missing entry point.
            _ if self.source.target.is_program()
                && self.source.state_scope.can_repeat_program
                && self.source.main.is_entry_point() =>
            {
                Ok(())
            }
            _ => self.start_with_report(ProcessInputs { files, ..ProcessInputs::MERGED_OUTPUT }, &mut report),
        };
        if self.source.target.is_program() || !files.is_empty() {
            self.stop_process();
        }
        self.load_report = report;
        self.used_time = Duration::ZERO;
        self.exclude_elapsed_time();
        load_result
    }

    /// Loads the solution as a fresh module in a process that other suites use, or starts one. `false` unless that is
    /// fast and has no note or fault. After that, a step that ends the process ends the batch; no process is restarted.
    pub fn load_in_shared_process(&mut self, process: Option<WorkerProcess<'a>>) -> bool {
        (self.is_shared, self.limits.time) = (true, self.limits.time.min(2 * SHARED_PROCESS_TIMEOUT) / 2);
        let mut report = LoadReport::default();
        self.process = process;
        let is_loaded = match self.process {
            Some(_) => self.load_module(ProcessInputs::MERGED_OUTPUT, &mut report, Duration::MAX).is_ok(),
            None => self.attempt_load(ProcessInputs::MERGED_OUTPUT, &mut report, Duration::MAX).is_ok(),
        };
        self.exclude_elapsed_time();
        if !is_loaded || !self.can_reload() {
            self.stop_process();
        }
        self.process.is_some() && report.notes.is_empty() && report.environment_fault.is_none()
    }

    /// Takes ownership of the shared `process`, and selects this solution's module in it.
    pub fn resume_in_shared_process(&mut self, mut process: WorkerProcess<'a>) {
        self.process = process.send_request(&Request::select_setup(self.setup_index), 0..1).is_ok().then_some(process);
        self.exclude_elapsed_time();
    }

    /// Whether the shared process has ended, so that this solution's results are incomplete.
    pub fn has_lost_shared_process(&self) -> bool {
        self.is_shared && self.process.is_none()
    }

    /// Whether reloading the file in the running process is equivalent to starting a new process.
    fn can_reload(&self) -> bool {
        let has_unchanged_files =
            |process: &WorkerProcess| !self.source.state_scope.can_write_files || process.scratch.is_unchanged();
        self.source.is_self_contained()
            && self.skipped_statements.is_none()
            && self.process.as_ref().is_some_and(has_unchanged_files)
    }

    /// Stops the shared process if this solution may have left state that affects the next.
    pub fn stop_process_if_dirty(&mut self) {
        if !self.can_reload() {
            self.stop_process();
        }
    }

    /// Discards all state that earlier steps left.
    pub fn reset_state(&mut self) {
        if !self.can_reload()
            || self.load_module(ProcessInputs::MERGED_OUTPUT, &mut LoadReport::default(), Duration::MAX).is_err()
        {
            self.stop_process();
        }
    }

    fn exclude_elapsed_time(&mut self) {
        self.excluded_time = self.process.as_ref().map_or(Duration::ZERO, |process| process.clock.get_total_time());
    }

    /// Starts a program, in the live process if that is left from an earlier run.
    pub(super) fn start_program(&mut self, process_inputs: ProcessInputs) -> Result<(), LoadError> {
        if process_inputs.reuses_process
            && self.process.as_ref().is_some_and(|process| process.output_mode != process_inputs.output_mode)
        {
            let idle_process = self.take_process();
            self.process = std::mem::replace(&mut self.idle_process, idle_process);
            self.exclude_elapsed_time();
        }
        let running_process = self
            .process
            .as_mut()
            .filter(|process| process_inputs.reuses_process && process.output_mode == process_inputs.output_mode);
        let is_started = running_process
            .is_some_and(|process| process.pipes.append_stdin(process_inputs.stdin).is_ok())
            && self.load_module(process_inputs, &mut LoadReport::default(), Duration::MAX).is_ok();
        if is_started { Ok(()) } else { self.start_process(process_inputs) }
    }

    /// Replaces the live process, if any.
    pub(super) fn start_process(&mut self, process_inputs: ProcessInputs) -> Result<(), LoadError> {
        self.stop_process();
        self.start_with_report(process_inputs, &mut LoadReport::default())
    }

    fn start_with_report(&mut self, process_inputs: ProcessInputs, report: &mut LoadReport) -> Result<(), LoadError> {
        let (deadline, note_count) = (self.used_time + LOAD_TIMEOUT, report.notes.len());
        loop {
            report.notes.truncate(note_count);
            let Err(error) = self.attempt_load(process_inputs, report, deadline) else { return Ok(()) };
            report.environment_fault = report
                .environment_fault
                .take()
                .or(self.environment_fault.take().map(|environment_fault| *environment_fault));
            self.stop_process();
            match (error, &mut self.skipped_statements) {
                (LoadAttemptError::Final(error), _) => return Err(error),
                (LoadAttemptError::Interrupted { .. }, None) => self.skipped_statements = Some(Vec::new()),
                (LoadAttemptError::Interrupted { statement_id: Some(id), reason }, Some(skipped_statements))
                    if skipped_statements.len() < MAX_INTERRUPTED_STATEMENTS && self.used_time < deadline =>
                {
                    skipped_statements.push((id, format!("it {reason}")));
                }
                (LoadAttemptError::Interrupted { reason, .. }, _) => {
                    return Err(LoadError::Compile(format!("while loading, {} {reason}", self.source.main.path)));
                }
            }
        }
    }

    fn attempt_load(
        &mut self,
        process_inputs: ProcessInputs,
        report: &mut LoadReport,
        deadline: Duration,
    ) -> Result<(), LoadAttemptError> {
        let config = ProcessConfig {
            output_mode: process_inputs.output_mode,
            stdin: process_inputs.stdin,
            argv: process_inputs.argv,
            memory_limit_mib: self.limits.memory_mib,
            overhead_mib: self.source.language.get_spec().runtime.memory_overhead_mib,
        };
        let files = self.source.stage_files(
            self.extra_files.iter().chain(process_inputs.files),
            process_inputs.output_paths,
            self.skipped_statements.is_some() && !self.source.target.is_program(),
        )?;
        let working_directory = Path::new(&self.source.main.path).parent().unwrap_or(Path::new(""));
        let scratch = self
            .tools
            .sandbox
            .create_scratch_directory(files.iter().map(|file| (&file.path[..], &file.bytes[..])), working_directory)?;
        if process_inputs.tracks_writes {
            scratch.reset_modification_times()?;
        }
        self.process = Some(WorkerProcess::start(self.tools, &self.launch_spec, scratch, config)?);
        self.excluded_time = Duration::ZERO;
        if matches!(self.launch_spec.start_mode, StartMode::Program) {
            Ok(())
        } else {
            self.load_module(process_inputs, report, deadline)
        }
    }

    /// Sends a setup request to the live process, and waits until it is ready.
    fn load_module(
        &mut self,
        process_inputs: ProcessInputs,
        report: &mut LoadReport,
        deadline: Duration,
    ) -> Result<(), LoadAttemptError> {
        let (source, skipped_statements) = (self.source, self.skipped_statements.as_deref());
        let (mode, cpu_limit) = match skipped_statements {
            _ if process_inputs.reuses_process => (LoadMode::RepeatedProgram, STATEMENT_TIMEOUT),
            _ if source.target.is_program() => (LoadMode::Program, STATEMENT_TIMEOUT),
            Some(_) => (LoadMode::PerStatement, STATEMENT_TIMEOUT.max(self.limits.time)),
            None => (LoadMode::Module, if self.is_shared { SHARED_PROCESS_TIMEOUT } else { MODULE_TIMEOUT }),
        };
        let setup = Setup {
            mode,
            path: &source.main.path,
            target_names: &source.target.list_names(),
            is_function: source.target.as_function().is_some(),
            skipped_statements: skipped_statements.unwrap_or_default(),
            argv: process_inputs.argv,
            output_mode: process_inputs.output_mode,
            other_paths: &source.other_paths,
        };
        let (request, process) = (setup.to_request(), self.get_process()?);
        process.send_request(&request, 0..1)?;
        process.setup_count += 1;
        self.setup_index = process.setup_count - 1;
        if self.setup_index == 0 {
            self.wait_for_hello()?;
        }
        self.wait_until_ready(Timeouts::from_cpu_limit(cpu_limit), report, deadline)
    }

    /// No student code runs before a worker's hello, so a failure until then is not the student's fault.
    fn wait_for_hello(&mut self) -> Result<(), LoadError> {
        loop {
            let reason = match self.wait_for_event(Timeouts::from_cpu_limit(START_TIMEOUT))? {
                Event::Reply(Reply::Hello) => break,
                Event::LimitExceededEarlier(_) => continue,
                Event::LimitExceeded(reason) => reason.to_string(),
                Event::Exited(status) => format!("exited ({status})"),
                _ => "sent another message before the `hello` handshake".to_owned(),
            };
            let (version, stderr) = (&self.tools.get_toolchain().version, self.take_debug_output());
            let message =
                format!("{version} did not start: the worker process {reason}\n{}", self.strip_sandbox_paths(&stderr));
            return Err(LoadError::Internal(message.trim_end().to_owned()));
        }
        self.environment_fault.take();
        self.exclude_elapsed_time();
        Ok(())
    }

    fn wait_until_ready(
        &mut self,
        timeouts: Timeouts,
        report: &mut LoadReport,
        deadline: Duration,
    ) -> Result<(), LoadAttemptError> {
        let (mut statement_id, is_program) = (None, self.source.target.is_program());
        while self.get_used_time() < deadline {
            let reason = match self.wait_for_event(timeouts)? {
                Event::Reply(Reply::Ready) => return Ok(self.finish_loading(report)?),
                Event::Reply(Reply::StatementStarted(id)) => {
                    statement_id = Some(id).filter(|id| !id.is_empty());
                    continue;
                }
                Event::Reply(Reply::StatementSkipped { subject, reason }) => {
                    let note = format!("{} was skipped: {reason}", self.source.remap_note_location(&subject));
                    let note = self.sanitize_text(&note, 300);
                    report.first_skipped_statement.get_or_insert_with(|| note.clone());
                    report.add_note(note);
                    continue;
                }
                Event::Reply(Reply::Note(text)) => {
                    report.add_note(self.sanitize_text(&self.source.remap_note_location(&text), 300));
                    continue;
                }
                Event::AwaitingInput => {
                    self.get_process()?.pipes.terminal.iter_mut().try_for_each(|terminal| terminal.send_eof())?;
                    continue;
                }
                // A program starts running right after loading, so its run may have exceeded the limit. The next
                // poll detects it.
                Event::LimitExceededEarlier(_) if is_program => continue,
                Event::Reply(Reply::LoadError { message, line }) => {
                    return Err(self.source.build_load_error(&self.sanitize_text(&message, 500), line).into());
                }
                Event::Reply(Reply::SymbolNotFound(names)) => return Err(LoadError::SymbolNotFound(names).into()),
                Event::Reply(_) | Event::SandboxDenied(_) => {
                    "wrote to the grader's reserved file descriptor".to_owned()
                }
                Event::LimitExceededEarlier(reason) => {
                    return Err(LoadAttemptError::Interrupted { statement_id: None, reason: reason.to_string() });
                }
                Event::LimitExceeded(reason) => {
                    report.has_interrupted_statement |= statement_id.is_some();
                    if reason.is_timeout() { "timed out".to_owned() } else { reason.to_string() }
                }
                Event::Exited(status) => {
                    let stderr = self.take_debug_output();
                    self.build_process_exit(status, &stderr)
                        .classify_early_exit(self.source.language.get_spec())
                        .to_string()
                }
            };
            return Err(LoadAttemptError::Interrupted { statement_id, reason });
        }
        Err(LoadAttemptError::Interrupted { statement_id: None, reason: "timed out".to_owned() })
    }

    fn finish_loading(&mut self, report: &mut LoadReport) -> std::io::Result<()> {
        let environment_fault = self.environment_fault.take().map(|environment_fault| *environment_fault);
        // A sandbox denial that skipped no statement, such as that of clearing the screen, cannot cause a failure.
        let environment_fault = environment_fault.filter(|environment_fault| {
            matches!(environment_fault, EnvironmentFault::PackageNotFound { .. })
                || report.first_skipped_statement.is_some()
        });
        report.environment_fault = environment_fault.or(report.environment_fault.take());
        let (is_program, process) = (self.source.target.is_program(), self.get_process()?);
        process.clock.take_max_step_time();
        if !is_program {
            process.pipes.capture.take_current_output();
            process.pipes.stdout.clear();
        }
        Ok(())
    }

    fn sanitize_text(&self, text: &str, max_chars: usize) -> String {
        escape_line(&truncate_chars(&self.strip_sandbox_paths(text), max_chars)).into_owned()
    }
}

impl LoadReport {
    fn add_note(&mut self, note: String) {
        match self.notes.len() {
            ..MAX_NOTES if !self.notes.contains(&note) => self.notes.push(note),
            MAX_NOTES => self.notes.push("more statements were skipped".to_owned()),
            _ => {}
        }
    }
}
