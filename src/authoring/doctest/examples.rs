//! The examples in a Python docstring, split as `doctest` splits them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::source::Node;

const TAB_WIDTH: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub struct Example {
    /// In the file, from 1.
    pub line: usize,
    /// Without prompts and directives.
    pub code: String,
    /// Empty, or lines that each end with a newline.
    pub output: String,
    /// Whether `output` had a tab, which `doctest` replaces with spaces.
    pub has_expanded_tab: bool,
    pub options: Options,
}

/// The option flags of `doctest` that change a verdict.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Options {
    pub is_skipped: bool,
    pub has_ellipsis: bool,
    pub normalizes_whitespace: bool,
    pub ignores_exception_detail: bool,
}

impl Options {
    /// `directive` is a flag's name, after `-` to clear it. Any other text changes nothing.
    pub fn apply_directive(mut self, directive: &str) -> Self {
        let flag = match directive.trim_start_matches(['+', '-']) {
            "SKIP" => &mut self.is_skipped,
            "ELLIPSIS" => &mut self.has_ellipsis,
            "NORMALIZE_WHITESPACE" => &mut self.normalizes_whitespace,
            "IGNORE_EXCEPTION_DETAIL" => &mut self.ignores_exception_detail,
            _ => return self,
        };
        *flag = !directive.starts_with('-');
        self
    }
}

/// The docstring of a module or of a definition's body.
pub fn find_docstring(body: Node<'_>) -> Option<Node<'_>> {
    let statement = body.named_children().find(|child| child.kind() != "comment");
    statement.filter(|node| node.kind() == "expression_statement")?.find_child("string")
}

/// The value of a string literal. A `\N{…}` escape is kept, and means the same inside an example's own strings.
pub fn decode_string(literal: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?s)\\(?:([0-7]{1,3})|(x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})|.)";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let quoted_text = literal.trim_start_matches(char::is_alphabetic);
    let quote_length = if quoted_text.starts_with("\"\"\"") || quoted_text.starts_with("'''") { 3 } else { 1 };
    let content = quoted_text.get(quote_length..quoted_text.len().saturating_sub(quote_length)).unwrap_or_default();
    if literal[..literal.len() - quoted_text.len()].contains(['r', 'R']) {
        return content.to_owned();
    }
    let decode_escape = |captures: &Captures| {
        let decode_digits = |digits: &str, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
        let character = match &captures[0][1..] {
            "\n" => return String::new(),
            digits if captures.get(1).is_some() => decode_digits(digits, 8),
            text if captures.get(2).is_some() => decode_digits(&text[1..], 16),
            letter => "abfnrtv\\'\"".find(letter).map(|index| char::from(b"\x07\x08\x0c\n\r\t\x0b\\'\""[index])),
        };
        character.map_or_else(|| captures[0].to_owned(), String::from)
    };
    ESCAPE.replace_all(content, decode_escape).into_owned()
}

pub fn split_examples(docstring: &str, first_line: usize, default_options: Options) -> Vec<Example> {
    fn strip_prompt<'a>(line: &'a str, prompt: &str) -> Option<&'a str> {
        let rest = line.trim_start().strip_prefix(prompt)?;
        rest.strip_prefix(' ').or(rest.is_empty().then_some(rest))
    }
    let original_lines: Vec<_> = docstring.lines().collect();
    let expanded_lines: Vec<_> = original_lines.iter().map(|line| expand_tabs(line)).collect();
    let (mut lines, mut examples) = (expanded_lines.iter().enumerate().peekable(), Vec::new());
    while let Some((index, line)) = lines.next() {
        let Some(first_code_line) = strip_prompt(line, ">>>") else { continue };
        let indent = &line[..line.len() - line.trim_start().len()];
        let mut code_lines = vec![first_code_line];
        while let Some(rest) = lines.peek().and_then(|(_, line)| strip_prompt(line, "...")) {
            code_lines.push(rest);
            lines.next();
        }
        let indent_tab_count = original_lines[index].split(">>>").next().unwrap_or_default().matches('\t').count();
        let (mut output, mut has_expanded_tab) = (String::new(), false);
        while let Some((output_index, line)) =
            lines.next_if(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with(">>>"))
        {
            has_expanded_tab |= original_lines[output_index].trim_end().matches('\t').count() > indent_tab_count;
            let line = line.strip_prefix(indent).unwrap_or(line.trim_start());
            output.extend([if line.trim() == "<BLANKLINE>" { "" } else { line }, "\n"]);
        }
        let (code_lines, directives): (Vec<_>, Vec<_>) = code_lines.into_iter().map(split_directives).unzip();
        let directives = directives.into_iter().flat_map(|directives| directives.split([',', ' ']));
        let options = directives.fold(default_options, Options::apply_directive);
        let code = code_lines.join("\n").trim().to_owned();
        if code.lines().any(|line| !line.trim_start().starts_with('#')) {
            examples.push(Example { line: first_line + index, code, output, has_expanded_tab, options });
        }
    }
    examples
}

fn expand_tabs(line: &str) -> String {
    let mut parts = line.split('\t');
    let first_part = parts.next().unwrap_or_default().to_owned();
    parts.fold(first_part, |text, part| {
        format!("{text}{}{part}", " ".repeat(TAB_WIDTH - text.chars().count() % TAB_WIDTH))
    })
}

fn split_directives(line: &str) -> (&str, &str) {
    let split_line = line.rsplit_once('#');
    split_line
        .and_then(|(code, comment)| Some((code, comment.trim_start().strip_prefix("doctest:")?)))
        .unwrap_or((line, ""))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::arbitrary;

    #[test]
    fn examples_end_at_a_blank_line_or_a_prompt() {
        let literal = "'''Text.\n  >>> for x in y:  # doctest: +SKIP\n  ...     f('\\\\n')\n  a\n  <BLANKLINE>\n   b\n\n  Text.\n  >>> # c\n  >>> g()'''";
        let examples = split_examples(&decode_string(literal), 10, Options::default());
        let actual: Vec<_> =
            examples.iter().map(|example| (example.line, &example.code[..], &example.output[..])).collect();
        assert_eq!(actual, [(11, "for x in y:  \n    f('\\n')", "a\n\n b\n"), (19, "g()", "")]);
        assert!(examples[0].options.is_skipped);
    }

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn escaped_text_is_decoded(text: String) {
            let escape_char = |c: char| match u32::from(c) {
                code @ ..0x40 => format!("\\{code:03o}"),
                code @ ..0x100 => format!("\\x{code:02x}"),
                code @ ..0x10000 => format!("\\u{code:04x}"),
                code => format!("\\U{code:08X}"),
            };
            prop_assert_eq!(decode_string(&format!("'{}'", text.chars().map(escape_char).collect::<String>())), text);
        }
    }
}
