//! One source file of a submission, and how well it matches a request.

use std::path::Path;
use std::sync::Arc;

use super::request::{Request, SymbolKind};
use crate::languages::{self, Language};
use crate::model::File;
use crate::source::{Definition, DefinitionKind, Rank, SourceFile};
use crate::text::{is_digits, normalize_name};

#[derive(Debug)]
pub struct Candidate {
    pub source: Arc<SourceFile>,
    pub language: &'static dyn Language,
    /// Whether its extension had to be corrected.
    pub has_corrected_extension: bool,
    /// Its paths in lower case: as graded, as submitted, and with the number that a platform may have added.
    lowercase_paths: Vec<String>,
    /// The normalized stems of `lowercase_paths`.
    pub stems: Vec<String>,
    /// The normalized stem without a suffix such as ` (1)`.
    pub original_stem: String,
}

impl Candidate {
    /// `None` if `file` is not source code. `is_path_used` prevents a corrected name from replacing another file.
    pub fn new(
        file: &File,
        numbered_path: Option<&str>,
        languages: &[&'static dyn Language],
        is_path_used: impl Fn(&str) -> bool,
    ) -> Option<Self> {
        let (language, corrected_path) = match languages::find_by_path_among(&file.path, languages) {
            Some(language) => (language, None),
            None => correct_extension(&file.path).map(|(language, path)| (language, Some(path)))?,
        };
        let original_stem = normalize_name(strip_copy_suffix(get_stem(corrected_path.as_ref().unwrap_or(&file.path))));
        let mut path = corrected_path.clone().unwrap_or_else(|| file.path.clone());
        if let Some((stem, extension)) = corrected_path.as_ref().and_then(|path| path.rsplit_once('.')) {
            let numbered_paths = (1..).map(|number| format!("{stem} ({number}).{extension}"));
            path = [path].into_iter().chain(numbered_paths).find(|path| !is_path_used(path))?;
        }
        let mut source = language.read_source(&File { path, bytes: Arc::clone(&file.bytes) });
        source.submitted_path.clone_from(&file.path);
        let paths: Vec<_> = [source.path.as_str()].into_iter().chain(numbered_path).map(str::to_lowercase).collect();
        Some(Self {
            stems: paths.iter().map(|path| normalize_name(get_stem(path))).collect(),
            lowercase_paths: paths.into_iter().chain([file.path.to_lowercase()]).collect(),
            original_stem,
            has_corrected_extension: corrected_path.is_some(),
            language,
            source: Arc::new(source),
        })
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
    }

    pub fn is_header(&self) -> bool {
        self.language.is_header(&self.source.path)
    }

    /// Whether its path ends with the components of `lowercase_suffix`.
    pub fn has_path_suffix(&self, lowercase_suffix: &str) -> bool {
        let mut prefixes = self.lowercase_paths.iter().filter_map(|path| path.strip_suffix(lowercase_suffix));
        prefixes.any(|prefix| prefix.is_empty() || prefix.ends_with('/'))
    }

    pub fn has_stem(&self, normalized_name: &str) -> bool {
        self.stems.iter().any(|stem| stem == normalized_name)
    }

    /// Like [`Self::has_stem`], but also for a copy of such a file.
    pub fn has_original_stem(&self, normalized_name: &str) -> bool {
        self.original_stem == normalized_name || self.has_stem(normalized_name)
    }

    pub fn is_in_directory(&self, name: &str) -> bool {
        self.source.path.rsplit('/').skip(1).any(|directory| normalize_name(directory) == normalize_name(name))
    }

    /// The definition that `symbol` refers to, in any case style. Parses only if the file mentions `symbol`.
    pub fn find_definition(&self, symbol: &str, kind: SymbolKind) -> Option<&Definition> {
        if !self.source.contains_identifier(symbol) {
            return None;
        }
        let normalized_symbol = normalize_name(symbol);
        let definitions = self.source.get_outline().definitions.iter();
        definitions.filter(|definition| normalize_name(&definition.name) == normalized_symbol).max_by_key(
            |definition| {
                let is_class = definition.kind == DefinitionKind::Class;
                (self.get_rank(definition, kind), definition.owner.is_none(), definition.name == symbol, is_class)
            },
        )
    }

    /// The rank of `definition`, lowered if it is not of the expected `kind`.
    pub fn get_rank(&self, definition: &Definition, kind: SymbolKind) -> Rank {
        // In a dynamic language a class is callable, and a function may be a constructor.
        let mismatch_rank = if self.source.grammar.is_dynamic { Rank::Indirect } else { Rank::Local };
        definition.rank.min(match (kind, definition.kind) {
            (SymbolKind::Function, DefinitionKind::Class) => mismatch_rank,
            (SymbolKind::Class, DefinitionKind::Function | DefinitionKind::Method) => mismatch_rank,
            (_, DefinitionKind::Variable) if kind != SymbolKind::Any => mismatch_rank,
            _ => Rank::Direct,
        })
    }

    /// How the file spells `symbol`, if it appears to define it. Parses only if the text is ambiguous.
    pub fn find_spelling(&self, symbol: &str, kind: SymbolKind) -> Option<&str> {
        let first_spelling = self.source.list_spellings(symbol).next()?;
        if self.source.grammar.is_dynamic
            && self.source.count_heuristic_definitions(symbol) > 0
            && self.source.list_spellings(symbol).all(|spelling| spelling == first_spelling)
        {
            return Some(first_spelling);
        }
        self.find_definition(symbol, kind).map(|definition| definition.name.as_str())
    }

    /// Whether every symbol of `request` that the file defines is a stub.
    pub fn is_stub(&self, request: &Request) -> bool {
        let mut definitions =
            request.symbols.iter().filter_map(|symbol| self.find_definition(symbol, request.symbol_kind));
        definitions.all(|definition| {
            let is_method = |member: &&Definition| {
                member.owner.as_ref() == Some(&definition.name) && member.is_callable() && !member.is_declaration
            };
            let mut methods = self.source.get_outline().definitions.iter().filter(is_method).peekable();
            definition.is_throwing_stub || (methods.peek().is_some() && methods.all(|method| method.is_throwing_stub))
        })
    }
}

/// The language and the conventional path of a file such as `lab.py.txt`, `lab.pyw` or `lab.py ` (with a space).
fn correct_extension(path: &str) -> Option<(&'static dyn Language, String)> {
    let mut path = path.trim_end_matches([' ', '.']);
    while let Some((stem, _)) = path.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("txt")) {
        path = stem.trim_end_matches([' ', '.']);
    }
    // A browser names a second download of `lab.py.txt` as `lab.py (1).txt`.
    let path = strip_copy_suffix(path);
    if let Some(language) = languages::find_by_path(path) {
        return Some((language, path.to_owned()));
    }
    let extension = Path::new(path).extension()?.to_str()?;
    let is_nonstandard =
        |language: &&&dyn Language| language.get_spec().nonstandard_extensions.contains(&&*extension.to_lowercase());
    let language = *languages::ALL.iter().find(is_nonstandard)?;
    Some((language, format!("{}{}", path.strip_suffix(extension)?, language.get_spec().extensions[0])))
}

pub fn get_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Removes what browsers and file managers add to the name of a copy: ` (1)`, ` copy`, ` copy 2` or ` - Copy`.
fn strip_copy_suffix(mut stem: &str) -> &str {
    fn strip_one_suffix(stem: &str) -> Option<&str> {
        if let Some((rest, suffix)) = stem.strip_suffix(')').and_then(|stem| stem.rsplit_once('(')) {
            return (is_digits(suffix) || suffix.eq_ignore_ascii_case("copy")).then_some(rest);
        }
        let stem = stem.rsplit_once(' ').filter(|(_, suffix)| is_digits(suffix)).map_or(stem, |(rest, _)| rest);
        stem.rsplit_once([' ', '_', '-'])
            .filter(|(_, suffix)| suffix.eq_ignore_ascii_case("copy"))
            .map(|(rest, _)| rest)
    }
    while let Some(rest) = strip_one_suffix(stem) {
        stem = rest.trim_end_matches([' ', '-']);
    }
    stem
}
