//! The code that a target reaches, and the calls between its parts.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::program::{Program, Symbol, UnitId};
use super::resolve::{Resolution, Target, resolve_reference, retain_matching_arity};
use crate::source::outline::DefinitionKind;
use crate::source::tree::Node;
use crate::source::usage::{Access, Reference};

/// How to approximate a call whose method cannot be resolved statically. Both directions favor the student.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Approximation {
    /// For `forbid`: only methods of the classes that reached code uses, and recursion only if it is certain.
    Under,
    /// For `require`: any method of that name.
    Over,
}

#[derive(Debug)]
pub struct ResolvedReference<'p, 'a> {
    pub unit_id: UnitId,
    pub reference: &'p Reference<'a>,
    pub resolution: Resolution<'a>,
}

#[derive(Debug)]
pub struct ReachableCode<'p, 'a> {
    pub program: &'p Program<'a>,
    approximation: Approximation,
    pub unit_ids: BTreeSet<UnitId>,
    pub references: Vec<ResolvedReference<'p, 'a>>,
    /// The classes that may have instances.
    pub used_classes: HashSet<&'a str>,
    /// The classes whose constructors have been reached.
    constructed_classes: HashSet<&'a str>,
    /// The members that are used on objects of unknown class.
    dynamic_member_names: HashSet<&'a str>,
    pending_unit_ids: Vec<UnitId>,
}

impl<'p, 'a> ReachableCode<'p, 'a> {
    pub fn new(program: &'p Program<'a>, roots: &[UnitId], approximation: Approximation) -> Self {
        let mut reachable_code = Self {
            program,
            approximation,
            unit_ids: BTreeSet::new(),
            references: Vec::new(),
            used_classes: HashSet::new(),
            constructed_classes: HashSet::new(),
            dynamic_member_names: HashSet::new(),
            pending_unit_ids: roots.to_vec(),
        };
        while let Some(unit) = reachable_code.pending_unit_ids.pop() {
            if reachable_code.unit_ids.insert(unit) {
                reachable_code.visit_unit(unit);
            }
        }
        reachable_code.references.sort_by_key(|resolved_reference| {
            (resolved_reference.unit_id.file_index, resolved_reference.reference.node.index())
        });
        reachable_code
    }

    fn visit_unit(&mut self, id: UnitId) {
        let program = self.program;
        let unit = program.get_unit(id);
        self.pending_unit_ids
            .extend(unit.nested_indices.iter().map(|node_index| UnitId { node_index: *node_index, ..id }));
        for definition in &unit.definitions {
            definition.owner.iter().for_each(|owner| self.mark_class_used(owner));
            self.mark_class_used(&definition.name);
            if definition.kind != DefinitionKind::Class || !self.constructed_classes.insert(&definition.name) {
                continue;
            }
            // The language calls these implicitly.
            let is_implicit = |member: &Symbol| {
                let is_operator = ["__", "operator"].iter().any(|prefix| member.definition.name.starts_with(prefix));
                program.is_constructor(member.definition) || (is_operator && self.approximation == Approximation::Over)
            };
            let members = program.list_members(&definition.name);
            let implicit_units: Vec<_> = members.filter(is_implicit).map(Symbol::get_unit_id).collect();
            self.pending_unit_ids.extend(implicit_units);
        }
        for index in &unit.reference_indices {
            let reference = &program.files[id.file_index].usage.references[*index];
            let resolution = resolve_reference(program, id.file_index, reference);
            for qualifier in &resolution.qualifiers {
                self.mark_class_used(&qualifier.definition.name);
                let is_variable = qualifier.definition.kind == DefinitionKind::Variable;
                self.pending_unit_ids.extend(is_variable.then(|| qualifier.get_unit_id()));
            }
            match resolution.target {
                Target::UserDefined(ref symbols) => {
                    self.pending_unit_ids.extend(symbols.iter().map(|symbol| symbol.get_unit_id()))
                }
                Target::DynamicMember(name) if self.can_call(reference) && self.dynamic_member_names.insert(name) => {
                    let methods = self.list_dynamic_targets(name);
                    self.pending_unit_ids.extend(methods.into_iter().map(Symbol::get_unit_id));
                }
                _ => {}
            }
            self.references.push(ResolvedReference { unit_id: id, reference, resolution });
        }
    }

