//! Source rules: which calls, imports and constructs a solution's target reaches.

mod check;
mod implicit;
mod inheritance;
mod matching;
mod program;
mod reach;
mod resolve;

pub use check::{RuleError, Violation, check_rule};
