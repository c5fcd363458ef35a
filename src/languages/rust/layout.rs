//! The files and modules of a student's crate.

use std::path::Path;

use crate::languages::launch::LoadError;
use crate::languages::pattern::Pattern;
use crate::languages::task::Task;
use crate::source::{Node, Rank, SourceFile};
use crate::text::normalize_name;

/// A file, or an inline `mod` in it.
#[derive(Debug, Clone, Copy)]
pub struct Module<'a> {
    pub file: &'a SourceFile,
    /// The parent of its items.
    pub body: Node<'a>,
}

impl<'a> Module<'a> {
    /// Excludes test-only items.
    pub fn list_items(self) -> impl Iterator<Item = Node<'a>> {
        self.body.named_children().filter(|item| !super::outline::is_test_item(*item))
    }
}

/// The attributes that precede `item`.
pub fn list_attributes(item: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let previous_siblings = std::iter::successors(item.previous_sibling(), |node| node.previous_sibling());
    previous_siblings.take_while(|node| node.kind() == "attribute_item")
}

/// The modules of the crate that contains `main_path`, root first. Compiling the root makes `crate::` paths resolve.
pub fn list_modules<'a>(sources: &[&'a SourceFile], main_path: &str) -> Vec<Module<'a>> {
    let ancestors = Path::new(main_path).ancestors();
    let roots = ancestors.flat_map(|path| ["lib.rs", "main.rs"].map(|name| path.with_file_name(name)));
    let mut crates = roots.chain([main_path.into()]).map(|root| list_crate_modules(sources, &root));
    crates.find(|modules| modules.iter().any(|module| module.file.path == main_path)).unwrap_or_default()
}

/// A name of the target's that only a file outside the crate defines cannot be graded, and is not missing either.
pub fn require_one_crate(task: &Task, modules: &[Module]) -> Result<(), LoadError> {
    for name in task.target.list_names().into_iter().map(normalize_name) {
        let defines_name = |file: &SourceFile| {
            let mut definitions = file.get_outline().definitions.iter();
            definitions.any(|definition| definition.rank > Rank::Local && normalize_name(&definition.name) == name)
        };
        if !modules.iter().any(|module| defines_name(module.file))
            && let Some(file) = task.list_related_sources().find(|file| defines_name(file))
        {
            let (main_path, path) = (&task.main.path, &file.path);
            return Err(LoadError::Internal(format!("{main_path} and {path} are not modules of one crate")));
        }
    }
    Ok(())
}

fn list_crate_modules<'a>(sources: &[&'a SourceFile], root: &Path) -> Vec<Module<'a>> {
    let find_file_module = |path: &Path| {
        let file = *sources.iter().find(|source| *path == source.path)?;
        Some(Module { file, body: file.parse().ok()?.root() })
    };
    let mut modules = Vec::from_iter(find_file_module(root).map(|module| (module, root.with_file_name(""))));
    let mut index = 0;
    while let Some((parent, directory)) = modules.get(index).cloned() {
        index += 1;
        for item in parent.list_items().filter(|item| item.kind() == "mod_item") {
            if list_attributes(item)
                .any(|attribute| attribute.tokens().any(|token| matches!(token.text(), "cfg" | "path")))
            {
                continue;
            }
            let directory = directory.join(item.get_field_text("name").unwrap_or_default().trim_start_matches("r#"));
            let child = match item.get_field("body") {
                Some(body) => Some(Module { body, ..parent }),
                None => find_file_module(&directory.with_extension("rs"))
                    .or_else(|| find_file_module(&directory.join("mod.rs")))
                    .filter(|child| {
                        modules.iter().all(|(visited_module, _)| visited_module.file.path != child.file.path)
                    }),
            };
            modules.extend(child.map(|child| (child, directory)));
        }
    }
    modules.into_iter().map(|(module, _)| module).collect()
}

/// The name and path of a Cargo package's library, if `root_path` is the package's `main.rs` and uses it.
pub fn find_library(task: &Task, root_path: &str) -> Option<(String, String)> {
    static PACKAGE_NAME_PATTERN: Pattern = Pattern::new(r#"^name\s*=\s*"([\w-]+)""#);
    let root_path = Some(Path::new(root_path)).filter(|root_path| root_path.ends_with("main.rs"))?;
    let manifest_path = root_path.parent()?.with_file_name("Cargo.toml");
    let manifest = task.files.iter().find(|file| manifest_path == file.path)?;
    let root_node = task.find_source(root_path)?.parse().ok()?.root();
    let captures = PACKAGE_NAME_PATTERN.get_regex().captures_iter(&manifest.bytes);
    let mut names = captures.map(|name| String::from_utf8_lossy(&name[1]).replace('-', "_"));
    let name = names.find(|name| {
        root_node
            .tokens()
            .zip(root_node.tokens().skip(1))
            .any(|(token, next_token)| token.text() == name && next_token.text() == "::")
    })?;
    Some((name, task.find_source(root_path.with_file_name("lib.rs"))?.path.clone()))
}
