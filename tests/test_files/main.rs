//! Test files in each language's own framework, and the tests that students write.

#[path = "../common/mod.rs"]
mod common;
mod examples;
