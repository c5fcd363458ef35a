//! `serde_yaml` numbers an anchor by the count of distinct names before it, so after a name is redefined, an alias
//! silently takes another anchor's value. Each redefinition is therefore given an unused name of the same length.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::{Captures, Match, Regex};

use super::load_documents;
use super::visitor::LoadState;
use crate::suite::problem::Problem;

const NAME_CHARACTERS: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-";

/// Also matches inside strings and comments.
static ANCHOR_OR_ALIAS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[&*][0-9A-Za-z_-]+").unwrap());

pub fn rename_redefined_anchors(source: &str) -> Result<Cow<'_, str>, Problem> {
    if !source.contains('&') {
        return Ok(source.into());
    }
    let tokens: Vec<_> = ANCHOR_OR_ALIAS.find_iter(source).collect();
    let mut spellings = HashSet::new();
    let repeated_tokens: Vec<_> = tokens.iter().filter(|token| !spellings.insert(token.as_str())).collect();
    let is_redefinition =
        |token: &&Match| token.as_str().strip_prefix('&').is_some_and(|name| spellings.contains(&*format!("*{name}")));
    let Some(first_redefinition) = repeated_tokens.into_iter().find(is_redefinition) else { return Ok(source.into()) };
    let create_problem =
        || Problem::new(first_redefinition.start(), "this anchor is already defined; give each anchor its own name");
    let Some(token_offsets) = find_token_offsets(source) else {
        load_documents(source, &mut LoadState::new(source))?;
        return Err(create_problem());
    };
    let (mut input, mut current_names, mut name_counts) = (source.to_owned(), HashMap::new(), HashMap::new());
    for token in tokens.iter().filter(|token| token_offsets.contains(&token.start())) {
        let name = &token.as_str()[1..];
        if token.as_str().starts_with('&') {
            let name_count = name_counts.entry(name.len()).or_insert(0);
            current_names.insert(name, format_name(*name_count, name.len()).ok_or_else(create_problem)?);
            *name_count += 1;
        }
        let unknown_anchor_problem = || super::errors::create_unknown_anchor_problem(source, token.start());
        input
            .replace_range(token.start() + 1..token.end(), current_names.get(name).ok_or_else(unknown_anchor_problem)?);
    }
    Ok(input.into())
}

/// The offsets of the true anchors and aliases. Each candidate is replaced by a tag, which is text wherever it was text.
fn find_token_offsets(source: &str) -> Option<HashSet<usize>> {
    let tagged_source = ANCHOR_OR_ALIAS.replace_all(source, |groups: &Captures| {
        let token = groups.get_match();
        format!("!{} {}", token.start(), if token.as_str().starts_with('*') { "x" } else { "" })
    });
    let mut state = LoadState::new(&tagged_source);
    state.tags = Some(Vec::new());
    load_documents(&tagged_source, &mut state).ok()?;
    state.tags?.iter().map(|tag| tag.parse().ok()).collect()
}

/// `None` if there are not that many names of `length` characters.
fn format_name(mut index: usize, length: usize) -> Option<String> {
    let take_character = |_| {
        let character = NAME_CHARACTERS[index % NAME_CHARACTERS.len()];
        index /= NAME_CHARACTERS.len();
        char::from(character)
    };
    let name = (0..length).map(take_character).collect();
    (index == 0).then_some(name)
}
