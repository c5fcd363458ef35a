//! Binding a kata's names, operations and declared types to a solution's definitions, once for every language.
//!
//! A worker asks at run time, by the queries of docs/protocol.md. A generator of harnesses calls the same functions.

mod console;
mod members;
mod nodes;
mod query;
#[cfg(test)]
mod tests;
mod values;

pub use console::{CONSOLE_WORDS, is_console_command};
pub use members::Idioms;
pub use nodes::{NODE_KINDS, NodeField, NodeKind, VALUE_NAME, find_node_shape};
pub use query::{Interface, answer_query};
