//! Grading a list of jobs: reading each submission once, choosing its files, and scheduling their evaluation.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::evaluation::{SuiteEvaluation, UngradedReason};
use super::evaluator::{evaluate_solution, get_first_scenario_files};
use super::plan::TestPlan;
use super::result_builder::{JobResult, ResultBuilder, StringInterner};
use super::review::SuiteGrader;
use super::schedule::run_tasks;
use super::shared::{SharedJob, can_share_process, evaluate_in_shared_process};
use super::source_line::{find_definition_line, find_load_error_line};
use crate::discovery::{self, Request, SearchOutcome, SourceChoice, Submission, SymbolKind, UndecidedReason};
use crate::error::Result;
use crate::execute::{ExecutionContext, Solution, Source};
use crate::languages::{LoadError, StateScope};
use crate::model::EnvironmentFault;
use crate::oracle::Helpers;
use crate::results::{KataResult, NearMiss, Verdict};
use crate::sandbox::ProtectedPaths;
use crate::submissions::{ExcludedPaths, Student};
use crate::suite::Suite;
use crate::text::{self, find_closest_name};

const MAX_SOURCE_CHARS: usize = 50_000;
const INTERNAL_ERROR_MESSAGE: &str = "internal error while grading this submission; please report it as a bug";

/// A course's suites, and the execution context in which to grade them.
pub struct Grader {
    pub suite_graders: Vec<SuiteGrader>,
    /// For each suite, whether it can run in a process with others.
    can_share_by_kata: Vec<bool>,
    /// Every kata of the course, graded or not.
    kata_names: Vec<String>,
    pub(super) excluded_paths: ExcludedPaths,
    renders_messages: bool,
    records_sources: bool,
    interner: StringInterner,
    pub context: ExecutionContext,
}

#[derive(Debug)]
pub struct GraderConfig<'a> {
    pub cases_path: &'a Path,
    /// Submissions and reports, which student code must not read.
    pub private_paths: Vec<PathBuf>,
    /// The course file and the roster, which are no part of any submission either.
    pub course_paths: Vec<PathBuf>,
    pub kata_names: Vec<String>,
    pub is_sandboxed: bool,
    /// Whether failure messages are rendered.
    pub renders_messages: bool,
    /// Whether a result gets the graded file's text and the line at which to show it, which takes a parse.
    pub records_sources: bool,
}

/// Some cases of one suite, for one student.
#[derive(Debug, Clone)]
pub struct Job {
    pub student_index: usize,
    pub kata_index: usize,
    /// Ascending.
    pub case_indices: Arc<[usize]>,
    /// The file that the teacher chose for this student.
    pub file_choice: Option<String>,
}

/// A job whose file has been chosen.
struct PreparedJob {
    job_index: usize,
    submission: Arc<Submission>,
    source: Source,
    choice: SourceChoice,
    /// The fields of the result that are known before the source runs.
    result: KataResult,
}

enum Task {
    /// The indices of one student's jobs.
    SelectSources(Range<usize>),
    Evaluate(Box<PreparedJob>),
}

/// Receives each result with its job's index.
type ResultCallback<'a> = &'a (dyn Fn(usize, &Submission, JobResult) + Sync);

impl Grader {
    pub fn new(suites: Vec<Suite>, config: GraderConfig) -> Result<Self> {
        let mut teacher_paths: Vec<_> =
            suites.iter().flat_map(Suite::list_helper_files).map(|file| file.path.clone()).collect();
        teacher_paths.push(config.cases_path.to_owned());
        teacher_paths.sort();
        teacher_paths.dedup();
        let roots = config.private_paths.iter().map(PathBuf::as_path).chain([config.cases_path]);
        let course_directories = roots
            .filter_map(|path| Some(std::path::absolute(path).ok()?.parent()?.to_owned()))
            .chain([".".into()])
            .collect();
        let protected_paths = ProtectedPaths {
            secret_paths: [&teacher_paths[..], &config.private_paths].concat(),
            course_paths: course_directories,
        };
        let mut context = ExecutionContext::new(protected_paths, config.is_sandboxed)?;
        context.function_names = suites
            .iter()
            .filter_map(|suite| Some(crate::text::normalize_name(&suite.target.as_function()?.name)))
            .collect();
        Ok(Self {
            context,
            can_share_by_kata: suites.iter().map(can_share_process).collect(),
            suite_graders: suites
                .into_iter()
                .map(|suite| Ok(SuiteGrader::new(TestPlan::new(Helpers::new(suite)?))))
                .collect::<Result<_>>()?,
            kata_names: config.kata_names,
            excluded_paths: ExcludedPaths::new(&[teacher_paths, config.course_paths].concat()),
            renders_messages: config.renders_messages,
            records_sources: config.records_sources,
            interner: StringInterner::default(),
        })
    }

