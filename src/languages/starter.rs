//! Helpers for rendering starter files.

use std::ops::RangeInclusive;

use crate::model::{Symbol, SymbolKind, Target};

/// Makes `name` a valid identifier: not one of the space-separated `keywords`, and not starting with a digit.
pub fn escape_identifier(name: String, keywords: &str) -> String {
    if !name.starts_with(|c: char| !c.is_numeric()) {
        format!("_{name}")
    } else if keywords.split(' ').any(|keyword| keyword == name) {
        format!("{name}_")
    } else {
        name
    }
}

/// A class that a starter file must define.
#[derive(Debug)]
pub struct StarterClass<'a> {
    pub name: &'a str,
    /// Its constructors first.
    pub members: Vec<&'a Symbol>,
}

/// The classes, and the top-level functions and variables, that `target` names or `symbols` use.
pub fn group_symbols<'a>(target: &'a Target, symbols: &'a [Symbol]) -> (Vec<StarterClass<'a>>, Vec<&'a Symbol>) {
    let is_global = |symbol: &&Symbol| matches!(symbol.kind, SymbolKind::Function | SymbolKind::Variable);
    let globals: Vec<_> = symbols.iter().filter(is_global).collect();
    let is_class = |name: &&str| {
        matches!(target, Target::Class(_))
            || (name.starts_with(char::is_uppercase) && globals.iter().all(|symbol| symbol.name != *name))
    };
    let mut classes: Vec<StarterClass> = Vec::new();
    for name in target
        .list_names()
        .into_iter()
        .filter(is_class)
        .chain(symbols.iter().filter_map(|symbol| symbol.owner.as_deref()))
    {
        if classes.iter().all(|class| class.name != name) {
            classes.push(StarterClass { name, members: Vec::new() });
        }
    }
    for symbol in symbols.iter().filter(|symbol| !is_global(symbol)) {
        // A receiver of unknown class is most likely an instance of the first.
        let class = classes.iter_mut().find(|class| symbol.owner.as_ref().is_none_or(|owner| owner == class.name));
        let should_add_member = |class: &&mut StarterClass| {
            let is_same_member = |existing_member: &&Symbol| {
                (existing_member.kind, &existing_member.name, existing_member.parameters.len())
                    == (symbol.kind, &symbol.name, symbol.parameters.len())
            };
            !(class.members.iter().any(is_same_member) || symbol.kind == SymbolKind::Method && symbol.name.is_empty())
        };
        class.filter(should_add_member).into_iter().for_each(|class| class.members.push(symbol));
    }
    classes.iter_mut().for_each(|class| class.members.sort_by_key(|member| member.kind != SymbolKind::Constructor));
    (classes, globals)
}

/// For a language without overloading: each name once, with the least and the most arguments that it gets.
pub fn merge_overloads<'a>(symbols: &[&'a Symbol]) -> Vec<(&'a Symbol, RangeInclusive<usize>)> {
    let mut merged_symbols: Vec<(&Symbol, RangeInclusive<usize>)> = Vec::new();
    for symbol in symbols {
        let parameter_count = symbol.parameters.len();
        match merged_symbols.iter_mut().find(|(merged_symbol, _)| {
            merged_symbol.name == symbol.name && (merged_symbol.kind == symbol.kind || !symbol.name.is_empty())
        }) {
            Some((_, arity)) => *arity = parameter_count.min(*arity.start())..=parameter_count.max(*arity.end()),
            None => merged_symbols.push((symbol, parameter_count..=parameter_count)),
        }
    }
    merged_symbols
}
