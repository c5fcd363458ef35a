//! What decides the roles of a C function's parameters. The generated table holds it as JSON, which the worker
//! passes back in its query.

use serde::{Deserialize, Serialize};

use crate::source::Node;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum TypeKind {
    Void,
    Bool,
    Char,
    Integer,
    Float,
    Enum,
    Struct,
    /// A function or a `FILE`, which no value converts to.
    Opaque,
    /// Also an array, as which a parameter may be written.
    Pointer(Box<TypeKind>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CSignature {
    pub name: String,
    pub result: TypeKind,
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Parameter {
    /// It serves only to resolve the other parameters' `dimensions`, and in messages.
    pub name: String,
    pub kind: TypeKind,
    pub is_const: bool,
    /// The text in each pair of brackets, outermost first.
    pub dimensions: Vec<String>,
    pub usage: Usage,
}

/// How the function's body uses a parameter. C's types do not tell a pointer to one value from an array.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    /// It is subscripted or advanced.
    pub is_indexed: bool,
    /// It is the operand of `*` or `->`.
    pub is_dereferenced: bool,
    /// What it points to is assigned.
    pub is_written: bool,
    /// It is compared with an array's item, as a key is.
    pub is_compared_with_item: bool,
}

impl TypeKind {
    /// The kind of a type that the solution does not define. Any other name of the standard library's is an integer.
    pub fn from_spelling(spelling: &str) -> Self {
        match spelling {
            "void" => Self::Void,
            "bool" | "_Bool" => Self::Bool,
            "char" => Self::Char,
            "float" | "double" | "long double" => Self::Float,
            "FILE" => Self::Opaque,
            _ => Self::Integer,
        }
    }

    pub fn get_pointee(&self) -> Option<&Self> {
        if let Self::Pointer(pointee) = self { Some(pointee) } else { None }
    }

    pub fn is_string(&self) -> bool {
        self.get_pointee() == Some(&Self::Char)
    }

    pub fn is_opaque(&self) -> bool {
        *self == Self::Opaque || self.get_pointee().is_some_and(|pointee| *pointee == Self::Void || pointee.is_opaque())
    }
}

impl Parameter {
    pub fn is_array(&self) -> bool {
        self.usage.is_indexed || !self.dimensions.is_empty()
    }

    /// Whether it points to one value only.
    pub fn is_single(&self) -> bool {
        !self.is_array() && self.usage.is_dereferenced
    }
}

impl Usage {
    pub fn from_body(body: Option<Node>, name: &str) -> Self {
        let mut usage = Self::default();
        let identifiers = body.into_iter().flat_map(Node::tokens);
        for identifier in identifiers.filter(|token| token.kind() == "identifier" && token.text() == name) {
            let Some(parent) = identifier.parent() else { continue };
            let operator = parent.get_field_text("operator").unwrap_or_default();
            match (parent.kind(), operator) {
                ("subscript_expression", _) => usage.is_indexed |= identifier.field_name() == "argument",
                ("update_expression", _) | ("binary_expression", "+" | "-") => usage.is_indexed = true,
                ("assignment_expression", "+=" | "-=") => usage.is_indexed = true,
                ("pointer_expression", "*") | ("field_expression", "->") => usage.is_dereferenced = true,
                ("binary_expression", "==" | "!=" | "<" | ">" | "<=" | ">=") => {
                    usage.is_compared_with_item |= parent.children().any(|node| node.kind() == "subscript_expression");
                }
                _ => {}
            }
            usage.is_written |= is_assigned_through(identifier);
        }
        usage
    }
}

fn is_assigned_through(identifier: Node) -> bool {
    let is_access = |node: &Node| {
        matches!(
            node.kind(),
            "pointer_expression" | "subscript_expression" | "field_expression" | "parenthesized_expression"
        ) && node.named_children().next().is_some_and(|operand| operand.index_range().contains(&identifier.index()))
    };
    let access = identifier.ancestors().take_while(is_access).last();
    access.is_some_and(|access| {
        access.parent_kind() == "update_expression"
            || (access.parent_kind() == "assignment_expression" && access.field_name() == "left")
    })
}
