//! Starter files in Python.

use std::ops::RangeInclusive;

use heck::ToSnakeCase;

use crate::languages::starter::{escape_identifier, group_symbols, merge_overloads};
use crate::model::{Container, Signature, Symbol, SymbolKind, Target, Type};

const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
                        global if import in is lambda nonlocal not or pass raise return try while with yield";

pub fn render_starter(function: Option<&Signature>) -> String {
    let Some(function) = function else {
        return "def main():\n    raise NotImplementedError\n\n\nif __name__ == \"__main__\":\n    main()\n".to_owned();
    };
    let parameters = function.parameters.iter().enumerate().map(|(index, (name, ty))| {
        let default_suffix = if index < function.required_parameter_count { "" } else { " = None" };
        format!("{}: {}{default_suffix}", escape_identifier(name.to_snake_case(), KEYWORDS), format_annotation(ty))
    });
    let (name, parameters) = (
        escape_identifier(function.name.replace(['-', '$'], "_"), KEYWORDS),
        parameters.collect::<Vec<_>>().join(", "),
    );
    let return_type = format_annotation(&function.return_type);
    format!(
        "from __future__ import annotations\n\n\ndef {name}({parameters}) -> {return_type}:\n    raise NotImplementedError\n"
    )
}

pub fn render_definitions(target: &Target, symbols: &[Symbol]) -> String {
    let (classes, globals) = group_symbols(target, symbols);
    let render_symbols = |symbols: &[&Symbol], indent| {
        merge_overloads(symbols)
            .into_iter()
            .map(|(symbol, arity)| render_symbol(symbol, arity, indent))
            .collect::<Vec<_>>()
    };
    let classes = classes.iter().map(|class| {
        let body = if class.members.is_empty() {
            "    pass\n".to_owned()
        } else {
            render_symbols(&class.members, "    ").join("\n")
        };
        format!("class {}:\n{body}", class.name)
    });
    let undeclared_functions = target
        .list_names()
        .into_iter()
        .filter(|name| !name.starts_with(char::is_uppercase) && globals.iter().all(|symbol| symbol.name != *name));
    let undeclared_functions = undeclared_functions.map(|name| {
        format!("def {}(*args):\n    raise NotImplementedError\n", escape_identifier(name.to_owned(), KEYWORDS))
    });
    classes.chain(render_symbols(&globals, "")).chain(undeclared_functions).collect::<Vec<_>>().join("\n\n")
}

/// `arity` is the range of the numbers of arguments that it gets.
fn render_symbol(symbol: &Symbol, arity: RangeInclusive<usize>, indent: &str) -> String {
    let name = escape_identifier(symbol.name.clone(), KEYWORDS);
    let (decorator, name, has_self) = match symbol.kind {
        SymbolKind::Variable | SymbolKind::StaticAttribute => return format!("{indent}{name} = ...\n"),
        SymbolKind::Function => ("", &name[..], false),
        SymbolKind::StaticMethod => ("    @staticmethod\n", &name[..], false),
        SymbolKind::Method => ("", &name[..], true),
        // An annotation creates no descriptor, so the constructor can assign the attribute.
        SymbolKind::Attribute => return format!("{indent}{name}: object  # an attribute or a property\n"),
        SymbolKind::Constructor => ("", "__init__", true),
        SymbolKind::Length => ("", "__len__", true),
        SymbolKind::ToString => ("", "__str__", true),
        SymbolKind::Equality => ("", "__eq__", true),
        SymbolKind::Index => ("", "__getitem__", true),
    };
    let parameters = (1..=*arity.end())
        .map(|ordinal| format!("arg{ordinal}{}", if ordinal > *arity.start() { "=None" } else { "" }));
    let parameters: Vec<_> = has_self.then(|| "self".to_owned()).into_iter().chain(parameters).collect();
    format!("{decorator}{indent}def {name}({}):\n{indent}    raise NotImplementedError\n", parameters.join(", "))
}

fn format_annotation(ty: &Type) -> String {
    match ty {
        Type::Any => "object".to_owned(),
        Type::Sequence(Container::Tuple, item) => format!("tuple[{}, ...]", format_annotation(item)),
        Type::Sequence(Container::Set, item) => format!("set[{}]", format_annotation(item)),
        Type::Sequence(Container::LinkedList, _) => "ListNode | None".to_owned(),
        Type::Sequence(Container::Tree, _) => "TreeNode | None".to_owned(),
        Type::Fraction => "Fraction".to_owned(),
        Type::Sequence(_, item) => format!("list[{}]", format_annotation(item)),
        Type::Tuple(items) => format!("tuple[{}]", items.iter().map(format_annotation).collect::<Vec<_>>().join(", ")),
        Type::Dict(key, value) => format!("dict[{}, {}]", format_annotation(key), format_annotation(value)),
        Type::Optional(inner_type) => format!("{} | None", format_annotation(inner_type)),
        scalar_type => scalar_type.to_string(),
    }
}
