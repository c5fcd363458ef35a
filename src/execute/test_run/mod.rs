//! Running a test file under limits. A limit or a crash costs one test, and the rest run in a new process.

mod outcome;
mod process;

use std::time::Duration;

pub use self::outcome::{FailureCause, TestFailure, TestResult, TestRun};
use self::process::{ProcessEvent, TestProcess};
use super::context::ExecutionContext;
use crate::languages::testing::{FINISHED_TESTS_FILE, TestEvent, TestExecutable, TestInfo, TestLaunch, TestTask};
use crate::languages::{BuildTools, Language, LoadError};
use crate::model::{File, Limits, TerminationReason};

const START_TIMEOUT: Duration = Duration::from_secs(30);
/// For importing the test file and the solution, unless a test's own limit is longer.
const LOAD_TIMEOUT: Duration = Duration::from_secs(10);
/// Each test's limit once the total time is spent.
const REDUCED_TIME_LIMIT: Duration = Duration::from_millis(250);
/// No process is started after this many times the total time limit.
const MAX_TOTAL_TIME_FACTOR: u32 = 5;
const MAX_TESTS: usize = 10_000;

pub struct TestRunner<'a> {
    pub context: &'a ExecutionContext,
    pub language: &'static dyn Language,
    pub limits: Limits,
    /// The ids that the reference's run gave, or none for that run itself.
    pub expected_ids: &'a [String],
    pub on_slow: &'a dyn Fn(),
}

/// The state of one run, across its processes.
struct Session<'a> {
    runner: &'a TestRunner<'a>,
    tools: BuildTools<'a>,
    launch: &'a TestLaunch,
    run: TestRun,
    /// The time of the processes that have ended.
    used_time: Duration,
}

impl TestRunner<'_> {
    pub fn run_tests(&self, task: &TestTask) -> Result<TestRun, LoadError> {
        let tools =
            self.context.get_tools(self.language).map_err(|error| LoadError::ToolchainNotFound(error.to_string()))?;
        let adapter = self.language.get_test_adapter();
        let launch = adapter
            .ok_or_else(|| LoadError::Internal(format!("{} has no test framework", self.language.get_name())))?
            .prepare_tests(task, tools)?;
        let run = TestRun { notes: launch.spec.notes.clone(), ..TestRun::default() };
        let mut session = Session { runner: self, tools, launch: &launch, run, used_time: Duration::ZERO };
        match &launch.executable {
            Some(executable) => session.run_executable(executable.as_ref())?,
            None => session.run_adapter()?,
        }
        session.run.results.sort_by_key(|result| result.info.start_index);
        Ok(session.run)
    }
}

