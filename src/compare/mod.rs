//! Whether an observation meets its expectations, decided once for every language. Failures are data.

mod canonical;
mod containers;
mod exception;
mod mismatch;
mod prompts;
mod search;
mod similarity;
mod step;
#[cfg(test)]
mod tests;
mod text;
mod unordered;
mod values;

pub use canonical::{canonicalize_value, compare_canonical_values, sort_entries, sort_items};
pub use containers::find_container_mismatch;
pub use mismatch::{ActualResult, ExpectedResult, Mismatch, TextMismatch, TextOrigin};
pub use similarity::{TextSimilarity, find_text_similarity};
pub use step::{ExpectedStep, StepContext, StepVerdict, evaluate_step, is_unchanged};
pub use text::{TRUNCATION_MARKER, parse_line, split_lines};
pub use values::Comparator;
