//! What a step is judged on when the case file leaves that to the reference: whatever the reference returns, prints,
//! changes or writes.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::model::{Action, Channel, Expression, Scenario, Statement, Step, Type, Value};
use crate::suite::Suite;

/// By the name of the function or method, which is empty for a plain call and the code for a native step.
#[derive(Debug, Default)]
pub struct ReferenceEffects(pub HashMap<String, CalleeEffects>);

#[derive(Debug, Default)]
pub struct CalleeEffects {
    pub returns_value: bool,
    pub channels: Vec<Channel>,
}

impl ReferenceEffects {
    /// Whether a function or method has an effect besides its result, which a teacher may not mean to require.
    pub fn has_effect_beside_result(&self) -> bool {
        self.0.values().any(|effects| effects.returns_value && !effects.channels.is_empty())
    }

    /// `scenario` with the reference's effects among the channels of each step that is left to the reference.
    pub fn apply<'s>(&self, suite: &Suite, scenario: &'s Scenario) -> Cow<'s, Scenario> {
        let find_effects = |step: &Step| self.0.get(get_callee(step)?).filter(|_| is_left_to_reference(step));
        let is_affected = |step: &Step| {
            find_effects(step)
                .is_some_and(|effects| !effects.channels.is_empty() || step.reference_channels != [Channel::Return])
        };
        if !scenario.steps.iter().any(is_affected) {
            return Cow::Borrowed(scenario);
        }
        let mut steps = Vec::new();
        for (step_index, step) in scenario.steps.iter().enumerate() {
            let Some(effects) = find_effects(step) else {
                steps.push(step.clone());
                continue;
            };
            let is_call = matches!(step.action, Action::Call(_));
            let mut channels = step.reference_channels.clone();
            if effects.channels.is_empty() {
                channels.push(Channel::Return);
            } else if !effects.returns_value && (!is_call || suite.return_type == Type::Any) {
                channels.retain(|channel| *channel != Channel::Return);
            }
            let effect_channels =
                effects.channels.iter().filter(|channel| is_call || !matches!(channel, Channel::Argument(_)));
            let mut reference_channels = Vec::new();
            for channel in channels.iter().chain(effect_channels) {
                reference_channels.extend((!reference_channels.contains(channel)).then(|| channel.clone()));
            }
            steps.push(Step { reference_channels, ..step.clone() });
            // A statement's changed argument is a variable, which a further step reads.
            let variables = list_literal_variables(scenario, step_index).into_iter();
            let changed_variables =
                variables.filter(|(index, _)| effects.channels.contains(&Channel::Argument(*index)));
            steps.extend(changed_variables.map(|(_, name)| build_variable_step(name, step)));
        }
        Cow::Owned(Scenario { steps, ..scenario.clone() })
    }
}

pub fn get_callee(step: &Step) -> Option<&str> {
    match &step.action {
        Action::Call(_) => Some(""),
        Action::Statement(statement) => statement.value.get_member_name(),
        Action::Native(code) => Some(code),
        Action::Run(_) => None,
    }
}

/// False also for a step that names the files that the reference supplies.
pub fn is_left_to_reference(step: &Step) -> bool {
    !step.reference_channels.is_empty()
        && step.reference_channels.iter().all(|channel| channel.get_file_path().is_none())
}

/// The arguments of a statement that are variables with plain data, each with its index. An object's fields are its own affair.
pub fn list_literal_variables(scenario: &Scenario, step_index: usize) -> Vec<(usize, &str)> {
    let get_statement = |index: usize| match &scenario.steps[index].action {
        Action::Statement(statement) => Some(&**statement),
        _ => None,
    };
    let Some(Expression::Call { arguments, .. } | Expression::MethodCall { arguments, .. }) =
        get_statement(step_index).map(|statement| &statement.value)
    else {
        return Vec::new();
    };
    let holds_collection = |variable: &Expression| {
        let mut statements = (0..step_index).rev().filter_map(get_statement);
        let assignment = statements.find(|statement| statement.assignee.as_ref() == Some(variable));
        assignment
            .is_some_and(|statement| matches!(statement.value, Expression::Literal(Value::Seq(..) | Value::Map(_))))
    };
    let variables = arguments.iter().enumerate().filter_map(|(index, argument)| match argument {
        Expression::Variable(name) if holds_collection(argument) => Some((index, name.as_str())),
        _ => None,
    });
    variables.collect()
}

pub fn build_variable_step(name: &str, step: &Step) -> Step {
    let statement = Statement { assignee: None, value: Expression::Variable(name.to_owned()) };
    Step {
        reference_channels: vec![Channel::Return],
        comparison: step.comparison,
        ..Step::new(Action::Statement(Box::new(statement)))
    }
}
