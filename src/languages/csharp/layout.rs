//! Choosing the files to compile, and supplying what a project file or an interview site would.

use std::collections::HashSet;
use std::fmt::Write;

use super::starter::format_type;
use super::usage::has_modifier;
use crate::binding::{NODE_KINDS, VALUE_NAME};
use crate::languages::edits::apply_insertions;
use crate::languages::task::Task;
use crate::model::{File, Type};
use crate::source::{Definition, DefinitionKind, Node, Rank, SourceFile};
use crate::text::normalize_name;

/// The implicit usings of the SDK's console projects.
const IMPLICIT_USINGS: [&str; 7] = [
    "System",
    "System.Collections.Generic",
    "System.IO",
    "System.Linq",
    "System.Net.Http",
    "System.Threading",
    "System.Threading.Tasks",
];
/// What `implicit_imports` adds to them.
const INTERVIEW_USINGS: [&str; 4] =
    ["System.Collections", "System.Numerics", "System.Text", "System.Text.RegularExpressions"];
/// `Console.ReadKey` throws unless the input is a terminal, so a call becomes `Console.In.ReadKey`.
const READ_KEY_SOURCE: &str = "static class KataConsole { \
    public static ConsoleKeyInfo ReadKey(this TextReader reader, bool intercept = false) { \
    char key = (char)Math.Max(reader.Read(), 0); key = key == '\\n' ? '\\r' : key; \
    return new(key, key < 128 ? (ConsoleKey)char.ToUpperInvariant(key) : 0, false, false, false); } }\n";

pub fn has_statements(source: &SourceFile) -> bool {
    source.parse().is_ok_and(|tree| tree.root().find_child("global_statement").is_some())
}

fn list_types(source: &SourceFile) -> impl Iterator<Item = &Definition> {
    let definitions = source.get_outline().definitions.iter();
    definitions.filter(|definition| definition.kind == DefinitionKind::Class && definition.rank == Rank::Direct)
}

/// The graded file, and the files that it or the kata needs. A submission often holds several programs, so a file
/// that would redefine a type is left out.
pub fn select_sources<'a>(task: &Task<'a>) -> Vec<&'a SourceFile> {
    let (main, mut candidates) = task.split_entry_point();
    candidates.retain(|source| !has_statements(source));
    candidates.sort_by_key(|source| !source.is_sibling_of(main));
    let owners = task.symbols.iter().map(|symbol| symbol.owner.as_deref().unwrap_or(&symbol.name));
    let kata_names: HashSet<_> = task.target.list_names().into_iter().chain(owners).map(normalize_name).collect();
    let qualify_name = |source: &SourceFile, definition: &Definition| {
        let mut namespaces: Vec<_> = source.get_outline().namespaces.iter().cloned().collect();
        namespaces.sort();
        (namespaces, definition.name.clone())
    };
    let mut sources = vec![main];
    loop {
        let defined_types: HashSet<_> =
            sources.iter().flat_map(|source| list_types(source).map(|ty| qualify_name(source, ty))).collect();
        let is_undefined_kata_name = |name: &str| {
            let mut definitions = sources.iter().flat_map(|source| &source.get_outline().definitions);
            let name = normalize_name(name);
            kata_names.contains(&name) && definitions.all(|definition| normalize_name(&definition.name) != name)
        };
        let is_used = |name: &str| sources.iter().any(|source| source.list_spellings(name).any(|text| text == name));
        let is_required = |source: &SourceFile| {
            let outline = source.get_outline();
            let is_required_definition = |definition: &Definition| {
                is_undefined_kata_name(&definition.name)
                    || (is_used(&definition.name)
                        && (definition.kind == DefinitionKind::Class || definition.is_detached_method))
            };
            let is_imported = |namespace: &String| {
                let mut imports = sources.iter().flat_map(|source| &source.get_outline().imports);
                imports.any(|import| import.path.last() == Some(namespace))
                    && sources.iter().all(|source| !source.get_outline().namespaces.contains(namespace))
            };
            outline.definitions.iter().filter(|definition| definition.rank > Rank::Local).any(is_required_definition)
                || outline.namespaces.iter().any(is_imported)
                || (source.text().contains("global using") && source.is_sibling_of(main))
        };
        let has_redefinition = |source: &SourceFile| {
            list_types(source).any(|ty| {
                defined_types.contains(&qualify_name(source, ty)) && !has_modifier(source.get_node(ty), "partial")
            })
        };
        match candidates.iter().position(|source| is_required(source) && !has_redefinition(source)) {
            Some(index) => sources.push(candidates.remove(index)),
            None => return sources,
        }
    }
}

pub fn render_prelude(extra_usings: &[&str], declarations: &str) -> File {
    let usings = IMPLICIT_USINGS.iter().chain(extra_usings).map(|namespace| format!("global using {namespace};\n"));
    let text = usings.collect::<String>() + declarations;
    File { path: "kata-prelude.cs".to_owned(), bytes: text.into_bytes().into() }
}

/// The offsets of `ReadKey` in each `Console.ReadKey`.
fn find_read_key_calls(source: &SourceFile) -> Vec<usize> {
    let tree = source.contains_identifier("ReadKey").then(|| source.parse().ok()).flatten();
    let is_console_member = |name: &Node| {
        let owner = name.parent().and_then(|access| access.get_field_text("expression"));
        name.text() == "ReadKey" && matches!(owner, Some("Console" | "System.Console"))
    };
    let names = tree.into_iter().flat_map(|tree| tree.root().tokens()).filter(is_console_member);
    names.map(|name| name.byte_range().start).collect()
}

pub fn render_files(task: &Task, sources: &[&SourceFile]) -> Vec<File> {
    let (mut files, mut declarations) = (Vec::new(), String::new());
    for source in sources {
        let insertions: Vec<_> = find_read_key_calls(source).into_iter().map(|offset| (offset, "In.")).collect();
        if !insertions.is_empty() {
            READ_KEY_SOURCE.clone_into(&mut declarations);
        }
        let text = apply_insertions(source.text(), insertions);
        files.push(File { path: source.path.clone(), bytes: text.into_bytes().into() });
    }
    for kind in NODE_KINDS {
        let name = kind.class_name;
        let mut definitions = sources.iter().flat_map(|source| &source.get_outline().definitions);
        if sources.iter().any(|source| source.contains_identifier(name))
            && !definitions.any(|definition| definition.kind == DefinitionKind::Class && definition.name == name)
        {
            let item_type = task.find_node_item_type(kind.container).filter(|ty| **ty != Type::Int);
            let fields = [(item_type.map_or("int".to_owned(), format_type), VALUE_NAME)].into_iter();
            let fields = fields.chain(kind.link_names.iter().map(|link| (name.to_owned(), *link)));
            let (parameters, members): (Vec<_>, String) = fields
                .map(|(ty, field)| (format!("{ty} {field} = default"), format!("public {ty} {field} = {field}; ")))
                .unzip();
            _ = writeln!(declarations, "public class {name}({}) {{ {members}}}", parameters.join(", "));
        }
    }
    files.push(render_prelude(if task.settings.has_implicit_imports { &INTERVIEW_USINGS } else { &[] }, &declarations));
    files
}
