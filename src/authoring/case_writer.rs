//! Serializing a suite as the keys of a case file. Only the keys written here are exported to a student kit.

use super::yaml_writer::{Mapping, ValueRole, Yaml, add_expected_value, format_statement, to_serializable};
use crate::languages;
use crate::model::{
    Action, Expectation, ExpectedException, ItemOrder, Limits, PromptPolicy, RuleSet, SourceRule, Step, Target,
    TextMatcher, Type, Value,
};
use crate::suite::Suite;

/// Why a case cannot be written out.
#[derive(Debug, thiserror::Error)]
pub enum CaseExportError {
    #[error("the case uses a `checker`, so it has no single expected value")]
    NeedsChecker,
    #[error("the arguments cannot be serialized to YAML; if they are tuples, sets or fractions, declare `params`")]
    UnserializableArguments,
    #[error("the expected value cannot be serialized to YAML; if it contains sets or fractions, declare `returns`")]
    UnserializableExpectedValue,
    #[error("the reference returns no result for the input")]
    NoExpectedValue,
}

/// The keys of `suite` that affect grading, including the defaults from `course.yaml`.
pub fn serialize_header(suite: &Suite) -> Mapping {
    let header = Mapping::default()
        .with_optional_text("title", suite.title.as_deref())
        .with_optional_text("description", suite.description.as_deref());
    let header = match &suite.target {
        Target::Function(signature) => header.with_text("function", &signature.name),
        Target::Class(name) => header.with_text("class", name),
        Target::Definitions(names) => header.with_optional("defines", serialize_strings(names)),
        Target::Program => header.with_flag("program", true),
    };
    let serialize_param =
        |(name, ty): &(String, Type)| Value::Map(vec![(name.as_str().into(), Value::Str(ty.to_string()))]);
    let languages: Vec<_> = suite
        .languages
        .iter()
        .map(|language| language.get_name())
        .filter(|name| languages::find_by_name(name).is_ok())
        .collect();
    let serialize_flags = |(language, flags): (&&str, &Vec<String>)| {
        ((*language).into(), Value::list(flags.iter().map(|flag| flag[..].into())))
    };
    let flags: Vec<_> = suite.build_settings.compiler_flags.iter().map(serialize_flags).collect();
    let template_arguments: Vec<_> = suite.build_settings.template_arguments.iter().map(Type::to_string).collect();
    let serialize_limit = |get_limit: fn(&Limits) -> f64| {
        Some(get_limit(&suite.limits)).filter(|limit| *limit != get_limit(&Limits::default())).map(serialize_number)
    };
    header
        .with_optional(
            "params",
            suite.params.as_ref().map(|params| Yaml::Value(Value::list(params.iter().map(serialize_param)))),
        )
        .with_optional("returns", (suite.return_type != Type::Any).then(|| Yaml::Text(suite.return_type.to_string())))
        .with_optional(
            "languages",
            serialize_strings(&languages).filter(|_| !languages.iter().copied().eq(languages::list_names())),
        )
        .with_optional_text("file", suite.preferred_file.as_deref())
        .with_optional_text("prompts", (suite.prompts == PromptPolicy::Exact).then_some("exact"))
        .with_optional("time_limit", serialize_limit(|limits| limits.time.as_secs_f64()))
        .with_optional("total_time_limit", serialize_limit(|limits| limits.total_time.as_secs_f64()))
        .with_optional("memory_limit", serialize_limit(|limits| limits.memory_mib as f64))
        .with_optional("compiler_flags", (!flags.is_empty()).then_some(Yaml::Value(Value::Map(flags))))
        .with_flag("implicit_imports", suite.build_settings.has_implicit_imports)
        .with_optional("template_arguments", serialize_strings(&template_arguments))
        .with_list("setup", suite.setup.iter().filter_map(format_code).map(Yaml::Text))
}

pub fn serialize_number(number: f64) -> Yaml {
    Yaml::Value(Value::Float(number).as_integer().map_or(Value::Float(number), Value::from))
}

pub fn serialize_strings(texts: &[impl AsRef<str>]) -> Option<Yaml> {
    (!texts.is_empty()).then(|| Yaml::Value(Value::list(texts.iter().map(|text| text.as_ref().into()))))
}

