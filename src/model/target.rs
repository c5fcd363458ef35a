//! What a kata asks a student to write.

use super::types::Type;

#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    Function(Signature),
    Class(String),
    /// Functions, classes and variables, by name.
    Definitions(Vec<String>),
    Program,
}

/// A function, as its kata declares it or as its cases imply.
#[derive(Debug, Clone, PartialEq)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<(String, Type)>,
    /// How many arguments every case passes. The other parameters need defaults.
    pub required_parameter_count: usize,
    pub return_type: Type,
}

/// A definition that a kata's written steps use, with the types that they imply.
#[derive(Debug, Clone, PartialEq)]
pub struct Symbol {
    pub kind: SymbolKind,
    /// The class, for a member whose receiver's class is known.
    pub owner: Option<String>,
    /// Empty for the kinds that are operators.
    pub name: String,
    pub parameters: Vec<SymbolType>,
    pub return_type: SymbolType,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Variable,
    Constructor,
    Method,
    StaticMethod,
    Attribute,
    StaticAttribute,
    Length,
    ToString,
    Equality,
    Index,
}

#[derive(Debug, Clone, PartialEq)]
pub enum SymbolType {
    /// No step uses the result.
    Void,
    Value(Type),
    /// An instance of this class.
    Object(String),
}

impl Target {
    /// The top-level names that a solution must define.
    pub fn list_names(&self) -> Vec<&str> {
        match self {
            Self::Function(Signature { name, .. }) | Self::Class(name) => vec![name],
            Self::Definitions(names) => names.iter().map(String::as_str).collect(),
            Self::Program => Vec::new(),
        }
    }

    pub fn as_function(&self) -> Option<&Signature> {
        if let Self::Function(signature) = self { Some(signature) } else { None }
    }

    pub fn is_program(&self) -> bool {
        matches!(self, Self::Program)
    }
}
