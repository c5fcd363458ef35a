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
