//! The grammar of portable steps. Every name parses as a variable; the scope resolves them afterwards.

use super::lexer::{SyntaxError, Token, split_tokens};
use crate::model::{Container, Expression, Notation, Statement, Value};

const MAX_DEPTH: usize = 100;

type ParseResult<T> = Result<T, SyntaxError>;

pub fn parse_statement(code: &str) -> ParseResult<Statement> {
    let tokens = split_tokens(code)?;
    let mut parser = Parser { tokens: &tokens };
    let first_expression = parser.parse_expression(0)?;
    let statement = match first_expression {
        _ if !parser.consume_token("=") => Statement { assignee: None, value: first_expression },
        Expression::Variable(_) | Expression::Attribute { .. } | Expression::Index { .. } => {
            Statement { assignee: Some(first_expression), value: parser.parse_expression(0)? }
        }
        _ => return Err(SyntaxError::InvalidAssignee),
    };
    if parser.tokens.is_empty() { Ok(statement) } else { Err(parser.create_token_error("")) }
}

struct Parser<'t> {
    tokens: &'t [Token<'t>],
}

impl<'t> Parser<'t> {
    fn consume_token(&mut self, punctuation: &str) -> bool {
        let is_next = self.tokens.first() == Some(&Token::Punctuation(punctuation));
        self.tokens = &self.tokens[usize::from(is_next)..];
        is_next
    }

    fn expect_token(&mut self, punctuation: &'static str) -> ParseResult<()> {
        if self.consume_token(punctuation) { Ok(()) } else { Err(self.create_token_error(punctuation)) }
    }

    fn create_token_error(&self, expected: &'static str) -> SyntaxError {
        match self.tokens.first() {
            None => SyntaxError::UnexpectedEnd(expected),
            Some(Token::Name(text) | Token::Punctuation(text)) => SyntaxError::UnexpectedToken((*text).to_owned()),
            Some(Token::Literal(value)) => SyntaxError::UnexpectedToken(Notation::JSON.format_value(value)),
        }
    }

    fn parse_expression(&mut self, depth: usize) -> ParseResult<Expression> {
        let left = self.parse_postfix(depth)?;
        Ok(if self.consume_token("==") {
            Expression::Equals(Box::new([left, self.parse_postfix(depth + 1)?]))
        } else {
            left
        })
    }

    fn parse_postfix(&mut self, mut depth: usize) -> ParseResult<Expression> {
        let mut expression = self.parse_atom(depth)?;
        loop {
            depth = increment_depth(depth)?;
            expression = if self.consume_token("(") {
                build_call(expression, self.parse_items(")", depth)?)
            } else if self.consume_token("[") {
                let index = Box::new(self.parse_expression(depth)?);
                self.expect_token("]")?;
                Expression::Index { receiver: Box::new(expression), index }
            } else if self.consume_token(".") {
                let [Token::Name(name), rest @ ..] = self.tokens else { return Err(self.create_token_error("a name")) };
                self.tokens = rest;
                Expression::Attribute { receiver: Box::new(expression), name: (*name).to_owned() }
            } else {
                return Ok(expression);
            };
        }
    }

    fn parse_atom(&mut self, depth: usize) -> ParseResult<Expression> {
        let depth = increment_depth(depth)?;
        let (atom, rest) = match self.tokens {
            [Token::Name(name), rest @ ..] => (Expression::Variable((*name).to_owned()), rest),
            [Token::Literal(value), rest @ ..] => (Expression::Literal(value.clone()), rest),
            [Token::Punctuation("-"), Token::Literal(Value::Float(number)), rest @ ..] => {
                (Expression::Literal(Value::Float(-number)), rest)
            }
            [Token::Punctuation("-"), Token::Literal(number), rest @ ..] if let Some(integer) = number.as_integer() => {
                (Expression::Literal((-integer).into()), rest)
            }
            [Token::Punctuation(opening_bracket @ ("[" | "(" | "{")), rest @ ..] => {
                self.tokens = rest;
                return match *opening_bracket {
                    "[" => Ok(build_sequence(Container::List, self.parse_items("]", depth)?)),
                    "(" => self.parse_parentheses(depth),
                    _ => self.parse_braces(depth),
                };
            }
            _ => return Err(self.create_token_error("a value")),
        };
        self.tokens = rest;
        Ok(atom)
    }

    /// Expressions separated by commas, up to and including `closing_bracket`.
    fn parse_items(&mut self, closing_bracket: &'static str, depth: usize) -> ParseResult<Vec<Expression>> {
        let mut items = Vec::new();
        while !self.consume_token(closing_bracket) {
            items.push(self.parse_expression(depth)?);
            if !self.consume_token(",") {
                self.expect_token(closing_bracket)?;
                break;
            }
        }
        Ok(items)
    }

