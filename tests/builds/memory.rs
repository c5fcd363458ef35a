//! Memory errors, object lifetimes and `memory_safe`, in C and C++.

use kata_grader::results::Verdict::*;
use kata_grader::results::{KataResult, Results};

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};

/// `solutions` have paths below `solutions/`.
pub fn grade_solutions(kata: &str, solutions: &[(&str, &str)]) -> Results {
    let course = Course::with_files(&[("cases/task.yaml", kata)]);
    solutions.iter().for_each(|(path, text)| _ = course.write_file(&format!("solutions/{path}"), text));
    course.run_grade(&[])
}

/// Asserts that the last case is a violation whose message has `explanation` and the student's `line`.
#[track_caller]
fn assert_memory_error(result: &KataResult, explanation: &str, line: &str) {
    assert_eq!(get_verdicts(result).last(), Some(&RuleViolation), "{result:#?}");
    assert_contains(get_message(result, result.cases.len() - 1), explanation);
    assert_contains(get_message(result, result.cases.len() - 1), line);
}

#[test_with::executable("g++")]
#[test]
fn an_overflow_names_its_line_in_both_languages() {
    let source = "int total(int *items, int count) {\n    int sum = 0;
    for (int i = 0; i <= count; i++) sum += items[i];\n    return sum;\n}\n";
    let kata = "function: total\ncases: [{args: [[1, 2]], expected: 3}, {memory_safe: true}]";
    let results = grade_solutions(kata, &[("c/total.c", source), ("cpp/total.cpp", source)]);
    for id in ["c", "cpp"] {
        let result = get_kata_result(&results, id);
        assert_eq!(get_verdicts(result)[0], Crash, "{result:#?}");
        assert_contains(get_message(result, 0), &format!("heap-buffer-overflow at total.{id}:3"));
        assert_memory_error(result, "past the end of an array", "sum += items[i]");
    }
}

#[test_with::executable("g++")]
#[test]
fn a_result_is_no_leak_and_managed_memory_is_safe() {
    let kata = "function: doubled\ncases: [{args: [[1, 2]], expected: [2, 4]}, {args: [[]], expected: []}, {memory_safe: true}]";
    let c_source = "#include <stdlib.h>\nint *doubled(const int *items, int count, int *result_count) {
    static int *cache;\n    if (!cache) cache = malloc(8);\n    int *result = malloc(count * sizeof(int));
    for (int i = 0; i < count; i++) result[i] = 2 * items[i];\n    *result_count = count;\n    return result;\n}\n";
    let leaking_source =
        c_source.replace("*result_count = count;", "*result_count = count; char *scratch = malloc(4);");
    let cpp_source = "#include <iostream>\n#include <vector>\nstd::vector<int> doubled(std::vector<int> items) {
    for (int& item : items) item *= 2;\n    std::cout << 1.5 << std::endl;\n    return items;\n}\n";
    let results = grade_solutions(
        kata,
        &[
            ("c/a.c", c_source),
            ("leak/a.c", &leaking_source),
            ("cpp/a.cpp", cpp_source),
            ("python/a.py", "def doubled(items):\n    return [2 * item for item in items]\n"),
            ("empty/a.py", "def doubled(items):\n    pass\n"),
        ],
    );
    ["c", "cpp", "python"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
    assert_eq!(get_verdicts(get_kata_result(&results, "leak"))[..2], [Pass, Pass]);
    assert_memory_error(get_kata_result(&results, "leak"), "never freed", "scratch = malloc(4)");
    assert!(!get_verdicts(get_kata_result(&results, "empty")).contains(&Pass));
}

#[test_with::executable("g++")]
#[test]
fn a_class_is_copied_assigned_iterated_and_destroyed() {
    let kata = "class: Bag\nsetup: [a = Bag(), a.add(1)]\ncases:
  - {run: a, expected: [1]}
  - steps: [b = Bag(a), a.add(2), {run: len(b), expected: 1}]
  - steps: [b = Bag(), b = a, a.add(2), {run: len(b), expected: 1}]
  - memory_safe: true";
    let copy_members = "    Bag(const Bag& other) : Bag() { *this = other; }
    Bag& operator=(const Bag& other) { count = other.count; for (int i = 0; i < count; i++) items[i] = other.items[i]; return *this; }\n";
    let destructor = "    ~Bag() { delete[] items; }\n";
    let render_class = |members: &str| {
        format!(
            "class Bag {{\n    int* items;\n    int count = 0;\npublic:\n    Bag() : items(new int[8]) {{}}\n{members}
    void add(int item) {{ items[count++] = item; }}\n    int size() const {{ return count; }}
    int* begin() {{ return items; }}\n    int* end() {{ return items + count; }}\n}};\n"
        )
    };
    let results = grade_solutions(
        kata,
        &[
            ("right/bag.cpp", &render_class(&[copy_members, destructor].concat())),
            ("leak/bag.cpp", &render_class(copy_members)),
            ("shallow/bag.cpp", &render_class(destructor)),
        ],
    );
    assert_passes(get_kata_result(&results, "right"));
    assert_eq!(get_verdicts(get_kata_result(&results, "leak"))[..3], [Pass; 3]);
    assert_memory_error(get_kata_result(&results, "leak"), "never freed", "new int[8]");
    assert_eq!(get_verdicts(get_kata_result(&results, "shallow"))[..3], [Pass, Crash, Crash]);
    assert_memory_error(get_kata_result(&results, "shallow"), "already freed", "delete[] items");
}