    pub fn list_suites(&self) -> impl Iterator<Item = &Suite> {
        self.suite_graders.iter().map(|suite_grader| suite_grader.plan.suite())
    }

    /// Runs `jobs`, `thread_count` at a time. A student's jobs should be adjacent, so that the submission is read once.
    pub fn run_jobs(&self, students: &[Student], jobs: &[Job], thread_count: usize, on_result: ResultCallback) {
        let mut start = 0;
        let mut tasks = VecDeque::new();
        for student_jobs in jobs.chunk_by(|a, b| a.student_index == b.student_index) {
            tasks.push_back(Task::SelectSources(start..start + student_jobs.len()));
            start += student_jobs.len();
        }
        run_tasks(tasks, thread_count, &|task, on_slow| match task {
            Task::SelectSources(indices) => {
                let prepared_jobs =
                    self.select_student_sources(&students[jobs[indices.start].student_index], jobs, indices, on_result);
                self.grade_in_shared_process(prepared_jobs, jobs, on_result)
                    .into_iter()
                    .map(|prepared_job| Task::Evaluate(Box::new(prepared_job)))
                    .collect()
            }
            Task::Evaluate(prepared_job) => {
                let (index, submission) = (prepared_job.job_index, Arc::clone(&prepared_job.submission));
                let job_result = catch_panic(|| self.grade_in_own_process(*prepared_job, &jobs[index], on_slow));
                on_result(index, &submission, job_result.unwrap_or_else(|| self.report_internal_error(&jobs[index])));
                Vec::new()
            }
        });
    }

    fn create_builder<'a>(&'a self, job: &'a Job, result: KataResult) -> ResultBuilder<'a> {
        let result = KataResult { file_choice: job.file_choice.clone(), ..result };
        ResultBuilder {
            suite_grader: &self.suite_graders[job.kata_index],
            case_indices: &job.case_indices,
            interner: &self.interner,
            result,
        }
    }

    fn report_internal_error(&self, job: &Job) -> JobResult {
        self.create_builder(job, KataResult::default()).fail_all_cases(Verdict::Ungraded, INTERNAL_ERROR_MESSAGE)
    }

    /// Reports the results of the jobs that have no file to run, and returns the other jobs.
    fn select_student_sources(
        &self,
        student: &Student,
        jobs: &[Job],
        indices: Range<usize>,
        on_result: ResultCallback,
    ) -> Vec<PreparedJob> {
        let submission = catch_panic(|| Submission::from_student(student, &self.excluded_paths));
        let submission =
            Arc::new(submission.unwrap_or_else(|| Submission::from_read_error(INTERNAL_ERROR_MESSAGE.to_owned())));
        let (mut prepared_jobs, mut source_cache) = (Vec::new(), HashMap::new());
        for index in indices {
            match catch_panic(|| self.choose_source(&submission, (index, &jobs[index]), &mut source_cache)) {
                Some(Ok(prepared_job)) => prepared_jobs.push(prepared_job),
                Some(Err(job_result)) => on_result(index, &submission, *job_result),
                None => on_result(index, &submission, self.report_internal_error(&jobs[index])),
            }
        }
        prepared_jobs
    }

