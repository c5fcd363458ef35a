//! The changes to a student's source that make its runs repeatable.

use crate::languages::edits::{Insertion, apply_insertions, wrap_console_statements};
use crate::model::{BuildSettings, File};
use crate::source::SourceFile;

/// Their constructors without parameters read the clock. The worker seeds `Math.random` before each case.
const GENERATOR_CLASSES: [&str; 2] = ["Random", "SplittableRandom"];
const SEED_ARGUMENT: &str = "(long)(java.lang.Math.random()*0x1p53)";
/// The statement still compiles, so that a `catch` of its checked exceptions does too.
const DISABLING_WRAPPER: (&str, &str) = ("{if(false)", "/**/}");

/// A class of the student's, or one that is imported by name, shadows these.
const IMPLICIT_IMPORTS: &str =
    "import java.util.*;import java.util.function.*;import java.util.stream.*;import java.math.*;";

/// `source` with its generators seeded, its console commands disabled and any implicit imports, if that differs from it.
pub fn edit_source(source: &SourceFile, all_sources: &[&SourceFile], settings: &BuildSettings) -> Option<SourceFile> {
    let mut insertions = wrap_console_statements(source, &["ProcessBuilder", "exec"], DISABLING_WRAPPER);
    if settings.has_implicit_imports {
        let package = source.parse().ok().and_then(|tree| tree.root().find_child("package_declaration"));
        insertions.push((package.map_or(0, |package| package.byte_range().end), IMPLICIT_IMPORTS));
    }
    for class in GENERATOR_CLASSES.into_iter().filter(|class| source.contains_identifier(class)) {
        let defines_class = |other: &&SourceFile| other.get_outline().definitions.iter().any(|item| item.name == class);
        if !all_sources.iter().any(defines_class) {
            insertions.extend(list_seed_insertions(source, class));
        }
    }
    let text = (!insertions.is_empty()).then(|| apply_insertions(source.text(), insertions))?;
    Some(SourceFile::new(&File { path: source.path.clone(), bytes: text.as_bytes().into() }, source.grammar, false))
}

/// `log` with the student's own text in its excerpts.
pub fn remove_insertions(log: &str) -> String {
    [IMPLICIT_IMPORTS, SEED_ARGUMENT, DISABLING_WRAPPER.0, DISABLING_WRAPPER.1]
        .iter()
        .fold(log.to_owned(), |log, text| log.replace(text, ""))
}

fn list_seed_insertions<'a>(source: &'a SourceFile, class: &'a str) -> impl Iterator<Item = Insertion> {
    let nodes = source.parse().into_iter().flat_map(|tree| tree.root().descendants());
    nodes.filter(|node| node.kind() == "object_creation_expression").filter_map(move |creation| {
        let (ty, arguments) = (creation.get_field_text("type")?, creation.get_field("arguments")?);
        let is_unseeded = ty.trim_start_matches("java.util.") == class && arguments.named_children().next().is_none();
        is_unseeded.then(|| (arguments.byte_range().start + 1, SEED_ARGUMENT))
    })
}
