//! Grading a whole class into one record.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use super::grader::{Grader, Job};
use super::kata_info::describe_katas;
use super::manual::{add_manual_cases, validate_manual_scores};
use super::options::{Options, ShardSpec};
use super::update::{UpdateFilter, list_missing_students};
use crate::course::Policy;
use crate::error::{Error, Result};
use crate::results::{FORMAT_VERSION, Partial, Results, Shard, StudentResult};
use crate::submissions::{Class, Student};
use crate::suite::{self, Suite};
use crate::text::suggest_name;

/// Every case's verdict. The totals are not computed until `policy` is applied.
pub struct GradedClass {
    pub results: Results,
    pub policy: Policy,
    /// How many pairs of student and kata were graded, and not taken from previous results.
    pub graded_count: usize,
}

/// With `previous_results` results, grades only what they lack or what changed, and `options` names what to regrade regardless.
/// `on_progress` receives the number of jobs each time that one is done.
pub fn grade_class(
    options: &Options,
    mut previous_results: Option<Results>,
    on_progress: &(dyn Fn(usize) + Sync),
) -> Result<GradedClass> {
    let mut course = options.open_course()?;
    let mut options = options.clone();
    if options.cases.is_file()
        && previous_results.as_ref().is_some_and(|previous_results| !previous_results.katas.is_empty())
    {
        // A single case file selects the kata to regrade; the report's other katas are in the same directory.
        let selected_katas: Vec<_> = course.list_case_files()?.into_keys().collect();
        if previous_results
            .iter()
            .flat_map(|previous_results| &previous_results.katas)
            .any(|kata| !selected_katas.contains(&kata.name))
        {
            options.katas = selected_katas;
            options.cases = std::path::Path::new(".").join(options.cases.with_file_name(""));
            course.cases_path.clone_from(&options.cases);
        }
    }
    let options = &options;
    let files = course.list_case_files()?;
    let kata_names: Vec<_> = files.keys().cloned().collect();
    let previous_students = previous_results
        .as_mut()
        .map(|previous_results| std::mem::take(&mut previous_results.students))
        .unwrap_or_default();
    let known_ids = previous_students.iter().map(|student| student.id.clone()).collect();
    let submitters = previous_students.into_iter().filter(|student| student.submitted_by.is_none());
    let mut previous_students: BTreeMap<_, _> = submitters.map(|student| (student.id.clone(), student)).collect();

    let mut scope = get_scope(options, previous_results.as_ref());
    // A kata whose case file was deleted is removed from the report.
    scope.katas.retain(|name| kata_names.contains(name) || options.katas.contains(name));
    suite::select_case_files(files.clone(), &options.katas)?;
    let suites = suite::load_suites(&suite::select_case_files(files, &scope.katas)?)?;
    let Class { mut students, attention, platform } = options.reopen_class(&known_ids)?;
    students.extend(list_missing_students(&previous_students, &students));
    students.sort_by(|a, b| a.id.cmp(&b.id));
    let policy = options.resolve_policy(&course, &students, &kata_names)?;
    validate_manual_scores(&policy, &suites)?;
    select_students(&mut students, options, &mut scope)?;
    let grader = Grader::new(suites, options.to_grader_config(&course, kata_names))?;
    let suites: Vec<_> = grader.list_suites().collect();
    let katas = describe_katas(&suites)?;
    let get_version = |language: &str| {
        let language = grader.context.languages.iter().find(|known_language| known_language.get_name() == language)?;
        Some(grader.context.get_tools(*language).ok()?.get_toolchain().version.clone())
    };

    let update_filter = previous_results.as_ref().map(|previous_results| {
        UpdateFilter::new(previous_results, options, &policy, &grader.excluded_paths, (&suites, &katas), get_version)
    });
    let create_record = |student: &Student| match update_filter.as_ref().zip(previous_students.remove(&student.id)) {
        Some((update_filter, previous_results)) => update_filter.reuse_results(student, previous_results),
        None => student.create_result(),
    };
    let records: Vec<_> = students.iter().map(create_record).collect();
    let jobs = list_jobs(&records, &suites, &policy);
    let records: Vec<_> = records.into_iter().map(Mutex::new).collect();
    grader.run_jobs(&students, &jobs, options.jobs, &|job_index, submission, job_result| {
        let mut record = records[jobs[job_index].student_index].lock().unwrap();
        // A reused record has both already.
        if record.sha256.is_empty() {
            record.sha256.clone_from(&submission.sha256);
            record.attention.clone_from(&submission.review_notes);
        }
        record.katas.push(add_manual_cases(job_result.result, suites[jobs[job_index].kata_index]));
        on_progress(jobs.len());
    });

    let mut students: Vec<_> = records.into_iter().map(|record| record.into_inner().unwrap()).collect();
    for student in &mut students {
        student.katas.sort_by(|a, b| a.kata.cmp(&b.kata));
        student.katas.shrink_to_fit();
    }
    let languages: BTreeSet<_> =
        students.iter().flat_map(|student| &student.katas).filter_map(|kata| kata.language.as_ref()).collect();
    let results = Results {
        version: FORMAT_VERSION,
        platform: platform.or(previous_results.and_then(|previous_results| previous_results.platform)),
        settings_sha256: options.hash_settings(),
        partial: Some(scope).filter(|scope| *scope != Partial::default()),
        katas,
        toolchains: languages
            .into_iter()
            .filter_map(|language| Some((language.clone(), get_version(language)?)))
            .collect(),
        attention,
        course_attention: Vec::new(),
        students,
    };
    Ok(GradedClass { results, policy, graded_count: jobs.len() })
}

