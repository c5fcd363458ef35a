//! Operations on values that are not instances of a solution's types.

use std::rc::Rc;

use crate::channel::send_query;
use crate::event::raise_event;
use crate::to_value::ToValue;
use crate::value::{Value, LIST, MAPPING, TUPLE};

pub fn are_equal(left: &Value, right: &Value) -> bool {
    let is_same_object =
        matches!((left, right), (Value::Object(left), Value::Object(right)) if Rc::ptr_eq(left, right));
    let answer = send_query("equals", vec![left.clone(), right.clone(), Value::Bool(is_same_object)]);
    matches!(answer.items(), [Value::Bool(true)])
}

/// The position of `key` in a string, a sequence or a mapping. The error is the event for reading an absent one.
fn find_index(container: &Value, key: &Value) -> Result<usize, Value> {
    let domain = match container {
        Value::Seq(MAPPING, entries) => {
            Value::from_items(LIST, entries.iter().map(|entry| entry.items()[0].clone()).collect())
        }
        _ => count_items(container).to_value(),
    };
    match send_query("index", vec![domain, key.clone()]).items() {
        [Value::Int(index), _] => Ok(*index as usize),
        answer => Err(answer[1].clone()),
    }
}

fn count_items(container: &Value) -> usize {
    container.items().len() + container.text().chars().count()
}

/// `values` start with the receiver. `None` if the operation does not apply to it.
pub fn run_value_operation(operation: &str, values: &mut [Value]) -> Option<Value> {
    Some(match (operation, values) {
        (_, [Value::Object(_) | Value::Record(_) | Value::Class(_), ..]) => return None,
        ("str", [value]) => Value::from_text(&value.format_text(false)),
        ("len", [container @ (Value::Seq(..) | Value::Str(_))]) => count_items(container).to_value(),
        ("call_value", [Value::Closure(closure), arguments @ ..]) => closure.borrow_mut()(arguments),
        ("get_item", [container @ (Value::Seq(..) | Value::Str(_)), key]) => {
            let index = find_index(container, key).unwrap_or_else(|event| raise_event(event.items().to_vec()));
            match container {
                Value::Seq(MAPPING, entries) => entries[index].items()[1].clone(),
                Value::Seq(_, items) => items[index].clone(),
                _ => container.text().chars().nth(index)?.to_value(),
            }
        }
        ("set_item", [container @ Value::Seq(..), key, item]) => {
            let (index, entry) =
                (find_index(container, key), Value::from_items(TUPLE, vec![key.clone(), item.clone()]));
            let Value::Seq(tag, items) = container else { return None };
            match (index, *tag) {
                (Ok(index), MAPPING) => Rc::make_mut(items)[index] = entry,
                (Ok(index), _) => Rc::make_mut(items)[index] = item.clone(),
                (Err(_), MAPPING) => Rc::make_mut(items).push(entry),
                (Err(event), _) => raise_event(event.items().to_vec()),
            }
            Value::Void
        }
        _ => return None,
    })
}
