//! The summary that goes into a gradebook's comment cell, beside whatever the teacher wrote there.

use std::sync::LazyLock;

use askama::filters::{Html, escape};
use regex::{Captures, Regex};
use sha2::{Digest, Sha256};

use crate::course::collapse_whitespace;
use crate::report::feedback::Feedback;
use crate::report::format::{format_list, format_score};
use crate::report::markup::format_prose_line;
use crate::report::outcome::Outcome;

const COMMENT_PREFIX: &str = "Autograder: ";
const CHECKSUM_PREFIX: &str = " [kata ";
const CHECKSUM_LENGTH: usize = 4;
const MAX_KATAS_SHOWN: usize = 10;

/// One line of text for the student.
pub fn summarize_feedback(feedback: &Feedback) -> String {
    let mut parts = vec![format_score(feedback.score, feedback.max_score)];
    parts.extend(feedback.adjustments.iter().cloned().chain(feedback.comment.map(str::to_owned)));
    let unsolved_katas =
        feedback.katas.iter().filter(|kata| kata.outcome != Outcome::Solved && kata.bonus_points.is_none());
    let unsolved_katas: Vec<_> =
        unsolved_katas.map(|kata| format!("{} {}", kata.name, format_score(kata.score, kata.max_score))).collect();
    if !unsolved_katas.is_empty() {
        parts.push(format!(
            "Not fully solved: {}",
            format_list(unsolved_katas.iter().map(String::as_str), MAX_KATAS_SHOWN)
        ));
    }
    for kata in &feedback.katas {
        let note_lines = kata.adjustments.iter().map(String::as_str).chain(kata.comment);
        parts.extend(note_lines.map(|note_line| format!("{}: {note_line}", kata.name)));
    }
    for (kata, case) in feedback.katas.iter().flat_map(|kata| kata.cases.iter().map(move |case| (kata, case))) {
        parts.extend(case.manual_score.as_ref().map(|text| format!("{}, {}: {text}", kata.name, case.name)));
    }
    let sentences: Vec<_> = parts.iter().map(|part| format!("{}.", part.trim_end_matches('.'))).collect();
    // In ASCII, so that a file in any encoding can hold it.
    format_prose_line(&collapse_whitespace(&sentences.join(" "))).replace(" → ", " to ")
}

/// `cell` with `summary` replacing an earlier one, or else appended. The checksum distinguishes kata's text from text
/// that the teacher has edited, which is never replaced.
pub fn merge_comment(cell: &str, summary: &str, is_html: bool) -> String {
    let body = if is_html { escape_html(summary) } else { summary.to_owned() };
    let comment = format!("{COMMENT_PREFIX}{body}{CHECKSUM_PREFIX}{}]", compute_checksum(&body));
    let surrounding_text = cell.rmatch_indices(COMMENT_PREFIX).find_map(|(start, _)| {
        let (body, rest) = cell[start + COMMENT_PREFIX.len()..].split_once(CHECKSUM_PREFIX)?;
        let (checksum, suffix) = rest.split_once(']')?;
        // A platform may export the stored HTML with some or all of its entities decoded.
        let stored_bodies = [body.to_owned(), escape_html(body), escape_html(&decode_entities(body))];
        stored_bodies.iter().any(|body| compute_checksum(body) == checksum).then_some((&cell[..start], suffix))
    });
    match surrounding_text {
        Some((prefix, suffix)) => format!("{prefix}{comment}{suffix}"),
        None if is_html => format!("{cell}<p>{comment}</p>"),
        None => format!("{cell}\n\n{comment}").trim_start().to_owned(),
    }
}

fn escape_html(text: &str) -> String {
    let Ok(escaped_text) = escape(text, Html);
    let encode_char = |c: char| if c.is_ascii() { c.to_string() } else { format!("&#{};", u32::from(c)) };
    escaped_text.to_string().chars().map(encode_char).collect()
}

/// Decodes the entities that a platform can write in place of those of [`escape_html`].
fn decode_entities(html: &str) -> String {
    static ENTITY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"&(#?\w+);").expect("the pattern is valid"));
    let decode_entity = |captures: &Captures| {
        let character = match &captures[1] {
            "amp" => Some('&'),
            "lt" => Some('<'),
            "gt" => Some('>'),
            "quot" => Some('"'),
            name => name.strip_prefix('#').and_then(|digits| char::from_u32(digits.parse().ok()?)),
        };
        character.map_or_else(|| captures[0].to_owned(), String::from)
    };
    ENTITY.replace_all(html, decode_entity).into_owned()
}

fn compute_checksum(body: &str) -> String {
    hex::encode(&Sha256::digest(body)[..CHECKSUM_LENGTH / 2])
}
