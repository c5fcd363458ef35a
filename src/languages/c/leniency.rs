//! Code whose result would depend on the machine or the compiler, such as `void main()` or an uninitialized variable.

use super::outline::find_declared_name;
use crate::languages::pattern::Pattern;
use crate::source::{Node, SourceFile};

const MAX_NOTES: usize = 3;
const MAX_FOLDED_SIZES: usize = 200;

/// The text of `file` with `void main` made to return 0, on the same lines. `None` if it has no such function.
pub fn rewrite_void_main(file: &SourceFile) -> Option<String> {
    if !file.contains_identifier("void") {
        return None;
    }
    let is_main = |definition: &&crate::source::Definition| definition.name == "main" && !definition.is_declaration;
    let definitions = &file.get_outline().definitions;
    let main = file.get_node(definitions.iter().find(is_main)?);
    main.get_field("type").filter(|ty| ty.text() == "void")?;
    let return_types = definitions
        .iter()
        .filter(|definition| definition.name == "main")
        .filter_map(|definition| file.get_node(definition).get_field("type"));
    let return_statements =
        main.descendants().filter(|node| node.kind() == "return_statement" && node.named_children().next().is_none());
    let return_keywords = return_statements.filter_map(|statement| statement.children().next());
    let mut edits: Vec<_> = return_types
        .map(|ty| (ty.byte_range(), "int "))
        .chain(return_keywords.map(|keyword| (keyword.byte_range(), "return 0")))
        .collect();
    edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
    let mut text = file.text().to_owned();
    edits.into_iter().for_each(|(range, replacement)| text.replace_range(range, replacement));
    Some(text)
}

/// Whether the files use a keyword or a digit separator of C23, and define no `bool` of their own.
pub fn uses_c23<'a>(files: impl Iterator<Item = &'a SourceFile> + Clone) -> bool {
    static USE_PATTERN: Pattern = Pattern::new(r"\b(bool|true|false|nullptr)\b|\d'\d");
    static DEFINITION_PATTERN: Pattern = Pattern::new(r"typedef[^;]*\bbool\s*;|\benum\b[^;]*\{\s*(true|false)\b");
    let has_match = |pattern: &Pattern| files.clone().any(|file| pattern.get_regex().is_match(&file.bytes));
    has_match(&USE_PATTERN) && !has_match(&DEFINITION_PATTERN)
}

/// The text of `file` with each `const` integer in an array's size replaced by its value, as Clang folds it. `None`
/// if there is none.
pub fn fold_array_sizes(file: &SourceFile) -> Option<String> {
    let root = file.parse().ok()?.root();
    let find_value = |name: Node| {
        let is_declaration =
            |node: &Node| node.kind() == "init_declarator" && node.get_field_text("declarator") == Some(name.text());
        let declarator = root.descendants().take(name.index()).filter(is_declaration).last()?;
        let declaration = declarator.parent().filter(|declaration| declaration.has_token("const"))?;
        let is_in_scope = declaration.parent()?.index_range().contains(&name.index());
        declarator.get_field("value").filter(|value| is_in_scope && value.kind() == "number_literal")
    };
    let sizes =
        root.descendants().filter(|node| node.kind() == "array_declarator").filter_map(|node| node.get_field("size"));
    let names = sizes.flat_map(Node::tokens).filter(|token| token.kind() == "identifier").take(MAX_FOLDED_SIZES);
    let mut edits: Vec<_> = names.filter_map(|name| Some((name.byte_range(), find_value(name)?.text()))).collect();
    edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
    edits.dedup();
    let mut text = file.text().to_owned();
    edits.iter().for_each(|(range, value)| text.replace_range(range.clone(), value));
    (!edits.is_empty()).then_some(text)
}

/// A note for each local number without an initializer whose first use reads it.
pub fn list_uninitialized_notes(file: &SourceFile) -> Vec<String> {
    let Ok(tree) = file.parse() else { return Vec::new() };
    let is_automatic_scalar = |node: &Node| {
        node.kind() == "declaration"
            && matches!(node.parent_kind(), "compound_statement" | "for_statement")
            && node.get_field("type").is_some_and(|ty| matches!(ty.kind(), "primitive_type" | "sized_type_specifier"))
            && node.find_child("storage_class_specifier").is_none()
    };
    let declarators =
        tree.root().descendants().filter(is_automatic_scalar).flat_map(|node| node.list_fields("declarator"));
    let describe_read = |name: Node| {
        let following_nodes =
            (name.index() + 1..name.parent()?.parent()?.index_range().end).map(|index| name.get_node(index));
        let first_use =
            following_nodes.into_iter().find(|node| node.kind() == "identifier" && node.text() == name.text())?;
        is_read(first_use).then(|| {
            let (path, line) = (&file.submitted_path, first_use.line());
            format!("`{}` is read before it is initialized ({path}, line {line}); the grader initialized it to 0, which other compilers do not guarantee", name.text())
        })
    };
    let names = declarators.filter(|declarator| declarator.kind() == "identifier").filter_map(find_declared_name);
    names.filter_map(describe_read).take(MAX_NOTES).collect()
}

/// An argument is not counted, since a reference parameter or a macro may set it.
fn is_read(identifier: Node) -> bool {
    let Some(parent) = identifier.parent() else { return false };
    match (parent.kind(), parent.get_field_text("operator")) {
        ("assignment_expression", Some("=")) => {
            let mut operands = parent.get_field("right").into_iter().flat_map(Node::tokens);
            operands.any(|token| token.text() == identifier.text() && token.parent_kind() == "binary_expression")
        }
        ("binary_expression", operator) => operator != Some(">>"),
        (kind, _) => matches!(kind, "assignment_expression" | "update_expression" | "return_statement"),
    }
}
