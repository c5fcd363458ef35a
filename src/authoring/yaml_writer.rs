//! Writing case files: their structure in block style, and their values in flow style.

use std::collections::BTreeMap;

use crate::languages;
use crate::model::{Container, Notation, Statement, Type, Value};
use crate::text::is_invisible;

/// Every string is quoted, so no type can read it as anything else. A set is a list.
const FLOW_NOTATION: Notation =
    Notation { nan: ".nan", infinity: ".inf", set: ("[", "]"), empty_set: "[]", ..Notation::JSON };
/// The limits of [`Notation::format_value`] and of the reader.
const MAX_INTEGER_BITS: u64 = 100_000;
const MAX_VALUE_DEPTH: usize = 96;
/// YAML allows 1024 characters before a key's colon.
const MAX_KEY_BYTES: usize = 1000;

#[derive(Debug, Clone, PartialEq)]
pub enum Yaml {
    /// For a key that takes only text.
    Text(String),
    Value(Value),
    List(Vec<Yaml>),
    Mapping(Mapping),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mapping {
    comment: Option<String>,
    entries: Vec<(String, Yaml)>,
}

impl From<Mapping> for Yaml {
    fn from(mapping: Mapping) -> Self {
        Self::Mapping(mapping)
    }
}

impl Mapping {
    /// `comment` is one line, written above the mapping.
    pub fn with_comment(self, comment: String) -> Self {
        Self { comment: Some(comment), ..self }
    }

    pub fn with_entry(mut self, key: &str, item: impl Into<Yaml>) -> Self {
        self.entries.push((key.to_owned(), item.into()));
        self
    }

    pub fn with_text(self, key: &str, text: impl Into<String>) -> Self {
        self.with_entry(key, Yaml::Text(text.into()))
    }

    pub fn with_value(self, key: &str, value: Value) -> Self {
        self.with_entry(key, Yaml::Value(value))
    }

    pub fn with_optional(self, key: &str, item: Option<impl Into<Yaml>>) -> Self {
        match item {
            Some(item) => self.with_entry(key, item),
            None => self,
        }
    }

    pub fn with_optional_text(self, key: &str, text: Option<&str>) -> Self {
        self.with_optional(key, text.map(|text| Yaml::Text(text.to_owned())))
    }

    /// Omits the key unless `is_set`.
    pub fn with_flag(self, key: &str, is_set: bool) -> Self {
        self.with_optional(key, is_set.then_some(Yaml::Value(Value::Bool(true))))
    }

    /// Omits the key if there are no `items`.
    pub fn with_list(self, key: &str, items: impl IntoIterator<Item = impl Into<Yaml>>) -> Self {
        let items: Vec<_> = items.into_iter().map(Into::into).collect();
        self.with_optional(key, (!items.is_empty()).then_some(Yaml::List(items)))
    }

    /// Omits the key if `mapping` is empty.
    pub fn with_mapping(self, key: &str, mapping: Self) -> Self {
        self.with_optional(key, Some(mapping).filter(|mapping| !mapping.entries.is_empty()))
    }

    pub fn with_entries(mut self, other: Self) -> Self {
        self.entries.extend(other.entries);
        self
    }

    pub fn count_entries(&self) -> usize {
        self.entries.len()
    }

    pub fn format_yaml(&self) -> String {
        let mut text = self.comment.as_ref().map(|comment| format!("# {comment}\n")).unwrap_or_default();
        for (key, item) in &self.entries {
            let is_plain_key =
                key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || "_./".contains(c));
            text += &if is_plain_key { key.clone() } else { FLOW_NOTATION.format_value(&key.as_str().into()) };
            let separator = if matches!(item, Yaml::List(_) | Yaml::Mapping(_)) { ":\n  " } else { ": " };
            text.extend([separator, &item.format_child()]);
        }
        text
    }
}

impl Yaml {
    /// The text after a key or a dash. Its lines after the first are indented by one level.
    fn format_child(&self) -> String {
        let block = match self {
            Self::Text(text) => return format_text(text),
            Self::Value(value) => return FLOW_NOTATION.format_value(value) + "\n",
            Self::List(items) => items.iter().map(|item| format!("- {}", item.format_child())).collect(),
            Self::Mapping(mapping) => mapping.format_yaml(),
        };
        let lines = block.split_inclusive('\n').enumerate();
        lines.flat_map(|(index, line)| [if index == 0 || line == "\n" { "" } else { "  " }, line]).collect()
    }
}

