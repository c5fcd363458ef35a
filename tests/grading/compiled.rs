//! Source layouts, declaration forms and diagnostics in Java, C++ and C.

use std::os::unix::fs::PermissionsExt;

use crate::common::{
    CommandOutput, Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts,
};
use kata_grader::results::Verdict::*;
use kata_grader::results::{KataResult, Results};

const ADD_KATA: &str = "function: add_up\ncases: [{args: [[1, 2], 10], expected: 13}, {args: [[4]], expected: 4}]";
const CARDS_KATA: &str =
    "function: last_card\ncases: [{args: [[[ace, clubs], [two, hearts]]], expected: [two, hearts]}]";
const JAVA_ADD_SOURCE: &str = "static int addUp(int[] xs, Integer start) { return java.util.Arrays.stream(xs).sum() + (start == null ? 0 : start); }";
const CPP_ADD_SOURCE: &str =
    "int add_up(std::vector<int> xs, int start = 0) { for (int x : xs) start += x; return start; }";

/// A course with one kata. Each path starts with a student's id, and `ADD_UP` in a file expands to a correct solution.
fn create_course(kata: &str, files: &[(&str, &str)]) -> Course {
    let course = Course::with_files(&[("cases/task.yaml", kata)]);
    for (path, text) in files {
        let text = text.replace("ADD_UP", if path.ends_with(".java") { JAVA_ADD_SOURCE } else { CPP_ADD_SOURCE });
        course.write_file(&format!("solutions/{path}"), text);
    }
    course
}

fn grade_files(kata: &str, files: &[(&str, &str)]) -> Results {
    create_course(kata, files).run_grade(&[])
}

#[track_caller]
fn assert_all_pass(results: &Results) {
    let kata_results = results.students.iter().flat_map(|student| student.katas.iter().map(|kata| (&student.id, kata)));
    let failed_results: Vec<_> =
        kata_results.filter(|(_, kata)| get_verdicts(kata).iter().any(|verdict| *verdict != Pass)).collect();
    assert!(failed_results.is_empty(), "{failed_results:#?}");
}

#[track_caller]
fn get_load_error<'a>(results: &'a Results, id: &str) -> &'a str {
    let result: &KataResult = get_kata_result(results, id);
    assert_eq!(result.cases[0].verdict, LoadError, "{result:#?}");
    let cause = result.cause.as_deref().unwrap();
    assert!(!cause.contains("kata") && !cause.contains("/tmp") && !cause.contains("/usr"), "{cause}");
    cause
}

#[test_with::executable(javac)]
#[test]
fn java_methods_are_found_in_any_class_and_file() {
    assert_all_pass(&grade_files(
        ADD_KATA,
        &[
            ("copy/Solution(1).java", "\u{feff}// é\r\nclass First {}\r\npublic class Solution { ADD_UP }\r\n"),
            (
                "packaged/src/hw3.java",
                "package edu.course;\npublic final class Homework { static class In { ADD_UP } }",
            ),
            (
                "overloaded/AddUp.java",
                "import java.util.*;
                public class AddUp {
                    public AddUp() {}
                    int addUp(String text, int start) { return -1; }
                    double addUp(List<Double> xs, double start) { return -1; }
                    private long addUp(List<Long> xs, long start) { for (long x : xs) start += x; return start; }
                    long addUp(List<Long> xs) { return addUp(xs, 0L); }
                }",
            ),
            (
                "several/Main.java",
                "import util.Sums;\nclass Main { int addUp(int[] xs, Integer s) { return Sums.of(xs) + Extra.of(s) + Constants.ZERO; } }",
            ),
            (
                "several/util/sums.java",
                "package util;\npublic class Sums { public static int of(int[] xs) { return java.util.Arrays.stream(xs).sum(); } }",
            ),
            (
                "several/Helpers.java",
                "public class Helpers {}\nclass Extra { static int of(Integer s) { return s == null ? 0 : s; } }",
            ),
            ("several/lib/Constants.java", "class Constants { static final int ZERO = 0; }"),
            ("several/Broken.java", "class Broken { int x = ; "),
            ("several/MainTest.java", "import org.junit.Test;\nclass MainTest { @Test public void addUp() {} }"),
            ("weeks/two/A.java", "class A { int unused = Math.abs(1); ADD_UP }"),
            ("weeks/one/Math.java", "class Math {}"),
        ],
    ));
}

