//! Standard output, with the points at which the solution blocked on standard input.

use std::ops::Range;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Transcript {
    pub output: String,
    /// In order. Empty unless standard input was a terminal.
    pub reads: Vec<InputRead>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct InputRead {
    /// The length of the output at that time.
    pub offset: usize,
    /// What was typed, with its line end unless it was a word. Empty past the end of the input.
    pub input_text: String,
}

impl Transcript {
    /// For each read, the unfinished line before it.
    pub fn list_prompts(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = [0].into_iter().chain(self.reads.iter().map(|read| read.offset));
        starts.zip(&self.reads).map(|(start, read)| {
            self.output[start..read.offset].rfind('\n').map_or(start, |newline_offset| start + newline_offset + 1)
                ..read.offset
        })
    }

    /// The output without the prompts for which `is_removed(read_index, prompt)` holds.
    pub fn remove_prompts(&self, should_remove: impl Fn(usize, &str) -> bool) -> String {
        let (mut text, mut copied_offset) = (String::new(), 0);
        for (index, prompt) in self.list_prompts().enumerate() {
            if should_remove(index, &self.output[prompt.clone()]) {
                text += &self.output[copied_offset..prompt.start];
                copied_offset = prompt.end;
            }
        }
        text + &self.output[copied_offset..]
    }

    /// The output as a terminal shows it, with the typed input.
    pub fn echo_input(&self) -> String {
        let (mut text, mut copied_offset) = (String::new(), 0);
        for read in &self.reads {
            text.extend([&self.output[copied_offset..read.offset], &read.input_text]);
            copied_offset = read.offset;
        }
        text + &self.output[copied_offset..]
    }

    /// Numbers alone between two reads are results, since they ask for nothing.
    pub fn remove_answered_prompts(&self) -> String {
        self.remove_prompts(|index, prompt| {
            !self.reads[index].input_text.is_empty()
                && (index == 0 || prompt.contains(char::is_alphabetic) || Self::is_question(prompt))
        })
    }

    /// Whether its last prompt is one that it printed before.
    pub fn repeats_prompt(&self) -> bool {
        let prompts: Vec<_> = self.list_prompts().map(|range| &self.output[range]).collect();
        prompts.split_last().is_some_and(|(last_prompt, earlier_prompts)| {
            !last_prompt.is_empty() && earlier_prompts.contains(last_prompt)
        })
    }

    /// Whether it printed a prompt for which the input had no answer left.
    pub fn has_unanswered_prompt(&self) -> bool {
        self.list_prompts().zip(&self.reads).any(|(prompt, read)| !prompt.is_empty() && read.input_text.is_empty())
    }

    /// Whether an unfinished line ends as prompts do.
    pub fn is_question(line: &str) -> bool {
        line.trim_end().ends_with([':', '?', '>', '='])
    }

    /// Marks the first prompt of a run at a terminal in this output of a run with a file. It precedes all input, so it is
    /// no answer.
    pub fn copy_first_read(&mut self, typed_transcript: &Self) {
        let first_read = typed_transcript.reads.first();
        self.reads.extend(
            first_read.filter(|read| self.output.starts_with(&typed_transcript.output[..read.offset])).cloned(),
        );
    }

    /// The transcript up to the first read past the end of the input, without that read's prompt.
    pub fn truncate_at_eof(&self) -> Option<Self> {
        let index = self.reads.iter().position(|read| read.input_text.is_empty())?;
        let end = self.list_prompts().nth(index)?.start;
        Some(Self { output: self.output[..end].to_owned(), reads: self.reads[..index].to_vec() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompts_are_the_unterminated_lines_before_reads() {
        let reads = [(9, "1\n"), (12, "2\n"), (20, "")]
            .map(|(offset, input_text)| InputRead { offset, input_text: input_text.into() });
        let transcript = Transcript { output: "Title\na: b: 3\nBye...".to_owned(), reads: reads.to_vec() };
        assert_eq!(transcript.remove_prompts(|_, _| true), "Title\n3\n");
        assert_eq!(transcript.echo_input(), "Title\na: 1\nb: 2\n3\nBye...");
        assert_eq!(transcript.truncate_at_eof().unwrap().output, "Title\na: b: 3\n");
    }
}
