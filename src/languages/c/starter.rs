//! Starter files in C.

use heck::ToSnakeCase;

use crate::languages::starter::escape_identifier;
use crate::model::{Container, Signature, Symbol, SymbolKind, SymbolType, Type};

const STUB_BODY: &str = " {\n    assert(!\"not implemented\");\n}\n";
const KEYWORDS: &str = "asm assert auto bool break case char const continue default do double else enum extern false \
                        float for goto if inline int long main register restrict return short signed sizeof static \
                        struct switch true typedef typeof union unsigned void volatile while";

#[derive(Debug, Default)]
struct StarterBuilder {
    /// The fields of each struct.
    struct_bodies: Vec<String>,
    class_names: Vec<String>,
    definitions: Vec<String>,
}

pub fn render_starter(function: Option<&Signature>) -> String {
    let Some(function) = function else {
        return format!("#include <assert.h>\n#include <stdio.h>\n\nint main(void){STUB_BODY}");
    };
    let mut starter = StarterBuilder::default();
    let parameters: Vec<_> =
        function.parameters.iter().map(|(name, ty)| (name.clone(), SymbolType::Value(ty.clone()))).collect();
    starter.add_function(&function.name, &parameters, &SymbolType::Value(function.return_type.clone()));
    starter.render_file()
}

pub fn render_definitions(symbols: &[Symbol]) -> String {
    let (mut starter, mut seen_names) = (StarterBuilder::default(), std::collections::HashSet::new());
    for symbol in symbols.iter().filter(|symbol| {
        seen_names.insert((&symbol.owner, &symbol.name, symbol.name.is_empty().then_some(symbol.kind as u8)))
    }) {
        let class = symbol.owner.as_deref().unwrap_or_default();
        let parameters =
            symbol.parameters.iter().enumerate().map(|(index, ty)| (format!("arg{}", index + 1), ty.clone()));
        let (mut parameters, receiver) =
            (parameters.collect::<Vec<_>>(), ("self".to_owned(), SymbolType::Object(class.to_owned())));
        let (member_name, return_type) = match symbol.kind {
            SymbolKind::Variable => {
                let declaration =
                    starter.render_symbol(&symbol.return_type, &escape_identifier(symbol.name.clone(), KEYWORDS));
                starter.definitions.push(declaration + ";\n");
                continue;
            }
            SymbolKind::Function => (&symbol.name[..], symbol.return_type.clone()),
            _ if class.is_empty() => continue,
            SymbolKind::Constructor => {
                starter.class_names.push(class.to_owned());
                starter.add_function(&format!("{class}_free"), std::slice::from_ref(&receiver), &SymbolType::Void);
                ("create", symbol.return_type.clone())
            }
            SymbolKind::Length => ("size", SymbolType::Value(Type::Int)),
            SymbolKind::ToString => ("to_string", SymbolType::Value(Type::Str)),
            SymbolKind::Equality => ("equals", SymbolType::Value(Type::Bool)),
            SymbolKind::Index => ("get", symbol.return_type.clone()),
            _ => (&symbol.name[..], symbol.return_type.clone()),
        };
        let is_static = matches!(
            symbol.kind,
            SymbolKind::Function | SymbolKind::Constructor | SymbolKind::StaticMethod | SymbolKind::StaticAttribute
        );
        parameters.splice(..0, (!is_static).then_some(receiver));
        starter.add_function(&format!("{class}_{member_name}"), &parameters, &return_type);
    }
    starter.render_file()
}

fn get_value_type(ty: &SymbolType) -> &Type {
    if let SymbolType::Value(ty) = ty { ty } else { &Type::Any }
}

fn is_array(ty: &Type) -> bool {
    matches!(ty.strip_optional(), Type::Dict(..))
        || matches!(ty.strip_optional(), Type::Sequence(container, _) if !container.is_linked())
}

