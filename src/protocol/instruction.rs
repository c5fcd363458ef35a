//! Steps, lowered to the flat instructions that every worker interprets.

use crate::model::{Container, Expression, Statement, Value};

/// The destination whose value is the step's reply.
const REPLY_VARIABLE: &str = "";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Operation {
    ResetVariables,
    Copy,
    Sequence(Container),
    Dict,
    Fraction,
    GetGlobal,
    Call,
    CallValue,
    CallMethod,
    GetAttribute,
    SetAttribute,
    GetItem,
    SetItem,
    Len,
    Str,
    Equals,
    Native,
}

#[derive(Debug, PartialEq)]
pub(super) struct Instruction {
    pub operation: Operation,
    /// The variable that receives the result.
    pub destination: String,
    pub name: String,
    pub operands: Vec<Operand>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Operand {
    Literal(Value),
    Variable(String),
}

/// The instructions of one step.
#[derive(Debug, Default)]
pub(super) struct InstructionBuilder {
    pub instructions: Vec<Instruction>,
}

impl Operation {
    pub fn get_name(self) -> &'static str {
        match self {
            Self::ResetVariables => "reset",
            Self::Copy => "copy",
            Self::Sequence(Container::List | Container::Iterator) => "list",
            Self::Sequence(Container::Tuple) => "tuple",
            Self::Sequence(Container::Set) => "set",
            Self::Sequence(Container::LinkedList) => "linked_list",
            Self::Sequence(Container::Tree) => "tree",
            Self::Dict => "dict",
            Self::Fraction => "fraction",
            Self::GetGlobal => "get",
            Self::Call => "call",
            Self::CallValue => "call_value",
            Self::CallMethod => "call_method",
            Self::GetAttribute => "get_attribute",
            Self::SetAttribute => "set_attribute",
            Self::GetItem => "get_item",
            Self::SetItem => "set_item",
            Self::Len => "len",
            Self::Str => "str",
            Self::Equals => "equals",
            Self::Native => "native",
        }
    }
}

/// Whether a request can encode `value` as a literal. Any other value is built by instructions.
pub fn is_literal(value: &Value) -> bool {
    !value.contains_matching(&|value| match value {
        Value::Seq(container, _) => container.is_linked(),
        _ => matches!(value, Value::Fraction(_) | Value::Enum(_) | Value::Record(_)),
    })
}

impl InstructionBuilder {
    /// Appends an instruction whose result goes to a new temporary variable.
    fn emit_instruction(&mut self, operation: Operation, name: &str, operands: Vec<Operand>) -> Operand {
        let destination = format!("%{}", self.instructions.len());
        self.instructions.push(Instruction {
            operation,
            destination: destination.clone(),
            name: name.into(),
            operands,
        });
        Operand::Variable(destination)
    }

    /// Makes `destination` hold `operand`, which is the last value that was lowered.
    fn assign_variable(&mut self, destination: &str, operand: Operand) {
        if self
            .instructions
            .last()
            .is_none_or(|last_instruction| operand != Operand::Variable(last_instruction.destination.clone()))
        {
            self.emit_instruction(Operation::Copy, "", vec![operand]);
        }
        self.instructions
            .last_mut()
            .into_iter()
            .for_each(|last_instruction| destination.clone_into(&mut last_instruction.destination));
    }

    pub fn reset_variables(&mut self, step_count: usize) {
        self.emit_instruction(Operation::ResetVariables, &step_count.to_string(), Vec::new());
    }

    /// Calls the target function. With `should_report_arguments`, the reply is a list of its result and its arguments.
    pub fn lower_call(&mut self, arguments: &[Value], should_report_arguments: bool) {
        let lower_argument = |argument| match self.lower_value(argument) {
            literal @ Operand::Literal(_) if should_report_arguments => {
                self.emit_instruction(Operation::Copy, "", vec![literal])
            }
            operand => operand,
        };
        let operands: Vec<_> = arguments.iter().map(lower_argument).collect();
        let reported_operands = should_report_arguments.then(|| operands.clone());
        let mut reply = self.emit_instruction(Operation::Call, "", operands);
        if let Some(arguments) = reported_operands {
            reply = self.emit_instruction(
                Operation::Sequence(Container::List),
                "",
                [reply].into_iter().chain(arguments).collect(),
            );
        }
        self.assign_variable(REPLY_VARIABLE, reply);
    }

