//! A kata test harness and grader: cases in YAML, solutions in a sandbox, and results as tests or reports.
//!
//! # Under `cargo test`
//!
//! A course's crate needs one test target with `harness = false`:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     kata_grader::test_main()
//! }
//! ```
//!
//! # From a program
//!
//! ```
//! let mut options = kata_grader::Options::new("cases", "examples/class");
//! options.students.push("student-01".to_owned());
//! let results = kata_grader::grade(&options)?;
//! assert_eq!(results.students[0].score, Some(results.students[0].max_score));
//! # Ok::<(), kata_grader::Error>(())
//! ```

#[cfg(not(unix))]
compile_error!("kata needs a Unix system: on Windows, use WSL2");

mod audit;
mod authoring;
mod binding;
mod cli;
mod compare;
mod course;
mod discovery;
mod error;
mod evaluate;
mod execute;
#[cfg(feature = "fuzzing")]
pub mod fuzz;
mod generate;
mod languages;
mod libtest;
mod model;
mod oracle;
mod protocol;
mod render;
mod report;
pub mod results;
mod sandbox;
mod score;
mod source;
mod submissions;
mod suite;
mod text;

pub use cli::{cli_main, test_main};
pub use error::{AuthoringError, DownloadError, Error, ReportError, ShardMismatch, SheetError};
pub use evaluate::{Options, ShardSpec};

/// Grades a class, and applies the course file if there is one.
///
/// # Errors
/// When nothing can be graded: a bad case file, no submissions, or no sandbox. What goes wrong for one student is in
/// the results instead.
pub fn grade(options: &Options) -> Result<results::Results, Error> {
    let evaluate::GradedClass { mut results, policy, .. } = evaluate::grade_class(options, None, &|_| {})?;
    score::apply_policy(&mut results, &policy);
    Ok(results)
}