/// A plain, quoted or block scalar, as `serde_yaml` chooses.
fn format_text(text: &str) -> String {
    // A block that keeps trailing blank lines would end the document, and an editor would drop invisible characters.
    let needs_escapes = text == "\n" || text.ends_with("\n\n") || text.chars().any(|c| c != '\n' && is_invisible(c));
    let entry = serde_yaml::to_string(&BTreeMap::from([("key", text)])).ok().filter(|_| !needs_escapes);
    let scalar = entry.as_deref().and_then(|entry| entry.strip_prefix("key: "));
    scalar.map_or_else(|| FLOW_NOTATION.format_value(&text.into()) + "\n", str::to_owned)
}

pub fn format_statement(statement: &Statement) -> String {
    let notation = languages::find_by_name("python").map_or(&Notation::JSON, |python| &python.get_spec().notation);
    notation.format_statement(statement, true, &str::to_owned)
}

/// Whether a value is passed to a solution, which sees its exact containers, or compared with a solution's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ValueRole {
    Input,
    Expected,
}

/// `value` in a form that means the same when it is read as `ty`, or `None` if a case file cannot hold it.
pub fn to_serializable(value: &Value, ty: &Type, role: ValueRole) -> Option<Value> {
    convert_value(value, ty, role, 0)
}

fn convert_value(value: &Value, ty: &Type, role: ValueRole, depth: usize) -> Option<Value> {
    let convert_child = |child: &Value, ty: &Type, role| convert_value(child, ty, role, depth + 1);
    match value {
        _ if depth > MAX_VALUE_DEPTH => None,
        Value::Other(_) | Value::InvalidStr(_) => None,
        Value::BigInt(number) if number.bits() > MAX_INTEGER_BITS => None,
        Value::Fraction(_) if *ty.strip_optional() != Type::Fraction => None,
        Value::Enum(_) | Value::Record(_) if role == ValueRole::Input => None,
        Value::Enum(constant) => Some(constant.name.as_str().into()),
        Value::Record(record) => convert_value(&record.to_tuple_or_map(), ty, role, depth),
        Value::Seq(container, items) => {
            let is_list_like = match container {
                Container::List | Container::Iterator => true,
                Container::Set => false,
                Container::Tuple | Container::LinkedList | Container::Tree => role == ValueRole::Expected,
            };
            let item_role = if *container == Container::Set { ValueRole::Expected } else { role };
            let items =
                items.iter().enumerate().map(|(index, item)| convert_child(item, ty.get_item_type(index), item_role));
            (is_list_like || ty.get_container().is_some())
                .then(|| items.collect::<Option<Vec<_>>>().map(Value::list))?
        }
        Value::Map(entries) => {
            let (key_type, item_type) = ty.get_entry_types();
            let convert_entry = |(key, item): &(Value, Value)| {
                // A list that is a key is read as a tuple.
                let key = convert_child(key, key_type, ValueRole::Expected).filter(|key| {
                    FLOW_NOTATION.format_value(key).len() <= MAX_KEY_BYTES
                        && !key.contains_matching(&|part| matches!(part, Value::Map(_)))
                });
                key.zip(convert_child(item, item_type, role))
            };
            entries.iter().map(convert_entry).collect::<Option<_>>().map(Value::Map)
        }
        scalar => Some(scalar.clone()),
    }
}

/// Adds `expected`, or returns `None` if a case file cannot hold `value`. A set under no type is an unordered list.
pub fn add_expected_value(mapping: Mapping, value: &Value, ty: &Type, is_unordered: bool) -> Option<Mapping> {
    let (value, is_unordered) = match value {
        Value::Seq(Container::Set, items) if ty.get_container().is_none() => (&Value::list(items.clone()), true),
        _ => (value, is_unordered),
    };
    Some(
        mapping
            .with_value("expected", to_serializable(value, ty, ValueRole::Expected)?)
            .with_flag("unordered", is_unordered),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::arbitrary;
    use crate::suite::Node;

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn any_text_round_trips(text in r#"(a|é|1|null|None| |  |\n|\n|\r|\t|: |- |#|'|"|\||---|\.\.\.|\u{85}|\u{2028}|😀){0,8}"#) {
            let inner_mapping = Mapping::default().with_text(&text, &text).with_list("list", [Yaml::Text(text.clone())]);
            let source = Mapping::default().with_list("outer", [inner_mapping]).with_text("last", &text).format_yaml();
            let root = Node::parse(&source);
            prop_assert!(root.is_ok(), "{}", source);
            let actual: serde_yaml::Value = serde_yaml::from_str(&source).unwrap();
            let inner_mapping = &actual["outer"][0];
            let texts = [&inner_mapping[&text[..]], &inner_mapping["list"][0], &actual["last"]].map(serde_yaml::Value::as_str);
            prop_assume!(text != "null");
            prop_assert_eq!(texts, [Some(&text[..]); 3], "{}", source);
        }
    }
}
