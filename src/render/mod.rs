//! Renders structured failures as messages.

mod diff;
mod failure;
mod message;
mod mismatch;
mod rule;
mod test_failure;
mod text_diff;

pub use failure::{Failure, render_action, render_failure};
pub use message::{Message, MissingResultCause, Style};
pub use rule::render_violations;
pub use test_failure::{TestSources, render_test_failure};
