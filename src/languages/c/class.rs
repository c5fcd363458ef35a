//! A kata's class in C: a struct, and the functions whose names start with the class's.

use super::signature::{CSignature, TypeKind};
use crate::languages::task::Task;
use crate::model::{SymbolKind, Target};
use crate::text::normalize_name;

/// A function as a member of a class.
#[derive(Debug)]
pub struct ClassMember {
    /// A constant of the table's `kata_member_kind`.
    pub kind: &'static str,
    pub owner: String,
    /// For a constructor, that of the class.
    pub name: String,
    /// The number of leading parameters that take the object.
    pub receiver_count: usize,
}

/// `first_struct` names the struct that the function's first parameter is or points to.
pub fn find_class_member(task: &Task, signature: &CSignature, first_struct: Option<&str>) -> Option<ClassMember> {
    let constructors = task.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Constructor);
    let target_class = if let Target::Class(name) = task.target { Some(name) } else { None };
    let function_name = normalize_name(&signature.name);
    let split_name =
        |class: &String| Some((class.clone(), function_name.strip_prefix(&normalize_name(class))?.to_owned()));
    let classes = constructors.map(|symbol| &symbol.name).chain(target_class);
    let (class, name) = classes.filter_map(split_name).min_by_key(|(_, name)| name.len())?;
    let takes_pointer = signature.parameters.first().is_some_and(|parameter| parameter.kind != TypeKind::Struct);
    let (kind, owner, name, receiver_count) = match (name.as_str(), first_struct) {
        ("create" | "new", _) => ("kata_constructor", class.clone(), class, 0),
        ("init", Some(owner)) if takes_pointer => ("kata_initializer", owner.to_owned(), class, 1),
        ("free" | "destroy", Some(owner)) if takes_pointer && signature.parameters.len() == 1 => {
            ("kata_destructor", owner.to_owned(), name, 1)
        }
        (_, Some(owner)) => ("kata_method", owner.to_owned(), name, 1),
        (_, None) => ("kata_static_method", class, name, 0),
    };
    Some(ClassMember { kind, owner, name, receiver_count })
}
