//! Rewriting a student's files so that imports resolve as a bundler's do, and each top-level statement can fail alone.
//!
//! Lines keep their numbers. The rewritten code calls `kataLoader`, which the worker defines.

use std::path::{Component, Path};
use std::sync::Arc;

use oxc_ast::ast::{
    BindingPattern, Declaration, ImportDeclaration, ImportDeclarationSpecifier, Program, Statement, StringLiteral,
};
use oxc_span::{GetSpan, SourceType, Span};

use super::parser::{reject_proposed_syntax, visit_program};
use crate::languages::pattern::Pattern;
use crate::model::File;
use crate::protocol::LoadMode;
use crate::source::{ExtractionError, SourceFile};

/// The suffix of the copy that is loaded as an ES module, regardless of the original's extension.
const MODULE_COPY_SUFFIX: &str = ".kata.mjs";
/// Lets the worker read a top-level name that is not exported.
const EVALUATOR_EXPORT: &str = "\n;export const kataEvaluateName = (kataName) => eval(kataName);";
/// The imports of these stay imports, and so are still hoisted.
const BUILT_IN_MODULES: [&str; 8] = ["assert", "fs", "os", "path", "process", "readline", "url", "util"];

/// Replaces a span of the source.
type Edit = (Span, String);

#[derive(Debug)]
enum ModuleKind {
    Script,
    Module,
    Invalid,
}

struct Rewriter {
    path: String,
    is_per_statement: bool,
    /// Every file that an import could name.
    module_kinds: Arc<Vec<(String, ModuleKind)>>,
    /// The offsets of the source's line feeds.
    line_ends: Vec<usize>,
}

/// The files to write over or beside `sources`, for `main` and those that it may use. The error is that of `main`.
pub fn rewrite_files(
    main: &SourceFile,
    sources: &[Arc<SourceFile>],
    mode: LoadMode,
) -> Result<Vec<File>, ExtractionError> {
    // A file without these is a script that needs no parse.
    static SYNTAX_PATTERN: Pattern = Pattern::new(r"\b(?:import|export|await|accessor|using)\b|@");
    let mut unused_sources: Vec<_> = sources
        .iter()
        .map(Arc::as_ref)
        .filter(|candidate| candidate.grammar.family == main.grammar.family && candidate.path != main.path)
        .collect();
    let (mut used_sources, mut module_kinds) = (vec![main], Vec::new());
    let is_per_statement = mode == LoadMode::PerStatement;
    if mode == LoadMode::SharedModule {
        // A later setup may load any of them.
        used_sources.append(&mut unused_sources);
    }
    while let Some(source) = used_sources.get(module_kinds.len()).copied() {
        used_sources.extend(
            unused_sources
                .extract_if(.., |candidate| candidate.stem() == "index" || source.text().contains(candidate.stem())),
        );
        let has_module_extension = source.path.ends_with(".mjs") || source.path.ends_with(".mts");
        let is_module =
            match is_per_statement || has_module_extension || SYNTAX_PATTERN.get_regex().is_match(&source.bytes) {
                true => visit_program(source.text(), SourceType::unambiguous(), |_, program| {
                    reject_proposed_syntax(program).map(|()| program.source_type.is_module())
                }),
                false => Ok(false),
            };
        let kind = match is_module {
            Ok(is_module) if is_module || has_module_extension => ModuleKind::Module,
            Ok(_) => ModuleKind::Script,
            Err(error) if module_kinds.is_empty() => return Err(error),
            Err(ExtractionError::Unreadable(reason)) if mode != LoadMode::SharedModule => {
                return Err(ExtractionError::Unreadable(format!("{}, which it uses: {reason}", source.submitted_path)));
            }
            Err(_) => ModuleKind::Invalid,
        };
        module_kinds.push((source.path.clone(), kind));
    }
    let (module_kinds, mut files) = (Arc::new(module_kinds), Vec::new());
    for (source, (path, kind)) in used_sources.into_iter().zip(module_kinds.iter()) {
        let (is_module, suffix) = match kind {
            ModuleKind::Module => (true, MODULE_COPY_SUFFIX),
            ModuleKind::Script if is_per_statement => (false, ""),
            _ => continue,
        };
        let line_ends = memchr::memchr_iter(b'\n', source.text().as_bytes()).collect();
        let rewriter =
            Rewriter { path: path.clone(), is_per_statement, module_kinds: Arc::clone(&module_kinds), line_ends };
        let text = visit_program(source.text(), SourceType::unambiguous(), move |_, program| {
            Ok(rewriter.rewrite_program(program, is_module))
        })?;
        files.push(File { path: format!("{path}{suffix}"), bytes: text.into_bytes().into() });
    }
    Ok(files)
}

