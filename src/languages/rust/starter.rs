//! Starter files in Rust.

use heck::{ToShoutySnakeCase, ToSnakeCase};

use super::supplied::render_node;
use super::types::{format_borrowed_type, format_owned_type, format_symbol_type};
use crate::languages::starter::{StarterClass, escape_identifier, group_symbols, merge_overloads};
use crate::model::{Container, Signature, Symbol, SymbolKind, SymbolType, Target, Type};

const KEYWORDS: &str = "as async await box break const continue crate do dyn else enum extern false final fn for gen \
                        if impl in let loop macro match mod move mut override priv pub ref return self static struct \
                        super trait true try type unsafe use where while yield";

pub fn render_starter(function: Option<&Signature>) -> String {
    let Some(function) = function else { return render_stub("fn main()") };
    let parameters = function.parameters.iter().enumerate();
    let parameters = parameters.map(|(index, (name, ty))| {
        format!("{}: {}", format_name(name), format_parameter(ty, index >= function.required_parameter_count))
    });
    let (parameters, return_type) =
        (parameters.collect::<Vec<_>>().join(", "), format_owned_type(&function.return_type));
    let stub = render_stub(&format!("pub fn {}({parameters}) -> {return_type}", format_name(&function.name)));
    let types: Vec<_> = function.parameters.iter().map(|(_, ty)| ty).chain([&function.return_type]).collect();
    let node_definitions = [Container::LinkedList, Container::Tree].into_iter().filter_map(|container| {
        let item = types.iter().find_map(|ty| ty.find_item_type(container))?;
        Some(render_node(container, &format_owned_type(item), container == Container::LinkedList))
    });
    node_definitions.chain([stub]).collect::<Vec<_>>().join("\n")
}

pub fn render_definitions(target: &Target, symbols: &[Symbol]) -> String {
    let (classes, globals) = group_symbols(target, symbols);
    let globals =
        merge_overloads(&globals).into_iter().map(|(symbol, arity)| render_member(symbol, *arity.start(), &globals));
    classes.iter().map(render_class).chain(globals).collect::<Vec<_>>().join("\n")
}

fn render_class(StarterClass { name, members }: &StarterClass) -> String {
    let (mut methods, mut trait_impls) = (Vec::new(), Vec::new());
    for (symbol, arity) in merge_overloads(members) {
        let (trait_name, signature) = match symbol.kind {
            SymbolKind::ToString => {
                ("std::fmt::Display", "fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result")
            }
            SymbolKind::Equality => ("PartialEq", "fn eq(&self, other: &Self) -> bool"),
            _ => {
                methods.push(render_member(symbol, *arity.start(), members));
                continue;
            }
        };
        trait_impls.push(render_impl(&format!("{trait_name} for {name}"), &render_stub(signature)));
    }
    let items = [format!("pub struct {name} {{}}\n"), render_impl(name, &methods.join("\n"))];
    items.into_iter().chain(trait_impls).collect::<Vec<_>>().join("\n")
}

/// Parameters after the first `required_count` are optional. `siblings` hold the longest use of `symbol`.
fn render_member(symbol: &Symbol, required_count: usize, siblings: &[&Symbol]) -> String {
    let overloads = siblings.iter().filter(|sibling| (sibling.kind, &sibling.name) == (symbol.kind, &symbol.name));
    let longest_overload = overloads.max_by_key(|sibling| sibling.parameters.len()).unwrap_or(&symbol);
    let render_parameter = |(index, ty): (usize, &SymbolType)| match ty {
        SymbolType::Value(ty) => format!("arg{}: {}", index + 1, format_parameter(ty, index >= required_count)),
        _ if index >= required_count => format!("arg{}: Option<&{}>", index + 1, format_symbol_type(ty)),
        _ => format!("arg{}: &{}", index + 1, format_symbol_type(ty)),
    };
    let (name, receiver, return_type) = match symbol.kind {
        SymbolKind::Variable | SymbolKind::StaticAttribute => {
            return format!("pub const {}: () = ();\n", escape_identifier(symbol.name.to_shouty_snake_case(), ""));
        }
        SymbolKind::Constructor => ("new", None, "Self".to_owned()),
        SymbolKind::Length => ("len", Some("&self"), "usize".to_owned()),
        SymbolKind::Index => ("get", Some("&self"), format_symbol_type(&symbol.return_type)),
        SymbolKind::Method => (&*symbol.name, Some("&mut self"), format_symbol_type(&symbol.return_type)),
        SymbolKind::Attribute => (&*symbol.name, Some("&self"), format_symbol_type(&symbol.return_type)),
        _ => (&*symbol.name, None, format_symbol_type(&symbol.return_type)),
    };
    let parameters = receiver
        .map(str::to_owned)
        .into_iter()
        .chain(longest_overload.parameters.iter().enumerate().map(render_parameter));
    let signature =
        format!("pub fn {}({}) -> {return_type}", format_name(name), parameters.collect::<Vec<_>>().join(", "));
    render_stub(signature.trim_end_matches(" -> ()"))
}

fn render_impl(impl_header: &str, items: &str) -> String {
    let lines = items.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") });
    format!("impl {impl_header} {{\n{}}}\n", lines.collect::<String>())
}

fn render_stub(signature: &str) -> String {
    format!("{signature} {{\n    todo!()\n}}\n")
}

fn format_parameter(ty: &Type, is_optional: bool) -> String {
    if is_optional {
        format!("Option<{}>", format_borrowed_type(ty.strip_optional()))
    } else {
        format_borrowed_type(ty)
    }
}

fn format_name(name: &str) -> String {
    escape_identifier(name.to_snake_case(), KEYWORDS)
}
