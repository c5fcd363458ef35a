//! Case files, from YAML to validated suites.

mod defaults;
mod definition;
mod keys;
mod load;
mod node;
mod parse;
mod problem;
mod read;
mod steps;
mod test_file;
mod values;

pub use defaults::KataDefaults;
pub use definition::{Case, CaseBody, GeneratedCase, Generator, HelperFile, Suite, SuppliedFile};
pub use keys::{Fields, KATA_KEYS, KeySpec, Shape, build_object_schema, format_schema};
pub use load::{CaseFile, find_case_files, load_suites, select_case_files, try_load_suites};
pub use node::{Node, NodeKind};
pub use problem::Problem;
pub use read::{MAX_FILE_MIB, parse_suite, read_boolean};
pub use steps::{StepError, StepScope, parse_statement};
pub use test_file::{TestCase, TestFile, TestRole};
