//! Expected results: from written cases, and from the teacher's reference, generators and checkers, on demand.

mod checker;
mod data;
mod error;
mod generator;
mod helper;
mod planner;
mod reference;

pub use checker::{CheckerResult, Checkers};
pub use data::{DataFiles, list_secret_paths};
pub use error::{CallError, HelperError, OracleError};
pub use generator::{build_call_scenario, generate_scenarios};
pub use helper::{Helpers, load_helper};
pub use planner::{PlannedBatch, Planner, measure_scenario};
