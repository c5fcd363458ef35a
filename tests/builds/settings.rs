//! Build settings, templates, and C and Java as courses write them.

use kata_grader::results::Verdict::*;

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_verdicts};
use crate::memory::grade_solutions;

#[track_caller]
fn assert_all_pass(kata: &str, solutions: &[(&str, &str)]) {
    let results = grade_solutions(kata, solutions);
    assert!(!results.students.is_empty());
    results.students.iter().for_each(|student| assert_passes(&student.katas[0]));
}

#[test_with::executable("g++")]
#[test]
fn template_arguments_are_inferred_or_declared() {
    let bag_source = "#include <vector>\ntemplate <class T> class Bag { std::vector<T> items; public:
    void reserve(int count) { items.reserve(count); } void add(const T& item) { items.push_back(item); }
    T last() const { return items.back(); } };";
    let bag_kata = "class: Bag\nsetup: [b = Bag(), b.reserve(4)]\ncases:
  - steps: [b.add(1), {run: b.last(), expected: 1}]\n  - steps: [b.add('a'), {run: b.last(), expected: a}]";
    assert_all_pass(bag_kata, &[("s/bag.hpp", bag_source)]);
    let table_source = "#include <map>\ntemplate <class K, class V> class Table { std::map<K, V> items; public:
    void put(K key, V value) { items[key] = value; } V half(K key) { return items[key] / 2; } };";
    let render_kata = |header: &str, expected: &str| {
        format!(
            "class: Table\n{header}cases:\n  - steps: [t = Table(), \"t.put('a', 1)\", {{run: t.half('a'), expected: {expected}}}]"
        )
    };
    assert_all_pass(&render_kata("", "0"), &[("s/table.hpp", table_source)]);
    assert_all_pass(&render_kata("template_arguments: [str, float]\n", "0.5"), &[("s/table.hpp", table_source)]);
}

#[test_with::executable("g++")]
#[test]
fn a_step_sets_a_global_variable() {
    let kata = "defines: [limit, clamp]\ncases:\n  - steps: [limit = 10, {run: clamp(50), expected: 10}]";
    let source = "int limit = 3;\nint clamp(int value) { return value > limit ? limit : value; }\n";
    assert_all_pass(kata, &[("c/a.c", source), ("cpp/a.cpp", source)]);
}

#[test_with::executable("g++")]
#[test]
fn two_c_files_may_share_an_unguarded_header() {
    assert_all_pass(
        "defines: [first, second]\ncases: [{run: first(), expected: 1}, {run: second(), expected: 2}]",
        &[
            ("s/pair.h", "struct pair { int a, b; };\n"),
            ("s/a.c", "#include \"pair.h\"\nint first(void) { struct pair p = {1, 2}; return p.a; }\n"),
            ("s/b.c", "#include \"pair.h\"\nint second(void) { struct pair p = {1, 2}; return p.b; }\n"),
        ],
    );
}