fn quote_text(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Rewriter {
    fn rewrite_program(&self, program: &Program, is_module: bool) -> String {
        let (source, mut text, mut copied_offset) = (program.source_text, String::new(), 0);
        for (span, replacement) in
            program.body.iter().flat_map(|statement| self.rewrite_statement(statement, source, is_module))
        {
            text.extend([&source[copied_offset..span.start as usize], &replacement]);
            copied_offset = span.end as usize;
        }
        text + &source[copied_offset..] + if is_module { EVALUATOR_EXPORT } else { "" }
    }

    fn rewrite_statement(&self, statement: &Statement, source: &str, is_module: bool) -> Vec<Edit> {
        let declaration = match statement {
            Statement::ImportDeclaration(import) => return self.rewrite_import(import, source).into_iter().collect(),
            Statement::ExportAllDeclaration(export) => {
                return self.rewrite_specifier(&export.source).into_iter().collect();
            }
            Statement::ExportFromDeclaration(export) => {
                return self.rewrite_specifier(&export.source).into_iter().collect();
            }
            _ if !self.is_per_statement => return Vec::new(),
            Statement::ExportNamedDeclaration(_) | Statement::EmptyStatement(_) => return Vec::new(),
            Statement::ExportDefaultDeclaration(export) => {
                let default_expression = export.declaration.as_expression().filter(|value| !value.is_function());
                return default_expression
                    .map(|value| self.guard_value(value.span(), source, "undefined", is_module))
                    .into_iter()
                    .collect();
            }
            Statement::ExportDeclaration(export) => Some(&export.declaration),
            _ => statement.as_declaration(),
        };
        match declaration {
            None => vec![(
                statement.span(),
                format!(";{}", self.guard_code(statement.span(), statement.span().source_text(source))),
            )],
            Some(Declaration::VariableDeclaration(variables)) => (variables.declarations.iter())
                .filter_map(|variable| {
                    // A destructuring pattern needs an iterable fallback.
                    let fallback =
                        if matches!(variable.id, BindingPattern::BindingIdentifier(_)) { "undefined" } else { "[]" };
                    Some(self.guard_value(
                        variable.init.as_ref().filter(|value| !value.is_function())?.span(),
                        source,
                        fallback,
                        is_module,
                    ))
                })
                .collect(),
            Some(Declaration::ClassDeclaration(class)) if let Some(id) = &class.id => {
                vec![(
                    class.span,
                    format!("let {} = {};", id.name, self.guard_value(class.span, source, "undefined", is_module).1),
                )]
            }
            Some(_) => Vec::new(),
        }
    }

    fn guard_code(&self, span: Span, code: &str) -> String {
        let line = self.line_ends.partition_point(|end| *end < span.start as usize) + 1;
        let location = format!("[{}, {line}]", quote_text(&self.path));
        let id = quote_text(&format!("{}:{}", self.path, span.start));
        format!(
            "try {{ if (kataLoader.beginStatement({id}, {location})) {{ {code} }} }} catch (error) {{ kataLoader.reportFailure({location}, error); }}"
        )
    }

    fn guard_value(&self, span: Span, source: &str, fallback: &str, is_module: bool) -> Edit {
        (span, self.guard_expression(span, span.source_text(source), fallback, is_module))
    }

    fn guard_expression(&self, span: Span, code: &str, fallback: &str, is_module: bool) -> String {
        let body = format!("{{ {} return {fallback}; }}", self.guard_code(span, &format!("return ({code});")));
        if is_module { format!("await (async () => {body})()") } else { format!("(() => {body})()") }
    }

    /// An import of one of the student's ES modules stays an import. Any other is resolved by the worker.
    fn rewrite_import(&self, import: &ImportDeclaration, source: &str) -> Option<Edit> {
        let specifier = import.source.value.as_str();
        if specifier.starts_with("node:") || BUILT_IN_MODULES.contains(&specifier.split('/').next()?) {
            // The second import tells the worker that the module is in use.
            let (statement, specifier) = (import.span.source_text(source), quote_text(specifier));
            return Some((
                import.span,
                format!("{statement};await kataLoader.importNamespace({specifier}, import.meta.url);"),
            ));
        }
        self.rewrite_specifier(&import.source).or_else(|| {
            let namespace = format!("kataImport{}", import.span.start);
            let load_expression =
                format!("await kataLoader.importNamespace({}, import.meta.url)", quote_text(specifier));
            let load_expression = if self.is_per_statement {
                self.guard_expression(import.span, &load_expression, "{}", true)
            } else {
                load_expression
            };
            let bindings = import.specifiers.iter().flatten().map(|binding| match binding {
                ImportDeclarationSpecifier::ImportSpecifier(named_import) => {
                    format!(
                        ", {} = {namespace}[{}]",
                        named_import.local.name,
                        quote_text(&named_import.imported.name())
                    )
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(default_import) => {
                    format!(", {} = {namespace}.default", default_import.local.name)
                }
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(namespace_import) => {
                    format!(", {} = {namespace}", namespace_import.local.name)
                }
            });
            let newlines = import.span.source_text(source).matches('\n');
            Some((
                import.span,
                format!(
                    "const {namespace} = {load_expression}{};{}",
                    bindings.collect::<String>(),
                    newlines.collect::<String>()
                ),
            ))
        })
    }

    /// Points a relative specifier at the copy of the ES module that it names, with or without its extension.
    fn rewrite_specifier(&self, specifier: &StringLiteral) -> Option<Edit> {
        let mut target_path = Path::new(&self.path).with_file_name("");
        for component in Path::new(specifier.value.starts_with('.').then_some(specifier.value.as_str())?).components() {
            match component {
                Component::ParentDir => target_path.pop().then_some(())?,
                Component::Normal(name) => target_path.push(name),
                _ => {}
            }
        }
        let target_path = target_path.to_str()?;
        let typescript_path = target_path.strip_suffix("js").map(|stem| format!("{stem}ts"));
        let mut candidates = ["", ".js", ".mjs", ".ts", "/index.js", "/index.ts"]
            .map(|suffix| format!("{target_path}{suffix}"))
            .into_iter()
            .chain(typescript_path);
        let (path, kind) =
            candidates.find_map(|candidate| self.module_kinds.iter().find(|(path, _)| *path == candidate))?;
        let url = format!("./{}{path}{MODULE_COPY_SUFFIX}", "../".repeat(self.path.matches('/').count()));
        matches!(kind, ModuleKind::Module)
            .then(|| (specifier.span, quote_text(&url.replace('%', "%25").replace('#', "%23").replace('?', "%3F"))))
    }
}
