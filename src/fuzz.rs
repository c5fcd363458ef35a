//! Entry points for coverage-guided fuzzing of the parsers. `.ci/fuzz` runs them.

use std::hint::black_box;
use std::path::Path;
use std::sync::LazyLock;

use crate::model::{Action, File, Notation, Type};
use crate::protocol::{self, FrameDecoder, Reply};
use crate::suite::{self, StepScope, Suite};
use crate::{languages, submissions};

/// Passes `bytes` to the parser named `target`, and panics if the parser does or breaks an invariant.
pub fn run_target(target: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    match target {
        "types" => text.parse::<Type>().into_iter().for_each(|ty| assert_eq!(ty.to_string().parse().ok(), Some(ty))),
        "yaml" => _ = black_box(suite::Node::parse(&text)),
        "steps" => parse_steps(&text),
        "replies" => decode_replies(bytes),
        "notebooks" => {
            let notebook_json = serde_json::json!({"cells": [{"cell_type": "code", "source": text}]}).to_string();
            for bytes in [bytes, notebook_json.as_bytes()] {
                let file = File { path: "a.ipynb".to_owned(), bytes: bytes.into() };
                black_box(languages::find_by_path(&file.path).and_then(|language| language.extract_source(&file)));
            }
        }
        "names" => submissions::parse_with_every_platform(&text),
        _ => panic!("unknown fuzz target `{target}`"),
    }
}

fn parse_steps(text: &str) {
    static SUITES: LazyLock<Vec<Suite>> = LazyLock::new(|| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/course/cases/account.yaml");
        suite::find_case_files(&path).and_then(|files| suite::load_suites(&files)).expect("the example is valid")
    });
    let mut scope = StepScope::new(&SUITES[0]);
    for line in text.split(';') {
        if let Ok(Action::Statement(statement)) = scope.parse_action(line) {
            black_box(Notation::JSON.format_statement(&statement, true, &str::to_owned));
        }
    }
}

fn decode_replies(bytes: &[u8]) {
    black_box((
        protocol::decode(bytes).map(|value| Notation::JSON.format_value(&value)).ok(),
        protocol::decode_prefix(bytes, bytes.len() / 2).ok(),
    ));
    let mut frames = FrameDecoder::default();
    [&b"s"[..], &(bytes.len() as u32).to_le_bytes(), bytes, bytes].into_iter().for_each(|part| frames.push_bytes(part));
    while frames.take_reply().is_some_and(|reply| !matches!(reply, Reply::Malformed | Reply::ResultTooLarge)) {}
}
