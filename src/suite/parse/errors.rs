//! Errors of the parser and the visitor, with a suggestion where the cause is a common one.

use crate::suite::problem::Problem;

#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error("the value exceeds the nesting limit of 100 levels, or has an alias inside its own anchor")]
    TooDeep,
    #[error("a file may contain at most 5,000,000 values; split it, or use `generate`")]
    TooManyValues,
    #[error("aliases may add at most 2,000,000 values to a file; a long string or number counts as several values")]
    TooManyAliases,
    #[error("`!{}` is a YAML tag; quote it if it is a string, and set types with `params` and `returns`", .0.trim_start_matches('!'))]
    Tag(String),
}

impl Rejection {
    pub fn to_problem(&self, offset: usize) -> Problem {
        Problem::new(offset, self.to_string())
    }
}

pub fn create_unknown_anchor_problem(source: &str, offset: usize) -> Problem {
    let name = source[offset + 1..].split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).next();
    Problem::new(
        offset,
        format!("unknown anchor `{}`; put text that starts with * in quotes", name.unwrap_or_default()),
    )
}

/// `serde_yaml` exposes only an error's text and location.
pub fn convert_error(error: &serde_yaml::Error, source: &str) -> Problem {
    let Some(location) = error.location() else {
        let offset = source.find('&').unwrap_or(0);
        return Problem::new(offset, "nested aliases exceed the repetition limit of 100 for each written value");
    };
    let offset = source.floor_char_boundary(location.index());
    let cause =
        error.to_string().replacen(&format!(" at line {} column {}", location.line(), location.column()), "", 1);
    if cause.starts_with("unknown anchor") {
        return create_unknown_anchor_problem(source, offset);
    }
    if cause.starts_with("control characters") {
        let is_disallowed = |c| matches!(c, '\u{fffe}' | '\u{ffff}') || (c.is_control() && !"\t\n\r\u{85}".contains(c));
        return Problem::new(
            source.find(is_disallowed).unwrap_or(0),
            "control characters are not allowed; write the character as an escape sequence in double quotes",
        );
    }
    // Text pasted from a web page breaks the parse on a later line than the one to fix.
    if let Some(offset) = [":\u{a0}", "-\u{a0}", "\n\u{a0}"].iter().filter_map(|pair| source.find(pair)).min() {
        return Problem::new(
            offset + 1,
            "no-break space (U+00A0), which is not YAML whitespace; replace it with a space",
        );
    }
    let line = source[source[..offset].rfind('\n').map_or(0, |newline_offset| newline_offset + 1)..]
        .lines()
        .next()
        .unwrap_or_default();
    let suggestion = if line.trim_start_matches(' ').starts_with('\t') {
        "; indent with spaces, not tabs"
    } else if line.starts_with("```") {
        "; the line is a Markdown code fence, so delete it and the closing fence"
    } else if line.contains("('") || line.contains("(\"") {
        "; if the value is a Python tuple, write it as a YAML list: [1, 2] for (1, 2)"
    } else if cause.contains("mapping values are not allowed") {
        "; check the indentation, and put text that contains `: ` in quotes"
    } else if cause.contains("cannot start any token") || cause.contains("alphabetic or numeric") {
        "; put text that starts with `, @, %, & or * in quotes"
    } else if cause.contains("invalid Unicode character escape") {
        "; write the character itself, or one escape such as \\U0001F600"
    } else {
        ""
    };
    Problem::new(offset, format!("{cause}{suggestion}"))
}
