//! Cases that are tests in a language's own framework: the teacher's, and those that students write.

mod environment;
mod grading;
mod job;
mod judge;
mod listing;
mod naming;
mod student_tests;
mod test_set;

pub use grading::TestGrader;
pub use job::grade_test_job;
pub use listing::{list_tests, withhold_hidden_tests};
pub use test_set::TestSet;
