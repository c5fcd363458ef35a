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
    definitions: Vec<String>,
}

pub fn render_starter(function: Option<&Signature>) -> String {
    let Some(function) = function else {
        return format!("#include <assert.h>\n#include <stdio.h>\n\nint main(void){STUB_BODY}");
    };
    let mut starter = StarterBuilder::default();
    starter.add_function(&function.name, &function.parameters, Some(&function.return_type));
    starter.render_file()
}

pub fn render_definitions(symbols: &[Symbol]) -> String {
    let (mut starter, mut seen_names) = (StarterBuilder::default(), std::collections::HashSet::new());
    let get_type = |ty: &SymbolType| if let SymbolType::Value(ty) = ty { ty.clone() } else { Type::Any };
    for symbol in symbols.iter().filter(|symbol| seen_names.insert(&symbol.name)) {
        let return_type = get_type(&symbol.return_type);
        if symbol.kind == SymbolKind::Function {
            let parameters =
                symbol.parameters.iter().enumerate().map(|(index, ty)| (format!("arg{}", index + 1), get_type(ty)));
            let return_type = Some(&return_type).filter(|_| symbol.return_type != SymbolType::Void);
            starter.add_function(&symbol.name, &parameters.collect::<Vec<_>>(), return_type);
        } else if symbol.kind == SymbolKind::Variable {
            let declaration =
                starter.render_declaration(&return_type, &escape_identifier(symbol.name.clone(), KEYWORDS));
            starter.definitions.push(declaration + ";\n");
        }
    }
    starter.render_file()
}

fn is_array(ty: &Type) -> bool {
    matches!(ty.strip_optional(), Type::Dict(..))
        || matches!(ty.strip_optional(), Type::Sequence(container, _) if !container.is_linked())
}

fn is_matrix(ty: &Type) -> bool {
    is_array(ty) && is_array(ty.get_item_type(0))
}

impl StarterBuilder {
    fn add_function(&mut self, name: &str, parameters: &[(String, Type)], return_type: Option<&Type>) {
        let mut declarations = Vec::new();
        for (name, ty) in parameters {
            let name = escape_identifier(name.to_snake_case(), KEYWORDS);
            let qualifier =
                if matches!(ty, Type::Optional(_) | Type::Str) && ty.get_container().is_none() { "const " } else { "" };
            declarations.push(format!("{qualifier}{}", self.render_declaration(ty, &name)));
            declarations.extend(is_array(ty).then(|| format!("int {name}_count")));
            declarations.extend(is_matrix(ty).then(|| format!("const int *{name}_row_lengths")));
        }
        declarations.extend(return_type.is_some_and(is_array).then(|| "int *result_count".to_owned()));
        declarations.extend(return_type.is_some_and(is_matrix).then(|| "int **result_row_lengths".to_owned()));
        let parameter_list = if declarations.is_empty() { "void".to_owned() } else { declarations.join(", ") };
        let signature = format!("{}({parameter_list})", escape_identifier(name.to_snake_case(), KEYWORDS));
        let signature =
            return_type.map_or_else(|| format!("void {signature}"), |ty| self.render_declaration(ty, &signature));
        self.definitions.push(signature + STUB_BODY);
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
        let parts: Vec<_> = structs.chain(self.definitions).collect();
        format!("#include <assert.h>\n#include <stdbool.h>\n\n{}", parts.join("\n"))
    }
}
