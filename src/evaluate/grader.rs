//! Grading a list of jobs: reading each submission once, choosing its files, and scheduling their evaluation.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use super::completion::{complete_result, report_load_error};
use super::course_index::CourseIndex;
use super::evaluation::{Detail, SuiteEvaluation};
use super::evaluator::{evaluate_solution, get_first_scenario_files};
use super::plan::TestPlan;
use super::result_builder::{JobResult, ResultBuilder, StringInterner};
use super::review::SuiteGrader;
use super::schedule::run_tasks;
use super::selection::{Selection, SourceSelector};
use super::shared::{SharedJob, can_share_process, evaluate_in_shared_process, get_sharing_key};
use super::test_files::{TestGrader, grade_test_job, list_tests, withhold_hidden_tests};
use crate::course::Course;
use crate::discovery::Submission;
use crate::error::Result;
use crate::execute::{ExecutionContext, LoadReport, Solution};
use crate::oracle::{DataFiles, Helpers};
use crate::results::{KataResult, Verdict};
use crate::sandbox::ProtectedPaths;
use crate::submissions::{ExcludedPaths, Student};
use crate::suite::Suite;

const INTERNAL_ERROR_MESSAGE: &str = "internal error while grading this submission; please report it as a bug";

/// A course's suites, and the execution context in which to grade them.
pub struct Grader {
    pub suite_graders: Vec<SuiteGrader>,
    /// For each suite, whether it can run in a process with others.
    can_share_by_kata: Vec<bool>,
    /// Every kata of the course, graded or not.
    kata_names: Vec<String>,
    pub(super) excluded_paths: ExcludedPaths,
    detail: Detail,
    interner: StringInterner,
    pub context: ExecutionContext,
}

#[derive(Debug)]
pub struct GraderConfig<'a> {
    pub course: &'a Course,
    /// Submissions and reports, which student code must not read.
    pub private_paths: Vec<PathBuf>,
    pub kata_names: Vec<String>,
    pub is_sandboxed: bool,
    pub detail: Detail,
}

impl<'a> GraderConfig<'a> {
    /// For a command that runs only the teacher's files.
    pub fn for_teacher(course: &'a Course, is_sandboxed: bool) -> Self {
        Self { course, private_paths: Vec::new(), kata_names: Vec::new(), is_sandboxed, detail: Detail::Messages }
    }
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
struct PreparedJob<'a> {
    job_index: usize,
    submission: Arc<Submission>,
    selection: Selection,
    /// It has the fields of the result that are known before the source runs.
    builder: ResultBuilder<'a>,
}

enum Task<'a> {
    /// The indices of one student's jobs.
    SelectSources(Range<usize>),
    Evaluate(Box<PreparedJob<'a>>),
    /// The index of a job whose kata has test files.
    RunTests(usize, Arc<Submission>),
}

/// Receives each result with its job's index.
type ResultCallback<'a> = &'a (dyn Fn(usize, &Submission, JobResult) + Sync);

