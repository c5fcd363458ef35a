//! The file that a student starts from.

use crate::error::{Error, Result};
use crate::languages::Language;
use crate::model::Target;
use crate::suite::Suite;
use crate::text::escape_line;

/// The kata's title and description as a comment, above a stub.
pub fn render_starter_file(kata: &Suite, language: &dyn Language) -> Result<String> {
    if !kata.accepts_language(language) {
        return Err(Error::LanguageNotAccepted { kata: kata.name.clone(), language: language.get_name() });
    }
    let header_paragraphs: Vec<_> =
        [&kata.title, &kata.description].into_iter().flatten().map(|text| text.trim()).collect();
    let format_comment = |line: &str| {
        // Some compilers act on a backslash even in a comment: before a line's end, or before a `u`.
        // And `coding:` near the top of a file declares its encoding.
        let text = escape_line(&line.replace('\t', "    "))
            .replace("\\u", "\\ u")
            .replace("coding:", "coding :")
            .replace("coding=", "coding =");
        format!(
            "{} {}{}",
            language.get_spec().line_comment,
            text.trim_end(),
            if text.trim_end().ends_with('\\') { " ." } else { "" }
        )
    };
    let header_comment: String =
        header_paragraphs.join("\n\n").lines().map(|line| format!("{}\n", format_comment(line).trim_end())).collect();
    Ok(format!(
        "{header_comment}{}{}",
        if header_comment.is_empty() { "" } else { "\n" },
        match &kata.target {
            Target::Function(_) | Target::Program => language.render_starter(kata.target.as_function()),
            target => language.render_definitions(target, &kata.symbols),
        }
    ))
}
