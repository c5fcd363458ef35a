//! Starter files in C++.

use heck::ToSnakeCase;

use super::types::{TYPE_HEADERS, format_type};
use crate::languages::starter::{escape_identifier, group_symbols};
use crate::model::{Signature, Symbol, SymbolKind, SymbolType, Target, Type};

const PROGRAM_STARTER: &str =
    "#include <iostream>\n#include <stdexcept>\n\nint main() {\n    throw std::logic_error(\"not implemented\");\n}\n";
const KEYWORDS: &str = "and asm auto bitand bitor bool break case catch char class compl concept const continue \
                        default delete do double else enum explicit export extern false float for friend goto if \
                        inline int long main mutable namespace new not operator or private protected public register \
                        requires return short signed sizeof static struct switch template this throw true try \
                        typedef typename union unsigned using virtual void volatile while xor";

const THROW_STATEMENT: &str = "throw std::logic_error(\"not implemented\");";

pub fn render_starter(function: Option<&Signature>) -> String {
    let Some(function) = function else { return PROGRAM_STARTER.to_owned() };
    let parameters = function.parameters.iter().enumerate().map(|(index, (name, ty))| {
        if index < function.required_parameter_count {
            format!("{} {}", format_parameter_type(ty), format_name(name))
        } else {
            format!("std::optional<{}> {} = std::nullopt", format_type(ty.strip_optional()), format_name(name))
        }
    });
    let parameters = parameters.collect::<Vec<_>>().join(", ");
    let signature = format!("{} {}({parameters})", format_type(&function.return_type), format_name(&function.name));
    add_includes(&render_definition(&signature, ""))
}

pub fn render_definitions(target: &Target, symbols: &[Symbol]) -> String {
    let (classes, globals) = group_symbols(target, symbols);
    let mut parts = Vec::new();
    if classes.len() > 1 {
        parts.push(classes.iter().map(|class| format!("class {};\n", class.name)).collect());
    }
    for class in &classes {
        let members =
            class.members.iter().map(|member| render_definition(&format_declaration(member, class.name), "    "));
        parts.push(format!("class {} {{\npublic:\n{}}};\n", class.name, members.collect::<Vec<_>>().join("\n")));
    }
    parts.extend(globals.iter().map(|global| render_definition(&format_declaration(global, ""), "")));
    add_includes(&parts.join("\n"))
}

/// A header that ends with `;` declares a variable.
fn render_definition(declaration: &str, indent: &str) -> String {
    if declaration.ends_with(';') {
        return format!("{indent}{declaration}\n");
    }
    format!("{indent}{declaration} {{\n{indent}    {THROW_STATEMENT}\n{indent}}}\n")
}

fn add_includes(code: &str) -> String {
    let is_used = |name: &&str| code.contains(&format!("std::{}", name.replace("utility", "pair")));
    let headers = TYPE_HEADERS.into_iter().chain(["ostream"]).filter(is_used).chain(["stdexcept"]);
    format!("{}\n{code}", headers.map(|name| format!("#include <{name}>\n")).collect::<String>())
}

fn format_declaration(symbol: &Symbol, class: &str) -> String {
    let parameters = symbol.parameters.iter().enumerate().map(|(index, ty)| match ty {
        SymbolType::Object(class) => format!("{class}& arg{}", index + 1),
        SymbolType::Value(ty) => format!("{} arg{}", format_parameter_type(ty), index + 1),
        SymbolType::Void => format!("long long arg{}", index + 1),
    });
    let (parameters, name) = (parameters.collect::<Vec<_>>().join(", "), format_name(&symbol.name));
    let return_type = match &symbol.return_type {
        SymbolType::Void => "void".to_owned(),
        SymbolType::Value(ty) => format_type(ty),
        SymbolType::Object(class) => class.clone(),
    };
    let format_variable = || {
        format!(
            "{} {}{{}};",
            return_type.replace("void", "long long"),
            escape_identifier(symbol.name.clone(), KEYWORDS)
        )
    };
    match symbol.kind {
        SymbolKind::Constructor => format!("{class}({parameters})"),
        SymbolKind::Function | SymbolKind::Method => format!("{return_type} {name}({parameters})"),
        SymbolKind::StaticMethod => format!("static {return_type} {name}({parameters})"),
        SymbolKind::Variable => format_variable(),
        SymbolKind::StaticAttribute => format!("static inline {}", format_variable()),
        SymbolKind::Attribute => format!("{return_type} get_{}() const", symbol.name.to_snake_case()),
        SymbolKind::Length => "std::size_t size() const".to_owned(),
        SymbolKind::ToString => format!("friend std::ostream& operator<<(std::ostream& stream, const {class}& object)"),
        SymbolKind::Equality => format!("bool operator==(const {class}& other) const"),
        SymbolKind::Index => format!("{return_type} operator[]({parameters})"),
    }
}

fn format_parameter_type(ty: &Type) -> String {
    match ty {
        Type::Any | Type::Bool | Type::Int | Type::Float => format_type(ty),
        Type::Sequence(container, _) if container.is_linked() => format_type(ty),
        _ => format!("const {}&", format_type(ty)),
    }
}

fn format_name(name: &str) -> String {
    escape_identifier(name.to_snake_case(), KEYWORDS)
}
