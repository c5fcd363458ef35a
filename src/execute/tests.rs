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

/// A function's name, its parameter's type and its return type, its argument's encoding, and the valid replies.
type StructureVector = (&'static str, [&'static str; 2], &'static [u8], &'static [&'static [u8]]);

const STRUCTURE_VECTORS: &[StructureVector] = &[
    (
        "echo_mapping",
        ["dict[str, int]"; 2],
        b"{u\x01\0\0\0ai\x07\0\0\x000",
        // JavaScript's plain object is a record without a class.
        &[b"{u\x01\0\0\0ai\x07\0\0\x000", b"O\0\0\0\0{u\x01\0\0\0ai\x07\0\0\x000"],
    ),
    (
        "create_point",
        ["int", "any"],
        b"i\x01\0\0\0",
        &[
            b"R\x05\0\0\0Point{u\x01\0\0\0xi\x01\0\0\0u\x01\0\0\0yi\x02\0\0\x000",
            b"O\x05\0\0\0Point{u\x01\0\0\0xi\x01\0\0\0u\x01\0\0\0yi\x02\0\0\x000",
        ],
    ),
    (
        "drop_head",
        ["linked_list[int]"; 2],
        b"[\x03\0\0\0i\x01\0\0\0i\x02\0\0\0i\x03\0\0\0",
        &[b"L\x02\0\0\0i\x02\0\0\0i\x03\0\0\0"],
    ),
    (
        "get_right_subtree",
        ["tree[int]"; 2],
        b"[\x05\0\0\0i\x01\0\0\0Ni\x02\0\0\0Ni\x03\0\0\0",
        // The trailing nulls are optional.
        &[b"B\x03\0\0\0i\x02\0\0\0Ni\x03\0\0\0", b"B\x05\0\0\0i\x02\0\0\0Ni\x03\0\0\0NN"],
    ),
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

/// Calls the function `name` of `fixture` once with each of `arguments`.
fn call_fixture(
    fixture: &str,
    name: &str,
    [parameter_type, return_type]: [Type; 2],
    arguments: Vec<Value>,
) -> Vec<CallResult> {
    let has_sandbox = cfg!(all(target_os = "linux", not(feature = "posix-backend")));
    let context =
        ExecutionContext::new(ProtectedPaths::default(), crate::languages::ALL.to_vec(), has_sandbox).unwrap();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(fixture);
    let target = Target::Function(Signature {
        name: name.to_owned(),
        parameters: vec![("value".to_owned(), parameter_type)],
        required_parameter_count: 1,
        return_type,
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
    let mut results = Vec::new();
    for argument in arguments {
        let scenario = Scenario::from_step(Step::new(Action::Call(vec![argument])));
        let batch = Batch::from_scenario(&scenario, &SegmentPool::default());
        let _ = solution.run_batch(&batch, 0..1, |_, _, observation| {
            results.push(observation.result);
            ControlFlow::Continue(())
        });
    }
    results
}

fn assert_golden_vectors(fixture: &str) {
    for (name, encodings) in GOLDEN_VECTORS {
        let values: Vec<_> = encodings.iter().map(|bytes| protocol::decode(bytes).unwrap()).collect();
        assert_eq!(values.iter().map(protocol::encode).collect::<Vec<_>>(), *encodings);
        let ty = Type::infer_from_values(&values.iter().collect::<Vec<_>>());
        let results = call_fixture(fixture, name, [ty.clone(), ty], values);
        assert_eq!(results.len(), encodings.len());
        for (result, encoding) in results.iter().zip(*encodings) {
            // A fixture may return its list as an iterator.
            let iterator_encoding = encoding.strip_prefix(b"[").map(|items| [b"*", items].concat());
            let is_golden = |bytes: &Vec<u8>| bytes == encoding || iterator_encoding.as_ref() == Some(bytes);
            assert!(matches!(result, CallResult::Returned(bytes) if is_golden(bytes)), "{name}: {result:?}");
        }
    }
}

fn assert_structure_vectors(fixture: &str) {
    for (name, type_names, argument_encoding, reply_encodings) in STRUCTURE_VECTORS {
        // C has no type for a mapping.
        if *name == "echo_mapping" && fixture.starts_with("c/") {
            continue;
        }
        let types: [Type; 2] = type_names.map(|type_name| type_name.parse().unwrap());
        let argument = types[0].coerce_value(protocol::decode(argument_encoding).unwrap()).unwrap();
        let results = call_fixture(fixture, name, types, vec![argument]);
        let is_golden = matches!(&results[..], [CallResult::Returned(bytes)] if reply_encodings.contains(&&bytes[..]));
        assert!(is_golden, "{name}: {results:?}");
    }
}

/// `class` is the exception's class without its namespace, in a language whose errors have classes.
fn assert_exception_event(fixture: &str, class: Option<&str>) {
    let results = call_fixture(fixture, "reject_number", [Type::Int, Type::Int], vec![Value::Int(1)]);
    let [CallResult::Raised(exception)] = &results[..] else { panic!("expected one exception, got {results:?}") };
    assert_eq!(exception.classes.first().map(String::as_str), class);
    assert!(exception.message.contains("rejected") && exception.is_explicit, "{exception:?}");
    assert_eq!(exception.exit_status, None);
}

macro_rules! test_structures {
    ($($name:ident: $program:ident, $fixture:literal, $class:expr;)*) => {
        $(#[test_with::executable($program)]
        #[test]
        fn $name() {
            assert_structure_vectors($fixture);
            assert_exception_event($fixture, $class);
        })*
    };
}

test_structures! {
    python_replies_with_the_golden_structures: python3, "python/structures.py", Some("ValueError");
    javascript_replies_with_the_golden_structures: node, "javascript/structures.js", Some("RangeError");
    java_replies_with_the_golden_structures: javac, "java/structures.java", Some("IllegalArgumentException");
    rust_replies_with_the_golden_structures: rustc, "rust/structures.rs", None;
    cpp_replies_with_the_golden_structures: gcc, "cpp/structures.cpp", Some("invalid_argument");
    c_replies_with_the_golden_structures: gcc, "c/structures.c", None;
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
