//! Interprets the instructions of steps. docs/protocol.md lists the operations.

use std::panic::{catch_unwind, AssertUnwindSafe};
use std::rc::Rc;

use crate::from_value::ARENA;
use crate::object::{detach_value, resolve_object};
use crate::operators::{are_equal, get_item, get_length, set_item};
use crate::table::{Kind, Member, Table};
use crate::to_value::reset_counters;
use crate::value::{Value, LINKED_LIST, LIST, MAPPING, SET, TREE, TUPLE};

pub struct Interpreter {
    table: Table,
    /// The target of a function kata.
    function: Option<&'static Member>,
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
    pub fn new(table: Table, function: Option<&'static Member>, should_run_destructors: bool) -> Self {
        Self { table, function, should_run_destructors, variables: Vec::new() }
    }

    /// Runs a plain call, which is a scenario of its own.
    pub fn run_call(&mut self, arguments: &[Value]) -> Value {
        self.reset_variables();
        reset_counters();
        self.call_global("", &mut Operands { values: arguments.to_vec(), variable_indices: Vec::new() })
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
            "get" => return self.get_global(name),
            "call" => return self.call_global(name, operands),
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

    fn get_global(&self, name: &str) -> Value {
        match (self.table.find_member(Kind::Constant, Some(""), name, 0), self.table.find_class(name)) {
            (Some(constant), class) if constant.name == name || class.is_none() => constant.invoke_member(&mut [], &[]),
            (_, Some(class)) => Value::Class(class.name),
            _ => self.table.raise_not_found(name, ""),
        }
    }

    /// An empty `name` is the target function.
    fn call_global(&self, name: &str, Operands { values, variable_indices }: &mut Operands) -> Value {
        let (function, class) = match name {
            "" => (self.function, None),
            _ => (self.table.find_function(name, false), self.table.find_class(name)),
        };
        match (function, class) {
            (Some(function), class) if class.is_none() || !name.starts_with(char::is_uppercase) => {
                self.table.call_function(function, values, variable_indices)
            }
            (_, Some(class)) => self.table.construct_object(class, values, variable_indices),
            _ => self.table.raise_not_found(name, ""),
        }
    }

    fn run_receiver_operation(&self, operation: &str, name: &str, operands: &mut Operands) -> Value {
        let (receiver, class) = (operands.values[0].clone(), operands.values[0].get_class());
        let (result, missing_name) = match operation {
            "call_value" => match &receiver {
                Value::Closure(closure) => (Some(closure.borrow_mut()(&operands.values[1..])), ""),
                _ => (self.call_first_member(&["call"], operands), "call"),
            },
            "call_method" if operands.values.len() > 1 => (self.call_first_member(&[name], operands), name),
            "call_method" | "get_attribute" => (self.get_attribute(name, operands), name),
            "set_attribute" => match self.call_first_member(&[&format!("set_{name}")], operands) {
                None => (self.call_member(Kind::Setter, name, operands), name),
                result => (result, name),
            },
            "get_item" => match get_item(&receiver, &operands.values[1]) {
                None => (self.call_first_member(&["index", "get", "at"], operands), "Index"),
                result => (result, name),
            },
            "set_item" => match self.call_member(Kind::Operator, "IndexMut", operands) {
                None => (
                    set_item(&mut operands.values)
                        .or_else(|| self.call_first_member(&["set", "put", "insert"], operands)),
                    "IndexMut",
                ),
                result => (result, name),
            },
            "len" => match self.call_first_member(&["len", "size", "length"], operands) {
                None => (get_length(&receiver), "len"),
                result => (result, name),
            },
            "str" if !matches!(receiver, Value::Object(_) | Value::Record(_)) => {
                (Some(Value::from_text(&receiver.format_text(false))), name)
            }
            "str" => match self.call_first_member(&["to_string"], operands) {
                None => (self.call_member(Kind::Operator, "Display", operands), "Display"),
                result => (result, name),
            },
            "equals" if class == operands.values[1].get_class() && self.table.find_class(class).is_some() => {
                match self.call_member(Kind::Operator, "PartialEq", operands) {
                    None if is_unit_variant(&receiver) => {
                        (Some(Value::Bool(are_equal(&receiver, &operands.values[1]))), name)
                    }
                    result => (result, "PartialEq"),
                }
            }
            "equals" => (Some(Value::Bool(are_equal(&receiver, &operands.values[1]))), name),
            _ => (None, operation),
        };
        result.unwrap_or_else(|| self.table.raise_not_found(missing_name, class))
    }

    /// `None` if the first operand has no such member.
    fn call_member(
        &self,
        kind: Kind,
        name: &str,
        Operands { values, variable_indices }: &mut Operands,
    ) -> Option<Value> {
        let has_receiver = !matches!(kind, Kind::Function | Kind::Constant);
        if has_receiver && matches!(values[0], Value::Class(_)) {
            return None;
        }
        let first_argument_index = usize::from(!has_receiver);
        let member =
            self.table.find_member(kind, Some(values[0].get_class()), name, values.len() - first_argument_index)?;
        let mut shifted_indices = Vec::new();
        for &index in variable_indices.iter().filter(|index| **index >= first_argument_index) {
            shifted_indices.push(index - first_argument_index);
        }
        Some(member.invoke_member(&mut values[first_argument_index..], &shifted_indices))
    }

    /// Calls the first of `names` that is a method or an associated function of the first operand.
    fn call_first_member(&self, names: &[&str], operands: &mut Operands) -> Option<Value> {
        for name in names {
            for kind in [Kind::Method, Kind::Function] {
                if let Some(result) = self.call_member(kind, name, operands) {
                    return Some(result);
                }
            }
        }
        None
    }

    /// A method, a getter, a field or a constant, in that order. A method that needs arguments comes last.
    fn get_attribute(&self, name: &str, operands: &mut Operands) -> Option<Value> {
        let method = self.table.find_member(Kind::Method, Some(operands.values[0].get_class()), name, 1);
        let has_parameters = method.is_some_and(|method| method.parameter_count > 1);
        let names = [name, &format!("get_{name}"), &format!("is_{name}")];
        if let Some(result) = self.call_first_member(&names[usize::from(has_parameters)..], operands) {
            return Some(result);
        }
        for kind in [Kind::Getter, Kind::Constant, Kind::Method] {
            if let Some(result) = self.call_member(kind, name, operands) {
                return Some(result);
            }
        }
        None
    }
}

/// Whether `value` is a variant without fields, which equals itself whether or not its enum derives `PartialEq`.
fn is_unit_variant(value: &Value) -> bool {
    matches!(resolve_object(value), Value::Record(record) if !record.variant.is_empty() && record.fields.is_empty())
}

/// Defers an object's destructor to the end of the scenario, since another value may still borrow from it.
pub fn retain_object(value: Value) {
    if let Value::Object(_) = value {
        ARENA.with_borrow_mut(|arena| arena.push(Box::new(value)));
    }
}
