//! Finding the cases that a case file lacks: inputs on which a solution with full marks differs from the reference.

mod domain;
mod inputs;
mod literals;
mod mutants;
mod output;
mod relations;
mod run;
mod search;
mod select;
mod text_domain;

pub use output::{format_json, format_yaml};
pub use run::{AuditOptions, audit_course};
