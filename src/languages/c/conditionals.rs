//! Resolving preprocessor conditionals before parsing. Their branches need not be balanced, which no grammar accepts.

use std::borrow::Cow;
use std::collections::HashMap;

const PREDEFINED_MACROS: [&str; 5] = ["ONLINE_JUDGE", "__GNUC__", "__linux__", "__unix__", "__STDC__"];
/// A macro whose name has one of these comes from a build configuration, and not from the student's own header.
const CONFIGURATION_MARKERS: [&str; 7] = ["DEBUG", "LOCAL", "TEST", "WIN", "_MSC", "APPLE", "__cplusplus"];

#[derive(Debug)]
struct Conditional {
    is_active: bool,
    /// An earlier branch was taken, or the whole conditional is in an inactive branch.
    is_resolved: bool,
}

/// Replaces each conditional directive and inactive branch with spaces. A condition that is not evaluated is true.
pub fn mask_inactive_branches<const IS_CPP: bool>(text: &str) -> Cow<'_, str> {
    let (mut masked_text, mut stack) = (String::with_capacity(text.len()), Vec::<Conditional>::new());
    let predefined_names = PREDEFINED_MACROS.into_iter().chain(IS_CPP.then_some("__cplusplus"));
    let mut macros: HashMap<_, _> = predefined_names.map(|name| (name, "1")).collect();
    let (mut has_local_header, mut is_continuation) = (false, false);
    for line in text.split_inclusive('\n') {
        let (directive, argument) = line.trim_start().strip_prefix('#').map(split_identifier).unwrap_or_default();
        let was_active = stack.last().is_none_or(|conditional| conditional.is_active);
        let is_condition_true = || evaluate_condition(directive, argument, &macros, has_local_header).unwrap_or(true);
        let mut is_conditional_directive = true;
        match (directive, stack.last_mut()) {
            ("if" | "ifdef" | "ifndef", _) => {
                let is_active = was_active && is_condition_true();
                stack.push(Conditional { is_active, is_resolved: is_active || !was_active });
            }
            ("elif" | "else", Some(conditional)) => {
                conditional.is_active = !conditional.is_resolved && is_condition_true();
                conditional.is_resolved |= conditional.is_active;
            }
            ("endif", Some(_)) => _ = stack.pop(),
            _ => is_conditional_directive = is_continuation,
        }
        match directive {
            "define" if was_active => macros.extend([split_identifier(argument)]),
            "undef" if was_active => _ = macros.remove(split_identifier(argument).0),
            "include" => has_local_header |= argument.starts_with('"'),
            _ => {}
        }
        is_continuation = is_conditional_directive && line.trim_end().ends_with('\\');
        if was_active && !is_conditional_directive {
            masked_text.push_str(line);
        } else {
            // A block comment may open or close on a directive's line.
            let comment_offset =
                line.find("/*").or_else(|| line.find("*/")).filter(|_| was_active && is_conditional_directive);
            let (directive_text, comment_text) = line.split_at(comment_offset.unwrap_or(line.len()));
            masked_text.extend(directive_text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
            masked_text.push_str(comment_text);
        }
    }
    // An unterminated conditional means that a directive was misread, as one inside a comment is.
    if stack.is_empty() { Cow::Owned(masked_text) } else { Cow::Borrowed(text) }
}

fn strip_comment(text: &str) -> &str {
    text.split('/').next().unwrap_or_default().trim()
}

fn split_identifier(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (identifier, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    (identifier, rest.trim())
}

fn evaluate_condition(
    directive: &str,
    argument: &str,
    macros: &HashMap<&str, &str>,
    has_local_header: bool,
) -> Option<bool> {
    let is_defined = |name: &str| {
        let is_decidable = !has_local_header || CONFIGURATION_MARKERS.iter().any(|marker| name.contains(marker));
        if macros.contains_key(name) { Some(true) } else { is_decidable.then_some(false) }
    };
    let condition = strip_comment(argument);
    let (is_negated, condition) = condition.strip_prefix('!').map_or((false, condition), |rest| (true, rest));
    let value = match (directive, split_identifier(condition)) {
        ("ifdef", (name, _)) => is_defined(name)?,
        ("ifndef", (name, _)) => !is_defined(name)?,
        ("else", _) => true,
        (_, ("0" | "false", "")) => false,
        (_, ("defined", operand)) => match split_identifier(operand.trim_start_matches('(')) {
            (name, "" | ")") => is_defined(name)?,
            _ => return None,
        },
        (_, (name, "")) if let Some(value) = macros.get(name) => !matches!(strip_comment(value), "0" | "false" | "(0)"),
        (_, (name, "")) if name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_') => is_defined(name)?,
        _ => return None,
    };
    Some(value != is_negated)
}
