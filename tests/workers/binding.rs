//! The rules that the grader decides for every worker give one verdict in all of them.

use kata_grader::results::Verdict::{self, *};

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};

/// Grades one student for each of `files`, and asserts that all get `expected`.
#[track_caller]
fn assert_same_verdicts(kata: &str, files: &[(&str, &str)], expected: &[Verdict]) {
    let course = Course::with_files(&[("cases/task.yaml", kata)]);
    files.iter().for_each(|(path, text)| _ = course.write_file(&format!("solutions/{path}"), text));
    let results = course.run_grade(&[]);
    assert_eq!(results.students.len(), files.len());
    for student in &results.students {
        assert_eq!(get_verdicts(&student.katas[0]), expected, "{student:#?}");
    }
}

#[test_with::executable(javac, rustc, "g++")]
#[test]
fn equality_and_indexing_follow_one_rule() {
    let kata = "class: Box\nsetup: [b = Box(1)]\ncases:
  - {run: b == Box(1), expected: false}
  - {run: b == b, expected: true}
  - {run: b.get_counts() == b.get_counts(), expected: true}
  - {run: \"b.get_counts()['a']\", expected: 1}
  - {run: \"b.get_counts()['z']\", raises: true}
  - {run: \"b.get_counts()['z']\", expected: null}
  - {run: 'b.get_items()[-1]', expected: 2}
  - {run: 'b.get_items()[2]', raises: true}";
    let java_source = "import java.util.*;\nclass Box { int size; Box(int size) { this.size = size; }
        Map<String, Integer> getCounts() { return Map.of(\"a\", size); } int[] getItems() { return new int[] {1, 2}; } }";
    let cpp_source = "#include <map>\n#include <string>\n#include <vector>\nstruct Box { int size;
        std::map<std::string, int> get_counts() { return {{\"a\", size}}; } std::vector<int> get_items() { return {1, 2}; } };";
    let rust_source = "use std::collections::HashMap;\nstruct Box(i32);\nimpl Box {
        fn get_counts(&self) -> HashMap<&str, i32> { [(\"a\", self.0)].into() } fn get_items(&self) -> Vec<i32> { vec![1, 2] } }";
    let python_source = "class Box:\n    def __init__(self, size): self.size = size
    def get_counts(self): return {'a': self.size}\n    def get_items(self): return [1, 2]";
    let files = [("j.java", java_source), ("c.cpp", cpp_source), ("r.rs", rust_source), ("p.py", python_source)];
    assert_same_verdicts(kata, &files, &[Pass, Pass, Pass, Pass, Pass, Exception, Pass, Pass]);
}

#[test_with::executable(javac, rustc, "g++")]
#[test]
fn only_a_declared_type_makes_nodes() {
    let c_source = "#include <stdlib.h>\nstruct Cell { int item; struct Cell *rest; };
        struct Cell *wrap(int item) { struct Cell *cell = (struct Cell *)calloc(1, sizeof *cell); cell->item = item; return cell; }";
    let java_source = "class A { static class Cell { int item; Cell rest; }
        static Cell wrap(int item) { Cell cell = new Cell(); cell.item = item; return cell; } }";
    let rust_source =
        "struct Cell { item: i32, rest: Option<Box<Cell>> }\nfn wrap(item: i32) -> Cell { Cell { item, rest: None } }";
    let files = [("c.c", c_source), ("cpp.cpp", c_source), ("j.java", java_source), ("r.rs", rust_source)];
    let cases = "cases: [{args: [5], expected: [5]}]";
    assert_same_verdicts(&format!("function: wrap\nreturns: linked_list[int]\n{cases}"), &files, &[Pass]);
    let cases = "cases: [{args: [5], expected: {item: 5, rest: null}}, {args: [5], expected: [5]}]";
    assert_same_verdicts(&format!("function: wrap\n{cases}"), &files, &[Pass, WrongAnswer]);
}

#[test_with::executable(javac)]
#[test]
fn a_java_varargs_array_shows_its_changes() {
    let kata =
        "function: sort\ncases: [{args: [[2, 1]], args_after: [[1, 2]]}, {args: [[2, 1]], args_unchanged: true}]";
    assert_same_verdicts(
        kata,
        &[("s.java", "class A { void sort(int... a) { java.util.Arrays.sort(a); } }")],
        &[Pass, WrongAnswer],
    );
}

#[test_with::executable(javac)]
#[test]
fn a_private_java_member_answers_no_step_and_a_standard_class_does() {
    let kata = "defines: [Reader, Scanner, Stack]\ncases:
  - {run: \"Reader(Scanner('1 2')).read()\", expected: 1}
  - {run: \"Reader(Scanner('')).size()\", expected: 0}
  - {run: Stack().is_empty(), expected: true}";
    let source = "import java.util.Scanner;\nclass Reader { private int size; private final Scanner input;
        Reader(Scanner input) { this.input = input; } int read() { return input.nextInt(); } }";
    let results = Course::with_files(&[("cases/k.yaml", kata), ("solutions/s.java", source)]).run_grade(&[]);
    let result = get_kata_result(&results, "s");
    assert_eq!(get_verdicts(result), [Pass, Missing, Missing], "{result:#?}");
    assert_contains(get_message(result, 1), "`size` of `Reader` is not public");
}

#[test]
fn a_malformed_query_gets_an_empty_answer() {
    let source = "import marshal, os\ndef ask():\n    os.write(3, marshal.dumps(marshal.dumps(['member', 1], 2), 2))
    return marshal.loads(os.read(3, 100)[16:])";
    let kata = "function: ask\ncases: [{args: [], expected: [[]]}]";
    let results = Course::with_files(&[("cases/k.yaml", kata), ("solutions/s.py", source)]).run_grade(&[]);
    assert_passes(get_kata_result(&results, "s"));
}
