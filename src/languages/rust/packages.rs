//! External crates. None is installed, so their imports are removed, and an error that follows names the crate.

use std::collections::BTreeSet;
use std::ops::Range;

use super::diagnostics::Diagnostic;
use super::layout::list_attributes;
use crate::languages::task::Task;
use crate::source::{Import, ImportBinding, SourceFile};

/// Any other unknown name is a typo or a missing `use`, unless the submission's `Cargo.toml` depends on it.
const KNOWN_CRATES: &str = "anyhow arrayvec bigdecimal bitflags bitvec chrono clap colored counter crossbeam crossterm \
    csv either enum_iterator fastrand fnv fxhash hashbrown indexmap int_enum itertools lazy_static libc log maplit \
    nalgebra ndarray num_bigint num_complex num_integer num_rational num_traits once_cell ordered_float parking_lot \
    petgraph phf proconio rand rand_chacha rand_distr rayon regex rust_decimal rustc_hash serde serde_derive serde_json \
    smallvec strum strum_macros text_io thiserror tokio unicode_normalization unicode_segmentation uuid";
/// The error codes for a name that does not resolve.
const RESOLUTION_ERROR_CODES: [&str; 8] = ["E0405", "E0412", "E0422", "E0425", "E0432", "E0433", "E0463", "E0531"];
const MISSING_METHOD_CODE: &str = "E0599";

#[derive(Debug, Default)]
pub struct Packages {
    crate_names: BTreeSet<String>,
    /// Each import's crate, and the name that it binds, or `None` if it may bind any.
    bindings: Vec<(String, Option<String>)>,
}

impl Packages {
    pub fn from_task(task: &Task) -> Self {
        let mut names: BTreeSet<_> = KNOWN_CRATES.split_whitespace().map(str::to_owned).collect();
        for manifest in task.files.iter().filter(|file| file.path.ends_with("Cargo.toml")) {
            names.extend(list_dependencies(&String::from_utf8_lossy(&manifest.bytes)));
        }
        let list_imports = || {
            task.list_related_sources()
                .flat_map(|source| source.get_outline().imports.iter().map(move |import| (source, import)))
        };
        // `num` is also a module of `std`, so only an import shows that the crate is meant.
        names.extend(list_imports().map(|(_, import)| get_crate_name(import).to_owned()).filter(|root| root == "num"));
        for (_, import) in list_imports() {
            match &import.binding {
                _ if import.is_relative => _ = names.remove(get_crate_name(import)),
                ImportBinding::Name(name) if name != get_crate_name(import) => _ = names.remove(name),
                _ => {}
            }
        }
        task.list_related_sources()
            .flat_map(|source| &source.get_outline().namespaces)
            .for_each(|name| _ = names.remove(name));
        let bindings =
            list_imports().filter(|(_, import)| names.contains(get_crate_name(import))).map(|(source, import)| {
                let has_attribute =
                    source.parse().is_ok_and(|tree| list_attributes(tree.get_node(import.node_index)).count() > 0);
                let name = match &import.binding {
                    ImportBinding::Name(name) if !has_attribute && name != "_" => Some(name.clone()),
                    _ => None,
                };
                (get_crate_name(import).to_owned(), name)
            });
        Self { bindings: bindings.collect(), crate_names: names }
    }

    /// The byte ranges of `source` that import a crate, with their attributes.
    pub fn list_import_ranges(&self, source: &SourceFile) -> Vec<Range<usize>> {
        let Ok(tree) = source.parse() else { return Vec::new() };
        let declarations = source.get_outline().imports.chunk_by(|left, right| left.node_index == right.node_index);
        let external_imports = declarations
            .filter(|imports| imports.iter().all(|import| self.crate_names.contains(get_crate_name(import))));
        let nodes = external_imports.map(|imports| tree.get_node(imports[0].node_index));
        nodes
            .map(|node| list_attributes(node).last().unwrap_or(node).byte_range().start..node.byte_range().end)
            .collect()
    }

    /// The crate whose absence explains `errors`, unless one of them would remain if it were installed.
    pub fn find_required_crate(&self, errors: &[Diagnostic]) -> Option<String> {
        let mut required_crate = None;
        // A derive macro that is absent leaves its helper attributes undefined.
        for error in errors.iter().filter(|error| !error.message.starts_with("cannot find attribute")) {
            let is_resolution_error =
                RESOLUTION_ERROR_CODES.contains(&error.code) || error.message.starts_with("cannot find");
            let quoted_names: Vec<_> =
                error.message.split('`').skip(1).step_by(2).filter_map(|path| path.split("::").next()).collect();
            let can_explain_error = |name: &Option<String>| match name {
                Some(name) if is_resolution_error => quoted_names.contains(&name.as_str()),
                // A trait, which may have had the method.
                Some(name) => error.code == MISSING_METHOD_CODE && name.starts_with(char::is_uppercase),
                None => is_resolution_error || error.code == MISSING_METHOD_CODE,
            };
            let is_unresolved_path = matches!(error.code, "E0432" | "E0433" | "E0463");
            let named_crate =
                quoted_names.iter().find_map(|name| self.crate_names.get(*name).filter(|_| is_unresolved_path));
            match named_crate.or(self
                .bindings
                .iter()
                .find(|(_, name)| can_explain_error(name))
                .map(|(package, _)| package))
            {
                Some(package) => _ = required_crate.get_or_insert(package),
                None if is_resolution_error || error.code.is_empty() => return None,
                None => {}
            }
        }
        required_crate.cloned()
    }
}

fn get_crate_name(import: &Import) -> &str {
    import.path.first().map_or("", String::as_str)
}

fn list_dependencies(manifest: &str) -> Vec<String> {
    let (mut names, mut is_in_dependency_table) = (Vec::new(), false);
    for line in manifest.lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            is_in_dependency_table = header.starts_with("dependencies]");
            names.extend(header.strip_prefix("dependencies.").and_then(|rest| rest.split(']').next()));
        } else if is_in_dependency_table && line.contains('=') {
            names.extend(line.split(['=', '.', ' ']).next());
        }
    }
    names.into_iter().map(|name| name.replace('-', "_")).collect()
}