#[test_with::executable(javac)]
#[test]
fn java_tuples_convert_to_entries_records_and_classes() {
    let render_class = |members: &str, card_type: &str| {
        format!(
            "import java.util.*;\nclass A {{ {members} {card_type} lastCard(List<{card_type}> all) {{ return all.get(1); }} }}"
        )
    };
    assert_all_pass(&grade_files(
        CARDS_KATA,
        &[
            ("entry.java", &render_class("", "Map.Entry<String, String>")),
            ("enums.java", &render_class("enum R { ACE, TWO } enum S { CLUBS, HEARTS } record C(R r, S s) {}", "C")),
            (
                "inner.java",
                &render_class("class P<X, Y> { X x; Y y; P(X a, Y b) { x = a; y = b; } }", "P<String, StringBuilder>"),
            ),
        ],
    ));
}

#[test_with::executable(javac)]
#[test]
fn java_errors_have_diagnostics() {
    let results = grade_files(
        ADD_KATA,
        &[
            ("helper/A.java", "class A { ADD_UP B b; }"),
            ("helper/more.java", "class Unused {\n}\nclass B { int x = \"\"; }"),
            ("initialiser/A.java", "class A {\n static int x = 1 / Integer.parseInt(\"0\");\n ADD_UP }"),
            ("mismatch/A.java", "class A { int addUp(java.util.List<String> xs, int start) { return 0; } }"),
            ("throws/hw.java", "public class A {\n int addUp(int[] xs, Integer s) {\n return xs[5]; } }"),
            ("misspelled/A.java", "class A { int adUp(int[] xs) { return 0; } }"),
        ],
    );
    assert_contains(get_load_error(&results, "helper"), "more.java:3: error: incompatible types");
    assert_contains(get_load_error(&results, "initialiser"), "ArithmeticException: / by zero on line 2");
    assert_contains(
        get_message(get_kata_result(&results, "mismatch"), 0),
        "parameter 1 has the type `List<String>`, which does not accept",
    );
    assert_contains(get_message(get_kata_result(&results, "throws"), 0), "at hw.java, line 3");
    assert_contains(get_kata_result(&results, "misspelled").cause.as_ref().unwrap(), "`adUp`");
}

#[test_with::executable(javac)]
#[test]
fn java_memory_limit_counts_only_live_objects() {
    let solution = "import java.math.BigInteger;
        class A { static byte[] last; static BigInteger allocateGarbage(BigInteger n) {
            byte[] retained = new byte[56 << 20];
            for (int i = 0; i < 20_000; i++) last = new byte[100_000];
            return n.negate().add(BigInteger.valueOf(retained[7]));
        } }";
    let big_integer = "10333147966386144929666651337523200000000";
    let kata = format!(
        "function: allocate_garbage\nmemory_limit: 64\ntime_limit: 20\ncases: [{{args: [{big_integer}], expected: -{big_integer}}}]"
    );
    assert_all_pass(&grade_files(&kata, &[("s.java", solution)]));
}

