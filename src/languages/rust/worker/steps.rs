//! Interprets the instructions of steps. docs/protocol.md lists the operations.

use std::panic::{catch_unwind, AssertUnwindSafe};
use std::rc::Rc;

use crate::from_value::ARENA;
use crate::object::{detach_value, resolve_object};
use crate::operators::{are_equal, run_value_operation};
use crate::table::{require_member, Binding, Kind, Member, MemberRequest, Table};
use crate::to_value::reset_counters;
use crate::value::{Value, LINKED_LIST, LIST, MAPPING, SET, TREE, TUPLE};

pub struct Interpreter {
    table: Table,
    /// The name of a function kata's target.
    function_name: Value,
    /// False if a destructor prints, which would add to the output of a later case.
    should_run_destructors: bool,
    /// Pairs of a name and a value.
    variables: Vec<(Value, Value)>,
}

/// The operands of one instruction.
struct Operands {
    values: Vec<Value>,
    variable_indices: Vec<usize>,
}

impl Interpreter {
    pub fn new(table: Table, function_name: Value, should_run_destructors: bool) -> Self {
        Self { table, function_name, should_run_destructors, variables: Vec::new() }
    }

    /// Runs a plain call, which is a scenario of its own.
    pub fn run_call(&mut self, arguments: &[Value]) -> Value {
        self.reset_variables();
        reset_counters();
        self.run_global_operation(
            "call",
            "",
            &mut Operands { values: arguments.to_vec(), variable_indices: Vec::new() },
        )
    }

    pub fn run_step(&mut self, instructions: &[Value]) -> Value {
        let mut reply = Value::Void;
        for instruction in instructions {
            let [operation, destination, name, literals, variable_indices] = instruction.items() else { continue };
            reset_counters();
            let mut operands = Operands { values: literals.items().to_vec(), variable_indices: Vec::new() };
            for index in variable_indices.items() {
                let Value::Int(index) = *index else { continue };
                self.load_operand(operation.text(), index as usize, &mut operands);
            }
            let mut result = self.run_instruction(operation.text(), name.text(), &mut operands);
            for &index in &operands.variable_indices {
                self.set_variable(&literals.items()[index], operands.values[index].clone());
            }
            if !destination.text().starts_with('%') {
                detach_value(&mut result);
            }
            if destination.text().is_empty() {
                reply = result;
            } else {
                self.set_variable(destination, result);
            }
        }
        reply
    }

    /// Replaces the variable's name at `index` with its value.
    fn load_operand(&self, operation: &str, index: usize, operands: &mut Operands) {
        let mut value = match self.find_variable_index(&operands.values[index]) {
            Some(variable_index) => self.variables[variable_index].1.clone(),
            None => Value::Null,
        };
        if let Value::Object(object) = &value {
            // A callee must not get two references into one instance, of which one may be mutable.
            let is_same_object =
                |operand: &Value| matches!(operand, Value::Object(operand) if Rc::ptr_eq(object, operand));
            let can_alias = index > 0 && object.destroy.is_none() || operands.values.iter().any(is_same_object);
            if can_alias && operation != "equals" {
                operands.values[index] = resolve_object(&value);
                return;
            }
        }
        if let Value::Void = value {
            value = Value::Null;
        }
        operands.values[index] = value;
        operands.variable_indices.push(index);
    }

    fn find_variable_index(&self, name: &Value) -> Option<usize> {
        self.variables.iter().position(|(variable_name, _)| variable_name.text() == name.text())
    }

    fn set_variable(&mut self, name: &Value, value: Value) {
        let Some(variable_index) = self.find_variable_index(name) else {
            return self.variables.push((name.clone(), value));
        };
        retain_object(std::mem::replace(&mut self.variables[variable_index].1, value));
    }

    fn reset_variables(&mut self) {
        let state = (std::mem::take(&mut self.variables), ARENA.take());
        if self.should_run_destructors {
            // A destructor's panic belongs to the previous scenario.
            let _ = catch_unwind(AssertUnwindSafe(|| drop(state)));
        } else {
            std::mem::forget(state);
        }
    }

    fn run_instruction(&mut self, operation: &str, name: &str, operands: &mut Operands) -> Value {
        let tag = match operation {
            "reset" => {
                self.reset_variables();
                return Value::Void;
            }
            "copy" => return operands.values[0].clone(),
            "get" | "call" => return self.run_global_operation(operation, name, operands),
            "list" => LIST,
            "tuple" | "fraction" => TUPLE,
            "set" => SET,
            "linked_list" => LINKED_LIST,
            "tree" => TREE,
            "dict" => {
                let mut entries = Vec::new();
                for entry in operands.values.chunks(2) {
                    entries.push(Value::from_items(TUPLE, entry.to_vec()));
                }
                return Value::from_items(MAPPING, entries);
            }
            _ => return self.run_receiver_operation(operation, name, operands),
        };
        Value::from_items(tag, operands.values.clone())
    }

    /// An empty `name` is the target function.
    fn run_global_operation(&self, operation: &str, name: &str, operands: &mut Operands) -> Value {
        let argument_count = operands.values.len();
        let member = require_member(match (operation, name) {
            (_, "") => self.table.bind_global("function", self.function_name.text(), argument_count),
            ("call", _) => self.bind_call(name, argument_count),
            _ => self.table.bind_global(operation, name, argument_count),
        });
        if operation == "get" && member.kind == Kind::Class {
            return Value::Class(member.name);
        }
        if member.kind != Kind::Method {
            return member.invoke_member(&mut operands.values, &operands.variable_indices);
        }
        // A method is called on a new instance of its type.
        operands.values.insert(0, require_member(self.bind_call(member.owner, 0)).invoke_member(&mut [], &[]));
        let shifted_indices: Vec<_> = operands.variable_indices.iter().map(|index| index + 1).collect();
        let result = member.invoke_member(&mut operands.values, &shifted_indices);
        operands.values.remove(0);
        result
    }

    /// What a type without a fitting constructor lacks is its `new`.
    fn bind_call(&self, name: &str, argument_count: usize) -> Binding {
        self.table.bind_global("call", name, argument_count).or_else(|event| {
            match self.table.bind_global("get", name, 0) {
                Ok(Member { kind: Kind::Class, name: owner, .. }) => {
                    let request =
                        MemberRequest { operation: "call_method", name: "new", argument_count, owner, is_static: true };
                    self.table.bind_member(request)
                }
                _ => Err(event),
            }
        })
    }

    fn run_receiver_operation(&self, operation: &str, name: &str, operands: &mut Operands) -> Value {
        let Operands { values, variable_indices } = operands;
        if let Some(result) = run_value_operation(operation, values) {
            return result;
        }
        let (owner, is_static) = (values[0].get_class(), matches!(values[0], Value::Class(_)));
        let binding = self.table.bind_member(MemberRequest {
            operation,
            name,
            argument_count: values.len() - 1,
            owner,
            is_static,
        });
        if operation == "equals" && (binding.is_err() || owner != values[1].get_class()) {
            return Value::Bool(are_equal(&values[0], &values[1]));
        }
        let member = require_member(binding);
        let first_index = 1 - member.count_receivers();
        let shifted_indices: Vec<_> =
            variable_indices.iter().filter_map(|index| index.checked_sub(first_index)).collect();
        member.invoke_member(&mut values[first_index..], &shifted_indices)
    }
}

/// Defers an object's destructor to the end of the scenario, since another value may still borrow from it.
pub fn retain_object(value: Value) {
    if let Value::Object(_) = value {
        ARENA.with_borrow_mut(|arena| arena.push(Box::new(value)));
    }
}
