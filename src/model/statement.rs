//! Portable steps, as syntax trees.

use super::value::{Container, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Statement {
    /// A variable, attribute or index to assign `value` to.
    pub assignee: Option<Expression>,
    pub value: Expression,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expression {
    Literal(Value),
    /// A name that an earlier step assigned.
    Variable(String),
    /// A name that the solution defines at its top level.
    Global(String),
    /// A list, tuple or set with an item that is not a literal.
    Sequence(Container, Vec<Expression>),
    /// Likewise a mapping, as its keys and values in turn.
    Map(Vec<Expression>),
    Call {
        callee: Box<Expression>,
        arguments: Vec<Expression>,
    },
    MethodCall {
        receiver: Box<Expression>,
        name: String,
        arguments: Vec<Expression>,
    },
    Attribute {
        receiver: Box<Expression>,
        name: String,
    },
    Index {
        receiver: Box<Expression>,
        index: Box<Expression>,
    },
    Length(Box<Expression>),
    ToString(Box<Expression>),
    Equals(Box<[Expression; 2]>),
}

impl Expression {
    /// The name of the function, class or member that this calls or reads.
    pub fn get_member_name(&self) -> Option<&str> {
        match self {
            Self::Global(name) | Self::MethodCall { name, .. } | Self::Attribute { name, .. } => Some(name),
            Self::Call { callee, .. } => callee.get_member_name(),
            _ => None,
        }
    }

    /// The class that this constructs. By convention, only a class's name starts with a capital.
    pub fn get_constructed_class(&self) -> Option<&str> {
        let Self::Call { callee, .. } = self else { return None };
        callee.as_class_name()
    }

    pub fn as_class_name(&self) -> Option<&str> {
        match self {
            Self::Global(name) if name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase) => {
                Some(name)
            }
            Self::Global(name) if name.len() == 1 && name.starts_with(char::is_uppercase) => Some(name),
            _ => None,
        }
    }
}