    /// In a dynamic language, reading a member may run a property.
    fn can_call(&self, reference: &Reference) -> bool {
        self.program.is_dynamic || matches!(reference.access, Access::Call(_))
    }

    fn mark_class_used(&mut self, name: &'a str) {
        if self.used_classes.contains(name) {
            return;
        }
        for class in self.program.list_class_hierarchy(name) {
            if self.used_classes.insert(class) {
                let members = self.program.list_members(class);
                let called_members =
                    members.filter(|member| self.dynamic_member_names.contains(member.definition.name.as_str()));
                self.pending_unit_ids.extend(called_members.map(Symbol::get_unit_id));
            }
        }
    }

    /// The student's methods that a use of `name` on an object of unknown class may run.
    pub fn list_dynamic_targets(&self, name: &str) -> Vec<Symbol<'a>> {
        let is_candidate = |member: &Symbol| {
            let owner = member.definition.owner.as_deref().unwrap_or_default();
            // A trait may be implemented for a library's type, which the student's code never defines.
            let is_external = !self.program.is_dynamic && !self.program.classes.contains_key(owner);
            member.definition.is_callable()
                && (self.approximation == Approximation::Over || self.used_classes.contains(owner) || is_external)
        };
        let members = self.program.members_by_name.get(name).into_iter().flatten();
        self.program.limit_symbols(members.copied()).filter(is_candidate).collect()
    }

    fn list_callees(&self, resolved_reference: &ResolvedReference<'p, 'a>) -> Vec<Symbol<'a>> {
        let (reference, is_over_approximation) =
            (resolved_reference.reference, self.approximation == Approximation::Over);
        let mut callees = match (&resolved_reference.resolution.target, reference.access) {
            (_, Access::NonCallUse | Access::Write) => Vec::new(),
            (_, Access::Value) if !is_over_approximation => Vec::new(),
            (Target::UserDefined(symbols), Access::Call(_)) if symbols[0].definition.kind == DefinitionKind::Class => {
                let members = self.program.list_members(&symbols[0].definition.name);
                members.filter(|member| self.program.is_constructor(member.definition)).collect()
            }
            (Target::UserDefined(symbols), access) => {
                // A variable holds a recursive function in `fib = memoize(lambda n: fib(n - 1))`.
                let is_deferred_call = matches!(access, Access::Call(_)) && reference.node.scope().is_some();
                let is_callee = |symbol: &&Symbol| symbol.definition.is_callable() || is_deferred_call;
                symbols.iter().filter(is_callee).copied().collect()
            }
            (Target::DynamicMember(name), _) if is_over_approximation && self.can_call(reference) => {
                self.list_dynamic_targets(name)
            }
            _ => Vec::new(),
        };
        if let Access::Call(Some(argument_count)) = reference.access {
            retain_matching_arity(&mut callees, argument_count);
        }
        let is_ambiguous = callees.iter().filter(|callee| callee.definition.is_callable()).count() > 1;
        if is_ambiguous && !is_over_approximation { Vec::new() } else { callees }
    }

    /// The file and the node of a call that is part of a cycle.
    pub fn find_recursive_call(&self) -> Option<(usize, Node<'a>)> {
        let mut calls: BTreeMap<UnitId, Vec<(UnitId, Node)>> = BTreeMap::new();
        for resolved_reference in &self.references {
            let callees = self
                .list_callees(resolved_reference)
                .into_iter()
                .map(|callee| (callee.get_unit_id(), resolved_reference.reference.node));
            calls.entry(resolved_reference.unit_id).or_default().extend(callees);
        }
        // A depth-first search with its own stack, since a chain of calls can be as long as the file.
        let mut is_on_stack = HashMap::new();
        for start_unit in calls.keys() {
            let mut stack = Vec::from_iter((!is_on_stack.contains_key(start_unit)).then_some((*start_unit, 0)));
            while let Some((caller, index)) = stack.pop() {
                let call = calls.get(&caller).and_then(|calls| calls.get(index));
                is_on_stack.insert(caller, call.is_some());
                let Some((callee, node)) = call else { continue };
                stack.push((caller, index + 1));
                match is_on_stack.get(callee) {
                    Some(true) => return Some((caller.file_index, *node)),
                    Some(false) => {}
                    None => stack.push((*callee, 0)),
                }
            }
        }
        None
    }
}
