//! Running scenarios on a solution under limits, to produce observations. This module has no expected values.

mod batch;
mod budget;
mod capture;
mod clock;
mod context;
mod dialogue;
mod exit;
mod isolated;
mod load_report;
mod loading;
mod pipelined;
mod pipes;
mod sharing;
mod solution;
mod source;
mod state;
mod test_run;
#[cfg(test)]
mod tests;
mod worker_process;

pub use batch::Batch;
pub use context::ExecutionContext;
pub use dialogue::InputMode;
pub use load_report::LoadReport;
pub use solution::Solution;
pub use source::Source;
pub use test_run::{FailureCause, TestFailure, TestResult, TestRun, TestRunner};
pub use worker_process::WorkerProcess;