    pub fn lower_native_step(&mut self, code: &str, should_report_result: bool) {
        let result = self.emit_instruction(Operation::Native, code, Vec::new());
        if should_report_result {
            self.assign_variable(REPLY_VARIABLE, result);
        }
    }

    pub fn lower_statement(&mut self, statement: &Statement, should_report_result: bool) {
        let value = self.lower_expression(&statement.value);
        match &statement.assignee {
            Some(Expression::Variable(name)) => self.assign_variable(name, value),
            Some(Expression::Attribute { receiver, name }) => {
                let receiver = self.lower_expression(receiver);
                self.emit_instruction(Operation::SetAttribute, name, vec![receiver, value]);
            }
            Some(Expression::Index { receiver, index }) => {
                let operands = vec![self.lower_expression(receiver), self.lower_expression(index), value];
                self.emit_instruction(Operation::SetItem, "", operands);
            }
            _ if should_report_result => self.assign_variable(REPLY_VARIABLE, value),
            _ => {}
        }
    }

    fn lower_value(&mut self, value: &Value) -> Operand {
        let (operation, children): (_, Vec<_>) = match value {
            Value::Record(record) => return self.lower_value(&record.to_tuple_or_map()),
            Value::Enum(constant) => {
                return Operand::Literal(constant.value.clone().unwrap_or(constant.name[..].into()));
            }
            Value::Fraction(fraction) => {
                let terms = [fraction.numerator(), fraction.denominator()];
                return self.emit_instruction(
                    Operation::Fraction,
                    "",
                    terms.map(|term| Operand::Literal(term.clone().into())).into(),
                );
            }
            Value::Seq(container, items) if !is_literal(value) => {
                (Operation::Sequence(*container), items.iter().collect())
            }
            Value::Map(entries) if !is_literal(value) => {
                (Operation::Dict, entries.iter().flat_map(|(key, item)| [key, item]).collect())
            }
            _ => return Operand::Literal(value.clone()),
        };
        let operands = children.into_iter().map(|child| self.lower_value(child)).collect();
        self.emit_instruction(operation, "", operands)
    }

    fn lower_expression(&mut self, expression: &Expression) -> Operand {
        let (operation, name, receiver, other_operands): (_, &str, Option<&Expression>, &[Expression]) =
            match expression {
                Expression::Literal(value) => return self.lower_value(value),
                Expression::Variable(name) => return Operand::Variable(name.clone()),
                Expression::Global(name) => (Operation::GetGlobal, name, None, &[]),
                Expression::Sequence(container, items) => (Operation::Sequence(*container), "", None, items),
                Expression::Map(keys_and_values) => (Operation::Dict, "", None, keys_and_values),
                Expression::Call { callee, arguments } => match &**callee {
                    Expression::Global(name) => (Operation::Call, name, None, arguments),
                    callee => (Operation::CallValue, "", Some(callee), arguments),
                },
                Expression::MethodCall { receiver, name, arguments } => {
                    (Operation::CallMethod, name, Some(receiver), arguments)
                }
                Expression::Attribute { receiver, name } => (Operation::GetAttribute, name, Some(receiver), &[]),
                Expression::Index { receiver, index } => {
                    (Operation::GetItem, "", Some(receiver), std::slice::from_ref(index))
                }
                Expression::Length(operand) => (Operation::Len, "", Some(operand), &[]),
                Expression::ToString(operand) => (Operation::Str, "", Some(operand), &[]),
                Expression::Equals(operand_pair) => (Operation::Equals, "", None, &operand_pair[..]),
            };
        let operands =
            receiver.into_iter().chain(other_operands).map(|operand| self.lower_expression(operand)).collect();
        self.emit_instruction(operation, name, operands)
    }
}
