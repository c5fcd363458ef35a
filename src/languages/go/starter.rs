//! Starter files in Go.

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use crate::languages::starter::{escape_identifier, group_symbols, merge_overloads};
use crate::model::{Container, Signature, Symbol, SymbolKind, SymbolType, Target, Type};

const KEYWORDS: &str = "break case chan const continue default defer else fallthrough for func go goto if import \
                        interface map package range return select struct switch type var panic";

pub fn render_starter(function: Option<&Signature>) -> String {
    let Some(function) = function else { return render_file(&[render_function("main()")]) };
    let parameters = function.parameters.iter().enumerate().map(|(index, (name, ty))| {
        let is_omitted = index >= function.required_parameter_count && !matches!(ty, Type::Optional(_));
        let ty = if is_omitted { format_type(&Type::Optional(Box::new(ty.clone()))) } else { format_type(ty) };
        format!("{} {ty}", escape_identifier(name.to_lower_camel_case(), KEYWORDS))
    });
    let (name, parameters) = (format_name(&function.name), parameters.collect::<Vec<_>>().join(", "));
    render_file(&[render_function(&format!("{name}({parameters}) {}", format_type(&function.return_type)))])
}

pub fn render_definitions(target: &Target, symbols: &[Symbol]) -> String {
    let (classes, globals) = group_symbols(target, symbols);
    let mut declarations = Vec::new();
    for (class, members) in classes.iter().map(|class| (class.name, &class.members)).chain([("", &globals)]) {
        let is_attribute = |member: &&&Symbol| member.kind == SymbolKind::Attribute;
        let mut field_names: Vec<_> = members.iter().filter(is_attribute).map(|member| &member.name).collect();
        field_names.dedup();
        declarations.extend((!class.is_empty()).then(|| format!("type {class} struct {{\n}}\n")));
        for (member, arity) in merge_overloads(members) {
            let is_duplicate = member.kind == SymbolKind::Method && field_names.contains(&&member.name);
            declarations.extend((!is_duplicate).then(|| render_member(member, class, arity.start() != arity.end())));
        }
    }
    render_file(&declarations)
}

fn render_file(declarations: &[String]) -> String {
    format!("package main\n\n{}", declarations.join("\n"))
}

fn render_function(header: &str) -> String {
    format!("func {} {{\n\tpanic(\"not implemented\")\n}}\n", header.trim_end())
}

fn render_member(symbol: &Symbol, class: &str, is_variadic: bool) -> String {
    let format_symbol_type = |ty: &SymbolType| match ty {
        SymbolType::Void => String::new(),
        SymbolType::Value(ty) => format_type(ty),
        SymbolType::Object(class) => format!("*{class}"),
    };
    let parameters = symbol.parameters.iter().enumerate();
    let parameters = parameters.map(|(index, ty)| format!("arg{} {}", index + 1, format_symbol_type(ty)));
    let parameters = if is_variadic { "args ...any".to_owned() } else { parameters.collect::<Vec<_>>().join(", ") };
    let (name, result) = (format_name(&symbol.name), format_symbol_type(&symbol.return_type));
    let receiver = format!("(receiver *{class})");
    render_function(&match symbol.kind {
        SymbolKind::Variable | SymbolKind::StaticAttribute => return format!("var {name} any\n"),
        SymbolKind::Constructor => format!("New{class}({parameters}) *{class}"),
        SymbolKind::StaticMethod if result == format!("*{class}") => format!("{class}{name}({parameters}) {result}"),
        SymbolKind::Function | SymbolKind::StaticMethod => format!("{name}({parameters}) {result}"),
        SymbolKind::Method | SymbolKind::Attribute => format!("{receiver} {name}({parameters}) {result}"),
        SymbolKind::Length => format!("{receiver} Len() int"),
        SymbolKind::ToString => format!("{receiver} String() string"),
        SymbolKind::Equality => format!("{receiver} Equal(other *{class}) bool"),
        SymbolKind::Index => format!("{receiver} Get({parameters}) {result}"),
    })
}

fn format_name(name: &str) -> String {
    escape_identifier(name.to_upper_camel_case(), "")
}

pub fn format_type(ty: &Type) -> String {
    // A slice cannot be a map's key.
    let format_key = |ty: &Type| match ty {
        Type::Tuple(items) if items.iter().all(|item| *item == items[0]) && !items.is_empty() => {
            format!("[{}]{}", items.len(), format_type(&items[0]))
        }
        Type::Bool | Type::Int | Type::Float | Type::Str | Type::Fraction => format_type(ty),
        _ => "any".to_owned(),
    };
    match ty {
        Type::Any => "any".to_owned(),
        Type::Bool => "bool".to_owned(),
        Type::Int => "int".to_owned(),
        Type::Float => "float64".to_owned(),
        Type::Fraction => "[2]int".to_owned(),
        Type::Str => "string".to_owned(),
        Type::Sequence(Container::Set, item) => format!("map[{}]bool", format_key(item)),
        Type::Sequence(Container::LinkedList, _) => "*ListNode".to_owned(),
        Type::Sequence(Container::Tree, _) => "*TreeNode".to_owned(),
        Type::Sequence(_, item) => format!("[]{}", format_type(item)),
        Type::Tuple(_) => Some(format_key(ty)).filter(|array| array != "any").unwrap_or_else(|| "[]any".to_owned()),
        Type::Dict(key, value) => format!("map[{}]{}", format_key(key), format_type(value)),
        Type::Optional(inner_type) => match format_type(inner_type) {
            text if ["any", "*", "[]", "map["].iter().any(|prefix| text.starts_with(prefix)) => text,
            text => format!("*{text}"),
        },
    }
}
