//! Starting a process and loading the solution into it: as a module if that works, and otherwise per statement.

use std::path::Path;
use std::time::Duration;

use super::clock::Timeouts;
use super::load_report::LoadReport;
use super::solution::Solution;
use super::state::{LoadPlan, SHARED_PROCESS_TIMEOUT};
use super::worker_process::{Event, ProcessConfig, WorkerProcess};
use crate::languages::{LoadError, StartMode, describe_exclusion};
use crate::model::{File, TerminationReason};
use crate::protocol::{LoadMode, OutputMode, Reply, Setup};
use crate::text::{escape_line, truncate_chars};

const START_TIMEOUT: Duration = Duration::from_secs(30);
/// A file that takes longer than this as a module is given more time per statement.
const MODULE_TIMEOUT: Duration = Duration::from_secs(1);
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(5);
/// For all the attempts at one load, unless the limit on a statement needs more.
const LOAD_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_INTERRUPTED_STATEMENTS: usize = 20;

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
pub(super) enum LoadAttemptError {
    Final(LoadError),
    /// The target file with this index cannot be loaded.
    BrokenFile(usize, LoadError),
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
            _ if self.repeats_program() && self.source.main.is_entry_point() => Ok(()),
            _ => self.start_with_report(ProcessInputs { files, ..ProcessInputs::MERGED_OUTPUT }, &mut report),
        };
        if self.source.target.is_program() || !files.is_empty() {
            self.stop_process();
        }
        self.load_report = report;
        self.budget.used_time = Duration::ZERO;
        self.exclude_elapsed_time();
        load_result
    }

    /// Replaces the live process, if any.
    pub(super) fn start_process(&mut self, process_inputs: ProcessInputs) -> Result<(), LoadError> {
        self.stop_process();
        self.start_with_report(process_inputs, &mut LoadReport::default())
    }

    fn start_with_report(&mut self, process_inputs: ProcessInputs, report: &mut LoadReport) -> Result<(), LoadError> {
        let deadline = self.budget.used_time + LOAD_TIMEOUT.max(4 * self.limits.time);
        let (mut notes, mut first_error) = (std::mem::take(&mut report.notes), None);
        loop {
            report.notes.clone_from(&notes);
            let Err(error) = self.attempt_load(process_inputs, report, deadline) else { return Ok(()) };
            let fault = self.environment_fault.take();
            self.stop_process();
            let LoadPlan { target_files, skipped_statements, .. } = &mut self.load_plan;
            match (error, skipped_statements) {
                (LoadAttemptError::BrokenFile(index, LoadError::Compile(log)), _) if target_files.len() > 1 => {
                    notes.push(describe_exclusion(&target_files.remove(index).submitted_path, &log));
                    first_error.get_or_insert(LoadError::Compile(log));
                }
                (LoadAttemptError::BrokenFile(_, error), _) => {
                    report.record_statement_fault(fault);
                    return Err(first_error.unwrap_or(error));
                }
                (LoadAttemptError::Final(error), _) => return Err(first_error.unwrap_or(error)),
                (LoadAttemptError::Interrupted { .. }, skipped_statements @ None) => {
                    // The next attempt finds the statement to which a fault or a limit belongs.
                    *skipped_statements = Some(Vec::new());
                }
                (LoadAttemptError::Interrupted { statement_id, reason }, Some(skipped_statements)) => {
                    report.record_statement_fault(fault);
                    let can_retry =
                        skipped_statements.len() < MAX_INTERRUPTED_STATEMENTS && self.budget.used_time < deadline;
                    let Some(id) = statement_id.filter(|_| can_retry) else {
                        return Err(LoadError::Compile(format!("while loading, {} {reason}", self.source.main.path)));
                    };
                    skipped_statements.push((id, format!("it {reason}")));
                }
            }
        }
    }

    fn get_load_mode(&self, process_inputs: ProcessInputs) -> LoadMode {
        match self.load_plan.skipped_statements {
            _ if process_inputs.reuses_process => LoadMode::RepeatedProgram,
            _ if self.source.target.is_program() => LoadMode::Program,
            Some(_) => LoadMode::PerStatement,
            None if self.sharing.is_shared => LoadMode::SharedModule,
            None => LoadMode::Module,
        }
    }

    /// Starts a process, and loads the solution into it.
    pub(super) fn attempt_load(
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
        let (mode, mut derived_files) = (self.get_load_mode(process_inputs), Vec::new());
        // Reversed, so that the first file's version of a file that several use is written last.
        for (index, file) in self.load_plan.target_files.iter().enumerate().rev() {
            let files = self.source.derive_files(file, mode);
            derived_files.extend(files.map_err(|error| LoadAttemptError::BrokenFile(index, error))?);
        }
        let extra_files = self.load_plan.extra_files.iter().chain(process_inputs.files);
        let files = self.source.stage_files(extra_files, process_inputs.output_paths, derived_files);
        let working_directory = Path::new(&self.load_plan.target_files[0].path).parent().unwrap_or(Path::new(""));
        let scratch = self
            .tools
            .sandbox
            .create_scratch_directory(files.iter().map(|file| (&file.path[..], &file.bytes[..])), working_directory)?;
        let is_reused = matches!(mode, LoadMode::SharedModule | LoadMode::RepeatedProgram);
        if process_inputs.tracks_writes || (is_reused && !self.tools.sandbox.is_enabled()) {
            scratch.reset_modification_times()?;
        }
        self.process = Some(WorkerProcess::start(self.tools, &self.launch_spec, scratch, config)?);
        self.budget.excluded_time = Duration::ZERO;
        if matches!(self.launch_spec.start_mode, StartMode::Program) {
            Ok(())
        } else {
            self.load_module(process_inputs, report, deadline)
        }
    }

    /// Sends a setup request to the live process, and waits until it is ready.
    pub(super) fn load_module(
        &mut self,
        process_inputs: ProcessInputs,
        report: &mut LoadReport,
        deadline: Duration,
    ) -> Result<(), LoadAttemptError> {
        let (source, mode) = (self.source, self.get_load_mode(process_inputs));
        let cpu_limit = match mode {
            LoadMode::SharedModule => SHARED_PROCESS_TIMEOUT,
            LoadMode::Module => MODULE_TIMEOUT,
            LoadMode::PerStatement => STATEMENT_TIMEOUT.max(self.limits.time),
            LoadMode::Program | LoadMode::RepeatedProgram => STATEMENT_TIMEOUT,
        };
        let paths: Vec<_> = self.load_plan.target_files.iter().map(|file| &file.path[..]).collect();
        let setup = Setup {
            mode,
            path: paths[0],
            target_names: &source.target.list_names(),
            is_function: source.target.as_function().is_some(),
            skipped_statements: self.load_plan.skipped_statements.as_deref().unwrap_or_default(),
            argv: process_inputs.argv,
            output_mode: process_inputs.output_mode,
            other_paths: &paths[1..],
            seeds_each_case: source.seeds_each_case,
        };
        let (request, process) = (setup.to_request(), self.get_process()?);
        process.send_request(&request, 0..1)?;
        process.setup_count += 1;
        self.sharing.setup_index = process.setup_count - 1;
        if self.sharing.setup_index == 0 {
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
                    report.record_survived_fault(self.environment_fault.take());
                    statement_id = Some(id).filter(|id| !id.is_empty());
                    continue;
                }
                Event::Reply(Reply::StatementSkipped(code)) => {
                    let note = self.sanitize_text(&self.source.describe_skipped_code(&code), 300);
                    report.record_statement_fault(self.environment_fault.take());
                    report.first_skipped_statement.get_or_insert_with(|| note.clone());
                    report.add_note(note);
                    continue;
                }
                Event::Reply(Reply::Note(code)) => {
                    report.add_note(self.sanitize_text(&self.source.describe_skipped_code(&code), 300));
                    continue;
                }
                Event::AwaitingInput => {
                    self.get_process()?.pipes.terminal.iter_mut().try_for_each(|terminal| terminal.send_eof())?;
                    continue;
                }
                // A program starts running right after loading, so its run may have exceeded the limit. The next
                // poll detects it.
                Event::LimitExceededEarlier(_) if is_program => continue,
                Event::Reply(Reply::LoadError { message, line, path }) => {
                    let files = &self.load_plan.target_files;
                    let index = files.iter().position(|file| Some(&file.path) == path.as_ref()).unwrap_or(0);
                    let error =
                        self.source.build_load_error(&self.sanitize_text(&message, 500), &files[index].path, line);
                    // A worker that names no file has a build, which already excludes what it can.
                    return Err(if path.is_some() { LoadAttemptError::BrokenFile(index, error) } else { error.into() });
                }
                Event::Reply(Reply::SymbolNotFound(names)) => return Err(LoadError::SymbolNotFound(names).into()),
                Event::Reply(_) | Event::SandboxDenied(_) => {
                    "wrote to the grader's reserved file descriptor".to_owned()
                }
                Event::LimitExceededEarlier(reason) => {
                    return Err(LoadAttemptError::Interrupted { statement_id: None, reason: reason.to_string() });
                }
                Event::LimitExceeded(reason) => {
                    if statement_id.is_some()
                        && (reason.is_timeout() || matches!(reason, TerminationReason::MemoryLimit { .. }))
                    {
                        report.exceeded_limit.get_or_insert_with(|| reason.clone());
                    }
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
        report.record_survived_fault(self.environment_fault.take());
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
