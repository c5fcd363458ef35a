//! The types that are supplied to a file that uses them without defining them.

use super::types::format_owned_type;
use crate::binding::{NODE_KINDS, NodeKind};
use crate::languages::task::Task;
use crate::model::{Container, Type};
use crate::source::{DefinitionKind, ImportBinding, SourceFile};

/// The definitions to append to `source`.
pub fn render_supplied_types(task: &Task, source: &SourceFile) -> String {
    let Ok(tree) = source.parse() else { return String::new() };
    let is_missing = |name: &str| {
        let is_defined = |source: &SourceFile| {
            source
                .get_outline()
                .definitions
                .iter()
                .any(|definition| definition.kind == DefinitionKind::Class && definition.name == name)
        };
        let imports = &source.get_outline().imports;
        let is_imported = imports.iter().any(|import| match &import.binding {
            ImportBinding::Name(bound_name) => bound_name == name,
            ImportBinding::Wildcard => task.list_related_sources().any(is_defined),
            ImportBinding::None => false,
        });
        source.contains_identifier(name)
            && tree.root().tokens().any(|token| token.text() == name)
            && !is_defined(source)
            && !is_imported
    };
    let mut text = String::from(if is_missing("Solution") { "pub struct Solution;\n" } else { "" });
    for NodeKind { container, class_name: name, .. } in NODE_KINDS {
        if is_missing(name) {
            let is_boxed = container == Container::LinkedList || source.text().contains("Box<TreeNode>");
            text += &render_node(container, &format_item_type(task, container), is_boxed);
        }
    }
    text
}

/// Integers are `i32`, as on LeetCode.
fn format_item_type(task: &Task, container: Container) -> String {
    let item = task.find_node_item_type(container);
    item.filter(|item| !matches!(item, Type::Int | Type::Any)).map_or_else(|| "i32".to_owned(), format_owned_type)
}

/// The node of `container`, as LeetCode defines it.
pub fn render_node(container: Container, item_type: &str, is_boxed: bool) -> String {
    let NodeKind { class_name: name, link_names: links, .. } = NodeKind::from_container(container);
    let pointer_type =
        if is_boxed { format!("Box<{name}>") } else { format!("std::rc::Rc<std::cell::RefCell<{name}>>") };
    let fields: String = links.iter().map(|link| format!("    pub {link}: Option<{pointer_type}>,\n")).collect();
    let empty_links: String = links.iter().map(|link| format!(", {link}: None")).collect();
    let equality_derives = if item_type.contains("f64") { "PartialEq" } else { "PartialEq, Eq" };
    format!(
        "#[derive({equality_derives}, Clone, Debug)]\npub struct {name} {{\n    pub val: {item_type},\n{fields}}}\n\n\
         impl {name} {{\n    pub fn new(val: {item_type}) -> Self {{\n        {name} {{ val{empty_links} }}\n    }}\n}}\n"
    )
}