    /// `source_cache` holds, by path, what an earlier job of this student has computed of a file.
    fn choose_source(
        &self,
        submission: &Arc<Submission>,
        (job_index, job): (usize, &Job),
        source_cache: &mut HashMap<String, (StateScope, Option<Arc<str>>)>,
    ) -> Result<PreparedJob, Box<JobResult>> {
        let helpers = &self.suite_graders[job.kata_index].plan.helpers;
        let mut builder = self.create_builder(job, KataResult::default());
        let mut choice = match find_solution(submission, &helpers.suite, &self.kata_names, job.file_choice.as_deref()) {
            SearchOutcome::Chosen(choice) => choice,
            SearchOutcome::NotFound(cause) => {
                return Err(builder
                    .fail_missing_target(submission.unreadable_reason.as_deref(), &cause.to_string())
                    .into());
            }
            SearchOutcome::Undecided(cause) => {
                if let UndecidedReason::Ambiguous { paths } = &cause {
                    builder.result.candidates.clone_from(paths);
                }
                return Err(builder.fail_all_cases(Verdict::Ungraded, &cause.to_string()).into());
            }
        };
        choice.add_data_files(&helpers.visible_data);
        let (state_scope, text) = source_cache.entry(choice.main.path.clone()).or_insert_with(|| {
            let text = self
                .records_sources
                .then(|| text::truncate_chars(choice.main.original_text(), MAX_SOURCE_CHARS).into());
            (choice.language.get_state_scope(&choice.main, &choice.files), text)
        });
        let source = Source::new(&choice, &helpers.suite.target, Arc::clone(&helpers.suite.symbols), *state_scope);
        let result = KataResult {
            file: Some(choice.main.submitted_path.clone()),
            language: Some(choice.language.get_name().to_owned()),
            notes: std::mem::take(&mut choice.notes),
            attention: std::mem::take(&mut choice.review_notes),
            candidates: std::mem::take(&mut choice.alternatives),
            source: text.clone(),
            ..KataResult::default()
        };
        Ok(PreparedJob { job_index, submission: Arc::clone(submission), source, choice, result })
    }

    /// Grades the candidates that can share a process, and returns the others.
    fn grade_in_shared_process(
        &self,
        prepared_jobs: Vec<PreparedJob>,
        jobs: &[Job],
        on_result: ResultCallback,
    ) -> Vec<PreparedJob> {
        let (mut groups, mut remaining_jobs) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for prepared_job in prepared_jobs {
            let (kata_index, source) = (jobs[prepared_job.job_index].kata_index, &prepared_job.source);
            let path = Path::new(&source.main.path);
            let scope =
                if source.state_scope.can_load_other_files { path.parent() } else { Some(path) }.map(Path::to_owned);
            let key = (
                source.language.get_name(),
                self.suite_graders[kata_index].plan.suite().limits.memory_mib,
                scope,
                source.state_scope.has_minimal_imports,
            );
            if self.can_share_by_kata[kata_index] && source.is_self_contained() {
                groups.entry(key).or_default()
            } else {
                &mut remaining_jobs
            }
            .push(prepared_job);
        }
        for group in groups.into_values() {
            let shared_jobs = group.iter().map(|PreparedJob { job_index, source, .. }| {
                let job = &jobs[*job_index];
                SharedJob { plan: &self.suite_graders[job.kata_index].plan, source, case_indices: &job.case_indices }
            });
            let evaluate_group =
                || evaluate_in_shared_process(&self.context, &shared_jobs.collect::<Vec<_>>(), self.renders_messages);
            let mut evaluations =
                if group.len() > 1 { catch_panic(evaluate_group) } else { None }.unwrap_or_default().into_iter();
            for prepared_job in group {
                let (index, submission) = (prepared_job.job_index, Arc::clone(&prepared_job.submission));
                match evaluations.next().flatten() {
                    Some(evaluation) => {
                        let job_result = catch_panic(|| self.complete_result(prepared_job, &jobs[index], evaluation));
                        on_result(
                            index,
                            &submission,
                            job_result.unwrap_or_else(|| self.report_internal_error(&jobs[index])),
                        );
                    }
                    None => remaining_jobs.push(prepared_job),
                }
            }
        }
        remaining_jobs.sort_by_key(|prepared_job| prepared_job.job_index);
        remaining_jobs
    }

    fn grade_in_own_process(&self, mut prepared_job: PreparedJob, job: &Job, on_slow: &dyn Fn()) -> JobResult {
        let (plan, mut load_fault) = (&self.suite_graders[job.kata_index].plan, None);
        let evaluation_result =
            Solution::from_source(&self.context, &prepared_job.source, plan.suite().limits, on_slow).and_then(
                |mut solution| {
                    let load_result = solution.load_source(get_first_scenario_files(plan.suite()));
                    prepared_job.result.notes.append(&mut solution.load_report.notes);
                    load_fault = solution
                        .load_report
                        .environment_fault
                        .clone()
                        .filter(|_| solution.load_report.first_skipped_statement.is_some());
                    load_result.map(|()| {
                        evaluate_solution(&self.context, plan, &mut solution, &job.case_indices, self.renders_messages)
                    })
                },
            );
        match evaluation_result {
            Ok(evaluation) => self.complete_result(prepared_job, job, evaluation),
            Err(error) => self.report_load_error(prepared_job, job, error, load_fault),
        }
    }

