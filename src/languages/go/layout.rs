//! Choosing the files of a package.

use std::collections::HashSet;
use std::path::Path;

use crate::languages::task::Task;
use crate::model::File;
use crate::source::{Definition, Node, Rank, SourceFile};
use crate::text::normalize_name;

#[derive(Debug)]
pub struct Package<'a> {
    pub sources: Vec<&'a SourceFile>,
}

impl<'a> Package<'a> {
    pub fn list_imports(&self) -> impl Iterator<Item = String> {
        let imports = self.sources.iter().flat_map(|source| &source.get_outline().imports);
        // The compiler rejects the others, and they must not become paths.
        let is_valid = |path: &[String]| path.iter().all(|component| !matches!(component.as_str(), "" | "." | ".."));
        imports.filter(move |import| is_valid(&import.path)).map(|import| import.path.join("/"))
    }

    pub fn list_files(&self) -> Vec<File> {
        self.sources.iter().map(|source| source.to_file()).collect()
    }

    pub fn defines_name(&self, name: &str) -> bool {
        let mut definitions = self.sources.iter().flat_map(|source| list_definitions(source));
        definitions.any(|definition| definition.name == name && definition.owner.is_none())
    }
}

/// The package-level definitions and the methods that other code can refer to.
pub fn list_definitions(source: &SourceFile) -> impl Iterator<Item = &Definition> {
    let definitions = source.get_outline().definitions.iter();
    definitions.filter(|definition| match definition.owner {
        Some(_) => definition.is_callable() && !definition.is_declaration,
        None => definition.rank > Rank::Local && !matches!(definition.name.as_str(), "_" | "init"),
    })
}

fn find_package_name(source: &SourceFile) -> Option<Node<'_>> {
    source.parse().ok()?.root().find_child("package_clause")?.find_child("package_identifier")
}

fn is_test_file(source: &SourceFile) -> bool {
    source.path.ends_with("_test.go")
}

/// The graded file, and the files of its package that it or the kata needs. A directory often holds several programs,
/// so a file that would redefine a name is left out.
pub fn select_main_package<'a>(task: &Task<'a>) -> Package<'a> {
    let (main, mut candidates) = task.split_entry_point();
    let get_package_name = |source| find_package_name(source).map_or("main", Node::text);
    candidates.retain(|source| {
        source.is_sibling_of(main) && !is_test_file(source) && get_package_name(source) == get_package_name(main)
    });
    let symbol_names = task.symbols.iter().map(|symbol| symbol.name.as_str());
    let kata_names: HashSet<_> = task.target.list_names().into_iter().chain(symbol_names).map(normalize_name).collect();
    let mut package = Package { sources: vec![main] };
    loop {
        let definitions = package.sources.iter().flat_map(|source| list_definitions(source));
        let defined_names: HashSet<_> = definitions.map(|definition| (&definition.owner, &definition.name)).collect();
        let is_required = |definition: &Definition| match &definition.owner {
            Some(owner) => defined_names.contains(&(&None, owner)),
            None => {
                let name = definition.name.as_str();
                let normalized_name = normalize_name(name);
                kata_names.contains(&normalized_name)
                    || normalized_name.strip_prefix("new").is_some_and(|class| kata_names.contains(class))
                    || package.sources.iter().any(|source| uses_name(source, name))
            }
        };
        let is_redefinition = |definition: &Definition| defined_names.contains(&(&definition.owner, &definition.name));
        let Some(index) = candidates.iter().position(|source| {
            (list_definitions(source).any(is_required) || is_initializer_file(source))
                && !list_definitions(source).any(is_redefinition)
        }) else {
            package.sources.sort_by_key(|source| &source.path);
            return package;
        };
        package.sources.push(candidates.remove(index));
    }
}

fn uses_name(source: &SourceFile, name: &str) -> bool {
    let is_use = |token: Node| matches!(token.kind(), "identifier" | "type_identifier") && token.text() == name;
    source.contains_identifier(name) && source.parse().is_ok_and(|tree| tree.root().tokens().any(is_use))
}

/// Whether `source` has an `init` function, which runs without being named, and is no program of its own.
fn is_initializer_file(source: &SourceFile) -> bool {
    let mut definitions = source.get_outline().definitions.iter();
    definitions.any(|definition| definition.name == "init" && definition.owner.is_none()) && !source.is_entry_point()
}

/// The submitted directory that shares the most trailing components with `import_path`.
pub fn find_local_package<'a>(task: &Task<'a>, import_path: &str) -> Option<Package<'a>> {
    let get_directory = |source: &'a SourceFile| Path::new(&source.path).parent().unwrap_or(Path::new(""));
    let count_shared_components = |directory: &Path| {
        directory.iter().rev().zip(import_path.rsplit('/')).take_while(|(left, right)| left == right).count()
    };
    let sources = task.list_related_sources().filter(|source| !is_test_file(source));
    let directories = sources.clone().map(get_directory).filter(|directory| count_shared_components(directory) > 0);
    let directory = directories.max_by_key(|directory| count_shared_components(directory))?;
    Some(Package { sources: sources.filter(|source| get_directory(source) == directory).collect() })
}

/// `source` as a file of the package `main`, with `imports` added. No line moves.
pub fn render_main_file(source: &SourceFile, imports: &[&str]) -> File {
    let imports: String = imports.iter().map(|path| format!("; import {path:?}")).collect();
    let mut text = source.text().to_owned();
    match find_package_name(source) {
        Some(name) => text.replace_range(name.byte_range(), &format!("main{imports}")),
        None => text.insert_str(0, &format!("package main{imports}; ")),
    }
    File { path: source.path.clone(), bytes: text.into_bytes().into() }
}
