//! How a C function's return value and outputs make up its result, given the kata's return type.

use super::signature::{CSignature, Parameter, TypeKind};
use crate::model::{Container, Type, Value};

/// The cost of a binding that leaves an array's length unknown.
const UNKNOWN_LENGTH_COST: usize = 20;

#[derive(Debug)]
pub struct ResultPlan {
    /// Several make a tuple.
    parts: Vec<Part>,
    /// Whether the return value only says that there is a result, which is otherwise null.
    has_status: bool,
}

#[derive(Debug, Clone, Copy)]
struct Part {
    source: Source,
    format: Format,
}

#[derive(Debug, Clone, Copy)]
enum Source {
    ReturnValue,
    Parameter(usize),
    /// The pointer that the function stored through this parameter.
    StoredPointer(usize),
}

#[derive(Debug, Clone, Copy)]
enum Format {
    Value,
    Boolean,
    /// A struct of an array and its length is that array. Any other struct is a record.
    Container,
    /// With the length of each row, if the items are arrays.
    Array(Length, Option<Length>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Length {
    /// An integer, an output that holds one, or an output that holds an array with one for each row.
    Parameter(usize),
    ReturnValue,
    Constant(usize),
    /// The items are pointers, and a null one follows them.
    Terminator,
    /// It is known only if the array is one that the worker passed.
    Unknown,
}

/// The plan for a function whose outputs are the parameters at `output_indices`, and its cost as part of a binding.
pub fn plan_result(signature: &CSignature, output_indices: &[usize], return_type: &Type) -> (ResultPlan, usize) {
    let planner = Planner { signature, output_indices, return_type: return_type.strip_optional() };
    let plan =
        planner.plan_returned_array().or_else(|| planner.plan_output_array()).unwrap_or_else(|| planner.plan_values());
    let get_cost = |part: &Part| match (part.source, part.format) {
        (_, Format::Array(length, row_length)) if length == Length::Unknown || row_length == Some(Length::Unknown) => {
            UNKNOWN_LENGTH_COST
        }
        (Source::ReturnValue, Format::Value) if signature.result == TypeKind::Void => {
            5 * usize::from(*planner.return_type != Type::Any)
        }
        (Source::ReturnValue, Format::Value) => 2 * usize::from(signature.result.get_pointee().is_some()),
        _ => 0,
    };
    let cost = plan.parts.iter().map(get_cost).sum();
    (plan, cost)
}

struct Planner<'a> {
    signature: &'a CSignature,
    output_indices: &'a [usize],
    return_type: &'a Type,
}

fn is_list(ty: &Type) -> bool {
    ty.get_container().is_some_and(|container| !container.is_linked())
}

fn get_fixed_length(ty: &Type) -> Option<Length> {
    if let Type::Tuple(items) = ty.strip_optional() { Some(Length::Constant(items.len())) } else { None }
}

impl Planner<'_> {
    fn list_outputs(&self) -> impl Iterator<Item = (usize, &Parameter)> {
        self.output_indices.iter().map(|index| (*index, &self.signature.parameters[*index]))
    }

    /// The outputs after the parameter at `start_index` that can hold a length.
    fn list_counts(&self, start_index: usize) -> impl Iterator<Item = Length> {
        let is_count = |output: &Parameter| output.kind.get_pointee() == Some(&TypeKind::Integer) && !output.is_array();
        let counts = self.list_outputs().filter(move |(index, output)| *index >= start_index && is_count(output));
        counts.map(|(index, _)| Length::Parameter(index))
    }

    fn can_be_list(&self) -> bool {
        is_list(self.return_type) || *self.return_type == Type::Any
    }

    /// An array of `item_kind`, whose rows' lengths are in an output from `start_index` on if it has rows.
    fn plan_array(&self, source: Source, item_kind: &TypeKind, length: Length, start_index: usize) -> ResultPlan {
        let item_type = self.return_type.get_item_type(0);
        let row_lengths_kind = TypeKind::Pointer(TypeKind::Pointer(TypeKind::Integer.into()).into());
        let row_lengths =
            self.list_outputs().find(|(index, output)| *index >= start_index && output.kind == row_lengths_kind);
        let row_length =
            row_lengths.map(|(index, _)| Length::Parameter(index)).or(self.list_counts(start_index).nth(1));
        let row_length = match item_kind.get_pointee() {
            None => None,
            Some(TypeKind::Char | TypeKind::Struct) => row_length.filter(|_| is_list(item_type)),
            Some(_) => row_length.or(get_fixed_length(item_type)).or(is_list(item_type).then_some(Length::Unknown)),
        };
        ResultPlan { parts: vec![Part { source, format: Format::Array(length, row_length) }], has_status: false }
    }

    fn plan_returned_array(&self) -> Option<ResultPlan> {
        let item_kind = self.signature.result.get_pointee().filter(|_| self.can_be_list())?;
        let length = match (item_kind, self.list_counts(0).next()) {
            (TypeKind::Char, _) if !is_list(self.return_type) => return None,
            (_, Some(count)) => count,
            (TypeKind::Struct, None) => return None,
            _ if !is_list(self.return_type) => return None,
            (TypeKind::Pointer(_), None) if item_kind.is_string() => Length::Terminator,
            _ => get_fixed_length(self.return_type).unwrap_or(Length::Unknown),
        };
        Some(self.plan_array(Source::ReturnValue, item_kind, length, 0))
    }