pub fn serialize_rule(rule: &SourceRule) -> Mapping {
    let serialize_modules = |names: &Vec<String>| serialize_strings(names).unwrap_or(Yaml::Value(Value::list([])));
    let serialize_rule_set = |set: &RuleSet| {
        let constructs: Vec<_> = set.constructs.iter().map(|construct| construct.get_name()).collect();
        Mapping::default()
            .with_optional("calls", serialize_strings(&set.calls))
            .with_optional("imports", serialize_strings(&set.imports))
            .with_optional("constructs", serialize_strings(&constructs))
    };
    Mapping::default()
        .with_mapping("forbid", serialize_rule_set(&rule.forbid))
        .with_mapping(
            "require",
            serialize_rule_set(&rule.require)
                .with_optional("extends", serialize_strings(&rule.required_bases))
                .with_optional("package", rule.required_package.as_deref().map(|name| Yaml::Value(name.into()))),
        )
        .with_mapping(
            "allow",
            Mapping::default().with_optional("imports", rule.allowed_imports.as_ref().map(serialize_modules)),
        )
}

fn format_code(step: &Step) -> Option<String> {
    match &step.action {
        Action::Statement(statement) => Some(format_statement(statement)),
        Action::Native(code) => Some(code.clone()),
        Action::Call(_) | Action::Run(_) => None,
    }
}

/// The keys of a scenario whose `steps` have all their expectations, except for its `files` and `output_files`.
pub fn serialize_steps(suite: &Suite, steps: &[Step]) -> Result<Mapping, CaseExportError> {
    let body = match steps {
        [step @ Step { action: Action::Call(_) | Action::Run(_), .. }] if step.expectations.is_empty() => {
            return Err(CaseExportError::NoExpectedValue);
        }
        [step @ Step { action: Action::Call(arguments), .. }] => serialize_call(suite, step, arguments)?,
        [step @ Step { action: Action::Run(argv), .. }] => {
            add_step_keys(Mapping::default().with_optional("argv", serialize_strings(argv)), suite, step, &Type::Any)?
        }
        _ => {
            let serialize_step = |step: &Step| {
                let code = format_code(step).unwrap_or_default();
                let mapping = add_step_keys(Mapping::default().with_text("run", &code), suite, step, &Type::Any)?;
                Ok(if mapping.count_entries() == 1 && !code.contains('\n') { Yaml::Text(code) } else { mapping.into() })
            };
            let steps = steps.iter().skip(suite.setup.len()).map(serialize_step);
            Mapping::default().with_list("steps", steps.collect::<Result<Vec<_>, _>>()?)
        }
    };
    Ok(body
        .with_flag("ignore_whitespace", steps.iter().any(|step| step.comparison.ignores_whitespace))
        .with_flag("ignore_case", steps.iter().any(|step| step.comparison.ignores_case)))
}

fn serialize_call(suite: &Suite, step: &Step, arguments: &[Value]) -> Result<Mapping, CaseExportError> {
    let serialize_argument = |index: usize, value: &Value, role| {
        let param = suite.params.as_ref().and_then(|params| params.get(index));
        let name = param.map_or_else(|| format!("arg{}", index + 1), |(name, _)| name.clone());
        Some((Value::Str(name), to_serializable(value, param.map_or(&Type::Any, |(_, ty)| ty), role)?))
    };
    let arguments_before =
        arguments.iter().enumerate().map(|(index, value)| serialize_argument(index, value, ValueRole::Input));
    let arguments_before =
        arguments_before.collect::<Option<Vec<_>>>().ok_or(CaseExportError::UnserializableArguments)?;
    let arguments_after = step.expectations.iter().filter_map(|expectation| match expectation {
        Expectation::Argument { index, value } => Some(serialize_argument(*index, value, ValueRole::Expected)),
        _ => None,
    });
    let arguments_after =
        arguments_after.collect::<Option<Vec<_>>>().ok_or(CaseExportError::UnserializableExpectedValue)?;
    let expects_unchanged =
        step.expectations.iter().any(|expectation| matches!(expectation, Expectation::ArgumentsUnchanged));
    // Without `params`, `args_after` takes its names from `args`.
    let arguments_before = if arguments_after.is_empty() {
        Value::list(arguments_before.into_iter().map(|(_, value)| value))
    } else {
        Value::Map(arguments_before)
    };
    Ok(add_step_keys(Mapping::default().with_value("args", arguments_before), suite, step, &suite.return_type)?
        .with_flag("args_unchanged", expects_unchanged && arguments_after.is_empty())
        .with_optional("args_after", (!arguments_after.is_empty()).then_some(Yaml::Value(Value::Map(arguments_after)))))
}

