//! What a file has in place of a symbol that its worker did not find.

use super::choice::list_defined_names;
use crate::source::{Definition, DefinitionKind, Rank, SourceFile};
use crate::text::normalize_name;

#[derive(Debug, Clone, Copy)]
pub enum MissingSymbol<'a> {
    EmptyFile,
    Absent,
    Misspelled(&'a Definition),
    /// It has the symbol's name, but cannot be called as the kata needs.
    Unreachable(&'a Definition),
}

impl<'a> MissingSymbol<'a> {
    /// `reported_names` are those that the worker found instead, which may come from other files.
    pub fn new(
        file: &'a SourceFile,
        symbol: &str,
        reported_names: &[String],
        is_misspelling: &dyn Fn(&str) -> bool,
    ) -> Self {
        if file.text().trim().is_empty() {
            return Self::EmptyFile;
        }
        // The last definition of the highest rank is the one in force.
        let find_definition = |name: &str| {
            let definitions = file.contains_identifier(name).then(|| &file.get_outline().definitions)?.iter();
            let definitions = definitions.filter(|definition| normalize_name(&definition.name) == normalize_name(name));
            definitions.max_by_key(|definition| definition.rank)
        };
        let names = reported_names.iter().map(String::as_str).chain(list_defined_names(file));
        let find_misspelling = || names.filter(|name| is_misspelling(name)).find_map(find_definition);
        find_definition(symbol)
            .map(Self::Unreachable)
            .or_else(|| find_misspelling().map(Self::Misspelled))
            .unwrap_or(Self::Absent)
    }

    pub fn describe(self, file: &SourceFile, symbol: &str) -> String {
        let path = &file.path;
        match self {
            Self::EmptyFile => format!("{path} is empty"),
            Self::Absent => format!("{path} does not define `{symbol}`"),
            Self::Misspelled(Definition { name, .. }) => {
                format!("{path} does not define `{symbol}`; rename `{name}` to `{symbol}`")
            }
            Self::Unreachable(Definition { name, kind, owner, rank, line, .. }) => {
                let subject = format!("`{name}` on {} of {path}", file.line_map.get_original_line(*line));
                let finding = match (kind, owner) {
                    (DefinitionKind::Variable, Some(owner)) => format!("is a field of `{owner}`"),
                    (DefinitionKind::Variable, None) => "is a variable, and cannot be called".to_owned(),
                    (_, Some(owner)) => format!("is a method of `{owner}`"),
                    _ if *rank == Rank::Local => "is nested in other code, or only declared".to_owned(),
                    _ => "is not accessible after the file has loaded".to_owned(),
                };
                format!("{subject} {finding}; define `{symbol}` at the top level of the file")
            }
        }
    }
}
