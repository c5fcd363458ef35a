//! Reading rustc's log.

const MAX_REPORTED_ERRORS: usize = 3;

#[derive(Debug)]
pub struct Diagnostic<'a> {
    pub text: &'a str,
    /// Such as `E0425`, or empty.
    pub code: &'a str,
    pub message: &'a str,
    /// The primary location, which is empty and 0 if there is none.
    pub path: &'a str,
    pub line: usize,
}

pub fn parse_errors(log: &str) -> Vec<Diagnostic<'_>> {
    let blocks = log.split("\n\n").map(str::trim);
    blocks.filter(|text| text.starts_with("error") && !text.starts_with("error: aborting")).map(parse_error).collect()
}

fn parse_error(text: &str) -> Diagnostic<'_> {
    let (label, message) = text.lines().next().unwrap_or_default().split_once(": ").unwrap_or_default();
    let location = text.lines().find_map(|line| line.trim_start().strip_prefix("--> ")).unwrap_or_default();
    let mut parts = location.rsplitn(3, ':').skip(1);
    let line = parts.next().and_then(|line| line.parse().ok()).unwrap_or(0);
    let path = parts.next().unwrap_or_default().trim_start_matches("./");
    Diagnostic { text, code: label.trim_start_matches("error").trim_matches(['[', ']']), message, path, line }
}

/// The first errors, without `inserted_texts`, which the student did not write.
pub fn summarize_errors(errors: &[Diagnostic], inserted_texts: &[String]) -> String {
    let error_texts: Vec<_> = errors.iter().take(MAX_REPORTED_ERRORS).map(|error| error.text).collect();
    let summary = error_texts.join("\n\n").replace("--> ./", "--> ");
    inserted_texts.iter().fold(summary, |summary, text| summary.replace(text, ""))
}
