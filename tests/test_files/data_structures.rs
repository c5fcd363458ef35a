//! `examples/data-structures`: each planted fault fails the case that is meant to catch it.

use kata_grader::results::Verdict;

use crate::common::{Course, assert_passes, get_kata_result};

/// A text of the sample solution, its replacement, and the cases that must then fail.
struct Fault {
    name: &'static str,
    path: &'static str,
    replacement: [&'static str; 2],
    failed_cases: &'static [&'static str],
}

fn check_faults(kata: &str, faults: &[Fault]) {
    let course = Course::new();
    course.copy_fixture("examples/data-structures", "");
    for Fault { name, path, replacement: [text, faulty_text], .. } in faults {
        course.copy_fixture("examples/data-structures/solutions/sample", &format!("solutions/{name}"));
        let path = format!("solutions/{name}/{kata}/{path}");
        course.write_file(&path, course.read_file(&path).replace(text, faulty_text));
    }
    let results = course.run_grade(&["--kata", kata]);
    assert_passes(get_kata_result(&results, "sample"));
    for fault in faults {
        let result = get_kata_result(&results, fault.name);
        let failed_cases =
            result.cases.iter().filter(|case| !matches!(case.verdict, Verdict::Pass | Verdict::Ungraded));
        assert_eq!(
            failed_cases.map(|case| &*case.name).collect::<Vec<_>>(),
            fault.failed_cases,
            "{}: {result:#?}",
            fault.name
        );
    }
}

#[test]
#[ignore = "needs JUnit"]
fn the_java_queue_catches_a_quadratic_operation_and_a_missing_interface() {
    let path = "LinkedFifo.java";
    check_faults(
        "fifo",
        &[
            Fault {
                name: "interface",
                path,
                replacement: [" implements Fifo<T>", ""],
                failed_cases: &["implements the interface"],
            },
            Fault {
                name: "quadratic",
                path,
                replacement: ["last = tail;", "last = head; while (last.next != null) last = last.next;"],
                failed_cases: &["RunningTimeTest.operationsTakeConstantTime"],
            },
        ],
    );
}

#[test_with::executable("g++")]
#[test]
fn the_cpp_list_catches_a_leak_and_a_shallow_copy() {
    let path = "int_list.cpp";
    check_faults(
        "int_list",
        &[
            Fault {
                name: "leak",
                path,
                replacement: ["while (head) delete", "if (head) delete"],
                failed_cases: &["memory"],
            },
            Fault {
                name: "shallow",
                path,
                replacement: ["IntList copy(other);", "IntList copy; copy.head = other.head;"],
                failed_cases: &["copy assignment", "memory"],
            },
        ],
    );
}

#[test_with::executable(gcc)]
#[test]
fn the_c_program_catches_a_leak_and_an_overflow() {
    check_faults(
        "reverse",
        &[
            Fault {
                name: "leak",
                path: "reverse.c",
                replacement: ["vector_free(&vector);", ""],
                failed_cases: &["memory"],
            },
            Fault {
                name: "overflow",
                path: "vector.c",
                replacement: ["length == vector->capacity", "length > vector->capacity || !vector->items"],
                failed_cases: &["memory"],
            },
        ],
    );
}
