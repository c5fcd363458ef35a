//! The data model of cases: values, types, files and scenarios. Nothing here uses the operating system.

#[cfg(test)]
pub mod arbitrary;
mod build_settings;
mod expectation;
mod file;
mod fraction;
mod notation;
mod observation;
mod rule;
mod scenario;
mod statement;
mod statement_notation;
mod target;
mod transcript;
mod type_parser;
mod types;
mod value;

pub use build_settings::BuildSettings;
pub use expectation::{
    Channel, Comparison, Expectation, ExpectedException, ItemOrder, PromptPolicy, TextMatcher, Tolerance,
};
pub use file::File;
pub use fraction::Fraction;
pub use notation::{Notation, StepNotation};
pub use observation::{
    CallResult, Effects, EnvironmentFault, Exception, Intent, MissingMember, Observation, StackFrame, TerminationReason,
};
pub use rule::{Construct, RuleSet, SourceRule};
pub use scenario::{Action, Limits, Scenario, Step, Visibility};
pub use statement::{Expression, Statement};
pub use target::{Signature, Symbol, SymbolKind, SymbolType, Target};
pub use transcript::{InputRead, Transcript};
pub use types::{CoercionError, Type};
pub use value::{Container, EnumConstant, Record, Value};
