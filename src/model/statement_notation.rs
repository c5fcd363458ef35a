//! Formatting a portable step in a language's own syntax.

use super::notation::Notation;
use super::statement::{Expression, Statement};
use super::value::Container;

/// Gives a step's name as the solution spells it.
pub type NameResolver<'a> = &'a dyn Fn(&str) -> String;

impl Notation {
    /// `is_declared` says whether an assigned variable already exists.
    pub fn format_statement(&self, statement: &Statement, is_declared: bool, resolve_name: NameResolver) -> String {
        let value = self.format_expression(&statement.value, resolve_name);
        match &statement.assignee {
            Some(Expression::Variable(name)) if !is_declared => {
                format!("{}{name} = {value}", self.steps.declaration_prefix)
            }
            Some(assignee) => format!("{} = {value}", self.format_expression(assignee, resolve_name)),
            None => value,
        }
    }

    fn format_expression(&self, expression: &Expression, resolve_name: NameResolver) -> String {
        let format_child = |expression: &Expression| self.format_expression(expression, resolve_name);
        let format_items = |items: &[Expression]| items.iter().map(format_child).collect::<Vec<_>>().join(", ");
        let format_operand = |operand: &Expression| match operand {
            Expression::Equals(_) => format!("({})", format_child(operand)),
            Expression::Literal(number) if number.as_float().is_some() => format!("({})", format_child(operand)),
            _ => format_child(operand),
        };
        let format_member = |receiver: &Expression, name: &str| {
            let separator = if receiver.as_class_name().is_some() { self.steps.static_separator } else { "." };
            format!("{}{separator}{}", format_operand(receiver), resolve_name(name))
        };
        let wrap_in_brackets =
            |(open_bracket, close_bracket): (&str, &str), text: String| format!("{open_bracket}{text}{close_bracket}");
        match expression {
            Expression::Literal(value) => self.format_value(value),
            Expression::Variable(name) => name.clone(),
            Expression::Global(name) => resolve_name(name),
            Expression::Sequence(Container::Set, items) => wrap_in_brackets(self.set, format_items(items)),
            Expression::Sequence(Container::Tuple, items) => wrap_in_brackets(
                self.tuple,
                format_items(items) + if items.len() == 1 && self.has_singleton_comma { "," } else { "" },
            ),
            Expression::Sequence(_, items) => wrap_in_brackets(self.list, format_items(items)),
            Expression::Map(parts) => {
                let entries = parts
                    .chunks(2)
                    .map(|entry| entry.iter().map(format_child).collect::<Vec<_>>().join(self.key_separator));
                wrap_in_brackets(self.map, entries.collect::<Vec<_>>().join(", "))
            }
            Expression::Call { callee, arguments } => {
                let brackets = if callee.as_class_name().is_some() { self.steps.constructor } else { ("", "") };
                format!("{}({})", wrap_in_brackets(brackets, format_operand(callee)), format_items(arguments))
            }
            Expression::MethodCall { receiver, name, arguments } => {
                format!("{}({})", format_member(receiver, name), format_items(arguments))
            }
            Expression::Attribute { receiver, name } => format_member(receiver, name),
            Expression::Index { receiver, index } => format!("{}[{}]", format_operand(receiver), format_child(index)),
            Expression::Length(operand) => wrap_in_brackets(self.steps.length, format_child(operand)),
            Expression::ToString(operand) => wrap_in_brackets(self.steps.string_conversion, format_child(operand)),
            Expression::Equals(operands) => {
                let format_equality_operand = |equality_operand: &Expression| {
                    if matches!(equality_operand, Expression::Equals(_)) {
                        format_operand(equality_operand)
                    } else {
                        format_child(equality_operand)
                    }
                };
                format_equality_operand(&operands[0])
                    + &wrap_in_brackets(self.steps.equality, format_equality_operand(&operands[1]))
            }
        }
    }
}