    fn plan_output_array(&self) -> Option<ResultPlan> {
        let (index, output) = self.list_outputs().next().filter(|_| self.can_be_list())?;
        let (pointee, count) = (output.kind.get_pointee()?, self.list_counts(index + 1).next());
        let is_sequence =
            matches!(self.return_type, Type::Sequence(Container::List | Container::Set | Container::Tuple, _));
        let (source, item_kind) = match pointee.get_pointee() {
            Some(item_kind) if !output.is_array() => (Source::StoredPointer(index), item_kind),
            _ if output.is_array() || (is_sequence && !output.is_single()) => (Source::Parameter(index), pointee),
            _ => return None,
        };
        let dimension = output.dimensions.first().and_then(|text| {
            let named_index = self.signature.parameters.iter().position(|parameter| parameter.name == *text);
            named_index.map(Length::Parameter).or(text.parse().ok().map(Length::Constant))
        });
        let returned_count = (self.signature.result == TypeKind::Integer && is_sequence).then_some(Length::ReturnValue);
        let length = match count.or(returned_count) {
            _ if *item_kind == TypeKind::Char && !is_sequence => return None,
            Some(length) => length,
            None if !is_list(self.return_type) && self.signature.result != TypeKind::Void => return None,
            None if self.output_indices.len() > 1 || (*item_kind == TypeKind::Struct && !output.is_array()) => {
                return None;
            }
            None => get_fixed_length(self.return_type).or(dimension).unwrap_or(Length::Unknown),
        };
        Some(self.plan_array(source, item_kind, length, index + 1))
    }

    /// The return value if it has the kata's type, and otherwise the outputs.
    fn plan_values(&self) -> ResultPlan {
        use TypeKind::*;
        let result_kind = &self.signature.result;
        let create_part = |source, kind: &TypeKind| {
            let format = match self.return_type {
                Type::Bool if *kind == Integer => Format::Boolean,
                Type::Sequence(container, _) if !container.is_linked() && self.output_indices.len() < 2 => {
                    Format::Container
                }
                _ => Format::Value,
            };
            Part { source, format: if *kind == Void { Format::Value } else { format } }
        };
        let has_return_type = match (self.return_type, result_kind) {
            (_, Void) => false,
            (Type::Any, _) | (_, Struct | Pointer(_)) => true,
            (Type::Bool, Bool | Integer) | (Type::Int, Integer) | (Type::Float, Float) | (Type::Str, Char | Enum) => {
                true
            }
            _ => false,
        };
        let returned_part = create_part(Source::ReturnValue, result_kind);
        if has_return_type || self.output_indices.is_empty() {
            return ResultPlan { parts: vec![returned_part], has_status: false };
        }
        let outputs = self.list_outputs();
        let mut parts: Vec<_> = outputs
            .map(|(index, output)| create_part(Source::Parameter(index), output.kind.get_pointee().unwrap_or(&Void)))
            .collect();
        let has_scalar_output = self.list_outputs().all(|(_, output)| output.kind.get_pointee() != Some(&Struct));
        let includes_return_value = *result_kind != Void
            && match self.return_type {
                Type::Tuple(items) => items.len() == parts.len() + 1,
                return_type => is_list(return_type) && parts.len() == 1 && has_scalar_output,
            };
        parts.splice(..0, includes_return_value.then_some(returned_part));
        ResultPlan { parts, has_status: *result_kind == Bool && !includes_return_value }
    }
}

impl ResultPlan {
    /// Each source and length is a name and a number.
    pub fn to_value(&self) -> Value {
        let encode_pair = |name: &str, number: usize| Value::list([name.into(), Value::Int(number as i64)]);
        let encode_length = |length| match length {
            Length::Parameter(index) => encode_pair("parameter", index),
            Length::ReturnValue => encode_pair("return_value", 0),
            Length::Constant(count) => encode_pair("constant", count),
            Length::Terminator => encode_pair("terminator", 0),
            Length::Unknown => encode_pair("unknown", 0),
        };
        let encode_part = |part: &Part| {
            let source = match part.source {
                Source::ReturnValue => encode_pair("return_value", 0),
                Source::Parameter(index) => encode_pair("parameter", index),
                Source::StoredPointer(index) => encode_pair("stored_pointer", index),
            };
            match part.format {
                Format::Value => Value::list([source, "value".into()]),
                Format::Boolean => Value::list([source, "boolean".into()]),
                Format::Container => Value::list([source, "container".into()]),
                Format::Array(length, row_length) => Value::list([
                    source,
                    "array".into(),
                    encode_length(length),
                    row_length.map_or(Value::Null, encode_length),
                ]),
            }
        };
        Value::list([Value::list(self.parts.iter().map(encode_part)), Value::Bool(self.has_status)])
    }
}
