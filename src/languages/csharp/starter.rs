//! Starter files in C#.

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use crate::languages::starter::{escape_identifier, group_symbols};
use crate::model::{Container, Signature, Symbol, SymbolKind, SymbolType, Target, Type};

const KEYWORDS: &str = "abstract as base bool break byte case catch char checked class const continue decimal default \
                        delegate do double else enum event explicit extern false finally fixed float for foreach goto if \
                        implicit in int interface internal is lock long namespace new null object operator out override \
                        params private protected public readonly ref return sbyte sealed short sizeof stackalloc static \
                        string struct switch this throw true try typeof uint ulong unchecked unsafe ushort using virtual \
                        void volatile while";

pub fn render_starter(function: Option<&Signature>) -> String {
    let Some(function) = function else {
        return render_class("Program", &["static void Main(string[] args)".to_owned()]);
    };
    let parameters = function.parameters.iter().enumerate().map(|(index, (name, ty))| {
        let default_value = if index < function.required_parameter_count { "" } else { " = default" };
        format!("{} {}{default_value}", format_type(ty), escape_identifier(name.to_lower_camel_case(), KEYWORDS))
    });
    let (name, parameters) = (format_name(&function.name), parameters.collect::<Vec<_>>().join(", "));
    let signature = format!("static {} {name}({parameters})", format_type(&function.return_type));
    render_class(&format!("{name}Solution"), &[signature])
}

pub fn render_definitions(target: &Target, symbols: &[Symbol]) -> String {
    let (classes, globals) = group_symbols(target, symbols);
    let render_members = |name: &str, members: &[&Symbol]| {
        render_class(name, &members.iter().map(|member| format_declaration(member, name)).collect::<Vec<_>>())
    };
    let mut class_texts: Vec<_> = classes.iter().map(|class| render_members(class.name, &class.members)).collect();
    class_texts.extend((!globals.is_empty()).then(|| render_members("Solution", &globals)));
    class_texts.join("\n")
}

/// A header without parentheses declares a property or an indexer.
fn render_class(name: &str, headers: &[String]) -> String {
    let members = headers.iter().map(|header| match header.ends_with(')') {
        true => format!("    public {header}\n    {{\n        throw new NotImplementedException();\n    }}\n"),
        false => format!("    public {header} => throw new NotImplementedException();\n"),
    });
    format!("public class {name}\n{{\n{}}}\n", members.collect::<Vec<_>>().join("\n"))
}

fn format_declaration(symbol: &Symbol, class: &str) -> String {
    let format_symbol_type = |ty: &SymbolType| match ty {
        SymbolType::Void => "object".to_owned(),
        SymbolType::Value(ty) => format_type(ty),
        SymbolType::Object(class) => class.clone(),
    };
    let parameters =
        symbol.parameters.iter().enumerate().map(|(index, ty)| format!("{} arg{}", format_symbol_type(ty), index + 1));
    let (parameters, name) = (parameters.collect::<Vec<_>>().join(", "), format_name(&symbol.name));
    let value_type = format_symbol_type(&symbol.return_type);
    let return_type = if symbol.return_type == SymbolType::Void { "void" } else { &value_type };
    match symbol.kind {
        SymbolKind::Constructor => format!("{class}({parameters})"),
        SymbolKind::Function | SymbolKind::StaticMethod => format!("static {return_type} {name}({parameters})"),
        SymbolKind::Method => format!("{return_type} {name}({parameters})"),
        SymbolKind::Variable | SymbolKind::StaticAttribute => format!("static {value_type} {name}"),
        SymbolKind::Attribute => format!("{value_type} {name}"),
        SymbolKind::Length => "int Count".to_owned(),
        SymbolKind::ToString => "override string ToString()".to_owned(),
        SymbolKind::Equality => "override bool Equals(object? other)".to_owned(),
        SymbolKind::Index => format!("{value_type} this[{parameters}]"),
    }
}

fn format_name(name: &str) -> String {
    escape_identifier(name.to_upper_camel_case(), "")
}

pub fn format_type(ty: &Type) -> String {
    match ty {
        Type::Any => "object".to_owned(),
        Type::Bool => "bool".to_owned(),
        Type::Int => "long".to_owned(),
        Type::Float => "double".to_owned(),
        Type::Fraction => "(long, long)".to_owned(),
        Type::Str => "string".to_owned(),
        Type::Sequence(Container::Set, item) => format!("HashSet<{}>", format_type(item)),
        Type::Sequence(Container::LinkedList, _) => "ListNode".to_owned(),
        Type::Sequence(Container::Tree, _) => "TreeNode".to_owned(),
        Type::Sequence(_, item) => format!("List<{}>", format_type(item)),
        Type::Tuple(items) if (2..8).contains(&items.len()) => {
            format!("({})", items.iter().map(format_type).collect::<Vec<_>>().join(", "))
        }
        Type::Tuple(_) => "List<object>".to_owned(),
        Type::Dict(key, value) => format!("Dictionary<{}, {}>", format_type(key), format_type(value)),
        Type::Optional(inner_type) => format!("{}?", format_type(inner_type)),
    }
}
