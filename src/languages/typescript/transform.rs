//! From TypeScript to JavaScript, with the original line of each line.

use std::collections::BTreeSet;
use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{Declaration, ExportSpecifier, Program, Statement, TSAccessibility};
use oxc_codegen::{Codegen, CodegenOptions};
use oxc_semantic::{Semantic, SemanticBuilder};
use oxc_span::{GetSpan, SourceType, Span};
use oxc_transformer::{TransformOptions, Transformer};

use super::unsupported::reject_unsupported_syntax;
use crate::languages::javascript::{INTERFACES_PREFIX, PRIVATE_NAMES_PREFIX, visit_program};
use crate::model::File;
use crate::source::{ExtractionError, LineMap, OriginalLine, PlainSource};
use crate::text::decode_text;

pub fn convert_to_javascript(file: &File) -> PlainSource {
    let typescript_text = decode_text(&file.bytes).into_owned();
    let (text, line_map, error) = match visit_program(&typescript_text, SourceType::ts(), transform_program) {
        Ok((text, line_map)) => (text, line_map, None),
        Err(error) => (typescript_text.clone(), LineMap::default(), Some(error)),
    };
    PlainSource { path: file.path.clone(), text, line_map, original_text: Some(typescript_text), error }
}

fn transform_program<'a>(
    allocator: &'a Allocator,
    program: &mut Program<'a>,
) -> Result<(String, LineMap), ExtractionError> {
    let path = Path::new("solution.ts");
    program.body.iter_mut().for_each(define_const_enum);
    let exported_names = list_exported_names(program);
    let semantic = SemanticBuilder::new().with_enum_eval(true).with_build_nodes(true).build(program).semantic;
    reject_unsupported_syntax(&semantic)?;
    let annotations = render_annotations(&semantic);
    let scoping = semantic.into_scoping();
    // These two are `useDefineForClassFields: false`, which is the default of `tsc`.
    let mut options = TransformOptions::default();
    options.assumptions.set_public_class_fields = true;
    options.typescript.remove_class_fields_without_initializer = true;
    let transform_result = Transformer::new(allocator, path, &options).build_with_scoping(scoping, program);
    if let Some(error) = transform_result.diagnostics.errors().next() {
        return Err(ExtractionError::Unreadable(format!("unsupported TypeScript syntax: {}", error.message)));
    }
    let options = CodegenOptions { source_map_path: Some(path.to_owned()), ..CodegenOptions::default() };
    let codegen_result = Codegen::new().with_options(options).build(program);
    let mut original_lines = Vec::new();
    for token in codegen_result.map.iter().flat_map(|map| map.get_tokens()) {
        // A generated line has the origin of its first token, or else of the next line's.
        let line_count = original_lines.len().max(token.get_dst_line() as usize + 1);
        original_lines.resize(line_count, OriginalLine { cell: None, line: token.get_src_line() as usize + 1 });
    }
    let type_exports = render_type_exports(exported_names.difference(&list_exported_names(program)));
    Ok((codegen_result.code + &type_exports + &annotations, LineMap(original_lines)))
}

/// `tsc` inlines the members of a `declare const enum`, so they exist at run time.
fn define_const_enum(statement: &mut Statement) {
    let declaration = match statement {
        Statement::ExportDeclaration(export) => Some(&mut export.declaration),
        statement => statement.as_declaration_mut(),
    };
    if let Some(Declaration::TSEnumDeclaration(enumeration)) = declaration {
        enumeration.declare &= !enumeration.r#const;
    }
}

/// The names that `program` exports, apart from those of `export *`.
fn list_exported_names(program: &Program) -> BTreeSet<String> {
    let list_aliases =
        |specifiers: &[ExportSpecifier]| specifiers.iter().map(|item| item.exported.to_string()).collect();
    let list_names = |statement: &Statement| match statement {
        Statement::ExportNamedDeclaration(export) => list_aliases(&export.specifiers),
        Statement::ExportFromDeclaration(export) => list_aliases(&export.specifiers),
        Statement::ExportDefaultDeclaration(_) => vec!["default".to_owned()],
        Statement::ExportDeclaration(export) => match &export.declaration {
            Declaration::VariableDeclaration(variables) => (variables.declarations.iter())
                .flat_map(|variable| variable.id.get_binding_identifiers())
                .map(|id| id.name.to_string())
                .collect(),
            declaration => Vec::from_iter(declaration.id().map(|id| id.name.to_string())),
        },
        _ => Vec::new(),
    };
    program.body.iter().flat_map(list_names).collect()
}

/// Exports `undefined` under each of `type_names`. A file is transformed alone, so one that exports a name again cannot
/// tell that it is a type.
fn render_type_exports<'a>(type_names: impl Iterator<Item = &'a String>) -> String {
    let specifiers: String = type_names.map(|name| format!("kataType as {name}, ")).collect();
    if specifiers.is_empty() { specifiers } else { format!("let kataType;\nexport {{ {specifiers}}};\n") }
}

/// Final statements that list, for source rules, the interfaces and the private fields that the transform erases.
fn render_annotations(semantic: &Semantic) -> String {
    let get_name = |span: Span| {
        let qualified_name =
            span.source_text(semantic.source_text()).split(|c: char| !c.is_alphanumeric() && !"_$.".contains(c)).next();
        qualified_name.and_then(|name| name.rsplit('.').next()).unwrap_or_default()
    };
    let is_private =
        |accessibility| matches!(accessibility, Some(TSAccessibility::Private | TSAccessibility::Protected));
    let (mut interfaces, mut private_names) = (String::new(), String::new());
    for node in semantic.nodes().iter() {
        match node.kind() {
            AstKind::Class(class) if let Some(id) = &class.id => {
                interfaces.extend(class.implements.iter().map(|base| format!("{}:{} ", id.name, get_name(base.span))));
            }
            AstKind::TSInterfaceDeclaration(interface) => {
                interfaces.extend(
                    interface.extends.iter().map(|base| format!("{}:{} ", interface.id.name, get_name(base.span))),
                );
            }
            AstKind::PropertyDefinition(field) if is_private(field.accessibility) => {
                private_names.extend([get_name(field.key.span()), " "]);
            }
            AstKind::FormalParameter(parameter) if is_private(parameter.accessibility) => {
                private_names.extend([get_name(parameter.pattern.span()), " "]);
            }
            _ => {}
        }
    }
    let lists = [(INTERFACES_PREFIX, interfaces), (PRIVATE_NAMES_PREFIX, private_names)].into_iter();
    lists.filter(|(_, list)| !list.is_empty()).map(|(prefix, list)| format!(";\"{prefix} {list}\";\n")).collect()
}
