use proptest::prelude::*;

use super::members::{Attempt, BindingError, Member, MemberKind, MemberRequest, Visibility};
use super::values::{are_equal, find_index};
use super::*;
use crate::model::{Container, Record, Value, arbitrary};

const IDIOMS: Idioms = Idioms { length: &["size", "length"], ..Idioms::NONE };

fn create_method(name: &str, parameter_count: usize) -> Member<'_> {
    let (kind, visibility) = (MemberKind::Method, Visibility::Public);
    Member { name, kind, owner: "", visibility, parameter_count: Some(parameter_count) }
}

fn create_field(name: &str, visibility: Visibility) -> Member<'_> {
    Member { kind: MemberKind::Field, visibility, parameter_count: None, ..create_method(name, 0) }
}

fn bind_first<'a>(operation: &str, name: &str, count: usize, members: &[Member<'a>]) -> Result<&'a str, BindingError> {
    let attempts = MemberRequest { operation, name, argument_count: count }.bind_member(&IDIOMS, members)?;
    Ok(members[attempts[0].member_index].name)
}

#[test]
fn an_accessor_precedes_an_internal_field_and_follows_a_public_one() {
    for (visibility, expected) in [(Visibility::Public, "size"), (Visibility::Internal, "getSize")] {
        let members = [create_method("getSize", 0), create_field("size", visibility)];
        assert_eq!(bind_first("get_attribute", "size", 0, &members), Ok(expected));
    }
    let members = [create_field("_size", Visibility::Public), create_method("set_size", 1)];
    assert_eq!(bind_first("set_attribute", "size", 1, &members), Ok("set_size"));
}

#[test]
fn a_failed_binding_names_its_cause() {
    let members = [create_field("size", Visibility::Private), create_method("pop", 0), create_method("__len__", 0)];
    assert_eq!(bind_first("len", "", 0, &members), Err(BindingError::NotPublic("size".to_owned())));
    assert_eq!(bind_first("len", "", 0, &members[1..]), Err(BindingError::NotFound("size".to_owned())));
    assert_eq!(bind_first("call_method", "len", 0, &members), Err(BindingError::NotFound("len".to_owned())));
    let error = BindingError::TooManyArguments { name: "pop".to_owned(), parameter_count: 0 };
    assert_eq!(bind_first("call_method", "pop", 1, &members), Err(error));
}

#[test]
fn overloads_are_tried_by_arity_and_then_by_strictness() {
    let members = [2, 1, 0, 1].map(|parameter_count| create_method("add", parameter_count));
    let request = MemberRequest { operation: "call_method", name: "add", argument_count: 1 };
    let expected = [(1, false), (3, false), (1, true), (3, true), (0, true)];
    let expected = expected.map(|(member_index, is_lenient)| Attempt { member_index, is_lenient });
    assert_eq!(request.bind_member(&IDIOMS, &members), Ok(expected.into()));
}

#[test]
fn a_node_is_recognized_by_its_declared_links_or_by_its_types() {
    let find_shape = |fields: &[(&str, Option<bool>)]| {
        let fields: Vec<_> = fields.iter().map(|&(name, is_link)| NodeField { name, is_link }).collect();
        find_node_shape(&fields, &NODE_KINDS).map(|shape| (shape.container, shape.value_index, shape.link_indices))
    };
    let (link, other) = (Some(true), Some(false));
    assert_eq!(find_shape(&[("prev", link), ("next", link), ("x", other)]), Some((Container::LinkedList, 2, vec![1])));
    assert_eq!(find_shape(&[("key", other), ("low", link), ("high", link)]), Some((Container::Tree, 0, vec![1, 2])));
    assert_eq!(find_shape(&[("a", None), ("data", None), ("next", None)]), Some((Container::LinkedList, 1, vec![2])));
    assert_eq!(find_shape(&[("val", other), ("left", other), ("right", other)]), None);
}

#[test]
fn an_object_without_an_equality_equals_only_itself() {
    let fields = vec![("x".to_owned(), Value::Int(1))];
    let point = Value::Record(Box::new(Record { class: "P".to_owned(), fields, is_positional: true }));
    assert_eq!([false, true].map(|is_same_object| are_equal(&point, &point, is_same_object)), [false, true]);
    assert!(are_equal(&Value::Int(1), &Value::Float(1.0), false));
    assert!(!are_equal(&Value::Float(0.1 + 0.2), &Value::Float(0.3), false));
}

#[test]
fn an_index_counts_from_either_end() {
    let indices = [-4, -3, 2, 3].map(|index| find_index(&Value::Int(3), &Value::Int(index)).ok());
    assert_eq!(indices, [None, Some(0), Some(2), None]);
    assert_eq!(find_index(&Value::list(["a".into()]), &"b".into()), Err("the mapping has no key \"b\"".to_owned()));
}

#[test]
fn only_console_commands_are_ignored() {
    assert!(["CLS", "pause > nul", "cls || clear", "cmd.exe /c cls"].into_iter().all(is_console_command));
    assert!(!["clear; ls", "sh -c true", "é"].into_iter().any(is_console_command));
}

proptest! {
    #![proptest_config(arbitrary::create_seeded_config())]

    #[test]
    fn any_query_is_answered_or_rejected(
        name in "member|normalize|node|declares|equals|index|console",
        items in prop::collection::vec(arbitrary::create_value_strategy(), 0..6),
    ) {
        let query: Vec<_> = [Value::Str(name)].into_iter().chain(items).collect();
        let answer = answer_query(&query, Interface { idioms: &IDIOMS, function: None });
        prop_assert!(answer.is_none_or(|items| items.iter().all(crate::protocol::is_literal)));
    }
}
