//! `implicit_imports` in Python, JavaScript, TypeScript and Java.

use kata_grader::results::Verdict::*;

use crate::common::{assert_contains, get_kata_result, get_verdicts};
use crate::{assert_all_pass, create_course, grade_files};

const KATA: &str = "function: smallest\nimplicit_imports: true\ncases:\n  - {args: [[3, 1, 2]], expected: 1}\n";
const PYTHON_SOURCE: &str = "class Solution:\n    def smallest(self, xs: List[int]) -> Optional[int]:\n        \
                             heapq.heapify(xs)\n        return pow(heappop(xs), len(Counter(deque(xs))), 5)";
const JAVA_SOURCE: &str =
    "class Solution { int smallest(List<Integer> xs) { return new PriorityQueue<>(xs).peek(); } }";
const JAVASCRIPT_SOURCE: &str = "const smallest = xs => _.min(xs);";

#[test_with::executable(node, javac)]
#[test]
fn standard_names_need_no_import_and_a_students_own_win() {
    let course = create_course(
        KATA,
        &[
            ("python.py", PYTHON_SOURCE),
            ("java.java", JAVA_SOURCE),
            ("packaged.java", &format!("package a.b;\n{JAVA_SOURCE}")),
            ("javascript.js", JAVASCRIPT_SOURCE),
            ("typescript.ts", JAVASCRIPT_SOURCE),
            ("own_python.py", "def deque(xs): return 1\ndef smallest(xs): return deque(xs)"),
            (
                "own_java.java",
                "class Stack { int n = 1; }\nclass Solution { int smallest(int[] xs) { return new Stack().n; } }",
            ),
            ("own_javascript.js", "class Queue { n = 1 }\n_ = 0;\nconst smallest = xs => new Queue().n + _;"),
        ],
    );
    assert_all_pass(
        &course.write_file("node_modules/lodash/index.js", "exports.min = xs => Math.min(...xs);").run_grade(&[]),
    );
}

#[test_with::executable(node, javac)]
#[test]
fn the_names_are_absent_without_the_key_and_are_never_a_solution() {
    let files = [("python.py", PYTHON_SOURCE), ("java.java", JAVA_SOURCE), ("javascript.js", JAVASCRIPT_SOURCE)];
    let results = grade_files(&KATA.replace("true", "false"), &files);
    let verdicts = ["python", "java", "javascript"].map(|id| get_verdicts(get_kata_result(&results, id))[0]);
    assert_eq!(verdicts, [Exception, LoadError, Exception]);
    let kata = "function: gcd\nimplicit_imports: true\ncases: [{args: [4, 6], expected: 2}]";
    assert_eq!(get_verdicts(get_kata_result(&grade_files(kata, &[("s.py", "x = 'gcd'")]), "s")), [Missing]);
}

#[test_with::executable(node)]
#[test]
fn a_predefined_package_that_is_not_installed_is_ungraded() {
    let results = grade_files(KATA, &[("s.js", "const smallest = xs => MinPriorityQueue.fromArray(xs).front() + 0;")]);
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), [Ungraded]);
    assert_contains(&get_kata_result(&results, "s").attention[0], "@datastructures-js/priority-queue");
}

#[test_with::executable(javac)]
#[test]
fn rules_count_an_implicit_import() {
    let rules =
        "  - {forbid: {imports: [heapq, java.util.PriorityQueue]}}\n  - {allow: {imports: [typing, java.util.List]}}";
    let files = [
        ("qualified.py", "def smallest(xs): return heapq.nsmallest(1, xs)[0]"),
        ("bare.py", "def smallest(xs): return nsmallest(1, xs)[0]"),
        ("java.java", JAVA_SOURCE),
        ("plain.py", "def smallest(xs: List[int]): return min(xs)"),
    ];
    for student in grade_files(&format!("{KATA}{rules}"), &files).students {
        let expected = if student.id == "plain" { Pass } else { RuleViolation };
        assert_eq!(get_verdicts(&student.katas[0]), [Pass, expected, expected], "{}", student.id);
    }
}
