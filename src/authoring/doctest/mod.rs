//! Katas from the doctests of a Python file. The file is parsed and never run.

mod calls;
mod examples;
mod helpers;
mod module;
mod otter;
mod steps;

use std::path::Path;

use self::calls::{convert_calls, read_call_arguments};
use self::examples::{Example, Options, decode_string, find_docstring, split_examples};
use self::helpers::collect_helper_files;
use self::module::{Module, OUTPUT_NAMES, parse_python, read_python_file};
pub use self::otter::import_otter;
use self::steps::{build_setup, build_step, list_free_names};
use super::import::{Conversion, parse_case_file};
use super::yaml_writer::Mapping;
use crate::error::{AuthoringError, Error, Result};
use crate::model::Value;
use crate::source::{Definition, DefinitionKind, ImportBinding, Node};
use crate::text::decode_text;

#[derive(Debug, thiserror::Error)]
enum SkipReason {
    #[error("the example has the directive +SKIP")]
    SkipDirective,
    #[error("the expected output has a `\\N{{…}}` escape; write the character itself")]
    NamedEscape,
    #[error("the example imports the file under test as a module or an alias; use its names directly")]
    SelfImport,
    #[error("no example expects a value, an error or output, so a stub would pass")]
    NoExpectation,
    #[error("only the doctests of top-level functions and classes become katas")]
    NotTopLevel,
}

struct Importer<'a> {
    file: &'a Path,
    module: Module<'a>,
    /// The flags that the file's code names, as it does to pass them to `doctest.testmod`.
    default_options: Options,
    /// Whether the file alone shows what its functions print and return.
    is_analysis_complete: bool,
    conversion: Conversion,
}

pub fn import_doctest(file: &Path) -> Result<Conversion> {
    let source = parse_python(&read_python_file(file)?);
    let module = Module::new(&source, file)?;
    let docstrings = module.outline.definitions.iter().filter_map(|definition| module.find_docstring(definition));
    let docstrings: Vec<_> = docstrings.chain(find_docstring(module.root)).collect();
    // The grammar lacks some valid syntax, so an error matters only where it may hide examples.
    let syntax_error = source.parse().ok().and_then(|tree| tree.find_first_error());
    let count_prompts = |node: &Node| node.text().lines().filter(|line| line.contains(">>> ")).count();
    let prompt_count: usize = docstrings.iter().map(count_prompts).sum();
    if let Some(position) = syntax_error.filter(|_| prompt_count < count_prompts(&module.root).max(1)) {
        return Err(Error::Authoring { path: file.to_owned(), source: AuthoringError::InvalidPython(position.line) });
    }
    let identifiers = module.root.tokens().filter(|token| token.kind() == "identifier" && token.text() != "SKIP");
    let mut importer = Importer {
        file,
        default_options: identifiers.map(Node::text).fold(Options::default(), Options::apply_directive),
        is_analysis_complete: syntax_error.is_none(),
        conversion: Conversion::new(file, "a function or class with `>>>` examples in its docstring"),
        module,
    };
    let examples = docstrings.iter().flat_map(|docstring| importer.split_docstring(Some(*docstring)));
    let sources = examples.map(|example| example.code).chain([source.text().to_owned()]).collect();
    let helper_files = collect_helper_files(file, sources)?;
    let may_print = |bytes: &Vec<u8>| OUTPUT_NAMES.iter().any(|name| decode_text(bytes).contains(name));
    importer.is_analysis_complete &= !helper_files.values().any(may_print);
    importer.conversion.set_support_files(helper_files);
    importer.convert_module();
    Ok(importer.conversion)
}

