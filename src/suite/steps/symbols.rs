//! The definitions that a suite's steps use, with types inferred from their literals and expected values.

use std::collections::HashMap;

use crate::model::{Action, Expectation, Expression, Scenario, Step, Symbol, SymbolKind, SymbolType, Type, Value};

/// The type information from one use of a parameter or a result.
#[derive(Debug, Clone, Copy)]
enum TypeSample<'a> {
    Value(&'a Value),
    Object(&'a str),
    Unknown,
}

struct Usage<'a> {
    key: (SymbolKind, Option<&'a str>, &'a str),
    parameters: Vec<Vec<TypeSample<'a>>>,
    results: Vec<TypeSample<'a>>,
}

#[derive(Default)]
struct SymbolCollector<'a> {
    usages: Vec<Usage<'a>>,
    variables: HashMap<&'a str, TypeSample<'a>>,
}

/// In order of first use. A name that is called with different numbers of arguments is one symbol for each.
pub fn collect_symbols<'a>(scenarios: impl Iterator<Item = &'a Scenario>) -> Vec<Symbol> {
    let mut collector = SymbolCollector::default();
    scenarios.flat_map(|scenario| &scenario.steps).for_each(|step| collector.visit_step(step));
    let to_symbol = |Usage { key: (kind, owner, name), parameters, results }: Usage| Symbol {
        kind,
        owner: owner.map(str::to_owned),
        name: name.to_owned(),
        parameters: parameters.iter().map(|samples| infer_type(samples)).collect(),
        return_type: infer_type(&results),
    };
    collector.usages.into_iter().map(to_symbol).collect()
}

fn infer_type(samples: &[TypeSample]) -> SymbolType {
    let values: Vec<_> = samples
        .iter()
        .filter_map(|sample| if let TypeSample::Value(value) = sample { Some(*value) } else { None })
        .collect();
    match samples.iter().find(|sample| matches!(sample, TypeSample::Object(_))) {
        Some(TypeSample::Object(class)) => SymbolType::Object((*class).to_owned()),
        _ if samples.is_empty() => SymbolType::Void,
        _ => SymbolType::Value(Type::infer_from_values(&values)),
    }
}

impl<'a> SymbolCollector<'a> {
    fn visit_step(&mut self, step: &'a Step) {
        let Action::Statement(statement) = &step.action else { return };
        let expected = step.expectations.iter().find_map(|expectation| match expectation {
            Expectation::Return(value) => Some(TypeSample::Value(value)),
            _ => None,
        });
        let is_result_used = statement.assignee.is_some() || !step.reference_channels.is_empty();
        let value = self.visit_expression(&statement.value, expected.or(is_result_used.then_some(TypeSample::Unknown)));
        match &statement.assignee {
            Some(Expression::Variable(name)) => _ = self.variables.insert(name, value),
            Some(assignee) => _ = self.visit_expression(assignee, Some(value)),
            None => {}
        }
    }

    /// Records the symbols in `expression`, whose result is `result` unless it is discarded, and returns its type.
    fn visit_expression(&mut self, expression: &'a Expression, result: Option<TypeSample<'a>>) -> TypeSample<'a> {
        let (kind, receiver, name, arguments): (_, Option<&Expression>, &str, &[Expression]) = match expression {
            Expression::Literal(value) => return TypeSample::Value(value),
            Expression::Variable(name) => return self.variables.get(&name[..]).copied().unwrap_or(TypeSample::Unknown),
            Expression::Sequence(_, items) | Expression::Map(items) => {
                items.iter().for_each(|item| _ = self.visit_expression(item, Some(TypeSample::Unknown)));
                return TypeSample::Unknown;
            }
            Expression::Global(name) => (SymbolKind::Variable, None, name, &[]),
            Expression::Call { callee, arguments } => match &**callee {
                Expression::Global(name) if callee.as_class_name().is_some() => {
                    (SymbolKind::Constructor, None, name, arguments)
                }
                Expression::Global(name) => (SymbolKind::Function, None, name, arguments),
                callee => (SymbolKind::Method, Some(callee), "", arguments),
            },
            Expression::MethodCall { receiver, name, arguments } => {
                (SymbolKind::Method, Some(receiver), name, arguments)
            }
            Expression::Attribute { receiver, name } => (SymbolKind::Attribute, Some(receiver), name, &[]),
            Expression::Index { receiver, index } => {
                (SymbolKind::Index, Some(receiver), "", std::slice::from_ref(index))
            }
            Expression::Length(operand) => (SymbolKind::Length, Some(operand), "", &[]),
            Expression::ToString(operand) => (SymbolKind::ToString, Some(operand), "", &[]),
            Expression::Equals(operands) => (SymbolKind::Equality, Some(&operands[0]), "", &operands[1..]),
        };
        let (kind, owner) = match receiver.map(|receiver| (receiver, receiver.as_class_name())) {
            Some((_, Some(class))) if kind == SymbolKind::Method => (SymbolKind::StaticMethod, Some(class)),
            Some((_, Some(class))) => (SymbolKind::StaticAttribute, Some(class)),
            Some((receiver, None)) => match self.visit_expression(receiver, Some(TypeSample::Unknown)) {
                TypeSample::Object(class) => (kind, Some(class)),
                TypeSample::Value(_) => return TypeSample::Unknown,
                TypeSample::Unknown => (kind, None),
            },
            None => (kind, expression.get_constructed_class()),
        };
        let arguments: Vec<_> =
            arguments.iter().map(|argument| self.visit_expression(argument, Some(TypeSample::Unknown))).collect();
        let instance_sample = expression.get_constructed_class().map(TypeSample::Object);
        self.record_usage((kind, owner, name), &arguments, instance_sample.or(result));
        instance_sample.unwrap_or(TypeSample::Unknown)
    }

    fn record_usage(
        &mut self,
        key: (SymbolKind, Option<&'a str>, &'a str),
        arguments: &[TypeSample<'a>],
        result: Option<TypeSample<'a>>,
    ) {
        let existing_index =
            self.usages.iter().position(|usage| usage.key == key && usage.parameters.len() == arguments.len());
        let index = existing_index.unwrap_or_else(|| {
            self.usages.push(Usage { key, parameters: vec![Vec::new(); arguments.len()], results: Vec::new() });
            self.usages.len() - 1
        });
        let usage = &mut self.usages[index];
        usage.parameters.iter_mut().zip(arguments).for_each(|(samples, argument)| samples.push(*argument));
        usage.results.extend(result);
    }
}
