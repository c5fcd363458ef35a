//! The members of a solution, and calling those that the grader chooses.

use std::cell::RefCell;

use crate::arguments::Arguments;
use crate::channel::send_query;
use crate::event::{raise_event, raise_signature_mismatch};
use crate::from_value::ARENA;
use crate::to_value::{reset_counters, ToValue};
use crate::value::{Value, LIST};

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

/// The chosen member, or the event that says why there is none.
pub type Binding = Result<&'static Member, Value>;

/// What a step needs.
#[derive(Clone, Copy, PartialEq)]
pub struct MemberRequest<'a> {
    pub operation: &'a str,
    pub name: &'a str,
    pub argument_count: usize,
    /// The receiver's type, or empty for the top level.
    pub owner: &'static str,
    /// Whether the receiver is the type itself.
    pub is_static: bool,
}

pub struct Table {
    /// In order of preference.
    members: Vec<&'static Member>,
    bindings: RefCell<Vec<(MemberRequest<'static>, Binding)>>,
}

pub fn require_member(binding: Binding) -> &'static Member {
    binding.unwrap_or_else(|event| raise_event(event.items().to_vec()))
}

impl Member {
    pub(crate) fn count_receivers(&self) -> usize {
        usize::from(!matches!(self.kind, Kind::Class | Kind::Function | Kind::Constant))
    }

    /// Afterwards, the values at `variable_indices` include the callee's changes to those arguments.
    pub(crate) fn invoke_member(&self, values: &mut [Value], variable_indices: &[usize]) -> Value {
        let call = match self.call {
            Ok(call) => call,
            Err(reason) => raise_signature_mismatch(&format!("`{}` cannot be called: {reason}", self.name)),
        };
        let mut arguments = Arguments::new(values, self.name, self.count_receivers());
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
    pub fn new(members: Vec<&'static Member>) -> Self {
        Self { members, bindings: RefCell::new(Vec::new()) }
    }

    pub fn bind_global(&self, operation: &str, name: &str, argument_count: usize) -> Binding {
        self.bind_member(MemberRequest { operation, name, argument_count, owner: "", is_static: true })
    }

    /// Rust has no overloads, so only the first attempt is made.
    pub fn bind_member(&self, request: MemberRequest) -> Binding {
        if let Some((_, binding)) = self.bindings.borrow().iter().find(|(other_request, _)| *other_request == request) {
            return binding.clone();
        }
        let (mut candidates, mut descriptions) = (Vec::new(), Vec::new());
        for &member in &self.members {
            let Some((name, kind)) = self.classify_member(member, request) else { continue };
            // A field is private outside its module, so an accessor comes first.
            let visibility = if matches!(member.kind, Kind::Getter | Kind::Setter) { "internal" } else { "public" };
            let parameter_count = (member.parameter_count - member.count_receivers()) as i64;
            let mut description = [name, kind, if kind == "method" { member.owner } else { "" }, visibility]
                .map(Value::from_text)
                .to_vec();
            description.push(Value::Int(if matches!(kind, "field" | "class") { -1 } else { parameter_count }));
            candidates.push(member);
            descriptions.push(Value::from_items(LIST, description));
        }
        let [operation, name, owner] = [request.operation, request.name, request.owner].map(Value::from_text);
        let query =
            vec![operation, name, request.argument_count.to_value(), owner, Value::from_items(LIST, descriptions)];
        let answer = send_query("member", query);
        let binding = match answer.items()[0].items().first().map(Value::items) {
            Some([Value::Int(index), _]) => Ok(candidates[*index as usize]),
            _ => Err(answer.items()[1].clone()),
        };
        let (operation, name) = (&*request.operation.to_owned().leak(), &*request.name.to_owned().leak());
        let MemberRequest { argument_count, owner, is_static, .. } = request;
        self.bindings
            .borrow_mut()
            .push((MemberRequest { operation, name, argument_count, owner, is_static }, binding.clone()));
        binding
    }

    /// The name and the kind under which `member` can answer `request`.
    fn classify_member(&self, member: &Member, request: MemberRequest) -> Option<(&'static str, &'static str)> {
        let (is_call, is_write) = (request.operation == "call", request.operation.starts_with("set_"));
        let has_new = |class| self.members.iter().any(|other| other.owner == class && other.name == "new");
        let kind = match member.kind {
            Kind::Function if is_call && !member.owner.is_empty() && matches!(member.name, "new" | "default") => {
                return Some((member.owner, "constructor"));
            }
            Kind::Class if is_call => {
                let takes_fields = member.parameter_count == request.argument_count && member.call.is_ok();
                return (takes_fields && !has_new(member.name)).then_some((member.name, "constructor"));
            }
            Kind::Function | Kind::Method if request.owner.is_empty() && request.operation != "get" => "method",
            _ if member.owner != request.owner || request.is_static && member.count_receivers() > 0 => return None,
            Kind::Class => "class",
            Kind::Function | Kind::Method if request.operation != "get" => "method",
            Kind::Operator if request.name.is_empty() => "method",
            Kind::Constant | Kind::Getter if !is_write => "field",
            Kind::Setter if is_write => "field",
            _ => return None,
        };
        Some((member.name, kind))
    }

    /// The top-level names, for a message about one that is missing.
    pub fn list_names(&self) -> Value {
        let members = self.members.iter().filter(|member| matches!(member.owner, "" | "Solution"));
        Value::from_items(LIST, members.map(|member| Value::from_text(member.name)).collect())
    }
}
