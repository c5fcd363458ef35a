//! The C++ spelling of a kata's types.

use crate::model::{Container, Type};

/// The headers that [`format_type`] needs.
pub const TYPE_HEADERS: [&str; 7] = ["map", "optional", "set", "string", "tuple", "utility", "vector"];

/// An undeclared type defaults to an integer.
pub fn format_type(ty: &Type) -> String {
    match ty {
        Type::Any | Type::Int => "long long".to_owned(),
        Type::Bool => "bool".to_owned(),
        Type::Fraction => "std::pair<long long, long long>".to_owned(),
        Type::Float => "double".to_owned(),
        Type::Str => "std::string".to_owned(),
        Type::Sequence(Container::Set, item) => format!("std::set<{}>", format_type(item)),
        Type::Sequence(Container::LinkedList, _) => "ListNode*".to_owned(),
        Type::Sequence(Container::Tree, _) => "TreeNode*".to_owned(),
        Type::Sequence(_, item) => format!("std::vector<{}>", format_type(item)),
        Type::Tuple(items) => {
            let kind = if items.len() == 2 { "pair" } else { "tuple" };
            format!("std::{kind}<{}>", items.iter().map(format_type).collect::<Vec<_>>().join(", "))
        }
        Type::Dict(key, value) => format!("std::map<{}, {}>", format_type(key), format_type(value)),
        Type::Optional(inner_type) if inner_type.get_container().is_some_and(Container::is_linked) => {
            format_type(inner_type)
        }
        Type::Optional(inner_type) => format!("std::optional<{}>", format_type(inner_type)),
    }
}
