//! The type argument for a generic definition, where a worker cannot infer it.

use super::task::Task;
use crate::model::{SymbolKind, SymbolType, Type};

/// The first integer, float or string type among the arguments of the kata's calls, other than those of constructors.
pub fn find_scalar_type<'a>(task: &Task<'a>) -> Option<&'a Type> {
    let function_types = task.function.into_iter().flat_map(|function| &function.parameters).map(|(_, ty)| ty);
    let calls = task.symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Constructor);
    let step_types = calls.flat_map(|symbol| &symbol.parameters).filter_map(|ty| match ty {
        SymbolType::Value(ty) => Some(ty),
        _ => None,
    });
    function_types.chain(step_types).find_map(find_leaf_type)
}

fn find_leaf_type(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Sequence(_, item) | Type::Optional(item) | Type::Dict(item, _) => find_leaf_type(item),
        Type::Int | Type::Float | Type::Str => Some(ty),
        _ => None,
    }
}