    fn parse_parentheses(&mut self, depth: usize) -> ParseResult<Expression> {
        if self.consume_token(")") {
            return Ok(build_sequence(Container::Tuple, Vec::new()));
        }
        let first_expression = self.parse_expression(depth)?;
        if !self.consume_token(",") {
            return self.expect_token(")").map(|()| first_expression);
        }
        Ok(build_sequence(Container::Tuple, [vec![first_expression], self.parse_items(")", depth)?].concat()))
    }

    fn parse_braces(&mut self, depth: usize) -> ParseResult<Expression> {
        let mut elements = Vec::new();
        while !self.consume_token("}") {
            elements.push(self.parse_expression(depth)?);
            if elements.len() == 1 && !matches!(self.tokens.first(), Some(Token::Punctuation(":"))) {
                let remaining_items = if self.consume_token(",") {
                    self.parse_items("}", depth)?
                } else {
                    self.expect_token("}").map(|()| Vec::new())?
                };
                return Ok(build_sequence(Container::Set, [elements, remaining_items].concat()));
            }
            self.expect_token(":")?;
            elements.push(self.parse_expression(depth)?);
            if !self.consume_token(",") {
                self.expect_token("}")?;
                break;
            }
        }
        let build_entries =
            |values: Vec<Value>| values.chunks(2).map(|entry| (entry[0].clone(), entry[1].clone())).collect();
        Ok(collect_literals(&elements)
            .map_or(Expression::Map(elements), |values| Expression::Literal(Value::Map(build_entries(values)))))
    }
}

fn increment_depth(depth: usize) -> ParseResult<usize> {
    if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(SyntaxError::TooDeep(MAX_DEPTH)) }
}

fn collect_literals(items: &[Expression]) -> Option<Vec<Value>> {
    items.iter().map(|item| if let Expression::Literal(value) = item { Some(value.clone()) } else { None }).collect()
}

fn build_sequence(container: Container, items: Vec<Expression>) -> Expression {
    match collect_literals(&items) {
        Some(values) => Expression::Literal(Value::Seq(container, values)),
        None => Expression::Sequence(container, items),
    }
}

fn build_call(callee: Expression, mut arguments: Vec<Expression>) -> Expression {
    match callee {
        Expression::Variable(name) if name == "len" && arguments.len() == 1 => {
            Expression::Length(Box::new(arguments.remove(0)))
        }
        Expression::Variable(name) if name == "str" && arguments.len() == 1 => {
            Expression::ToString(Box::new(arguments.remove(0)))
        }
        Expression::Attribute { receiver, name } => Expression::MethodCall { receiver, name, arguments },
        callee => Expression::Call { callee: Box::new(callee), arguments },
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::languages;
    use crate::model::arbitrary;

    fn format_as_python(statement: &Statement) -> String {
        languages::find_by_name("python").unwrap().get_spec().notation.format_statement(statement, true, &str::to_owned)
    }

    #[test]
    fn every_form_round_trips() {
        let statements = [
            "s = Stack(2)",
            "a.items[0].next = {'k': (1,), 2: {a, -1.5}}",
            "len(str(f(1)(()))) == Color.RED",
            "m[-1] = [None, True, 'é\\n', {}, [a]]",
        ];
        assert_eq!(statements.map(|code| format_as_python(&parse_statement(code).unwrap())), statements);
    }

    #[test]
    fn errors_name_the_token() {
        let get_error = |code: &str| parse_statement(code).unwrap_err();
        assert_eq!(get_error("s.add(1"), SyntaxError::UnexpectedEnd(")"));
        assert_eq!(get_error("a + 1"), SyntaxError::UnexpectedToken("+".to_owned()));
        assert_eq!(get_error("f(x=1)"), SyntaxError::UnexpectedToken("=".to_owned()));
        assert_eq!(get_error("f() = 1"), SyntaxError::InvalidAssignee);
        for fragment in ["[", "a(", "a.", "a == ("] {
            assert_eq!(get_error(&fragment.repeat(100_000)), SyntaxError::TooDeep(MAX_DEPTH));
        }
    }

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn any_parsed_statement_round_trips(code in r#"(a|len|é|1|2\.5|1e|-|'x'|"|\\|\(|\)|\[|\]|\{|\}|,|:|\.|=|==| |#){0,10}"#) {
            if let Ok(statement) = parse_statement(&code) {
                prop_assert_eq!(parse_statement(&format_as_python(&statement)), Ok(statement));
            }
        }

        #[test]
        fn any_value_is_a_literal(value in arbitrary::create_value_strategy()) {
            let statement = Statement { assignee: None, value: Expression::Literal(value) };
            prop_assert_eq!(parse_statement(&format_as_python(&statement)), Ok(statement));
        }
    }
}