impl<'a> Session<'a> {
    fn start_process(&self, extra_file: Option<File>, arguments: &[String]) -> Result<TestProcess<'a>, LoadError> {
        let TestRunner { language, limits, .. } = *self.runner;
        Ok(TestProcess::start(self.tools, language.get_spec(), self.launch, extra_file, arguments, limits.memory_mib)?)
    }

    /// Waits for an event of a test that started at the process time `start_time`.
    fn wait_for_test(
        &mut self,
        process: &mut TestProcess,
        start_time: Duration,
        extra_time: Duration,
    ) -> Result<ProcessEvent, LoadError> {
        let Limits { time, total_time, .. } = self.runner.limits;
        let is_reduced = self.used_time + start_time > total_time && time > REDUCED_TIME_LIMIT;
        let limit = if is_reduced { REDUCED_TIME_LIMIT } else { time };
        let mut event = process.wait_for_event(start_time, limit + extra_time, self.runner.on_slow)?;
        if let ProcessEvent::Terminated(reason) = &mut event
            && reason.is_timeout()
        {
            self.run.has_reduced_timeout |= is_reduced;
            if is_reduced {
                *reason = TerminationReason::ReducedTimeout { limit, total_limit: total_time };
            } else if let TerminationReason::CpuTimeout(reported_limit) = reason {
                *reported_limit = limit;
            }
        }
        Ok(event)
    }

    /// Records why the remaining tests are not run, if the time or the number of tests is exhausted.
    fn is_exhausted(&mut self) -> bool {
        let total_limit = self.runner.limits.total_time;
        let reason = if self.run.results.len() > MAX_TESTS {
            TerminationReason::Internal(format!("the file has more than {MAX_TESTS} tests"))
        } else if self.used_time > MAX_TOTAL_TIME_FACTOR * total_limit {
            self.run.has_reduced_timeout = true;
            TerminationReason::ReducedTimeout { limit: Duration::ZERO, total_limit }
        } else {
            return false;
        };
        self.run.setup_failures.push((String::new(), TestFailure::from_cause(FailureCause::Terminated(reason))));
        true
    }

    fn find_pending_id(&self) -> Option<&'a String> {
        self.runner.expected_ids.iter().find(|id| self.run.find_result(id).is_none())
    }

    fn run_adapter(&mut self) -> Result<(), LoadError> {
        loop {
            let finished_count = self.run.results.len();
            let finished_ids: String = self.run.results.iter().flat_map(|result| [&result.info.id, "\0"]).collect();
            let file = File { path: FINISHED_TESTS_FILE.to_owned(), bytes: finished_ids.as_bytes().into() };
            let mut process = self.start_process(Some(file), &[])?;
            if !self.load_tests(&mut process)? {
                return Ok(());
            }
            let interruption = self.follow_tests(&mut process)?;
            self.used_time += process.get_time();
            let Some(failure) = interruption else { return Ok(()) };
            match self.find_pending_id() {
                None if !self.runner.expected_ids.is_empty() => return Ok(()),
                // The process may have ended in the last test's teardown, which must not cost the next test.
                _ if self.run.results.len() > finished_count => {}
                Some(id) => self.run.results.push(TestResult {
                    info: TestInfo { id: id.clone(), ..TestInfo::default() },
                    failure: Some(failure),
                }),
                None => {
                    self.run.setup_failures.push((String::new(), failure));
                    return Ok(());
                }
            }
            if self.is_exhausted() {
                return Ok(());
            }
        }
    }

    /// Whether the test file and the solution have loaded. If not, the run has the failure.
    fn load_tests(&mut self, process: &mut TestProcess) -> Result<bool, LoadError> {
        let cause = match process.wait_for_event(Duration::ZERO, START_TIMEOUT, &|| {})? {
            ProcessEvent::Test(TestEvent::Hello) => {
                let limit = LOAD_TIMEOUT.max(self.runner.limits.time);
                match process.wait_for_event(process.get_time(), limit, self.runner.on_slow)? {
                    ProcessEvent::Test(TestEvent::Loaded) => return Ok(true),
                    ProcessEvent::Test(TestEvent::Problem(problem)) => FailureCause::Reported(problem),
                    event => FailureCause::Terminated(event.into_reason()),
                }
            }
            event => {
                let (reason, output) = (event.into_reason(), process.take_output());
                return Err(LoadError::Internal(format!("the test framework {reason} as it started\n{output}")));
            }
        };
        self.run.load_failure = Some(process.create_failure(cause));
        Ok(false)
    }

    /// Records results until the adapter is done, or returns what interrupted it. A running test is failed with that.
    fn follow_tests(&mut self, process: &mut TestProcess) -> Result<Option<TestFailure>, LoadError> {
        let (mut running_tests, mut is_exiting) = (Vec::<(TestInfo, Option<FailureCause>)>::new(), false);
        let (mut start_time, mut extra_time) = (process.get_time(), self.launch.warm_up_time);
        let reason = loop {
            match self.wait_for_test(process, start_time, extra_time)? {
                ProcessEvent::Test(TestEvent::Start(mut info)) if running_tests.len() < MAX_TESTS => {
                    info.start_index = self.run.results.len() + running_tests.len();
                    start_time = process.get_time();
                    running_tests.push((info, None));
                }
                ProcessEvent::Test(TestEvent::Problem(problem)) => {
                    let mut tests = running_tests.iter_mut().rev();
                    match tests.find(|(info, _)| problem.id.as_ref().is_none_or(|id| *id == info.id)) {
                        Some((_, cause)) => _ = cause.get_or_insert(FailureCause::Reported(problem)),
                        None if self.run.setup_failures.len() < MAX_TESTS => {
                            let prefix = problem.id.clone().unwrap_or_default();
                            self.run
                                .setup_failures
                                .push((prefix, process.create_failure(FailureCause::Reported(problem))));
                        }
                        None => {}
                    }
                }
                ProcessEvent::Test(TestEvent::End { id })
                    if let Some(index) = running_tests.iter().position(|(info, _)| info.id == id) =>
                {
                    let (info, cause) = running_tests.remove(index);
                    self.run
                        .results
                        .push(TestResult { info, failure: cause.map(|cause| process.create_failure(cause)) });
                    let (expected_ids, result_count) = (self.runner.expected_ids, self.run.results.len());
                    let is_complete =
                        (1..=result_count).contains(&expected_ids.len()) && self.find_pending_id().is_none();
                    if is_complete || (result_count > MAX_TESTS && self.is_exhausted()) {
                        return Ok(None);
                    }
                    process.acknowledge_test()?;
                    (start_time, extra_time) = (process.get_time(), Duration::ZERO);
                }
                ProcessEvent::Test(TestEvent::Exiting) => is_exiting = true,
                ProcessEvent::Test(TestEvent::Done) if running_tests.is_empty() => return Ok(None),
                event => break event.into_reason(),
            }
        };
        let Some((info, cause)) = running_tests.pop() else {
            return Ok(Some(process.create_failure(FailureCause::Terminated(reason))));
        };
        let cause = match reason {
            TerminationReason::ExitedEarly { code } if is_exiting => {
                let cause = cause.or((code != 0).then_some(FailureCause::ExitStatus(code)));
                self.run.results.push(TestResult { info, failure: cause.map(|cause| process.create_failure(cause)) });
                return Ok(None);
            }
            reason => cause.unwrap_or(FailureCause::Terminated(reason)),
        };
        let failure = process.create_failure(cause);
        self.run.results.push(TestResult { info, failure: Some(failure.clone()) });
        Ok(Some(failure))
    }

    fn run_executable(&mut self, executable: &dyn TestExecutable) -> Result<(), LoadError> {
        let mut process = self.start_process(None, &executable.list_arguments())?;
        let tests = match process.wait_for_event(Duration::ZERO, LOAD_TIMEOUT, &|| {})?.into_reason() {
            TerminationReason::ExitedEarly { code: 0 } => executable.parse_list(&process.take_stdout()),
            reason => {
                self.run.load_failure = Some(process.create_failure(FailureCause::Terminated(reason)));
                return Ok(());
            }
        };
        drop(process);
        let expected_ids = self.runner.expected_ids;
        for info in tests.into_iter().filter(|info| expected_ids.is_empty() || expected_ids.contains(&info.id)) {
            if self.is_exhausted() {
                break;
            }
            let mut process = self.start_process(None, &executable.get_test_arguments(&info.id))?;
            let reason = self.wait_for_test(&mut process, Duration::ZERO, Duration::ZERO)?.into_reason();
            let report = executable.parse_report(&info.id, &process.take_stdout());
            let failure = match (reason, report) {
                (TerminationReason::ExitedEarly { code: 0 }, Some((_, None))) => None,
                (TerminationReason::ExitedEarly { .. }, Some((output, Some(problem)))) => {
                    Some(TestFailure { output, ..process.create_failure(FailureCause::Reported(problem)) })
                }
                (reason, _) => Some(process.create_failure(FailureCause::Terminated(reason))),
            };
            self.used_time += process.get_time();
            self.run.results.push(TestResult { info, failure });
        }
        Ok(())
    }
}
