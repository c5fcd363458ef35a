//! The Rust spelling of a kata's types.

use crate::model::{Container, SymbolType, Type};

pub fn format_borrowed_type(ty: &Type) -> String {
    match ty {
        Type::Str => "&str".to_owned(),
        Type::Sequence(Container::List | Container::Tuple, item) => format!("&[{}]", format_owned_type(item)),
        Type::Optional(inner_type) if **inner_type == Type::Str => "Option<&str>".to_owned(),
        _ => format_owned_type(ty),
    }
}

/// An undeclared type defaults to an integer.
pub fn format_owned_type(ty: &Type) -> String {
    match ty {
        Type::Any | Type::Int => "i64".to_owned(),
        Type::Bool => "bool".to_owned(),
        Type::Fraction => "(i64, i64)".to_owned(),
        Type::Float => "f64".to_owned(),
        Type::Str => "String".to_owned(),
        // A `HashSet` cannot be hashed.
        Type::Sequence(Container::Set, item) => {
            format!("std::collections::HashSet<{}>", format_owned_type(item).replace("HashSet", "BTreeSet"))
        }
        Type::Sequence(Container::LinkedList, _) => "Option<Box<ListNode>>".to_owned(),
        Type::Sequence(Container::Tree, _) => "Option<std::rc::Rc<std::cell::RefCell<TreeNode>>>".to_owned(),
        Type::Sequence(_, item) => format!("Vec<{}>", format_owned_type(item)),
        Type::Tuple(items) if items.len() == 1 => format!("({},)", format_owned_type(&items[0])),
        Type::Tuple(items) => format!("({})", items.iter().map(format_owned_type).collect::<Vec<_>>().join(", ")),
        Type::Dict(key, value) => {
            format!("std::collections::HashMap<{}, {}>", format_owned_type(key), format_owned_type(value))
        }
        Type::Optional(inner_type) if inner_type.get_container().is_some_and(Container::is_linked) => {
            format_owned_type(inner_type)
        }
        Type::Optional(inner_type) => format!("Option<{}>", format_owned_type(inner_type)),
    }
}

pub fn format_symbol_type(ty: &SymbolType) -> String {
    match ty {
        SymbolType::Void => "()".to_owned(),
        SymbolType::Value(ty) => format_owned_type(ty),
        SymbolType::Object(class) => class.clone(),
    }
}
