//! The syntax of types, which is that of Python's annotations.

use std::str::FromStr;

use super::types::Type;
use super::value::Container;
use crate::text::find_closest_name;

const MAX_DEPTH: usize = 100;
const TYPE_NAMES: [&str; 13] =
    ["any", "bool", "int", "float", "fraction", "str", "list", "tuple", "set", "dict", "linked_list", "tree", "None"];

/// Why a text is not a type.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TypeSyntaxError {
    #[error("unexpected `{0}` after the type")]
    TrailingText(String),
    #[error("the type exceeds the nesting limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("only `T | None` can be joined with `|`; for a union of other types, write `any`")]
    UnsupportedUnion,
    #[error("`{0}[` is not closed; inside `{{…}}`, put the type in quotes")]
    UnclosedBracket(String),
    #[error(
        "`{0}` does not accept these type arguments; the forms are list[T], set[T], tuple[A, B], tuple[T, ...], dict[K, V], \
         linked_list[T] and tree[T]"
    )]
    InvalidArguments(String),
    #[error("unknown type `{0}`; {suggestion}", suggestion = suggest_type(.0))]
    UnknownName(String),
}

fn suggest_type(name: &str) -> String {
    find_closest_name(name, TYPE_NAMES).map_or_else(
        || format!("the types are {}", TYPE_NAMES.join(", ")),
        |closest_name| format!("did you mean `{closest_name}`?"),
    )
}

impl FromStr for Type {
    type Err = TypeSyntaxError;

    fn from_str(text: &str) -> Result<Self, TypeSyntaxError> {
        let mut parser = Parser { rest: text };
        let parsed_type = parser.parse_union(0)?;
        match parser.rest.trim() {
            "" => Ok(parsed_type),
            rest => Err(TypeSyntaxError::TrailingText(rest.to_owned())),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn consume_token(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn parse_union(&mut self, depth: usize) -> Result<Type, TypeSyntaxError> {
        if depth > MAX_DEPTH {
            return Err(TypeSyntaxError::TooDeep);
        }
        let mut members = vec![self.parse_member(depth)?];
        while self.consume_token("|") {
            members.push(self.parse_member(depth)?);
        }
        let is_nullable = members.contains(&None);
        let mut members = members.into_iter().flatten();
        match (members.next(), members.next()) {
            (Some(member), None) if is_nullable => Ok(Type::Optional(Box::new(member.strip_optional().clone()))),
            (Some(member), None) => Ok(member),
            (None, _) => Ok(Type::Any),
            _ => Err(TypeSyntaxError::UnsupportedUnion),
        }
    }

    /// One operand of `|`. It is `None` for the type `None`.
    fn parse_member(&mut self, depth: usize) -> Result<Option<Type>, TypeSyntaxError> {
        let rest = self.rest.trim_start();
        let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
        self.rest = rest;
        let (mut arguments, mut is_variadic) = (Vec::new(), false);
        if self.consume_token("[") {
            arguments.push(self.parse_union(depth + 1)?);
            while !is_variadic && self.consume_token(",") {
                is_variadic = self.consume_token("...");
                if !is_variadic {
                    arguments.push(self.parse_union(depth + 1)?);
                }
            }
            if !self.consume_token("]") {
                return Err(TypeSyntaxError::UnclosedBracket(name.to_owned()));
            }
        }
        let get_argument = |index: usize| Box::new(arguments.get(index).cloned().unwrap_or(Type::Any));
        Ok(Some(match (name.to_lowercase().as_str(), arguments.len(), is_variadic) {
            ("none" | "null", 0, _) => return Ok(None),
            ("any", 0, _) => Type::Any,
            ("bool" | "boolean", 0, _) => Type::Bool,
            ("int" | "integer", 0, _) => Type::Int,
            ("float", 0, _) => Type::Float,
            ("fraction", 0, _) => Type::Fraction,
            ("str" | "string", 0, _) => Type::Str,
            ("list", 0 | 1, false) => Type::Sequence(Container::List, get_argument(0)),
            ("set" | "frozenset", 0 | 1, false) => Type::Sequence(Container::Set, get_argument(0)),
            ("linked_list" | "linkedlist", 0 | 1, false) => Type::Sequence(Container::LinkedList, get_argument(0)),
            ("tree", 0 | 1, false) => Type::Sequence(Container::Tree, get_argument(0)),
            ("tuple", 0, _) | ("tuple", 1, true) => Type::Sequence(Container::Tuple, get_argument(0)),
            ("tuple", _, false) => Type::Tuple(arguments),
            ("dict", 0 | 2, false) => Type::Dict(get_argument(0), get_argument(1)),
            ("optional", 1, false) => Type::Optional(Box::new(get_argument(0).strip_optional().clone())),
            (known_name, ..) if TYPE_NAMES.contains(&known_name) => {
                return Err(TypeSyntaxError::InvalidArguments(name.to_owned()));
            }
            _ => return Err(TypeSyntaxError::UnknownName(name.to_owned())),
        }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::arbitrary;

    #[test]
    fn python_annotations_parse() {
        let parsed_type: Type = "List[ Tuple[str,int] ] | None".parse().unwrap();
        assert_eq!(parsed_type.to_string(), "list[tuple[str, int]] | None");
        assert_eq!("Optional[tuple[int, ...]]".parse::<Type>().unwrap().to_string(), "tuple[int, ...] | None");
    }

    #[test]
    fn errors_name_the_cause() {
        let get_error = |text: &str| text.parse::<Type>().unwrap_err();
        assert!(get_error("flaot").to_string().contains("did you mean `float`"));
        assert_eq!(get_error("int | str"), TypeSyntaxError::UnsupportedUnion);
        assert_eq!(get_error(&"list[".repeat(100_000)), TypeSyntaxError::TooDeep);
    }

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn parsed_types_round_trip(text in r"(list|tuple|dict|set|tree|linked_list|fraction|int|str|None|Optional|é|\[|\]|,|\.\.\.|\|| ){0,9}") {
            if let Ok(parsed_type) = text.parse::<Type>() {
                prop_assert_eq!(parsed_type.to_string().parse::<Type>(), Ok(parsed_type));
            }
        }

        #[test]
        fn a_value_coerces_to_its_inferred_type(value in arbitrary::create_value_strategy()) {
            let inferred_type = Type::infer_from_values(&[&value]);
            prop_assert_eq!(inferred_type.to_string().parse::<Type>(), Ok(inferred_type.clone()));
            prop_assert!(inferred_type.coerce_value(value).is_ok());
        }
    }
}