#[test_with::executable("g++")]
#[test]
fn nodes_may_be_freed_or_held_by_smart_pointers() {
    let kata = "function: drop_first\nparams: {head: 'linked_list[int]'}\nreturns: linked_list[int]
cases: [{args: [[1, 2, 3]], expected: [2, 3]}, {memory_safe: true}]";
    let render_function = |pointer: &str, body: &str| {
        format!(
            "#include <memory>\nstruct Node {{ int val; {pointer} next; }};\n{pointer} drop_first({pointer} head) {{\n{body}\n}}\n"
        )
    };
    let results = grade_solutions(
        kata,
        &[
            ("raw/a.cpp", &render_function("Node*", "Node* rest = head->next; delete head; return rest;")),
            ("unique/a.cpp", &render_function("std::unique_ptr<Node>", "return std::move(head->next);")),
            ("shared/a.cpp", &render_function("std::shared_ptr<Node>", "return head->next;")),
            ("freed/a.cpp", &render_function("Node*", "delete head; return head->next;")),
        ],
    );
    ["raw", "unique", "shared"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
    assert_memory_error(get_kata_result(&results, "freed"), "after it was freed", "return head->next");
}

#[test_with::executable("g++")]
#[test]
fn a_program_is_checked_when_it_exits() {
    let kata = "program: true\ncases: [{stdin: '3', stdout: '6'}, {memory_safe: true}]";
    let render_program = |ending: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{\n    int *number = (int *)malloc(sizeof(int));
    scanf(\"%d\", number);\n    printf(\"%d\\n\", 2 * *number);\n    {ending}\n}}\n"
        )
    };
    let results = grade_solutions(
        kata,
        &[
            ("right/task.c", &render_program("free(number);")),
            ("cpp/task.cpp", &render_program("free(number);")),
            ("exit/task.c", &render_program("exit(0);")),
            ("leak/task.c", &render_program("")),
        ],
    );
    ["right", "cpp", "exit"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
    assert_eq!(get_verdicts(get_kata_result(&results, "leak"))[0], Pass);
    assert_memory_error(get_kata_result(&results, "leak"), "never freed", "malloc(sizeof(int))");
}

#[test_with::executable("g++")]
#[test]
fn a_c_class_is_a_struct_and_its_prefixed_functions() {
    let kata =
        "class: Box\ncases:\n  - steps: [b = Box(1), b.add(2), {run: b.get(), expected: 3}]\n  - memory_safe: true";
    let pointer_source = "#include <stdlib.h>\ntypedef struct { int *value; } Box;\nBox *boxCreate(int value) {
    Box *box = malloc(sizeof *box);\n    box->value = malloc(sizeof(int));\n    *box->value = value;\n    return box;\n}
void boxAdd(Box *box, int amount) { *box->value += amount; }\nint boxGet(Box *box) { return *box->value; }
void boxFree(Box *box) { free(box->value); free(box); }\n";
    let initializer_source = "struct box { int value; };\nvoid box_init(struct box *box, int value) { box->value = value; }
void box_add(struct box *box, int amount) { box->value += amount; }\nint box_get(const struct box *box) { return box->value; }\n";
    let leaking_source = pointer_source.replace("free(box->value); ", "");
    let results = grade_solutions(
        kata,
        &[
            ("pointer/box.c", pointer_source),
            ("initializer/box.c", initializer_source),
            ("leak/box.c", &leaking_source),
        ],
    );
    ["pointer", "initializer"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
    assert_memory_error(get_kata_result(&results, "leak"), "never freed", "box->value = malloc");

    let course = Course::with_files(&[("cases/task.yaml", kata)]);
    course.write_file("solutions/s/box.c", course.run_kata(&["starter", "task", "--language", "c"]).stdout);
    let verdicts = get_verdicts(get_kata_result(&course.run_grade(&[]), "s"));
    assert!(verdicts[0] == Exception && verdicts[1] != Pass, "{verdicts:?}");
}

#[test]
fn memory_safe_needs_a_case_to_run() {
    let course = Course::with_files(&[("cases/task.yaml", "function: f\ncases: [{memory_safe: true}]")]);
    assert_contains(&course.run_kata(&["check"]).stderr, "`memory_safe` needs");
}
