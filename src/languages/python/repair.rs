//! Rewriting what Python or IPython accepts and the tree-sitter grammar does not, with every offset preserved.

use super::notebook::CELL_MARKER;
use crate::languages::pattern::Pattern;

/// A string, a comment, a continued line, a word, or one other character.
static TOKEN_PATTERN: Pattern = Pattern::new(concat!(
    r#"(?s)"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\\r\n|\\.|[^"\\\n])*"|'(?:\\\r\n|\\.|[^'\\\n])*'"#,
    r"|#[^\n]*|\\\r?\n|[\w\x80-\xff]+|[^ \t\r]",
));
/// From the start of a logical line: a magic, a shell command or a request for help. Group 1 is what the result is
/// assigned to, and group 2 is the prefix of a statement that IPython runs.
static COMMAND_PATTERN: Pattern = Pattern::new(concat!(
    r"\A(?:(?:([\w., \t]+=)[ \t]*)?(?:(%(?:time|prun)[ \t]+)|[!%?](?:\\\r?\n|[^\n])*)",
    r"|[\w.*]+\?\??[ \t]*$)",
));
static PROMPT_PATTERN: Pattern = Pattern::new(r"^(?:>>>|\.\.\.)(?: |$)");

pub fn repair_text(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let mut cell_starts: Vec<_> = text.match_indices(CELL_MARKER).map(|(offset, _)| offset).collect();
    cell_starts.insert(0, 0);
    cell_starts.push(text.len());
    for bounds in cell_starts.windows(2) {
        let cell = &mut bytes[bounds[0]..bounds[1]];
        remove_prompts(cell);
        repair_tokens(cell);
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}

/// Moves each line's code over its pasted `>>> ` or `... `.
fn remove_prompts(cell: &mut [u8]) {
    if memchr::memmem::find(cell, b"\n>>> ").is_none() {
        return;
    }
    for line in cell.split_mut(|byte| *byte == b'\n') {
        if let Some(prompt_length) = PROMPT_PATTERN.get_regex().find(line).map(|prompt| prompt.len()) {
            remove_prefix(line, prompt_length);
        }
    }
}

fn remove_prefix(line: &mut [u8], prefix_length: usize) {
    line[..prefix_length].fill(b' ');
    line.rotate_left(prefix_length);
}

fn repair_tokens(cell: &mut [u8]) {
    // For each open bracket, whether it lists type parameters.
    let mut open_brackets: Vec<(u8, bool)> = Vec::new();
    let (mut offset, mut previous_tokens) = (0, [b"\n".to_vec(), b"\n".to_vec()]);
    while let Some(range) = TOKEN_PATTERN.get_regex().find_at(cell, offset).map(|token| token.range()) {
        let [second_last_token, last_token] = previous_tokens.each_ref().map(Vec::as_slice);
        if last_token == b"\n" && open_brackets.is_empty() && replace_command(&mut cell[range.start..]) {
            continue;
        }
        let token = cell[range.clone()].to_vec();
        offset = range.end;
        match (&token[..], open_brackets.last()) {
            // The grammar ends a block at a less indented line, even inside brackets.
            ([b'#' | b'\n', ..], Some(_)) | ([b'\\', .., b'\n'], _) => {
                cell[range].fill(b' ');
                continue;
            }
            (b"*", Some((b'[', _))) if matches!(last_token, b"[" | b",") => cell[range].fill(b' '),
            (b"=", Some((_, true))) => cell[range].fill(b'|'),
            ([bracket @ (b'(' | b'[' | b'{')], _) => {
                let is_generic = *bracket == b'[' && matches!(second_last_token, b"def" | b"class" | b"type");
                open_brackets.push((*bracket, is_generic));
            }
            (b")" | b"]" | b"}", _) => _ = open_brackets.pop(),
            _ => {}
        }
        previous_tokens = [std::mem::take(&mut previous_tokens[1]), token];
    }
}

/// Replaces the IPython command that starts `text`, if any, by `0` or by the statement that it runs.
fn replace_command(text: &mut [u8]) -> bool {
    let Some(captures) = COMMAND_PATTERN.get_regex().captures(text) else { return false };
    let (command_start, command_end) = (captures.get(1).map_or(0, |target| target.end()), captures.get_match().end());
    if captures.get(2).is_some() {
        let line_end = memchr::memchr(b'\n', text).unwrap_or(text.len());
        remove_prefix(&mut text[command_start..line_end], command_end - command_start);
    } else {
        text[command_start..command_end].fill(b' ');
        text[command_start] = b'0';
    }
    true
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::arbitrary;

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn the_length_is_preserved(text in r##"(def |x|é|=|\(|\[|\]|\*|,|!|\?|%time |>>> |'|"|#|# %% kata cell|\\|\r|\n| ){0,30}"##) {
            prop_assert_eq!(repair_text(&text).len(), text.len());
        }
    }
}