/// The students and katas that the report covers, where empty means all. An update can widen the scope, never narrow it.
fn get_scope(options: &Options, previous_results: Option<&Results>) -> Partial {
    let previous_scope = previous_results.map(|previous_results| previous_results.partial.clone().unwrap_or_default());
    let merge_names = |selected_names: &[String], previous_names: Option<&Vec<String>>| match previous_names {
        Some(names) if names.is_empty() => Vec::new(),
        names => selected_names
            .iter()
            .chain(names.into_iter().flatten())
            .cloned()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect(),
    };
    Partial {
        students: merge_names(&options.students, previous_scope.as_ref().map(|scope| &scope.students)),
        katas: merge_names(&options.katas, previous_scope.as_ref().map(|scope| &scope.katas)),
        shard: None,
    }
}

/// Keeps the students in `scope` and in the shard, and records the shard in `scope`.
fn select_students(students: &mut Vec<Student>, options: &Options, scope: &mut Partial) -> Result<()> {
    if let Some(id) = options.students.iter().find(|id| students.iter().all(|student| student.id != **id)) {
        let suggestion = suggest_name(id, students.iter().map(|student| student.id.as_str()));
        return Err(Error::UnknownStudent { id: id.clone(), suggestion });
    }
    students.retain(|student| scope.students.is_empty() || scope.students.contains(&student.id));
    if options.is_one_submission {
        scope.students = vec![students[0].id.clone()];
    }
    scope.shard = options.shard.map(|ShardSpec { index, count }| {
        let hash =
            students.iter().fold(Sha256::new(), |hash, student| hash.chain_update(&student.id).chain_update([0]));
        *students = students.drain(..).skip(index - 1).step_by(count).collect();
        Shard { index, count, class_sha256: hex::encode(hash.finalize()) }
    });
    Ok(())
}

/// A job for each kata that a record lacks.
fn list_jobs(records: &[StudentResult], suites: &[&Suite], policy: &Policy) -> Vec<Job> {
    let case_indices_by_kata: Vec<Arc<[usize]>> = suites.iter().map(|suite| (0..suite.cases.len()).collect()).collect();
    let mut jobs = Vec::new();
    for (student_index, record) in records.iter().enumerate() {
        for (kata, suite) in
            suites.iter().enumerate().filter(|(_, suite)| record.katas.iter().all(|kata| kata.kata != suite.name))
        {
            let file_choice = policy.get_file_choice(&record.id, &suite.name).map(str::to_owned);
            jobs.push(Job {
                student_index,
                kata_index: kata,
                case_indices: Arc::clone(&case_indices_by_kata[kata]),
                file_choice,
            });
        }
    }
    jobs
}
