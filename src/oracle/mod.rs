//! Expected results: from written cases, and from the teacher's reference, generators and checkers, on demand.

mod checker;
mod data;
mod effect_probe;
mod effects;
mod error;
mod generator;
mod helper;
mod planned_batch;
mod planner;
mod reference;

pub use checker::{CheckerResult, Checkers};
pub use data::{DataFiles, list_secret_paths};
pub use error::{CallError, HelperError, OracleError};
pub use generator::{build_call_scenario, generate_scenarios};
pub use helper::{Helpers, load_helper};
pub use planned_batch::PlannedBatch;
pub use planner::Planner;
