//! Answering a worker's queries. They come from a solution's process, so they are untrusted.

use super::console::is_console_command;
use super::members::{Attempt, BindingError, Idioms, Member, MemberKind, MemberRequest, Visibility};
use super::nodes::{NODE_KINDS, NodeField, NodeKind, find_node_shape};
use super::values::{are_equal, find_index};
use crate::model::{Container, Signature, Value};
use crate::text::normalize_name;

/// The most members, classes or fields of a query that are considered.
const MAX_DESCRIPTIONS: usize = 5000;
const MAX_NAME_BYTES: usize = 1000;

/// What the answers depend on, apart from the query.
#[derive(Debug, Clone, Copy)]
pub struct Interface<'a> {
    pub idioms: &'a Idioms,
    /// The function under test, with the kata's types.
    pub function: Option<&'a Signature>,
}

/// The items of the answer. `None` if `query` is malformed or has another name.
pub fn answer_query(query: &[Value], interface: Interface) -> Option<Vec<Value>> {
    Some(match (query.first()?.as_str()?, &query[1..]) {
        ("member", [operation, name, Value::Int(count), owner, members]) => {
            let (operation, name) = (operation.as_str()?, parse_name(name)?);
            let request = MemberRequest { operation, name, argument_count: usize::try_from(*count).ok()? };
            answer_member_query(request, owner.as_str()?, &parse_list(members, parse_member)?, interface.idioms)
        }
        ("normalize", [name]) => vec![Value::Str(normalize_name(name.as_str()?))],
        ("node", [usage, classes]) => answer_node_query(&interface.list_node_kinds(usage.as_str()?), classes)?,
        ("declares", [container]) => {
            let container = parse_container(container.as_str()?)?;
            vec![Value::Bool(interface.declares_container(container))]
        }
        ("equals", [left, right, Value::Bool(is_same_object)]) => {
            vec![Value::Bool(are_equal(left, right, *is_same_object))]
        }
        ("index", [domain, key]) => match find_index(domain, key) {
            Ok(index) => vec![encode_index(index), Value::Null],
            Err(message) => {
                let event =
                    ["exception".into(), Value::list([]), Value::Str(message), Value::list([]), Value::Bool(true)];
                vec![Value::Null, Value::list(event)]
            }
        },
        ("console", [command]) => vec![Value::Bool(is_console_command(command.as_str()?))],
        _ => return None,
    })
}

impl Interface<'_> {
    fn declares_container(&self, container: Container) -> bool {
        let mut types = (self.function.into_iter())
            .flat_map(|function| function.parameters.iter().map(|(_, ty)| ty).chain([&function.return_type]));
        types.any(|ty| ty.find_item_type(container).is_some())
    }

    /// A result is read as nodes only if the kata declares their type.
    fn list_node_kinds(&self, usage: &str) -> Vec<NodeKind> {
        let is_allowed = |kind: &NodeKind| match usage {
            "result" => self.declares_container(kind.container),
            _ => parse_container(usage).is_none_or(|container| container == kind.container),
        };
        NODE_KINDS.into_iter().filter(is_allowed).collect()
    }
}

fn parse_container(tag: &str) -> Option<Container> {
    match tag {
        "L" => Some(Container::LinkedList),
        "B" => Some(Container::Tree),
        _ => None,
    }
}

fn parse_list<'a, T>(list: &'a Value, parse_item: impl Fn(&'a [Value]) -> Option<T>) -> Option<Vec<T>> {
    list.as_items()?.iter().take(MAX_DESCRIPTIONS).map(|item| parse_item(item.as_items()?)).collect()
}

fn parse_name(name: &Value) -> Option<&str> {
    name.as_str().map(|name| &name[..name.floor_char_boundary(MAX_NAME_BYTES)])
}

fn parse_member(description: &[Value]) -> Option<Member<'_>> {
    let [name, kind, owner, visibility, Value::Int(parameter_count)] = description else { return None };
    let kind = match kind.as_str()? {
        "method" => MemberKind::Method,
        "field" => MemberKind::Field,
        "constructor" => MemberKind::Constructor,
        "class" => MemberKind::Class,
        _ => return None,
    };
    let visibility = match visibility.as_str()? {
        "public" => Visibility::Public,
        "internal" => Visibility::Internal,
        "private" => Visibility::Private,
        _ => return None,
    };
    let (name, parameter_count) = (parse_name(name).unwrap_or_default(), usize::try_from(*parameter_count).ok());
    Some(Member { name, kind, owner: owner.as_str()?, visibility, parameter_count })
}

fn encode_index(index: usize) -> Value {
    Value::Int(index as i64)
}

fn answer_member_query(request: MemberRequest, owner: &str, members: &[Member], idioms: &Idioms) -> Vec<Value> {
    let encode_attempt =
        |attempt: Attempt| Value::list([encode_index(attempt.member_index), Value::Bool(attempt.is_lenient)]);
    let event = match request.bind_member(idioms, members) {
        Ok(attempts) => return vec![Value::list(attempts.into_iter().map(encode_attempt)), Value::Null],
        Err(BindingError::NotFound(name)) => {
            let is_listed = |member: &&Member| member.visibility != Visibility::Private || owner.is_empty();
            let mut names: Vec<_> = members.iter().filter(is_listed).map(|member| member.name).collect();
            names.retain(|name| !name.starts_with('_'));
            names.dedup();
            let names = Value::list(names.into_iter().map(Value::from));
            vec!["member_not_found".into(), Value::Str(name), owner.into(), names]
        }
        Err(BindingError::NotPublic(name)) => vec!["member_not_public".into(), Value::Str(name), owner.into()],
        Err(BindingError::TooManyArguments { name, parameter_count }) => {
            let argument_count = request.argument_count;
            let message = format!(
                "`{name}` has {parameter_count} parameter(s), but the case passes {argument_count} argument(s)"
            );
            vec!["signature_mismatch".into(), Value::Str(message)]
        }
    };
    vec![Value::list([]), Value::list(event)]
}

/// The class with a kind's conventional name is preferred, and then the first.
fn answer_node_query(kinds: &[NodeKind], classes: &Value) -> Option<Vec<Value>> {
    fn parse_field(field: &[Value]) -> Option<NodeField<'_>> {
        let [name, is_link] = field else { return None };
        let is_link = if let Value::Bool(is_link) = is_link { Some(*is_link) } else { None };
        Some(NodeField { name: name.as_str().unwrap_or_default(), is_link })
    }
    let shapes = parse_list(classes, |class| {
        let [name, fields] = class else { return None };
        Some((name.as_str()?, find_node_shape(&parse_list(fields, parse_field)?, kinds)))
    })?;
    let shapes = shapes.into_iter().enumerate().filter_map(|(index, (name, shape))| Some((index, name, shape?)));
    let best_shape = shapes.min_by_key(|(_, name, _)| kinds.iter().all(|kind| kind.class_name != *name));
    Some(best_shape.map_or_else(Vec::new, |(class_index, _, shape)| {
        let tag = shape.get_tag();
        let link_indices = Value::list(shape.link_indices.into_iter().map(encode_index));
        vec![encode_index(class_index), tag.into(), encode_index(shape.value_index), link_indices]
    }))
}