impl Grader {
    pub fn new(suites: Vec<Suite>, config: GraderConfig) -> Result<Self> {
        let mut teacher_paths: Vec<_> =
            suites.iter().flat_map(Suite::list_helper_files).map(|file| file.path.clone()).collect();
        let (cases_path, course_paths) = (&config.course.cases_path, config.course.list_private_paths());
        teacher_paths.push(cases_path.clone());
        teacher_paths.sort();
        teacher_paths.dedup();
        let roots = config.private_paths.iter().chain(&course_paths).chain([cases_path]);
        let course_directories = roots
            .filter_map(|path| Some(std::path::absolute(path).ok()?.parent()?.to_owned()))
            .chain([".".into()])
            .collect();
        let protected_paths = ProtectedPaths {
            secret_paths: [&teacher_paths[..], &config.private_paths, &course_paths].concat(),
            course_paths: course_directories,
        };
        let mut context = ExecutionContext::new(protected_paths, config.course.list_languages(), config.is_sandboxed)?;
        context.function_names = suites
            .iter()
            .filter_map(|suite| Some(crate::text::normalize_name(&suite.target.as_function()?.name)))
            .collect();
        let course_index = Arc::new(CourseIndex::new(config.course, &suites));
        let create_suite_grader = |mut suite: Suite| {
            withhold_hidden_tests(&mut suite);
            let data = DataFiles::read(&suite, &|path| course_index.is_secret(path))?;
            let test_set = list_tests(&context, &mut suite, &data)?;
            Ok(SuiteGrader::new(TestPlan::new(Helpers::new(suite, data), Arc::clone(&course_index)), test_set))
        };
        Ok(Self {
            can_share_by_kata: suites.iter().map(can_share_process).collect(),
            suite_graders: suites.into_iter().map(create_suite_grader).collect::<Result<_>>()?,
            kata_names: config.kata_names,
            excluded_paths: ExcludedPaths::new(&[teacher_paths, course_paths].concat()),
            detail: config.detail,
            interner: StringInterner::default(),
            context,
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
                let submission = self.read_submission(&students[jobs[indices.start].student_index]);
                let (test_indices, indices): (Vec<_>, Vec<_>) =
                    indices.partition(|index| self.suite_graders[jobs[*index].kata_index].test_set.is_some());
                let prepared_jobs = self.select_student_sources(&submission, jobs, indices, on_result);
                self.grade_in_shared_process(prepared_jobs, jobs, on_result)
                    .into_iter()
                    .map(|prepared_job| Task::Evaluate(Box::new(prepared_job)))
                    .chain(test_indices.into_iter().map(|index| Task::RunTests(index, Arc::clone(&submission))))
                    .collect()
            }
            Task::RunTests(index, submission) => {
                let job_result =
                    catch_panic(|| self.grade_with_tests(&submission, (index, &jobs[index]), on_slow)).flatten();
                on_result(index, &submission, job_result.unwrap_or_else(|| self.report_internal_error(&jobs[index])));
                Vec::new()
            }
            Task::Evaluate(prepared_job) => {
                let (index, submission) = (prepared_job.job_index, Arc::clone(&prepared_job.submission));
                let job_result = catch_panic(|| self.grade_in_own_process(*prepared_job, &jobs[index], on_slow));
                on_result(index, &submission, job_result.unwrap_or_else(|| self.report_internal_error(&jobs[index])));
                Vec::new()
            }
        });
    }

    fn create_builder<'a>(&'a self, job: &'a Job) -> ResultBuilder<'a> {
        let result = KataResult { file_choice: job.file_choice.clone(), ..KataResult::default() };
        ResultBuilder {
            suite_grader: &self.suite_graders[job.kata_index],
            case_indices: &job.case_indices,
            interner: &self.interner,
            result,
        }
    }

    fn report_internal_error(&self, job: &Job) -> JobResult {
        self.create_builder(job).fail_all_cases(Verdict::Ungraded, INTERNAL_ERROR_MESSAGE)
    }

    fn read_submission(&self, student: &Student) -> Arc<Submission> {
        let submission =
            catch_panic(|| Submission::from_student(student, &self.excluded_paths, &self.context.languages));
        Arc::new(submission.unwrap_or_else(|| Submission::from_read_error(INTERNAL_ERROR_MESSAGE.to_owned())))
    }

    /// Reports the results of the jobs that have no file to run, and returns the other jobs.
    fn select_student_sources<'a>(
        &'a self,
        submission: &Arc<Submission>,
        jobs: &'a [Job],
        indices: Vec<usize>,
        on_result: ResultCallback,
    ) -> Vec<PreparedJob<'a>> {
        let (mut prepared_jobs, mut selector) =
            (Vec::new(), SourceSelector::new(submission, &self.kata_names, self.detail));
        for index in indices {
            match catch_panic(|| selector.select_source(self.create_builder(&jobs[index]))) {
                Some(Ok((selection, builder))) => prepared_jobs.push(PreparedJob {
                    job_index: index,
                    submission: Arc::clone(submission),
                    selection,
                    builder,
                }),
                Some(Err(job_result)) => on_result(index, submission, *job_result),
                None => on_result(index, submission, self.report_internal_error(&jobs[index])),
            }
        }
        prepared_jobs
    }

    /// Grades the candidates that can share a process, and returns the others.
    fn grade_in_shared_process<'a>(
        &self,
        prepared_jobs: Vec<PreparedJob<'a>>,
        jobs: &[Job],
        on_result: ResultCallback,
    ) -> Vec<PreparedJob<'a>> {
        let (mut groups, mut remaining_jobs) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for prepared_job in prepared_jobs {
            let (kata_index, source) = (jobs[prepared_job.job_index].kata_index, &prepared_job.selection.source);
            match get_sharing_key(source, self.suite_graders[kata_index].plan.suite()) {
                Some(key) if self.can_share_by_kata[kata_index] => groups.entry(key).or_default().push(prepared_job),
                _ => remaining_jobs.push(prepared_job),
            }
        }
        for group in groups.into_values() {
            let shared_jobs =
                group.iter().map(|PreparedJob { job_index, selection: Selection { source, .. }, .. }| {
                    let job = &jobs[*job_index];
                    SharedJob {
                        plan: &self.suite_graders[job.kata_index].plan,
                        source,
                        case_indices: &job.case_indices,
                    }
                });
            let evaluate_group =
                || evaluate_in_shared_process(&self.context, &shared_jobs.collect::<Vec<_>>(), self.detail);
            let mut evaluations =
                if group.len() > 1 { catch_panic(evaluate_group) } else { None }.unwrap_or_default().into_iter();
            for prepared_job in group {
                let (index, submission) = (prepared_job.job_index, Arc::clone(&prepared_job.submission));
                match evaluations.next().flatten() {
                    Some(evaluation) => {
                        let job_result = catch_panic(|| self.complete_job(prepared_job, evaluation));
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
        let (plan, mut report) = (&self.suite_graders[job.kata_index].plan, LoadReport::default());
        let solution =
            Solution::from_source(&self.context, &prepared_job.selection.source, plan.suite().limits, on_slow);
        let evaluation_result = solution.and_then(|mut solution| {
            let load_result = solution.load_source(get_first_scenario_files(plan.suite()));
            prepared_job.builder.result.notes.append(&mut solution.load_report.notes);
            load_result
                .inspect_err(|_| report = std::mem::take(&mut solution.load_report))
                .map(|()| evaluate_solution(&self.context, plan, &mut solution, &job.case_indices, self.detail))
        });
        match evaluation_result {
            Ok(evaluation) => self.complete_job(prepared_job, evaluation),
            Err(error) => report_load_error(prepared_job.builder, &prepared_job.selection, error, &report),
        }
    }

    /// `None` if the kata has no test file.
    fn grade_with_tests(
        &self,
        submission: &Arc<Submission>,
        (job_index, job): (usize, &Job),
        on_slow: &dyn Fn(),
    ) -> Option<JobResult> {
        let suite_grader = &self.suite_graders[job.kata_index];
        let grader =
            TestGrader::new(&self.context, &suite_grader.plan.helpers, suite_grader.test_set.as_ref()?, on_slow)
                .with_submission(submission, &self.kata_names, job.file_choice.as_deref());
        let grade_other_cases = |case_indices| {
            let job = Job { case_indices, ..job.clone() };
            match SourceSelector::new(submission, &self.kata_names, self.detail)
                .select_source(self.create_builder(&job))
            {
                Ok((selection, builder)) => self.grade_in_own_process(
                    PreparedJob { job_index, submission: Arc::clone(submission), selection, builder },
                    &job,
                    on_slow,
                ),
                Err(job_result) => *job_result,
            }
        };
        Some(grade_test_job(self.create_builder(job), grader, self.detail, grade_other_cases))
    }

    fn complete_job(&self, prepared_job: PreparedJob, evaluation: SuiteEvaluation) -> JobResult {
        complete_result(prepared_job.builder, &prepared_job.selection, &self.context, evaluation)
    }
}

/// Catches a panic, so that one submission cannot abort the grading of the others.
fn catch_panic<T>(function: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(function)).ok()
}
