//! The code that is added to a student's crate. It inserts no line breaks, so line numbers are unchanged.

use std::collections::HashSet;
use std::path::Path;

use super::diagnostics::Diagnostic;
use super::entry::Entry;
use super::layout::Module;
use super::outline::get_type_name;
use super::table::{Coverage, build_tables};
use crate::languages::task::Task;
use crate::model::File;
use crate::source::Node;

const NO_MAIN_ATTRIBUTE: &str = "#![no_main]";

/// A table for each module, in a file of its own that the module includes.
pub struct Harness<'a> {
    modules: &'a [Module<'a>],
    tables: Vec<Vec<Entry>>,
}

impl<'a> Harness<'a> {
    /// The first of `modules` is the crate's root.
    pub fn new(task: &'a Task<'a>, modules: &'a [Module<'a>], coverage: Coverage<'a>) -> Self {
        Self { modules, tables: build_tables(task, modules, coverage) }
    }

    pub fn list_inserted_texts(&self) -> Vec<String> {
        (0..self.modules.len()).map(render_include).chain([NO_MAIN_ATTRIBUTE.to_owned()]).collect()
    }

    /// `files` with the harness added.
    pub fn add_to_files(&self, files: &[File]) -> Vec<File> {
        let mut files = files.to_vec();
        for file in &mut files {
            let file_modules = self.modules.iter().enumerate().filter(|(_, module)| module.file.path == file.path);
            let mut file_modules: Vec<_> = file_modules.collect();
            let Some((_, module)) = file_modules.first() else { continue };
            let mut text = format!("{}\n", module.file.text());
            file_modules
                .sort_by_key(|(_, module)| std::cmp::Reverse((module.body.index() == 0, module.body.byte_range().end)));
            for (index, module) in file_modules {
                let closing_brace = module.body.tokens().last().filter(|_| module.body.index() > 0);
                text.insert_str(
                    closing_brace.map_or(text.len(), |brace| brace.byte_range().start),
                    &render_include(index),
                );
            }
            if file.path == self.modules[0].file.path {
                text.insert_str(0, &format!("{NO_MAIN_ATTRIBUTE}{}", if text.starts_with("#!/") { "//" } else { "" }));
            }
            file.bytes = text.as_bytes().into();
        }
        let render_file =
            |index| File { path: self.get_table_path(index), bytes: self.render_table(index).as_bytes().into() };
        files.extend((0..self.modules.len()).map(render_file));
        files
    }

    fn get_table_path(&self, index: usize) -> String {
        Path::new(&self.modules[index].file.path)
            .with_file_name(get_table_file_name(index))
            .to_string_lossy()
            .into_owned()
    }

    /// Entry `i` is on line `i + 1`.
    fn render_table(&self, index: usize) -> String {
        let (table, path) = (&self.tables[index], &self.modules[index].file.path);
        let mut lines: Vec<_> = table.iter().map(Entry::render_line).chain(["]; }".to_owned()]).collect();
        let header = format!(
            "impl ::kata_worker::Module for crate::KataModule<{index}> {{ const PATH: &'static str = {path:?}; \
             const MEMBERS: &'static [::kata_worker::Member] = &["
        );
        lines[table.partition_point(|entry| matches!(entry, Entry::Conversions(_)))].insert_str(0, &header);
        if index == 0 {
            let module_indices: Vec<_> = (0..self.modules.len()).map(|module_index| module_index.to_string()).collect();
            let should_run_destructors =
                !self.modules.iter().flat_map(|module| module.list_items()).any(is_printing_destructor);
            lines.push(format!("::kata_worker::define_main!({should_run_destructors}; {});", module_indices.join(" ")));
        }
        lines.join("\n")
    }

    pub fn find_table_index(&self, error: &Diagnostic) -> Option<usize> {
        (0..self.modules.len()).find(|index| error.path == self.get_table_path(*index))
    }

    /// Replaces the entries that `errors` are about. False if there is none to replace.
    pub fn replace_failed_entries(&mut self, errors: &[Diagnostic]) -> bool {
        // A member may fail only because a conversion did, so those are replaced first.
        for is_conversion in [true, false] {
            let mut replaced_lines = HashSet::new();
            for error in errors {
                let Some(index) = self.find_table_index(error) else { continue };
                let Some(entry) = self.tables[index].get_mut(error.line.wrapping_sub(1)) else { continue };
                let should_replace = matches!(entry, Entry::Conversions(_)) == is_conversion
                    && !replaced_lines.contains(&(index, error.line));
                if should_replace && entry.apply_fallback(error.message) {
                    replaced_lines.insert((index, error.line));
                }
            }
            if !replaced_lines.is_empty() {
                return true;
            }
        }
        false
    }
}

fn get_table_file_name(index: usize) -> String {
    format!("kata_table_{index}.rs")
}

fn render_include(index: usize) -> String {
    format!("::std::include!({:?});", get_table_file_name(index))
}

fn is_printing_destructor(item: Node) -> bool {
    item.get_field("trait").map(get_type_name) == Some("Drop")
        && item.tokens().any(|token| token.text().starts_with("print"))
}
