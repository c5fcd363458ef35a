//! The language backends. Each one is a directory here, and an entry in [`ALL`].

mod build;
mod c;
mod cache;
mod compile_server;
mod cpp;
mod csharp;
mod custom;
mod edits;
mod exclusion;
mod generics;
mod go;
mod java;
mod javascript;
mod language;
mod launch;
mod locate;
mod pattern;
mod probe;
mod python;
mod registry;
#[cfg(test)]
mod rule_tests;
mod runtime;
mod rust;
mod spec;
mod starter;
#[cfg(test)]
mod syntax_tests;
mod task;
pub mod testing;
mod tools;
mod typescript;

pub use cache::Cache;
pub use custom::{CustomLanguageConfig, EXECUTABLE_PLACEHOLDER, FILE_PLACEHOLDER};
pub use exclusion::describe_exclusion;
pub use language::Language;
pub use launch::{LaunchSpec, LoadError, StartMode};
pub use probe::ToolchainError;
pub use registry::{ALL, find_by_name, find_by_path, find_by_path_among, list_names};
pub use runtime::ProcessReuse;
pub use spec::LanguageSpec;
pub use task::Task;
pub use tools::{BuildTools, InstalledToolchain};
