//! Runs a Rust solution for the grader. docs/protocol.md specifies the requests.
//!
//! This is a separate crate, compiled once by the teacher's `rustc` and linked into every solution. The grader generates
//! a table of each solution's members from the macros in `macros.rs`.

mod arguments;
mod channel;
mod decode;
mod dynamic;
mod encode;
mod event;
mod from_value;
mod macros;
mod nodes;
mod object;
mod operators;
pub mod probes;
mod process;
mod server;
mod steps;
mod table;
mod to_value;
mod value;

pub use arguments::Arguments;
pub use channel::is_container_declared;
pub use dynamic::Dynamic;
pub use from_value::{find_field, has_shape, FromValue};
pub use nodes::{build_list, build_tree, flatten_list, flatten_tree, has_node_values, Link};
pub use object::{borrow_object, take_object, wrap_object};
pub use server::run_server;
pub use table::{Kind, Member, Module};
pub use to_value::{build_record, ToValue};
pub use value::Value;
