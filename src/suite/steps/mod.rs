//! The text of steps: parsing it, and inferring what it asks a solution to define.

mod comparisons;
mod lexer;
mod parser;
mod scope;
mod symbols;

pub use parser::parse_statement;
pub use scope::{StepError, StepScope};
pub use symbols::collect_symbols;
