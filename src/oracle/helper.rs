//! Running the teacher's files: references, generators, checkers and known mistakes. They use the students' workers.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::data::DataFiles;
use super::effects::ReferenceEffects;
use super::error::{CallError, HelperError};
use crate::discovery::{
    Request, SearchOutcome, SourceChoice, Submission, SymbolKind, find_solution, read_teacher_file,
};
use crate::execute::{ExecutionContext, Solution, Source};
use crate::languages::LoadError;
use crate::model::{CallResult, Container, Limits, Observation, Signature, Target, Type, Value};
use crate::protocol::{self, SegmentPool};
use crate::suite::{HelperFile, Suite};

/// A suite, and the teacher's files that it names.
pub struct Helpers {
    pub suite: Suite,
    pub data: DataFiles,
    pub segment_pool: SegmentPool,
    /// For references, generators and checkers.
    pub limits: Limits,
    reference: OnceLock<Result<Source, HelperError>>,
    pub(super) reference_effects: OnceLock<ReferenceEffects>,
    checkers: Vec<OnceLock<Result<Source, HelperError>>>,
}

impl Helpers {
    pub fn new(suite: Suite, data: DataFiles) -> Self {
        let time = suite.cases.iter().filter_map(|case| case.time_limit).fold(suite.limits.time, Duration::max);
        let checkers = suite.checkers.iter().map(|_| OnceLock::new()).collect();
        Self {
            limits: scale_limits(Limits { time, ..suite.limits }),
            suite,
            data,
            segment_pool: SegmentPool::default(),
            reference: OnceLock::new(),
            reference_effects: OnceLock::new(),
            checkers,
        }
    }

    /// `kata_names` are all of the course's, and `chosen_file` is the teacher's choice for this student.
    pub fn find_solution(
        &self,
        submission: &Submission,
        kata_names: &[String],
        chosen_file: Option<&str>,
    ) -> SearchOutcome {
        let symbols = self.suite.target.list_names();
        find_solution(
            submission,
            &Request { chosen_file, ..self.suite.build_request(&symbols, kata_names, &self.data.supplied_files) },
        )
    }

    pub fn get_reference(&self) -> Result<&Source, HelperError> {
        let read_reference = || {
            self.read_source(self.suite.reference.as_ref().ok_or(HelperError::NoReference)?, self.suite.target.clone())
        };
        self.reference.get_or_init(read_reference).as_ref().map_err(Clone::clone)
    }

    /// See [`ReferenceEffects::has_effect_beside_result`]. False until a case has been planned.
    pub fn has_effect_beside_result(&self) -> bool {
        self.reference_effects.get().is_some_and(ReferenceEffects::has_effect_beside_result)
    }

    pub fn get_checker(&self, index: usize) -> Result<&Source, HelperError> {
        let (argument_types, result_type) = match self.suite.target.as_function() {
            Some(function) => {
                (function.parameters.iter().map(|(_, ty)| ty.clone()).collect(), function.return_type.clone())
            }
            None => (vec![Type::Str, Type::Sequence(Container::List, Box::new(Type::Str))], Type::Str),
        };
        let parameters = vec![("args".to_owned(), Type::Tuple(argument_types)), ("result".to_owned(), result_type)];
        let target = Target::Function(Signature {
            name: "check".to_owned(),
            parameters,
            required_parameter_count: 2,
            return_type: Type::Any,
        });
        self.checkers[index]
            .get_or_init(|| self.read_source(&self.suite.checkers[index], target))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Reads `file` with its sibling files and the suite's `data_files`.
    pub fn read_source(&self, file: &HelperFile, target: Target) -> Result<Source, HelperError> {
        let (symbols, supplied_files) = (target.list_names(), &self.data.supplied_files);
        let request = self.suite.build_request(&symbols, &[], supplied_files);
        let request = Request {
            symbol_kind: SymbolKind::from_target(&target),
            languages: &self.suite.course_languages,
            ..request
        };
        Ok(self.build_source(read_teacher_file(&file.path, &request).map_err(Arc::new)?, &target))
    }

    /// A source of the teacher's, which has every data file.
    pub fn build_source(&self, mut choice: SourceChoice, target: &Target) -> Source {
        choice.add_data_files(&self.data.list_all_files());
        let symbols = if *target == self.suite.target { Arc::clone(&self.suite.symbols) } else { Arc::default() };
        Source::new(&choice, target, symbols).with_settings(&self.suite.build_settings)
    }
}

/// Scales the limits for helpers: `time` by 5 (at least 10 s), `total_time` by 10 (at least 600 s), memory to 2 GiB or
/// more.
fn scale_limits(Limits { time, total_time, memory_mib }: Limits) -> Limits {
    Limits {
        time: (5 * time).max(Duration::from_secs(10)),
        total_time: (10 * total_time).max(Duration::from_secs(600)),
        memory_mib: memory_mib.max(2048),
    }
}

pub fn load_helper<'a>(
    context: &'a ExecutionContext,
    source: &'a Source,
    limits: Limits,
) -> Result<Solution<'a>, HelperError> {
    let get_path = || source.main.path.clone();
    let convert_error = |error, notes: &[String]| match error {
        LoadError::Compile(message) => HelperError::Compile { file: get_path(), message },
        LoadError::SymbolNotFound(_) => HelperError::SymbolNotFound {
            file: get_path(),
            name: source.target.list_names().join("`, `"),
            notes: notes.to_vec(),
        },
        LoadError::PackageNotFound(name) => HelperError::EnvironmentFault {
            file: get_path(),
            message: format!("the package `{name}` is not installed"),
        },
        LoadError::ToolchainNotFound(message) | LoadError::Internal(message) => {
            HelperError::EnvironmentFault { file: get_path(), message }
        }
    };
    let mut solution =
        Solution::from_source(context, source, limits, &|| {}).map_err(|error| convert_error(error, &[]))?;
    solution.load_source(&[]).map_err(|error| convert_error(error, &solution.load_report.notes))?;
    match &solution.load_report.first_skipped_statement {
        Some(note) => Err(HelperError::PartiallyLoaded { file: get_path(), note: note.clone() }),
        None => Ok(solution),
    }
}

/// Fails unless the step returned, or the program exited without an uncaught error.
pub fn check_completion(source: &Source, observation: &Observation) -> Result<(), CallError> {
    Err(match &observation.result {
        CallResult::Returned(_) | CallResult::Exited { exception: None, .. } => return Ok(()),
        _ if let Some(environment_fault) = &observation.environment_fault => {
            CallError::EnvironmentFault((**environment_fault).clone())
        }
        CallResult::Raised(exception) | CallResult::Exited { exception: Some(exception), .. } => {
            let location = exception.stack_frames.first().map(|frame| source.quote_line(&frame.path, frame.line));
            CallError::Raised { description: exception.to_string(), location }
        }
        CallResult::AwaitingInput => CallError::AwaitingInput,
        CallResult::SignatureMismatch(reason) => CallError::SignatureMismatch(reason.clone()),
        CallResult::MemberNotFound(member) => CallError::MemberNotFound(member.name.clone()),
        CallResult::Terminated(reason) => CallError::Terminated(reason.clone()),
    })
}

pub fn get_returned_value(source: &Source, observation: &Observation) -> Result<Value, CallError> {
    check_completion(source, observation)?;
    if let CallResult::Returned(bytes) = &observation.result { Ok(protocol::decode(bytes)?) } else { Ok(Value::Null) }
}
