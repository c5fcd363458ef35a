//! Grading, through the real binary and real interpreters.

mod architecture;
mod audit;
mod authoring;
mod c_family;
mod case_files;
#[path = "../common/mod.rs"]
mod common;
mod comparing;
mod compiled;
mod conversions;
mod custom_languages;
mod discovery;
mod docs;
mod fairness;
mod hidden_data;
mod importing;
mod importing_doctests;
mod importing_otter;
mod importing_programs;
mod kit;
mod loading;
mod machine_faults;
mod output;
mod prompts;
mod reference_effects;
mod runner;
mod running;
mod rust_language;
mod sandbox;
mod shortcuts;
mod steps;
mod suggestions;
mod support;
mod teachers_files;
mod unearned;

const DOUBLE_KATA: &str =
    "function: double_it\ncases:\n  - {name: one, args: [1], expected: 2}\n  - {name: two, args: [2], expected: 4}\n";
const CORRECT_SOLUTION: &str = "def double_it(n):\n    return 2 * n\n";
