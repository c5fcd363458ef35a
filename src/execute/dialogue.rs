//! Typing a step's input at a terminal, one line each time that the solution blocks on it.

use std::io;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::{InputRead, Transcript};
use crate::sandbox::Terminal;
use crate::text::escape_invalid_utf8;

/// A solution that reads past this many ends of file will never stop reading.
const MAX_EOF_COUNT: usize = 3;
/// Detecting a wait takes about 0.1 ms, so later lines are typed as many at a time as the terminal holds.
const MAX_SINGLE_LINE_READS: usize = 2000;
const MAX_SINGLE_WORD_READS: usize = 100;
const MAX_INPUT_CHUNK_BYTES: usize = 4000;

/// How a scenario gets its standard input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum InputMode {
    /// All at once.
    File,
    /// Line by line, and then the end of file.
    Terminal,
    /// Word by word, which shows the prompts between the values of one line.
    TerminalByWord,
    /// Line by line, and then one more Enter.
    TerminalWithExtraNewline,
}

#[derive(Debug)]
pub(super) struct TerminalSession<'a> {
    remaining_input: &'a str,
    mode: InputMode,
    has_extra_newline: bool,
    remaining_eof_count: usize,
    /// For each read: the length of the output, what was typed, and whether the solution echoes that itself.
    reads: Vec<(usize, String, bool)>,
}

impl<'a> TerminalSession<'a> {
    pub fn new(input: &'a str, mode: InputMode, stops_at_end_of_input: bool) -> Self {
        Self {
            remaining_input: input,
            mode,
            has_extra_newline: mode == InputMode::TerminalWithExtraNewline,
            remaining_eof_count: if stops_at_end_of_input { 0 } else { MAX_EOF_COUNT },
            reads: Vec::new(),
        }
    }

    /// Supplies input to a read that blocked after `output_length` bytes of output. `false` if no input remains.
    pub fn supply_input(&mut self, terminal: &mut Terminal, output_length: usize) -> io::Result<bool> {
        // A line editor returns nothing before Enter.
        if self.mode == InputMode::TerminalByWord
            && self.reads.len() < MAX_SINGLE_WORD_READS
            && let Some((word, rest)) = split_first_word(self.remaining_input)
            && !terminal.is_raw()?
        {
            terminal.send_partial_line(word.as_bytes())?;
            self.reads.push((output_length, word.to_owned(), false));
            self.remaining_input = rest;
            return Ok(true);
        }
        let input_text = self.take_lines();
        let has_input = !input_text.is_empty() || self.has_extra_newline || self.remaining_eof_count > 0;
        if !input_text.is_empty() {
            input_text.lines().try_for_each(|line| terminal.send_line(line.as_bytes()))?;
        } else if std::mem::take(&mut self.has_extra_newline) {
            terminal.send_line(b"")?;
        } else if has_input {
            self.remaining_eof_count -= 1;
            terminal.send_eof()?;
        }
        self.reads.push((output_length, input_text, terminal.is_raw()?));
        Ok(has_input)
    }

    fn take_lines(&mut self) -> String {
        let mut input_text = String::new();
        while let Some(line) = self.remaining_input.split_inclusive('\n').next() {
            if !input_text.is_empty()
                && (self.reads.len() < MAX_SINGLE_LINE_READS || input_text.len() + line.len() > MAX_INPUT_CHUNK_BYTES)
            {
                break;
            }
            self.remaining_input = &self.remaining_input[line.len()..];
            input_text.extend([line.strip_suffix('\n').unwrap_or(line), "\n"]);
        }
        input_text
    }

    pub fn into_transcript(self, output: &[u8]) -> Transcript {
        let (mut transcript, mut start) = (Transcript::default(), 0);
        for (offset, input_text, is_echoed) in self.reads {
            transcript.output += &decode_output(&output[start.min(offset)..offset], true);
            start = start.max(offset);
            if let Some(rest) =
                output[start..].strip_prefix(input_text.trim_end_matches('\n').as_bytes()).filter(|_| is_echoed)
            {
                let rest = rest.strip_prefix(b"\r").unwrap_or(rest);
                start = rest.strip_prefix(b"\n").map_or(start, |rest| output.len() - rest.len());
            }
            transcript.reads.push(InputRead { offset: transcript.output.len(), input_text });
        }
        transcript.output += &decode_output(&output[start..], !transcript.reads.is_empty());
        transcript
    }
}

/// The first word with the spaces after it, and the rest of `text`. `None` unless another word follows on that line.
pub(super) fn split_first_word(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches([' ', '\t']).trim_start_matches(|c: char| !c.is_ascii_whitespace());
    let rest = rest.trim_start_matches([' ', '\t']);
    rest.starts_with(|c: char| !c.is_ascii_whitespace()).then(|| text.split_at(text.len() - rest.len()))
}

/// Strips the control sequences that a line editor writes around its prompt, if `is_terminal`.
fn decode_output(bytes: &[u8], is_terminal: bool) -> String {
    static CONTROL_SEQUENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]").expect("the pattern is valid"));
    let text = escape_invalid_utf8(bytes);
    if is_terminal && text.contains('\x1b') { CONTROL_SEQUENCE.replace_all(&text, "").into_owned() } else { text }
}
