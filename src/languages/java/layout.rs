//! The student's classes, in files named as `javac` requires. Every line keeps its number.

use std::collections::HashSet;
use std::ops::Range;

use super::outline::{has_modifier, is_class, split_name};
use crate::binding::{NODE_KINDS, NodeKind};
use crate::languages::pattern::Pattern;
use crate::model::File;
use crate::source::{DefinitionKind, Rank, SourceFile};

pub const SOURCE_ROOT: &str = "kata-source";
/// Each class of another file gets a copy of that file's imports and line breaks, so their number is bounded.
const MAX_CLASSES_IN_FILE: usize = 200;
/// No file can have a longer name, and the compiler reports such a class.
const MAX_NAME_BYTES: usize = 240;

#[derive(Debug)]
pub struct Layout {
    /// The graded file, and then one for each other class, which `javac` opens only if that class is used.
    pub files: Vec<File>,
    /// The student's path for each of `files`.
    original_paths: Vec<String>,
    /// Each top-level class by its qualified name, and the student's path for it.
    pub classes: Vec<[String; 2]>,
}

#[derive(Debug)]
struct Class {
    /// Qualified by its package.
    name: String,
    is_public: bool,
    byte_range: Range<usize>,
}

impl Layout {
    /// Other directories often hold other exercises, so their classes join the package of `main` only with
    /// `should_search_all_directories`.
    pub fn new(main: &SourceFile, other_files: &[&SourceFile], should_search_all_directories: bool) -> Self {
        let main_package = get_package_prefix(main);
        let mut main_classes = list_classes(main);
        main_classes.sort_by_key(|class| !class.is_public);
        let mut layout = Self { files: Vec::new(), original_paths: Vec::new(), classes: Vec::new() };
        layout.add_file(main_classes.first().map_or("Main", |class| &class.name), main, main.bytes.to_vec());
        layout.classes.extend(main_classes.iter().map(|class| [class.name.clone(), main.path.clone()]));

        let mut other_classes = Vec::new();
        for file in other_files {
            if should_search_all_directories || file.is_sibling_of(main) || get_package_prefix(file) != main_package {
                let classes = list_classes(file);
                let header_end = classes.first().map_or(0, |class| class.byte_range.start);
                other_classes
                    .extend(classes.into_iter().take(MAX_CLASSES_IN_FILE).map(|class| (*file, header_end, class)));
            }
        }
        other_classes.sort_by_key(|(file, _, class)| {
            (!file.is_sibling_of(main), class.name.rsplit('.').next() != Some(file.stem()))
        });
        let mut used_names: HashSet<_> = main_classes.into_iter().map(|class| class.name).collect();
        for (file, header_end, class) in other_classes {
            if used_names.insert(class.name.clone()) && get_source_path(&class.name) != layout.files[0].path {
                let mut text = file.bytes[..header_end].to_vec();
                text.extend(file.bytes[header_end..class.byte_range.start].iter().filter(|byte| **byte == b'\n'));
                text.extend(&file.bytes[class.byte_range]);
                layout.add_file(&class.name, file, text);
                layout.classes.push([class.name, file.path.clone()]);
            }
        }
        for NodeKind { class_name: name, link_names, .. } in NODE_KINDS {
            let class = format!("{main_package}{name}");
            if main.contains_identifier(name) && !used_names.contains(&class) {
                let package =
                    main_package.strip_suffix('.').map(|package| format!("package {package}; ")).unwrap_or_default();
                let render_links =
                    |template: &str| link_names.iter().map(|link| template.replace("LINK", link)).collect::<String>();
                let (fields, parameters) =
                    (render_links(&format!("{name} LINK; ")), render_links(&format!(", {name} LINK")));
                let assignments = render_links("this.LINK = LINK; ");
                let text = format!(
                    "{package}class {name} {{ int val; {fields}{name}() {{}} {name}(int val) {{ this.val = val; }} \
                     {name}(int val{parameters}) {{ this(val); {assignments}}} }}"
                );
                layout.add_file(&class, main, text.into_bytes());
            }
        }
        layout
    }

    /// Removes the imports from `package`, and returns whether there were any.
    pub fn remove_imports(&mut self, package: &str) -> bool {
        let pattern = format!(r"\bimport[ \t]+(?:static[ \t]+)?{}\.[\w.*]+[ \t]*;", regex::escape(package));
        let Ok(pattern) = regex::bytes::Regex::new(&pattern) else { return false };
        let importers = self.files.iter_mut().filter(|file| pattern.is_match(&file.bytes));
        importers.map(|file| file.bytes = pattern.replace_all(&file.bytes, b"").as_ref().into()).count() > 0
    }

