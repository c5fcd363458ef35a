//! The generated file that lists a package's definitions for the worker.

use std::fmt::Write;

use heck::ToUpperCamelCase;

use super::layout::{Package, list_definitions};
use super::starter::format_type;
use super::usage::get_type_name;
use crate::binding::{NODE_KINDS, VALUE_NAME};
use crate::languages::generics::find_scalar_type;
use crate::languages::task::Task;
use crate::model::File;
use crate::source::{Definition, DefinitionKind, Node};
use crate::text::normalize_name;

pub const WORKER_PACKAGE: &str = "kata/worker";
pub const TABLE_PATH: &str = "kata-table.go";
/// The line of the first row.
const FIRST_ROW_LINE: usize = 2;
/// The type arguments that are tried for a type parameter with a constraint.
const SCALAR_TYPES: [&str; 3] = ["int", "float64", "string"];

/// One `Definition` of the worker's.
#[derive(Debug)]
struct Row {
    kind: &'static str,
    name: String,
    owner: String,
    /// `None` if it does not compile, as for type arguments that violate a constraint.
    expression: Option<String>,
}

#[derive(Debug)]
pub struct Table {
    rows: Vec<Row>,
    /// The declarations that the package uses and lacks.
    supplied_text: String,
}

impl Table {
    pub fn new(task: &Task, package: &Package) -> Self {
        let sources = package.sources.iter();
        let definitions: Vec<_> = sources
            .flat_map(|source| list_definitions(source).map(|definition| (definition, source.get_node(definition))))
            .collect();
        let find_class = |name: &str| {
            definitions.iter().find(|(class, _)| class.kind == DefinitionKind::Class && class.name == name)
        };
        let mut scalar_types = SCALAR_TYPES;
        let preferred_type = find_scalar_type(task).map(format_type);
        scalar_types.sort_by_key(|ty| Some(*ty) != preferred_type.as_deref());
        let mut rows = Vec::new();
        for (definition, node) in &definitions {
            let owner_node = definition.owner.as_deref().and_then(find_class).map(|(_, node)| *node);
            let mut instances = scalar_types.map(|ty| format_type_arguments(owner_node.unwrap_or(*node), ty)).to_vec();
            instances.dedup();
            let name = &definition.name;
            for type_arguments in instances {
                let (kind, expression) = match (&definition.owner, definition.kind) {
                    (Some(owner), _) => ("method", format!("(*{owner}{type_arguments}).{name}")),
                    (_, DefinitionKind::Class) => ("class", format!("(*{name}{type_arguments})(nil)")),
                    (_, DefinitionKind::Variable) if node.kind() == "const_spec" => ("constant", name.clone()),
                    (_, DefinitionKind::Variable) => ("variable", format!("&{name}")),
                    _ => ("function", format!("{name}{type_arguments}")),
                };
                let class = find_result_type(*node).filter(|_| kind == "function").and_then(find_class);
                let alias = class.map(|(class, _)| derive_class_member(definition, class));
                for (kind, name, owner) in [(kind, name.clone(), String::new())].into_iter().chain(alias) {
                    rows.push(Row { kind, name, owner, expression: Some(expression.clone()) });
                }
            }
        }
        let mut supplied_text = if package.defines_name("main") { "" } else { "func main() {}\n" }.to_owned();
        for kind in NODE_KINDS {
            let name = kind.class_name;
            if !package.defines_name(name) && package.sources.iter().any(|source| source.text().contains(name)) {
                let value_type = task.find_node_item_type(kind.container).map_or("int".to_owned(), format_type);
                let links: Vec<_> = kind.link_names.iter().map(|link| link.to_upper_camel_case()).collect();
                let (value, links) = (VALUE_NAME.to_upper_camel_case(), links.join(", "));
                _ = writeln!(supplied_text, "type {name} struct {{ {value} {value_type}; {links} *{name} }}");
            }
        }
        Self { rows, supplied_text }
    }

    /// Whether `line` holds a row that was not rejected before.
    pub fn reject_line(&mut self, line: usize) -> bool {
        let row = line.checked_sub(FIRST_ROW_LINE).and_then(|index| self.rows.get_mut(index));
        row.is_some_and(|row| row.expression.take().is_some())
    }

    pub fn render_file(&self) -> File {
        let mut text = format!(
            "package main; import kata_worker {WORKER_PACKAGE:?}; \
             func init() {{ kata_worker.Serve(main, []kata_worker.Definition{{\n"
        );
        for Row { kind, name, owner, expression } in &self.rows {
            let is_instance = |row: &Row| (row.kind, &row.name) == (kind, name) && row.expression.is_some();
            if expression.is_some() || !self.rows.iter().any(is_instance) {
                _ = write!(text, "{{{kind:?}, `{name}`, `{owner}`, {}}},", expression.as_deref().unwrap_or("nil"));
            }
            text.push('\n');
        }
        text.extend(["}) }\n", &self.supplied_text]);
        File { path: TABLE_PATH.to_owned(), bytes: text.into_bytes().into() }
    }
}

/// The kind, name and owner under which a function that returns `class` is its constructor or a static function.
fn derive_class_member(function: &Definition, class: &Definition) -> (&'static str, String, String) {
    let (name, class_name) = (normalize_name(&function.name), normalize_name(&class.name));
    let unprefixed_name = ["new", "make", "create"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let member_name = unprefixed_name.unwrap_or(&name);
    match member_name.strip_prefix(&class_name).unwrap_or(member_name) {
        "" | "constructor" => ("constructor", class.name.clone(), String::new()),
        member_name => ("static", member_name.to_upper_camel_case(), class.name.clone()),
    }
}

fn find_result_type(function: Node<'_>) -> Option<&str> {
    let result = function.get_field("result")?;
    get_type_name(
        result.find_child("parameter_declaration").and_then(|first| first.get_field("type")).unwrap_or(result),
    )
}

/// The type arguments of a generic `declaration`, with `scalar_type` for each parameter that `any` cannot satisfy.
fn format_type_arguments(declaration: Node, scalar_type: &str) -> String {
    let Some(list) = declaration.get_field("type_parameters") else { return String::new() };
    let parameters = list.named_children().flat_map(|parameter| {
        parameter.list_fields("name").map(move |name| (name.text(), parameter.get_field_text("type").unwrap_or("any")))
    });
    let parameters: Vec<_> = parameters.collect();
    let select_type = |constraint| match constraint {
        "any" | "interface{}" | "comparable" => "any",
        _ => scalar_type,
    };
    let arguments = parameters.iter().map(|(_, constraint)| {
        let item_name = constraint.trim_start_matches('~').strip_prefix("[]");
        match parameters.iter().find(|(name, _)| Some(*name) == item_name) {
            Some((_, item_constraint)) => format!("[]{}", select_type(item_constraint)),
            None => select_type(constraint).to_owned(),
        }
    });
    format!("[{}]", arguments.collect::<Vec<_>>().join(", "))
}
