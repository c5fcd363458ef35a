//! Formatting values in a language's literal syntax.

use std::fmt::Write;

use super::value::{Container, Value};
use crate::text::{escape_line, is_invisible};

/// Decimal conversion is quadratic, so only the size of a larger integer is shown.
const MAX_FORMATTED_BITS: u64 = 100_000;

/// The opening and closing delimiters of a container.
pub type Brackets = (&'static str, &'static str);

/// How one language writes its literals.
#[derive(Debug)]
pub struct Notation {
    pub null: &'static str,
    /// What a function returns that has no return value.
    pub void: &'static str,
    pub true_literal: &'static str,
    pub false_literal: &'static str,
    pub nan: &'static str,
    pub infinity: &'static str,
    /// Follows an integer past 2^53.
    pub big_integer_suffix: &'static str,
    pub quote: char,
    /// Surrounds the four hexadecimal digits of an invisible character.
    pub unicode_escape: Brackets,
    pub list: Brackets,
    pub tuple: Brackets,
    /// Whether a tuple of one item needs a comma after it.
    pub has_singleton_comma: bool,
    pub set: Brackets,
    pub empty_set: &'static str,
    pub map: Brackets,
    /// The separator between a key and its value.
    pub key_separator: &'static str,
    /// Whether `returns` decides between a list, a tuple and a set. Elsewhere the solution's signature does.
    pub has_strict_containers: bool,
    /// The delimiters around a fraction's terms, and the separator between them.
    pub fraction: (Brackets, &'static str),
    pub steps: StepNotation,
}

/// How one language writes the operations of portable steps. Each pair surrounds an operand.
#[derive(Debug)]
pub struct StepNotation {
    /// Precedes a new variable.
    pub declaration_prefix: &'static str,
    pub constructor: Brackets,
    pub static_separator: &'static str,
    pub length: Brackets,
    pub string_conversion: Brackets,
    /// Surrounds the right operand.
    pub equality: Brackets,
}

impl StepNotation {
    pub const PORTABLE: Self = Self {
        declaration_prefix: "",
        constructor: ("", ""),
        static_separator: ".",
        length: ("len(", ")"),
        string_conversion: ("str(", ")"),
        equality: (" == ", ""),
    };
}

impl Notation {
    /// JSON's syntax, which is also YAML's. Languages state how they differ from it.
    pub const JSON: Self = Self {
        null: "null",
        void: "nothing (void)",
        true_literal: "true",
        false_literal: "false",
        nan: "NaN",
        infinity: "Infinity",
        big_integer_suffix: "",
        quote: '"',
        unicode_escape: ("\\u", ""),
        list: ("[", "]"),
        tuple: ("[", "]"),
        has_singleton_comma: false,
        set: ("{", "}"),
        empty_set: "{}",
        map: ("{", "}"),
        key_separator: ": ",
        has_strict_containers: false,
        fraction: (("", ""), "/"),
        steps: StepNotation::PORTABLE,
    };

    /// Whether the language's plain numbers are all floats, so that `2.0` is reported as an integer.
    pub fn has_only_floats(&self) -> bool {
        !self.big_integer_suffix.is_empty()
    }

    /// The value on one line, with nothing invisible in it.
    pub fn format_value(&self, value: &Value) -> String {
        let mut text = String::new();
        self.write_value(value, &mut text);
        text
    }

    fn write_value(&self, value: &Value, output: &mut String) {
        match value {
            Value::Null => output.push_str(self.null),
            Value::Bool(is_true) => output.push_str(if *is_true { self.true_literal } else { self.false_literal }),
            Value::Int(number) if number.unsigned_abs() < 1 << 53 => _ = write!(output, "{number}"),
            Value::Int(number) => _ = write!(output, "{number}{}", self.big_integer_suffix),
            Value::BigInt(number) if number.bits() > MAX_FORMATTED_BITS => {
                _ = write!(output, "<an integer of {} bits>", number.bits());
            }
            Value::BigInt(number) => _ = write!(output, "{number}{}", self.big_integer_suffix),
            Value::Float(number) if number.is_nan() => output.push_str(self.nan),
            Value::Float(number) if number.is_infinite() => {
                _ = write!(output, "{}{}", if *number < 0.0 { "-" } else { "" }, self.infinity);
            }
            Value::Float(number) => _ = write!(output, "{number:?}"),
            Value::Str(text) => self.write_string(text, output),
            Value::Fraction(fraction) => {
                let ((open_bracket, close_bracket), separator) = self.fraction;
                _ = write!(
                    output,
                    "{open_bracket}{}{separator}{}{close_bracket}",
                    fraction.numerator(),
                    fraction.denominator()
                );
            }
            Value::Enum(constant) => output.push_str(&escape_line(&constant.name)),
            Value::Record(record) if record.class.is_empty() => self.write_value(&record.to_tuple_or_map(), output),
            Value::Record(record) => {
                _ = write!(output, "{}(", escape_line(&record.class));
                for (index, (name, field)) in record.fields.iter().enumerate() {
                    let (comma, equals) = (if index == 0 { "" } else { ", " }, if name.is_empty() { "" } else { "=" });
                    _ = write!(output, "{comma}{}{equals}", escape_line(name));
                    self.write_value(field, output);
                }
                output.push(')');
            }
            Value::InvalidStr(text) => _ = write!(output, "{0}{1}{0}", self.quote, escape_line(text)),
            Value::Other(text) => output.push_str(&escape_line(text)),
            Value::Seq(Container::Set, items) if items.is_empty() => output.push_str(self.empty_set),
            Value::Seq(container, items) => {
                let (open_bracket, close_bracket) = match container {
                    Container::List | Container::Iterator | Container::LinkedList | Container::Tree => self.list,
                    Container::Tuple => self.tuple,
                    Container::Set => self.set,
                };
                for (index, item) in items.iter().enumerate() {
                    output.push_str(if index == 0 { open_bracket } else { ", " });
                    self.write_value(item, output);
                }
                match items.len() {
                    0 => output.push_str(open_bracket),
                    1 if *container == Container::Tuple && self.has_singleton_comma => output.push(','),
                    _ => {}
                }
                output.push_str(close_bracket);
            }
            Value::Map(entries) => {
                output.push_str(self.map.0);
                for (index, (key, item)) in entries.iter().enumerate() {
                    output.push_str(if index == 0 { "" } else { ", " });
                    self.write_value(key, output);
                    output.push_str(self.key_separator);
                    self.write_value(item, output);
                }
                output.push_str(self.map.1);
            }
        }
    }

    fn write_string(&self, text: &str, output: &mut String) {
        output.push(self.quote);
        for c in text.chars() {
            match c {
                '\n' | '\r' | '\t' | '\\' => output.extend(c.escape_default()),
                _ if c == self.quote => output.extend(['\\', c]),
                _ if is_invisible(c) => {
                    _ = write!(output, "{}{:04x}{}", self.unicode_escape.0, u32::from(c), self.unicode_escape.1)
                }
                _ => output.push(c),
            }
        }
        output.push(self.quote);
    }
}
