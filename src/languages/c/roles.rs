//! The role of each parameter of a C function: an argument of the case, a length or an output.
//!
//! Every assignment of roles is given a cost by the types alone, and the cheapest is used.

use super::results::{ResultPlan, plan_result};
use super::signature::{CSignature, Parameter, TypeKind};
use crate::model::{Symbol, SymbolType, Target, Type, Value};
use crate::text::normalize_name;

/// The cost of a binding that the worker will reject, naming the parameter.
const MISMATCH_COST: usize = 1000;
/// Bounds the search, since a query is untrusted.
const MAX_PARAMETERS: usize = 64;
const MAX_SEARCH_STEPS: usize = 50_000;

/// The kinds of argument, as a worker's query spells them.
const NULL: u8 = b'N';
const SCALAR: u8 = b'i';
const TEXT: u8 = b'u';
const LIST: u8 = b'[';

/// A number is the index of an argument.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Role {
    /// An index past the last argument is an omitted one, which is null.
    Argument(usize),
    Length(usize),
    /// The length of the first row.
    ColumnCount(usize),
    /// An array of the rows' lengths.
    RowLengths(usize),
    Output,
    /// The number of items that an output has room for.
    Capacity,
}

struct Search<'a> {
    signature: &'a CSignature,
    argument_kinds: &'a [u8],
    /// The number of parameters in the kata, including those whose arguments this call omits.
    declared_count: usize,
    return_type: &'a Type,
    roles: Vec<Role>,
    best_binding: Option<(usize, Vec<Role>, ResultPlan)>,
    step_count: usize,
}

/// Answers a `roles` query with the parameters' roles and the plan of the result, or with why there are none.
pub fn answer_roles_query(query: &[Value], target: &Target, symbols: &[Symbol]) -> Option<Vec<Value>> {
    let [_, signature, argument_kinds] = query else { return None };
    let signature: CSignature = serde_json::from_str(signature.as_str()?).ok()?;
    let argument_kinds = argument_kinds.as_str()?.as_bytes();
    let is_same_function = |name: &str| normalize_name(name) == normalize_name(&signature.name);
    let function = target.as_function().filter(|function| is_same_function(&function.name));
    let list_uses = || symbols.iter().filter(|symbol| is_same_function(&symbol.name));
    let used_type = list_uses().find_map(|symbol| match &symbol.return_type {
        SymbolType::Value(ty) if *ty != Type::Any => Some(ty),
        _ => None,
    });
    let parameter_counts = list_uses().map(|symbol| symbol.parameters.len());
    let mut search = Search {
        signature: &signature,
        argument_kinds,
        declared_count: parameter_counts.chain(function.map(|function| function.parameters.len())).max().unwrap_or(0),
        return_type: function.map(|function| &function.return_type).or(used_type).unwrap_or(&Type::Any),
        roles: Vec::new(),
        best_binding: None,
        step_count: 0,
    };
    if let Some(parameter) = signature.parameters.iter().find(|parameter| parameter.kind.is_opaque()) {
        let reason = format!("no value converts to the parameter `{}` of `{}`", parameter.name, signature.name);
        return Some(vec![Value::Str(reason)]);
    }
    if signature.parameters.len() <= MAX_PARAMETERS {
        search.extend_binding(0, 0);
    }
    let Some((_, mut roles, result_plan)) = search.best_binding else {
        return Some(vec![Value::Str(format!("`{}` has too many parameters", signature.name))]);
    };
    apply_dimensions(&signature.parameters, &mut roles);
    Some(vec![Value::list(roles.into_iter().map(Role::to_value)), result_plan.to_value()])
}

impl Role {
    fn to_value(self) -> Value {
        let (name, argument_index) = match self {
            Self::Argument(index) => ("argument", index),
            Self::Length(index) => ("length", index),
            Self::ColumnCount(index) => ("column_count", index),
            Self::RowLengths(index) => ("row_lengths", index),
            Self::Output => ("output", 0),
            Self::Capacity => ("capacity", 0),
        };
        Value::list([name.into(), Value::Int(argument_index as i64)])
    }
}

