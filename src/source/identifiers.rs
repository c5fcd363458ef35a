//! An index of the identifiers in a text, comments and strings included. It costs a small fraction of a parse.

use std::ops::Range;

use super::outline::DefinitionKind;

#[derive(Debug)]
pub struct IdentifierIndex {
    /// Sorted by the hash of the identifier without its case style.
    occurrences: Vec<(u64, Occurrence)>,
    /// The byte ranges of the occurrences that look like definitions.
    pub definition_ranges: Vec<Range<usize>>,
}

#[derive(Debug)]
pub struct Occurrence {
    pub byte_range: Range<usize>,
    /// It follows a definition keyword, or starts a line that assigns to it.
    pub is_definition: bool,
}

impl IdentifierIndex {
    pub fn new(text: &str, keywords: &[(&str, DefinitionKind)]) -> Self {
        let is_identifier_byte = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
        let mut index = Self { occurrences: Vec::new(), definition_ranges: Vec::new() };
        let (mut end, mut is_after_keyword) = (0, false);
        while let Some(gap_length) = text.as_bytes()[end..].iter().position(is_identifier_byte) {
            let start = end + gap_length;
            let is_adjacent = text[end..start].bytes().all(|byte| matches!(byte, b' ' | b'\t' | b'*'));
            end = start + text.as_bytes()[start..].iter().take_while(|byte| is_identifier_byte(byte)).count();
            let identifier = &text[start..end];
            if !identifier.starts_with(|c: char| c.is_ascii_digit()) {
                let is_line_start = start == 0 || text[..start].ends_with('\n');
                let is_assigned = is_line_start && text[end..].trim_start_matches(' ').starts_with('=');
                let is_definition = (is_after_keyword && is_adjacent) || is_assigned;
                index.definition_ranges.extend(is_definition.then_some(start..end));
                index.occurrences.push((hash_name(identifier), Occurrence { byte_range: start..end, is_definition }));
            }
            is_after_keyword = keywords.iter().any(|(keyword, _)| *keyword == identifier);
        }
        index.occurrences.sort_unstable_by_key(|(hash, _)| *hash);
        index
    }

    /// The occurrences of `name` in any case style.
    pub fn find_occurrences(&self, name: &str) -> impl Iterator<Item = &Occurrence> + use<'_> {
        let hash = hash_name(name);
        let start = self.occurrences.partition_point(|(entry_hash, _)| *entry_hash < hash);
        self.occurrences[start..]
            .iter()
            .take_while(move |(entry_hash, _)| *entry_hash == hash)
            .map(|(_, occurrence)| occurrence)
    }
}

/// FNV-1a of [`crate::text::normalize_name`], without its allocation.
fn hash_name(name: &str) -> u64 {
    let hash_char = |hash: u64, c: char| (hash ^ u64::from(c)).wrapping_mul(0x100_0000_01b3);
    name.chars().fold(0xcbf2_9ce4_8422_2325, |hash, c| match c {
        '_' | '-' | ' ' => hash,
        _ if c.is_ascii() => hash_char(hash, c.to_ascii_lowercase()),
        _ => c.to_lowercase().fold(hash, hash_char),
    })
}
