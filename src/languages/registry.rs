//! The list of languages, and lookups in it.

use std::path::Path;

use super::language::Language;
use super::{c, cpp, csharp, go, java, javascript, python, rust, typescript};
use crate::text::find_closest_name;

pub const ALL: &[&dyn Language] = &[
    &python::Python,
    &javascript::JavaScript,
    &typescript::TypeScript,
    &rust::Rust,
    &java::Java,
    &cpp::Cpp,
    &c::C,
    &go::Go,
    &csharp::CSharp,
];

#[derive(Debug, Clone, thiserror::Error)]
#[error("unknown language `{name}`; {}", suggest_language(name))]
pub struct UnknownLanguageError {
    pub name: String,
}

fn suggest_language(name: &str) -> String {
    match find_closest_name(name, list_names()) {
        Some(closest_name) => format!("did you mean `{closest_name}`?"),
        None => format!("the languages are {}", list_names().collect::<Vec<_>>().join(", ")),
    }
}

pub fn list_names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|language| language.get_name())
}

/// Accepts a name, an alias or an extension, in any case.
pub fn find_by_name(name: &str) -> Result<&'static dyn Language, UnknownLanguageError> {
    let lowercase_name = name.trim().to_lowercase();
    let language = ALL.iter().copied().find(|language| {
        let spec = language.get_spec();
        [&[spec.name], spec.aliases, spec.extensions].concat().contains(&lowercase_name.as_str())
    });
    language.ok_or_else(|| UnknownLanguageError { name: name.to_owned() })
}

pub fn find_by_path(path: &str) -> Option<&'static dyn Language> {
    find_by_path_among(path, ALL)
}

pub fn find_by_path_among(path: &str, languages: &[&'static dyn Language]) -> Option<&'static dyn Language> {
    let extension = Path::new(path).extension()?.to_str()?.to_lowercase();
    languages.iter().copied().find(|language| language.get_spec().extensions.contains(&extension.as_str()))
}
