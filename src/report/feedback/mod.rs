//! Student feedback: an HTML page, its plain-text version, and an archive of them for the learning platform.

mod archive;
mod moodle;
mod outline;
mod text;
mod uploads;
mod view;

pub use archive::{FeedbackArchive, RenderedFeedback};
pub use outline::Outline;
pub use view::{CaseFeedback, Feedback, KataFeedback};
