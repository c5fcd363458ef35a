//! How learning platforms name the entries of their bulk downloads.

mod blackboard;
mod brightspace;
mod canvas;
mod detect;
mod gradescope;
mod layout;
mod moodle;
#[cfg(test)]
mod tests;

pub use detect::detect_layout;
pub use layout::{Attribution, Layout};

#[cfg(feature = "fuzzing")]
pub fn parse_with_every_platform(name: &str) {
    let names = (blackboard::parse_name(name), brightspace::parse_name(name), moodle::parse_name(name));
    let canvas_names = [None, Some(880_000)].map(|median_file_id| canvas::parse_name(name, median_file_id));
    std::hint::black_box((names, canvas_names, canvas::strip_version_suffix(name)));
}
