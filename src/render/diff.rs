//! Renders the difference between two values, without relying on colour. A diff never affects a verdict.

use similar::{DiffTag, TextDiff};

use super::message::{Message, Style};
use super::text_diff::{CONTEXT_CHARS, DIFF_TIMEOUT, MAX_LINE_CHARS, write_line_diff};
use crate::compare::{Comparator, canonicalize_value, compare_canonical_values, sort_entries, sort_items};
use crate::model::{Container, Notation, Value};
use crate::text::{format_count, normalize_name, truncate_chars};

#[derive(Debug, Clone, Copy)]
pub struct ValueDiff<'a> {
    pub comparator: Comparator,
    pub notation: &'a Notation,
    /// What the actual value is, such as `returned`. It is as long as `expected`, so that the values align.
    pub actual_label: &'a str,
}

impl ValueDiff<'_> {
    pub fn write_diff(self, message: &mut Message, expected: &Value, actual: &Value) {
        let [expected_text, actual_text] = [expected, actual].map(|value| self.notation.format_value(value));
        let is_short = expected_text.chars().count().max(actual_text.chars().count()) <= MAX_LINE_CHARS;
        let needs_caret_line = || {
            let is_long_string = expected.as_str().zip(actual.as_str()).is_some_and(|(a, b)| a.len().min(b.len()) > 12);
            let normalize_text =
                |text: &str| normalize_name(&text.replace("\\n", "").replace("\\t", "").replace("\\r", ""));
            let has_strings = expected.contains_matching(&|value| value.as_str().is_some());
            is_long_string
                || matches!(actual, Value::InvalidStr(_))
                || (has_strings && normalize_text(&expected_text) == normalize_text(&actual_text))
        };
        match (expected, actual) {
            (Value::Seq(container, expected), Value::Seq(_, actual))
                if self.comparator.comparison.is_unordered() || *container == Container::Set =>
            {
                self.write_pair(message, &expected_text, &actual_text);
                self.write_unpaired_items(message, expected, actual);
            }
            _ if is_short && needs_caret_line() => self.write_context_window(message, &expected_text, &actual_text),
            _ if is_short => self.write_pair(message, &expected_text, &actual_text),
            (Value::Str(expected), Value::Str(actual))
                if expected.matches('\n').count().min(actual.matches('\n').count()) > 1 =>
            {
                let format_lines = |text: &str| {
                    text.split_inclusive('\n').map(|line| self.notation.format_value(&line.into())).collect::<Vec<_>>()
                };
                write_line_diff(message, &format_lines(expected), &format_lines(actual), self.actual_label);
            }
            _ => {
                let (difference_path, [expected, actual]) = self.find_first_difference(expected, actual);
                if !difference_path.is_empty() {
                    message.push_indented_line(Style::Prose, format!("the first difference is at {difference_path}:"));
                }
                self.write_context_window(message, &expected, &actual);
            }
        }
    }

    fn write_pair(self, message: &mut Message, expected: &str, actual: &str) {
        message
            .push_indented_line(Style::Expected, format!("expected {}", truncate_chars(expected, MAX_LINE_CHARS + 1)));
        message.push_indented_line(
            Style::Actual,
            format!("{} {}", self.actual_label, truncate_chars(actual, MAX_LINE_CHARS + 1)),
        );
    }

    /// The path to where two long values first differ, and each of them formatted from shortly before there.
    fn find_first_difference(self, expected: &Value, actual: &Value) -> (String, [String; 2]) {
        let (mut path, mut pair, comparator) = (String::new(), [expected, actual], self.comparator.for_items());
        let format_value = |value: &Value| self.notation.format_value(value);
        loop {
            match pair {
                [Value::Seq(container, expected), Value::Seq(_, actual)] if *container != Container::Set => {
                    let index = expected.iter().zip(actual).take_while(|(a, b)| comparator.matches(a, b)).count();
                    path += &format!("[{index}]");
                    match expected.get(index).zip(actual.get(index)) {
                        Some((a, b)) if format_value(a).len().max(format_value(b).len()) > CONTEXT_CHARS => {
                            pair = [a, b]
                        }
                        _ => {
                            if expected.len() != actual.len() {
                                path += &format!(
                                    " (expected {}, {} {})",
                                    format_count(expected.len(), "item"),
                                    self.actual_label.trim(),
                                    actual.len()
                                );
                            }
                            return (path, [expected, actual].map(|items| self.format_items_around(items, index)));
                        }
                    }
                }
                [Value::Map(expected), Value::Map(actual)] => {
                    let [expected, actual] = [expected, actual].map(|entries| sort_entries(entries));
                    let index = expected
                        .iter()
                        .zip(&actual)
                        .take_while(|(a, b)| a.0 == b.0 && comparator.matches(a.1, b.1))
                        .count();
                    let entries = [expected.get(index), actual.get(index)];
                    let Some((key, _)) =
                        entries.into_iter().flatten().min_by(|a, b| compare_canonical_values(&a.0, &b.0))
                    else {
                        break;
                    };
                    path += &format!("[{}]", truncate_chars(&format_value(key), MAX_LINE_CHARS));
                    match entries.map(|entry| entry.filter(|entry| entry.0 == *key).map(|entry| entry.1)) {
                        [Some(a), Some(b)] => pair = [a, b],
                        items => {
                            return (
                                path,
                                items.map(|item| item.map_or_else(|| "no such key".to_owned(), format_value)),
                            );
                        }
                    }
                }
                [Value::Map(_), Value::Record(record)] => {
                    let (path_suffix, texts) = self.find_first_difference(pair[0], &record.to_map());
                    return (path + &path_suffix, texts);
                }
                [Value::Str(expected), Value::Str(actual)] => {
                    path += &format!("[{}]", count_common_chars(expected, actual));
                    break;
                }
                _ => break,
            }
        }
        (path, pair.map(format_value))
    }

    fn format_items_around(self, items: &[Value], index: usize) -> String {
        let context_items =
            items.iter().enumerate().skip(index.saturating_sub(2)).take(index.min(2) + 3).map(|(item_index, item)| {
                truncate_chars(&self.notation.format_value(item), if item_index == index { usize::MAX } else { 20 })
                    .into_owned()
            });
        let [leading_ellipsis, trailing_ellipsis] =
            [index > 2, index + 3 < items.len()].map(|is_truncated| is_truncated.then(|| "…".to_owned()));
        format!(
            "[{}]",
            leading_ellipsis.into_iter().chain(context_items).chain(trailing_ellipsis).collect::<Vec<_>>().join(", ")
        )
    }

    /// Two texts around their first difference, and a line that marks it.
    fn write_context_window(self, message: &mut Message, expected: &str, actual: &str) {
        let is_long = expected.len().max(actual.len()) > MAX_LINE_CHARS;
        let start = if is_long { count_common_chars(expected, actual).saturating_sub(CONTEXT_CHARS) } else { 0 };
        let [expected, actual] = [expected, actual].map(|text| {
            let window: String = text.chars().skip(start).take(MAX_LINE_CHARS + 1).collect();
            if start > 0 {
                format!("…{}", truncate_chars(&window, 2 * CONTEXT_CHARS))
            } else {
                truncate_chars(&window, MAX_LINE_CHARS).into_owned()
            }
        });
        self.write_pair(message, &expected, &actual);
        let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_chars(&expected, &actual);
        if let Some(changed_range) = diff.ops().iter().find(|op| op.tag() != DiffTag::Equal).map(|op| op.new_range()) {
            let indent = " ".repeat("+  ".len() + self.actual_label.len() + changed_range.start);
            message.push_indented_line(Style::Quoted, format!("{indent}{}", "^".repeat(changed_range.len().max(1))));
        }
    }

    /// For unordered lists: writes the items missing from `actual`, and its extra items.
    fn write_unpaired_items(self, message: &mut Message, expected: &[Value], actual: &[Value]) {
        let order = self.comparator.comparison.order.for_items();
        let [mut expected, mut actual] =
            [expected, actual].map(|items| sort_items(items, order).into_iter().peekable());
        let (mut missing_items, mut extra_items) = (Vec::new(), Vec::new());
        while let (Some(expected_item), Some(actual_item)) = (expected.peek(), actual.peek()) {
            if self.comparator.for_items().matches(expected_item, actual_item) {
                _ = (expected.next(), actual.next());
            } else if compare_canonical_values(
                &canonicalize_value(expected_item, order),
                &canonicalize_value(actual_item, order),
            )
            .is_lt()
            {
                missing_items.extend(expected.next());
            } else {
                extra_items.extend(actual.next());
            }
        }
        missing_items.extend(expected);
        extra_items.extend(actual);
        for (label, items) in
            [("missing", missing_items), ("extra", extra_items)].into_iter().filter(|(_, items)| !items.is_empty())
        {
            let texts: Vec<_> =
                items.iter().take(MAX_LINE_CHARS).map(|item| self.notation.format_value(item)).collect();
            message.push_indented_line(
                Style::Quoted,
                format!("in any order; {label}: {}", truncate_chars(&texts.join(", "), MAX_LINE_CHARS)),
            );
        }
    }
}

