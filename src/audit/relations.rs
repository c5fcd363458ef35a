//! Invariants between the arguments of every written call, such as an index within a length.

use std::cmp::Ordering;

use crate::generate::compare_values;
use crate::model::Value;

type Predicate = Box<dyn Fn(&[Value]) -> Option<bool> + Sync>;

const MAX_FIELDS: usize = 8;
/// A field's values are distinct, ascending or descending.
const COLUMN_PREDICATES: [fn(&[&Value]) -> bool; 3] = [
    |column| (1..column.len()).all(|index| !column[..index].contains(&column[index])),
    |column| column.is_sorted_by(|a, b| compare_values(a, b).is_le()),
    |column| column.is_sorted_by(|a, b| compare_values(a, b).is_ge()),
];

pub struct Relation {
    /// `None` where the relation does not apply to the arguments.
    predicate: Predicate,
    /// Whether it is almost surely a precondition, so that no input may violate it. Violating another is extrapolation.
    pub is_strict: bool,
}

impl Relation {
    pub fn accepts_call(&self, arguments: &[Value]) -> bool {
        (self.predicate)(arguments) != Some(false)
    }
}

fn get_length(value: &Value) -> Option<f64> {
    let length = value.as_items().map(<[Value]>::len).or_else(|| Some(value.as_str()?.chars().count()));
    length.map(|length| length as f64)
}

fn list_rows(value: &Value) -> Option<Vec<&[Value]>> {
    value.as_items().filter(|rows| !rows.is_empty())?.iter().map(Value::as_items).collect()
}

/// For a list of tuples or records, the values of each field; for a mapping, its values.
fn list_columns(value: &Value) -> Option<Vec<Vec<&Value>>> {
    let rows: Vec<Vec<&Value>> = match value {
        Value::Map(entries) => entries.iter().map(|(_, item)| vec![item]).collect(),
        _ => value.as_items()?.iter().map(list_fields).collect::<Option<_>>()?,
    };
    let field_count = rows.iter().map(Vec::len).min()?.min(MAX_FIELDS);
    Some((0..field_count).map(|index| rows.iter().map(|row| row[index]).collect()).collect())
}

fn list_fields(row: &Value) -> Option<Vec<&Value>> {
    match row {
        Value::Map(entries) => Some(entries.iter().map(|(_, field)| field).collect()),
        _ => Some(row.as_items()?.iter().collect()),
    }
}

pub fn infer_relations(calls: &[&[Value]]) -> Vec<Relation> {
    let (parameter_count, mut candidates) = (calls.iter().map(|call| call.len()).max().unwrap_or_default(), Vec::new());
    let has_many_calls = calls.len() >= 3;
    let mut add_relation = |is_strict, predicate: Predicate| candidates.push(Relation { predicate, is_strict });
    for left_index in 0..parameter_count {
        add_relation(false, Box::new(move |call| Some(call.get(left_index)?.as_float()? != 0.0)));
        add_relation(
            true,
            Box::new(move |call| {
                list_rows(call.get(left_index)?).map(|rows| rows.iter().all(|row| row.len() == rows[0].len()))
            }),
        );
        add_relation(
            false,
            Box::new(move |call| list_rows(call.get(left_index)?).map(|rows| rows.len() == rows[0].len())),
        );
        for is_ordered in [Ordering::is_le, Ordering::is_lt] {
            let is_interval = move |row: &&[Value]| matches!(row, [start, end] if start.as_float().and(end.as_float()).is_some() && is_ordered(compare_values(start, end)));
            add_relation(
                is_ordered(Ordering::Equal),
                Box::new(move |call| list_rows(call.get(left_index)?).map(|rows| rows.iter().all(is_interval))),
            );
        }
        let field_count =
            calls.iter().filter_map(|call| list_columns(call.get(left_index)?)).map(|columns| columns.len()).max();
        for field_index in 0..field_count.unwrap_or_default() {
            for holds_for_column in COLUMN_PREDICATES {
                let get_column = move |call: &[Value]| {
                    Some(holds_for_column(list_columns(call.get(left_index)?)?.get(field_index)?))
                };
                add_relation(false, Box::new(get_column));
            }
        }
        let has_long_list =
            |call: &&[Value]| call.get(left_index).and_then(Value::as_items).is_some_and(|items| items.len() >= 4);
        if calls.iter().any(has_long_list) {
            add_relation(
                true,
                Box::new(move |call| {
                    Some(
                        call.get(left_index)?
                            .as_items()?
                            .is_sorted_by(|left, right| compare_values(left, right).is_ge()),
                    )
                }),
            );
        }
        for right_index in (0..parameter_count).filter(|right_index| *right_index != left_index) {
            // A number that is compared with the items, and not with their count, would not stay within the length.
            let get_index_and_length =
                move |call: &[Value]| call.get(left_index)?.as_float().zip(get_length(call.get(right_index)?));
            add_relation(
                has_many_calls,
                Box::new(move |call| get_index_and_length(call).map(|(index, length)| (0.0..=length).contains(&index))),
            );
            add_relation(
                false,
                Box::new(move |call| get_index_and_length(call).map(|(index, length)| (0.0..length).contains(&index))),
            );
            add_relation(
                false,
                Box::new(move |call| Some(call.get(left_index)?.as_float()? <= call.get(right_index)?.as_float()?)),
            );
            add_relation(
                has_many_calls,
                Box::new(move |call| Some(get_length(call.get(left_index)?)? == get_length(call.get(right_index)?)?)),
            );
            add_relation(
                false,
                Box::new(move |call| Some(call.get(right_index)?.as_items()?.contains(call.get(left_index)?))),
            );
        }
    }
    candidates.retain(|relation| {
        let results: Vec<_> = calls.iter().filter_map(|call| (relation.predicate)(call)).collect();
        !results.is_empty() && results.iter().all(|is_satisfied| *is_satisfied)
    });
    candidates
}
