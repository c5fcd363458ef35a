//! From suites and submissions to results. Every interface grades through this one engine.

mod aggregate;
mod class;
mod completion;
mod course_index;
mod diagnose;
mod evaluation;
mod evaluator;
mod event;
mod explain;
mod fingerprint;
mod grader;
mod judge;
mod kata_info;
mod options;
mod plan;
mod result_builder;
mod review;
mod rule;
mod runner;
mod schedule;
mod selection;
mod shared;
mod shrink;
mod source_line;
mod update;

pub use class::{GradedClass, grade_class};
pub use evaluation::{Detail, Fingerprint, SuiteEvaluation};
pub use evaluator::{get_first_scenario_files, passes_every_case};
pub use fingerprint::FingerprintHasher;
pub use grader::{Grader, GraderConfig, Job};
pub use judge::{ScenarioResult, ScenarioRunner};
pub use options::{Options, ShardSpec};
pub use result_builder::JobResult;
pub use review::SuiteGrader;
pub use schedule::run_tasks;
pub use selection::find_solution;
