//! The arguments of a class template: those that the kata declares, or else those that its steps imply.

use super::scope::list_parameters;
use super::types::format_type;
use crate::languages::c::unit::{TranslationUnit, find_function_declarator};
use crate::languages::task::Task;
use crate::model::{Symbol, SymbolKind, SymbolType, Type};
use crate::text::normalize_name;

/// Holds a number, a boolean or a string. `worker/kata_dynamic.hpp` defines it.
pub const DYNAMIC_TYPE: &str = "::kata_worker::Dynamic";

/// The type for the template parameter `name`, which is at `index` in its list.
pub fn choose_template_argument(task: &Task, unit: &TranslationUnit, index: usize, name: &str) -> String {
    let declared_type = task.settings.template_arguments.get(index).map(|ty| vec![SymbolType::Value(ty.clone())]);
    let mut types = declared_type.unwrap_or_else(|| list_used_types(task, unit, name));
    types.dedup();
    let is_number = |ty: &SymbolType| matches!(ty, SymbolType::Value(Type::Int | Type::Float));
    match &types[..] {
        [] => format_type(&Type::Int),
        [SymbolType::Object(class)] => class.clone(),
        [SymbolType::Value(ty)] if *ty != Type::Any => format_type(ty),
        _ if types.iter().all(is_number) => format_type(&Type::Float),
        _ => DYNAMIC_TYPE.to_owned(),
    }
}

/// The type of each value that a step passes to a parameter whose declared type has the template parameter `name`.
fn list_used_types(task: &Task, unit: &TranslationUnit, name: &str) -> Vec<SymbolType> {
    let mut types = Vec::new();
    for (file, method) in unit.list_definitions().filter(|(_, definition)| definition.owner.is_some()) {
        let Some(declarator) = method.arity.as_ref().and_then(|_| find_function_declarator(file, method)) else {
            continue;
        };
        let parameters = list_parameters(declarator);
        let is_use = |symbol: &&Symbol| match symbol.kind {
            SymbolKind::Index => method.name.contains('['),
            _ => {
                normalize_name(&symbol.name) == normalize_name(&method.name)
                    && symbol.parameters.len() <= parameters.len()
            }
        };
        let mentions_name =
            |text: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        for symbol in task.symbols.iter().filter(is_use) {
            let return_type = file.get_node(method).get_field_text("type").filter(|_| symbol.kind == SymbolKind::Index);
            let declared_types = parameters.iter().map(String::as_str).zip(&symbol.parameters);
            let declared_types = declared_types.chain(return_type.map(|text| (text, &symbol.return_type)));
            for (text, used_type) in declared_types.filter(|(text, _)| mentions_name(text)) {
                match used_type {
                    SymbolType::Value(ty @ Type::Sequence(..)) if text.contains(['<', '*', '[']) => {
                        types.push(SymbolType::Value(ty.get_item_type(0).clone()));
                    }
                    SymbolType::Void => {}
                    // A parameter such as `const Bag<T>&` takes an object of the template itself.
                    _ if text.contains('<') => {}
                    _ => types.push(used_type.clone()),
                }
            }
        }
    }
    types
}
