//! Starter files in Java.

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use crate::languages::starter::{escape_identifier, group_symbols};
use crate::model::{Container, Signature, Symbol, SymbolKind, SymbolType, Target, Type};

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do double \
                        else enum extends false final finally float for goto if implements import instanceof int \
                        interface long native new null package private protected public return short static strictfp \
                        super switch synchronized this throw throws transient true try void volatile while \
                        clone equals finalize getClass hashCode notify notifyAll toString wait yield";

pub fn render_starter(function: Option<&Signature>) -> String {
    let Some(function) = function else {
        return render_file(&[render_class("Main", &["static void main(String[] args)".to_owned()])]);
    };
    let parameters = function.parameters.iter().enumerate().map(|(index, (name, ty))| {
        format!("{} {}", format_type(ty, index >= function.required_parameter_count), format_name(name))
    });
    let parameters = parameters.collect::<Vec<_>>().join(", ");
    let signature =
        format!("static {} {}({parameters})", format_type(&function.return_type, false), format_name(&function.name));
    render_file(&[render_class(
        &escape_identifier(format!("{}Solution", function.name.to_upper_camel_case()), ""),
        &[signature],
    )])
}

pub fn render_definitions(target: &Target, symbols: &[Symbol]) -> String {
    let (classes, globals) = group_symbols(target, symbols);
    let render_members = |name: &str, members: &[&Symbol]| {
        render_class(name, &members.iter().map(|member| format_declaration(member, name)).collect::<Vec<_>>())
    };
    let mut class_texts: Vec<_> = classes.iter().map(|class| render_members(class.name, &class.members)).collect();
    class_texts.extend((!globals.is_empty()).then(|| render_members("Solution", &globals)));
    render_file(&class_texts)
}

fn render_file(classes: &[String]) -> String {
    format!("import java.util.*;\n\n{}", classes.join("\n"))
}

/// A header that ends with `;` declares a field.
fn render_class(name: &str, declarations: &[String]) -> String {
    let body = " {\n        throw new UnsupportedOperationException(\"not implemented\");\n    }";
    let members = declarations
        .iter()
        .map(|declaration| format!("    public {declaration}{}\n", if declaration.ends_with(';') { "" } else { body }));
    format!("class {name} {{\n{}}}\n", members.collect::<Vec<_>>().join("\n"))
}

fn format_declaration(symbol: &Symbol, class: &str) -> String {
    let format_symbol_type = |ty: &SymbolType| match ty {
        SymbolType::Void => "void".to_owned(),
        SymbolType::Value(ty) => format_type(ty, false),
        SymbolType::Object(class) => class.clone(),
    };
    let parameters =
        symbol.parameters.iter().enumerate().map(|(index, ty)| format!("{} arg{}", format_symbol_type(ty), index + 1));
    let (parameters, name) = (parameters.collect::<Vec<_>>().join(", "), format_name(&symbol.name));
    let return_type = format_symbol_type(&symbol.return_type);
    match symbol.kind {
        SymbolKind::Constructor => format!("{class}({parameters})"),
        SymbolKind::Function | SymbolKind::StaticMethod => format!("static {return_type} {name}({parameters})"),
        SymbolKind::Method => format!("{return_type} {name}({parameters})"),
        SymbolKind::Variable | SymbolKind::StaticAttribute => {
            format!("static Object {};", escape_identifier(symbol.name.clone(), KEYWORDS))
        }
        SymbolKind::Attribute => format!("{return_type} get{}()", symbol.name.to_upper_camel_case()),
        SymbolKind::Length => "int size()".to_owned(),
        SymbolKind::ToString => "String toString()".to_owned(),
        SymbolKind::Equality => "boolean equals(Object other)".to_owned(),
        SymbolKind::Index => format!("{return_type} get({parameters})"),
    }
}

fn format_name(name: &str) -> String {
    escape_identifier(name.to_lower_camel_case(), KEYWORDS)
}

/// `is_boxed` selects a reference type, as null and type arguments require.
fn format_type(ty: &Type, is_boxed: bool) -> String {
    let select_name =
        |primitive_name: &str, boxed_name: &str| if is_boxed { boxed_name } else { primitive_name }.to_owned();
    match ty {
        Type::Any => "Object".to_owned(),
        Type::Bool => select_name("boolean", "Boolean"),
        Type::Int => select_name("long", "Long"),
        Type::Float => select_name("double", "Double"),
        Type::Fraction => "long[]".to_owned(),
        Type::Str => "String".to_owned(),
        Type::Sequence(Container::Set, item) => format!("Set<{}>", format_type(item, true)),
        Type::Sequence(Container::LinkedList, _) => "ListNode".to_owned(),
        Type::Sequence(Container::Tree, _) => "TreeNode".to_owned(),
        Type::Sequence(_, item) => format!("List<{}>", format_type(item, true)),
        Type::Tuple(items) => match &items[..] {
            [first_item, rest @ ..] if rest.iter().all(|item| item == first_item) => {
                format!("List<{}>", format_type(first_item, true))
            }
            [key, value] => format!("Map.Entry<{}, {}>", format_type(key, true), format_type(value, true)),
            _ => "List<Object>".to_owned(),
        },
        Type::Dict(key, value) => format!("Map<{}, {}>", format_type(key, true), format_type(value, true)),
        Type::Optional(inner_type) => format_type(inner_type, true),
    }
}
