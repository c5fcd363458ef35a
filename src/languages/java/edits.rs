//! The changes to a student's source before it is compiled. Every line keeps its number.

use std::ops::Range;

use crate::languages::edits::{Insertion, apply_insertions, mask_ranges, wrap_console_statements};
use crate::languages::task::Task;
use crate::model::File;
use crate::source::{Definition, DefinitionKind, Rank, SourceFile};
use crate::text::normalize_name;

/// Their constructors without parameters read the clock. The worker seeds `Math.random` before each case.
const GENERATOR_CLASSES: [&str; 2] = ["Random", "SplittableRandom"];
const SEED_ARGUMENT: &str = "(long)(java.lang.Math.random()*0x1p53)";
/// The statement still compiles, so that a `catch` of its checked exceptions does too.
const DISABLING_WRAPPER: (&str, &str) = ("{if(false)", "/**/}");

/// A class of the student's, or one that is imported by name, shadows these.
const IMPLICIT_IMPORTS: &str =
    "import java.util.*;import java.util.function.*;import java.util.stream.*;import java.math.*;";

/// `source` with its generators seeded, its console commands disabled and the kata's settings applied, if that differs from it.
pub fn edit_source(task: &Task, source: &SourceFile, all_sources: &[&SourceFile]) -> Option<SourceFile> {
    let mut insertions = wrap_console_statements(source, &["ProcessBuilder", "exec"], DISABLING_WRAPPER);
    if task.settings.has_implicit_imports {
        let package = source.parse().ok().and_then(|tree| tree.root().find_child("package_declaration"));
        insertions.push((package.map_or(0, |package| package.byte_range().end), IMPLICIT_IMPORTS));
    }
    for class in GENERATOR_CLASSES.into_iter().filter(|class| source.contains_identifier(class)) {
        let defines_class = |other: &&SourceFile| other.get_outline().definitions.iter().any(|item| item.name == class);
        if !all_sources.iter().any(defines_class) {
            insertions.extend(list_seed_insertions(source, class));
        }
    }
    let replaced_ranges = list_replaced_classes(task, source, all_sources);
    insertions.retain(|(offset, _)| !replaced_ranges.iter().any(|range| range.start < *offset && *offset < range.end));
    let is_edited = !insertions.is_empty() || !replaced_ranges.is_empty();
    let text = is_edited.then(|| apply_insertions(&mask_ranges(source.text(), replaced_ranges), insertions))?;
    Some(SourceFile::new(&File { path: source.path.clone(), bytes: text.as_bytes().into() }, source.grammar, false))
}

/// `log` with the student's own text in its excerpts.
pub fn remove_insertions(log: &str) -> String {
    [IMPLICIT_IMPORTS, SEED_ARGUMENT, DISABLING_WRAPPER.0, DISABLING_WRAPPER.1]
        .iter()
        .fold(log.to_owned(), |log, text| log.replace(text, ""))
}

/// The student's classes that a file of the teacher's also defines, other than those that the kata asks for.
fn list_replaced_classes(task: &Task, source: &SourceFile, all_sources: &[&SourceFile]) -> Vec<Range<usize>> {
    fn list_classes(file: &SourceFile) -> impl Iterator<Item = &Definition> {
        file.get_outline()
            .definitions
            .iter()
            .filter(|item| item.kind == DefinitionKind::Class && item.rank == Rank::Direct)
    }
    let teacher_files: Vec<_> = all_sources.iter().filter(|file| task.teacher_paths.contains(&file.path)).collect();
    if teacher_files.is_empty() || task.teacher_paths.contains(&source.path) {
        return Vec::new();
    }
    let target_names: Vec<_> = task.target.list_names().into_iter().map(normalize_name).collect();
    let holds_target = |class: &Definition| {
        let members = source.get_outline().definitions.iter().filter(|item| item.owner.as_ref() == Some(&class.name));
        members.chain([class]).any(|item| target_names.contains(&normalize_name(&item.name)))
    };
    let is_replaced = |class: &&Definition| {
        !holds_target(class)
            && teacher_files.iter().flat_map(|file| list_classes(file)).any(|other| other.name == class.name)
    };
    list_classes(source).filter(is_replaced).map(|class| source.get_node(class).byte_range()).collect()
}

fn list_seed_insertions<'a>(source: &'a SourceFile, class: &'a str) -> impl Iterator<Item = Insertion> {
    let nodes = source.parse().into_iter().flat_map(|tree| tree.root().descendants());
    nodes.filter(|node| node.kind() == "object_creation_expression").filter_map(move |creation| {
        let (ty, arguments) = (creation.get_field_text("type")?, creation.get_field("arguments")?);
        let is_unseeded = ty.trim_start_matches("java.util.") == class && arguments.named_children().next().is_none();
        is_unseeded.then(|| (arguments.byte_range().start + 1, SEED_ARGUMENT))
    })
}