impl Importer<'_> {
    fn split_docstring(&self, docstring: Option<Node>) -> Vec<Example> {
        let split = |node: Node| split_examples(&decode_string(node.text()), node.line(), self.default_options);
        docstring.map(split).unwrap_or_default()
    }

    fn skip_example(&mut self, example: &Example, reason: SkipReason) {
        self.conversion.record_skipped_case(&format!("{}:{}", self.file.display(), example.line), reason);
    }

    fn convert_module(&mut self) {
        let mut unused_examples = self.split_docstring(find_docstring(self.module.root));
        for definition in &self.module.outline.definitions {
            if self.module.list_globals().any(|global| global == definition) {
                self.convert_definition(definition);
            } else if definition.owner.as_ref().is_none_or(|owner| self.module.find_global(owner).is_none()) {
                unused_examples.extend(self.split_docstring(self.module.find_docstring(definition)));
            }
        }
        unused_examples.iter().for_each(|example| self.skip_example(example, SkipReason::NotTopLevel));
    }

    /// Adds the kata of a top-level function, or of a class with its methods.
    fn convert_definition(&mut self, target: &Definition) {
        let members =
            self.module.outline.definitions.iter().filter(|member| member.owner.as_ref() == Some(&target.name));
        let doctests: Vec<_> = ([target].into_iter().chain(members))
            .filter_map(|definition| Some((definition.name.clone(), self.select_examples(definition)?)))
            .collect();
        if let [(_, examples)] = &doctests[..]
            && self.is_analysis_complete
            && let Some((header, cases)) = convert_calls(&self.module, target, examples)
            && parse_case_file(Path::new(""), &header.clone().with_list("cases", cases.clone()).format_yaml()).is_ok()
        {
            return self.conversion.add_kata(target.name.clone(), header, cases);
        }
        let free_names = doctests.iter().flat_map(|(_, examples)| list_free_names(examples)).collect();
        let setup = build_setup(&self.module, &free_names);
        let other_names =
            free_names.iter().filter(|name| **name != target.name && self.module.find_global(name).is_some());
        let names: Vec<_> = [&target.name].into_iter().chain(other_names).map(|name| name.as_str().into()).collect();
        let header = match target.kind {
            _ if names.len() > 1 => Mapping::default().with_value("defines", Value::list(names)),
            DefinitionKind::Function => Mapping::default().with_text("function", &target.name),
            _ => Mapping::default().with_text("class", &target.name),
        };
        let header = header.with_text("languages", "python").with_list("setup", setup);
        let mut cases = Vec::new();
        for (name, examples) in doctests {
            // Calls with literals share no variables, so each is a case.
            if examples.iter().all(|example| read_call_arguments(example, target).is_some()) {
                cases.extend(examples.iter().map(|example| (example.code.clone(), build_step(example))));
            } else {
                cases.push((name, Mapping::default().with_list("steps", examples.iter().map(build_step))));
            }
        }
        self.conversion.add_valid_cases(target.name.clone(), header, cases);
    }

    /// The examples of `definition` that can be imported, if any of them expects something.
    fn select_examples(&mut self, definition: &Definition) -> Option<Vec<Example>> {
        let module_name = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let docstring = self.module.find_docstring(definition)?;
        let mut examples = Vec::new();
        for example in self.split_docstring(Some(docstring)) {
            let source = parse_python(&example.code);
            let imports = source.get_outline().imports.iter();
            let self_imports: Vec<_> =
                imports.filter(|import| import.path.first().is_some_and(|name| *name == module_name)).collect();
            let binds_new_name = self_imports
                .iter()
                .any(|import| matches!(&import.binding, ImportBinding::Name(name) if import.path.get(1) != Some(name)));
            if example.options.is_skipped {
                self.skip_example(&example, SkipReason::SkipDirective);
            } else if binds_new_name {
                self.skip_example(&example, SkipReason::SelfImport);
                return None;
            } else if example.output.contains(r"\N{") && !docstring.text().starts_with(['r', 'R']) {
                self.skip_example(&example, SkipReason::NamedEscape);
                return None;
            } else if self_imports.is_empty() {
                examples.push(example);
            }
        }
        let has_expectation = |example: &Example| !example.output.is_empty() || example.code.contains("assert ");
        if !examples.is_empty() && !examples.iter().any(has_expectation) {
            self.conversion.record_skipped_case(&definition.name, SkipReason::NoExpectation);
            return None;
        }
        Some(examples).filter(|examples| !examples.is_empty())
    }
}
