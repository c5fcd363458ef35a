//! Arguments from constraints: seeded generation, and candidates for shrinking.

mod constraints;
mod order;
mod sample;
mod shrink;
#[cfg(test)]
mod tests;
mod tree;

pub use constraints::{CollectionConstraints, Constraints};
pub use order::compare_values;
pub use sample::{generate_arguments, list_distinct_values};
pub use shrink::list_simpler_arguments;
pub use tree::list_inorder_indices;
