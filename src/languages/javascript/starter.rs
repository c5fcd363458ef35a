//! Starter files in JavaScript and TypeScript.

use std::ops::RangeInclusive;

use heck::ToLowerCamelCase;

use crate::languages::starter::{escape_identifier, group_symbols, merge_overloads};
use crate::model::{Container, Signature, Symbol, SymbolKind, SymbolType, Target, Type};

const KEYWORDS: &str = "arguments await break case catch class const continue debugger default delete do else enum \
                        eval export extends false finally for function if import in instanceof interface let new null \
                        package private public return static super switch this throw true try typeof var void while \
                        with yield";
const STUB_BODY: &str = "throw new Error(\"not implemented\");";

/// With `is_typed`, types are annotations. Otherwise they are a JSDoc comment.
pub fn render_starter(function: Option<&Signature>, is_typed: bool) -> String {
    let Some(function) = function else {
        return format!("const input = require(\"fs\").readFileSync(0, \"utf8\");\n\n{STUB_BODY}\n");
    };
    let (mut comment, mut parameters, return_type) =
        ("/**\n".to_owned(), Vec::new(), format_type(&function.return_type));
    for (index, (name, ty)) in function.parameters.iter().enumerate() {
        let (name, ty, is_optional) = (format_name(name), format_type(ty), index >= function.required_parameter_count);
        comment += &format!(" * @param {{{ty}}} {}\n", if is_optional { format!("[{name}]") } else { name.clone() });
        parameters.push(if is_typed { format!("{name}{}: {ty}", if is_optional { "?" } else { "" }) } else { name });
    }
    let signature = format!("function {}({})", format_name(&function.name), parameters.join(", "));
    let signature = if is_typed {
        format!("export {signature}: {return_type}")
    } else {
        format!("{comment} * @returns {{{return_type}}}\n */\n{signature}")
    };
    format!("{signature} {{\n  {STUB_BODY}\n}}\n")
}

pub fn render_definitions(target: &Target, symbols: &[Symbol], is_typed: bool) -> String {
    let (classes, globals) = group_symbols(target, symbols);
    let render_symbols = |symbols: &[&Symbol]| {
        merge_overloads(symbols)
            .into_iter()
            .map(|(symbol, arity)| render_symbol(symbol, arity, is_typed))
            .collect::<Vec<_>>()
    };
    let classes = classes
        .iter()
        .map(|class| format!("class {} {{\n{}}}\n", class.name, render_symbols(&class.members).join("\n")));
    let undeclared_functions = target
        .list_names()
        .into_iter()
        .filter(|name| !name.starts_with(char::is_uppercase) && globals.iter().all(|symbol| symbol.name != *name));
    let undeclared_functions =
        undeclared_functions.map(|name| format!("function {}() {{\n  {STUB_BODY}\n}}\n", format_name(name)));
    classes.chain(render_symbols(&globals)).chain(undeclared_functions).collect::<Vec<_>>().join("\n")
}

/// `arity` is the range of the numbers of arguments that it gets.
fn render_symbol(symbol: &Symbol, arity: RangeInclusive<usize>, is_typed: bool) -> String {
    let name = format_name(&symbol.name);
    let signature = match symbol.kind {
        SymbolKind::Variable => return format!("const {} = null;\n", escape_identifier(symbol.name.clone(), KEYWORDS)),
        SymbolKind::StaticAttribute => return format!("  static {} = null;\n", symbol.name),
        SymbolKind::Function => format!("function {name}"),
        SymbolKind::StaticMethod => format!("static {name}"),
        SymbolKind::Method => symbol.name.to_lower_camel_case(),
        SymbolKind::Attribute => format!("get {name}"),
        SymbolKind::Constructor => "constructor".to_owned(),
        SymbolKind::Length => "get length".to_owned(),
        SymbolKind::ToString => "toString".to_owned(),
        SymbolKind::Equality => "equals".to_owned(),
        SymbolKind::Index => "get".to_owned(),
    };
    let format_parameter = |ordinal: usize| match symbol.parameters.get(ordinal - 1) {
        _ if !is_typed => format!("arg{ordinal}"),
        Some(SymbolType::Value(ty)) if ordinal <= *arity.start() => format!("arg{ordinal}: {}", format_type(ty)),
        Some(SymbolType::Object(class)) if ordinal <= *arity.start() => format!("arg{ordinal}: {class}"),
        _ => format!("arg{ordinal}?: any"),
    };
    let indent = if symbol.kind == SymbolKind::Function { "" } else { "  " };
    let parameters: Vec<_> = (1..=*arity.end()).map(format_parameter).collect();
    format!("{indent}{signature}({}) {{\n{indent}  {STUB_BODY}\n{indent}}}\n", parameters.join(", "))
}

fn format_name(name: &str) -> String {
    escape_identifier(name.to_lower_camel_case(), KEYWORDS)
}

fn format_type(ty: &Type) -> String {
    match ty {
        Type::Any => "any".to_owned(),
        Type::Bool => "boolean".to_owned(),
        Type::Int | Type::Float => "number".to_owned(),
        Type::Fraction => "[number, number]".to_owned(),
        Type::Str => "string".to_owned(),
        Type::Sequence(Container::Set, item) => format!("Set<{}>", format_type(item)),
        Type::Sequence(Container::LinkedList, _) => "ListNode | null".to_owned(),
        Type::Sequence(Container::Tree, _) => "TreeNode | null".to_owned(),
        Type::Sequence(_, item) => format!("Array<{}>", format_type(item)),
        Type::Tuple(items) => format!("[{}]", items.iter().map(format_type).collect::<Vec<_>>().join(", ")),
        Type::Dict(key, value) => format!("Record<{}, {}>", format_type(key), format_type(value)),
        Type::Optional(inner_type) => format!("{} | null", format_type(inner_type)),
    }
}
