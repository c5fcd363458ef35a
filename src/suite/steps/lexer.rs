//! The tokens of portable steps, which are a subset of Python's.

use num_bigint::BigInt;

use crate::model::Value;

/// Decimal conversion is quadratic.
const MAX_NUMBER_BYTES: usize = 100_000;

#[derive(Debug, Clone, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Literal(Value),
    Punctuation(&'a str),
}

/// Why a text is not a portable step.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SyntaxError {
    #[error("unexpected token `{0}`")]
    UnexpectedToken(String),
    #[error("the step ends before the expected `{0}`")]
    UnexpectedEnd(&'static str),
    #[error("the expression exceeds the nesting limit of {0} levels")]
    TooDeep(usize),
    #[error("only a variable, an attribute or an index can be assigned to")]
    InvalidAssignee,
}

pub fn split_tokens(code: &str) -> Result<Vec<Token<'_>>, SyntaxError> {
    let (mut rest, mut tokens) = (code.trim(), Vec::new());
    while let Some(first_char) = rest.chars().next().filter(|first_char| *first_char != '#' || rest.contains('\n')) {
        let is_number_start = rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit());
        let (token, length) = match first_char {
            '"' | '\'' => read_string(rest, first_char)?,
            _ if is_number_start => read_number(rest)?,
            _ if is_name_char(first_char) => {
                let length = rest.find(|c| !is_name_char(c)).unwrap_or(rest.len());
                (classify_identifier(&rest[..length]), length)
            }
            _ if rest.starts_with("==") => (Token::Punctuation("=="), 2),
            _ if "()[]{},.:=-".contains(first_char) => (Token::Punctuation(&rest[..1]), 1),
            _ => return Err(SyntaxError::UnexpectedToken(first_char.to_string())),
        };
        tokens.push(token);
        rest = rest[length..].trim_start_matches([' ', '\t']);
    }
    Ok(tokens)
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn classify_identifier(identifier: &str) -> Token<'_> {
    match identifier {
        "None" | "null" => Token::Literal(Value::Null),
        "True" | "true" => Token::Literal(Value::Bool(true)),
        "False" | "false" => Token::Literal(Value::Bool(false)),
        _ => Token::Name(identifier),
    }
}

fn read_number(rest: &str) -> Result<(Token<'static>, usize), SyntaxError> {
    let is_exponent_sign = |offset: usize, c| matches!(c, '+' | '-') && rest[..offset].ends_with(['e', 'E']);
    let end = rest.char_indices().find(|(offset, c)| !is_name_char(*c) && *c != '.' && !is_exponent_sign(*offset, *c));
    let text = &rest[..end.map_or(rest.len(), |(offset, _)| offset)];
    let digits = Some(text.replace('_', "")).filter(|digits| digits.len() <= MAX_NUMBER_BYTES).unwrap_or_default();
    let number = digits.parse::<BigInt>().map(Value::from).or_else(|_| digits.parse().map(Value::Float));
    Ok((Token::Literal(number.map_err(|_| SyntaxError::UnexpectedToken(text.to_owned()))?), text.len()))
}

fn read_string(rest: &str, quote: char) -> Result<(Token<'static>, usize), SyntaxError> {
    let (mut chars, mut text) = (rest[1..].chars(), String::new());
    let unclosed_error = SyntaxError::UnexpectedEnd(if quote == '"' { "\"" } else { "'" });
    loop {
        match chars.next().ok_or(unclosed_error.clone())? {
            '\\' => match chars.next().ok_or(unclosed_error.clone())? {
                'n' => text.push('\n'),
                't' => text.push('\t'),
                'r' => text.push('\r'),
                escaped_char @ ('\\' | '"' | '\'') => text.push(escaped_char),
                prefix @ ('x' | 'u' | 'U') => {
                    let digits: String = chars
                        .by_ref()
                        .take(if prefix == 'x' {
                            2
                        } else if prefix == 'u' {
                            4
                        } else {
                            8
                        })
                        .collect();
                    let escaped_char = u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32);
                    text.push(escaped_char.ok_or_else(|| SyntaxError::UnexpectedToken(format!("\\{prefix}{digits}")))?);
                }
                invalid_char => return Err(SyntaxError::UnexpectedToken(format!("\\{invalid_char}"))),
            },
            c if c == quote => return Ok((Token::Literal(Value::Str(text)), rest.len() - chars.as_str().len())),
            c => text.push(c),
        }
    }
}
