//! Resolves the names in a scenario's steps, and classifies each step as portable or native.

use std::collections::HashSet;

use super::comparisons::{is_native_comparison, split_native_code};
use super::lexer::{SyntaxError, is_name_char};
use super::parser::parse_statement;
use crate::languages::Language;
use crate::model::{Action, Expression, Notation, Statement, Step};
use crate::source::find_syntax_error;
use crate::suite::definition::Suite;
use crate::text::{normalize_name, suggest_name};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum StepError {
    #[error(
        "the step is not portable: {0}. Portable steps have literals, variables, assignment, calls, attributes, \
         indexing, len(), str() and ==. For any other code, set `languages` to only python or only javascript"
    )]
    NotPortable(SyntaxError),
    #[error("this step has an unclosed bracket or quote; if YAML split it at a comma, put the step in quotes")]
    UnclosedDelimiter,
    #[error("the step has invalid {0} syntax")]
    InvalidNativeCode(&'static str),
    #[error(
        "no earlier step assigns `{name}`{suggestion}; assign it first, or list it under `defines`. A built-in needs \
         `languages` to be only python or only javascript"
    )]
    UnboundVariable { name: String, suggestion: String },
}

/// The names that a scenario's next step may use.
#[derive(Debug, Clone)]
pub struct StepScope {
    globals: Vec<String>,
    native_language: Option<&'static dyn Language>,
    /// Also every word of each native step, which may have bound any of them.
    variables: HashSet<String>,
}

impl StepScope {
    /// The scope after the suite's `setup`.
    pub fn new(suite: &Suite) -> Self {
        let globals = suite.target.list_names().into_iter().map(str::to_owned).collect();
        let mut scope = Self { globals, native_language: suite.get_native_language(), variables: HashSet::new() };
        suite.setup.iter().for_each(|Step { action, .. }| scope.bind_variables(action));
        scope
    }

    pub fn parse_action(&mut self, code: &str) -> Result<Action, StepError> {
        let action = match (self.parse_portable_statement(code), self.native_language) {
            (_, Some(language)) if has_native_braces(code, language) => Action::Native(code.trim().to_owned()),
            (Ok(statement), _) => Action::Statement(Box::new(statement)),
            (Err(StepError::UnboundVariable { name, suggestion }), Some(language))
                if !is_predefined(&name, code, language) =>
            {
                return Err(StepError::UnboundVariable { name, suggestion });
            }
            (Err(_), Some(language)) if find_syntax_error(language.get_spec().grammar, code.trim()).is_none() => {
                Action::Native(code.trim().to_owned())
            }
            (Err(StepError::NotPortable(_)), Some(language)) => {
                return Err(StepError::InvalidNativeCode(language.get_name()));
            }
            (Err(error), _) => return Err(error),
        };
        self.bind_variables(&action);
        Ok(action)
    }

    pub fn is_comparison(&self, action: &Action) -> bool {
        match (action, self.native_language) {
            (Action::Statement(statement), _) => {
                statement.assignee.is_none() && matches!(statement.value, Expression::Equals(_))
            }
            (Action::Native(code), Some(language)) => is_native_comparison(code, language),
            _ => false,
        }
    }

    /// A block of native code as several steps, so that each comparison at its top level is one.
    pub fn split_at_comparisons(&self, action: Action) -> Vec<Action> {
        match (&action, self.native_language) {
            (Action::Native(code), Some(language)) => split_native_code(code, language).map(Action::Native).collect(),
            _ => vec![action],
        }
    }

    fn bind_variables(&mut self, action: &Action) {
        match action {
            Action::Statement(statement) if let Some(Expression::Variable(name)) = &statement.assignee => {
                self.variables.insert(name.clone());
            }
            Action::Native(code) => {
                let identifiers = code
                    .split(|c| !is_name_char(c))
                    .filter(|identifier| self.globals.iter().all(|global| global != identifier));
                self.variables.extend(identifiers.map(str::to_owned));
            }
            _ => {}
        }
    }

    fn parse_portable_statement(&self, code: &str) -> Result<Statement, StepError> {
        let mut statement = parse_statement(code).map_err(|error| match error {
            SyntaxError::UnexpectedEnd(")" | "]" | "}" | "'" | "\"") => StepError::UnclosedDelimiter,
            error => StepError::NotPortable(error),
        })?;
        let assignee = statement.assignee.as_mut().filter(|assignee| !matches!(assignee, Expression::Variable(_)));
        assignee.into_iter().chain([&mut statement.value]).try_for_each(|expression| self.resolve_names(expression))?;
        Ok(statement)
    }

    fn resolve_names(&self, expression: &mut Expression) -> Result<(), StepError> {
        let (first_child, other_children): (Option<&mut Expression>, &mut [Expression]) = match expression {
            Expression::Variable(name) if !self.variables.contains(name) => {
                *expression = Expression::Global(self.find_global(name)?);
                return Ok(());
            }
            Expression::Literal(_) | Expression::Variable(_) | Expression::Global(_) => return Ok(()),
            Expression::Sequence(_, items) | Expression::Map(items) => (None, items),
            Expression::Call { callee: first_child, arguments }
            | Expression::MethodCall { receiver: first_child, arguments, .. } => (Some(first_child), arguments),
            Expression::Attribute { receiver: operand, .. }
            | Expression::Length(operand)
            | Expression::ToString(operand) => (Some(operand), &mut []),
            Expression::Index { receiver, index } => (Some(receiver), std::slice::from_mut(index)),
            Expression::Equals(operands) => (None, &mut operands[..]),
        };
        first_child.into_iter().chain(other_children).try_for_each(|child| self.resolve_names(child))
    }

    fn find_global(&self, name: &str) -> Result<String, StepError> {
        // `stack` is an unassigned variable, and not the class `Stack`.
        let get_key = |name: &str| (name.starts_with(char::is_uppercase), normalize_name(name));
        let global = self.globals.iter().find(|global| get_key(global) == get_key(name));
        global.cloned().ok_or_else(|| {
            let mut known_names: Vec<_> = self.variables.iter().chain(&self.globals).map(String::as_str).collect();
            known_names.sort_unstable();
            let suggestion = suggest_name(name, known_names).replace("; ", " (").replace('?', "?)");
            StepError::UnboundVariable { name: name.to_owned(), suggestion }
        })
    }
}

/// Whether `code` has braces that mean something else in `language` than in a portable step, as in `{x: 1}`.
fn has_native_braces(code: &str, language: &dyn Language) -> bool {
    let spec = language.get_spec();
    code.contains('{')
        && spec.notation.set != Notation::JSON.set
        && find_syntax_error(spec.grammar, &format!("({code}\n)")).is_none()
}

/// Whether an unassigned name may come from the language or the solution: a function, a class or a built-in.
fn is_predefined(name: &str, code: &str, language: &dyn Language) -> bool {
    let builtin_names = language.get_spec().native_step_names.unwrap_or_default();
    code.contains(&format!("{name}("))
        || !name.starts_with(char::is_lowercase)
        || builtin_names.split(' ').any(|builtin_name| builtin_name == name)
}
