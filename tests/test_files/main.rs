//! Test files in each language's own framework, and the tests that students write.

#[path = "../common/mod.rs"]
mod common;
mod compiled;
mod data_structures;
mod examples;
mod integration;
mod scripts;
mod student_tests;
