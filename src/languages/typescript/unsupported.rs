//! Finding valid TypeScript whose transformed code would not behave as that of `tsc`.

use oxc_ast::AstKind;
use oxc_ast::ast::{Declaration, Statement, TSNamespaceDeclaration, TSNamespaceDeclarationBody};
use oxc_semantic::{AstNode, Semantic};
use oxc_span::GetSpan;

use crate::languages::javascript::{describe_unsupported_syntax, find_proposed_syntax};
use crate::source::ExtractionError;

pub fn reject_unsupported_syntax(semantic: &Semantic) -> Result<(), ExtractionError> {
    semantic.nodes().iter().try_for_each(|node| match find_unsupported_construct(node, semantic) {
        Some(construct) => Err(describe_unsupported_syntax(construct, semantic.source_text(), node.span())),
        None => Ok(()),
    })
}

fn find_unsupported_construct(node: &AstNode, semantic: &Semantic) -> Option<&'static str> {
    let AstKind::TSNamespaceDeclaration(namespace) = node.kind() else { return find_proposed_syntax(node.kind()) };
    let is_variable = |declaration: &Declaration| match declaration {
        Declaration::VariableDeclaration(variables) => !variables.kind.is_const(),
        _ => false,
    };
    let declarations = semantic.scoping().symbol_redeclarations(namespace.id.symbol_id.get()?).iter();
    let mut blocks = declarations.filter(|item| item.flags.is_value_module());
    match namespace.declare {
        false if list_exports(namespace).any(is_variable) => Some("a namespace with `export let` or `export var`"),
        false if blocks.nth(1).is_some() => Some("a namespace that is declared in several blocks"),
        _ => None,
    }
}

fn list_exports<'a>(namespace: &'a TSNamespaceDeclaration) -> impl Iterator<Item = &'a Declaration<'a>> {
    let statements = match &namespace.body {
        TSNamespaceDeclarationBody::TSModuleBlock(block) => &block.body[..],
        TSNamespaceDeclarationBody::TSNamespaceDeclaration(_) => &[],
    };
    statements.iter().filter_map(|statement| match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        _ => None,
    })
}