    fn complete_result(&self, mut prepared_job: PreparedJob, job: &Job, mut evaluation: SuiteEvaluation) -> JobResult {
        let suite_grader = &self.suite_graders[job.kata_index];
        let failed_indices: Vec<_> =
            (0..evaluation.cases.len()).filter(|index| evaluation.cases[*index].is_failure()).collect();
        if let Some(cause) = failed_indices.first().and_then(|_| prepared_job.choice.describe_undecodable_line()) {
            failed_indices.into_iter().for_each(|index| {
                evaluation.set_ungraded(index, &UngradedReason::InvalidSourceEncoding(cause.clone()))
            });
        }
        suite_grader.ungrade_reference_failures(&self.context, &job.case_indices, &mut evaluation);
        if self.records_sources && evaluation.cases.iter().any(|case| case.is_failure()) {
            prepared_job.result.line = find_definition_line(&prepared_job.choice);
        }
        if self.renders_messages && job.case_indices.len() == suite_grader.plan.suite().cases.len() {
            let result = &mut prepared_job.result;
            let hints = if suite_grader.is_caught_only_by_hidden_cases(&evaluation) {
                &mut result.hidden_hints
            } else {
                &mut result.hints
            };
            *hints = suite_grader.find_hints(&self.context, &evaluation);
        }
        self.create_builder(job, prepared_job.result).score_evaluation(evaluation)
    }

    /// `environment_fault` is why a top-level statement failed; that statement may have defined the target.
    fn report_load_error(
        &self,
        prepared_job: PreparedJob,
        job: &Job,
        error: LoadError,
        environment_fault: Option<EnvironmentFault>,
    ) -> JobResult {
        let (source, mut builder) = (&prepared_job.source, self.create_builder(job, prepared_job.result));
        let is_defined = prepared_job.choice.spellings.iter().any(Option::is_some);
        match (error, environment_fault) {
            (LoadError::ToolchainNotFound(cause), _) => {
                JobResult { lacks_toolchain: true, ..builder.fail_all_cases(Verdict::Ungraded, &cause) }
            }
            (LoadError::Internal(cause), _) => builder.fail_all_cases(Verdict::Ungraded, &cause),
            (LoadError::PackageNotFound(name), _) => builder.fail_all_cases(
                Verdict::Ungraded,
                &EnvironmentFault::PackageNotFound { language: source.language.get_name(), name }.to_string(),
            ),
            (_, Some(environment_fault)) if is_defined => {
                builder.fail_all_cases(Verdict::Ungraded, &environment_fault.to_string())
            }
            (LoadError::Compile(_), _) if let Some(cause) = prepared_job.choice.describe_undecodable_line() => {
                builder.fail_all_cases(Verdict::Ungraded, &cause)
            }
            (LoadError::Compile(cause), _) => {
                builder.result.line =
                    self.records_sources.then(|| find_load_error_line(&prepared_job.choice)).flatten();
                builder.fail_all_cases(Verdict::LoadError, &cause)
            }
            (LoadError::SymbolNotFound(names), _) => {
                let name = source.target.list_names().first().copied().unwrap_or_default();
                let cause = prepared_job.choice.describe_missing_symbol(name, &names);
                let closest_name = find_closest_name(
                    name,
                    names.iter().map(String::as_str).chain(source.main.list_heuristic_definitions()),
                );
                let is_misspelled =
                    closest_name.is_some_and(|closest_name| cause.contains(&format!("`{closest_name}`")));
                builder.result.near_miss = is_defined
                    .then_some(NearMiss::UnreachableDefinition)
                    .or(is_misspelled.then_some(NearMiss::MisspelledName));
                builder.fail_missing_target(prepared_job.submission.unreadable_reason.as_deref(), &cause)
            }
        }
    }
}

/// `kata_names` are all of the course's.
pub fn find_solution(
    submission: &Submission,
    suite: &Suite,
    kata_names: &[String],
    chosen_file: Option<&str>,
) -> SearchOutcome {
    let request = Request {
        kata_name: &suite.name,
        symbols: &suite.target.list_names(),
        symbol_kind: SymbolKind::from_target(&suite.target),
        preferred_file: suite.preferred_file.as_deref(),
        chosen_file,
        languages: &suite.languages,
        kata_names,
    };
    discovery::find_solution(submission, &request)
}

/// Catches a panic, so that one submission cannot abort the grading of the others.
fn catch_panic<T>(function: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(function)).ok()
}
