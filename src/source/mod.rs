//! Source text and its syntax trees, independent of any one language. Each language supplies a [`Grammar`].

mod file;
mod grammar;
mod identifiers;
mod line_map;
mod outline;
mod rules;
mod tree;
mod usage;

pub use file::SourceFile;
pub use grammar::{Grammar, find_syntax_error};
pub use line_map::{ExtractionError, LineMap, OriginalLine, PlainSource};
pub use outline::{Definition, DefinitionKind, Import, ImportBinding, Outline, Rank};
pub use rules::{RuleError, Violation, check_rule};
#[cfg(test)]
pub use tree::Position;
pub use tree::{Node, ParserSpec, SyntaxTree};
pub use usage::{Access, Binding, Field, Linkage, MemberSyntax, Receiver, Semantics, Usage, split_qualified_name};