impl Search<'_> {
    /// Tries each role for the next parameter. Of two bindings with one cost, the first is kept.
    fn extend_binding(&mut self, argument_index: usize, cost: usize) {
        self.step_count += 1;
        let remaining_parameters = &self.signature.parameters[self.roles.len()..];
        if self.step_count > MAX_SEARCH_STEPS
            || self.best_binding.as_ref().is_some_and(|(best_cost, ..)| cost >= *best_cost)
            || argument_index + remaining_parameters.len() < self.argument_kinds.len()
        {
            return;
        }
        let Some(parameter) = remaining_parameters.first() else { return self.finish_binding(cost) };
        let mut options = self.list_options(parameter, argument_index);
        options.sort_by_key(|(_, role_cost)| *role_cost);
        for (role, role_cost) in options {
            self.roles.push(role);
            self.extend_binding(argument_index + usize::from(matches!(role, Role::Argument(_))), cost + role_cost);
            self.roles.pop();
        }
    }

    fn finish_binding(&mut self, cost: usize) {
        let output_indices: Vec<_> = (0..self.roles.len()).filter(|index| self.roles[*index] == Role::Output).collect();
        let (result_plan, result_cost) = plan_result(self.signature, &output_indices, self.return_type);
        let unmeasured_count =
            self.list_arrays(LIST).filter(|index| !self.roles.contains(&Role::Length(*index))).count();
        let cost = cost + result_cost + 3 * unmeasured_count;
        if self.best_binding.as_ref().is_none_or(|(best_cost, ..)| cost < *best_cost) {
            self.best_binding = Some((cost, self.roles.clone(), result_plan));
        }
    }

    /// The arguments of this `kind` that have been bound to pointers.
    fn list_arrays(&self, kind: u8) -> impl DoubleEndedIterator<Item = usize> {
        self.roles.iter().zip(&self.signature.parameters).filter_map(move |(role, parameter)| match role {
            Role::Argument(index) if self.argument_kinds.get(*index) == Some(&kind) => {
                parameter.kind.get_pointee().map(|_| *index)
            }
            _ => None,
        })
    }

    /// The latest argument that is a matrix, and whose number of rows has been passed but not the rows' lengths.
    fn find_unmeasured_matrix(&self, argument_index: usize) -> Option<usize> {
        let Some(Role::Length(index)) = self.roles.iter().rfind(|role| !matches!(role, Role::Argument(_))) else {
            return None;
        };
        let mut bound_parameters = self.roles.iter().zip(&self.signature.parameters);
        let parameter = match bound_parameters.find(|(role, _)| **role == Role::Argument(*index)) {
            Some((_, parameter)) => parameter,
            None => self.signature.parameters.get(self.roles.len() + 1).filter(|_| *index == argument_index)?,
        };
        parameter.kind.get_pointee()?.get_pointee().map(|_| *index)
    }

    fn list_options(&self, parameter: &Parameter, argument_index: usize) -> Vec<(Role, usize)> {
        let mut options = Vec::new();
        let matrix_index = self.find_unmeasured_matrix(argument_index);
        if parameter.kind == TypeKind::Integer {
            let key_cost = 2 * usize::from(parameter.usage.is_compared_with_item);
            let lengths = self.list_length_options(argument_index).into_iter();
            options.extend(lengths.map(|(index, cost)| (Role::Length(index), cost + key_cost)));
            options.extend(matrix_index.map(|index| (Role::ColumnCount(index), key_cost)));
            options.extend((self.roles.last() == Some(&Role::Output)).then_some((Role::Capacity, 1)));
        }
        if parameter.kind.get_pointee() == Some(&TypeKind::Integer) {
            options.extend(
                matrix_index.map(|index| (Role::RowLengths(index), 3 * usize::from(parameter.usage.is_written))),
            );
        }
        options.push((Role::Argument(argument_index), self.get_argument_cost(parameter, argument_index)));
        if parameter.kind.get_pointee().is_some() && !parameter.is_const {
            options.push((Role::Output, 1));
        }
        options
    }

    /// The arguments whose length an integer could be, each with its cost: the array just before it is the cheapest.
    fn list_length_options(&self, argument_index: usize) -> Vec<(usize, usize)> {
        let is_next_array = self.argument_kinds.get(argument_index) == Some(&LIST);
        let arrays = self.list_arrays(LIST).rev().map(|index| (index, 0));
        let candidates = arrays.chain(self.list_arrays(TEXT).rev().map(|index| (index, 1)));
        let candidates = candidates.chain(is_next_array.then_some((argument_index, 0)));
        let unmeasured_arguments = candidates.filter(|(index, _)| !self.roles.contains(&Role::Length(*index)));
        let add_order_cost = |(index, cost): (usize, usize)| {
            let is_adjacent = self.roles.last() == Some(&Role::Argument(index));
            let is_out_of_order = self.roles.iter().any(|role| matches!(role, Role::Length(other) if *other > index));
            (index, cost + usize::from(!is_adjacent) + 2 * usize::from(is_out_of_order))
        };
        unmeasured_arguments.map(add_order_cost).collect()
    }

    fn get_argument_cost(&self, parameter: &Parameter, argument_index: usize) -> usize {
        use TypeKind::*;
        let Some(argument_kind) = self.argument_kinds.get(argument_index) else {
            return match parameter.kind {
                Pointer(_) if argument_index < self.declared_count => 0,
                Pointer(_) => 4,
                _ => MISMATCH_COST,
            };
        };
        match (*argument_kind, &parameter.kind) {
            (SCALAR, Bool | Integer | Float | Enum) | (TEXT, Char | Enum) => 0,
            (NULL | LIST, Pointer(_)) | (LIST, Struct) => 0,
            (TEXT, Pointer(pointee)) if matches!(**pointee, Char | Enum) => 0,
            (SCALAR, Pointer(_)) if !parameter.is_array() && !parameter.kind.is_string() => 6,
            (NULL | SCALAR | TEXT | LIST, _) => MISMATCH_COST,
            (_, Struct | Pointer(_)) => 0,
            _ => MISMATCH_COST,
        }
    }
}

/// In `int grid[rows][columns]`, the declaration says which length is which.
fn apply_dimensions(parameters: &[Parameter], roles: &mut [Role]) {
    for (array_index, array) in parameters.iter().enumerate() {
        let Role::Argument(argument_index) = roles[array_index] else { continue };
        for (dimension, role) in array.dimensions.iter().zip([Role::Length, Role::ColumnCount]) {
            if let Some(index) = parameters.iter().position(|parameter| parameter.name == *dimension)
                && matches!(roles[index], Role::Length(_) | Role::ColumnCount(_))
            {
                roles[index] = role(argument_index);
            }
        }
    }
}