    fn add_file(&mut self, class: &str, original_file: &SourceFile, text: Vec<u8>) {
        self.files.push(File { path: get_source_path(class), bytes: text.into() });
        self.original_paths.push(original_file.path.clone());
    }

    /// The errors in the compiler's `log`, with the student's paths.
    pub fn restore_paths(&self, log: &str) -> String {
        static SUMMARY_PATTERN: Pattern = Pattern::new(r"^(?:\d+ (?:error|warning)s?$|only showing the first|Note: )");
        let lines: Vec<_> = log.lines().filter(|line| !SUMMARY_PATTERN.get_regex().is_match(line.as_bytes())).collect();
        self.files
            .iter()
            .zip(&self.original_paths)
            .fold(lines.join("\n"), |log, (file, path)| log.replace(&file.path, path))
    }
}

pub fn get_source_path(class: &str) -> String {
    format!("{SOURCE_ROOT}/{}.java", class.replace('.', "/"))
}

/// The package with a trailing dot, or an empty string.
fn get_package_prefix(file: &SourceFile) -> String {
    let declaration = file.parse().ok().and_then(|tree| tree.root().find_child("package_declaration"));
    let components = declaration.map(split_name).unwrap_or_default();
    let prefix: String = components.into_iter().filter(|name| !name.is_empty()).flat_map(|name| [name, "."]).collect();
    if prefix.len() < MAX_NAME_BYTES { prefix } else { String::new() }
}

/// The top-level classes, in source order.
fn list_classes(file: &SourceFile) -> Vec<Class> {
    let Ok(tree) = file.parse() else {
        let is_identifier = !file.stem().is_empty() && file.stem().chars().all(|c| c.is_alphanumeric() || c == '_');
        let name = if is_identifier { file.stem() } else { "Main" };
        return vec![Class { name: name.to_owned(), is_public: true, byte_range: 0..file.bytes.len() }];
    };
    let definitions = &file.get_outline().definitions;
    // A compact source file (Java 25) has top-level methods, and is itself a class that is named after the file.
    if !tree.has_error() && tree.root().find_child("method_declaration").is_some() {
        let name =
            if definitions.iter().any(|definition| definition.name == "Main") { "CompactSource" } else { "Main" };
        return vec![Class { name: name.to_owned(), is_public: true, byte_range: 0..file.bytes.len() }];
    }
    let prefix = get_package_prefix(file);
    let classes = definitions.iter().filter(|definition| {
        definition.kind == DefinitionKind::Class
            && definition.rank == Rank::Direct
            && (1..MAX_NAME_BYTES).contains(&definition.name.len())
    });
    let classes = classes.map(|definition| {
        let (name, node) = (format!("{prefix}{}", definition.name), file.get_node(definition));
        if is_class(node) {
            return Class { name, is_public: has_modifier(node, "public"), byte_range: node.byte_range() };
        }
        // After a syntax error `node` is only the keyword, and the end of the class is unknown.
        let modifiers = node.previous_sibling().filter(|sibling| matches!(sibling.kind(), "modifiers" | "public"));
        let is_public = modifiers.is_some_and(|modifiers| modifiers.tokens().any(|token| token.text() == "public"));
        Class { name, is_public, byte_range: modifiers.unwrap_or(node).byte_range().start..file.bytes.len() }
    });
    let mut classes: Vec<_> = classes.collect();
    classes.sort_by_key(|class| class.byte_range.start);
    classes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::languages::java::grammar::GRAMMAR;
    use crate::model::arbitrary;

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn any_text_is_laid_out_inside_the_root(texts in [r#"(package |class |public |A|b|é|\.|/|;|\{|\}|\(|\)|"|\n| ){0,30}"#; 2]) {
            let files = texts.map(|text| File { path: "x.java".to_owned(), bytes: text.as_bytes().into() });
            let [main, other] = files.map(|file| SourceFile::new(&file, &GRAMMAR, false));
            let layout = Layout::new(&main, &[&other], true);
            prop_assert_eq!(&layout.files[0].bytes, &main.bytes);
            let paths: HashSet<_> = layout.files.iter().map(|file| &file.path).collect();
            prop_assert_eq!(paths.len(), layout.files.len());
            prop_assert!(paths.iter().all(|path| path.starts_with(SOURCE_ROOT) && !path.contains("..") && !path.contains("//")));
        }
    }
}