/// The keys that calls, steps and programs share.
fn add_step_keys(mapping: Mapping, suite: &Suite, step: &Step, return_type: &Type) -> Result<Mapping, CaseExportError> {
    let mut mapping = mapping.with_optional_text("stdin", step.stdin.as_deref());
    let mut needs_unordered = step.comparison.order == ItemOrder::Any;
    for expectation in &step.expectations {
        mapping = match expectation {
            Expectation::Checker(_) => return Err(CaseExportError::NeedsChecker),
            Expectation::Return(value) => {
                add_expected_value(mapping, value, return_type, std::mem::take(&mut needs_unordered))
                    .ok_or(CaseExportError::UnserializableExpectedValue)?
            }
            Expectation::Exception(exception) => mapping
                .with_value("raises", serialize_exception_classes(suite, exception))
                .with_optional_text("error_message", exception.message.as_deref()),
            Expectation::Stdout(matcher) => mapping.with_entry("stdout", serialize_matcher(matcher)),
            Expectation::Stderr(matcher) => mapping.with_entry("stderr", serialize_matcher(matcher)),
            Expectation::NonzeroExitCode => mapping.with_text("exit_code", "nonzero"),
            Expectation::ExitCode(0) if step.expectations.len() > 1 => mapping,
            Expectation::ExitCode(code) => mapping.with_value("exit_code", Value::Int((*code).into())),
            Expectation::AwaitsInput => mapping.with_flag("awaits_input", true),
            Expectation::Argument { .. }
            | Expectation::ArgumentsUnchanged
            | Expectation::File { .. }
            | Expectation::FileBytes { .. } => mapping,
        };
    }
    let tolerance = step.comparison.tolerance.map(|tolerance| {
        let parts = [("absolute", tolerance.absolute), ("relative", tolerance.relative)];
        Yaml::Value(Value::Map(parts.map(|(key, distance)| (key.into(), Value::Float(distance))).into()))
    });
    let deep_order = (step.comparison.order == ItemOrder::AnyAtEveryLevel).then_some("deep");
    Ok(mapping
        .with_flag("unordered", needs_unordered)
        .with_optional_text("unordered", deep_order)
        .with_optional("tolerance", tolerance))
}

fn serialize_exception_classes(suite: &Suite, exception: &ExpectedException) -> Value {
    let is_used_by_all_languages =
        |class| suite.languages.iter().all(|language| exception.classes.get(language.get_name()) == Some(class));
    match exception.classes.values().next() {
        None => Value::Bool(true),
        Some(class) if is_used_by_all_languages(class) => class.as_str().into(),
        Some(_) => Value::Map(
            exception.classes.iter().map(|(language, class)| ((*language).into(), class.as_str().into())).collect(),
        ),
    }
}

pub fn serialize_matcher(matcher: &TextMatcher) -> Yaml {
    // A reference's other alternative is the same output with its prompts, which are ignored by default.
    let equals = matcher.equals.first().map(String::as_str);
    let conditions = Mapping::default()
        .with_optional("contains", serialize_strings(&matcher.contains))
        .with_optional("excludes", serialize_strings(&matcher.excludes))
        .with_optional_text("matches", matcher.matches.as_ref().map(regex::Regex::as_str))
        .with_flag("ignore_case", matcher.ignores_case);
    match equals {
        Some(text) if conditions.count_entries() == 0 => Yaml::Text(text.to_owned()),
        _ => conditions.with_optional_text("equals", equals).into(),
    }
}