fn count_common_chars(a: &str, b: &str) -> usize {
    a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::{ItemOrder, arbitrary};

    fn render_diff(expected: &Value, actual: &Value, is_unordered: bool) -> Message {
        let (mut message, mut comparator) = (Message::default(), Comparator::default());
        comparator.comparison.order = if is_unordered { ItemOrder::Any } else { ItemOrder::Fixed };
        ValueDiff { comparator, notation: &Notation::JSON, actual_label: "returned" }.write_diff(
            &mut message,
            expected,
            actual,
        );
        message
    }

    #[test]
    fn a_long_list_is_shown_around_its_difference() {
        let build_list =
            |item| Value::list((0..1000).map(|number| Value::Int(if number == 900 { item } else { number })));
        let message = render_diff(&build_list(900), &build_list(7), false);
        let lines = [
            "  the first difference is at [900]:",
            "  - expected […, 898, 899, 900, 901, 902, …]",
            "  + returned […, 898, 899, 7, 901, 902, …]",
            "                           ^",
        ];
        assert_eq!((message.text, &message.styles[..]), (lines.join("\n"), "t-+q"));
    }

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn any_diff_has_bounded_line_length(expected in arbitrary::create_value_strategy(), actual in arbitrary::create_value_strategy(), is_unordered: bool) {
            let message = render_diff(&expected, &actual, is_unordered);
            prop_assert_eq!(message.text.split('\n').count(), message.styles.len());
            prop_assert!(message.styles.len() >= 2 && message.text.lines().all(|line| line.chars().count() < 400));
        }
    }
}
