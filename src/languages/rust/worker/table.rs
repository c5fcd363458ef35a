//! The members of a solution, and calling them by name.

use crate::arguments::Arguments;
use crate::event::{raise_not_found, raise_signature_mismatch};
use crate::from_value::ARENA;
use crate::to_value::reset_counters;
use crate::value::{is_same_name, Value, LIST};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A struct or an enum. Calling it passes its fields in order.
    Class,
    /// A free or associated function, or an enum's variant with fields.
    Function,
    /// A constant, a static or an enum's unit variant.
    Constant,
    Method,
    Getter,
    Setter,
    /// A standard trait's operation, named by the trait.
    Operator,
}

pub struct Member {
    pub kind: Kind,
    /// The type that it belongs to, or empty.
    pub owner: &'static str,
    pub name: &'static str,
    /// Including the receiver.
    pub parameter_count: usize,
    /// Whether it takes a `'static` reference, whose referent must then never be freed.
    pub can_retain_arguments: bool,
    /// `Err` holds the reason that it cannot be called.
    pub call: Result<fn(&mut Arguments) -> Value, &'static str>,
}

/// Implemented inside each module of a solution, where its private items are visible.
pub trait Module {
    const PATH: &'static str;
    const MEMBERS: &'static [Member];
}

/// In order of preference.
pub struct Table(pub Vec<&'static Member>);

impl Member {
    /// Afterwards, the values at `variable_indices` include the callee's changes to those arguments.
    pub(crate) fn invoke_member(&self, values: &mut [Value], variable_indices: &[usize]) -> Value {
        let call = match self.call {
            Ok(call) => call,
            Err(reason) => raise_signature_mismatch(&format!("`{}` cannot be called: {reason}", self.name)),
        };
        let receiver_count = usize::from(!matches!(self.kind, Kind::Class | Kind::Function | Kind::Constant));
        let mut arguments = Arguments::new(values, self.name, receiver_count, self.parameter_count);
        let _leak_guard = if self.can_retain_arguments { Some(ArenaLeakGuard) } else { None };
        let result = call(&mut arguments);
        for (index, referent) in arguments.referents {
            let is_live = matches!(values.get(index), Some(Value::Object(object)) if !object.pointer.get().is_null());
            if let (Some(referent), true) = (referent, !is_live && variable_indices.contains(&index)) {
                reset_counters();
                // SAFETY: the arena holds the referent until the scenario ends.
                values[index] = unsafe { (*referent).to_value() };
            }
        }
        result
    }
}

/// Leaks the arena when it is dropped, even if the callee panics.
struct ArenaLeakGuard;

impl Drop for ArenaLeakGuard {
    fn drop(&mut self) {
        std::mem::forget(ARENA.take());
    }
}

impl Table {
    /// Prefers the member that takes `argument_count` arguments, and then the exact spelling. `None` is any owner.
    pub fn find_member(
        &self,
        kind: Kind,
        owner: Option<&str>,
        name: &str,
        argument_count: usize,
    ) -> Option<&'static Member> {
        let (mut best_member, mut best_rank) = (None, 0);
        for is_exact in [true, false] {
            for &member in &self.0 {
                let is_candidate = member.kind == kind && owner.unwrap_or(member.owner) == member.owner;
                if is_candidate && (member.name == name || !is_exact && is_same_name(member.name, name)) {
                    let rank = 1 + u8::from(member.parameter_count == argument_count);
                    if rank > best_rank {
                        (best_member, best_rank) = (Some(member), rank);
                    }
                }
            }
            if best_rank == 2 {
                break;
            }
        }
        best_member
    }

    /// A free function, or else a function or method of `Solution`, or else one of any type if `is_target`.
    pub fn find_function(&self, name: &str, is_target: bool) -> Option<&'static Member> {
        let owners = [Some(""), Some("Solution"), None];
        for &owner in &owners[..2 + usize::from(is_target)] {
            for kind in [Kind::Function, Kind::Method] {
                if let Some(member) = self.find_member(kind, owner, name, usize::MAX) {
                    return Some(member);
                }
            }
        }
        None
    }

    pub fn find_class(&self, name: &str) -> Option<&'static Member> {
        self.find_member(Kind::Class, Some(""), name, usize::MAX)
    }

    /// `new_function`, or else `default_function` or the struct's literal.
    pub fn construct_object(&self, class: &'static Member, values: &mut [Value], variable_indices: &[usize]) -> Value {
        let find_function = |name| self.find_member(Kind::Function, Some(class.name), name, values.len());
        let (new_function, default_function) =
            (find_function("new"), find_function("default").filter(|_| values.is_empty()));
        let constructor = match (new_function, default_function) {
            (Some(new_function), Some(default_function)) if new_function.parameter_count > 0 => default_function,
            (Some(constructor), _) | (_, Some(constructor)) => constructor,
            _ if class.parameter_count == values.len() && class.call.is_ok() => class,
            _ => self.raise_not_found("new", class.name),
        };
        constructor.invoke_member(values, variable_indices)
    }

    /// A method is called on a new instance of its type.
    pub fn call_function(&self, function: &Member, values: &mut Vec<Value>, variable_indices: &[usize]) -> Value {
        if function.kind == Kind::Function {
            return function.invoke_member(values, variable_indices);
        }
        let Some(class) = self.find_class(function.owner) else { self.raise_not_found("new", function.owner) };
        values.insert(0, self.construct_object(class, &mut [], &[]));
        let mut shifted_indices = variable_indices.to_vec();
        shifted_indices.iter_mut().for_each(|index| *index += 1);
        let result = function.invoke_member(values, &shifted_indices);
        values.remove(0);
        result
    }

    pub fn list_names(&self, owner: &str) -> Value {
        let mut names = Vec::new();
        for member in &self.0 {
            let has_owner = member.owner == owner || owner.is_empty() && member.owner == "Solution";
            if has_owner && !matches!(member.kind, Kind::Setter | Kind::Operator) {
                names.push(Value::from_text(member.name));
            }
        }
        Value::from_items(LIST, names)
    }

    pub fn raise_not_found(&self, name: &str, owner: &str) -> ! {
        raise_not_found(name, owner, self.list_names(owner))
    }
}