fn is_matrix(ty: &Type) -> bool {
    is_array(ty) && is_array(ty.get_item_type(0))
}

impl StarterBuilder {
    fn add_function(&mut self, name: &str, parameters: &[(String, SymbolType)], return_type: &SymbolType) {
        let mut declarations = Vec::new();
        for (name, symbol_type) in parameters {
            let ty = get_value_type(symbol_type);
            let name = escape_identifier(name.to_snake_case(), KEYWORDS);
            let qualifier =
                if matches!(ty, Type::Optional(_) | Type::Str) && ty.get_container().is_none() { "const " } else { "" };
            declarations.push(format!("{qualifier}{}", self.render_symbol(symbol_type, &name)));
            declarations.extend(is_array(ty).then(|| format!("int {name}_count")));
            declarations.extend(is_matrix(ty).then(|| format!("const int *{name}_row_lengths")));
        }
        declarations.extend(is_array(get_value_type(return_type)).then(|| "int *result_count".to_owned()));
        declarations.extend(is_matrix(get_value_type(return_type)).then(|| "int **result_row_lengths".to_owned()));
        let parameter_list = if declarations.is_empty() { "void".to_owned() } else { declarations.join(", ") };
        let signature = format!("{}({parameter_list})", escape_identifier(name.to_snake_case(), KEYWORDS));
        let signature = self.render_symbol(return_type, &signature);
        self.definitions.push(signature + STUB_BODY);
    }

    fn render_symbol(&mut self, ty: &SymbolType, name: &str) -> String {
        match ty {
            SymbolType::Void => format!("void {name}"),
            SymbolType::Value(ty) => self.render_declaration(ty, name),
            SymbolType::Object(class) => format!("struct {class} *{name}"),
        }
    }

    fn render_declaration(&mut self, ty: &Type, name: &str) -> String {
        match ty {
            Type::Any | Type::Int => format!("long long {name}"),
            Type::Bool => format!("bool {name}"),
            Type::Float => format!("double {name}"),
            Type::Str => format!("char *{name}"),
            Type::Fraction => self.render_declaration(&Type::Tuple(vec![Type::Int; 2]), name),
            Type::Sequence(Container::LinkedList, _) => format!("struct ListNode *{name}"),
            Type::Sequence(Container::Tree, _) => format!("struct TreeNode *{name}"),
            Type::Sequence(_, item) => self.render_declaration(item, &format!("*{name}")),
            Type::Dict(key, value) => {
                self.render_declaration(&Type::Tuple(vec![*key.clone(), *value.clone()]), &format!("*{name}"))
            }
            Type::Optional(inner_type) if matches!(**inner_type, Type::Str | Type::Sequence(..) | Type::Dict(..)) => {
                self.render_declaration(inner_type, name)
            }
            Type::Optional(inner_type) => self.render_declaration(inner_type, &format!("*{name}")),
            Type::Tuple(items) => {
                let declare_field =
                    |(index, item)| format!("    {};\n", self.render_declaration(item, &format!("item{}", index + 1)));
                let fields: String = items.iter().enumerate().map(declare_field).collect();
                if !self.struct_bodies.contains(&fields) {
                    self.struct_bodies.push(fields.clone());
                }
                let struct_number =
                    self.struct_bodies.iter().take_while(|existing_fields| **existing_fields != fields).count() + 1;
                format!("struct tuple{struct_number} {name}")
            }
        }
    }

    fn render_file(self) -> String {
        let structs = self
            .struct_bodies
            .iter()
            .enumerate()
            .map(|(index, fields)| format!("struct tuple{} {{\n{fields}}};\n", index + 1));
        let classes = self.class_names.iter().map(|class| format!("struct {class} {{\n    int unused;\n}};\n"));
        let parts: Vec<_> = classes.chain(structs).chain(self.definitions).collect();
        format!("#include <assert.h>\n#include <stdbool.h>\n\n{}", parts.join("\n"))
    }
}