#[test_with::executable("g++")]
#[test]
fn c_is_built_as_common_compilers_build_it() {
    let results = grade_solutions(
        "function: f\ncases: [{args: [1], expected: 1000}]",
        &[
            ("c23/f.c", "int f(int n) { bool is_set = true; int *p = nullptr; return is_set && !p ? n * 1'000 : 0; }"),
            ("constant/f.c", "int f(int n) { const int size = 2; int a[size] = {0, 1000}; return a[n]; }"),
            ("malloc/f.c", "int f(int n) { int *p = malloc(4); *p = 1000; n = *p; free(p); return n; }"),
            ("uthash/f.c", "#include \"uthash.h\"\nstruct item { UT_hash_handle hh; };\nint f(int n) { return 1000; }"),
        ],
    );
    ["c23", "constant", "malloc"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
    let result = get_kata_result(&results, "uthash");
    if !std::path::Path::new("/usr/include/uthash.h").exists() {
        assert_eq!(get_verdicts(result), [Ungraded], "{result:#?}");
        assert_contains(&format!("{result:?}"), "uthash.h");
    }
}

#[test_with::executable(javac, rustc, "g++")]
#[test]
fn compiler_flags_apply_to_the_students_code_only() {
    let kata = "function: f\ncases: [{args: [1], expected: 7}]\ncompiler_flags:
  c: [-DSCALE=7, -Wall, -Wextra, -Werror]\n  cpp: [-DSCALE=7, -std=c++11, -Wall, -Werror]
  rust: [--cfg=scaled]\n  java: [-Xlint:rawtypes, -Werror]";
    let source = "int f(int n) { return n * SCALE; }\n";
    let warning_source = "int f(int n) { int unused; return n * SCALE; }\n";
    let results = grade_solutions(
        kata,
        &[
            ("c/f.c", source),
            ("cpp/f.cpp", source),
            ("rust/f.rs", "fn f(n: i32) -> i32 { if cfg!(scaled) { n * 7 } else { n } }"),
            ("java/F.java", "class F { static int f(int n) { return n * 7; } }"),
            ("c_warning/f.c", warning_source),
            ("cpp_warning/f.cpp", warning_source),
            ("java_warning/F.java", "class F { static int f(int n) { java.util.List items; return n * 7; } }"),
        ],
    );
    ["c", "cpp", "rust", "java"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
    for id in ["c_warning", "cpp_warning", "java_warning"] {
        assert_eq!(get_verdicts(get_kata_result(&results, id)), [LoadError], "{id}");
    }
}

#[test_with::executable("g++")]
#[test]
fn a_makefile_macro_is_named_in_the_failure() {
    let results = grade_solutions(
        "function: f\ncases: [{args: [1], expected: 7}]",
        &[("s/f.c", "int f(int n) { return n * SCALE; }\n"), ("s/Makefile", "CFLAGS = -DSCALE=7\n")],
    );
    assert_contains(&format!("{:?}", get_kata_result(&results, "s")), "`compiler_flags`");
}

#[test_with::executable(rustc, "g++")]
#[test]
fn implicit_imports_yield_to_the_students_definitions() {
    assert_all_pass(
        "function: largest\nimplicit_imports: true\ncases: [{args: [[1, 3]], expected: 3}]",
        &[
            ("cpp/a.cpp", "int largest(vector<int>& items) { return *max_element(items.begin(), items.end()); }"),
            ("cpp_own/a.cpp", "int count = 1;\nint largest(int* items, int size) { return items[size - count]; }"),
            ("c/a.c", "int largest(int *items, int size) { return size ? items[size - 1] : INT_MIN; }"),
            ("rust/a.rs", "fn largest(items: Vec<i32>) -> i32 { BinaryHeap::from(items).pop().unwrap() }"),
            ("rust_own/a.rs", "fn max(a: i32) -> i32 { a }\nfn largest(items: Vec<i32>) -> i32 { max(items[1]) }"),
        ],
    );
}

#[test_with::executable(javac, jar)]
#[test]
fn java_uses_the_teachers_libraries_and_classes() {
    let course = Course::with_files(&[
        ("cases/task.yaml", "function: f\nlibraries: [lib.jar]\nsupport: [Offset.java]\ncases: [{args: [1], expected: 8}]"),
        ("cases/Offset.java", "public class Offset { static int get() { return 1; } }"),
        ("lib/Scale.java", "package org.course;\npublic class Scale { public static int apply(int n) { return n * 7; } }"),
        ("lib/Helper.java", "public class Helper { public static int get() { return 0; } }"),
        (
            "solutions/s/F.java",
            "import org.course.Scale;\nclass F { static int f(int n) { return Scale.apply(n) + Offset.get() * Helper.get(); } }
class Offset { static int get() { return 100; } }",
        ),
        ("solutions/s/Helper.java", "class Helper { static int get() { return 1; } }"),
    ]);
    for command in ["javac -d classes lib/Scale.java lib/Helper.java", "jar cf cases/lib.jar -C classes ."] {
        let words: Vec<_> = command.split(' ').collect();
        let status = std::process::Command::new(words[0]).args(&words[1..]).current_dir(course.get_path("")).status();
        assert!(status.unwrap().success());
    }
    assert_passes(get_kata_result(&course.run_grade(&[]), "s"));
}

#[test_with::executable(rustc)]
#[test]
fn rust_of_the_2018_edition_is_graded() {
    assert_all_pass(
        "function: f\ncases: [{args: [2], expected: true}]",
        &[("s/f.rs", "fn f(n: i32) -> bool { [1, 2].into_iter().any(|&item: &i32| item == n) }")],
    );
}
