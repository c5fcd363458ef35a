//! A solution's debug output, bounded in size and split by step.

use std::collections::BTreeMap;

use crate::protocol::{MAX_REPLY_BYTES, OutputMode};
use crate::text::escape_invalid_utf8;

/// A worker writes this, and then the step's index in its request, after what the step printed.
const STEP_END_MARKER: &[u8] = b"\0\xffkata";
const INDEX_BYTES: usize = 2;
const MAX_EXCERPT_BYTES: usize = 1000;
/// A solution can forge markers, so the number of steps kept is bounded too.
const MAX_FINISHED_STEPS: usize = 11_000;

/// The start and end of some output.
#[derive(Debug, Default)]
pub struct Excerpt {
    head: Vec<u8>,
    tail: Vec<u8>,
    byte_count: usize,
}

impl Excerpt {
    fn push_bytes(&mut self, bytes: &[u8]) {
        self.byte_count += bytes.len();
        let (head, rest) = bytes.split_at(bytes.len().min(MAX_EXCERPT_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(&rest[rest.len().saturating_sub(MAX_EXCERPT_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(MAX_EXCERPT_BYTES));
    }

    pub fn to_text(&self) -> String {
        match self.byte_count - self.head.len() - self.tail.len() {
            0 => escape_invalid_utf8(&[&self.head[..], &self.tail].concat()),
            omitted_byte_count => format!(
                "{}\n… {omitted_byte_count} more bytes …\n{}",
                escape_invalid_utf8(&self.head),
                escape_invalid_utf8(&self.tail)
            ),
        }
    }

    /// For a step that was interrupted, whose last output depends on the machine's speed.
    pub fn to_head_text(&self) -> String {
        escape_invalid_utf8(&self.head) + if self.tail.is_empty() { "" } else { "\n…" }
    }
}

#[derive(Debug, Default)]
pub struct OutputCapture {
    step_outputs: BTreeMap<u16, Excerpt>,
    current_output: Excerpt,
    /// The last bytes read, when they may be the start of a marker.
    pending_bytes: Vec<u8>,
    /// All of the output without its markers, where it is standard error alone and so may be judged.
    recording: Option<Vec<u8>>,
}

impl OutputCapture {
    pub fn new(output_mode: OutputMode) -> Self {
        Self { recording: (output_mode != OutputMode::Merged).then(Vec::new), ..Self::default() }
    }

    pub fn take_recording(&mut self) -> Vec<u8> {
        self.recording.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn push_bytes(&mut self, bytes: &[u8]) {
        let mut buffer = std::mem::take(&mut self.pending_bytes);
        buffer.extend(bytes);
        let mut rest = &buffer[..];
        let partial_length = loop {
            let Some(offset) = memchr::memmem::find(rest, STEP_END_MARKER) else {
                break (0..STEP_END_MARKER.len())
                    .rev()
                    .find(|length| rest.ends_with(&STEP_END_MARKER[..*length]))
                    .unwrap_or(0);
            };
            let Some((index, after_marker)) = rest[offset + STEP_END_MARKER.len()..].split_first_chunk::<INDEX_BYTES>()
            else {
                break rest.len() - offset;
            };
            self.push_output(&rest[..offset]);
            if self.current_output.byte_count > 0 && self.step_outputs.len() < MAX_FINISHED_STEPS {
                self.step_outputs.insert(u16::from_le_bytes(*index), std::mem::take(&mut self.current_output));
            }
            rest = after_marker;
        };
        let (complete_bytes, partial_marker) = rest.split_at(rest.len() - partial_length);
        self.push_output(complete_bytes);
        self.pending_bytes = partial_marker.to_vec();
    }

    fn push_output(&mut self, bytes: &[u8]) {
        self.current_output.push_bytes(bytes);
        if let Some(recording) = self.recording.as_mut().filter(|recording| recording.len() < MAX_REPLY_BYTES) {
            recording.extend(bytes);
        }
    }

    pub fn take_step_output(&mut self, step_index: usize) -> Option<Excerpt> {
        self.step_outputs.remove(&(step_index as u16))
    }

    /// What has been printed since the last marker.
    pub fn take_current_output(&mut self) -> Excerpt {
        let pending_bytes = std::mem::take(&mut self.pending_bytes);
        self.push_output(&pending_bytes);
        std::mem::take(&mut self.current_output)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::arbitrary;

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn each_step_gets_its_own_output_under_any_chunking(texts in prop::collection::vec("[\0ak]{1,9}", 1..5), chunk_size in 1..20usize) {
            let marked_outputs = texts.iter().enumerate().map(|(step, text)| [text.as_bytes(), STEP_END_MARKER, &[step as u8, 0]].concat());
            let mut capture = OutputCapture::default();
            marked_outputs.flatten().collect::<Vec<_>>().chunks(chunk_size).for_each(|bytes| capture.push_bytes(bytes));
            for (step, text) in texts.iter().enumerate() {
                prop_assert_eq!(&capture.take_step_output(step).unwrap().to_text(), text);
            }
        }
    }
}
