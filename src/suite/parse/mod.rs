//! From the text of a YAML file to a [`Node`], through `serde_yaml`.

mod anchors;
mod errors;
mod positions;
#[cfg(test)]
mod tests;
mod visitor;

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::DeserializeSeed;

use super::node::{Node, NodeKind};
use super::problem::Problem;
use crate::model::Value;
use positions::{Cursor, PositionSeed};
use visitor::{LoadState, NodeSeed};

const CHUNK_BYTES: usize = 1 << 16;

/// Captures the indentation and dash of the first case.
static FIRST_CASE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^cases:.*\n(?:[ \t\r]*(?:#.*)?\n)*( *- )").unwrap());

impl<'a> Node<'a> {
    pub fn parse(source: &'a str) -> Result<Self, Problem> {
        reject_oversized_prefix(source)?;
        let input = anchors::rename_redefined_anchors(source)?;
        if let Some(root) = parse_in_chunks(source, &input) {
            return Ok(root);
        }
        let mut documents = parse_documents(source, &input, 0..input.len(), &mut LoadState::new(source))?.into_iter();
        let root = documents.next().unwrap_or(Node { offset: 0, kind: NodeKind::Literal(Value::Null, "") });
        match documents.find(|document| !document.is_null()) {
            Some(second_document) => {
                Err(second_document.create_problem("unexpected second YAML document; a file defines one kata"))
            }
            None => Ok(root),
        }
    }
}

/// Parses `input[range]`. The nodes borrow from `source`, which differs from `input` only in the names of anchors.
fn parse_documents<'a>(
    source: &'a str,
    input: &str,
    range: Range<usize>,
    state: &mut LoadState,
) -> Result<Vec<Node<'a>>, Problem> {
    let mut documents = load_documents(&input[range.clone()], state)?;
    let mut cursor = Cursor::new(source, input, range.start);
    for (node, deserializer) in documents.iter_mut().zip(serde_yaml::Deserializer::from_str(&input[range])) {
        // An empty file has a document but no scalar, so its null keeps the offset 0.
        match (PositionSeed { node, cursor: &mut cursor }).deserialize(deserializer) {
            Err(error) if !node.is_null() => return Err(errors::convert_error(&error, source)),
            _ => {}
        }
    }
    Ok(documents)
}

/// The nodes have no offsets yet, and no text.
fn load_documents(input: &str, state: &mut LoadState) -> Result<Vec<Node<'static>>, Problem> {
    let documents = serde_yaml::Deserializer::from_str(input)
        .map(|deserializer| NodeSeed { state, depth: 0 }.deserialize(deserializer))
        .collect::<Result<_, _>>();
    documents.map_err(|error| match &state.rejection {
        Some(rejection) => rejection.to_problem(error.location().map_or(0, |location| location.index())),
        None => errors::convert_error(&error, input),
    })
}

/// `serde_yaml` scans a whole document before a visitor can refuse it, in time quadratic in the depth of brackets.
/// So a prefix is loaded first wherever the brackets or separators, which may be text, suggest that a limit is exceeded.
fn reject_oversized_prefix(source: &str) -> Result<(), Problem> {
    let (mut depth, mut separator_count) = (0usize, 0);
    let (mut depth_threshold, mut count_threshold) = (1024, visitor::MAX_NODES + 1);
    for (offset, byte) in source.bytes().enumerate() {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' | b':' | b'-' => {}
            _ => continue,
        }
        separator_count += usize::from(visitor::is_separator(byte, source, offset));
        if depth == depth_threshold {
            depth_threshold *= 2;
        } else if separator_count == count_threshold {
            count_threshold += visitor::MAX_NODES / 2;
        } else {
            continue;
        }
        let mut state = LoadState::new(source);
        if let (Err(problem), Some(_)) = (load_documents(&source[..offset], &mut state), state.rejection) {
            return Err(problem);
        }
    }
    Ok(())
}

/// `serde_yaml` buffers about 130 bytes for each value, so a long block list of `cases` is parsed in chunks, in parallel.
/// `None` if a chunk is not valid alone, as when the split falls inside quotes or between an anchor and its alias.
fn parse_in_chunks<'a>(source: &'a str, input: &str) -> Option<Node<'a>> {
    let first_dash = (input.len() > CHUNK_BYTES).then(|| FIRST_CASE.captures(input))??.get(1)?;
    let case_start = format!("\n{}", first_dash.as_str());
    let find_chunk = |start: usize| {
        let min_end = input.floor_char_boundary(start.max(first_dash.end()) + CHUNK_BYTES);
        start..input[min_end..].find(&case_start).map_or(input.len(), |length| min_end + length + 1)
    };
    let chunks: Vec<_> =
        std::iter::successors(Some(find_chunk(0)), |chunk| (chunk.end < input.len()).then(|| find_chunk(chunk.end)))
            .collect();
    let groups = chunks.chunks(chunks.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from)));
    let parse_group = |group: &[Range<usize>]| {
        let text = &source[group[0].start..group[group.len() - 1].end];
        let mut state = LoadState::for_part(text, source.len());
        let parse_chunk = |chunk: &Range<usize>| {
            let [document] = parse_documents(source, input, chunk.clone(), &mut state).ok()?.try_into().ok()?;
            Some(document)
        };
        group.iter().map(parse_chunk).collect::<Option<Vec<Node>>>()
    };
    let documents = std::thread::scope(|scope| {
        let threads: Vec<_> =
            groups.map(|group| std::thread::Builder::new().spawn_scoped(scope, || parse_group(group))).collect();
        threads.into_iter().map(|thread| thread.ok()?.join().ok()?).collect::<Option<Vec<_>>>()
    });
    let mut documents = documents?.into_iter().flatten();
    let mut root = documents.next()?;
    let NodeKind::Map(entries) = &mut root.kind else { return None };
    let (key, Node { kind: NodeKind::List(cases), .. }) = entries.last_mut()? else { return None };
    if key.offset > first_dash.start() || !input[key.offset..].starts_with("cases:") {
        return None;
    }
    for document in documents {
        let NodeKind::List(items) = document.kind else { return None };
        cases.extend(items);
    }
    Some(root)
}
