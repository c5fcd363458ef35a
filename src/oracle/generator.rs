//! The scenarios of a generated case.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use super::error::{CallError, OracleError};
use super::helper::{Helpers, get_returned_value, load_helper};
use crate::execute::{Batch, ExecutionContext};
use crate::generate::generate_arguments;
use crate::model::{Action, Channel, Container, Scenario, Signature, Step, Target, Type, Value};
use crate::protocol::SegmentPool;
use crate::suite::{GeneratedCase, Generator, HelperFile, StepScope, Suite};

/// Passes the scenarios with these indices to `on_scenario`, one at a time, so that they are never all in memory.
pub fn generate_scenarios(
    context: &ExecutionContext,
    helpers: &Helpers,
    case: &GeneratedCase,
    indices: Range<usize>,
    on_scenario: &mut dyn FnMut(Scenario),
) -> Result<(), OracleError> {
    match &case.generator {
        Generator::File(file) => run_generator(context, helpers, case, file, indices, on_scenario),
        Generator::Constraints(parameters) => {
            let calls = generate_arguments(parameters, case.seed, indices);
            calls.for_each(|arguments| on_scenario(build_call_scenario(case, arguments)));
            Ok(())
        }
    }
}

pub fn build_call_scenario(case: &GeneratedCase, arguments: Vec<Value>) -> Scenario {
    build_scenario(case, Action::Call(arguments), None)
}

fn build_scenario(case: &GeneratedCase, action: Action, stdin: Option<String>) -> Scenario {
    let (expectations, reference_channels) = (case.expectations.clone(), case.reference_channels.clone());
    Scenario {
        files: case.files.clone(),
        steps: vec![Step { action, stdin, expectations, reference_channels, comparison: case.comparison }],
    }
}

fn run_generator(
    context: &ExecutionContext,
    helpers: &Helpers,
    case: &GeneratedCase,
    file: &HelperFile,
    indices: Range<usize>,
    on_scenario: &mut dyn FnMut(Scenario),
) -> Result<(), OracleError> {
    let signature = Signature {
        name: "generate".to_owned(),
        parameters: vec![("seed".to_owned(), Type::Int)],
        required_parameter_count: 1,
        return_type: Type::Any,
    };
    let mut source = helpers.read_source(file, Target::Function(signature))?;
    // Calls that all start from one random state could all generate one scenario.
    source.seeds_each_case = false;
    let mut generator = load_helper(context, &source, helpers.limits)?;
    let mut seeds = indices.map(|index| case.seed + index as i64);
    let calls: Vec<_> =
        seeds.clone().map(|seed| Scenario::from_step(Step::new(Action::Call(vec![Value::Int(seed)])))).collect();
    let mut outcome = Ok(());
    let _ = Batch::split_scenarios(&calls, &SegmentPool::default()).iter().try_for_each(|batch| {
        generator.run_batch(batch, 0..batch.count_scenarios(), |_, _, observation| {
            let seed = seeds.next().unwrap_or_default();
            let scenario =
                get_returned_value(&source, &observation).and_then(|value| convert_output(&helpers.suite, case, value));
            outcome = scenario.map(&mut *on_scenario).map_err(|error| OracleError::Generator {
                file: file.declared_path.clone(),
                seed,
                error,
            });
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    });
    outcome
}

/// From what a generator returned to a scenario.
fn convert_output(suite: &Suite, case: &GeneratedCase, output: Value) -> Result<Scenario, CallError> {
    let output = if let Value::Record(record) = &output { record.to_tuple_or_map() } else { output };
    let has_steps_parameter = suite.params.iter().flatten().any(|(name, _)| name == "steps");
    match (&suite.target, output) {
        (Target::Program, output) => {
            let parameters = [
                ("stdin".to_owned(), Type::Str),
                ("argv".to_owned(), Type::Sequence(Container::List, Box::new(Type::Str))),
            ];
            let output = match output {
                text @ Value::Str(_) => Value::list([text]),
                Value::Map(mut entries) if entries.iter().all(|(key, _)| key.as_str() != Some("stdin")) => {
                    entries.push(("stdin".into(), "".into()));
                    Value::Map(entries)
                }
                other_value => other_value,
            };
            let values = convert_arguments(output, Some(&parameters))?;
            let argv = values.get(1).and_then(Value::as_items).unwrap_or_default().iter().filter_map(Value::as_str);
            let stdin = values.first().and_then(Value::as_str).map(|text| text.replace("\r\n", "\n"));
            Ok(build_scenario(case, Action::Run(argv.map(str::to_owned).collect()), stdin))
        }
        (_, Value::Map(entries))
            if matches!(&entries[..], [(key, _)] if key.as_str() == Some("steps")) && !has_steps_parameter =>
        {
            convert_steps(suite, case, &entries[0].1)
        }
        (Target::Function(_), output) => {
            Ok(build_call_scenario(case, convert_arguments(output, suite.params.as_deref())?))
        }
        (Target::Class(_) | Target::Definitions(_), output) => convert_steps(suite, case, &output),
    }
}

fn convert_arguments(output: Value, parameters: Option<&[(String, Type)]>) -> Result<Vec<Value>, CallError> {
    let values = match (output, parameters) {
        (Value::Seq(_, values), _) => values,
        (Value::Map(mut entries), Some(parameters)) => {
            let take_value = |(name, _): &(String, Type)| {
                Some(entries.swap_remove(entries.iter().position(|(key, _)| key.as_str() == Some(name))?).1)
            };
            let values = parameters.iter().map_while(take_value).collect();
            if let Some((key, _)) = entries.first() {
                let key_text =
                    key.as_str().map_or_else(|| format!("({})", key.describe_kind()), |name| format!("`{name}`"));
                return Err(CallError::UnknownParameter(key_text));
            }
            values
        }
        (other_value, _) => return Err(CallError::InvalidGeneratorOutput(other_value.describe_kind())),
    };
    if let Some(parameters) = parameters.filter(|parameters| parameters.len() < values.len()) {
        return Err(CallError::TooManyArguments { argument_count: values.len(), parameter_count: parameters.len() });
    }
    let get_type = |index: usize| parameters.map_or(&Type::Any, |parameters| &parameters[index].1);
    values.into_iter().enumerate().map(|(index, value)| Ok(get_type(index).coerce_value(value)?)).collect()
}

fn convert_steps(suite: &Suite, case: &GeneratedCase, output: &Value) -> Result<Scenario, CallError> {
    let step_sources = output.as_items().ok_or(CallError::InvalidGeneratorOutput(output.describe_kind()))?;
    if step_sources.is_empty() || suite.setup.len() + step_sources.len() > Scenario::MAX_STEPS {
        return Err(CallError::InvalidStepCount(step_sources.len()));
    }
    let (mut scope, mut steps) = (StepScope::new(suite), suite.setup.clone());
    for code in step_sources {
        let code = code.as_str().ok_or(CallError::InvalidGeneratorOutput(code.describe_kind()))?;
        let action = scope
            .parse_action(code)
            .map_err(|error| CallError::InvalidStep { code: code.to_owned(), error: Arc::new(error) })?;
        let is_assignment = matches!(&action, Action::Statement(statement) if statement.assignee.is_some());
        let reference_channels = if is_assignment { Vec::new() } else { vec![Channel::Return] };
        steps.push(Step { reference_channels, comparison: case.comparison, ..Step::new(action) });
    }
    Ok(Scenario { files: case.files.clone(), steps })
}