#[test_with::executable(javac, "g++")]
#[test]
fn exceptions_match_by_class_or_superclass_except_stubs() {
    let kata = "function: fail\ncases:
      - {args: [0], raises: {java: IllegalArgumentException, cpp: invalid_argument}, error_message: own}
      - {args: [0], raises: {java: java.lang.Exception, cpp: 'std::exception'}}
      - {args: [0], raises: {java: IllegalStateException, cpp: runtime_error}}
      - {args: [1], raises: true}
      - {args: [text], raises: true}
      - {args: [2], raises: true}";
    let java_source =
        "class A { static class CustomError extends IllegalArgumentException { CustomError() { super(\"own\"); } }
        void fail(int n) { if (n == 0) throw new CustomError(); if (n == 1) throw new UnsupportedOperationException();
        long[] all = new long[1 << 30]; } }";
    let cpp_source = "#include <stdexcept>\n#include <vector>
        struct CustomError : std::invalid_argument { CustomError() : invalid_argument(\"own\") {} };
        auto fail(int n) { if (n == 0) throw CustomError(); if (n == 1) throw std::logic_error(\"Not implemented\");
        return std::vector<long>(1L << 40); }";
    let results = grade_files(kata, &[("j.java", java_source), ("c.cpp", cpp_source)]);
    // C++ has no exception class for a stub, and the exception message does not affect the verdict.
    for (id, stub_verdict) in [("j", Exception), ("c", Pass)] {
        assert_eq!(
            get_verdicts(get_kata_result(&results, id)),
            [Pass, Pass, Exception, stub_verdict, Exception, MemoryLimit],
            "{id}"
        );
        assert_contains(get_message(get_kata_result(&results, id), 2), "raised CustomError: own");
    }
}

#[test_with::executable("g++")]
#[test]
fn cpp_functions_are_found_in_every_declaration_form() {
    assert_all_pass(&grade_files(
        ADD_KATA,
        &[
            (
                "contest/my file(1).cpp",
                "#define _GLIBCXX_DEBUG\n#include <vector>\nusing namespace std;\n#define int long long
                #define FOR(x, xs) for (auto x : xs)\nint read, write, count;\nvoid absent();
                static int addUp(vector<int> &xs, int start = 0) { FOR(x, xs) { start += x; } return start; }
                #if 0\nint addUp(nonsense) {}\n#endif\nsigned main() { absent(); }",
            ),
            ("nested.cpp", "#include <vector>\nnamespace a::b { namespace { class Solution final { ADD_UP }; } }"),
            (
                "overloaded.cpp",
                "#include <vector>
                double add_up(const std::vector<double>&, double) { return -1; }
                long add_up(const std::vector<long>& xs, long start) { for (long x : xs) start += x; return start; }
                long add_up(const std::vector<long>& xs) { return add_up(xs, 0); }",
            ),
            (
                "generic.cpp",
                "template <class All, typename T = int>\nauto add_up(const All& xs, T start = T{}) -> T
                { for (auto x : xs) start += x; return start; }",
            ),
            (
                "modern.cpp",
                "#include <span>\n#include <vector>
                int add_up(const auto& xs, int start = 0) { for (int x : std::span(xs)) start += x; return start; }",
            ),
            (
                "conditional.cpp",
                "#include <vector>\n#ifdef LOCAL\nvoid log(int) {\n#else\nvoid log(long) {\n#endif\n}
                int add_up(std::vector<int> xs, int n = 0, int modulus = 1 << 20) { for (int x : xs) n += x; return n % modulus; }",
            ),
            ("noexcept.cpp", "#include <vector>\nauto text = R\"x(/*)x\";\nint add_up(std::vector<int> xs, /* , */ int n = 0) noexcept(true) { for (int x : xs) n += x; return n; } // */"),
            ("requires.cpp", "template <class All> long add_up(All xs, long n = 0) requires (sizeof(All) > 1) { for (long x : xs) n += x; return n; }"),
            ("helper_class.cpp", "#include <vector>\nstruct Helper { Helper(int) {} int add_up(Helper& other) { return 0; } };\nADD_UP"),
            ("header/add.h", "#pragma once\n#include <vector>\ninline ADD_UP"),
            ("header/main.cpp", "#include \"add.h\"\nint main() { return add_up({1}); }"),
            (
                "split/include/all.hpp",
                "#include <vector>\nextern int zero;\nstruct Sum { Sum(int); int total; };
                class Adder { using Xs = std::vector<int>; public: int add_up(const Xs&, int = 0) const; };",
            ),
            (
                "split/src/adder.cpp",
                "#include \"all.hpp\"
                int Adder::add_up(const Xs& xs, int s) const { Sum sum(s); for (int x : xs) sum.total += x; return sum.total; }",
            ),
            ("split/src/sum.cpp", "#include \"all.hpp\"\nSum::Sum(int start) : total(start + zero) {}"),
            ("split/src/values.cpp", "int zero = 0;"),
            ("split/src/broken.cpp", "int other( {"),
            ("split/src/tests.cpp", "#include <gtest/gtest.h>\nTEST(Adder, add_up) { Adder().add_up({}); }"),
        ],
    ));
}

#[test_with::executable("g++")]
#[test]
fn cpp_tuples_convert_to_structs_and_arrays() {
    let render_source = |card_definition: &str| {
        format!(
            "#include <array>\n#include <list>\n#include <string>\nusing std::string;\n{card_definition}\nC last_card(std::list<C> all) {{ return all.back(); }}"
        )
    };
    assert_all_pass(&grade_files(
        CARDS_KATA,
        &[
            ("plain.cpp", &render_source("struct C { string rank, suit; };")),
            ("array.cpp", &render_source("typedef std::array<const char*, 2> C;")),
        ],
    ));
}

#[test_with::executable("g++")]
#[test]
fn cpp_errors_have_diagnostics() {
    let render_source =
        |body: &str| format!("#include <vector>\nint add_up(std::vector<int> xs, int start = 0) {{\n{body}\n");
    let results = grade_files(
        ADD_KATA,
        &[
            ("unclosed.cpp", &render_source("return 0;")),
            ("library.cpp", &render_source("std::vector<int&> bad; }")),
            ("undefined.cpp", &render_source("int helper(); return helper(); }")),
            ("no_return.cpp", &render_source("for (int x : xs) start += x; }")),
            ("index.cpp", &render_source("return xs[2]; }")),
            ("initialiser.cpp", &render_source("return 0; }\nint x = std::vector<int>().at(1);")),
            ("mismatch.cpp", "int add_up(int xs, int count) { return 0; }"),
        ],
    );
    assert_contains(get_load_error(&results, "unclosed"), "unclosed.cpp:3");
    assert_contains(get_load_error(&results, "library"), "library.cpp:3");
    assert_contains(get_load_error(&results, "undefined"), "`helper` is used, but no file defines it");
    assert_contains(get_load_error(&results, "initialiser"), "while loading");
    assert_contains(get_message(get_kata_result(&results, "no_return"), 0), "is a `return` missing?");
    assert_contains(get_message(get_kata_result(&results, "index"), 0), "__n < this->size()");
    assert_contains(
        get_message(get_kata_result(&results, "mismatch"), 0),
        "parameter 1 is `int xs`, which does not accept the given list",
    );
}

#[test_with::executable(javac, gcc)]
#[test]
fn a_program_may_be_split_over_files() {
    let results = grade_files(
        "program: true\ncases: [{stdout: '3'}]",
        &[
            ("c/main.c", "#include <stdio.h>\n#include \"task.h\"\nint main() { printf(\"%g\", root(9)); }"),
            ("c/task.h", "double root(double);"),
            ("c/task.c", "#include <math.h>\ndouble root(double x) { return sqrt(x); }"),
            ("java/Main.java", "public class Main { public static void main(String... a) { Task.run(); } }"),
            ("java/Task.java", "class Task { static void run() { System.out.println(3); } }"),
            ("no_main.c", "int x;"),
            ("no_method.java", "class A {}"),
        ],
    );
    ["c", "java"].into_iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
    assert_contains(get_load_error(&results, "no_main"), "no `main` function");
    assert_contains(get_load_error(&results, "no_method"), "no class has `public static void main");
}

#[test_with::executable(javac, "g++")]
#[test]
fn a_reference_and_mistakes_may_define_the_same_symbols() {
    let kata = format!(
        "reference: t/right.java\nmistakes: [{{solution: t/Solution.java, hint: a}}, {{solution: t/wrong.cpp, hint: b}}]\n{ADD_KATA}"
    );
    let course = Course::with_files(&[
        ("cases/task.yaml", &kata),
        ("cases/t/right.java", &format!("public class Solution {{ {JAVA_ADD_SOURCE} }}")),
        ("cases/t/Solution.java", "public class Solution { int addUp(int[] xs, Integer s) { return 0; } }"),
        ("cases/t/right.cpp", &format!("#include <vector>\n{CPP_ADD_SOURCE}")),
        ("cases/t/wrong.cpp", "#include <vector>\nint add_up(std::vector<int>, int = 0) { return 0; }"),
    ]);
    let run = course.run_kata(&["check"]);
    assert_eq!(run.status, 0, "{run:#?}");
}

#[test_with::executable(gcc)]
#[test]
fn a_compiler_without_system_headers_yields_ungraded() {
    let course = create_course("program: true\ncases: [{stdout: ''}]", &[("s.c", "#include <stdio.h>\nint main() {}")]);
    course.write_file("bin/cc", "#!/bin/sh\nexec gcc -nostdinc \"$@\"\n");
    std::fs::set_permissions(course.get_path("bin/cc"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let results = CommandOutput::from_command(
        course.build_command(&["grade", "--format", "json"]).env("KATA_CC", course.get_path("bin/cc")),
    )
    .parse_results();
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), [Ungraded]);
    assert_contains(&format!("{results:?}"), "stdio.h");
}

#[test_with::executable(python3, node, rustc, javac, gcc, "g++")]
#[test]
fn the_program_example_gets_the_expected_verdicts() {
    let course = Course::new();
    course.copy_fixture("examples/programs", ".");
    assert_eq!(course.run_kata(&["check"]).status, 0);
    let mut results = course.run_grade(&[]);
    let failing_student = results.students.pop().unwrap();
    assert_eq!(get_verdicts(&failing_student.katas[0]), [WrongAnswer, Pass, Pass, WrongAnswer]);
    assert_contains(&failing_student.katas[0].hints.concat(), "drop the fraction");
    assert_eq!(results.students.len(), 6);
    assert_all_pass(&results);
}
