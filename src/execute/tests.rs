//! Golden vectors: the exact bytes of a request, and those with which every worker must reply.

use std::ops::ControlFlow;
use std::path::Path;

use super::{Batch, ExecutionContext, Solution, Source};
use crate::discovery::{SymbolKind, read_teacher_file};
use crate::model::{Action, CallResult, Limits, Scenario, Signature, Step, Target, Type, Value};
use crate::protocol::{self, SegmentPool};
use crate::sandbox::ProtectedPaths;

/// Each is a function of the conformance suite that returns its argument, and a value's encoding.
const GOLDEN_VECTORS: &[(&str, &[&[u8]])] = &[
    ("echo_optional", &[b"T", b"F", b"N"]),
    (
        "echo_integer",
        &[
            b"i\0\0\0\0",
            b"i\xff\xff\xff\xff",
            b"i\xff\xff\xff\x7f",
            b"l\x03\0\0\0\0\0\0\0\x04\0",
            b"l\xfd\xff\xff\xff\x01\0\0\0\x04\0",
        ],
    ),
    ("echo_floats", &[b"[\x02\0\0\0g\0\0\0\0\0\0\xf8\x3fg\x9a\x99\x99\x99\x99\x99\xb9\xbf"]),
    ("echo_text", &[b"u\0\0\0\0", b"u\x07\0\0\0a\xc3\xa9\xf0\x9f\x82\xa1"]),
    ("echo_matrix", &[b"[\x02\0\0\0[\x01\0\0\0i\x07\0\0\0[\0\0\0\0"]),
];

#[test]
fn a_request_is_a_header_and_a_list_of_tuples() {
    let scenario = Scenario::from_step(Step::new(Action::Call(vec![Value::Int(7), Value::Null])));
    let frame: Vec<u8> = Batch::from_scenario(&scenario, &SegmentPool::default())
        .get_request()
        .to_frame(0..1)
        .flat_map(|part| part.to_vec())
        .collect();
    assert_eq!(frame, b"\x01\0\0\0\x10\0\0\0\0\0\0\0\x01\0\0\0[\x01\0\0\0(\x02\0\0\0i\x07\0\0\0N");
}

fn assert_golden_vectors(fixture: &str) {
    let has_sandbox = cfg!(all(target_os = "linux", not(feature = "posix-backend")));
    let context =
        ExecutionContext::new(ProtectedPaths::default(), crate::languages::ALL.to_vec(), has_sandbox).unwrap();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(fixture);
    for (name, encodings) in GOLDEN_VECTORS {
        let values: Vec<_> = encodings.iter().map(|bytes| protocol::decode(bytes).unwrap()).collect();
        let ty = Type::infer_from_values(&values.iter().collect::<Vec<_>>());
        let target = Target::Function(Signature {
            name: (*name).to_owned(),
            parameters: vec![("value".to_owned(), ty.clone())],
            required_parameter_count: 1,
            return_type: ty,
        });
        let request = crate::discovery::Request {
            kata_name: name,
            symbols: &[name],
            symbol_kind: SymbolKind::Function,
            preferred_file: None,
            chosen_file: None,
            languages: crate::languages::ALL,
            kata_names: &[],
            supplied_files: &Default::default(),
        };
        let choice = read_teacher_file(&path, &request).unwrap();
        let source = Source::new(&choice, &target, Default::default());
        let mut solution = Solution::from_source(&context, &source, Limits::default(), &|| {}).unwrap();
        solution.load_source(&[]).unwrap();
        for (value, encoding) in values.into_iter().zip(*encodings) {
            assert_eq!(protocol::encode(&value), *encoding);
            let (batch, mut results) = (
                Batch::from_scenario(
                    &Scenario::from_step(Step::new(Action::Call(vec![value]))),
                    &SegmentPool::default(),
                ),
                Vec::new(),
            );
            let _ = solution.run_batch(&batch, 0..1, |_, _, observation| {
                results.push(observation.result);
                ControlFlow::Continue(())
            });
            // A fixture may return its list as an iterator.
            let iterator_encoding = encoding.strip_prefix(b"[").map(|items| [b"*", items].concat());
            let is_golden = |bytes: &Vec<u8>| bytes == encoding || iterator_encoding.as_ref() == Some(bytes);
            assert!(matches!(&results[..], [CallResult::Returned(bytes)] if is_golden(bytes)), "{name}: {results:?}");
        }
    }
}

macro_rules! test_workers {
    ($($name:ident: $program:ident, $fixture:literal;)*) => {
        $(#[test_with::executable($program)]
        #[test]
        fn $name() {
            assert_golden_vectors($fixture);
        })*
    };
}

test_workers! {
    python_replies_with_the_golden_bytes: python3, "python/values.py";
    javascript_replies_with_the_golden_bytes: node, "javascript/values.js";
    java_replies_with_the_golden_bytes: javac, "java/values.java";
    rust_replies_with_the_golden_bytes: rustc, "rust/values.rs";
    cpp_replies_with_the_golden_bytes: gcc, "cpp/values.cpp";
    go_replies_with_the_golden_bytes: go, "go/values.go";
    csharp_replies_with_the_golden_bytes: dotnet, "csharp/values.cs";
}
